"""Files and frames as sheets of text, whatever they were saved as."""

import codecs
import re
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import polars as pl

from leaguecast import limits
from leaguecast.errors import LeaguecastError
from leaguecast.matches.matches import Matches
from leaguecast.reading.formats.delimited import from_delimited
from leaguecast.reading.formats.json_records import from_json
from leaguecast.reading.grid import Sheet, check_size
from leaguecast.reading.options import Options
from leaguecast.reading.publishers import from_own_format

__all__ = ["Sheet", "from_bytes", "from_frame", "from_path", "from_source"]

_NOT_READ = {
    r"(?i)<(!doctype|html|head|body|\?xml)": "a web page or XML",
    "BEGIN:VCALENDAR": "a calendar (.ics)",
    r"(#.*\n\s*)*= [^,;\t|\n]+\n(?![^\n]*[,;\t|][^\n]*[,;\t|])": "in the football.txt format",
}
_NULS_OF_UTF16 = 5  # in the first hundred bytes, at least
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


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
        from leaguecast.reading.formats.workbooks import from_workbook

        return from_workbook(data, options)
    data = _as_utf8(data)
    top = data[:100_000].decode(errors="ignore").lstrip()
    if not top:
        raise LeaguecastError("the file is empty. Save or download it again.")
    if sheet := from_own_format(data):
        return [sheet]
    if re.match(r"\{|\[\s*[{\]]", top):
        return from_json(data.decode())
    for start, kind in _NOT_READ.items():
        if re.match(start, top):
            raise LeaguecastError(f"it is {kind}, which is not read. Get it as CSV or JSON.")
    return [from_delimited(data, options.columns)]


def decoded(data: bytes) -> str:
    return _as_utf8(data).decode()


def _as_utf8(data: bytes) -> bytes:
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
