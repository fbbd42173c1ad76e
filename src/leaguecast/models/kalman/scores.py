"""The two families of score: points, which are near normal, and goals, which are near Poisson."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from leaguecast.arrays import Floats, Ints
from leaguecast.jit import inline, kernel
from leaguecast.lanes import MAX_COUNT, clip, f32
from leaguecast.models.distributions import Counts, Distribution, Scores

MAX_RATE = 8.0  # goals a side
_SIZE = MAX_COUNT + 1
_REACH = 6  # SDs
_MAX_GRID = 600  # scores a side; the last holds all that are higher


def _normal_cdf(z: Any) -> Floats:
    from scipy.special import ndtr

    below: Floats = ndtr(z)
    return below


@dataclass(frozen=True, eq=False)
class Points(Distribution):
    """A normal margin and an independent normal total, rounded to whole scores.

    The scores are level when the margin is within `band` of zero. In a share `paired` of matches
    they move in twos, as in rugby league without a field goal. No score is negative.
    """

    mean: Floats
    sd: Floats
    total: Floats
    total_sd: Floats
    band: Floats
    paired: float = 0.0

    def _steps(self) -> list[tuple[int, float]]:
        return [(1, 1 - self.paired), (2, self.paired)] if self.paired else [(1, 1.0)]

    def margin(self) -> Floats:
        return self.mean

    def margin_sd(self) -> Floats:
        return self.sd

    def results(self) -> Floats:
        home = _normal_cdf((self.mean - self.band) / self.sd)
        away = _normal_cdf((-self.mean - self.band) / self.sd)
        return np.stack([home, (1 - home - away).clip(0), away], axis=1)

    def _at_most(self, margin: Any, step: int) -> Floats:
        edge = np.floor(margin / step) + 0.5
        edge = np.where(np.abs(edge) < 1, 2 * edge * self.band, edge * step)
        return _normal_cdf((edge - self.mean) / self.sd)

    def margin_cdf(self, margin: Floats) -> Floats:
        return sum((share * self._at_most(margin, step) for step, share in self._steps()), _NONE)

    def _margin_values(self) -> Ints:
        reach = int((np.abs(self.mean) + _REACH * self.sd).max(initial=1)) + 2
        return np.arange(-reach, reach + 1)

    def margins(self) -> Counts:
        values = self._margin_values()
        edges = np.append(values[0] - 1.0, values)[:, None]
        return Counts(values, np.diff(self.margin_cdf(edges), axis=0).T)

    def _loser_below(self, edge: Any, size: Any) -> Floats:
        """The chance that the loser's unrounded score is below an edge, given the margin's size."""
        return np.where(edge < 0, 0, _normal_cdf((2 * edge + size - self.total) / self.total_sd))

    def _chance(self, home: Any, away: Any) -> Floats:
        """The chance of these scores. The batch is the last axis."""
        margin, loser, chance = home - away, np.minimum(home, away), _NONE
        for step, share in self._steps():
            of_margin = self._at_most(margin, step) - self._at_most(margin - 1, step)
            upper, lower = (self._loser_below(loser + e * step, abs(margin)) for e in (0.5, -0.5))
            chance = chance + share * of_margin * (upper - lower) * (loser % step == 0)
        return chance

    def chance_of(self, home: int, away: int) -> Floats:
        return self._chance(home, away)

    def scores(self) -> Floats:
        spread = _REACH * np.hypot(self.sd, self.total_sd)
        size = int((self.total + np.abs(self.mean) + spread).max(initial=0) / 2) + 3
        if size > _MAX_GRID:
            return None  # type: ignore[return-value]
        margin = np.arange(-size, size)[:, None]
        # The loser's chances depend only on the total, and the rest only on the margin.
        totals, grid = np.arange(-2, 2 * size + 1)[:, None], np.zeros((len(self), size, size))
        below = _normal_cdf((totals - self.total) / self.total_sd).T
        home, away = np.indices((size, size))
        for step, share in self._steps():
            of_margin = share * np.diff(self._at_most(margin, step), axis=0).T
            h, a = home[::step, ::step], away[::step, ::step]
            loser = below[:, h + a + 2 + step] - below[:, h + a + 2 - step] * (h * a > 0)
            grid[:, ::step, ::step] += of_margin[:, h - a + size - 1] * loser
        return grid

    def expected_scores(self) -> tuple[Floats, Floats]:
        # The total is lifted where the loser's score would be negative. Gauss-Hermite nodes
        # average that lift over the margin.
        nodes, weights = np.polynomial.hermite_e.hermegauss(20)
        z = (np.abs(self.mean + self.sd * nodes[:, None]) - self.total) / self.total_sd
        lift = z * _normal_cdf(z) + np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
        total = self.total + self.total_sd * (weights @ lift) / weights.sum()
        return (total + self.mean) / 2, (total - self.mean) / 2

    def draw(self, results: Floats, runs: int, rng: np.random.Generator) -> tuple[Scores, Floats]:
        from scipy.special import ndtri

        chances = np.broadcast_to(self.results(), (runs, 3))
        kept = (chances * results).cumsum(axis=1)
        result = (kept[:, :2] <= (rng.random(runs) * kept[:, 2])[:, None]).sum(axis=1)
        side, step = 1 - result, 1 + (rng.random(runs) < self.paired)
        # Counting in from the far end of the winner's tail keeps a rare upset precise.
        tail = chances[np.arange(runs), result] * (1 - rng.random(runs))
        size = side * self.mean - self.sd * ndtri(tail.clip(1e-300, 1 - 1e-16))
        margin = side * step * np.rint(size / step).clip(1).astype(int)
        total = self.total + self.total_sd * rng.standard_normal(runs)
        loser = step * np.rint((total - np.abs(margin)) / 2 / step).clip(0).astype(int)
        return (loser + margin.clip(0), loser - margin.clip(max=0)), kept[: len(self), 2]


_NONE: Floats = np.zeros(1)


@inline
def goal_rates(lead: Any, level: Any) -> Any:
    """Both sides' mean goals. Their product is `level` squared, as in a log-linear model."""
    tilt = lead / (f32(4) * level)
    root = np.sqrt(f32(1) + tilt * tilt)
    home, away = level * (root + tilt) * (root + tilt), level * (root - tilt) * (root - tilt)
    return clip(home, f32(0.01), f32(MAX_RATE)), clip(away, f32(0.01), f32(MAX_RATE))


