"""Single simulated seasons, packed one to a bit, so that they can be filtered and counted later."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from leaguecast.competition.table.slots import WINNER
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.simulation.blocks import play_block
from leaguecast.simulation.season import Season
from leaguecast.simulation.tallies import PlayedBlock
from leaguecast.simulation.workers import usable_cores

RUNS_IN_A_WORD = 64
LIKELY_DRAW = 0.04  # the chance from which a draw is worth showing as a result
Winners = dict[int, str | None]  # by place in a sample's contests. A draw has none


class Contest(NamedTuple):
    """A regular match or a knockout tie whose sides are known, and whose result is not."""

    home: str
    away: str
    number: int  # its row of the season's fixtures or, for a tie, its place in the bracket
    is_tie: bool = False


@dataclass(frozen=True)
class Sample:
    """What happened in each of many seasons. The last axis of every array has a bit a season."""

    contests: Sequence[Contest]
    home_wins: Ints  # [contest, word]
    draws: Ints  # [contest, word]
    outcomes: Ints  # [outcome, team, word]

    @property
    def runs(self) -> int:
        return int(self.outcomes.shape[2]) * RUNS_IN_A_WORD

    def won_by(self, winners: Winners) -> Ints:
        """The seasons in which these contests had these winners."""
        seasons: Ints = ~np.zeros(self.outcomes.shape[2], np.uint64)
        for index, winner in winners.items():
            if winner is None:
                seasons &= self.draws[index]
            elif winner == self.contests[index].home:
                seasons &= self.home_wins[index]
            else:
                seasons &= ~(self.home_wins[index] | self.draws[index])
        return seasons

    def chances(self, team: int, seasons: Ints) -> Floats:
        """The share of these seasons in which a team had each outcome."""
        chances: Floats = count_runs(self.outcomes[:, team] & seasons) / count_runs(seasons)
        return chances


def count_runs(seasons: Ints) -> Ints:
    """How many seasons each row of words holds."""
    counts: Ints = np.bitwise_count(seasons).sum(axis=-1)
    return counts


def sample_seasons(season: Season, contests: Sequence[Contest], runs: int) -> Sample:
    """Play about this many of a season's runs again, and keep each one. It has no what-if."""
    job = replace(season.job, runs=runs)

    def keep(number: int) -> tuple[Ints, Ints, Ints]:
        block = play_block(job, number)
        margins, flags = _margins(season, contests, block), job.tally_plan.flags(block.slots)
        return _packed(margins > 0), _packed(margins == 0), _packed(flags)

    with ThreadPoolExecutor(usable_cores()) as pool:
        kept = zip(*pool.map(keep, range(job.blocks)), strict=True)
    return Sample(contests, *(np.concatenate(each, -1) for each in kept))


def _margins(season: Season, contests: Sequence[Contest], block: PlayedBlock) -> Ints:
    """`[contest, run]`: the home side's margin. A tie is won by one."""
    competition = season.competition
    margins = np.empty((len(contests), block.slots.shape[1]), np.int16)
    for own, contest in zip(margins, contests, strict=True):
        if contest.is_tie:
            winners = block.slots[competition.bracket.tie_table["slot"][contest.number] + WINNER]
            own[:] = np.where(winners == competition.record.entrants.index(contest.home), 1, -1)
        else:
            np.subtract(block.scores.home[contest.number], block.scores.away[contest.number], own)
    return margins


def _packed(flags: Bools | Ints) -> Ints:
    """Runs that would not fill a last word are dropped."""
    whole = flags.shape[-1] // RUNS_IN_A_WORD * RUNS_IN_A_WORD
    return np.packbits(flags[..., :whole], axis=-1).view(np.uint64)
