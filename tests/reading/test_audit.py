"""Files that would give a wrong table, or leak the future, were they not asked about."""

import datetime as dt
from itertools import product

import polars as pl
import pytest
from typed_leagues import by_hand, later, season, table

import leaguecast as lc
from leaguecast.reading.grammar.headings import SIDES

NAMES = ["Ashby", "Brill", "Colne", "Dent", "Eyam", "Frome", "Goole", "Hythe", "Ilkley", "Jarrow"]
NAMES += ["Kelso", "Looe"]


def league(teams, **options):
    """With an odd number of teams, each has a bye."""
    frame = season([*NAMES[:teams], "BYE"][: teams + teams % 2], **options).drop("round")
    return frame.filter(pl.all_horizontal(pl.col("home", "away") != "BYE"))


def questions(frame, **options):
    account = lc.check(frame, **{"league": "soccer"} | options)
    return [each for each in account.listed if each.level == "error"]


def then(frame, pairs):
    """The frame with one more week, in which each first side wins."""
    day = frame["date"].max() + dt.timedelta(7)
    rows = [(day, *pair, 2, 1) for pair in pairs]
    return pl.concat([frame, pl.DataFrame(rows, frame.schema, orient="row")])


def with_placing_games(frame, block):
    """Each `block` of places plays off: 1 v 4 and 2 v 3, and then winners and losers."""
    points = by_hand(frame)
    order = sorted(points, key=lambda team: -points[team][1])
    blocks = [order[at : at + block] for at in range(0, len(order), block)]
    first = [(each[at], each[-1 - at]) for each in blocks for at in range(len(each) // 2)]
    second = [pair for each in blocks if len(each) == 4 for pair in (each[:2], each[2:])]
    return then(then(frame, first), second) if second else then(frame, first)


@pytest.mark.parametrize("meetings", [1, 2])
@pytest.mark.parametrize(("teams", "block"), [(4, 4), *product(range(5, 13), [2, 4])])
def test_placing_games_are_asked_about(teams, meetings, block):
    regular = league(teams, meetings=meetings, seed=1)
    frame = with_placing_games(regular, block)
    (question,) = questions(frame)
    finals, as_it_stands = (each.line for each in question.answers)
    assert table(frame, answers=finals) == by_hand(regular)
    assert table(frame, answers=as_it_stands) == by_hand(frame)


def test_winners_who_meet_winners_show_placing_games_that_were_not_seeded():
    regular = league(6, meetings=1, seed=1)
    points = by_hand(regular)
    a, b, c, d, e, f = sorted(points, key=lambda team: -points[team][1])
    frame = then(then(regular, [(a, c), (b, e), (d, f)]), [(a, b), (c, e)])
    assert table(frame, answers=questions(frame)[0].answers[0].line) == points


@pytest.mark.parametrize("teams", [4, 6, 8, 10])
def test_a_draw_that_simply_goes_on_raises_no_question(teams):
    frame = league(teams, meetings=3, seed=teams)
    for day in frame["date"].unique()[teams - 2 :]:
        assert questions(frame.filter(pl.col("date") <= day)) == []


@pytest.mark.parametrize("teams", [5, 7])
def test_a_bye_for_the_last_team_is_no_sign_of_finals(teams):
    frame = league(teams, meetings=1)
    (resting,) = {*NAMES[:teams]} - {*frame["home", "away"][: teams // 2].unpivot()["value"]}
    scores = [(pl.col(side) != resting).cast(int).alias(f"{side}_score") for side in SIDES]
    frame = frame.with_columns(scores)
    assert questions(then(frame, frame["away", "home"][: teams // 2].rows())) == []


@pytest.mark.parametrize("teams", [6, 7, 8])
def test_return_matches_in_a_new_order_are_no_placing_games(teams):
    frame = league(teams, meetings=1, seed=2)
    for week in frame.partition_by("date"):
        assert questions(then(frame, week["away", "home"].rows())) == []


def test_a_pause_before_the_return_matches_is_no_question_in_the_third_round_robin():
    assert questions(later(season(meetings=3), 14, from_round=6).drop("round")) == []


FIRST = league(6)


def following(frame, days, teams=NAMES[:6]):
    opening = frame["date"].max() + dt.timedelta(days)
    return season(teams, first=str(opening), seed=5).drop("round")


@pytest.mark.parametrize(
    ("first", "days", "teams"),
    [
        (FIRST, 14, NAMES[:6]),
        (FIRST, 21, NAMES[:4]),
        (FIRST, 35, NAMES[:4]),
        (FIRST, 7, NAMES[2:10]),
        (league(6, meetings=1), 21, NAMES[:6]),
        (with_placing_games(FIRST, 4), 14, NAMES[:6]),
    ],
)
def test_a_season_that_follows_soon_after_another_is_asked_about(first, days, teams):
    second = following(first, days, teams)
    frame = pl.concat([first, second])
    (question,) = questions(frame)
    assert table(frame, answers=question.answers[0].line) == by_hand(second)
    assert table(frame, answers=question.answers[1].line) == by_hand(frame)
    assert table(frame, season_starts="none") == by_hand(frame)


@pytest.mark.parametrize("from_round", [3, 6, 8])
def test_a_pause_within_a_season_is_no_question(from_round):
    assert questions(later(season(), 14, from_round=from_round).drop("round")) == []


def test_a_new_season_may_be_named_in_play_that_never_stops():
    frame = league(6, meetings=16, first="2024-01-06")
    second = frame.filter(pl.col("date") >= dt.date(2025, 4, 1))
    assert table(frame, season_starts="2025-04-01") == by_hand(second)


EVENING = pl.DataFrame({"Date": "2025-07-01", "Match": "Ashby v Brill", "Time": "19:30"})


@pytest.mark.parametrize(
    ("heading", "utc"),
    [
        ("Time (PT)", "07-02 02:30"),
        ("kickoff_et", "07-01 23:30"),
        ("Start Time CST", "07-02 00:30"),
        ("Kick-off (AEST)", "07-01 09:30"),
        ("Time (UTC-7)", "07-02 02:30"),
    ],
)
def test_a_zone_in_a_heading_is_believed(heading, utc):
    frame = EVENING.rename({"Time": heading})
    own = lc.read_matches(frame).frame
    assert f"{own['kickoff'][0]:%m-%d %H:%M}" == utc
    assert own["date"][0] == dt.date(2025, 7, 1)  # a league with no zone keeps its dates
    in_london = lc.check(frame, league="epl").matches.frame
    assert in_london["date"][0] == (own["kickoff"][0] + dt.timedelta(hours=1)).date()


@pytest.mark.parametrize("zone", ["(IST)", "(Eastern)", "Asia/Kolkata", "UTC+5:30"])
def test_times_in_a_zone_that_is_not_known_wait_for_it(zone):
    frame = EVENING.rename({"Time": f"Time {zone}"})
    with pytest.warns(match="--time-zone"):
        read = lc.read_matches(frame).frame
    assert read.select("date", "kickoff").row(0) == (dt.date(2025, 7, 1), None)
    kickoff = lc.read_matches(frame, time_zone="Asia/Kolkata").frame["kickoff"][0]
    assert f"{kickoff:%H:%M}" == "14:00"


@pytest.mark.parametrize(
    "when", ["2025-04-20", "20/4/25", "20 Apr 2025", "April 20, 2025", "45767", "20250420"]
)
def test_futures_dated_under_an_unknown_heading_do_not_leak(when):
    futures = pl.DataFrame({"team": NAMES[:2], "wins": 6.5, "Book": "Bet365 market", "Taken": when})
    (question,) = questions(FIRST, futures=futures)
    matches = lc.read_matches(FIRST, futures=futures, answers=question.answers[0].line)
    assert matches.futures["date"].to_list() == [dt.date(2025, 4, 20)] * 2
    assert matches.before("2025-04-01").futures.is_empty()
    assert questions(FIRST, futures=futures, answers=question.answers[1].line) == []


@pytest.mark.parametrize(
    "text",
    [
        "team,wins,Comp year\nAshby,6.5,2025",
        "team,wins,Round\nAshby,6.5,7",
        "Totals at 20 April 2025\nteam,wins\nAshby,6.5",
        "team,wins,date\nAshby,6.5,2025-04-20\nBrill,4.5,",
    ],
)
def test_other_signs_of_when_futures_were_given_are_asked_about(text, write):
    futures = write(text)
    (question,) = questions(FIRST, futures=futures)
    for each in question.answers:
        assert questions(FIRST, futures=futures, answers=each.line) == []


HOME, AWAY = pl.col("home_score"), pl.col("away_score")
ROW = pl.int_range(pl.len())
MISLEADING = {
    "scores in one cell with the teams": FIRST.select(
        "date", match=pl.format("{} {} - {} {}", "home", HOME, AWAY, "away")
    ),
    "scores after the names": FIRST.select(
        "date", home=pl.format("{} ({})", "home", HOME), away=pl.format("{} ({})", "away", AWAY)
    ),
    "ranks before the names": FIRST.with_columns(home=pl.format("({}) {}", ROW % 5 + 1, "home")),
    "H and A after the names": FIRST.with_columns(pl.col("home") + " (H)", pl.col("away") + " (A)"),
    "one last round of 0-0": FIRST.with_columns(pl.col("^.*_score$").add(1) * (ROW < 27)),
    "two lists side by side": FIRST[:15].hstack(FIRST[15:].rename(lambda name: f"{name}_2")),
}


@pytest.mark.parametrize("layout", MISLEADING)
def test_a_layout_that_would_be_misread_stops_the_run(layout):
    assert len(questions(MISLEADING[layout])) == 1


def test_numbered_sides_of_one_club_are_teams():
    frame = season([f"{club} {side}" for club in NAMES[:4] for side in (1, 2)])
    assert table(frame) == by_hand(frame)


def test_points_with_a_bonus_are_not_taken_for_the_score():
    frame = FIRST.rename(lambda name: name.replace("score", "goals")).with_columns(
        home_points=FIRST["away_score"] + 4, away_points=FIRST["home_score"] + 4
    )
    assert table(frame, answers=questions(frame)[0].answers[0].line) == by_hand(FIRST)


def test_a_stray_nul_leaves_the_accents_of_utf8_alone(write):
    assert lc.read_matches(write("2025-03-01,Côte\0,Brill,1,0")).teams == ("Brill", "Côte")
