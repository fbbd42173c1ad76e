"""Fair odds on matches and on a season's outcomes, beside or blended with bookmakers'."""

import logging
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
import polars as pl

from leaguecast.errors import LeaguecastError, suggest
from leaguecast.limits import MAX_LINES, MAX_SCORE
from leaguecast.markets import board
from leaguecast.markets.board import MARKETS, SCORE_MARKETS, Board, Selections
from leaguecast.matches.matches import Matches
from leaguecast.models.forecast import Forecast
from leaguecast.models.market import market_for, market_of, model_weights, pooled
from leaguecast.models.protocol import Fitted
from leaguecast.models.sport import is_low_scoring
from leaguecast.numeric.arrays import Floats
from leaguecast.odds import settlement
from leaguecast.odds.chances import DEFAULT_METHOD, fair_chances
from leaguecast.odds.offers import Offer, has_prices, prices_for

if TYPE_CHECKING:  # to price matches, there is no need to load the simulator
    from leaguecast.simulation.season import Season

_NEGLIGIBLE = 1e-9  # a selection with less chance than this is not listed
_TEAM_TOTALS = ["home_total", "away_total"]
_OTHER_NAMES = {
    "1x2": ["result"],
    "moneyline": ["head_to_head"],
    "dnb": ["draw_no_bet"],
    "btts": ["both_teams_to_score"],
    "team_total": _TEAM_TOTALS,
    "margin_band": ["margin"],
}
_LINES_OF = {"--line": ["handicap"], "--total": ["total"], "--team-total": _TEAM_TOTALS}
Numbers = float | Sequence[float]
OddsFormat = Literal["decimal", "fractional", "american"]
_TOLERANCE = 0.01  # how far a fraction may be from the profit that it stands for


def prices(
    forecast: Fitted | Forecast,
    markets: str | Sequence[str] = (),
    *,
    line: Numbers = (),
    total: Numbers = (),
    team_total: Numbers = (),
    band: int | None = None,
    odds_format: OddsFormat = "decimal",
    margin: str = DEFAULT_METHOD,
    odds_from: Matches | None = None,
) -> pl.DataFrame:
    """Fair odds for every market, beside the bookmakers' where the matches have them.

    Args:
        forecast: What `fit` gives, to price the next round; or any `Fitted.forecast`.
        markets: Any of `result, full_time_result, head_to_head, draw_no_bet, double_chance,
            handicap, total, home_total, away_total, both_teams_to_score, correct_score, margin`.
            By default, all that suit the sport and the model.
        line: Handicaps to add to the home side's score. By default, some around the evenest.
        total: Lines for the total of both scores.
        team_total: Lines for each side's own score.
        band: The width of the bands of the margin. By default it suits the sport.
        odds_format: `decimal`, `fractional` or `american`.
        margin: How to take the margin out of bookmakers' odds: `power`, `shin` or `proportional`.
        odds_from: Other matches in which to look up the bookmakers' odds, such as those from before
            a cut-off hid them.

    Returns:
        A row for each selection: `date, home, away, market, line, selection, p_win, p_push,
        fair_odds, overtime`. `p_win` and `p_push` are the shares of a stake that can be expected to
        win and to be returned, and `overtime` says whether overtime counts. Where there are
        bookmakers' prices it adds `odds`; `p_market`, their chance without the margin or any push;
        and `edge`, the expected profit on a stake of one.

    Examples:
        >>> import leaguecast as lc
        >>> model = lc.fit(lc.invent("epl", [2024, 2025], unplayed=0.5).matches)
        >>> table = lc.prices(model.forecast("Arsenal", "Chelsea"), "handicap", line=-0.25)
        >>> table.select("selection", "line").rows()
        [('home', -0.25), ('away', 0.25)]
        >>> round((1 / table["fair_odds"]).sum(), 6)  # fair odds have no margin
        1.0
    """
    if isinstance(forecast, Fitted):
        forecast = forecast.forecast()
    if not isinstance(forecast, Forecast):
        raise LeaguecastError("Pass what fit(matches) gives, or one of its forecasts.")
    given = {"handicap": line, "total": total, "home_total": team_total, "away_total": team_total}
    lines = {market: _checked_lines(numbers) for market, numbers in given.items()}
    if band is not None and (not 1 <= band <= MAX_SCORE or band % 1):
        raise LeaguecastError(f"A margin's bands cannot be {band} wide. Give a whole number.")
    wants_totals = bool(lines["total"] or lines["home_total"])
    chosen = markets_named(markets, forecast) or _usual_markets(forecast, wants_totals)
    _check_lines_are_used(lines, chosen)
    priced = prices_for(forecast.fixtures.frame, (odds_from or forecast.known).frame)
    offers = board.offers_for(forecast, priced) if has_prices(priced) else {}
    frames = []
    for rows, part in board.in_batches(forecast, not set(chosen).isdisjoint(SCORE_MARKETS)):
        own = {market: Offer(odds[rows], line[rows]) for market, (odds, line) in offers.items()}
        batch = Board(part, lines, band, own, forecast.has_draws)
        listed = pl.concat(_rows(batch, market, margin) for market in chosen)
        listed = listed.sort("match", maintain_order=True)  # and then by market and line
        fixtures = part.fixtures.frame.select("date", "home", "away")
        frames.append(fixtures[listed["match"]].hstack(listed.drop("match")))
    table = pl.concat(frames)
    odds = [name for name in ("fair_odds", "odds") if name in table.columns]
    return table.with_columns(written_as(table[name], odds_format) for name in odds)


