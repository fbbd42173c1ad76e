"""Files that could be read wrongly without a word."""

import datetime as dt

import numpy as np
import polars as pl
import pytest
import xlsxwriter

import leaguecast as lc

pytestmark = pytest.mark.filterwarnings("error::leaguecast.errors.LeaguecastWarning")


def scores(frame):
    return frame.select("home_score", "away_score").rows()


def one_row(headings, cells):
    return f"Date,Home,Away,{headings}\n2025-03-15,Lion,Crown,{cells}\n"


def weekly(headings, *cells):
    days = (dt.date(2025, 3, 1) + dt.timedelta(weeks=at) for at in range(len(cells)))
    rows = [f"{day},Lion,Crown,{cell}" for day, cell in zip(days, cells, strict=True)]
    return "\n".join([f"Date,Home,Away,{headings}", *rows])


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("Score,Home Pts,Away Pts", "31-12,3,0"),
        ("Home Tries,Away Tries,Result,Home Points,Away Points", "4,2,31-12,5,0"),
        ("Result,Home Points,Away Points", "H,31,12"),
        ("Result,Home Score,Away Score", "31-12,31,12"),
        ("Result,Home Score,Away Score", "31-12,,"),
        ("Score,Final Score", "10-0,31-12"),
        ("Score,FT", "31-12,yes"),
        ("Score,Final Score", "31-12,"),
        ("Score,Result", "31-12,31 - 12"),
    ],
)
def test_the_score_is_told_from_the_columns_beside_it(read, headings, cells):
    assert scores(read(one_row(headings, cells))) == [(31, 12)]


@pytest.mark.parametrize("sides", ["Home Score,Away Score", "Home Goals,Away Goals"])
def test_two_scores_for_a_row_need_the_option(read, sides):
    text = one_row(f"Score,{sides}", "4-2,3,0")
    with pytest.raises(lc.LeaguecastError, match=r"row 2.*--column score="):
        read(text)
    assert scores(read(text, columns={"score": "Score"})) == [(4, 2)]
    assert scores(read(text, columns={"home_score": sides.split(",")[0]})) == [(3, 0)]


@pytest.mark.parametrize(
    "text",
    [weekly("Score,FT", "1-0,1-0", "1-0,3-1"), weekly("Score,Final Score", "1-1,2-1", "1-0,")],
)
def test_two_score_cells_that_differ_need_the_option(read, text):
    with pytest.raises(lc.LeaguecastError, match=r"(?s)row 3.*--column .?score="):
        read(text)
    assert scores(read(text, columns={"score": "Score"}))[1] == (1, 0)


def test_a_score_follows_the_order_of_the_teams(read):
    text = "Date,Away,Home,Score\n2025-03-15,Knicks,Celtics,109-132\n"
    assert scores(read(text)) == [(132, 109)]
    assert scores(read(pl.read_csv(text.encode()).write_json())) == [(109, 132)]
    with pytest.raises(lc.LeaguecastError, match="whose score comes first"):
        read("away,date,home,score\nKnicks,2025-03-15,Celtics,109-132\n")
    with pytest.raises(lc.LeaguecastError, match="whose score comes first"):
        read("score,away,home,date\n109-132,Knicks,Celtics,2025-03-15\n")


@pytest.mark.parametrize(
    ("cell", "score", "ninety", "kicks"),
    [
        ("1-1 (aet 2-1)", (2, 1), 1, None),
        ("2-2 (ET 3-2)", (3, 2), 2, None),
        ("1-1 (2-1 a.e.t.)", (2, 1), 1, None),
        ("1-1 (aet 2-2) (4-3 pens)", (2, 2), 1, 4),
        ("1-1 (aet 11-10 pens)", (1, 1), None, 11),
        ("1-1 aet (4-3)", (1, 1), None, 4),
        ("2-1 aet (1-1)", (2, 1), None, None),
    ],
)
def test_scores_include_extra_time(read, cell, score, ninety, kicks):
    row = read(one_row("Score", cell)).row(0, named=True)
    assert (row["home_score"], row["away_score"]) == score
    assert (row.get("home_score_90"), row.get("home_shootout")) == (ninety, kicks)


@pytest.mark.parametrize("cell", ["2-2 (ET 1-0)", "1-1 aet 3-2"])
def test_an_unclear_extra_time_score_is_refused(read, cell):
    with pytest.raises(lc.LeaguecastError, match="row 2"):
        read(one_row("Score", cell))


