"""What each column of one sheet has been found to hold."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from leaguecast.reading.grammar.headings import PAIRED, key
from leaguecast.reading.grid import Sheet

_REPEAT_SUFFIX = re.compile(r"(\.1|_1|_duplicated_0|\.\.\.\d+)$")
_SAMPLE = 300  # distinct cells that are enough to tell what a column holds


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
