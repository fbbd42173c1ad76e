"""A model of the user's own gets a site."""

import re
from pathlib import Path

import polars as pl
import pytest

import leaguecast as lc

GUIDE = Path(__file__).parents[2] / "docs/your-own-model.md"
NO_HINDSIGHT = "from earlier matches alone"


@pytest.fixture(scope="module")
def matches():
    return lc.invent("afl", [2024, 2025], unplayed=0.4).matches


@pytest.fixture
def site(matches, cli, tmp_path):
    def build(model):
        matches.frame.write_csv(file := tmp_path / "afl.csv")
        out = tmp_path / "site"
        done = cli("site", file, "--league", "afl", "--model", model, "--runs", 500, "--out", out)
        assert done.code == 0, done.err
        pages = {path.name: path.read_text("utf-8") for path in out.glob("*.html")}
        assert "500 times over" in pages["about.html"]
        assert len([*(out / "teams").iterdir()]) == 18
        return pages

    return build


def test_the_guides_python_model(site, tmp_path):
    code = re.search(r"```python.*?\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)[1]
    (model := tmp_path / "my_model.py").write_text(code, "utf-8")
    pages = site(model)
    assert "Ratings since 2024" in pages["ratings.html"]
    assert NO_HINDSIGHT in pages["record.html"]


def test_forecasts_of_the_fixtures_left_give_no_history(site, matches, tmp_path):
    forecasts = lc.fit(matches, "vsrs").predict(all=True)
    file = tmp_path / "forecasts.csv"
    forecasts.select("date", "home", "away", "p_home", "p_draw", "p_away").write_csv(file)
    pages = site(file)
    assert "Today’s ratings" in pages["ratings.html"]
    assert "Ratings since" not in pages["ratings.html"]
    assert "tips.html" in pages and "record.html" not in pages


def test_the_record_does_not_vouch_for_when_a_file_was_made(site, matches, tmp_path):
    hindsight = (pl.col("home_score") - pl.col("away_score")).fill_null(5)
    file = tmp_path / "forecasts.csv"
    rows = matches.frame.filter(season="2025")
    rows.select("date", "home", "away", margin=hindsight).write_csv(file)
    pages = site(file)
    assert "They come from a file" in pages["record.html"]
    assert NO_HINDSIGHT not in pages["record.html"]
    assert "Ratings since 2025" in pages["ratings.html"]
