"""Knockout stages as data: slots, ties and brackets."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from leaguecast.leagues.section import Section


class Slot(Section):
    """Who fills one side of a tie.

    Written `3`, `"East 3"`, `"winner QF1"`, `"loser QF1"` or `{ nth = 1, of = [slots] }`, the
    nth best placed of several.
    """

    place: Annotated[int, Field(ge=1)] | None = None
    group: str | None = None
    winner: str | None = None
    loser: str | None = None
    nth: Annotated[int, Field(ge=1)] | None = None
    of: tuple["Slot", ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, value: Any) -> Any:
        if not isinstance(value, int | str):
            return value
        text = str(value).strip()
        verb, _, tie = text.partition(" ")
        if verb.lower() in ("winner", "loser") and tie:
            return {verb.lower(): tie.strip()}
        group, _, place = text.rpartition(" ")
        if not place.isdecimal():
            raise ValueError(f"'{text}' is no slot. Write 3, 'East 3', 'winner A' or 'loser A'")
        return {"place": int(place), "group": group.strip() or None}

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(kind is not None for kind in (self.place, self.winner, self.loser, self.nth)) != 1:
            raise ValueError("give exactly one of place, winner, loser and nth")
        if self.nth is not None and self.nth > len(self.of):
            raise ValueError(f"nth = {self.nth} needs at least that many slots in 'of'")
        return self

    def within(self, group: str) -> "Slot":
        """The same slot in one group's copy of a bracket."""
        return Slot(
            place=self.place,
            group=self.group or (group if self.place else None),
            winner=self.winner and f"{group} {self.winner}",
            loser=self.loser and f"{group} {self.loser}",
            nth=self.nth,
            of=tuple(slot.within(group) for slot in self.of),
        )


class Tie(Section):
    """One match, two legs (the host is at home second), or the first to several wins."""

    name: str
    round: str
    home: Slot
    away: Slot
    legs: Literal[1, 2] = 1
    wins: Annotated[int, Field(ge=1, le=5)] = 1
    host: Literal["home", "better", "neutral"] = "home"
    venue: str | None = None
    level: Literal["extra-time", "penalties", "better"] = "extra-time"
    each_group: bool = False

    @model_validator(mode="after")
    def _one_length(self) -> Self:
        if self.legs > 1 and self.wins > 1:
            raise ValueError("give legs or wins, not both")
        return self

    @property
    def games(self) -> int:
        return max(self.legs, 2 * self.wins - 1)

    def within(self, group: str) -> "Tie":
        sides = {"home": self.home.within(group), "away": self.away.within(group)}
        return self.model_copy(update={"name": f"{group} {self.name}", **sides})
