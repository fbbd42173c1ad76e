"""The chart of teams' chances through a season."""

from itertools import groupby, pairwise
from statistics import fmean
from typing import NamedTuple

import polars as pl

from leaguecast.charts.drawing.chart import Chart, Padding
from leaguecast.charts.drawing.colours import FAINT, MUTED, distinct_colours
from leaguecast.charts.drawing.plot import LabelledPoint, Plot, end_room
from leaguecast.charts.drawing.scales import chance_ticks, date_ticks
from leaguecast.charts.drawing.text_size import clipped
from leaguecast.charts.wording import chance, heading
from leaguecast.errors import LeaguecastError, suggest
from leaguecast.leagues.league import League
from leaguecast.leagues.load import LeagueLike, load_league
from leaguecast.leagues.names import find_team

_MOST_NAMED = 5  # lines, beyond which labels crowd
_SCALE_TOPS = (0.04, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8)


class OddsLine(NamedTuple):
    """One team's chances of one outcome, in date order."""

    team: str
    days: list[int]
    chances: list[float]
    proved: bool  # whether the latest is
    late_days: list[int]  # those that were forecast afterwards

    def interest(self) -> float:
        """How far the outcome is in doubt, has been in doubt and, failing those, is likely."""
        doubts = [p * (1 - p) for p in self.chances]
        return doubts[-1] + fmean(doubts) / 2 + self.chances[-1] / 50


OddsLines = dict[str, OddsLine]  # by team


def odds(
    kept: pl.DataFrame,
    outcome: str,
    team: str | None = None,
    *,
    league: LeagueLike = "generic",
    label: str | None = None,
) -> Chart:
    """Lines for one season's chances of an outcome, by date.

    Args:
        kept: One season of `recorded_odds`: `date, team, outcome, probability`, and perhaps
            `proved` and `backfilled`. Dates that were forecast afterwards are shaded.
        outcome: The outcome's name.
        team: The one team to draw. By default all are drawn, and those most in doubt are named.
        league: Where to find the teams' colours and nicknames.
        label: What to call the outcome in the title.

    Examples:
        >>> from datetime import date
        >>> kept = pl.DataFrame({"date": [date(2025, 5, 1), date(2025, 6, 1)], "team": "Carlton",
        ...                      "outcome": "finals", "probability": [0.4, 0.7]})
        >>> lc.charts.odds(kept, "finals", league="afl")
        <Chart: Finals through the season>
    """
    league, by_outcome = load_league(league), lines_by_outcome(kept)
    if outcome not in by_outcome:
        hint = suggest(outcome, by_outcome)
        raise LeaguecastError(f"No odds of '{outcome}' have been kept.{hint}")
    lines = by_outcome[outcome]
    team = team and find_team(team, league, list(lines))
    return odds_chart(lines, league, label or outcome, team)


def lines_by_outcome(kept: pl.DataFrame) -> dict[str, OddsLines]:
    absent = {name: pl.lit(False) for name in ("proved", "backfilled") if name not in kept}
    frame = kept.with_columns(day=pl.col("date").to_physical(), **absent).sort("date", "team")
    lines = frame.group_by("outcome", "team", maintain_order=True).agg(
        "day", "probability", pl.last("proved"), late=pl.col("day").filter("backfilled")
    )
    by_outcome: dict[str, OddsLines] = {}
    for outcome, team, *figures in lines.rows():
        by_outcome.setdefault(outcome, {})[team] = OddsLine(team, *figures)
    return by_outcome


def odds_chart(lines: OddsLines, league: League, label: str, team: str | None = None) -> Chart:
    """One team's line, or else every team's, with those most in doubt named."""
    title = f"{heading(label)} through the {league.words.season}"
    if team:
        lines, title = {team: lines[team]}, f"{team}: {title}"
    named = sorted(lines.values(), key=OddsLine.interest, reverse=True)[:_MOST_NAMED]
    labels = {}
    for line in sorted(named, key=lambda line: -line.chances[-1]):
        now = chance(line.chances[-1], line.proved)
        labels[line.team] = now if team else f"{now} {clipped(line.team)}"
    days = sorted({day for line in lines.values() for day in line.days})
    highest = max(max(line.chances) for line in lines.values())
    scale = (0, next((top for top in _SCALE_TOPS if highest <= top), 1))
    padding = Padding(16, end_room(labels.values()), 24, 34)
    plot = Plot((min(days[0], days[-1] - 1), days[-1]), scale, 130 if team else 280, padding)
    plot.y_axis(chance_ticks(scale))
    plot.x_axis(date_ticks(days[0], days[-1]))
    colours = distinct_colours(league, labels)
    if team:
        plot.band(days, 0, lines[team].chances, colours[team], 0.12)
    ends = []
    for name, line in sorted(lines.items(), key=lambda item: item[0] in labels):  # named on top
        if name in labels:
            plot.line(line.days, line.chances, colours[name], 2.2)
            ends.append(LabelledPoint(line.days[-1], line.chances[-1], labels[name], colours[name]))
        else:
            plot.line(line.days, line.chances, FAINT, 1)
    plot.baseline()
    late_days = {day for line in lines.values() for day in line.late_days}
    _shade_backfill(plot, days, late_days)
    plot.label_ends(ends)
    shading = " Shaded dates were forecast afterwards." if late_days else ""
    return plot.chart(title, f"The chance on each date.{shading}")


def _shade_backfill(plot: Plot, days: list[int], late_days: set[int]) -> None:
    for is_late, steps in groupby(pairwise(days), key=lambda step: step[0] in late_days):
        if not is_late:
            continue
        start, *_, end = (day for step in steps for day in step)
        plot.box((start, end), plot.y, MUTED, 0.08)
        if plot.across(end) - plot.across(start) > 0.5:
            plot.text(start, plot.y[1], "Made afterwards", MUTED, dx=4, dy=-8, size=10)
