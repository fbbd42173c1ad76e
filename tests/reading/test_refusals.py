import csv
import io
import zipfile

import pytest
import xlsxwriter

import leaguecast as lc
from leaguecast import limits

GOOD = "2025-03-01,Carlton,Geelong,80,70\n"
WRONG = {
    GOOD + "2025-03-08,Carltn,Sydney,1,0": ["row 3", "Carltn", "Did you mean 'Carlton'"],
    GOOD + "2025-03-08,Carlton,Sydney,-5,0": ["row 3", "negative"],
    GOOD + "2025-03-08,Sydney,Swans,5,0": ["row 3", "plays itself"],
    GOOD + "\n" + GOOD: ["row 4", "twice", "row 2"],
    GOOD + "2025-03-08,Carlton,Sydney,5,": ["row 3", "lacks a score for Sydney"],
    GOOD + "2025-03-08,Carlton,Sydney,12.1,3": ["row 3", "whole number"],
    GOOD + "2025-03-08,Carlton,Sydney,1e30,3": ["row 3", "whole number"],
    GOOD + "2025-03-08,Carlton,Sydney,12.10 (83),3": ["row 3", "add up"],
    GOOD + "2025-02-30,Carlton,Sydney,5,0": ["row 3", "2025-02-30", "no date"],
    GOOD + "2025-03-08,Carlton,,5,0": ["row 3", "no away team"],
    GOOD + "2025-03-08,Carlton,Sydney,5,0,9": ["row 3", "more cells"],
    GOOD + '2025-03-08,"Carlton,Sydney,5,0\n' + GOOD: ["row 3", "quotation mark"],
    GOOD + "2999-03-08,Carlton,Sydney,0,0": ["row 3", "future"],
    "13/03/2025,Carlton,Geelong,1,0\n03/14/2025,Sydney,Geelong,1,0": ["day first", "one way"],
    "date,home,away,score\n2025-03-01,Carlton,Geelong,03-Jan": ["row 2", "spreadsheet"],
    "date,home,away,score\n2025-03-01,Carlton,Geelong,19:30": ["row 2", "like a time"],
    GOOD + "2925-03-08,Carlton,Sydney,9,0": ["row 3", "Correct the year"],
    "date,season,home,away\n2052-03-01,2025,Carlton,Geelong": ["row 2", "season '2025'"],
    "date,home,away,status\n2025-03-01,Carlton,Geelong,awarded": ["row 2", "awarded_to"],
    "date,home,away,stage\n2025-03-01,Carlton,Geelong,regualr": ["row 2", "regular"],
    "date,home,home_score,away_score\n": ["no away column", "--column"],
    "date,home,away,home_score\n": ["no away_score column"],
    "date,home,away\n": ["no matches"],
    "<!DOCTYPE html><title>Not found</title>": ["web page"],
    '{"games": [{"hteam": "Carl': ["cut off"],
    "PK\x03\x04 half a workbook": ["damaged"],
    "": ["empty"],
}


@pytest.mark.parametrize("text", WRONG, ids=[" ".join(words) for words in WRONG.values()])
def test_bad_input_names_the_place_and_the_cause(cli, write, text):
    result = cli("table", write(text, "bad.csv"), "--league", "afl")
    assert (result.code, result.out) == (2, "")
    for words in ("bad.csv", *WRONG[text]):
        assert words in result.err


def test_a_missing_file(cli, tmp_path):
    result = cli("table", tmp_path / "none.csv")
    assert result.code == 2
    assert "none.csv: cannot be read" in result.err


def test_check_lists_every_problem_and_what_was_read(cli, write):
    rows = [
        "2025-03-08,Carltn,Sydney,1,0",
        "",
        "soon,Essendon,Sydney,,",
        "2025-03-22,GWS,Port,-1,0",
    ]
    path = write(GOOD + "\n".join([*rows, "2025-09-27,TBA,TBA,,"]))
    report = lc.check(path, league="afl")
    assert report.problems.filter(level="error")["row"].to_list() == [3, 5, 6]
    assert report.files.select("played", "placeholders", "set_aside").row(0) == (2, 1, 1)
    result = cli("check", path, "--league", "afl")
    assert result.code == 2
    assert "2 matches, 1 season, 4 teams. 3 errors" in result.out
    assert "blank: 1 row (4)" in result.out


