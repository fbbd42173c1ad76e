"""Charts of a simulated season."""

import polars as pl

from leaguecast.base.text import counted
from leaguecast.charts.drawing.chart import Chart, Padding
from leaguecast.charts.drawing.colours import FAINT, GOOD, INK, MUTED, shade, team_colour
from leaguecast.charts.drawing.plot import Plot
from leaguecast.charts.drawing.scales import chance_ticks, ticks
from leaguecast.charts.drawing.text_size import clipped, room_for
from leaguecast.charts.wording import cell, chance, heading, long_date, ordinal
from leaguecast.simulation.season import Season

_RARE = 0.003  # the share of runs under which a total's chance is too rough to draw
_MOST_LABELLED_PLACES = 24
_HALF_BAR = 0.42  # of the distance from one bar to the next


def chances(season: Season, outcome: str | None = None) -> Chart:
    """A bar for each team's chance of an outcome.

    Args:
        season: A simulated season.
        outcome: Its name or label. By default it is the finals, or else the title.

    Examples:
        >>> matches = lc.invent("nrl", [2025], unplayed=0.3).matches
        >>> season = lc.simulate(lc.fit(matches), runs=1000)
        >>> lc.charts.chances(season, "top 4")
        <Chart: Top 4: each team's chance>
    """
    name = season.competition.outcomes.find(outcome)
    league = season.fitted.matches.league
    rows = season.outcomes.sort(name, descending=True, maintain_order=True).select("team", name)
    padding = Padding(right=44, left=room_for([clipped(team) for team in season.teams]))
    plot = Plot((0, rows[name][0] or 1), (len(rows), 0), 22 * len(rows), padding)
    for row, (team, p) in enumerate(rows.rows()):
        plot.text(0, row + 0.5, clipped(team), INK, "end", dx=-8)
        plot.box((0, p), (row + 0.16, row + 0.84), team_colour(league, team))
        plot.text(p, row + 0.5, chance(p, (team, name) in season.settled), INK, dx=6, bold=True)
    plot.rule((0, 0), plot.y, MUTED)
    return plot.chart(f"{heading(season.labels[name])}: each team's chance", _source(season))


def positions(season: Season) -> Chart:
    """A grid of the chance that each team finishes in each place, within its group if it has one.

    Args:
        season: A simulated season.

    Examples:
        >>> matches = lc.invent("nrl", [2025], unplayed=0.3).matches
        >>> lc.charts.positions(lc.simulate(lc.fit(matches), runs=1000))
        <Chart: The chance of each finishing position, in per cent>
    """
    frame = season.group_positions
    groups = frame.partition_by("group") if "group" in frame else [frame]
    places = max(frame["position"])
    rows = len(season.teams) + 1.5 * len(groups) - 0.5  # a group has a heading, and a gap after
    padding = Padding(left=room_for([clipped(team) for team in season.teams]))
    plot = Plot((0.5, places + 0.5), (rows, 0), round(23 * rows), padding)
    size = 11 if places <= _MOST_LABELLED_PLACES else 8
    top = 0.0
    for group in groups:
        _draw_grid(plot, group, top, size)
        top += group["team"].n_unique() + 1.5
    return plot.chart("The chance of each finishing position, in per cent", _source(season))


def _draw_grid(plot: Plot, group: pl.DataFrame, top: float, size: int) -> None:
    name = group["group"][0] if "group" in group else ""
    plot.text(0.5, top + 0.5, clipped(name), INK, "end", dx=-8, bold=True)
    for place in range(1, max(group["position"]) + 1):
        plot.text(place, top + 0.5, str(place), MUTED, "middle", size=size)
    for number, team in enumerate(group.partition_by("team"), 1):
        row = top + number
        plot.text(0.5, row + 0.5, clipped(team["team"][0]), INK, "end", dx=-8)
        reached = team.filter(pl.col("probability") > 0)
        for place, p in reached.select("position", "probability").rows():
            plot.box((place - 0.48, place + 0.48), (row + 0.03, row + 0.97), GOOD, shade(p))
            plot.text(place, row + 0.5, cell(p), INK, "middle", size=size)


