"""From ratings and regressions to goals, as an exact score matrix and as draws.

The higher-rated side leads. Its goals are Poisson at the mean of two fits, and the other side's
are Poisson given them. A match's `terms` are the two ratings above the average with any home
advantage, 1 on neutral ground, K, and each side's seven coefficients.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from leaguecast.matches.matches import Matches
from leaguecast.models.distributions import Distribution, win_expectancy
from leaguecast.models.parts.goal_counts import HIGHEST_RATE, LOWEST_RATE, draw_goals
from leaguecast.models.sampler import (
    Draws,
    KernelSampler,
    fixture_sides,
    rating_gaps,
    shared_row,
    transfer,
)
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.jit import inline, kernel
from leaguecast.numeric.simd import MAX_COUNT, clip, exp, f32, i32, logistic, u32

# The columns of a match's terms. Each side's seven coefficients start at its own.
HOME, AWAY, NEUTRAL, K, HOST_FITS, GUEST_FITS = 0, 1, 2, 3, 4, 11
_PADDING = 16  # rows a power of two apart would evict each other from the cache
# The rows of `work[row, run]`: what `_rates` gives, 1 where the home side leads, and both scores.
_RATE, _REPLY, _STEP, _HOME_LEADS, _FIRST, _SECOND, _WORK_ROWS = range(7)


@inline
def _fits(terms: Floats, row: Any, first: int) -> Any:
    """A side's coefficients as tuples, which a loop over runs can keep in registers."""
    scoring = terms[row, first], terms[row, first + 1]
    conceding = terms[row, first + 2], terms[row, first + 3]
    replying = terms[row, first + 4], terms[row, first + 5], terms[row, first + 6]
    return scoring, conceding, replying


@inline
def _line(fit: Any, opponent: Any) -> Any:
    return fit[0] + fit[1] * opponent


@inline
def _rates(home: Any, away: Any, hosts: Any, guests: Any, home_leads: Any) -> Any:
    """The leader's mean goals; the other side's log rate if the leader has none; and its step."""
    home_scores, home_concedes, home_replies = hosts
    away_scores, away_concedes, away_replies = guests
    scores = _line(home_scores, away) if home_leads else _line(away_scores, home)
    concedes = _line(away_concedes, home) if home_leads else _line(home_concedes, away)
    reply = _line(away_replies, home) if home_leads else _line(home_replies, away)
    rate = clip(f32(0.5) * (exp(scores) + exp(concedes)), f32(LOWEST_RATE), f32(HIGHEST_RATE))
    return rate, reply, away_replies[2] if home_leads else home_replies[2]


@inline
def _second_rate(reply: Any, step: Any, first: Any) -> Any:
    """The other side's mean goals, given that the leader scores `first`."""
    return clip(exp(reply + step * first), f32(LOWEST_RATE), f32(HIGHEST_RATE))


@kernel
def _grids(terms: Floats) -> Floats:
    """The other side's Poisson terms have a lane for each of the leader's scores."""
    size = MAX_COUNT + 1
    lanes = size // 8 * 8 + 8
    grids, table = np.zeros((len(terms), size, size)), np.ones((size, lanes))
    rates, totals = np.zeros(lanes), np.empty(lanes)
    for row in range(len(terms)):
        home, away, grid = terms[row, HOME], terms[row, AWAY], grids[row]
        either = home == away and terms[row, NEUTRAL] > 0  # with no leader, both ways round
        for home_leads in (True, False):
            if not either and home_leads != (home >= away):
                continue
            hosts, guests = _fits(terms, row, HOST_FITS), _fits(terms, row, GUEST_FITS)
            rate, reply, step = _rates(home, away, hosts, guests, home_leads)
            for lead in range(lanes):
                rates[lead], totals[lead] = _second_rate(reply, step, f32(lead)), 1
            rates[size] = rate  # a spare lane holds the leader's own
            for count in range(1, size):
                for lane in range(lanes):
                    table[count, lane] = table[count - 1, lane] * rates[lane] * (1 / count)
                    totals[lane] += table[count, lane]
            for lead in range(size):
                share = table[lead, size] / (totals[size] * totals[lead] * (1 + either))
                for other in range(size):
                    if home_leads:
                        grid[lead, other] += share * table[other, lead]
                    else:
                        grid[other, lead] += share * table[other, lead]
    return grids


@dataclass(frozen=True, eq=False)
class NestedGoals(Distribution):
    """The exact score matrix of each match's `terms`."""

    terms: Floats

    def scores(self) -> Floats:
        return _grids(np.ascontiguousarray(self.terms))


class EloRuns(NamedTuple):
    """A block's ratings, and the fixtures that move them."""

    moved: Floats  # [team, run]: how far a rating has come from the one in the fixtures' terms
    sides: Ints  # [home or away, fixture]
    terms: Floats
    gap: Floats  # between the two ratings in each fixture's terms
    slope: Any


