"""A grid of text under a header, the limits on its size, and what each of its columns holds."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import polars as pl

from leaguecast import limits
from leaguecast.errors import LeaguecastError
from leaguecast.reading.grammar.headings import PAIRED, header_score, key

HEADER_WITHIN = 50  # rows from the top
_SURELY_THE_HEADER = 5  # known headings in one row
NO_HEADER = (
    "no header names the columns. Add a first row such as date,home,away,home_score,away_score, "
    "or say what yours are called, as in --column home=Hosts. With no header, give their numbers, "
    "as in --column date=1 --column home=2 --column away=3 --column home_score=4 "
    "--column away_score=5."
)

_REPEAT_SUFFIX = re.compile(r"(\.1|_1|_duplicated_0|\.\.\.\d+)$")
_SAMPLE = 300  # distinct cells that are enough to tell what a column holds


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


@dataclass
class ColumnMap:
    """`cells` has our columns by name, and `places` says which of the sheet's each came from."""

    sheet: Sheet
    cells: dict[str, pl.Series] = field(default_factory=dict)
    places: dict[str, int] = field(default_factory=dict)
    notes: dict[int, pl.Series] = field(default_factory=dict)  # text that may tell of a fate
    converted: dict[int, str] = field(default_factory=dict)  # what other columns were made into

    @cached_property
    def keys(self) -> list[str]:
        """The headings' keys. A repeated one loses the suffix that pandas, polars or R gave it."""
        bare = [key(_REPEAT_SUFFIX.sub("", heading)) for heading in self.sheet.headings]
        twice = {each for each in PAIRED if bare.count(each) == 2}
        return [
            short if short in twice else key(heading)
            for short, heading in zip(bare, self.sheet.headings, strict=True)
        ]

    def __contains__(self, name: str) -> bool:
        return name in self.cells

    def put(self, name: str, place: int, cells: pl.Series | None = None) -> None:
        """Read one of the sheet's columns as ours, either as it is or as these cells."""
        self.places[name] = place
        self.cells[name] = self.at(place) if cells is None else cells

    def release(self, name: str) -> int | None:
        """Stop reading one of our columns, and say where it was."""
        self.cells.pop(name, None)
        return self.places.pop(name, None)

    def rename(self, name: str, new_name: str) -> None:
        self.put(new_name, self.places.pop(name), self.cells.pop(name))

    def take(self, heading: str, use: str) -> pl.Series:
        """The cells under a heading, to be made into something else. Blank if there is none."""
        if heading not in self.keys:
            return self.sheet.text({}, use)
        place = self.keys.index(heading)
        self.converted[place] = use
        return self.at(place)

    def at(self, place: int) -> pl.Series:
        return self.sheet.cells.to_series(place)

    def is_unheaded(self, place: int) -> bool:
        return self.keys[place] == f"column{place + 1}"

    def heading(self, name: str) -> str:
        """What the sheet calls one of our columns."""
        return self.sheet.headings[self.places[name]] if name in self.places else name

    def sample(self, place: int, name: str = "") -> list[str]:
        """Some of a column's different cells, without the blank ones; as ours, if it is named."""
        column = self.cells[name] if name else self.at(place)
        texts = column.head(20_000).unique(maintain_order=True).head(_SAMPLE)
        return [text.strip() for text in texts if text and text.strip()]

    def uses(self) -> dict[int, str]:
        """What each of the sheet's columns is read as, for those that are read."""
        named = {place: name for name, place in self.places.items()}
        return dict.fromkeys(self.notes, "notes") | self.converted | named

    def spare(self) -> list[int]:
        """The places of the columns that are not read."""
        used = self.uses()
        return [place for place in range(len(self.keys)) if place not in used]

    def spare_or_extra(self) -> list[int]:
        """With the places of the `home_*` and `away_*` columns too."""
        extras = [place for name, place in self.places.items() if re.match("(home|away)_", name)]
        return sorted({*self.spare(), *extras})
