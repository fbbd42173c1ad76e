"""What every model in the registry must do, in every sport that it suits."""

import datetime as dt
import pickle
from functools import cache

import numpy as np
import polars as pl
import pytest

import leaguecast as lc
from leaguecast.matches.invented import SPORTS
from leaguecast.models.contract import check_model
from leaguecast.models.distributions import diagonal_sums
from leaguecast.models.registry import MODELS, make_model
from leaguecast.models.sampler import FixedSampler

LEAGUES = {"goals": "soccer", "tries": "generic", "shots": "generic"}
SUITS = {"nested-poisson": ["goals"], "dixon-coles": ["goals"], "poseidon": ["tries"]}
CASES = [(name, sport) for name in MODELS for sport in SUITS.get(name, LEAGUES)]
USUAL_DRAW = {"goals": (0.1, 0.45), "tries": (0.005, 0.15), "shots": (0.002, 0.06)}
RUNS = 60_000

every_model = pytest.mark.parametrize(("name", "sport"), CASES)


@cache
def invented(sport):
    seasons = range(2020, 2024)
    return lc.invent(LEAGUES[sport], seasons, teams=12, sport=sport, unplayed=0.5, seed=3).matches


def rebuilt(matches, frame):
    return lc.Matches.build(frame, matches.league)


def counts(frame, side):
    """A side's score, and the columns that add up to it."""
    return [name for name in frame.columns if name.startswith(f"{side}_")]


def valid(distribution):
    results = distribution.results()
    assert np.isfinite(results).all()
    assert results.min() >= 0
    assert results.max() <= 1
    np.testing.assert_allclose(results.sum(axis=1), 1, atol=1e-9)
    return results


def play(sampler, fixtures, rows, pairings=False, runs=RUNS):
    block = sampler.start(runs, np.random.default_rng(5))
    home, away = np.empty((2, len(rows), runs), np.int16)
    rows = np.array(rows, np.int32)
    if pairings:
        block.play_pairings(np.repeat(rows[:, None], runs, axis=1), home, away)
    else:
        block.play(rows, home, away)
    return home.astype(int), away.astype(int)


@every_model
def test_the_public_check_passes(name, sport):
    check_model(name, invented(sport))


class Flawed(lc.Model):
    """`vsrs`, but for one flaw."""

    def __init__(self, flaw):
        super().__init__()
        self.flaw = flaw

    def fit(self, matches):
        fitted = make_model("vsrs").fit(matches)
        if self.flaw == "ratings":
            fitted.ratings = lambda: fitted.rating_frame(np.full(len(matches.teams), np.nan))
        if self.flaw == "neutral":
            fitted.distribution = lambda fixtures: lc.NormalMargin(np.ones(len(fixtures)), 30, 70)
        if self.flaw == "sampler":
            fitted.sampler = lambda fixtures, cold: FixedSampler(lc.NormalMargin([99.0], 30, 70))
        return fitted

    def walk(self, matches, rows):
        if self.flaw == "walk":
            return self.fit(matches).distribution(matches.take(rows))
        return super().walk(matches, rows)


@pytest.mark.parametrize("flaw", ["ratings", "walk", "neutral", "sampler"])
def test_the_public_check_names_a_flaw(flaw):
    with pytest.raises(lc.LeaguecastError, match=f"contract: [^;]*{flaw}"):
        check_model(Flawed(flaw), invented("shots"))


