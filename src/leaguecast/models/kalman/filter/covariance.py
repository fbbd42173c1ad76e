"""The states' covariance, while a kernel changes it.

Each match takes an outer product off the covariance. In a large league, one pass over the matrix
for each would spend its time waiting on memory. So the products wait, and are taken off together,
and fading waits too. The covariance is the upper triangle of `matrix`, less the outer product of
each row of `waiting`, with each state then multiplied by its `scale`.
"""

from typing import NamedTuple

import numpy as np

from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.jit import inline

_AT_ONCE = 4  # the products that one sweep along a row takes off
_MOST_WAITING = 32
_SINGLE_PRECISION_FROM = 300  # states. It halves the work, and moves a rating by under 1e-4 SDs
_LEAST_SCALE = 1e-6  # one over its square is far from overflowing single precision


class Covariance(NamedTuple):
    matrix: Floats
    waiting: Floats  # [product, state]; the rows not in use are zero
    in_use: Ints  # its one entry is how many of those rows are
    scale: Floats

    @classmethod
    def copy_of(cls, matrix: Floats) -> "Covariance":
        size, kind = len(matrix), precision(len(matrix))
        waiting = np.zeros((min(_AT_ONCE * (1 + size // 64), _MOST_WAITING), size), kind)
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
    """Take off the vector's outer product, over the divisor."""
    row, root = cov.waiting[cov.in_use[0]], np.sqrt(divisor)
    for one in range(len(row)):
        row[one] = vector[one] / (root * cov.scale[one])
    cov.in_use[0] += 1
    if cov.in_use[0] == len(cov.waiting):
        settle(cov)


@inline
def settle(cov: Covariance) -> None:
    """Take off the products that are waiting."""
    last = len(cov.matrix) - 1
    for one in range(0, last + 1, 2):
        for first in range(0, cov.in_use[0], _AT_ONCE):
            _sweep(cov.matrix, one, min(one + 1, last), cov.waiting[first : first + _AT_ONCE])
    cov.waiting.fill(0)
    cov.in_use[0] = 0


@inline
def _sweep(matrix: Floats, upper: int, lower: int, four: Floats) -> None:
    """Take four products off two rows. Written out so, each number is fetched only once."""
    a, b, c, d = four[0, upper:], four[1, upper:], four[2, upper:], four[3, upper:]
    top, bottom = matrix[upper, upper:], matrix[lower, upper:]
    a0, b0, c0, d0 = a[0], b[0], c[0], d[0]
    a1, b1, c1, d1 = four[0, lower], four[1, lower], four[2, lower], four[3, lower]
    for at in range(len(top)):
        new_top = top[at] - a0 * a[at] - b0 * b[at] - c0 * c[at] - d0 * d[at]
        bottom[at] = bottom[at] - a1 * a[at] - b1 * b[at] - c1 * c[at] - d1 * d[at]
        top[at] = new_top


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
