"""Splitting teams that are level, criterion by criterion and one run at a time."""

from typing import Any, NamedTuple

import numpy as np

from leaguecast.competition.table.ordering import ALWAYS, EACH_PLACE, HEAD_TO_HEAD, Ordering
from leaguecast.competition.table.tie_breaks import BlockTotals, Level, measure, places_of, u64
from leaguecast.competition.table.totals import fill
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.jit import inline, kernel
from leaguecast.numeric.simd import bits


class Lots(NamedTuple):
    """Random keys for drawing lots. With none, a lot goes by the alphabet."""

    runs: Ints
    teams: Ints
    reversing: int  # the alphabet is reversed in the runs whose number has this bit


class Placings(NamedTuple):
    """One table in every run. Places count from 0."""

    places: Ints  # [team, run]
    order: Ints  # [place, run]: the team there
    split_by: Ints  # [place]: the criterion that parts it from the next, in a block of one run


class _Tied(NamedTuple):
    """The places from `first` to before `end` are level, as far as the criteria before this one."""

    first: int
    end: int
    criterion: int
    table_first: int  # the places of their head-to-head mini-table
    table_end: int
    waiting_end: int  # under EACH_PLACE, the end of the teams that start again afterwards


class _Room(NamedTuple):
    """Working space for one run. `order`, `sharing` and `values` are by place."""

    order: Ints
    sharing: Ints  # how many teams have the place, by their keys
    shared: Ints  # a list of the places that several have
    values: Floats
    jobs: Ints  # [job, field]


@kernel
def split_ties(
    ordering: Ordering,
    packed: int,
    has_ties: Ints,
    block: BlockTotals,
    structure: Any,
    lots: Lots,
    placings: Placings,
) -> None:
    """Finish the runs that have equal keys, from the criteria after those that were `packed`."""
    teams = len(placings.places)
    jobs = np.empty((teams + 1, len(_Tied(0, 0, 0, 0, 0, 0))), np.int64)
    order, counts = np.empty(teams, np.uint32), np.empty((2, teams), np.int64)
    room = _Room(order, counts[0], counts[1], np.empty(teams), jobs)
    _split_runs(ordering, packed, has_ties, block, structure, lots, placings, room)


@inline
def _split_runs(
    ordering: Ordering,
    packed: int,
    has_ties: Ints,
    block: BlockTotals,
    structure: Any,
    lots: Lots,
    placings: Placings,
    room: _Room,
) -> None:
    for run in range(len(has_ties)):
        if not has_ties[run]:
            continue
        for tie in range(_list_ties(placings.places, run, room)):
            first = room.shared[tie]
            tied = _afresh(first, first + room.sharing[u64(first)], packed)
            _split_tie(ordering, tied, run, block, structure, lots, placings.split_by, room)
            for place in range(u64(tied.first), u64(tied.end)):
                placings.places[room.order[place], u64(run)] = place
                placings.order[place, u64(run)] = room.order[place]


@inline
def _list_ties(places: Ints, run: int, room: _Room) -> int:
    """Fill `room.order` and `room.sharing`, and count the places listed in `room.shared`."""
    order, sharing, shared, _, _ = room
    fill(sharing, 0)
    ties = 0
    for team in range(len(places)):
        place = np.uint16(places[team, u64(run)])
        before = sharing[place]
        order[u64(place + before)], sharing[place] = team, before + 1
        shared[u64(ties)] = place  # always written and seldom kept: no branch to mispredict
        ties += before == 1
    return ties


@inline
def _split_tie(
    ordering: Ordering,
    job: _Tied,
    run: int,
    block: BlockTotals,
    structure: Any,
    lots: Lots,
    split_by: Ints,
    room: _Room,
) -> None:
    """Put one run's level teams in order. Teams that a split leaves level wait in `room.jobs`."""
    order, _, _, values, jobs = room
    waiting = 0
    while True:
        job = _next_split(ordering, job, order, run, values, block, structure, lots)
        _sort(order, values, job.first, job.end)
        if ordering.restart == EACH_PLACE and job.criterion >= ordering.absolute:
            waiting = _keep_the_best(ordering, job, values, jobs, waiting, split_by)
        else:
            waiting = _queue_parts(ordering, job, values, jobs, waiting, split_by)
        if not waiting:
            return
        waiting -= 1
        row = jobs[u64(waiting)]
        job = _Tied(row[0], row[1], row[2], row[3], row[4], row[5])


@inline
def _afresh(first: int, end: int, criterion: Any) -> _Tied:
    return _Tied(first, end, criterion, first, end, end)


