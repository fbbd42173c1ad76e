"""One block of runs: a sampler plays a season out, and only tallies come back."""

from dataclasses import dataclass

import numpy as np

from leaguecast.arrays import Floats, Ints
from leaguecast.competition.bracket import Bracket, Step
from leaguecast.competition.standings import Standings
from leaguecast.jit import kernel
from leaguecast.lanes import aligned, bits, f32, keys, uniform
from leaguecast.models.sampler import Sampler
from leaguecast.simulation.tallies import Layout, Tallies, count
from leaguecast.simulation.what_if import Forced

_CELLS = 1 << 21  # matches times runs in a block
_MOST_RUNS = 4096


@dataclass(frozen=True)
class Job:
    """All that a worker needs. It pickles, and holds no match table."""

    sampler: Sampler | None  # None when nothing is left to play
    standings: Standings
    bracket: Bracket
    layout: Layout
    forced: dict[int, Forced]  # by fixture row
    golden_point: float
    draws_lots: bool
    seed: int
    runs: int

    @property
    def block_size(self) -> int:
        work = len(self.standings.ledger.home) + self.bracket.teams
        # Rows a power of two apart would compete for the same cache sets.
        return int(np.clip(_CELLS // work // 128 * 128, 128, _MOST_RUNS)) - 64

    @property
    def blocks(self) -> int:
        return -(-self.runs // self.block_size)


def run_blocks(job: Job, numbers: range) -> Tallies:
    """Each block has its own generator, so the result does not depend on who runs it."""
    tallies = job.layout.empty()
    size, matches = job.block_size, len(job.standings.ledger.home)
    room = aligned((2 * matches * size,), np.int16)
    for number in numbers:
        runs = min(size, job.runs - number * size)
        rng = np.random.Generator(np.random.SFC64([job.seed, number]))
        _Block(job, runs, rng).play(room[: 2 * matches * runs].reshape(2, matches, runs), tallies)
    return tallies


class _Block:
    def __init__(self, job: Job, runs: int, rng: np.random.Generator) -> None:
        self.job, self.runs, self.rng = job, runs, rng
        self.sampler = job.sampler and job.sampler.start(runs, rng)
        self.weights = np.ones(runs)
        self.watched: dict[int, Ints] = {}  # the margins of the fixtures that the layout watches

    def play(self, scores: Ints, tallies: Tallies) -> None:
        job, (home, away) = self.job, scores
        start = 0
        for row in [*sorted(row for row in job.forced if row < len(home)), len(home)]:
            if self.sampler and row > start:
                part = slice(start, row)
                self.sampler.play(np.arange(start, row, dtype=np.int32), home[part], away[part])
                if job.golden_point:
                    draws = keys(self.rng, self.runs), keys(self.rng, row - start)
                    _golden_point(home[part], away[part], job.golden_point, *draws)
            if row < len(home):
                home[row], away[row] = self._force(row, job.golden_point)
            start = row + 1
        self.watched = {row: home[row] - away[row] for row in job.layout.watched if row < len(home)}
        ranked = job.standings.rank(home, away, self.rng if job.draws_lots else None)
        slots = job.bracket.play(ranked, self._finals)
        weights = self.weights if job.forced else None
        count(job.layout, tallies, ranked, slots, weights, self.watched)

    def _force(self, row: int, settled: float) -> tuple[Ints, Ints]:
        """Play a fixture given a what-if, and weight each run by how likely that made it."""
        assert self.sampler
        rows = np.full(self.runs, row, np.int32)
        home, away, chance = self.job.forced[row].draw(
            self.sampler.outlook(rows), settled, self.runs, self.rng
        )
        self.sampler.observe(rows, home, away)
        self.weights *= chance
        return home, away

    def _finals(self, step: Step, rows: Ints, _: Ints) -> tuple[Ints, Ints, Floats, Ints]:
        home, away = np.zeros((2, *rows.shape), np.int16)
        chance, bracket = None, self.job.bracket
        if self.sampler:
            chance = self.sampler.decider(rows.clip(0), step.extra_time)
            listed = rows[:, 0].tolist()
            forced = [game for game, row in enumerate(listed) if row in self.job.forced]
            rows[forced] = -1
            self.sampler.play_pairings(rows, home, away)
            for game in forced:
                legs = bracket.ties[bracket.games[step.games[game]]["tie"]].legs
                home[game], away[game] = self._force(listed[game], float(legs == 1))
            for game, row in enumerate(listed):
                if row in self.job.layout.watched:
                    self.watched[row] = home[game] - away[game]
        if chance is None:
            chance = np.full(rows.shape, 0.5, np.float32)
        chance = np.ascontiguousarray(chance, np.float32)
        return home, away, chance, keys(self.rng, self.runs + len(rows))


@kernel
def _golden_point(home: Ints, away: Ints, share: float, run_keys: Ints, draw_keys: Ints) -> None:
    """Settle a share of the level scores by one point, to either side alike."""
    half, whole = f32(share / 2), f32(share)
    for match in range(len(home)):
        hosts, guests, key = home[match], away[match], draw_keys[match]
        for run in range(len(run_keys)):
            chance, level = uniform(bits(run_keys[run], key)), hosts[run] == guests[run]
            hosts[run] += level & (chance < half)
            guests[run] += level & (chance >= half) & (chance < whole)
