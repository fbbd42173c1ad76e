"""The two families of score, and the sampler that draws from them."""

import numpy as np
import pytest
from scipy import stats

import leaguecast as lc
from leaguecast.models.distributions import diagonal_sums
from leaguecast.models.kalman.scores.goals import Goals
from leaguecast.models.kalman.scores.points import Points
from leaguecast.models.kalman.scores.usual_margins import UsualMargins

RUNS = 200_000
FAMILIES = {
    "shots": (25.0, 36.0, 170.0, 28.0, 0.5, 0.0),
    "tries": (-14.0, 16.0, 38.0, 13.0, 0.9, 0.875),
    "no draws": (0.4, 2.3, 5.5, 2.2, 0.01, 0.0),
    "goals": (0.4, 0.3, 1.3, 0.12, 0.0, 0.0),
    "a rout": (7.0, 0.5, 1.3, 0.12, 0.0, 0.0),
}
every_family = pytest.mark.parametrize("family", FAMILIES)


def made(family, count=1):
    terms = FAMILIES[family]
    arrays = [np.full(count, term) for term in terms]
    return Points(*arrays, np.zeros((count, 0))) if terms[4] else Goals(*arrays[:3], terms[3])


def assert_drawn_from(grid, home, away):
    """A chi-squared test over the scores, with the rare ones pooled."""
    expected = grid.ravel() / grid.sum() * len(home)
    counts = np.bincount(home.astype(int) * len(grid) + away, minlength=grid.size)
    assert not counts[expected == 0].any()
    common = expected > 10
    pooled = [np.append(x[common], x[~common].sum()) for x in (counts, expected)]
    assert stats.chisquare(*pooled).pvalue > 1e-4


def test_goals_are_binomial_with_a_shared_goal():
    lead, level, shared = 0.8, 1.6, 0.12
    tilt = np.exp(2 * np.arcsinh(lead / 4 / level))
    home, away = (
        stats.binom.pmf(np.arange(22), 20, (rate - shared * min(level / tilt, 1)) / 20)
        for rate in (level * tilt, level / tilt)
    )
    grid = (1 - shared) * np.outer(home, away)
    grid[1:, 1:] += shared * np.outer(home, away)[:-1, :-1]
    goals = Goals(np.array([lead]), np.zeros(1), np.array([level]), shared)
    np.testing.assert_allclose(goals.scores()[0], grid, atol=1e-7)
    assert np.prod(goals.expected_scores()) == pytest.approx(level**2)


@every_family
def test_closed_forms_agree_with_the_grid(family):
    distribution = made(family)
    grid = distribution.scores()[0]
    home, away = np.indices(grid.shape)
    assert grid.sum() == pytest.approx(1, abs=1e-6)
    results = [grid[home > away].sum(), grid.trace(), grid[home < away].sum()]
    np.testing.assert_allclose(distribution.results()[0], results, atol=1e-6)
    for margin in (-7, -1, 0, 1, 2.5):
        below = grid[home - away <= margin].sum()
        assert distribution.margin_cdf(np.array([margin])) == pytest.approx(below, abs=1e-6)
    means = [(grid * home).sum(), (grid * away).sum()]
    np.testing.assert_allclose(np.ravel(distribution.expected_scores()), means, atol=0.03)
    for score in ((0, 0), (2, 1), (0, 14), (4, 12), (13, 12)):
        assert distribution.chance_of(*score) == pytest.approx(grid[score], abs=1e-12)


def test_points_keep_the_mean_total_that_they_are_given():
    mean, sd, total, total_sd, band, paired = FAMILIES["tries"]
    usual = UsualMargins(np.array([band]), np.array([paired]), np.zeros((1, 0)), np.zeros(1))
    points = Points.averaging(*np.array([[mean, sd, total, total_sd]]).T, usual)
    totals, p = diagonal_sums(points.scores(), 0)
    assert p @ totals == pytest.approx(total, rel=0.01)


@every_family
@pytest.mark.parametrize("batch", [1, 30_000])
def test_a_forced_result_is_drawn_from_its_share_of_the_grid(family, batch):
    grid, kept = made(family).scores()[0], np.array([0.2, 0.5, 1])
    home, away = np.indices(grid.shape)
    grid = grid * kept[1 - np.sign(home - away)]
    scores, chance = made(family, batch).draw(kept, 30_000, np.random.default_rng(0))
    np.testing.assert_allclose(chance, np.full(batch, grid.sum()), atol=1e-6)
    assert_drawn_from(grid, *scores)


