"""Finding what a sheet's columns hold: from the user's word, their headings and their cells."""

import re
from collections.abc import Mapping

import polars as pl

from leaguecast.errors import LeaguecastError
from leaguecast.leagues.names import words
from leaguecast.matches.columns import REGULAR
from leaguecast.reading import cells
from leaguecast.reading.columns import sides
from leaguecast.reading.columns.sections import SECTION, fill_down
from leaguecast.reading.findings import shown
from leaguecast.reading.grammar import labels, notes
from leaguecast.reading.grammar.headings import (
    AT_HOME_HEADINGS,
    HEADINGS,
    MEANINGS,
    OF_OTHER_FILES,
    PAIRED,
    SIDES,
    heading_words,
    key,
    meaning_of_words,
)
from leaguecast.reading.grammar.score_cells import decided_in
from leaguecast.reading.grid import ColumnMap, Sheet
from leaguecast.reading.options import Options
from leaguecast.reading.publishers.adapter import OWN, Adapter
from leaguecast.reading.questions import Question, column

_ONE_IS_ENOUGH = ("notes", "teams", "competition", "division", "match_type", "winner")
_MOST_OFFERED = 12  # headings, as answers
_TWINS = (  # the home side's heading and the away side's
    ("", ("teamh", "teama")),
    ("", ("local", "visitante")),
    ("_score", ("teamhscore", "teamascore")),
    ("_score", ("goleslocal", "golesvisitante")),
    ("_score", ("scorea", "scoreb")),
    ("_score", ("goalsa", "goalsb")),
)

_TWO_TEAMS = re.compile("|".join(sides.LINKS))
_FATE_HEADING = re.compile(
    r"(is |was )?((home|away|double) )?(team )?(forfeit(ed)?( by)?|walkover( to)?|default(ed)?"
    r"|awarded|cancell?ed|abandoned|postponed|void(ed)?|withdrawn|friendly|exhibition|pre ?season"
    r"|cup( tie| match| game)?)"
)
_PLAYED_HEADINGS = ("complete", "completed", "finished", "is complete", "is finished")
_LATE_ROUND = re.compile("(?i)final|play.?off|post|^[qspg]f")
_SEASON_TYPES = {"1": "pre-season", "2": "regular", "3": "playoffs", "5": "play-in"}
_MISLEADING = {"teams", "venue", "stage", "neutral", "match_type", "overtime", "month", "winner"}
_MISLEADING |= {"extra_time", "penalties"}
_NO_FLAGS = ("stage", "phase")
_MATCH_TYPES = {"l": "League", "c": "Cup", "f": "Friendly", "p": "Playoffs", "po": "Playoffs"}


class MissingColumns(Question):
    """A sheet that may be no list of matches at all."""


def find_columns(sheet: Sheet, adapter: Adapter, options: Options) -> ColumnMap:
    """The user's word comes first, then the adapter's, then the headings, then the cells."""
    if not sheet.headings:
        raise LeaguecastError("it holds no matches. Save or download it again.")
    columns = ColumnMap(sheet)
    bare = [key(re.sub(r"[\W_]+\d$", "", heading)) for heading in sheet.headings]
    if all(any(bare.count(each) > 1 for each in HEADINGS[name]) for name in ("date", *SIDES)):
        raise LeaguecastError("it has two lists of matches side by side. Put one below the other.")
    _assign_chosen(columns, options.columns)
    _assign_by_heading(columns, adapter)
    _assign_by_words(columns)
    _match_scores_to_teams(columns, options.columns)
    _check_contents(columns, adapter, options)
    sides.find_team_columns(columns)
    _assign_pairs(columns, options.columns)
    _require(columns, ["date"] if "teams" in columns else ["date", *SIDES])
    if adapter.convert:
        adapter.convert(columns)
    if adapter is OWN:
        sides.find_unheaded_scores(columns)
    sides.choose_score_columns(columns, options.columns)
    _require(columns, sides.missing_score_columns(columns))
    if adapter is OWN:
        sides.require_twin_scores(columns, options.columns)
        fill_down(columns)
        _keep_extra_numbers(columns)
        sides.put_winners_score_in_its_place(columns)
        sides.put_hosts_first(columns)
    _guess_from_contents(columns, adapter)
    if adapter is OWN:
        sides.require_scores_to_be_named(columns)
        sides.follow_order_of_columns(columns)
    if "teams" in columns:
        sides.part_teams(columns, options.columns)
    return columns


