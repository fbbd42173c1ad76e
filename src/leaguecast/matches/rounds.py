"""The one notion of a round, for tips, the weekly movement and the backfill.

A round is a spell of play. The file's labels say which matches belong together or, where there
are none, the pattern of play does: a round ends when a team plays again. A match that was moved
joins the round nearest to its new date, so it never splits or opens one.
"""

import datetime as dt
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl

from leaguecast.leagues.league import League
from leaguecast.matches.matches import EPOCH, Matches, day_number
from leaguecast.numeric.arrays import Bools, Ints

ROUND_DAYS = 10  # the longest round: one that is split over two weekends
FINALS_DAYS = 5  # the longest week of finals, from Thursday to Tuesday
CATCH_UP_SHARE = 1 / 3  # a spell with at most this share of a usual round's matches is no round
_NUMBERED = re.compile(r"(?:r|rd|rnd|round|week|matchday)?\W*0*(\d+)\b\D*")
_SHORT_NAMES = {
    "gf": "grand final",
    "pf": "preliminary final",
    "sf": "semi-final",
    "ef": "elimination final",
    "wf": "wildcard final",
    "wc": "wild card round",
    "div": "divisional round",
    "con": "conference final",
    "sb": "Super Bowl",
    "f": "final",
}
_UNNAMED = re.compile(r"finals|play ?offs?|knock ?out|post ?season|post|qf|(finals )?(week )?r?\d*")


@dataclass(frozen=True)
class Round:
    """One round of a season."""

    name: str  # such as "Round 4", "Finals week 1" or "Grand final"
    rows: Ints  # of the match table, including matches that were moved into the round
    opens: dt.date  # the first day of its own matches
    closes: dt.date
    finals: bool


def season_rounds(matches: Matches, season: int) -> list[Round]:
    """The rounds of the chosen competition in one season, in order of play."""
    return matches.memo(("rounds", season), lambda: _find_rounds(matches, season))


def round_numbers(matches: Matches) -> Ints:
    """Each row's round, counted from 1 within its season. Other competitions' rows have 0."""
    numbers = np.zeros(len(matches), np.int32)
    for season in np.unique(matches.season).tolist():
        for number, each in enumerate(season_rounds(matches, season), 1):
            numbers[each.rows] = number
    return numbers


def upcoming(matches: Matches) -> Bools:
    """The coming season's fixtures, less any whose date has passed with no result."""
    waiting: Bools = matches.has_status("scheduled") & (matches.season == matches.coming_season)
    last_played = matches.last_played
    if last_played is None:
        return waiting
    later: Bools = waiting & (matches.day > day_number(last_played))
    from_that_day: Bools = waiting & (matches.day >= day_number(last_played))
    day_is_over = last_played < (matches.as_of or dt.date.today())
    return later if day_is_over and later.any() else from_that_day


def next_round(matches: Matches) -> Ints:
    """The rows that are left of the next round, with any match that was moved to before its end."""
    waiting = upcoming(matches)
    for each in season_rounds(matches, matches.coming_season):
        days = matches.day[each.rows[waiting[each.rows]]]
        on_its_own_days = (days >= day_number(each.opens)) & (days <= day_number(each.closes))
        if on_its_own_days.any():
            chosen = waiting & (matches.day < day_number(each.opens))
            chosen[each.rows] = waiting[each.rows]
            return np.flatnonzero(chosen)
    return np.flatnonzero(waiting)


def round_openings(matches: Matches, season: int) -> dict[dt.date, int]:
    """The first day of each round played, and how many of the season's results came before it."""
    results = matches.day[matches.played & matches.in_competition & (matches.season == season)]
    return {
        each.opens: int(np.count_nonzero(results < day_number(each.opens)))
        for each in season_rounds(matches, season)
        if (matches.played[each.rows] & (matches.day[each.rows] >= day_number(each.opens))).any()
    }


class _Game(NamedTuple):
    row: int
    day: int
    home: int
    away: int
    label: str | None


Spell = list[_Game]  # in order of play


def _find_rounds(matches: Matches, season: int) -> list[Round]:
    rows = np.flatnonzero((matches.season == season) & matches.in_competition)
    rows = rows[np.argsort(matches.day[rows], kind="stable")]
    columns = (rows, matches.day[rows], matches.home[rows], matches.away[rows])
    games = list(map(_Game, *(each.tolist() for each in columns), matches.frame["round"][rows]))
    regular, finals = ([*compress(games, matches.finals[rows] == is_a)] for is_a in (False, True))
    rounds = _regular_rounds(regular, matches.league, finals_follow=bool(finals)) if regular else []
    for spell in _spells_by_play(finals, FINALS_DAYS, are_finals=True):
        week = 1 + round((spell[0].day - finals[0].day) / 7)
        name = _finals_name(matches.frame[_rows(spell)], week, matches.league)
        rounds.append(Round(name, _rows(spell), *_dates(spell), finals=True))
    return _with_distinct_names(sorted(rounds, key=lambda each: each.opens))


def _regular_rounds(games: Spell, league: League, *, finals_follow: bool) -> list[Round]:
    labelled = 2 * sum(game.label is not None for game in games) > len(games)
    if labelled:
        spells = _spells_by_label(games)
    else:
        *earlier, last = spells = _spells_by_play(games, ROUND_DAYS)
        catch_up = CATCH_UP_SHARE * _usual_size(spells)
        spells = [spell for spell in earlier if len(spell) > catch_up]
        if len(last) > catch_up or not finals_follow:  # it may only have begun
            spells.append(last)
    whole = [list(spell) for spell in spells]
    for moved in set(games).difference(*spells):
        days_away = [max(each[0].day - moved.day, moved.day - each[-1].day) for each in spells]
        whole[days_away.index(min(days_away))].append(moved)
    rounds = []
    for spell, with_moved in zip(spells, whole, strict=True):
        opens, closes = _dates(spell)
        name = _regular_name(spell[0].label if labelled else None, opens, league)
        rounds.append(Round(name, _rows(with_moved), opens, closes, finals=False))
    return rounds


