"""Reading presets and users' league files, each of which may extend others."""

import re
import tomllib
from functools import cache, reduce
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from leaguecast.errors import LeaguecastError, suggest, warn
from leaguecast.leagues.league import League
from leaguecast.leagues.points import TablePoints
from leaguecast.leagues.rules import Era, Rules

PRESETS = Path(__file__).parent / "presets"
LeagueLike = League | str | PathLike[str]
_APPENDED = ("eras", "adjustments", "aliases")
_TOML_WORDS = {  # for pydantic's messages that speak of Python's types
    "tuple_type": "write a list, as in [a, b], or put its heading in [[double brackets]]",
    "model_type": "write a table, as in { key = value }",
    "dict_type": "write a table, as in { key = value }",
    "date_from_datetime_parsing": "write a date, as in 2026-01-31",
}


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def load_league(league: LeagueLike) -> League:
    """Load a league's rules, names and parameters.

    Args:
        league: A preset's name, or the path of a TOML file. A `League` is given back as it is.

    Returns:
        The league, laid over any that it extends.

    Examples:
        >>> import leaguecast as lc
        >>> lc.load_league("nfl").rules("2026", 2026).matches
        17
    """
    if isinstance(league, League):
        return league
    name = str(league)
    if name.lower() in preset_names():
        return _preset(name.lower())
    if Path(name).suffix or Path(name).is_file():
        return _build(Path(name))
    raise LeaguecastError(
        f"Unknown league '{name}'.{suggest(name, preset_names())} "
        "For your own league, give the path of its .toml file."
    )


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise LeaguecastError(f"{path}: cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise LeaguecastError(f"{path}: TOML must be UTF-8. Save it again as that.") from None
    except tomllib.TOMLDecodeError as error:
        raise LeaguecastError(f"{path}: not valid TOML: {error}.") from None


def explain(error: ValidationError, path: Path, keys: list[str], prefix: str = "") -> str:
    """A line for each key at fault in a TOML file. `keys` are candidates for a misspelt one."""
    lines: dict[str, str] = {}
    for problem in error.errors():
        # Names of a union's members are no keys; lists are counted from 1.
        parts = [part for part in problem["loc"] if not re.search(r"\[|^constrained-", str(part))]
        key = prefix + "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in parts)
        if any(other.startswith(f"{key}.") for other in lines):
            continue  # a table with a fault in it need not be told that it could be `false`
        message = _TOML_WORDS.get(problem["type"], problem["msg"]) + "."
        message = message.removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            hint = suggest(str(parts[-1]), (key for key in keys if key != parts[-1]))
            remedy = hint if hint.endswith("?") else " Move, remove or respell it."
            message = f"unknown key.{remedy}"
        lines.setdefault(key, f"{path}: {key.lstrip('.')}: {message}")
    return "\n".join(lines.values())


@cache
def _preset(name: str) -> League:
    return _build(PRESETS / f"{name}.toml")


def _build(path: Path) -> League:
    files: dict[Path, dict[str, Any]] = {}
    for each in (PRESETS / "generic.toml", path):
        _gather(each, (), files)
    league = League.model_validate(reduce(_overlay, files.values()))
    written = list(files[path.resolve()].get("brackets", ()))
    played = {era.finals for era in league.eras} - {None}
    if len(written) == 1 and not played:
        implied = Era.model_validate({"finals": written[0]})
        league = league.model_copy(update={"eras": (implied, *league.eras)})
    elif written and played.isdisjoint(written):
        warn(f'{path}: no bracket of its own is played. Add finals = "{written[0]}" to [rules].')
    return league.check_references(path)


def _gather(path: Path, below: tuple[Path, ...], files: dict[Path, dict[str, Any]]) -> None:
    """Add a file's tables to `files`, after those that it extends. No file is added twice."""
    if path.resolve() in below:
        raise LeaguecastError(f"{path}: extends: the file extends itself. Extend a preset.")
    if path.resolve() in files:
        return
    own = read_toml(path)
    parents, rules = own.pop("extends", []), own.pop("rules", {})
    if PRESETS not in path.parents:
        _check(path, own, rules)
    elif path.parent == PRESETS:
        own["preset"] = path.stem
    if rules:
        own["eras"] = [rules, *own.get("eras", [])]
    for parent in parents if isinstance(parents, list) else [parents]:
        _gather(_locate(str(parent), path), (*below, path.resolve()), files)
    files[path.resolve()] = own


def _locate(parent: str, child: Path) -> Path:
    for candidate in (PRESETS / f"{parent.lower()}.toml", child.parent / parent):
        if candidate.is_file():
            return candidate
    hint = suggest(parent, preset_names())
    raise LeaguecastError(f"{child}: extends: '{parent}' is no preset or file.{hint}")


def _check(path: Path, own: dict[str, Any], rules: Any) -> None:
    """Validate one file alone, so that a message can name it and count entries as it does."""
    for schema, data, prefix in ((League, own, ""), (Rules, rules, "rules")):
        try:
            schema.model_validate(data)
        except ValidationError as error:
            for key in own:
                if key in Rules.model_fields and key not in League.model_fields:
                    message = f"{path}: {key}: this key belongs under [rules]. Move it there."
                    raise LeaguecastError(message) from None
            for key in data if isinstance(data, dict) else ():
                if key in TablePoints.model_fields:
                    message = f"{path}: {key}: write this under [rules] as points.{key}."
                    raise LeaguecastError(message) from None
            tables = League.model_json_schema()["$defs"].values()
            keys = [key for table in tables for key in table.get("properties", ())]
            keys += [*League.model_fields, "rules", "extends"]
            raise LeaguecastError(explain(error, path, keys, prefix)) from None


def _overlay(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        old = merged.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            merged[key] = _overlay(old, value)
        elif key in _APPENDED and isinstance(old, list):
            merged[key] = old + value
        else:
            merged[key] = value
    return merged
