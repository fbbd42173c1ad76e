import re
from dataclasses import replace
from html import unescape
from pathlib import PurePosixPath

import numpy as np
import polars as pl
import pytest
from report.pages import download, pages, site_of, text

import leaguecast as lc
from leaguecast.site.file_names import slugs


def forecast_cells(files):
    """By team, the HTML of each outcome's cell."""
    rows = re.findall(
        r'<th class="pinned" scope="row" data-sort="(.*?)">(.*?)</tr>',
        files["index.html"].decode(),
        re.S,
    )
    return {
        unescape(team): re.findall(r'<td class="heat[^>]*>(.*?)</td>', row, re.S)
        for team, row in rows
    }


@pytest.mark.parametrize("name", ["nrl", "mls"])
def test_the_table_shows_the_season_and_marks_only_what_is_proved(built, name):
    site = built(name)
    cells, marks = forecast_cells(site.files), 0
    for row in site.season.outcomes.to_dicts():
        proved = site.season.proved.filter(team=row["team"]).row(0, named=True)
        for outcome, cell in zip(site.season.labels, cells[row["team"]], strict=True):
            shown = text(cell.encode()).split()[0]
            if proved[outcome] is not None:
                assert shown == ("✓" if proved[outcome] else "–")
                marks += 1
            elif shown in ("<1%", ">99%"):
                assert row[outcome] < 0.01 if shown == "<1%" else row[outcome] > 0.99
            else:
                assert abs(int(shown[:-1]) - 100 * row[outcome]) <= 0.5 + 1e-9
    assert marks


def test_without_proofs_no_page_says_0_or_100_per_cent(built):
    site = built("nrl")
    season = replace(site.season, proofs=False)
    assert (season.outcomes["finals"] == 1).any()
    edition = replace(site.edition, odds=site.edition.odds.with_columns(proved=False))
    for path, page in pages(lc.render_site(season, edition)).items():
        assert not re.search(r"(?<![\d.])(0|100)(\.0)?%", text(page)), path


def test_changes_are_measured_from_the_last_round(built):
    site = built("nrl")
    before = site.edition.odds.filter(date=site.edition.since, outcome="finals")
    both = site.season.outcomes.join(before, on="team")
    moves = both.select("team", 100 * (pl.col("finals") - pl.col("probability"))).rows()
    cells = forecast_cells(site.files)
    assert max(abs(move) for _, move in moves) > 2
    for team, move in moves:
        expected = [f"{'▲' if move > 0 else '▼'}{abs(move):.0f}"] if abs(move) >= 1 else []
        assert text(cells[team][0].encode()).split()[1:] == expected


def test_every_page_has_the_notice_and_credits(built):
    for page in pages(built("pub").files).values():
        assert "These results are invented." in text(page)
        assert "Compiled by <nobody>." in text(page)


def test_awkward_names_stay_inside_the_folder_and_out_of_the_markup(built, awkward):
    files = built("pub").files
    assert sum(path.startswith("teams/") for path in files) == len(awkward)
    for path in files:
        assert re.fullmatch(r"([a-z0-9_-]+/)*[a-z0-9_-]+\.(html|csv|css|js|svg|png)", path)
        assert PurePosixPath(path).stem != "con"
    for page in pages(files).values():
        assert b"</script><b>" not in page and b"<img" not in page
    assert "'=1+1" in download(files, "forecast")["team"]


def test_teams_whose_names_differ_only_in_marks_get_their_own_pages():
    names = slugs(["St Kilda", "St. Kilda", "Málaga", "!", "?"])
    assert len({*names.values()}) == 5
    assert names["Málaga"] == "malaga"


def test_the_same_season_gives_the_same_bytes(built):
    site = built("pub")
    assert lc.render_site(site.season, site.edition) == site.files


def test_a_kept_tip_is_shown_in_place_of_today_s(built):
    site = built("nrl")
    frozen = site.season.fitted.predict().head(1)
    frozen = frozen.with_columns(
        p_home=0.93, p_draw=0.0, p_away=0.07, margin=77.0, backfilled=False
    )
    tips = pl.concat([site.edition.tips, frozen], how="diagonal_relaxed")
    files = lc.render_site(site.season, replace(site.edition, tips=tips))
    assert f"{frozen['home'][0]} by 77" in text(files["tips.html"])
    assert download(files, "tips")["p_home"][0] == 0.93


def test_the_record_counts_tips_made_afterwards_apart(built):
    site = built("nrl")
    shown = text(site.files["record.html"])
    for late, label in ((True, "Made afterwards"), (False, "Frozen at kick-off")):
        tips = site.edition.tips.filter(backfilled=late)
        assert f"{label} {len(tips)} {tips['tips'].mean():.1%}" in shown
    assert "† Made afterwards" in text(site.files["tips.html"])


def test_the_market_is_scored_but_its_odds_are_not_passed_on(built):
    frame = built("pub").matches.frame.with_columns(
        home_odds=2.3456, draw_odds=3.4567, away_odds=3.2109
    )
    files = site_of(lc.Matches.build(frame, built("pub").matches.league))
    assert "Beside the bookmakers" in text(files["record.html"])
    for path, content in files.items():
        assert not re.search(rb"home_odds|(?<!\d)(2\.3456|3\.4567|3\.2109)(?!\d)", content), path


