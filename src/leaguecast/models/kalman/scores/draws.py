"""The sampler's kernels. A fixture's terms are the fields of `Points`, or those of `Goals`.

`rows[match]` is one fixture for every run or, in finals, a fixture for each run.
"""

from typing import Any, NamedTuple

import numpy as np

from leaguecast.models.kalman.scores.goals import CHANCES, WAYS, conversion, goal_rates
from leaguecast.models.kalman.scores.points import ROUTED
from leaguecast.models.kalman.scores.usual_margins import STEPS
from leaguecast.models.sampler import shared_row
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.jit import inline, kernel
from leaguecast.numeric.simd import clip, f32, i16, i32, u32

FIXTURE_FIELDS = np.dtype(
    [
        ("home", np.uint32),  # a row of `departures`
        ("away", np.uint32),
        ("lead", np.float32),
        ("sd", np.float32),
        ("total", np.float32),  # or, for goals, the level
        ("total_sd", np.float32),
        ("band", np.float32),
        ("paired", np.float32),
        ("shared_goal", np.float32),
    ]
)
Sides = tuple[Ints, Ints]  # the home scores, and the away scores
DRAWS = 4  # that a match takes, each from its own cut of a deck
_GRADES = 2**15 - 1  # a chance of converting is a whole number to this, to fit narrow lanes
GRADES_IN_ONE = _GRADES / 0.61  # no side converts more than 60%
_TILE = 512  # runs, few enough that seldom does any side in them score eight
_EXTRA_TIME = 1 / 3  # of a match
_EXTRA_GOALS = 9  # more than a side scores in that time


class KalmanRuns(NamedTuple):
    """A block's strengths, the fixtures that use them, its decks, and room for one match."""

    departures: Floats  # [place, run]: how far a team is from its estimate in some period
    fixtures: Any  # of FIXTURE_FIELDS
    luck: Floats  # a deck of normals or, for goals, of `either_way`
    uniforms: Floats
    leads: Floats
    totals: Floats
    nothing: Floats  # a zero for each run
    steps: Ints


class _Match(NamedTuple):
    """One match in every run. Its lead and total each have a shared part, and a run's own."""

    lead: Any
    hosts: Floats
    guests: Floats
    sd: Any
    luck: Floats
    total: Any
    totals: Floats


@kernel
def drift(keep: Floats, sd: Floats, departures: Floats) -> None:
    """Turn the normals in `departures[period * teams + team]`, after the first period, to drift."""
    teams = keep.shape[1]
    for place in range(teams, len(departures)):
        period, team = divmod(place, teams)
        now, last = departures[place], departures[place - teams]
        share, size = keep[period, team], sd[period, team]
        for run in range(len(now)):
            now[run] = size * now[run] + share * last[run]


@inline
def _match(state: KalmanRuns, rows: Ints, luck: Floats) -> _Match:
    """Only another step may call this: a kernel would free the arrays that it gives."""
    departures, fixtures, _, _, leads, totals, nothing, _ = state
    if len(rows) == 1:
        fixture = fixtures[max(rows[0], 0)]
        hosts, guests = departures[fixture.home], departures[fixture.away]
        return _Match(fixture.lead, hosts, guests, fixture.sd, luck, fixture.total, nothing)
    for run in range(len(leads)):
        fixture = fixtures[u32(max(rows[run], 0))]
        departure = departures[fixture.home, run] - departures[fixture.away, run]
        leads[run] = fixture.lead + departure + fixture.sd * luck[run]
        totals[run] = fixture.total
    return _Match(f32(0), leads, nothing, f32(0), nothing, f32(0), totals)


@inline
def _lead(match: _Match, run: int) -> Any:
    return match.lead + match.sd * match.luck[run] + (match.hosts[run] - match.guests[run])


@kernel
def points(state: KalmanRuns, rows: Ints, cuts: Ints, usual: Any, twos: Any, scores: Sides) -> None:
    """Draw scores in points. Two arguments are None in a sport that has no need of them.

    `usual` is the margin that each step of lead gives, where some margins are favoured.
    `twos` is a deck of uniforms, where scores may move in twos.
    """
    for at in range(len(rows)):
        _points(state, rows[at], cuts[at], usual, twos, (scores[0][at], scores[1][at]))


@inline
def _points(state: KalmanRuns, rows: Ints, cuts: Ints, usual: Any, twos: Any, sides: Sides) -> None:
    (home, away), fixture = sides, state.fixtures[shared_row(rows)]
    match = _match(state, rows, state.luck[cuts[0] :])
    total_sd, band, paired = fixture.total_sd, fixture.band, fixture.paired
    if usual is not None:
        match, band = _rounded_as_usual(state, match, usual), f32(0.5)
    low_ones = np.ceil(abs(fixture.total) * f32(ROUTED))  # how many scores count as a rout
    low_twos = np.ceil(low_ones * f32(0.5))
    paces, routs, twos_cut = state.luck[cuts[1] :], state.uniforms[cuts[2] :], np.uint64(cuts[3])
    for run in range(len(home)):
        step, per_step, low = f32(1), f32(1), low_ones
        if twos is not None:  # noqa: SIM102  (Numba prunes only a test that stands alone)
            if twos[twos_cut + np.uint64(run)] < paired:
                step, per_step, low = f32(2), f32(0.5), low_twos
        lead, total = _lead(match, run), match.total + match.totals[run] + total_sd * paces[run]
        home[run], away[run] = _scores(lead, band, total, low * routs[run], step, per_step)


