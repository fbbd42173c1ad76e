"""Dixon-Coles scores, as a distribution and as draws, with the strengths' errors in both.

An error multiplies a goal rate by a lognormal of mean one. The two sides' errors in a match rest
on different strengths and are all but independent, so a forecast averages over each on its own.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from leaguecast.arrays import Floats, Ints
from leaguecast.jit import inline, kernel
from leaguecast.lanes import MAX_COUNT, bits, f32, i32, keys, poisson, u32, uniform
from leaguecast.models.distributions import Cells, Counts, Distribution
from leaguecast.models.drawn import draw_errors, error_factor
from leaguecast.models.goal_counts import HIGHEST_RATE, poisson_chances
from leaguecast.models.independent import IndependentScores
from leaguecast.models.sampler import Sampler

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

    def cells(self) -> Cells:
        return Distribution.cells(self)

    def results(self) -> Floats:
        return super().results() + np.outer(self.moved, [1, -2, 1])

    def margin_sd(self) -> Floats:
        return np.sqrt(super().margin_sd() ** 2 + 2 * self.moved)

    def margins(self) -> Counts:
        values, p = super().margins()
        p[:, np.abs(values) <= 1] += np.outer(self.moved, [1, -2, 1])
        return Counts(values, p)

    def totals(self) -> Counts:
        values, p = super().totals()
        p[:, :3] += np.outer(self.moved, [-1, 2, -1])
        return Counts(values, p)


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


class DrawnGoals(Sampler):
    """`factors[run]` multiplies a rate: each team's for its attack, then each for its defence."""

    mode = "drawn"

    def __init__(
        self, sides: Ints, covariance: Floats, rate: Floats, variance: Floats, rho: Floats
    ) -> None:
        teams = len(covariance) // 2
        sign = np.repeat([1, -1], teams)
        self.factor = error_factor(covariance * np.outer(sign, sign))
        self.strengths = np.concatenate([sides, teams + sides[::-1]]).T.copy()
        self.terms = np.column_stack([*rate * np.exp(-variance / 2), rho]).astype(np.float32)

    def reset(self) -> None:
        self.factors = draw_errors(self.factor, self)
        np.exp(self.factors, out=self.factors)

    def play(self, rows: Ints, home: Ints, away: Ints) -> None:
        draws = keys(self.rng, 2 * len(rows))
        _play(self.factors, self.strengths, self.terms, rows, self.run_keys, draws, home, away)

    def play_pairings(self, rows: Ints, home: Ints, away: Ints) -> None:
        state, draws = (self.factors, self.strengths, self.terms), keys(self.rng, 2 * len(rows))
        _play_pairings(*state, rows, self.run_keys, draws, home, away)

    def outlook(self, rows: Ints) -> CorrectedGoals:
        own, terms = self.factors[self.strengths[rows].T, np.arange(self.runs)], self.terms[rows].T
        rate = np.minimum(terms[:2] * own[:2] * own[2:], HIGHEST_RATE).astype(float)
        return corrected_goals(rate, None, valid_rho(terms[2], rate))


def valid_rho(rho: Floats | float, rate: Floats) -> Floats:
    """Rho within the paper's bounds for each pairing, less a tenth so that no score is lost."""
    return np.clip(rho, -0.9 / np.maximum(rate.max(0), 1), 0.9 / np.maximum(rate.prod(0), 1))


@inline
def _play_one(home_rate: Any, away_rate: Any, rho: Any, first: Any, second: Any) -> Any:
    """Independent goals; then a low score with tau below one may have its away goals flipped."""
    home_rate, away_rate = min(home_rate, f32(HIGHEST_RATE)), min(away_rate, f32(HIGHEST_RATE))
    home, away = poisson(home_rate, uniform(first)), poisson(away_rate, uniform(second))
    shape = (home_rate if home == 0 else f32(-1)) * (away_rate if away == 0 else f32(-1))
    spare = u32(u32(first << u32(23)) | u32(u32(second << u32(23)) >> u32(9)))  # bits not yet used
    flips = (home <= f32(1)) & (away <= f32(1)) & (uniform(spare) < rho * shape)
    return i32(home), i32(f32(1) - away if flips else away)


@kernel
def _play(
    factors: Floats, strengths: Ints, terms: Floats, rows: Ints,
    run_keys: Ints, draw_keys: Ints, home: Ints, away: Ints,
) -> None:  # fmt: skip
    for match in range(len(rows)):
        row, key, second_key = rows[match], draw_keys[2 * match], draw_keys[2 * match + 1]
        host_attack, guest_attack = factors[strengths[row, 0]], factors[strengths[row, 1]]
        guest_defence, host_defence = factors[strengths[row, 2]], factors[strengths[row, 3]]
        host, guest, rho = terms[row, 0], terms[row, 1], terms[row, 2]
        for run in range(len(run_keys)):
            home[match, run], away[match, run] = _play_one(
                host * host_attack[run] * guest_defence[run],
                guest * guest_attack[run] * host_defence[run],
                rho,
                bits(run_keys[run], key),
                bits(run_keys[run], second_key),
            )


@kernel
def _play_pairings(
    factors: Floats, strengths: Ints, terms: Floats, rows: Ints,
    run_keys: Ints, draw_keys: Ints, home: Ints, away: Ints,
) -> None:  # fmt: skip
    runs = len(run_keys)
    own = np.empty((3, runs), np.float32)
    for match in range(len(rows)):
        for run in range(runs):
            row = np.uint32(max(rows[match, run], 0))
            for side in range(2):
                attack, defence = strengths[row, side], strengths[row, 2 + side]
                own[side, run] = terms[row, side] * factors[attack, run] * factors[defence, run]
            own[2, run] = terms[row, 2]
        key, second_key = draw_keys[2 * match], draw_keys[2 * match + 1]
        for run in range(runs):
            luck = bits(run_keys[run], key), bits(run_keys[run], second_key)
            home[match, run], away[match, run] = _play_one(
                own[0, run], own[1, run], own[2, run], luck[0], luck[1]
            )
