import io
import json
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from priced_leagues import changed, priced_league

import leaguecast as lc
from leaguecast.markets.prices import written_as
from leaguecast.models.registry import MODELS

QUARTERS = np.arange(-12, 13) / 4


@pytest.fixture(scope="module")
def league():
    return priced_league(seasons=[2023, 2024], teams=8, book=1.05, unplayed=0.5)


@pytest.fixture(scope="module")
def fitted(league):
    return lc.fit(league)


@pytest.fixture(scope="module")
def any_grid(fitted):
    """One match whose scores have arbitrary chances."""
    grid = np.random.default_rng(0).dirichlet(np.ones(8 * 7)).reshape(8, 7)
    fixture = fitted.forecast("Team 1", "Team 2").fixtures
    return grid, lc.Forecast(fixture, lc.ScoreGrid(grid[None]), fitted.matches)


def returned(lead, line, odds):
    """What a bookmaker pays on a stake of one, worked as a clerk would."""
    if line * 2 != round(line * 2):
        return (returned(lead, line - 0.25, odds) + returned(lead, line + 0.25, odds)) / 2
    if lead + line == 0:
        return 1
    return odds if lead + line > 0 else 0


def test_every_quarter_line_breaks_even_over_the_scorelines(any_grid):
    grid, forecast = any_grid
    markets, totals = ["handicap", "total", "team total"], QUARTERS[1:] + 3
    table = lc.prices(forecast, markets, line=QUARTERS, total=totals, team_total=totals[:-2])
    assert table.height == 2 * (25 + 24 + 2 * 22)
    for row in table.rows(named=True):
        sign = 1 if row["selection"] in ("home", "over") else -1
        line = row["line"] if row["market"] == "handicap" else -sign * row["line"]
        at_fair_odds = pushed = 0
        for (home, away), chance in np.ndenumerate(grid):
            number = {"handicap": home - away, "total": home + away, "home_total": home}
            lead = sign * number.get(row["market"], away)
            at_fair_odds += chance * returned(lead, line, row["fair_odds"])
            pushed += chance * returned(lead, line, 0)
        assert (at_fair_odds, pushed) == pytest.approx((1, row["p_push"])), row


def test_predict_settles_lines_as_prices_does(any_grid):
    _, forecast = any_grid
    for line in QUARTERS:
        row = forecast.table(line=line, total=line + 3.5).row(0, named=True)
        table = lc.prices(forecast, ["handicap", "total"], line=line, total=line + 3.5)
        home, _, over, _ = table.select("p_win", "p_push").rows()
        assert (row["p_cover"], row["p_push"]) == pytest.approx(home)
        assert (row["p_over"], row["p_total_push"]) == pytest.approx(over)


def test_the_other_markets_are_sums_over_the_scorelines(any_grid):
    grid, forecast = any_grid
    home, away = np.indices(grid.shape)
    wins = {
        ("result", "away"): home < away,
        ("draw_no_bet", "home"): home > away,
        ("double_chance", "home or draw"): home >= away,
        ("double_chance", "home or away"): home != away,
        ("double_chance", "draw or away"): home <= away,
        ("both_teams_to_score", "no"): home * away == 0,
        ("correct_score", "3-1"): (home == 3) & (away == 1),
        ("correct_score", "any other"): (home > 5) | (away > 5),
        ("margin", "home by 3-4"): (home - away == 3) | (home - away == 4),
        ("margin", "away by 1-2"): (away - home == 1) | (away - home == 2),
        ("margin", "home by 7+"): home - away >= 7,
    }
    table = lc.prices(forecast, band=2)
    for (market, selection), cells in wins.items():
        chance = table.filter(market=market, selection=selection)["p_win"].item()
        assert chance == pytest.approx(grid[cells].sum()), (market, selection)
    assert table.filter(market="draw_no_bet")["p_push"][0] == pytest.approx(grid.trace())


