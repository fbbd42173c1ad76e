"""Betting backtests: what backing a model's edges at bookmakers' prices would have returned."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import polars as pl

from leaguecast.base.notebook import as_html
from leaguecast.errors import LeaguecastError
from leaguecast.evaluation import selection
from leaguecast.evaluation.scores import Z
from leaguecast.evaluation.selection import SeasonsLike, name_seasons
from leaguecast.markets import board
from leaguecast.markets.board import Selections
from leaguecast.markets.prices import markets_named
from leaguecast.matches.matches import Matches
from leaguecast.models.distributions import Counts, Distribution
from leaguecast.models.features import by_day, runs_of_equals, sides_of
from leaguecast.models.forecast import Forecast
from leaguecast.models.judging import actual_scores
from leaguecast.models.parameters import ParamsLike
from leaguecast.models.protocol import Model, refitted
from leaguecast.models.registry import DEFAULT, ModelLike, make_model
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.odds import settlement
from leaguecast.odds.chances import DEFAULT_METHOD, fair_chances
from leaguecast.odds.offers import EARLY, Offer, has_prices, mostly_has_early_prices

ALL = "all"
_ON_THE_WINNER = ("result", "full_time_result", "head_to_head", "draw_no_bet")
_BANKROLL = 100.0
_FEW_BETS = 30  # under which the interval says little


@dataclass(frozen=True, eq=False, repr=False)
class BettingRecord:
    """The bets that a model would have made, and how they did. `backtest_bets` gives one.

    Attributes:
        bets: A row for each bet: `date, season, placed, home, away, market, line, selection,
            p_win, p_push, odds, edge, closing_value, stake, profit`. `placed` is the day from whose
            morning the forecast was made. `closing_value` is the bet's edge by the closing odds
            without their margin, where they are known for the same line.
        title: The league, the seasons, the model and the staking, in words.
        notes: Which prices were taken, and what else to bear in mind.

    Examples:
        >>> import leaguecast as lc
        >>> frame = lc.invent("afl").matches.frame.with_columns(home_odds=1.9, away_odds=1.9)
        >>> record = lc.backtest_bets(lc.read_matches(frame, league="afl"), "vsrs")
        >>> record.summary["market"].to_list()
        ['head_to_head', 'all']
    """

    bets: pl.DataFrame
    title: str
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return "\n".join([self.title, str(self.summary), self.verdict, *self.notes])

    def _repr_html_(self) -> str:
        return as_html(self.title, self.summary, notes=[self.verdict, *self.notes])

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row for each market, and one for `all`.

        The columns are `market, bets, staked, profit, return, low, high, expected,
        worst_drawdown, closing_value`. `return` is the profit over what was staked, and `low` to
        `high` is its 95% interval. `expected` is the return that the model looked for.
        """
        by_market = self.bets.sort(pl.col("market").cast(pl.Enum(board.MARKETS)), "date")
        everything = self.bets.with_columns(market=pl.lit(ALL))
        return _summarise(pl.concat([by_market, everything]), "market")

    @cached_property
    def by_season(self) -> pl.DataFrame:
        """`season`, then the columns of `summary` for all markets together."""
        return _summarise(self.bets, "season")

    @cached_property
    def by_date(self) -> pl.DataFrame:
        """`date, profit, expected, luck`, each added up to the end of a day with bets.

        `expected` is the profit that the model looked for. With no edge at all, the profit would be
        within `luck` of zero 95% of the time.
        """
        days = self.bets.group_by("date", maintain_order=True).agg(
            pl.col("profit").sum(),
            expected=(pl.col("edge") * pl.col("stake")).sum(),
            luck=_variance_with_no_edge().sum(),
        )
        running = days.with_columns(pl.exclude("date").cum_sum())
        return running.with_columns(luck=Z * pl.col("luck").sqrt())

    @property
    def verdict(self) -> str:
        """Whether the profit or loss is more than luck would explain, in words."""
        if self.bets.is_empty():
            return "The model found no bet with enough of an edge."
        whole = self.summary.row(-1, named=True)
        kind = "profit" if whole["profit"] > 0 else "loss"
        outcome = f"The {kind} of {abs(whole['return']):.1%} on {whole['bets']:,} bets"
        if whole["bets"] < _FEW_BETS:
            return f"{outcome} is within luck: so few bets say nothing of the model."
        if whole["low"] <= 0 <= whole["high"]:
            return f"{outcome} is within luck: a bettor with no edge could well have had the same."
        if kind == "loss":
            return f"{outcome} is more than bad luck would explain."
        return (
            f"{outcome} is more than luck would usually explain, unless this is the best of many "
            "settings that you tried. Check that these prices could really have been taken."
        )


