"""The forecast history's file: its format, and opening it safely, as anybody may have edited it."""

import datetime as dt
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from leaguecast.errors import LeaguecastError
from leaguecast.matches.columns import STATUSES

VERSION = 1
UNLISTED = "unlisted"  # the status of a tipped fixture that no source has any more
_APPLICATION = b"LgCs"
_SCHEMA = f"""
PRAGMA application_id = {int.from_bytes(_APPLICATION)};
PRAGMA user_version = {VERSION};
CREATE TABLE matches (
    id INTEGER PRIMARY KEY,
    season TEXT NOT NULL, round TEXT, stage TEXT NOT NULL, status TEXT NOT NULL,
    date TEXT NOT NULL, kickoff TEXT, starts TEXT NOT NULL,
    home TEXT NOT NULL, away TEXT NOT NULL, swaps INTEGER NOT NULL, venue TEXT,
    home_score INTEGER, away_score INTEGER, actual_margin REAL
);
CREATE TABLE tips (
    id INTEGER PRIMARY KEY,
    match INTEGER NOT NULL REFERENCES matches,
    made_at TEXT NOT NULL, as_of TEXT NOT NULL, backfilled INTEGER NOT NULL, model TEXT NOT NULL,
    swaps INTEGER NOT NULL, p_home REAL, p_draw REAL, p_away REAL, margin REAL, margin_sd REAL
);
CREATE INDEX tips_by_match ON tips (match);
CREATE TRIGGER tips_never_change BEFORE UPDATE ON tips
    BEGIN SELECT RAISE(ABORT, 'a tip is never changed'); END;
CREATE TRIGGER tips_never_go BEFORE DELETE ON tips
    BEGIN SELECT RAISE(ABORT, 'a tip is never deleted'); END;
CREATE TABLE forecasts (
    id INTEGER PRIMARY KEY,
    season TEXT NOT NULL, date TEXT NOT NULL,
    made_at TEXT NOT NULL, backfilled INTEGER NOT NULL, model TEXT NOT NULL,
    runs INTEGER NOT NULL, played INTEGER NOT NULL,
    UNIQUE (season, date)
);
CREATE TABLE odds (
    forecast INTEGER NOT NULL REFERENCES forecasts,
    team TEXT NOT NULL, outcome TEXT NOT NULL, probability REAL NOT NULL, proved INTEGER NOT NULL,
    PRIMARY KEY (forecast, team, outcome)
) WITHOUT ROWID;
"""


