"""Constantinou and Fenton's pi-ratings (2013): a home and an away rating for every team.

a rating's margin against an average side = sign(rating) * (10 ** (|rating| / c) - 1)
expected margin = that of the host's home rating - that of the guest's away rating
step = sign(error) * c * log10(1 + |error|)
the ratings in play move by learning_rate * step, and the sides' others by crossover times that
"""

from typing import Any, ClassVar

import numpy as np
import polars as pl

from leaguecast.matches.matches import Matches
from leaguecast.models.distributions import NormalMargin
from leaguecast.models.features import ResultArrays, error_sd, lasting_error, levels, result_arrays
from leaguecast.models.parameters import Parameter
from leaguecast.models.parts.margin_sampler import DrawnMargins
from leaguecast.models.protocol import Fitted, Model
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.numeric.jit import kernel

_AT_HOME, _AWAY = 0, 1


class Pi(Model):
    """Home and away ratings that move by the logarithm of a margin's error.

    Examples:
        >>> import leaguecast as lc
        >>> lc.fit(lc.invent("epl").matches, "pi").ratings().columns
        ['team', 'rating', 'at_home', 'on_the_road']
    """

    name = "pi"
    parameters: ClassVar[dict[str, Parameter]] = {
        "learning_rate": Parameter(0.035, 0, 0.3, "how far ratings move: the paper's lambda"),
        "crossover": Parameter(0.7, 0, 1, "what home form says of away form: the paper's gamma"),
        "c": Parameter(3, 1, 10, "the rating that is worth nine goals", tuned=False),
    }

    def fit(self, matches: Matches) -> "FittedPi":
        return FittedPi(self, matches)

    def walk(self, matches: Matches, rows: Ints) -> NormalMargin:
        fitted = self.fit(matches)
        return fitted.margins(matches, fitted.expected).take(rows)


class FittedPi(Fitted):
    """`rating[team]` holds a team's home rating, then its away one."""

    def __init__(self, model: Pi, matches: Matches) -> None:
        super().__init__(model, matches)
        values = model.values(matches.league)
        self.c, self.rating = float(values["c"]), np.zeros((len(matches.teams), 2))
        rates = float(values["learning_rate"]), float(values["crossover"])
        self.expected, self.after = _rate(
            result_arrays(matches), matches.neutral, self.rating, *rates, self.c
        )

    def margins(self, fixtures: Matches, expected: Floats) -> NormalMargin:
        sd = error_sd(self.matches, fixtures, self.expected)
        return NormalMargin(expected, sd, levels(self.matches, fixtures).loser_score)

    def distribution(self, fixtures: Matches) -> NormalMargin:
        sides = zip(fixtures.home, fixtures.away, fixtures.neutral, strict=True)
        expected = [_expected(self.rating, *match, self.c) for match in sides]
        return self.margins(fixtures, np.array(expected))

    def ratings(self) -> pl.DataFrame:
        at_home, away = self.rating.T
        return self.rating_frame((at_home + away) / 2, at_home=at_home, on_the_road=away)

    def history(self) -> pl.DataFrame:
        return self.history_frame(rating=self.after[self.matches.played].T)

    def sampler(self, fixtures: Matches, cold: bool) -> DrawnMargins:
        """A rating is off by what it takes up of an error, and by what lasts into the next."""
        values, forecast = self.model.values(fixtures.league), self.distribution(fixtures)
        error = np.mean(forecast.sd)
        share = values["learning_rate"] * (1 + values["crossover"]) / 2 * np.log1p(error) / error
        variance = 0 if cold else share * error**2 + lasting_error(self.matches, self.expected)
        teams = np.union1d(fixtures.home, fixtures.away)
        return DrawnMargins(fixtures, forecast, variance * np.eye(len(teams)))


@kernel
def _expected(rating: Floats, home: Any, away: Any, neutral: Any, c: float) -> float:
    """On neutral ground, each side plays at the mean of its two ratings."""
    host = rating[home].mean() if neutral else rating[home, _AT_HOME]
    guest = rating[away].mean() if neutral else rating[away, _AWAY]
    host_margin = np.sign(host) * (10 ** (abs(host) / c) - 1)
    guest_margin = np.sign(guest) * (10 ** (abs(guest) / c) - 1)
    return float(host_margin - guest_margin)


@kernel
def _rate(
    results: ResultArrays, neutral: Bools, rating: Floats, rate: float, crossover: float, c: float
) -> tuple[Floats, Floats]:
    """Update `rating`. Gives each row's margin as expected that morning, and both ratings after."""
    home, away, day, _, margin = results
    expected, after = np.empty(len(home)), np.empty((len(home), 2))
    ahead = 0  # the first row that is yet to be forecast
    for row in range(len(home)):
        while ahead < len(home) and day[ahead] == day[row]:
            expected[ahead] = _expected(rating, home[ahead], away[ahead], neutral[ahead], c)
            ahead += 1
        if np.isnan(margin[row]):
            continue
        error = margin[row] - _expected(rating, home[row], away[row], neutral[row], c)
        own = rate * np.sign(error) * c * np.log10(1 + abs(error))
        other = crossover * own
        if neutral[row]:
            own = other = (own + other) / 2
        rating[home[row], _AT_HOME] += own
        rating[home[row], _AWAY] += other
        rating[away[row], _AWAY] -= own
        rating[away[row], _AT_HOME] -= other
        after[row, 0], after[row, 1] = rating[home[row]].mean(), rating[away[row]].mean()
    return expected, after
