"""Charts of one match."""

import math

import numpy as np
import polars as pl

from leaguecast.charts.drawing.chart import Chart, Padding
from leaguecast.charts.drawing.colours import FAINT, GOOD, INK, MUTED, team_colour
from leaguecast.charts.drawing.plot import Plot
from leaguecast.charts.drawing.scales import ticks
from leaguecast.charts.drawing.text_size import clipped
from leaguecast.charts.wording import cell, chance
from leaguecast.errors import LeaguecastError
from leaguecast.models.forecast import Forecast
from leaguecast.models.sport import is_low_scoring
from leaguecast.numeric.arrays import Floats

_NAME_WIDTH = 135  # pixels, for a name in half of a narrow chart
_SHARE_IN_GRID = 0.85  # of scorelines, which have a cell of their own
_LARGEST_GRID = 12


def match(forecast: Forecast, row: int = 0) -> Chart:
    """A match's scorelines in a low-scoring sport, and otherwise its margin.

    Args:
        forecast: One or more matches, from `Fitted.forecast`.
        row: Which of them to draw, counted from 0.

    Examples:
        >>> model = lc.fit(lc.invent("nrl", [2025]).matches)
        >>> lc.charts.match(model.forecast("Storm", "Broncos"))
        <Chart: Melbourne Storm v Brisbane Broncos>
    """
    has_scores = _one_match(forecast, row).distribution.expected_scores() is not None
    if has_scores and is_low_scoring(forecast.known):
        return scores(forecast, row)
    return margin(forecast, row)


def scores(forecast: Forecast, row: int = 0) -> Chart:
    """A grid of the chance of each scoreline. The last row and column hold every higher score.

    Args:
        forecast: One or more matches in a low-scoring sport, from `Fitted.forecast`.
        row: Which of them to draw, counted from 0.

    Examples:
        >>> model = lc.fit(lc.invent("soccer", [2025], teams=["Ash", "Elm", "Oak", "Yew"]).matches)
        >>> lc.charts.scores(model.forecast("Ash", "Oak"))
        <Chart: Ash v Oak>
    """
    one = _one_match(forecast, row)
    home, away = one.fixtures.frame.select("home", "away").row(0)
    grid = _score_grid(one)
    last = len(grid) - 1
    likeliest = grid[:last, :last].max()
    padding = Padding(top=38, left=24)
    plot = Plot((-0.5, last + 0.5), (last + 0.5, -0.5), 26 * len(grid), padding)
    for score in range(len(grid)):
        label = f"{score}+" if score == last else str(score)
        plot.text(score, -0.5, label, MUTED, "middle", dy=-10)
        plot.text(-0.5, score, label, MUTED, dx=-22)
    for (home_score, away_score), p in np.ndenumerate(grid):
        across = (away_score - 0.485, away_score + 0.485)
        down = (home_score - 0.47, home_score + 0.47)
        colour = FAINT if home_score == away_score else GOOD
        plot.box(across, down, colour, 0.06 + 0.94 * p / grid.max())
        plot.text(away_score, home_score, cell(float(p)), INK, "middle", bold=bool(p == likeliest))
    plot.text(last + 0.5, -0.5, f"{clipped(away, _NAME_WIDTH)} →", INK, "end", dy=-28, size=11)
    plot.text(-0.5, -0.5, f"↓ {clipped(home, _NAME_WIDTH)}", INK, dx=-24, dy=-28, size=11)
    return plot.chart(f"{home} v {away}", f"The chance of each score, in per cent. {_odds(one)}")


def _score_grid(one: Forecast) -> Floats:
    """`[home score, away score]`, up to a score that few matches pass."""
    scorelines = one.scorelines()
    p = scorelines["probability"].to_numpy()
    higher_score = scorelines.select(pl.max_horizontal("home_score", "away_score")).to_series()
    usual_most = int(np.searchsorted(np.bincount(higher_score, p).cumsum(), _SHARE_IN_GRID))
    if usual_most > _LARGEST_GRID:
        raise LeaguecastError("These scores are too many for a grid. Chart the margin instead.")
    last = max(usual_most, 4)
    grid = np.zeros((last + 1, last + 1))
    home_score = scorelines["home_score"].to_numpy().clip(max=last)
    away_score = scorelines["away_score"].to_numpy().clip(max=last)
    np.add.at(grid, (home_score, away_score), p)
    return grid


