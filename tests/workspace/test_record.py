"""The rules of the honest record, one at a time."""

import datetime as dt
import math
import sqlite3

import polars as pl
import pytest

import leaguecast as lc

pytestmark = pytest.mark.usefixtures("editions")
SHIFT = '[[shifts]]\nteam = "Ants"\namount = -80'
FROZEN = ("winner", "probability", "p_home", "p_draw", "margin", "margin_sd", "made_at")


def frozen(tip):
    return [tip[name] for name in FROZEN]


def test_a_tip_is_the_models_forecast_and_a_second_run_records_nothing(club):
    club.play(1)
    first = club.update("2025-03-04 09:00")
    assert (first.new_tips, first.new_forecasts, first.live) == (2, 1, True)
    tips, expected = lc.tips(club.folder), first.fitted.predict().sort("home")
    assert tips["winner"].to_list() == expected["tip"].to_list()
    for name in ("p_home", "p_draw", "p_away", "margin", "margin_sd"):
        assert tips[name].to_list() == expected[name].to_list()
    assert not tips["backfilled"].any()
    before = club.history.read_bytes()
    for later in ("2025-03-04 09:05", "2025-03-05 09:00"):
        again = club.update(later)
        assert (again.new_tips, again.new_forecasts) == (0, 0)
        assert club.history.read_bytes() == before


@pytest.mark.parametrize(
    ("time", "now", "revised"),
    [
        ("15:00", "2025-03-01 14:59:59", True),
        ("15:00", "2025-03-01 15:00:00", False),
        ("", "2025-02-28 23:59:59", True),
        ("", "2025-03-01 00:00:00", False),  # still February in UTC
    ],
)
def test_a_tip_is_revised_until_kick_off_and_never_after(club, time, now, revised):
    club.rows["AB"]["time"] = time
    club.update("2025-02-25 09:00")
    first = club.tip("AB")
    club.set(SHIFT)
    club.update(now)
    assert (club.tip("AB")["p_home"] < first["p_home"]) == revised
    assert (frozen(club.tip("AB")) == frozen(first)) != revised
    earlier = lc.tips(club.folder, as_of="2025-02-26").filter(home="Ants")
    assert frozen(earlier.row(named=True)) == frozen(first)


def test_kick_off_during_an_update_closes_the_match(club):
    club.rows["AB"]["time"], club.rows["CD"]["time"] = "15:00", "17:00"
    club.save()
    began = dt.datetime.fromisoformat("2025-03-01 14:59:59+11:00")
    lc.update(club.folder, clock=lambda: began + dt.timedelta(seconds=club.history.exists()))
    assert club.tip("AB") is None
    assert club.tip("CD") is not None


def test_a_started_match_is_tipped_only_by_a_labelled_backfill(club):
    club.play(2)
    with pytest.warns(lc.LeaguecastWarning, match="no result for Ants v Dingoes on 2025-03-15"):
        club.update("2025-03-18 09:00")
    assert lc.tips(club.folder, all=True)["round"].to_list() == ["4", "4"]
    club.play(3)
    done = club.update("2025-03-19 09:00", backfill=True)
    tips = lc.tips(club.folder, all=True)
    assert tips["backfilled"].to_list() == [True] * 6 + [False] * 2
    for tip in tips.filter("backfilled").rows(named=True):
        then = lc.fit(done.fitted.matches, "arc-elo", as_of=tip["date"]).predict()
        assert tip["p_home"] == pytest.approx(then.filter(home=tip["home"])["p_home"].item())
    again = club.update("2025-03-19 10:00", backfill=True)
    assert (again.new_tips, again.new_forecasts) == (0, 0)


