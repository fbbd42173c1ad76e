"""Matches that are yet to be played, each with its tip as the site shows it."""

import datetime as dt
from dataclasses import dataclass
from itertools import count
from zoneinfo import ZoneInfo

import polars as pl

from leaguecast.charts.wording import heading, stage_words
from leaguecast.leagues.league import League
from leaguecast.matches.columns import REGULAR
from leaguecast.matches.matches import Matches
from leaguecast.models.forecast import Forecast
from leaguecast.simulation.scenarios import LIKELY_DRAW
from leaguecast.site.page import Values
from leaguecast.site.ties import ShownTie

MATCH = ("date", "home", "away")
MatchKey = tuple[dt.date, str, str, int]  # those, and 1 for a double-header's second game, or 0
TIP = ("p_home", "p_draw", "p_away", "margin", "margin_sd")


@dataclass(frozen=True)
class ComingMatch:
    """A fixture and its tip. A knockout match that must have a winner has no chance of a draw."""

    key: MatchKey
    date: dt.date | None  # none where the format implies a match that no file has scheduled
    kickoff: dt.datetime | None  # in the league's time zone, if it has one
    home: str
    away: str
    venue: str | None
    neutral: bool
    stage: str  # in words, for a knockout match
    game: str  # which of its tie's games it is, where there are several
    tie: ShownTie | None
    p_home: float
    p_draw: float
    p_away: float
    margin: float
    margin_sd: float

    @property
    def draw_is_likely(self) -> bool:
        return self.p_draw >= LIKELY_DRAW


def keyed(frame: pl.DataFrame) -> dict[MatchKey, Values]:
    """Rows of matches, each under its key."""
    rows: dict[MatchKey, Values] = {}
    for row in frame.to_dicts():
        keys = ((row["date"], row["home"], row["away"], game) for game in count())
        rows[next(key for key in keys if key not in rows)] = row
    return rows


def coming_matches(
    forecast: Forecast, ties: list[ShownTie], kept_tips: pl.DataFrame | None
) -> list[ComingMatch]:
    """A forecast's matches, with the kept tip in place of today's for any that has one."""
    frame = forecast.table(scorelines=False).select(*MATCH, *TIP)
    frame = frame.hstack(forecast.fixtures.frame.select("kickoff", "venue", "neutral", "stage"))
    kept = {}
    if kept_tips is not None:
        kept = keyed(kept_tips.filter(pl.col("actual_margin").is_null()).select(*MATCH, *TIP))
    listed = listed_fixtures(forecast.known)
    ground = "venue_as_given" if "venue_as_given" in listed else "venue"
    grounds = {row[:-1]: row[-1] for row in listed.select(*MATCH, ground).rows()}
    undecided = {frozenset(tie.teams): tie for tie in ties if tie.paired and not tie.winner}
    coming = []
    for key, row in keyed(frame).items():
        row |= kept.get(key, {})
        stage, tie = "", None
        if row["stage"] != REGULAR:
            tie = undecided.get(frozenset((row["home"], row["away"])))
            stage = tie.name.partition(", tie ")[0] if tie else heading(stage_words(row["stage"]))
            if not (tie and tie.rules.legs == 2):
                row |= _knockout_chances(row, tie)
        match = ComingMatch(
            key=key,
            date=row["date"] if key[:-1] in grounds else None,
            kickoff=row["kickoff"] and _local_time(row["kickoff"], forecast.known.league),
            venue=grounds.get(key[:-1]) or row["venue"],
            stage=stage,
            game=tie.game_name(row["date"]) if tie else "",
            tie=tie,
            **{name: row[name] for name in ("home", "away", "neutral", *TIP)},
        )
        coming.append(match)
    return coming


def listed_fixtures(matches: Matches) -> pl.DataFrame:
    """The coming season's matches that a file has scheduled, without any that were made up."""
    waiting = matches.has_status("scheduled") & (matches.season == matches.coming_season)
    fixtures = matches.frame.filter(waiting)
    if "random_draw" in fixtures:
        return fixtures.filter(~pl.col("random_draw").fill_null(False))
    return fixtures


def named_zone(league: League) -> str | None:
    """The league's time zone, unless nothing named one and its times are just as typed."""
    return league.time_zone if "time_zone" in league.model_fields_set else None


def _local_time(kickoff: dt.datetime, league: League) -> dt.datetime:
    zone = named_zone(league)
    return kickoff.astimezone(ZoneInfo(zone)) if zone else kickoff.replace(tzinfo=None)


def _knockout_chances(tip: Values, tie: ShownTie | None) -> dict[str, float]:
    """A tie of one match takes its chances from the simulation, so that every page agrees."""
    wins = tip["p_home"] + tip["p_draw"] / 2
    if tie and tie.rules.games == 1:
        wins = tie.chance(tip["home"])
    return {"p_home": wins, "p_draw": 0.0, "p_away": 1 - wins}
