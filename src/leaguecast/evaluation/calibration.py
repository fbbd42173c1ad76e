"""Whether chances come true as often as they say."""

import numpy as np
import polars as pl

from leaguecast.models.distributions import Distribution
from leaguecast.numeric.arrays import Floats

LEVELS = (0.5, 0.8, 0.9, 0.95)
_BINS = 20
_Z = 1.959964  # a 95% interval


def _with_interval(frame: pl.DataFrame, share: str, count: str) -> pl.DataFrame:
    """Add Wilson's score interval for a share."""
    p, spread = pl.col(share), _Z**2 / pl.col(count)
    reach = (spread * (p * (1 - p) + spread / 4)).sqrt()
    return frame.with_columns(
        low=((p + spread / 2 - reach) / (1 + spread)).clip(0, p),
        high=((p + spread / 2 + reach) / (1 + spread)).clip(p, 1),
    )


def binned(chance: Floats, came: Floats) -> pl.DataFrame:
    """`bin, count, forecast, observed, low, high`, in bins centred on multiples of 5%."""
    given = pl.DataFrame({"forecast": chance, "observed": came}).drop_nans()
    bins = given.group_by(bin=((pl.col("forecast") * _BINS + 0.5).floor() / _BINS).round(2))
    frame = bins.agg(pl.len().cast(int).alias("count"), pl.mean("forecast", "observed")).sort("bin")
    return _with_interval(frame, "observed", "count")


def share_inside(below: Floats, up_to: Floats, level: float) -> Floats:
    """How much of each whole-number result lies in its forecast's central interval.

    `below` and `up_to` are the chances of less than the result, and of no more. A result on the
    interval's edge counts in part (Czado, Gneiting and Held, 2009), so that a true forecast
    covers exactly `level`, however few values it has.
    """
    tail, width = (1 - level) / 2, np.maximum(up_to - below, 1e-12)
    under_the_top = ((1 - tail - below) / width).clip(0, 1)
    under_the_bottom = ((tail - below) / width).clip(0, 1)
    return np.asarray(under_the_top - under_the_bottom)


def coverage(distribution: Distribution, margin: Floats) -> pl.DataFrame:
    """`level, matches, coverage, low, high`: how often margins fell in each central interval."""
    below, up_to = distribution.margin_cdf(margin - 1), distribution.margin_cdf(margin)
    shares = [share_inside(below, up_to, level).mean() for level in LEVELS]
    frame = pl.DataFrame({"level": LEVELS, "matches": len(margin), "coverage": shares})
    return _with_interval(frame, "coverage", "matches")
