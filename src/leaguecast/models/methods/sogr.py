"""Set of Games Ratings, from Matter of Stats, as a forecaster on a trailing window of games."""

from functools import cached_property
from typing import ClassVar

import numpy as np
import polars as pl

from leaguecast.matches.matches import Matches
from leaguecast.models.distributions import NormalMargin
from leaguecast.models.features import Levels, competing, levels, runs_of_equals
from leaguecast.models.parameters import Parameter, Values
from leaguecast.models.parts.least_squares import AVERAGE, least_squares, warn_if_split
from leaguecast.models.parts.margin_sampler import DrawnMargins
from leaguecast.models.protocol import Fitted, Model
from leaguecast.numeric.arrays import Bools, Floats, Ints

_MIN_HOSTED = 30  # games before the home advantage stands on its own
_MIN_FREEDOM = 30  # degrees of freedom before the residuals' spread does
_MIN_VARIANCE = 0.25


class Sogr(Model):
    """The ratings that best fit the last year's margins, by least squares.

    Examples:
        >>> import leaguecast as lc
        >>> lc.fit(lc.invent("afl").matches, "sogr").ratings().columns
        ['team', 'rating', 'standard_error', 'games']
    """

    name = "sogr"
    shiftable = True
    parameters: ClassVar[dict[str, Parameter]] = {
        "window": Parameter(365, 1, 3650, "days of games, up to the last result"),
        "min_games": Parameter(10, 1, 100, "a team with fewer is drawn towards the average"),
    }

    def fit(self, matches: Matches) -> "FittedSogr":
        return FittedSogr(self, matches)

    def walk(self, matches: Matches, rows: Ints) -> NormalMargin:
        played, values = _Played(matches), self.values(matches.league)
        scale, known = levels(matches, matches), np.searchsorted(played.day, matches.day[rows])
        mean, variance = np.empty((2, len(rows)))
        for today in runs_of_equals(known):
            window, these = _Window(played, known[today[0]], values), rows[today]
            mean[today], variance[today] = window.outlook(matches, these, scale.margin_sd[these])
        home, away = self.shift(matches, matches)
        return NormalMargin(mean + (home - away)[rows], np.sqrt(variance), scale.loser_score[rows])


class _Played:
    """The played rows of a table, and the trailing windows on them."""

    def __init__(self, matches: Matches) -> None:
        self.matches, self.rows = matches, np.flatnonzero(matches.played)
        self.day = matches.day[self.rows].astype(np.int64)
        self.season = np.maximum.accumulate(matches.season[self.rows])

    def window(self, known: int, days: float) -> Ints:
        """The last `days` of the first `known` games.

        An old season goes once less than a third of it is left, so that a finished season is
        rated on its own games alone.
        """
        if not known:
            return self.rows[:0]
        first = self.day.searchsorted(self.day[known - 1] - round(days), side="right")
        opens, ends = (self.season.searchsorted(self.season[first], s) for s in ("left", "right"))
        if ends < known and 3 * (ends - first) < ends - opens:
            first = ends
        return self.rows[first:known]


