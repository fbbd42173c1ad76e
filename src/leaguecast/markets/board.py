"""Each market's selections, and how much of a stake on each wins or is returned.

They are read off chances of the margin, the total or the score. A real result is the case in which
one number has all the chance, so the same functions price a bet and settle it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from leaguecast.models.distributions import Counts
from leaguecast.models.forecast import Forecast
from leaguecast.models.sport import is_low_scoring
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.odds.offers import Offer, read_offers
from leaguecast.odds.settlement import expected_settlement

_LOW_SCORES = 6  # correct scores go from 0-0 to 5-5 in a low-scoring sport
_LIKELIEST_SCORES = 10  # and are this many of the likeliest in any other
_BANDS = 4  # of the margin, for each side
# The markets that need only the result, and those that need the two scores.
RESULT_MARKETS = ("result", "full_time_result", "head_to_head", "draw_no_bet", "double_chance")
SCORE_MARKETS = ("total", "home_total", "away_total", "both_teams_to_score", "correct_score")
MARKETS = (*RESULT_MARKETS, "handicap", *SCORE_MARKETS, "margin")

_ROUND_NUMBERS = np.array([1, 2, 3, 5, 6, 10, 12, 20, 25, 50, 100])


class Selections(NamedTuple):
    """One market in a batch of matches. Arrays are `[match, selection]`, or broadcast to it."""

    names: Sequence[str]
    name: Ints  # an index into `names`
    win: Floats  # NaN where a match has no such selection
    push: Floats
    line: Floats


def _without_lines(names: Sequence[str], win: Floats, push: Floats | None = None) -> Selections:
    push = np.zeros(1) if push is None else push
    return Selections(names, np.arange(len(names)), win.clip(0, 1), push, np.full(1, np.nan))


def _side_by_side(first: Floats, second: Floats) -> Floats:
    """Two `[match, line]` arrays as one, with each line's two selections together."""
    return np.stack([first, second], axis=2).reshape(len(first), -1)


def over_or_under(counts: Counts, marks: Floats) -> Selections:
    """Either side of each of the `[match, line]`."""
    over, push, under = expected_settlement(counts.values, counts.p, marks)
    name = np.tile([0, 1], marks.shape[1])
    win = _side_by_side(over, under)
    return Selections(["over", "under"], name, win, push.repeat(2, axis=1), marks.repeat(2, axis=1))


def on_the_result(market: str, chances: Floats, has_draws: bool) -> Selections:
    """One of `RESULT_MARKETS`, from `[match, 3]` chances."""
    sides, draw = chances[:, [0, 2]], chances[:, [1]]
    if market == "head_to_head":  # a draw is a dead heat: half of each stake wins, and half loses
        return _without_lines(["home", "away"], sides + draw / 2)
    if market == "draw_no_bet" or (market == "result" and not has_draws):
        return _without_lines(["home", "away"], sides, push=draw)
    if market == "double_chance":
        names = ["home or draw", "home or away", "draw or away"]
        return _without_lines(names, chances[:, [0, 0, 1]] + chances[:, [1, 2, 2]])
    return _without_lines(["home", "draw", "away"], chances)


def handicap(margins: Counts, lines: Floats) -> Selections:
    """Either side, with each of the `[match, line]` added to the home side's score.

    Each selection is shown with its own line, so the away side's has the other sign.
    """
    shown = _side_by_side(lines, -lines) + 0.0  # which mends minus zero
    return over_or_under(margins, -lines)._replace(names=["home", "away"], line=shown)


def both_teams_to_score(grid: Floats) -> Selections:
    """Yes or no, from `[match, home score, away score]`."""
    yes = grid[:, 1:, 1:].sum(axis=(1, 2))
    return _without_lines(["yes", "no"], np.column_stack([yes, 1 - yes]))


def correct_score(grid: Floats, low_scoring: bool) -> Selections:
    """The usual scores, home side first, and any other."""
    if low_scoring:
        grid = grid[:, :_LOW_SCORES, :_LOW_SCORES]
    chances = grid.reshape(len(grid), -1)
    cells = name = np.arange(chances.shape[1])
    if not low_scoring:
        likeliest = _likeliest_cells(chances)
        chances = np.take_along_axis(chances, likeliest, axis=1)
        cells, name = np.unique(likeliest, return_inverse=True)
    names = [f"{home}-{away}" for home, away in zip(*np.divmod(cells, grid.shape[2]), strict=True)]
    win = np.column_stack([chances, 1 - chances.sum(axis=1)])
    name = np.column_stack([np.broadcast_to(name, chances.shape), np.full(len(grid), len(names))])
    return _without_lines([*names, "any other"], win)._replace(name=name)


def _likeliest_cells(chances: Floats) -> Ints:
    count = min(_LIKELIEST_SCORES, chances.shape[1])
    cells = np.argpartition(-chances, count - 1, axis=1)[:, :count]
    order = np.argsort(-np.take_along_axis(chances, cells, axis=1), axis=1)
    return np.take_along_axis(cells, order, axis=1)