def _rows(spell: Spell) -> Ints:
    return np.array(sorted(game.row for game in spell))


def _dates(spell: Spell) -> tuple[dt.date, dt.date]:
    return EPOCH + dt.timedelta(spell[0].day), EPOCH + dt.timedelta(spell[-1].day)


def _spells_by_label(games: Spell) -> list[Spell]:
    """The matches of each label that were played together. `20` and `Round 20 (final)` are one."""
    by_label: dict[str, Spell] = {}
    for game in games:
        if game.label is not None:
            number = _NUMBERED.fullmatch(game.label.lower())
            by_label.setdefault(number[1] if number else game.label.lower(), []).append(game)
    usual_size, spells = _usual_size(by_label.values()), []
    for own in by_label.values():
        parts = _split_at_gaps(own, ROUND_DAYS - 3)
        largest = max(parts, key=len)
        # A label may be used again, as it is where a season has two halves.
        spells += [part for part in parts if part is largest or 3 * len(part) > usual_size + 3]
    spells = [spell for spell in spells if not _lies_within_another(spell, spells)]
    return _without_stragglers(sorted(spells, key=_middle_day))


def _usual_size(spells: Iterable[Spell]) -> float:
    """The size of the round that a typical match is in."""
    return float(np.median([len(spell) for spell in spells for _ in spell]))


def _split_at_gaps(games: Spell, longest_gap: int) -> list[Spell]:
    spells: list[Spell] = []
    for game in games:
        if not spells or game.day - spells[-1][-1].day > longest_gap:
            spells.append([])
        spells[-1].append(game)
    return spells


def _middle_day(spell: Spell) -> int:
    return spell[(len(spell) - 1) // 2].day


def _lies_within_another(spell: Spell, spells: list[Spell]) -> bool:
    """Whether a few matches with a label of their own are played amid a full round."""
    full = ((other[0].day, other[-1].day) for other in spells if len(other) >= 2 * len(spell))
    return any(first - 1 <= spell[0].day and spell[-1].day <= last + 1 for first, last in full)


def _without_stragglers(spells: list[Spell]) -> list[Spell]:
    """Each spell without the matches that were put back, or brought forward, past another."""
    middles, kept = [*map(_middle_day, spells)], []
    for spell, middle in zip(spells, middles, strict=True):
        previous = max([middle - ROUND_DAYS - 1, *(day for day in middles if day < middle)])
        following = min([middle + ROUND_DAYS + 1, *(day for day in middles if day > middle)])
        kept.append([game for game in spell if previous < game.day < following])
    return kept


def _spells_by_play(games: Spell, longest: int, *, are_finals: bool = False) -> list[Spell]:
    """Spells in which no team plays on two days. Days that run together are joined first."""
    spells = _split_at_gaps(games, 0)
    for longest_gap in (1, longest - 2):
        joined = spells[:1]
        for spell in spells[1:]:
            before = joined[-1]
            close = spell[0].day - before[-1].day <= longest_gap
            short = spell[-1].day - before[0].day <= longest
            if close and short and _can_share_a_round(before, spell, are_finals):
                before += spell
            else:
                joined.append(spell)
        spells = joined
    return spells


def _can_share_a_round(before: Spell, after: Spell, are_finals: bool) -> bool:
    """No team plays in both, but for the two sides of a match that was moved into the weekend."""
    earlier, later = _teams(before), _teams(after)
    again = earlier & later
    few = len(again) <= 2 and 4 * len(again) <= len(earlier | later) and again != later
    return not again or (few and after[0].day == before[-1].day + 1 and not are_finals)


def _teams(spell: Spell) -> set[int]:
    return {game.home for game in spell} | {game.away for game in spell}


def _with_distinct_names(rounds: list[Round]) -> list[Round]:
    """A round whose name is taken, as in a series or a second leg, is known by its first day."""
    seen, renamed = set(), []
    for each in rounds:
        dated = f"{each.name}, from {each.opens.day} {each.opens:%B}"
        renamed.append(replace(each, name=dated) if each.name in seen else each)
        seen.add(each.name)
    return renamed


def _regular_name(label: str | None, opens: dt.date, league: League) -> str:
    """`Round 4` from a label such as `4` or `R4`. A round with no label is named for its date."""
    if label is None:
        return f"Matches from {opens.day} {opens:%B}"
    if number := re.fullmatch(r"(?:r|rd|rnd)?\W*0*(\d+)", label.lower()):
        return f"{league.words.round.capitalize()} {number[1]}"
    return label


def _finals_name(rows: pl.DataFrame, week: int, league: League) -> str:
    """The name that a week's finals share, such as `Semi-finals`, or else `Finals week 1`."""
    names = {_stage_name(stage, label) for stage, label in rows.select("stage", "round").rows()}
    name = names.pop() if len(names) == 1 else None
    if name is None:
        return f"{league.words.finals.capitalize()} week {week}"
    ties = {frozenset(sides) for sides in rows.select("home", "away").rows()}
    if len(ties) > 1 and name.lower().endswith("final"):
        name += "s"
    return name[0].upper() + name[1:]


def _stage_name(stage: str, label: str | None) -> str | None:
    for text in (stage, label or ""):
        name = text.replace("_", " ").replace("semi final", "semi-final")
        name = name.replace("quarter final", "quarter-final")
        short = name.lower().rstrip("1234 ")
        if not _UNNAMED.fullmatch(name.lower()) and short != "qf":
            return _SHORT_NAMES.get(short, name)
    return None
