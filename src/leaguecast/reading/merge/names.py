"""One name for each club and ground, and a question about any that may be a misspelling."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import polars as pl
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from leaguecast.leagues.league import League
from leaguecast.leagues.names import Names, core_words, team_names, venue_names
from leaguecast.leagues.seasons import first_year
from leaguecast.matches.columns import involving, teams_of
from leaguecast.reading.findings import FEW, LISTED, Reading, Row, shown
from leaguecast.reading.questions import alias, option, quoted
from leaguecast.reading.rows.typed_rows import check_team_count

_TEAM_COLUMNS = ("home", "away", "shootout_winner", "awarded_to", "withdrawn")
_QUOTES = str.maketrans(dict.fromkeys('\u2018\u2019\u02bc\u2032\xb4`\u201c\u201d"', "'"))
_RARE = 4  # a misspelling is taken to be this many times rarer than the name meant
_SAME_ROUND = 2  # days
_FEWEST_TEAMS = 6  # in a season, for a gap in one club's matches to stand out


def standard_names(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """One name for each club and ground. `said` has the spellings that answers gave a club."""
    present = tuple(name for name in _TEAM_COLUMNS if name in frame.columns)
    for spelling, club in reading.options.teams.items():
        if spelling != club:
            reading.show(frame.filter(involving(spelling)), f"of {spelling} taken as {club}'s")
            frame = frame.with_columns(pl.col(present).replace(spelling, club))
    frame = _rename(frame, present, team_names(reading.league))
    named = _rename(frame, ("venue",), venue_names(reading.league))
    if not reading.league.venues or named["venue"].equals(frame["venue"]):
        return named
    given = frame.get_column("venue_as_given", default=frame["venue"])
    return named.with_columns(venue_as_given=given.fill_null(frame["venue"]))


def _rename(frame: pl.DataFrame, columns: tuple[str, ...], names: Names) -> pl.DataFrame:
    """Known names take the league's spelling, and others their commonest case and quotes."""
    counts = pl.concat([frame[name].drop_nulls().rename("name") for name in columns]).value_counts()
    if "home" in columns:
        check_team_count(counts.height)
    usual: dict[str, str] = {}
    changes = {}
    for text, _ in sorted(counts.rows(), key=lambda row: (-row[1], row[0].isupper(), row[0])):
        folded = text.casefold().translate(_QUOTES)
        name = (names.known and names.get(text)) or usual.setdefault(folded, text)
        if name != text:
            changes[text] = name
    return frame.with_columns(pl.col(columns).replace(changes)) if changes else frame


class _Clubs:
    """Where and when each name appears, which shows whether two names can be one club."""

    def __init__(self, frame: pl.DataFrame) -> None:
        rest = ("date", "season", "_source", "_row")
        self.sides = pl.concat(
            frame.select(*rest, team=side, opponent=other)
            for side, other in (("home", "away"), ("away", "home"))
        )
        self.counts = Counter(dict(self.sides["team"].value_counts().rows()))

    def rows(self, team: str) -> pl.DataFrame:
        return self.sides.filter(self.sides["team"] == team)

    def are_two(self, one: str, other: str) -> bool:
        """Whether two names must be two clubs: they meet, or one file has both play on a day."""
        mine, theirs, day = self.rows(one), self.rows(other), ["_source", "date"]
        one_a_day = not theirs.select(day).is_duplicated().any()
        return other in mine["opponent"] or (one_a_day and len(mine.join(theirs, on=day)) > 0)

    @cached_property
    def seasons(self) -> list[Row]:
        """Each `season` in order: its `date`, `teams`, their `matches`, and `pairs` that met."""
        teams = self.sides.group_by("season", teams="team").agg(
            pl.min("date"), matches=pl.len(), pairs=pl.n_unique("opponent")
        )
        seasons = teams.sort("teams").group_by("season")
        totals = seasons.agg("teams", "matches", pl.min("date"), pl.sum("pairs"))
        return totals.sort("date").to_dicts()


