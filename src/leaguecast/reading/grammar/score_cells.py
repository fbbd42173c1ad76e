"""Scores as people type them: `82`, `12.10 (82)`, `3-1`, `1-1 (aet 2-1)`, `3-2 OT`."""

import re
from typing import NamedTuple

from leaguecast.reading import cells

GOAL = 6  # points, in the goals.behinds notation

_SIDE = r"(?:(\d+)[. ](\d+) ?[.( ] ?(\d+)\)?|(\d+))"  # 12.10 (82), or 82
_PAIR = r"(\d+) ?[-:] ?(\d+)"
_SCORE = re.compile(rf"(?:\((\d+)\) ?)?{_SIDE} ?(?:-|:|vs?|to) ?{_SIDE}(?: ?\((\d+)\))?(.*)")
_OVERTIME = r"(?:a\.?e\.?t\.?|e\.?t\.?|\d?ot|gp|golden point|(?:after )?(?:extra[- ]|over)time)"
_SHOOTOUT = r"(?:on |after )?(?:p[a-z]*\.?|s/?o|shoot[- ]?out)"
_EXTRA_TIME_SCORE = re.compile(  # (aet 2-1) or (2-1 aet), but not (aet 4-3 pens)
    rf" ?[(,] ?(?:{_OVERTIME}[: ]*{_PAIR}(?!\d| ?{_SHOOTOUT}[.)]*$)|{_PAIR} ?{_OVERTIME})"
)
_HALF_TIME = re.compile(r" ?[(,] ?(h\.?t\.?|half[- ]?time)[: ]*\d+ ?[-:] ?\d+\)?")
_AFTERWORD = re.compile(
    rf"(?:(?P<overtime>{_OVERTIME})|ft|[(),/ ])*(?P<before>{_SHOOTOUT} ?)?"
    rf"(?:(?P<first>\d+) ?[-:] ?(?P<second>\d+))?[ )]*(?P<after>{_SHOOTOUT})?\)?"
)


class SideScore(NamedTuple):
    """One team's score. NaN marks text that is no score."""

    score: float | None = None
    goals: float | None = None
    behinds: float | None = None
    shootout: float | None = None
    score_90: float | None = None


Scores = tuple[SideScore, SideScore]
_NO_SCORE = SideScore(float("nan")), SideScore(float("nan"))


def side_score(text: str) -> SideScore:
    """One side's score: `3`, `12.10 (82)`, or `1 (4)` with its shoot-out."""
    clean = cells.plain(text)
    if found := re.fullmatch(r"(\d+) ?\((\d+)\)", clean):
        return SideScore(float(found[1]), shootout=float(found[2]))
    clean = re.sub(r"^(\d+\.\d+) ?- ?(\d+)$", r"\1 (\2)", clean)  # 13.0-78
    if found := re.fullmatch(rf"{_SIDE}(?: ?\(?(?:{_OVERTIME}|so)\)?)?", clean):
        return _side(*found.groups())
    return SideScore(cells.number(text))


def _side(goals: str | None, behinds: str, total: str, alone: str) -> SideScore:
    if goals is None:
        return SideScore(float(alone))
    adds_up = GOAL * float(goals) + float(behinds) == float(total)
    return SideScore(float(total) if adds_up else float("nan"), float(goals), float(behinds))


def both_scores(text: str) -> Scores:
    """A score in one cell: `3-1`, `12.10 (82) - 9.8 (62)`, `(4) 1-1 (3)`, `1-1 (4-3 pens)`."""
    clean = cells.plain(text).removeprefix("'")
    if not clean:
        return SideScore(), SideScore()
    clean = _HALF_TIME.sub("", clean)
    clean = re.sub(r"^(\d+) ?(\(\d+\))(?= ?[-:] ?\d+ ?\(\d+\)$)", r"\2 \1", clean)  # 1 (4) - 1 (3)
    found = _SCORE.fullmatch(clean)
    if not found:
        return _NO_SCORE
    scores = _side(*found.groups()[1:5]), _side(*found.groups()[5:9])
    (first, second), rest = _with_extra_time(scores, found[11])
    afterword = _AFTERWORD.fullmatch(rest)
    if not afterword:
        return _NO_SCORE
    kicks = (found[1], found[10])
    if _gives_shootout(afterword, first, second):
        kicks = (afterword["first"], afterword["second"])
    if all(kicks):
        return first._replace(shootout=float(kicks[0])), second._replace(shootout=float(kicks[1]))
    return first, second


def _with_extra_time(scores: Scores, rest: str) -> tuple[Scores, str]:
    """The scores after any extra time that the rest of the cell gives, and what is left of it."""
    first, second = (side.score or 0 for side in scores)
    extra = _EXTRA_TIME_SCORE.match(rest)
    if not extra:
        # 1-1 aet 3-2 could end with extra time or with a shoot-out.
        unclear = first == second and re.fullmatch(rf" ?{_OVERTIME} ?{_PAIR}", rest)
        return (_NO_SCORE, "") if unclear else (scores, rest)
    later_first, later_second = (float(score) for score in extra.groups() if score)
    if later_first >= first and later_second >= second:
        later = SideScore(later_first, score_90=first), SideScore(later_second, score_90=second)
        return later, rest[extra.end() :]
    if first == second:
        return _NO_SCORE, ""  # perhaps the goals of extra time alone
    return scores, rest


def _gives_shootout(afterword: re.Match[str], first: SideScore, second: SideScore) -> bool:
    """A bare second score is the half-time score, unless it is too high to be one."""
    if not afterword["first"]:
        return False
    too_high = max(float(afterword["first"]), float(afterword["second"])) > (first.score or 0)
    named = afterword["before"] or afterword["after"]
    return bool(named) or (first.score == second.score and too_high)


def decided_after_score(text: str) -> str | None:
    """`overtime` or `shootout`, if the cell has a score and then says so, as in `3-2 (SO)`."""
    clean = cells.plain(text)
    if re.search(r"\d[ (,/]*(s/?o|shoot[- ]?out)\b", clean):
        return "shootout"
    return "overtime" if re.search(rf"\d[ (,/]*{_OVERTIME}(?![a-z])", clean) else None


def decided_in(text: str) -> str | None:
    """What a cell such as `OT`, `2OT`, `SO`, `yes` or `1` says of how a match was decided."""
    clean = re.sub(r"^(f|final) ?/ ?", "", cells.plain(text))
    if clean in ("", "reg", "regulation", "regular", "ft", "final", "normal time"):
        return None
    if re.fullmatch(r"s/?o|shoot[- ]?out|pens?|penalties|pso", clean):
        return "shootout"
    if re.fullmatch(rf"{_OVERTIME}\d?|[1-9](\.0)?", clean):
        return "overtime"
    return {"True": "overtime", "False": None}.get(cells.flag(text) or "", cells.UNREADABLE)
