"""Keeping the history's matches in line with the match files, so that tips follow their matches.

A match is recognised after any of its particulars has changed.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from sqlite3 import Connection
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from leaguecast.errors import warn
from leaguecast.leagues.league import League
from leaguecast.leagues.names import Names, core_words
from leaguecast.matches.columns import REGULAR
from leaguecast.matches.matches import Matches
from leaguecast.models.judging import actual_margin
from leaguecast.workspace.history.database import UNLISTED, stamp, write_row

MATCH_COLUMNS: dict[str, Any] = {
    "date": pl.String,
    "kickoff": pl.String,
    **dict.fromkeys(("season", "round", "stage", "status", "home", "away", "venue"), pl.String),
    "home_score": pl.Int32,
    "away_score": pl.Int32,
    "actual_margin": pl.Float64,
}
_STORED = (*MATCH_COLUMNS, "starts")
KEY = ("date", "kickoff", "home", "away")
MatchIds = dict[tuple[Any, ...], list[int]]  # by the columns of `KEY`
Row = dict[str, Any]
Appearance = tuple[dt.date, str, str]  # the date, "hosts" or "visits", and the opponent
_CALLED_OFF = ("postponed", "cancelled", "abandoned")
_SOURCES_DIFFER = 3  # days by which sources disagree about one match
_ESTIMATE_OUT = 10  # days by which a final's estimated date may be out
_CORRECTION_MOVES = 14  # days by which a corrected result may move past the last one known


def follow_matches(history: Connection, matches: Matches, seasons: set[str]) -> MatchIds:
    """Store the matches of these seasons, and of any that the history holds already."""
    known = _known(history)
    listed = _listed(matches, seasons, known)
    _rename_clubs(history, known, _renamed_by_spelling(known, listed, matches.league))
    _rename_clubs(history, known, _renamed_by_matches(known, listed))
    _relabel_seasons(history, known, listed)
    followed = (seasons | {match["season"] for match in known}) & set(matches.seasons)
    listed = [row for row in listed if row["season"] in followed]
    paired = pair_up(known, listed)
    ids: MatchIds = defaultdict(list)
    for position, row in enumerate(listed):
        match = paired.get(position)
        if row["status"] not in _CALLED_OFF:
            ids[tuple(row[column] for column in KEY)].append(_store(history, row, match))
        elif match:
            _store(history, row, match)
    found = {match["id"] for match in paired.values()}
    unfound = [match for match in known if match["id"] not in found]
    _unlist(history, [match for match in unfound if match["season"] in followed])
    return dict(ids)


def day_begins(date: dt.date, league: League) -> dt.datetime:
    return dt.datetime.combine(date, dt.time(), ZoneInfo(league.time_zone)).astimezone(dt.UTC)


def starts(matches: Matches) -> pl.Series:
    """Each row's kick-off or, where that is not known, the beginning of its day."""
    days = matches.frame["date"]
    beginnings = {day: day_begins(day, matches.league) for day in days.unique()}
    kickoff = matches.frame["kickoff"]
    return kickoff.fill_null(pl.Series([beginnings[day] for day in days], dtype=kickoff.dtype))


def last_result(history: Connection) -> tuple[dt.date, str] | None:
    """The date and season of the latest result recorded."""
    query = "SELECT date, season FROM matches WHERE status = 'played' ORDER BY date DESC LIMIT 1"
    row = history.execute(query).fetchone()
    return (dt.date.fromisoformat(row["date"]), row["season"]) if row else None


def _known(history: Connection) -> list[Row]:
    query = "SELECT *, id IN (SELECT match FROM tips) AS tipped FROM matches ORDER BY date"
    return [{**row, "date": dt.date.fromisoformat(row["date"])} for row in history.execute(query)]


def _listed(matches: Matches, seasons: set[str], known: list[Row]) -> list[Row]:
    """The rows of these seasons, and of any that the known matches may belong to."""
    frame, slip = matches.frame, dt.timedelta(_SOURCES_DIFFER)
    if known:
        during = frame["date"].is_between(known[0]["date"] - slip, known[-1]["date"] + slip)
        seasons = seasons | {*frame["season"].filter(during), *(each["season"] for each in known)}
    followed = matches.take(frame["season"].is_in(seasons).to_numpy() & matches.in_competition)
    margins = pl.Series(actual_margin(followed), nan_to_null=True)
    frame = followed.frame.with_columns(actual_margin=margins, starts=starts(followed))
    return list(frame.select(_STORED).rows(named=True))


