"""Text whose cells are separated by commas, semicolons, tabs or bars."""

import csv
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import polars as pl

from leaguecast.errors import LeaguecastError
from leaguecast.reading.grid import (
    HEADER_WITHIN,
    NO_HEADER,
    Sheet,
    check_size,
    find_header,
)

_SEPARATORS = ",;\t|"


def from_delimited(data: bytes, chosen: Mapping[str, str]) -> Sheet:
    """The separator is that which gives the header most known headings, or else most cells."""
    top, found = data[:200_000].decode(errors="ignore").split("\n")[:HEADER_WITHIN], {}
    for mark in filter("".join(top).__contains__, _SEPARATORS):
        split = partial(csv.reader, delimiter=mark, skipinitialspace=True)
        if best := find_header((next(split([line[:100_000]])) for line in top), chosen):
            found[mark] = best
    if not found:
        raise LeaguecastError(NO_HEADER)
    separator = max(found, key=lambda mark: (found[mark].score, len(found[mark].headings)))
    _, line, headings = found[separator]
    # A first line of full width keeps polars from judging the width by the data.
    start = sum(len(each.encode()) + 1 for each in top[: line + 1])
    body = b"\n".join([separator.encode() * len(headings), memoryview(data)[start:]])
    above = [each.replace(separator, " ").strip('" ') for each in top[: max(line, 0)]]
    return Sheet(headings, _grid(body, separator, len(headings), line + 2), line + 2, above=above)


def _grid(body: bytes, separator: str, columns: int, first_row: int) -> pl.DataFrame:
    line_count = body.count(b"\n") - body.endswith(b"\n")
    check_size(line_count, columns)
    if b'"' in body:  # spaces round quoted cells
        body = re.sub(f'" +(?=[{separator}\n])'.encode(), b'"', body)
        body = body.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    with suppress(pl.exceptions.PolarsError):
        grid = pl.read_csv(
            body,
            has_header=False,
            separator=separator,
            schema={str(at): pl.String for at in range(columns + 1)},
            truncate_ragged_lines=True,
        )[1:]
        if grid.height >= line_count or not _has_swallowed_rows(grid, separator):
            return grid
    cell = f'(?:"(?:[^"]|"")*+"|[^"{separator}]*+)'
    sound = re.compile(f"{cell}(?:[{separator}]{cell})*+")
    lines = enumerate(body.decode().split("\n")[1:], first_row)
    row = next((at for at, line in lines if '"' in line and not sound.fullmatch(line)), first_row)
    raise LeaguecastError(f"row {row} has a stray quotation mark. Remove it, or close it.")


def _has_swallowed_rows(grid: pl.DataFrame, separator: str) -> bool:
    """Whether a quoted cell that runs over several lines holds what look like whole rows."""
    full_row = f"\n([^\n]*[{separator}]){{{grid.width - 2}}}"
    dated_row = f"\n[^\n]*\\d[^\n]*[{separator}]"
    return any(column.str.contains(f"{full_row}|{dated_row}").any() for column in grid)