class NestedSampler(KernelSampler):
    """Plays each match from the ratings as they stand in its run."""

    def __init__(self, fixtures: Matches, terms: Floats, slope: float, cold: bool) -> None:
        self.teams, self.sides = fixture_sides(fixtures)
        self.terms, self.slope = terms.copy(), np.float32(slope)
        self.mode = "cold" if cold else "hot"
        if cold:
            self.terms[:, K] = 0

    def reset(self) -> None:
        moved = np.zeros((len(self.teams), self.runs + _PADDING), np.float32)
        gap = self.terms[:, HOME] - self.terms[:, AWAY]
        self.state = EloRuns(moved, self.sides, self.terms, gap, self.slope)

    def play_pairings(self, rows: Ints, home: Ints, away: Ints) -> None:
        _play(self.state, rows, self.draws(2 * len(rows)), home, away)

    def outlook(self, rows: Ints) -> NestedGoals:
        terms = self.terms[rows]
        terms[:, [HOME, AWAY]] += self.state.moved[self.sides[:, rows], np.arange(self.runs)].T
        return NestedGoals(terms)

    def observe(self, rows: Ints, home: Ints, away: Ints) -> None:
        _observe(self.state, rows, home.astype(np.int16), away.astype(np.int16))

    def decider(self, rows: Ints, extra_time: bool) -> Floats:
        gaps = np.empty(rows.shape, np.float32)
        for match, found in zip(rows, gaps, strict=True):
            rating_gaps(self.state.moved, self.sides, self.state.gap, match, found)
        return win_expectancy(gaps, float(self.slope))


@inline
def _set_up(state: EloRuns, row: Any, runs: range, coins: Ints, key: Any, work: Floats) -> None:
    """Fill in `work` for runs of one fixture. On neutral ground, a coin parts level sides."""
    moved, sides, terms = state.moved, state.sides, state.terms
    host, guest, neutral = terms[row, HOME], terms[row, AWAY], terms[row, NEUTRAL]
    hosts, guests = _fits(terms, row, HOST_FITS), _fits(terms, row, GUEST_FITS)
    home_side, away_side = sides[0, row], sides[1, row]
    for run in runs:
        home, away = host + moved[home_side, run], guest + moved[away_side, run]
        heads = (coins[run] ^ key) & u32(1) == 0
        home_leads = (home > away) | ((home == away) & ((neutral == 0) | heads))
        rate, reply, step = _rates(home, away, hosts, guests, home_leads)
        work[_RATE, run], work[_REPLY, run], work[_STEP, run] = rate, reply, step
        work[_HOME_LEADS, run] = f32(home_leads)


@kernel
def _play(state: EloRuns, rows: Ints, draws: Draws, home: Ints, away: Ints) -> None:
    run_keys, runs = draws.run_keys, len(draws.run_keys)
    work = np.empty((_WORK_ROWS, runs + _PADDING), np.float32)
    rates, first, second = work[_RATE], work[_FIRST], work[_SECOND]
    for match in range(len(rows)):
        key, scored, conceded = draws.keys[2 * match], home[match], away[match]
        if rows.shape[1] == 1:
            _set_up(state, max(rows[match, 0], 0), range(runs), run_keys, key, work)
        else:
            for run in range(runs):
                _set_up(state, max(rows[match, run], 0), range(run, run + 1), run_keys, key, work)
        draw_goals(rates, run_keys, key, first)
        for run in range(runs):
            rates[run] = _second_rate(work[_REPLY, run], work[_STEP, run], first[run])
        draw_goals(rates, run_keys, draws.keys[2 * match + 1], second)
        for run in range(runs):
            leader, other = i32(first[run]), i32(second[run])
            home_leads = work[_HOME_LEADS, run] > 0
            scored[run] = leader if home_leads else other
            conceded[run] = other if home_leads else leader
        _observe(state, rows[match], scored, conceded)


@inline
def change(log_odds: Any, margin: Any, k: Any) -> Any:
    """What the home side gains. The same update builds the history and runs in a hot simulation."""
    size = abs(margin)
    weight = (f32(11) + size) * f32(0.125)
    weight = weight if size > f32(2) else f32(1.5)
    weight = weight if size > f32(1) else f32(1)
    result = f32(1) if margin > f32(0) else f32(0)
    result = f32(0.5) if margin == f32(0) else result
    # Level sides often gain an exact half, which must round to even whatever the last bit of exp.
    expectancy = logistic(log_odds) if log_odds != f32(0) else f32(0.5)
    return np.rint(k * weight * (result - expectancy))


@kernel
def _observe(state: EloRuns, rows: Ints, home: Ints, away: Ints) -> None:
    gains, k = np.empty(len(home), np.float32), state.terms[shared_row(rows), K]
    if k:
        rating_gaps(state.moved, state.sides, state.gap, rows, gains)
        for run in range(len(gains)):
            gains[run] = change(state.slope * gains[run], f32(home[run]) - f32(away[run]), k)
        transfer(state.moved, state.sides, rows, gains)
