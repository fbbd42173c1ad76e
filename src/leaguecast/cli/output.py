"""Which table to write, and how. Data goes to stdout, and notices to stderr."""

import html
import re
import sys
from collections.abc import Callable, Collection, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from leaguecast.base.text import percent, printable, to_csv, to_json
from leaguecast.cli.status import status_hidden
from leaguecast.errors import LeaguecastError

if TYPE_CHECKING:
    import polars as pl

    Table = pl.DataFrame | list[dict[str, Any]] | dict[str, list[Any]]  # or its rows or columns

_MARKUP = re.compile(r"[\\`*_\[\]|]")
_OPENS_A_LIST_OR_HEADING = re.compile(r"^(\d*)([-+#.)])(?=[ #])")
# Mail programs drop style sheets and classes, so each element carries its own style.
_HTML_TEXT = "font-family:Helvetica,Arial,sans-serif;font-size:14px"
_HTML_CELL = "padding:4px 8px;border-bottom:1px solid #ccc"


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"
    html = "html"

    @property
    def is_data(self) -> bool:
        """Whether it is for a program to read, and so has every column, unrounded."""
        return self in (Format.csv, Format.json)


class _TextColumn(NamedTuple):
    """A column as a person reads it."""

    texts: list[str]  # its heading, and then its cells
    right: bool  # whether it is set to the right


FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to write the result.")
]


def table_option(name: str, description: str, **settings: Any) -> Any:
    """An option that asks for another table. Help lists them together."""
    return typer.Option(
        name, help=description, case_sensitive=False, rich_help_panel="Which table", **settings
    )


def require_one_table(**options: object) -> None:
    """Refuse two such options, since one of them would be passed over."""
    given = [f"--{name.replace('_', '-')}" for name, value in options.items() if value]
    if len(given) > 1:
        raise LeaguecastError(f"Ask for one table at a time: {' or '.join(given)}, not both.")


def tell(message: str) -> None:
    with status_hidden():
        print(printable(message), file=sys.stderr)


def say(text: str = "") -> None:
    """Write words that are part of the result."""
    _write(printable(text) + "\n")


def _write(text: str) -> None:
    with status_hidden():
        print(text, end="", flush=True)


def show(
    frame: "Table",
    form: Format,
    *,
    title: str = "",
    notes: Sequence[str] = (),
    view: "Table | None" = None,
    percents: Collection[str] = (),
    digits: dict[str, int] | None = None,
) -> None:
    """Write a result.

    CSV and JSON hold all of `frame`, unrounded, and their title and notes go to stderr. The other
    formats show `view` if there is one, with `percents` and columns named `p_*` as percentages.
    """
    import polars as pl

    shown = pl.DataFrame(frame if form.is_data or view is None else view, infer_schema_length=None)
    if form.is_data:
        _write(to_csv(shown) if form is Format.csv else to_json(shown) + "\n")
        for line in filter(None, (title, *notes)):
            tell(line)
        return
    columns = [_text_column(series, percents, digits or {}) for series in shown]
    write = {Format.table: _for_terminal, Format.markdown: _as_markdown, Format.html: _as_html}
    say("\n\n".join(filter(None, write[form](title, columns, notes))))


def _for_terminal(title: str, columns: list[_TextColumn], notes: Sequence[str]) -> list[str]:
    """Rich's tables would do this too, but take seconds over a backtest's thousands of rows."""
    rows = zip(*map(_padded, columns), strict=True)
    return [title, "\n".join("  ".join(row).rstrip() for row in rows), "\n".join(notes)]


def _as_markdown(title: str, columns: list[_TextColumn], notes: Sequence[str]) -> list[str]:
    ruled = []
    for texts, right in columns:
        heading, *cells = map(_markdown_text, texts)
        ruled.append([heading, "--:" if right else ":--", *cells])
    table = "\n".join(f"| {' | '.join(row)} |" for row in zip(*ruled, strict=True))
    paragraphs = [_OPENS_A_LIST_OR_HEADING.sub(r"\1\\\2", _markdown_text(note)) for note in notes]
    return [title and f"**{_markdown_text(title)}**", table, *paragraphs]


def _markdown_text(text: str) -> str:
    plain = html.escape(_on_one_line(text), quote=False).replace("~", "&#126;")
    return _MARKUP.sub(r"\\\g<0>", plain)


def _as_html(title: str, columns: list[_TextColumn], notes: Sequence[str]) -> list[str]:
    lines = [f'<table cellspacing="0" style="border-collapse:collapse;{_HTML_TEXT}">']
    sides = ["right" if column.right else "left" for column in columns]
    for number, row in enumerate(zip(*(column.texts for column in columns), strict=True)):
        tag = "td" if number else "th"
        cells = [
            f'<{tag} align="{side}" style="{_HTML_CELL}">{_html_text(text)}</{tag}>'
            for text, side in zip(row, sides, strict=True)
        ]
        lines.append(f"<tr>{''.join(cells)}</tr>")
    heading = title and f'<p style="{_HTML_TEXT}"><b>{_html_text(title)}</b></p>'
    paragraphs = [f'<p style="{_HTML_TEXT}">{_html_text(note)}</p>' for note in notes if note]
    return [heading, "\n".join([*lines, "</table>"]), *paragraphs]


def _html_text(text: str) -> str:
    """In ASCII, so that accents survive whatever encoding the newsletter has."""
    return html.escape(printable(_on_one_line(text))).encode("ascii", "xmlcharrefreplace").decode()


def _text_column(
    series: "pl.Series", percents: Collection[str], digits: dict[str, int]
) -> _TextColumn:
    name, values = series.name, series.to_list()
    write: Callable[[Any], str] = _on_one_line
    if series.dtype.is_float():
        largest = max((abs(value) for value in values if value is not None), default=0)
        places = digits.get(name, 1 if largest >= 10 else 2)
        write = percent if name in percents or name.startswith("p_") else f"{{:z.{places}f}}".format
    heading = name if name.startswith("p_") else name.replace("_", " ")
    cells = ["" if value is None else write(value) for value in values]
    return _TextColumn([heading, *cells], right=series.dtype.is_numeric() or name in percents)


def _on_one_line(value: Any) -> str:
    return " ".join(str(value).split())


def _padded(column: _TextColumn) -> list[str]:
    """A column's heading, rule and cells, all as wide as each other on a terminal."""
    from rich.cells import cell_len

    texts, right = column
    sizes = [len(text) if text.isascii() else cell_len(text) for text in texts]
    width, padded = max(sizes), []
    for text, size in zip(texts, sizes, strict=True):
        spaces = " " * (width - size)
        padded.append(spaces + text if right else text + spaces)
    return [padded[0], "-" * width, *padded[1:]]