def stamp(moment: dt.datetime) -> str:
    """A time as the history holds it: UTC, to the second, in a form that sorts as text."""
    return moment.astimezone(dt.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def write_row(history: sqlite3.Connection, statement: str, row: dict[str, Any]) -> int:
    """Finish a statement such as `INSERT INTO tips` with a row's values, and give the row's id."""
    query = f"{statement} ({', '.join(row)}) VALUES (:{', :'.join(row)})"
    return history.execute(query, row).lastrowid or 0


def holds_anything(path: Path) -> bool:
    """Whether there is a file with content. Opening a missing or empty one makes a new history."""
    return path.exists() and path.stat().st_size > 0


def _check_format(path: Path) -> None:
    """Refuse a file by its header alone, as SQLite may write to a database merely to open it."""
    if not path.exists():
        return
    with path.open("rb") as file:
        header = file.read(100)
    version = int.from_bytes(header[60:64])
    ours = header.startswith(b"SQLite format 3\0") and header[68:72] == _APPLICATION
    if header and not (ours and version):
        raise LeaguecastError(
            f"{path}: this is not a leaguecast history, so it has been left alone. Move it away, "
            "or put back a copy of the history."
        )
    if version > VERSION:
        raise LeaguecastError(
            f"{path}: a newer leaguecast wrote this history, in format {version}, and this one "
            f"knows format {VERSION}. It has been left alone. Upgrade leaguecast."
        )


@contextmanager
def open_history(path: Path, *, check_values: bool = True) -> Iterator[sqlite3.Connection]:
    """One transaction: all that is written within it is kept, or none."""
    _check_format(path)
    path.parent.mkdir(exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as history:
            history.row_factory = sqlite3.Row
            if not history.execute("PRAGMA user_version").fetchone()[0]:
                history.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
            history.execute("BEGIN")
            if check_values:
                _check_values(history, path)
            yield history
            history.execute("COMMIT")
    except sqlite3.OperationalError as error:
        raise LeaguecastError(f"{path}: {error}. Nothing was recorded.") from None
    except sqlite3.DatabaseError as error:
        raise LeaguecastError(
            f"{path}: the history is damaged ({error}), and has been left alone. Put back a copy."
        ) from None


class _Rule(NamedTuple):
    """What some columns hold, in whichever table they are. The schema says which may be NULL."""

    columns: tuple[str, ...]
    wanted: str
    fault: str  # SQL that is true of a bad value, with {0} for the column


_STATUSES = (*STATUSES, UNLISTED)
# Adding no days turns a date that does not exist, such as 30 February, into another.
_NO_DATE = "strftime('%Y-%m-%d', {0}, '+0 days') IS NOT {0} OR {0} < '1000'"
_NO_TIME = "strftime('%Y-%m-%dT%H:%M:%SZ', {0}, '+0 days') IS NOT {0} OR {0} < '1000'"
_NO_NAME = "typeof({0}) != 'text' OR {0} = ''"
_NO_COUNT = "typeof({0}) != 'integer' OR {0} < 0"
_NO_CHANCE = "{0} NOT BETWEEN -1e-6 AND 1.000001"  # SQLite puts any text above every number
_NO_SCORE = "{0} != round({0}) OR {0} NOT BETWEEN -2e9 AND 2e9 OR {0} IS NULL AND status = 'played'"
_RULES = (
    _Rule(("season", "stage", "home", "away", "team", "outcome"), "text", _NO_NAME),
    _Rule(("round", "venue", "model"), "text", "typeof({0}) = 'blob'"),
    _Rule(("status",), f"one of {', '.join(_STATUSES)}", f"{{0}} NOT IN {_STATUSES}"),
    _Rule(("date", "as_of"), "a date such as 2025-03-29", _NO_DATE),
    _Rule(("kickoff", "starts", "made_at"), "a time such as 2025-03-29T04:30:00Z", _NO_TIME),
    _Rule(("swaps", "runs", "played"), "a whole number, 0 or more", _NO_COUNT),
    _Rule(("home_score", "away_score"), "a whole number, or NULL if unplayed", _NO_SCORE),
    _Rule(("margin", "margin_sd", "actual_margin"), "a number", "{0} NOT BETWEEN -1e15 AND 1e15"),
    _Rule(("p_home", "p_draw", "p_away", "probability"), "a number from 0 to 1", _NO_CHANCE),
    _Rule(("backfilled", "proved"), "0 or 1", "{0} NOT IN (0, 1)"),
    _Rule(("match",), "the id of a row of matches", "{0} NOT IN (SELECT id FROM matches)"),
)


def _check_values(history: sqlite3.Connection, path: Path) -> None:
    """Refuse the first value that leaguecast could not have written, and say where it is."""
    rules = {column: rule for rule in _RULES for column in rule.columns}
    for table, definition in re.findall(r"CREATE TABLE (\w+) ([^;]+)", _SCHEMA):
        key = "forecast" if table == "odds" else "id"
        for column in filter(rules.get, re.findall(r"(\w+) (?:TEXT|INTEGER|REAL)", definition)):
            rule = rules[column]
            query = f"SELECT {key}, quote({column}) FROM {table} WHERE {rule.fault.format(column)}"
            if found := history.execute(query).fetchone():
                raise LeaguecastError(
                    f"{path}: in the table {table}, where {key} = {found[0]}, {column} is "
                    f"{found[1][:60]}. Change it to {rule.wanted}, or put back a copy of the "
                    "history. Nothing has been changed."
                )