def _variance_with_no_edge() -> pl.Expr:
    """Of each bet's profit, if its odds were fair."""
    return pl.col("stake") ** 2 * (pl.col("odds") - 1) * (1 - pl.col("p_push"))


def _summarise(bets: pl.DataFrame, by: str) -> pl.DataFrame:
    """Bets on one match rise and fall together, so a match is one observation in the interval.

    A run of losing long shots has too little spread, so the variance is never taken to be less than
    that of fair bets.
    """
    stake, profit, value = pl.col("stake"), pl.col("profit"), pl.col("closing_value")
    matches = bets.group_by(by, "date", "home", "away", maintain_order=True).agg(
        stake.sum(), profit.sum(), fair_variance=_variance_with_no_edge().sum()
    )
    mean = profit.sum() / stake.sum()
    seen_variance = ((profit - mean * stake) ** 2).sum()
    variance = pl.max_horizontal(seen_variance, pl.col("fair_variance").sum())
    running = profit.cum_sum().filter(pl.col("date").is_last_distinct())
    spread = matches.group_by(by).agg(
        low=mean - Z * variance.sqrt() / stake.sum(),
        high=mean + Z * variance.sqrt() / stake.sum(),
        worst_drawdown=(running.cum_max().clip(lower_bound=0) - running).max(),
    )
    totals = bets.group_by(by, maintain_order=True).agg(
        pl.len().alias("bets"),
        stake.sum().alias("staked"),
        profit.sum(),
        mean.alias("return"),
        expected=(pl.col("edge") * stake).sum() / stake.sum(),
        closing_value=value.mean(),
    )
    order = ["bets", "staked", "profit", "return", "low", "high", "expected", "worst_drawdown"]
    return totals.join(spread, by, maintain_order="left").select(by, *order, "closing_value")


