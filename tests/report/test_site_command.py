"""What `site` and its pages take from a workspace and from a double-header."""

import datetime as dt

import polars as pl
import pytest
from report.pages import text

import leaguecast as lc
from leaguecast.site.content import SiteContent


def test_a_site_in_a_workspace_has_its_words_and_runs(cli, tmp_path, monkeypatch):
    teams = ["Ash", "Elm", "Oak", "Yew"]
    frame = lc.invent("soccer", [2025], teams=teams, unplayed=0.5).matches.frame
    frame.write_csv(tmp_path / "pub.csv")
    monkeypatch.chdir(lc.init(tmp_path / "pub", tmp_path / "pub.csv", league="soccer").folder)
    settings = tmp_path / "pub" / "leaguecast.toml"
    words = 'runs = 321\ntitle = "Pubs"\nnotice = "All invented."\ncredits = ["By Jo."]\n'
    settings.write_text(words + settings.read_text())
    assert cli("site", "--out", tmp_path / "once", "--title", "Inns").code == 0
    front = text((tmp_path / "once" / "index.html").read_bytes())
    assert all(part in front for part in ("321 times", "Inns", "All invented.", "By Jo."))


@pytest.mark.filterwarnings("ignore:.*declares no format")
def test_each_game_of_a_double_header_shows_its_own_tip_and_swings(tmp_path):
    (file := tmp_path / "pub.csv").write_text(
        "date,time,home,away,home_score,away_score\n"
        "2025-03-01,14:00,Ash,Elm,3,1\n2025-03-01,14:00,Oak,Yew,2,1\n"
        "2025-03-08,14:00,Ash,Oak,1,2\n2025-03-08,14:00,Elm,Yew,4,1\n"
        "2025-03-15,14:00,Oak,Ash,,\n2025-03-15,19:00,Oak,Ash,,\n"
    )
    fitted = lc.fit(lc.read_matches(file, league="soccer"))
    season = lc.simulate(fitted, 2000, focus="champion")
    kept = fitted.predict().with_columns(
        p_home=pl.Series([0.6, 0.3]), actual_margin=pl.lit(None, float)
    )
    site = SiteContent(season, lc.Edition(tips=kept, today=dt.date(2025, 3, 14)))
    assert [match.p_home for match in site.next_matches] == [0.6, 0.3]
    own = [row for row in site.swings if row["team"] == "Ash"]
    assert [row["match"].kickoff.hour for row in own] == [14, 19]
    assert [row["if_away"] for row in own] == [*season.swings().filter(team="Ash")["if_away"]]
