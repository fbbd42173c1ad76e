"""Asking at a terminal: for a league's rules, about a doubtful file, or for a feed's contact."""

import os
import re
import sys
import tomllib
import zoneinfo
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import tomli_w
import typer

from leaguecast.cli.output import tell
from leaguecast.cli.status import status_hidden
from leaguecast.errors import suggest
from leaguecast.feeds.contact import ask_for_contact, contact_file
from leaguecast.limits import MAX_MATCH_POINTS
from leaguecast.reading.questions import Answer, chooser

_Value = TypeVar("_Value")
_HEADING = (
    "# Your league's rules. The manual's page \"Your own league\" has more that you can add.\n"
)
_SETS = "How many sets win a match? If every set is always played, answer 0."
_TIE_BREAKS = {
    "difference": "Score difference, then the most scored",
    "percentage": "Percentage: scored over conceded",
    "head-to-head points": "Their matches against each other, then score difference",
    "wins": "The most wins, then score difference",
}
_FINALS = {
    "": "None: the top team is champion",
    "top-two": "A final between the top two",
    "top-four": "Top four: 1 v 4 and 2 v 3, then the final",
    "page": "Top four, with a second chance for the top two (the Page system)",
    "reseeded-six": "Top six, with byes for the top two",
    "top-eight": "Top eight, knockout",
    "final-eight": "Top eight, with a second chance for the top four",
}


def ask_for_rules(usual_name: str) -> str:
    """The text of a league file."""
    sports = tomllib.loads(files("leaguecast.workspace").joinpath("sports.toml").read_text("utf-8"))
    name = _ask("What is the league called?", usual_name, str)
    sport = sports[_choose("Which sport is it?", {each: each for each in sports}, "Another sport")]
    question = "How many points for a win, a draw, a loss and a bye?"
    points = _ask(question, f"{sport['points']} 0", _points)
    question = "A bonus point for four tries, and for losing by seven or less?"
    if "bonus" in sport and confirm(question):
        points |= sport["bonus"]
    usual = sport.get("tie_break", "difference")
    tie_break = _choose("What splits teams that are level on points?", _TIE_BREAKS, usual)
    then = ["for"] if tie_break in ("difference", "percentage") else ["difference", "for"]
    rules: dict[str, Any] = {"points": points, "order": ["points", tie_break, *then]}
    question = "How often does each pair of teams meet? If your file lists every fixture, answer 0."
    if meetings := _ask(question, "0", _count):
        rules["meetings"] = meetings
    rules["finals"] = _choose("Which finals are played?", _FINALS, "")
    zone = _ask("What is the time zone? A big city in it will do.", _own_zone(), _zone)
    league = {"name": name, "extends": sport.get("extends", "generic"), "time_zone": zone}
    if "sets" in sport and (sets := _ask(_SETS, sport["sets"], _count)):
        league["sets_to_win"] = sets
    return _HEADING + tomli_w.dumps(league | sport.get("keys", {}) | {"rules": rules})


def ask_for_grades(grades: Sequence[str]) -> list[str]:
    numbered = {str(number): grade for number, grade in enumerate(grades, 1)}

    def chosen(typed: str) -> list[str]:
        numbers = list(numbered) if typed.lower() == "all" else typed.replace(",", " ").split()
        if not numbers or not {*numbers} <= numbered.keys():
            raise ValueError("Type their numbers, as in 1 2, or all.")
        return [numbered[number] for number in dict.fromkeys(numbers)]

    return _ask(_with_list("Which of these do you want on the site?", grades), "all", chosen)


def confirm(question: str) -> bool:
    return typer.confirm(f"\n{question}", err=True)


def _ask(question: str, usual: str, read: Callable[[str], _Value]) -> _Value:
    """Ask until `read` takes the answer. Its `ValueError` says what to type instead."""
    tell(f"\n{question}")
    while True:
        try:
            return read(typer.prompt("Answer", default=usual, err=True).strip() or usual)
        except ValueError as refusal:
            tell(str(refusal))


def _with_list(question: str, choices: Sequence[object]) -> str:
    return "\n".join([question, *(f"  {at}. {text}" for at, text in enumerate(choices, 1))])


def _choose(question: str, choices: dict[str, str], usual: str) -> str:
    """The key of the choice that is named by its number, or by words that only it has."""
    keys = list(choices)

    def chosen(typed: str) -> str:
        found = [key for at, key in enumerate(keys, 1) if typed == str(at)]
        if not typed.isdigit():
            found = [key for key in keys if typed.casefold() in choices[key].casefold()]
        if len(found) != 1:
            raise ValueError(f"Type a number from 1 to {len(keys)}.")
        return found[0]

    return _ask(_with_list(question, list(choices.values())), str(keys.index(usual) + 1), chosen)


def _points(typed: str) -> dict[str, float]:
    parts = re.split(r"[\s,/-]+", typed)
    if len(parts) in (3, 4) and all(re.fullmatch(r"\d+(\.\d+)?", part) for part in parts):
        numbers = [float(part) if "." in part else int(part) for part in parts]
        win, draw, loss = numbers[:3]
        if win >= draw >= loss and win > loss and max(numbers) <= MAX_MATCH_POINTS:
            return dict(zip(("win", "draw", "loss", "bye"), numbers, strict=False))
    raise ValueError("Type three or four numbers with the win's first, as in 4 2 0 or 4 2 0 4.")


def _count(typed: str) -> int:
    if not re.fullmatch(r"\d\d?", typed):
        raise ValueError("Type a number, such as 2.")
    return int(typed)


def _own_zone() -> str:
    named = os.environ.get("TZ") or str(Path("/etc/localtime").resolve()).partition("zoneinfo/")[2]
    return named if named in zoneinfo.available_timezones() else "UTC"


def _zone(typed: str) -> str:
    zones = sorted(zoneinfo.available_timezones())
    wanted = typed.replace(" ", "_").casefold()
    by_city = {zone.rpartition("/")[2].casefold(): zone for zone in reversed(zones)}
    if zone := (by_city | {zone.casefold(): zone for zone in zones}).get(wanted):
        return zone
    raise ValueError(f"Type one like Australia/Sydney or London.{suggest(typed, zones)}")


@contextmanager
def asking_at_a_terminal() -> Iterator[None]:
    """Let downloads and the reader put their questions, if somebody is there to answer."""
    attended = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    contact = ask_for_contact.set(_ask_for_contact if attended else None)
    choice = chooser.set(_choose_answer if attended else None)
    try:
        yield
    finally:
        ask_for_contact.reset(contact)
        chooser.reset(choice)


def _prompt(text: str) -> str:
    """Typer's prompt would write a space to stdout, which may be a file of results."""
    with status_hidden():
        print(f"{text}: ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip()


def _choose_answer(question: str, answers: Sequence[Answer], file: Path | None) -> Answer | None:
    numbered = {str(number): answer for number, answer in enumerate(answers, 1)}
    tell(f"{_with_list(question, answers)}\nYour answer is kept in {file}.")
    while True:
        typed = _prompt("Its number, or Enter to stop")
        if not typed or typed in numbered:
            return numbered.get(typed)


def _ask_for_contact(feed_name: str) -> str:
    tell(
        f"The {feed_name} feed asks for an email address with each request, and may refuse "
        f"without one. Your answer is kept in {contact_file()}, and goes only to feeds that ask."
    )
    while True:
        answer = _prompt("Your email address, or Enter for none")
        if not answer or (answer.isascii() and re.fullmatch(r"[^@\s]+@[^@\s]+\.[^@\s]+", answer)):
            return answer
        tell("That is no email address.")