def backtest_bets(
    matches: Matches,
    model: ModelLike = DEFAULT,
    seasons: SeasonsLike = None,
    *,
    params: ParamsLike | None = None,
    markets: str | Sequence[str] = (),
    min_edge: float = 0.0,
    kelly: float | None = None,
    closing: bool = False,
    margin: str = DEFAULT_METHOD,
) -> BettingRecord:
    """Back a model's best edge in each market of each past match, at the prices in the file.

    Args:
        matches: What `read_matches` gives, with bookmakers' odds.
        model: A model's name, or the model itself.
        seasons: The seasons to bet in, by label or first year. By default, all but the first.
        params: Parameter values, or a file of them.
        markets: Markets as `prices` names them. `result` takes any on who wins. By default, all
            that have prices.
        min_edge: Bet only where the expected profit on a stake of one is more than this.
        kelly: Stake this fraction of the Kelly stake, from a bankroll of 100. By default every
            stake is 1.
        closing: Bet at the latest prices, even where the file has early ones.
        margin: How to take the margin out of closing odds: `power`, `shin` or `proportional`.

    Returns:
        Every bet, with the return and whether it is within luck.

    Examples:
        A bookmaker who offers the same odds on every side is easy to beat:

        >>> import leaguecast as lc
        >>> frame = lc.invent("afl").matches.frame.with_columns(home_odds=1.9, away_odds=1.9)
        >>> record = lc.backtest_bets(lc.read_matches(frame, league="afl"), "vsrs", min_edge=0.05)
        >>> record.verdict
        'The profit of ... is more than luck would usually explain, ...'
    """
    if not 0 <= min_edge < 1:
        raise LeaguecastError(
            f"Give the least edge as a share under 1, such as 0.05, not {min_edge}."
        )
    if kelly is not None and not 0 < kelly <= 1:
        raise LeaguecastError(f"Give a fraction of Kelly up to 1, such as 0.25, not {kelly}.")
    chosen, made = selection.choose_seasons(matches, seasons), make_model(model, params)
    matches = matches.take(matches.season <= max(chosen))
    rows = np.flatnonzero(selection.choose_rows(matches, chosen, None) & made.covers(matches))
    priced = [each for each in chosen if has_prices(matches.frame.filter(matches.season == each))]
    rows = rows[np.isin(matches.season[rows], priced)]
    frame = matches.frame[rows]
    if not has_prices(frame):
        raise LeaguecastError(
            f"No match of {name_seasons(matches, chosen)} has odds to bet at. Add home_odds and "
            "away_odds, and draw_odds where draws are common."
        )
    prefix = EARLY if mostly_has_early_prices(frame) and not closing else ""
    days_ahead = bool(prefix) or _has_prematch_odds(frame)
    # A file of forecasts finds its matches by date, and was made when it was made.
    if days_ahead and not made.from_file:
        placed, distribution = _forecast_on_pricing_days(made, matches, rows)
    else:
        placed, distribution = frame["date"], made.walk(matches, rows)
    forecast = Forecast(matches.take(rows), distribution, matches)
    offers, notes = _offers_to_bet_at(forecast, _wanted(markets, forecast), prefix)
    bets = _best_bets(forecast, placed, offers, bool(prefix), margin)
    bets = bets.filter(pl.col("edge") > min_edge + 1e-9)  # rounding is no edge

    staking = "level stakes of 1" if kelly is None else f"{kelly:g} Kelly from a bankroll of 100"
    title = f"{matches.league.name} {name_seasons(matches, chosen)}: {made.name}, {staking}"
    notes += [_TIMING[bool(prefix), days_ahead]]
    notes += selection.hindsight_notes({made.name: made}, matches, matches.season[rows])
    bets = with_stakes(bets, kelly)
    if kelly is not None:
        notes.insert(0, f"The bankroll ended at {_BANKROLL + float(bets['profit'].sum()):z,.2f}.")
    return BettingRecord(bets, title, tuple(notes))


_FROM_PRICING_DAYS = "forecast from what was known on the Tuesday or Friday before each match."
_TIMING: Mapping[tuple[bool, bool], str] = {  # by whether prices are early, and days ahead
    (True, True): f"Bets are at the early prices, {_FROM_PRICING_DAYS}",
    (False, True): f"Some prices are from days before the match, so bets are {_FROM_PRICING_DAYS}",
    (False, False): (
        "Bets are at the file's latest prices, which are taken to be on offer on the day of the "
        "match. There is no later price to measure their value by."
    ),
}


def _wanted(markets: str | Sequence[str], forecast: Forecast) -> list[str]:
    wanted = markets_named(markets, forecast)
    for market in wanted:
        if market not in (*_ON_THE_WINNER, "handicap", "total"):
            raise LeaguecastError(f"Files have no {market} odds. Bet on result, handicap or total.")
    return [*wanted, *_ON_THE_WINNER] if "result" in wanted else wanted


def _has_prematch_odds(frame: pl.DataFrame) -> bool:
    """Whether `odds_source` says that some of the latest prices are not closing ones."""
    return "odds_source" in frame.columns and frame["odds_source"].str.ends_with("prematch").any()


