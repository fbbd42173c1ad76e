"""A workspace's settings file."""

import datetime as dt
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, field_validator

from leaguecast.errors import LeaguecastError
from leaguecast.leagues.load import explain, read_toml
from leaguecast.leagues.section import Section
from leaguecast.limits import MAX_RUNS

Text = Annotated[str, Field(min_length=1)]
READING = ("columns", "date_order", "time_zone", "sheet")  # passed on to `read_matches`


class ShiftEntry(Section):
    team: Text
    amount: float
    start: dt.date | None = None
    end: dt.date | None = None


class Settings(Section):
    """Paths are relative to the workspace. `settings.template.toml` explains each key."""

    league: Text
    title: str = ""
    notice: str = ""
    credits: tuple[str, ...] = ()
    model: Text | None = None
    params: Any = None
    shifts: tuple[ShiftEntry, ...] = ()
    runs: Annotated[int, Field(ge=1, le=MAX_RUNS)] = 100_000
    start: Text | None = None
    as_of: dt.date | None = None
    downloads: bool = True
    site: Text = "site"
    prefer: tuple[Text, ...] = ()
    columns: dict[str, str] = Field(default_factory=dict)
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    time_zone: Text | None = None
    sheet: Text | None = None

    @field_validator("params")
    @classmethod
    def _table_or_file(cls, params: Any) -> Any:
        if not isinstance(params, str | dict):
            raise ValueError("give a table, as in { k = 50 }, or a file's name in quotes")
        return params

    @field_validator("credits", "prefer", mode="before")
    @classmethod
    def _one_or_several(cls, texts: Any) -> Any:
        return [texts] if isinstance(texts, str) else texts


def read_settings(path: Path) -> Settings:
    tables = read_toml(path)
    shifts = tables.get("shifts", [])
    if not isinstance(shifts, list):
        raise LeaguecastError(f"{path}: shifts: head each one [[shifts]], with two brackets.")
    for table in (tables.get("params"), *shifts):
        own = table.keys() - ShiftEntry.model_fields if isinstance(table, dict) else ()
        for key in Settings.model_fields.keys() & own:
            raise LeaguecastError(f"{path}: {key}: move this above the first line in [brackets].")
    try:
        return Settings.model_validate(tables)
    except ValidationError as error:
        keys = [*Settings.model_fields, *ShiftEntry.model_fields]
        raise LeaguecastError(explain(error, path, keys)) from None
