"""How a model plays matches in a block of simulated runs."""

from abc import ABC, abstractmethod
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from leaguecast.matches.matches import Matches
from leaguecast.models.distributions import Distribution
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.deck import deal, normal
from leaguecast.numeric.jit import inline, kernel
from leaguecast.numeric.simd import bits, keys, u32

_ANY_RESULT = np.ones(3)
_MOST_CELLS = 8_000_000


class Draws(NamedTuple):
    """A kernel's randomness: `simd.bits(run_keys[run], keys[draw])` is one run's draw."""

    run_keys: Ints
    keys: Ints


def fixture_sides(fixtures: Matches) -> tuple[Ints, Ints]:
    """The teams in these fixtures, and `[home or away, fixture]` as an index into them."""
    teams, sides = np.unique([fixtures.home, fixtures.away], return_inverse=True)
    return teams, sides.reshape(2, -1).astype(np.uint32)


class Sampler(ABC):
    """Plays the rows of one fixture table to full time, in many simulated runs at once.

    It is built once and must pickle. Each block gets a copy from `start`, and plays the regular
    rows once each, in order. The later rows are every pairing that a knockout stage could need.

    `outlook` is all that a subclass must give. One whose runs differ also gives `reset` and
    `observe`, and overrides `play` and `play_pairings` with kernels to be fast.

    Attributes:
        mode: `cold` if every run has the same ratings, `hot` if they move within a run, or `drawn`
            if each run draws its own.
        runs: How many runs this block has.
        rng: This block's random generator.

    Examples:
        >>> import leaguecast as lc
        >>> class Level(lc.Sampler):
        ...     def outlook(self, rows):
        ...         return lc.NormalMargin(np.zeros(len(rows)), sd=36, loser=70)
        >>> home, away = np.zeros((2, 1, 1000), np.int16)  # one match in a thousand runs
        >>> Level().start(1000, np.random.default_rng(0)).play(np.array([0]), home, away)
        >>> int(np.minimum(home, away).max())
        70
    """

    mode = "cold"
    runs: int
    rng: np.random.Generator
    run_keys: Ints
    tilt: Floats | None = None  # under a what-if, the mean of `normals`
    drawn: Floats | None = None  # under a what-if, what `normals` gave

    def start(self, runs: int, rng: np.random.Generator, tilt: Floats | None = None) -> Self:
        """A copy with fresh state, for one block of runs."""
        block = copy(self)
        block.tilt = tilt
        block.runs, block.rng, block.run_keys = runs, rng, keys(rng, runs)
        block.reset()
        return block

    def reset(self) -> None:  # noqa: B027
        """Make this block's state, as `[team, run]` arrays."""

    def draws(self, count: int) -> Draws:
        """Fresh keys for this many draws in every run."""
        return Draws(self.run_keys, keys(self.rng, count))

    def normals(self, count: int) -> Floats:
        """Standard normals `[count, run]`, from which `reset` may draw strengths, once.

        A what-if leans them towards the strengths that would bring it about, and weights each run
        to make up for that.
        """
        normals: Floats = deal(normal, self.rng, count, self.runs)
        if self.tilt is not None:
            normals += self.tilt[:, None]
            self.drawn = normals.copy()
        return normals

    @abstractmethod
    def outlook(self, rows: Ints) -> Distribution:
        """The distribution of fixture `rows[run]` in each run, as that run stands."""

    def observe(self, rows: Ints, home: Ints, away: Ints) -> None:  # noqa: B027
        """Learn that fixture `rows[run]` ended `home[run]` to `away[run]`. Skip rows below 0."""

    def play(self, rows: Ints, home: Ints, away: Ints) -> None:
        """Play `rows[match]` in every run, and put the scores in `home` and `away[match, run]`."""
        self.play_pairings(np.repeat(rows[:, None], self.runs, axis=1), home, away)

    def play_pairings(self, rows: Ints, home: Ints, away: Ints) -> None:
        """Play `rows[match, run]`, as in finals. A row below 0 is not played in that run."""
        for match, fixtures in enumerate(rows):
            outlook = self.outlook(fixtures.clip(0))
            (home[match], away[match]), _ = outlook.draw(_ANY_RESULT, self.runs, self.rng)
            self.observe(fixtures, home[match], away[match])

    def decider(self, rows: Ints, extra_time: bool) -> Floats | None:
        """The home side's chance of going through if `rows[match, run]` is level; None for half.

        It is asked before the match is played. Where a row is below 0, any chance will do.
        """
        return None


class KernelSampler(Sampler):
    """One kernel plays every match: its `rows[match]` has one fixture, or one for each run."""

    def play(self, rows: Ints, home: Ints, away: Ints) -> None:
        self.play_pairings(rows.reshape(-1, 1), home, away)


@inline
def shared_row(rows: Ints) -> int:
    """A row that is played. One match's pairings differ only in their teams and advantage."""
    row = 0
    for run in range(len(rows)):
        row = max(row, rows[run])
    return row