def finish(season: Season, team: str) -> Chart:
    """A bar for the chance that one team finishes in each place.

    Args:
        season: A simulated season.
        team: Its name, or a nickname that the league knows.

    Examples:
        >>> matches = lc.invent("nrl", [2025], unplayed=0.3).matches
        >>> lc.charts.finish(lc.simulate(lc.fit(matches), runs=1000), "Storm")
        <Chart: Where Melbourne Storm will finish>
    """
    team = season.teams[season.competition.record.find(team)]
    rows = season.group_positions.filter(team=team).select("position", "probability").rows()
    likeliest, tallest = max(rows, key=lambda row: row[1])
    colour = team_colour(season.fitted.matches.league, team)
    plot = Plot((0.5, len(rows) + 0.5), (0, tallest), 170, Padding(20, 6, 24, 6))
    for place, p in rows:
        edges = (place - _HALF_BAR, place + _HALF_BAR)
        plot.box(edges, (0, p), colour, tip=f"{ordinal(place)}: {chance(p)}")
        if place == likeliest or len(rows) <= _MOST_LABELLED_PLACES:
            ink = INK if place == likeliest else MUTED
            plot.text(place, p, cell(p), ink, "middle", dy=-9, size=10, bold=place == likeliest)
    plot.baseline()
    step = len(rows) // (_MOST_LABELLED_PLACES + 1) + 1
    plot.x_axis([(place, str(place)) for place, _ in rows[::step]])
    subtitle = f"The chance of each place, in per cent. {_source(season)}"
    return plot.chart(f"Where {team} will finish", subtitle)


def needed(season: Season, team: str, outcome: str | None = None) -> Chart:
    """A team's chance of an outcome, for each total of wins or points that it may end on.

    Args:
        season: A season that was simulated with the outcome in its `focus`.
        team: Its name, or a nickname that the league knows.
        outcome: Its name or label. By default it is the first in the focus.

    Examples:
        >>> matches = lc.invent("afl", [2025], unplayed=0.3).matches
        >>> season = lc.simulate(lc.fit(matches), runs=1000, focus="finals")
        >>> lc.charts.needed(season, "Carlton")
        <Chart: How many wins Carlton need>
    """
    team = season.teams[season.competition.record.find(team)]
    league = season.fitted.matches.league
    tally = league.words.tally
    name = season.competition.outcomes.find(outcome or next(iter(season.focus), None))
    rows = likely_totals(season, team, name)
    span = (rows[0][0] - 0.6, rows[-1][0] + 0.6)
    label_each_bar = span[1] - span[0] < 11
    plot = Plot(span, (0, 1), 170, Padding(20, 6, 42, 6 if label_each_bar else 34))
    size = 11 if span[1] - span[0] < 9 else 9  # so that ">99%" fits over a bar on a phone
    if not label_each_bar:
        plot.y_axis(chance_ticks((0, 1)))
    for total, p in rows:
        edges = (total - _HALF_BAR, total + _HALF_BAR)
        plot.box(edges, (0, 1), FAINT, 0.18)
        tooltip = f"{counted(total, tally)}: {chance(p)}"
        plot.box(edges, (0, p), team_colour(league, team), tip=tooltip)
        if label_each_bar:
            plot.text(total, p, chance(p), INK, "middle", dy=-9, size=size)
    plot.baseline()
    marks = [(total, f"{total:g}") for total, _ in rows] if label_each_bar else ticks(span, 9)
    ending = season.tally_phase(name) or league.words.season
    plot.x_axis(marks, f"{heading(tally)} at the end of the {ending}")
    subtitle = f"{heading(season.labels[name])}: the chance on each final total. {_source(season)}"
    return plot.chart(f"How many {tally} {team} need", subtitle)


def likely_totals(season: Season, team: str, outcome: str) -> list[tuple[float, float]]:
    """Each total that a team may well end on, with its chance of the outcome if it does."""
    rows = season.needed(outcome, team=team).to_dicts()
    tally = season.fitted.matches.league.words.tally
    least = min(_RARE, max(row["share"] for row in rows))
    return [(row[tally], row["probability"]) for row in rows if row["share"] >= least]


def _source(season: Season) -> str:
    title = season.competition.record.title
    if season.mode == "finished":
        return f"{title}, as it ended."
    last = season.fitted.matches.last_played
    since = f", from results to {long_date(last)}" if last else ""
    return f"{title}, played {season.runs:,} times{since}."
