"""Seasons in which each run draws the teams' true strengths, and lets them drift.

A fixture's expected margin is in its distribution already, so a run holds only each team's
departure from its estimate, as `[period, team, run]`. Whatever doubt the departures do not carry
is drawn afresh for each match, so that a match's scores follow its forecast.
"""

from typing import Any, NamedTuple

import numpy as np

from leaguecast.arrays import Floats, Ints
from leaguecast.jit import inline, kernel
from leaguecast.lanes import bits, exp, f32, i32, keys, normal, poisson, u32, uniform
from leaguecast.matches.table import Matches
from leaguecast.models.kalman.filter import PARTS, Belief
from leaguecast.models.kalman.scores import Goals, Points, goal_rates
from leaguecast.models.sampler import Sampler

_PERIOD = 42  # days for which a strength is held
_MAX_PERIODS = 12
_EXTRA_TIME = 1 / 3  # of a match
_TERMS = 6


class Drift(NamedTuple):
    """Departures start as `root @ z`, and in each later period become `keep * last + sd * z`."""

    root: Floats
    keep: Floats
    sd: Floats


def _drift(belief: Belief, teams: Ints, days: Ints, unit: float) -> tuple[Drift, Floats]:
    """One process a team in place of class and form; and the covariance in each period.

    It matches their sum's variance in every period, and that of its running total, which is what
    spreads a ladder.
    """
    states = belief.classes(teams)[:, None] + np.arange(PARTS)
    rate = belief.dynamics.laws(len(belief.teams))[1][states]
    keep, sd = np.zeros((2, len(days), len(teams)))
    cov = np.zeros((len(days), len(teams), len(teams)))
    with_total, total = np.zeros(states.shape), np.ones(len(teams))
    for period, day in enumerate(days.tolist()):
        with_total *= np.exp(rate * min(belief.day - day, 0))
        belief = belief.on(day)
        own = belief.cov[states[:, :, None], states[:, None]].sum(axis=2)
        variance = own.sum(axis=1)
        if period:
            last = cov[period - 1].diagonal()
            keep[period] = np.minimum(with_total.sum(axis=1) / total, np.sqrt(variance / last))
            sd[period] = np.sqrt((variance - keep[period] ** 2 * last).clip(0))
            cov[period] = cov[period - 1] * np.outer(keep[period], keep[period])
            cov[period] += np.diag(sd[period] ** 2)
        else:
            cov[0] = belief.cov[states[:, :, None, None], states].sum(axis=(1, 3))
        with_total += own
        total = keep[period] * total + variance
    terms = (unit * np.linalg.cholesky(cov[0]), keep, unit * sd)
    return Drift(*(term.astype(np.float32) for term in terms)), unit**2 * cov


