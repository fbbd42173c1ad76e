"""What a cut-off hides: later results, and the finals that would give them away."""

import datetime as dt
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from leaguecast.leagues.brackets import Tie
from leaguecast.matches.columns import FIXTURE_COLUMNS, OPTIONAL_FIXTURE_COLUMNS, REGULAR

_WEEKEND = dt.timedelta(days=3)  # after a match, within which the rest of its round is played


class _Final(NamedTuple):
    is_past: bool
    is_known: bool
    winner: str | None


def as_fixtures_from(frame: pl.DataFrame, cut: dt.date) -> pl.DataFrame:
    later = pl.col("date") >= cut
    known_afterwards = pl.exclude(*FIXTURE_COLUMNS, *OPTIONAL_FIXTURE_COLUMNS)
    return frame.with_columns(
        pl.when(~later).then(known_afterwards).name.keep(),
        status=pl.when(later).then(pl.lit("scheduled")).otherwise("status"),
    )


def foreseen(season: pl.DataFrame, cut: dt.date, ties: list[Tie]) -> Iterator[bool]:
    """Whether each of a season's matches, in order, was known of at the cut-off.

    A final's pairing is known once the regular season, and the weekend on which both sides last
    played, are over. A later game of a series must be needed however the earlier ones end.
    """
    hidden = season.filter(pl.col("date") >= cut)
    next_day = hidden["date"][0]
    next_regular_day = min(hidden.filter(stage=REGULAR)["date"], default=dt.date.max)
    lead = pl.col("home_score") - pl.col("away_score")
    leader = pl.when(lead > 0).then("home").when(lead < 0).then("away")
    winner = pl.when(pl.col("date") < cut, status="played").then(leader)
    last_day: dict[str, dt.date] = {}
    series: dict[str, list[_Final]] = {}  # each team's latest, which it shares with its rival
    rows = season.select("date", "stage", "home", "away", won=winner)
    for day, stage, home, away, won in rows.iter_rows():
        games = series.get(home, []) if series.get(home) is series.get(away) else []
        if day < cut or stage == REGULAR or (games and games[-1].is_past):
            is_known = True
        elif games:
            is_known = games[0].is_known and _goes_on(games, (home, away), stage, ties)
        else:
            rested = max(last_day.get(team, dt.date.min) for team in (home, away)) + _WEEKEND
            is_known = day <= next_regular_day and (day == next_day or rested < next_day)
        yield is_known
        last_day[home] = last_day[away] = day
        final = _Final(day < cut, is_known, won)
        series[home] = series[away] = [] if stage == REGULAR else [*games, final]


def _goes_on(games: list[_Final], sides: tuple[str, str], stage: str, ties: list[Tie]) -> bool:
    """Whether a series needs another game, though one side wins all that the other has not."""
    winners, past = [game.winner for game in games], sum(game.is_past for game in games)
    most_wins = len(games) - min(map(winners.count, sides))
    own = [tie for tie in ties if tie.round == stage] or [tie for tie in ties if tie.games > past]
    return bool(own) and all(most_wins < max(tie.wins, tie.legs) for tie in own)
