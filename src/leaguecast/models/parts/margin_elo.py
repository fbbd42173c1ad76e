"""Ratings that move by how far a margin beat its forecast: the engine of `arc-elo` and `vsrs`.

With `gap` the rating difference plus the home side's advantage, the expected margin is
`gap * unit`, and the home side gains `k * (f(margin) - f(expected))` from the away side. `f` is
the logistic of `slope * margin`, or the margin itself where the slope is zero.
"""

from abc import abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl

from leaguecast.matches.matches import Matches
from leaguecast.models.distributions import (
    Distribution,
    LogisticMargin,
    NormalMargin,
    win_expectancy,
)
from leaguecast.models.features import ResultArrays, error_sd, levels, result_arrays
from leaguecast.models.parameters import Values
from leaguecast.models.parts.margin_sampler import EloTerms, MarginSampler, rating_change
from leaguecast.models.protocol import Fitted, Model
from leaguecast.models.sampler import Sampler
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.numeric.jit import kernel


class OffSeason(NamedTuple):
    """What happens to ratings between seasons."""

    active: Bools  # [season, team]
    average: float
    carry_over: float
    recentres: bool


class MarginElo(Model):
    """Subclasses declare `carry_over`, `margin_sd`, `loser_score` and `start.*`."""

    shiftable = True
    average: ClassVar[float]
    recentres: ClassVar[bool]  # whether each season opens with its clubs' mean at the average

    @abstractmethod
    def terms(self, values: Values, history: Matches, fixtures: Matches) -> EloTerms:
        """The method's terms for these fixtures."""

    def fit(self, matches: Matches) -> "FittedElo":
        return FittedElo(self, matches)

    def walk(self, matches: Matches, rows: Ints) -> Distribution:
        fitted = self.fit(matches)
        return fitted.margins(matches, fitted.terms, fitted.expected, rows)


class FittedElo(Fitted):
    """`expected[row]` is each margin as forecast that morning; `closing[season, team]` a rating."""

    model: MarginElo

    def __init__(self, model: MarginElo, matches: Matches) -> None:
        super().__init__(model, matches)
        self.values = model.values(matches.league)
        self.terms = self._terms(matches)
        carry_over = float(self.values["carry_over"])
        off_season = OffSeason(matches.active, model.average, carry_over, model.recentres)
        start = model.team_values("start", matches, model.average)
        start[matches.active[matches.season[0]]] = model.average  # these clubs are no entrants
        self.closing = np.zeros(matches.active.shape)
        self.expected, self.after = _rate(
            result_arrays(matches), self.terms, start, off_season, self.closing
        )

    def _terms(self, fixtures: Matches) -> EloTerms:
        """The model's terms with the user's shifts, each with an entry for every row."""
        terms = self.model.terms(self.values, self.matches, fixtures)
        if self.model.shifts:
            home, away = self.model.shift(self.matches, fixtures)
            terms = terms._replace(advantage=terms.advantage + home - away)
        return EloTerms(*(np.full(len(fixtures), term, float) for term in terms))

    def margins(
        self, fixtures: Matches, terms: EloTerms, expected: Floats, rows: Ints | slice
    ) -> NormalMargin:
        """How the margins of some rows spread about those expected.

        A method with a slope takes its chances from the logistic. Given an SD, it simulates with a
        normal, as The Arc does. Otherwise its margins are logistic too, so that the two agree.
        """
        sd: Any = self.values["margin_sd"]
        loser: Any = self.values["loser_score"]
        if np.isnan(loser):
            loser = levels(self.matches, fixtures).loser_score[rows]
        mean = expected[rows]
        if not terms.slope.any():
            if np.isnan(sd):
                sd = error_sd(self.matches, fixtures, self.expected)[rows]
            return NormalMargin(mean, sd, loser)
        slope = terms.slope[rows]
        if np.isnan(sd):
            return LogisticMargin.with_slope(mean, slope, loser)
        return NormalMargin(mean, sd, loser, win=win_expectancy(mean, slope))

    def distribution(self, fixtures: Matches) -> NormalMargin:
        terms, ratings = self._terms(fixtures), self.closing
        gap = ratings[fixtures.season, fixtures.home] - ratings[fixtures.season, fixtures.away]
        return self.margins(fixtures, terms, (gap + terms.advantage) * terms.unit, slice(None))

    def ratings(self) -> pl.DataFrame:
        return self.rating_frame(self.closing[self.matches.coming_season])

    def history(self) -> pl.DataFrame:
        home, away, change = self.after[self.matches.played].T
        return self.history_frame(rating_before=(home - change, away + change), rating=(home, away))

    def sampler(self, fixtures: Matches, cold: bool) -> Sampler:
        terms = self._terms(fixtures)
        if cold:
            terms = terms._replace(k=0)
        ratings = self.closing[fixtures.season[0]] - self.model.average
        mode = "cold" if cold else "hot"
        return MarginSampler(fixtures, ratings, terms, self.distribution(fixtures), mode)


@kernel
def _open_season(ratings: Floats, seen: Bools, season: int, rules: OffSeason) -> None:
    """Regress the clubs that have played, and have them make up what entrants lack."""
    active, excess, sharers = rules.active[season], 0.0, 0
    for team in range(len(ratings)):
        if seen[team]:
            ratings[team] = rules.average + rules.carry_over * (ratings[team] - rules.average)
        if active[team]:
            excess += ratings[team] - rules.average
            sharers += seen[team]
    for team in range(len(ratings)):
        if rules.recentres and active[team] and seen[team]:
            ratings[team] -= excess / sharers
        seen[team] |= active[team]


@kernel
def _rate(
    results: ResultArrays, terms: EloTerms, ratings: Floats, off_season: OffSeason, closing: Floats
) -> tuple[Floats, Floats]:
    """Take `ratings` through every result, and fill in `closing[season, team]`.

    Gives each row's margin as forecast that morning; and both ratings after it, with the change.
    """
    home, away, day, season, margin = results
    expected, after = np.empty(len(home)), np.empty((len(home), 3))
    seen = np.zeros(len(ratings), np.bool_)
    current, ahead = -1, 0  # the season, and the first row that is yet to be forecast
    for row in range(len(home)):
        if season[row] > current:
            for team in range(len(ratings)):
                closing[max(current, 0), team] = ratings[team]
            current = season[row]
            _open_season(ratings, seen, current, off_season)
        # A whole day is forecast before any of it is learnt from.
        while ahead < len(home) and day[ahead] == day[row] and season[ahead] <= current:
            gap = ratings[home[ahead]] - ratings[away[ahead]] + terms.advantage[ahead]
            expected[ahead] = gap * terms.unit[ahead]
            ahead += 1
        if not np.isnan(margin[row]):
            change = rating_change(expected[row], margin[row], terms.k[row], terms.slope[row])
            ratings[home[row]] += change
            ratings[away[row]] -= change
            after[row, 0], after[row, 1] = ratings[home[row]], ratings[away[row]]
            after[row, 2] = change
    for later in range(max(current, 0), len(closing)):
        for team in range(len(ratings)):
            closing[later, team] = ratings[team]
    return expected, after
