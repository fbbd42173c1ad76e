"""A grid of text under a header, and the limits on its size."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from leaguecast import limits
from leaguecast.errors import LeaguecastError
from leaguecast.reading.grammar.headings import header_score

HEADER_WITHIN = 50  # rows from the top
_SURELY_THE_HEADER = 5  # known headings in one row
NO_HEADER = (
    "no header names the columns. Add a first row such as date,home,away,home_score,away_score, "
    "or say what yours are called, as in --column home=Hosts. With no header, give their numbers, "
    "as in --column date=1 --column home=2 --column away=3 --column home_score=4 "
    "--column away_score=5."
)


@dataclass
class Sheet:
    """`cells` may have one more column than `headings`: whatever ran past the header."""

    headings: Sequence[str]
    cells: pl.DataFrame
    first_row: int = 1
    tab: str | None = None  # its name in a workbook
    above: Sequence[str] = ()  # the lines of text above the header
    ordered: bool = True  # False where the order of the columns means nothing
    team_sheets: Callable[[], pl.DataFrame] | None = None  # reads any that are nested in its file

    def __post_init__(self) -> None:
        self.headings = [text.strip() or f"column {at}" for at, text in enumerate(self.headings, 1)]
        self.above = [" ".join(line.split())[:200] for line in self.above if line.strip()]

    @property
    def title(self) -> str:
        return " ".join(self.above)[:200]

    def text(self, places: Mapping[str, int], name: str) -> pl.Series:
        """One of our columns as text, which is blank if it has no place."""
        if name not in places:
            return pl.repeat(None, self.cells.height, dtype=pl.String, eager=True).alias(name)
        column = self.cells.to_series(places[name])
        if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
            raise LeaguecastError(f"its {name} column holds neither text nor numbers.")
        return column.cast(pl.String).alias(name)


class Header(NamedTuple):
    score: int  # how many of our columns it names
    line: int  # from 0; or -1 where there is none, and the user gives the columns' numbers
    headings: list[str]


def find_header(rows: Iterable[list[str]], chosen: Mapping[str, str]) -> Header | None:
    """The row with the most known headings. `chosen` holds those that the user named."""
    by_number, best = any(each.startswith("column ") for each in chosen.values()), None
    for line, row in enumerate(rows):
        if by_number and not line and len(row) > 1:
            best = Header(1, -1, [""] * len(row))
        if (score := header_score(row, chosen)) > (best.score if best else 1):
            best = Header(score, line, row)
        if score >= _SURELY_THE_HEADER:
            break
    return best


def check_size(rows: int, columns: int) -> None:
    for count, limit, what in (
        (rows, limits.MAX_ROWS, "rows"),
        (columns, limits.MAX_COLUMNS, "columns"),
        (rows * columns, limits.MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise LeaguecastError(
                f"it spans {count:,} {what}, and the limit is {limit:,}. "
                "Remove what is not needed, or split it."
            )
