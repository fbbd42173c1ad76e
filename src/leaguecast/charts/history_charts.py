"""Ratings through time, at a cost that suits any model, and their charts."""

import datetime as dt
import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from leaguecast.charts.drawing.chart import Chart, Padding
from leaguecast.charts.drawing.colours import GRID, MUTED, Colour, distinct_colours, team_colour
from leaguecast.charts.drawing.plot import LabelledPoint, Plot, end_room
from leaguecast.charts.drawing.scales import Range, Ticks, padded, ticks
from leaguecast.charts.drawing.text_size import clipped
from leaguecast.charts.rating_charts import rated_teams, rating_source
from leaguecast.charts.wording import listing
from leaguecast.errors import LeaguecastError
from leaguecast.leagues.names import find_team
from leaguecast.matches.matches import Matches
from leaguecast.models.protocol import Fitted

_MOST_SEASONS_BY_MATCH = 16  # beyond which a line has one point for each season
_MOST_SMALL_TICKS = 7  # beyond which the labels of a small chart touch
# How often a model is refitted, if it has no quick history of its own.
_SEASON_ENDS = 20
_RECENT_DAYS = 20
_SCHEMA = {"date": pl.Date, "season": pl.String, "team": pl.String, "rating": pl.Float64}


def history(
    fitted: Fitted, teams: str | Sequence[str] = (), *, start: str | int | None = None
) -> Chart:
    """Lines for some teams' ratings through time.

    Args:
        fitted: The result of `fit`.
        teams: One team or several. By default they are today's best three.
        start: The first season to draw. By default it is the first of all.

    Examples:
        >>> model = lc.fit(lc.invent("afl", [2024, 2025]).matches)
        >>> lc.charts.history(model, ["Carlton", "Sydney"], start=2025)
        <Chart: Carlton and Sydney: rating through time>
    """
    matches = fitted.matches
    if isinstance(teams, str):
        teams = [teams]
    asked = teams or rated_teams(fitted)["team"][:3]
    named = [find_team(team, matches.league, matches.teams) for team in asked]
    shown = rating_history(fitted).filter(pl.col("time") >= first_season(matches, start))
    return rating_lines(fitted, shown, named)


def first_season(matches: Matches, start: str | int | None) -> int:
    """The index of a season, or of the first of all if `start` is none or an earlier year."""
    is_year = str(start).isdecimal() and str(start) not in matches.seasons
    if start is None or (is_year and int(start) < matches.years[0]):
        return 0
    return matches.find_season(start)


def rating_lines(fitted: Fitted, ratings: pl.DataFrame, teams: Sequence[str]) -> Chart:
    """These teams' rows of `rating_history`, with a band around a line that stands alone."""
    own = ratings.filter(pl.col("team").is_in(teams))
    if own.is_empty():
        raise LeaguecastError(f"There is no rating of {listing(teams)} in those seasons.")
    span = _time_span(own)
    notes = [rating_source(fitted)]
    if span[1] - span[0] > _MOST_SEASONS_BY_MATCH:
        own = by_season(own)
        notes.append(f"Each point is the mean of one {fitted.matches.league.words.season}.")
    banded = "low" in own and "high" in own and len(teams) == 1
    if banded:
        notes.append("The band holds the true rating four times in five.")
    average = float(ratings["rating"].to_numpy().mean())
    reach = [own["low"], own["high"]] if banded else own["rating"]
    scale = padded(np.append(reach, average))
    labels = {team: clipped(team) for team in teams if len(teams) > 1}
    plot = Plot(span, scale, 230, Padding(8, end_room(labels.values()), 24, 36))
    plot.y_axis(ticks(scale, 6))
    season_axis(plot, fitted.matches)
    plot.rule(span, (average, average), MUTED)
    colours = distinct_colours(fitted.matches.league, teams)
    ends = []
    for line in own.partition_by("team"):
        team = line["team"][0]
        for spell in _spells(line):
            if banded:
                plot.band(spell["time"], spell["low"], spell["high"], colours[team])
            _draw_spell(plot, spell, colours[team], 2)
        time, rating = line["time"][-1], line["rating"][-1]
        ends.append(LabelledPoint(time, rating, labels.get(team, ""), colours[team]))
    plot.label_ends(ends)
    return plot.chart(f"{listing(teams)}: rating through time", " ".join(notes))


def small_history(fitted: Fitted, ratings: pl.DataFrame, team: str, scale: Range) -> Chart:
    """One of a set of small charts that share a `scale`, from everyone's `rating_history`."""
    span = _time_span(ratings)
    average = float(ratings["rating"].to_numpy().mean())
    colour = team_colour(fitted.matches.league, team)
    plot = Plot(span, scale, 100, Padding(8, 14, 24, 36))
    plot.y_axis(_ticks_on_both_sides(scale, average))
    season_axis(plot, fitted.matches, most=6)
    plot.rule(span, (average, average), MUTED)
    for spell in _spells(ratings.filter(team=team)):
        plot.band(spell["time"], average, spell["rating"], colour, 0.2)
        _draw_spell(plot, spell, colour, 1.4)
    return plot.chart(f"{team}: rating through time", rating_source(fitted))


