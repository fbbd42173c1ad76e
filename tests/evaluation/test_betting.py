import datetime as dt
import json
from xml.etree import ElementTree

import invented_sheets
import numpy as np
import polars as pl
import pytest
from priced_leagues import changed, priced_league
from scipy import optimize

import leaguecast as lc
from leaguecast.evaluation.betting import with_stakes

PRICES = pl.col("^.*_(odds|line)$")


@pytest.fixture(scope="module")
def league():
    return priced_league()


@pytest.fixture(scope="module")
def record(league):
    return lc.backtest_bets(league, "dixon-coles", 2024)


def test_betting_at_fair_odds_returns_nothing_within_the_interval():
    wholes = []
    for seed in range(30):
        record = lc.backtest_bets(priced_league(seed, range(2021, 2025)))
        wholes.append(record.summary.filter(market="all"))
        assert ("within luck" in record.verdict) == (
            wholes[-1]["low"][0] < 0 < wholes[-1]["high"][0]
        )
    whole = pl.concat(wholes)
    assert ((whole["low"] < 0) & (whole["high"] > 0)).sum() >= 26
    errors = (whole["high"] - whole["return"]) / 1.96
    assert abs(whole["return"].mean()) < 3 * errors.mean() / 30**0.5
    assert whole["return"].std() == pytest.approx(errors.mean(), rel=0.35)


@pytest.mark.filterwarnings("ignore:.*more than 1")
def test_a_bookmaker_who_guesses_is_beaten():
    record = lc.backtest_bets(priced_league(noise=0.8, book=1.03), "vsrs", min_edge=0.05)
    assert "profit" in record.verdict and "more than luck" in record.verdict
    assert (record.bets["edge"] > 0.05).all() and "total" not in record.bets["market"]


def test_each_bet_is_settled_by_its_score(league, record):
    bets = record.bets.join(league.frame, ["date", "home", "away"])
    assert set(bets["market"]) == {"result", "handicap", "total"}
    assert not bets.select("date", "home", "market").is_duplicated().any()
    for bet in bets.rows(named=True):
        lead, goals = bet["home_score"] - bet["away_score"], bet["home_score"] + bet["away_score"]
        ahead = {
            "home": lead,
            "away": -lead,
            "draw": lead == 0,
            "over": goals - 3,
            "under": 3 - goals,
        }
        ahead = ahead[bet["selection"]]
        expected = bet["odds"] - 1 if ahead > 0 else -1
        if bet["market"] == "total" and ahead == 0:
            expected = 0
        if bet["market"] == "handicap" and ahead == 0:
            expected = (bet["odds"] - 1) / 2 if bet["line"] > 0 else -0.5
        assert bet["profit"] == pytest.approx(expected), bet


def test_the_worst_drawdown_is_the_deepest_fall_from_a_peak(record):
    running = [0, *record.by_date["profit"]]
    falls = [peak - later for day, peak in enumerate(running) for later in running[day:]]
    assert record.summary["worst_drawdown"][-1] == pytest.approx(max(falls))
    assert running[-1] == pytest.approx(record.summary["profit"][-1])


def test_kelly_stakes_grow_a_bankroll_fastest_and_never_exceed_it():
    win, push, odds = 0.5, 0.2, 2.1

    def shrinkage(share):
        return -(win * np.log(1 + share * (odds - 1)) + (1 - win - push) * np.log(1 - share))

    best = optimize.minimize_scalar(shrinkage, bounds=(0, 0.99), method="bounded").x
    days = [dt.date(2025, 1, day) for day in (1, 2, 2, 2, 2, 2, 3)]
    bet = {"edge": win * odds + push - 1, "odds": odds, "p_push": push, "gained": -1.0}
    bets = pl.DataFrame({"placed": days, **bet})
    assert with_stakes(bets, 0.5)["stake"][0] == pytest.approx(50 * best, rel=1e-3)
    assert with_stakes(bets, 1)["profit"].sum() == pytest.approx(-100)


def test_early_prices_are_bet_on_what_was_known_when_they_were_taken(league):
    """Results from a Friday on cannot move a bet on that weekend's or Monday's matches."""
    league = changed(league, PRICES.name.prefix("early_"))
    bets = lc.backtest_bets(league, "vsrs", 2024).bets
    assert set(bets["placed"].dt.weekday()) <= {2, 5}
    friday = bets.filter(pl.col("date") > pl.col("placed"))["placed"][20]
    scores = pl.col("home_score", "away_score")
    altered = changed(
        league, pl.when(pl.col("date") < friday).then(scores).otherwise(0).name.keep()
    )
    others = lc.backtest_bets(altered, "vsrs", 2024).bets
    for as_late_as, same in [(friday, True), (friday + dt.timedelta(days=7), False)]:
        first, second = (each.filter(pl.col("placed") <= as_late_as) for each in (bets, others))
        assert (first["p_win"].to_list() == pytest.approx(second["p_win"].to_list())) is same


