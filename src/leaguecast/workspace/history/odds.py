"""The record of season odds: at most one forecast a day."""

import datetime as dt
import math
from sqlite3 import Connection
from typing import TYPE_CHECKING

import polars as pl

from leaguecast.matches.matches import Matches
from leaguecast.matches.rounds import round_openings
from leaguecast.workspace.history.database import stamp

if TYPE_CHECKING:
    from leaguecast.simulation.season import Season

Chances = dict[tuple[str, str], float]  # by team and outcome


def add_odds(
    history: Connection, season: "Season", date: dt.date, now: dt.datetime, *, live: bool
) -> bool:
    """Record a forecast, unless it repeats the last. Only a live one replaces a live one."""
    record, model = season.competition.record, season.fitted.record_label
    last = history.execute(
        "SELECT * FROM forecasts WHERE season = ? AND date <= ? ORDER BY date DESC",
        (record.label, str(date)),
    ).fetchone()
    rows = season.outcomes.to_dicts()
    chances = {(row["team"], name): row[name] for row in rows for name in season.labels}
    same_day = last is not None and last["date"] == str(date)
    last_was_live = last is not None and not last["backfilled"]
    if same_day and last_was_live and not live:
        return False
    comparable = last_was_live if live else same_day
    if comparable and last["model"] == model and _unchanged(history, last["id"], chances):
        return False
    if same_day:
        history.execute("DELETE FROM odds WHERE forecast = ?", (last["id"],))
        history.execute("DELETE FROM forecasts WHERE id = ?", (last["id"],))
    played = _results_in(record.matches, record.season)
    number = history.execute(
        "INSERT INTO forecasts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        (record.label, str(date), stamp(now), not live, model, season.runs, played),
    ).lastrowid
    odds = ((number, *key, p, key in season.settled) for key, p in chances.items())
    history.executemany("INSERT INTO odds VALUES (?, ?, ?, ?, ?)", odds)
    return True


def _results_in(matches: Matches, season: int) -> int:
    return int((matches.played & matches.in_competition & (matches.season == season)).sum())


def _unchanged(history: Connection, forecast: int, chances: Chances) -> bool:
    query = "SELECT team, outcome, probability FROM odds WHERE forecast = ?"
    old = {(team, outcome): p for team, outcome, p in history.execute(query, (forecast,))}
    return old.keys() == chances.keys() and all(
        math.isclose(old[key], p, abs_tol=1e-9) for key, p in chances.items()
    )


def _results_seen(history: Connection, season: str) -> dict[dt.date, int]:
    """How many results the forecast of each date had seen, in date order."""
    query = "SELECT date, played FROM forecasts WHERE season = ? ORDER BY date"
    return {dt.date.fromisoformat(day): played for day, played in history.execute(query, (season,))}


def missing_rounds(history: Connection, matches: Matches, season: int) -> list[dt.date]:
    """The opening days of the rounds that have no forecast from just before them."""
    recorded = _results_seen(history, matches.seasons[season])
    return [
        date
        for date, played in round_openings(matches, season).items()
        if date not in recorded and played not in recorded.values()
    ]


def before_last_round(history: Connection, matches: Matches, season: int) -> dt.date | None:
    """The date of the odds from which to measure changes: the last before the latest round."""
    recorded = _results_seen(history, matches.seasons[season])
    before_the_round = max(round_openings(matches, season).values(), default=-1)
    if earlier := [date for date, seen in recorded.items() if seen <= before_the_round]:
        return earlier[-1]
    # The record began while that round was under way.
    by_now = _results_in(matches, season)
    return next((date for date, seen in recorded.items() if seen < by_now), None)


def read_odds(history: Connection, season: str | None, until: dt.date | None) -> pl.DataFrame:
    """Every recorded chance, of one season or all, up to and including a date."""
    schema = dict.fromkeys(("season", "date", "team", "outcome"), pl.String)
    rows = history.execute(
        "SELECT season, date, team, outcome, probability, proved, backfilled "
        "FROM forecasts JOIN odds ON forecast = id "
        "WHERE season = coalesce(?, season) AND date <= ? ORDER BY date, team, outcome",
        (season, str(until or dt.date.max)),
    )
    kinds = {**schema, "probability": pl.Float64, "proved": pl.Int8, "backfilled": pl.Int8}
    return pl.DataFrame([tuple(row) for row in rows], kinds, orient="row").with_columns(
        pl.col("date").str.to_date("%F"), pl.col("proved", "backfilled").cast(pl.Boolean)
    )
