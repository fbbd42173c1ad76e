"""Spreadsheet workbooks. Every visible sheet with a header is read, as people keep one a season."""

import io
import logging
import re
import zipfile
import zlib

import fastexcel
import polars as pl

from leaguecast import limits
from leaguecast.errors import LeaguecastError, suggest
from leaguecast.reading.findings import shown
from leaguecast.reading.grid import HEADER_WITHIN, NO_HEADER, Sheet, check_size, find_header
from leaguecast.reading.options import Options

_DAMAGED = "it is damaged, locked or no workbook. Save it again as .xlsx or CSV, with no password."
_FILLED_CELL = r'c (?:[^<>]* )?r="[A-Z]{1,3}\d+"(?:[^<>]*[^<>/])?>'
_BROKEN_CELL = re.compile(r'<c r="([A-Z]{1,3})(\d+)"[^<>]* t="e".{0,999}?<v>(#[^<]*)</v>')


# Cells such as #REF!, by row and column. The library gives them as blank, like unplayed scores.
Broken = dict[tuple[int, int], str]


def from_workbook(data: bytes, options: Options) -> list[Sheet]:
    broken = _inspect(data) if data.startswith(b"PK") else {}
    sheets, skipped = [], ""
    try:
        book = fastexcel.read_excel(data)
        tabs, chosen = book.sheet_names, options.sheet
        if chosen and chosen not in tabs:
            raise LeaguecastError(f"it has no sheet '{chosen}'.{suggest(chosen, tabs)}")
        for tab in [chosen] if chosen else tabs:
            loaded = book.load_sheet(tab, header_row=None, skip_rows=0, dtypes="string")
            sheet = _sheet(loaded.to_polars(), tab, broken.get(tabs.index(tab) + 1, {}), options)
            if sheet and (chosen or loaded.visible == "visible"):
                sheets.append(sheet)
            elif sheet:
                skipped = f"sheet {shown(tab)} is hidden, and is read only if --sheet names it."
    except fastexcel.FastExcelError:
        raise LeaguecastError(_DAMAGED) from None
    if not sheets:
        raise LeaguecastError(skipped or NO_HEADER)
    if skipped:
        logging.getLogger("leaguecast").info("The workbook's %s", skipped)
    return sheets


def _sheet(grid: pl.DataFrame, tab: str, formulas: Broken, options: Options) -> Sheet | None:
    """The sheet, if it has a header."""
    check_size(*grid.shape)
    for at, column in enumerate(grid.get_columns() if formulas else ()):
        broken = pl.Series([formulas.get((row, at)) for row in range(grid.height)], dtype=pl.String)
        grid.replace_column(at, column.fill_null(broken))
    top = [[cell or "" for cell in row] for row in grid.head(HEADER_WITHIN).rows()]
    if (header := find_header(top, options.columns)) is None:
        return None
    above = [" ".join(row) for row in top[: max(header.line, 0)]]
    return Sheet(header.headings, grid[header.line + 1 :], header.line + 2, tab, above)


def _inspect(data: bytes) -> dict[int, Broken]:
    """Refuse a small file that would fill memory, and find each sheet's broken formulas."""
    broken = {}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
                fault = f"it unpacks to over the limit of {limits.MAX_WORKBOOK_BYTES >> 20} MB."
                raise LeaguecastError(f"{fault} Save the matches as CSV.")
            for name in archive.namelist():
                content = archive.read(name)  # fails its checksum if the size was understated
                if sheet := re.search(r"worksheets/\D*(\d*)\.xml$", name):
                    broken[int(sheet[1] or 0)] = _inspect_sheet(content.decode(errors="replace"))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise LeaguecastError(_DAMAGED) from None
    return broken


def _inspect_sheet(xml: str) -> Broken:
    """Check that no far-flung cell makes the grid too large, and list the broken formulas."""
    filled = pl.Series([xml]).str.extract_all(_FILLED_CELL)[0]
    if filled.is_empty():
        return {}
    letters, rows = filled.str.extract_groups(r'r="([A-Z]+)(\d{1,18})').struct.unnest()
    columns = [_column_number(each) for each in letters.unique()]
    check_size(rows.cast(pl.Int64).top_k(1).item(), max(columns))
    found = _BROKEN_CELL.findall(xml) if ' t="e"' in xml else []
    # The grid starts at the first column that has a cell.
    return {(int(row) - 1, _column_number(at) - min(columns)): text for at, row, text in found}


def _column_number(letters: str) -> int:
    """1 for A, and 27 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
