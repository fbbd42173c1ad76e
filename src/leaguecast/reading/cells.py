"""What a cell's text means: a name, a label, a flag or a number."""

import math
import re
import unicodedata
from collections.abc import Callable
from typing import Any

import polars as pl

from leaguecast.leagues.names import words

UNREADABLE = "?"
HAS_A_DAY = r"\d\D+\d|\d\d? [A-Za-z]{3}|\d{5}"  # as in 1/3, 1 Mar and a spreadsheet's 45717
MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)(?![a-z])"
)
NEUTRAL_GROUND = r"neutral( (venue|ground|site|court|field))?"
_MISSING = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none"}
_LONGEST_MISSING = max(map(len, _MISSING))
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\ufeff]")
_UNDECIDED = re.compile(
    r"tb[acd]|t\.b\.[acd]\.?|n\.n\.|to be (announced|confirmed|decided|determined|advised)"
    r"|(winners?|losers?|sieger|verlierer|ganador|perdedor|vainqueur|perdant|vincente|perdente) "
    r"(of .+|.*\d|[a-z]f)|(highest|lowest)[- ]ranked .+|\d+(st|nd|rd|th)"
    r"|[123][a-l]{1,6}|[wl]\d{1,3}|(group [a-l] )?(winner|runner.?up)s?( group [a-l])?",
    re.IGNORECASE,
)
_NO_OPPONENT = re.compile(
    r"no (game|match|fixture|opponent|opposition)|(week|day) off"
    r"|(bye|free|rest|blank|off)( (week|day|date|round))?"
)
_FLAGS = dict.fromkeys(["true", "t", "yes", "y", "1", "10", "x", "neutral", "✓", "✔"], True)
_FLAGS |= dict.fromkeys(["false", "f", "no", "n", "0", "00", "home"], False)


def each_distinct(
    column: pl.Series, meaning: Callable[[str], Any], kind: Any = pl.String
) -> pl.Series:
    """Apply a function once to each distinct text."""
    if not column.count():
        return column.cast(kind)
    texts = column.unique().drop_nulls()
    meanings = pl.Series([meaning(text) for text in texts], dtype=kind)
    if kind == pl.String and meanings.equals(texts):
        return column
    return meanings.gather(column.cast(pl.Enum(texts)).to_physical()).alias(column.name)


def laid_over(frame: pl.DataFrame, name: str, values: pl.Series) -> pl.DataFrame:
    """The frame with some values in a column, whose own cells stay where they are blank."""
    filled = values.fill_null(frame.get_column(name, default=values)).alias(name)
    return frame.with_columns(filled) if values.count() else frame


def tidy(text: str) -> str | None:
    """Text without stray spaces, control codes, or the apostrophe that guards a formula."""
    if text.isascii() and text.isprintable() and not text.startswith("'"):
        return " ".join(text.split()) or None
    clean = unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))
    return (clean[1:] if clean[:2] in ("'=", "'+", "'-", "'@") else clean) or None


def plain(text: str) -> str:
    """Lower case, with plain digits and hyphens; empty if the cell stands for nothing."""
    clean = (tidy(text) or "").lower()
    if not clean.isascii():
        clean = re.sub("[‐-―−]", "-", unicodedata.normalize("NFKC", clean).lower())
    return "" if clean in _MISSING else clean


def label(text: str) -> str | None:
    clean = tidy(text)
    is_missing = clean is None or (len(clean) <= _LONGEST_MISSING and not plain(clean))
    return None if is_missing else clean


def team(text: str) -> str | None:
    """Null for a dash and the like. Letters such as NA may be a team's."""
    name = tidy(text)
    return name if name and (plain(name) or name.isalpha()) else None


def undecided(name: str) -> bool:
    return bool(_UNDECIDED.fullmatch(name))


def no_opponent(name: str) -> bool:
    return bool(_NO_OPPONENT.fullmatch(" ".join(words(name))))


def is_flag(text: str) -> bool:
    """Whether a cell says only yes or no."""
    return flag(text) != UNREADABLE


def round_label(text: str) -> str | None:
    found = re.fullmatch(r"(?:(?:matchday|round|week) ?)?(\d+)(?:[.,]0+)?", plain(text))
    return found[1] if found else label(text)


def flag(text: str) -> str | None:
    word = "".join(words(text))
    return str(_FLAGS.get(word, UNREADABLE)) if plain(text) else None


def number(text: str) -> float | None:
    """A number however it is typed; NaN for other text."""
    if not (clean := plain(text)):
        return None
    try:
        return float(re.sub(r",(?=\d\d?$)", ".", clean))
    except ValueError:
        return float("nan")


def numbers(column: pl.Series, meaning: Callable[[str], float | None] = number) -> pl.Series:
    for kind in (pl.Int32, pl.Float64):  # of which the first is twice as quick
        values = column.cast(kind, strict=False).cast(pl.Float64)
        if values.count() == column.count() and not math.isnan(values.sum()):
            return values
    values = values.fill_nan(None)
    others = pl.select(pl.when(values.is_null()).then(column)).to_series()
    return values.fill_null(each_distinct(others, meaning, pl.Float64))