def check_names(frame: pl.DataFrame, reading: Reading) -> None:
    """Ask about each name that may be a misspelling, or that the league does not know."""
    league, said = reading.league, reading.options.teams
    _report_grounds(frame, reading)
    names = team_names(league)
    unknown = sorted(teams_of(frame) - names.known - said.keys())
    if not unknown:
        return
    clubs = _Clubs(frame)
    meant = _suspects(unknown, names, clubs, league)
    if len(meant) > FEW and 2 * len(meant) > len(clubs.counts) and league.new_teams != "accept":
        listed = ", ".join(map(shown, sorted(meant)[:30]))
        message = f"most of its teams are not known in the {league.name}: {listed}. Check --league."
        _ask(min(meant), meant[min(meant)], message, clubs, reading)
        return
    for name, other in sorted(meant.items())[:LISTED]:
        reason = ", one too many for its season" if league.new_teams == "count" else ""
        hint = f". Did you mean '{other}'?" if other else f"{reason}. Is it in the {league.name}?"
        _ask(name, other, f"unknown team {shown(name)}{hint}", clubs, reading)
    for name, other in _stand_ins({*unknown} - meant.keys(), clubs, league):
        if other not in meant:
            doubt = f"{shown(name)} plays only when {shown(other)} do not."
            _ask(name, other, f"{doubt} Did you mean '{other}'?", clubs, reading)


def _ask(name: str, meant: str | None, message: str, clubs: _Clubs, reading: Reading) -> None:
    answers = [alias("teams", meant, name, "it is the same club")] if meant else []
    answers.append(alias("teams", name, meaning="it is a club of its own"))
    last = max(at for at, season in enumerate(clubs.seasons) if name in season["teams"])
    answers += [option("start", season["season"]) for season in clubs.seasons[last + 1 :][:1]]
    first_row = clubs.rows(name).sort("_source", "_row").row(0, named=True)
    reading.at("error", first_row, message, answers)


def _suspects(
    unknown: list[str], names: Names, clubs: _Clubs, league: League
) -> dict[str, str | None]:
    """The unknown names that stop the run, each with the club that it probably means."""
    if league.new_teams == "refuse":
        return {name: _nearest(name, names, 60) for name in unknown[:LISTED]}
    meant: dict[str, str | None] = dict(_slips(unknown, names, clubs))
    if league.new_teams == "count":
        crowded = set().union(*(s["teams"] for s in clubs.seasons if _is_crowded(s, league)))
        for name in unknown[:LISTED]:
            near = _nearest(name, names, 80)
            if near and not clubs.are_two(name, near):
                meant[name] = near
            elif name in crowded:
                meant.setdefault(name, None)
    return meant


def _is_crowded(season: Row, league: League) -> bool:
    label, year = season["season"], first_year(season["season"]) or season["date"].year
    rules = league.usual_rules(label, year)
    room = (rules.team_count or len(season["teams"])) + len(rules.outsiders)
    return league.knows(label, year) and len(season["teams"]) > room


def _slips(unknown: list[str], names: Names, clubs: _Clubs) -> Iterator[tuple[str, str]]:
    """Each unknown name that is within a keystroke of a listed or commoner one."""
    weight = dict(clubs.counts) | dict.fromkeys(names.known, 10**9)
    ranked = sorted(weight, key=lambda name: (-weight[name], name))
    letters = {name: "".join(core_words(name)) for name in ranked}
    rank, texts = {name: at for at, name in enumerate(ranked)}, list(letters.values())
    for name in unknown:
        near = process.extract(letters[name], texts, scorer=OSA.distance, score_cutoff=1)
        for other, edits in ((ranked[at], edits) for _, edits, at in near if at < rank[name]):
            rare = _RARE * weight[name] <= weight[other] or weight[name] == 1 < weight[other]
            is_alike = not edits or _is_a_slip(name, other, rare, clubs)
            if is_alike and not clubs.are_two(name, other):
                yield name, other
                break


def _is_a_slip(name: str, other: str, rare: bool, clubs: _Clubs) -> bool:
    """A slip is rare within the other name's seasons, or is one source's way to spell it."""
    if not _differ_in_a_word(name, other) or other not in clubs.counts:
        return _differ_in_a_word(name, other)
    mine, theirs = clubs.rows(name), clubs.rows(other)
    within = {
        column: mine[column].is_in(theirs[column].implode())
        for column in ("season", "opponent", "_source")
    }
    # People seldom miss a first letter: Gambia is not Zambia, unless they share opponents.
    likely = name[0] == other[0] or len(name) != len(other) or within["opponent"].all()
    return likely and ((rare and within["season"].all()) or not within["_source"].any())


