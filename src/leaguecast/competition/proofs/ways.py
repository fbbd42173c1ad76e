"""Listing the ways in which some matches can prove a claim.

Each way must differ in some match from every counter-example. The shortest set of results that
does so is tried: either it is a way, or the search gives a new counter-example, and the sets that
this spoils are lengthened. That is Berge's method for minimal transversals.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from leaguecast.competition.proofs.race import Counter
from leaguecast.competition.proofs.run_in import AWAY, DRAW, HOME
from leaguecast.competition.proofs.search import Work
from leaguecast.numeric.arrays import Bools, Ints

Verdict = Literal["clinched", "eliminated"]
_MOST_CANDIDATES = 1000
_ROUND_STEPS = 100_000  # what it costs to take in one counter-example


class Need(NamedTuple):
    """One match must have one of some results: "home", "draw" or "away"."""

    row: int  # of the competition's fixtures
    results: frozenset[str]
    about: str  # the side to name


Way = tuple[Need, ...]


class Ways(NamedTuple):
    """The ways in which some matches can settle one outcome for one team, shortest first."""

    team: str
    outcome: str
    verdict: Verdict
    ways: tuple[Way, ...]
    complete: bool  # false if there may be others


class WayFinder:
    """Finds `ways[way, match, result]` within `possible[match, result]`.

    What it has learnt is kept, so a search that runs out of work can be taken up again.
    """

    def __init__(self, counter: Callable[[Bools, Work], Counter | None], possible: Bools) -> None:
        self._counter, self._possible, self._met = counter, possible, list[Counter]()
        self.ways = self._met_results = possible[np.newaxis][:0]
        self._is_whole = False

    @property
    def is_complete(self) -> bool:
        return self._is_whole and all(each.is_sure for each in self._met)

    def find_plain(self, work: Work) -> None:
        """All but the ways that turn on opponents' records, which can be very many."""
        is_whole = self._try_in_turn(work, roughly=True)
        if all(each.roughly is None for each in self._met):
            self._is_whole = is_whole
            return
        for way in self.ways:  # those records may yet make one of its results needless
            for match in np.flatnonzero((way != self._possible).any(axis=1)):
                shorter = way.copy()
                shorter[match] = self._possible[match]
                self._counter_to(shorter, work)

    def find_rest(self, work: Work) -> None:
        if any(each.roughly is not None for each in self._met):
            self._is_whole = self._try_in_turn(work, roughly=False)

    def _counter_to(self, results: Bools, work: Work) -> Counter | None:
        for earlier in np.flatnonzero(_meets(self._met_results, results)).tolist():
            return self._met[earlier]
        if (results <= self.ways).all(axis=(1, 2)).any():
            return None
        if found := self._counter(results, work):
            self._met.append(found)
            self._met_results = np.concatenate([self._met_results, found.results[np.newaxis]])
        else:
            self.ways = np.concatenate([self.ways, results[np.newaxis]])
        return found

    def _try_in_turn(self, work: Work, roughly: bool) -> bool:
        """Try the widest sets of results that avoid every counter-example. False if too many."""
        candidates, done, is_whole = self._possible[np.newaxis], self.ways[:0], True
        while len(candidates):
            found = self._counter_to(candidates[0], work)
            if found is None:
                done, candidates = np.concatenate([done, candidates[:1]]), candidates[1:]
                continue
            results = found.results
            if roughly and found.roughly is not None and _meets(candidates[0], found.roughly):
                results = found.roughly
            is_spoilt = _meets(candidates, results)
            kept, longer = candidates[~is_spoilt], _avoiding(candidates[is_spoilt], results)
            work.spend(_ROUND_STEPS + len(longer) * (len(kept) + len(done) + len(longer)))
            longer = longer[~_are_within(longer, np.concatenate([done, kept])).any(axis=1)]
            candidates = in_order(np.concatenate([kept, widest(longer)]), self._possible)
            is_whole &= len(candidates) <= _MOST_CANDIDATES
            candidates = candidates[:_MOST_CANDIDATES]
        return is_whole


def _meets(sets: Bools, results: Bools) -> Any:
    """Whether each set has one of these results in every match."""
    return _count(sets & results).all(axis=-1)


def _count(sets: Bools) -> Ints:
    """How many results each match has. NumPy's own sum is slow along so short an axis."""
    counts: Ints = sets.view(np.uint8)
    return counts[..., HOME] + counts[..., DRAW] + counts[..., AWAY]


def _avoiding(sets: Bools, results: Bools) -> Bools:
    """Each set of results, narrowed in each match in turn so as to have none of these."""
    which, match = np.nonzero(_count(sets & ~results))
    narrowed: Bools = sets[which]
    narrowed[np.arange(len(which)), match] &= ~results[match]
    return narrowed


def _are_within(sets: Bools, others: Bools) -> Bools:
    """`[set, other]`: whether the other has all of a set's results."""
    within = np.ones((len(sets), len(others)), bool)
    for own, theirs in zip(_as_words(sets), _as_words(others), strict=True):
        within &= (own[:, np.newaxis] & ~theirs) == 0
    return within


def _as_words(sets: Bools) -> Ints:
    """`[word, set]`, with a bit for each result of each match."""
    size = sets.shape[1] * sets.shape[2]
    bits = np.zeros((len(sets), -(-size // 64) * 64), bool)
    bits[:, :size] = sets.reshape(len(sets), size)
    return np.packbits(bits, axis=1).view(np.uint64).T


def widest(sets: Bools) -> Bools:
    """The sets of results that are within no other. Of those that are the same, the first."""
    within = _are_within(sets, sets)
    is_same_or_later = within.T & ~np.tri(len(sets), k=-1, dtype=bool)
    kept: Bools = sets[~(within & ~is_same_or_later).any(axis=1)]
    return kept


def in_order(sets: Bools, possible: Bools, is_own: Bools | bool = False) -> Bools:
    """By fewest matches needed, then fewest draws, then the team's own matches, then width."""
    is_needed = _count(sets != possible) > 0
    draws = (is_needed & sets[..., DRAW] & (_count(sets) == 1)).sum(axis=1)
    keys = (is_needed.sum(axis=1), draws, -(is_needed & is_own).sum(axis=1), -sets.sum(axis=(1, 2)))
    ordered: Bools = sets[np.lexsort(keys[::-1])]
    return ordered
