"""Writing the file that `--params` reads, and that a league file can extend."""

import json
import re
from pathlib import Path
from typing import Any

from leaguecast.errors import LeaguecastError
from leaguecast.leagues.load import read_toml
from leaguecast.models.parameters import Values


def existing_tables(path: Path) -> dict[str, Any]:
    """What a parameters file holds already. Any other file, or a missing folder, is refused."""
    if not path.exists():
        if not path.parent.is_dir():
            raise LeaguecastError(f"{path}: there is no folder {path.parent}. Make it first.")
        return {}
    try:
        tables = read_toml(path)
        numbers = [*tables.get("tuned_to", {}).values()]
        numbers += [
            value for table in tables.get("models", {}).values() for value in table.values()
        ]
        ours = set(tables) <= {"tuned_to", "tuned_on", "models"} and (
            tables or not path.stat().st_size
        )
    except (LeaguecastError, AttributeError):
        ours = False
    if not ours or any(type(number) not in (int, float) for number in numbers):
        raise LeaguecastError(
            f"{path}: this is not a parameters file, so it has been left alone. Choose a new name."
        )
    return tables


def write_parameters(path: Path, model: str, values: Values, tuned_to: int, league: str) -> None:
    """Replace one model's table, and keep those of any others."""
    tables = existing_tables(path)
    lines = []
    for key, own in (("tuned_to", tuned_to), ("tuned_on", league)):
        entries = (tables.get(key, {}) | {model: own}).items()
        pairs = (
            f"{_key(name)} = {json.dumps(value, ensure_ascii=False)}" for name, value in entries
        )
        lines.append(f"{key} = {{ {', '.join(pairs)} }}")
    for name, table in (tables.get("models", {}) | {model: values}).items():
        lines += ["", f"[models.{_key(name)}]"]
        lines += [f"{_key(key)} = {value!r}" for key, value in table.items()]
    target = path.resolve()
    draft = target.with_name(f".{target.name}.new")
    draft.write_text("\n".join(lines) + "\n", encoding="utf-8")
    draft.replace(target)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)
