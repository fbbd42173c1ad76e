"""Which matches a forecast is for, and the match table from which to make it.

That table may be longer than the one that was fitted: the rules add finals whose pairings are
settled, and a season that no file lists yet.
"""

import datetime as dt
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from leaguecast.competition.implied import with_implied_fixtures
from leaguecast.competition.new_season import with_next_season, with_season_on
from leaguecast.errors import LeaguecastError
from leaguecast.leagues.names import find_team, find_venue, team_names
from leaguecast.matches.matches import Matches, as_date, day_number
from leaguecast.matches.rounds import next_round
from leaguecast.models.features import takes_place
from leaguecast.numeric.arrays import Ints
from leaguecast.reading import cells
from leaguecast.reading.sheets import from_frame

Chosen = tuple[Matches, Matches]  # that table, and the fixtures among its teams and seasons


class Pairing(NamedTuple):
    """A match that the user has named."""

    home: Any  # or a frame of matches, whose blanks the rest fills in
    away: Any
    date: dt.date | None
    venue: str | None
    neutral: bool


def listed_fixtures(matches: Matches, date: dt.date | None, everything: bool) -> Chosen:
    """The fixtures of one date, or every fixture left, or else the next round."""
    history = with_implied_fixtures(matches, regular=everything)
    left = history.has_status("scheduled") & takes_place(history)
    rows: Ints
    if date:
        rows = np.flatnonzero(left & (history.day == day_number(date)))
    elif everything:
        rows = np.flatnonzero(left & (history.season >= history.coming_season))
    else:
        rows = next_round(history)
        rows = rows[left[rows]]
    if not len(rows):
        when = f"on {date}" if date else f"after {matches.last_played}"
        raise LeaguecastError(
            f"No fixture is listed {when}. Add the fixtures with blank scores, name a match with "
            "--home and --away, or go back in time with --as-of. In a round robin, --all gives "
            "every match left."
        )
    return history, history.take(rows)


def named_fixtures(matches: Matches, asked: Pairing) -> Chosen:
    """The matches named, in the order given, each in the season that holds its date."""
    pairings = [asked] if isinstance(asked.home, str) else _pairings_in(asked.home, asked)
    history = _reaching(matches, pairings)
    league, teams = history.league, history.teams
    names = {name for pairing in pairings for name in (pairing.home, pairing.away)}
    team = {name: find_team(name, league, teams) for name in sorted(names)}
    grounds = history.frame["venue"].drop_nulls().unique().to_list()
    venues = {pairing.venue for pairing in pairings}
    venue = {name: find_venue(name, league, grounds) for name in venues if name}
    usual_date = forecast_date(history)
    dates = [pairing.date or usual_date for pairing in pairings]
    if history.last_played and min(dates) < history.last_played:
        raise LeaguecastError(
            f"The ratings have seen results after {min(dates)}. Use --as-of {min(dates)}."
        )
    for pairing in pairings:
        if team[pairing.home] == team[pairing.away]:
            raise LeaguecastError(f"{team[pairing.home]} cannot play itself. Name two teams.")
    rows = {
        "date": dates,
        "season": _seasons_holding(history, dates),
        "home": [team[pairing.home] for pairing in pairings],
        "away": [team[pairing.away] for pairing in pairings],
        "venue": [venue.get(pairing.venue or "") for pairing in pairings],
        "neutral": [pairing.neutral for pairing in pairings],
    }
    return history, history.with_rows(pl.DataFrame(rows))


def forecast_date(matches: Matches) -> dt.date:
    """The first unknown day or, between seasons, the day on which the coming one opens."""
    opening: dt.date = matches.frame["date"].filter(matches.season == matches.coming_season)[0]
    return max(matches.today, opening)


def _reaching(matches: Matches, pairings: Sequence[Pairing]) -> Matches:
    """The matches with any new season that a pairing's date, or a club yet to join, calls for."""
    history = matches
    if not all(pairing.date for pairing in pairings):
        history = with_season_on(history)
    for date in sorted({pairing.date for pairing in pairings if pairing.date}):
        history = with_season_on(history, date)
    clubs = team_names(matches.league)
    undated = [pairing for pairing in pairings if not pairing.date]
    named = {clubs.get(name) for pairing in undated for name in (pairing.home, pairing.away)}
    if history is matches and not named <= {None, *history.teams}:
        return with_next_season(history)
    return history


def _seasons_holding(matches: Matches, dates: list[dt.date]) -> list[str]:
    """For each date, the season of the next listed match, and never one that has passed."""
    own = matches.take(matches.in_competition)
    following = np.searchsorted(own.day, [day_number(date) for date in dates])
    seasons = own.season[following.clip(max=len(own) - 1)].clip(min=matches.coming_season)
    return [matches.seasons[season] for season in seasons]


def _pairings_in(table: Any, default: Pairing) -> list[Pairing]:
    """The rows of a polars or pandas frame, or of a `Matches`. `default` fills in blanks."""
    frame = table.frame if isinstance(table, Matches) else table
    if not isinstance(frame, pl.LazyFrame) and not hasattr(frame, "columns"):
        raise LeaguecastError("Name two teams, or pass a frame with the columns home and away.")
    sheet = from_frame(frame)
    headings = [heading.strip().lower() for heading in sheet.headings]
    if not {"home", "away"} <= {*headings} or sheet.cells.is_empty():
        raise LeaguecastError(
            "A frame of matches needs a row for each, with the columns home and away. It may also "
            "have date, venue and neutral."
        )
    pairings = []
    for number, values in enumerate(sheet.cells.iter_rows(), 1):
        row = {name: value for name, value in zip(headings, values, strict=True) if value}
        if not {"home", "away"} <= row.keys():
            raise LeaguecastError(f"Row {number} of the frame lacks a team. Name both sides.")
        date = as_date(row["date"][: len("YYYY-MM-DD")]) if "date" in row else default.date
        neutral = cells.flag(row["neutral"]) if "neutral" in row else str(default.neutral)
        if neutral not in ("True", "False"):
            raise LeaguecastError(f"Row {number} of the frame: write neutral as true or false.")
        venue = row.get("venue", default.venue)
        pairings.append(Pairing(row["home"], row["away"], date, venue, neutral == "True"))
    return pairings
