"""One block of runs: a sampler plays a season out, and only tallies come back."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from leaguecast.competition.bracket.bracket import Batch, Bracket, Pins
from leaguecast.competition.bracket.knockout import LISTED, NOT_NEEDED, GameScores, KnockoutPlan
from leaguecast.competition.table.standings import Ranked, Standings
from leaguecast.competition.table.totals import Scorelines
from leaguecast.models.overtime import Overtime
from leaguecast.models.sampler import Sampler
from leaguecast.models.tries import Tries
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.numeric.simd import aligned, keys
from leaguecast.simulation.forced import NO_MEETING, NO_OVERTIME, Forced, correction
from leaguecast.simulation.outsiders import shift_margins
from leaguecast.simulation.tallies import PlayedBlock, Tallies, TallyPlan, count

_CELLS = 5_000_000  # runs in a block, times the matches and totals of each
_MOST_RUNS = 16_384
_EVEN = np.full((1, _MOST_RUNS), 0.5, np.float32)
_KEPT_BYTES = 30 * 2**20


@dataclass(frozen=True)
class Job:
    """All that a worker needs. It pickles, and holds no match table."""

    sampler: Sampler | None  # None when nothing is left to play
    overtime: Overtime
    tries: Tries | None  # None where the table does not count them
    margin_shifts: Floats | None  # by fixture row, where an outsider has a stand-in
    standings: Standings
    regular: int  # how many of the standings' matches have known sides
    final_table: Ranked | None
    bracket: Bracket
    knockout: KnockoutPlan
    pins: Pins
    tally_plan: TallyPlan
    forced: dict[int, Forced]  # by fixture row
    tilt: Floats | None
    seed: int
    runs: int

    @property
    def matches(self) -> int:
        return len(self.standings.to_play.phase)

    @cached_property
    def block_size(self) -> int:
        """A large block spends less time in Python, and a small one stays in the cache."""
        most = _CELLS // (self.matches + self.standings.totals_kept)
        # Rows a power of two apart would compete for the same cache sets.
        return int(np.clip(most // 128 * 128, 128, _MOST_RUNS)) - 64

    @property
    def blocks(self) -> int:
        return -(-self.runs // self.block_size)


def run_blocks(job: Job, numbers: range) -> Tallies:
    """Play some of a job's blocks, and add them up."""
    # Having freed one large array, glibc keeps freed memory for reuse. Otherwise every block would
    # get its arrays afresh from the system, which can double its time.
    np.empty(_KEPT_BYTES, np.uint8)
    tallies = job.tally_plan.empty()
    room = aligned((2 * job.matches * job.block_size,), np.int16)
    for number in numbers:
        count(job.tally_plan, tallies, play_block(job, number, room))
    return tallies


def play_block(job: Job, number: int, room: Ints | None = None) -> PlayedBlock:
    """Play one block. It has its own generator, so the result does not depend on who runs it.

    The scores are written to `room`, if it is given, to save making an array for every block.
    """
    runs = min(job.block_size, job.runs - number * job.block_size)
    cells = 2 * job.matches * runs
    scores = aligned((cells,), np.int16) if room is None else room[:cells]
    home, away = scores.reshape(2, job.matches, runs)
    rng = np.random.Generator(np.random.SFC64([job.seed, number]))
    return _BlockPlayer(job, job.standings.with_details(home, away), rng).play()


