"""A publisher's team sheets. A fault in them is none of the user's, and stops nothing."""

import datetime as dt
from pathlib import Path
from typing import Any

import polars as pl

from leaguecast.errors import LeaguecastError, warn
from leaguecast.feeds.cache import is_downloaded_lineups
from leaguecast.matches.matches import Matches
from leaguecast.reading.findings import Reading
from leaguecast.reading.lineups.columns import find_columns
from leaguecast.reading.lineups.read import Named, with_lineups
from leaguecast.reading.lineups.rows import from_parquet
from leaguecast.reading.publishers.nested import NOT_THEIR_SHAPE
from leaguecast.reading.sheets import name_of

_LEAD_IN = dt.timedelta(days=730)  # before the first match, for which sheets are still of use
_LATELY = dt.timedelta(days=60)  # before the last sheet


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
        if is_downloaded_lineups(source, matches.league):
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