@kernel
def rating_gaps(ratings: Floats, sides: Ints, advantage: Floats, rows: Ints, gaps: Floats) -> None:
    """Fill in each run's home rating, less its away one, plus its fixture's advantage."""
    if len(rows) == 1:
        row = max(rows[0], 0)
        hosts, guests, added = ratings[sides[0, row]], ratings[sides[1, row]], advantage[row]
        for run in range(len(gaps)):
            gaps[run] = hosts[run] - guests[run] + added
        return
    for run in range(len(gaps)):
        own = u32(max(rows[run], 0))
        gaps[run] = ratings[sides[0, own], run] - ratings[sides[1, own], run] + advantage[own]


@inline
def transfer(ratings: Floats, sides: Ints, rows: Ints, change: Floats) -> None:
    """Move each run's change from the away side to the home side. Rows below 0 are not played."""
    if len(rows) > 1:
        for run in range(len(change)):
            if rows[run] >= 0:
                ratings[sides[0, u32(rows[run])], run] += change[run]
                ratings[sides[1, u32(rows[run])], run] -= change[run]
    elif rows[0] >= 0:
        hosts, guests = ratings[sides[0, rows[0]]], ratings[sides[1, rows[0]]]
        for run in range(len(change)):
            hosts[run] += change[run]
            guests[run] -= change[run]


class FixedSampler(KernelSampler):
    """Draws every run from the same distributions, by Walker's alias method.

    Fixtures past the room for tables, such as the possible finals of a huge league, are drawn
    the slow way.
    """

    def __init__(self, distribution: Distribution) -> None:
        self.distribution = distribution
        room = _MOST_CELLS // distribution.take(slice(0, 64)).cells().p.shape[1]
        home, away, p = distribution.take(slice(0, room)).cells()
        packed = np.broadcast_to((home << 16 | away).astype(np.uint32), p.shape)
        self.table = np.empty((*p.shape, 3), np.uint32)
        _build_aliases(np.ascontiguousarray(p, float), packed.copy(), self.table)

    def outlook(self, rows: Ints) -> Distribution:
        return self.distribution.take(rows[:1] if (rows == rows[0]).all() else rows)

    def play_pairings(self, rows: Ints, home: Ints, away: Ints) -> None:
        _play(self.table, rows.clip(max=len(self.table) - 1), self.draws(len(rows)), home, away)
        if rows.max(initial=0) >= len(self.table):
            rows = np.broadcast_to(rows, home.shape)
            past = rows >= len(self.table)
            home[past], away[past] = self._draw_slowly(rows[past])

    def _draw_slowly(self, rows: Ints) -> Ints:
        """`[side, draw]`. A grid for each run would be too large, so runs share theirs."""
        if self.distribution.take(slice(1)).scores() is None:
            return np.array(self.distribution.take(rows).draw(_ANY_RESULT, len(rows), self.rng)[0])
        scores, order = np.empty((2, len(rows)), np.int64), np.argsort(rows)
        for same in np.split(order, np.flatnonzero(np.diff(rows[order])) + 1):
            fixture = self.distribution.take(rows[same[:1]])
            scores[:, same], _ = fixture.draw(_ANY_RESULT, len(same), self.rng)
        return scores


@kernel
def _build_aliases(p: Floats, packed: Ints, table: Ints) -> None:
    """Fill `table[match, cell]` with a threshold, the score below it and the score above it."""
    cells = p.shape[1]
    share, queue = np.empty(cells), np.empty(cells, np.int64)
    for match in range(len(p)):
        scale = cells / p[match].sum()
        small, large = 0, cells  # two stacks, from either end of the queue
        for cell in range(cells):
            share[cell] = p[match, cell] * scale
            table[match, cell, 1] = table[match, cell, 2] = packed[match, cell]
            table[match, cell, 0] = 0
            if share[cell] < 1:
                queue[small] = cell
                small += 1
            else:
                large -= 1
                queue[large] = cell
        while small > 0 and large < cells:
            light, heavy = queue[small - 1], queue[large]
            table[match, light, 0] = u32(share[light] * 4294967295.0)
            table[match, light, 2] = packed[match, heavy]
            share[heavy] -= 1 - share[light]
            if share[heavy] < 1:
                queue[small - 1] = heavy
                large += 1
            else:
                small -= 1


@kernel
def _play(table: Ints, rows: Ints, draws: Draws, home: Ints, away: Ints) -> None:
    run_keys, draw_keys = draws
    for match in range(len(rows)):
        for run in range(len(run_keys)):
            row = u32(max(rows[match, run if rows.shape[1] > 1 else 0], 0))
            spread = np.uint64(bits(run_keys[run], draw_keys[match])) * np.uint64(table.shape[1])
            cell = spread >> np.uint64(32)
            packed = table[row, cell, np.uint64(1 + (u32(spread) >= table[row, cell, 0]))]
            home[match, run], away[match, run] = packed >> 16, packed & 0xFFFF