def _rename_clubs(history: Connection, known: list[Row], names: dict[str, str]) -> None:
    for old, new in names.items():
        history.execute("UPDATE OR IGNORE odds SET team = ? WHERE team = ?", (new, old))
        for side in ("home", "away"):
            history.execute(f"UPDATE matches SET {side} = ? WHERE {side} = ?", (new, old))
            for match in known:
                match[side] = new if match[side] == old else match[side]


def _relabel_seasons(history: Connection, known: list[Row], listed: list[Row]) -> None:
    """Call the history's seasons what they are now called, going by matches' teams and dates."""
    meetings = defaultdict(list)
    for row in listed:
        meetings[_teams(row)].append(row)
    labels, calendars = {}, defaultdict(list)
    for match in known:
        gaps = [(_gap(match, row), row["season"]) for row in meetings[_teams(match)]]
        gap, label = min(gaps, default=(0, ""))
        if gaps and gap <= _SOURCES_DIFFER:
            labels[match["id"]] = label
            calendars[match["season"]].append((match["date"], label))

    def label_on(season: str, date: dt.date) -> str:
        """That of the season's next match, or else of its last. A season may have been split."""
        calendar = calendars.get(season) or [(date, season)]
        return next((label for day, label in calendar if day >= date), calendar[-1][1])

    relabel = "UPDATE OR IGNORE {} SET season = ? WHERE id = ?"
    for number, season, date in history.execute(
        "SELECT id, season, date FROM forecasts"
    ).fetchall():
        if (label := label_on(season, dt.date.fromisoformat(date))) != season:
            history.execute(relabel.format("forecasts"), (label, number))
    for match in known:
        label = labels.get(match["id"]) or label_on(match["season"], match["date"])
        if label != match["season"]:
            history.execute(relabel.format("matches"), (label, match["id"]))
            match["season"] = label


def _store(history: Connection, row: Row, match: Row | None) -> int:
    """Write a listed row as the known match that it is, or as a new one, and give its id."""
    kickoff = stamp(row["kickoff"]) if row["kickoff"] else None
    new = {**row, "id": None, "swaps": 0, "kickoff": kickoff, "starts": stamp(row["starts"])}
    if match:
        if match["date"] == row["date"] and match["kickoff"] and not kickoff:
            new |= {"kickoff": match["kickoff"], "starts": match["starts"]}
        if all(match[column] == new[column] for column in _STORED):
            return int(match["id"])
        new |= {"id": match["id"], "swaps": match["swaps"]}
        if match["home"] != row["home"]:
            new["swaps"] += 1
    return write_row(history, "REPLACE INTO matches", new | {"date": row["date"].isoformat()})


def _unlist(history: Connection, gone: list[Row]) -> None:
    """Forget the matches that have left the sources, unless they were tipped."""
    untipped = [match for match in gone if not match["tipped"]]
    history.executemany("DELETE FROM matches WHERE id = :id", untipped)
    tipped = [match for match in gone if match["tipped"]]
    lost = [match for match in tipped if match["status"] not in ("played", UNLISTED)]
    history.executemany(f"UPDATE matches SET status = '{UNLISTED}' WHERE id = :id", lost)
    if lost:
        first = "{home} v {away} on {date}".format(**lost[0])
        others = f", nor {len(lost) - 1} more" if len(lost) > 1 else ""
        warn(
            f"No source now lists the tipped match {first}{others}. A tip is kept, but is not "
            "scored until its match is listed again. If a club has a new name, add the old one to "
            "its aliases in a league file."
        )


def pair_up(known: Sequence[Row], listed: Sequence[Row]) -> dict[int, Row]:
    """For each listed row, by its position, the known match that it is. Best fits pair first."""
    by_teams = defaultdict(list)
    for match in known:
        by_teams[match["season"], _teams(match)].append(match)
    results = (match["date"] for match in known if match["status"] == "played")
    seen_to = max(results, default=dt.date.min)
    fits = sorted(
        (misfit, position, match["id"])
        for position, row in enumerate(listed)
        for match in by_teams[row["season"], _teams(row)]
        if (misfit := _misfit(match, row, seen_to)) is not None
    )
    free, paired = {match["id"]: match for match in known}, {}
    for _, position, number in fits:
        if number in free and position not in paired:
            paired[position] = free.pop(number)
    return paired


