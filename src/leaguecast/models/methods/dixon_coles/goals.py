"""Dixon-Coles scores, as a distribution and as draws, with the strengths' errors in both.

An error multiplies a goal rate by a lognormal of mean one. The two sides' errors in a match rest
on different strengths and are all but independent, so a forecast averages over each on its own.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from leaguecast.models.parts.goal_counts import (
    HIGHEST_RATE,
    IndependentScores,
    draw_goals,
    poisson_chances,
)
from leaguecast.models.parts.margin_sampler import draw_errors, error_factor
from leaguecast.models.sampler import Draws, KernelSampler, rating_gaps, shared_row
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.jit import kernel
from leaguecast.numeric.simd import MAX_COUNT, bits, clip, exp, f32, i32, uniform

_NODES = np.array([[-(3**0.5)], [0], [3**0.5]])  # Gauss-Hermite, for a standard normal
_WEIGHTS = np.array([1, 4, 1]) / 6


@dataclass(frozen=True, eq=False)
class CorrectedGoals(IndependentScores):
    """The correction takes `moved` from 0-0 and from 1-1, and gives it to 1-0 and to 0-1."""

    moved: Floats

    def scores(self) -> Floats:
        grid = super().scores()
        grid[:, :2, :2] += self.moved[:, None, None] * np.array([[-1, 1], [1, -1]])
        return grid

    def results(self) -> Floats:
        return super().results() + np.outer(self.moved, [1, -2, 1])

    def margin_sd(self) -> Floats:
        return np.sqrt(super().margin_sd() ** 2 + 2 * self.moved)


def corrected_goals(rate: Floats, variance: Floats | None, rho: Floats) -> CorrectedGoals:
    """From `[side, match]` goal rates and the variances of their logs."""
    if variance is None or not variance.any():
        chances = poisson_chances(rate, MAX_COUNT)
    else:
        error = np.exp(_NODES * np.sqrt(variance[:, None]) - variance[:, None] / 2)
        rates = np.minimum(rate[:, None] * error, HIGHEST_RATE)
        chances = _WEIGHTS @ poisson_chances(rates, MAX_COUNT)
    home, away = np.ascontiguousarray(chances.transpose(1, 2, 0))
    return CorrectedGoals(home, away, rho * home[:, 1] * away[:, 1])


def valid_rho(rho: Floats | float, rate: Floats) -> Floats:
    """Rho within the paper's bounds for each pairing, less a tenth so that no score is lost."""
    return np.clip(rho, -0.9 / np.maximum(rate.max(0), 1), 0.9 / np.maximum(rate.prod(0), 1))


class _Fixtures(NamedTuple):
    """The fixtures, as the kernel takes them."""

    strengths: Ints  # [side, attack or the defence that it faces, fixture]: a row of the errors
    log_rate: Floats  # [side, fixture]: of its median goals
    rho: Floats


class DrawnGoals(KernelSampler):
    """Each run draws the `errors` of every team's attack, and then of every defence, once."""

    mode = "drawn"

    def __init__(
        self, sides: Ints, covariance: Floats, rate: Floats, variance: Floats, rho: Floats
    ) -> None:
        self.factor = error_factor(covariance)
        strengths = np.stack([sides, len(covariance) // 2 + sides[::-1]], axis=1).astype(np.uint32)
        log_rate = np.ascontiguousarray(np.log(rate) - variance / 2, np.float32)
        self.fixtures = _Fixtures(strengths, log_rate, rho.astype(np.float32))

    def reset(self) -> None:
        self.errors = draw_errors(self.factor, self)

    def play_pairings(self, rows: Ints, home: Ints, away: Ints) -> None:
        _play(self.errors, self.fixtures, rows, self.draws(3 * len(rows)), home, away)

    def outlook(self, rows: Ints) -> CorrectedGoals:
        rate = _rates(self.errors, self.fixtures, rows).astype(float)
        return corrected_goals(rate, None, valid_rho(self.fixtures.rho[rows], rate))


@kernel
def _rates(errors: Floats, fixtures: _Fixtures, rows: Ints) -> Floats:
    """`[side, run]`: the mean goals in one match."""
    rates = np.empty((2, errors.shape[1]), np.float32)
    for side in range(2):
        own = rates[side]
        rating_gaps(errors, fixtures.strengths[side], fixtures.log_rate[side], rows, own)
        for run in range(len(own)):
            own[run] = clip(exp(own[run]), f32(0), f32(HIGHEST_RATE))
    return rates


@kernel
def _play(
    errors: Floats, fixtures: _Fixtures, rows: Ints, draws: Draws, home: Ints, away: Ints
) -> None:
    """Independent goals. A low score whose tau is under one may have its away goals flipped."""
    run_keys, goals = draws.run_keys, np.empty((2, errors.shape[1]), np.float32)
    for match in range(len(rows)):
        rates = _rates(errors, fixtures, rows[match])
        for side in range(2):
            draw_goals(rates[side], run_keys, draws.keys[3 * match + side], goals[side])
        rho, key = fixtures.rho[shared_row(rows[match])], draws.keys[3 * match + 2]
        for run in range(len(run_keys)):
            host, guest = rates[0, run], rates[1, run]
            scored, conceded = goals[0, run], goals[1, run]
            shape = (host if scored == 0 else f32(-1)) * (guest if conceded == 0 else f32(-1))
            low = (scored <= f32(1)) & (conceded <= f32(1))
            flips = low & (uniform(bits(run_keys[run], key)) < rho * shape)
            home[match, run] = i32(scored)
            away[match, run] = i32(f32(1) - conceded if flips else conceded)