def test_notes_that_annul_a_score(read):
    notes = {
        "Match abandoned": "abandoned",
        "void": "cancelled",
        "Abandoned; result stands": "played",
    }
    assert scores(read(weekly("Score,Notes", "1-0,Friendly", "2-0,Wet"))) == [(2, 0)]
    for note, status in notes.items():
        assert read(one_row("Score,Notes", f"1-0,{note}"))["status"][0] == status
    with pytest.warns(lc.LeaguecastWarning, match="row 2.*counts as a result"):
        assert scores(read(one_row("Score,Notes", "1-0,Replay of abandoned game"))) == [(1, 0)]


def workbook(path, hidden=(), **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as book:
        for name, dates in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["Date", "Home", "Away", "Score"])
            for at, date in enumerate(dates, 1):
                sheet.write_row(at, 0, [date, "Lion", "Crown", "1-0"])
            if name in hidden:
                sheet.hide()
    return path


def test_a_few_dates_that_a_spreadsheet_turned_round_are_refused(tmp_path):
    typed = ["15/03/2025", "22/03/2025", "29/03/2025"]
    right = [dt.date(2025, 3, 1), dt.date(2025, 3, 8), dt.date(2025, 4, 5)]
    turned = [dt.date(2025, date.day, date.month) for date in right]
    assert len(lc.read_matches(workbook(tmp_path / "a.xlsx", All=typed + right))) == 6
    with pytest.raises(lc.LeaguecastError, match="swapped"):
        lc.read_matches(workbook(tmp_path / "b.xlsx", All=typed + turned))


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx", ["Guesses"], Results=["2025-03-01"], Guesses=["2025-03-08"]
    )
    assert lc.read_matches(path).frame["date"].to_list() == [dt.date(2025, 3, 1)]
    assert lc.read_matches(path, sheet="Guesses").frame["date"].to_list() == [dt.date(2025, 3, 8)]


def test_dates_that_may_have_the_year_first_need_the_option(read):
    text = "25/03/15,A,B,1,0\n25/03/22,B,C,1,0\n25/04/05,A,C,1,0\n"
    with pytest.raises(lc.LeaguecastError, match="--date-order ymd"):
        read(text)
    assert read(text, date_order="ymd")["date"][-1] == dt.date(2025, 4, 5)
    assert read(text, date_order="dmy")["date"][0] == dt.date(2005, 4, 25)


@pytest.mark.parametrize("weeks", [1, 2, 5, 60, 1200])
@pytest.mark.parametrize("spelling", ["%d/%m/%y", "%m/%d/%y"])
def test_ordinary_two_digit_years_need_no_option(read, weeks, spelling):
    days = [dt.date(2001, 12, 29) + dt.timedelta(weeks=at) for at in range(weeks)]
    assert read("".join(f"{day:{spelling}},A,B,1,0\n" for day in days))["date"].to_list() == days


def test_a_score_far_beyond_the_rest_gets_a_warning(read):
    usual = ["1-0", "2-2", "0-3", "9-0", "1-1"] * 3
    read(weekly("Score", *usual, "31-0"))
    with pytest.warns(lc.LeaguecastWarning) as caught:
        read(weekly("Score", "211-0", *usual, "1-2025"))
    assert [str(each.message).split(", ")[1][:6] for each in caught] == ["row 2:", "row 18"]


@pytest.fixture
def priced():
    rng = np.random.default_rng(1)
    edge = rng.normal(0.3, 1, 300)
    chance = 1 / (1 + np.exp(-edge))
    won = rng.random(300) < chance
    return pl.DataFrame(
        {
            "date": [dt.date(2020, 1, 1) + dt.timedelta(days=5 * at) for at in range(300)],
            "home": "A", "away": "B", "home_score": 10 * won, "away_score": 10 * ~won,
            "home_odds": 1 / chance, "away_odds": 1 / (1 - chance), "home_line": -7 * edge,
        }
    )  # fmt: skip


def blanks(*sources):
    return lc.read_matches(*sources).frame.select("away_odds", "home_line").null_count().row(0)


def test_prices_the_wrong_way_round_are_left_out(priced):
    assert blanks(priced) == (0, 0)
    swapped = priced.with_columns(home_odds="away_odds", away_odds="home_odds")
    with pytest.warns(lc.LeaguecastWarning, match="swap their headings"):
        assert blanks(swapped) == (300, 0)
    with pytest.warns(lc.LeaguecastWarning, match="swap their headings"):
        assert blanks(priced[:, :5], swapped.drop("home_score", "away_score")) == (300, 0)
    with pytest.warns(lc.LeaguecastWarning, match="change its sign"):
        assert blanks(priced.with_columns(-pl.col("home_line"))) == (0, 300)


