import io
from concurrent.futures import ThreadPoolExecutor

import invented_sheets
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import leaguecast as lc


@pytest.fixture(scope="module")
def epl():
    return lc.invent("epl", range(2021, 2026), unplayed=0.5).matches


class Oracle(lc.Model):
    """Forecasts with the strengths and the Poisson goals that invented the matches."""

    def __init__(self, invented):
        self.invented = invented

    def fit(self, matches):
        return Truth(self, matches)


class Truth(lc.Fitted):
    def ratings(self):
        return self.model.invented.strengths

    def distribution(self, fixtures):
        from scipy.stats import poisson

        strength = {(season, team): value for season, team, value in self.ratings().rows()}
        rows = fixtures.frame.select("season", "home", "away").rows()
        gaps = np.array(
            [strength[season, home] - strength[season, away] for season, home, away in rows]
        )
        half = (gaps + self.model.invented.home_advantage)[:, None] / 2
        home, away = (poisson.pmf(range(14), (1.4 + s * half).clip(0.05)) for s in (1, -1))
        return lc.ScoreGrid(home[:, :, None] * away[:, None])


def test_the_true_model_covers_its_ranges_and_beats_a_rating_system():
    invented = lc.invent("epl", range(2030, 2050))
    models = {"truth": Oracle(invented), "vsrs": "vsrs"}
    result = lc.backtest_seasons(invented.matches, models, played=[0], cold=True, runs=1000)
    true, rated = result.summary.rows(named=True)
    assert true["points_coverage"] == pytest.approx(0.8, abs=0.05)
    assert rated["points_coverage"] < 0.7
    gap = result.differences.filter(measure="position_rps").row(0, named=True)
    assert gap["seasons"] == 19
    assert gap["difference"] < -3 * gap["standard_error"]


def test_scores_are_those_of_a_simulation_from_that_day(epl):
    result = lc.backtest_seasons(epl, "vsrs", 2023, played=[0.5], runs=2000, seed=3)
    day, final = result.teams["as_of"][0], lc.table(epl, 2023)
    assert (epl.frame.filter(season="2023-24")["date"] < day).sum() == pytest.approx(190, abs=9)
    run = lc.simulate(lc.fit(epl, "vsrs", as_of=day), 2000, 3, proofs=False)
    odds = run.outcomes.join(final.select("team", "position", actual="points"), "team")
    summary = result.summary.row(0, named=True)
    assert summary["points_error"] == pytest.approx(
        (odds["mean_points"] - odds["actual"]).abs().mean()
    )
    title = odds.filter(position=1)["champion"].item()
    assert summary["title_log_loss"] == pytest.approx(-np.log(title), abs=0.02)
    brier = ((odds["relegated"] - (odds["position"] > 17)) ** 2).mean()
    assert result.by_outcome.filter(outcome="relegated")["brier"].item() == pytest.approx(brier)
    squares = [
        (
            run.positions.filter(pl.col("position") <= cut, team=team)["probability"].sum()
            - (place <= cut)
        )
        ** 2
        for team, place in final.select("team", "position").rows()
        for cut in range(1, 20)
    ]
    assert summary["position_rps"] == pytest.approx(np.mean(squares))


def test_later_results_do_not_move_the_odds(epl):
    def odds(matches):
        return lc.backtest_seasons(matches, "arc-elo", 2023, played=[0.25], runs=500).odds

    first, scores = odds(epl), pl.col("home_score", "away_score")
    later = (pl.col("date") >= first["as_of"][0]) & (pl.col("season") == "2023-24")
    altered = pl.when(later).then(scores * 7 % 4).otherwise(scores).name.keep()
    second = odds(epl.with_rows(epl.frame.with_columns(altered)))
    assert first["probability"].equals(second["probability"])
    assert not first["happened"].equals(second["happened"])


def test_any_executor_gives_the_same_output(epl):
    options = {"played": [0.5], "runs": 12_000, "seed": 1}
    with ThreadPoolExecutor(3) as executor:
        shared = lc.backtest_seasons(epl, "vsrs", 2024, executor=executor, **options)
    alone = lc.backtest_seasons(epl, "vsrs", 2024, workers=1, **options)
    assert_frame_equal(shared.odds, alone.odds, check_exact=True)
    assert_frame_equal(shared.teams, alone.teams, check_exact=True)


def test_hot_ranges_hold_more_of_the_afls_real_totals_than_cold(real):
    result = lc.backtest_seasons(real("afl"), "arc-elo", played=[0], cold="both", runs=1000)
    hot, cold = result.summary.rows(named=True)
    assert hot["points_coverage"] > 0.7 > 0.6 > cold["points_coverage"]
    assert hot["finals_brier"] < cold["finals_brier"]
    assert "1999: the rules are not known" in result.notes[0]
    assert "2026: the results do not decide grand_final, champion" in result.notes[1]
    flags = result.odds.filter("happened", outcome="champion", season="2016")["team"]
    assert set(flags) == {"Western Bulldogs"}


def test_the_command_skips_an_unfinished_season_and_says_so(cli, epl, tmp_path):
    epl.frame.write_csv(tmp_path / "epl.csv")
    command = [
        "backtest-seasons",
        tmp_path / "epl.csv",
        "--league=epl",
        "--model=vsrs",
        "--runs=200",
    ]
    done = cli(*command, "--from", 2024, "--format", "csv")
    assert pl.read_csv(io.StringIO(done.out))["played"].to_list() == [0, 0.25, 0.5, 0.75]
    assert "Skipped 2025-26: the regular season is unfinished" in done.err
    assert "standard error" in cli(*command, "--played", 0.5, "--versus-cold").out
    for options, message in ((["--from", 2025], "unfinished"), (["--played", 50], "such as 0.5")):
        done = cli(*command, *options)
        assert done.code == 2 and message in done.err


@pytest.mark.filterwarnings("ignore:.*declares no format")
def test_past_seasons_see_dated_news_but_not_todays():
    made, news = invented_sheets.league(), f"{invented_sheets.name(0, 0)} out for the season"

    def teams(news):
        matches = lc.read_matches(made.matches, lineups=made.sheets, news=news)
        return lc.backtest_seasons(matches, seasons=2023, played=[0.5], runs=500).teams

    assert_frame_equal(teams(news), teams(None))
    assert not teams(f"2023-05-01 {news}").equals(teams(None))
