"""What a person can say about files that do not speak for themselves: options, and answers."""

import datetime as dt
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from leaguecast.errors import LeaguecastError, suggest
from leaguecast.leagues.league import real_zone
from leaguecast.matches.matches import DateLike, as_date
from leaguecast.reading.grammar.headings import column_name

ALL = "all"  # as a competition: every row counts, on one table
NEW_SEASON, SAME_SEASON = "new season", "same season"
_CHOICES = {
    "breaks": (NEW_SEASON, SAME_SEASON),
    "stages": ("finals", "regular"),
    "extra_time": ("added", "included"),
}

Settings = Mapping[str, Any]
Answers = str | PathLike[str] | Settings | Sequence["Answers"] | None


@dataclass(frozen=True)
class Options:
    """Each field is a key that a line of settings may have."""

    columns: Mapping[str, str] = field(default_factory=dict)  # our name, and the file's heading
    date_order: str | None = None
    time_zone: str | None = None
    sheet: str | None = None
    competition: str | None = None
    competition_from: str = "--competition"  # what gave it, for a message to name
    start: str | None = None
    # Days on which a season starts. Once these are given, no break in play is in doubt.
    season_starts: tuple[dt.date, ...] | None = None
    notes: Mapping[str, str] = field(default_factory=dict)  # a remark, and the form that it means
    teams: Mapping[str, str] = field(default_factory=dict)  # a spelling, and its team
    players: Mapping[str, str] = field(default_factory=dict)  # a spelling, and its player
    competitions: Mapping[str, str] = field(default_factory=dict)  # a file, and its competition
    breaks: Mapping[str, str] = field(default_factory=dict)  # a day, and which season it is in
    stages: Mapping[str, str] = field(default_factory=dict)  # a label or a match, and its stage
    extra_time: Mapping[str, str] = field(default_factory=dict)  # a match, and how that counts
    confirmed: Mapping[str, bool] = field(default_factory=dict)  # oddities that are no mistakes

    @classmethod
    def of(cls, *layers: Settings) -> "Options":
        """The options that some settings come to. The later overrule the earlier."""
        empty = vars(cls())
        found: dict[str, Any] = {}
        for key, value in (pair for layer in layers for pair in layer.items()):
            if key not in empty:
                raise LeaguecastError(f"No answer is called '{key}'.{suggest(key, empty)}")
            if value is None:
                continue
            if isinstance(empty[key], Mapping):
                found[key] = found.get(key, {}) | _table(key, value)
            else:
                found[key] = _days(value) if key == "season_starts" else _word(key, value)
        return cls(**found)


def _word(key: str, value: object) -> str:
    text = str(value).strip()
    if key == "date_order" and text.lower() not in ("dmy", "mdy", "ymd"):
        raise LeaguecastError(f"'{text}' is no date order. Use dmy (day first), mdy or ymd.")
    if key == "time_zone":
        return real_zone(text)
    is_a_keyword = key == "date_order" or (key, text.lower()) == ("competition", ALL)
    return text.lower() if is_a_keyword else text


def _days(given: DateLike | Sequence[DateLike]) -> tuple[dt.date, ...]:
    """The dates of `--season-starts`, of which the word `none` gives an empty list."""
    listed = [given] if isinstance(given, str) or not isinstance(given, Sequence) else given
    return tuple(sorted(as_date(day) for day in listed if str(day).strip().lower() != "none"))


def _table(key: str, given: object) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise LeaguecastError(f'{key}: say what the answer is about, as in {key}."..." = "...".')
    table: dict[str, Any] = {}
    for subject, value in given.items():
        if key == "teams":
            aliases = value.get("aliases") if isinstance(value, Mapping) else None
            if not isinstance(aliases, list | tuple):
                raise LeaguecastError(f'teams: write teams."{subject}".aliases = ["SPELLING"].')
            table |= dict.fromkeys([subject, *map(str, aliases)], subject)
        elif key in _CHOICES and value not in _CHOICES[key]:
            choices = '" or "'.join(_CHOICES[key])
            raise LeaguecastError(f'{key}."{subject}": write "{choices}".')
        elif key == "columns":
            number = re.fullmatch(r"(?i)\s*(column ?)?(\d+)\s*", str(value))
            table[column_name(subject)] = f"column {number[2]}" if number else str(value)
        else:
            table[subject] = value is True if key == "confirmed" else str(value)
    return table


def settings_in(answers: Answers) -> Iterator[Settings]:
    """The settings in some lines, or in a file of them. Each line stands by itself."""
    if isinstance(answers, Mapping):
        yield answers
    elif isinstance(answers, str):
        yield from map(_parsed, answers.split("\n"))
    elif isinstance(answers, PathLike):
        yield from _saved_in(Path(answers))
    elif isinstance(answers, Sequence):
        for each in answers:
            yield from settings_in(each)
    elif answers is not None:
        raise LeaguecastError("answers: give lines of settings, a mapping, or a file's Path.")


def _parsed(line: str) -> Settings:
    try:
        return tomllib.loads(line)
    except tomllib.TOMLDecodeError:
        remedy = "Copy a whole line, with its quotation marks."
        raise LeaguecastError(f"{line.strip()[:200]} is no answer. {remedy}") from None


def _saved_in(file: Path) -> list[Settings]:
    """A file of answers need not exist until the first is saved."""
    try:
        found = list(settings_in(file.read_text("utf-8-sig"))) if file.is_file() else []
        Options.of(*found)
    except (OSError, ValueError) as error:
        raise LeaguecastError(f"{file}: {error}") from None
    return found