def season_axis(plot: Plot, matches: Matches, most: int = 10) -> None:
    """Name the seasons on an axis of time: each one if there are at `most` so many."""
    seasons = range(math.floor(plot.x[0]), math.ceil(plot.x[1]))
    if len(seasons) <= most:
        for index in seasons[1:]:
            plot.rule((index, index), plot.y, GRID)
        middles = {index: (index + min(index + 1, plot.x[1])) / 2 for index in seasons}
        marks = [(middles[index], clipped(matches.seasons[index])) for index in seasons]
    else:
        years: dict[float, float] = {matches.years[index]: index + 0.5 for index in seasons}
        round_years = ticks((min(years), max(years)), most)
        marks = [(years[year], label) for year, label in round_years if year in years]
    plot.x_axis(marks)


def _ticks_on_both_sides(scale: Range, average: float) -> Ticks:
    """As few ticks as give a scale both well above the average and well below it."""
    clearance = (scale[1] - scale[0]) / 10
    for most in range(4, 9):
        marks = ticks(scale, most)
        if marks[0][0] < average - clearance and marks[-1][0] > average + clearance:
            break
    return marks if len(marks) <= _MOST_SMALL_TICKS else [marks[0], marks[-1]]


def _time_span(ratings: pl.DataFrame) -> Range:
    times = ratings["time"].to_numpy()
    return math.floor(times.min()), float(times.max())


def _spells(line: pl.DataFrame) -> list[pl.DataFrame]:
    """A team's ratings, split wherever it missed a season."""
    came_back = np.flatnonzero(np.diff(np.floor(line["time"].to_numpy())) > 1) + 1
    return [line[start:end] for start, end in pairwise([0, *came_back.tolist(), len(line)])]


def _draw_spell(plot: Plot, spell: pl.DataFrame, colour: Colour, width: float) -> None:
    if len(spell) == 1:
        plot.dot(spell["time"][0], spell["rating"][0], colour, 1.5)
    plot.line(spell["time"], spell["rating"], colour, width)


def rating_history(fitted: Fitted) -> pl.DataFrame:
    """`date, season, team, rating`, any `low` and `high`, and `time`, which counts seasons.

    `time` leaves out the off-season: it is a season's index plus the share of it that had passed.
    A team's ratings are kept for the seasons in which it was in the chosen competition.
    """
    matches = fitted.matches
    frame = fitted.history() if fitted.quick_history and matches.played.any() else _refits(fitted)
    columns = [name for name in (*_SCHEMA, "low", "high") if name in frame]
    frame = frame.select(columns).filter(pl.col("rating").is_finite())
    if not matches.in_competition.all():
        rows = matches.frame.filter(matches.in_competition)
        entries = rows.unpivot(["home", "away"], index="season", value_name="team")
        frame = frame.join(entries, on=["season", "team"], how="semi")
    return with_time(frame, fitted)


def with_time(frame: pl.DataFrame, fitted: Fitted) -> pl.DataFrame:
    """Add `time` to rows that have a `date` and a `season`."""
    matches = fitted.matches
    day = pl.col("date").to_physical()
    spans = matches.frame.group_by("season").agg(first=day.min() - 2, last=day.max() + 2)
    index = pl.col("season").cast(pl.Enum(matches.seasons)).to_physical()
    share = (day - pl.col("first")) / (pl.col("last") - pl.col("first"))
    timed = frame.join(spans, on="season", maintain_order="left").with_columns(time=index + share)
    return timed.drop("first", "last")


def by_season(history: pl.DataFrame) -> pl.DataFrame:
    """Each team's mean in each season, placed in the middle of that season."""
    figures = pl.col(name for name in ("rating", "low", "high") if name in history)
    seasons = history.group_by("team", "season", maintain_order=True)
    return seasons.agg(figures.mean(), time=pl.col("time").first().floor() + 0.5)


def _refits(fitted: Fitted) -> pl.DataFrame:
    frames = [pl.DataFrame(schema=_SCHEMA)]
    for season, date in _refit_days(fitted.matches):
        known = fitted.matches.through(season).before(date + dt.timedelta(days=1))
        if fitted.model.from_file:  # its forecasts of later matches were not yet made
            known = known.take(known.played)
        try:
            ratings = fitted.model.fit(known).ratings()
        except LeaguecastError:  # too little was known by then
            continue
        ratings = ratings.with_columns(date=pl.lit(date), season=pl.lit(season))
        frames.append(ratings.select("date", "season", "team", pl.col("rating").cast(float)))
    return pl.concat(frames)


def _refit_days(matches: Matches) -> list[tuple[str, dt.date]]:
    """The ends of recent seasons, and some days of the last, each with its season."""
    days = matches.frame.filter(matches.played).select("season", "date").unique(maintain_order=True)
    if days.is_empty():
        return []
    season_ends = days.unique("season", keep="last", maintain_order=True).tail(_SEASON_ENDS)
    latest = days.filter(season=days["season"][-1])
    evenly_spread = np.linspace(0, len(latest) - 1, _RECENT_DAYS).round().astype(int)
    return pl.concat([season_ends, latest[evenly_spread]]).unique().sort("date", "season").rows()
