"""A grid of text under a header, and the limits on its size."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from leaguecast import limits
from leaguecast.errors import LeaguecastError

HEADER_WITHIN = 50  # rows from the top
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


def names_columns_by_number(chosen: Mapping[str, str]) -> bool:
    return any(heading.startswith("column ") for heading in chosen.values())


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