def sampler(forecast: Points | Goals, fixtures: Matches, belief: Belief, unit: float) -> Sampler:
    """`unit` is the points or goals in one unit of `belief`, or zero to fix the strengths."""
    teams, sides = np.unique([fixtures.home, fixtures.away], return_inverse=True)
    home, away = sides.reshape(2, -1)
    elapsed = fixtures.day - fixtures.day.min()
    count = int(np.clip(round(elapsed.max() / _PERIOD), 1, _MAX_PERIODS)) if unit else 1
    _, period = np.unique(elapsed * count // (elapsed.max() + 1), return_inverse=True)
    days = np.bincount(period, fixtures.day) // np.bincount(period)
    drift, cov = _drift(belief, teams, days.astype(int), unit)
    carried = cov[period, home, home] + cov[period, away, away] - 2 * cov[period, home, away]
    places = (period * len(teams) + np.array([home, away])).astype(np.uint32)
    terms: list[Any]
    if isinstance(forecast, Goals):
        fresh = np.sqrt((forecast.lead_sd**2 - carried).clip(0))
        terms = [forecast.lead, fresh, forecast.level, forecast.draw_lift, 0, 0]
    else:
        fresh = np.sqrt(np.maximum(forecast.sd**2 - carried, forecast.sd**2 / 100))
        terms = [forecast.mean, fresh, forecast.total, forecast.total_sd]
        terms += [forecast.band, forecast.paired]
    table = np.stack(np.broadcast_arrays(*terms), axis=1).astype(np.float32)
    return KalmanSampler(drift, places, table, isinstance(forecast, Goals), cold=not unit)


class KalmanSampler(Sampler):
    """`table[row]` holds the fields of a fixture's distribution, given the run's strengths."""

    def __init__(self, drift: Drift, places: Ints, table: Floats, goals: bool, cold: bool) -> None:
        self.drift, self.places, self.table, self.goals = drift, places, table, goals
        self.mode = "cold" if cold else "drawn"

    def reset(self) -> None:
        shape = (self.drift.keep.size, self.runs)
        if self.mode == "cold":
            self.departures = np.zeros(shape, np.float32)
        else:
            self.departures = np.empty(shape, np.float32)
            _depart(*self.drift, self.run_keys, keys(self.rng, shape[0]), self.departures)

    def _arguments(self, rows: Ints) -> tuple[Any, ...]:
        draws = keys(self.rng, 2 * len(rows))
        return self.departures, self.places, self.table, self.goals, rows, self.run_keys, draws

    def play(self, rows: Ints, home: Ints, away: Ints) -> None:
        _play(*self._arguments(rows), home, away)

    def play_pairings(self, rows: Ints, home: Ints, away: Ints) -> None:
        _play_pairings(*self._arguments(rows), home, away)

    def _leads(self, rows: Ints) -> Floats:
        home, away = self.departures[self.places[:, rows], np.arange(self.runs)]
        leads: Floats = self.table[rows, 0] + home - away
        return leads

    def outlook(self, rows: Ints) -> Points | Goals:
        lead, (_, sd, level, *others) = self._leads(rows), self.table[rows].T.astype(float)
        if self.goals:
            return Goals(lead.astype(float), sd, level, float(others[0][0]))
        return Points(lead.astype(float), sd, level, others[0], others[1], float(others[2][0]))

    def decider(self, rows: Ints, extra_time: bool) -> Floats | None:
        if not (self.goals and extra_time):
            return None
        chances = np.empty(rows.shape, np.float32)
        _extra_time(self.departures, self.places, self.table, rows, chances)
        return chances


@kernel
def _depart(
    root: Floats, keep: Floats, sd: Floats, run_keys: Ints, draw_keys: Ints, departures: Floats
) -> None:
    teams, runs = len(root), len(run_keys)
    for place in range(len(departures)):
        period, team = divmod(place, teams)
        now, key = departures[place], draw_keys[place]
        if period:
            last, share, size = departures[place - teams], keep[period, team], sd[period, team]
            for run in range(runs):
                now[run] = share * last[run] + size * normal(bits(run_keys[run], key))
            continue
        for run in range(runs):
            now[run] = normal(bits(run_keys[run], key))
        if team == teams - 1:
            _correlate(root, departures)


@kernel
def _correlate(root: Floats, draws: Floats) -> None:
    """Multiply the first rows by a lower triangle, in place."""
    for team in range(len(root) - 1, -1, -1):
        own, weight = draws[team], root[team, team]
        for run in range(len(own)):
            own[run] *= weight
        for other in range(team):
            theirs, weight = draws[other], root[team, other]
            for run in range(len(own)):
                own[run] += weight * theirs[run]


@inline
def _terms_of(table: Floats, row: Any) -> Any:
    return table[row, 0], table[row, 1], table[row, 2], table[row, 3], table[row, 4], table[row, 5]


@inline
def _low_bits(random_bits: Any) -> Any:
    """A uniform from the eight bits that hardly move a draw."""
    return (f32(i32(random_bits & u32(255))) + f32(0.5)) * f32(1 / 256)


@inline
def _points(departure: Any, terms: Any, first: Any, second: Any) -> Any:
    mean, sd, total, total_sd, band, paired = terms
    lead, in_twos = mean + departure + sd * normal(first), _low_bits(second) < paired
    step, per_step = (f32(2), f32(0.5)) if in_twos else (f32(1), f32(1))
    size = np.rint(abs(lead) * per_step)
    size = f32(0) if abs(lead) < band else step * (size if size > 1 else f32(1))
    loser = step * np.rint((total + total_sd * normal(second) - size) * f32(0.5) * per_step)
    loser = loser if loser > 0 else f32(0)
    home = loser + (size if lead > 0 else f32(0))
    return i32(home), i32(loser + loser + size - home)


@inline
def _goals(departure: Any, terms: Any, first: Any, second: Any) -> Any:
    lead, sd, level, draw_lift, _, _ = terms
    lead += departure + (sd if i32(first & u32(256)) else -sd)
    home_rate, away_rate = goal_rates(lead, level)
    home, away = poisson(home_rate, uniform(first)), poisson(away_rate, uniform(second))
    # Dixon and Coles's lift: some 1-0s become 0-0, and as many 0-1s become 1-1.
    chance = _low_bits(first) + (_low_bits(second) - f32(0.5)) * f32(1 / 256)
    levelled = (home + away == 1) & (chance < draw_lift * (away_rate if home else home_rate))
    return i32(away if levelled else home), i32(away)


@kernel
def _play(
    departures: Floats, places: Ints, table: Floats, goals: bool, rows: Ints,
    run_keys: Ints, draw_keys: Ints, home: Ints, away: Ints,
) -> None:  # fmt: skip
    for match in range(len(rows)):
        row, first, second = rows[match], draw_keys[2 * match], draw_keys[2 * match + 1]
        hosts, guests = departures[places[0, row]], departures[places[1, row]]
        terms = _terms_of(table, row)
        for run in range(len(run_keys) if goals else 0):
            draws = bits(run_keys[run], first), bits(run_keys[run], second)
            home[match, run], away[match, run] = _goals(hosts[run] - guests[run], terms, *draws)
        for run in range(0 if goals else len(run_keys)):
            draws = bits(run_keys[run], first), bits(run_keys[run], second)
            home[match, run], away[match, run] = _points(hosts[run] - guests[run], terms, *draws)


@inline
def _gather(departures: Floats, places: Ints, table: Floats, rows: Ints, gathered: Floats) -> None:
    """Each run's terms, then its departure. This leaves the arithmetic in loops that vectorise."""
    for run in range(len(rows)):
        row = u32(max(rows[run], 0))
        for term in range(_TERMS):
            gathered[term, run] = table[row, term]
        gathered[_TERMS, run] = departures[places[0, row], run] - departures[places[1, row], run]


@kernel
def _play_pairings(
    departures: Floats, places: Ints, table: Floats, goals: bool, rows: Ints,
    run_keys: Ints, draw_keys: Ints, home: Ints, away: Ints,
) -> None:  # fmt: skip
    gathered = np.empty((_TERMS + 1, len(run_keys)), np.float32)
    terms, departure = gathered.T, gathered[_TERMS]
    for match in range(len(rows)):
        _gather(departures, places, table, rows[match], gathered)
        first, second = draw_keys[2 * match], draw_keys[2 * match + 1]
        for run in range(len(run_keys) if goals else 0):
            draws = bits(run_keys[run], first), bits(run_keys[run], second)
            scores = _goals(departure[run], _terms_of(terms, run), *draws)
            home[match, run], away[match, run] = scores
        for run in range(0 if goals else len(run_keys)):
            draws = bits(run_keys[run], first), bits(run_keys[run], second)
            scores = _points(departure[run], _terms_of(terms, run), *draws)
            home[match, run], away[match, run] = scores


@kernel
def _extra_time(
    departures: Floats, places: Ints, table: Floats, rows: Ints, chances: Floats
) -> None:
    """The home side's chance of winning extra time, plus half that of a shoot-out."""
    gathered = np.empty((_TERMS + 1, rows.shape[1]), np.float32)
    for match in range(len(rows)):
        _gather(departures, places, table, rows[match], gathered)
        for run in range(rows.shape[1]):
            home, away = goal_rates(gathered[0, run] + gathered[_TERMS, run], gathered[2, run])
            home, away = home * f32(_EXTRA_TIME), away * f32(_EXTRA_TIME)
            home_term, away_term = exp(-home), exp(-away)
            fewer = chance = f32(0)
            for count in range(1, 13):
                chance += home_term * (fewer + away_term * f32(0.5))
                fewer += away_term
                home_term *= home * f32(1 / count)
                away_term *= away * f32(1 / count)
            chances[match, run] = chance