def markets_named(names: str | Sequence[str], forecast: Forecast) -> list[str]:
    """The markets that a user means, however their names are spaced, in the usual order."""
    meant = set()
    for name in [names] if isinstance(names, str) else names:
        key = "_".join(name.lower().replace("-", " ").split())
        key = key if key in _OTHER_NAMES else key.removesuffix("s")
        if key not in MARKETS and key not in _OTHER_NAMES:
            raise LeaguecastError(f"There is no market '{name}'.{suggest(name, MARKETS)}")
        meant.update(_OTHER_NAMES.get(key, [key]))
    if "head_to_head" in meant:  # where a draw is no dead heat, that bet has another name
        meant = meant - {"head_to_head"} | {board.two_price_market(forecast)}
    return [market for market in MARKETS if market in meant]


def _checked_lines(given: Numbers) -> list[float]:
    numbers: list[float] = np.atleast_1d(np.asarray(given, float)).tolist()
    if len(numbers) > MAX_LINES:
        raise LeaguecastError(f"Ask for at most {MAX_LINES} lines in a market at a time.")
    for number in numbers:
        if not abs(number) <= MAX_SCORE or number % 0.25:
            raise LeaguecastError(
                f"{number:g} is no line. Give a whole number of quarters, such as -1.5 or 2.25."
            )
    return numbers


def _check_lines_are_used(lines: dict[str, list[float]], markets: Sequence[str]) -> None:
    for option, served in _LINES_OF.items():
        if lines[served[0]] and set(served).isdisjoint(markets):
            raise LeaguecastError(
                f"{option} is for the market {' or '.join(served)}, which you did not ask for. "
                "A handicap takes --line, a total --total, and a team's total --team-total."
            )


def _usual_markets(forecast: Forecast, wants_totals: bool) -> list[str]:
    """The markets that mean something in this sport, and that the model can price."""
    unwanted = {"head_to_head"} - {board.two_price_market(forecast)}
    if not forecast.settled.any():
        unwanted.add("full_time_result")
    if not forecast.has_draws:
        unwanted |= {"draw_no_bet", "double_chance"}
    if not is_low_scoring(forecast.known):
        unwanted.add("both_teams_to_score")
    if not board.has_scores(forecast) and not wants_totals:
        unwanted.update(SCORE_MARKETS)
        logging.getLogger("leaguecast").info(
            "This model forecasts margins, so totals and scores are not priced."
        )
    return [market for market in MARKETS if market not in unwanted]


def _rows(batch: Board, market: str, method: str) -> pl.DataFrame:
    own = batch.selections(market)
    kept = own.win > _NEGLIGIBLE

    def listed(values: Any) -> Any:
        """A `[match, selection]` array as a column."""
        return np.broadcast_to(values, kept.shape)[kept]

    match, p_win, p_push = kept.nonzero()[0], listed(own.win), listed(own.push)
    columns = {
        "match": match,
        "market": market,
        "line": listed(own.line),
        "selection": pl.Series(own.names).gather(listed(own.name)),
        "p_win": p_win,
        "p_push": p_push,
        "fair_odds": settlement.fair_odds(p_win, p_push),
        "overtime": batch.forecast.for_market(market).settled[match] > 0,
    }
    if batch.offers:
        odds, chances = map(listed, _offered(batch.offers, market, own, method))
        edge = settlement.profit(p_win, p_push, odds)
        columns |= {"odds": odds, "p_market": chances, "edge": edge}
    return pl.DataFrame(columns, nan_to_null=True)


def _offered(
    offers: Mapping[str, Offer], market: str, selections: Selections, method: str
) -> tuple[Floats, Floats]:
    """Each selection's odds with the bookmaker, and their chance without the margin."""
    if market not in offers:
        return np.full(1, np.nan), np.full(1, np.nan)
    odds, line = offers[market]
    chances = fair_chances(odds, method)
    if market not in ("handicap", "total"):
        return odds, chances
    # Each line has two selections, and the first shows it as the bookmaker does.
    is_offered = selections.line[:, ::2].repeat(2, axis=1) == line[:, np.newaxis]
    odds, chances = odds[:, selections.name], chances[:, selections.name]
    return np.where(is_offered, odds, np.nan), np.where(is_offered, chances, np.nan)


