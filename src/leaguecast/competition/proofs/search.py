"""A search for endings of the remaining matches that give some gaps the signs that are wanted.

A gap is a sum to which each match's ending adds something, such as a rival's points less a
team's. The search is depth-first: it chooses each gap's sign, and then the endings. It knows no
rules. Its work is counted in steps, not timed, so that it always gives up at the same point.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from leaguecast.numeric.arrays import Bools, Ints
from leaguecast.numeric.jit import inline, kernel

# What may be asked of a gap. The first three count towards a `Goal`.
POSITIVE, NOT_NEGATIVE, ZERO, NEGATIVE, ANY = range(5)
SIGNS = 5
ONE_SIGN = np.eye(SIGNS, dtype=bool)  # for each sign, the mask that allows only it
_FAR = 2**60
_LOWEST = np.array([1, 0, 0, -_FAR, -_FAR])
_HIGHEST = np.array([_FAR, _FAR, 0, -1, _FAR])
_CALL_STEPS = 20_000  # what it costs to set a search up
_LONGEST_SEARCH = 50_000_000  # steps. One that takes longer seldom ends at all
_FIRST_SHARES = 50
_FIRST_BATCH, BATCH_GROWTH = 2, 8


class OutOfWork(Exception):
    """A question has had its share of work, and stays open."""


class Work:
    """The steps that one question has left."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OutOfWork


