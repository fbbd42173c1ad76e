"""Whatever can be asked of a season can be asked in every format."""

import pickle
from functools import cache

import polars as pl
import pytest

import leaguecast as lc
from leaguecast.simulation.blocks import run_blocks

# Each preset's last two seasons, and how many teams have some outcomes.
FORMATS = {
    "nfl": ([2025, 2026], {"finals": 14, "division": 8, "first_seed": 2, "final": 2}),
    "nba": ([2025, 2026], {"finals": 16, "top_six": 12, "play_in": 8, "conference_final": 4}),
    "nhl": ([2025, 2026], {"finals": 16, "division": 4, "presidents_trophy": 1}),
    "scotland": ([2025, 2026], {"top_six": 6, "play_off": 1}),
    "premiership-rugby": ([2025, 2026], {"finals": 4, "home_semi_final": 2}),
    "world-cup": ([2022, 2026], {"finals": 32, "group_winner": 12, "round_of_16": 16}),
    "champions-league": ([2025, 2026], {"finals": 16, "top_eight": 8, "top_24": 24}),
}


@cache
def late_in_a_season(name):
    return lc.fit(lc.invent(name, FORMATS[name][0], unplayed=0.25).matches, "vsrs")


@pytest.mark.parametrize("name", FORMATS)
def test_outcomes_proofs_importance_and_wins_needed(name):
    places = FORMATS[name][1] | {"champion": 1}
    main = next(iter(places))
    season = lc.simulate(late_in_a_season(name), 3000, focus=main)
    outcomes = season.outcomes.sort("team")
    assert outcomes.select(*places).sum().row(0, named=True) == pytest.approx(places)
    proved = lc.clinched(season.fitted.matches).sort("team")
    assert proved.equals(season.proved.sort("team"))
    for outcome in season.labels:
        assert (outcomes[outcome] == proved[outcome].cast(pl.Float64)).all()
    assert season.importance(main)["importance"].max() > 0.02
    team, chance = outcomes.sort((pl.col(main) - 0.5).abs())["team", main].row(0)
    needed = season.needed(main, team=team)
    assert (needed["share"] * needed["probability"]).sum() == pytest.approx(chance, abs=0.01)
    supposed = lc.simulate(season.fitted, 3000, what_if=f"{team} win out", proofs=False)
    assert supposed.outcomes.filter(team=team)[main].item() > chance + 0.1


@pytest.mark.parametrize("name", FORMATS)
def test_a_job_gives_the_same_sums_on_another_machine(name):
    job = lc.simulate(late_in_a_season(name), 200, proofs=False).job
    here, there = (run_blocks(each, range(1)) for each in (job, pickle.loads(pickle.dumps(job))))
    assert (here.outcomes == there.outcomes).all()


def test_a_season_pickles_with_its_proofs():
    season = lc.simulate(lc.fit(lc.invent("afl", [2025], unplayed=0.1).matches), 200)
    assert season.settled
    again = pickle.loads(pickle.dumps(season))
    assert again.outcomes.equals(season.outcomes)
    assert again.clinching.ways() == season.clinching.ways()


@pytest.mark.parametrize("name", FORMATS)
def test_season_backtests_grow_more_accurate(real, name):
    year = 2022 if name == "world-cup" else 2024
    matches = real(name.replace("-", "_"), name).since(year - 4).through(year)
    scores = lc.backtest_seasons(matches, "vsrs", year, runs=300, played=[0.2, 0.9]).summary
    assert scores["brier"][1] < 0.8 * scores["brier"][0]


@pytest.mark.parametrize(
    ("name", "teams", "matches"),
    [("nrl", 18, 24), ("afl", 18, 23), ("nfl", 32, 17), ("nhl", 32, 84)],
)
def test_a_season_from_the_rules_alone(cli, tmp_path, name, teams, matches):
    path = tmp_path / "results.csv"
    lc.invent(name, [2026]).matches.frame.write_csv(path)
    how = ("--season", 2027, "--model", "vsrs", "--runs", 500, "--format", "csv")
    result = cli("simulate", path, "--league", name, *how)
    outcomes = pl.read_csv(result.out.encode())
    assert (outcomes.height, outcomes["played"].sum()) == (teams, 0)
    assert outcomes["mean_wins"].mean() == pytest.approx(matches / 2, rel=0.02)
    assert "a fair draw made at random" in result.err


@pytest.mark.parametrize(
    ("name", "message"), [("world-cup", "rules for 2027 are not known"), ("scotland", "name them")]
)
def test_a_season_whose_teams_are_unknown_is_refused(name, message):
    with pytest.raises(lc.LeaguecastError, match=message):
        lc.simulate(late_in_a_season(name), season=2027)
