"""Making a workspace."""

import datetime as dt
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from leaguecast.errors import LeaguecastError
from leaguecast.leagues.load import load_league, preset_names, read_toml
from leaguecast.workspace.folder import CORRECTIONS, MATCHES, SETTINGS, Folder, Workspace

_TEMPLATE = Path(__file__).with_name("settings.template.toml")
_HEADER = b"date,home,away,home_score,away_score,status,note\n"


def init(
    folder: Folder,
    *files: Folder,
    league: Folder,
    model: str | None = None,
    start: str | int | None = None,
) -> Workspace:
    """Make a workspace, with copies of any match files. Nothing that exists is overwritten."""
    folder, loaded = Path(folder), load_league(league)
    if (folder / SETTINGS).exists():
        raise LeaguecastError(
            f"{folder} is a workspace already. Edit its {SETTINGS}, or name another folder."
        )
    copies: dict[str, bytes] = {}

    def copy(source: Path, name: str) -> str:
        content = source.read_bytes()
        if copies.setdefault(name, content) != content:
            raise LeaguecastError(f"Two files are named {source.name}. Rename one.")
        return name

    if files:
        from leaguecast.matches.read import read_matches

        read_matches(*files, league=loaded, start=start)
    for file in map(Path, files):
        copy(file, f"{MATCHES}/{file.name}")
    settings: dict[str, Any] = {"league": str(league).lower(), "start": start, "model": model}
    settings["downloads"] = any(feed.url for feed in loaded.feeds.values())
    if settings["league"] not in preset_names():
        path = Path(league)
        name = f"{path.stem}.toml" if path.name != SETTINGS else "league.toml"
        settings["league"] = copy(path, name) if _stands_alone(path) else str(path.resolve())
    if model:
        from leaguecast.models.registry import make_model

        make_model(model)
        if Path(model).suffix:
            settings["model"] = copy(Path(model), Path(model).name)
    return create(folder, settings, copies)


def create(folder: Path, settings: Mapping[str, Any], files: Mapping[str, bytes]) -> Workspace:
    """Write the settings last, so that a folder is a workspace only when it is complete."""
    if folder.exists() and not folder.is_dir():
        raise LeaguecastError(f"{folder} is a file. Name a folder for the workspace.")
    for name, content in files.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise LeaguecastError(
                f"{folder / name} exists, and has been left alone. Move it, or name another folder."
            )
    (folder / MATCHES).mkdir(parents=True, exist_ok=True)
    for name, content in {**files, CORRECTIONS: _HEADER, SETTINGS: _filled_in(settings)}.items():
        if not (folder / name).exists():
            with (folder / name).open("xb") as file:
                file.write(content)
    return Workspace(folder)


def _stands_alone(league: Path) -> bool:
    """Whether a league file extends only presets, and so would still work as a copy."""
    parents = read_toml(league).get("extends", [])
    return {*map(str.lower, [parents] if isinstance(parents, str) else parents)} <= {
        *preset_names()
    }


def _filled_in(settings: Mapping[str, Any]) -> bytes:
    text = _TEMPLATE.read_text(encoding="utf-8")
    for key, value in settings.items():
        line = re.search(rf"^(# )?{key} = .*", text, re.MULTILINE)
        if line and value is not None:
            written = value if isinstance(value, dt.date) else json.dumps(value, ensure_ascii=False)
            text = f"{text[: line.start()]}{key} = {written}{text[line.end() :]}"
    return text.encode()