def share_work(jobs: Sequence[Callable[[Work], None]], steps: int) -> None:
    """Give each job a little work, and then more to those that run out, until it is all used."""
    waiting, share = list(jobs), steps // max(_FIRST_SHARES, len(jobs))
    while waiting:
        unfinished = []
        for job in waiting:
            work = Work(share)
            try:
                job(work)
            except OutOfWork:
                unfinished.append(job)
            steps -= share - work.steps
        more = min(4 * share, steps // max(len(unfinished), 1))
        waiting, share = unfinished if 2 * more > share else [], more


class Gaps(NamedTuple):
    """Each gap's value so far, and an entry for each match and gap that the match can change."""

    so_far: Ints  # [gap]
    starts: Ints  # [match]: its first entry
    gap: Ints  # [entry]
    gains: Ints  # [entry, ending]


class Goal(NamedTuple):
    """How many of the leading gaps, which are one for each rival, must count.

    A team is above the line if fewer than `safe` of its `own` group are ahead of it. Failing that,
    each group's next `contenders[group]` teams compete, and it must be one of the best `take`.
    """

    group: Ints  # [rival]
    contenders: Ints  # [group]
    own: int
    safe: int
    take: int
    above: bool  # the search is for a finish above the line, so a gap counts if the team leads


class _State(NamedTuple):
    """The choices are the gaps' signs, and then the matches' endings."""

    dropped: Ints  # [choice, option]: the depth at which it was ruled out, or 0
    least: Ints  # [gap]: what it can still come to
    most: Ints
    lowest: Ints  # [gap]: what its sign allows
    highest: Ints
    ahead: Ints  # [group]: working space
    failures: Ints  # [choice]: how often it has failed. The most troublesome is made first


def solutions(
    gaps: Gaps, goal: Goal, signs: Bools, allowed: Bools, told_apart: Bools, work: Work
) -> Iterator[Ints]:
    """Batches of `[solution, choice]`, from `signs[gap, sign]` and `allowed[match, ending]`.

    There is one solution for each way of choosing the signs, and the endings of the matches that
    are `told_apart`. If a gap may have `ANY` sign, there is only one in all.
    """
    is_distinct = np.append(np.ones(len(signs), bool), told_apart)
    done, room = 0, 1 if signs[:, ANY].any() else _FIRST_BATCH
    while True:
        dropped = np.ones((len(is_distinct), max(SIGNS, allowed.shape[1])), np.int64)
        dropped[: len(signs), :SIGNS] = ~signs
        dropped[len(signs) :, : allowed.shape[1]] = ~allowed
        found = np.empty((room, len(dropped)), np.int64)
        limit = min(work.steps, _LONGEST_SEARCH)
        count, steps = _search(gaps, goal, dropped, is_distinct, limit, found)
        work.spend(steps + _CALL_STEPS)
        if steps > limit:
            raise OutOfWork
        if count > done:
            yield found[done:count]
        if count < room or room == 1:
            return
        done, room = count, room * BATCH_GROWTH


@kernel
def _search(
    gaps: Gaps, goal: Goal, dropped: Ints, is_distinct: Bools, limit: int, found: Ints
) -> tuple[int, int]:
    """Fill `found` until it is full, and give the solutions and steps. Past `limit`, give up."""
    room = np.empty((6, len(gaps.so_far)), np.int64)
    ahead, failures = np.empty_like(goal.contenders), np.zeros(len(dropped), np.int64)
    state = _State(dropped, room[0], room[1], room[2], room[3], ahead, failures)
    trial = _State(dropped, room[4], room[5], room[2], room[3], ahead, failures)
    tried = np.empty((len(dropped) + 2, 2), np.int64)  # by depth: a choice and its option
    depth, count, steps = 1, 0, 0
    while steps <= limit and count < len(found):
        steps += 3 * gaps.gains.size + dropped.size
        before = _options_left(dropped)
        is_possible = _narrow(gaps, goal, state, depth)
        if is_possible and _options_left(dropped) < before:
            continue
        if is_possible:
            choice, option = _next_distinct(goal, state, is_distinct)
            if choice < 0:
                for gap in range(len(gaps.so_far)):
                    trial.least[gap], trial.most[gap] = state.least[gap], state.most[gap]
                choice = _complete(gaps, trial, found[count])
                if choice >= 0 and _drop_worse_endings(gaps, state, depth):
                    continue
                option = found[count, choice]
            if choice >= 0:
                tried[depth, 0], tried[depth, 1] = choice, option
                depth += 1
                _keep_only(dropped[choice], option, depth)
                continue
            if len(found) == 1:
                _let_go(goal, trial, found[0])
            count += 1
            while depth > 1 and not is_distinct[tried[depth - 1, 0]]:
                depth -= 1
        if depth == 1:
            break
        _restore(dropped, depth)
        depth -= 1
        failures[tried[depth, 0]] += not is_possible
        dropped[tried[depth, 0], tried[depth, 1]] = depth
    return count, steps


@inline
def _options_left(dropped: Ints) -> int:
    left = 0
    for depth in dropped.flat:
        left += depth == 0
    return left


@inline
def _keep_only(dropped: Ints, kept: int, depth: int) -> None:
    for option in range(len(dropped)):
        if option != kept and not dropped[option]:
            dropped[option] = depth


@inline
def _restore(dropped: Ints, depth: int) -> None:
    for choice in range(len(dropped)):
        for option in range(dropped.shape[1]):
            if dropped[choice, option] >= depth:
                dropped[choice, option] = 0


@inline
def _first_option(dropped: Ints) -> int:
    for option in range(len(dropped)):
        if not dropped[option]:
            return option
    return -1


@inline
def _range(values: Ints, dropped: Ints) -> tuple[int, int]:
    """The least and most of the values whose options are left."""
    least, most = _FAR, -_FAR
    for option in range(len(values)):
        if not dropped[option]:
            least, most = min(least, values[option]), max(most, values[option])
    return least, most


@inline
def _narrow(gaps: Gaps, goal: Goal, state: _State, depth: int) -> bool:
    """Rule out the options that can be part of no solution. False if there is no solution."""
    dropped, count = state.dropped, len(gaps.so_far)
    for gap in range(count):
        state.least[gap] = state.most[gap] = gaps.so_far[gap]
    for match in range(len(dropped) - count):
        if _first_option(dropped[count + match]) < 0:
            return False
        for entry in range(gaps.starts[match], gaps.starts[match + 1]):
            least, most = _range(gaps.gains[entry], dropped[count + match])
            state.least[gaps.gap[entry]] += least
            state.most[gaps.gap[entry]] += most
    if not _narrow_signs(goal, state, depth):
        return False
    for match in range(len(dropped) - count):
        own = dropped[count + match]
        for entry in range(gaps.starts[match], gaps.starts[match + 1]):
            gap, gains = gaps.gap[entry], gaps.gains[entry]
            least, most = _range(gains, own)
            for ending in range(len(gains)):
                too_low = state.most[gap] - most + gains[ending] < state.lowest[gap]
                too_high = state.least[gap] - least + gains[ending] > state.highest[gap]
                if not own[ending] and (too_low or too_high):
                    own[ending] = depth
            if _first_option(own) < 0:
                return False
    return _have_enough_together(gaps, state)


@inline
def _narrow_signs(goal: Goal, state: _State, depth: int) -> bool:
    is_met = _is_met(goal, state, surely=True)
    for gap in range(len(state.least)):
        own = state.dropped[gap]
        for sign in range(ANY):
            is_out_of_reach = state.most[gap] < _LOWEST[sign] or state.least[gap] > _HIGHEST[sign]
            if not own[sign] and (is_out_of_reach or (is_met and not own[ANY])):
                own[sign] = depth
        first = _first_option(own)
        if first < 0:
            return False
        if first < ZERO and state.least[gap] >= _LOWEST[first]:
            _keep_only(own, first, depth)
        state.lowest[gap], state.highest[gap] = _range(_LOWEST, own)[0], _range(_HIGHEST, own)[1]
    return _is_met(goal, state, surely=False)


@inline
def _is_met(goal: Goal, state: _State, surely: bool) -> bool:
    """Whether the goal is met by the gaps that surely count, or else by those that may."""
    ahead, dropped = state.ahead, state.dropped
    for group in range(len(ahead)):
        ahead[group] = 0
    for rival, group in enumerate(goal.group):
        counts = 0 <= _first_option(dropped[rival]) <= ZERO
        if surely and not (dropped[rival, NEGATIVE] and dropped[rival, ANY]):
            counts = False
        ahead[group] += counts != goal.above
    return is_met_with(goal, ahead)


@inline
def is_met_with(goal: Goal, ahead: Ints) -> bool:
    """Whether the goal is met, with so many of each group's teams ahead of the team."""
    better = 0
    for group in range(len(ahead)):
        better += min(max(ahead[group] - goal.safe, 0), goal.contenders[group])
    beyond = ahead[goal.own] - goal.safe
    is_above = beyond < 0 or (beyond < goal.contenders[goal.own] and better < goal.take)
    return bool(is_above == goal.above)


@inline
def _have_enough_together(gaps: Gaps, state: _State) -> bool:
    """Whether the gaps that need more can get as much between them. Rivals share their matches."""
    count, spare = len(gaps.so_far), 0
    for gap in range(count):
        if state.least[gap] < state.lowest[gap]:
            spare += gaps.so_far[gap] - state.lowest[gap]
    for match in range(len(state.dropped) - count):
        best = -_FAR
        for ending in range(gaps.gains.shape[1]):
            if state.dropped[count + match, ending]:
                continue
            total = 0
            for entry in range(gaps.starts[match], gaps.starts[match + 1]):
                gap = gaps.gap[entry]
                total += gaps.gains[entry, ending] * (state.least[gap] < state.lowest[gap])
            best = max(best, total)
        spare += best
    return spare >= 0


@inline
def _next_distinct(goal: Goal, state: _State, is_distinct: Bools) -> tuple[int, int]:
    """An open sign, or match that is told apart: the most troublesome, or else the widest gap.

    The team's own group comes after the others, so that its signs are the first to be varied.
    """
    best, highest = -1, (-1, 0, 0)
    for choice in range(len(is_distinct)):
        if is_distinct[choice] and _options_left(state.dropped[choice]) > 1:
            is_other = choice < len(goal.group) and goal.group[choice] != goal.own
            most = state.most[choice] if choice < len(state.most) else -_FAR
            if (state.failures[choice], int(is_other), most) > highest:
                best, highest = choice, (state.failures[choice], int(is_other), most)
    option = _first_option(state.dropped[best])
    if len(goal.group) <= best < len(state.most) and option == ZERO:
        option = NEGATIVE  # to hit nothing exactly is the hardest, so it is left until last
    return best, option


@inline
def _complete(gaps: Gaps, state: _State, solution: Ints) -> int:
    """Give each match in turn the ending that leaves its gaps the most to spare.

    Gives -1 if that is a solution. Otherwise it gives an open choice that bears on a failed gap.
    """
    dropped, count = state.dropped, len(gaps.so_far)
    for match in range(len(dropped) - count):
        own, ease, best = dropped[count + match], -np.inf, -1
        for ending in range(gaps.gains.shape[1]):
            this = -np.inf if own[ending] else _ease(gaps, state, match, ending)
            if this > ease:
                ease, best = this, ending
        solution[count + match] = best
        for entry in range(gaps.starts[match], gaps.starts[match + 1]):
            least, most = _range(gaps.gains[entry], own)
            state.least[gaps.gap[entry]] += gaps.gains[entry, best] - least
            state.most[gaps.gap[entry]] += gaps.gains[entry, best] - most
    for gap in range(count):
        solution[gap] = _first_option(dropped[gap])
    worst = -1
    for match in range(len(dropped) - count):
        for entry in range(gaps.starts[match], gaps.starts[match + 1]):
            gap = gaps.gap[entry]
            if not state.lowest[gap] <= state.most[gap] <= state.highest[gap]:
                least, most = _range(gaps.gains[entry], dropped[count + match])
                choice = count + match
                if least < most and (worst < 0 or state.failures[choice] > state.failures[worst]):
                    worst = choice
    for gap in range(count):
        state.failures[gap] += not state.lowest[gap] <= state.most[gap] <= state.highest[gap]
    return worst


@inline
def _let_go(goal: Goal, state: _State, solution: Ints) -> None:
    """Ask nothing of the rivals that the goal can do without, the narrowest gaps first."""
    for _ in goal.group:
        rival = state.most[: len(goal.group)].argmin()
        state.most[rival], state.dropped[rival, ANY] = _FAR, 0
        if _is_met(goal, state, surely=True):
            solution[rival] = ANY
        elif solution[rival] != ANY:
            state.dropped[rival, ANY] = 1


@inline
def _ease(gaps: Gaps, state: _State, match: int, ending: int) -> float:
    """Higher for an ending that leaves more to spare, above all in the tightest gap."""
    ease = 0.0
    for entry in range(gaps.starts[match], gaps.starts[match + 1]):
        gap, gain = gaps.gap[entry], gaps.gains[entry, ending]
        least, most = _range(gaps.gains[entry], state.dropped[len(gaps.so_far) + match])
        over = state.most[gap] - most + gain - state.lowest[gap]
        under = state.highest[gap] - (state.least[gap] - least + gain)
        ease -= 1 / max(min(over, under) + 0.5, 1e-3)
    return ease


@inline
def _drop_worse_endings(gaps: Gaps, state: _State, depth: int) -> bool:
    """Rule out each ending that is no better than another for any gap. False if there is none."""
    count, endings, any_dropped = len(gaps.so_far), gaps.gains.shape[1], False
    for match in range(len(state.dropped) - count):
        own = state.dropped[count + match]
        for ending in range(endings):
            for other in range(endings):
                is_pair = other != ending and not own[ending] and not own[other]
                if is_pair and _is_as_good(gaps, state, match, other, ending):
                    own[ending], any_dropped = depth, True
    return any_dropped


@inline
def _is_as_good(gaps: Gaps, state: _State, match: int, ending: int, other: int) -> bool:
    for entry in range(gaps.starts[match], gaps.starts[match + 1]):
        gap, more = gaps.gap[entry], gaps.gains[entry, ending] - gaps.gains[entry, other]
        if more < 0 and state.least[gap] < state.lowest[gap]:
            return False
        if more > 0 and state.most[gap] > state.highest[gap]:
            return False
    return True


@kernel
def widen(gaps: Gaps, solution: Ints, result_of: Ints, free: Bools, results: Bools) -> None:
    """Mark in `results[match, result]` other results that leave every gap with its sign.

    `free[match, ending]` are the endings to try. Any mixture of those marked will do.
    """
    count = len(gaps.so_far)
    least, change = gaps.so_far.copy(), np.zeros((2, len(gaps.gap)), np.int64)
    for match in range(len(free)):
        for entry in range(gaps.starts[match], gaps.starts[match + 1]):
            least[gaps.gap[entry]] += gaps.gains[entry, solution[count + match]]
    most = least.copy()
    for match in range(len(free)):
        own, entries = solution[count + match], range(gaps.starts[match], gaps.starts[match + 1])
        for ending in range(free.shape[1]):
            fits = free[match, ending] and not results[match, result_of[ending]]
            for entry in entries if fits else range(0):
                gap, more = gaps.gap[entry], gaps.gains[entry, ending] - gaps.gains[entry, own]
                fits &= least[gap] + more >= _LOWEST[solution[gap]]
                fits &= most[gap] + more <= _HIGHEST[solution[gap]]
            for entry in entries if fits else range(0):
                more = gaps.gains[entry, ending] - gaps.gains[entry, own]
                change[0, entry] = min(change[0, entry], more)
                change[1, entry] = max(change[1, entry], more)
            results[match, result_of[ending]] |= fits
        for entry in entries:
            least[gaps.gap[entry]] += change[0, entry]
            most[gaps.gap[entry]] += change[1, entry]
