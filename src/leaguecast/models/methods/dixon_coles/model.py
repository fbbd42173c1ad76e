"""Dixon and Coles (1997): Poisson goals, a correction to the four lowest scores, and time decay.

log rate = level + home advantage (for a host) + own attack - opposing defence
P(x, y) = tau(x, y) * Poisson(x; home rate) * Poisson(y; away rate)

The weighted likelihood is maximised by Newton's method. Its estimates are each team's attack, then
each team's defence, then the level, the home advantage and rho.
"""

import math
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl
import scipy
from scipy.linalg.lapack import dpotrf, dpotrs

from leaguecast.errors import warn
from leaguecast.matches.matches import Matches
from leaguecast.models.features import competing, runs_of_equals
from leaguecast.models.methods.dixon_coles.goals import (
    CorrectedGoals,
    DrawnGoals,
    corrected_goals,
    valid_rho,
)
from leaguecast.models.overtime import full_time_scores
from leaguecast.models.parameters import Parameter, Values
from leaguecast.models.parts.goal_counts import (
    HIGHEST_RATE,
    LOWEST_RATE,
    USUAL_GOALS,
    require_goals,
)
from leaguecast.models.parts.least_squares import teams_of
from leaguecast.models.protocol import Fitted, Model
from leaguecast.models.sampler import FixedSampler, Sampler, fixture_sides
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.numeric.jit import kernel

_LEAST_WEIGHT = 0.01  # older matches are left out
_LEAST_PRECISION = 8.0  # errors assume that strengths have an SD of 0.35 at most
USUAL = (np.log(USUAL_GOALS) - 0.125, 0.25, 0.0)  # the level, the home advantage and rho
_FIRMNESS = (0.25, 4.0, 8.0)  # of their priors, beside a team's
_LEAST_SHRINKAGE = 1e-6  # settles the sums that the likelihood leaves free
_RHO_WALL, _WALL_POWER = 0.6, 16  # stops rho running away where a low score has never occurred
_TOLERANCE = 1e-12  # on the log likelihood that a further step would gain


class Games(NamedTuple):
    """The results to fit, with teams numbered among their own."""

    home: Ints
    away: Ints
    home_goals: Floats
    away_goals: Floats
    hosted: Floats  # 0 on neutral ground
    weight: Floats


class DixonColes(Model):
    """Soccer scores, from each team's attack and defence by weighted maximum likelihood.

    Examples:
        >>> import leaguecast as lc
        >>> lc.fit(lc.invent("epl").matches, "dixon-coles").ratings().columns[:4]
        ['team', 'rating', 'attack', 'defence']
    """

    name = "dixon-coles"
    shiftable = True
    parameters: ClassVar[dict[str, Parameter]] = {
        "decay": Parameter(0.0019, 0, 0.05, "a match's weight is exp(-decay * days of age)"),
        "shrinkage": Parameter(8, 0, 200, "pull towards the average, worth this many goals"),
    }

    def fit(self, matches: Matches) -> "FittedDixonColes":
        return FittedDixonColes(self, matches)

    def walk(self, matches: Matches, rows: Ints) -> CorrectedGoals:
        require_goals(self.name, matches)
        values, played = self.values(matches.league), np.flatnonzero(matches.played)
        known = np.searchsorted(matches.day[played], matches.day[rows])  # results before each row
        outlooks, strengths = [], None
        shift = np.subtract(*self.shift(matches, matches))
        for today in runs_of_equals(known):
            strengths = _Strengths(matches, played[: known[today[0]]], values, strengths)
            outlooks.append(strengths.outlook(matches, rows[today], shift))
        return corrected_goals(*(np.concatenate(part, -1) for part in zip(*outlooks, strict=True)))