@dataclass(frozen=True, eq=False)
class Goals(Distribution):
    """Poisson goals, with Dixon and Coles's (1997) lift to 0-0 and 1-1.

    The home side's `lead` is uncertain: it is `lead_sd` higher or lower, with equal chances.
    """

    lead: Floats
    lead_sd: Floats
    level: Floats
    draw_lift: float = 0.0

    def _summed(self, cells: Ints) -> Floats:
        """`[match, cell]`, where the score `home` to `away` counts towards `cells[home, away]`."""
        sums = np.zeros((len(self), cells.max() + 1))
        terms = (np.ascontiguousarray(each, float) for each in self._arrays().values())
        _sum_scores(*terms, self.draw_lift, cells.astype(np.uint32), sums)
        return sums

    def scores(self) -> Floats:
        return self._summed(_HOME * _SIZE + _AWAY).reshape(-1, _SIZE, _SIZE)

    def margins(self) -> Counts:
        return Counts(np.arange(-MAX_COUNT, _SIZE), self._summed(_HOME - _AWAY + MAX_COUNT))

    def totals(self) -> Counts:
        return Counts(np.arange(2 * MAX_COUNT + 1), self._summed(_HOME + _AWAY))

    def expected_scores(self) -> tuple[Floats, Floats]:
        (totals, p), margin = self.totals(), self.margin()
        return (p @ totals + margin) / 2, (p @ totals - margin) / 2

    def chance_of(self, home: int, away: int) -> Floats:
        return self._summed(((home != _HOME) | (away != _AWAY)).astype(int))[:, 0]


_HOME, _AWAY = np.indices((_SIZE, _SIZE))


@inline
def _poisson_terms(rate: float, terms: Floats) -> None:
    """The last term holds the whole tail."""
    term, left = np.exp(-rate), 1.0
    for count in range(MAX_COUNT):
        terms[count], left = term, left - term
        term *= rate * (1 / (count + 1))
    terms[MAX_COUNT] = max(left, term)


@kernel
def _sum_scores(
    lead: Floats, lead_sd: Floats, level: Floats, draw_lift: float, cells: Ints, sums: Floats
) -> None:
    home, away = np.empty((2, _SIZE)), np.empty((2, _SIZE))
    for match in range(len(lead)):
        lifted = 0.0
        for node in range(2):
            rates = goal_rates(lead[match] + (2 * node - 1) * lead_sd[match], level[match])
            _poisson_terms(rates[0], home[node])
            _poisson_terms(rates[1], away[node])
            lifted += draw_lift * home[node, 1] * away[node, 1] / 2
        for scored in range(_SIZE):
            for conceded in range(_SIZE):
                both = home[0, scored] * away[0, conceded] + home[1, scored] * away[1, conceded]
                sums[match, cells[scored, conceded]] += both / 2
        for scored in range(2):
            for conceded in range(2):
                sums[match, cells[scored, conceded]] += lifted if scored == conceded else -lifted
