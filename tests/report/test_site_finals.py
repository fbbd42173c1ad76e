"""The site tells the truth through the finals."""

import datetime as dt
import re
from itertools import pairwise

import pytest
from report.pages import download, section, site_of, text

import leaguecast as lc
from leaguecast.site.bracket_layout import lay_out


@pytest.fixture(scope="module")
def week_two(real):
    return site_of(real("afl").since(2024).before(dt.date(2025, 9, 10)), runs=4000)


def cards(files):
    articles = re.findall("<article.*?</article>", files["finals.html"].decode(), re.S)
    return {text(re.search("<h2>.*?</h2>", each)[0]): text(each) for each in articles}


def test_stages_are_named_in_words_with_their_dates(week_two):
    shown = cards(week_two)
    assert "Sat 6 Sep Team Score Won Fremantle 79 Gold Coast 80 ✓" in shown["Elimination final 2"]
    assert "got a second chance, in semi-final 1" in shown["Qualifying final 1"]
    assert "second chance" not in shown["Elimination final 1"] + shown["Semi-final 1"]
    assert "Date not set" in shown["Grand final"]
    assert not re.search(r"\b(QF|EF|SF|PF|GF)\d?\b", text(week_two["finals.html"]))


def test_a_final_has_a_winner_and_one_chance_on_every_page(week_two):
    pattern = r"Adelaide (\d+)% Hawthorn (\d+)%"
    shown = [cards(week_two)["Semi-final 1"], text(section(week_two["index.html"], "next"))]
    shown.append(text(section(week_two["tips.html"], "matches")))
    ((home, away),) = {re.search(pattern, each).groups() for each in shown}
    assert int(home) + int(away) == 100
    tip = download(week_two, "tips").filter(home="Adelaide").row(named=True)
    assert (round(100 * tip["p_home"]), tip["p_draw"]) == (int(home), 0)


def test_the_loser_of_a_knockout_is_out(week_two):
    assert re.search(r"Hope for Adelaide to win \d+% No", text(week_two["teams/adelaide.html"]))
    assert " No" in text(section(week_two["tips.html"], "matter"))
    assert "lost their elimination final" in text(week_two["teams/fremantle.html"])


def test_a_team_s_results_name_its_finals(week_two):
    results = text(section(week_two["teams/collingwood.html"], "results"))
    assert "Adelaide Qualifying final 1 Won 79–55 22 Aug vMelbourne Won 82–76" in results


def test_a_replay_stays_with_its_tie_when_the_sides_meet_again(tmp_path):
    (league := tmp_path / "league.toml").write_text(
        'extends = "generic"\n[rules]\nmeetings = 1\nfinals = "page"\n'
    )
    (file := tmp_path / "results.csv").write_text(
        "date,stage,home,away,home_score,away_score\n"
        "2025-05-03,,Ash,Elm,20,10\n2025-05-03,,Oak,Yew,20,10\n"
        "2025-05-10,,Ash,Oak,20,10\n2025-05-10,,Elm,Yew,20,10\n"
        "2025-05-17,,Ash,Yew,20,10\n2025-05-17,,Elm,Oak,20,10\n"
        "2025-05-24,semi final,Ash,Elm,15,15\n2025-05-24,semi final,Oak,Yew,20,10\n"
        "2025-05-31,semi final,Ash,Elm,31,13\n2025-06-07,preliminary final,Elm,Oak,20,10\n"
    )
    matches = lc.read_matches(file, league=league)
    shown = cards(lc.render_site(lc.simulate(lc.fit(matches), 200)))
    assert [name for name, card in shown.items() if "Ash 31" in card] == ["Semi-final 2"]
    assert "Score" not in shown["Grand final"]


def test_the_lists_for_the_final_add_up(built):
    files = built("mls").files
    final = re.findall("<article.*?</article>", files["finals.html"].decode(), re.S)[-1]
    wins = re.findall(r"(\d+)%</td>\s*</tr>", final)
    assert "All others" in final and sum(map(int, wins)) == 100
    meetings = re.findall(r'class="heat"[^>]*>(\d+)%', section(files["finals.html"], "pairings"))
    assert sum(map(int, meetings)) == 100


@pytest.mark.parametrize("league", ["afl", "nrl", "mls", "championship"])
def test_no_two_ties_share_a_place_and_winners_move_right(league):
    matches = lc.invent(league, [2026], unplayed=0.1).matches
    layout = lay_out(lc.simulate(lc.fit(matches), 1, proofs=False).competition.bracket.ties)
    places = sorted(zip(layout.columns, layout.rows, strict=True))
    for (column, row), (next_column, next_row) in pairwise(places):
        assert column < next_column or row + 1 <= next_row
    assert all(layout.columns[link.source] < layout.columns[link.target] for link in layout.links)


@pytest.fixture
def no_bracket(cases):
    folder = cases / "champion-not-final-winner"
    return lc.read_matches(folder / "results.csv", league=folder / "league.toml")


@pytest.mark.filterwarnings("ignore::leaguecast.LeaguecastWarning")
def test_the_champion_is_the_winner_of_the_file_s_final(no_bracket):
    files = site_of(no_bracket)
    assert "Foxes have won the title" in text(files["index.html"])
    assert "Otters finished top of the table" in text(files["table.html"])
    assert "Herons 0–3 Foxes" in text(files["finals.html"])
    assert "have won the title" not in text(files["teams/otters.html"])


@pytest.mark.filterwarnings("ignore::leaguecast.LeaguecastWarning")
def test_nobody_is_crowned_before_the_file_s_final(no_bracket):
    assert "have won" not in text(site_of(no_bracket.before("2025-05-15"))["index.html"])