def test_each_sport_has_its_own_words_and_charts(built):
    nrl, mls = built("nrl").files, built("mls").files
    assert all(word in text(nrl["index.html"]) for word in ("Ladder", "Finals", "premiership"))
    assert all(word in text(mls["index.html"]) for word in ("Standings", "Playoffs", "East"))
    assert "each winning margin" in text(nrl["tips.html"])
    assert "each score" in text(mls["tips.html"])
    assert "after 8th" in text(nrl["positions.html"]) and "after 9th" in text(mls["positions.html"])
    assert "finals.html" not in built("pub").files


@pytest.mark.parametrize(
    ("model", "league"),
    [
        *(("arc-elo", "afl"), ("vsrs", "soccer"), ("sogr", "generic"), ("poseidon", "nrl")),
        *(("nested-poisson", "soccer"), ("dixon-coles", "soccer")),
    ],
)
def test_every_model_makes_a_site(model, league):
    files = site_of(lc.invent(league, [2024, 2025], unplayed=0.5).matches, model)
    assert {"tips.html", "ratings.html", "record.html"} <= {*files}
    assert "a model called" not in text(files["about.html"])
    for path, page in pages(files).items():
        assert not re.search(rb"\b(nan|inf|None)\b", page), path


class Plain(lc.Model):
    name, fits = "plain", 0

    def fit(self, matches):
        Plain.fits += 1
        return PlainFit(self, matches)


class PlainFit(lc.Fitted):
    @property
    def strength(self):
        games, size = self.matches.take(self.matches.played), len(self.matches.teams)
        won = np.bincount(games.home, games.margin, size) - np.bincount(
            games.away, games.margin, size
        )
        return won * size / (2 * len(games) + size)

    def ratings(self):
        return self.rating_frame(self.strength)

    def distribution(self, fixtures):
        return lc.NormalMargin(self.strength[fixtures.home] - self.strength[fixtures.away], 15, 12)


def test_a_plain_model_is_not_refitted_through_a_long_history():
    matches = lc.invent("generic", range(1950, 2026), teams=6, unplayed=0.3).matches
    Plain.fits = 0
    files = site_of(matches, Plain)
    assert Plain.fits < 60 < matches.frame["date"].n_unique() / 10
    assert "a model called “plain”" in text(files["about.html"])
    assert "scoring a match, beside the average" in text(files["ratings.html"])


def test_a_season_with_no_result_yet():
    matches = lc.invent("soccer", [2025], teams=4, unplayed=1).matches
    files = site_of(matches)
    assert "record.html" not in files
    assert "We played the season 1,000 times" in text(files["index.html"])


def test_a_finished_season():
    matches = lc.invent("epl", [2025]).matches
    files = site_of(matches)
    assert f"{lc.table(matches)['team'][0]} have won the title" in text(files["index.html"])
    assert not {"tips.html", "positions.html"} & {*files}


def test_finals_that_no_file_lists_have_no_date():
    files = site_of(lc.invent("afl", [2025]).matches)
    assert text(files["tips.html"]).count("Date not set") == 8  # on the card, and in full
    assert download(files, "tips")["date"].null_count() == 4


def test_the_command_leaves_other_files_alone(built, cli, tmp_path):
    built("pub").matches.frame.write_csv(file := tmp_path / "pub.csv")
    (out := tmp_path / "site").mkdir()
    (out / "about.html").write_text("mine")
    done = cli("site", file, "--league", "soccer", "--runs", 500, "--title", "Pubs", "--out", out)
    assert done.code == 0 and "about.html" in done.err
    assert (out / "about.html").read_text() == "mine"
    assert "<title>Pubs</title>" in (out / "index.html").read_text()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["pub.csv", "site"]


def test_a_season_that_cannot_be_simulated_still_has_ratings(built, cli, tmp_path):
    built("nrl").matches.frame.drop_nulls("home_score").write_csv(file := tmp_path / "nrl.csv")
    done = cli("site", file, "--league", "nrl", "--out", tmp_path / "site")
    assert done.code == 0 and "tips and ratings only" in done.err
    assert "no forecast of the season" in text((tmp_path / "site" / "index.html").read_bytes())
    assert len([*(tmp_path / "site" / "teams").iterdir()]) == 17


def test_a_teams_results_include_awards_and_shoot_outs(tmp_path):
    (file := tmp_path / "pub.csv").write_text(
        "date,home,away,home_score,away_score,awarded_to,shootout_winner\n"
        "2025-03-01,Lion,Swan,1,0,,\n"
        "2025-03-08,Swan,Lion,,,Swan,\n"
        "2025-03-15,Lion,Swan,2,2,,Swan\n"
        "2025-03-22,Lion,Swan,3,2,,Lion\n"
    )
    files = lc.render_site(lc.fit(lc.read_matches(file, league="soccer")))
    swan, lion = (text(files[f"teams/{name}.html"]) for name in ("swan", "lion"))
    assert re.search("Drew, won shoot-out 2–2 .* Awarded win 1 Mar .* Lost 0–1", swan)
    assert re.search("Drew, lost shoot-out 2–2 .* Awarded loss 1 Mar .* Won 1–0", lion)
    assert "Won after a shoot-out 3–2" in lion and "Lost after a shoot-out 2–3" in swan
