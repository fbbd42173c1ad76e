"""What-ifs: suppositions in words, turned into forced results and deductions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from leaguecast.competition.record.record import Record
from leaguecast.competition.season import Competition
from leaguecast.errors import LeaguecastError
from leaguecast.leagues.adjustments import Adjustment
from leaguecast.matches.matches import as_date, day_number
from leaguecast.simulation.forced import NO_MEETING, Forced

WIN, DRAW, LOSE = 1, 0, -1
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_LONGEST = 500  # characters

_SCORE = r"(?P<ours>\d{1,4}) ?[-–:] ?(?P<theirs>\d{1,4})"
_ON = r"(?: on (?P<date>\d{4}-\d\d-\d\d)(?: game (?P<game>[1-9]))?)?"
_BEAT, _LOSE = "(?:beats?|defeats?|def|d)", "(?:lose|loses|lost)"
_COUNT = rf"(?P<count>[1-9]\d{{0,2}}|{'|'.join(_NUMBERS)})"
_HOW_MANY = (
    rf"(?:(?P<out> out)| (?:the |their |its )?next(?: {_COUNT})?(?: games?| match(?:es)?)?)?"
)
_DOCKED = rf"(?: (?:are|is))? (?:{_LOSE} |docked |deducted |-)(?P<points>\d{{1,3}}(?:\.5)?)"
# Each form, and the result that it gives the team named first. They are tried in this order.
_FORMS: list[tuple[str, int | None]] = [
    (rf"(?P<team>.+?){_DOCKED} (?:points?|pts)", None),
    (rf"(?P<team>.+) draws?{_HOW_MANY}{_ON}", DRAW),
    (rf"(?P<team>.+) {_LOSE}{_HOW_MANY}{_ON}", LOSE),
    (rf"(?P<team>.+) wins?{_HOW_MANY}{_ON}", WIN),
    (rf"(?P<team>.+) (?:v|vs) (?P<other>.+) {_SCORE}{_ON}", None),
    (rf"(?P<team>.+) {_SCORE} (?P<other>.+?){_ON}", None),
    (rf"(?P<team>.+) (?:and|v|vs) (?P<other>.+) draw(?: {_SCORE})?{_ON}", DRAW),
    (rf"(?P<team>.+) draws?(?: with| against)? (?P<other>.+?)(?: {_SCORE})?{_ON}", DRAW),
    (rf"(?P<team>.+) {_LOSE} to (?P<other>.+?)(?: {_SCORE})?{_ON}", LOSE),
    (rf"(?P<team>.+) {_BEAT} (?P<other>.+?)(?: {_SCORE})?{_ON}", WIN),
]
_HELP = (
    "Write 'A beat B', 'A draw with B', 'A 2-1 B', 'A win next 3', 'A win out', 'A lose out' or "
    "'A lose 4 points'. Add 'on YYYY-MM-DD' for a meeting other than the next, and then "
    "'game 2' for the second of that day."
)


@dataclass(frozen=True)
class _Supposition:
    """One what-if. The result and score are from the side of `team`."""

    text: str
    team: int
    other: int | None
    result: int
    score: tuple[int, int] | None
    day: int | None
    game: int  # of that day, from 0
    matches: int | None  # how many of the team's next ones; None for all
    points_lost: float | None


def deductions(record: Record, texts: Sequence[str]) -> list[Adjustment]:
    """The what-ifs that take points away, as rulings."""
    rulings = []
    for supposed in (_parse(record, text) for text in texts):
        if supposed.points_lost is None:
            continue
        if record.finals.played.any():
            raise LeaguecastError(
                f"What if '{supposed.text}': finals have begun, so the table is final."
            )
        if supposed.points_lost:
            team = record.teams[supposed.team]
            rulings.append(Adjustment(season=record.label, team=team, points=-supposed.points_lost))
    return rulings


def forced_results(season: Competition, texts: Sequence[str]) -> dict[int, Forced]:
    """The results that the other what-ifs fix, by row of the season's fixtures."""
    forced: dict[int, Forced] = {}
    for supposed in (_parse(season.record, text) for text in texts):
        if supposed.points_lost is not None:
            continue
        home, _ = season.record.sides(season.fixtures)
        for row in _rows(season, supposed):
            result, score = supposed.result, supposed.score
            if home[row] != supposed.team:
                result, score = -result, score and (score[1], score[0])
            _add(forced, season, row, Forced(result, score, supposed.text))
    return forced


