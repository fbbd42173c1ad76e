"""Seasons in which each run draws the teams' true strengths, and lets them drift.

A fixture's expected margin is in its distribution already, so a run holds only each team's
departure from its estimate, as `[period, team, run]`. Whatever doubt the departures do not carry
is drawn afresh for each match, so that a match's scores follow its forecast.
"""

import numpy as np

from leaguecast.matches.matches import Matches
from leaguecast.models.kalman.filter.belief import Belief
from leaguecast.models.kalman.filter.dynamics import PARTS
from leaguecast.models.kalman.scores import draws
from leaguecast.models.kalman.scores.goals import Goals
from leaguecast.models.kalman.scores.points import Points
from leaguecast.models.kalman.scores.usual_margins import STEPS
from leaguecast.models.parts.margin_sampler import correlate
from leaguecast.models.sampler import KernelSampler, fixture_sides
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.deck import cut, deck, normal, uniform
from leaguecast.numeric.simd import aligned

_PERIOD = 42  # days for which a strength is held
_MAX_PERIODS = 8
_REACH = 10  # SDs, past which no lead is drawn


def _drift(belief: Belief, teams: Ints, days: Ints, units: Floats) -> tuple[list[Floats], Floats]:
    """One process a team in place of class and form; and the covariance in each period.

    It matches their sum's variance in every period, and that of its running total, which is what
    spreads a ladder. Departures start as `root @ z`, and in each later period become
    `keep * last + sd * z`: those are the three terms.
    """
    states = belief.classes(teams)[:, None] + np.arange(PARTS)
    rate = belief.laws[1][states]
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
    keep[1:] *= (units[1:] / units[:-1])[:, None]
    terms = (units[0] * np.linalg.cholesky(cov[0]), keep, units[:, None] * sd)
    return [term.astype(np.float32) for term in terms], units[:, None, None] ** 2 * cov


def _usual_margins(forecast: Points) -> Floats | None:
    """The margin that each small step of lead gives, with a level lead in the middle.

    Fixtures to come all have the same nudges. None if there are none.
    """
    nudges = forecast.nudges[-1]
    if not len(nudges):
        return None
    edges = np.arange(len(nudges) + int((np.abs(forecast.mean) + _REACH * forecast.sd).max())) + 0.5
    edges[: len(nudges)] += nudges
    sizes = np.searchsorted(edges, (np.arange(len(edges) * STEPS) + 0.5) / STEPS)
    return np.concatenate([-sizes[::-1], sizes]).astype(np.float32)


class KalmanSampler(KernelSampler):
    """`units` are the points or goals in one unit of `belief`, for each fixture."""

    def __init__(
        self, forecast: Points | Goals, fixtures: Matches, belief: Belief, units: Floats, cold: bool
    ) -> None:
        self.mode = "cold" if cold else "drawn"
        self.goals = isinstance(forecast, Goals)
        teams, sides = fixture_sides(fixtures)
        home, away = sides
        elapsed = fixtures.day.astype(np.int64) - fixtures.day.min()
        count = 1 if cold else np.clip(round(elapsed.max() / _PERIOD), 1, _MAX_PERIODS)
        _, period = np.unique(elapsed * count // (elapsed.max() + 1), return_inverse=True)
        days, scales = (np.bincount(period, x) / np.bincount(period) for x in (fixtures.day, units))
        self.drift, cov = _drift(belief, teams, days.astype(int), scales)
        self.table = table = np.zeros(len(fixtures), draws.FIXTURE_FIELDS)
        table["home"], table["away"] = period * len(teams) + sides
        carried = cov[period, home, home] + cov[period, away, away] - 2 * cov[period, home, away]
        if cold:
            carried[:] = 0
        self.nudges, self.usual_margins = np.zeros(0), None
        if isinstance(forecast, Goals):
            table["lead"], table["total"] = forecast.lead, forecast.level
            table["sd"] = np.sqrt((forecast.lead_sd**2 - carried).clip(0))
            table["shared_goal"] = forecast.shared_goal
        else:
            table["lead"], table["total"] = forecast.mean, forecast.total
            table["sd"] = np.sqrt(np.maximum(forecast.sd**2 - carried, forecast.sd**2 / 100))
            table["total_sd"], table["band"] = forecast.total_sd, forecast.band
            table["paired"] = forecast.paired
            self.nudges, self.usual_margins = forecast.nudges[-1], _usual_margins(forecast)
        self.has_pairs = bool(table["paired"].any())

    def reset(self) -> None:
        root, keep, sd = self.drift
        if self.mode == "cold":
            departures: Floats = np.zeros((keep.size, self.runs), np.float32)
        else:
            departures = self.normals(keep.size)
            correlate(root, departures)
            draws.drift(keep, sd, departures)
        leads, totals = aligned((2, self.runs), np.float32)
        nothing, steps = np.zeros_like(leads), np.empty(self.runs, np.uint32)
        luck = draws.either_way if self.goals else normal
        decks = deck(luck, self.runs), deck(uniform, self.runs)
        self.state = draws.KalmanRuns(departures, self.table, *decks, leads, totals, nothing, steps)

    def play_pairings(self, rows: Ints, home: Ints, away: Ints) -> None:
        cuts = cut(self.rng, (len(rows), draws.DRAWS), self.runs)
        if self.goals:
            draws.goals(self.state, rows, cuts, deck(draws.goal_hurdles, self.runs), (home, away))
        else:
            twos = self.state.uniforms if self.has_pairs else None
            draws.points(self.state, rows, cuts, self.usual_margins, twos, (home, away))

    def outlook(self, rows: Ints) -> Points | Goals:
        rows = rows.astype(np.intp)
        home, away = (self.table[side][rows] * np.intp(self.runs) for side in ("home", "away"))
        departures, runs = self.state.departures.ravel(), np.arange(self.runs)
        lead = self.table["lead"][rows] + departures[home + runs] - departures[away + runs]
        lead, total = lead.astype(float), self.table["total"][rows].astype(float)
        sd, total_sd, band, paired = (
            self.table[name][rows].astype(float) for name in ("sd", "total_sd", "band", "paired")
        )
        if self.goals:
            return Goals(lead, sd, total, float(self.table["shared_goal"][rows[0]]))
        nudges = np.broadcast_to(self.nudges, (self.runs, len(self.nudges)))
        return Points(lead, sd, total, total_sd, band, paired, nudges)

    def decider(self, rows: Ints, extra_time: bool) -> Floats | None:
        if not (self.goals and extra_time):
            return None
        chances = np.empty(rows.shape, np.float32)
        draws.extra_time(self.state, rows, chances)
        return chances
