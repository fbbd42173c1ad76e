"""A match table cut into seasons for the filter, with who takes part in each and where."""

from itertools import pairwise, starmap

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
    teams = matches.active[seasons]  # this and what follows are [stint, team]
    played = np.zeros_like(teams)
    teams[number, sides] = played[number[has_result], sides[:, has_result]] = True
    compared, main_division = teams, np.zeros(teams.shape, np.int64)
    if not matches.in_competition.all():
        own = teams & matches.take(matches.in_competition).active[seasons]
        compared = np.where(own.any(axis=1, keepdims=True), own, teams)
        _fill_main_divisions(main_division, number, sides, _divisions(matches)[:end])
    for index, count in zip(seasons, teams.sum(axis=1).tolist(), strict=True):
        check_size(count, matches.seasons[index])
    rows = starmap(slice, pairwise([*np.flatnonzero(is_first).tolist(), end]))
    tables = teams, compared, played, first_divisions(matches)[seasons], main_division
    return list(map(Stint, seasons.tolist(), rows, *tables))


def _fill_main_divisions(found: Ints, stint: Ints, sides: Ints, division: Ints) -> None:
    rows = pl.DataFrame({"stint": stint, "division": division})
    listed = pl.concat(rows.with_columns(team=side) for side in sides)
    usual = listed.group_by("stint", "team").agg(pl.col("division").mode().min())
    found[usual["stint"].to_numpy(), usual["team"].to_numpy()] = usual["division"].to_numpy()


@remembered
def first_divisions(matches: Matches) -> Ints:
    """`[season, team]`: the division of its first match; 0 if it has none."""
    found = np.zeros(matches.active.shape, np.int64)
    if not matches.in_competition.all():
        places = (matches.season * np.intp(len(matches.teams)) + sides_of(matches)).T
        listed, first = np.unique(places, return_index=True)
        found.flat[listed] = _divisions(matches)[first // 2]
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
