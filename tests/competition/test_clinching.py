import itertools

import numpy as np
import polars as pl
import pytest
from small_leagues import column, league, matches

import leaguecast as lc

OUTCOMES = {
    "top_two": {"places": [1, 2]},
    "bottom_two": {"places": [-2, -1]},
    "group_winner": {"places": [1, 1], "in_group": True},
}


def reachable_places(teams, rivals, played, fixtures, points, bonus, wins_count):
    """Every place that each team can take, with level teams free to finish either way round."""
    places = {team: set() for team in teams}
    for signs in itertools.product([1, 0, -1], repeat=len(fixtures)):
        key = {team: [bonus[team], 0] for team in teams}
        known = [(h, a, np.sign(hs - as_)) for h, a, hs, as_ in played]
        for home, away, sign in known + [(*f, s) for f, s in zip(fixtures, signs, strict=True)]:
            for team, result in ((home, sign), (away, -sign)):
                key[team][0] += points[1 - result]
                key[team][1] += wins_count and result > 0
        for team in teams:
            above = sum(key[other] > key[team] for other in rivals[team])
            level = sum(key[other] == key[team] for other in rivals[team])
            places[team] |= set(range(above + 1, above + level + 1))
    return places


@pytest.mark.parametrize("seed", range(60))
def test_proofs_equal_exhaustive_search_with_draws_byes_and_groups(seed):
    rng = np.random.default_rng(seed)
    teams, groups = [*"ABCDEF"], {"X": [*"ABC"], "Y": [*"DEF"]}
    pairs = [*itertools.permutations(teams, 2)]
    pairs = [pairs[i] for i in rng.permutation(len(pairs))]
    played = [(*pair, *rng.integers(0, 3, 2).tolist()) for pair in pairs[:16]]
    fixtures = [("A", "D"), ("B", "E"), ("C", "F"), *pairs[16:19]]
    rounds = [str(number // 2) for number in range(22)]
    rows = played + fixtures
    bonus = {
        t: len({*rounds} - {r for r, m in zip(rounds, rows, strict=True) if t in m}) for t in teams
    }
    points, wins_count = [(3, 1, 0), (2, 1, 0)][seed % 2], seed % 3 == 0
    rules = league(
        groups=groups,
        outcomes=OUTCOMES,
        order=["points", *["wins"] * wins_count, "difference"],
        points=dict(zip(("win", "draw", "loss"), points, strict=True), bye=1),
    )
    with pytest.warns(lc.LeaguecastWarning, match="declares no format"):
        proved = lc.clinched(matches(rows, rules, round=rounds))
    own_group = {team: group for group in groups.values() for team in group}
    arguments = (played, fixtures, points, bonus, wins_count)
    overall = reachable_places(teams, dict.fromkeys(teams, teams), *arguments)
    grouped = reachable_places(teams, own_group, *arguments)
    for name, places, wanted in [
        ("champion", overall, {1}),
        ("top_two", overall, {1, 2}),
        ("bottom_two", overall, {5, 6}),
        ("last", overall, {6}),
        ("group_winner", grouped, {1}),
    ]:
        expected = {
            t: True if p <= wanted else None if p & wanted else False for t, p in places.items()
        }
        assert column(proved, name) == expected, name


def test_rivals_who_must_meet_can_eliminate_a_team_that_could_catch_each_of_them():
    rulings = [{"season": "2025", "team": t, "points": p} for t, p in (("B", 3), ("C", 3))]
    rows = [("A", "D"), ("B", "C")]
    proved = lc.clinched(matches(rows, league(rulings, points={"win": 3})))
    assert column(proved, "champion") == {"A": False, "B": None, "C": None, "D": False}


def test_a_tie_that_scores_could_break_is_open_until_both_have_finished():
    played = [("A", "C", 9, 0), ("B", "D", 0, 0), ("A", "D", 0, 0)]
    assert (
        column(lc.clinched(matches([*played, ("B", "C")], league(matches=2))), "champion")["A"]
        is None
    )
    finished = [*played, ("B", "C", 1, 0), ("E", "F"), ("F", "E", 0, 0)]
    ruling = [{"season": "2025", "team": team, "points": -5} for team in "EF"]
    assert (
        column(lc.clinched(matches(finished, league(ruling, matches=2))), "champion")["A"] is True
    )


@pytest.mark.parametrize(
    ("name", "years"),
    [("afl", range(2021, 2026)), ("nrl", range(2021, 2026)), ("epl", range(2018, 2023))],
)
def test_nothing_proved_in_a_real_season_later_fails(real, name, years):
    for year in years:
        season = real(name).since(year).through(year)
        final = lc.clinched(season, year)
        assert final.null_count().sum_horizontal()[0] == 0
        weeks = season.frame["date"].dt.truncate("1w").unique().sort()
        proofs = []
        for monday in weeks:
            proved = lc.clinched(season, year, as_of=monday)
            same = (proved.drop("team") == final.drop("team")).select(pl.all().all())
            assert all(same.row(0)), monday
            proofs.append(sum(proved.drop("team").count().row(0)))
        assert proofs[0] == 0
        assert proofs[-6] > 0
        assert proofs == sorted(proofs)
