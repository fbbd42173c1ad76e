"""Fixtures that the rules imply and a file does not list."""

import logging

import polars as pl

from leaguecast.competition.record import Record
from leaguecast.competition.season import Competition
from leaguecast.errors import LeaguecastError
from leaguecast.matches.table import Matches


def with_implied_fixtures(matches: Matches, *, regular: bool = False) -> Matches:
    """The matches with the finals whose pairings are settled, on estimated dates.

    With `regular`, also the rest of a round robin. Where the rules imply nothing, or are not
    known, the matches are unchanged.
    """
    try:
        season = Competition(Record(matches, matches.coming_season))
    except LeaguecastError:
        return matches
    added = [season.finals.listed[game] for game in season.finals.implied]
    if added:
        logging.getLogger("leaguecast").info(
            "These finals follow from the bracket. Dates are estimates."
        )
    if regular:
        added.append(season.regular.frame)
    frame = pl.concat([matches.frame, *added], how="diagonal")
    return matches.with_rows(frame.sort("date", maintain_order=True))