def _renamed_by_matches(known: list[Row], listed: list[Row]) -> dict[str, str]:
    """For each name that has gone, the one that holds most of its matches.

    A club that takes over the fixtures but not the results is another club.
    """
    before, now = _matches_by_team(known), _matches_by_team(listed)
    results = _matches_by_team([match for match in known if match["status"] == "played"])
    new_names = {}
    for old, new in product(before.keys() - now.keys(), sorted(now)):
        has_results = old not in results or _holds_most(now[new], results[old])
        if has_results and _holds_most(now[new], before[old]):
            new_names[old] = new
    return new_names


def _renamed_by_spelling(known: list[Row], listed: list[Row], league: League) -> dict[str, str]:
    """For each name that has gone, the one that it is a spelling of."""
    before, now = set(_matches_by_team(known)), set(_matches_by_team(listed))
    spellings = {}
    for name in sorted(now):
        spellings[name] = list(league.teams[name].aliases) if name in league.teams else []
        if name not in before:  # "FC" may come or go, but only a new name can have gained it
            spellings[name].append(" ".join(core_words(name)))
    names = Names(spellings)
    return {old: new for old in before - now if (new := names.get(old))}


def _holds_most(holder: set[Appearance], matches: set[Appearance]) -> bool:
    return len(holder & matches) > len(matches) / 2


def _matches_by_team(rows: Sequence[Row]) -> dict[str, set[Appearance]]:
    by_team = defaultdict(set)
    for row in rows:
        by_team[row["home"]].add((row["date"], "hosts", row["away"]))
        by_team[row["away"]].add((row["date"], "visits", row["home"]))
    return dict(by_team)


def _teams(row: Row) -> tuple[str, ...]:
    return tuple(sorted((row["home"], row["away"])))


def _gap(match: Row, row: Row) -> int:
    return int(abs((match["date"] - row["date"]).days))


def _minutes_apart(match: Row, row: Row) -> int:
    if not (match["kickoff"] and row["kickoff"]):
        return 0
    apart: dt.timedelta = dt.datetime.fromisoformat(match["kickoff"]) - row["kickoff"]
    return abs(apart) // dt.timedelta(minutes=1)


def _misfit(match: Row, row: Row, seen_to: dt.date) -> tuple[int, ...] | None:
    """How unlike two meetings of the same teams are, or None if they cannot be one match."""
    gap = _gap(match, row)
    if gap > _SOURCES_DIFFER and not _could_have_moved(match, row, seen_to):
        return None
    return (
        # Where a file keeps the row of a postponed match, its new date's row takes the identity.
        row["status"] in _CALLED_OFF,
        gap > 0,
        match["home"] != row["home"],
        not _same_round(match, row),
        gap,
        _minutes_apart(match, row),  # which tells apart the two games of a double-header
        # A match is known twice if a club's new name was at first taken for another club's.
        not match["tipped"],
        not _same_score(match, row),
    )


def _could_have_moved(match: Row, row: Row, seen_to: dt.date) -> bool:
    """Whether a row may be a known match on another date. `seen_to` is the last result's date."""
    gap, is_final = _gap(match, row), row["stage"] != REGULAR
    if is_final != (match["stage"] != REGULAR):
        return False
    hosts_may_swap = _same_round(match, row) or (is_final and gap <= _ESTIMATE_OUT)
    if match["home"] != row["home"] and not hosts_may_swap:
        return False
    if match["status"] != "played" or _same_score(match, row):
        return True
    # What is left is a result whose score and date were both corrected.
    if match["round"] is not None and row["round"] is not None:
        return _same_round(match, row) and not is_final
    # Another meeting from before the last result would have been known already.
    near = gap <= _CORRECTION_MOVES or row["date"] <= seen_to
    return near and row["status"] in ("played", "awarded")


def _same_round(match: Row, row: Row) -> bool:
    return match["round"] is not None and match["round"] == row["round"]


def _same_score(match: Row, row: Row) -> bool:
    return (match["home_score"], match["away_score"]) == (row["home_score"], row["away_score"])
