"""What each page must say."""

import codecs
import datetime as dt
import re
from dataclasses import replace
from html import unescape

import polars as pl
import pytest
from report.pages import download, pages, section, site_of, text

import leaguecast as lc
from leaguecast.charts.drawing import png
from leaguecast.charts.drawing.png import to_png
from leaguecast.models.registry import MODELS
from leaguecast.site.content import SiteContent
from leaguecast.site.downloads import downloads
from leaguecast.site.file_names import slugs
from leaguecast.site.website import render_index
from leaguecast.workspace.publish import publish

STOCK_PHRASE = "or that the publisher has added"


def test_every_column_shows_its_movement(built):
    site = built("nrl")
    team, now = site.season.outcomes.select("team", "minor_premiership").row(0)
    earlier = pl.col("date").eq(site.edition.since) & (pl.col("outcome") == "minor_premiership")
    earlier &= pl.col("team") == team
    moved = pl.when(earlier).then(now - 0.49).otherwise("probability")
    edition = replace(site.edition, odds=site.edition.odds.with_columns(probability=moved))
    front = lc.render_site(site.season, edition)["index.html"]
    assert "▲49" in text(section(front, "chances"))
    assert re.search(rf"Better off Now Change {team} Minor prem \S+ \+49", text(front))


def test_the_table_is_the_real_one(built):
    site = built("nrl")
    top = lc.table(site.matches).row(0, named=True)
    figures = f"{top['points_for']} {top['points_against']} +{top['difference']}"
    assert f"{figures} {top['percentage']:.1f} {top['points']}" in text(site.files["table.html"])
    assert download(site.files, "table")["team"].equals(lc.table(site.matches)["team"])


def test_kick_offs_have_their_zone_on_the_pages_and_in_the_download(built):
    matches = built("nrl").matches
    evening = pl.col("date").dt.combine(dt.time(9, 50)).dt.replace_time_zone("UTC")
    files = site_of(lc.Matches.build(matches.frame.with_columns(kickoff=evening), matches.league))
    for path in ("index.html", "tips.html", "teams/melbourne-storm.html"):
        assert "7:50 pm AEST" in text(files[path])
    tip = download(files, "tips").row(0, named=True)
    assert tip["kickoff"] == f"{tip['date']}T19:50:00+10:00"
    assert tip["time_zone"] == matches.league.time_zone


def test_times_that_have_no_zone_are_shown_as_typed(tmp_path):
    rows = ["Date,Time,Home,Away,Home score,Away score", "2026-11-07,9:00,Wrens,Owls,43,27"]
    (file := tmp_path / "club.csv").write_text("\n".join([*rows, "2026-11-14,9:30,Owls,Wrens,,"]))
    files = lc.render_site(lc.fit(lc.read_matches(file).before(dt.date(2026, 11, 8))))
    assert "Sat 14 Nov, 9:30 am" in text(files["tips.html"])
    assert "UTC" not in text(files["tips.html"])
    tip = download(files, "tips").row(0, named=True)
    assert (tip["kickoff"], tip["time_zone"]) == ("2026-11-14T09:30:00", None)


def test_only_a_picture_that_has_changed_is_drawn_again(built, monkeypatch, tmp_path):
    drawn, blank = [], to_png('<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2"/>')
    monkeypatch.setattr(png, "to_png", lambda svg: drawn.append(svg) or blank)
    fitted = built("wide").season.fitted
    publish(tmp_path, first := lc.render_site(fitted))
    edited = tmp_path / "previews/tips.png"
    edited.write_bytes(edited.read_bytes().replace(b"IDAT", b"IDAT!"))
    drawn.clear()
    assert lc.render_site(fitted, earlier=tmp_path) == first
    assert len(drawn) == 1 and "the tips" in drawn[0]
    assert png.redrawn("another", tmp_path / "previews/index.png") != first["previews/index.png"]


def test_tips_open_with_the_season_s_total_and_say_how_a_draw_counts(built):
    for name, verdict in (("nrl", "right"), ("mls", "wrong")):
        tips, shown = built(name).edition.tips, text(built(name).files["tips.html"])
        assert f"This season: {tips['tips'].sum():g} of {len(tips)} right" in shown
        assert f"draw counts as a {verdict} tip" in shown


def test_the_record_bolds_only_the_best(built):
    matches = built("pub").matches
    home_won = pl.col("home_score") > pl.col("away_score")
    away_won = pl.col("home_score") < pl.col("away_score")
    odds = {"home_odds": home_won, "away_odds": away_won, "draw_odds": ~home_won & ~away_won}
    frame = matches.frame.with_columns(
        pl.when(came).then(1.8).otherwise(4.0).alias(name) for name, came in odds.items()
    )
    record = site_of(lc.Matches.build(frame, matches.league), "vsrs")["record.html"]
    rows = {text(row).split()[0]: row for row in section(record, "rivals").split("<tr>")[2:]}
    assert rows["Bookmakers"].count('class="best"') == 2  # its tips and its log loss
    assert "The bookmakers’ chances have been better than the model’s" in text(record)
    assert "no bookmakers’ odds" in text(built("pub").files["record.html"])


