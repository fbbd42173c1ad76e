import itertools
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import leaguecast as lc
from leaguecast.charts import wording
from leaguecast.charts.drawing import colours
from leaguecast.charts.drawing.chart import Padding
from leaguecast.charts.drawing.plot import LabelledPoint, Plot
from leaguecast.charts.drawing.scales import ticks
from leaguecast.charts.history_charts import rating_history, small_history

SVG = "{http://www.w3.org/2000/svg}"


def found(chart, tag):
    return [*ElementTree.fromstring(chart.svg()).find(SVG + "svg").iter(SVG + tag)]


def words(chart):
    return [text.text for text in found(chart, "text")]


def across(mark, name="x"):
    return float(mark.get(name).removesuffix("%"))


def axis(chart, anchor):
    """From positions to values, by the labels of the y axis ("end") or the x axis ("middle")."""
    labels = [t for t in found(chart, "text") if t.get("text-anchor") == anchor]
    labels = [t for t in labels if t.get("dy") == ("4" if anchor == "end" else "17")]
    labels = [t for t in labels if re.fullmatch("−?[0-9.]+%?", t.text)]
    values = [float(t.text.replace("−", "-").replace("%", "e-2")) for t in labels]
    places = [float(t.get("y")) if anchor == "end" else across(t) for t in labels]
    return np.polynomial.Polynomial.fit(places, values, 1)


def check_drawable(svg):
    """Every coordinate is a finite number, inside the plot, and no label is a missing value."""
    assert not re.search(r"(?<![a-z])(nan|inf|None|null)(?![a-z])", svg.replace('"none"', ""))
    plot = ElementTree.fromstring(svg).find(SVG + "svg")
    for mark in (*plot.iter(SVG + "rect"), *plot.iter(SVG + "circle")):
        x, y = ("x", "y") if mark.tag.endswith("rect") else ("cx", "cy")
        assert -0.01 <= across(mark, x) <= 100.01
        assert -0.1 <= float(mark.get(y)) <= float(plot.get("height")) + 0.1


@pytest.mark.parametrize("value", [np.nan, np.inf, 2.0])
def test_the_check_of_a_chart_notices_a_bad_value(value):
    plot = Plot((0, 1), (0, 1), 100, Padding())
    plot.dot(value, 0.5, colours.INK)
    with pytest.raises(AssertionError):
        check_drawable(plot.chart("").svg())


# Words that each kind of chart must show, for Melbourne Storm against Brisbane Broncos.
EXPECTED = {
    "chances": "Penrith Panthers",
    "positions": "17",
    "finish": "1",
    "needed": "Wins at the end of the season",
    "match": "← Melbourne Storm",
    "margin": "Brisbane Broncos →",
    "ratings": "Melbourne Storm",
    "history": "2024",
    "attack-defence": "Penrith Panthers",
    "calibration": "How often it happened",
    "accuracy": "Base rates",
    "vsrs-sogr": "— SOGR, each half",
    "poisson": "Tries",
    "poseidon": "Defence",
}


@pytest.fixture(scope="module")
def nrl_file(built, tmp_path_factory):
    built("nrl").matches.frame.write_csv(path := tmp_path_factory.mktemp("charts") / "nrl.csv")
    return path


TEAM, SIDES, RUNS = ["--team", "Storm"], ["--home", "Storm", "--away", "Broncos"], ["--runs", 500]
OPTIONS = {"chances": RUNS, "positions": RUNS, "finish": RUNS + TEAM, "needed": RUNS + TEAM}
OPTIONS |= {"match": SIDES, "margin": SIDES, "history": TEAM, "vsrs-sogr": TEAM}


