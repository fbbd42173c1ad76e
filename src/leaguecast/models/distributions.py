"""Score distributions for a batch of matches. Every market is read off one of these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import scipy

from leaguecast.errors import LeaguecastError
from leaguecast.limits import MAX_SCORE
from leaguecast.numeric.arrays import Floats, Ints

Scores = tuple[Ints, Ints]
_BATCH = 64  # matches whose score grids are held at once
_LOST_TAIL = 0.02  # the most that a grid may lose by stopping short of the highest scores
SLOPE_IN_SDS = 2.0  # The Arc's log-odds a point, times the SD of the margins it was fitted on
LOGISTIC_SD = float(np.pi / np.sqrt(3))
_DRAW_VARIANCE = 0.25  # what counting a draw as half a win spreads a margin by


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


def normal_cdf(z: Any) -> Floats:
    """The chance that a standard normal is at most `z`."""
    return np.asarray(scipy.special.ndtr(z))


def pick(p: Floats, chance: Floats) -> Ints:
    """For each chance, the column of `p` at which it falls. `p` has one row, or one a chance."""
    cumulative = p.cumsum(axis=1)
    targets = chance * cumulative[:, -1]
    if len(p) == 1:
        return np.asarray(np.searchsorted(cumulative[0, :-1], targets, side="right"))
    return np.asarray((cumulative[:, :-1] <= targets[:, None]).sum(axis=1))


@dataclass(frozen=True, eq=False)
class Distribution:
    """The chances of every full-time score, or of every margin, in a batch of matches.

    A model of your own will usually return a `NormalMargin` or a `ScoreGrid`. Any other kind is a
    frozen dataclass whose array fields have one entry a match, and which gives `scores` or, if
    it is never to be simulated, `margins`.

    Attributes:
        extra: A model's own columns for `predict`, each with one entry a match.

    Examples:
        >>> import leaguecast as lc
        >>> matches = lc.invent("afl", [2024, 2025], unplayed=0.5).matches
        >>> distribution = lc.fit(matches).forecast().distribution
        >>> len(distribution), distribution.results().shape
        (9, (9, 3))
    """

    extra: dict[str, Floats] = field(default_factory=dict, kw_only=True)

    def margins(self) -> Counts:
        """Home score less away score. By default, from `scores`."""
        grids = (batch.required_scores() for _, batch in self.batches())
        parts = [diagonal_sums(grid[:, :, ::-1], 1 - grid.shape[2]) for grid in grids]
        return Counts(parts[0].values, np.concatenate([part.p for part in parts]))

    def scores(self) -> Floats | None:
        """`[match, home score, away score]`, or None from a model that knows only margins."""
        return None

    def results(self) -> Floats:
        """`[match, 3]`: the chances of a home win, a draw and an away win."""
        values, p = self.margins()
        return np.asarray(p @ np.stack([values > 0, values == 0, values < 0], axis=1), float)

    def margin(self) -> Floats:
        """Each match's mean margin."""
        values, p = self.margins()
        return np.asarray(p @ values, float)

    def margin_sd(self) -> Floats:
        """The standard deviation of each match's margin."""
        values, p = self.margins()
        variance: Floats = p @ values.astype(float) ** 2 - self.margin() ** 2
        return np.sqrt(np.maximum(variance, 0))

    def margin_cdf(self, margin: Floats) -> Floats:
        """The chance that each match's margin is at most the given one."""
        values, p = self.margins()
        return np.asarray((p * (values <= margin[:, None])).sum(axis=1))

    def expected_scores(self) -> tuple[Floats, Floats] | None:
        """The mean home and away scores, or None from a model that knows only margins."""
        if (grid := self.scores()) is None:
            return None
        home, away = grid.sum(axis=2), grid.sum(axis=1)
        return home @ np.arange(home.shape[1]), away @ np.arange(away.shape[1])

    def likeliest(self) -> Scores:
        """Each match's likeliest score, from a model that has scores."""
        best = []
        for _, batch in self.batches():
            grid = batch.required_scores()
            best.append(np.divmod(grid.reshape(len(grid), -1).argmax(axis=1), grid.shape[2]))
        home, away = np.concatenate(best, axis=1)
        return home, away

    def totals(self) -> Counts | None:
        """Both scores added up, or None from a model that knows only margins."""
        grid = self.scores()
        return None if grid is None else diagonal_sums(grid, 0)

    def required_scores(self) -> Floats:
        """`scores`, for a use that cannot do without them."""
        if (grid := self.scores()) is None:
            raise LeaguecastError(
                "This model forecasts margins, not scores or totals. Choose one that does, such as "
                "kalman, or give your own distribution a scores() method."
            )
        return grid

    def cells(self) -> Cells:
        """Every score that can be drawn."""
        grid = self.required_scores()
        home, away = np.nonzero(grid.any(axis=0))
        return Cells(home, away, grid[:, home, away])

    def draw(self, results: Floats, runs: int, rng: np.random.Generator) -> tuple[Scores, Floats]:
        """One score a run, with a home win, draw and away win kept in the shares `results`.

        Also gives each run's chance of a kept result. The batch is one match, or one a run.
        """
        grid = self.required_scores()
        kept = results[1 - np.sign(np.subtract(*np.indices(grid.shape[1:])))]
        by_home = np.einsum("mha,ha->mh", grid, kept)
        home = pick(by_home, rng.random(runs))
        away = pick(grid[np.arange(runs) % len(grid), home] * kept[home], rng.random(runs))
        return (home, away), by_home.sum(axis=1)

    def chance_of(self, home: int, away: int) -> Floats:
        """The chance of one score, or of its margin from a model that knows only margins."""
        if (grid := self.scores()) is None:
            margin = np.full(len(self), float(home - away))
            return self.margin_cdf(margin) - self.margin_cdf(margin - 1)
        inside = home < grid.shape[1] and away < grid.shape[2]
        return grid[:, home, away] if inside else np.zeros(len(self))

    def leaned(self, lead: Floats) -> "Reweighted":
        """With the chances that each match would have if its margin moved by `lead` SDs."""
        lost, drawn, _ = self.results()[:, ::-1].T
        below = normal_cdf(scipy.special.ndtri(np.clip([lost, lost + drawn], 0, 1)) - lead)
        return Reweighted(np.diff(below, axis=0, prepend=0, append=1)[::-1].T, self)

    def _arrays(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        by_match = (np.ndarray, Distribution)  # the kinds of field that have one entry a match
        return {name: value for name, value in values.items() if isinstance(value, by_match)}

    def __len__(self) -> int:
        return len(next(iter(self._arrays().values())))

    def take(self, rows: Ints | slice) -> Self:
        """Some of the matches, by their positions."""
        arrays = {
            name: value.take(rows) if isinstance(value, Distribution) else value[rows]
            for name, value in self._arrays().items()
        }
        extra = {name: value[rows] for name, value in self.extra.items()}
        return replace(self, **arrays, extra=extra)

    def batches(self) -> Iterator[tuple[slice, Self]]:
        """The matches a few at a time, each few with its rows, since a grid can be large."""
        for first in range(0, max(len(self), 1), _BATCH):
            rows = slice(first, first + _BATCH)
            yield rows, self.take(rows)

    def followed_by(self, others: Sequence[Self]) -> Self:
        """This batch and others of its kind as one. Smaller grids are padded with zeros."""
        parts = [self, *others]
        arrays = {name: stacked([getattr(part, name) for part in parts]) for name in self._arrays()}
        extra = {name: stacked([part.extra[name] for part in parts]) for name in self.extra}
        return replace(self, **arrays, extra=extra)


def stacked(arrays: list[Any]) -> Any:
    """Batches one after another, with smaller grids padded."""
    if isinstance(arrays[0], Distribution):
        return arrays[0].followed_by(arrays[1:])
    shape = np.max([array.shape for array in arrays], axis=0)
    if any(array.shape[1:] != tuple(shape[1:]) for array in arrays):
        room = [[(0, 0), *((0, n) for n in (shape - array.shape)[1:])] for array in arrays]
        arrays = [np.pad(array, extra) for array, extra in zip(arrays, room, strict=True)]
    return np.concatenate(arrays)


def diagonal_sums(grid: Floats, lowest: int) -> Counts:
    """The chances of row plus column, counted from `lowest`."""
    matches, rows, columns = grid.shape
    p = np.zeros((matches, rows + columns - 1))
    for row in range(rows):
        p[:, row : row + columns] += grid[:, row]
    return Counts(np.arange(p.shape[1]) + lowest, p)


@dataclass(frozen=True, eq=False)
class ScoreGrid(Distribution):
    """The chance of every score, as a table for each match.

    Args:
        grid: `grid[match, home score, away score]`. Each match's chances must add up to 1. If they
            fall short by under 2%, as when rare high scores are left off, they are scaled up.

    Examples:
        >>> import leaguecast as lc
        >>> lc.ScoreGrid([[[0.2, 0.1], [0.4, 0.3]]]).results().round(2)
        array([[0.4, 0.5, 0.1]])
    """

    grid: Floats

    def __post_init__(self) -> None:
        grid = np.asarray(self.grid, float)
        if grid.ndim != 3:
            raise LeaguecastError(
                f"A ScoreGrid's shape is {grid.shape}. It must be [match, home score, away score]."
            )
        if not grid.min(initial=0) >= -1e-12:
            raise LeaguecastError("A ScoreGrid has a chance that is negative or no number.")
        sums = grid.sum(axis=(1, 2), keepdims=True)
        errors = np.abs(sums.ravel() - 1)
        if errors.max(initial=0) > _LOST_TAIL:
            raise LeaguecastError(
                f"A ScoreGrid's chances for match {errors.argmax() + 1} add up to "
                f"{sums.flat[errors.argmax()]:.2f}. They must add up to 1: take in higher scores, "
                "or divide each match's chances by their sum."
            )
        object.__setattr__(self, "grid", grid / sums if errors.max(initial=0) > 1e-9 else grid)

    def scores(self) -> Floats:
        return self.grid


@dataclass(frozen=True, eq=False)
class NormalMargin(Distribution):
    """A margin that is normal about its forecast, and rounded to a whole number.

    Args:
        mean: Each match's expected margin, home score less away score.
        sd: The standard deviation about it: one number, or one for each match.
        loser: The score to give a simulated loser, which tables need for percentage.
        win: The model's own value of `p_home + p_draw / 2`, if it is not to be the normal's.

    Examples:
        >>> import leaguecast as lc
        >>> lc.NormalMargin([12.0], sd=36, loser=70).results().round(3)
        array([[0.625, 0.01 , 0.364]])
    """

    mean: Floats
    sd: Floats
    loser: Floats
    win: Floats | None = None

    _reach: ClassVar[int] = 6  # SDs, past which no margin is listed
    _cdf = staticmethod(normal_cdf)  # the chance of an error of at most so many SDs

    def __post_init__(self) -> None:
        if np.ndim(self.mean) != 1:
            raise LeaguecastError("A NormalMargin's mean must be an array with one entry a match.")
        self._keep_checked("mean", -MAX_SCORE, MAX_SCORE)
        self._keep_checked("sd", 1e-9, MAX_SCORE)
        self._keep_checked("loser", 0, MAX_SCORE)
        if self.win is not None:
            self._keep_checked("win", 0, 1)

    def _keep_checked(self, name: str, low: float, high: float) -> None:
        """Store a field as an array with one entry a match, or refuse it."""
        value = np.asarray(getattr(self, name), float)
        inside = (value >= low) & (value <= high)
        if np.count_nonzero(inside) < value.size:
            wrong = value[~inside][0]
            raise LeaguecastError(
                f"A NormalMargin's {name} is {wrong:g}. It must be from {low:g} to {high:g}."
            )
        if value.shape != np.shape(self.mean):
            if value.size != 1:
                raise LeaguecastError(f"A NormalMargin needs one {name}, or one for each match.")
            value = np.full(np.shape(self.mean), value.item())
        object.__setattr__(self, name, value)

    @staticmethod
    def quantile(chance: Floats) -> Floats:
        return np.asarray(scipy.special.ndtri(chance))

    def margin(self) -> Floats:
        return self.mean

    def margin_sd(self) -> Floats:
        return self.sd

    def _below(self, edge: Any) -> Floats:
        return self._cdf((edge - self.mean) / self.sd)

    def margin_cdf(self, margin: Floats) -> Floats:
        return self._below(np.floor(margin) + 0.5)

    def margins(self) -> Counts:
        reach = int((np.abs(self.mean) + self._reach * self.sd).max(initial=1)) + 1
        edges = np.arange(-reach, reach + 2)[:, None] - 0.5
        return Counts(np.arange(-reach, reach + 1), np.diff(self._below(edges), axis=0).T)

    def _normal_results(self) -> Floats:
        size = np.abs(self.mean)
        draw = self._cdf((0.5 - size) / self.sd) - self._cdf((-0.5 - size) / self.sd)
        return np.stack([self._cdf((self.mean - 0.5) / self.sd), draw, self._below(-0.5)], axis=1)

    def results(self) -> Floats:
        results = self._normal_results()
        if self.win is None:
            return results
        draw = np.minimum(results[:, 1], np.minimum(self.win, 1 - self.win))
        return np.stack([self.win - draw / 2, draw, 1 - self.win - draw / 2], axis=1)

    def _scores_for(self, margin: Ints) -> Scores:
        """Scores that go with these margins, whose last axis is the batch."""
        loser = np.rint(self.loser).astype(int)
        return loser + np.maximum(margin, 0), loser - np.minimum(margin, 0)

    def cells(self) -> Cells:
        values, p = self.margins()
        home, away = self._scores_for(values[:, None])
        return Cells(home.T, away.T, p)

    def draw(self, results: Floats, runs: int, rng: np.random.Generator) -> tuple[Scores, Floats]:
        chances = self._normal_results()
        kept = chances * results
        result = pick(kept, rng.random(runs))
        side = 1 - result
        # Counting in from the far end of the winner's tail keeps a rare upset precise.
        tail = chances[np.arange(runs) % len(kept), result] * (1 - rng.random(runs))
        size = np.rint(side * self.mean - self.sd * self.quantile(tail.clip(1e-300, 1 - 1e-16)))
        return self._scores_for(side * size.clip(1).astype(int)), kept.sum(axis=1)


def win_expectancy(lead: Floats, slope: Floats | float) -> Floats:
    """The chance of a win, plus half that of a draw, where its log-odds are `slope * lead`."""
    return 0.5 + 0.5 * np.tanh(slope * lead / 2)


@dataclass(frozen=True, eq=False)
class LogisticMargin(NormalMargin):
    """A rounded margin whose errors are logistic, with the standard deviation `sd`."""

    _reach = 10

    @classmethod
    def with_slope(cls, mean: Floats, slope: Floats, loser: Floats) -> Self:
        """Margins under which a win, plus half a draw, has the log-odds `slope * mean`.

        Rounding to whole scores leaves that true to a few parts in a thousand, and the chances of
        the three results keep to it exactly.
        """
        variance = (LOGISTIC_SD / slope) ** 2
        sd = np.sqrt(np.maximum(variance - _DRAW_VARIANCE, variance / 2))
        return cls(mean, sd, loser, win_expectancy(mean, slope))

    @staticmethod
    def _cdf(z: Any) -> Floats:
        return np.asarray(scipy.special.expit(z * LOGISTIC_SD))

    @staticmethod
    def quantile(chance: Floats) -> Floats:
        return np.log(chance / (1 - chance)) / LOGISTIC_SD


@dataclass(frozen=True, eq=False)
class Reweighted(Distribution):
    """The scores of `base`, with wins, draws and losses scaled to `chances[match]`.

    `mean` is the margin to show, where it is known better than such scaling gives it.
    """

    chances: Floats
    base: Distribution
    mean: Floats | None = None

    def margin(self) -> Floats:
        return super().margin() if self.mean is None else self.mean

    def margin_sd(self) -> Floats:
        return super().margin_sd() if self.mean is None else self.base.margin_sd()

    def expected_scores(self) -> tuple[Floats, Floats] | None:
        if (scores := self.base.expected_scores()) is None:
            return None
        total, margin = scores[0] + scores[1], self.margin()
        return (total + margin) / 2, (total - margin) / 2

    def _weights(self, margins: Ints) -> Floats:
        """`[match, margin]`: what the chance of each of these margins is multiplied by."""
        weights: Floats = self.chances / self.base.results().clip(1e-300)
        return weights[:, 1 - np.sign(margins)]

    def results(self) -> Floats:
        return self.chances

    def margins(self) -> Counts:
        values, p = self.base.margins()
        p = p * self._weights(values)
        return Counts(values, p / p.sum(axis=1, keepdims=True))

    def scores(self) -> Floats | None:
        if (grid := self.base.scores()) is None:
            return None
        return grid * self._weights(np.subtract(*np.indices(grid.shape[1:])))

    def cells(self) -> Cells:
        home, away, p = self.base.cells()
        return Cells(home, away, p * self._weights(np.atleast_2d(home - away)[0]))

    def chance_of(self, home: int, away: int) -> Floats:
        return self.base.chance_of(home, away) * self._weights(np.array(home - away))

    def draw(self, results: Floats, runs: int, rng: np.random.Generator) -> tuple[Scores, Floats]:
        kept = self.chances * results
        drawn, scores = pick(kept, rng.random(runs)), np.zeros((2, runs), np.int64)
        for result in np.unique(drawn):
            given, _ = self.base.draw(np.eye(3)[result], runs, rng)
            scores = np.where(drawn == result, given, scores)
        return (scores[0], scores[1]), kept.sum(axis=1)
