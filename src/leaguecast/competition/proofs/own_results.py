"""Claims that a team's own results settle: a knockout tie, and winning every match."""

from typing import NamedTuple

import numpy as np

from leaguecast.competition.bracket import knockout
from leaguecast.competition.bracket.knockout import LISTED, GameScores
from leaguecast.competition.proofs.race import Counter
from leaguecast.competition.proofs.run_in import AWAY, DRAW, HOME, RunIn
from leaguecast.competition.proofs.search import Work
from leaguecast.competition.season import Competition
from leaguecast.competition.table.slots import FIRST, SECOND, WINNER
from leaguecast.numeric.arrays import Bools

_MANY = 5000  # more than any real score, and small enough to add up
# The scores that suit a side best, given a result. A guest likes a high score, for away goals.
_FOR_THE_HOST = {HOME: (2 * _MANY, 0), DRAW: (0, 0), AWAY: (0, 1)}
_FOR_THE_GUEST = {AWAY: (0, 2 * _MANY), DRAW: (_MANY, _MANY), HOME: (_MANY + 1, _MANY)}
_DECIDING_STEPS = 100_000


class GoesThrough(NamedTuple):
    """The claim that one side, FIRST or SECOND, wins a tie whose sides are known."""

    tie: int
    side: int


class Sweeps(NamedTuple):
    """The claim that a team which has won every match so far wins the rest, or else does not."""

    team: int
    wins_all: bool


class UntracedRace:
    def counter(self, results: Bools, free: Bools, work: Work) -> Counter | None:
        return Counter(np.ones_like(results), is_sure=False)


class SweepRace:
    def __init__(self, run_in: RunIn, claim: Sweeps) -> None:
        self.claim, (self.matches, self.wins) = claim, run_in.wins_of(claim.team, 0)

    def counter(self, results: Bools, free: Bools, work: Work) -> Counter | None:
        """As `Race.counter`."""
        against, own = np.ones_like(results), results[self.matches]
        if not self.claim.wins_all:
            against[self.matches] = self.wins
            return Counter(against, True) if (own & self.wins).any(axis=1).all() else None
        for slip in np.flatnonzero((own & ~self.wins).any(axis=1)):
            against[self.matches[slip]] = ~self.wins[slip]
            return Counter(against, True)
        return None


class TieRace:
    """The bracket's own code decides the tie, with everything going the other side's way."""

    def __init__(self, season: Competition, claim: GoesThrough) -> None:
        assert season.final_table
        self.season, self.claim = season, claim
        self.seeding = season.bracket.seeding(season.final_table.repeated(2))

    def counter(self, results: Bools, free: Bools, work: Work) -> Counter | None:
        """As `Race.counter`. The matches are the season's `known_rows`."""
        work.spend(_DECIDING_STEPS)
        season, plan, (tie, side) = self.season, self.season.knockout.plan, self.claim
        games = np.flatnonzero(plan.games["tie"] == tie).astype(np.int32)
        scores, worse = np.zeros((2, len(games), 2), np.int16), np.ones_like(results)
        host_is_helped = plan.games["second_hosts"][games] != side
        for index, game in enumerate(plan.games[games]):
            liked = _FOR_THE_HOST if host_is_helped[index] else _FOR_THE_GUEST
            order, best = list(liked), 0
            if game["state"] == LISTED:
                match = season.known_rows.index(game["row"])
                best = int(results[match, order].argmax())
                worse[match, order[best + 1 :]] = False
            scores[0, index], scores[1, index] = liked[order[best]]
        chances = np.repeat(host_is_helped[:, np.newaxis], 2, axis=1).astype(np.float32)
        no_keys = np.zeros(2, np.uint32), np.zeros(len(games), np.uint32)
        first_slot = plan.ties[tie]["slot"]
        slots = np.zeros((season.bracket.slots, 2), np.int16)
        slots[first_slot + FIRST], slots[first_slot + SECOND] = plan.sides[tie]
        tally = np.zeros((len(plan.ties), 2, 2), np.int16)
        played = GameScores(scores[0], scores[1], chances, *no_keys)
        knockout.decide(plan, games, self.seeding, slots, tally, played)
        goes_through = slots[first_slot + WINNER, 0] == plan.sides[tie, side]
        return None if goes_through else Counter(worse, True)
