"""Scores in sports that count points."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from leaguecast.models.distributions import Counts, Distribution, Scores, normal_cdf, pick
from leaguecast.models.kalman.scores.usual_margins import UsualMargins
from leaguecast.numeric.arrays import Floats

ROUTED = 0.25  # of the usual total
_REACH = 6  # SDs
_GRID_REACH = 5
_MAX_GRID = 500  # scores a side; a sport that needs more gets margins only


def _positive_part(mean: Floats, sd: Floats) -> Floats:
    """The mean of a normal whose negative values count as zero."""
    z = mean / sd
    return np.asarray(mean * normal_cdf(z) + sd * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))


def _low_scores(total: Floats, step: Any) -> Floats:
    """How many scores, from zero up, a routed side may have."""
    return np.asarray(np.ceil(np.abs(total) * ROUTED / step).clip(1))


def _raised(size: Floats, total: Floats, sd: Floats, paired: Any) -> Floats:
    """What routs add to the mean total, where the margin has about this size."""
    raised = _positive_part(size - total, sd)
    for step, share in _steps(paired):
        routed = normal_cdf((size - step - total) / sd)
        raised += share * routed * step * (_low_scores(total, step) - 1)
    return raised


def _steps(paired: Any) -> list[tuple[int, Any]]:
    """Each step in which scores may move, with its share of matches."""
    return [(1, 1 - paired), (2, paired)] if np.any(paired) else [(1, 1.0)]


@dataclass(frozen=True, eq=False)
class Points(Distribution):
    """A normal lead and an independent normal total, rounded to whole scores.

    The scores are level when the lead is within `band` of zero. In a share `paired` of matches
    they move in twos, as in rugby league without a field goal. In a sport that favours some
    margins, `nudges[match, size]` moves the edge between that size and the next; the first is in
    `band` already. A loser that would be left with less than nothing is routed, and has any low
    score with equal chance.
    """

    mean: Floats
    sd: Floats
    total: Floats
    total_sd: Floats
    band: Floats
    paired: Floats
    nudges: Floats
    known_margin: Floats | None = None  # the mean margin, where nudges set it apart from `mean`

    @classmethod
    def averaging(
        cls, mean: Floats, sd: Floats, total: Floats, total_sd: Floats, usual: UsualMargins
    ) -> Self:
        """With about this mean margin and final total, though rounding and routs move both."""
        total = total - usual.overtime_score
        size = 2 * _positive_part(mean, sd) - mean
        spread, centre = np.sqrt(total_sd**2 + sd**2 + mean**2 - size**2), total
        for _ in range(3):
            centre = total - _raised(size, centre, spread, usual.paired)
        points = cls(mean, sd, centre, total_sd, usual.band, usual.paired, usual.nudges)
        return replace(points, mean=mean + (mean - points.margin()), known_margin=mean)

    def margin(self) -> Floats:
        if self.known_margin is not None:
            return self.known_margin
        if not self.nudges.size:
            return self.mean
        plain = np.arange(self.nudges.shape[1])[:, None] + 0.5
        moved = self._net_chance_past(plain + self.nudges.T) - self._net_chance_past(plain)
        return np.asarray(self.mean + moved.sum(axis=0))

    def _net_chance_past(self, edge: Floats) -> Floats:
        """The chance of a home lead of more than this, less that of such an away lead."""
        return normal_cdf((self.mean - edge) / self.sd) - normal_cdf((-self.mean - edge) / self.sd)

    def margin_sd(self) -> Floats:
        return super().margin_sd() if self.nudges.size else self.sd

    def edges(self, size: Any, step: int = 1) -> Floats:
        """The lead at which a margin of so many steps gives way to the next, for each match."""
        edge = step * (size + 0.5)
        if step == 1 and self.nudges.size:
            known = self.nudges.shape[1]
            column = np.minimum(size, known - 1).astype(int)
            edge = edge + (size < known) * self.nudges[np.arange(len(self)), column]
        return np.where(size == 0, self.band, edge)

    def results(self) -> Floats:
        home = normal_cdf((self.mean - self.band) / self.sd)
        away = normal_cdf((-self.mean - self.band) / self.sd)
        return np.stack([home, (1 - home - away).clip(0), away], axis=1)

    def _at_most(self, margin: Any, step: int) -> Floats:
        """The chance of no greater margin, in a match whose scores move by `step`."""
        middle = np.floor(margin / step) + 0.5  # between two multiples of the step
        size = np.abs(middle) - 0.5
        return normal_cdf((np.sign(middle) * self.edges(size, step) - self.mean) / self.sd)

    def margin_cdf(self, margin: Floats) -> Floats:
        terms = [share * self._at_most(margin, step) for step, share in _steps(self.paired)]
        return np.asarray(sum(terms))

    def margins(self) -> Counts:
        reach = int((np.abs(self.mean) + _REACH * self.sd).max(initial=1) + self._widening()) + 2
        values = np.arange(-reach, reach + 1)
        edges = np.append(values[0] - 1.0, values)[:, None]
        return Counts(values, np.diff(self.margin_cdf(edges), axis=0).T)

    def _of_loser(self, total: Any, step: int) -> Floats:
        """Given its margin, the chance that a match's total rounds to no more than this."""
        return normal_cdf((total + step - self.total) / self.total_sd)

    def chance_of(self, home: int, away: int) -> Floats:
        margin, total, chance = home - away, home + away, np.zeros(len(self))
        for step, share in _steps(self.paired):
            if home % step == away % step == 0:
                of_margin = self._at_most(margin, step) - self._at_most(margin - 1, step)
                of_total = self._of_loser(total, step) - self._of_loser(total - 2 * step, step)
                low = _low_scores(self.total, step)
                routed = self._of_loser(abs(margin) - 2 * step, step) / low
                chance += share * of_margin * (of_total + routed * (min(home, away) < step * low))
        return chance

    def _grid_size(self) -> int:
        spread, lead = _GRID_REACH * np.hypot(self.sd, self.total_sd), np.abs(self.mean)
        highest = np.maximum((self.total + lead + spread) / 2, lead + (_GRID_REACH + 1) * self.sd)
        return int(highest.max(initial=0) + self._widening()) + 3

    def _widening(self) -> float:
        """The most that a nudge adds to a margin."""
        return float(-self.nudges.min(initial=0))

    def scores(self) -> Floats | None:
        size = self._grid_size()
        if size > _MAX_GRID:
            return None
        grid = self._grid(size, 1, 1 - self.paired)
        if np.any(self.paired):
            grid[:, ::2, ::2] += self._grid((size + 1) // 2, 2, self.paired)
        return grid

    def _grid(self, size: int, step: int, share: Any) -> Floats:
        """The chances of the first `size` multiples of `step` a side."""
        margins = step * np.arange(-size, size)[:, None]
        of_margin = (share * np.diff(self._at_most(margins, step), axis=0)).T
        below = self._of_loser(step * np.arange(-2, 2 * size - 1)[:, None], step).T.copy()
        # With margins falling along the array, each row of the grid is one window of it.
        by_margin = sliding_window_view(of_margin[:, ::-1].copy(), size, axis=1)[:, ::-1]
        grid: Floats = by_margin * sliding_window_view(below[:, 2:] - below[:, :-2], size, axis=1)
        low = _low_scores(self.total, step)[:, None]
        for loser in range(min(int(low.max(initial=0)), size)):
            routed = below[:, : size - loser] * ((loser < low) / low)
            grid[:, loser:, loser] += routed * of_margin[:, size - 1 : 2 * size - 1 - loser]
            grid[:, loser, loser + 1 :] += routed[:, 1:] * of_margin[:, loser : size - 1][:, ::-1]
        return grid

    def expected_scores(self) -> tuple[Floats, Floats] | None:
        if self._grid_size() > _MAX_GRID:
            return None
        nodes, weights = np.polynomial.hermite_e.hermegauss(20)
        sizes = np.abs(self.mean + self.sd * nodes[:, None])
        raised = weights @ _raised(sizes, self.total, self.total_sd, self.paired) / weights.sum()
        total, margin = self.total + raised, self.margin()
        return (total + margin) / 2, (total - margin) / 2

    def draw(self, results: Floats, runs: int, rng: np.random.Generator) -> tuple[Scores, Floats]:
        chances = self.results()
        result = pick(chances * results, rng.random(runs))
        side, step = 1 - result, 1 + (rng.random(runs) < self.paired)
        # Counting in from the far end of the winner's tail keeps a rare upset precise.
        tail = chances[np.arange(runs) % len(self), result] * (1 - rng.random(runs))
        size = side * self.mean - self.sd * scipy.special.ndtri(tail.clip(1e-300, 1 - 1e-16))
        steps = np.rint(size / step)
        if known := self.nudges.shape[1]:
            passed = (size > self.edges(np.arange(known)[:, None])).sum(axis=0)
            steps = np.where((passed < known) & (step == 1), passed, steps)
        margin = side * step * steps.clip(1).astype(int)
        total = self.total + self.total_sd * rng.standard_normal(runs)
        level, routed = (total - np.abs(margin)) / 2 / step, _low_scores(self.total, step)
        loser = step * np.where(level < -0.5, rng.random(runs) * routed, level + 0.5).astype(int)
        return (loser + margin.clip(0), loser - margin.clip(max=0)), chances @ results
