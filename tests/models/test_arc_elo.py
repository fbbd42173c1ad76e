"""The Arc's ratings against the figures of its article."""

import datetime as dt

import numpy as np
import polars as pl
import pytest

import leaguecast as lc
from leaguecast.models.features import experience, round_number, travel
from leaguecast.models.methods.arc_elo import ArcElo

END_OF_2016 = {
    "Sydney": 1675, "Western Bulldogs": 1653, "Greater Western Sydney": 1642, "Adelaide": 1640,
    "Geelong": 1621, "West Coast": 1602, "Hawthorn": 1592, "Port Adelaide": 1521,
    "North Melbourne": 1507, "Collingwood": 1503, "St Kilda": 1490, "Melbourne": 1488,
    "Richmond": 1442, "Carlton": 1380, "Fremantle": 1370, "Gold Coast": 1350, "Essendon": 1288,
    "Brisbane Lions": 1238,
}  # fmt: skip
TIPS_FROM_2000 = [
    66.49, 64.32, 70.27, 65.95, 69.73, 63.24, 63.78, 63.78, 69.19, 67.57, 62.9, 75.51, 74.88,
    72.95, 70.53, 70.87, 66.67,
]  # fmt: skip
ERRORS_FROM_2000 = [
    32.91, 31.5, 27.98, 27.97, 30.66, 31.68, 31.52, 29.09, 30.34, 27.23, 30.51, 30.11, 29.33,
    27.44, 29.33, 30.65, 30.41,
]  # fmt: skip
DOGS, CROWS = "Western Bulldogs", "Adelaide"


def afl_table(rows):
    columns = ["date", "home", "away", "venue", "home_score", "away_score"]
    frame = pl.DataFrame(rows, schema=columns, orient="row")
    frame = frame.with_columns(season=pl.col("date").dt.year().cast(pl.String))
    return lc.Matches.build(frame, lc.load_league("afl"))


def test_the_worked_example():
    """Round 7 of 2016. The run-up only gives each side its games at the ground."""
    weeks = [dt.date(2016, 5, 7) - dt.timedelta(weeks=week) for week in range(1, 42)]
    run_up = [
        (day, DOGS if week < 33 else CROWS, "Carlton", "Docklands", None, None)
        for week, day in enumerate(weeks)
    ]
    opener = (dt.date(2014, 4, 1), "Richmond", "Carlton", "M.C.G.", None, None)
    matches = afl_table(
        [opener, *run_up, (dt.date(2016, 5, 7), DOGS, CROWS, "Docklands", 123, 108)]
    )
    assert [side[-1] for side in experience(matches, matches)] == [33, 8]
    assert [side[-1] for side in travel(matches, matches)] == pytest.approx([0, 654.3], abs=0.5)
    shifts = [lc.Shift(DOGS, 81.9, "2016-05-07"), lc.Shift(CROWS, 130.4, "2016-05-07")]

    level = lc.fit(matches, "arc-elo", as_of="2016-05-07").predict(DOGS, CROWS, venue="Docklands")
    assert level["margin"][0] * 0.0464 * 400 / np.log(10) == pytest.approx(72, abs=0.1)
    before = lc.fit(matches, "arc-elo", as_of="2016-05-07", shifts=shifts)
    tip = before.predict(DOGS, CROWS, venue="Docklands").row(0, named=True)
    assert tip["p_home"] + tip["p_draw"] / 2 == pytest.approx(0.5338, abs=0.0005)
    assert tip["margin"] == pytest.approx(2.9, abs=0.05)
    after = dict(
        lc.fit(matches, "arc-elo", shifts=shifts).ratings().select("team", "rating").rows()
    )
    assert (after[DOGS], after[CROWS]) == pytest.approx((1590.15, 1622.15), abs=0.06)


def test_entrants_start_low_and_the_others_share_the_difference():
    clubs = [("Carlton", "Richmond"), ("Essendon", "Melbourne")]
    rows = [
        (dt.date(year, 4, 1), *pair, "M.C.G.", 80, 80) for year in (2010, 2011) for pair in clubs
    ]
    rows.append((dt.date(2011, 4, 9), "Gold Coast", "Carlton", "Gabba", None, None))
    ratings = lc.fit(afl_table(rows), "arc-elo", as_of="2011-04-01").ratings()
    assert ratings["rating"].to_list() == pytest.approx([1500 + 410 / 4] * 4 + [1090])


