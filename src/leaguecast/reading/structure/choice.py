"""Choosing one of the files' competitions, its adjustments, and which others remain as history."""

from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from leaguecast.errors import LeaguecastError, suggest
from leaguecast.leagues.adjustments import Adjustment
from leaguecast.leagues.league import League
from leaguecast.leagues.names import names_among, team_names
from leaguecast.leagues.seasons import first_year
from leaguecast.matches.columns import TEAMS, season_years
from leaguecast.reading.findings import FRIENDLY, Reading, shown
from leaguecast.reading.grammar import labels
from leaguecast.reading.grammar.labels import Kind
from leaguecast.reading.options import ALL
from leaguecast.reading.questions import option
from leaguecast.reading.structure.competitions import team_overlap, with_every_competition
from leaguecast.reading.structure.seasons import latest_season

_LISTED = 12  # competitions named in a message
_ENOUGH = 4  # days on which a name plays in two competitions, for it to be two teams


class Choice(NamedTuple):
    """The rows of the chosen competition, and the results of others that the ratings may use."""

    chosen: pl.DataFrame
    others: pl.DataFrame
    name: str | None  # None where there is only one, or where none need be chosen yet


@dataclass(frozen=True, eq=False)
class _Entry:
    """One of the competitions in the files."""

    name: str
    seasons: dict[str, set[str]]  # its teams in each, the earliest first
    teams: set[str]  # in any
    matches: int
    results: int


def _entries_of(frame: pl.DataFrame) -> list[_Entry]:
    """The largest first."""
    grouped = frame.group_by("competition", "season")
    seasons = grouped.agg(TEAMS, pl.len(), pl.count("home_score"), pl.min("date"))
    whole = seasons.sort("date", "season").group_by("competition")
    rows = whole.agg("season", "home", pl.sum("len", "home_score")).sort("competition").rows()
    entries = []
    for name, labelled, teams, matches, results in rows:
        by_season = dict(zip(labelled, map(set, teams), strict=True))
        entries.append(_Entry(name, by_season, set().union(*teams), matches, results))
    return sorted(entries, key=lambda entry: -entry.matches)


def choose(frame: pl.DataFrame, reading: Reading) -> Choice | None:
    """The user's choice, or one that the league or the file makes plain. None after an error."""
    asked = reading.options.competition
    if asked == ALL:
        return Choice(frame.drop("competition"), frame.clear(), None)
    frame = with_every_competition(frame, reading)
    if frame["competition"].n_unique() == 1:
        return _the_only_one(frame, asked, reading)
    entries = _entries_of(frame)
    _record(entries, reading, "not chosen", {})
    own = [entry for entry in entries if labels.is_own(entry.name, reading.league)]
    if asked:
        is_its_name = labels.plain(asked) == labels.plain(reading.league.name)
        picked = own if own and is_its_name else _asked_for(asked, entries, reading)
        return _divided(frame, picked, entries, reading) if picked else None
    picked = [] if frame["_pool"].max() else own or _with_its_teams(entries, reading.league)
    if not picked and _can_wait(frame, entries):
        return _all_together(frame, entries, reading)
    picked = picked or _plain_from_the_file(entries, reading.league)
    # A label such as Derby, on matches among the teams of a bare League, may be part of it.
    bare = len(picked) == 1 and labels.kind(picked[0].name) == Kind.THE_LEAGUE
    parts = [entry for entry in entries if bare and _may_be_part_of(picked[0], entry)]
    if picked and not parts:
        return _divided(frame, picked, entries, reading)
    _ask(entries, reading, "+".join(entry.name for entry in picked + parts) or ALL)
    return None


def _ask(entries: list[_Entry], reading: Reading, together: str) -> None:
    names = [f"{shown(entry.name)} ({len(entry.teams)} teams)" for entry in entries[:_LISTED]]
    more = " and more" if len(entries) > _LISTED else ""
    files = {origin.file for origin in reading.origins}
    reading.add(
        "error",
        f"the matches are of {len(entries)} competitions, each with its own table: "
        f"{', '.join(names)}{more}. Choose one, or put them on one table.",
        files.pop() if len(files) == 1 else None,
        [option("competition", name) for name in (*(e.name for e in entries[:_LISTED]), together)],
    )


def _record(entries: list[_Entry], reading: Reading, use: str, uses: dict[str, str]) -> None:
    reading.competitions = [
        (entry.name, entry.matches, len(entry.teams), uses.get(entry.name, use))
        for entry in entries
    ]


def _the_only_one(frame: pl.DataFrame, asked: str | None, reading: Reading) -> Choice | None:
    name = frame["competition"][0]
    titles = [origin.title or origin.name for origin in reading.origins]
    known = [name or reading.league.name, *titles]
    if asked and not labels.matching(asked, known) and not labels.is_own(asked, reading.league):
        held = f"are all {shown(name)}" if name else "name no competition"
        reading.add(
            "error",
            f"{reading.options.competition_from}: the matches {held}, so {shown(asked)} cannot be "
            "chosen. Leave that out, or say which column names it: --column competition=HEADING.",
        )
        return None
    return Choice(frame.drop("competition"), frame.clear(), None)


