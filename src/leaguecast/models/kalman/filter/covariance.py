"""The states' covariance, while a kernel changes it.

Each match takes an outer product off the covariance. In a large league, one pass over the matrix
for each would spend its time waiting on memory. So the products wait, and are taken off together,
and fading waits too. The covariance is the upper triangle of `matrix`, less the outer product of
each row of `waiting`, with each state then multiplied by its `scale`.
"""

from typing import NamedTuple

import numpy as np

from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.jit import inline, kernel

_ROWS = 48  # that are settled at once, so that little of the lower triangle is worked out
_SINGLE_PRECISION_FROM = 300  # states. It halves the work, and moves a rating by under 1e-4 SDs
_LEAST_SCALE = 1e-6  # one over its square is far from overflowing single precision


class Covariance(NamedTuple):
    matrix: Floats
    waiting: Floats  # [product, state]
    in_use: Ints  # its one entry is how many of those rows are
    scale: Floats

    @classmethod
    def copy_of(cls, matrix: Floats) -> "Covariance":
        size, kind = len(matrix), precision(len(matrix))
        waiting = np.zeros((int(1.5 * size**0.5), size), kind)
        return cls(matrix.astype(kind, "C"), waiting, np.zeros(1, np.int64), np.ones(size))


def precision(states: int) -> type[np.floating]:
    return np.float32 if states >= _SINGLE_PRECISION_FROM else np.float64


@inline
def add(target: Floats, amount: float, source: Floats) -> None:
    """In the target's own precision."""
    rounded = target.dtype.type(amount)
    for place in range(len(target)):
        target[place] += rounded * source[place]


@inline
def combined(values: Floats, states: Ints, coefficients: Floats) -> float:
    """The sum of some states' values, each times its coefficient."""
    total = 0.0
    for term in range(len(states)):
        total += coefficients[term] * values[states[term]]
    return total


@inline
def _share_in(cov: Covariance, product: int, states: Ints, coefficients: Floats) -> float:
    """The same sum of a waiting row."""
    total = 0.0
    for term, one in enumerate(states):
        total += coefficients[term] * cov.scale[one] * cov.waiting[product, one]
    return total


@inline
def variance_of(cov: Covariance, states: Ints, coefficients: Floats) -> float:
    """The variance of a sum of states, each times its coefficient."""
    variance = 0.0
    for term, one in enumerate(states):
        for other_term, other in enumerate(states):
            entry = cov.matrix[min(one, other), max(one, other)] * cov.scale[one] * cov.scale[other]
            variance += coefficients[term] * coefficients[other_term] * entry
    for product in range(cov.in_use[0]):
        variance -= _share_in(cov, product, states, coefficients) ** 2
    return variance


@inline
def covariances_with(cov: Covariance, states: Ints, coefficients: Floats, found: Floats) -> None:
    """Fill in every state's covariance with such a sum."""
    found.fill(0)
    for term, one in enumerate(states):
        amount = coefficients[term] * cov.scale[one]
        if amount != 0:
            for other in range(one):
                found[other] += amount * cov.matrix[other, one]
            add(found[one:], amount, cov.matrix[one, one:])
    for product in range(cov.in_use[0]):
        add(found, -_share_in(cov, product, states, coefficients), cov.waiting[product])
    for one in range(len(found)):
        found[one] *= cov.scale[one]


@inline
def fade(cov: Covariance, keep: Floats, variance: Floats) -> None:
    """Keep a share of each state, and make up its long-run `variance` with fresh chance."""
    is_faint = False
    for one in range(len(keep)):
        cov.scale[one] *= keep[one]
        is_faint |= cov.scale[one] < _LEAST_SCALE
    if is_faint:
        apply_scale(cov)
    for one in range(len(keep)):
        cov.matrix[one, one] += variance[one] * (1 - keep[one] ** 2) / cov.scale[one] ** 2


@inline
def subtract_product(cov: Covariance, vector: Floats, divisor: float) -> None:
    """Take off the vector's outer product, over the divisor. `settle` once `waiting` is full."""
    row, root = cov.waiting[cov.in_use[0]], np.sqrt(divisor)
    for one in range(len(row)):
        row[one] = vector[one] / (root * cov.scale[one])
    cov.in_use[0] += 1


@kernel
def settle(cov: Covariance) -> None:
    """Take off the products that are waiting."""
    by_state = cov.waiting[: cov.in_use[0]].T.copy()
    for first in range(0, len(by_state), _ROWS):
        products = np.dot(by_state[first : first + _ROWS], by_state[first:].T)
        for row in range(len(products)):
            add(cov.matrix[first + row, first:], -1.0, products[row])
    cov.in_use[0] = 0


@inline
def apply_scale(cov: Covariance) -> None:
    """Take `scale` into the rest, and fill in the lower triangle."""
    for one in range(len(cov.scale)):
        for other in range(one, len(cov.scale)):
            cov.matrix[one, other] *= cov.scale[one] * cov.scale[other]
            cov.matrix[other, one] = cov.matrix[one, other]
        for product in range(cov.in_use[0]):
            cov.waiting[product, one] *= cov.scale[one]
        cov.scale[one] = 1
