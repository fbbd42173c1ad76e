"""The record of tips. Rows are only ever added, and kick-off decides which of them counts."""

import datetime as dt
import math
from collections import defaultdict
from sqlite3 import Connection
from typing import Any

import numpy as np
import polars as pl

from leaguecast.evaluation.scores import actual_margin
from leaguecast.leagues.seasons import split_label
from leaguecast.matches.table import Matches
from leaguecast.models.forecast import Forecast
from leaguecast.workspace.identity import CALLED_OFF, Row, pair_up, renamed
from leaguecast.workspace.rounds import day_begins, starts

_MATCH: dict[str, Any] = {
    "date": pl.String,
    "kickoff": pl.String,
    **dict.fromkeys(("season", "round", "stage", "status", "home", "away", "venue"), pl.String),
    "home_score": pl.Int32,
    "away_score": pl.Int32,
    "actual_margin": pl.Float64,
}
_STORED = (*_MATCH, "starts")
_FIGURES = ("p_home", "p_draw", "p_away", "margin", "margin_sd")
_EVER = str(dt.date.max)
_UNLISTED = "unlisted"  # the status of a tipped fixture that no source has any more

# The last tip made before the match started or, failing that, the last made afterwards.
_IN_FORCE = """
SELECT * FROM (
    SELECT *, row_number() OVER (PARTITION BY match ORDER BY late, number DESC) AS place FROM (
        SELECT tips.id AS number, match, made_at, as_of, model, tips.home AS tipped_home,
            p_home, p_draw, p_away, margin, margin_sd, backfilled OR made_at >= starts AS late
        FROM tips JOIN matches ON matches.id = match WHERE as_of <= ?
    )
) WHERE place = 1
"""


def stamp(moment: dt.datetime) -> str:
    """UTC, to the second, in a form that sorts as text."""
    return moment.astimezone(dt.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _reached(history: Connection) -> dt.date | None:
    """The latest day for which anything has been recorded."""
    days = "SELECT as_of AS day FROM tips UNION ALL SELECT date FROM forecasts"
    day = history.execute(f"SELECT max(day) FROM ({days})").fetchone()[0]
    return dt.date.fromisoformat(day) if day else None


def last_result(history: Connection) -> tuple[dt.date, str] | None:
    """The date and season of the latest result recorded."""
    query = "SELECT date, season FROM matches WHERE status = 'played' ORDER BY date DESC LIMIT 1"
    row = history.execute(query).fetchone()
    return (dt.date.fromisoformat(row["date"]), row["season"]) if row else None


class TipBook:
    """The history's matches, brought into line with a match table, ready to take tips.

    It follows the `seasons` given and any that it holds already.
    """

    def __init__(self, history: Connection, matches: Matches, seasons: set[str]) -> None:
        self.history, self.league = history, matches.league
        for label, year in zip(matches.seasons, matches.years, strict=True):
            # A season with no set calendar is named for one year until its matches reach the next.
            if label == split_label(year) and str(year) not in matches.seasons:
                for table in ("matches", "forecasts"):
                    relabel = f"UPDATE OR IGNORE {table} SET season = ? WHERE season = ?"
                    history.execute(relabel, (label, str(year)))
        known = [
            {**row, "date": dt.date.fromisoformat(row["date"])}
            for row in history.execute("SELECT * FROM matches")
        ]
        seasons = (seasons | {match["season"] for match in known}) & {*matches.seasons}
        followed = matches.take(matches.frame["season"].is_in(seasons).to_numpy())
        margins = pl.Series(actual_margin(followed), nan_to_null=True)
        frame = followed.frame.with_columns(actual_margin=margins, starts=starts(followed))
        listed = frame.select(_STORED).rows(named=True)
        for old, new in renamed(known, listed).items():
            history.execute("UPDATE OR IGNORE odds SET team = ? WHERE team = ?", (new, old))
            for side in ("home", "away"):
                history.execute(f"UPDATE matches SET {side} = ? WHERE {side} = ?", (new, old))
                known = [match | {side: new} if match[side] == old else match for match in known]
        paired = pair_up(known, listed)
        self._numbers = defaultdict(list)
        for position, row in enumerate(listed):
            if row["status"] not in CALLED_OFF or position in paired:
                number = self._store(row, paired.get(position))
                if row["status"] not in CALLED_OFF:
                    self._numbers[row["date"], row["home"], row["away"]].append(number)
        found = {match["id"] for match in paired.values()}
        for match in known:
            if match["id"] not in found and match["season"] in seasons:
                self._unlist(match)

    def _store(self, row: dict[str, Any], match: Row | None) -> int:
        new = row | {key: row[key] and stamp(row[key]) for key in ("kickoff", "starts")}
        if match and match["date"] == row["date"] and match["kickoff"] and not row["kickoff"]:
            new |= {"kickoff": match["kickoff"], "starts": match["starts"]}
        if match and all(match[key] == new[key] for key in _STORED):
            return int(match["id"])
        columns = ("id", *_STORED)
        written = self.history.execute(
            f"REPLACE INTO matches ({', '.join(columns)}) VALUES (:{', :'.join(columns)})",
            new | {"id": match and match["id"], "date": row["date"].isoformat()},
        )
        return int(written.lastrowid or 0)

    def _unlist(self, match: Row) -> None:
        """Forget a match that has gone from the sources, unless it was tipped."""
        untipped = "DELETE FROM matches WHERE id = :id AND id NOT IN (SELECT match FROM tips)"
        self.history.execute(untipped, match)
        if match["status"] not in ("played", _UNLISTED):
            unlist = "UPDATE matches SET status = ? WHERE id = ?"
            self.history.execute(unlist, (_UNLISTED, match["id"]))

    def _identify(self, fixtures: Matches) -> list[int | None]:
        waiting = {key: iter(numbers) for key, numbers in self._numbers.items()}
        keys = fixtures.frame.select("date", "home", "away").rows()
        return [next(waiting.get(key, iter(())), None) for key in keys]

    def untipped(self, fixtures: Matches) -> list[bool]:
        tipped = {row[0] for row in self.history.execute("SELECT match FROM tips")}
        return [number not in tipped for number in self._identify(fixtures)]

    def add(
        self, forecast: Forecast, model: str, now: dt.datetime, as_of: dt.date | None, *, live: bool
    ) -> int:
        """Record the tips that the rules allow and that say something new, and count them.

        A `live` tip is taken only before the match starts. Any other is labelled, and never
        displaces a live one. It revises its own kind only as a replay moves forward, and only
        before the replay's own kick-off. With no `as_of`, each knew the days before its match.
        """
        in_force = {row["match"]: row for row in self.history.execute(_IN_FORCE, [_EVER])}
        matches = {row["id"]: row for row in self.history.execute("SELECT * FROM matches")}
        forwards = as_of is not None and as_of >= (_reached(self.history) or as_of)
        replay_time = stamp(day_begins(as_of, self.league)) if as_of else ""
        table = forecast.table(scorelines=False).select("home", *_FIGURES).rows(named=True)
        added = 0
        for number, tip in zip(self._identify(forecast.fixtures), table, strict=True):
            if number is None:
                continue
            match, old = matches[number], in_force.get(number)
            if live:
                allowed = match["status"] == "scheduled" and stamp(now) < match["starts"]
            else:
                allowed = not old or (old["late"] and forwards and replay_time < match["starts"])
            if allowed and not (old and old["late"] != live and _same(old, tip, model)):
                self.history.execute(
                    f"INSERT INTO tips (match, made_at, as_of, backfilled, model, {', '.join(tip)})"
                    " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (
                        number,
                        stamp(now),
                        str(as_of or match["date"]),
                        not live,
                        model,
                        *tip.values(),
                    ),
                )
                added += 1
        return added