def assert_bets_are_the_forecasts_of_their_days(results, sheets, season):
    """Each as a bettor would have made it, from files that stop on the day before."""
    priced = results.with_columns(early_home_odds=1.99, early_away_odds=1.99)
    bets = lc.backtest_bets(lc.read_matches(priced, lineups=sheets), seasons=season).bets
    assert len(bets) > 20
    for bet in bets.gather_every(len(bets) // 6).to_dicts():
        earlier = None if sheets is None else sheets.filter(pl.col("date") < bet["placed"])
        fitted = lc.fit(lc.read_matches(priced, lineups=earlier), as_of=bet["placed"])
        tip = fitted.predict(all=True).filter(date=bet["date"], home=bet["home"])
        own = tip[f"p_{bet['selection']}"].item() + tip["p_draw"].item() / 2
        assert bet["p_win"] + bet["p_push"] / 2 == pytest.approx(own, abs=1e-6)


@pytest.mark.filterwarnings("ignore:.*declares no format")
@pytest.mark.parametrize("days_earlier", [0, 1], ids=["on Saturdays", "on the pricing day"])
def test_early_bets_learn_from_earlier_team_sheets_alone(days_earlier):
    made, moved = invented_sheets.league(unplayed_rounds=0), pl.col("date")
    moved -= pl.duration(days=moved.dt.weekday() - 6 + days_earlier)
    results, sheets = (frame.with_columns(moved) for frame in (made.matches, made.sheets))
    assert_bets_are_the_forecasts_of_their_days(results, sheets, 2025)


@pytest.mark.filterwarnings("ignore:.*declares no format")
def test_early_bets_know_who_plays_back_to_back():
    frame = lc.invent("nba", [2023, 2024]).matches.frame
    results = frame.select("date", "home", "away", "home_score", "away_score")
    days = pl.Series(np.random.default_rng(0).integers(0, 3, len(results)))  # rounds: 3 apart
    results = results.with_columns(pl.col("date") + pl.duration(days=days))
    assert_bets_are_the_forecasts_of_their_days(results, None, 2024)


def test_closing_value_is_the_edge_by_the_closing_odds(league):
    early = [
        (pl.col("^.*_odds$") * 1.04).name.prefix("early_"),
        pl.col("^.*_line$").name.prefix("early_"),
    ]
    moved = changed(changed(league, *early), total_line=2.5)
    bets = lc.backtest_bets(moved, seasons=2024).bets
    assert bets.filter(market="result")["closing_value"].to_numpy() == pytest.approx(0.04)
    assert bets.filter(market="total")["closing_value"].is_null().all()
    assert lc.backtest_bets(moved, seasons=2024, closing=True).bets["closing_value"].count() == 0
    never_moved = changed(league, PRICES.name.prefix("early_"))
    assert lc.backtest_bets(never_moved, seasons=2024).bets["closing_value"].count() == 0


def test_the_chart_ends_at_the_profit(record):
    svg = ElementTree.fromstring(lc.charts.bets(record).svg())
    paths = [path.get("d") for path in svg.iter("{http://www.w3.org/2000/svg}path")]
    expected, profit = (
        [float(point.split(",")[1]) for point in path.split()] for path in paths[-2:]
    )
    rises = [line[0] - line[-1] for line in (profit, expected)]
    final = record.by_date.row(-1, named=True)
    assert rises[0] / rises[1] == pytest.approx(final["profit"] / final["expected"], abs=0.01)


def test_the_blend_weighs_the_better_forecast_by_earlier_seasons_alone():
    sharp, blurred = (priced_league(teams=20, noise=noise) for noise in (0, 0.6))
    result = lc.backtest(blurred, "vsrs", [2023, 2024], blend=True)
    loss = dict(result.summary.select("model", "log_loss").rows())
    assert loss["blend"] < loss["market"] and "beats the market" in result.notes[-1]
    assert "beats vsrs" in lc.backtest(sharp, "vsrs", [2023, 2024], blend=True).notes[-1]

    day = blurred.frame.filter(season="2024")["date"][200]
    tips = {
        name: lc.blend(lc.fit(matches, "vsrs", as_of=day), odds_from=matches)
        for name, matches in {"sharp": sharp, "blurred": blurred}.items()
    }
    assert tips["sharp"]["model_weight"][0] < 0.3 < 0.5 < tips["blurred"]["model_weight"][0]
    both = (
        tips["blurred"]
        .filter(date=day)
        .join(result.per_match.filter(model="blend"), ["date", "home"])
    )
    assert both.height and both["p_home"].to_list() == pytest.approx(both["p_home_right"].to_list())


def test_per_match_has_the_markets_columns(league):
    rows = lc.backtest(league, "vsrs", 2024).per_match
    assert rows["market_p_draw"].to_numpy() == pytest.approx(1 / rows["draw_odds"].to_numpy())


@pytest.fixture
def file(tmp_path):
    priced_league(seasons=[2023, 2024], book=1.05, unplayed=0.2).frame.write_csv(tmp_path / "a.csv")
    return [tmp_path / "a.csv", "--league", "soccer"]


def test_the_commands(cli, file, tmp_path):
    done = cli("backtest-bets", *file, "--kelly", 0.25, "--chart", tmp_path / "bets.svg")
    assert "0.25 Kelly" in done.out and "luck" in done.out and (tmp_path / "bets.svg").exists()
    bets = json.loads(
        cli("backtest-bets", *file, "--market=total", "--show=bets", "--format=json").out
    )
    assert {bet["market"] for bet in bets} == {"total"}
    assert "no bet" in cli("backtest-bets", *file, "--min-edge", 0.99, "--market", "total").out
    assert "model weight" in cli("predict", *file, "--blend").out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--kelly", 25], "such as 0.25"),
        (["--min-edge", 5], "such as 0.05"),
        (["--market", "correct-score"], "result, handicap or total"),
        (["--market", "total", "--model", "vsrs"], "forecasts margins"),
    ],
)
def test_bad_options_are_explained(cli, file, options, message):
    done = cli("backtest-bets", *file, *options)
    assert done.code == 2 and message in done.err


def test_matches_without_odds_are_refused():
    matches = lc.invent("afl", [2023, 2024], unplayed=0.1).matches
    with pytest.raises(lc.LeaguecastError, match="Add home_odds"):
        lc.backtest_bets(matches)
    with pytest.raises(lc.LeaguecastError, match="Add home_odds"):
        lc.blend(lc.fit(matches))
