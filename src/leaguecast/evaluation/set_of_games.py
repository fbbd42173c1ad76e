"""Set of Games Ratings for any set of games, beside the ladder."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from leaguecast.base.notebook import as_html
from leaguecast.competition.table.ladder import table
from leaguecast.errors import LeaguecastError
from leaguecast.evaluation.selection import Between, is_day, scorable
from leaguecast.matches.matches import DateLike, Matches, as_date, day_number
from leaguecast.models.parts.least_squares import AVERAGE, least_squares, warn_if_split
from leaguecast.numeric.arrays import Bools, Ints


@dataclass(frozen=True)
class SetOfGames:
    """Set of Games Ratings, as `sogr` gives them.

    Attributes:
        ratings: `rank, team, rating, standard_error, games`, and `position` on the ladder where the
            games are of one season.
        statistics: Figures about the fit as a whole, such as its home advantage.
        residuals: `date, home, away, margin, fitted, residual`, a row for each game.

    Examples:
        >>> import leaguecast as lc
        >>> games = lc.sogr(lc.invent("afl").matches, 2025)
        >>> round(games.ratings["rating"].mean())
        1000
    """

    ratings: pl.DataFrame
    statistics: dict[str, float]
    residuals: pl.DataFrame

    def _repr_html_(self) -> str:
        return as_html("Set of Games Ratings", self.ratings, pl.DataFrame([self.statistics]))


def sogr(
    matches: Matches,
    season: str | int | None = None,
    *,
    half: int | None = None,
    first: DateLike | int | None = None,
    last: DateLike | int | None = None,
    finals: bool = True,
    positions: bool = True,
) -> SetOfGames:
    """Rate the teams by least squares on any set of games, by the method of Matter of Stats.

    Args:
        matches: What `read_matches` gives. Only the chosen competition's games are used.
        season: The season. With no season and no dates, it is the latest that has a result.
        half: 1 or 2, for that half of the games. They are split by count, between two days.
        first: The first season, or the first day of games.
        last: The last season, or the last day.
        finals: Whether finals count.
        positions: Whether games of one season get its ladder's positions.

    Returns:
        The ratings, the fit's statistics and each game's residual.

    Examples:
        >>> import leaguecast as lc
        >>> matches = lc.invent("afl").matches
        >>> lc.sogr(matches, 2025, half=2).ratings.columns
        ['rank', 'team', 'rating', 'standard_error', 'games', 'position']
    """
    if half not in (None, 1, 2):
        raise LeaguecastError(f"There is no half {half}. Choose 1 or 2.")
    kept = scorable(matches) if finals else scorable(matches) & ~matches.finals
    rows = _within(matches, kept, season, first, last)
    if half:
        middle = _day_break_nearest_the_middle(matches.day[rows])
        rows = rows[:middle] if half == 1 else rows[middle:]
    if not len(rows):
        raise LeaguecastError("That set of games has no result. Choose another season or dates.")
    fit = least_squares(matches, rows)
    warn_if_split(fit.parts.max())
    ratings = pl.DataFrame(
        {
            "team": pl.Series(matches.teams).gather(fit.teams),
            "rating": AVERAGE + fit.estimates[:-1],
            "standard_error": pl.Series(fit.errors[:-1]).fill_nan(None),
            "games": fit.games,
        }
    )
    if fit.parts.max() > 1:
        ratings = ratings.with_columns(part=pl.Series(fit.parts))
    rank = pl.col("rating").round(9).rank("min", descending=True).alias("rank")
    ratings = ratings.select(rank, pl.all())
    if positions and len(seasons := np.unique(matches.season[rows])) == 1:
        ratings = _with_positions(ratings, matches, matches.seasons[seasons[0]])
    return SetOfGames(ratings.sort("rank", "team"), fit.statistics(), fit.residual_frame(matches))


def _with_positions(ratings: pl.DataFrame, matches: Matches, season: str) -> pl.DataFrame:
    try:
        ladder = table(matches, season=season)
    except LeaguecastError as refusal:
        logging.getLogger("leaguecast").info("Ladder positions are left out. %s", refusal)
        return ratings
    places = ladder.select(name for name in ("team", "group", "position") if name in ladder)
    return ratings.join(places, on="team", how="left")


def _within(matches: Matches, kept: Bools, season: str | int | None, first: Any, last: Any) -> Ints:
    """The rows kept of a season, or between two ends, each of which is a day or a season."""
    if season is not None:
        kept &= matches.season == matches.find_season(season)
    elif not (first or last):
        kept &= matches.season == matches.season[kept].max(initial=0)
    if is_day(first):
        kept &= matches.day >= day_number(as_date(first))
    elif first:
        kept &= Between(first=str(first)).holds(matches)
    if is_day(last):
        kept &= matches.day <= day_number(as_date(last))
    elif last:
        kept &= Between(last=str(last)).holds(matches)
    return np.flatnonzero(kept)


def _day_break_nearest_the_middle(days: Ints) -> int:
    """Where to cut these games in two without dividing a day."""
    _, first_of_each_day = np.unique(days, return_index=True)
    breaks = np.append(first_of_each_day, len(days))
    return int(breaks[np.abs(breaks - len(days) / 2).argmin()])
