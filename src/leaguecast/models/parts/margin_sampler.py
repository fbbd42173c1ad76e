"""Simulated margins, about ratings that move within a run or that each run draws for itself."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from leaguecast.matches.matches import Matches
from leaguecast.models.distributions import (
    LOGISTIC_SD,
    LogisticMargin,
    NormalMargin,
    win_expectancy,
)
from leaguecast.models.sampler import (
    KernelSampler,
    Sampler,
    fixture_sides,
    rating_gaps,
    shared_row,
    transfer,
)
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.deck import cut, deck, normal
from leaguecast.numeric.jit import inline, kernel
from leaguecast.numeric.simd import aligned, f32, i32, logistic_less_half


class EloTerms(NamedTuple):
    """What a method makes of each fixture: an array, or one number for them all."""

    advantage: Any  # in rating points
    k: Any
    unit: Any  # points of margin to a rating point
    slope: Any


class _FixtureTerms(NamedTuple):
    """The fixtures, as the kernels take them."""

    sides: Ints
    terms: EloTerms
    sd: Floats
    loser: Floats
    logistic: bool


class MarginSampler(KernelSampler):
    """`ratings[team, run]` start at `opening`, and margins spread about them as in `forecast`."""

    def __init__(
        self, fixtures: Matches, opening: Floats, terms: EloTerms, forecast: NormalMargin, mode: str
    ) -> None:
        teams, sides = fixture_sides(fixtures)
        self.opening, self.mode = opening[teams].astype(np.float32), mode
        terms = EloTerms._make(np.full(len(fixtures), term, np.float32) for term in terms)
        sd, loser = np.array([forecast.sd, np.rint(forecast.loser)], np.float32)
        self.fixtures = _FixtureTerms(sides, terms, sd, loser, isinstance(forecast, LogisticMargin))

    def reset(self) -> None:
        self.ratings = aligned((len(self.opening), self.runs), np.float32)
        self.ratings[:] = self.opening[:, None]

    def play_pairings(self, rows: Ints, home: Ints, away: Ints) -> None:
        errors = deck(_logistic if self.fixtures.logistic else normal, self.runs)
        cuts = cut(self.rng, (len(rows),), self.runs)
        _play(self.ratings, self.fixtures, rows, errors, cuts, home, away)

    def outlook(self, rows: Ints) -> NormalMargin:
        sides, terms, sd, loser, logistic = self.fixtures
        gaps = np.empty(self.runs, np.float32)
        rating_gaps(self.ratings, sides, terms.advantage, rows, gaps)
        kind = LogisticMargin if logistic else NormalMargin
        return kind(gaps * terms.unit[rows], sd[rows], loser[rows])

    def observe(self, rows: Ints, home: Ints, away: Ints) -> None:
        expected, margin = np.array([self.outlook(rows).mean, home - away], np.float32)
        _learn(self.ratings, self.fixtures, rows, expected, margin)


def _logistic(chances: Floats) -> Floats:
    """The quantiles of a logistic error with an SD of one."""
    return LogisticMargin.quantile(chances).astype(np.float32)


@inline
def rating_change(expected: Any, margin: Any, k: Any, slope: Any) -> Any:
    """What the home side gains. The same update builds the history and runs in a hot simulation."""
    if slope:
        actual = logistic_less_half(f32(slope * margin))
        return k * (actual - logistic_less_half(f32(slope * expected)))
    return k * (margin - expected)


@kernel
def _learn(
    ratings: Floats, fixtures: _FixtureTerms, rows: Ints, expected: Floats, margin: Floats
) -> None:
    """Move the ratings by each run's margin, which is overwritten.

    The logistic flattens out, so a favourite gains less from beating its forecast than it loses
    from falling as far short. With logistic margins, the change is half the difference between
    those two results, which has no such lean.
    """
    row, balanced = shared_row(rows), fixtures.logistic
    k, slope = fixtures.terms.k[row] * f32(0.5 if balanced else 1), fixtures.terms.slope[row]
    for run in range(len(margin)):
        opposite = expected[run] + expected[run] - margin[run]
        margin[run] = rating_change(opposite if balanced else expected[run], margin[run], k, slope)
    transfer(ratings, fixtures.sides, rows, margin)


@kernel
def _play(
    ratings: Floats,
    fixtures: _FixtureTerms,
    rows: Ints,
    deck: Floats,
    cuts: Ints,
    home: Ints,
    away: Ints,
) -> None:
    expected, margin = np.empty(home.shape[1], np.float32), np.empty(home.shape[1], np.float32)
    for match in range(len(rows)):
        row, error = shared_row(rows[match]), deck[cuts[match] :]
        rating_gaps(ratings, fixtures.sides, fixtures.terms.advantage, rows[match], expected)
        scored, conceded = home[match], away[match]
        unit, sd, loser = fixtures.terms.unit[row], fixtures.sd[row], i32(fixtures.loser[row])
        for run in range(len(margin)):
            expected[run] *= unit
            margin[run] = np.rint(expected[run] + sd * error[run])
            lead = i32(margin[run])
            scored[run], conceded[run] = loser + max(lead, i32(0)), loser - min(lead, i32(0))
        if fixtures.terms.k[row]:
            _learn(ratings, fixtures, rows[match], expected, margin)


class DrawnMargins(MarginSampler):
    """Margins about ratings that each run draws once, and that never move.

    `covariance` is that of the fixtures' teams, in order. What it does not explain of a margin's
    variance is luck on the day, so every match keeps the distribution that was forecast.
    """

    def __init__(self, fixtures: Matches, forecast: NormalMargin, covariance: Floats) -> None:
        _, (home, away) = fixture_sides(fixtures)
        own, self.factor = covariance.diagonal(), error_factor(covariance)
        explained = own[home] + own[away] - 2 * covariance[home, away]
        luck = np.sqrt(np.maximum(forecast.sd**2 - explained, 0.01 * forecast.sd**2))
        if isinstance(forecast, LogisticMargin) and covariance.any():
            luck = _logistic_luck(forecast, np.sqrt(explained), luck)
        in_points_and_fixed = EloTerms(advantage=forecast.mean, k=0, unit=1, slope=0)
        level, mode = np.zeros(len(fixtures.teams)), "drawn" if covariance.any() else "cold"
        super().__init__(fixtures, level, in_points_and_fixed, replace(forecast, sd=luck), mode)

    def reset(self) -> None:
        super().reset()
        if self.mode == "drawn":
            self.ratings += draw_errors(self.factor, self)


def _logistic_luck(forecast: NormalMargin, error: Floats, luck: Floats) -> Floats:
    """Adjust luck's SD until, with a normal `error`, it gives the forecast's chance of a win.

    The two together are not quite logistic, so matching the variance leaves that a point out.
    """
    nodes, weights = np.polynomial.hermite_e.hermegauss(15)
    lead = np.clip(np.abs(forecast.mean), 0.01 * forecast.sd, 3 * forecast.sd)
    wanted = lead * LOGISTIC_SD / forecast.sd  # log-odds
    leads = lead + np.outer(nodes, error)
    for _ in range(4):
        chance = weights @ win_expectancy(leads, LOGISTIC_SD / luck) / weights.sum()
        luck = luck * np.log(chance / (1 - chance)) / wanted
    return luck


def error_factor(covariance: Floats) -> Floats:
    """The lower triangle whose square is this covariance, which may be singular."""
    jitter = 1e-9 * covariance.diagonal().max() + 1e-30
    return np.linalg.cholesky(covariance + jitter * np.eye(len(covariance))).astype(np.float32)


def draw_errors(factor: Floats, block: Sampler) -> Floats:
    """`[strength, run]`: normal errors about zero, with the covariance behind `factor`."""
    errors = block.normals(len(factor))
    correlate(factor, errors)
    return errors


@kernel
def correlate(factor: Floats, normals: Floats) -> None:
    """Multiply the first rows by a lower triangle. Working upwards does it in place."""
    for row in range(len(factor) - 1, -1, -1):
        own, weight = normals[row], factor[row, row]
        for run in range(len(own)):
            own[run] *= weight
        for column in range(0, row, 2):  # two at a time, to save a store
            first, second = normals[column], normals[min(column + 1, row - 1)]
            weight, next_weight = factor[row, column], factor[row, column + 1] * (column + 1 < row)
            for run in range(len(own)):
                own[run] += weight * first[run] + next_weight * second[run]
