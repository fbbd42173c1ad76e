"""Questions, whose answers are lines of settings. Every doubt about a file is put this way."""

import json
import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from leaguecast.errors import LeaguecastError

SAVED_ANSWERS = ".answers.toml"  # added to a file's name, for the answers that are kept beside it


class Answer(NamedTuple):
    """A line of TOML that settles a question, and what it means."""

    line: str
    meaning: str = ""

    def __str__(self) -> str:
        return f"{self.line}  # {self.meaning}" if self.meaning else self.line


class Question(LeaguecastError):
    """A doubt that stops a whole sheet from being read."""

    def __init__(self, message: str, answers: Iterable[Answer] = ()) -> None:
        super().__init__(message)
        self.answers = tuple(answers)


# Set where somebody can choose. It takes a question, its answers and the file that keeps them.
Chooser = Callable[[str, Sequence[Answer], Path | None], Answer | None]
chooser: ContextVar[Chooser | None] = ContextVar("chooser", default=None)


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _for_a_shell(text: str) -> str:
    return f'"{text}"' if re.fullmatch(r"[\w =+.-]*'[\w '=+.-]*", text) else shlex.quote(text)


def answer(topic: str, subject: str, value: str, meaning: str = "") -> Answer:
    """An answer about one thing, such as `notes."Jets gave it away" = "Jets forfeit"`."""
    return Answer(f"{topic}.{quoted(subject)} = {quoted(value)}", meaning)


def option(name: str, value: str) -> Answer:
    """An answer that an option can also give."""
    flag = name.replace("_", "-")
    return Answer(f"{name} = {quoted(value)}", f"or --{flag} {_for_a_shell(value)}")


def column(**headings: str) -> Answer:
    """An answer that says what some of our columns are headed."""
    pairs = [f"{name} = {quoted(heading)}" for name, heading in headings.items()]
    flags = [f"--column {_for_a_shell('='.join(pair))}" for pair in headings.items()]
    line = f"columns.{pairs[0]}" if len(pairs) == 1 else f"columns = {{ {', '.join(pairs)} }}"
    return Answer(line, f"or {' '.join(flags)}")


def alias(table: str, name: str, spelling: str | None = None, meaning: str = "") -> Answer:
    """An answer that lists a name, or gives it another spelling. A league file takes it too."""
    listed = quoted(spelling) if spelling else ""
    return Answer(f"{table}.{quoted(name)}.aliases = [{listed}]", meaning)


def confirmation(subject: str, meaning: str = "it is right as it stands") -> Answer:
    """The answer that something unusual is no mistake."""
    return Answer(f"confirmed.{quoted(subject)} = true", meaning)


def answers_beside(file: str | PathLike[str]) -> Path:
    return Path(f"{Path(file)}{SAVED_ANSWERS}").expanduser()


def save(chosen: Answer, file: Path) -> None:
    """Add an answer to the end of a file, which may have been left without a last line break."""
    with file.open("a", encoding="utf-8") as lines:
        lines.write(("\n" if lines.tell() else "") + chosen.line + "\n")