def blend(
    fitted: Fitted,
    forecast: Forecast | None = None,
    *,
    margin: str = DEFAULT_METHOD,
    odds_from: Matches | None = None,
) -> pl.DataFrame:
    """Tip matches by a blend of the model and the bookmakers' odds.

    Args:
        fitted: What `fit` gives. Its matches need odds for the fixtures, and for earlier seasons
            if the model is to have any weight.
        forecast: Any `fitted.forecast`. By default, the next round.
        margin: How to take the margin out of odds: `power`, `shin` or `proportional`.
        odds_from: Other matches in which to look up the fixtures' odds, as in `prices`.

    Returns:
        `date, season, round, home, away, venue, p_home, p_draw, p_away, model_weight, tip`. A match
        with no odds has the model's own chances, and a weight of 1.

    Examples:
        With no earlier odds to judge the model by, the blend is the market:

        >>> import leaguecast as lc
        >>> frame = lc.invent("afl", [2025], unplayed=0.5).matches.frame
        >>> frame = frame.with_columns(home_odds=1.9, away_odds=1.9)
        >>> tips = lc.blend(lc.fit(lc.read_matches(frame, league="afl")))
        >>> tips["model_weight"][0], round(tips["p_home"][0] - tips["p_away"][0], 6)
        (0.0, 0.0)
    """
    forecast, known = forecast or fitted.blended(False).forecast(), fitted.matches
    fixtures, market = forecast.fixtures, market_for(forecast, (odds_from or known).frame, margin)
    unpriced = np.isnan(market[:, 0])
    if unpriced.all():
        raise LeaguecastError(
            "None of these matches has odds to blend with. Add home_odds and away_odds to the "
            "fixtures, and draw_odds where draws are common."
        )
    weights = model_weights(fitted.model, known, market_of(known, margin), fixtures.season)
    own, weight = forecast.results(), weights[fixtures.season]
    chances = pooled(own, market, weight)
    chances[unpriced], weight[unpriced] = own[unpriced], 1
    table = fixtures.frame.select("date", "season", "round", "home", "away", "venue")
    table = table.hstack(pl.DataFrame(chances, ["p_home", "p_draw", "p_away"], orient="row"))
    tip = pl.when(pl.col("p_home") >= pl.col("p_away")).then("home").otherwise("away")
    return table.with_columns(model_weight=pl.Series(weight), tip=tip)


def outrights(season: "Season", odds_format: OddsFormat = "decimal") -> pl.DataFrame:
    """Fair odds on each team's outcomes, such as the title and relegation.

    Args:
        season: What `simulate` gives.
        odds_format: `decimal`, `fractional` or `american`.

    Returns:
        `team, outcome, probability, fair_odds`. The odds are null where no run gave the outcome,
        or every run did.

    Examples:
        >>> import leaguecast as lc
        >>> model = lc.fit(lc.invent("afl", [2024, 2025], unplayed=0.5).matches)
        >>> odds = lc.outrights(lc.simulate(model, runs=1000)).filter(outcome="champion")
        >>> round((1 / odds["fair_odds"]).sum(), 6)
        1.0
    """
    chances = season.outcomes.unpivot(
        list(season.labels), index="team", variable_name="outcome", value_name="probability"
    )
    decimal = settlement.fair_odds(chances["probability"].to_numpy(), push=np.zeros(1))
    odds = pl.Series("fair_odds", decimal, nan_to_null=True)
    return chances.with_columns(written_as(odds.set(odds <= 1, None), odds_format))


def written_as(odds: pl.Series, odds_format: str) -> pl.Series:
    """Decimal odds in a format. Fractions are text, and the others are numbers.

    A certainty, at odds of 1, has no fractional or American form, and is null.

    Examples:
        >>> odds = pl.Series([2.5, 1.25, 1.91])
        >>> written_as(odds, "fractional").to_list()
        ['3/2', '1/4', '10/11']
        >>> written_as(odds, "american").round().to_list()
        [150.0, -400.0, -110.0]
    """
    known = get_args(OddsFormat)
    if odds_format not in known:
        raise LeaguecastError(f"Odds cannot be '{odds_format}'.{suggest(odds_format, known)}")
    if odds_format == "decimal":
        return odds
    gain = (odds - 1).set(odds < 1 + 1e-12, None)  # on a stake of one
    if odds_format == "american":
        return (100 * gain).zip_with(gain >= 1, -100 / gain)
    return _fractions(gain).alias(odds.name)


def _fractions(gain: pl.Series) -> pl.Series:
    """The simplest fraction that is near enough to each gain."""
    ratio = gain.zip_with(gain >= 1, 1 / gain).fill_null(1).to_numpy().clip(max=1e15)
    smaller = np.ones(len(ratio), int)
    unsettled = np.arange(len(ratio))
    while len(unsettled):
        larger = ratio[unsettled] * smaller[unsettled]
        unsettled = unsettled[np.abs(np.rint(larger) - larger) > _TOLERANCE * larger]
        smaller[unsettled] += 1
    terms = pl.DataFrame({"larger": np.rint(ratio * smaller).astype(int), "smaller": smaller})
    against, on = pl.format("{}/{}", "larger", "smaller"), pl.format("{}/{}", "smaller", "larger")
    return terms.select(pl.when(gain >= 1).then(against).when(gain < 1).then(on)).to_series()
