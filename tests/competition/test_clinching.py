import datetime as dt
import itertools

import numpy as np
import polars as pl
import pytest
from small_leagues import Coins, column, league, matches

import leaguecast as lc
from leaguecast.competition.proofs.clinching import Clinching
from leaguecast.competition.proofs.wording import Wording
from leaguecast.competition.season import Competition
from leaguecast.competition.table.ladder import season_record
from leaguecast.simulation.clinch import clinching_given, magic_numbers, ways_to_clinch
from leaguecast.simulation.what_if import forced_results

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


@pytest.mark.parametrize("seed", range(12))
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


def last_round(**rules):
    """A and B are level and C is a point behind. A beat B, and B beat C. All three play others."""
    rows = [
        ("A", "B", 1, 0),
        ("B", "C", 1, 0),
        ("C", "A", 1, 0),
        ("A", "D"),
        ("E", "B"),
        ("C", "F"),
    ]
    rulings = [{"season": "2025", "team": "C", "points": -1}]
    rulings += [{"season": "2025", "team": team, "points": -9} for team in "DEF"]
    return matches(rows, league(rulings, order=["points", "head-to-head points"], **rules))


@pytest.mark.filterwarnings("ignore:.*declares no format")
class TestALastRound:
    def test_ways_are_told_in_words(self):
        clinching = clinching_given(last_round(), None, None, ())
        told = Wording(clinching.season).sentence
        won, lost = clinching.ways([0, 1, 2], [("A", "champion")])
        assert told(won) == (
            "A clinch the title with a win, or if B and C both lose, "
            "or with a win or a draw if B and C both lose or draw."
        )
        assert told(lost, most=1).startswith("A lose their chance of the title with a loss")
        assert told(lost, most=1).endswith("other ways.")

    def test_each_listed_way_is_enough_as_a_what_if_and_needs_all_its_results(self):
        season = last_round()
        clinching = clinching_given(season, None, None, ())
        listed = Wording(clinching.season).frame(clinching.ways([0, 1, 2], [("B", "champion")]))
        assert listed["complete"].all()
        assert "B beat E + A lose to D" in listed["way"]
        for _, _, verdict, way, _ in listed.rows():
            results = way.split(" + ")
            for given in (results, *itertools.combinations(results, len(results) - 1)):
                proved = column(clinching_given(season, None, None, given).proved(), "champion")
                assert proved["B"] == (verdict == "clinched" if given is results else None), given

    def test_a_what_if_shows_what_it_clinches(self):
        season = lc.simulate(Coins().fit(last_round()), runs=200, what_if="A win")
        assert column(season.outcomes, "clinched")["A"] == "champion"
        assert "champion" in column(season.outcomes, "eliminated")["B"]
        assert column(season.before.outcomes, "clinched")["A"] is None

    def test_only_the_team_that_holds_the_tie_break_controls_its_destiny(self):
        title = magic_numbers(last_round()).filter(outcome="champion")
        assert title.select("team", "own_destiny", "magic_number").rows() == [
            ("A", True, 2),
            ("B", False, None),
            ("C", False, None),
        ]

    def test_a_draw_cannot_be_supposed_where_there_are_none(self):
        with pytest.raises(lc.LeaguecastError, match="no draws"):
            ways_to_clinch(last_round(draws=False), what_if="A draw")


@pytest.mark.filterwarnings("ignore:.*declares no format")
def test_a_way_can_name_the_second_game_of_a_day():
    text = "date,time,home,away,home_score,away_score\n2025-06-08,13:00,Ants,Bees,1,0\n"
    text += "2025-06-15,13:00,Bees,Ants,,\n2025-06-15,18:00,Bees,Ants,,\n"
    season = lc.read_matches(pl.read_csv(text.encode()), league=league(draws=False))
    ways = ways_to_clinch(season).filter(team="Bees", outcome="champion", verdict="clinched")
    assert ways["way"].to_list() == ["Bees beat Ants + Bees beat Ants on 2025-06-15 game 2"]
    given = clinching_given(season, None, None, ways["way"][0].split(" + "))
    assert column(given.proved(), "champion")["Bees"] is True


