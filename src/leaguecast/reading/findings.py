"""Everything that reading finds and decides, kept so that it can all be told at once."""

import datetime as dt
import string
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import polars as pl

from leaguecast.base.text import counted
from leaguecast.errors import LeaguecastError
from leaguecast.leagues.league import League
from leaguecast.reading.grid import Sheet
from leaguecast.reading.options import Options
from leaguecast.reading.questions import Answer, Question, confirmation

Level = Literal["error", "warning", "set aside"]
Row = dict[str, Any]
Mask = pl.Expr | pl.Series
# Text in which a column's name, as in {home}, stands for a row's cell. {score!r} is quoted,
# and {match} is both teams.
Message = str | Callable[[Row], str]
Offers = Callable[[Row], list[Answer]] | None
FRIENDLY = "friendly or pre-season"  # as a reason to set a row aside
LISTED = 200  # rows of one kind; the rest are counted
FEW = 3  # more wrong rows than this, if they are most of a file, have one cause and one message


class Problem(NamedTuple):
    """One that has answers is a question. As a warning, it says which reading was taken."""

    level: Level
    file: str | None
    row: int | None
    message: str
    answers: tuple[Answer, ...] = ()
    last_date: dt.date = dt.date.max  # of its rows

    def __str__(self) -> str:
        place = f"{self.file}, row {self.row}" if self.row else self.file
        return f"{place}: {self.message}" if place else self.message


@dataclass(eq=False)
class Origin:
    """One file, sheet or frame. A row's `_source` is its origin's index, and `_row` its number."""

    name: str
    file: str  # the name, without any sheet
    rank: int = 0  # the higher wins where sources disagree
    layout: str = ""
    tab: str | None = None
    title: str = ""  # the text above its header
    rows: int = 0
    columns: list[tuple[str, str | None]] = field(default_factory=list)  # heading, and its use
    notes: list[pl.DataFrame] = field(default_factory=list)  # `_row`, `note` and its `use`
    zone: str | None = None  # of its dates, if it or the user says which zone its times are in
    team_sheets: Callable[[], pl.DataFrame] | None = None  # reads any that are nested in it
    statuses: Counter[str] = field(default_factory=Counter)
    set_aside: Counter[str] = field(default_factory=Counter)


