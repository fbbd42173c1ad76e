"""What a label suggests: a league, a division, a cup or a club's other side; or a stage."""

import re
from collections.abc import Collection
from enum import StrEnum
from functools import lru_cache

from leaguecast.leagues.league import League
from leaguecast.leagues.names import words
from leaguecast.matches.columns import REGULAR
from leaguecast.reading import cells

_YEARS = re.compile(r"\b(?:(?:18|19|20)\d\d(?:\s?[-/–]\s?\d{2,4})?|\d\d/\d\d)\b")
_THE_LEAGUE = re.compile(
    r"(league|lge|regular( season)?|home and away|group( stage)?)( (match|game|fixture)e?s?)?"
)
_LEVEL = r"(?:\d+[a-z]?|[a-h]\d?|one|two|three|four|five)"
_DIVISION = (
    rf"\b(?:(?:league|division|div|grade|tier) ?{_LEVEL}"
    r"|(?:[a-h]|\d(?:st|nd|rd|th)|first|second|third|premier) (?:grade|division|div))\b"
)
_TOP_DIVISION = r"\b(premier league|premiership)\b"
_FRIENDLIES = re.compile(
    r"\b(friendly|friendlies|pre ?season|exhibition|practice|trials?|scrimmages?|scratch match)\b"
)
_TROPHY = r"(?:cups?|copa|coppa|coupe|pokal|trophy|shield|plate|vase)"
_CUP = re.compile(
    rf"\b({_TROPHY}(?! (day|eve|week|weekend|break)\b)|(champions|europa|conference) league)\b"
)
_CUP_ROUND = r"(tie|match|game|r(ound|d)? ?\d+|\d\w\w round|(first|second|third) round)"
_OTHER_SIDES = {
    "women": r"wom[ae]ns?|ladies|girls|female|^f$|w$",
    "reserves": r"reserves?|seconds|2nds|jv|(2nd|second) (xi|xv|team)",
    "thirds": r"thirds|3rds|(3rd|third) (xi|xv|team)",
    "youth": r"youth|juniors?|colts|academy|boys",
    "veterans": r"veterans?|vets|masters",
    "mixed": r"mixed",
}
_AGE = re.compile(r"\b(?:u|under) ?(\d\d?)s?\b")
_STANDARD_WORDS = {
    **dict.fromkeys(["div", "divn", "grade"], "division"),
    **dict.fromkeys(["one", "first", "1st"], "1"),
    **dict.fromkeys(["two", "second", "2nd"], "2"),
    **dict.fromkeys(["three", "third", "3rd"], "3"),
    **dict.fromkeys(["four", "fourth", "4th"], "4"),
    **dict.fromkeys(["womens", "ladies"], "women"),
    "mens": "men",
    "reserves": "reserve",
}
_GENERAL_WORDS = {"the", "division", "tier", "group", "pool", "with"}

FINALS = "finals"
FRIENDLY = "friendly"

_KNOCKOUT = re.compile(
    r"final|play_?(off|in)|knock_?out|post_?season|(round_of|last)_\d|semi|quarter|wild_?card"
    r"|elim|prelim|qualif|(^|_)cup$|^cup_|super_bowl|^[qespgw]f_?\d?$|^(wc|div|con|sb|post)$"
    r"|(third|3rd)_place|^r16_(game|leg)"
)
_STILL_THE_LEAGUE = re.compile(r"group|regular|^final_(round|day|week|matchday)")
_KNOCKOUT_WORD = re.compile(
    r"\w*finals?|semis?|quarters?|play|offs?|playoffs?|in|knock|out|knockouts?|post|season"
    r"|postseason|wild|card|wildcard|elim\w*|prelim\w*|qualif\w*|grand|major|minor|super|bowl"
    r"|conference|east(ern)?|west(ern)?|round|stage|week|game|match|leg|replay|of|for|last|place"
    r"|first|second|third|one|two|three|\d+(st|nd|rd|th)?|[qespgw]f\d?|wc|div|con|sb|[ab]"
)
_NUMBERED_ROUND = re.compile(
    r"(?:round|rnd|rd|r|week|matchday)?\W*(\d{1,3})\b(?!\s*(?:st|nd|rd|th|/))"
)
_FRIENDLY = re.compile(
    r"(pre_?season|trials?|practice|exhibition|friendly|scrimmage|scratch_match)"
    r"(_(friendly|match|game|round|week))*(_?\d)?"
)
_REGULAR = re.compile(
    r"regular|^reg$|^(home|h)_?(and)?_?(away|a)|group|pool|round_?robin|^league|^season$|^normal$"
    r"|^(round|r|week|matchday)_?\d+$|^(0|false|no|n)$"
)


class Kind(StrEnum):
    THE_LEAGUE = "the league"  # as a club's own file calls it
    DIVISION = "division"
    CUP = "cup"
    FRIENDLY = "friendly"
    UNKNOWN = "unknown"


