"""Score distributions for a batch of matches. Every market is read off one of these."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np

from leaguecast.arrays import Floats, Ints

Scores = tuple[Ints, Ints]


class Counts(NamedTuple):
    """`p[match, i]` is the chance of the whole number `values[i]`, which rise by one."""

    values: Ints
    p: Floats


class Cells(NamedTuple):
    """`p[match, i]` is the chance of the score `home[i]` to `away[i]`.

    A model that knows only margins gives one row of scores for each match.
    """

    home: Ints
    away: Ints
    p: Floats


def _pick(p: Floats, chance: Floats) -> Ints:
    """For each chance, the column of `p` at which it falls. `p` has one row, or one a chance."""
    cumulative = p.cumsum(axis=1)
    targets = chance * cumulative[:, -1]
    if len(p) == 1:
        return np.asarray(np.searchsorted(cumulative[0, :-1], targets, side="right"))
    picked: Ints = (cumulative[:, :-1] <= targets[:, None]).sum(axis=1)
    return picked


@dataclass(frozen=True, eq=False)
class Distribution(ABC):
    """Every array field has one entry a match. `extra` holds a model's own columns."""

    extra: dict[str, Floats] = field(default_factory=dict, kw_only=True)

    @abstractmethod
    def margins(self) -> Counts:
        """Home score less away score."""

    def scores(self) -> Floats | None:
        """`[match, home score, away score]`, or None from a model that knows only margins."""
        return None

    def results(self) -> Floats:
        """`[match, 3]`: the chances of a home win, a draw and an away win."""
        values, p = self.margins()
        return np.asarray(p @ np.stack([values > 0, values == 0, values < 0], axis=1), float)

    def margin(self) -> Floats:
        values, p = self.margins()
        return np.asarray(p @ values, float)

    def margin_sd(self) -> Floats:
        values, p = self.margins()
        variance: Floats = p @ values.astype(float) ** 2 - self.margin() ** 2
        return np.sqrt(np.maximum(variance, 0))

    def margin_cdf(self, margin: Floats) -> Floats:
        """The chance that each match's margin is at most the given one."""
        values, p = self.margins()
        chance: Floats = (p * (values <= margin[:, None])).sum(axis=1)
        return chance

    def expected_scores(self) -> tuple[Floats, Floats] | None:
        grid = self.scores()
        if grid is None:
            return None
        home, away = grid.sum(axis=2), grid.sum(axis=1)
        return home @ np.arange(home.shape[1]), away @ np.arange(away.shape[1])

    def likeliest(self) -> Scores:
        """Each match's likeliest score, from a model that has scores."""
        best = []
        for first in range(0, len(self), 64):  # a grid can be large
            grid = self.take(slice(first, first + 64)).scores()
            assert grid is not None
            best.append(np.divmod(grid.reshape(len(grid), -1).argmax(axis=1), grid.shape[2]))
        home, away = np.concatenate(best, axis=1)
        return home, away

    def totals(self) -> Counts | None:
        grid = self.scores()
        return None if grid is None else _diagonal_sums(grid, 0)

    def cells(self) -> Cells:
        """Every score that can be drawn."""
        grid = self.scores()
        if grid is None:
            raise NotImplementedError("A distribution needs scores() or cells() to be simulated")
        home, away = np.nonzero(grid.any(axis=0))
        return Cells(home, away, grid[:, home, away])

    def draw(self, results: Floats, runs: int, rng: np.random.Generator) -> tuple[Scores, Floats]:
        """One score a run, with a home win, draw and away win kept in the shares `results`.

        Also gives each run's chance of a kept result. The batch is one match, or one a run.
        """
        home, away, p = self.cells()
        kept = p * results[1 - np.sign(home - away)]
        cell = (np.arange(runs) % len(p), _pick(kept, rng.random(runs)))
        drawn = np.broadcast_to(home, p.shape)[cell], np.broadcast_to(away, p.shape)[cell]
        return drawn, kept.sum(axis=1)

    def chance_of(self, home: int, away: int) -> Floats:
        """The chance of one score, or of its margin from a model that knows only margins."""
        grid = self.scores()
        if grid is None:
            margin = np.full(len(self), float(home - away))
            return self.margin_cdf(margin) - self.margin_cdf(margin - 1)
        inside = home < grid.shape[1] and away < grid.shape[2]
        return grid[:, home, away] if inside else np.zeros(len(self))

    def _arrays(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    def __len__(self) -> int:
        return len(next(iter(self._arrays().values())))

    def take(self, rows: Ints | slice) -> Self:
        arrays = {name: value[rows] for name, value in self._arrays().items()}
        extra = {name: value[rows] for name, value in self.extra.items()}
        return replace(self, **arrays, extra=extra)

    def followed_by(self, others: Sequence[Self]) -> Self:
        """This batch and others of its kind as one. Smaller grids are padded with zeros."""
        parts = [self, *others]
        arrays = {name: _stack([getattr(part, name) for part in parts]) for name in self._arrays()}
        extra = {name: _stack([part.extra[name] for part in parts]) for name in self.extra}
        return replace(self, **arrays, extra=extra)


def _stack(arrays: list[Any]) -> Any:
    shape = np.max([array.shape for array in arrays], axis=0)
    if any(array.shape[1:] != tuple(shape[1:]) for array in arrays):
        room = [[(0, 0), *((0, n) for n in (shape - array.shape)[1:])] for array in arrays]
        arrays = [np.pad(array, extra) for array, extra in zip(arrays, room, strict=True)]
    return np.concatenate(arrays)


def _diagonal_sums(grid: Floats, lowest: int) -> Counts:
    matches, rows, columns = grid.shape
    p = np.zeros((matches, rows + columns - 1))
    for row in range(rows):
        p[:, row : row + columns] += grid[:, row]
    return Counts(np.arange(p.shape[1]) + lowest, p)


@dataclass(frozen=True, eq=False)
class ScoreGrid(Distribution):
    """`grid[match, home score, away score]`, each match's summing to one."""

    grid: Floats

    def scores(self) -> Floats:
        return self.grid

    def margins(self) -> Counts:
        return _diagonal_sums(self.grid[:, :, ::-1], 1 - self.grid.shape[2])


@dataclass(frozen=True, eq=False)
class NormalMargin(Distribution):
    """A normal margin, rounded. In a simulation the loser scores `loser`.

    `win`, if given, is the model's own value of `p_home + p_draw / 2`.
    """

    mean: Floats
    sd: Floats
    loser: Floats
    win: Floats | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "mean", np.asarray(self.mean, float))
        for name in ("sd", "loser"):
            if np.shape(value := getattr(self, name)) != self.mean.shape:
                object.__setattr__(self, name, np.full(self.mean.shape, value, float))

    def margin(self) -> Floats:
        return self.mean

    def margin_sd(self) -> Floats:
        return self.sd

    def _below(self, edge: Any) -> Floats:
        from scipy.special import ndtr

        below: Floats = ndtr((edge - self.mean) / self.sd)
        return below

    def margin_cdf(self, margin: Floats) -> Floats:
        return self._below(np.floor(margin) + 0.5)

    def margins(self) -> Counts:
        reach = int((np.abs(self.mean) + 6 * self.sd).max(initial=1)) + 1
        edges = np.arange(-reach, reach + 2)[:, None] - 0.5
        return Counts(np.arange(-reach, reach + 1), np.diff(self._below(edges), axis=0).T)

    def _normal_results(self) -> Floats:
        from scipy.special import ndtr

        size = np.abs(self.mean)
        draw = ndtr((0.5 - size) / self.sd) - ndtr((-0.5 - size) / self.sd)
        return np.stack([ndtr((self.mean - 0.5) / self.sd), draw, self._below(-0.5)], axis=1)

    def results(self) -> Floats:
        results = self._normal_results()
        if self.win is None:
            return results
        draw = np.minimum(results[:, 1], np.minimum(self.win, 1 - self.win))
        return np.stack([self.win - draw / 2, draw, 1 - self.win - draw / 2], axis=1)

    def scores_for(self, margin: Ints, rng: np.random.Generator | None) -> Scores:
        """Scores that go with these margins, whose last axis is the batch."""
        loser = np.rint(self.loser).astype(int)
        return loser + np.maximum(margin, 0), loser - np.minimum(margin, 0)

    def cells(self) -> Cells:
        values, p = self.margins()
        home, away = self.scores_for(values[:, None], None)
        return Cells(home.T, away.T, p)

    def draw(self, results: Floats, runs: int, rng: np.random.Generator) -> tuple[Scores, Floats]:
        from scipy.special import ndtri

        chances = self._normal_results()
        kept = chances * results
        result = _pick(kept, rng.random(runs))
        side = 1 - result
        # Counting in from the far end of the winner's tail keeps a rare upset precise.
        tail = chances[np.arange(runs) % len(kept), result] * (1 - rng.random(runs))
        size = np.rint(side * self.mean - self.sd * ndtri(tail.clip(1e-300, 1 - 1e-16)))
        return self.scores_for(side * size.clip(1).astype(int), rng), kept.sum(axis=1)