def _forecast_on_pricing_days(
    model: Model, matches: Matches, rows: Ints
) -> tuple[pl.Series, Distribution]:
    """The Tuesday or Friday on which each row's early prices were taken, and its forecast then.

    Moving every match back to that day lets a model walk in one pass. But that would part matches
    from their team sheets, and hide those played back to back, so such leagues are refitted.
    """
    weekday = pl.col("date").dt.weekday()  # Monday is 1
    since_tuesday, since_friday = (weekday + 5) % 7, (weekday + 2) % 7
    pricing_day = pl.col("date") - pl.duration(days=pl.min_horizontal(since_tuesday, since_friday))
    moved = matches.with_rows(matches.frame.with_columns(date=pricing_day))
    placed, team_days = moved.frame["date"][rows], by_day(sides_of(matches), matches.day)
    if matches.lineups or np.isin(team_days + 1, team_days).any():
        return placed, refitted(model, matches.take(rows), placed, partial(_known_early, matches))
    return placed, model.walk(moved, rows)


def _known_early(matches: Matches, date: dt.date) -> Matches:
    """What was known on a morning, less that day's team sheets, which come later, and news."""
    known, yesterday = matches.before(date), date - dt.timedelta(days=1)
    return replace(known, lineups=known.lineups and known.lineups.through(yesterday))


def _offers_to_bet_at(
    forecast: Forecast, wanted: Sequence[str], prefix: str
) -> tuple[dict[str, Offer], list[str]]:
    """The prices of the markets wanted, or else of all that the model can price; and notes."""
    offers, notes = {}, []
    for market, (odds, line) in board.offers_for(forecast, forecast.fixtures.frame, prefix).items():
        if wanted and market not in wanted:
            continue
        if market == "total" and not wanted and not board.has_scores(forecast):
            notes.append("This model forecasts margins, so it makes no bets on totals.")
            continue
        unknown = _cannot_be_settled(forecast, market) & ~np.isnan(odds[:, 0])
        if unknown.any():
            notes.append(
                f"The {market} odds of {unknown.sum():,} matches are left out: they are settled at "
                "full time, and their seasons mark no overtime. Add an overtime column."
            )
        if not np.isnan(odds[~unknown]).all():
            offers[market] = Offer(np.where(unknown[:, np.newaxis], np.nan, odds), line)
    if not offers:
        raise LeaguecastError(
            f"These matches have no usable {' or '.join(wanted[:1] or ['result'])} odds to bet at. "
            + (" ".join(notes) or "Choose another market, or other seasons.")
        )
    return offers, notes


def _cannot_be_settled(forecast: Forecast, market: str) -> Bools:
    """The matches whose score at full time this market needs, and the file does not show."""
    played = forecast.fixtures
    is_shown = played.overtime | ~np.isnan(played.column("home_score_90"))
    is_hidden = (forecast.settled > 0) & ~np.isin(played.season, played.season[is_shown])
    return is_hidden & (not forecast.for_market(market).counts_overtime)


def _best_bets(
    forecast: Forecast, placed: pl.Series, offers: dict[str, Offer], are_early: bool, method: str
) -> pl.DataFrame:
    """The best edge in each market of each match. `method` takes the margin out of closing odds."""
    closing = board.offers_for(forecast, forecast.fixtures.frame) if are_early else {}
    frames, seasons = [], forecast.fixtures.season
    for market, (odds, line) in offers.items():
        value = _closing_value(offers[market], closing.get(market), seasons, method)
        for rows, part in board.in_batches(forecast.for_market(market), market == "total"):
            best = _best_in_market(part, market, Offer(odds[rows], line[rows]), value[rows])
            frames.append(best.insert_column(2, placed[rows].alias("placed")))
    return pl.concat(frames).sort("date", "home", "away", maintain_order=True)


