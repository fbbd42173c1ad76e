"""Charts of a backtest, and of its bets."""

import math
from collections.abc import Mapping

import numpy as np
import polars as pl

from leaguecast.charts.drawing.chart import Chart, Padding
from leaguecast.charts.drawing.colours import ACCENT, FAINT, INK, MUTED, SERIES
from leaguecast.charts.drawing.plot import LabelledPoint, Plot, end_room
from leaguecast.charts.drawing.scales import chance_ticks, date_ticks, padded, ticks
from leaguecast.charts.drawing.text_size import clipped
from leaguecast.charts.wording import chance, heading
from leaguecast.errors import LeaguecastError, suggest
from leaguecast.evaluation.backtest import Backtest
from leaguecast.evaluation.baselines import BASE_RATES, MARKET
from leaguecast.evaluation.betting import BettingRecord

_TITLES = {
    "tips": "Share of tips that were right",
    "margin_error": "Mean error in the margin (lower is better)",
    "log_loss": "Log loss (lower is better)",
    "brier": "Brier score (lower is better)",
    "rps": "Ranked probability score (lower is better)",
    "bits": "Bits a match (higher is better)",
}


def calibration(backtest: Backtest, model: str | None = None, *, decided: bool = False) -> Chart:
    """Bubbles for how often results came about, by the chance that they were given.

    Args:
        backtest: The result of `backtest`.
        model: Whose forecasts to draw. By default they are the first model's.
        decided: Use only the matches that had a winner, as The Projection Room does.

    Examples:
        >>> matches = lc.invent("nrl", [2024, 2025]).matches
        >>> lc.charts.calibration(lc.backtest(matches, "kalman", 2025))
        <Chart: Do kalman's chances come true?>
    """
    model = model or next(iter(backtest.figures))
    if model not in backtest.figures:
        raise LeaguecastError(f"The backtest has no '{model}'.{suggest(model, backtest.figures)}")
    every_model = backtest.decided_calibration if decided else backtest.calibration
    bins = every_model.filter(model=model)
    plot = Plot((0, 1), (0, 1), 340, Padding(28, 12, 42, 36))
    plot.y_axis(chance_ticks((0, 1)), "How often it happened")
    plot.x_axis(chance_ticks((0, 1)), "The chance that was forecast", grid=True)
    plot.rule((0, 1), (0, 1), MUTED, dashes="4 3")
    plot.text(0.03, 0.93, "Happened more than forecast", MUTED, size=11, halo=True)
    plot.text(0.97, 0.07, "Happened less than forecast", MUTED, "end", size=11, halo=True)
    fullest = max(bins["count"], default=1)
    for forecast, observed, count in bins.select("forecast", "observed", "count").rows():
        happened = round(observed * count)
        tooltip = f"Forecast {chance(forecast)}: happened {happened:,} times in {count:,}"
        radius = max(13 * math.sqrt(count / fullest), 1.5)
        plot.dot(forecast, observed, ACCENT, radius, tooltip, fill=0.35)
    subtitle = f"{_scope(backtest)} A bubble's area is its number of forecasts."
    return plot.chart(f"Do {model}'s chances come true?", subtitle)


