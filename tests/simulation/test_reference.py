"""The simulator against a short plain-Python season under the Arc's Elo."""

import itertools
import math
import random
from collections import Counter

import pytest
from scipy.stats import norm
from small_leagues import column, league, matches

import leaguecast as lc

PLAYED = [("A", "B", 140, 60), ("C", "D", 100, 70), ("E", "F", 80, 81)]
FIXTURES = [p for p in itertools.combinations("ABCDEF", 2) if p not in [r[:2] for r in PLAYED]]
# k is large, so that hot and cold are far apart.
PARAMS = {"k": 200, "k_early": 200, "k_finals": 200, "home_advantage": 40}
PARAMS |= {"margin_slope": 0.0464, "margin_sd": 37.1, "loser_score": 75}
SEASONS = 8000


def one_season(opening, k, rng):
    elo, points, scored, conceded = dict(opening), Counter(), Counter(), Counter()

    def play(home, away, advantage=40):
        chance = 1 / (1 + 10 ** (-(elo[home] - elo[away] + advantage) / 400))
        margin = round(rng.gauss(math.log(chance / (1 - chance)) / 0.0464, 37.1))
        change = k * (1 / (1 + math.exp(-0.0464 * margin)) - chance)
        elo[home] += change
        elo[away] -= change
        return home, away, 75 + max(margin, 0), 75 - min(margin, 0)

    def final(*sides):
        home, away, ours, theirs = play(*sides)
        return home if (ours - theirs or rng.random() - 0.5) > 0 else away

    results = PLAYED + [play(*pair) for pair in FIXTURES]
    for home, away, ours, theirs in results:
        for team, own, other in ((home, ours, theirs), (away, theirs, ours)):
            points[team] += 1 + (own > other) - (own < other)
            scored[team] += own
            conceded[team] += other
    ladder = sorted(elo, key=lambda t: (points[t], scored[t] / conceded[t]), reverse=True)
    champion = final(final(ladder[0], ladder[3]), final(ladder[1], ladder[2]), 0)
    return {"finals": ladder[:4], "champion": [champion], "last": ladder[-1:]}, results


@pytest.fixture(scope="module")
def fitted():
    rules = league(finals="top-four", order=["points", "percentage"])
    return lc.fit(matches(PLAYED + FIXTURES, rules), "arc-elo", params=PARAMS)


def assert_agrees(season, references):
    for name in ("finals", "champion", "last"):
        counts = Counter(team for outcomes in references for team in outcomes[name])
        for team, p in column(season.outcomes, name).items():
            error = math.sqrt(p * (1 - p) * (1 / len(references) + 1 / season.effective_runs))
            assert counts[team] / len(references) == pytest.approx(p, abs=4 * error + 1e-4)


@pytest.mark.parametrize("cold", [False, True])
def test_hot_and_cold(fitted, cold):
    rng, opening = random.Random(1), column(fitted.ratings(), "rating")
    references = [one_season(opening, 0 if cold else 200, rng)[0] for _ in range(SEASONS)]
    assert_agrees(lc.simulate(fitted, cold=cold), references)
    with pytest.raises(AssertionError):
        assert_agrees(lc.simulate(fitted, cold=not cold), references)


def test_a_hot_what_if_equals_rejection(fitted):
    rng, opening = random.Random(2), column(fitted.ratings(), "rating")
    seasons = [one_season(opening, 200, rng) for _ in range(3 * SEASONS)]
    kept = [outcomes for outcomes, results in seasons if results[-1][3] > results[-1][2]]
    supposed = lc.simulate(fitted, what_if="F beat D")
    assert_agrees(supposed, kept)
    assert supposed.scenario_chance == pytest.approx(len(kept) / len(seasons), abs=0.013)


def test_an_unlikely_scenario_keeps_its_precision():
    season = lc.invent("afl", [2024, 2025], unplayed=0.5)
    fitted = lc.fit(season.matches, "arc-elo")
    worst = fitted.ratings()["team"][-1]
    supposed = lc.simulate(fitted, 20_000, what_if=f"{worst} win out", proofs=False)
    assert supposed.scenario_chance < 1e-3
    assert supposed.effective_runs > 5000
    assert (
        column(supposed.outcomes, "wins_low")[worst]
        == column(supposed.outcomes, "wins_high")[worst]
    )


def test_strength_of_schedule_is_what_an_average_side_would_get():
    params = {"home_advantage": 8, "margin_sd": 37}
    fitted = lc.fit(matches(PLAYED + FIXTURES, league()), "vsrs", params=params)
    rating, strength = column(fitted.ratings(), "rating"), lc.schedule_strength(fitted)
    for part, rows in (("played", PLAYED), ("remaining", FIXTURES)):
        for team in rating:
            margins = [1008 - rating[row[1]] for row in rows if row[0] == team]
            margins += [992 - rating[row[0]] for row in rows if row[1] == team]
            points = [norm.sf(0.5, m, 37) + norm.sf(-0.5, m, 37) for m in margins]
            assert column(strength, f"{part}_margin")[team] == pytest.approx(
                sum(margins) / len(margins)
            )
            assert column(strength, f"{part}_points")[team] == pytest.approx(
                sum(points) / len(points)
            )


@pytest.mark.parametrize("model", ["kalman", "sogr"])
def test_drawn_strengths_lean_towards_a_what_if_without_changing_its_odds(model, monkeypatch):
    fitted = lc.fit(lc.invent("afl", [2024, 2025], unplayed=0.85).matches, model)
    worst = fitted.ratings()["team"][-1]
    assert (
        lc.simulate(fitted, 20_000, what_if=f"{worst} win out", proofs=False).effective_runs > 8000
    )
    mild = {"what_if": f"{worst} win", "proofs": False}
    tilted = lc.simulate(fitted, 50_000, **mild)
    monkeypatch.setattr("leaguecast.simulation.simulate.find_tilt", lambda *_: None)
    plain = lc.simulate(fitted, 50_000, **mild)
    assert tilted.effective_runs > plain.effective_runs
    assert tilted.scenario_chance == pytest.approx(plain.scenario_chance, rel=0.02)
    expected = column(plain.outcomes, "mean_wins")
    assert column(tilted.outcomes, "mean_wins") == pytest.approx(expected, abs=0.1)