@inline
def _rounded_as_usual(state: KalmanRuns, match: _Match, usual_margins: Floats) -> _Match:
    """The look-up has a loop to itself, so that the one before it can vectorise."""
    middle, last = f32(len(usual_margins) // 2), f32(len(usual_margins) - 1)
    leads, nothing, steps = state.leads, state.nothing, state.steps
    for run in range(len(leads)):
        steps[run] = i32(clip(middle + _lead(match, run) * f32(STEPS), f32(0), last))
    for run in range(len(leads)):
        leads[run] = usual_margins[u32(steps[run])]
    return _Match(f32(0), leads, nothing, f32(0), nothing, match.total, match.totals)


@inline
def _scores(lead: Any, band: Any, total: Any, routed: Any, step: Any, per_step: Any) -> Any:
    """Both scores, as multiples of `step`. A loser left with less than nothing has `routed`."""
    steps = np.rint(abs(lead) * per_step)
    steps = steps if steps > 1 else f32(1)
    steps = f32(0) if abs(lead) < band else steps
    loser = (total * per_step - steps) * f32(0.5) + f32(0.5)
    loser = np.floor(routed if loser < 0 else loser) * step
    winner = loser + steps * step
    return i32(winner if lead > 0 else loser), i32(loser if lead > 0 else winner)


def either_way(chances: Floats) -> Floats:
    """The quantiles of a coin that gives -1 or 1."""
    return np.where(chances < 0.5, f32(-1), f32(1))


def goal_hurdles(chances: Floats) -> Ints:
    """`[goal, chance]`: the highest grade of conversion at which that binomial quantile lacks it.

    So a side's goals are the hurdles that its grade clears. The chances must be evenly spaced.
    """
    grades = np.arange(-1, _GRADES, dtype=np.int16)
    converts = (np.arange(_GRADES) + 0.5) / GRADES_IN_ONE
    power, odds = (1 - converts) ** CHANCES, converts / (1 - converts)
    hurdles, more = np.empty((CHANCES, len(chances)), np.int16), np.ones(_GRADES)
    for goal in range(CHANCES):
        more -= WAYS[goal] * power
        reached = np.maximum.accumulate(np.rint(more * len(chances)).astype(int))
        hurdles[goal, ::-1] = np.repeat(grades, np.diff(reached, prepend=0, append=len(chances)))
        power *= odds
    return hurdles


@kernel
def goals(state: KalmanRuns, rows: Ints, cuts: Ints, hurdles: Ints, scores: Sides) -> None:
    """`hurdles` is the deck of `goal_hurdles`."""
    room = np.empty((2, _TILE), np.float32), np.empty((2, _TILE), np.int16)
    for at in range(len(rows)):
        _goals(state, rows[at], cuts[at], hurdles, room, (scores[0][at], scores[1][at]))


@inline
def _goals(state: KalmanRuns, rows: Ints, cuts: Ints, deck: Ints, room: Any, sides: Sides) -> None:
    """A tile at a time, in short loops: a long one would wait on its own results."""
    (rates, grades), (home, away) = room, sides
    shared_goal = state.fixtures[shared_row(rows)].shared_goal
    match = _match(state, rows, state.luck[cuts[0] :])
    for start in range(0, len(home), _TILE):
        scored, conceded = home[start : start + _TILE], away[start : start + _TILE]
        sharing = state.uniforms[cuts[1] + start :]
        for at in range(len(scored)):
            rates[0, at], rates[1, at] = _rates(match, np.uint64(start + at))
        for at in range(len(scored)):
            hosts, guests, shared = conversion(rates[0, at], rates[1, at], shared_goal)
            grades[0, at] = i32(hosts * f32(GRADES_IN_ONE))
            grades[1, at] = i32(guests * f32(GRADES_IN_ONE))
            scored[at] = conceded[at] = sharing[at] < shared
        _add_goals(grades[0], deck, cuts[2] + start, scored)
        _add_goals(grades[1], deck, cuts[3] + start, conceded)


@inline
def _rates(match: _Match, run: Any) -> Any:
    return goal_rates(_lead(match, run), match.total + match.totals[run])


@inline
def _add_goals(grades: Ints, hurdles: Ints, cut: int, scores: Ints) -> None:
    """Add the hurdles that each run clears, four at a time, until no run clears all four."""
    for goal in range(0, CHANCES, 4):
        first, second = hurdles[goal, cut:], hurdles[goal + 1, cut:]
        third, fourth = hurdles[goal + 2, cut:], hurdles[goal + 3, cut:]
        most = i16(0)
        for run in range(len(scores)):
            grade = grades[run]
            cleared = (grade > first[run]) + (grade > second[run])
            cleared += (grade > third[run]) + (grade > fourth[run])
            scores[run] += cleared
            most = i16(most | cleared)
        if most < 4:
            return


@kernel
def extra_time(state: KalmanRuns, rows: Ints, chances: Floats) -> None:
    """The home side's chance of winning extra time on Poisson goals, plus half that of a draw."""
    for match in range(len(rows)):
        _extra_time(state, rows[match], chances[match])


@inline
def _extra_time(state: KalmanRuns, rows: Ints, chances: Floats) -> None:
    match = _match(state, rows, state.nothing)
    for run in range(len(chances)):
        home, away = _rates(match, run)
        chances[run] = _chance_of_more(home * f32(_EXTRA_TIME), away * f32(_EXTRA_TIME))


@inline
def _chance_of_more(home: Any, away: Any) -> Any:
    """Of two Poisson counts under `_EXTRA_GOALS`. A draw counts for half."""
    home_term = away_term = f32(1)
    chance = home_sum = fewer = f32(0)
    for count in range(1, _EXTRA_GOALS + 1):
        chance += home_term * (fewer + away_term * f32(0.5))
        home_sum, fewer = home_sum + home_term, fewer + away_term
        home_term *= home * f32(1 / count)
        away_term *= away * f32(1 / count)
    return chance / (home_sum * fewer)
