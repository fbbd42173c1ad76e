"""The Kalman filter's kernels. This is where a rating moves after a match.

They know nothing of teams or sports. A match observes a few states, each times a coefficient.
"""

from typing import Any, NamedTuple

import numpy as np

from leaguecast.models.kalman.filter import covariance
from leaguecast.models.kalman.filter.covariance import Covariance, add, combined
from leaguecast.models.kalman.filter.dynamics import PARTS, Laws
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.jit import inline, kernel

TEAM_TERMS = 2 * PARTS  # a match's first terms are the home side's states, then the away side's
# The smoother's trace has three rows a match, each of every state's covariance with something.
# A day has one for each match's error, in SDs, and then one for each side's rating after the day.
TRACED = 3


class State(NamedTuple):
    """The states' joint distribution, which the kernels change in place."""

    mean: Floats
    cov: Covariance
    laws: Laws
    average: Floats  # [part, state]: each state's weight in the average side's class, and its form
    with_average: Floats  # [part, state]: each state's covariance with those two


class Terms(NamedTuple):
    """`[match, term]`: which states each match observes, and what each is multiplied by."""

    state: Ints
    coefficient: Floats


class Observed(NamedTuple):
    """What each match showed, in date order."""

    day: Ints
    value: Floats  # NaN where there is nothing to learn
    offset: Floats  # the part of the expected value that is known already
    noise: Floats  # a variance
    curve: Floats  # states that add up to x give an expected value of x * sqrt(1 + curve * x**2)
    limit: Floats  # a value further than this from its expectation is not believed
    forget: Floats  # with no value to learn from, the share of the teams' states that is lost


class Forecasts(NamedTuple):
    """What a pass found about each match."""

    expected: Floats  # from earlier days, without the offset
    doubt: Floats  # the variance of the teams' part of that
    error: Floats  # given all earlier rows, even the same day's; NaN if nothing was learnt
    error_variance: Floats
    ratings: Floats  # [match, side, mean or variance]: against the average side, after the day

    @classmethod
    def blank(cls, matches: int) -> "Forecasts":
        errors = np.full(matches, np.nan), np.ones(matches)
        return cls(np.zeros(matches), np.zeros(matches), *errors, np.zeros((matches, 2, 2)))


@inline
def _fade(state: State, keep: Floats) -> None:
    """Keep a share of each state. The average side keeps the same shares as the last team."""
    for one in range(len(keep)):
        state.mean[one] *= keep[one]
    covariance.fade(state.cov, keep, state.laws.variance)
    for part in range(len(state.average)):
        kept, with_average = keep[part - PARTS], state.with_average[part]
        for one in range(len(keep)):
            fresh = state.laws.variance[one] * (1 - keep[one] ** 2) * state.average[part, one]
            with_average[one] = with_average[one] * keep[one] * kept + fresh


@inline
def _fill_kept(days: int, rate: Floats, keep: Floats) -> None:
    """The share of each state that outlasts some days. Teams are alike, which saves work."""
    for one in range(len(keep)):
        is_known = one >= PARTS and rate[one] == rate[one - PARTS]
        keep[one] = keep[one - PARTS] if is_known else np.exp(-rate[one] * days)


@inline
def _forecast_day(state: State, terms: Terms, seen: Observed, first: int, found: Forecasts) -> int:
    """Forecast the matches of the day that starts at a row, and give the row after its last."""
    match = first
    while match < len(seen.day) and seen.day[match] == seen.day[first]:
        states, coefficients = terms.state[match], terms.coefficient[match]
        found.expected[match] = combined(state.mean, states, coefficients)
        found.doubt[match] = covariance.variance_of(state.cov, states[:TEAM_TERMS], coefficients)
        match += 1
    return match