def _asked_for(typed: str, entries: list[_Entry], reading: Reading) -> list[_Entry]:
    """The competitions that the user named. Several, joined by `+`, count as one."""
    by_name = {entry.name: entry for entry in entries}
    picked = []
    for part in [typed] if typed in by_name else typed.split("+"):
        found = labels.matching(part, list(by_name))
        if len(found) != 1:
            hint = suggest(part, found or by_name) or " `leaguecast check` lists them."
            fault = f"no one competition is {shown(part)}.{hint}"
            reading.add("error", f"{reading.options.competition_from}: {fault}")
            return []
        picked.append(by_name[found[0]])
    return picked


def _with_its_teams(entries: list[_Entry], league: League) -> list[_Entry]:
    """The one competition with as many teams as the rules say, and mostly ones that they list."""
    known, fitting = team_names(league).known, []
    if not known and not any(era.team_count for era in league.eras):
        return []
    for entry in entries:
        season, teams = next(reversed(entry.seasons.items()))
        count = league.usual_rules(season, first_year(season) or 0).team_count
        fits = count in (None, len(teams)) and (not known or 2 * len(teams & known) > len(teams))
        if (count or known) and fits and labels.may_be_a_league(entry.name, league):
            fitting.append(entry)
    ending = f" {labels.plain(league.name)}"
    named = [entry for entry in fitting if labels.plain(entry.name).endswith(ending)]
    return next((each for each in (fitting, named) if len(each) == 1), [])


def _plain_from_the_file(entries: list[_Entry], league: League) -> list[_Entry]:
    """The one marked as the league, or the only one that is no cup and whose teams have results."""
    leagues = [entry for entry in entries if labels.may_be_a_league(entry.name, league)]
    if rated := set().union(*(entry.teams for entry in leagues if entry.results)):
        leagues = [entry for entry in leagues if team_overlap(entry.teams, rated) >= 0.5]
    marked = [entry for entry in leagues if labels.kind(entry.name) == Kind.THE_LEAGUE]
    return marked or (leagues if len(leagues) == 1 else [])


def _may_be_part_of(main: _Entry, entry: _Entry) -> bool:
    unknown = labels.kind(entry.name) == Kind.UNKNOWN and not labels.sides_named(entry.name)
    return unknown and entry.teams <= main.teams and bool(entry.seasons.keys() & main.seasons)


def _can_wait(frame: pl.DataFrame, entries: list[_Entry]) -> bool:
    """Whether ratings and tips make sense for all the competitions together.

    They do for national teams, for a list of fixtures, and for groups of one tournament. Only a
    table then needs the choice.
    """
    kinds = [labels.kind(entry.name) for entry in entries]
    if not any(entry.results for entry in entries):
        grades = [entry.teams for entry in entries if labels.division_named(entry.name)]
        return Kind.THE_LEAGUE not in kinds and sum(map(len, grades)) == len(set().union(*grades))
    if frame["_pool"].max():
        return "group" in frame or not frame.filter(season=latest_season(frame))["_pool"].max()
    has_a_league = Kind.THE_LEAGUE in kinds or kinds[0] == Kind.DIVISION
    return not has_a_league and _are_mostly_occasional(entries)


def _are_mostly_occasional(entries: list[_Entry]) -> bool:
    """Whether most matches are cup ties and friendlies, as national teams' are."""
    occasional = [e.matches for e in entries if labels.kind(e.name) in (Kind.CUP, Kind.FRIENDLY)]
    return 2 * sum(occasional) >= sum(entry.matches for entry in entries)


def _all_together(frame: pl.DataFrame, entries: list[_Entry], reading: Reading) -> Choice | None:
    """Rate the competitions as one, but never men with women, or one age group with another."""
    season = latest_season(frame)
    sides = {labels.sides_named(entry.name) for entry in entries if season in entry.seasons}
    if len(sides) > 1:
        _ask(entries, reading, ALL)
        return None
    others = [entry.name for entry in entries if labels.sides_named(entry.name) not in sides]
    _record(entries, reading, "ratings and tips", dict.fromkeys(others, "not used"))
    if others:
        message = f"{shown(others[0])} has other teams than the latest season, and is left out."
        answers = [option("competition", entry.name) for entry in entries[:_LISTED]]
        reading.add("warning", message, answers=answers)
    frame = reading.set_aside(frame, pl.col("competition").is_in(others), "another competition")
    return Choice(frame, frame.clear(), None)


