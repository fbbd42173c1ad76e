"""The steps that can order a table. This is the one list of them.

A criterion is written `"[own] [scope] statistic [per game] [if two | if more than two]"`, with the
names below in lower case. competition/table/tie_breaks.py measures each.
"""

import re
from enum import IntEnum
from typing import Any, Self

from pydantic import model_validator

from leaguecast.leagues.section import Section


class Statistic(IntEnum):
    """What is compared. One that a table adds up has the number of its row in the totals."""

    POINTS = 0
    WINS = 1
    FOR = 2
    AGAINST = 3  # fewer is better
    GAMES = 4  # fewer is better
    REGULATION_WINS = 5
    WINS_WITHOUT_SHOOTOUTS = 6
    TRIES = 7
    TRY_DIFFERENCE = 8
    EARLIER_PLACE = 9  # at the end of the phase before
    ROUNDING = 10  # what was lost when carried points were halved and rounded
    DIVISION_WINNER = 11
    RULING = 12  # how a real lot fell, from an adjustment
    DIFFERENCE = 13
    PERCENTAGE = 14
    SWEEP = 15  # having beaten every other level team, or lost to every one
    DIVISION_PLACE = 16  # being the best placed of a division's level teams
    SCORING_RANK = 17  # the rank in scores for, plus the rank in scores against
    LAST_HALF_WINS = 18  # in the later half of a team's conference matches, then in each before


class Scope(IntEnum):
    """Which matches count."""

    ALL = 0
    HOME = 1
    AWAY = 2
    DIVISION = 3
    GROUP = 4
    CONFERENCE = 5
    COMMON = 6  # against opponents that all the level teams have met
    CONFERENCE_TOP = 7  # against the top so many of the team's conference, ties included
    OTHER_CONFERENCE_TOP = 8
    OPPONENTS = 9  # all the matches of the team's opponents, once for each meeting
    BEATEN_OPPONENTS = 10
    HEAD_TO_HEAD = 11
    HEAD_TO_HEAD_AWAY = 12
    BALANCED_HEAD_TO_HEAD = 13  # without the first match at a ground that hosted an extra one
    AGAINST_WINNING_TEAMS = 14  # those that have at least half the points on offer


LEVELS = (Scope.DIVISION, Scope.GROUP, Scope.CONFERENCE)
ON_RESULTS = {Statistic.POINTS, Statistic.WINS}
FROM_SCORES = {Statistic.DIFFERENCE, Statistic.PERCENTAGE}  # worked out from FOR and AGAINST
_NOT_IN_TOTALS = {
    Statistic.SWEEP,
    Statistic.DIVISION_PLACE,
    Statistic.SCORING_RANK,
    Statistic.LAST_HALF_WINS,
}
_MINI_TABLES = {Scope.HEAD_TO_HEAD, Scope.HEAD_TO_HEAD_AWAY, Scope.BALANCED_HEAD_TO_HEAD}
_PLAIN_SCOPES = {Scope.ALL, Scope.HOME, Scope.AWAY, Scope.HEAD_TO_HEAD, Scope.HEAD_TO_HEAD_AWAY}
_TAKES_ANY_SCOPE = {*ON_RESULTS, *FROM_SCORES, Statistic.FOR, Statistic.AGAINST}
_OTHER_SCOPES = {
    Statistic.SWEEP: {Scope.HEAD_TO_HEAD},
    Statistic.SCORING_RANK: {Scope.ALL, Scope.CONFERENCE},
}
_NAMED = {
    "strength of victory": "beaten opponents points per game",
    "strength of schedule": "opponents points per game",
    "fewer games": "games",
}
_SYNONYMS = {
    r"\b(goals?|points?|score) (?=difference|for|against)": "",
    r"\b(goals?|points?) scored": "for",
    r"\btries (scored|for)": "tries",
    r"\btries difference": "try difference",
    r"\bshoot outs": "shootouts",
    r"\bratio\b": "percentage",
}