@every_model
def test_every_market_is_a_distribution_and_they_agree(name, sport):
    forecast = lc.fit(invented(sport), name).forecast(all=True)
    distribution = forecast.distribution
    results = valid(distribution)
    values, p = distribution.margins()
    assert p.min() >= 0
    np.testing.assert_allclose(p.sum(axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(p @ values, distribution.margin(), atol=0.01)
    rounding = 0.005 if name in ("arc-elo", "glicko2") else 1e-6  # see LogisticMargin
    np.testing.assert_allclose(p[:, values > 0].sum(axis=1), results[:, 0], atol=rounding)
    if (grid := distribution.scores()) is not None:
        assert grid.min() >= 0
        np.testing.assert_allclose(np.trace(grid, axis1=1, axis2=2), results[:, 1], atol=1e-6)
        home, away = np.indices(grid.shape[1:])
        totals, chances = diagonal_sums(distribution.scores(), 0)
        likeliest = [map(int, score.split("-")) for score in forecast.table()["likeliest"]]
        picked = [cells[*score] for cells, score in zip(grid, likeliest, strict=True)]
        np.testing.assert_allclose(picked, grid.max(axis=(1, 2)))
        np.testing.assert_allclose(chances @ totals**2, (grid * (home + away) ** 2).sum((1, 2)))
        spread = (grid * (home - away) ** 2).sum((1, 2)) - distribution.margin() ** 2
        np.testing.assert_allclose(distribution.margin_sd() ** 2, spread, rtol=1e-3)
    numbers = forecast.table(line=-0.5).select(pl.col(pl.Float64, pl.Float32))
    assert np.isfinite(numbers.to_numpy()).all()


@every_model
@pytest.mark.parametrize("as_of", [None, "2020-01-01"])
def test_swapping_sides_on_neutral_ground_mirrors_the_forecast(name, sport, as_of):
    fitted = lc.fit(invented(sport), name, as_of=as_of)
    for other in ("Team 2", "Team 7"):
        one = fitted.predict("Team 1", other, neutral=True).row(0, named=True)
        two = fitted.predict(other, "Team 1", neutral=True).row(0, named=True)
        mirrored = (two["p_away"], two["p_draw"], -two["margin"])
        assert (one["p_home"], one["p_draw"], one["margin"]) == pytest.approx(mirrored, abs=1e-6)


@every_model
@pytest.mark.parametrize("cold", [False, True])
@pytest.mark.parametrize("pairings", [False, True])
def test_the_sampler_draws_from_the_distribution(name, sport, cold, pairings):
    fitted = lc.fit(invented(sport), name)
    forecast = fitted.forecast(all=True)
    fixtures, rows = forecast.fixtures, [0, 1, 2]
    assert len({*fixtures.home[rows], *fixtures.away[rows]}) == 6  # no result moves another
    sampler = pickle.loads(pickle.dumps(fitted.sampler(fixtures, cold)))
    assert sampler.mode == "cold" or not cold
    home, away = play(sampler, fixtures, rows, pairings)
    assert min(home.min(), away.min()) >= 0
    distribution = forecast.distribution.take(np.array(rows))
    # A cold run of a model that draws its strengths may leave their errors out.
    slack = 0.012 if cold and fitted.sampler(fixtures, False).mode == "drawn" else 0
    if sampler.mode == "drawn" and getattr(sampler, "logistic", False):
        slack = 0.005  # a normal strength plus logistic luck is only nearly logistic
    values, p = distribution.margins()
    drawn = ((home - away)[:, :, None] <= values).mean(axis=1)
    assert np.abs(drawn - p.cumsum(axis=1)).max() < 2 / RUNS**0.5 + slack
    if (grid := distribution.scores()) is not None:
        totals = diagonal_sums(grid, 0)
        drawn = ((home + away)[:, :, None] <= totals.values).mean(axis=1)
        assert np.abs(drawn - totals.p.cumsum(axis=1)).max() < 2 / RUNS**0.5 + slack


@every_model
def test_a_runs_outlook_averages_to_the_forecast(name, sport):
    fitted = lc.fit(invented(sport), name)
    forecast = fitted.forecast(all=True)
    block = fitted.sampler(forecast.fixtures, False).start(1500, np.random.default_rng(2))
    margins = block.outlook(np.zeros(1500, np.int32)).margin()
    error = 4 * margins.std() / 1500**0.5 + 0.01
    assert margins.mean() == pytest.approx(forecast.distribution.margin()[0], abs=error)


@every_model
def test_a_what_if_draws_only_the_kept_result_in_proportion(name, sport):
    fitted, runs = lc.fit(invented(sport), name), 3000
    block = fitted.sampler(fitted.forecast().fixtures, False).start(runs, np.random.default_rng(2))
    outlook = block.outlook(np.zeros(runs, np.int32))
    (home, away), chance = outlook.draw(np.array([0.0, 0, 1]), runs, block.rng)
    values, p = outlook.margins()
    lost = p * (values < 0)
    assert (home < away).all()
    np.testing.assert_allclose(chance, lost.sum(axis=1), atol=1e-5)
    expected = (lost @ values / lost.sum(axis=1)).mean()
    assert (home - away).mean() == pytest.approx(expected, abs=4 * (home - away).std() / runs**0.5)


@every_model
def test_a_run_carries_uncertainty_unless_it_is_cold(name, sport):
    """One side's margins in two matches go together exactly when runs differ in its strength."""
    fitted = lc.fit(invented(sport), name, as_of="2020-05-15")
    fixtures = fitted.forecast(all=True).fixtures
    rows = np.flatnonzero(fixtures.home == 0)[:2]
    for cold in (False, True):
        sampler = fitted.sampler(fixtures, cold)
        home, away = play(sampler, fixtures, rows, runs=4 * RUNS)
        correlation = np.corrcoef(home - away)[0, 1]
        assert abs(correlation) < 0.008 if sampler.mode == "cold" else correlation > 0.008


@every_model
def test_a_walk_equals_fitting_on_each_morning(name, sport):
    matches, model = invented(sport), make_model(name)
    days = np.unique(matches.day[matches.played])
    openers = [matches.day[matches.season == season].min() for season in (1, 3)]
    rows = np.flatnonzero(np.isin(matches.day, [*days[:3], *days[10::40], *openers]))
    walked, refitted = model.walk(matches, rows), lc.Model.walk(model, matches, rows)
    np.testing.assert_allclose(valid(walked), refitted.results(), atol=1e-6)
    np.testing.assert_allclose(walked.margin(), refitted.margin(), atol=1e-4)


@every_model
def test_a_later_result_changes_no_earlier_forecast(name, sport):
    matches, model = invented(sport), make_model(name)
    frame, rows = matches.frame, np.flatnonzero(matches.played)
    for turn in (rows[20], rows[-60]):
        later = pl.col("date") >= frame["date"][int(turn)]
        swapped = frame.with_columns(
            pl.when(later).then(theirs).otherwise(ours).alias(ours)
            for one, other in (("home", "away"), ("away", "home"))
            for ours, theirs in zip(counts(frame, one), counts(frame, other), strict=True)
        )
        before, after = (
            model.walk(m, rows).results() for m in (matches, rebuilt(matches, swapped))
        )
        earlier = matches.day[rows] <= matches.day[turn]
        np.testing.assert_allclose(before[earlier], after[earlier], atol=1e-12)
        assert np.abs(before[~earlier] - after[~earlier]).max() > 0.01


@every_model
def test_the_first_rounds_are_sane(name, sport):
    matches = invented(sport)
    results = valid(make_model(name).walk(matches, np.arange(24)))
    assert results[:, [0, 2]].min() > 0.01
    assert results[:6, [0, 2]].min() > 0.1
    low, high = USUAL_DRAW[sport]
    assert low / 4 < results[6:, 1].min() < results[6:, 1].max() < high * 1.2


@every_model
def test_a_fit_needs_no_result(name, sport):
    fitted = lc.fit(invented(sport), name, as_of="2020-01-01")
    assert fitted.ratings()["rating"].n_unique() == 1
    assert fitted.history().is_empty()
    forecast = fitted.forecast()
    valid(forecast.distribution)
    home, away = play(fitted.sampler(forecast.fixtures, False), forecast.fixtures, [0])
    assert 0.15 < (home > away).mean() < 0.7
    assert all(isinstance(v, str) or np.isfinite(v) for v in fitted.summary().values())


def without(matches, seasons):
    theirs = (pl.col("home") == "Team 1") | (pl.col("away") == "Team 1")
    return matches.frame.filter(~(theirs & pl.col("season").str.head(4).is_in(seasons)))


def never_scoring(frame):
    return frame.with_columns(
        pl.col(counts(frame, side)) * (pl.col(side) != "Team 1") for side in ("home", "away")
    )


def its_last_season(matches, frame, name):
    """Team 1's chances of a win, a draw and a loss in each match of the last season."""
    matches = rebuilt(matches, frame)
    hosts, visits = ((matches.frame[side] == "Team 1").to_numpy() for side in ("home", "away"))
    rows = np.flatnonzero((hosts | visits) & (matches.year == 2023))
    results = valid(make_model(name).walk(matches, rows))
    return np.where(hosts[rows, None], results, results[:, ::-1])


@every_model
@pytest.mark.parametrize("absent", [["2020", "2021", "2022"], ["2021", "2022"]])
def test_a_new_or_dormant_club_gets_sane_forecasts(name, sport, absent):
    matches = invented(sport)
    results = its_last_season(matches, without(matches, absent), name)
    low, high = USUAL_DRAW[sport]
    assert results[0, [0, 2]].min() > 0.04
    assert results[:, [0, 2]].min() > 0.01
    assert low < results[0, 1] < high


@every_model
@pytest.mark.parametrize("absent", [[], ["2020", "2021", "2022"]])
def test_a_club_that_has_never_scored_is_an_outsider_with_a_chance(name, sport, absent):
    matches = invented(sport)
    results = its_last_season(matches, never_scoring(without(matches, absent)), name)
    assert 0 < results[-1, 0] < results[-1, 2] < 1
    if absent:
        assert results[1, 0] > 0.005  # after one such match


@every_model
def test_history_ends_at_the_ratings(name, sport):
    matches = invented(sport)
    fitted = lc.fit(matches, name, as_of=matches.last_played + dt.timedelta(days=1))
    history, ratings = fitted.history(), dict(fitted.ratings().select("team", "rating").rows())
    assert history.height == 2 * matches.played.sum()
    spread = np.std(list(ratings.values()))
    for team, rating in history.filter(date=matches.last_played).select("team", "rating").rows():
        assert rating == pytest.approx(ratings[team], abs=0.02 * spread)


@every_model
def test_ratings_find_the_true_strengths(name, sport):
    truth = {"spread": 1.5 * SPORTS[sport].spread, "carry_over": 1, "seed": 1}
    made = lc.invent(LEAGUES[sport], range(2021, 2024), teams=16, sport=sport, **truth)
    both = lc.fit(made.matches, name).ratings().join(made.strengths, on="team")
    assert np.corrcoef(both["rating"], both["strength"])[0, 1] > 0.75


@every_model
def test_a_shift_moves_only_that_teams_chances_or_is_refused(name, sport):
    matches = invented(sport)
    if not make_model(name).shiftable:
        with pytest.raises(lc.LeaguecastError, match="cannot be shifted"):
            lc.fit(matches, name, shifts=[lc.Shift("Team 1", 1)])
        return
    plain = lc.fit(matches, name)
    amount = plain.ratings()["rating"].std()
    before = plain.predict(all=True)
    gain = lc.fit(matches, name, shifts=[lc.Shift("Team 1", amount)]).predict(all=True)["margin"]
    gain = (gain - before["margin"]).to_numpy()
    hosts, visits = ((before[side] == "Team 1").to_numpy() for side in ("home", "away"))
    assert gain[hosts].mean() > 0 > gain[visits].mean()
    assert not gain[~hosts & ~visits].any()


@pytest.mark.parametrize(
    ("name", "league", "sport", "reason"),
    [
        ("dixon-coles", "afl", None, "counts goals.*shots"),
        ("nested-poisson", "nrl", None, "counts goals.*tries"),
        ("dixon-coles", "generic", "shots", "average 8"),
        ("nested-poisson", "soccer", "tries", "average 2"),
        ("poseidon", "epl", None, "has none"),
        ("poseidon", "generic", "goals", "home_tries"),
    ],
)
def test_a_model_refuses_scores_that_it_cannot_suit(name, league, sport, reason):
    matches = lc.invent(league, [2024], sport=sport).matches
    with pytest.raises(lc.LeaguecastError, match=reason):
        lc.fit(matches, name)
    with pytest.raises(lc.LeaguecastError, match=reason):
        make_model(name).walk(matches, np.arange(len(matches)))


@pytest.mark.parametrize(
    ("name", "league", "first"),
    [
        (name, league, first)
        for league, sport, first in (
            ("mls", "goals", 2012),
            ("epl", "goals", 2012),
            ("nrl", "tries", 2014),
        )
        for name in MODELS
        if (name, sport) in CASES
    ],
)
def test_every_real_match_day_gets_a_valid_forecast(real, name, league, first):
    matches = real(league)
    rows = np.flatnonzero(matches.year >= first)
    results = valid(make_model(name).walk(matches, rows))
    assert results[:, [0, 2]].min() > 0.0005
    tipped = (results[:, 0] > results[:, 2]) == (matches.margin[rows] > 0)
    assert tipped[matches.margin[rows] != 0].mean() > 0.6