def accuracy(
    backtest: Backtest, measure: str = "tips", names: Mapping[str, str] | None = None
) -> Chart:
    """Lines for one measure by season: each model's, the market's and that of base rates.

    Args:
        backtest: The result of `backtest`.
        measure: `tips`, `margin_error`, `log_loss`, `brier`, `rps` or `bits`.
        names: What to call any of the forecasters, by their names in the backtest.

    Examples:
        >>> matches = lc.invent("nrl", [2023, 2024, 2025]).matches
        >>> lc.charts.accuracy(lc.backtest(matches, "kalman", [2024, 2025]), "log_loss")
        <Chart: Log loss (lower is better)>
    """
    if measure not in _TITLES:
        raise LeaguecastError(f"There is no measure '{measure}'.{suggest(measure, _TITLES)}")
    seasons = backtest.by_season["season"].unique(maintain_order=True).to_list()
    season_number = pl.col("season").cast(pl.Enum(seasons)).to_physical()
    frame = backtest.by_season.drop_nulls(measure).with_columns(x=season_number)
    if frame.is_empty():
        raise LeaguecastError(f"These forecasts have no {measure}. Choose another measure.")
    names = {MARKET: heading(MARKET), BASE_RATES: heading(BASE_RATES), **(names or {})}
    labels = {model: clipped(names.get(model, model)) for model in frame["model"]}
    scale = padded(frame[measure].to_numpy(), 0.12)
    marks = ticks(scale, 6)
    if measure == "tips":
        scale = (max(scale[0], 0), min(scale[1], 1))
        marks = chance_ticks(scale, 6)
    padding = Padding(8, end_room(labels.values()), 24, 38)
    plot = Plot((-0.4, len(seasons) - 0.9), scale, 220, padding)
    plot.y_axis(marks)
    step = len(seasons) // 11 + 1
    plot.x_axis(list(enumerate(map(clipped, seasons)))[::step])
    colours = {model: SERIES[number % len(SERIES)] for number, model in enumerate(labels)}
    colours |= {MARKET: INK, BASE_RATES: FAINT}
    ends = []
    for model in reversed(labels):
        x, y = frame.filter(model=model).select("x", measure).to_numpy().T
        width, dashes = (1.5, "5 4") if model == MARKET else (2.4, "")
        plot.line(x, y, colours[model], width, dashes=dashes)
        ends.append(LabelledPoint(x[-1], y[-1], labels[model], colours[model]))
    plot.label_ends(ends)
    return plot.chart(_TITLES[measure], _scope(backtest))


def _scope(backtest: Backtest) -> str:
    matches = backtest.matches
    first, last = matches.frame["season"][[0, -1]]
    span = first if first == last else f"{first} to {last}"
    return f"{matches.league.name}: {len(matches):,} matches, {span}."


def bets(record: BettingRecord) -> Chart:
    """The running profit of a betting backtest, beside the model's hopes and the reach of luck.

    Args:
        record: What `backtest_bets` gives.

    Examples:
        >>> import leaguecast as lc
        >>> frame = lc.invent("afl").matches.frame.with_columns(home_odds=1.9, away_odds=1.9)
        >>> record = lc.backtest_bets(lc.read_matches(frame, league="afl"), "vsrs")
        >>> lc.charts.bets(record).save("bets.svg")
    """
    days = record.by_date
    if days.is_empty():
        raise LeaguecastError("There are no bets to chart. Lower the least edge.")
    day = days["date"].to_physical().to_numpy()
    day = np.append(day[0] - 1, day)  # everything starts at zero, the day before the first bet
    profit, expected, luck = (np.append(0, days[name]) for name in ("profit", "expected", "luck"))
    ends = [
        LabelledPoint(day[-1], profit[-1], "Profit", ACCENT),
        LabelledPoint(day[-1], expected[-1], "Model expected", MUTED),
    ]
    scale = padded([profit, expected, luck, -luck])
    plot = Plot((day[0], day[-1]), scale, 260, Padding(28, end_room(["Model expected"]), 24, 48))
    plot.y_axis(ticks(scale, 6), "Profit so far")
    plot.x_axis(date_ticks(int(day[0]), int(day[-1])))
    plot.band(day, -luck, luck, MUTED)
    plot.rule(plot.x, (0, 0), MUTED)
    plot.line(day, expected, MUTED, 1.5, dashes="5 4")
    plot.line(day, profit, ACCENT, 2.2)
    plot.label_ends(ends)
    subtitle = f"{record.verdict} The band is as far as luck alone goes, 19 times in 20."
    return plot.chart(record.title, subtitle)
