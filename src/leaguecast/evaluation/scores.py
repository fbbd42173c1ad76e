"""Scores of match forecasts, and whether their chances come true as often as they say.

`p[match]` holds the chances of a home win, a draw and an away win, and `margin` is what happened,
home less away. Two-way scores judge `p_home + p_draw / 2` and count a draw as half a win.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from leaguecast.errors import LeaguecastError, suggest
from leaguecast.models.distributions import Distribution
from leaguecast.models.judging import is_three_way as is_three_way
from leaguecast.models.judging import log_loss, minus_log, win_expectancy
from leaguecast.numeric.arrays import Floats

CHANCES = ("p_home", "p_draw", "p_away")
MEASURES = ("tips", "margin_error", "log_loss", "brier", "rps", "bits")
DRAWS = {"right": 1.0, "wrong": 0.0, "half": 0.5, "skip": np.nan}  # what a tip earns from one
LEVELS = (0.5, 0.8, 0.9, 0.95)
_BINS = 20
Z = 1.959964  # a 95% interval, in standard errors


def happened(margin: Floats) -> Floats:
    """`[match, 3]`: 1 for the result that came about."""
    return np.stack([margin > 0, margin == 0, margin < 0], axis=1).astype(float)


def draw_credit(draws: str | None, three_way: bool) -> float:
    """What a tip earns from a draw. Tipping competitions pay on one, except where it is common."""
    if draws is not None and draws not in DRAWS:
        raise LeaguecastError(f"A draw cannot count as '{draws}'.{suggest(draws, DRAWS)}")
    usual = "wrong" if three_way else "right"
    return DRAWS[draws or usual]


def tips(lean: Floats, margin: Floats, credit: float) -> Floats:
    """1 where the favourite won. `lean` is below zero where that is the away side."""
    return np.where(margin == 0, credit, (lean >= 0) == (margin > 0))


def margin_log_loss(forecasts: Distribution, margin: Floats) -> Floats:
    """The log loss of the exact margin, which tells models apart in fewer matches."""
    return minus_log(forecasts.margin_cdf(margin) - forecasts.margin_cdf(margin - 1))


def brier(p: Floats, margin: Floats, three_way: bool) -> Floats:
    """The squared error of the chances (Brier, 1950)."""
    came = happened(margin)
    if three_way:
        return np.asarray(((p - came) ** 2).sum(axis=1))
    return (win_expectancy(p) - win_expectancy(came)) ** 2


def rps(p: Floats, margin: Floats) -> Floats:
    """The ranked probability score (Epstein, 1969)."""
    return ((p[:, 0] - (margin > 0)) ** 2 + (p[:, 2] - (margin < 0)) ** 2) / 2


def bits(p: Floats, margin: Floats) -> Floats:
    """Information gained over a coin toss, as the Monash competition and Squiggle count it."""
    return np.asarray(1 - log_loss(p, margin, three_way=False) / np.log(2))


def score(forecasts: pl.DataFrame, three_way: bool, draws: str | None = None) -> pl.DataFrame:
    """Add every measure to any forecasts.

    Args:
        forecasts: Rows with `p_home, p_draw, p_away, margin, actual_margin`.
        three_way: Whether to score the draw as a result of its own.
        draws: Whether a tip in a drawn match is `right`, `wrong` or `half`, or is to `skip`.

    Returns:
        The rows with `tips, margin_error, log_loss, brier, rps, bits`. A measure is null where the
        forecast lacks what it needs.

    Examples:
        >>> import leaguecast as lc
        >>> tip = {"p_home": [0.69], "p_draw": 0.02, "p_away": 0.29, "margin": 18}
        >>> scored = lc.score(pl.DataFrame(tip | {"actual_margin": -4}), three_way=False)
        >>> scored.select("tips", "margin_error", pl.col("bits").round(2)).row(0)
        (0.0, 22.0, -0.74)
    """
    numbers = forecasts.select(*CHANCES, "margin", "actual_margin").cast(pl.Float64).to_numpy()
    p, expected, margin = numbers[:, :3], numbers[:, 3], numbers[:, 4]
    lean = np.where(np.isnan(p[:, 0]), expected, p[:, 0] - p[:, 2])
    measures = {
        "tips": tips(lean, margin, draw_credit(draws, three_way)),
        "margin_error": np.abs(expected - margin),
        "log_loss": log_loss(p, margin, three_way),
        "brier": brier(p, margin, three_way),
        "rps": rps(p, margin),
        "bits": bits(p, margin),
    }
    unknown = np.isnan(lean + margin)
    return forecasts.with_columns(
        pl.Series(name, np.where(unknown, np.nan, values), nan_to_null=True)
        for name, values in measures.items()
    )


def summarise(scored: pl.DataFrame, by: Sequence[str] = ("model",)) -> pl.DataFrame:
    """Each measure's mean, with tips and bits totalled too.

    A measure that some of a group's forecasts lack is null, as its mean would be of other matches.
    """

    def whole(name: str, figure: pl.Expr) -> pl.Expr:
        return pl.when(pl.col(name).null_count() == 0).then(figure)

    return scored.group_by(*by, maintain_order=True).agg(
        pl.len().alias("matches"),
        pl.col("tips").sum().alias("correct"),
        pl.col("tips").mean(),
        *(whole(name, pl.col(name).mean()) for name in MEASURES[1:]),
        whole("bits", pl.col("bits").sum()).alias("total_bits"),
    )


def paired_difference(first: Floats, second: Floats) -> tuple[int, float | None, float | None]:
    """How many pairs have both scores, the mean of first less second, and its standard error."""
    gaps = first - second
    gaps = gaps[~np.isnan(gaps)]
    if len(gaps) < 2:
        return len(gaps), float(gaps[0]) if len(gaps) else None, None
    return len(gaps), float(gaps.mean()), float(gaps.std(ddof=1) / np.sqrt(len(gaps)))


def paired_differences(measures: Mapping[str, pl.DataFrame], counted: str) -> pl.DataFrame:
    """Compare each pair of forecasters, whose frames have the same rows and a column a measure.

    `counted` names the column that says how many rows both had a score for.
    """
    rows = []
    for model, versus in combinations(measures, 2):
        for name in measures[model].columns:
            first, second = measures[model][name].to_numpy(), measures[versus][name].to_numpy()
            rows.append((model, versus, name, *paired_difference(first, second)))
    schema: dict[str, Any] = dict.fromkeys(("model", "versus", "measure"), pl.String)
    schema |= {counted: pl.Int64, "difference": pl.Float64, "standard_error": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row").drop_nulls("difference")


def stack_by_model(frames: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """Each forecaster's frame under its label, in the column `model`."""
    labelled = [frame.select(pl.lit(label).alias("model"), "*") for label, frame in frames.items()]
    return pl.concat(labelled, how="diagonal_relaxed")


def _with_interval(frame: pl.DataFrame, share: str, count: str) -> pl.DataFrame:
    """Add Wilson's score interval for a share."""
    p, spread = pl.col(share), Z**2 / pl.col(count)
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
