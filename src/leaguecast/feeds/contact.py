"""The user's email address, which some publishers ask to see in each request."""

import os
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path

from platformdirs import user_config_path

from leaguecast.base.files import write_atomically

VARIABLE = "LEAGUECAST_CONTACT"
HOW_TO_GIVE_ONE = (
    f"Set {VARIABLE} to your own email address, so that the feed's publisher can reach you."
)

# How to put the question, given the feed's name. Only the command sets it, and only at a terminal.
ask_for_contact: ContextVar[Callable[[str], str] | None] = ContextVar("ask", default=None)


def contact_file() -> Path:
    """Where the answer is remembered. An empty file means that the user chose to give none."""
    return user_config_path("leaguecast") / "contact.txt"


def contact_for(feed_name: str, *, wanted: bool) -> str:
    """The address to send to a feed, or an empty string.

    One in the environment goes to every feed, and a remembered one only where it is `wanted`.
    """
    given = _for_a_header(os.environ.get(VARIABLE, ""))
    if given or not wanted:
        return given
    file, ask = contact_file(), ask_for_contact.get()
    if file.is_file():
        return _for_a_header(file.read_text("utf-8", errors="ignore"))
    if ask is None:
        return ""
    answer = _for_a_header(ask(feed_name))
    write_atomically(file, answer.encode())
    return answer


def _for_a_header(text: str) -> str:
    """One line of printable ASCII."""
    line = " ".join(text.split())
    return "".join(letter for letter in line if letter.isascii() and letter.isprintable())