@pytest.mark.parametrize("kind", EXPECTED)
def test_the_command_saves_every_kind(cli, nrl_file, tmp_path, kind):
    names = [*OPTIONS.get(kind, ()), "--title", "Mine & yours"]
    out = tmp_path / "chart.svg"
    done = cli("chart", kind, nrl_file, "--league", "nrl", *names, "--out", out)
    assert done.code == 0, done.err
    root = ElementTree.parse(out).getroot()
    assert root.find(SVG + "title").text == "Mine & yours"
    assert EXPECTED[kind] in [text.text for text in root.iter(SVG + "text")]
    check_drawable(out.read_text("utf-8"))


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["ratings", "--out", "x.gif"], ".png or .svg"),
        (["finish"], "--team"),
        (["match", "--home", "Storm"], "--away"),
        (["odds"], "workspace"),
        (["scores", "--home", "Storm", "--away", "Broncos"], "margin instead"),
        (["history", "--team", "Melborne Storm"], "Melbourne Storm"),
        (["accuracy", "--measure", "luck"], "log_loss"),
        (["poseidon", "--model", "vsrs"], "Fit that model"),
        (["ratings", "--what-if", "Storm win out"], "No such option"),
    ],
)
def test_bad_requests_name_the_remedy(cli, nrl_file, tmp_path, monkeypatch, arguments, remedy):
    monkeypatch.chdir(tmp_path)
    out = [] if "--out" in arguments else ["--out", "x.svg"]
    done = cli("chart", arguments[0], nrl_file, "--league", "nrl", *out, *arguments[1:])
    assert done.code == 2 and remedy in done.err
    assert not [*tmp_path.iterdir()]


def test_a_chart_saves_as_png_and_shows_in_a_notebook(built, tmp_path):
    chart = lc.charts.chances(built("pub").season)
    chart.save(tmp_path / "chances.PNG")
    png = (tmp_path / "chances.PNG").read_bytes()
    assert png.startswith(b"\x89PNG") and int.from_bytes(png[16:20]) == 1440
    assert chart._repr_svg_() == chart.svg()
    assert {"</script><b>", "../x"} <= {*words(chart)}


def test_a_png_has_its_words_with_none_of_the_machine_s_fonts(built, monkeypatch):
    import resvg_py

    draw = resvg_py.svg_to_bytes
    monkeypatch.setattr(
        resvg_py, "svg_to_bytes", lambda **given: draw(**given | {"skip_system_fonts": True})
    )
    chart = lc.charts.chances(built("pub").season)
    assert replace(chart, title="Málaga").png(0.5) != replace(chart, title="Σπάρτη").png(0.5)


def test_each_team_s_attack_and_defence_are_bars_on_its_own_row(built):
    fitted = built("mls").season.fitted
    chart = lc.charts.attack_defence(fitted)
    ratings = fitted.ratings().sort("rating", descending=True)
    values = np.concatenate([ratings["attack"], ratings["defence"]])
    widths = np.array([across(bar, "width") for bar in found(chart, "rect")])
    np.testing.assert_allclose(widths / widths.max(), abs(values) / abs(values).max(), atol=0.001)
    rows = {text.text: float(text.get("y")) for text in found(chart, "text")}
    for team, bar in zip(ratings["team"], found(chart, "rect"), strict=False):
        assert 0 < rows[team] - float(bar.get("y")) < float(bar.get("height"))


def test_a_line_of_odds_ends_at_today_s_chance(built):
    site = built("nrl")
    team, chance = site.season.outcomes.select("team", "finals").row(7)
    chart = lc.charts.odds(site.edition.odds, "finals", team)
    (end,) = found(chart, "circle")
    assert axis(chart, "end")(float(end.get("cy"))) == pytest.approx(chance, abs=0.002)


def test_a_small_history_has_a_scale_on_both_sides_of_average(built):
    fitted = built("nrl").season.fitted
    chart = small_history(fitted, rating_history(fitted), "Melbourne Storm", (-66, 37))
    assert {"−20", "0", "20"} <= {*words(chart)}


def test_bars_are_as_long_as_the_chances(built):
    season = built("nrl").season
    widths = [
        float(bar.get("width")[:-1]) for bar in found(lc.charts.chances(season, "top 4"), "rect")
    ]
    chances = np.sort(season.outcomes["top_four"].to_numpy())[::-1]
    np.testing.assert_allclose(widths, 100 * chances / chances[0], atol=0.01)


