"""Ratings through history, with the hindsight of later results.

The smoother is the modified Bryson-Frazier form (Bierman 1977), which inverts no matrix. A season
is filtered again just before it is smoothed, so only one season's trace is held at a time.
"""

from typing import NamedTuple

import numpy as np

from leaguecast.models.features import runs_of_equals
from leaguecast.models.kalman.filter.belief import Belief, Rows, Stint
from leaguecast.models.kalman.filter.covariance import add, combined
from leaguecast.models.kalman.filter.filter import TRACED, Terms, discounted
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.numeric.jit import inline, kernel

_MOST_FADING = 10  # the log of how far a state may fade in a spell, which is undone by dividing
_STATES_TO_A_ROW = 12  # of a batch. A longer one multiplies faster, but has more to put right


class Hindsight(NamedTuple):
    """What all the later matches say about the state."""

    pull: Floats  # times a covariance, it gives the change in the mean
    information: Floats  # between two covariances, it gives the fall in the variance


def smoothed(before: list[Belief], rows: Rows, stints: list[Stint]) -> Floats:
    """`[row, side, mean or variance]` of the ratings, from the belief before each stint."""
    ratings, later = np.zeros((len(rows.home), 2, 2)), None
    for belief, stint in reversed(list(zip(before, stints, strict=False))):
        opening, move = belief.opened(stint.season, stint.teams, stint.first_division)
        later = later or Hindsight(np.zeros_like(opening.mean), np.zeros_like(opening.cov))
        ratings[stint.rows], later = _season(opening, rows.part(stint.rows), stint.compared, later)
        back = move.transposed()
        later = Hindsight(back.of(later.pull), back.of(back.of(later.information).T))
    return ratings


def _season(
    start: Belief, rows: Rows, compared: Bools, later: Hindsight
) -> tuple[Floats, Hindsight]:
    """A season's smoothed ratings, and the hindsight at its start."""
    _, found, trace = start.after(rows, compared, traced=True)
    day, rate, (states, coefficients) = rows.seen.day, start.laws.rate, start.terms(rows)
    # Each match is put in SDs of its error. One that taught nothing then counts for nothing.
    per_sd = ~np.isnan(found.error) / np.sqrt(found.error_variance)
    errors = np.nan_to_num(discounted(found.error, found.error_variance, start.dynamics.tail))
    errors, coefficients = errors * per_sd, coefficients * per_sd[:, None]
    match_of = np.full(len(trace), -1)  # the match whose error a row of the trace is about
    match_of[np.arange(len(day)) + 2 * np.searchsorted(day, day)] = np.arange(len(day))

    later = Hindsight._make(each.astype(trace.dtype, "C") for each in later)
    revisions = np.zeros((len(trace), 2))
    for spell in reversed(runs_of_equals(day * rate.max() // _MOST_FADING)):
        # Once each state is measured by what will be left of it at a spell's end, nothing fades.
        days, which = np.unique(day[spell], return_inverse=True)
        keep = np.exp(np.outer(days - days[-1], rate)).astype(trace.dtype)
        own = slice(TRACED * spell[0], TRACED * (spell[-1] + 1))
        trace[own] *= keep[which.repeat(TRACED)]
        coefficients[spell] /= keep[which[:, None], states[spell]]
        terms = Terms(states, coefficients)
        _work_back(later, terms, errors, match_of[own], trace[own], revisions[own])
        earlier = day[spell[0] - 1] if spell[0] else start.day
        keep = np.exp(rate * (earlier - days[-1])).astype(trace.dtype)
        later = Hindsight(later.pull * keep, later.information * np.outer(keep, keep))
    return found.ratings + revisions[match_of < 0].reshape(-1, 2, 2), later


@kernel
def _work_back(
    later: Hindsight, terms: Terms, errors: Floats, match_of: Ints, trace: Floats, revisions: Floats
) -> None:
    """Find how hindsight changes the mean and variance of each row, taking in each match in turn.

    Nearly all the work is to multiply the rows by the information, so that is done in batches.
    """
    size = TRACED + len(later.pull) // _STATES_TO_A_ROW
    for end in range(len(trace), 0, -size):
        first = max(end - size, 0)
        batch = trace[first:end]
        informed = np.dot(batch, later.information)
        for row in range(len(batch) - 1, -1, -1):
            moved, fall = np.dot(batch[row], later.pull), np.dot(batch[row], informed[row])
            revisions[first + row, 0], revisions[first + row, 1] = moved, -fall
            match = match_of[first + row]
            if match < 0:
                continue
            states, coefficients = terms.state[match], terms.coefficient[match]
            _add_terms(later.pull, errors[match] - moved, states, coefficients)
            # The information loses the outer product of `change` and the terms, and its transpose.
            change = informed[row]
            _add_terms(change, -(1 + fall) / 2, states, coefficients)
            for term, one in enumerate(states):
                if coefficients[term] != 0:
                    add(later.information[one], -coefficients[term], change)
                    add(later.information[:, one], -coefficients[term], change)
            for earlier in range(row):  # whose products were made before that change
                add(informed[earlier], -combined(batch[earlier], states, coefficients), change)
                _add_terms(informed[earlier], -np.dot(batch[earlier], change), states, coefficients)


@inline
def _add_terms(target: Floats, amount: float, states: Ints, coefficients: Floats) -> None:
    for term, one in enumerate(states):
        target[one] += amount * coefficients[term]
