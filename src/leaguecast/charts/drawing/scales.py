"""The ranges of axes, and the round values that are marked on them."""

import datetime as dt
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from leaguecast.charts.wording import day, number

Range = tuple[float, float]
Ticks = Sequence[tuple[float, str]]  # each value, and its label
_ROUNDING = 1e-9
_EPOCH = dt.date(1970, 1, 1)


def ticks(span: Range, most: int = 5, write: Callable[[float], str] | None = None) -> Ticks:
    """At most about `most` round values in a range, with their labels."""
    low, high = sorted(span)
    rough_step = (high - low or 1) / most
    power = 10.0 ** math.floor(math.log10(rough_step))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough_step * 0.999)
    places = max(-math.floor(math.log10(step) + _ROUNDING), 0)
    first = math.ceil(low / step - _ROUNDING)
    last = math.floor(high / step + _ROUNDING)
    values = [step * multiple for multiple in range(first, last + 1)]
    return [(value, write(value) if write else number(value, places)) for value in values]


def chance_ticks(span: Range, most: int = 4) -> Ticks:
    """Percentages. The ends of the scale go unlabelled, since only a proof reads 0% or 100%."""
    if span == (0, 1) and most < 10:
        values = [0, 0.25, 0.5, 0.75, 1]
    else:
        values = [value for value, _ in ticks(span, most)]
    return [(p, f"{100 * p:.3g}%" if _ROUNDING < p < 1 - _ROUNDING else "") for p in values]


def date_ticks(first: int, last: int) -> Ticks:
    """Between two days, counted from 1970: those two if they are near, or else some months."""
    dates = {count: _EPOCH + dt.timedelta(days=count) for count in range(first, last + 1)}
    if len(dates) < 70:
        return [(count, day(dates[count])) for count in dict.fromkeys((first, last))]
    style = "%b" if len(dates) < 400 else "%b %Y"
    months = [(count, date.strftime(style)) for count, date in dates.items() if date.day == 1]
    return months[:: len(months) // 13 + 1]


def padded(values: Any, share: float = 0.06) -> Range:
    """The range of some values, with a share of it to spare at each end."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    spare = (high - low) * share or 1.0
    return low - spare, high + spare
