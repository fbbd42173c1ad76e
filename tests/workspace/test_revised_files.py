"""Frozen tips outlive changes to the names, labels and dates in the match files."""

import datetime as dt
import re

import polars as pl
import pytest

import leaguecast as lc

pytestmark = pytest.mark.usefixtures("editions")
CLUBS = "(Ants|Bees|Crows|Dingoes)"
LATER = dt.datetime.fromisoformat("2025-03-11 09:00+11:00")


@pytest.fixture
def before(club):
    """The tips for round 2, whose results are in the file but not yet in the history."""
    club.play(1)
    club.update("2025-03-04 09:00")
    club.play(2)
    return lc.tips(club.folder)


def rewrite(club, change, files="*.csv"):
    for path in (club.folder / "matches").glob(files):
        path.write_text(change(path.read_text()))


def updated(club):
    lc.update(club.folder, clock=lambda: LATER)
    return lc.tips(club.folder, round=2)


def assert_scored(club, before):
    after = updated(club)
    assert after["p_home"].to_list() == before["p_home"].to_list()
    assert after["actual_margin"].to_list() == [-2, 1]
    assert club.query("SELECT count(*) FROM matches") == [(12,)]


@pytest.mark.parametrize("spelling", [r"The \1", r"\1 FC"])
def test_every_club_is_respelt_at_once(club, before, spelling):
    rewrite(club, lambda text: re.sub(CLUBS, spelling, text))
    assert_scored(club, before)
    assert lc.recorded_odds(club.folder)["team"].n_unique() == 4


def test_tips_for_unknown_names_are_set_aside_until_the_league_has_aliases(club, before):
    names = {"Ants": "North", "Bees": "Harbour", "Crows": "Valley", "Dingoes": "Plains"}
    rewrite(club, lambda text: re.sub(CLUBS, lambda found: names[found[0]], text))
    with pytest.warns(lc.LeaguecastWarning, match="Crows v Ants on 2025-03-08, nor 1 more"):
        lc.update(club.folder, clock=lambda: LATER)
    with (club.folder / "league.toml").open("a") as league:
        league.writelines(f'[teams.{new}]\naliases = ["{old}"]\n' for old, new in names.items())
    after = updated(club).sort("home", descending=True)
    assert after["p_home"].to_list() == before["p_home"].to_list()
    assert after["actual_margin"].to_list() == [-2, 1]
    assert club.query("SELECT count(*) FROM matches") == [(12,)]


def test_a_tip_follows_a_club_that_is_respelt_as_the_hosts_are_swapped(club, before):
    tip = before.filter(home="Crows").row(named=True)
    rewrite(club, lambda text: text.replace("Crows,Ants,0,2", "Ants,Crows,2,0"))
    rewrite(club, lambda text: text.replace("Crows", "Ravens"))
    after = updated(club).filter(away="Ravens").row(named=True)
    assert (after["p_away"], after["margin"]) == (tip["p_home"], -tip["margin"])
    rewrite(club, lambda text: text.replace("Ants,Ravens,2,0", "Ravens,Ants,0,2"))
    assert updated(club).filter(home="Ravens")["p_home"].item() == tip["p_home"]


@pytest.mark.parametrize("labels", [("2024", "Spring 2025"), ("2024", "2025-26"), ("2025", "2026")])
def test_a_relabelled_season_keeps_its_tips_and_odds(club, before, labels):
    for year, label in zip((2024, 2025), labels, strict=True):
        path = club.folder / f"matches/{year}.csv"
        frame = pl.read_csv(path, infer_schema=False)
        frame.with_columns(season=pl.lit(label)).write_csv(path)
    assert_scored(club, before)
    odds = lc.recorded_odds(club.folder).select("season", "date").unique().sort("date")
    assert odds.rows() == [(labels[1], dt.date(2025, 3, day)) for day in (4, 11)]


def test_a_corrected_score_with_a_new_date_and_no_round_is_rescored(club):
    for row in club.rows.values():
        row["round"] = ""
    club.update("2025-02-20 09:00")
    club.play(1)
    club.update("2025-03-04 09:00")
    club.rows["AB"] |= {"date": "2025-02-24", "score": "0,1"}
    club.update("2025-03-05 09:00")
    assert (club.tip("AB")["actual_margin"], club.tip("AB")["backfilled"]) == (-1, False)
    assert club.query("SELECT count(*) FROM matches") == [(12,)]


def test_an_earlier_date_does_not_know_that_a_match_will_be_called_off(club, before):
    club.rows["CA"] = {"date": "2025-03-08", "round": 2, "status": "postponed"}
    club.update("2025-03-11 09:00")
    assert club.tip("CA")["status"] == "postponed"
    then = lc.tips(club.folder, as_of="2025-03-05")
    assert then["status"].to_list() == ["scheduled", "scheduled"]