def test_ratings_have_a_unit_a_best_attack_and_a_reason_to_differ_from_the_best_teams(built):
    ratings, shown = built("mls").season.fitted.ratings(), text(built("mls").files["ratings.html"])
    assert "the margin in goals" in shown
    assert re.search(f"{ratings.sort('attack')['team'][-1]} have (both )?the best attack", shown)
    assert f"{ratings['team'][0]} are {ratings['rating'][0]:+.2f} today, and +" in shown


@pytest.mark.parametrize("name", ["nrl", "pub"])
def test_each_page_has_its_own_description_and_picture(built, monkeypatch, name):
    site = built(name)
    monkeypatch.setattr(png, "to_png", to_png)
    files = lc.render_site(site.season, replace(site.edition, url="https://example.org/nrl"))
    descriptions, pictures = set(), set()
    for path, page in pages(files).items():
        tags = dict(re.findall(r'<meta property="og:(\w+)" content="(.*?)">', page.decode()))
        assert tags["url"] == f"https://example.org/nrl/{path}"
        descriptions.add(tags["description"])
        pictures.add(files[tags["image"].removeprefix("https://example.org/nrl/")])
    assert len(descriptions) == len(pictures) == len(pages(files))
    assert all(picture.startswith(b"\x89PNG") for picture in pictures)


@pytest.mark.parametrize("name", ["nrl", "mls"])
def test_every_page_links_to_data_whose_every_column_is_explained(built, name):
    files = built(name).files
    method = files["about.html"].decode()
    for path, page in pages(files).items():
        assert re.search(rb'href="(\.\./)?data/[a-z-]+\.csv"', page), path
    for path in (path for path in files if path.endswith(".csv")):
        stem = path.removeprefix("data/").removesuffix(".csv")
        listed = method.split(f'id="{stem}-columns"')[1].partition("</dl>")[0]
        assert re.findall("<dt>(.*?)</dt>", listed) == download(files, stem).columns
        assert stem == "tip-record" or STOCK_PHRASE not in listed, listed
        assert files[path].startswith(codecs.BOM_UTF8)  # or Excel garbles accents


@pytest.mark.filterwarnings("ignore::leaguecast.LeaguecastWarning")
def test_no_column_of_a_workspace_or_of_any_model_is_left_unexplained(tmp_path):
    lc.invent("nrl", [2024, 2025]).matches.frame.write_csv(tmp_path / "nrl.csv")
    made = lc.init(tmp_path / "league", tmp_path / "nrl.csv", league="nrl")
    settings = made.folder / "leaguecast.toml"
    settings.write_text("runs = 1000\n" + settings.read_text())
    for day in ("2025-06-03", "2025-06-17"):
        lc.update(made.folder, as_of=day, offline=True)
    assert STOCK_PHRASE not in (made.site / "about.html").read_text("utf-8")
    record = pl.read_csv(made.site / "data/tip-record.csv")
    favourites = pl.when(pl.col("p_home") >= pl.col("p_away")).then("home").otherwise("away")
    assert record.select(favourites == pl.col("winner")).to_series().all()
    assert "The side that was tipped" in (made.site / "about.html").read_text("utf-8")
    soccer = lc.invent("soccer", [2024, 2025], teams=8).matches
    for name in MODELS:
        matches = lc.invent("nrl", [2025]).matches if name == "poseidon" else soccer
        ratings = downloads(SiteContent(lc.fit(matches, name), lc.Edition()))["ratings"]
        assert STOCK_PHRASE not in " ".join(ratings.columns.values()), name


def test_every_name_of_a_club_is_a_link(built):
    site = built("nrl")
    for path, page in pages(site.files).items():
        body = page.decode().partition("<main>")[2]
        body = re.sub('<div class="chart".*?</div>', "", body)
        body = re.sub(r"<(a|button|option)\b.*?</\1>", "", body, flags=re.S)
        unlinked = [team for team in site.season.teams if team in unescape(text(body))]
        own = re.search("<title>(.*?) ·|$", page.decode())[1]
        assert unlinked in ([], [own]), path


def test_the_record_leads_with_what_was_published_and_calls_a_replay_a_replay(built):
    site = built("nrl")
    published = site.edition.tips.filter(backfilled=False)
    page = site.files["record.html"].decode()
    lead = (
        f"Our published tips have been right {published['tips'].sum():g} times in {len(published)}"
    )
    assert f"<h1>{lead}</h1>" in page and f'og:title" content="{lead}"' in page
    assert b"NRL 2025" not in site.files["previews/record.png"]
    assert (
        "<h1>In a replay, the model was right"
        in lc.render_site(site.season.fitted)["record.html"].decode()
    )


