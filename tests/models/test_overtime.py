"""Level scores that get a winner, sports with no draws, and the tries behind a score."""

from functools import cache

import numpy as np
import polars as pl
import pytest

import leaguecast as lc
from leaguecast.leagues.points import OVERTIME, REGULATION, SHOOTOUT
from leaguecast.leagues.rules import Era
from leaguecast.models.external import External
from leaguecast.models.judging import actual_margin
from leaguecast.models.overtime import Overtime
from leaguecast.models.registry import MODELS
from leaguecast.models.tries import Tries

RUNS = 100_000
ANY_SPORT = sorted(MODELS.keys() - {"poseidon"})


@cache
def hockey():
    """Level scores go to overtime, which is won by 1 or 2; a third of them go to a shoot-out."""
    matches = lc.invent("soccer", range(2021, 2025), teams=14, unplayed=0.3).matches
    rng, level = np.random.default_rng(0), pl.Series(matches.margin == 0)
    shootout = level & pl.Series(rng.random(len(matches)) < 1 / 3)
    gain = pl.Series(rng.integers(1, 3, len(matches))) * (level & ~shootout).cast(int)
    frame = matches.frame.with_columns(
        home_score=pl.col("home_score") + gain,
        overtime=level.cast(int),
        shootout_winner=pl.when(shootout).then("away"),
    )
    eras = (*matches.league.eras, Era(golden_point=1))
    return lc.Matches.build(frame, matches.league.model_copy(update={"eras": eras}))


def played_out(fitted, fixtures):
    """The first fixture's final margins and kinds, as a simulation would give them."""
    rng = np.random.default_rng(1)
    home, away = np.empty((2, 1, RUNS), np.int16)
    fitted.sampler(fixtures, False).start(RUNS, rng).play(np.zeros(1, np.int32), home, away)
    kinds = np.empty(home.shape, np.int8)
    overtime = Overtime.of(fitted.matches, fitted.matches.coming_season)
    overtime.settle(home, away, kinds, rng)
    return (home - away)[0], kinds[0]


@pytest.mark.parametrize("name", ANY_SPORT)
def test_each_kind_of_result_is_simulated_as_often_as_it_is_forecast(name):
    fitted = lc.fit(hockey(), name)
    forecast = fitted.forecast().take(np.array([0]))
    told, (margin, kind) = (
        forecast.table().row(0, named=True),
        played_out(fitted, forecast.fixtures),
    )
    assert told["p_draw"] == 0
    assert (margin != 0).all()
    assert (margin > 0).mean() == pytest.approx(told["p_home"], abs=0.008)
    assert (kind != REGULATION).mean() == pytest.approx(told["p_overtime"], abs=0.006)
    assert (kind == SHOOTOUT).mean() == pytest.approx(told["p_shootout"], abs=0.004)
    assert told["p_shootout"] / told["p_overtime"] == pytest.approx(1 / 3, abs=0.08)
    assert set(np.abs(margin[kind == OVERTIME])) == {1, 2}
    assert (np.abs(margin[kind == SHOOTOUT]) == 1).all()
    for size, chance in forecast.margins().select("margin", "probability").rows():
        assert (margin == size).mean() == pytest.approx(chance, abs=0.008)


@pytest.mark.parametrize("name", ANY_SPORT)
def test_a_sport_that_never_draws_is_given_no_draws(cases, name):
    matches = lc.read_matches(cases / "no-draws" / "results.csv", league="generic")
    fitted = lc.fit(matches, name)
    forecast = fitted.forecast("Stoats", "Otters")
    assert forecast.table()["p_draw"][0] < 0.01
    assert (played_out(fitted, forecast.fixtures)[0] == 0).mean() < 0.01


def test_one_draw_shows_that_a_sport_has_them(cases):
    matches = lc.read_matches(cases / "no-draws" / "results.csv", league="generic")
    last = pl.int_range(pl.len()) == matches.played.sum() - 1
    level = pl.when(last).then("away_score").otherwise("home_score")
    drawn = lc.Matches.build(matches.frame.with_columns(home_score=level), matches.league)
    assert Overtime.of(drawn, 0).settled == 0
    assert Overtime.of(drawn.before(drawn.last_played), 0).settled > 0.9


def test_tries_are_drawn_as_real_scores_had_them(real):
    matches = real("premiership_rugby", "generic")
    earlier, later = matches.through("2016-17"), matches.since("2023-24")
    scores = later.home_score[later.played].astype(np.int16)
    rng = np.random.default_rng(0)
    tries = np.empty((len(scores), 500), np.int8)
    Tries.of(earlier).draw(np.repeat(scores[:, None], 500, axis=1), tries, rng)
    bonus = later.column("home_tries")[later.played] >= 4
    assert (((tries >= 4).mean(axis=1) > 0.5) == bonus).mean() > 0.8
    assert (4 * tries <= scores[:, None]).all()


def test_drawn_tries_follow_their_table():
    learnt = Tries.of(lc.invent("nrl", [2024, 2025]).matches)
    assert learnt.chances[6].argmax() == 1
    assert learnt.chances[24].argmax() == 4
    rng = np.random.default_rng(0)
    tries = np.empty(RUNS, np.int8)
    learnt.draw(np.full((1, RUNS), 28, np.int16), tries[np.newaxis], rng)
    shares = np.bincount(tries, minlength=learnt.chances.shape[1]) / RUNS
    np.testing.assert_allclose(shares, learnt.chances[28], atol=0.01)


def test_a_file_of_two_way_chances_keeps_them_and_still_has_overtime():
    fixtures = hockey().frame.filter(status="scheduled").select("date", "home", "away")
    told = lc.fit(hockey(), External(fixtures.with_columns(p_home=0.6, p_away=0.4))).predict()
    assert told["p_home"].to_list() == pytest.approx([0.6] * told.height)
    assert told["p_overtime"].min() > 0.1


def test_a_distribution_is_judged_on_the_margin_at_full_time():
    played = hockey().take(hockey().played)
    margins = actual_margin(played, full_time=True)
    assert (margins[played.overtime] == 0).all()
    assert (margins == played.margin)[~played.overtime].all()