class _Window:
    """One fit, with a place for any team that has no game in it."""

    def __init__(self, played: _Played, known: int, values: Values) -> None:
        rows = played.window(known, values["window"])
        self.fit = fit = least_squares(played.matches, rows, values["min_games"], _MIN_HOSTED)
        self.place = np.full(len(played.matches.teams), len(fit.teams) + 1)
        self.place[fit.teams] = np.arange(len(fit.teams))
        self.estimates = np.append(fit.estimates, 0)
        self.covariance = np.zeros((len(self.estimates),) * 2)
        self.covariance[:-1, :-1] = fit.covariance
        self.unseen = (self.place > len(fit.teams)) / values["min_games"]  # its own variance

    def ratings(self, teams: Bools) -> Floats:
        """Every team's rating, on a scale where these teams average 1000."""
        estimates = self.estimates[self.place]
        return np.asarray(AVERAGE + estimates - estimates[teams].mean())

    def variance(self, margin_sd: Floats) -> Floats:
        """The residuals' variance, made up with that of the league's margins when they are few."""
        fit, lacking = self.fit, max(_MIN_FREEDOM - self.fit.freedom, 0)
        squares = fit.residuals @ fit.residuals + lacking * margin_sd**2
        return np.maximum(squares / (fit.freedom + lacking), _MIN_VARIANCE)

    def outlook(
        self, fixtures: Matches, rows: Ints | slice, margin_sd: Floats
    ) -> tuple[Floats, Floats]:
        """Each margin's mean, and its variance with the errors of the estimates."""
        sides, hosted = (fixtures.home[rows], fixtures.away[rows]), ~fixtures.neutral[rows]
        home, away = (self.place[side] for side in sides)
        cov, hosting = self.covariance, len(self.fit.teams)  # the home advantage's place
        errors = cov[home, home] + cov[away, away] - 2 * cov[home, away]
        errors += hosted * (cov[hosting, hosting] + 2 * (cov[home, hosting] - cov[away, hosting]))
        errors += self.unseen[sides[0]] + self.unseen[sides[1]]
        mean = self.estimates[home] - self.estimates[away] + self.estimates[-2] * hosted
        return mean, self.variance(margin_sd) * (1 + errors)


class FittedSogr(Fitted):
    """The least-squares fit on the latest window."""

    quick_history = True

    def __init__(self, model: Sogr, matches: Matches) -> None:
        super().__init__(model, matches)
        self.values, self.played = model.values(matches.league), _Played(matches)
        self.window = _Window(self.played, len(self.played.rows), self.values)

    @cached_property
    def _variance(self) -> float:
        """The residuals' variance as it stands today."""
        margin_sd = Levels(self.matches, np.array([len(self.matches)])).margin_sd
        return float(self.window.variance(margin_sd)[0])

    def ratings(self) -> pl.DataFrame:
        window, fit = self.window, self.window.fit
        variance = self._variance * (window.covariance.diagonal()[window.place] + window.unseen)
        games, part = (np.append(values, [0, 0])[window.place] for values in (fit.games, fit.parts))
        rated_parts = np.unique(part[self.rated_teams & (games > 0)])
        warn_if_split(len(rated_parts))
        return self.rating_frame(
            window.ratings(self.rated_teams),
            standard_error=np.sqrt(variance),
            games=games,
            **({"part": part} if len(rated_parts) > 1 else {}),
        )

    def summary(self) -> dict[str, float | str]:
        dates = self.matches.frame["date"].gather(self.window.fit.rows)
        span = {"window": f"{dates[0]} to {dates[-1]}"} if len(dates) else {}
        return {**span, **self.window.fit.statistics()}

    def details(self) -> dict[str, pl.DataFrame]:
        return {"residuals": self.window.fit.residual_frame(self.matches)}

    def _ratings_after(self, results: int, season: int) -> Floats:
        return _Window(self.played, results, self.values).ratings(competing(self.matches, season))

    def distribution(self, fixtures: Matches) -> NormalMargin:
        scale = levels(self.matches, fixtures)
        mean, variance = self.window.outlook(fixtures, slice(None), scale.margin_sd)
        home, away = self.model.shift(self.matches, fixtures)
        return NormalMargin(mean + home - away, np.sqrt(variance), scale.loser_score)

    def sampler(self, fixtures: Matches, cold: bool) -> DrawnMargins:
        window, teams = self.window, np.union1d(fixtures.home, fixtures.away)
        place = window.place[teams]
        covariance = window.covariance[np.ix_(place, place)] + np.diag(window.unseen[teams])
        covariance = np.zeros_like(covariance) if cold else covariance * self._variance
        return DrawnMargins(fixtures, self.distribution(fixtures), covariance)
