"""What the rarer tie-breaks need to know of a league, added up for each block of runs."""

from collections import Counter
from itertools import takewhile

import numpy as np

from leaguecast.competition.record.results import WON
from leaguecast.competition.table.pairs import Pairs, add_up_pairs
from leaguecast.competition.table.tables import Tables
from leaguecast.competition.table.tie_breaks import CONFERENCE, DIVISION, Structure
from leaguecast.competition.table.totals import Books, Ledger, Scorelines
from leaguecast.leagues.criteria import LEVELS, Scope, Statistic
from leaguecast.numeric.arrays import Bools, Floats, Ints


class StructureMaker:
    """Makes each block's `Structure`, from the first phase. `ledgers` has one for each phase."""

    def __init__(
        self, tables: Tables, books: Books, ledgers: list[Ledger], common_games_needed: int
    ) -> None:
        self.division_table, self.common_games_needed = tables.first_phase[0], common_games_needed
        self.member_of = np.stack([tables.group] * len(LEVELS))
        for index, level in ((DIVISION, "divisions"), (CONFERENCE, "conferences")):
            if level in tables.levels:
                self.member_of[index] = np.asarray(tables[tables.levels[level]].group)
        shares_level = self.member_of[:, :, np.newaxis] == self.member_of[:, np.newaxis]
        is_neighbour = shares_level & np.any([ledger.meetings for ledger in ledgers], axis=0)
        self.neighbours = np.argsort(~is_neighbour, axis=2, kind="stable").astype(np.uint32)
        self.neighbour_counts = is_neighbour.sum(axis=2)
        self.ledger = self.balanced = ledgers[0]
        if any(step.scope == Scope.BALANCED_HEAD_TO_HEAD for each in tables for step in each.order):
            self.balanced = books.ledger(0, 0, among=~_odd_matches(books.sides))
        lateness = _lateness(books.sides, self.member_of[CONFERENCE])
        played, results = len(books.results.phase), books.results
        self.lateness = lateness[:, played:].copy()
        won = lateness[:, :played].T * (results.result == WON)
        self.late_wins = np.bincount(results.teams.ravel(), won.ravel(), books.teams).astype(float)
        self.pairs = [Pairs.of(ledger) for ledger in ledgers]
        self.pairs_kept = len(self.pairs[0].rivals) if _adds_up_pairs(tables, self.ledger) else 0

    def block(self, scores: Scorelines, places: Ints) -> Structure:
        _, teams, runs = places.shape
        pair_totals = np.empty((2 if self.pairs_kept else 0, self.pairs_kept, runs), np.int16)
        if self.pairs_kept:
            add_up_pairs(self.pairs[0], self.ledger, scores, pair_totals)
        return Structure(
            self.member_of,
            self.neighbours,
            self.neighbour_counts,
            places[self.division_table],
            self.balanced,
            self.pairs[0],
            pair_totals,
            self.lateness,
            self.late_wins,
            self.common_games_needed,
            np.empty(teams, np.uint32),
        )

    def in_phase(self, structure: Structure, phase: int) -> Structure:
        """A block's structure, for a later phase's matches."""
        return structure._replace(pairs=self.pairs[phase], pair_totals=structure.pair_totals[:0])


def _adds_up_pairs(tables: Tables, ledger: Ledger) -> bool:
    """Whether ties are many, and each pair's points are plain and fit in 16 bits."""
    awards = ledger.awards
    leading = takewhile(lambda step: step.is_absolute, tables[tables.shown].order)
    on_results = (Statistic.POINTS, Statistic.WINS, Statistic.DIVISION_WINNER)
    most = ledger.meetings.max() * max(abs(each) for each in awards[:4])
    is_plain = not (awards.depend_on_overtime() or awards.have_bonuses()) and most < 2**15
    return bool(is_plain) and all(step.statistic in on_results for step in leading)


def _lateness(sides: Ints, conference: Ints) -> Floats:
    """`[home or away, match]`: 1 in the last half of a side's conference matches.

    Each earlier one has half the weight of the next, so it only splits what the later ones do not.
    """
    weights, is_within = np.zeros(sides.shape), np.equal(*conference[sides])
    for team in range(len(conference)):
        match, side = np.nonzero((sides == team).T & is_within[:, np.newaxis])
        weights[side, match] = 0.5 ** (len(match) // 2 - np.arange(len(match))).clip(0)
    return weights


def _odd_matches(sides: Ints) -> Bools:
    """Of each pair that one side hosts more often, the first matches at that ground."""
    pairs = [(home, away) for home, away in sides.T.tolist()]
    hosted = Counter(pairs)
    odd = np.zeros(len(pairs), bool)
    for match, (home, away) in enumerate(pairs):
        if hosted[home, away] > hosted[away, home]:
            odd[match] = True
            hosted[home, away] -= 1
    return odd
