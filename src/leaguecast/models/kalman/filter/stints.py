"""A match table cut into seasons for the filter, with who takes part in each and where."""

import numpy as np
import polars as pl

from leaguecast.errors import LeaguecastError
from leaguecast.limits import MAX_ACTIVE_TEAMS
from leaguecast.matches.matches import Matches
from leaguecast.models.features import known_through, remembered, sides_of
from leaguecast.models.kalman.filter.belief import Stint
from leaguecast.numeric.arrays import Ints


@remembered
def stints(matches: Matches, end: int) -> list[Stint]:
    """The first `end` rows by season. A match held over joins the season that has overtaken it."""
    last_of_day = known_through(matches)[:end].clip(max=end) - 1
    season = np.maximum.accumulate(matches.season[:end])[last_of_day]
    is_first = np.diff(season, prepend=-1) > 0
    seasons, number = season[is_first], is_first.cumsum() - 1
    sides, has_result = sides_of(matches)[:, :end], matches.played[:end]
    listed = matches.active[seasons]  # [stint, team]
    played = np.zeros_like(listed)
    listed[number, sides] = played[number[has_result], sides[:, has_result]] = True
    compared = listed
    if not matches.in_competition.all():
        compared = listed & matches.take(matches.in_competition).active[seasons]
    found, edges = [], [*np.flatnonzero(is_first).tolist(), end]
    for at, each in enumerate(seasons.tolist()):
        rows, teams = slice(edges[at], edges[at + 1]), np.flatnonzero(listed[at])
        check_size(len(teams), matches.seasons[each])
        average_of = np.flatnonzero(compared[at]) if compared[at].any() else teams
        divisions = first_divisions(matches, each), _main_divisions(matches, rows)
        found.append(Stint(each, rows, teams, average_of, played[at], *divisions))
    return found


def _main_divisions(matches: Matches, rows: slice) -> Ints:
    """For every team, the division of most of its matches in some rows; 0 if there is only one."""
    if matches.in_competition.all():
        return np.zeros(len(matches.teams), np.int64)
    division = _divisions(matches)[rows]
    appearances = np.zeros((len(matches.teams), division.max() + 1), int)
    np.add.at(appearances, ([matches.home[rows], matches.away[rows]], division), 1)
    return np.asarray(appearances.argmax(axis=1))


def first_divisions(matches: Matches, season: int) -> Ints:
    """For every team, the division of its first match of a season; 0 if it has none."""
    found = np.zeros(len(matches.teams), np.int64)
    if not matches.in_competition.all():
        rows = np.flatnonzero(matches.season == season)
        sides = np.column_stack([matches.home[rows], matches.away[rows]])
        teams, first = np.unique(sides, return_index=True)
        found[teams] = _divisions(matches)[rows[first // 2]]
    return found


@remembered
def _divisions(matches: Matches) -> Ints:
    """A number for each row's competition. The chosen one's is 0."""
    names = matches.frame["competition"]
    in_order = pl.Enum(names.drop_nulls().unique(maintain_order=True))
    numbers = names.cast(in_order).to_physical().cast(pl.Int64).fill_null(0).to_numpy()
    return np.where(matches.in_competition, 0, numbers + 1)


def check_size(teams: int, season: str) -> None:
    if teams > MAX_ACTIVE_TEAMS:
        raise LeaguecastError(
            f"{season} has {teams:,} teams, and kalman follows at most {MAX_ACTIVE_TEAMS:,} in a "
            "season. Split the file by competition, or use --model vsrs."
        )
