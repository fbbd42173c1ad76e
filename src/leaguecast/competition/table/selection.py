"""Choosing teams from several slots: by their records, by a look-up table or by a draw."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from leaguecast.competition.table.totals import fill
from leaguecast.errors import LeaguecastError
from leaguecast.numeric.arrays import Bools, Ints
from leaguecast.numeric.jit import inline, kernel
from leaguecast.numeric.simd import bits, keys, u32

_MOST_STEPS = 1_000_000  # of the search for a draw that fits


class Placing(StrEnum):
    RANKED = "ranked"
    SEEDED = "seeded"
    DRAWN = "drawn"


class _Hat(NamedTuple):
    """What a draw must respect."""

    allowed: Bools  # [number, source]
    lookup: Ints  # [set of sources as bits, number]
    pinned: Bools  # [number]: the real draw has filled it, whatever else is allowed
    open_to: Bools  # [number, entrant], as far as the real draw says
    group: Ints  # [entrant]
    opposing_group: Ints  # [number, run], or no rows if any opponent will do


@dataclass(frozen=True, eq=False)
class Selector:
    """Fills the `outputs` slots with the best of the `sources`, as `table` ranks them."""

    where: str
    sources: Ints
    outputs: range
    table: int
    placing: Placing
    against: Ints
    allowed: Bools
    lookup: Ints
    depth: int
    drop_last: int

    def best(self, places: Ints, slots: Ints) -> tuple[Ints, Ints]:
        """`[rank, run]`: the chosen sources by index, and their teams, best first."""
        sources, teams = _best_first(places[self.table], slots, self.sources)
        return sources[: len(self.outputs)], teams[: len(self.outputs)]

    def fill(self, places: Ints, slots: Ints, seeds: Ints | None = None) -> None:
        """Place the chosen teams, where no draw is needed. `seeds` are the places that host."""
        sources, teams = self.best(places, slots)
        if self.drop_last and seeds is not None:
            is_last = sources == len(self.sources) - 1
            _drop(is_last, self.drop_last, teams, places[self.table], seeds[self.table])
        outputs = slots[self.outputs.start : self.outputs.stop]
        if self.placing == Placing.SEEDED:
            opponents, _ = _best_first(places[self.table], slots, self.against)
            np.put_along_axis(outputs, opponents, teams[::-1], axis=0)
        else:
            outputs[:] = teams

    def draw(
        self, places: Ints, slots: Ints, pins: Ints, group: Ints, rng: np.random.Generator
    ) -> None:
        """Place the chosen teams by the look-up table, or else at random."""
        against = self.against if group.any() else self.against[:0]
        is_given = pins[:, np.newaxis] == np.arange(len(group))
        open_to = np.where(pins[:, np.newaxis] < 0, ~is_given.any(axis=0), is_given)
        hat = _Hat(self.allowed, self.lookup, pins >= 0, open_to, group, group[slots[against]])
        outputs = slots[self.outputs.start : self.outputs.stop]
        random_keys = keys(rng, slots.shape[1]), keys(rng, len(outputs))
        if not _draw(hat, *self.best(places, slots), *random_keys, outputs):
            raise LeaguecastError(
                f"{self.where}: for some of the teams that could be taken, no draw fits "
                "'allowed' and 'against'. Allow more groups."
            )


@inline
def place_of(places: Ints, entrant: Any, run: int) -> Any:
    """An entrant's place in `places[team, run]`. Outsiders come after every team."""
    return places[np.uint32(entrant), run] if entrant < len(places) else entrant


@kernel
def _best_first(places: Ints, slots: Ints, among: Ints) -> tuple[Ints, Ints]:
    count, runs = len(among), slots.shape[1]
    own, above = np.empty((count, runs), np.int16), np.empty(runs, np.int16)
    indices, teams = np.empty((count, runs), np.int16), np.empty((count, runs), np.int16)
    for index, slot in enumerate(among):
        for run in range(runs):
            own[index, run] = place_of(places, slots[slot, run], run)
    for index, slot in enumerate(among):
        above.fill(0)
        for rival in range(count):
            listed_earlier = np.int16(rival < index)  # which settles it if one team is in both
            for run in range(runs):
                above[run] += own[rival, run] < own[index, run] + listed_earlier
        for run in range(runs):
            indices[np.uint32(above[run]), run] = index
            teams[np.uint32(above[run]), run] = slots[slot, run]
    return indices, teams


