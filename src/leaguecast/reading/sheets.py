"""Files and frames as sheets of text, from CSV and its kin, JSON, or `workbooks`."""

import codecs
import csv
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import polars as pl

from leaguecast import limits
from leaguecast.errors import LeaguecastError
from leaguecast.matches.matches import Matches
from leaguecast.reading.grid import HEADER_WITHIN, NO_HEADER, Sheet, check_size, find_header
from leaguecast.reading.options import Options
from leaguecast.reading.publishers import from_own_format

_NOT_READ = {
    r"(?i)<(!doctype|html|head|body|\?xml)": "a web page or XML",
    "BEGIN:VCALENDAR": "a calendar (.ics)",
    r"(#.*\n\s*)*= [^,;\t|\n]+\n(?![^\n]*[,;\t|][^\n]*[,;\t|])": "in the football.txt format",
}
_NULS_OF_UTF16 = 5  # in the first hundred bytes, at least
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEPARATORS = ",;\t|"
_USUAL_LISTS = ("games", "matches", "results", "fixtures", "data")  # of matches, in JSON
_DEEPEST = 3  # levels of nesting that are read
_MOST_LISTS = 200

Record = dict[str, Any]


def name_of(source: Any, otherwise: str) -> str:
    return fspath(source) if isinstance(source, str | PathLike) else otherwise


def from_source(source: Any, options: Options) -> list[Sheet]:
    if isinstance(source, str | PathLike):
        return from_path(Path(source).expanduser(), options)
    if isinstance(source, Matches):
        source = source.frame
    if isinstance(source, pl.DataFrame | pl.LazyFrame) or hasattr(source, "reset_index"):
        return [from_frame(source)]
    raise LeaguecastError(f"a {type(source).__name__} is no path, and no polars or pandas frame.")


def from_path(path: Path, options: Options) -> list[Sheet]:
    try:
        with path.open("rb") as file:
            too_big = path.stat().st_size > limits.MAX_FILE_BYTES
            data = b"" if too_big else file.read(limits.MAX_FILE_BYTES + 1)
    except OSError as error:
        raise LeaguecastError(f"cannot be read: {error.strerror}. Check the path.") from None
    if too_big or len(data) > limits.MAX_FILE_BYTES:
        megabytes = limits.MAX_FILE_BYTES >> 20
        raise LeaguecastError(f"it is over the limit of {megabytes} MB. Split it.")
    return from_bytes(data, options)


def from_bytes(data: bytes, options: Options) -> list[Sheet]:
    if data.startswith(_WORKBOOK_STARTS):
        from leaguecast.reading.workbooks import from_workbook

        return from_workbook(data, options)
    data = as_utf8(data)
    top = data[:100_000].decode(errors="ignore").lstrip()
    if not top:
        raise LeaguecastError("the file is empty. Save or download it again.")
    if sheet := from_own_format(data):
        return [sheet]
    if re.match(r"\{|\[\s*[{\]]", top):
        return _from_json(data.decode())
    for start, kind in _NOT_READ.items():
        if re.match(start, top):
            raise LeaguecastError(f"it is {kind}, which is not read. Get it as CSV or JSON.")
    return [_from_delimited(data, options.columns)]