def _words(member: IntEnum) -> str:
    return member.name.lower().replace("_", " ")


_PATTERN = (
    rf"(?P<own>own )?(?:(?P<scope>{'|'.join(map(_words, Scope))}) (?:(?P<top>\d{{1,3}}) )?)??"
    rf"(?P<statistic>{'|'.join(map(_words, Statistic))})(?P<per_game> per game)?"
    r"(?:,? if (?P<tied>two|more than two))?"
)


class Criterion(Section):
    """One step in ordering a table."""

    statistic: Statistic
    scope: Scope = Scope.ALL
    top: int = 0  # how many teams the scopes that end in `TOP` take
    own: bool = False  # whether records within a level count even if the teams do not share it
    per_game: bool = False
    tied: str | None = None  # "two" or "more than two", if it applies only to so many level teams

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = " ".join(re.sub("[-'’]", " ", value.lower()).split())
        for old, new in (_NAMED | _SYNONYMS).items():
            text = re.sub(old, new, text)
        found = re.fullmatch(_PATTERN, text)
        if not found:
            raise ValueError(
                f"'{value}' is no criterion. Write points, wins, for, against, difference or "
                "percentage, perhaps after home, away or head-to-head. The page on your own "
                "league lists the others"
            )
        return {
            "statistic": Statistic[found["statistic"].upper().replace(" ", "_")],
            "scope": Scope[(found["scope"] or "all").upper().replace(" ", "_")],
            "top": found["top"] or 0,
            "own": bool(found["own"]),
            "per_game": bool(found["per_game"]),
            "tied": found["tied"],
        }

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.per_game and self.statistic == Statistic.PERCENTAGE:
            raise ValueError("a percentage is the same per game; drop those words")
        scopes = _OTHER_SCOPES.get(self.statistic, {Scope.ALL})
        if self.statistic not in _TAKES_ANY_SCOPE and self.scope not in scopes:
            plain = Criterion(statistic=self.statistic, scope=min(scopes))
            raise ValueError(f"'{self}' cannot be measured. Write '{plain}'")
        if self.own and self.scope not in LEVELS:
            raise ValueError("'own' goes before division, group or conference")
        if bool(self.top) != self.scope.name.endswith("TOP"):
            raise ValueError("a number goes after 'top' and nowhere else: 'conference top 10 wins'")
        return self

    @property
    def is_absolute(self) -> bool:
        """Whether it is read straight off a team's totals, whoever the team is level with."""
        return self.statistic not in _NOT_IN_TOTALS and self.scope == Scope.ALL and not self.tied

    @property
    def is_head_to_head(self) -> bool:
        """Whether it makes a mini-table of the level teams."""
        return self.scope in _MINI_TABLES

    @property
    def needs_structure(self) -> bool:
        """Whether it needs more than the level teams' own matches, such as their divisions."""
        return self.scope not in _PLAIN_SCOPES or self.statistic in _NOT_IN_TOTALS

    @property
    def needs_groups(self) -> bool:
        """Whether it means nothing in a league of one table."""
        of_divisions = self.statistic in (Statistic.DIVISION_WINNER, Statistic.DIVISION_PLACE)
        return of_divisions or self.scope in (*LEVELS, Scope.OTHER_CONFERENCE_TOP)

    @property
    def row(self) -> int:
        """Its statistic's row of the totals, or the first if it has none."""
        return 0 if self.statistic in FROM_SCORES | _NOT_IN_TOTALS else self.statistic

    def __str__(self) -> str:
        """Its name, as `split_by` gives it."""
        parts = ["own"] if self.own else []
        parts += [] if self.scope == Scope.ALL else [_words(self.scope)]
        parts += [str(self.top)] if self.top else []
        parts += [_words(self.statistic), *(["per game"] if self.per_game else [])]
        text = " ".join(parts)
        text = next((name for name, meaning in _NAMED.items() if meaning == text), text)
        return text.replace("head to head", "head-to-head").replace("shootouts", "shoot-outs")
