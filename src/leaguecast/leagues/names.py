"""Matching the names that people type to a league's clubs and grounds."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from leaguecast.errors import LeaguecastError, suggest
from leaguecast.leagues.league import League

_AFFIXES = {"fc", "afc", "cf", "sc", "rlfc", "the"}
_SHORT = {"&": "and", "utd": "united", "saint": "st", "nth": "north", "sth": "south"}
_MARKS = re.compile("[\u0300-\u036f.'’`]")
_BREAKS = re.compile(r"[\s\-–—/,()_]+")


@lru_cache(maxsize=8192)
def words(name: str) -> tuple[str, ...]:
    """A name's words, without letter case, accents, punctuation or usual abbreviations."""
    plain = _MARKS.sub("", unicodedata.normalize("NFKD", name).casefold())
    return tuple(_SHORT.get(word, word) for word in _BREAKS.split(plain) if word)


def core_words(name: str) -> tuple[str, ...]:
    """A club's words, without the FC that comes and goes."""
    every = words(name)
    return tuple(word for word in every if word not in _AFFIXES) or every


class Names:
    """Known names, each found by any of its spellings, and never by mere likeness."""

    def __init__(self, aliases: Mapping[str, Iterable[str]]) -> None:
        self.known = set(aliases)
        self.spellings = {alias: name for name, others in aliases.items() for alias in others}
        self.spellings |= {name: name for name in aliases}
        self._plain = {"".join(words(text)): name for text, name in self.spellings.items()}

    def get(self, text: str) -> str | None:
        return (
            self.spellings.get(text)
            or self._plain.get("".join(words(text)))
            or self._plain.get("".join(core_words(text)))
        )

    def find(self, text: str, kind: str) -> str:
        if found := self.get(text):
            return found
        raise LeaguecastError(f"Unknown {kind} '{text}'.{suggest(text, sorted(self.known))}")


def team_names(league: League) -> Names:
    """The clubs that a league lists under `[teams]`, or names in its rules."""
    listed = {name: team.aliases for name, team in league.teams.items()}
    names = Names(listed)
    members = {team: () for era in league.eras for team in era.members if not names.get(team)}
    return Names(members | listed) if members else names


def venue_names(league: League) -> Names:
    return Names({name: venue.aliases for name, venue in league.venues.items()})


def names_among(league: League, teams: Iterable[str]) -> Names:
    """These teams, with the aliases that the league gives them."""
    clubs = league.teams
    return Names({team: clubs[team].aliases if team in clubs else () for team in teams})


def find_team(name: str, league: League, among: Sequence[str]) -> str:
    """The one of `among` that a typed name or alias means."""
    if name in among:
        return name
    return names_among(league, among).find(name, "team")


def find_venue(name: str, league: League, among: Sequence[str]) -> str:
    """The league's ground, or the one of `among`, that a typed name or alias means."""
    others = Names(dict.fromkeys([*among, *league.venues], ()))
    return venue_names(league).get(name) or others.find(name, "venue")
