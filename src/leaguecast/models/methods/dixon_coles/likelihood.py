"""The weighted Dixon-Coles likelihood, and its maximum by Newton's method.

The estimates are each team's attack, then each team's defence, then the level, the home advantage
and rho.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from leaguecast.errors import warn
from leaguecast.models.parts.goal_counts import USUAL_GOALS
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.jit import kernel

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


class Maximum(NamedTuple):
    """The best estimates, and the likelihood's shape there."""

    estimates: Floats
    information: Floats  # of the likelihood alone; the upper triangle
    log_likelihood: float  # without the terms in the scores alone


def maximise(games: Games, start: Floats, shrinkage: float) -> Maximum:
    """The estimates that maximise the likelihood, less `shrinkage / 2` of each squared strength."""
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
            return Maximum(best + step, information, likelihood)
        step /= max(np.abs(step).max(), 1)
    warn("dixon-coles did not fully converge on these matches. Raise its shrinkage.")
    likelihood, _, information = _slopes(best, games)
    return Maximum(best, information, likelihood)


def cholesky(information: Floats, firmness: Floats | float) -> Floats:
    """The lower factor of the information, given as its upper triangle, plus the prior's."""
    total = information.copy()
    total.flat[:: len(total) + 1] += firmness
    factor: Floats = dpotrf(total.T, lower=True, overwrite_a=True)[0]
    return factor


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
