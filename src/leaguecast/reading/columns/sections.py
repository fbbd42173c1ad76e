"""Sheets that are laid out for people to read: in sections, with a heading over each.

A row with one cell, such as `Reserves`, `Round 3` or `Sat 1 March`, labels the rows below it.
So does a date or a grade that is typed on only the first row of its block.
"""

import re
from dataclasses import dataclass, replace
from itertools import islice

import polars as pl

from leaguecast.errors import LeaguecastError
from leaguecast.reading import cells
from leaguecast.reading.findings import shown
from leaguecast.reading.grammar import labels
from leaguecast.reading.grammar.headings import HEADINGS, MEANINGS, key
from leaguecast.reading.grammar.labels import Kind
from leaguecast.reading.grid import ColumnMap, Sheet

SECTION = "section headings"
# The heading of the column that is added for each field of a section.
_ADDED_COLUMNS = {"name": SECTION, "round": "round", "date": "date", "season": "season"}
_ROUND = re.compile(r"(?i)(round|rnd|rd|week|matchday|gameweek) ?\d+\b")
_DAY = re.compile(r"(?i)(\w+,? )?(\d\d?\w* \w{3,}|\w{3,} \d\d?\w*|\d+[/.-]\d+)[ ,/.-]+\d{2,4}")
_MONTH = re.compile(rf"(?i){cells.MONTH}( \d{{2,4}})?")
_SEASON = re.compile(r"(?i)(season )?(19|20)\d\d([-/]\d{2,4})?( season)?")
_LADDER_HEADINGS = {"p", "pld", "played", "w", "won", "wins", "d", "drawn", "l", "lost", "pts"}


@dataclass(frozen=True)
class _Section:
    """What the headings so far say of the rows below."""

    name: str = "League"
    round: str | None = None
    date: str | None = None
    season: str | None = None


def with_section_columns(sheet: Sheet) -> Sheet:
    """The sheet with a column for each thing that its section headings say."""
    headings = _one_cell_rows(sheet)
    if not headings:
        return sheet
    top = league = _Section()  # the second is the latest that was no cup or friendly
    for line in sheet.above:
        top = _section_under(line, top, league)
    sections = [top]
    for text in headings.values():
        league = league if _is_an_interlude(sections[-1].name) else sections[-1]
        sections.append(_section_under(text, sections[-1], league))
    rows = pl.arange(sheet.cells.height, eager=True)
    which = pl.Series(list(headings)).search_sorted(rows)
    is_heading = rows.is_in(list(headings))
    for field, heading in _ADDED_COLUMNS.items():
        texts = pl.Series([getattr(each, field) for each in sections], dtype=pl.String)
        has_own = any(key(each) in HEADINGS.get(heading, ()) for each in sheet.headings)
        if texts.ne_missing(texts[0]).any() and not has_own:
            added = texts.gather(which).set(is_heading, None).alias(f"added {heading}")
            grid = sheet.cells.clone().insert_column(len(sheet.headings), added)
            sheet = replace(sheet, headings=[*sheet.headings, heading], cells=grid)
    return sheet


def _one_cell_rows(sheet: Sheet) -> dict[int, str]:
    if len(sheet.headings) < 2 or not sheet.ordered:
        return {}
    # Most sheets have two columns with no blanks, and so no such rows.
    full = (column for column in sheet.cells if not column.has_nulls() and (column != "").all())
    if len(list(islice(full, 2))) == 2:
        return {}
    texts = pl.all().str.strip_chars().replace("", None)
    rows = sheet.cells.select(text=pl.coalesce(texts), size=pl.sum_horizontal(texts.is_not_null()))
    found = rows.with_row_index()[:-1].filter(size=1)
    return dict(found.select("index", "text").rows())