def margin(forecast: Forecast, row: int = 0) -> Chart:
    """Bars for the chance of each winning margin, with the home side's on the left.

    Args:
        forecast: One or more matches, from `Fitted.forecast`.
        row: Which of them to draw, counted from 0.

    Examples:
        >>> model = lc.fit(lc.invent("afl", [2025]).matches)
        >>> lc.charts.margin(model.forecast("Carlton", "Sydney"))
        <Chart: Carlton v Sydney>
    """
    one = _one_match(forecast, row)
    home, away = one.fixtures.frame.select("home", "away").row(0)
    width, heights = _margin_bars(one)
    reach = (max(heights) + 0.5) * width
    plot = Plot((reach, -reach), (0, max(heights.values()) * 1.04), 104, Padding(6, 4, 42, 4))
    expected = float(one.distribution.margin()[0])
    for bar, height in heights.items():
        if bar != 0:
            winner = home if bar > 0 else away
            colour = team_colour(one.fixtures.league, winner)
            middle, margins = _bar_span(bar, width)
            edges = (middle - 0.43 * width, middle + 0.43 * width)
            opacity = 1 if bar * expected >= 0 else 0.55
            tooltip = f"{winner} by {margins}: {chance(height)}"
            plot.box(edges, (0, height), colour, opacity, tooltip)
        elif width == 1:
            plot.box((-0.43, 0.43), (0, height), FAINT, tip=f"Draw: {chance(height)}")
    if width > 1:
        plot.rule((0, 0), plot.y, MUTED)
    plot.baseline()
    plot.x_axis(ticks((-0.94 * reach, 0.94 * reach), 8, lambda value: f"{abs(value):g}"))
    plot.text(reach, 0, f"← {clipped(home, _NAME_WIDTH)}", INK, dy=32, size=11)
    plot.text(-reach, 0, f"{clipped(away, _NAME_WIDTH)} →", INK, "end", dy=32, size=11)
    return plot.chart(f"{home} v {away}", f"The chance of each winning margin. {_odds(one)}")


def _margin_bars(one: Forecast) -> tuple[int, dict[int, float]]:
    """How many margins a bar holds, and each bar's chance. Bar 0 is a draw; away wins are below."""
    margins, p = one.margins().select("margin", "probability").to_numpy().T
    spread = float(one.distribution.margin_sd()[0])
    expected = float(one.distribution.margin()[0])
    width = 1 if spread < 6 else 2 * math.ceil(spread / 12)  # even, as rugby's margins mostly are
    last = math.ceil(max(3.2 * spread, abs(expected) + 2.3 * spread) / width)
    bars = np.sign(margins) * np.ceil(np.abs(margins) / width)
    return width, {bar: float(p[bars == bar].sum()) for bar in range(-last, last + 1)}


def _bar_span(bar: int, width: int) -> tuple[float, str]:
    """The middle of a bar, and the margins that it holds, in words."""
    if width == 1:
        return bar, str(abs(bar))
    widest = abs(bar) * width
    return math.copysign(widest - width / 2, bar), f"{widest - width + 1}–{widest}"


def _one_match(forecast: Forecast, row: int) -> Forecast:
    if not 0 <= row < len(forecast.fixtures):
        raise LeaguecastError(f"row is {row}. Give one from 0 to {len(forecast.fixtures) - 1}.")
    return forecast.take(np.array([row]))


def _odds(one: Forecast) -> str:
    home, away = one.fixtures.frame.select("home", "away").row(0)
    win, draw, loss = map(chance, one.results()[0])
    return f"{home} {win}, draw {draw}, {away} {loss}."
