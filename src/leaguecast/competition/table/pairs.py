"""Each team's points and wins against each rival, for leagues whose ties are many."""

from typing import NamedTuple

import numpy as np

from leaguecast.competition.table.totals import POINTS, WINS, Ledger, Scorelines, plain_points
from leaguecast.numeric.arrays import Ints
from leaguecast.numeric.jit import kernel

NO_PAIR = 0  # the number that stands for any two teams that never meet


class Pairs(NamedTuple):
    """A number for each team and rival that meet, in order of team."""

    numbers: Ints  # [team, rival]
    starts: Ints  # [team]: its first pair
    rivals: Ints  # [pair]
    meetings: Ints  # [pair]
    teams: Ints  # every team's number, in order

    @classmethod
    def of(cls, ledger: Ledger) -> "Pairs":
        meetings = ledger.meetings
        teams, rivals = np.nonzero(meetings)
        numbers = np.full(meetings.shape, NO_PAIR, np.uint32)
        numbers[teams, rivals] = 1 + np.arange(len(teams))
        starts = 1 + np.searchsorted(teams, np.arange(len(meetings) + 1))
        return cls(
            numbers,
            starts.astype(np.uint64),
            np.append(0, rivals).astype(np.uint32),
            np.append(0, meetings[teams, rivals]),
            np.arange(len(meetings), dtype=np.uint32),
        )


@kernel
def add_up_pairs(pairs: Pairs, ledger: Ledger, scores: Scorelines, totals: Ints) -> None:
    """Fill `totals[POINTS or WINS, pair, run]`, where a result's points depend on nothing else."""
    totals[:, NO_PAIR] = 0
    teams = len(pairs.numbers)
    for team in range(teams):
        for rival in range(teams):
            pair, earlier = pairs.numbers[team, rival], ledger.pairs[team, rival]
            if pair == NO_PAIR:
                continue
            points, wins = totals[POINTS, pair], totals[WINS, pair]
            points.fill(earlier[0, POINTS] + earlier[1, POINTS])
            wins.fill(earlier[0, WINS] + earlier[1, WINS])
            first, end = ledger.pair_entries[team, rival]
            for match in ledger.team_matches[first:end]:
                ours, theirs = scores.home[match], scores.away[match]
                if ledger.sides[1, match] == team:
                    ours, theirs = theirs, ours
                for run in range(len(points)):
                    points[run] += plain_points(ledger.awards, ours[run], theirs[run])
                    wins[run] += ours[run] > theirs[run]