class _Strengths:
    """One fit. `estimates` has a place for every team of the table; one with no match is at 0."""

    def __init__(
        self, matches: Matches, rows: Ints, values: Values, near: "_Strengths | None"
    ) -> None:
        decay, self.shrinkage, size = values["decay"], values["shrinkage"], len(matches.teams)
        self.precision = max(self.shrinkage, _LEAST_PRECISION)
        age = (matches.day[rows[-1:]] - matches.day[rows]).astype(float)
        kept = np.count_nonzero(decay * age <= -math.log(_LEAST_WEIGHT))
        recent = slice(len(rows) - kept, None)
        self.rows, weight = rows[recent], np.exp(-decay * age[recent])
        self.teams, home, away = teams_of("dixon-coles", matches, self.rows)
        home_goals, away_goals = (side[self.rows] for side in full_time_scores(matches))
        hosted = 1.0 * ~matches.neutral[self.rows]
        self.games = Games(home, away, home_goals, away_goals, hosted, weight)
        self.estimates = np.append(np.zeros(2 * size), USUAL)
        fitted = np.concatenate([self.teams, size + self.teams, 2 * size + np.arange(3)])
        # Without shrinkage a fit may run off without limit, and is no place to start the next.
        start = near.estimates if near and self.shrinkage else self.estimates
        maximum = maximise(self.games, start[fitted], self.shrinkage)
        self.estimates[fitted], self.information, self.log_likelihood = maximum
        self.attack, self.defence = self.estimates[:-3].reshape(2, size)
        self.level, self.home_advantage, self.rho = self.estimates[-3:].tolist()
        self.place = np.full(2 * size, -1)
        self.place[fitted[:-3]] = np.arange(len(fitted) - 3)

    @cached_property
    def _inverse(self) -> Floats:
        """The fitted strengths' covariance; then zeros for other teams."""
        block = self.information[:-3, :-3]
        inverse = np.zeros((len(block) + 1,) * 2)
        if len(block):
            factor = cholesky(block, self.precision)
            inverse[:-1, :-1] = dpotrs(factor, np.eye(len(block)), lower=True)[0]
        return inverse

    def covariance(self, first: Ints, second: Ints) -> Floats:
        """Of strengths, by their index in `estimates`, with the league's figures taken as known."""
        one, other = self.place[first], self.place[second]
        unseen = (first == second) & (one < 0)
        return np.asarray(self._inverse[one, other] + unseen / self.precision)

    def outlook(
        self, fixtures: Matches, rows: Ints | slice, shift: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """`[side, match]` goal rates and the variances of their logs; and each match's rho.

        A fixture's `shift` moves its margin, half by each side's goals.
        """
        attack = np.stack([fixtures.home[rows], fixtures.away[rows]])
        defence = attack[::-1] + len(self.attack)
        log_rate = self.level + self.estimates[attack] - self.estimates[defence]
        log_rate[0] += self.home_advantage * ~fixtures.neutral[rows]
        rate = np.exp(log_rate) + np.outer([0.5, -0.5], shift[rows])
        rate = rate.clip(LOWEST_RATE, HIGHEST_RATE)
        variance = np.zeros(rate.shape)
        if self.shrinkage:
            variance = self.covariance(attack, attack) + self.covariance(defence, defence)
            variance -= 2 * self.covariance(attack, defence)
        return rate, variance, valid_rho(self.rho, rate)

    def relative_to(self, teams: Bools) -> tuple[Floats, Floats, float]:
        """Attack and defence, and the level that goes with them, where these teams average 0."""
        attack, defence = self.attack[teams].mean(), self.defence[teams].mean()
        return self.attack - attack, self.defence - defence, float(self.level + attack - defence)

    def rating(self, teams: Bools) -> Floats:
        """The expected margin against the average of these teams, on neutral ground."""
        attack, defence, level = self.relative_to(teams)
        goals = np.exp(level + np.stack([attack, -defence]))
        scored, conceded = goals.clip(LOWEST_RATE, HIGHEST_RATE)
        return np.asarray(scored - conceded)


class FittedDixonColes(Fitted):
    """The strengths that best fit every result so far."""

    quick_history = True
    _latest: _Strengths | None = None  # each fit in a history starts from the one before

    def __init__(self, model: DixonColes, matches: Matches) -> None:
        require_goals(model.name, matches)
        super().__init__(model, matches)
        self.values, self.played = model.values(matches.league), np.flatnonzero(matches.played)
        self.strengths = _Strengths(matches, self.played, self.values, None)

    def ratings(self) -> pl.DataFrame:
        strengths, size = self.strengths, len(self.matches.teams)
        every = np.arange(2 * size)
        errors = np.sqrt(strengths.covariance(every, every))
        attack, defence, _ = strengths.relative_to(self.rated_teams)
        return self.rating_frame(
            strengths.rating(self.rated_teams),
            attack=attack,
            defence=defence,
            attack_error=errors[:size],
            defence_error=errors[size:],
        )

    def summary(self) -> dict[str, float | str]:
        strengths, games = self.strengths, self.strengths.games
        goals = np.stack([games.home_goals, games.away_goals])
        constant = float(scipy.special.gammaln(goals + 1).sum(axis=0) @ games.weight)
        return {
            "matches": len(strengths.rows),
            "level": strengths.relative_to(self.rated_teams)[2],
            "home_advantage": strengths.home_advantage,
            "rho": strengths.rho,
            "log_likelihood": strengths.log_likelihood - constant,
        }

    def _ratings_after(self, results: int, season: int) -> Floats:
        self._latest = _Strengths(self.matches, self.played[:results], self.values, self._latest)
        return self._latest.rating(competing(self.matches, season))

    def _outlook(self, fixtures: Matches) -> tuple[Floats, Floats, Floats]:
        shift = np.subtract(*self.model.shift(self.matches, fixtures))
        return self.strengths.outlook(fixtures, slice(None), shift)

    def distribution(self, fixtures: Matches) -> CorrectedGoals:
        return corrected_goals(*self._outlook(fixtures))

    def sampler(self, fixtures: Matches, cold: bool) -> Sampler:
        if cold or not self.strengths.shrinkage:
            return FixedSampler(self.distribution(fixtures))
        teams, sides = fixture_sides(fixtures)
        drawn = np.concatenate([teams, teams + len(self.matches.teams)])
        covariance = self.strengths.covariance(drawn[:, None], drawn)
        return DrawnGoals(sides, covariance, *self._outlook(fixtures))


def maximise(games: Games, start: Floats, shrinkage: float) -> tuple[Floats, Floats, float]:
    """The estimates that maximise the likelihood, less `shrinkage / 2` of each squared strength.

    With them come the likelihood's own information, and its log without the terms in scores alone.
    """
    usual = np.append(np.zeros(len(start) - 3), USUAL)
    firmness = np.append(np.ones(len(start) - 3), _FIRMNESS) * max(shrinkage, _LEAST_SHRINKAGE)
    best, step, reached, gains = start, 0 * start, -np.inf, [np.inf, np.inf]
    for _ in range(200):
        trial = best + step
        likelihood, gradient, information = _slopes(trial, games)
        pull, rho = firmness * (trial - usual), trial[-1] / _RHO_WALL
        value = likelihood - pull @ (trial - usual) / 2 - rho**_WALL_POWER
        if value == -np.inf or not value >= reached - 1e-12 * (1 + abs(reached)):
            step, gains = step / 2, [*gains, np.inf]
            if reached == -np.inf:  # the start itself gives a score no chance
                best = usual
            continue
        best, reached = trial, value
        gradient -= pull
        gradient[-1] -= _WALL_POWER * rho ** (_WALL_POWER - 1) / _RHO_WALL
        if gains[-1] >= min(gains[-2] / 10, 10):  # an old factor serves while steps shrink fast
            wall = (_WALL_POWER / _RHO_WALL) ** 2 * rho ** (_WALL_POWER - 2)
            factor = cholesky(information, np.append(firmness[:-1], firmness[-1] + wall))
        step = dpotrs(factor, gradient, lower=True)[0]
        gains.append(float(step @ gradient))
        if gains[-1] < _TOLERANCE:
            return best + step, information, likelihood
        step /= max(np.abs(step).max(), 1)
    warn("dixon-coles did not fully converge on these matches. Raise its shrinkage.")
    likelihood, _, information = _slopes(best, games)
    return best, information, likelihood


def cholesky(information: Floats, firmness: Floats | float) -> Floats:
    """The lower factor of the information, given as its upper triangle, plus the prior's."""
    total = information.copy()
    total.flat[:: len(total) + 1] += firmness
    return np.asarray(dpotrf(total.T, lower=True, overwrite_a=True)[0])


@kernel
def _slopes(estimates: Floats, games: Games) -> tuple[float, Floats, Floats]:
    """The log likelihood, its gradient, and the upper triangle of the information.

    The correction's share of the information is built from squares of its gradient, which keeps
    the whole positive.
    """
    home, away, home_goals, away_goals, hosted, weight = games
    size, teams = len(estimates), (len(estimates) - 3) // 2
    level, hosting, rho = np.uint32(size - 3), np.uint32(size - 2), np.uint32(size - 1)
    gradient, information, factor = np.zeros(size), np.zeros((size, size)), np.empty(size)
    for index in range(size):
        factor[index] = np.exp(-estimates[index] if teams <= index < level else estimates[index])
    likelihood = 0.0
    for game in range(len(home)):
        sides, goals = (home[game], away[game]), (home_goals[game], away_goals[game])
        w = weight[game]
        host_factor = factor[hosting] if hosted[game] else 1.0
        rates = (
            factor[level] * factor[sides[0]] * factor[teams + sides[1]] * host_factor,
            factor[level] * factor[sides[1]] * factor[teams + sides[0]],
        )
        by_rho = 0.0  # the slope of log tau
        if goals[0] <= 1 and goals[1] <= 1:
            shape = (1.0 if goals[0] else -rates[0]) * (-1.0 if goals[1] else rates[1])
            tau = 1 + estimates[rho] * shape
            if not tau > 0:
                return -np.inf, gradient, information
            by_rho = shape / tau
            likelihood += w * np.log(tau)
            gradient[rho] += w * by_rho
            information[rho, rho] += w * by_rho**2
        for side in range(2):
            attack, defence = np.uint32(sides[side]), np.uint32(teams + sides[1 - side])
            at_home = hosted[game] * (side == 0)
            by_rate = 0.0 if goals[side] else estimates[rho] * by_rho
            log_rate = estimates[level] + estimates[attack] - estimates[defence]
            log_rate += at_home * estimates[hosting]
            likelihood += w * (goals[side] * log_rate - rates[side])
            slope = w * (goals[side] - rates[side] + by_rate)
            curve, cross = w * (rates[side] + 2 * by_rate**2), w * by_rate * by_rho
            # The estimates in this side's log rate, in their order, and what each is multiplied by.
            places, signs = (attack, defence, level, hosting), (1.0, -1.0, 1.0, at_home)
            for one in range(4):
                gradient[places[one]] += signs[one] * slope
                information[places[one], rho] += signs[one] * cross
                for other in range(one, 4):
                    information[places[one], places[other]] += signs[one] * signs[other] * curve
    return likelihood, gradient, information