def _places(columns: ColumnMap, heading_key: str | None) -> list[int]:
    return [place for place, each in enumerate(columns.keys) if each == heading_key]


def _assign_chosen(columns: ColumnMap, chosen: Mapping[str, str]) -> None:
    """Read the columns that the user named. A heading named for both sides is left for later."""
    chosen = {name: heading for name, heading in chosen.items() if name not in OF_OTHER_FILES}
    headings = [key(heading) for heading in chosen.values()]
    own_keys = [key(heading) for heading in columns.sheet.headings]
    for name, heading in chosen.items():
        number = heading.removeprefix("column ")
        if number.isdecimal() and 0 < int(number) <= len(own_keys):
            columns.put(name, own_keys.index(number) if number in own_keys else int(number) - 1)
        elif key(heading) in own_keys and headings.count(key(heading)) == 1:
            columns.put(name, own_keys.index(key(heading)))
        elif len(_places(columns, key(heading))) == 1:
            raise LeaguecastError(
                f"--column names {shown(heading)} twice, but only one column has that heading. "
                "Give each its own heading."
            )


def _assign_by_heading(columns: ColumnMap, adapter: Adapter) -> None:
    paired = {each for each in PAIRED if columns.keys.count(each) == 2}
    free = {columns.keys[place] for place in columns.spare()} - paired
    own = {**_settled_by_their_twins(free), **adapter.columns}
    for name in dict.fromkeys([*own, *HEADINGS]):
        candidates = (own.get(name), *HEADINGS.get(name, ()))
        if name in columns or own.get(name) == "" or free.isdisjoint(candidates):
            continue
        places = _places(columns, next(each for each in candidates if each in free))
        if len(places) > 1:
            wanted = r"\d" if name == "date" else r"\S"  # unlike a blank column, or one of weekdays
            places = [at for at in places if columns.at(at).str.contains(wanted).any()] or places
        if len(places) > 1 and name not in _ONE_IS_ENOUGH:
            heading = columns.sheet.headings[places[0]]
            raise LeaguecastError(f"{len(places)} columns are headed '{heading}'. Rename one.")
        columns.put(name, places[0])
        free.discard(columns.keys[places[0]])


def _settled_by_their_twins(keys: set[str]) -> dict[str, str]:
    """Our columns for headings that mean one thing in a pair, and another or nothing alone."""
    return {
        f"{side}{suffix}": heading
        for suffix, pair in _TWINS
        if keys.issuperset(pair)
        for side, heading in zip(SIDES, pair, strict=True)
    }


def _match_scores_to_teams(columns: ColumnMap, chosen: Mapping[str, str]) -> None:
    """If the user says that Team 2 is at home, then so is Score 2."""
    if not re.search(r"(2|team ?b|side ?b)$", key(chosen.get("home", ""))):
        return
    for name in [name for name in columns.places if name.startswith("home_")]:
        twin = name.replace("home", "away", 1)
        numbered = sides.BY_ORDER.search(columns.keys[columns.places[name]])
        if numbered and twin in columns.places and name not in chosen:
            first, second = columns.places[name], columns.places[twin]
            columns.put(name, second)
            columns.put(twin, first)


