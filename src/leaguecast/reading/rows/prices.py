"""Odds, lines, and the other numbers that a file may add to its matches."""

import re
from collections.abc import Sequence
from typing import cast

import polars as pl

from leaguecast.odds.offers import MARKET_COLUMNS, RESULT
from leaguecast.reading import cells
from leaguecast.reading.findings import Reading
from leaguecast.reading.grammar.headings import HEADINGS
from leaguecast.reading.grid import ColumnMap
from leaguecast.reading.publishers.adapter import Adapter, Books

_NAMES = re.compile(r"(home|away)_(quarterback|pitcher)(_id)?")  # text, unlike other extra columns
_NO_PRICE = r"(?i)^\W*(n/?a|nan|null|none|tb[acd]|off|x|0(\.0*)?)?\W*$"  # as good as a blank


def with_prices(frame: pl.DataFrame, columns: ColumnMap, adapter: Adapter) -> pl.DataFrame:
    """The frame with a publisher's prices, and extra `home_*` and `away_*` columns, as numbers."""
    frame = _with_extra_numbers(frame, columns)
    if offers := _offers(columns, RESULT, list(adapter.odds.values())):
        books = list(adapter.odds)
        named = [offer.struct.with_fields(odds_source=pl.lit(books[at])) for at, offer in offers]
        frame = frame.with_columns(pl.coalesce(named).struct.unnest())
    for market, sources in adapter.markets.items():
        if offers := _offers(columns, market, sources):
            frame = frame.with_columns(pl.coalesce(offer for _, offer in offers).struct.unnest())
    return frame


def _with_extra_numbers(frame: pl.DataFrame, columns: ColumnMap) -> pl.DataFrame:
    """An extra column that is mostly not numbers is let go."""
    for name in frame.columns:
        if not name.startswith(("home_", "away_")) or name in HEADINGS or _NAMES.fullmatch(name):
            continue
        values = cells.numbers(frame[name])
        if values.is_finite().sum() > values.is_nan().sum():
            frame = frame.with_columns(pl.when(values.is_finite()).then(values).alias(name))
        else:
            frame = frame.drop(name)
            columns.release(name)
    return frame


def with_own_prices(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """The prices under our own headings as numbers, with a warning of any that cannot be read."""
    texts, lost = frame.select(pl.col(pl.String)), []
    for market in (*MARKET_COLUMNS, ["home_line"]):
        if given := [texts[name] for name in market if name in texts]:
            frame = frame.with_columns(_prices(given))
        for text in (each for each in given if each.count() > frame[each.name].count()):
            is_lost = frame[text.name].is_null() & ~text.str.contains(_NO_PRICE)
            lost.append(pl.when(is_lost).then(text))
    reading.once(
        frame.with_columns(_lost=pl.coalesce(*lost, None)).drop_nulls("_lost"),
        "the price {_lost!r} of {match} is left out. Write a "
        "line as a number, and odds as 2.5, 3/2 or +150, the same way throughout a column.",
    )
    return frame


def _offers(columns: ColumnMap, market: Sequence[str], sources: Books) -> list[tuple[int, pl.Expr]]:
    """Each bookmaker's place in `sources`, and its prices, null in the rows where it lacks a side.

    Once one has prices for every row, those after it are not read.
    """
    offers: list[tuple[int, pl.Expr]] = []
    for place, headings in enumerate(sources):
        pairs = list(zip(market, headings, strict=True))
        needed = [(name, heading) for name, heading in pairs if not name.endswith("draw_odds")]
        if any(isinstance(heading, str) and heading not in columns.keys for _, heading in needed):
            continue
        prices = pl.select(_prices([_cells(columns, name, heading) for name, heading in pairs]))
        given = pl.col([name for name, _ in needed]).is_not_null()
        is_whole = prices.select(pl.all_horizontal(given)).to_series()
        offers.append((place, pl.when(is_whole).then(prices.to_struct())))
        if is_whole.all():
            break
    return offers


def _cells(columns: ColumnMap, name: str, heading: str | float) -> pl.Series:
    if isinstance(heading, str):
        return columns.take(heading, name).alias(name)
    return pl.repeat(str(heading), columns.sheet.cells.height, eager=True).alias(name)


def _prices(columns: list[pl.Series]) -> list[pl.Expr]:
    """One market's line and odds as numbers, null where they are unusable."""
    lines = [cells.numbers(each) for each in columns if each.name.endswith("_line")]
    odds = decimal_odds([each for each in columns if not each.name.endswith("_line")])
    return [pl.when(line.is_finite()).then(line) for line in lines] + odds


def decimal_odds(columns: list[pl.Series]) -> list[pl.Expr]:
    """Decimal odds, null where unusable, from decimal, fractional or American ones such as +150."""
    values = [cells.numbers(column, _price) for column in columns]
    has_decimals = any(((each > 1) & (each < 100)).any() for each in values)
    american = not has_decimals and any((each <= -100).any() for each in values)
    found = []
    for text, each in zip(columns, values, strict=True):
        price = pl.lit(each)
        if american or cast(float, each.max() or 0) >= 100:
            profit = pl.when(price >= 100).then(price / 100).when(price <= -100).then(-100 / price)
            price = pl.when(text.str.starts_with("+") | american).then(1 + profit).otherwise(price)
        found.append(pl.when(price.is_finite() & (price > 1)).then(price).alias(each.name))
    return found


def _price(text: str) -> float | None:
    clean = cells.plain(text).lstrip("$£€")
    if clean in ("evens", "even", "evs", "ev"):
        return 2.0
    if found := re.fullmatch(r"(\d{1,6})/([1-9]\d{0,5})", clean):
        return 1 + int(found[1]) / int(found[2])
    return cells.number(clean)
