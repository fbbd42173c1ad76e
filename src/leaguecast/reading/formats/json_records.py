"""JSON with one object a match. A nested field is headed by its path, as in `score ft`."""

import json
import re
from typing import Any

import polars as pl

from leaguecast.errors import LeaguecastError
from leaguecast.reading.grid import Sheet, check_size

_USUAL_LISTS = ("games", "matches", "results", "fixtures", "data")
_DEEPEST = 3  # levels of nesting that are read
_MOST_LISTS = 200

Record = dict[str, Any]


def from_json(text: str) -> list[Sheet]:
    """A sheet for each list of matches, as a workbook has."""
    try:
        is_lines = re.match(r"\s*\{.*\}[ \t]*\n\s*\{", text)  # JSON Lines: an object on each
        lines = filter(str.strip, text.split("\n"))
        document = json.loads("[" + ",\n".join(lines) + "]" if is_lines else text)
    except (ValueError, RecursionError) as error:
        raise LeaguecastError(f"its JSON is damaged or cut off ({error}). Get it again.") from None
    if isinstance(document, list):
        return [_sheet(document, None, "")]
    title = _text(document.get("name")) or ""
    return [_sheet(records, name, title) for name, records in _lists(document).items()]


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


def _sheet(records: list[Any], tab: str | None, title: str) -> Sheet:
    records = _out_of_rounds(records)
    if not all(isinstance(record, dict) for record in records):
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
    first = records[0] if records and isinstance(records[0], dict) else {}
    inner = next((name for name in _USUAL_LISTS if _holds_objects(first.get(name))), None)
    if inner is None or not all(isinstance(record, dict) for record in records):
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