@inline
def _queue(jobs: Ints, waiting: int, job: _Tied) -> int:
    """Every job is written, but kept only if it has several teams: no branch to mispredict."""
    row = jobs[u64(waiting)]
    row[0], row[1], row[2], row[3], row[4], row[5] = job
    return waiting + (job.end - job.first > 1)


@inline
def _next_split(
    ordering: Ordering,
    job: _Tied,
    order: Ints,
    run: int,
    values: Floats,
    block: BlockTotals,
    structure: Any,
    lots: Lots,
) -> _Tied:
    """Go on to the first criterion that parts any of the teams, and leave its `values[place]`."""
    first, end, table_first, table_end = job.first, job.end, job.table_first, job.table_end
    for index in range(job.criterion, len(ordering.criteria)):
        criterion = ordering.criteria[u64(index)]
        if not criterion.is_head_to_head:
            table_first, table_end = first, end
        level = Level(order, table_first, table_end, u64(run))
        if _applies(ordering, criterion, level, block):
            measure(criterion, level, block, structure, values)
            splits = False
            for place in range(first, end):
                splits |= values[u64(place)] != values[u64(first)]
            if splits:
                return _Tied(first, end, index, table_first, table_end, job.waiting_end)
        repeats = ordering.restart == HEAD_TO_HEAD and criterion.repeat_from >= 0
        if repeats and end - first < table_end - table_first:
            values[first:end] = 0
            return _Tied(first, end, index, table_first, table_end, job.waiting_end)
    alphabet = 1.0 if run & lots.reversing else -1.0
    for place in range(first, end):
        team = order[u64(place)]
        luck = bits(lots.runs[run], lots.teams[team]) if len(lots.teams) else 0
        values[u64(place)] = float(luck) + alphabet * team / len(order)
    return _Tied(first, end, len(ordering.criteria), first, end, job.waiting_end)


@inline
def _applies(ordering: Ordering, criterion: Any, level: Level, block: BlockTotals) -> bool:
    if not criterion.fewest_level <= level.end - level.first <= criterion.most_level:
        return False
    if not (criterion.is_head_to_head and ordering.meetings_needed):
        return True
    for place in places_of(level):
        for earlier in range(u64(level.first), place):
            one, other = level.order[place], level.order[earlier]
            if block.ledger.meetings[one, other] < ordering.meetings_needed:
                return False
    return True


@inline
def _sort(order: Ints, values: Floats, first: int, end: int) -> None:
    for start in range(first + 1, end):
        team, value, place = order[u64(start)], values[u64(start)], start
        while place > first and value > values[u64(place - 1)]:
            order[u64(place)], values[u64(place)] = order[u64(place - 1)], values[u64(place - 1)]
            place -= 1
        order[u64(place)], values[u64(place)] = team, value


@inline
def _queue_parts(
    ordering: Ordering, job: _Tied, values: Floats, jobs: Ints, waiting: int, split_by: Ints
) -> int:
    """Queue each run of equal values, at the criterion that the rules send it to."""
    first = job.first
    for end in range(job.first + 1, job.end + 1):
        if end < job.end:
            if values[u64(end)] == values[u64(first)]:
                continue
            split_by[u64(end - 1)] = job.criterion
        waiting = _queue(jobs, waiting, _following(ordering, job, first, end))
        first = end
    return waiting


@inline
def _following(ordering: Ordering, job: _Tied, first: int, end: int) -> _Tied:
    following = job.criterion + 1
    if end - first == 1:
        return _afresh(first, end, following)
    if ordering.restart == ALWAYS:
        return _afresh(first, end, min(following, ordering.absolute))
    criterion = ordering.criteria[u64(job.criterion)]
    if not criterion.is_head_to_head:
        return _afresh(first, end, following)
    if ordering.restart == HEAD_TO_HEAD and criterion.repeat_from >= 0:
        return _afresh(first, end, np.int64(criterion.repeat_from))
    return _Tied(first, end, following, job.table_first, job.table_end, end)


@inline
def _keep_the_best(
    ordering: Ordering, job: _Tied, values: Floats, jobs: Ints, waiting: int, split_by: Ints
) -> int:
    """Start again with the teams that have the best value or, once one is left, with the rest."""
    first, end = job.first, job.first + 1
    while values[u64(end)] == values[u64(first)]:
        end += 1
    if end - first == 1:
        split_by[u64(first)] = job.criterion
        waiting = _queue(jobs, waiting, _afresh(end, job.waiting_end, ordering.absolute))
    return _queue(jobs, waiting, _Tied(first, end, ordering.absolute, first, end, job.waiting_end))