def test_a_ground_has_its_source_s_name_and_a_club_s_next_match_comes_first(built):
    matches = built("nrl").matches
    frame = matches.frame.with_columns(venue_as_given=pl.lit("Sponsor Park"))
    fitted = lc.fit(lc.Matches.build(frame, matches.league))
    files = lc.render_site(fitted, lc.Edition(today=matches.last_played))
    assert "Sponsor Park" in text(section(files["tips.html"], "card").partition("</table>")[0])
    match = fitted.predict().row(0, named=True)
    page = text(files[f"teams/{slugs([match['home']])[match['home']]}.html"])
    assert re.search(
        rf"Next: .* Sponsor Park {match['home']} \d+% {match['away']} .* Rating #?", page
    )


def test_the_table_marks_the_finals_and_relegation(built):
    rows = built("nrl").files["table.html"].decode().split('<tr class="line">')[1:]
    assert [re.match(r"\d+", text(row))[0] for row in rows] == ["5", "9"]
    table = site_of(lc.invent("epl", [2025], unplayed=0.5).matches)["table.html"].decode()
    assert text(table.split('<tr class="line bad">')[1]).startswith("18")
    assert "Relegated: below the line after 17th." in text(table)


def test_the_site_says_when_the_market_or_another_model_had_a_hand(built):
    site = built("wide")
    tips = site.edition.tips.with_columns(model=pl.lit("kalman (market blend)"))
    fitted = lc.fit(site.matches, "kalman+vsrs")
    files = lc.render_site(fitted, replace(site.edition, tips=tips))
    assert re.search(r"weights are kalman \d+%, vsrs \d+%", text(files["about.html"]))
    assert text(files["tips.html"]).count("‡") == len(tips) + 1
    assert f"odds had a hand in {len(tips)} of them" in text(files["record.html"])
    assert "‡" not in text(site.files["tips.html"])
    assert re.search(r"It has learnt from \d+ ", text(files["about.html"]))


def test_overdue_results_are_counted(built):
    site = built("nrl")
    waiting = site.matches.frame.filter(status="scheduled")["date"]
    on_time = lc.render_site(site.season, lc.Edition(today=waiting[0]))
    assert "overdue" not in text(on_time["index.html"])
    late = lc.render_site(site.season, lc.Edition(today=waiting[0] + dt.timedelta(days=6)))
    count = (waiting < waiting[0] + dt.timedelta(days=6)).sum()
    assert f"{count} results overdue" in text(late["index.html"])


@pytest.mark.filterwarnings("ignore::leaguecast.LeaguecastWarning")
def test_a_withdrawn_team_is_marked(cases):
    folder = cases / "withdrawn-notes"
    files = site_of(lc.read_matches(folder / "results.csv", league=folder / "league.toml"))
    for path in ("index.html", "table.html"):
        assert "Wrens Withdrawn" in text(files[path]) and "Wrens withdrew" in text(files[path])
    assert "As read: " in text(files["table.html"])
    assert "They have withdrawn" in text(files["teams/wrens.html"])


def test_only_the_chosen_competition_is_shown():
    league = lc.invent("soccer", [2024, 2025], teams=["Ash", "Elm", "Oak", "Yew"], unplayed=0.3)
    cup = lc.invent("soccer", [2025], teams=["Ash", "Elm", "Stranger"], seed=3).matches.frame
    both = [
        league.matches.frame.with_columns(competition=pl.lit("League")),
        cup.with_columns(competition=pl.lit("Cup")).filter(pl.col("date") < league.matches.today),
    ]
    files = site_of(lc.Matches.build(pl.concat(both), league.matches.league, "League"))
    assert "Stranger" in both[1]["home"]
    assert not [path for path, content in files.items() if b"Stranger" in content]
    played = lc.table(league.matches).filter(team="Ash")["played"].item()
    assert section(files["teams/ash.html"], "results").count("<tr>") == played + 1


def test_an_index_leads_to_each_grade(built):
    grades = {"A <Grade>": built("nrl").season, "B Grade": built("pub").season.fitted}
    edition = lc.Edition("Riverside", grades=(("A <Grade>", "a"), ("B Grade", "b")))
    index = render_index(grades, edition)["index.html"].decode()
    assert '<a href="a/index.html">A &lt;Grade&gt;</a>' in index and 'href="b/index.html"' in index
    team = lc.render_site(built("nrl").season, edition)["teams/melbourne-storm.html"]
    assert b'href="../../b/index.html"' in team