@pytest.mark.parametrize("model", MODELS)
def test_every_model_prices_whole_markets_that_agree_with_predict(model):
    leagues = {"poseidon": ["nrl"], "kalman": ["nrl", "afl", "soccer"], "arc-elo": ["afl"]}
    for league in leagues.get(model, ["soccer"]):
        fitted = lc.fit(lc.invent(league, [2023, 2024], unplayed=0.5).matches, model)
        table, tips = lc.prices(fitted), fitted.predict(line=-0.5)
        side = pl.when(market="handicap", selection="away").then(-1).otherwise(1)
        books = table.group_by("home", "market", pl.col("line") * side + 0.0).agg(
            book=(1 / pl.col("fair_odds")).sum()
        )
        whole = np.where(books["market"] == "double_chance", 2, 1)
        assert books["book"].to_numpy() == pytest.approx(whole, abs=1e-4)
        homes = table.filter(market="result", selection="home")["p_win"]
        assert homes.to_list() == pytest.approx(tips["p_home"].to_list())
        assert tips["p_cover"].to_list() == pytest.approx(tips["p_home"].to_list())


def test_a_season_of_large_grids_is_priced_as_each_match_is():
    fitted = lc.fit(lc.invent("nrl", [2023, 2024], unplayed=0.4).matches)
    forecast = fitted.forecast(all=True)
    assert len(forecast.fixtures) > 64
    last = lc.prices(forecast.take(np.array([len(forecast.fixtures) - 1])))
    tail = lc.prices(forecast).tail(last.height)
    assert tail["selection"].equals(last["selection"])
    assert tail["p_win"].to_list() == pytest.approx(last["p_win"].to_list(), abs=1e-6)


def test_overtime_settles_the_markets_that_say_so():
    fitted = lc.fit(lc.invent("nrl", [2023, 2024], unplayed=0.5).matches)
    grid = np.zeros((1, 13, 13))
    grid[0, 10, 10], grid[0, 12, 4] = 0.5, 0.5
    forecast = lc.Forecast(fitted.forecast("Storm", "Broncos").fixtures, lc.ScoreGrid(grid))
    settled = forecast.settled[0]
    assert 0.5 < settled < 1
    table = lc.prices(forecast, total=20.5, team_total=10.5)
    found = {
        (row[0], row[1]): row[2:]
        for row in table["market", "selection", "p_win", "overtime"].rows()
    }
    assert found["result", "home"] == (pytest.approx(0.5 + settled / 4), True)
    assert found["total", "over"] == (pytest.approx(settled / 2), True)
    assert found["full_time_result", "draw"] == (0.5, False)
    assert found["home_total", "over"] == (pytest.approx(0.5 + settled / 4), True)


def test_a_bookmakers_prices_stand_beside_ours_and_never_move_them(league, fitted):
    table = lc.prices(fitted, margin="proportional")
    first = table.filter(home=table["home"][0]).drop_nulls("odds")
    given = league.frame.filter(date=first["date"][0], home=first["home"][0]).row(0, named=True)
    names = ["home", "draw", "away", "home_handicap", "away_handicap", "over", "under"]
    assert first["odds"].to_list() == [given[f"{name}_odds"] for name in names]
    assert first["line"][3:].to_list() == [given["handicap_line"], -given["handicap_line"], 3, 3]
    assert first["p_market"].to_list() == pytest.approx((1 / 1.05 / first["odds"]).to_list())
    edge = (first["odds"] / first["fair_odds"] - 1) * (1 - first["p_push"])
    assert first["edge"].to_list() == pytest.approx(edge.to_list())

    played_only = pl.when(pl.col("status") == "played").then(pl.col("^.*_odds$")).name.keep()
    unpriced = lc.prices(lc.fit(changed(league, played_only)), "result")
    assert "odds" not in unpriced.columns
    assert unpriced["p_win"].equals(table.filter(market="result")["p_win"])


def test_two_prices_in_a_sport_of_rare_draws_are_a_whole_market():
    matches = lc.invent("afl", [2024], unplayed=0.5).matches
    table = lc.prices(lc.fit(changed(matches, home_odds=1.5, away_odds=2.7))).drop_nulls("odds")
    assert set(table["market"]) == {"head_to_head"}


def test_two_prices_in_soccer_are_not_a_whole_market(league):
    table = lc.prices(lc.fit(league.with_rows(league.frame.drop("draw_odds"))), "result")
    assert table["edge"].count() == 8 and table["p_market"].count() == 0


