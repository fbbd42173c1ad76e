import numpy as np
import pytest
from scipy import stats
from small_leagues import league, matches

import leaguecast as lc
from leaguecast.models.forecast import Forecast
from leaguecast.models.sampler import FixedSampler

GOALS = np.arange(25)
POISSON = lc.ScoreGrid(np.outer(stats.poisson.pmf(GOALS, 1.8), stats.poisson.pmf(GOALS, 1.1))[None])


def test_every_market_of_a_grid():
    forecast = Forecast(matches([("A", "B")], league()), POISSON)
    row, margin = forecast.table(line=-1.5, total=2.5).row(0, named=True), stats.skellam(1.8, 1.1)
    expected = {"p_home": margin.sf(0), "p_draw": margin.pmf(0), "p_away": margin.cdf(-1)}
    expected |= {
        "margin": 0.7,
        "margin_sd": margin.std(),
        "home_expected": 1.8,
        "away_expected": 1.1,
    }
    expected |= {"p_cover": margin.sf(1), "p_over": stats.poisson.sf(2, 2.9)}
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    assert forecast.scorelines(3)["score"].to_list() == ["1-1", "1-0", "2-1"]
    assert row["likeliest"] == "1-1"
    margins = forecast.margins()
    assert margins["probability"].to_numpy() == pytest.approx(
        margin.pmf(margins["margin"].to_numpy())
    )


def test_a_margin_model_refuses_totals():
    forecast = Forecast(matches([("A", "B")], league()), lc.NormalMargin(np.array([5.0]), 30, 75))
    assert forecast.table(line=-10.5)["p_cover"][0] == pytest.approx(stats.norm.sf(10.5, 5, 30))
    with pytest.raises(lc.LeaguecastError, match="margins, not scores"):
        forecast.table(total=150)


@pytest.mark.parametrize("mean", [3.0, -250.0])
def test_a_forced_win_is_a_truncated_normal_however_unlikely(mean):
    outlook, rng = lc.NormalMargin(np.array([mean]), 30, 75), np.random.default_rng(0)
    (home, away), chance = outlook.draw(np.array([1.0, 0, 0]), 50_000, rng)
    truth = stats.truncnorm((0.5 - mean) / 30, np.inf, mean, 30)
    assert chance == pytest.approx(stats.norm.sf(0.5, mean, 30), rel=1e-6, abs=0)
    assert (home - away).min() == 1
    assert (home - away).mean() == pytest.approx(truth.mean(), rel=0.02)


def test_alias_draws_have_the_grids_frequencies():
    runs = 400_000
    home, away = np.empty((2, 1, runs), np.int16)
    block = FixedSampler(POISSON).start(runs, np.random.default_rng(0))
    block.play(np.zeros(1, np.int32), home, away)
    seen = np.bincount(home[0] * 25 + away[0], minlength=625)
    expected = POISSON.grid.ravel() * runs
    common = expected > 5
    assert stats.chisquare(seen[common], expected[common], sum_check=False).pvalue > 0.001
