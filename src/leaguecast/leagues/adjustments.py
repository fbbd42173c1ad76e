"""Rulings: what a league decides away from the field."""

import datetime as dt
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from leaguecast.leagues.seasons import Label
from leaguecast.leagues.section import Count, Score, Section

Halves = Annotated[float, Field(multiple_of=0.5, ge=-1000, le=1000)]


class Adjustment(Section):
    """A ruling on one team, or on one match, and the day on which it was announced."""

    season: Label
    competition: str | None = None  # such as a grade, where the matches are of several
    date: dt.date | None = None
    note: str = ""
    team: str | None = None
    points: Halves = 0
    scored: int = 0
    conceded: int = 0
    place: Count | None = None
    lot: Count | None = None  # where the team came in a lot, or on a rule that a lot stands in for
    loses: str | None = None  # a knockout round that the team forfeits, whatever the score
    home: str | None = None
    away: str | None = None
    match_date: dt.date | None = None
    result: Literal["void", "shared", "home", "away"] | tuple[Score, Score] | None = None

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        on_team = any((self.points, self.scored, self.conceded, self.place, self.lot, self.loses))
        on_match = (self.home, self.away, self.result)
        only_on_team = self.team and on_team and not any(on_match)
        if only_on_team or (all(on_match) and not (self.team or on_team)):
            return self
        raise ValueError(
            "give a team with points, scored, conceded, place, lot or loses; "
            "or home, away and result"
        )

    def describe(self) -> str:
        """One line, for the foot of a table."""
        text = self._on_team() if self.team else self._on_match()
        details = ", ".join(str(detail) for detail in (self.note, self.date) if detail)
        return f"{text} ({details})" if details else text

    def _on_team(self) -> str:
        parts = [f"{self.points:+g} points"] if self.points else []
        if self.scored or self.conceded:
            parts.append(f"{self.scored:+} for, {self.conceded:+} against")
        if self.place:
            parts.append(f"moved to place {self.place}")
        if self.lot:
            parts.append(f"number {self.lot} of any teams that nothing else splits")
        if self.loses:
            parts.append(f"forfeit the {self.loses.replace('_', ' ')}")
        return f"{self.team}: {', '.join(parts)}"

    def _on_match(self) -> str:
        verdicts = {"void": "void", "shared": "points shared"}
        verdicts |= {"home": f"awarded to {self.home}", "away": f"awarded to {self.away}"}
        result = self.result or "void"
        verdict = verdicts[result] if isinstance(result, str) else "awarded {}-{}".format(*result)
        return f"{self.home} v {self.away}: {verdict}"