@inline
def _compare(
    state: State, terms: Terms, seen: Observed, match: int, with_match: Floats
) -> tuple[float, float]:
    """A match's error, and that error's variance. `with_match` gets each state's share in it."""
    states, coefficients = terms.state[match], terms.coefficient[match]
    covariance.covariances_with(state.cov, states, coefficients, with_match)
    expected = seen.offset[match] + combined(state.mean, states, coefficients)
    variance = seen.noise[match] + combined(with_match, states, coefficients)
    straightened = seen.value[match] / np.sqrt(1 + seen.curve[match] * expected**2)
    return straightened - expected, variance


@inline
def discounted(error: Any, variance: Any, tail: float) -> Any:
    """Less of a surprising error. The mean slope stays near one, so variances stay honest."""
    return error * np.sqrt((1 + 3 * tail) / (1 + tail * error**2 / variance))


@inline
def _update(
    state: State, terms: Terms, match: int, with_match: Floats, error: float, variance: float
) -> None:
    """Kalman's step: each state moves by its share of the error, and becomes more certain."""
    add(state.mean, error / variance, with_match)
    covariance.subtract_product(state.cov, with_match, variance)
    for part in range(len(state.average)):
        shared = combined(state.with_average[part], terms.state[match], terms.coefficient[match])
        add(state.with_average[part], -shared / variance, with_match)


@kernel
def learn(
    state: State,
    day: int,
    terms: Terms,
    seen: Observed,
    tail: float,
    found: Forecasts,
    trace: Floats,
) -> None:
    """From `day` on, forecast each day's matches and then learn from them.

    `trace` is large, so it has no rows unless the smoother needs it.
    """
    with_match, work = np.empty(len(state.mean)), np.empty(len(state.mean))
    first: Any = np.int64(0)  # for a plain 0, Numba would compile the steps twice
    while first < len(seen.day):
        days = max(seen.day[first] - day, 0)
        day += days
        _fill_kept(days, state.laws.rate, work)
        _fade(state, work)
        end = _forecast_day(state, terms, seen, first, found)
        for match in range(first, end):
            if np.isnan(seen.value[match]):
                if seen.forget[match] > 0:
                    work.fill(1)
                    for term in range(TEAM_TERMS):
                        work[terms.state[match, term]] = 1 - seen.forget[match]
                    _fade(state, work)
                    state.with_average.fill(np.nan)  # which is not followed through that
                continue
            error, variance = _compare(state, terms, seen, match, with_match)
            if abs(error) > seen.limit[match]:
                continue
            found.error[match], found.error_variance[match] = error, variance
            _update(state, terms, match, with_match, discounted(error, variance, tail), variance)
            if len(trace):
                add(trace[2 * first + match], 1 / np.sqrt(variance), with_match)
        if len(state.average):
            _record_ratings(state, terms, range(first, end), found, trace, work)
        first = end
    covariance.settle(state.cov)
    covariance.apply_scale(state.cov)


@inline
def _record_ratings(
    state: State, terms: Terms, matches: range, found: Forecasts, trace: Floats, work: Floats
) -> None:
    """Both sides of each of these matches, against the average side."""
    with_average, average, average_variance = work, 0.0, 0.0
    for one in range(len(work)):
        weight = state.average[0, one] + state.average[1, one]
        with_average[one] = state.with_average[0, one] + state.with_average[1, one]
        average += weight * state.mean[one]
        average_variance += weight * with_average[one]
    for match in matches:
        ones = terms.coefficient[match, :PARTS]
        for side in range(2):
            own = terms.state[match, side * PARTS : (side + 1) * PARTS]
            variance = covariance.variance_of(state.cov, own, ones) + average_variance
            found.ratings[match, side, 0] = combined(state.mean, own, ones) - average
            found.ratings[match, side, 1] = variance - 2 * combined(with_average, own, ones)
            if len(trace):
                with_rating = trace[matches.stop + 2 * match + side]
                covariance.covariances_with(state.cov, own, ones, with_rating)
                add(with_rating, -1.0, with_average)
