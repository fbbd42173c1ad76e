"""What the library raises and warns with. It never prints or exits."""

import warnings
from collections.abc import Iterable


class LeaguecastError(ValueError):
    """Input that cannot be used. The message names the place and the remedy."""


class LeaguecastWarning(UserWarning):
    """Input that was used, but may be a mistake."""


def warn(message: str) -> None:
    warnings.warn(message, LeaguecastWarning, stacklevel=3)


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that names the nearest known word or else all of them."""
    from rapidfuzz import process, utils

    choices = list(known)
    nearest = process.extractOne(word, choices, processor=utils.default_process, score_cutoff=75)
    if nearest:
        return f" Did you mean '{nearest[0]}'?"
    return f" Choose from: {', '.join(choices)}." if 0 < len(choices) <= 40 else ""