def _selections(market: str, counts: Counts, offer: Offer) -> Selections:
    """The selections on offer. `counts` is of the total in that market, and else of the margin."""
    if market == "total":
        return board.over_or_under(counts, offer.line[:, np.newaxis])
    if market == "handicap":
        return board.handicap(counts, offer.line[:, np.newaxis])
    chances = np.hstack(settlement.expected_settlement(*counts, np.zeros((len(counts.p), 1))))
    return board.on_the_result(market, chances, offer.has_draw_price)


def _what_happened(played: Matches, market: str, full_time: bool) -> Counts:
    """Each match's real total or margin, as a number that had all the chance."""
    home, away = actual_scores(played, full_time)
    numbers = home + away if market == "total" else home - away
    values = np.arange(int(numbers.min()), int(numbers.max()) + 1)
    return Counts(values, (numbers[:, np.newaxis] == values).astype(float))


def _best_in_market(forecast: Forecast, market: str, offer: Offer, value: Floats) -> pl.DataFrame:
    """Each match's selection with the most edge, and what a stake of one on it `gained`."""
    counts = forecast.total_counts() if market == "total" else forecast.margin_counts()
    priced = _selections(market, counts, offer)
    full_time = offer.has_draw_price or not forecast.counts_overtime
    settled = _selections(market, _what_happened(forecast.fixtures, market, full_time), offer)
    edge = settlement.profit(priced.win, priced.push, offer.odds)
    best = np.nan_to_num(edge, nan=-np.inf).argmax(axis=1)
    figures = {
        "line": priced.line,
        "p_win": priced.win,
        "p_push": priced.push,
        "odds": offer.odds,
        "edge": edge,
        "closing_value": value * (1 - priced.push),
        "gained": settlement.profit(settled.win, settled.push, offer.odds),
    }
    matches = np.arange(len(best))
    picked = {name: np.broadcast_to(a, edge.shape)[matches, best] for name, a in figures.items()}
    bets = forecast.fixtures.frame.select("date", "season", "home", "away", market=pl.lit(market))
    names = pl.Series("selection", priced.names).gather(best)
    return bets.hstack(pl.DataFrame(picked, nan_to_null=True).insert_column(1, names))


def _closing_value(taken: Offer, closing: Offer | None, season: Ints, method: str) -> Floats:
    """`[match, selection]`: each price's edge, if it is not pushed, by the closing odds.

    It is NaN where the line has moved. A season whose prices never move has no closing ones.
    """
    if closing is None:
        return np.full(taken.odds.shape, np.nan)
    value = taken.odds * fair_chances(closing.odds, method) - 1
    has_moved = (np.abs(taken.odds - closing.odds) > 0).any(axis=1)
    line_has_moved = np.abs(taken.line - closing.line) > 0
    value[line_has_moved | ~np.isin(season, season[has_moved])] = np.nan
    return np.asarray(value)


def with_stakes(bets: pl.DataFrame, kelly: float | None) -> pl.DataFrame:
    """The bets with their `stake` and `profit`, in place of what a stake of one `gained`."""
    stake = np.ones(len(bets)) if kelly is None else _kelly_stakes(bets, kelly)
    staked = bets.with_columns(stake=pl.Series(stake), profit=pl.Series(stake) * pl.col("gained"))
    return staked.drop("gained").filter(pl.col("stake") > 0)


def _kelly_stakes(bets: pl.DataFrame, fraction: float) -> Floats:
    """A fraction of the stake by which a bankroll would grow fastest (Kelly, 1956).

    A day's bets are all placed before any is settled, and together stake no more than the bankroll.
    """
    edge, odds, push, gained = bets.select("edge", "odds", "p_push", "gained").to_numpy().T
    shares = fraction * edge / ((odds - 1) * (1 - push))
    days = bets["placed"].to_physical().to_numpy()
    stakes, bankroll = np.zeros(len(bets)), _BANKROLL
    for rows in runs_of_equals(days):
        stakes[rows] = bankroll * shares[rows] / max(shares[rows].sum(), 1)
        bankroll = max(bankroll + stakes[rows] @ gained[rows], 0)
    return stakes
