"""From ratings and regressions to goals: the exact score matrix, and the hot sampler.

The higher-rated side leads. Its goals are Poisson at the mean of two fits, and the other side's
are Poisson given them. A match's `terms` are the two ratings above the average with any home
advantage, 1 on neutral ground, K, and each side's seven coefficients.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from leaguecast.arrays import Floats, Ints
from leaguecast.jit import inline, kernel
from leaguecast.lanes import MAX_COUNT, bits, clip, exp, f32, i32, keys, poisson, u32, uniform
from leaguecast.matches.table import Matches
from leaguecast.models.distributions import Counts, Distribution, ScoreGrid
from leaguecast.models.goal_counts import HIGHEST_RATE, LOWEST_RATE
from leaguecast.models.nested_poisson.elo import change
from leaguecast.models.sampler import Sampler

_BATCH = 256  # score matrices held at once


def win_expectancy(gap: Floats, slope: float) -> Floats:
    return 0.5 + 0.5 * np.tanh(slope * gap / 2)


@inline
def _fits(t: Floats, row: Any, at: int) -> Any:
    """A side's coefficients as a tuple, which a loop over runs can keep in registers."""
    return (
        t[row, at], t[row, at + 1], t[row, at + 2], t[row, at + 3],
        t[row, at + 4], t[row, at + 5], t[row, at + 6],
    )  # fmt: skip


@inline
def _bounded(rate: Any) -> Any:
    return clip(rate, f32(LOWEST_RATE), f32(HIGHEST_RATE))


@inline
def _rates(home: Any, away: Any, hosts: Any, guests: Any, home_leads: Any) -> Any:
    """The leader's rate; the other side's log rate if the leader fails to score; and its step."""
    scores = hosts[0] + hosts[1] * away if home_leads else guests[0] + guests[1] * home
    concedes = guests[2] + guests[3] * home if home_leads else hosts[2] + hosts[3] * away
    reply = guests[4] + guests[5] * home if home_leads else hosts[4] + hosts[5] * away
    step = guests[6] if home_leads else hosts[6]
    return _bounded(f32(0.5) * (exp(scores) + exp(concedes))), reply, step


@kernel
def _chances(rate: float, out: Floats) -> None:
    term = total = out[0] = 1.0
    for count in range(1, MAX_COUNT + 1):
        term *= rate * (1 / count)
        out[count] = term
        total += term
    for count in range(MAX_COUNT + 1):
        out[count] *= 1 / total


@kernel
def _grids(terms: Floats) -> Floats:
    size = MAX_COUNT + 1
    grids, first, second = np.zeros((len(terms), size, size)), np.empty(size), np.empty(size)
    for row in range(len(terms)):
        home, away, grid = terms[row, 0], terms[row, 1], grids[row]
        either = home == away and terms[row, 2] > 0  # level on neutral ground: both ways round
        for home_leads in (True, False):
            if not either and home_leads != (home >= away):
                continue
            hosts, guests = _fits(terms, row, 4), _fits(terms, row, 11)
            rate, reply, step = _rates(home, away, hosts, guests, home_leads)
            _chances(rate, first)
            for lead in range(size):
                _chances(_bounded(exp(reply + step * f32(lead))), second)
                share = first[lead] * (0.5 if either else 1.0)
                for other in range(size):
                    cell = (lead, other) if home_leads else (other, lead)
                    grid[cell] += share * second[other]
    return grids


@dataclass(frozen=True, eq=False)
class NestedGoals(Distribution):
    terms: Floats

    def scores(self) -> Floats:
        return _grids(np.ascontiguousarray(self.terms))

    @cached_property
    def _margins_and_goals(self) -> tuple[Floats, Floats]:
        margins, goals = [], []
        for first in range(0, max(len(self), 1), _BATCH):
            grid = ScoreGrid(self.take(slice(first, first + _BATCH)).scores())
            margins.append(grid.margins().p)
            goals.append(grid.grid.sum(axis=2) @ np.arange(MAX_COUNT + 1.0))
        return np.concatenate(margins), np.concatenate(goals)

    def margins(self) -> Counts:
        return Counts(np.arange(-MAX_COUNT, MAX_COUNT + 1), self._margins_and_goals[0])

    def expected_scores(self) -> tuple[Floats, Floats]:
        home = self._margins_and_goals[1]
        return home, home - self.margin()


