"""Finding what a sheet's columns hold from their headings, and what the user said of them."""

import re
from collections.abc import Mapping

from leaguecast.errors import LeaguecastError
from leaguecast.leagues.names import words
from leaguecast.reading.columns import sides
from leaguecast.reading.columns.contents import check_contents, guess_from_contents
from leaguecast.reading.columns.sections import fill_down
from leaguecast.reading.findings import shown
from leaguecast.reading.grammar.headings import (
    AT_HOME_HEADINGS,
    HEADINGS,
    MEANINGS,
    OF_OTHER_FILES,
    PAIRED,
    SIDES,
    key,
    meaning_of_words,
)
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
    check_contents(columns, adapter, options)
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
    guess_from_contents(columns, adapter)
    if adapter is OWN:
        sides.require_scores_to_be_named(columns)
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
        if name in columns or own.get(name) == "":
            continue
        candidates = (own.get(name), *HEADINGS.get(name, ()))
        if free.isdisjoint(candidates):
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
        numbered = re.search(r"1|teama|a$", columns.keys[columns.places[name]])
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
