"""Matching the names that people type to a league's clubs and grounds."""

from collections.abc import Sequence

from leaguecast.errors import LeaguecastError, suggest
from leaguecast.leagues.league import League


def _find(name: str, aliases: dict[str, tuple[str, ...]], kind: str) -> str:
    for known, others in aliases.items():
        if name.strip().casefold() in [other.casefold() for other in (known, *others)]:
            return known
    raise LeaguecastError(f"Unknown {kind} '{name}'.{suggest(name, aliases)}")


def find_team(name: str, league: League, among: Sequence[str]) -> str:
    """The one of `among` that a typed name or alias means."""
    clubs = league.teams
    return _find(name, {t: clubs[t].aliases if t in clubs else () for t in among}, "team")


def find_venue(name: str, league: League, among: Sequence[str]) -> str:
    """The league's ground, or the one of `among`, that a typed name or alias means."""
    known = {venue: entry.aliases for venue, entry in league.venues.items()}
    return _find(name, dict.fromkeys(among, ()) | known, "venue")