class NestedSampler(Sampler):
    """`moved[team, run]` is how far a rating has come from the one in the fixtures' terms."""

    def __init__(self, fixtures: Matches, terms: Floats, slope: float, cold: bool) -> None:
        teams, sides = np.unique([fixtures.home, fixtures.away], return_inverse=True)
        self.teams, self.sides, self.slope = len(teams), sides.reshape(2, -1), np.float32(slope)
        self.terms, self.mode = terms.copy(), "cold" if cold else "hot"
        self.terms[:, 3] *= not cold

    def reset(self) -> None:
        self.moved = np.zeros((self.teams, self.runs), np.float32)

    def _state(self) -> tuple[Floats, Ints, Floats, Any]:
        return self.moved, self.sides, self.terms, self.slope

    def play(self, rows: Ints, home: Ints, away: Ints) -> None:
        _play(*self._state(), rows, self.run_keys, keys(self.rng, 2 * len(rows)), home, away)

    def play_pairings(self, rows: Ints, home: Ints, away: Ints) -> None:
        draws = keys(self.rng, 2 * len(rows))
        _play_pairings(*self._state(), rows, self.run_keys, draws, home, away)

    def outlook(self, rows: Ints) -> NestedGoals:
        terms = self.terms[rows]
        terms[:, :2] += self.moved[self.sides[:, rows], np.arange(self.runs)].T
        return NestedGoals(terms)

    def observe(self, rows: Ints, home: Ints, away: Ints) -> None:
        _observe(*self._state(), rows, (home - away).astype(np.float32))

    def decider(self, rows: Ints, extra_time: bool) -> Floats:
        return win_expectancy(_gaps(self.moved, self.sides, self.terms, rows), float(self.slope))


@inline
def _play_one(home: Any, away: Any, neutral: Any, hosts: Any, guests: Any, luck: Any) -> Any:
    """Both sides' goals, from two sets of random bits."""
    home_leads = (home > away) | ((home == away) & (f32(i32(luck[0] & u32(1))) * neutral == 0))
    rate, reply, step = _rates(home, away, hosts, guests, home_leads)
    first = poisson(rate, uniform(luck[0]))
    second = poisson(_bounded(exp(reply + step * first)), uniform(luck[1]))
    return (first if home_leads else second), (second if home_leads else first)


@kernel
def _play(
    moved: Floats, sides: Ints, terms: Floats, slope: float, rows: Ints,
    run_keys: Ints, draw_keys: Ints, home: Ints, away: Ints,
) -> None:  # fmt: skip
    for match in range(len(rows)):
        row, key, second_key = rows[match], draw_keys[2 * match], draw_keys[2 * match + 1]
        host_moved, guest_moved = moved[sides[0, row]], moved[sides[1, row]]
        host, guest, neutral, k = terms[row, 0], terms[row, 1], terms[row, 2], terms[row, 3]
        hosts, guests = _fits(terms, row, 4), _fits(terms, row, 11)
        for run in range(len(run_keys)):
            luck = bits(run_keys[run], key), bits(run_keys[run], second_key)
            now = host + host_moved[run], guest + guest_moved[run]
            scored, conceded = _play_one(now[0], now[1], neutral, hosts, guests, luck)
            home[match, run], away[match, run] = i32(scored), i32(conceded)
            gain = change(slope * (now[0] - now[1]), scored - conceded, k)
            host_moved[run] += gain
            guest_moved[run] -= gain


@kernel
def _play_pairings(
    moved: Floats, sides: Ints, terms: Floats, slope: float, rows: Ints,
    run_keys: Ints, draw_keys: Ints, home: Ints, away: Ints,
) -> None:  # fmt: skip
    runs = len(run_keys)
    gathered, margins = np.empty((terms.shape[1], runs), np.float32), np.empty(runs, np.float32)
    own = gathered.T
    for match in range(len(rows)):
        for run in range(runs):
            row = np.uint32(max(rows[match, run], 0))
            for term in range(18):
                gathered[term, run] = terms[row, term]
            gathered[0, run] += moved[sides[0, row], run]
            gathered[1, run] += moved[sides[1, row], run]
        key, second_key = draw_keys[2 * match], draw_keys[2 * match + 1]
        for run in range(runs):
            luck = bits(run_keys[run], key), bits(run_keys[run], second_key)
            hosts, guests = _fits(own, run, 4), _fits(own, run, 11)
            scored, conceded = _play_one(own[run, 0], own[run, 1], own[run, 2], hosts, guests, luck)
            home[match, run], away[match, run] = i32(scored), i32(conceded)
            margins[run] = scored - conceded
        _observe(moved, sides, terms, slope, rows[match], margins)


@inline
def _gap(moved: Floats, sides: Ints, terms: Floats, row: int, run: int) -> Any:
    return terms[row, 0] + moved[sides[0, row], run] - (terms[row, 1] + moved[sides[1, row], run])


@kernel
def _gaps(moved: Floats, sides: Ints, terms: Floats, rows: Ints) -> Floats:
    gaps = np.empty(rows.shape, np.float32)
    for match in range(len(rows)):
        for run in range(rows.shape[1]):
            gaps[match, run] = _gap(moved, sides, terms, max(rows[match, run], 0), run)
    return gaps


@kernel
def _observe(
    moved: Floats, sides: Ints, terms: Floats, slope: float, rows: Ints, margins: Floats
) -> None:
    for run in range(len(rows)):
        row = rows[run]
        if row >= 0:
            gain = change(slope * _gap(moved, sides, terms, row, run), margins[run], terms[row, 3])
            moved[sides[0, row], run] += gain
            moved[sides[1, row], run] -= gain