def test_backfilled_odds_know_only_the_past(club, editions):
    club.play(3)
    club.set(SHIFT)
    done = club.update("2025-03-18 09:00", backfill=True)
    odds = lc.recorded_odds(club.folder)
    dates = odds.select("date", "backfilled").unique().sort("date").rows()
    assert dates == [(dt.date(2025, 3, day), day < 18) for day in (1, 8, 15, 18)]
    assert editions[-1].since == dt.date(2025, 3, 15)
    unshifted = lc.simulate(lc.fit(done.fitted.matches, "arc-elo", as_of="2025-03-08"), 500)
    kept = odds.filter(date=dt.date(2025, 3, 8), outcome="champion")
    assert kept["probability"].to_list() == unshifted.outcomes.sort("team")["champion"].to_list()


def test_an_update_as_of_the_past_never_passes_for_one_made_then(club, editions):
    club.play(1)
    club.update("2025-03-04 09:00")
    live, odds = club.tip("CA"), lc.recorded_odds(club.folder)
    club.play(4)
    club.set(SHIFT)
    assert club.update("2025-03-25 09:00", as_of="2025-03-04").new_tips == 0
    assert frozen(club.tip("CA")) == frozen(live)
    assert lc.recorded_odds(club.folder).equals(odds)
    assert editions[-1].tips["home_score"].count() == 0
    done = club.update("2025-03-25 09:00", as_of="2025-03-11")
    assert (done.new_tips, done.new_forecasts, done.live) == (2, 1, False)
    assert club.tip("AD")["backfilled"]
    assert club.tip("AD")["made_at"].date() == dt.date(2025, 3, 24)


def test_a_replay_freezes_its_own_tips(club):
    club.play(6)
    club.update("2026-01-01 09:00", as_of="2025-03-04")
    first = club.tip("CA")
    club.set(SHIFT)
    club.update("2026-01-01 09:01", as_of="2025-03-06")
    revised = club.tip("CA")
    assert revised["p_home"] > first["p_home"]
    club.set(SHIFT.replace("Ants", "Crows").replace("[[shifts]]", "[[shifts]] "))
    for as_of in ("2025-03-08", "2025-03-11", "2025-03-06"):
        club.update("2026-01-01 09:02", as_of=as_of)
        assert frozen(club.tip("CA")) == frozen(revised)


def test_a_future_date_cannot_postdate_the_record(club):
    club.update("2025-02-25 09:00", as_of="2025-02-27")
    assert lc.recorded_odds(club.folder)["date"].unique().to_list() == [dt.date(2025, 2, 25)]
    assert not club.tip("AB")["backfilled"]


@pytest.mark.parametrize("keeps_old_row", [False, True])
def test_a_postponed_match_keeps_its_identity(club, keeps_old_row):
    club.update("2025-02-25 09:00")
    first = club.tip("AB")
    club.play(1)
    club.rows["AB"] = {"date": "2025-03-01", "round": 1, "status": "postponed"}
    club.update("2025-03-04 09:00")
    assert frozen(club.tip("AB")) == frozen(first)
    if keeps_old_row:
        club.rows["AB, called off"] = club.rows["AB"]
    club.rows["AB"] = {"date": "2025-03-12", "round": 1}
    club.update("2025-03-07 09:00")
    second = club.tip("AB")
    assert (second["date"], second["as_of"]) == (dt.date(2025, 3, 12), dt.date(2025, 3, 7))
    club.set(SHIFT)
    club.play(2)
    club.rows["AB"]["score"] = "0,1"
    club.update("2025-03-12 22:00")
    assert frozen(club.tip("AB")) == frozen(second)
    assert club.tip("AB")["actual_margin"] == -1
    assert club.query("SELECT count(*) FROM matches") == [(12,)]


def test_a_match_that_was_really_played_earlier_falls_back_to_the_tip_made_before(club):
    club.update("2025-02-24 09:00")
    first = club.tip("AB")
    club.set(SHIFT)
    club.update("2025-02-28 09:00")
    club.rows["AB"] |= {"date": "2025-02-26", "score": "0,2"}
    club.rows["CD"] |= {"date": "2025-02-22", "score": "1,0"}
    club.update("2025-02-28 10:00")
    assert frozen(club.tip("AB")) == frozen(first)
    assert club.tip("CD")["backfilled"]


