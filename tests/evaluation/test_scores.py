import numpy as np
import polars as pl
import pytest
from scipy import stats

import leaguecast as lc
from leaguecast.evaluation import scores

WIN_LOSS_DRAW = np.array([12.0, -3.0, 0.0])


def test_bits_are_the_published_examples():
    p = np.tile([0.69, 0.02, 0.29], (3, 1))
    assert scores.bits(p, WIN_LOSS_DRAW) == pytest.approx([0.485, -0.737, -0.126], abs=5e-4)


def test_three_way_scores_by_hand():
    p = np.tile([0.5, 0.3, 0.2], (3, 1))
    assert scores.log_loss(p, WIN_LOSS_DRAW, True) == pytest.approx(-np.log([0.5, 0.2, 0.3]))
    assert scores.brier(p, WIN_LOSS_DRAW, True) == pytest.approx([0.38, 0.98, 0.78])
    assert scores.rps(p, WIN_LOSS_DRAW) == pytest.approx([0.145, 0.445, 0.145])
    assert scores.brier(p, WIN_LOSS_DRAW, False) == pytest.approx([0.1225, 0.4225, 0.0225])


@pytest.mark.parametrize(
    ("draws", "share"), [(None, 2 / 3), ("wrong", 1 / 3), ("half", 0.5), ("skip", 0.5)]
)
def test_a_draw_counts_as_asked(draws, share):
    chances = {"p_home": 0.6, "p_draw": 0.0, "p_away": 0.4, "margin": 5.0}
    frame = pl.DataFrame({"actual_margin": WIN_LOSS_DRAW, "model": "m", **chances})
    summary = scores.summarise(scores.score(frame, False, draws))
    assert summary["tips"].item() == pytest.approx(share)
    assert summary["margin_error"].item() == pytest.approx(20 / 3)


def test_a_certainty_that_fails_is_costly_but_finite():
    loss = scores.log_loss(np.array([[1.0, 0, 0]] * 3), WIN_LOSS_DRAW, False)
    assert loss[0] == 0
    assert (loss[1:] > 30).all() and np.isfinite(loss).all()


def test_the_paired_error_is_that_of_a_paired_t_test():
    first, second = np.random.default_rng(0).normal(size=(2, 50))
    count, gap, error = scores.paired_difference(np.append(first, np.nan), np.append(second, 1))
    assert count == 50
    assert gap / error == pytest.approx(stats.ttest_rel(first, second).statistic)


def test_bins_are_centred_on_fives_with_wilson_intervals():
    chance = np.array([0.576, 0.6, 0.624, 0.626, 0.01, np.nan])
    bins = scores.binned(chance, np.array([1.0, 1, 0, 1, 0, 1]))
    assert bins.select("bin", "count").rows() == [(0.0, 1), (0.6, 3), (0.65, 1)]
    wilson = stats.binomtest(2, 3).proportion_ci(method="wilson")
    assert bins.select("low", "high").row(1) == pytest.approx(tuple(wilson))


@pytest.mark.parametrize("sd", [1.3, 37])
def test_true_intervals_cover_their_level_however_few_the_margins(sd):
    rng = np.random.default_rng(1)
    mean = rng.normal(0, sd / 2, 20_000)
    margin = np.rint(rng.normal(mean, sd))
    true = scores.coverage(lc.NormalMargin(mean, sd, 0), margin)
    assert true["coverage"].to_list() == pytest.approx(scores.LEVELS, abs=0.01)
    narrow = scores.coverage(lc.NormalMargin(mean, sd * 0.7, 0), margin)
    assert (narrow["high"] < narrow["level"]).all()


@pytest.mark.parametrize(("sport", "three_way"), [("goals", True), ("tries", False)])
def test_an_unnamed_sport_is_three_way_if_draws_are_common(sport, three_way):
    assert scores.is_three_way(lc.invent(sport=sport).matches) is three_way