def margin_bands(margins: Counts, width: int) -> Selections:
    """Each side to win by 1 to `width`, by the next `width`, and so on; and the draw."""
    sizes = [f"{band * width + 1}-{(band + 1) * width}" for band in range(_BANDS - 1)]
    if width == 1:
        sizes = [str(band + 1) for band in range(_BANDS - 1)]
    sizes.append(f"{(_BANDS - 1) * width + 1}+")
    names = [f"home by {size}" for size in reversed(sizes)]
    names += ["draw", *(f"away by {size}" for size in sizes)]
    band = np.ceil(np.abs(margins.values) / width).clip(max=_BANDS) * np.sign(margins.values)
    in_band = band[:, np.newaxis] == np.arange(_BANDS, -_BANDS - 1, -1)
    return _without_lines(names, margins.p @ in_band)


def two_price_market(forecast: Forecast) -> str:
    """The market that a home and an away price make by themselves in this league."""
    if not forecast.has_draws:
        return "result"
    is_refunded = forecast.fixtures.league.betting.drawn_head_to_head == "refund"
    return "draw_no_bet" if is_refunded else "head_to_head"


def offers_for(forecast: Forecast, prices: pl.DataFrame, prefix: str = "") -> dict[str, Offer]:
    """The bookmakers' prices on each market, from a frame with a row for each fixture.

    A market with a price for the draw is settled at full time.
    """
    ends_at_full_time = forecast.has_draws and not forecast.settled.any()
    markets = "result" if ends_at_full_time else "full_time_result", two_price_market(forecast)
    return read_offers(prices, markets, forecast.results()[:, 1], prefix)


@dataclass
class Board:
    """Works out each market of a forecast when it is asked for."""

    forecast: Forecast
    lines: Mapping[str, Sequence[float]]  # by market. With none, each match has its usual ones
    band: int | None  # the width of the margin's bands
    offers: Mapping[str, Offer]
    has_draws: bool

    def selections(self, market: str) -> Selections:
        """One of `MARKETS`."""
        forecast = self.forecast.for_market(market)
        match market:
            case "handicap":
                margins = forecast.margin_counts()
                return handicap(margins, self._handicap_lines(margins))
            case "total":
                return self._total(market, forecast.total_counts(), more=2)
            case "home_total" | "away_total":
                chances = forecast.score_grid().sum(axis=2 if market == "home_total" else 1)
                scores = Counts(np.arange(chances.shape[1]), chances)
                return self._total(market, scores, more=1)
            case "both_teams_to_score":
                return both_teams_to_score(forecast.score_grid())
            case "correct_score":
                return correct_score(forecast.score_grid(), is_low_scoring(forecast.known))
            case "margin":
                return margin_bands(forecast.margin_counts(), int(self.band or self.step))
            case _:
                return on_the_result(market, forecast.results(), self.has_draws)

    @cached_property
    def step(self) -> int:
        """A round number that suits the sport's scale: about a third of its margins' spread."""
        known = self.forecast.known
        if is_low_scoring(known):
            return 1
        if not known.played.any():
            return 6
        third = np.sqrt(np.mean(known.margin[known.played][-1000:] ** 2)) / 3
        return int(_ROUND_NUMBERS[np.abs(_ROUND_NUMBERS - third).argmin()])

    def _handicap_lines(self, margins: Counts) -> Floats:
        usual: Floats
        if is_low_scoring(self.forecast.known):
            evenest = np.round(4 * (margins.p @ margins.values)) / 4
            usual = -evenest[:, np.newaxis] + np.arange(-4, 5) / 4
        else:
            usual = -_around_the_median(margins, self.step / 2, 2)
        return self._with_the_offered("handicap", usual)

    def _total(self, market: str, counts: Counts, more: int) -> Selections:
        usual = _around_the_median(counts, self.step / 2, more)
        usual[usual < 0] = np.nan
        return over_or_under(counts, self._with_the_offered(market, usual))

    def _with_the_offered(self, market: str, usual: Floats) -> Floats:
        """`[match, line]`, rising: those asked for, or else the usual ones and the bookmaker's."""
        if asked := self.lines[market]:
            return np.tile(np.unique(asked), (len(usual), 1))
        if market in self.offers:
            offered = self.offers[market].line[:, np.newaxis]
            usual = np.hstack([np.where(usual == offered, np.nan, usual), offered])
        return np.sort(usual, axis=1)


def _around_the_median(counts: Counts, gap: float, more: int) -> Floats:
    """The half-point mark that splits each match's chances most evenly, and `more` on each side."""
    evenest = counts.values[np.abs(counts.p.cumsum(axis=1) - 0.5).argmin(axis=1)] + 0.5
    return np.asarray(evenest[:, np.newaxis] + np.ceil(gap) * np.arange(-more, more + 1))


def in_batches(forecast: Forecast, needs_scores: bool) -> Iterator[tuple[slice, Forecast]]:
    """The forecast in parts whose score grids fit in memory, each with its rows."""
    if not needs_scores or is_low_scoring(forecast.known):
        yield slice(None), forecast
        return
    for rows, _ in forecast.distribution.batches():
        yield rows, forecast.take(np.arange(len(forecast.fixtures))[rows])


def has_scores(forecast: Forecast) -> bool:
    """Whether the model forecasts the two scores, and not only the margin."""
    return forecast.distribution.take(slice(1)).scores() is not None