def _parse(record: Record, text: str) -> _Supposition:
    """The first form whose names are teams. A team's own name may hold one of the verbs."""
    problem = f"not understood. {_HELP}"
    for pattern, result in _FORMS if len(text) < _LONGEST else ():
        found = re.fullmatch(pattern, " ".join(text.split()).rstrip(".?"), re.IGNORECASE)
        if not found:
            continue
        parts = found.groupdict()
        try:
            team = record.find(parts["team"])
            other = record.find(parts["other"]) if parts.get("other") else None
        except LeaguecastError as error:
            problem = str(error)
            continue
        result, score = _result_and_score(text, result, parts)
        day = day_number(as_date(parts["date"])) if parts.get("date") else None
        points = float(parts["points"]) if parts.get("points") else None
        game = int(parts.get("game") or 1) - 1
        return _Supposition(text, team, other, result, score, day, game, _how_many(parts), points)
    raise LeaguecastError(f"What if '{text}': {problem}")


def _result_and_score(
    text: str, result: int | None, parts: dict[str, str]
) -> tuple[int, tuple[int, int] | None]:
    """After a verb, a score may be written either way round."""
    if not parts.get("ours"):
        return result or DRAW, None
    ours, theirs = int(parts["ours"]), int(parts["theirs"])
    if result is None:
        return (ours > theirs) - (ours < theirs), (ours, theirs)
    if (result == DRAW) != (ours == theirs):
        raise LeaguecastError(f"What if '{text}': the score does not fit the result.")
    low, high = sorted((ours, theirs))
    return result, (high, low) if result == WIN else (low, high)


def _how_many(parts: dict[str, str]) -> int | None:
    if parts.get("out"):
        return None
    count = (parts.get("count") or "1").lower()
    return _NUMBERS.index(count) + 1 if count in _NUMBERS else int(count)


def _rows(season: Competition, supposed: _Supposition) -> list[int]:
    home, away = season.record.sides(season.fixtures)
    own = [row for row in season.known_rows if supposed.team in (home[row], away[row])]
    rows = [
        row
        for row in own
        if supposed.other is None or {home[row], away[row]} == {supposed.team, supposed.other}
        if supposed.day in (None, season.fixtures.day[row])
    ][supposed.game :]
    if supposed.matches is None and supposed.day is None:
        rows += [row for row in _later_rows(season) if supposed.team in (home[row], away[row])]
    if len(rows) < (supposed.matches or 1):
        name = season.record.teams[supposed.team]
        listing = "; ".join(_named(season, row) for row in own)
        left = f"{name} have left: {listing}." if own else f"{name} have no known match left."
        fault = "too few matches are left" if rows else "no remaining match fits"
        raise LeaguecastError(f"What if '{supposed.text}': {fault}. {left}")
    return rows[: supposed.matches]


def _later_rows(season: Competition) -> range:
    """The matches that may come after a split, or in another phase that has no groups yet."""
    return range(len(season.regular), len(season.standings.to_play.phase))


def _named(season: Competition, row: int) -> str:
    return "{} v {} on {}".format(*season.fixtures.frame.select("home", "away", "date").row(row))


def _add(forced: dict[int, Forced], season: Competition, row: int, new: Forced) -> None:
    old = forced.get(row, new)
    if old.result == new.result and (old.score == new.score or not (old.score and new.score)):
        forced[row] = new if new.score else old
        return
    if row in _later_rows(season):
        forced[row] = Forced(NO_MEETING, None, new.text)
        return
    home, away = season.record.sides(season.fixtures)
    rematches = "; ".join(
        _named(season, other)
        for other in range(len(season.regular))
        if other != row and {home[other], away[other]} == {home[row], away[row]}
    )
    hint = f" They also meet in {rematches}: add 'on' and the date." if rematches else ""
    raise LeaguecastError(
        f"What if '{new.text}' contradicts '{old.text}' in {_named(season, row)}. Drop one.{hint}"
    )