def _assign_by_words(columns: ColumnMap) -> None:
    """Read an unlisted heading, such as `Home/Neutral`, if no other could be the same column."""
    places: dict[str | None, list[int]] = {}
    for place in columns.spare():
        if columns.keys[place] not in MEANINGS and columns.keys[place] not in AT_HOME_HEADINGS:
            places.setdefault(meaning_of_words(columns.sheet.headings[place]), []).append(place)
    for name, found in places.items():
        if name and name not in columns and len(found) == 1:
            columns.put(name, found[0])


def _assign_pairs(columns: ColumnMap, chosen: Mapping[str, str]) -> None:
    """Of two columns with one heading, such as `G`, the first is the first team's."""
    in_order = sorted(SIDES, key=lambda side: columns.places.get(side, 0))
    said = {key(heading): name.partition("_")[2] for name, heading in chosen.items()}
    for heading_key in dict.fromkeys([*said, *PAIRED]):
        places = _places(columns, heading_key)
        count = said.get(heading_key) or PAIRED.get(heading_key)
        if len(places) != 2 or not count:
            continue
        for side, place in zip(in_order, places, strict=True):
            if heading_key in said or f"{side}_{count}" not in columns:
                columns.put(f"{side}_{count}", place)


def _keep_extra_numbers(columns: ColumnMap) -> None:
    """Keep a person's own `home_*` and `away_*` columns, for models to use."""
    for place in columns.spare():
        spaced = re.sub(r"^(Home|Away)(?=[A-Z])", r"\1 ", columns.sheet.headings[place])
        name = "_".join(words(spaced))
        unknown = columns.keys[place] not in MEANINGS and name not in columns
        about_fate = re.search("forfeit|walkover|default|withdr", name)
        if unknown and not about_fate and re.fullmatch(r"(home|away)_\w+", name):
            columns.put(name, place)


def _require(columns: ColumnMap, names: list[str]) -> None:
    missing = [name for name in names if name not in columns]
    if not missing:
        return
    if {"winner", "winnertie"} & {*columns.keys} and {"loser", "losertie"} & {*columns.keys}:
        raise MissingColumns(
            "it names each match's winner and loser, but not who was at home. Add a column that "
            "says H, A or N (for neutral) of the winner."
        )
    found = ", ".join(shown(heading) for heading in columns.sheet.headings[:30])
    spare = [columns.sheet.headings[place] for place in columns.spare()]
    raise MissingColumns(
        f"it has no {' or '.join(missing)} column; its headings are {found}. Add the column, "
        f"or say which it is with --column {missing[0]}=HEADING.",
        [column(**{missing[0]: heading}) for heading in spare if len(spare) <= _MOST_OFFERED],
    )


def _check_contents(columns: ColumnMap, adapter: Adapter, options: Options) -> None:
    """Let go of each column whose cells are not what its heading suggests."""
    if "date" not in columns and "time" in columns:
        columns.rename("time", "date")
    _spell_out(columns, "match_type", _MATCH_TYPES, league="l")
    if key(columns.heading("stage")).endswith("type"):
        _spell_out(columns, "stage", _SEASON_TYPES, league="2")
    for name, place in list(columns.places.items()):
        said = name in options.columns or name in adapter.columns
        if name in _MISLEADING and not said and not _fits(columns, name, adapter):
            columns.release(name)
            _reconsider(columns, name, place)
    for count in ("shootout", "extra_time"):
        names = [f"{side}_{count}" for side in SIDES]
        if not all(name in columns for name in names):
            for name in names:
                columns.release(name)


