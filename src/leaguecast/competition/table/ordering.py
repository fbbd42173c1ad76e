"""A table's criteria, in the form that the kernels take."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from leaguecast.leagues.criteria import FROM_SCORES, LEVELS, ON_RESULTS, Criterion, Scope
from leaguecast.numeric.arrays import Ints

# What teams that are still level do after a split: go on to the next criterion, start the order
# again, repeat the head-to-head criteria, or wait while one team is placed and then start again.
RESTARTS = (False, True, "head-to-head", "each place")
NEVER, ALWAYS, HEAD_TO_HEAD, EACH_PLACE = range(4)
AT_HOME, AWAY_FROM_HOME, NEITHER = range(3)  # the grounds on which a team plays
_SKIPPED = {Scope.HOME: AWAY_FROM_HOME, Scope.AWAY: AT_HOME, Scope.HEAD_TO_HEAD_AWAY: AT_HOME}
_NO_MEETINGS = np.zeros((0, 0), np.int64)


class _Step(NamedTuple):
    """A criterion in whole numbers. Most fields are those of `Criterion`."""

    statistic: int
    row: int
    scope: int
    top: int
    own: bool
    per_game: bool
    needs_structure: bool
    is_head_to_head: bool
    skipped_ground: int
    is_on_results: bool  # points or wins
    is_from_scores: bool  # a difference or a percentage
    within: int  # the index in `LEVELS` of a division, group or conference record; else -1
    fewest_level: int  # it is passed over unless so many teams are level
    most_level: int
    repeat_from: int  # if it ends some head-to-head criteria, the first; else -1


class Ordering(NamedTuple):
    """A table's criteria, as the kernels take them."""

    criteria: Any  # an array of records, with the fields of `_Step`
    absolute: int  # how many leading criteria do not depend on who is level
    packable: int  # those, and any on opponents that follow, if all teams play as many games
    meetings: Ints  # [team, opponent]
    restart: int
    meetings_needed: int  # between all level teams, before head-to-head counts

    @classmethod
    def of(
        cls,
        order: Sequence[Criterion],
        restart: bool | str,
        meetings_needed: int,
        even: bool,
        meetings: Ints = _NO_MEETINGS,
    ) -> "Ordering":
        """`even` says that all teams play as many games, so that their totals need no dividing."""
        rows = [_step(order, index, even) for index in range(len(order))]
        criteria = np.array(rows, [(name, np.int32) for name in _Step._fields])
        absolute = packable = len([*takewhile(lambda step: step.is_absolute, order)])
        if even and len(meetings):
            packable += len([*takewhile(_sums_opponents, order[absolute:])])
        return cls(criteria, absolute, packable, meetings, RESTARTS.index(restart), meetings_needed)


def _sums_opponents(step: Criterion) -> bool:
    return step.scope == Scope.OPPONENTS and step.statistic in ON_RESULTS and not step.tied


def _step(order: Sequence[Criterion], index: int, even: bool) -> _Step:
    step = order[index]
    is_mini = [each.is_head_to_head for each in order] + [False]
    repeat_from = index if is_mini[index] and not is_mini[index + 1] else -1
    while repeat_from > 0 and is_mini[repeat_from - 1]:
        repeat_from -= 1
    return _Step(
        statistic=step.statistic,
        row=step.row,
        scope=step.scope,
        top=step.top,
        own=step.own,
        per_game=step.per_game and not (even and step.scope in (Scope.ALL, Scope.OPPONENTS)),
        needs_structure=step.needs_structure,
        is_head_to_head=step.is_head_to_head,
        skipped_ground=_SKIPPED.get(step.scope, NEITHER),
        is_on_results=step.statistic in ON_RESULTS,
        is_from_scores=step.statistic in FROM_SCORES,
        within=LEVELS.index(step.scope) if step.scope in LEVELS else -1,
        fewest_level=3 if step.tied == "more than two" else 2,
        most_level=2 if step.tied == "two" else np.iinfo(np.int32).max,
        repeat_from=repeat_from,
    )
