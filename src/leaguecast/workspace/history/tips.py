"""The record of tips. Rows are only ever added, and kick-off decides which of them counts."""

import datetime as dt
import math
from sqlite3 import Connection

import numpy as np
import polars as pl

from leaguecast.matches.matches import Matches
from leaguecast.models.forecast import Forecast
from leaguecast.workspace.history.database import UNLISTED, stamp, write_row
from leaguecast.workspace.history.known_matches import (
    KEY,
    MATCH_COLUMNS,
    Row,
    day_begins,
    follow_matches,
)

_FIGURES = ("p_home", "p_draw", "p_away", "margin", "margin_sd")
_EVER = str(dt.date.max)

# The last tip made before the match started or, failing that, the last made afterwards.
# A tip is `swapped` if the hosts have been exchanged an odd number of times since it was made.
_IN_FORCE = """
SELECT * FROM (
    SELECT *, row_number() OVER (PARTITION BY match ORDER BY late, number DESC) AS place FROM (
        SELECT tips.id AS number, match, made_at, as_of, model,
            (matches.swaps - tips.swaps) % 2 AS swapped,
            p_home, p_draw, p_away, margin, margin_sd, backfilled OR made_at >= starts AS late
        FROM tips JOIN matches ON matches.id = match WHERE as_of <= ?
    )
) WHERE place = 1
"""


class TipBook:
    """Takes tips for the `seasons` given, and for any that the history holds already."""

    def __init__(self, history: Connection, matches: Matches, seasons: set[str]) -> None:
        self.history, self.league = history, matches.league
        self._ids = follow_matches(history, matches, seasons)

    def untipped(self, fixtures: Matches) -> list[bool]:
        """Whether each row, or another that only its score tells from it, has no tip."""
        tipped = {row["match"] for row in self.history.execute("SELECT match FROM tips")}
        keys = fixtures.frame.select(KEY).rows()
        return [not tipped.issuperset(self._ids.get(key, ())) for key in keys]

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
        replay_time = self._replay_time(as_of)
        tips = forecast.table(scorelines=False).select(_FIGURES).rows(named=True)
        added = 0
        for match_id, tip in zip(self._identify(forecast.fixtures), tips, strict=True):
            if match_id is None:
                continue
            match, old = matches[match_id], in_force.get(match_id)
            if live:
                allowed = match["status"] == "scheduled" and stamp(now) < match["starts"]
            else:
                still_open = replay_time is not None and replay_time < match["starts"]
                allowed = old is None or (old["late"] and still_open)
            if not allowed or (old is not None and _repeats(old, tip, model, live)):
                continue
            made = {"made_at": stamp(now), "as_of": str(as_of or match["date"]), "model": model}
            row = {"match": match_id, "swaps": match["swaps"], "backfilled": not live} | made | tip
            write_row(self.history, "INSERT INTO tips", row)
            added += 1
        return added

    def _identify(self, fixtures: Matches) -> list[int | None]:
        """Each row's id. The games of a double-header that has no times take theirs in turn."""
        unused = {key: list(ids) for key, ids in self._ids.items()}
        keys = fixtures.frame.select(KEY).rows()
        return [unused[key].pop(0) if unused.get(key) else None for key in keys]

    def _replay_time(self, as_of: dt.date | None) -> str | None:
        """The start of that day, unless something has been recorded for a later one."""
        days = "SELECT as_of AS day FROM tips UNION ALL SELECT date FROM forecasts"
        reached = self.history.execute(f"SELECT max(day) FROM ({days})").fetchone()[0]
        if as_of is None or (reached and str(as_of) < reached):
            return None
        return stamp(day_begins(as_of, self.league))


def _repeats(old: Row, tip: Row, model: str, live: bool) -> bool:
    """Whether a tip says just what the one in force does, and is of the same kind."""
    was_live = not old["late"]
    if was_live != live or old["model"] != model or old["swapped"]:
        return False
    figures = (np.nan_to_num([old[key] or 0, tip[key] or 0]) for key in _FIGURES)
    return all(math.isclose(before, after, abs_tol=1e-9) for before, after in figures)


def read_tips(history: Connection, as_of: dt.date | None) -> pl.DataFrame:
    """Every listed match in date order, with the tip that counts, where it has one.

    With `as_of`, later tips are hidden and later matches are fixtures, as in `Matches.before`.
    """
    schema = MATCH_COLUMNS | dict.fromkeys(("made_at", "as_of", "model"), pl.String)
    schema |= dict.fromkeys(_FIGURES, pl.Float64) | {"late": pl.Int8, "swapped": pl.Int8}
    rows = history.execute(
        f"SELECT {', '.join(schema)} FROM matches LEFT JOIN ({_IN_FORCE}) ON match = id "
        "WHERE status != ? ORDER BY date, starts, home, away",
        (str(as_of or _EVER), UNLISTED),
    )
    frame = pl.DataFrame([tuple(row) for row in rows], schema, orient="row").with_columns(
        pl.col("date", "as_of").str.to_date("%F"),
        pl.col("kickoff", "made_at").str.to_datetime("%FT%TZ", time_zone="UTC"),
    )
    swapped, later = pl.col("swapped") == 1, pl.col("date") >= (as_of or dt.date.max)
    frame = frame.with_columns(
        pl.when(~later).then(pl.col("home_score", "away_score", "actual_margin")).name.keep(),
        status=pl.when(later).then(pl.lit("scheduled")).otherwise("status"),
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
