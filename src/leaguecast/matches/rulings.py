"""Finding the match that a league's ruling is about."""

import datetime as dt

import polars as pl

from leaguecast.leagues.adjustments import Adjustment
from leaguecast.leagues.league import League
from leaguecast.leagues.names import names_among
from leaguecast.matches.columns import REGULAR, season_years, teams_of

NEAR = dt.timedelta(days=7)  # how far a ruling's match_date may be from the file's


def rows_ruled_on(frame: pl.DataFrame, ruling: Adjustment, home: str, away: str) -> list[int]:
    """The rows of one regular season that could be a ruling's match.

    In a series its date must be exact, and in a double-header it is the second game.
    """
    rows = frame.select("date", "home", "away").with_row_index().filter(home=home, away=away)
    if ruling.match_date:
        gap = (pl.col("date") - ruling.match_date).abs()
        near = rows.filter(gap <= NEAR)
        rows = near if near.height < 2 else near.filter(date=ruling.match_date).tail(1)
    return rows["index"].to_list()


def with_overturned(frame: pl.DataFrame, league: League, competition: str | None) -> pl.DataFrame:
    """Add `overturned`, the day on which a ruling replaced a score, if there is such a row."""
    if not any(ruling.result for ruling in league.adjustments):
        return frame
    counts = pl.col("stage") == REGULAR
    if competition and "competition" in frame.columns:
        counts &= pl.col("competition").fill_null(competition) == competition
    clubs, days = names_among(league, sorted(teams_of(frame))), {}
    for label, year in season_years(frame).items():
        for ruling in (each for each in league.rulings(label, year) if each.result):
            season = frame.with_row_index("row").filter(counts, season=label)
            home, away = (clubs.get(name or "") or "" for name in (ruling.home, ruling.away))
            rows = rows_ruled_on(season, ruling, home, away)
            if len(rows) == 1 and season["status"][rows[0]] == "played":
                days[season["row"][rows[0]]] = ruling.date or season["date"][0]
    day = pl.int_range(pl.len()).replace_strict(days, default=None, return_dtype=pl.Date)
    return frame.with_columns(overturned=day) if days else frame
