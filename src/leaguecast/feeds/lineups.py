"""Downloading a publisher's team sheets. A fault in them is not the user's, and stops nothing."""

import datetime as dt
import io
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import polars as pl

from leaguecast.base.files import write_atomically
from leaguecast.errors import LeaguecastError, warn
from leaguecast.feeds.cache import LINEUPS, CacheFolder, SeasonFile, folder_name, season_files
from leaguecast.feeds.download import PARQUET_START, download_files
from leaguecast.feeds.failures import DownloadError, Failure, NotPublished
from leaguecast.leagues.feeds import Feed
from leaguecast.leagues.league import League
from leaguecast.matches.matches import Matches
from leaguecast.reading.findings import Reading
from leaguecast.reading.lineups.read import Named, with_lineups
from leaguecast.reading.lineups.rows import find_columns, from_parquet
from leaguecast.reading.publishers.american import box_scores
from leaguecast.reading.publishers.nested import NOT_THEIR_SHAPE
from leaguecast.reading.sheets import name_of

FRESH = dt.timedelta(hours=12)  # the files are large, and change a few times a week
_SEASON_OVER = dt.timedelta(days=90)  # after its last match
_LEAD_IN = dt.timedelta(days=730)  # before the first match, for which sheets are still of use
_LATELY = dt.timedelta(days=60)  # before the last sheet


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


def _is_downloaded(source: object, league: League) -> bool:
    """Whether a source of team sheets is a file that was downloaded for this league."""
    if league.lineups is None or not isinstance(source, str | PathLike):
        return False
    return Path(source).parent.name == folder_name(LINEUPS, league.lineups.url)


def _recent(download: Any, matches: Matches) -> Any:
    """A publisher's file may go back a century, which would take a second to read."""
    try:
        frame = from_parquet(Path(download))
    except LeaguecastError:
        return download  # to fail as any other file does
    dates = frame.to_series(find_columns(frame.columns, {}).places["date"]).cast(pl.String)
    too_old = dates.str.contains(r"^\d{4}-") & (dates < str(matches.frame["date"][0] - _LEAD_IN))
    return frame.remove(too_old)


def sheets_within(reading: Reading) -> list[Named]:
    """The team sheets that are nested in the match files just read."""
    found = []
    for origin in reading.origins:
        try:
            if origin.team_sheets and (frame := origin.team_sheets()).height:
                found.append((origin.file, frame))
        except (*NOT_THEIR_SHAPE, pl.exceptions.PolarsError):
            warn(f"{origin.file}: its team sheets cannot be read. Going on without them.")
    return found


def with_players(
    matches: Matches, within: list[Named], given: list[Any], news: list[str], reading: Reading
) -> Matches:
    """As `with_lineups`, but keeping no problem that is found in a publisher's sheets."""
    published, own = list(within), []
    for number, source in enumerate(given, 1):
        if _is_downloaded(source, matches.league):
            published.append((str(source), _recent(source, matches)))
        else:
            own.append((name_of(source, f"team sheets {number}"), source))
    before = len(reading.problems)
    matches = with_lineups(matches, [*published, *own], news, reading)
    if published and not own and matches.lineups is None:
        del reading.problems[before:]
        lost = "them, and without the team news" if news else "them"
        warn(f"The publisher's team sheets cannot be used. Going on without {lost}.")
    elif published and (missing := _teams_with_no_sheet(matches)):
        warn(f"The publisher's team sheets have none for {', '.join(missing)}.")
    theirs = {name for name, _ in published}
    reading.problems[before:] = [p for p in reading.problems[before:] if p.file not in theirs]
    return matches


def _teams_with_no_sheet(matches: Matches) -> list[str]:
    """Those that played while others had sheets, perhaps as the publisher spells them otherwise."""
    if matches.lineups is None or matches.lineups.frame.is_empty():
        return []
    sheets = matches.lineups.frame
    last = sheets["date"].max()
    lately = pl.col("date").is_between(pl.lit(last) - _LATELY, last)
    results = matches.frame.filter(matches.played & matches.in_competition).filter(lately)
    return sorted({*results["home"], *results["away"]} - {*sheets.filter(lately)["team"]})