def season(sport="tries", **values):
    league = "soccer" if sport == "goals" else "generic"
    matches = lc.invent(league, [2023, 2024], teams=8, sport=sport, unplayed=1).matches
    # Fortnightly rounds spread the fixtures over several of the sampler's periods.
    frame = matches.frame.with_columns(
        date=matches.frame["date"][0] + (matches.frame["date"] - matches.frame["date"][0]) * 2
    )
    fitted = lc.fit(lc.Matches.build(frame, matches.league), params=values)
    return fitted, fitted.forecast(all=True).fixtures


@every_family
@pytest.mark.parametrize("pairings", [False, True])
def test_the_kernels_draw_every_score_as_often_as_the_grid_says(family, pairings):
    fitted, fixtures = season("tries" if FAMILIES[family][4] else "goals")
    sampler = fitted.sampler(fixtures, cold=True)
    names = ["lead", "sd", "total", "total_sd", "band", "paired"]
    for name, term in zip(names, FAMILIES[family], strict=True):
        sampler.table[name] = term
    sampler.table["shared_goal"] = FAMILIES[family][3]
    sampler.has_pairs = bool(FAMILIES[family][5])
    block = sampler.start(RUNS, np.random.default_rng(1))
    home, away = np.empty((2, 1, RUNS), np.int16)
    if pairings:
        block.play_pairings(np.zeros((1, RUNS), np.int32), home, away)
    else:
        block.play(np.zeros(1, np.int32), home, away)
    assert_drawn_from(made(family).scores()[0], home[0], away[0])


def test_a_season_is_as_wide_as_the_drifting_posterior():
    fitted, fixtures = season(class_sd=0.38, form_sd=0.4, form_half_life=45, widening=0)
    block = fitted.sampler(fixtures, cold=False).start(40_000, np.random.default_rng(2))
    home, away = np.empty((2, len(fixtures), 40_000), np.int16)
    block.play(np.arange(len(fixtures), dtype=np.int32), home, away)
    forecast, margins = fitted.distribution(fixtures), (home - away).astype(float)
    np.testing.assert_allclose(margins.std(axis=1), forecast.margin_sd(), rtol=0.02)

    # The exact covariance of one side's margins, from the filter's state on each match day.
    rows = np.flatnonzero((fixtures.home == 0) | (fixtures.away == 0))
    run = fitted.strength.likeliest
    belief = fitted.strength.belief(run, int(fixtures.season[0]), np.arange(8))
    weights = np.zeros((len(rows), len(belief.mean)))
    for place, row in enumerate(rows):
        own, other = belief.classes(np.array([0, fixtures.home[row] + fixtures.away[row]]))
        weights[place, own : own + 2], weights[place, other : other + 2] = 1, -1
    shared, days = 0, fixtures.day[rows].tolist()
    for first, second in zip(*np.triu_indices(len(rows), 1), strict=True):
        keep = np.exp(-belief.laws[1] * (days[second] - days[first]))
        shared += 2 * weights[first] @ belief.on(days[first]).cov @ (keep * weights[second])
    shared *= run.scale[-1] * fitted.seen.unit[-1] ** 2
    difference = np.where(fixtures.home[rows] == 0, 1, -1) @ margins[rows]
    alone = (forecast.margin_sd()[rows] ** 2).sum()
    assert shared > alone
    assert difference.var() == pytest.approx(alone + shared, rel=0.05)


def test_extra_time_is_a_third_of_a_match_then_a_coin():
    fitted, fixtures = season("goals")
    sampler, leads = fitted.sampler(fixtures, cold=True), np.array([0, 0.8, -3])
    sampler.table["lead"][:3], sampler.table["total"] = leads, 1.3
    rows = np.arange(3, dtype=np.int32)[np.newaxis]
    (chances,) = sampler.start(3, np.random.default_rng(0)).decider(rows, extra_time=True)
    tilt = np.exp(2 * np.arcsinh(leads / 4 / 1.3))
    margin = stats.skellam(1.3 * tilt / 3, 1.3 / tilt / 3)
    np.testing.assert_allclose(chances, margin.sf(0) + margin.pmf(0) / 2, atol=1e-5)