class _BlockPlayer:
    def __init__(self, job: Job, scores: Scorelines, rng: np.random.Generator) -> None:
        self.job, self.scores, self.rng, self.runs = job, scores, rng, scores.home.shape[1]
        self.run_keys = keys(rng, self.runs)
        self.sampler = job.sampler and job.sampler.start(self.runs, rng, job.tilt)
        self.weights = correction(self.sampler) if self.sampler and job.forced else None
        self.margins: dict[int, Any] = {}  # by watched row; NaN in a run that did not play it

    def play(self) -> PlayedBlock:
        job, (home, away, *_) = self.job, self.scores
        if job.regular:
            self._play_regular()
        for row in job.tally_plan.watched:
            if row < job.regular:
                self.margins[row] = home[row] - away[row]
        if job.final_table:
            ranked = job.final_table.repeated(self.runs)
        else:
            ranked = job.standings.rank(self.scores, self.rng, self._play_phase)
        slots = job.bracket.play(ranked, job.knockout, job.pins, self._play_finals, self.rng)
        return PlayedBlock(self.scores, ranked, slots, self.weights, self.margins)

    def _play_regular(self) -> None:
        """Play the matches whose sides are known, in order, stopping at each that is forced."""
        assert self.sampler
        job, scores, start = self.job, self.scores, 0
        for row in [*sorted(row for row in job.forced if row < job.regular), job.regular]:
            if row > start:
                part = slice(start, row)
                rows = np.arange(start, row, dtype=np.int32)
                self.sampler.play(rows, scores.home[part], scores.away[part])
                self._play_overtime(part)
            if row < job.regular:
                self._force_in_table(row, np.full(self.runs, row, np.int32))
            start = row + 1
        self._draw_tries(slice(0, job.regular))

    def _play_phase(self, part: slice, playing: Bools) -> None:
        assert self.sampler
        rows = np.arange(part.start, part.stop, dtype=np.int32)[:, np.newaxis]
        rows = playing * (rows - NOT_NEEDED) + NOT_NEEDED  # quicker than np.where
        forced = [row for row in self.job.forced if part.start <= row < part.stop]
        free = rows.copy() if forced else rows
        free[[row - part.start for row in forced]] = NOT_NEEDED
        self.sampler.play_pairings(free, self.scores.home[part], self.scores.away[part])
        for side in (self.scores.home, self.scores.away):
            side[part] *= free >= 0
        self._play_overtime(part)
        for row in forced:
            self._force_in_table(row, rows[row - part.start])
        self._draw_tries(part)

    def _play_overtime(self, part: slice) -> None:
        scores, overtime = self.scores, self.job.overtime
        if overtime.settled:
            kinds = scores.kinds[part] if len(scores.kinds) else None
            overtime.settle(scores.home[part], scores.away[part], kinds, self.rng)

    def _draw_tries(self, part: slice) -> None:
        if tries := self.job.tries:
            scores = self.scores
            tries.draw(scores.home[part], scores.home_tries[part], self.rng)
            tries.draw(scores.away[part], scores.away_tries[part], self.rng)

    def _force_in_table(self, row: int, rows: Ints) -> None:
        assert self.weights is not None
        scores = self.scores
        if self.job.forced[row].result == NO_MEETING:
            self.weights *= rows < 0
            return
        scores.home[row], scores.away[row], kinds = self._force(row, rows, self.job.overtime)
        if len(scores.kinds):
            scores.kinds[row] = kinds

    def _force(self, row: int, rows: Ints, overtime: Overtime | None) -> tuple[Ints, Ints, Ints]:
        """Play a fixture given a what-if, and weight each run by how likely that made it."""
        assert self.sampler
        assert self.weights is not None
        outlook = self.sampler.outlook(np.full(self.runs, row, np.int32))
        drawn = self.job.forced[row].draw(outlook, overtime, self.runs, self.rng)
        self.sampler.observe(rows, drawn.home, drawn.away)
        self.weights *= np.where(rows >= 0, drawn.chance, 1)
        return drawn.home, drawn.away, drawn.kinds

    def _play_finals(self, batch: Batch, rows: Ints) -> GameScores:
        home, away = np.zeros((2, *rows.shape), np.int16)
        chance = None
        if self.sampler:
            chance = self.sampler.decider(rows, batch.extra_time)
            self._play_games(batch, rows, home, away)
        chance = _EVEN if chance is None else np.ascontiguousarray(chance, np.float32)
        return GameScores(home, away, chance, self.run_keys, keys(self.rng, len(rows)))

    def _listed_rows(self, batch: Batch) -> dict[int, int]:
        """The fixture of each game whose sides are known, by its index in the batch."""
        games = self.job.knockout.games[batch.games]
        return {at: int(game["row"]) for at, game in enumerate(games) if game["state"] == LISTED}

    def _play_games(self, batch: Batch, rows: Ints, home: Ints, away: Ints) -> None:
        assert self.sampler
        job, free = self.job, rows
        listed = self._listed_rows(batch) if job.forced or job.tally_plan.watched else {}
        if forced := [at for at, row in listed.items() if row in job.forced]:
            free = rows.copy()
            free[forced] = NOT_NEEDED
        self.sampler.play_pairings(free, home, away)
        if job.margin_shifts is not None:
            shift_margins(job.margin_shifts[np.maximum(rows, 0)], home, away, self.rng)
        for at in forced:
            is_leg = job.bracket.ties[job.knockout.games["tie"][batch.games[at]]].legs == 2
            home[at], away[at], _ = self._force(
                listed[at], rows[at], NO_OVERTIME if is_leg else None
            )
        for at, row in listed.items():
            if row in job.tally_plan.watched:
                self.margins[row] = np.where(rows[at] >= 0, home[at] - away[at], np.nan)