def _fits(columns: ColumnMap, name: str, adapter: Adapter) -> bool:
    """Whether a column holds what its heading suggests, for the headings that can mislead."""
    place = columns.places[name]
    texts = columns.sample(place, name)
    match name:
        case "teams":
            has_sides = "home" in columns or "away" in columns
            return not has_sides and (not texts or any(map(_TWO_TEAMS.search, texts)))
        case "venue":  # and not H, A and N
            found = {cells.plain(text) for text in texts}
            return found <= {"a"} or not found <= {"home", "away", "neutral", "h", "a", "n"}
        case "stage":  # and not rounds, which count up from 1
            may_be_a_flag = len(texts) < 2 and columns.keys[place] not in _NO_FLAGS
            return may_be_a_flag or not all(text.isdecimal() and int(text) > 0 for text in texts)
        case "neutral":
            return columns.keys[place] in HEADINGS["neutral"] or all(map(cells.is_flag, texts))
        case "match_type":
            tests = (labels.is_recognisable, labels.is_knockout)
            return any(test(text) for test in tests for text in texts)
        case "overtime":
            return cells.UNREADABLE not in map(decided_in, texts)
        case "month":
            days = columns.sample(columns.places["date"]) if "date" in columns else []
            return bool(days) and all(re.fullmatch(r"\d\d?(\.0)?", day) for day in days)
    return adapter is OWN if name == "winner" else sides.holds_scores(columns, name)


def _reconsider(columns: ColumnMap, name: str, place: int) -> None:
    """Give a column that was let go its other meaning, or our column its other heading."""
    if name == "stage" and "round" not in columns:
        columns.put("round", place)
    elif name == "extra_time" and "time" not in columns and ":" in "".join(columns.sample(place)):
        columns.put("time", place)  # ET, as in Eastern Time
    for other in columns.spare() if name == "venue" else ():
        if other != place and columns.keys[other] in HEADINGS["venue"]:
            columns.put("venue", other)


def _spell_out(columns: ColumnMap, name: str, codes: dict[str, str], league: str) -> None:
    """A Type of L, C or F; or the 1, 2 and 3 by which American feeds know a season's parts."""
    if name in columns:
        texts = {cells.plain(text) for text in columns.sample(columns.places[name])}
        if league in texts and texts <= codes.keys():
            letters = cells.each_distinct(columns.cells[name], cells.plain)
            columns.cells[name] = letters.replace_strict(codes, default=None)


def _guess_from_contents(columns: ColumnMap, adapter: Adapter) -> None:
    """Read each column that is left, if its cells show that it bears on the results."""
    if "notes" in columns:
        columns.notes[columns.places.get("notes", -1)] = columns.cells["notes"]
        columns.release("notes")
    for place in columns.spare():
        if (adapter is OWN or columns.is_unheaded(place)) and (texts := columns.sample(place)):
            _guess(columns, place, texts)
    if "winner" in columns.places and _tell_of_a_fate(columns.cells["winner"]):
        fates = cells.each_distinct(columns.cells["winner"], notes.is_telling, pl.Boolean)
        columns.notes[columns.places["winner"]] = columns.cells["winner"].set(~fates, None)


def _guess(columns: ColumnMap, place: int, texts: list[str]) -> None:
    column, heading_key = columns.at(place), columns.keys[place]
    heading = " ".join(heading_words(columns.sheet.headings[place]))
    if heading == SECTION:  # of which the first may be only the sheet's title
        free = [name for name in ("competition", "division") if name not in columns]
        if free and any(map(labels.is_recognisable, texts[1:])):
            columns.put(free[0], place)
    elif _FATE_HEADING.fullmatch(heading):
        columns.notes[place] = _as_notes(column, heading)
    elif heading_key in ("result", "score") and "winner" not in columns:
        columns.put("winner", place)
    elif "status" not in columns and _are_statuses(columns, place, heading, texts):
        columns.put("status", place)
    elif "status" not in columns and heading in _PLAYED_HEADINGS and all(map(cells.is_flag, texts)):
        flags = cells.each_distinct(column, cells.flag)
        columns.put("status", place, flags.replace({"True": "FT", "False": notes.LIVE}))
    elif _say_how_it_was_decided(texts, heading_key):
        _add_to_overtime(columns, place)
    elif _mark_neutral_grounds(texts) and "neutral" not in columns:
        columns.put("neutral", place, column.str.contains(r"(?i)^\s*n").cast(pl.String))
    elif "round_name" not in columns and _are_rounds(texts):
        columns.put("round_name", place)
    elif heading_key in HEADINGS["notes"] or _tell_of_a_fate(column) or _are_rare(column, texts):
        columns.notes[place] = column


