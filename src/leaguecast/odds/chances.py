"""From bookmakers' decimal odds to chances.

The inverse odds of a market's results add up to more than one, and the excess is the bookmaker's
margin. Each method here takes it out. Arrays are `[match, result]`, and a result that is not on
offer, such as the draw in a two-way market, has infinite odds.
"""

import numpy as np

from leaguecast.errors import LeaguecastError, suggest
from leaguecast.numeric.arrays import Floats

LEAST_BOOK, MOST_BOOK = 0.88, 1.45  # what a real market's implied chances may add up to


def implied_chances(odds: Floats) -> Floats:
    """The chance at which each bet would break even. The margin is still in these."""
    return 1 / odds


def _scaled_to_one(chances: Floats) -> Floats:
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def proportional(odds: Floats) -> Floats:
    """Shrink every implied chance by the same factor."""
    return _scaled_to_one(implied_chances(odds))


def power(odds: Floats) -> Floats:
    """Raise every implied chance to the same power (Clarke, Kovalchik and Ingram, 2017)."""
    implied = implied_chances(odds)
    logs = np.log(implied, out=np.zeros_like(implied), where=implied > 0)
    exponent = np.zeros((len(odds), 1))
    for _ in range(50):  # Newton's method, which from zero rises to the answer without overshooting
        chances = np.exp(exponent * logs) * (implied > 0)
        excess = chances.sum(axis=1, keepdims=True) - 1
        if (excess < 1e-12).all():
            break
        exponent -= excess / (chances * logs).sum(axis=1, keepdims=True)
    return _scaled_to_one(chances)


def shin(odds: Floats) -> Floats:
    """Suppose that the margin guards against insiders, who hurt most at long odds (Shin, 1993).

    The insiders' share of the money is whatever makes the chances add up to one.
    """
    squares = proportional(odds) / odds
    low, high = np.zeros((len(odds), 1)), np.ones((len(odds), 1))
    for _ in range(40):  # bisection
        insiders = (low + high) / 2
        root = np.sqrt(insiders**2 + 4 * (1 - insiders) * squares)
        chances = (root - insiders) / (2 * (1 - insiders))
        too_few = chances.sum(axis=1, keepdims=True) > 1
        low, high = np.where(too_few, insiders, low), np.where(too_few, high, insiders)
    return _scaled_to_one(chances)


METHODS = {"proportional": proportional, "power": power, "shin": shin}
DEFAULT_METHOD = "power"  # the least log loss in five leagues' seasons to 2016


def fair_chances(odds: Floats, method: str = DEFAULT_METHOD) -> Floats:
    """Each result's chance with the bookmaker's margin taken out.

    Args:
        odds: Decimal odds, `[match, result]`. Give infinity for a result that is not on offer.
        method: `proportional`, `power` or `shin`.

    Returns:
        Chances that add up to one in each row. A row is NaN if it lacks a price, has one of 1 or
        less, or offers fewer than two results.

    Examples:
        >>> import numpy as np
        >>> fair_chances(np.array([[1.5, 4.0, 6.0]]), "proportional").round(3)
        array([[0.615, 0.231, 0.154]])
    """
    if method not in METHODS:
        raise LeaguecastError(f"Unknown way to read odds: '{method}'.{suggest(method, METHODS)}")
    usable = (odds > 1).all(axis=1) & (np.isfinite(odds).sum(axis=1) >= 2)
    chances = np.full(odds.shape, np.nan)
    chances[usable] = METHODS[method](odds[usable])
    return chances
