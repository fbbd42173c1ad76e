"""Bringing a league's downloads up to date. Only a better reply replaces a copy in the cache."""

import datetime as dt
import json
import logging
import os
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import polars as pl

from leaguecast.base.files import write_atomically
from leaguecast.errors import LeaguecastError
from leaguecast.feeds.cache import CacheFolder, SeasonFile, season_files
from leaguecast.feeds.contact import HOW_TO_GIVE_ONE, contact_for
from leaguecast.feeds.failures import (
    Failure,
    Failures,
    NotPublished,
    Refused,
    Unreachable,
    usable_copies,
)
from leaguecast.leagues.feeds import Feed
from leaguecast.leagues.league import League
from leaguecast.leagues.load import LeagueLike, load_league
from leaguecast.leagues.seasons import season_on
from leaguecast.reading import sheets
from leaguecast.reading.findings import Origin, Reading
from leaguecast.reading.options import Options
from leaguecast.reading.rows.typed_rows import PLACEHOLDER, read_sheets

Get = Callable[[str], bytes]  # the reply from an address
Keep = Callable[[bytes, SeasonFile], None]  # stores a reply, or raises a `Failure`
FRESH = dt.timedelta(hours=1)  # a command with no file reuses a download this young
_GO_ONLINE = "To download, leave out --offline and unset LEAGUECAST_OFFLINE."

SETTLED = dt.timedelta(days=60)  # after its last match, a season is not corrected again
GIVEN_UP = dt.timedelta(days=365)  # after which its unplayed matches never will be played
KEPT_SHARE = 0.9  # of its matches, which a file with more results than before must still have
_LONGEST_NOTICE = 4096  # bytes; a longer reply is taken to hold matches
_LISTS = ("games", "matches", "data", "dates")  # under which publishers put their matches
_LONGEST_CELL = 200  # characters
PARQUET_START = b"PAR1"
_NO_MATCHES = "the reply holds no matches"


def fetch(
    league: LeagueLike,
    *,
    start: str | int | None = None,
    cache: CacheFolder = None,
    offline: bool = False,
    refresh: bool = False,
    max_age: dt.timedelta = dt.timedelta(0),
) -> list[Path]:
    """Bring the league's downloads up to date.

    Where a download fails, the last copy is used, with a warning. The AFL's feed asks for your
    email address: put it in the environment variable `LEAGUECAST_CONTACT`.

    Args:
        league: A preset's name, a league file or a `League`.
        start: The first season; by default, enough for ratings to settle.
        cache: The folder; by default `LEAGUECAST_CACHE`, or the user's cache folder.
        offline: Ask no server, as `LEAGUECAST_OFFLINE=1` does.
        refresh: Download finished seasons again, and accept a file with fewer matches.
        max_age: How old a copy of an unfinished season may be and still not be asked for.

    Returns:
        The path of each season's file, oldest first, ready for `read_matches`.

    Examples:
        >>> import leaguecast as lc
        >>> lc.fetch("epl", cache="downloads", offline=True)
        Traceback (most recent call last):
        leaguecast.feeds.failures.DownloadError: Nothing could be downloaded from openfootball ...
    """
    league = load_league(league)
    if not feed_names(league):
        advice = "Give a match file, or a league that downloads, such as --league afl or epl."
        if own := [feed.by_hand for feed in league.feeds.values() if feed.by_hand]:
            advice = f"{league.name} has no download. Give a match file, such as {own[0]}."
        raise LeaguecastError(f"There are no matches to read. {advice}")
    keep = partial(_keep_reply, league=league, refresh=refresh)
    paths: list[Path] = []
    for name in feed_names(league):
        feed = league.feeds[name]
        if not (files := season_files(name, feed, league, start, cache)):
            continue  # it stopped before these seasons
        failures = download_files(name, feed, files, keep, None if refresh else max_age, offline)
        paths += usable_copies(f"{name} ({urlsplit(feed.url).hostname})", files, failures)
    if not paths:
        raise LeaguecastError(f"{league.name}: no feed has those seasons. Give an earlier --start.")
    return paths


def cached(league: LeagueLike, *, start: str | int | None = None) -> list[Path]:
    """The downloads that are already on hand, if any."""
    league = load_league(league)
    return [
        file.path
        for name in feed_names(league)
        for file in season_files(name, league.feeds[name], league, start)
        if file.path.exists()
    ]


def feed_names(league: League) -> list[str]:
    """The league's feeds that can be downloaded."""
    return [name for name, feed in league.feeds.items() if feed.url]


def download_files(
    name: str | None,
    feed: Feed,
    files: list[SeasonFile],
    keep: Keep,
    max_age: dt.timedelta | None,
    offline: bool = False,
) -> Failures:
    """Download the files that are not current, or all with no `max_age`, and say why any failed.

    A feed with no `name` is not told the user's contact address.
    """
    files = [file for file in files if not file.is_current(max_age)]
    if offline or not files or os.environ.get("LEAGUECAST_OFFLINE", "0") not in ("", "0"):
        return dict.fromkeys(files, Failure("leaguecast is set to work offline", _GO_ONLINE))
    from filelock import FileLock

    from leaguecast.feeds.web import Client

    contact = contact_for(name, wanted=feed.wants_contact) if name else ""
    folder, failures = files[0].path.parent, Failures()
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):  # one run at a time, and the last may have done the work
        waiting = [file for file in files if not file.is_current(max_age)]
        try:
            with closing(Client(feed, contact, folder / "retry-after")) as client:
                while waiting:
                    if failure := _download(client.get, waiting[-1], keep, feed.wants_contact):
                        failures[waiting[-1]] = failure
                    waiting.pop()
        except (Refused, Unreachable) as stop:
            if isinstance(stop, Refused):
                sent = f"It was given the contact {contact}: check that, and the feed's terms."
                stop.remedy = sent if contact else HOW_TO_GIVE_ONE
            failures |= dict.fromkeys(waiting, stop)
    return failures


def _download(get: Get, file: SeasonFile, keep: Keep, wants_contact: bool) -> Failure | None:
    """Download one file. A failure that bears on the other files too is raised, not returned."""
    failure = None
    for address in file.addresses:
        try:
            keep(get(address), file)
        except NotPublished as absence:
            failure = absence
        except Refused as refusal:
            if file.due or wants_contact:
                raise
            failure = NotPublished(refusal.reason)  # some hosts answer 403 for a missing file
        except Unreachable:
            raise
        except Failure as fault:
            return fault
        else:
            logging.getLogger("leaguecast").info("Downloaded %s", address)
            return None
    return failure


class _Contents(NamedTuple):
    matches: int
    results: int
    seasons: set[str]
    finished: bool


def _keep_reply(body: bytes, file: SeasonFile, league: League, *, refresh: bool) -> None:
    """Store a reply as the file's copy, or raise a `Failure` that says why not."""
    _check_for_notice(body)
    body = _as_csv(body) if body.startswith(PARQUET_START) else body
    new = _contents(body, file, league)
    # With a new calendar, two seasons may share a year, and so an address.
    if league.new_calendar and file.season and file.season not in new.seasons:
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
    dates = set(rows["date"])
    has_fixtures = rows["status"].is_in(["scheduled", "postponed"]).any()
    has_placeholders = any(origin.set_aside[PLACEHOLDER] for origin in reading.origins)
    patience = GIVEN_UP if has_fixtures or has_placeholders else SETTLED
    results = int(rows["status"].is_in(["played", "awarded"]).sum())
    seasons = {season_on(date, league)[1] for date in dates}
    finished = dt.date.today() - max(dates) > patience
    return _Contents(rows.height, results, seasons, finished)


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
