"""Charts of today's ratings."""

import numpy as np
import polars as pl

from leaguecast.charts.drawing.chart import Chart, Padding
from leaguecast.charts.drawing.colours import BAD, GOOD, GRID, INK, MUTED, team_colour
from leaguecast.charts.drawing.plot import Plot
from leaguecast.charts.drawing.scales import padded, ticks
from leaguecast.charts.drawing.text_size import clipped, room_for
from leaguecast.charts.wording import long_date, number, places_for
from leaguecast.competition.table.ladder import table
from leaguecast.errors import LeaguecastError
from leaguecast.models.protocol import Fitted

_NAME_WIDTH = 160  # pixels, which leave a phone room for two panels of bars


def rating_source(fitted: Fitted) -> str:
    """A sentence on whose ratings these are, for a subtitle."""
    last = fitted.matches.last_played
    since = f", from results to {long_date(last)}" if last else ""
    return f"{fitted.matches.league.name}: {fitted.model.name} ratings{since}."


def rated_teams(fitted: Fitted) -> pl.DataFrame:
    """The ratings of the teams that have one, best first."""
    frame = fitted.ratings().filter(pl.col("rating").cast(float).is_finite())
    return frame.sort("rating", descending=True, maintain_order=True)


def ratings(fitted: Fitted) -> Chart:
    """Today's ratings, with their intervals if the model gives them.

    Args:
        fitted: The result of `fit`.

    Examples:
        >>> lc.charts.ratings(lc.fit(lc.invent("nrl", [2025]).matches))
        <Chart: How good each team is>
    """
    frame = rated_teams(fitted)
    if frame.is_empty():
        raise LeaguecastError("No team has a rating yet. Add some results.")
    has_intervals = "low" in frame and "high" in frame
    values = frame["rating"].to_numpy()
    average = values.mean()
    places = places_for(np.ptp(values))
    span = padded(frame.select("low", "high").to_numpy() if has_intervals else values)
    padding = Padding(0, 46, 24, room_for([clipped(team) for team in frame["team"]]))
    plot = Plot(span, (len(frame), 0), 23 * len(frame), padding)
    plot.x_axis(ticks(span, 6), grid=True)
    plot.rule((average, average), plot.y, MUTED)
    for index, row in enumerate(frame.rows(named=True)):
        y = index + 0.5
        colour = team_colour(fitted.matches.league, row["team"])
        bar = (row["low"], row["high"]) if has_intervals else (average, row["rating"])
        plot.box(bar, (y - 0.13, y + 0.13), colour, 0.3)
        plot.dot(row["rating"], y, colour, 4.5)
        plot.text(span[0], y, clipped(row["team"]), INK, "end", dx=-8)
        written = number(row["rating"], places, signed=values.min() < 0)
        plot.text(span[1], y, written, INK, "end", dx=44, bold=True)
    subtitle = rating_source(fitted)
    if has_intervals:
        subtitle += " Each bar holds the true rating four times in five."
    return plot.chart("How good each team is", subtitle)


def attack_defence(fitted: Fitted) -> Chart:
    """Bars for each team's attack and defence: the model's ratings, or else its scoring so far.

    Args:
        fitted: The result of `fit`.

    Examples:
        >>> lc.charts.attack_defence(lc.fit(lc.invent("nrl", [2025]).matches))
        <Chart: Attack against defence>
    """
    matches = fitted.matches
    frame, is_rated = halves(fitted)
    if frame.is_empty():
        raise LeaguecastError("No match of this season has been played. Choose a later --as-of.")
    titles = {"attack": "Attack", "defence": "Defence"}
    subtitle = f"{rating_source(fitted)} Higher is better in both."
    if not is_rated:
        subtitle = (
            f"{matches.league.name} {matches.seasons[matches.coming_season]}: "
            f"{matches.league.words.score} a match better than the average, so far."
        )
    places = places_for(np.ptp(frame.select(*titles).to_numpy()))
    return bar_panels(frame, titles, places).chart("Attack against defence", subtitle)


def halves(fitted: Fitted) -> tuple[pl.DataFrame, bool]:
    """Each `team`'s `attack` and `defence`; and whether they are ratings, or only its scoring."""
    frame, matches = rated_teams(fitted), fitted.matches
    if "attack" in frame and "defence" in frame:
        return frame, True
    standings = table(matches, matches.seasons[matches.coming_season]).remove(played=0)
    scored, conceded = (
        pl.col(name) / pl.col("played") for name in ("points_for", "points_against")
    )
    attack, defence = scored - scored.mean(), conceded.mean() - conceded
    return standings.select("team", attack=attack, defence=defence), False


def bar_panels(frame: pl.DataFrame, titles: dict[str, str], places: int, right: int = 0) -> Plot:
    """A row for each `team`, and a panel of bars about zero for each column in `titles`."""
    panel_width = 2.15 * (np.abs(frame.select(*titles).to_numpy()).max() or 1)
    names = [clipped(team, _NAME_WIDTH) for team in frame["team"]]
    padding = Padding(24, right, 0, room_for(names))
    plot = Plot((0, len(titles)), (len(frame), 0), 23 * len(frame), padding)
    for row, name in enumerate(names):
        plot.rule(plot.x, (row, row), GRID)
        plot.text(0, row + 0.5, name, INK, "end", dx=-8)
    for panel, (column, title) in enumerate(titles.items()):
        zero = panel + 0.5
        plot.text(zero, 0, title, INK, "middle", dy=-14, bold=True)
        for row, value in enumerate(frame[column]):
            written = number(value, places, signed=True)
            bar = (zero, zero + value / panel_width)
            plot.box(bar, (row + 0.2, row + 0.8), GOOD if value >= 0 else BAD)
            if value >= 0:  # the figure goes on the side that the bar leaves empty
                plot.text(zero, row + 0.5, written, MUTED, "end", dx=-3, size=10)
            else:
                plot.text(zero, row + 0.5, written, MUTED, dx=3, size=10)
        plot.rule((zero, zero), plot.y, MUTED)
    return plot
