"""The simulator against exhaustive enumeration, under a trivial model in plain NumPy."""

import itertools
from collections import Counter, defaultdict
from functools import partial

import numpy as np
import pytest
from small_leagues import Coins, brute_order, column, every_ending, league, matches, place_chances

import leaguecast as lc

RUNS = 200_000
cold = partial(lc.simulate, cold=True)  # so that matches are independent, as the sums assume
CLOSE = 0.005  # over four standard errors
ORDER = ["points", "head-to-head points", "difference"]
PLAYED = [("A", "B", 0, 1), ("C", "D", 1, 1)]
FIXTURES = [("A", "C"), ("B", "D"), ("D", "A"), ("C", "B")]
TOP_TWO = {"top_two": {"places": [1, 2]}}


@pytest.fixture(scope="module")
def fitted():
    return lc.fit(matches(PLAYED + FIXTURES, league(order=ORDER, outcomes=TOP_TWO)), Coins)


def exactly(fitted, given=lambda results: True, bonus=None):
    """The chance of `given`, and of each team's places and points if it holds."""
    total, places, points = 0, defaultdict(Counter), defaultdict(Counter)
    for results, p in every_ending(fitted, FIXTURES):
        if given(results):
            total += p
            clusters = brute_order("ABCD", PLAYED + results, ORDER, bonus=bonus)
            for team, chances in place_chances(clusters).items():
                places[team].update({place: p * share for place, share in chances.items()})
                points[team][earned(team, results), True] += p * (
                    chances.get(1, 0) + chances.get(2, 0)
                )
                points[team][earned(team, results), None] += p
    return total, {t: {k: v / total for k, v in c.items()} for t, c in places.items()}, points


def earned(team, results):
    signs = [
        np.sign(hs - as_) * (1 if h == team else -1)
        for h, a, hs, as_ in PLAYED + results
        if team in (h, a)
    ]
    return sum(signs) + len(signs)


def top_two(places):
    return {team: chances.get(1, 0) + chances.get(2, 0) for team, chances in places.items()}


def test_positions_points_and_wins_needed(fitted):
    season = cold(fitted, RUNS, focus="top_two")
    _, places, points = exactly(fitted)
    for team, position, p, _ in season.positions.rows():
        assert p == pytest.approx(places[team].get(position, 0), abs=CLOSE)
    assert column(season.outcomes, "top_two") == pytest.approx(top_two(places), abs=CLOSE)
    for team, total, share, p, error in season.needed().rows():
        assert share == pytest.approx(points[team][total, None], abs=CLOSE)
        exact = points[team][total, True] / points[team][total, None]
        assert p == pytest.approx(exact, abs=4 * error + 1e-9)
    cut_off = Counter()
    for results, p in every_ending(fitted, FIXTURES):
        cut_off[sorted(earned(team, results) for team in "ABCD")[-2]] += p
    assert dict(season.cut_off().select("points", "probability").rows()) == pytest.approx(
        dict(cut_off), abs=CLOSE
    )


