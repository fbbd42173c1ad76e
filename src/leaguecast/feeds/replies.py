"""Judging a server's reply, so that only a better one replaces the copy in the cache."""

import datetime as dt
import json
from dataclasses import dataclass

import polars as pl

from leaguecast.base.files import write_atomically
from leaguecast.errors import LeaguecastError
from leaguecast.feeds.cache import SeasonFile
from leaguecast.feeds.failures import Failure, NotPublished, Refused
from leaguecast.leagues.league import League
from leaguecast.leagues.seasons import season_on
from leaguecast.reading import sheets
from leaguecast.reading.findings import Origin, Reading
from leaguecast.reading.options import Options
from leaguecast.reading.rows.not_matches import PLACEHOLDER
from leaguecast.reading.rows.typed_rows import read_sheets

SETTLED = dt.timedelta(days=60)  # after its last match, a season is not corrected again
GIVEN_UP = dt.timedelta(days=365)  # after which its unplayed matches never will be played
KEPT_SHARE = 0.9  # of its matches, which a file with more results than before must still have
_LONGEST_NOTICE = 4096  # bytes; a longer reply is taken to hold matches
_LISTS = ("games", "matches", "data", "dates")  # under which publishers put their matches
_LONGEST_CELL = 200  # characters
PARQUET_START = b"PAR1"
_NO_MATCHES = "the reply holds no matches"


@dataclass(frozen=True)
class _Contents:
    matches: int
    results: int
    dates: frozenset[dt.date]
    finished: bool


def keep_reply(body: bytes, file: SeasonFile, league: League, *, refresh: bool) -> None:
    """Store a reply as the file's copy, or raise a `Failure` that says why not."""
    _check_for_notice(body)
    body = _as_csv(body) if body.startswith(PARQUET_START) else body
    new = _contents(body, file, league)
    if league.new_calendar and file.season:
        # Two seasons may now share a year, and so an address.
        seasons = {season_on(date, league)[1] for date in new.dates}
        if file.season not in seasons:
            raise NotPublished("the reply is of another season")
    if file.path.exists() and not refresh:
        _check_not_shrunk(new, file, league)
    write_atomically(file.path, body)
    if new.finished and file.season:
        file.finished_mark.touch()
    else:
        file.finished_mark.unlink(missing_ok=True)


def _as_csv(parquet: bytes) -> bytes:
    """Without its long texts, which can be nine tenths of a file and slow every reading of it."""
    try:
        frame = pl.read_parquet(parquet).select(~pl.selectors.nested()).cast(pl.String)
    except (OSError, pl.exceptions.PolarsError):
        raise Failure("the reply is damaged or cut off") from None
    short = [cells for cells in frame if not (cells.str.len_chars() > _LONGEST_CELL).any()]
    return pl.DataFrame(short).write_csv().encode()


def _check_for_notice(body: bytes) -> None:
    """Some servers answer 200 OK, with an empty list or an error in place of the matches."""
    if len(body) > _LONGEST_NOTICE:
        return
    try:
        records = json.loads(body.strip() or b"[]")
    except (ValueError, RecursionError):
        return
    if isinstance(records, dict):
        records = next((records[name] for name in _LISTS if name in records), [records])
    if records == []:
        raise NotPublished(_NO_MATCHES)
    for record in records if isinstance(records, list) else ():
        if isinstance(record, dict) and record.get("error"):
            said = str(record.get("message") or record["error"])[:300].rstrip(".")
            raise Refused(f"the reply holds an error: {said}")


def _contents(body: bytes, file: SeasonFile, league: League) -> _Contents:
    """What a reply holds, read just as it will be when it is used."""
    reading, name = Reading(league, Options()), file.addresses[0]
    try:
        found = sheets.from_bytes(body, reading.options)
        frames = read_sheets(found, Origin(name, name), reading)
    except LeaguecastError as error:
        raise Failure(str(error).rstrip(".")) from None
    if errors := reading.of("error"):
        raise Failure(f"row {errors[0].row or 1} is wrong: {errors[0].message.rstrip('.')}")
    if not frames:
        raise Failure(_NO_MATCHES)
    rows = pl.concat(frame.select("date", "status") for frame in frames)
    dates = frozenset(rows["date"])
    has_fixtures = rows["status"].is_in(["scheduled", "postponed"]).any()
    has_placeholders = any(origin.set_aside[PLACEHOLDER] for origin in reading.origins)
    patience = GIVEN_UP if has_fixtures or has_placeholders else SETTLED
    return _Contents(
        matches=rows.height,
        results=int(rows["status"].is_in(["played", "awarded"]).sum()),
        dates=dates,
        finished=dt.date.today() - max(dates) > patience,
    )


def _check_not_shrunk(new: _Contents, file: SeasonFile, league: League) -> None:
    try:
        old = _contents(file.path.read_bytes(), file, league)
    except Failure:
        return  # a damaged copy is worth less than any sound download
    # A fixture or two may be called off, but only as the season moves on.
    fewest = KEPT_SHARE * old.matches if new.results > old.results else old.matches
    if new.results < old.results or new.matches < fewest:
        raise Failure(
            f"it has shrunk from {old.matches} matches and {old.results} results to "
            f"{new.matches} and {new.results} (`leaguecast fetch --refresh` accepts that)"
        )