@pytest.mark.parametrize(
    ("format_", "played", "ways"),
    [
        ({}, [], {"A": ["A beat B"], "B": ["B beat A"]}),
        ({"wins": 2}, [("A", "B", 1, 0)], {"A": ["A beat B"]}),
        ({"legs": 2}, [("B", "A", 0, 1)], {"A": ["A beat B", "A draw with B"]}),
        # Any draw but nil-all would put B through on away goals, and any win for B might not.
        (
            {"legs": 2, "away_goals": True},
            [("B", "A", 0, 0)],
            {"A": ["A beat B"], "B": ["B beat A"]},
        ),
    ],
)
def test_the_next_game_of_a_final_can_settle_it(format_, played, ways):
    final = {"name": "F", "round": "final", "home": 1, "away": 2} | format_
    rules = league(brackets={"cup": [final]}, finals="cup", meetings=1)
    rows = [("A", "B", 1, 0), ("A", "C", 1, 0), ("B", "C", 1, 0), *played]
    season = matches(rows, rules, stage=["regular"] * 3 + ["final"] * len(played))
    listed = ways_to_clinch(season).filter(outcome="champion", verdict="clinched")
    assert dict(listed.group_by("team").agg("way").rows()) == ways
    supposed = lc.simulate(Coins().fit(season), runs=200, what_if="A beat B")
    assert column(supposed.proved, "champion") == {"A": True, "B": False, "C": False}


def test_the_command_tells_the_ways_and_the_magic_numbers(cli, tmp_path):
    path = tmp_path / "epl.csv"
    lc.invent("epl", [2025], unplayed=0.05).matches.frame.write_csv(path)
    command = ("clinch", path, "--league", "epl")
    ways = pl.read_csv(cli(*command, "--format", "csv").out.encode())
    team, outcome, _, way, _ = ways.row(0)
    assert (
        f"\n{team} " in cli(*command, "--team", team, "--outcome", outcome).out.split("enough")[-1]
    )
    supposed = [word for result in way.split(" + ") for word in ("--what-if", result)]
    after = cli(*command, "--team", team, "--outcome", outcome, *supposed)
    assert "cannot settle anything" in after.out
    assert "own_destiny,magic_number" in cli(*command, "--magic", "--format", "csv").out
    assert cli(*command, "--team", "Nobody").code == 2


@pytest.mark.parametrize("name", ["nfl", "nhl"])
def test_real_clinches_are_proved_by_the_next_morning(real, data, name):
    listed = pl.read_csv(data / "reference" / f"{name}_clinched.csv", infer_schema=False)
    for (season, day), rows in listed.group_by("season", "date"):
        morning = dt.date.fromisoformat(day) + dt.timedelta(days=1)
        competition = Competition(season_record(real(name), season, morning))
        clinching = Clinching(competition)
        for team, outcome in rows.select("team", "outcome").rows():
            question = competition.record.find(team), competition.outcomes.names.index(outcome)
            assert clinching.verdict(*question) == "clinched", (team, outcome, day)


def test_the_ways_that_the_nfl_published_are_listed(real, data):
    published = pl.read_csv(data / "reference" / "nfl_scenarios.csv").filter(season=2024, week=18)
    listed = ways_to_clinch(real("nfl"), 2024, as_of="2025-01-04").filter(verdict="clinched")
    before = clinching_given(real("nfl"), 2024, "2025-01-04", ())
    record, verbs = before.season.record, {"win": "win", "loss": "lose", "tie": "draw"}

    def results(texts):
        return {row: each.result for row, each in forced_results(before.season, texts).items()}

    for team, outcome, way in published.select("team", "outcome", "way").rows():
        parts = [part.split() for part in way.split(" + ")]
        given = results([f"{name} {verbs[result]}" for name, result in parts])
        own = listed.filter(team=record.teams[record.find(team)], outcome=outcome)["way"]
        assert any(results(each.split(" + ")).items() <= given.items() for each in own), way


def test_a_world_cups_groups_are_proved_before_their_last_matches(real):
    cup = real("world_cup", "world-cup")
    proved = lc.clinched(cup, as_of="2026-06-24")
    assert proved["group_winner"].sum() == 4
    assert (~proved["champion"]).sum() == 5
    # Austria and Algeria are level and meet. A draw by any score leaves Austria's difference ahead.
    drawn = clinching_given(cup, None, "2026-06-24", "Austria draw")
    austria, finals = (
        drawn.season.record.find("Austria"),
        drawn.season.outcomes.names.index("finals"),
    )
    assert drawn.verdict(austria, finals) == "clinched"


@pytest.mark.parametrize(("name", "year"), [("afl", 2024), ("nrl", 2024), ("mlb", 2024)])
def test_nothing_proved_in_a_real_season_later_fails(real, name, year):
    season = real(name).since(year).through(year)
    final = lc.clinched(season, year)
    assert final.null_count().sum_horizontal()[0] == 0
    weeks, proofs = season.frame["date"].dt.truncate("1w").unique().sort(), []
    for monday in (weeks[0], *weeks[-12::2]):
        proved = lc.clinched(season, year, as_of=monday)
        same = (proved.drop("team") == final.drop("team")).select(pl.all().all())
        assert all(same.row(0)), monday
        proofs.append(sum(proved.drop("team").count().row(0)))
    assert proofs[0] == 0 < proofs[-3]
    assert proofs == sorted(proofs)