def _stand_ins(unknown: set[str], clubs: _Clubs, league: League) -> Iterator[tuple[str, str]]:
    """Each name of one season that makes up another club's matches, where most teams meet."""
    has_guests = any(era.outsiders for era in league.eras)  # who rightly play a match or two
    lasting = clubs.sides.group_by("team").agg(pl.min("season") != pl.max("season"))
    unknown -= {*lasting.filter("season")["team"]}
    for season in clubs.seasons if unknown else ():
        played = dict(zip(season["teams"], season["matches"], strict=True))
        most = max(played.values())
        if 3 * season["pairs"] <= len(played) ** 2:
            continue
        usual = sorted(played.values())[len(played) // 2]  # finalists have more
        short = [team for team in played if played[team] < most]
        for name in sorted(unknown.intersection(short)):
            others = [
                other
                for other in short
                if played[name] + played[other] <= most
                if (clubs.counts[other], len(other), other) > (played[name], len(name), name)
            ]
            is_rare = played[name] <= 2 and _RARE * played[name] <= most
            stands_out = len(played) >= _FEWEST_TEAMS and (is_rare or len(short) <= FEW + 1)
            for other in others:
                alike, exact = _much_alike(name, other), played[name] + played[other] == usual
                may_fill = alike or (exact and stands_out and not has_guests)
                in_its_gaps = may_fill and _never_in_one_round(name, other, clubs)
                if (in_its_gaps or (alike and is_rare)) and not clubs.are_two(name, other):
                    yield name, other
                    break


def _never_in_one_round(name: str, other: str, clubs: _Clubs) -> bool:
    days = clubs.rows(name).join(clubs.rows(other), on="season")
    return ((days["date"] - days["date_right"]).dt.total_days().abs() > _SAME_ROUND).all()


def _much_alike(one: str, other: str) -> bool:
    """One name shortens the other, as Man City does, or differs by a few letters."""
    short, long = sorted(map(core_words, (one, other)), key=lambda parts: len("".join(parts)))
    shortened = all(word.startswith(start) for start, word in zip(short, long, strict=False))
    close = shortened or fuzz.token_set_ratio(" ".join(short), " ".join(long)) >= 85
    return close and _differ_in_a_word(one, other)


def _differ_in_a_word(one: str, other: str) -> bool:
    """False where only a tag differs, as in Red Lion A and Red Lion B."""
    differing = {*core_words(one)} ^ {*core_words(other)}
    return any(len(word) > 3 and word.isalpha() for word in differing)


def _nearest(name: str, names: Names, cutoff: int) -> str | None:
    """The known club whose spelling is most like this, or whose whole name is part of it."""
    spellings = {" ".join(core_words(text)): club for text, club in names.spellings.items()}
    typed = " ".join(core_words(name))
    if best := process.extractOne(typed, list(spellings), scorer=fuzz.ratio, score_cutoff=cutoff):
        return spellings[best[0]]
    within = [text for text in spellings if f" {text} " in f" {typed} "]
    return spellings[max(within, key=len)] if within else None


def _report_grounds(frame: pl.DataFrame, reading: Reading) -> None:
    """In a league that knows its grounds, another has no city and no history."""
    if not reading.league.venues:
        return
    unknown = sorted(set(frame["venue"].unique().drop_nulls()) - set(reading.league.venues))
    names = venue_names(reading.league) if unknown else Names({})
    for venue in unknown[:LISTED]:
        near = _nearest(venue, names, 80)
        line = alias("venues", near, venue) if near else f'venues.{quoted(venue)}.city = "CITY"'
        hint = f" Did you mean '{near}'?" if near else ""
        doubt = f"unknown ground {shown(venue)}, so home advantage there may be wrong.{hint}"
        row = frame.filter(venue=venue).row(0, named=True)
        reading.at("warning", row, f"{doubt} Add this line to a league file:\n    {line}")