def _section_under(text: str, above: _Section, league: _Section) -> _Section:
    text = (cells.tidy(text) or "").strip(" :-=*#")
    if _DAY.fullmatch(text):
        return replace(above, date=text)
    if _SEASON.fullmatch(text):
        return _Section(season=text.lower().replace("season", "").strip())
    if found := _ROUND.match(text):
        return replace(above, name=_name_for_round(found[0], above, league), round=found[0])
    if _MONTH.fullmatch(text):
        return replace(above, name=league.name)
    if labels.is_clearly_knockout(text):
        return replace(above, round=text)
    if _may_name_a_competition(text):
        return replace(above, name=text, round=None)
    return above


def _may_name_a_competition(text: str) -> bool:
    """A few words, unlike a remark such as `No games on Cup weekend`."""
    remark = re.search(r"(?i)\b(no|break|byes?|weekend|holidays?|totals?|easter|christmas)\b", text)
    return 0 < len(text.split()) <= 5 and not remark and bool(re.search(r"[^\W\d]", text))


def _name_for_round(label: str, above: _Section, league: _Section) -> str:
    """After a cup or some friendlies, the league resumes with its own next round."""
    if not _is_an_interlude(above.name):
        return above.name
    number_before = labels.round_number(league.round or "") or 0
    friendlies = labels.kind(above.name) == Kind.FRIENDLY
    resumes = labels.round_number(label) == number_before + 1
    return league.name if resumes and (number_before or friendlies) else above.name


def _is_an_interlude(name: str) -> bool:
    return labels.kind(name) in (Kind.CUP, Kind.FRIENDLY)


def fill_down(columns: ColumnMap) -> None:
    """Copy down each label that is typed on only the first row of its block."""
    for name in ("date", "round", "season", "division", "competition"):
        column = columns.cells.get(name)
        if column is None or not (column.has_nulls() and column.count()):
            continue
        column = column.str.strip_chars().replace("", None)
        is_match = columns.cells["home" if "home" in columns else "teams"].is_not_null()
        if _heads_blocks(name, column, is_match):
            columns.cells[name] = column.fill_null(strategy="forward").zip_with(is_match, column)


def _heads_blocks(name: str, column: pl.Series, is_match: pl.Series) -> bool:
    """Whether a column has a cell at the top, and then only where its value changes."""
    texts = column.drop_nulls()
    blanks = (column.is_null() & is_match).sum()
    if texts.n_unique() < 2 or not blanks or 3 * blanks < is_match.sum():
        return False
    starts_at_the_top = column.fill_null(strategy="forward").filter(is_match)[0] is not None
    if not starts_at_the_top or (texts == texts.shift()).any():
        return False
    if name in ("date", "round"):
        # Fixtures that have no date yet, at the end of a list, are no block.
        block = column.is_not_null().cum_sum().filter(is_match)
        sizes = block.rle().struct.field("len")
        return bool(sizes[-1] <= 2 * sizes[:-1].sort()[-1]) if len(sizes) > 1 else False
    return not all(map(_is_an_interlude, texts.unique()))


def check_later_headers(columns: ColumnMap) -> pl.Series | None:
    """Refuse a second header in another order. Say which rows are a ladder, if any are."""
    sheet = columns.sheet
    dates = columns.cells["date"]
    undated = dates.str.contains("[0-9]").ne_missing(True).arg_true()
    own = [MEANINGS.get(each) for each in columns.keys]
    rows = sheet.cells[undated].insert_column(0, undated.alias("at"))
    for at, *row in rows.unique(sheet.cells.columns, keep="first", maintain_order=True).iter_rows():
        keys = [key(text or "") for text in row]
        if len(_LADDER_HEADINGS.intersection(keys)) >= 3:
            has_a_day = dates.str.contains(cells.HAS_A_DAY).fill_null(False)
            return pl.Series(~has_a_day & (pl.arange(len(dates), eager=True) >= at))
        meanings = [MEANINGS.get(each) for each in keys]
        moved = [name for name, was in zip(meanings, own, strict=False) if name and name != was]
        if moved and len({*meanings} & {*own} - {None}) >= 3:
            raise LeaguecastError(
                f"row {at + sheet.first_row} is a second header, with "
                f"{shown(row[meanings.index(moved[0])])} in another column. Put the rows below it "
                "in the first header's order, or in a file of their own."
            )
    return None