def test_another_league_gets_none_of_the_afls_values():
    values = ArcElo().values(lc.load_league("nrl"))
    assert np.isnan([values[name] for name in ("travel", "margin_slope", "margin_sd")]).all()


def test_ratings_at_the_end_of_2016(real):
    ratings = lc.fit(real("afl").through(2016), "arc-elo").ratings()
    assert dict(ratings.select("team", "rating").rows()) == pytest.approx(END_OF_2016, abs=1.5)


def test_the_real_match_of_the_worked_example(real):
    matches = real("afl").before("2016-05-07")
    fitted = lc.fit(matches, "arc-elo")
    ratings = dict(fitted.ratings().select("team", "rating").rows())
    assert (ratings[DOGS], ratings[CROWS]) == pytest.approx((1581.9, 1630.4), abs=0.5)
    fixture = fitted.forecast(DOGS, CROWS, venue="Docklands").fixtures
    assert np.ravel(experience(matches, fixture)).tolist() == [33, 8]


def test_each_seasons_tips_and_margin_error(real):
    matches = real("afl")
    rows = np.flatnonzero((matches.year >= 2000) & (matches.year <= 2016))
    tipped, actual = ArcElo().walk(matches, rows).margin(), matches.margin[rows]
    season, errors, right = matches.year[rows] - 2000, np.abs(tipped - actual), tipped * actual > 0
    games = np.bincount(season)
    assert np.bincount(season, errors) / games == pytest.approx(ERRORS_FROM_2000, abs=0.035)
    short = np.rint(games * TIPS_FROM_2000 / 100) - np.bincount(season, right)
    assert set(short) <= {0, 1, 2}
    assert np.count_nonzero(short) <= 5
    assert errors[season < 16].mean() == pytest.approx(29.867, abs=0.005)
    assert right[season < 16].mean() == pytest.approx(0.6819, abs=0.0005)


def test_ratings_do_not_depend_on_round_labels(real):
    matches = real("afl").since(2019)
    unlabelled = lc.Matches.build(matches.frame.drop("round"), matches.league)
    assert lc.fit(unlabelled, "arc-elo").ratings().equals(lc.fit(matches, "arc-elo").ratings())


def test_away_from_the_afl_runs_agree_with_predict_and_hot_ratings_do_not_drift():
    matches = lc.invent("epl", range(2022, 2026), unplayed=1, spread=0.8, carry_over=1).matches
    fitted, runs = lc.fit(matches, "arc-elo"), 20_000
    forecast = fitted.forecast(all=True)
    rows = np.arange(len(forecast.fixtures), dtype=np.int32)
    home, away = np.empty((2, len(rows), runs), np.int16)

    cold = fitted.sampler(forecast.fixtures, True).start(runs, np.random.default_rng(0))
    cold.play(rows, home, away)
    errors = (home > away).mean(axis=1) - forecast.results()[:, 0]
    favourites = forecast.results()[:, 0] > 0.7
    assert abs(errors[favourites].mean()) < 0.004

    hot = fitted.sampler(forecast.fixtures, False).start(runs, np.random.default_rng(0))
    hot.play(rows, home, away)
    assert hot.ratings.std(axis=1).min() > 20
    assert np.abs(hot.ratings.mean(axis=1) - hot.opening).max() < 3


def test_rounds_and_ground_experience_equal_counting_by_hand_for_fixtures_in_any_order():
    matches = lc.invent("afl", range(2020, 2025), unplayed=0.5).matches
    rng = np.random.default_rng(0)
    rows, venue = rng.choice(len(matches), 60), rng.choice(["A", "B", "C"], len(matches))
    matches = matches.with_rows(matches.frame.with_columns(venue=pl.Series(venue)))
    fixtures = matches.take(rows)
    rounds, visits = round_number(matches, fixtures), experience(matches, fixtures)
    for at, row in enumerate(rows):
        earlier = [
            ((matches.home == team) | (matches.away == team)) & (matches.day < matches.day[row])
            for team in (matches.home[row], matches.away[row])
        ]
        lately_there = (venue == venue[row]) & (matches.year >= matches.year[row] - 2)
        assert rounds[at] == 1 + (earlier & (matches.year == matches.year[row])).sum(axis=1).max()
        assert visits[:, at].tolist() == (earlier & lately_there).sum(axis=1).tolist()
