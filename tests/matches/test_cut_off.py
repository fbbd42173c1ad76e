import datetime as dt

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

import leaguecast as lc
from leaguecast.matches.columns import FIXTURE_COLUMNS
from leaguecast.matches.matches import Matches
from leaguecast.matches.rounds import next_round

INVENTED = lc.invent("generic", [2023, 2024, 2025], teams=16).matches


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.dates(dt.date(2023, 1, 1), dt.date(2026, 1, 1)))
def test_nothing_from_the_cut_off_on_survives_but_the_seasons_fixtures(cut):
    known, whole = INVENTED.before(cut).frame, INVENTED.frame
    assert known.filter(pl.col("date") < cut).equals(whole.filter(pl.col("date") < cut))
    later = known.filter(pl.col("date") >= cut)
    assert sum(later.drop(*FIXTURE_COLUMNS).count().row(0)) == 0
    assert {*later["status"]} <= {"scheduled"}
    next_season = whole.filter(pl.col("date") >= cut)["season"].first()
    assert len(later) == len(
        whole.filter(pl.col("date") >= cut, pl.col("season").is_in([next_season]))
    )


def test_ratings_roll_over_once_the_new_season_is_the_one_to_forecast():
    def excess(matches):
        return lc.fit(matches, "vsrs").ratings()["rating"][0] - 1000

    at_the_end = excess(INVENTED.through(2024))
    assert round(excess(INVENTED.before("2025-03-01")) / at_the_end, 9) == 0.505


def test_the_next_round_takes_in_a_match_postponed_into_it():
    frame = lc.invent("epl", [2025]).matches.frame.with_row_index()
    sixth = frame.filter(round="6")["date"].min()
    moved = frame.with_columns(date=pl.when(index=0).then(sixth).otherwise("date"))
    matches = Matches.build(moved, lc.load_league("epl")).before(sixth)
    assert sorted(matches.frame[next_round(matches)]["round"]) == ["1"] + ["6"] * 10
    unlabelled = matches.with_rows(matches.frame.drop("round"))
    coming = unlabelled.frame[next_round(unlabelled)]
    assert {*coming["home"], *coming["away"]} == {*matches.teams}
    assert len(coming) <= 11


def test_a_series_shows_only_the_games_that_it_is_sure_to_need():
    """At 2-1 in a best of seven, only two more games are certain."""
    days = [dt.date(2025, 6, day) for day in range(1, 15, 2)]
    scores = {"home_score": [100, 100, 90, 90, 100, 90, 100], "away_score": 95}
    sides = {"home": "Boston Celtics", "away": "Denver Nuggets"}
    frame = pl.DataFrame({"date": days, "season": "2024-25", "stage": "finals"} | sides | scores)
    matches = Matches.build(frame, lc.load_league("nba"))
    assert [len(matches.before(day)) for day in days[1:]] == [4, 4, 5, 6, 6, 7]
