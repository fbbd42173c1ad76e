"""Random draws that cost no more than reading an array.

A deck holds 131,072 evenly spaced quantiles of a distribution, shuffled once. To make one draw in
every run of a block, it is cut at a random place and the runs take the next cards in turn. Every
cut is fresh from NumPy, so a run's draws are independent, and no chance is out by more than
4 in a million. The shuffle only has to make one run unlike another.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
import scipy

from leaguecast.numeric.arrays import Floats, Ints

Quantile = Callable[[Floats], Any]  # gives `[..., chance]`, for ascending chances
_CARDS = 2**17
_SPARE = 2**14
_SHUFFLE = 200  # a seed under which the sums of runs of cards vary about as much as chance would


@lru_cache
def deck(quantile: Quantile, runs: int) -> Any:
    """A distribution's deck, `[..., card]`, with enough cards for a block of so many runs."""
    return _deck(quantile, _cards(runs), max(_SPARE, _power_of_two(runs)))


def cut(rng: np.random.Generator, shape: tuple[int, ...], runs: int) -> Ints:
    """Random places to cut a deck at. One draw is `deck[place:][run]`."""
    random_bits = rng.bit_generator.random_raw(shape).view(np.int64)
    places: Ints = random_bits & (_cards(runs) - 1)
    return places


def deal(quantile: Quantile, rng: np.random.Generator, count: int, runs: int) -> Any:
    """`[draw, run]`: so many draws in every run."""
    cards = deck(quantile, runs)
    hands = np.ndarray((_cards(runs), runs), cards.dtype, cards, strides=cards.strides * 2)
    return hands[cut(rng, (count,), runs)]


def _power_of_two(at_least: int) -> int:
    return 1 << (at_least - 1).bit_length()


@lru_cache
def _cards(runs: int) -> int:
    return max(_CARDS, _power_of_two(runs))


@cache
def _deck(quantile: Quantile, cards: int, spare: int) -> Any:
    """The first cards come again at the end, so that a deal can run on past it."""
    order = np.random.default_rng(_SHUFFLE).permutation(cards)
    return quantile((np.arange(cards) + 0.5) / cards).take(np.append(order, order[:spare]), axis=-1)


def uniform(chances: Floats) -> Floats:
    """The quantiles of a uniform between 0 and 1."""
    return chances.astype(np.float32)


def sixteen_bits(chances: Floats) -> Ints:
    """The quantiles of a whole number from -32,768 to 32,767."""
    return np.floor((chances - 0.5) * 2**16).astype(np.int16)


def normal(chances: Floats) -> Floats:
    """The quantiles of a standard normal."""
    return np.asarray(scipy.special.ndtri(chances), np.float32)
