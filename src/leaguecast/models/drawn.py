"""Each run's own strengths, drawn from their estimated errors."""

import numpy as np

from leaguecast.arrays import Floats, Ints
from leaguecast.jit import kernel
from leaguecast.lanes import bits, keys, normal
from leaguecast.matches.table import Matches
from leaguecast.models.distributions import NormalMargin
from leaguecast.models.margin_elo import EloSampler
from leaguecast.models.sampler import Sampler


def error_factor(covariance: Floats) -> Floats:
    """The lower triangle whose square is this covariance, which may be singular."""
    jitter = 1e-9 * covariance.diagonal().max() + 1e-30
    return np.linalg.cholesky(covariance + jitter * np.eye(len(covariance))).astype(np.float32)


def draw_errors(factor: Floats, block: Sampler) -> Floats:
    """`[strength, run]`: normal errors about zero, with the covariance behind `factor`."""
    return _draw(factor, block.run_keys, keys(block.rng, len(factor)))


@kernel
def _draw(factor: Floats, run_keys: Ints, draw_keys: Ints) -> Floats:
    runs = len(run_keys)
    errors, luck = np.zeros((len(factor), runs), np.float32), np.empty(runs, np.float32)
    for column in range(len(factor)):
        key = draw_keys[column]
        for run in range(runs):
            luck[run] = normal(bits(run_keys[run], key))
        for row in range(column, len(factor)):
            weight, error = factor[row, column], errors[row]
            for run in range(runs):
                error[run] += weight * luck[run]
    return errors


class DrawnMargins(EloSampler):
    """Normal margins about ratings that each run draws once, and that never move.

    `covariance` is that of the fixtures' teams, in order. What it does not explain of a margin's
    variance is luck on the day, so every match keeps the distribution that was forecast.
    """

    def __init__(self, fixtures: Matches, forecast: NormalMargin, covariance: Floats) -> None:
        table = np.zeros((len(fixtures), 6), np.float32)
        super().__init__(np.zeros(len(fixtures.teams)), fixtures, table, cold=True)
        (home, away), own = self.sides, covariance.diagonal()
        explained = own[home] + own[away] - 2 * covariance[home, away]
        luck = np.sqrt(np.maximum(forecast.sd**2 - explained, 0.01 * forecast.sd**2))
        terms = (forecast.mean, 0, 1, 0, luck, np.rint(forecast.loser))
        table[:] = np.stack(np.broadcast_arrays(*terms), axis=1)
        if covariance.any():
            self.mode, self.factor = "drawn", error_factor(covariance)

    def reset(self) -> None:
        super().reset()
        if self.mode == "drawn":
            self.ratings += draw_errors(self.factor, self)
