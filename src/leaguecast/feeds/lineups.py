"""Downloading a league's team sheets, which come in one file or in one a season."""

import datetime as dt
import io
from pathlib import Path
from urllib.parse import urlsplit

import polars as pl

from leaguecast.base.files import write_atomically
from leaguecast.errors import LeaguecastError, warn
from leaguecast.feeds.cache import LINEUPS, CacheFolder, SeasonFile, season_files
from leaguecast.feeds.download import download_files
from leaguecast.feeds.failures import DownloadError, Failure, NotPublished
from leaguecast.feeds.replies import PARQUET_START
from leaguecast.leagues.feeds import Feed
from leaguecast.leagues.league import League
from leaguecast.reading.lineups.rows import from_parquet
from leaguecast.reading.publishers.sportsdataverse import box_scores

FRESH = dt.timedelta(hours=12)  # the files are large, and change a few times a week
_SEASON_OVER = dt.timedelta(days=90)  # after its last match


def lineups_feed(league: League) -> Feed:
    if league.lineups is None or not league.lineups.url:
        raise LeaguecastError(f"{league.name} has no team sheets to download. Give a file of them.")
    return league.lineups


def cached_lineups(league: League) -> list[Path]:
    """The copies that are already on hand, if any."""
    files = season_files(LINEUPS, lineups_feed(league), league)
    return [file.path for file in files if file.path.exists()]


def fetch_lineups(league: League, *, needed: bool = False, cache: CacheFolder = None) -> list[Path]:
    """Up-to-date copies. A failure is a warning, unless sheets are `needed` and there are none."""
    feed = lineups_feed(league)
    files = season_files(LINEUPS, feed, league, cache=cache)
    try:
        failures = download_files(None, feed, files, _keep, FRESH)
    except OSError as error:
        failures = dict.fromkeys(files, Failure(f"the cache cannot be written: {error.strerror}"))
    held = [file.path for file in files if file.path.exists()]
    reasons = [
        failure.reason
        for file, failure in failures.items()
        if file.due or not held or not isinstance(failure, NotPublished)
    ]
    if reasons:
        host = urlsplit(feed.url).hostname
        problem = f"Team sheets could not be downloaded from {host}: {reasons[0]}."
        if needed and not held:
            raise DownloadError(problem, "Give a file of them.")
        warn(f"{problem} {'The last copy is used' if held else 'Going on without them'}.")
    return held


def _keep(body: bytes, file: SeasonFile) -> None:
    try:
        is_parquet = body.startswith(PARQUET_START)
        given = pl.scan_parquet(body) if is_parquet else pl.scan_csv(body, infer_schema=False)
        plain, stored = box_scores(given), io.BytesIO()
        if plain is not None:
            plain.write_parquet(stored)
            body = stored.getvalue()
        if from_parquet(io.BytesIO(body), {}).is_empty():
            raise NotPublished("the reply holds no team sheets")
    except (LeaguecastError, OSError, pl.exceptions.PolarsError):
        raise Failure("the reply is no Parquet file of team sheets") from None
    write_atomically(file.path, body)
    if file.season and plain is not None and (plain["date"] < dt.date.today() - _SEASON_OVER).all():
        file.finished_mark.touch()
