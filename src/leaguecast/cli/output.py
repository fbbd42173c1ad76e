"""Data to stdout; notices and progress to stderr."""

import sys
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from leaguecast.text import percent, printable, to_csv

if TYPE_CHECKING:
    import polars as pl


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to write the result.")
]


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def show(
    frame: "pl.DataFrame",
    form: Format,
    *,
    title: str = "",
    notes: Sequence[str] = (),
    view: "pl.DataFrame | None" = None,
    percents: Collection[str] = (),
    digits: dict[str, int] | None = None,
) -> None:
    """Write a result.

    CSV and JSON hold all of `frame`, unrounded, and their title and notes go to stderr. The
    terminal shows `view` if there is one, with `percents` and columns named `p_*` as percentages.
    """
    if form is Format.table:
        shown = frame if view is None else view
        lines = _lay_out(shown, percents, digits or {})
        print(printable("\n".join([*([title, ""] if title else []), *lines])))
        if notes:
            print(printable("\n".join(["", *notes])))
        return
    sys.stdout.write(to_csv(frame) if form is Format.csv else frame.write_json() + "\n")
    for line in filter(None, (title, *notes)):
        tell(line)


def _lay_out(frame: "pl.DataFrame", percents: Collection[str], digits: dict[str, int]) -> list[str]:
    from rich.cells import cell_len

    columns = []
    for series in frame.iter_columns():
        name, values = series.name, series.to_list()
        write: Callable[[Any], str] = lambda value: " ".join(str(value).split())  # noqa: E731
        if series.dtype.is_float():
            size = max((abs(value) for value in values if value is not None), default=0)
            places = digits.get(name, 1 if size >= 10 else 2)
            chance = name in percents or name.startswith("p_")
            write = percent if chance else f"{{:z.{places}f}}".format
        heading = name if name.startswith("p_") else name.replace("_", " ")
        cells = [heading, *("" if value is None else write(value) for value in values)]
        sizes = [len(cell) if cell.isascii() else cell_len(cell) for cell in cells]
        width, right = max(sizes), series.dtype.is_numeric() or name in percents
        padded = [
            " " * (width - size) + cell if right else cell + " " * (width - size)
            for cell, size in zip(cells, sizes, strict=True)
        ]
        columns.append([padded[0], "-" * width, *padded[1:]])
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """A `(done, total)` callback that draws a bar on a terminal once work has taken a while."""
    started = time.monotonic()
    bars: list[Any] = []

    def advance(done: int, total: int) -> None:
        if not bars and sys.stderr.isatty() and time.monotonic() - started > 0.7:
            from rich.console import Console
            from rich.progress import Progress

            bars.append(Progress(console=Console(stderr=True), transient=True))
            bars[0].add_task(description)
            bars[0].start()
        for bar in bars:
            bar.update(bar.task_ids[0], completed=done, total=total)

    try:
        yield advance
    finally:
        for bar in bars:
            bar.stop()