def test_later_results_never_discredit_earlier_prices(priced):
    upsets = priced[80:].with_columns(home_score="away_score", away_score="home_score")
    with pytest.warns(lc.LeaguecastWarning, match="wrong way round"):
        frame = lc.read_matches(pl.concat([upsets, priced[:80]])).frame
    assert frame["away_odds"][:80].null_count() == 0
    assert frame["away_odds"][-1] is None


def test_quotation_marks_are_folded_and_an_article_is_queried(read):
    frame = read("2025-03-15,King's Head,Swan,1,0\n2025-03-22,Swan,King\u2019s Head,1,0\n")
    assert frame["away"][1] == "King's Head"
    with pytest.raises(lc.LeaguecastError, match="Did you mean"):
        read("2025-03-15,Crown,Swan,1,0\n2025-03-22,Swan,The Crown,1,0\n")


def test_a_week_without_a_match_is_a_bye(read):
    frame = read("2025-03-01,A,No game,,\n2025-03-08,Free week,A,,\n2025-03-15,A,Rest,1,0\n")
    assert frame["away"].to_list() == ["Rest"]


@pytest.mark.parametrize(
    ("score", "visitors", "hosts"),
    [
        ("3-1", 3, 1),
        ("3 v 1", 3, 1),
        ("3\u20141", 3, 1),
        ("12.10 (82) - 9.8 (62)", 82, 62),
        ("12.10.82 - 9.8.62", 82, 62),
        ("1-1 (aet 2-1)", 2, 1),
    ],
)
@pytest.mark.parametrize(
    "start",
    [
        "Date,Match,Score\n2025-03-15,Crown @ Lion",
        "Date,Team,Opponent,H/A,Score\n2025-03-15,Crown,Lion,A",
        "Date,Away,Home,Score\n2025-03-15,Crown,Lion",
    ],
)
def test_visitors_who_are_named_first_have_the_first_score(read, start, score, visitors, hosts):
    frame = read(f"{start},{score}")
    assert frame.select("home", "home_score", "away_score").rows() == [("Lion", hosts, visitors)]


@pytest.mark.parametrize("cells", ["1-1,4-3", "(4) 1-1 (3),", "1 (4) - 1 (3),", "1-1 (4-3 pens),"])
@pytest.mark.parametrize(
    "start",
    [
        "Date,Match,Score,Pens\n2025-03-15,Crown @ Lion",
        "Date,Team,Opponent,H/A,Score,Pens\n2025-03-15,Crown,Lion,A",
    ],
)
def test_visitors_who_are_named_first_have_the_first_kicks(read, start, cells):
    assert read(f"{start},{cells}")["shootout_winner"].to_list() == ["Crown"]


def test_kicks_follow_the_order_of_the_teams_beside_a_score_for_each(read):
    frame = read("Date,Visitor,G,Home,G,Shootout\n2025-03-15,Crown,1,Lion,1,4-3")
    assert frame["shootout_winner"].to_list() == ["Crown"]


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        ("Score 1,Score 2", (1, 3)),
        ("Score,Score", (1, 3)),
        ("Score A,Score B", (1, 3)),
        ("Home Score,Away Score", (3, 1)),
        ("HG,AG", (3, 1)),
    ],
)
@pytest.mark.parametrize(
    ("first", "teams"), [("Match", "Crown @ Lion"), ("Team 1,Team 2,H/A", "Crown,Lion,A")]
)
def test_a_score_goes_with_the_side_that_its_heading_names(read, first, teams, headings, expected):
    frame = read(f"Date,{first},{headings}\n2025-03-15,{teams},3,1")
    assert (frame["home"][0], *scores(frame)) == ("Lion", expected)


def test_numbered_scores_are_asked_about_where_the_visitors_come_first(read):
    text = "Date,Visitor,Score 1,Home,Score 2\n2025-03-15,Crown,3,Lion,1"
    with pytest.raises(lc.LeaguecastError, match="'Score 1' could be the score of either side"):
        read(text)
    said = {"home_score": "Score 2", "away_score": "Score 1"}
    assert scores(read(text, columns=said)) == [(1, 3)]