def _same(old: Row, tip: Row, model: str) -> bool:
    figures = (np.nan_to_num([old[key] or 0, tip[key] or 0]) for key in _FIGURES)
    unchanged = all(math.isclose(before, after, abs_tol=1e-9) for before, after in figures)
    return unchanged and (old["model"], old["tipped_home"]) == (model, tip["home"])


def read_tips(history: Connection, as_of: dt.date | None) -> pl.DataFrame:
    """Every listed match in date order, with the tip that counts, where it has one.

    With `as_of`, later results and later tips are hidden.
    """
    schema = _MATCH | dict.fromkeys(("made_at", "as_of", "model", "tipped_home"), pl.String)
    schema |= dict.fromkeys(_FIGURES, pl.Float64) | {"late": pl.Int8}
    rows = history.execute(
        f"SELECT {', '.join(schema)} FROM matches LEFT JOIN ({_IN_FORCE}) ON match = id "
        "WHERE status != ? ORDER BY date, starts, home, away",
        (str(as_of or _EVER), _UNLISTED),
    )
    frame = pl.DataFrame([tuple(row) for row in rows], schema, orient="row").with_columns(
        pl.col("date", "as_of").str.to_date("%F"),
        pl.col("kickoff", "made_at").str.to_datetime("%FT%TZ", time_zone="UTC"),
    )
    if as_of:
        later, results = pl.col("date") >= as_of, ("home_score", "away_score", "actual_margin")
        reopened = later & pl.col("status").is_in(["played", "awarded"])
        frame = frame.with_columns(
            pl.when(~later).then(pl.col(results)).name.keep(),
            status=pl.when(reopened).then(pl.lit("scheduled")).otherwise("status"),
        )
    swapped = pl.col("tipped_home") == pl.col("away")
    frame = frame.with_columns(
        p_home=pl.when(swapped).then("p_away").otherwise("p_home"),
        p_away=pl.when(swapped).then("p_home").otherwise("p_away"),
        margin=pl.when(swapped).then(-pl.col("margin")).otherwise("margin"),
        backfilled=pl.col("late") == 1,
    )
    hosts_win = pl.coalesce(pl.col("p_home") - pl.col("p_away"), "margin") >= 0
    return frame.select(
        *("date", "kickoff", "season", "round", "stage", "home", "away", "venue"),
        pl.when(hosts_win).then("home").when(~hosts_win).then("away").alias("winner"),
        pl.max_horizontal("p_home", "p_away").alias("probability"),
        pl.when(hosts_win).then("margin").otherwise(-pl.col("margin")).alias("winning_margin"),
        *("margin_sd", "p_home", "p_draw", "p_away", "margin", "model", "made_at", "as_of"),
        *("backfilled", "status", "home_score", "away_score", "actual_margin"),
    )