def as_utf8(data: bytes) -> bytes:
    """With plain line breaks. It stays as bytes, as a large text is slow to copy and encode."""
    try:
        is_utf8 = data[:100].count(0) < _NULS_OF_UTF16 and (data.isascii() or data.decode())
    except UnicodeDecodeError:
        is_utf8 = False
    if not is_utf8:
        import charset_normalizer

        best = charset_normalizer.from_bytes(data, cp_isolation=["utf_16", "cp1252"]).best()
        if best is None:
            raise LeaguecastError("it is neither text nor a workbook. Save it as CSV, in UTF-8.")
        data = str(best).encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def from_frame(frame: Any) -> Sheet:
    """A polars or pandas frame. Going by way of text spares pandas users from pyarrow."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    check_size(*frame.shape)
    if isinstance(frame, pl.DataFrame):
        kinds = pl.selectors
        plain = frame.select(~(kinds.nested() | kinds.object() | kinds.duration() | kinds.binary()))
        return Sheet(plain.columns, plain.cast(pl.String))
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [
        pl.Series(str(at), [str(value) for value in column.tolist()], pl.String).set(
            pl.Series(column.isna().to_numpy()), None
        )
        for at, (_, column) in enumerate(frame.items())
    ]
    return Sheet([str(name) for name in frame.columns], pl.DataFrame(columns))


def _from_delimited(data: bytes, chosen: Mapping[str, str]) -> Sheet:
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


def _from_json(text: str) -> list[Sheet]:
    """A sheet for each list of matches. A nested field is headed by its path, as in `score ft`."""
    try:
        is_lines = re.match(r"\s*\{.*\}[ \t]*\n\s*\{", text)  # JSON Lines: an object on each
        lines = filter(str.strip, text.split("\n"))
        document = json.loads("[" + ",\n".join(lines) + "]" if is_lines else text)
    except (ValueError, RecursionError) as error:
        raise LeaguecastError(f"its JSON is damaged or cut off ({error}). Get it again.") from None
    if isinstance(document, list):
        return [_json_sheet(document, None, "")]
    title = _text(document.get("name")) or ""
    return [_json_sheet(records, name, title) for name, records in _lists(document).items()]


def _lists(document: Record) -> dict[str | None, list[Any]]:
    """The list with a usual name, or else the longest, and every other list that is like it."""
    lists = {name: value for name, value in document.items() if isinstance(value, list)}
    of_objects = {name: each for name, each in lists.items() if each and isinstance(each[0], dict)}
    if not of_objects:
        return {None: next((lists[name] for name in _USUAL_LISTS if name in lists), [document])}
    usual = [name for name in _USUAL_LISTS if name in of_objects]
    main = usual[0] if usual else max(of_objects, key=lambda name: len(of_objects[name]))
    fields = of_objects[main][0].keys()
    alike: dict[str | None, list[Any]] = {
        name: records
        for name, records in of_objects.items()
        if 2 * len(records[0].keys() & fields) >= len(fields)
        if re.search("(?i)date|day|time", " ".join(records[0]))
    }
    if len(alike) > _MOST_LISTS:
        raise LeaguecastError(f"it has over {_MOST_LISTS} lists of matches. Join them into one.")
    return alike if main in alike and len(alike) > 1 else {None: lists[main]}


def _json_sheet(records: list[Any], tab: str | None, title: str) -> Sheet:
    records = _out_of_rounds(records)
    if not _holds_objects(records):
        raise LeaguecastError("its JSON is not a list of matches. Give one object a match.")
    if failure := next((record for record in records if record.get("error")), None):
        reason = str(failure.get("message") or failure["error"])
        raise LeaguecastError(f"it holds an error, not matches: {reason[:200]}")
    flat = [_flatten(record) for record in records]
    headings = list(dict.fromkeys(name for record in flat for name in record))
    check_size(len(flat), len(headings))
    columns = [
        pl.Series(str(at), [record.get(name) for record in flat], pl.String)
        for at, name in enumerate(headings)
    ]
    return Sheet(headings, pl.DataFrame(columns), tab=tab, above=[title], ordered=False)


def _out_of_rounds(records: list[Any]) -> list[Any]:
    """Where each object is a round or a day with its own list, its matches take its fields."""
    first = records[0] if records and _holds_objects(records) else {}
    inner = next((name for name in _USUAL_LISTS if _holds_objects(first.get(name))), None)
    if inner is None:
        return records
    matches = []
    for record in records:
        shared = {"label" if name == "name" else name: record[name] for name in record}
        own = shared.pop(inner, None) or []
        matches += [shared | match for match in own] if _holds_objects(own) else [own]
    return matches


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def _flatten(record: dict[str, Any], prefix: str = "", depth: int = 1) -> dict[str, str | None]:
    flat: dict[str, str | None] = {}
    for name, value in record.items():
        heading = prefix + name
        if value is None or isinstance(value, int | float):
            flat[heading] = value if value is None else str(value)
        elif not isinstance(value, dict):
            flat[heading] = _text(value)
        elif "name" in value:  # a team or a ground, perhaps with its score beside its name
            flat[heading] = _text(value["name"])
            flat |= {f"{heading} {part}": _text(value[part]) for part in {"score"} & value.keys()}
        elif depth < _DEEPEST:
            flat |= _flatten(value, f"{heading} ", depth + 1)
    return flat


def _text(value: Any) -> str | None:
    """A value as a cell. A list is a score, as in `[3, 1]`."""
    if value is None or (isinstance(value, str) and value.isascii()):
        return value
    if isinstance(value, list):
        value = "-".join(str(part) for part in value if part is not None)
    return str(value).encode(errors="replace").decode()