@pytest.mark.parametrize(
    ("texts", "given", "bonus"),
    [
        (["C beat A"], lambda r: r[0][3] > r[0][2], None),
        (["b and d draw", "A lose to D"], lambda r: r[1][2] == r[1][3] and r[2][2] > r[2][3], None),
        (["C 0-0 A"], lambda r: r[0][2:] == (0, 0), None),
        (["D win out", "D beats B 1-0"], lambda r: r[1][3] > r[1][2] and r[2][2] > r[2][3], None),
        (["B docked 2 points"], lambda r: True, {"B": -2}),
    ],
)
def test_what_if_is_conditioning(fitted, texts, given, bonus):
    season = cold(fitted, RUNS // 2, what_if=texts)
    chance, places, _ = exactly(fitted, given, bonus)
    assert season.scenario_chance == pytest.approx(chance)
    assert column(season.outcomes, "top_two") == pytest.approx(top_two(places), abs=0.007)
    before = top_two(exactly(fitted)[1])
    assert column(season.outcomes, "top_two_before") == pytest.approx(before, abs=0.007)


def test_each_result_moves_the_odds_as_enumeration_says(fitted):
    season = cold(fitted, RUNS, focus="top_two", watch="all")
    for row in season.swings().rows(named=True):
        match = FIXTURES.index((row["home"], row["away"]))
        for name, sign in (("if_home", 1), ("if_draw", 0), ("if_away", -1)):
            _, places, _ = exactly(fitted, lambda r: np.sign(r[match][2] - r[match][3]) == sign)  # noqa: B023
            assert row[name] == pytest.approx(top_two(places)[row["team"]], abs=0.012)
    guide = season.guide("D").filter(home="B")
    assert guide["cheer_for"].to_list() == ["D"]


def test_a_match_that_cannot_matter_draws_no_advice():
    groups, winner = {"X": [*"AB"], "Y": [*"CD"]}, {"won": {"places": [1, 1], "in_group": True}}
    fitted = lc.fit(
        matches([("A", "B"), ("C", "D")], league(groups=groups, outcomes=winner)), Coins
    )
    for seed in range(20):
        guide = cold(fitted, 2000, seed, focus="won").guide("A")
        assert guide.select("home", "cheer_for").rows() == [("A", "A"), ("C", None)]


def test_each_game_of_a_double_header_has_its_own_importance():
    listed = matches([("A", "B"), ("A", "B")], league())
    one_day = listed.rebuilt(listed.frame.with_columns(date=listed.frame["date"][0]))
    season = cold(lc.fit(one_day, Coins), 20_000, focus="champion")
    one_game = season.swings().filter(team="A")["expected_change"][0]
    assert season.importance()["importance"].to_list() == pytest.approx([2 * one_game] * 2, 0.05)


def test_errors_measure_the_scatter_between_seeds(fitted):
    seasons = [cold(fitted, 400, seed, proofs=False) for seed in range(100)]
    scatter = np.std([column(season.outcomes, "top_two")["A"] for season in seasons])
    assert scatter == pytest.approx(column(seasons[0].errors, "top_two")["A"], rel=0.25)


def goes_through(scoring, one, other, **tie):
    """The chance that `one`, the better placed, wins a tie."""
    p, q = scoring[one], scoring[other]
    game = {1: p * (1 - q), -1: q * (1 - p), 0: p * q + (1 - p) * (1 - q)}
    level = 1 if tie.get("level") == "better" else 0.5
    if tie.get("legs"):
        ends = [(a + b, game[a] * game[b]) for a, b in itertools.product(game, repeat=2)]
        return sum(chance * (level if lead == 0 else lead > 0) for lead, chance in ends)
    single = game[1] + game[0] * level
    return single**2 * (3 - 2 * single) if tie.get("wins") else single


@pytest.mark.parametrize("tie", [{}, {"legs": 2}, {"wins": 2}, {"legs": 2, "level": "better"}])
def test_every_kind_of_tie(tie):
    bracket = [
        {"name": "S1", "round": "semi", "home": 1, "away": 4, **tie},
        {"name": "S2", "round": "semi", "home": 3, "away": 2, "host": "better", **tie},
        {"name": "F", "round": "final", "home": "winner S1", "away": "winner S2"},
    ]
    rules = league(brackets={"own": bracket}, finals="own", order=ORDER)
    fitted = lc.fit(matches(PLAYED + FIXTURES, rules), Coins)
    scoring, champions, finals = (
        dict(zip("ABCD", fitted.chances(), strict=True)),
        Counter(),
        Counter(),
    )
    for results, p in every_ending(fitted, FIXTURES):
        clusters = brute_order("ABCD", PLAYED + results, ORDER)
        orders = [
            sum(each, ()) for each in itertools.product(*map(itertools.permutations, clusters))
        ]
        for first, second, third, fourth in orders:
            upper, lower = (
                goes_through(scoring, first, fourth, **tie),
                goes_through(scoring, second, third, **tie),
            )
            sides = {first: upper, fourth: 1 - upper}, {second: lower, third: 1 - lower}
            for one, other in itertools.product(*sides):
                met = p / len(orders) * sides[0][one] * sides[1][other]
                finals[frozenset((one, other))] += met
                champions[one] += met * goes_through(scoring, one, other)
                champions[other] += met * goes_through(scoring, other, one)
    season = cold(fitted, RUNS)
    assert column(season.outcomes, "champion") == pytest.approx(dict(champions), abs=CLOSE)
    pairings = season.pairings.filter(tie="F").select("team", "opponent", "probability").rows()
    assert {frozenset(row[:2]): row[2] for row in pairings} == pytest.approx(
        dict(finals), abs=CLOSE
    )


def test_finals_under_way_keep_their_results():
    regular = [("A", "B", 1, 0), ("B", "A", 0, 1)]
    for tie, chance in [({"legs": 2}, 0.49 / 2), ({"wins": 2}, 0.7**2)]:
        bracket = [{"name": "F", "round": "final", "home": 1, "away": 2, **tie}]
        rules = league(brackets={"own": bracket}, finals="own", meetings=2)
        rows = matches([*regular, ("B", "A", 1, 0)], rules, stage=["regular", "regular", "final"])
        fitted = lc.fit(rows, Coins)
        assert column(cold(fitted, RUNS).outcomes, "champion")["A"] == pytest.approx(
            chance, abs=CLOSE
        )
    supposed = cold(fitted, RUNS // 2, what_if="A beat B")
    assert column(supposed.outcomes, "champion")["A"] == pytest.approx(0.7, abs=0.007)


def test_golden_point_settles_its_share_of_draws():
    fitted = lc.fit(matches([("A", "B")], league(golden_point=0.8)), Coins)
    expected = {2: 0.49 + 0.42 * 0.4, 1: 0.42 * 0.2, 0: 0.09 + 0.42 * 0.4}
    points = cold(fitted, RUNS).points.filter(team="A").select("points", "probability")
    assert dict(points.rows()) == pytest.approx(expected, abs=CLOSE)
    assert fitted.predict().select("p_home", "p_draw", "p_away").row(0) == pytest.approx(
        [*expected.values()]
    )
    for text, total in (("A beat B", 2), ("A draw with B", 1), ("B win", 0)):
        supposed = cold(fitted, 1000, what_if=text)
        assert supposed.scenario_chance == pytest.approx(expected[total])
        assert column(supposed.outcomes, "mean_points")["A"] == pytest.approx(total)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["A beat B"], "no remaining match fits. A have left: A v C on 2025-03-03; D v A on"),
        (["A beat C", "C win out"], "'C win out' contradicts 'A beat C' in A v C on 2025-03-03"),
        (["A 1-0 C", "A beat C 2-0"], "contradicts"),
        (["A beat Z"], "Unknown team 'Z'"),
        (["A are doomed"], "not understood. Write 'A beat B'"),
        (["A draw with C 1-0"], "does not fit"),
        (["A 7-0 C"], "no chance"),
    ],
)
def test_a_what_if_that_cannot_be_is_refused(fitted, texts, message):
    with pytest.raises(lc.LeaguecastError, match=message):
        cold(fitted, 100, what_if=texts)