def test_a_double_header_loads_and_warns_unless_it_has_times(read, recwarn):
    assert len(read("2025-03-01 13:00,A,B,2,1\n2025-03-01 18:00,A,B,2,1\n")) == 2
    assert not recwarn
    with pytest.warns(lc.LeaguecastWarning, match="row 3: A plays twice"):
        assert len(read("2025-03-01,A,B,2,1\n2025-03-01,A,B,1,2\n")) == 2


@pytest.mark.parametrize(
    ("limit", "value"),
    [
        ("MAX_FILE_BYTES", 50),
        ("MAX_ROWS", 1),
        ("MAX_COLUMNS", 4),
        ("MAX_CELLS", 9),
        ("MAX_TEAMS", 2),
    ],
)
def test_limits(read, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(lc.LeaguecastError, match="limit"):
        read("2025-03-01,A,B,1,0\n2025-03-08,B,C,1,0\n")


def test_a_workbook_that_unpacks_past_the_limit(read):
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as part,
    ):
        for _ in range((limits.MAX_WORKBOOK_BYTES >> 20) + 1):
            part.write(b" " * 2**20)
    with pytest.raises(lc.LeaguecastError, match="unpacks to over the limit"):
        read(packed.getvalue())


def test_a_workbook_with_one_far_flung_cell(read):
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["date", "home", "away"])
        sheet.write("ZZ1000000", 1)
    with pytest.raises(lc.LeaguecastError, match="702,000,000 cells"):
        read(packed.getvalue())


def test_a_broken_formula_is_not_an_unplayed_match(read):
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["date", "home", "away", "score"])
        sheet.write_row(1, 0, ["2025-03-01", "A", "B"])
        sheet.write_formula(1, 3, "=Gone!A1", None, "#REF!")
    with pytest.raises(lc.LeaguecastError, match="row 2: score is '#REF!'"):
        read(packed.getvalue())


def test_names_stay_text_in_a_spreadsheet_and_the_terminal(cli, write, read):
    path = write("2025-03-01,=1+1,<b>x</b>,2,1\n2025-03-08,[red]x,\x1b[31m=1+1\x07,1,0\n")
    shown = cli("table", path).out
    assert all(name in shown for name in ("=1+1", "<b>x</b>", "[red]x"))
    assert "\x1b" not in shown
    rows = csv.DictReader(io.StringIO(cli("table", path, "--format", "csv").out))
    assert {row["team"] for row in rows} == {"'=1+1", "<b>x</b>", "[red]x"}
    assert "[red]x" in cli("check", path, "--league", "afl").out
    assert read("2025-03-01,'=1+1,B,1,0")["home"][0] == "=1+1"


def test_a_quotation_mark_that_swallows_rows_is_named(write):
    text = '2025-03-01,Ashby,Brill,1,0\n2025-03-08,"Colne,Dent,1,0\n2025-03-15,Eyam",Frome,2,0\n'
    with pytest.raises(lc.LeaguecastError, match="row 3 has a stray quotation mark"):
        lc.read_matches(write(text))


def test_an_unknown_competition_is_blamed_on_what_gave_it(write):
    path = write("date,grade,home,away,score\n2025-03-01,A,X,Y,1-0\n2025-03-01,B,X,Y,2-0\n")
    assert lc.read_matches(path, competition="A").competitions == ("Grade A", "Grade B")
    with pytest.raises(lc.LeaguecastError, match=r"^my\.toml: no one competition is 'C'"):
        lc.read_matches(path, competition="C", answers={"competition_from": "my.toml"})
