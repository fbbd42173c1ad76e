"""How much room words take, without a font to measure them in."""

import textwrap
from collections.abc import Sequence
from functools import lru_cache

_FIRST_FULL_WIDTH = "\u2e80"  # from here on, letters are square, as in Chinese and Japanese


def clipped(name: str, widest: int = 190) -> str:
    """A name, cut short if it is wider than so many pixels."""
    if text_width(name) <= widest:
        return name
    cuts = (name[:end].rstrip() + "…" for end in range(len(name), -1, -1))
    return next(cut for cut in cuts if text_width(cut) <= widest)


@lru_cache(maxsize=4096)
def text_width(text: str) -> int:
    """About how many pixels a sans-serif face needs, at 12 pixels high."""
    return round(12 * sum(map(_letter_width, text)))


def _letter_width(letter: str) -> float:
    if letter in " .,'ijlftI":
        return 0.28
    if letter in "mMW%…":
        return 0.92
    if letter >= _FIRST_FULL_WIDTH:
        return 1.06
    return 0.7 if letter.isupper() else 0.56


def room_for(labels: Sequence[str]) -> int:
    """The padding that holds these labels."""
    return max(map(text_width, labels), default=0) + 14


def wrapped(label: str) -> list[str]:
    """A label on one line, or on two if it is long."""
    first, *rest = textwrap.wrap(label, 17) or [""]
    lines = [first, " ".join(rest)] if rest else [first]
    return [clipped(line, 120) for line in lines]
