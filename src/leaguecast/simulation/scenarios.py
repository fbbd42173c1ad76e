"""Each team's chances after a run of results, counted in a sample of single simulated seasons.

The seasons are packed one to a bit, so that the site's picker can count them too.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from leaguecast.competition.table.slots import WINNER
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.simulation.blocks import play_block
from leaguecast.simulation.forced import AWAY_WIN, DRAW, HOME_WIN, Forced
from leaguecast.simulation.season import Season
from leaguecast.simulation.simulate import simulate_given
from leaguecast.simulation.tallies import PlayedBlock
from leaguecast.simulation.workers import usable_cores

RUNS_IN_A_WORD = 64
LIKELY_DRAW = 0.04  # the chance from which a draw is worth showing as a result
Winners = dict[int, str | None]  # by place in a sample's contests. A draw has none
# What never happens in this many seasons has under one chance in a hundred, 19 times in 20.
FEWEST_RUNS = 300
LONGEST_RUN = 12  # matches. To win or lose more in a row is too unlikely to be worth a figure
_WANTED_RUNS = 1000  # which give a chance to within three points, and most far more closely
_RARE_RUNS = 650  # with more than this in the sample, a what-if would be little better
_NEXT = {"win next": 1, "win next 2": 2, "win next 3": 3}
# As `what_if` would word them, but for those of a knockout tie of several matches.
SCENARIOS = (*_NEXT, "win out", "win tie", "draw next", "lose next", "lose out", "lose tie")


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


class Scenario(NamedTuple):
    """A run of results for one team, and its chances after them."""

    team: str
    name: str  # one of SCENARIOS
    winners: Winners
    chance: float  # of the results themselves
    runs: float  # how many seasons, or seasons' worth, the chances rest on
    chances: dict[str, float]  # by outcome


def scenarios(season: Season, sample: Sample) -> list[Scenario]:
    """Every team's scenarios, less any that rest on too few seasons.

    One that is common is counted in the sample. A rare one is simulated as a what-if, and those
    together take no more runs than the season did.
    """
    counted = [
        _counted(season, sample, team, name, winners)
        for team in season.teams
        for name, winners in _runs_of_results(season, sample, team).items()
    ]
    rare = sum(each.runs < _RARE_RUNS for each in counted)
    runs = min(_WANTED_RUNS, season.runs // max(rare, 1))
    can_simulate = runs > FEWEST_RUNS
    best = [
        _simulated(season, sample, each, runs) if can_simulate and each.runs < _RARE_RUNS else each
        for each in counted
    ]
    return [each for each in best if each.runs >= FEWEST_RUNS]


def _runs_of_results(season: Season, sample: Sample, team: str) -> dict[str, Winners]:
    """By scenario, who wins each contest."""
    opponents = {
        index: contest.away if contest.home == team else contest.home
        for index, contest in enumerate(sample.contests)
        if team in (contest.home, contest.away)
    }
    wins, losses = [(index, team) for index in opponents], list(opponents.items())
    if not opponents:
        return {}
    first = sample.contests[min(opponents)]
    if first.is_tie and season.competition.bracket.ties[first.number].games > 1:
        return {"win tie": dict(wins[:1]), "lose tie": dict(losses[:1])}
    results: dict[str, Winners] = {
        name: dict(wins[:count]) for name, count in _NEXT.items() if count <= len(wins)
    }
    if count_runs(sample.draws[min(opponents)]) >= LIKELY_DRAW * sample.runs:
        results["draw next"] = {min(opponents): None}
    results["lose next"] = dict(losses[:1])
    if 1 < len(opponents) <= LONGEST_RUN:
        results |= {"win out": dict(wins), "lose out": dict(losses)}
    return {name: results[name] for name in SCENARIOS if name in results}


def _counted(season: Season, sample: Sample, team: str, name: str, winners: Winners) -> Scenario:
    seasons = sample.won_by(winners)
    runs = int(count_runs(seasons))
    shares = sample.chances(season.teams.index(team), seasons).tolist() if runs else []
    chances = dict(zip(season.labels, shares, strict=False))
    return Scenario(team, name, winners, runs / sample.runs, runs, chances)


def _simulated(season: Season, sample: Sample, rough: Scenario, runs: int) -> Scenario:
    forced = {}
    for index, winner in rough.winners.items():
        contest = sample.contests[index]
        if contest.is_tie:
            return rough
        result = {contest.home: HOME_WIN, None: DRAW, contest.away: AWAY_WIN}[winner]
        forced[contest.number] = Forced(result, None, f"{rough.team} {rough.name}")
    given = simulate_given(season, forced, runs)
    if not given.scenario_chance > 0 or given.effective_runs < rough.runs:
        return rough
    shares = given.tallies.outcomes[0, :, season.teams.index(rough.team)] / given.tallies.weight[0]
    chances = dict(zip(season.labels, shares.clip(0, 1).tolist(), strict=True))
    return rough._replace(chance=given.scenario_chance, runs=given.effective_runs, chances=chances)
