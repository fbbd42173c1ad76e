"""A sample of single seasons, and the scenarios that are worked out from it."""

import numpy as np
import pytest

import leaguecast as lc
from leaguecast.simulation.scenarios import (
    FEWEST_RUNS,
    Contest,
    count_runs,
    sample_seasons,
    scenarios,
)


def sampled(league, runs, unplayed):
    fitted = lc.fit(lc.invent(league, [2024, 2025], unplayed=unplayed).matches)
    season = lc.simulate(fitted, runs, proofs=False)
    sides = season.competition.regular.frame.select("home", "away").rows()
    contests = [Contest(home, away, row) for row, (home, away) in enumerate(sides)]
    return season, sample_seasons(season, contests, runs)


@pytest.mark.parametrize("league", ["afl", "nhl", "scotland"])
def test_the_sample_holds_the_very_seasons_that_were_tallied(league):
    season, sample = sampled(league, 6400, 0.25)
    assert sample.runs == 6400
    assert np.array_equal(count_runs(sample.outcomes), season.tallies.outcomes[0])
    assert sample.draws.any() == (league != "nhl")


def test_scenarios_agree_with_what_ifs_whether_common_or_rare():
    season, sample = sampled("nrl", 64_000, 0.3)
    middle = season.outcomes.sort(abs(season.outcomes["finals"] - 0.5))["team"][0]
    teams = (middle, season.outcomes["team"][0], season.outcomes["team"][-1])
    found = [each for each in scenarios(season, sample) if each.team in teams]
    assert len(found) == 18 and min(each.chance for each in found) < 1e-3
    for each in found:
        given = lc.simulate(
            season.fitted, 3000, 1, what_if=f"{each.team} {each.name}", proofs=False
        )
        assert each.chance == pytest.approx(given.scenario_chance, rel=0.2)
        exact = given.outcomes.filter(team=each.team).row(0, named=True)
        for name, p in each.chances.items():
            variance = max(p * (1 - p), 0.005) * (1 / each.runs + 1 / given.effective_runs)
            assert abs(p - exact[name]) < 4 * variance**0.5, (each.team, each.name, name)


def test_with_few_runs_a_rare_scenario_is_left_out():
    found = scenarios(*sampled("nrl", 1280, 0.3))
    assert found and min(each.runs for each in found) >= FEWEST_RUNS
    assert sum(each.name == "win out" for each in found) < 3
