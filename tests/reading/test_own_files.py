import datetime as dt
import io

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import leaguecast as lc

pytestmark = pytest.mark.filterwarnings("error::leaguecast.errors.LeaguecastWarning")

CLEAN = """date,home,away,home_score,away_score
2025-03-01,Málaga,Cádiz,3,1
2025-03-15,Cádiz,Elche,0,0
2025-03-22,Elche,Málaga,,
"""
EXPECTED = [
    (dt.date(2025, 3, 1), "Málaga", "Cádiz", 3, 1, "played"),
    (dt.date(2025, 3, 15), "Cádiz", "Elche", 0, 0, "played"),
    (dt.date(2025, 3, 22), "Elche", "Málaga", None, None, "scheduled"),
]
BODY = CLEAN.split("\n", 1)[1]


def essentials(frame):
    return frame.select("date", "home", "away", "home_score", "away_score", "status").rows()


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": "\n".join(", ".join(f'"{c}"' for c in r.split(",")) for r in CLEAN.splitlines()),
    "old Mac": CLEAN.replace("\n", "\r"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": CLEAN.encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "split accents": CLEAN.replace("á", "a\u0301", 1),
    "title": "Results, home and away\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n"),
    "totals": CLEAN + "Total,,,3,1\n",
    "header again": CLEAN.replace("2025-03-15", CLEAN.split("\n")[0] + "\n2025-03-15"),
    "bye": CLEAN + "2025-03-22,Cádiz,BYE,,\n",
    "placeholders": CLEAN + "2025-04-01,Winner SF1,TBC,,\n",
    "other headings": "Match Date,Home Team,VISITOR,Home Pts,Away Pts\n" + BODY,
    "goals": "Date,Team 1,Team 2,Home Goals,Away Goals\n" + BODY,
    "two scores": "Date,Home,Away,Score,Score\n" + BODY,
    "two goals": "Day,Home,Away,Goals,Goals\n" + BODY,
    "A and B": "Date,Team A,Team B,Score A,Score B\n" + BODY,
    "from R": CLEAN.replace(",,", ",NA,NA").replace("3,1\n", "3.0,1.0\n"),
    "letter case": CLEAN.replace("Elche,M", "ELCHE,M"),
    "one cell": "Date,Match,Result\n22 March 2025,Elche v Málaga,v\n"
    "Sat 1st Mar 2025,Málaga v Cádiz,3–1\n15-Mar-25,Cádiz vs Elche,0 : 0",
    "Markdown": "| Date | Home | Score | Away |\n|---|---|---|---|\n"
    "| 3/1/2025 | Málaga | 3-1 (1-0) | Cádiz |\n| 3/15/2025 | Cádiz | 0-0 | Elche |\n"
    "| 3/22/2025 | Elche | | Málaga |\n",
    "JSON": pl.read_csv(CLEAN.encode()).write_json(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, form):
    assert essentials(read(SAVED[form])) == EXPECTED


def test_frames_read_like_files():
    typed = pl.read_csv(CLEAN.encode(), try_parse_dates=True)
    indexed = pd.read_csv(io.StringIO(CLEAN), parse_dates=["date"], index_col="date")
    for frame in (typed, typed.lazy(), indexed, indexed.reset_index().convert_dtypes()):
        matches = lc.read_matches(frame)
        assert essentials(matches.frame) == EXPECTED
        assert matches.frame["kickoff"].null_count() == 3


def test_what_was_read_reads_again_unchanged(read):
    frame = read(
        "date,home,away,score,status,awarded_to\n2025-03-01T23:30Z,A,B,1-1 (4-3 pens),,\n"
        "2025-03-09,B,C,,awarded,away\n2025-03-16 19:00,C,A,,postponed,\n",
        league="soccer",
    )
    for source in (frame, frame.write_csv()):
        again = read(source) if isinstance(source, str) else lc.read_matches(source).frame
        assert again.equals(frame)


