"""A blend of a model and the bookmakers.

Each result's chance is in proportion to `model ** weight * market ** (1 - weight)`: a logarithmic
opinion pool. The weight is that which would have had the least log loss in earlier seasons.
"""

from dataclasses import replace
from typing import Protocol

import numpy as np
import polars as pl
import scipy

from leaguecast.matches.matches import Matches
from leaguecast.models import judging
from leaguecast.models.distributions import Distribution, Reweighted
from leaguecast.models.forecast import Forecast
from leaguecast.models.overtime import after_overtime, before_overtime, settled_share
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.odds.chances import DEFAULT_METHOD, fair_chances
from leaguecast.odds.offers import numbers_in, prices_for

_SEASONS = 10  # how many earlier seasons the weight is fitted on
_LEAST_MATCHES = 100  # with fewer than this, the blend is the market
_WEIGHTS = np.linspace(0, 1, 51)
# The variance of what a price says of its own match alone, over that of what it says of one team.
# Each side then keeps a quarter of the change, as later NFL and EPL prices to 2016 bear out.
_PASSING = 2.0


class Walker(Protocol):
    """As much of a `Model` as it takes to judge its past forecasts."""

    def covers(self, matches: Matches) -> Bools: ...

    def walk(self, matches: Matches, rows: Ints) -> Distribution: ...


def _market_figures(frame: pl.DataFrame, settled: Floats, three_way: bool, method: str) -> Floats:
    """`[row, 4]`: the bookmakers' three chances and margin; NaN with no odds, or no line.

    A price for the draw is for full time, and overtime gives a winner to the share `settled` of it.
    """
    odds = np.column_stack([numbers_in(frame, f"{side}_odds") for side in ("home", "draw", "away")])
    if not three_way:
        odds[np.isnan(odds[:, 1]), 1] = np.inf
    chances = after_overtime(fair_chances(odds, method), settled)
    return np.column_stack([chances, -numbers_in(frame, "home_line")])


def market_of(matches: Matches, method: str = DEFAULT_METHOD) -> Floats:
    """Those figures for every row of a table."""
    three_way = judging.is_three_way(matches)
    return _market_figures(matches.frame, settled_share(matches, matches), three_way, method)


def market_for(forecast: Forecast, priced: pl.DataFrame, method: str = DEFAULT_METHOD) -> Floats:
    """The bookmakers' three chances for a forecast's fixtures, from their rows in a frame."""
    prices = prices_for(forecast.fixtures.frame, priced)
    three_way = judging.is_three_way(forecast.known)
    return _market_figures(prices, forecast.settled, three_way, method)[:, :3]


def priced_fixtures(matches: Matches) -> Ints:
    """The rows that are yet to be played, and have odds on the result."""
    waiting = matches.has_status("scheduled") & ~np.isnan(numbers_in(matches.frame, "home_odds"))
    if waiting.any():
        waiting &= ~np.isnan(market_of(matches)[:, 0])
    return np.flatnonzero(waiting)


def rows_to_weigh_by(model: Walker, known: Matches, seasons: Ints, span: int) -> Bools:
    """The results that a model can be judged by, in the `span` of seasons before any of these."""
    is_earlier = (known.season >= seasons.min() - span) & (known.season < seasons.max())
    is_learnt = known.season > known.season[0]  # in the first season, the model knows nothing
    rows: Bools = known.played & known.in_competition & is_earlier & is_learnt
    return rows & model.covers(known)


def pooled(model: Floats, market: Floats, weight: Floats | float) -> Floats:
    """`[match, 3]` chances. A market with no price for the draw takes the model's chance."""
    draw = np.where(market[:, [1]] == 0, model[:, [1]], 0)
    market = market * (1 - draw) + draw * [0, 1, 0]
    powers = np.reshape(weight, (-1, 1))
    product = model**powers * market ** (1 - powers)
    return np.asarray(product / product.sum(axis=1, keepdims=True))


def model_weights(model: Walker, known: Matches, market: Floats, seasons: Ints) -> Floats:
    """By season, the model's weight, fitted on earlier seasons alone. Only these are worked out.

    `market` is of `known`'s rows.
    """
    weights = np.zeros(max(len(known.seasons), seasons.max() + 1))
    is_priced = ~np.isnan(market[:, 0])
    rows = np.flatnonzero(rows_to_weigh_by(model, known, seasons, _SEASONS) & is_priced)
    if not len(rows):
        return weights
    played, three_way = known.take(rows), judging.is_three_way(known)
    own = Forecast(played, model.walk(known, rows), known).results()
    margin = judging.actual_margin(played)
    blends = (pooled(own, market[rows, :3], weight) for weight in _WEIGHTS)
    losses = np.array([judging.log_loss(p, margin, three_way) for p in blends])
    for season in np.unique(seasons):
        earlier = (played.season < season) & (played.season >= season - _SEASONS)
        if earlier.sum() >= _LEAST_MATCHES:
            weights[season] = _WEIGHTS[losses[:, earlier].sum(axis=1).argmin()]
    return weights


class MarketBlend:
    """The blended chances of the fixtures that have prices, and what they say of each team.

    Args:
        model: The model that is blended.
        priced: Its own forecast of those fixtures.
    """

    def __init__(self, model: Walker, priced: Forecast) -> None:
        known, fixtures, own = priced.known, priced.fixtures, priced.distribution.results()
        self.weights = model_weights(model, known, market_of(known), fixtures.season)
        moved = _lead(self._blended(priced)) - _lead(own)
        sides = np.zeros((len(fixtures), len(known.teams)))
        sides[np.arange(len(fixtures)), [fixtures.home, fixtures.away]] = [[1], [-1]]
        ridge = sides @ sides.T + _PASSING * np.eye(len(fixtures))
        self.team_leads = sides.T @ np.linalg.solve(ridge, moved)  # in SDs of a margin

    def _blended(self, forecast: Forecast) -> Floats:
        """The chances at full time that give the blend's. NaN for a fixture with no odds."""
        market = market_for(forecast, forecast.known.frame.filter(status="scheduled"))
        final = pooled(forecast.results(), market, self.weights[forecast.fixtures.season])
        return before_overtime(final, forecast.settled, forecast.distribution.results()[:, 1])

    def applied_to(self, forecast: Forecast) -> Forecast:
        """Priced fixtures at the blended chances, and others moved by their teams' leads."""
        own, fixtures = forecast.distribution, forecast.fixtures
        later = own.leaned(self.team_leads[fixtures.home] - self.team_leads[fixtures.away]).chances
        blended = self._blended(forecast)
        chances = np.where(np.isnan(blended), later, blended)
        moved = _lead(chances) - _lead(own.results())
        mean = own.margin() + moved * own.margin_sd()
        return replace(forecast, distribution=Reweighted(chances, own, mean))


def _lead(chances: Floats) -> Floats:
    """How many SDs of a normal margin the home side must lead by, to have these chances."""
    return np.asarray(scipy.special.ndtri(judging.win_expectancy(chances).clip(1e-6, 1 - 1e-6)))