@kernel
def _drop(marked: Bools, steps: int, teams: Ints, places: Ints, seeds: Ints) -> None:
    """Move each run's marked team down `teams[rank, run]`. Those that it passes move up a seed."""
    for rank in range(len(teams)):
        for run in range(teams.shape[1]):
            if not marked[rank, run]:
                continue
            dropped, end = teams[rank, run], min(rank + steps, len(teams) - 1)
            vacant = places[dropped, run]
            for above in range(rank, end):
                passed = teams[above, run] = teams[above + 1, run]
                seeds[passed, run], vacant = vacant, places[passed, run]
            teams[end, run], seeds[dropped, run] = dropped, vacant


@kernel
def _draw(
    hat: _Hat, sources: Ints, teams: Ints, run_keys: Ints, draw_keys: Ints, outputs: Ints
) -> bool:
    """Shuffle each run's teams, then give each number the first that fits. False if none does."""
    count = len(outputs)
    balls, options = np.empty(count, np.uint32), np.empty((count, count + 1), np.uint32)
    tried, used = np.empty(count + 1, np.uint32), np.empty(count + 1, np.bool_)
    for run in range(len(run_keys)):
        if look_up(hat.lookup, sources, teams, run, outputs):
            continue
        for ball in range(count):
            other = np.uint64(np.int64(bits(run_keys[run], draw_keys[ball])) * (ball + 1) >> 32)
            balls[ball] = balls[other]
            balls[other] = ball
        _list_options(hat, sources, teams, run, balls, options)
        if not _first_fit(options, tried, used):
            return False
        for number in range(count):
            outputs[number, run] = teams[options[number, tried[number]], run]
    return True


@inline
def _list_options(
    hat: _Hat, sources: Ints, teams: Ints, run: int, balls: Ints, options: Ints
) -> None:
    """List the balls that each number may take, in order. A ball past the last ends each list."""
    for number in range(len(balls)):
        opposing = hat.opposing_group[number, run] if len(hat.opposing_group) else -1
        own, kept = options[number], 0
        for ball in balls:
            source, team = u32(sources[ball, run]), u32(teams[ball, run])
            is_allowed = hat.allowed[number, source] & (hat.group[team] != opposing)
            own[u32(kept)] = ball
            kept += hat.open_to[number, team] & (is_allowed | hat.pinned[number])
        own[u32(kept)] = len(balls)


@inline
def _first_fit(options: Ints, tried: Ints, used: Bools) -> bool:
    """Leave each number at the first of its options that lets the later ones have a ball too."""
    count, number, tried[0] = len(options), 0, 0
    fill(used, False)
    for _ in range(_MOST_STEPS):
        at = tried[u32(number)]
        while used[options[u32(number), at]]:
            at = u32(at + 1)
        ball = options[u32(number), at]
        if ball < count:
            tried[u32(number)], used[ball] = at, True
            number += 1
            tried[u32(number)] = 0
            if number == count:
                return True
        elif number:  # nothing fits, so take back the one before
            number -= 1
            used[options[u32(number), tried[u32(number)]]] = False
            tried[u32(number)] += 1
        else:
            break
    return False


@inline
def look_up(lookup: Ints, sources: Ints, teams: Ints, run: int, outputs: Ints) -> bool:
    """Place one run's teams in `outputs`, if the table has an order for their set of sources."""
    chosen = 0
    for rank in range(len(sources) if len(lookup) else 0):
        chosen |= 1 << int(sources[rank, run])
    if not len(lookup) or lookup[chosen, 0] < 0:
        return False
    for number in range(len(outputs)):
        for rank in range(len(sources)):
            if sources[rank, run] == lookup[chosen, number]:
                outputs[number, run] = teams[rank, run]
    return True