def test_a_corrected_score_is_rescored_and_the_tip_stays(club):
    club.update("2025-02-25 09:00")
    club.play(1)
    club.update("2025-03-04 09:00")
    before = club.tip("AB")
    assert before["log_loss"] == pytest.approx(-math.log(before["p_home"]))
    with (club.folder / "corrections.csv").open("a") as corrections:
        corrections.write("2025-03-01,Ants,Bees,0,3,,typed the wrong way round\n")
    club.update("2025-03-05 09:00")
    after = club.tip("AB")
    assert frozen(after) == frozen(before)
    assert after["log_loss"] == pytest.approx(-math.log(before["p_away"]))
    assert after["tips"] == 1 - before["tips"]


def test_a_tip_follows_its_team_when_the_hosts_are_swapped(club):
    club.update("2025-02-25 09:00")
    before = club.tip("AB")
    club.rows["AB, at last"] = club.rows.pop("BA")
    club.rows["BA"] = club.rows.pop("AB") | {"score": "0,3"}
    club.update("2025-03-01 22:00")
    after = club.tip("BA")
    assert (after["winner"], after["probability"]) == (before["winner"], before["probability"])
    assert (after["p_away"], after["margin"]) == (before["p_home"], -before["margin"])


def test_a_respelt_club_keeps_its_record(club):
    club.update("2025-02-25 09:00")
    club.play(1)
    club.update("2025-03-04 09:00")
    before = club.tip("AB")
    with (club.folder / "league.toml").open("a") as league:
        league.write('[teams]\n"Ants City" = { aliases = ["Ants"] }')
    club.update("2025-03-05 09:00", backfill=True)
    tips = lc.tips(club.folder, all=True)
    assert len(tips) == 4
    assert tips.select("home", "p_home", "backfilled").row(0) == (
        "Ants City",
        before["p_home"],
        False,
    )
    assert "Ants" not in lc.recorded_odds(club.folder)["team"]


def test_a_weekly_update_covers_a_midweek_round(club):
    club.rows["CA"]["date"] = club.rows["DB"]["date"] = "2025-03-04"
    club.update("2025-02-25 09:00")
    assert lc.tips(club.folder, all=True)["round"].to_list() == ["1", "1", "2", "2"]
    assert lc.tips(club.folder)["round"].to_list() == ["1", "1"]


def test_odds_are_kept_by_date(club, editions):
    club.update("2025-02-25 09:00")
    club.play(1)
    club.update("2025-03-04 09:00")
    club.set(SHIFT)
    last = club.update("2025-03-04 18:00")
    odds = lc.recorded_odds(club.folder).filter(outcome="champion")
    assert odds["date"].unique().sort().to_list() == [dt.date(2025, 2, 25), dt.date(2025, 3, 4)]
    assert (
        odds["probability"][4:].to_list() == last.season.outcomes.sort("team")["champion"].to_list()
    )
    assert editions[-1].since == dt.date(2025, 2, 25)


def test_the_database_itself_refuses_to_change_a_tip(club):
    club.update("2025-02-25 09:00")
    for statement in ("UPDATE tips SET p_home = 1", "DELETE FROM tips"):
        with pytest.raises(sqlite3.IntegrityError, match="a tip is never"):
            club.query(statement)


def test_the_tips_command_exports_a_round(club, cli):
    assert "Run: leaguecast update" in cli("tips", club.folder).err
    club.play(2)
    club.update("2025-03-11 09:00", backfill=True)
    latest = pl.read_csv(cli("tips", club.folder, "--format", "csv").out.encode())
    assert latest["round"].to_list() == [3, 3]
    assert {"winner", "probability", "margin", "margin_sd"} <= {*latest.columns}
    assert "afterwards" in cli("tips", club.folder, "--round", "1").out
    assert len(lc.tips(club.folder, season=2025)) == 6
    assert cli("tips", club.folder, "--round", "9").code == 2