def test_the_margin_chart_is_the_normal_with_home_on_the_left(built):
    fixtures = built("nrl").season.fitted.forecast().fixtures.take(np.array([0]))
    forecast = type(built("nrl").season.fitted.forecast())(fixtures, lc.NormalMargin([10], 18, 12))
    bars = sorted(
        found(lc.charts.margin(forecast), "rect"), key=lambda bar: float(bar.get("x")[:-1])
    )
    heights = np.array([float(bar.get("height")) for bar in bars])
    wins = stats.norm(10, 18).sf(0)
    assert heights[: len(bars) // 2].sum() / heights.sum() == pytest.approx(wins, abs=0.01)


def test_the_score_grid_has_home_down_the_side(built):
    forecast = built("mls").season.fitted.forecast()
    grid = np.outer(stats.poisson(2).pmf(range(15)), stats.poisson(0.5).pmf(range(15)))
    one = type(forecast)(forecast.fixtures.take(np.array([0])), lc.ScoreGrid(grid[None]))
    texts = found(lc.charts.match(one), "text")
    columns = {t.text: t.get("x") for t in texts if t.get("dy") == "-6"}
    rows = {t.text: t.get("y") for t in texts if t.get("dx") == "-22"}
    cells = {(t.get("y"), t.get("x")): t.text for t in texts}
    assert cells[rows["2"], columns["0"]] == f"{100 * grid[2, 0]:.0f}"
    assert cells[rows["4+"], columns["1"]] == f"{100 * grid[4:, 1].sum():.0f}"


def test_odds_made_afterwards_are_labelled(built):
    odds = built("nrl").edition.odds
    assert "forecast afterwards" in lc.charts.odds(odds, "finals").subtitle
    assert "afterwards" not in lc.charts.odds(odds.drop("backfilled"), "finals").svg()


def test_sogr_bars_stand_at_the_article_s_figures(real):
    """Matter of Stats rates Carlton's 2003 at 963.4, and its second half at 944.1."""
    chart = lc.charts.vsrs_sogr(lc.fit(real("afl").through(2003), "vsrs"), "Carlton", start=2003)
    bars = [
        float(line.get("y1")) for line in found(chart, "line") if line.get("stroke-width") != "1"
    ]
    assert axis(chart, "end")(np.array(bars)[[0, 2]]) == pytest.approx([963.4, 944.1], abs=0.2)


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 0xFFFFFF))
def test_any_club_colour_shows_on_both_papers(value):
    light, dark = (colours.luminance(each) + 0.05 for each in colours.legible(f"#{value:06x}"))
    assert 1.05 / light > 2.4 and dark / (colours.luminance("#15171b") + 0.05) > 4


def test_navy_clubs_get_different_lines():
    league = lc.load_league("afl")
    worn = colours.distinct_colours(league, ["Geelong", "Adelaide", "Sydney"])
    assert worn["Geelong"] == colours.team_colour(league, "Geelong")
    assert worn["Adelaide"] != colours.team_colour(league, "Adelaide")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=2, max_size=8))
def test_the_labels_of_lines_never_collide(ends):
    plot = Plot((0, 1), (0, 1), 200, Padding(right=50))
    plot.label_ends([LabelledPoint(1, end, "Team", colours.INK) for end in ends])
    rows = sorted(float(t.get("y")) + float(t.get("dy")) for t in found(plot.chart(""), "text"))
    assert all(below - above >= 12 for above, below in itertools.pairwise(rows))


def test_figures_are_written_as_in_print():
    assert [wording.chance(p) for p in (0, 0.009, 0.5, 0.996, 1)] == [
        "<1%",
        "<1%",
        "50%",
        ">99%",
        ">99%",
    ]
    assert [wording.cell(p) for p in (0.005, 0.006, 1)] == ["", "1", ">99"]
    assert [wording.ordinal(n) for n in (1, 11, 22, 113)] == ["1st", "11th", "22nd", "113th"]
    assert [wording.number(x, 1, True) for x in (-0.01, -2, 2)] == ["0.0", "−2.0", "+2.0"]
    assert [label for _, label in ticks((-0.21, 0.33), 3)] == ["−0.2", "0.0", "0.2"]