def _are_statuses(columns: ColumnMap, place: int, heading: str, texts: list[str]) -> bool:
    """Whether a column is headed as a status, or gives one for most results, as `Final` does."""
    played = [text for text in texts if len(text) > 3 and notes.status_word(text) == "played"]
    scores = columns.cells.get("home_score", columns.cells.get("score", columns.cells["date"]))
    if not played or {"status", "state"} & {*heading.split()}:
        return bool(played)
    return 2 * columns.at(place).is_in(played).sum() > max(scores.str.contains(r"\d").sum(), 2)


def _are_rounds(texts: list[str]) -> bool:
    """Whether some cells name a knockout round, and most of the others a round or a stage."""
    others = [text for text in texts if not labels.is_clearly_knockout(text)]
    odd = [text for text in others if labels.stage_named(text, ()) not in (REGULAR, labels.FINALS)]
    has_finals = any(_LATE_ROUND.search(text) for text in {*texts} - {*others})
    return has_finals and 2 * len(odd) <= len(texts)


def _tell_of_a_fate(column: pl.Series) -> bool:
    telling = f"{notes.TELLS_OF_A_FORFEIT}|{notes.TELLS_OF_NO_MATCH}|{notes.TELLS_OF_DELAY}"
    return column.unique().str.contains(telling).any()


def _are_rare(column: pl.Series, texts: list[str]) -> bool:
    """Whether a column has words on only a few rows, as one of remarks does."""
    filled = (column.str.strip_chars() != "").sum()
    worded = any(re.search(r"[^\W\d]{2}", text) for text in texts)
    are_labels = all(map(labels.is_recognisable, texts))  # which are asked about later
    return 3 * filled <= len(column) and worded and not are_labels


def _as_notes(column: pl.Series, heading: str) -> pl.Series:
    """Cells under a heading such as Forfeit as notes: `Y` becomes `forfeit`."""

    def note(text: str) -> str | None:
        side = {"h": "home", "a": "away"}.get(cells.plain(text), text)
        if cells.is_flag(text) and side.lower() not in SIDES:
            return heading if cells.flag(text) == "True" else None
        if heading.startswith("cup"):
            return "Cup"
        if notes.is_telling(text):
            return text
        return f"{side} withdrawn" if heading == "withdrawn" else f"{heading} {side}"

    heading = re.sub(r"^(is|was) |\bteam ", "", heading)
    return cells.each_distinct(column, note)


def _say_how_it_was_decided(texts: list[str], heading_key: str) -> bool:
    """Whether the cells are OT, SO and the like, or are flags under such a heading."""
    if cells.UNREADABLE in map(decided_in, texts):
        return False
    named = heading_key in (*HEADINGS["extra_time"], *HEADINGS["penalties"])
    spelt_out = any(decided_in(text) and not re.fullmatch(r"[\d.]+|\w", text) for text in texts)
    return named or (spelt_out and not any(map(cells.is_flag, texts)))


def _add_to_overtime(columns: ColumnMap, place: int) -> None:
    found = cells.each_distinct(columns.at(place), decided_in)
    if columns.keys[place] in HEADINGS["penalties"]:
        found = found.replace("overtime", "shootout")
    columns.converted[place] = "overtime"
    earlier = columns.cells.get("overtime", found)
    may_change = earlier.ne_missing("shootout")
    columns.cells["overtime"] = found.fill_null(earlier).zip_with(may_change, earlier)


def _mark_neutral_grounds(texts: list[str]) -> bool:
    found = {re.sub(r" (venue|site|ground)$|\.$", "", cells.plain(text)) for text in texts}
    return ("neutral" in found and found <= {"home", "away", "neutral"}) or found == {"h", "n"}
