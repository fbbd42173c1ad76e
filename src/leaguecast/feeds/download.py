"""Bringing a league's downloads up to date."""

import datetime as dt
import logging
import os
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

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
from leaguecast.feeds.replies import keep_reply
from leaguecast.leagues.feeds import Feed
from leaguecast.leagues.league import League
from leaguecast.leagues.load import LeagueLike, load_league

if TYPE_CHECKING:
    from leaguecast.feeds.web import Client

Keep = Callable[[bytes, SeasonFile], None]  # stores a reply, or raises a `Failure`
FRESH = dt.timedelta(hours=1)  # a command with no file reuses a download this young
_GO_ONLINE = "To download, leave out --offline and unset LEAGUECAST_OFFLINE."
_log = logging.getLogger("leaguecast")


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
        advice = (
            "Give a match file, or a league that can be downloaded, such as --league afl or epl."
        )
        if own := [feed.by_hand for feed in league.feeds.values() if feed.by_hand]:
            advice = f"{league.name} has no download. Give a match file, such as {own[0]}."
        raise LeaguecastError(f"There are no matches to read. {advice}")
    keep = partial(keep_reply, league=league, refresh=refresh)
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


def cached(
    league: LeagueLike, *, start: str | int | None = None, cache: CacheFolder = None
) -> list[Path]:
    """The downloads that are already on hand, if any."""
    league = load_league(league)
    return [
        file.path
        for name in feed_names(league)
        for file in season_files(name, league.feeds[name], league, start, cache)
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
                    if failure := _download(client, waiting[-1], keep, feed.wants_contact):
                        failures[waiting[-1]] = failure
                    waiting.pop()
        except (Refused, Unreachable) as stop:
            if isinstance(stop, Refused):
                sent = f"It was given the contact {contact}: check that, and the feed's terms."
                stop.remedy = sent if contact else HOW_TO_GIVE_ONE
            failures |= dict.fromkeys(waiting, stop)
    return failures


def _download(
    client: "Client", file: SeasonFile, keep: Keep, wants_contact: bool
) -> Failure | None:
    """Download one file. A failure that bears on the other files too is raised, not returned."""
    failure = None
    for address in file.addresses:
        try:
            keep(client.get(address), file)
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
            _log.info("Downloaded %s", address)
            return None
    return failure