def _divided(
    frame: pl.DataFrame, picked: list[_Entry], entries: list[_Entry], reading: Reading
) -> Choice:
    name, names = picked[0].name, [entry.name for entry in picked]
    is_chosen = frame["competition"].is_in(names)
    chosen, rest = frame.filter(is_chosen), frame.remove(is_chosen)
    history = _useful_as_history(frame, picked, entries)
    uses = dict.fromkeys(history, "ratings only") | dict.fromkeys(names, "chosen")
    _record(entries, reading, "not used", uses)
    whose = rest["competition"][0] if len(entries) == len(picked) + 1 else "other competitions"
    reading.show(rest.filter(pl.col("season").is_in([*picked[0].seasons])), f"of {whose} left off")
    friendlies = [entry.name for entry in entries if labels.kind(entry.name) == Kind.FRIENDLY]
    kept = pl.col("competition").is_in(history) & (pl.col("status") == "played")
    reading.elsewhere = rest.remove(kept).select("date", "home", "away", "competition")
    rest = reading.set_aside(rest, ~kept & pl.col("competition").is_in(friendlies), FRIENDLY)
    rest = reading.set_aside(rest, ~kept, "another competition")
    if rest.is_empty():
        return Choice(chosen.drop("competition"), rest, None)
    return Choice(chosen.with_columns(competition=pl.lit(name)), rest, name)


def _useful_as_history(
    frame: pl.DataFrame, picked: list[_Entry], entries: list[_Entry]
) -> list[str]:
    """The other competitions that involve the same teams, directly or through one another."""
    # A club's friendlies are trial matches. For national teams they are most of the record.
    in_a_league = labels.kind(picked[0].name) != Kind.CUP and not _are_mostly_occasional(entries)
    waiting = [
        entry
        for entry in entries
        if entry.results and entry not in picked
        if not (in_a_league and labels.kind(entry.name) == Kind.FRIENDLY)
        if labels.sides_named(entry.name) == labels.sides_named(picked[0].name)
    ]
    linked, teams = list(picked), set().union(*(entry.teams for entry in picked))
    while joining := [entry for entry in waiting if entry.teams & teams]:
        for entry in joining:
            waiting.remove(entry)
            rivals = linked if labels.division_named(entry.name) else picked
            if not any(_are_other_sides(frame, entry, other) for other in rivals):
                linked.append(entry)
                teams |= entry.teams
    return [entry.name for entry in linked[len(picked) :]]


def _are_other_sides(frame: pl.DataFrame, one: _Entry, other: _Entry) -> bool:
    """Whether a name in both competitions is two teams, as a club's sides in two grades are."""
    at_once = any(teams & other.seasons.get(season, set()) for season, teams in one.seasons.items())
    if not at_once:
        return False
    divisions = [labels.division_named(entry.name) for entry in (one, other)]
    if all(divisions) and divisions[0] != divisions[1]:
        return True
    if Kind.CUP in (labels.kind(one.name), labels.kind(other.name)):
        return False
    own_rows = (frame.filter(competition=entry.name) for entry in (one, other))
    days = [rows.unpivot(["home", "away"], index="date") for rows in own_rows]
    both = days[0].join(days[1], on=["date", "value"], how="semi").height
    return both >= _ENOUGH and 2 * both > min(map(len, days))


def with_own_adjustments(league: League, frame: pl.DataFrame, chosen: pl.DataFrame) -> League:
    """The league, without the adjustments of the frame's competitions that were not `chosen`."""
    rulings = league.adjustments
    if frame["competition"].n_unique() == 1 and not any(each.competition for each in rulings):
        return league
    ours = set(chosen["_competition"].fill_null(league.name).unique())
    frame = frame.with_columns(pl.col("competition").fill_null(league.name))
    others = [
        ruling
        for label, year in season_years(frame).items()
        for ruling in league.rulings(label, year)
        if not _is_ours(ruling, frame.filter(season=label), league, ours)
    ]
    own = tuple(ruling for ruling in rulings if ruling not in others)
    return league.model_copy(update={"adjustments": own}) if others else league


def _is_ours(ruling: Adjustment, season: pl.DataFrame, league: League, chosen: set[str]) -> bool:
    teams = dict(season.group_by("competition").agg(TEAMS).rows())
    names, named = sorted(teams), [*filter(None, (ruling.team, ruling.home, ruling.away))]
    possible = [name for name in names if all(map(names_among(league, teams[name]).get, named))]
    if ruling.competition:
        meant = labels.matching(ruling.competition, names)
    else:
        meant = [name for name in possible if labels.is_own(name, league)]
        meant = meant or [name for name in possible if labels.may_be_a_league(name, league)]
        meant = meant or possible
    if not (possible or meant):
        return not ruling.competition  # the table will say that it has no such team
    if len(meant) == 1 or (meant and chosen.issuperset(meant)):
        return meant[0] in chosen
    if chosen.isdisjoint(meant or possible):
        return False
    fault = "which competition is this for?"
    if ruling.competition:
        fault = f"no one competition in the matches is '{ruling.competition}'."
    raise LeaguecastError(
        f"adjustments: {fault} {ruling.describe()}. Give it "
        + " or ".join(f'competition = "{name}"' for name in possible)
        + ", or add the matches of the one that is meant."
    )