@pytest.mark.parametrize(
    ("fault", "market", "message"),
    [
        ({"over_odds": 19.0, "under_odds": 1.9}, "total", "mistyped price"),
        ({"over_odds": 0.9}, "total", "more than 1"),
        ({"total_line": None}, "total", "give it as total_line"),
        ({"total_line": 2.4}, "total", "quarters"),
        (
            {"home_odds": 1.5, "draw_odds": 4, "away_odds": 7, "handicap_line": 1},
            "handicap",
            "negative",
        ),
    ],
)
def test_unusable_prices_are_named_and_left_out(league, fitted, fault, market, message):
    with pytest.warns(lc.LeaguecastWarning, match=f"{market} odds of Team .* 3 more .*{message}"):
        table = lc.prices(fitted, odds_from=changed(league, **fault))
    assert table.filter(market=market)["odds"].count() == 0
    assert table.filter(market="result")["odds"].count() == 12


def test_odds_in_each_form():
    odds = pl.Series([2.0, 3.5, 1.2, 101.0, 1.0, None])
    assert written_as(odds, "fractional").to_list() == ["1/1", "5/2", "1/5", "100/1", None, None]
    assert written_as(odds, "american")[:4].to_list() == pytest.approx([100, 250, -500, 10_000])
    gains = np.exp(np.random.default_rng(0).uniform(-12, 12, 2000))
    read_back = [float(Fraction(text)) for text in written_as(pl.Series(1 + gains), "fractional")]
    assert read_back == pytest.approx(gains, rel=0.0102)


@pytest.fixture
def file(league, tmp_path):
    league.frame.write_csv(tmp_path / "league.csv")
    (tmp_path / "league.toml").write_text('extends = "soccer"\n[rules]\nmeetings = 2')
    return [tmp_path / "league.csv", "--league", tmp_path / "league.toml"]


def test_the_command_writes_what_python_gives(cli, file, fitted):
    frame = pl.read_csv(io.StringIO(cli("prices", *file, "--format", "csv").out))
    expected = lc.prices(fitted)
    assert frame.columns == expected.columns
    for name in ("line", "fair_odds", "p_market", "edge"):
        assert frame[name].to_numpy() == pytest.approx(expected[name].to_numpy(), nan_ok=True)
    shown = cli("prices", *file, "--odds", "american").out
    assert "handicap" in shown and "correct score" not in shown and "without overtime" in shown


def test_a_cut_off_hides_odds_from_the_model_and_not_from_the_reader(cli, file):
    done = cli("prices", *file, "--as-of", "2024-03-20", "--market", "result", "--format", "json")
    assert all(row["odds"] > 1 for row in json.loads(done.out))
    assert "after the cut-off" in done.err


def test_outrights_are_the_simulated_chances_as_odds(cli, file):
    simulate = ["simulate", *file, "--runs", 1000]
    titles = {
        row["team"]: row["champion"] for row in json.loads(cli(*simulate, "--format=json").out)
    }
    rows = json.loads(cli(*simulate, "--odds", "decimal", "--format=json").out)
    odds = {row["team"]: row["fair_odds"] for row in rows if row["outcome"] == "champion"}
    assert odds == {team: pytest.approx(1 / p) if p else None for team, p in titles.items()}
    assert "/1" in cli(*simulate, "--odds", "fractional").out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--market", "handycap"], "Did you mean 'handicap'"),
        (["--line", "0.3"], "quarters"),
        (["--total", "nan"], "no line"),
        (["--band", "0"], "whole number"),
        (["--model", "vsrs", "--market", "btts"], "forecasts margins"),
        (["--model", "vsrs", "--total", "2.5"], "forecasts margins"),
    ],
)
def test_bad_options_are_explained(cli, file, options, message):
    done = cli("prices", *file, *options)
    assert done.code == 2 and message in done.err


def test_a_line_for_a_market_that_was_not_asked_for_is_refused():
    model = lc.fit(lc.invent("epl", [2025], unplayed=0.5).matches)
    with pytest.raises(lc.LeaguecastError, match="--line is for the market handicap"):
        lc.prices(model, "total", line=2.5)
    assert lc.prices(model, "away_total", team_total=1.5)["line"].unique().to_list() == [1.5]
