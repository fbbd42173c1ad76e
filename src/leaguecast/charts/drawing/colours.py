"""Colours that read on light paper and on dark."""

import colorsys
import math
import zlib
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from leaguecast.leagues.league import League


class Colour(NamedTuple):
    """One colour, as it is drawn on light paper and on dark."""

    light: str
    dark: str


INK = Colour("#1b1d21", "#e9e7e2")
MUTED = Colour("#666b73", "#a0a4ab")
FAINT = Colour("#bfc2c7", "#565b63")
GRID = Colour("#e6e6e4", "#2c3036")
ACCENT = Colour("#0b7d70", "#4cc7b6")
WARM = Colour("#c44a22", "#f2906c")
# Shading, at full strength, under which INK still reads.
GOOD = Colour("#55bfae", "#157366")
BAD = Colour("#f39573", "#ab4426")
SERIES = (ACCENT, WARM, Colour("#5a4fb5", "#a79ff0"), Colour("#a3740a", "#dfb23f"))

_SPARE = (
    *("#1f6fb2", "#c8402f", "#2c8a4b", "#7a4fb0", "#d9822b", "#0f8b99"),
    *("#b0397a", "#6b7f1f", "#34468f", "#8a5a2b", "#8f1f3a", "#4a6572"),
)
_CLASH = 64  # a distance in RGB
_LIGHTEST, _DARKEST = 0.38, 0.2  # the luminance of a mark on light paper, and on dark


def team_colour(league: League, team: str) -> Colour:
    """A club's own colour or, failing that, one that its name picks."""
    known = league.teams.get(team)
    own = known.colour if known else None
    return legible(own or _SPARE[zlib.crc32(team.encode()) % len(_SPARE)])


def distinct_colours(league: League, teams: Iterable[str]) -> dict[str, Colour]:
    """For lines: a club that clashes with an earlier one changes its strip."""
    worn: dict[str, Colour] = {}
    for team in teams:
        strips = [team_colour(league, team), *SERIES, *map(legible, _SPARE)]
        clear = (s for s in strips if not any(_clash(s, each) for each in worn.values()))
        worn[team] = next(clear, strips[0])
    return worn


def _clash(one: Colour, other: Colour) -> bool:
    """Whether two thin lines would look alike, on either paper."""
    pairs = zip(one, other, strict=True)
    return any(math.dist(bytes.fromhex(a[1:]), bytes.fromhex(b[1:])) < _CLASH for a, b in pairs)


@cache
def legible(colour: str) -> Colour:
    """The same hue, darkened or lightened as far as each paper needs."""
    hue, level, saturation = colorsys.rgb_to_hls(*(c / 255 for c in bytes.fromhex(colour[1:])))
    darker = (_hex(hue, level * (1 - step / 40), saturation) for step in range(41))
    softer = min(saturation, 0.75) if luminance(colour) < _DARKEST else saturation
    lighter = (_hex(hue, level + (1 - level) * step / 40, softer) for step in range(41))
    return Colour(
        next(each for each in darker if luminance(each) <= _LIGHTEST),
        next(each for each in lighter if luminance(each) >= _DARKEST),
    )


def luminance(colour: str) -> float:
    """Relative luminance, as WCAG defines it."""
    levels = [c / 255 for c in bytes.fromhex(colour[1:])]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in levels)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def shade(probability: float) -> float:
    """How strongly to fill a cell of a grid, in which most chances are small."""
    return round(min(1.35 * float(probability**0.7), 1), 2)


def _hex(hue: float, level: float, saturation: float) -> str:
    return "#" + bytes(round(255 * c) for c in colorsys.hls_to_rgb(hue, level, saturation)).hex()