def test_a_column_that_the_user_gives_the_hosts_stays_with_them(read):
    text = "Date,Match,X,Y\n2025-03-15,Crown @ Lion,3,1"
    assert scores(read(text, columns={"home_score": "X", "away_score": "Y"})) == [(3, 1)]


@pytest.mark.parametrize(
    ("cell", "teams"),
    [
        ("Ash - Blue v Ash - Red", ("Ash - Blue", "Ash - Red")),
        ("Texas at Austin vs. Rice", ("Texas at Austin", "Rice")),
        ("Ash - Blue @ Elm", ("Elm", "Ash - Blue")),
        ("Ash at Elm", ("Elm", "Ash")),
        ("Ash - Elm", ("Ash", "Elm")),
    ],
)
def test_a_name_may_hold_a_dash_or_an_at(read, cell, teams):
    assert read(f"Date,Match,Score\n2025-03-15,{cell},1-1")["home", "away"].rows() == [teams]


@pytest.mark.parametrize("cell", ["Ash - Blue - Elm", "Ash V v Elm", "Texas at Austin - Rice"])
def test_two_teams_that_could_be_parted_in_two_places_are_refused(read, cell):
    with pytest.raises(lc.LeaguecastError, match=r"row 2 .* a column of its own"):
        read(f"Date,Match,Score\n2025-03-15,{cell},1-1")


@pytest.mark.parametrize(
    ("results", "clock"),
    [
        (["3:1", "0:2", "0:10"], "15:00"),
        (["3:1", "0:2", "1:1"], "18:30"),
        (["82-62", "70-91"], "19:40"),
        (["25:22", "18:30", "31:29"], "15:00"),
    ],
)
def test_a_kick_off_among_scores_is_no_score(read, results, clock):
    assert len(read(weekly("Score", *results))) == len(results)
    with pytest.raises(lc.LeaguecastError, match=f"'{clock}', which looks like a time"):
        read(weekly("Score", *results, clock))


def test_scores_that_a_spreadsheet_padded_are_no_kick_offs(read):
    assert scores(read(weekly("Score", "02:01", "03:00", "01:02"))) == [(2, 1), (3, 0), (1, 2)]


def test_a_two_digit_year_puts_no_result_in_the_future(read):
    text = "Date,Home,Away,Score\n15/03/49,Lion,Crown,{}"
    assert read(text.format(""))["date"].to_list() == [dt.date(2049, 3, 15)]
    with pytest.raises(lc.LeaguecastError, match=r"row 2: .* 2049-03-15.* in full"):
        read(text.format("3-1"))


def test_every_section_heading_is_read_however_many_there_are(read):
    days = [dt.date(2000, 1, 1) + dt.timedelta(at) for at in range(5_100)]
    sections = (f"{day:%d %B %Y}\nLion,Crown,{day.day % 3}-1\n" for day in days)
    assert read("Home,Away,Score\n" + "".join(sections))["date"].to_list() == days


def test_a_broken_score_is_found_below_any_number_of_broken_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["date", "home", "away", "score", "crowd"])
        for row in range(1, 1_100):
            day = dt.date(2000, 1, 1) + dt.timedelta(row)
            sheet.write_row(row, 0, [str(day), "Lion", "Crown", f"{row % 3}-1"])
            sheet.write_formula(row, 4, "=Gone!A1", None, "#N/A")
        sheet.write_formula(1_099, 3, "=Gone!A1", None, "#REF!")
    with pytest.raises(lc.LeaguecastError, match="row 1100: score is '#REF!'"):
        lc.read_matches(tmp_path / "book.xlsx")


@pytest.mark.parametrize(("heading", "cell"), [("Div", "A"), ("Playoff Game", "")])
def test_ordinary_headings_bring_no_publishers_zone_or_order_of_dates(read, heading, cell):
    text = (
        f"{heading},Date,Time,Home Team,Away Team,Score\n{cell},3/1/2025,19:30,Carlton,Geelong,8-7"
    )
    assert read(text, league="afl", date_order="mdy")["date"].to_list() == [dt.date(2025, 3, 1)]
    with pytest.raises(lc.LeaguecastError, match="the day or the month first"):
        read(text, league="afl")


def test_a_clubs_list_that_names_the_opponent_first_does_not_show_whose_score_is_first(read):
    with pytest.raises(lc.LeaguecastError, match="whose score comes first"):
        read("Date,Opponent,H/A,Score,Team\n2025-03-15,Crown,A,3-0,Lion")