@dataclass
class Reading:
    """One reading of some files: what is known beforehand, and all that is found and decided."""

    league: League
    options: Options
    origins: list[Origin] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    competitions: list[tuple[str, int, int, str]] = field(default_factory=list)  # see `Account`
    headings: dict[str, list[str]] = field(default_factory=dict)  # of each file of matches
    # The `date`, `home`, `away` and `competition` of the rows that are in no history.
    elsewhere: pl.DataFrame | None = None
    decisions: list[pl.DataFrame] = field(default_factory=list)  # see `show`

    def add(
        self, level: Level, message: str, file: str | None = None, answers: Iterable[Answer] = ()
    ) -> None:
        self.problems.append(Problem(level, file, None, message, tuple(answers)))

    def begin(self, origin: Origin, sheet: Sheet, uses: Mapping[int, str]) -> None:
        """Start the account of a sheet. `uses` says what each column that is read holds."""
        origin.rows, origin.team_sheets = sheet.cells.height, sheet.team_sheets
        origin.columns = [(heading, uses.get(at)) for at, heading in enumerate(sheet.headings)]
        self.origins.append(origin)

    def rows_of(self, sheet: Sheet, frame: pl.DataFrame, may_spill: bool = False) -> pl.DataFrame:
        """The latest origin's rows, with `_source` and `_row`, less any that are too long."""
        frame = frame.with_columns(
            _source=pl.lit(len(self.origins) - 1, pl.Int32),
            _row=pl.int_range(pl.len(), dtype=pl.Int32) + sheet.first_row,
        )
        if may_spill or sheet.cells.width == len(sheet.headings):
            return frame
        return self.refuse(
            frame,
            sheet.cells[:, -1].str.strip_chars() != "",
            "it has more cells than the header. Put quotation marks round any text "
            "that holds the separator, or give the extra column a heading.",
        )

    def add_error(self, error: LeaguecastError, file: str) -> None:
        self.add("error", str(error), file, error.answers if isinstance(error, Question) else ())

    def at(self, level: Level, row: Row, message: str, answers: Iterable[Answer] = ()) -> None:
        file = self.origins[row["_source"]].name
        date = row["date"] if isinstance(row.get("date"), dt.date) else dt.date.max
        self.problems.append(Problem(level, file, row["_row"], message, tuple(answers), date))

    def query(self, row: Row, message: str, subject: str, answers: Iterable[Answer] = ()) -> None:
        """Stop for something odd, unless the user has confirmed it."""
        if not self.options.confirmed.get(subject):
            self.at("error", row, message, [*answers, confirmation(subject)])

    def each(
        self, level: Level, rows: pl.DataFrame, message: Message, answers: Offers = None
    ) -> None:
        """A problem for each row, until there are too many to list."""
        for row in rows.head(LISTED).iter_rows(named=True):
            self.at(level, row, worded(message, row), answers(row) if answers else ())
        self.once(rows[LISTED:], message, level)

    def once(self, rows: pl.DataFrame, message: Message, level: Level = "warning") -> None:
        """One problem for all the rows, at the first."""
        if rows.is_empty():
            return
        first = rows.row(0, named=True)
        more = f" ({rows.height - 1:,} more like it.)" if rows.height > 1 else ""
        last_date = rows["date"].max() if "date" in rows.columns else None
        self.at(level, first | {"date": last_date}, worded(message, first) + more)

    def errors_in(self, rows: pl.DataFrame, among: int, message: Message) -> None:
        """An error for each row or, if they are a large part of `among` rows, one for them all."""
        if rows.height > FEW and 3 * rows.height >= among:
            self.once(rows, message, "error")
        else:
            self.each("error", rows, message)

    def refuse(self, frame: pl.DataFrame, wrong: Mask, message: Message) -> pl.DataFrame:
        """The frame without its wrong rows, which are errors."""
        if not _any(frame, wrong):
            return frame
        rows = frame.filter(wrong)
        self.errors_in(rows, frame.height, message)
        self._uncount(rows)
        return frame.remove(wrong)

    def show(self, rows: pl.DataFrame, what: str) -> None:
        """Keep a decision about some matches, for the line under their table."""
        if rows.height:
            self.decisions.append(rows.select("date", what=pl.lit(what)))

    def set_aside(
        self, frame: pl.DataFrame, unwanted: Mask, reason: str, *, show: bool = False
    ) -> pl.DataFrame:
        """The frame without some rows that do not count. `show` tells so beneath the table."""
        if not _any(frame, unwanted):
            return frame
        left_out = frame.filter(unwanted)
        self._uncount(left_out)
        if show:
            self.show(left_out, f"left out ({reason})")
        numbers = left_out.group_by("_source").agg(pl.col("_row").sort())
        for source, rows in numbers.sort("_source").rows():
            origin = self.origins[source]
            origin.set_aside[reason] += len(rows)
            listed = ", ".join(map(str, rows[:10])) + (" and more" if len(rows) > 10 else "")
            count = counted(len(rows), "rows")
            self.add("set aside", f"{reason}: {count} ({listed}).", origin.name)
        return frame.remove(unwanted)

    def _uncount(self, rows: pl.DataFrame) -> None:
        """Take rows out of their sources' counts of matches, if those have been made."""
        if any(origin.statuses for origin in self.origins) and "status" in rows.columns:
            for source, status, count in rows.group_by("_source", "status").len().rows():
                self.origins[source].statuses -= Counter({status: count})

    def place(self, source: int, row: int) -> str:
        return f"{self.origins[source].name}, row {row}"

    def of(self, level: Level) -> list[Problem]:
        return [problem for problem in self.problems if problem.level == level]


def _any(frame: pl.DataFrame, mask: Mask) -> bool:
    return (mask if isinstance(mask, pl.Series) else frame.select(mask).to_series()).any()


def shown(text: object) -> str:
    """A cell, quoted and kept short, for a message."""
    value = " ".join(str(text).split())
    return f"'{value[:57]}...'" if len(value) > 60 else f"'{value}'"


class _Wording(string.Formatter):
    def convert_field(self, value: Any, conversion: str | None) -> Any:
        return shown(value) if conversion else value


def worded(message: Message, row: Row) -> str:
    if callable(message):
        return message(row)
    return _Wording().format(message.replace("{match}", "{home} v {away}"), **row)
