"""Clubs and grounds."""

from typing import Annotated

from pydantic import Field

from leaguecast.leagues.section import Section


class Stay(Section):
    """A city in which a club was based up to and including a season's first year."""

    city: str
    to: int


class Team(Section):
    aliases: tuple[str, ...] = ()
    city: str | None = None
    earlier: tuple[Stay, ...] = ()
    finals_ground: str | None = None
    colour: Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")] | None = None

    def city_in(self, year: int) -> str | None:
        stays = sorted(self.earlier, key=lambda stay: stay.to)
        return next((stay.city for stay in stays if year <= stay.to), self.city)


class Venue(Section):
    city: str | None = None
    aliases: tuple[str, ...] = ()
