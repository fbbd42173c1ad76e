"""Fixtures that the rules imply and a file does not list."""

import logging

import polars as pl

from leaguecast.competition.record.record import Record
from leaguecast.errors import LeaguecastError
from leaguecast.matches.matches import Matches
from leaguecast.matches.rounds import upcoming


def with_implied_fixtures(matches: Matches, *, regular: bool = False) -> Matches:
    """Add the finals whose pairings are settled, on estimated dates.

    Args:
        matches: The results and fixtures, from `read_matches`.
        regular: Also add the rest of a round robin.

    Returns:
        The matches with those fixtures. Where the rules imply nothing, or are not known, they
        are unchanged.

    Examples:
        >>> import leaguecast as lc
        >>> home_and_away = lc.invent("afl", [2025]).matches
        >>> len(lc.with_implied_fixtures(home_and_away)) - len(home_and_away)
        4
    """
    if not regular and (upcoming(matches) & ~matches.finals).any():
        return matches
    from leaguecast.competition.season import Competition  # loads Numba

    try:
        season = Competition(Record(matches, matches.coming_season))
    except LeaguecastError:
        return matches
    kept, added = matches, list(season.knockout.implied)
    if added:
        logging.getLogger("leaguecast").info(
            "Some finals follow from the bracket. Their dates are estimates."
        )
    if not (added or regular):
        return matches
    if regular:
        season.announce()
        left = matches.has_status("scheduled", "postponed", "abandoned") & ~matches.finals
        kept = matches.take(~(left & (matches.season == matches.coming_season)))
        added.append(season.regular.frame.drop("generated", "table_phase"))
    frame = pl.concat([kept.frame, *added], how="diagonal")
    return matches.with_rows(frame.sort("date", maintain_order=True))