def test_a_workbook_is_read_from_every_sheet_with_matches(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet("Notes").write(0, 0, "Ring the umpire")
        for name, rows in (("March", EXPECTED[:2]), ("Later", EXPECTED[2:])):
            sheet = book.add_worksheet(name)
            sheet.write(0, 1, "Our league")
            sheet.write_row(2, 1, CLEAN.split("\n")[0].split(","))
            for at, row in enumerate(rows, 3):
                sheet.write_row(at, 1, row[:5])
    assert essentials(lc.read_matches(tmp_path / "book.xlsx").frame) == EXPECTED
    assert len(lc.read_matches(tmp_path / "book.xlsx", sheet="March")) == 2


@pytest.mark.parametrize(
    "text",
    ["2025/3/4", "4 Mar 2025", "Tuesday, March 4th, 2025", "04-Mar-25", "20250304", "45720"],
)
def test_date_spellings(read, text):
    assert read(f'date,home,away\n"{text}",A,B')["date"][0] == dt.date(2025, 3, 4)


def test_dates_that_could_be_either_way_round_need_the_option(read):
    text = "03/04/2025,A,B,1,0\n10/04/2025,B,A,1,0\n"
    with pytest.raises(lc.LeaguecastError, match="--date-order"):
        read(text)
    assert read(text, date_order="dmy")["date"][0] == dt.date(2025, 4, 3)
    assert read(text, date_order="mdy")["date"][0] == dt.date(2025, 3, 4)
    assert read(text + "17/04/2025,A,B,2,0")["date"][0] == dt.date(2025, 4, 3)


def test_an_instant_is_dated_and_cut_in_the_leagues_zone(write):
    path = write("2025-03-01T14:30:00Z,Carlton,Geelong,80,70\n")
    matches = lc.read_matches(path, league="afl")
    assert matches.frame["date"][0] == dt.date(2025, 3, 2)
    assert matches.frame["kickoff"][0] == dt.datetime(2025, 3, 1, 14, 30, tzinfo=dt.UTC)
    assert not matches.before("2025-03-02").played.any()


@pytest.mark.parametrize("time", ["09:30Z", "7:30 pm AEST", "20:30+11:00", "04:30 -0500"])
def test_a_time_with_a_zone(read, time):
    frame = read(f"2025-07-01 {time},A,B,1,0", league="epl")
    assert frame["kickoff"][0] == dt.datetime(2025, 7, 1, 9, 30, tzinfo=dt.UTC)


@pytest.mark.parametrize("time", ["19:30", "7:30 PM", "7.30pm", "1930", "1899-12-31 19:30:00"])
def test_a_time_with_no_zone_is_the_leagues_unless_told(read, time):
    text = f"date,time,home,away\n2025-07-01,{time},Carlton,Geelong\n"
    assert read(text, league="afl")["kickoff"][0] == dt.datetime(2025, 7, 1, 9, 30, tzinfo=dt.UTC)
    assert read(text, league="afl", time_zone="UTC")["date"][0] == dt.date(2025, 7, 2)


@pytest.mark.parametrize(
    "columns",
    [
        "home_score,away_score\n2025-03-01,A,B,12.10 (82),9.8.62",
        "score\n2025-03-01,A,B,12.10 (82) - 9.8 (62)",
        "home_goals,home_behinds,away_goals,away_behinds\n2025-03-01,A,B,12,10,9,8",
    ],
)
def test_goals_and_behinds(read, columns):
    frame = read("date,home,away," + columns)
    names = ["home_score", "away_score", "home_goals", "away_behinds"]
    assert frame.select(names).row(0) == (82, 62, 12, 8)


def test_statuses(read):
    frame = read(
        "date,home,away,home_score,away_score,status,notes,home_pens,away_pens\n"
        "2025-03-01,A,B,0,0,Postponed,,,\n"
        "2025-03-02,A,C,1,0,abandoned,,,\n"
        "2025-03-03,A,D,3,0,Forfeit,,,\n"
        "2025-03-04,A,E,0,0,,Match awarded to E,,\n"
        "2025-03-05,A,F,P,P,,,,\n"
        "2025-03-06,A,G,,,,Match Cancelled,,\n"
        "2025-03-07,A,H,2,2,FT,Postponed,3,4\n"
    )
    assert frame.select("status", "home_score", "awarded_to", "shootout_winner").rows() == [
        ("postponed", None, None, None),
        ("abandoned", None, None, None),
        ("awarded", 3, "A", None),
        ("awarded", None, "E", None),
        ("postponed", None, None, None),
        ("cancelled", None, None, None),
        ("played", 2, None, "H"),
    ]


def test_odds_and_a_persons_own_numbers(read):
    with pytest.warns(lc.LeaguecastWarning, match="'1.00' of B v A is left out"):
        frame = read(
            "date;home;away;home_odds;away_odds;Home xG;away_xg;home_coach\n"
            "2025-03-01;A;B;1,85;5/2;1,2;0,4;Jo\n2025-03-08;B;A;1.00;x;;2;Al\n"
        )
    assert frame.select("home_odds", "away_odds", "home_xg", "away_xg").rows() == [
        (1.85, 3.5, 1.2, 0.4),
        (None, None, None, 2.0),
    ]
    assert "home_coach" not in frame.columns
    american = read("date,home,away,home_odds,away_odds\n2025-03-01,A,B,-200,+150\n")
    assert american.select("home_odds", "away_odds").row(0) == (1.5, 2.5)


def test_unknown_headings_can_be_mapped(cli, write):
    path = write("When,Us,Them,For,Against\n" + BODY)
    pairs = ["date=When", "home=Us", "away=Them", "home_score=For", "away_score=Against"]
    options = [part for pair in pairs for part in ("--column", pair)]
    assert "--column" in cli("check", path).out
    assert "'For', 'Against' may hold" in cli("check", path, *options[:6]).out
    assert cli("check", path, *options).code == 0
    columns = dict(pair.split("=") for pair in pairs)
    assert essentials(lc.read_matches(path, columns=columns).frame) == EXPECTED


def test_a_forfeit_may_follow_a_name_and_quoted_cells_may_be_spaced(read):
    frame = read('2025-03-01, "Côte" ,Brill,1,0\n2025-03-08,Brill,Côte (forfeit),,\n')
    assert frame.select("home", "away", "awarded_to").rows() == [
        ("Côte", "Brill", None),
        ("Brill", "Côte", "Brill"),
    ]