def without_years(text: str) -> str:
    """`Premier League 2024/25` as `Premier League`, since a competition outlasts its seasons."""
    return " ".join(_YEARS.sub(" ", text).replace("()", "").split()).strip(" -–,:")


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    return " ".join(words(without_years(text).replace(":", " ")))


@lru_cache(maxsize=4096)
def kind(text: str) -> Kind:
    name = plain(text)
    if _THE_LEAGUE.fullmatch(name):
        return Kind.THE_LEAGUE
    if _FRIENDLIES.search(name):
        return Kind.FRIENDLY
    if _CUP.search(name):
        return Kind.CUP
    return Kind.DIVISION if re.search(f"{_DIVISION}|{_TOP_DIVISION}", name) else Kind.UNKNOWN


def is_own(text: str, league: League) -> bool:
    """Whether this is one of the league's names for its competition."""
    return _telling_words(text) in map(_telling_words, (league.name, *league.competition_names))


def may_be_a_league(text: str, league: League) -> bool:
    return is_own(text, league) or kind(text) not in (Kind.CUP, Kind.FRIENDLY)


@lru_cache(maxsize=4096)
def sides_named(text: str) -> frozenset[str]:
    """Which of a club's sides a competition is for. It is empty for the first team's."""
    name = plain(text)
    found = [side for side, pattern in _OTHER_SIDES.items() if re.search(rf"\b({pattern})\b", name)]
    return frozenset([*found, *(f"under {age}" for age in _AGE.findall(name))])


def division_named(text: str) -> str | None:
    """The `b grade` of `Riverside Netball, B Grade`."""
    found = re.search(_DIVISION, plain(text))
    return found[0] if found else None


def is_recognisable(text: str) -> bool:
    """Whether a cell looks like the name of a competition, whatever its column is headed."""
    return kind(text) != Kind.UNKNOWN or (len(text) > 1 and bool(sides_named(text)))


def names_a_cup(text: str) -> bool:
    """Whether a label puts its match in a cup, unlike a trophy that two rivals play for."""
    name = plain(text)
    by_itself = rf"((league|fa|county|state|club|challenge|senior) )?{_TROPHY}"
    return bool(re.fullmatch(rf"{by_itself}|(\w+ ){{0,2}}{_TROPHY} {_CUP_ROUND}( replay)?", name))


@lru_cache(maxsize=4096)
def identity(text: str) -> str:
    """What all spellings of one name share: `Div 1`, `Division One` and `1st Division`."""
    name = re.sub(r"\b(div|division|grade)(\d)", r"\1 \2", plain(text))
    return " ".join(sorted(_STANDARD_WORDS.get(word, word) for word in name.split()))


def matching(typed: str, names: list[str]) -> list[str]:
    """The names that a typed one could mean: itself or, failing that, any with all of its words."""
    wanted = _telling_words(typed)
    same = [name for name in names if plain(name) == plain(typed)]
    same = same or [name for name in names if _telling_words(name) == wanted]
    return same or [name for name in names if wanted and wanted <= _telling_words(name)]


def _telling_words(text: str) -> set[str]:
    return set(identity(text).split()) - _GENERAL_WORDS


def stage_named(text: str, rounds: Collection[str]) -> str | None:
    """Regular, friendly or a knockout stage's name. `rounds` are those of the league's brackets."""
    name = "_".join(words(text))
    if "." in text:  # a flag that has been through a spreadsheet, such as 1.0
        name = re.sub(r"^(\d)0$", r"\1", name)
    if name == FINALS:
        return name
    for known in rounds:
        if name.replace("_", "").removesuffix("s") == "".join(words(known)).removesuffix("s"):
            return known
    if _FRIENDLY.fullmatch(name):
        return FRIENDLY
    if _REGULAR.search(name) and not _KNOCKOUT.search(name):
        return REGULAR
    return FINALS if name.isdecimal() or cells.flag(name) == "True" else name or None


def is_knockout(text: str) -> bool:
    """Whether a label has a word, such as final, that may put it outside the regular season."""
    name = "_".join(words(text))
    return bool(_KNOCKOUT.search(name)) and not _STILL_THE_LEAGUE.search(name)


def is_clearly_knockout(text: str) -> bool:
    """Whether a label says nothing else, unlike `Grand Final rematch` or `Round 20 (final)`."""
    if not is_knockout(text) or round_number(text) is not None:
        return False
    return all(_KNOCKOUT_WORD.fullmatch(word) for word in words(text))


def without_stage(text: str) -> str:
    """`Championship play-offs` as `Championship`."""
    parts = re.split(r"(?<=\w)[\s,:(–-]+", text)
    for at in range(len(parts)):
        if is_clearly_knockout(" ".join(parts[at:])):
            return " ".join(parts[:at])
    return text


def round_number(text: str) -> int | None:
    """The 20 of `20`, `R20` or `Round 20 (final)`."""
    found = _NUMBERED_ROUND.match(text.lower())
    return int(found[1]) if found else None
