"""What kalman learns from who is playing, and what it must not."""

import datetime as dt

import numpy as np
import polars as pl
import pytest
from invented_sheets import SIDE, SQUAD, TEAMS, league, name

import leaguecast as lc
from leaguecast.models.kalman.model import Kalman

MATCHES, SHEETS = league().matches, league().sheets
DAY = dt.date(2024, 5, 2)
STAR = name(0, 0)  # of Ashby
pytestmark = pytest.mark.filterwarnings("ignore:.*declares no format")


def read(sheets=SHEETS, matches=MATCHES, **options):
    return lc.read_matches(matches, lineups=sheets, **options)


def walked(matches):
    return Kalman().walk(matches, np.flatnonzero(matches.played)).margin()


def error(matches):
    return np.mean((matches.margin[matches.played] - walked(matches))[80:] ** 2)


def ashby_margins(matches):
    tips = lc.fit(matches).predict(all=True)
    tips = tips.filter((pl.col("home") == "Ashby") | (pl.col("away") == "Ashby"))
    return np.where(tips["home"] == "Ashby", tips["margin"], -tips["margin"])


def test_names_sharpen_the_forecasts_and_statistics_sharpen_them_further():
    none, names, statistics = (error(read(each)) for each in (None, SHEETS.drop("kicks"), SHEETS))
    assert names < 0.93 * none
    assert statistics < 0.97 * names


@pytest.mark.parametrize(
    "kept",
    [
        pl.col("date").rank("dense") % 5 == 0,
        pl.col("team") == "Ashby",
        pl.col("date").dt.year() == 2021,
        (pl.col("team") < "E") | (pl.col("date").dt.year() > 2022),
        pl.int_range(pl.len()) * 7919 % 100 < 40,
    ],
)
def test_patchy_sheets_are_no_worse_than_none(kept):
    assert error(read(SHEETS.filter(kept))) < 1.01 * error(read(None))


def test_a_forecast_ignores_its_own_statistics_and_all_later_sheets():
    matches = read()
    so_far = matches.frame["date"].filter(matches.played).to_numpy() <= np.datetime64(DAY)
    assert DAY in SHEETS["date"]
    changed = SHEETS.filter(pl.col("date") <= DAY).with_columns(
        pl.when(pl.col("date") == DAY).then(pl.col("kicks").reverse() * 3).otherwise("kicks")
    )
    before, after = walked(matches), walked(read(changed))
    np.testing.assert_array_equal(before[so_far], after[so_far])
    assert np.abs(before - after)[~so_far].max() > 1


def test_a_forecast_ignores_the_length_of_its_own_sheet():
    substitute = pl.DataFrame({"date": DAY, "team": "Ashby", "player": "Zed Young", "kicks": 0})
    longer = read(pl.concat([SHEETS, substitute], how="vertical_relaxed"))
    tips = [lc.fit(each, as_of=DAY).predict(date=DAY) for each in (read(), longer)]
    assert tips[0].equals(tips[1])


def test_the_cut_off_gives_the_backtests_forecast_and_hides_later_sheets():
    matches = read()
    known = matches.before(DAY)
    assert known.lineups.frame["date"].max() == DAY
    assert known.lineups.frame.filter(date=DAY)["kicks"].count() == 0
    rows = np.flatnonzero(matches.frame["date"] == DAY)
    forecast = lc.fit(known).distribution(matches.take(rows).unplayed())
    np.testing.assert_allclose(forecast.margin(), walked(matches)[rows], atol=1e-9)


def test_players_values_follow_their_true_worth():
    players = lc.fit(read()).details()["players"]
    assert players.columns[:3] == ["player", "team", "value"]
    worth = {name(team, at): league().worth[at] for team in range(8) for at in range(SQUAD)}
    true = players["player"].replace_strict(worth)
    assert np.corrcoef(true, players["value"])[0, 1] > 0.85
    assert 0.6 < np.polyfit(players["value"], true, 1)[0] < 1.8


def test_a_named_side_moves_its_match_and_fades_from_later_ones():
    coming = MATCHES.filter(pl.col("home_score").is_null())["date"].min()
    side = [name(0, place) for place in range(4, 4 + SIDE)]
    sheet = pl.DataFrame({"date": coming, "team": "Ashby", "player": side})
    named = read([SHEETS, sheet])
    change = ashby_margins(named) - ashby_margins(read())
    assert change[0] < -6
    assert abs(change[-1]) < 0.25 * abs(change[0])
    # A side named for a fixture was known in advance, so an earlier cut-off keeps it.
    fitted = lc.fit(named, as_of=coming - dt.timedelta(days=2))
    (news,) = fitted.team_news(fitted.forecast().fixtures).rows(named=True)
    assert (news["team"], news["source"]) == ("Ashby", "team sheet")
    assert news["change"] < -6
    assert STAR in news["missing"]


@pytest.mark.parametrize(
    ("news", "missed"),
    [
        ("out", 1),
        ("out for three weeks", 3),
        ("out until 2025-06-21", 2),
        ("out for the season", 6),
    ],
)
def test_team_news_costs_a_players_value_for_as_long_as_it_says(news, missed):
    plain = read()
    star = lc.fit(plain).details()["players"].row(by_predicate=pl.col("player") == STAR, named=True)
    change = ashby_margins(read(news=f"{STAR} {news}")) - ashby_margins(plain)
    np.testing.assert_allclose(change[:missed], -star["value"] * star["share"], rtol=0.35)
    assert not change[missed:].any()


@pytest.mark.parametrize(
    ("news", "day"), [("out", 7), ("out 3 weeks", 7), ("out for the season", 28)]
)
def test_news_in_the_off_season_reaches_a_match_that_no_file_lists(news, day):
    finished = MATCHES.drop_nulls()
    margins = [
        lc.fit(read(matches=finished, news=item)).predict("Ashby", "Elm", date=f"2026-05-{day:02}")
        for item in (None, f"{STAR} {news}")
    ]
    assert margins[1]["margin"][0] < margins[0]["margin"][0] - 2


def test_a_weakened_sides_loss_is_excused():
    last = SHEETS.filter(team="Ashby")["date"].max()
    theirs = (pl.col("date") == last) & (pl.col("team") == "Ashby")
    lost = MATCHES.with_columns(
        pl.when((pl.col("date") == last) & (pl.col(side) == "Ashby"))
        .then(50)
        .otherwise(f"{side}_score")
        .alias(f"{side}_score")
        for side in ("home", "away")
    )
    strengths = []
    for first in (0, SQUAD - SIDE):  # the best twelve, and the worst
        side = [name(0, place) for place in range(first, first + SIDE)]
        sheet = pl.DataFrame({"date": last, "team": "Ashby", "player": side})
        fitted = lc.fit(read([SHEETS.remove(theirs), sheet], lost), params={"class_sd": 0.4})
        belief = fitted.strength.likeliest.last
        strengths.append(belief.mean[belief.classes(np.array([0])) + np.arange(2)].sum())
    assert strengths[1] > strengths[0] + 0.01


def test_a_statistic_that_decides_nothing_is_given_little_weight():
    noise = np.random.default_rng(0).poisson(np.arange(SHEETS.height) % 3 + 4)
    assert error(read(SHEETS.with_columns(steps=noise))) < 1.01 * error(read())


def test_later_news_of_a_player_ends_the_earlier():
    news = [f"2025-06-10 {STAR} out 6 weeks", f"2025-06-24 {STAR} back"]
    change = ashby_margins(read(news=news)) - ashby_margins(read())
    assert (change[:2] < -2).all()
    assert (change[2:] >= 0).all()
    assert not read(news=news).before("2025-06-01").lineups.news


def test_news_reaches_the_simulated_season():
    wins = [
        lc.simulate(lc.fit(read(news=news)), runs=4000, seed=1).outcomes.filter(team="Ashby")
        for news in (None, [f"{name(0, place)} out for the season" for place in range(3)])
    ]
    assert wins[1]["mean_points"][0] < 0.97 * wins[0]["mean_points"][0]


def test_ratings_hold_the_usual_side():
    fitted = lc.fit(read(matches=MATCHES.drop_nulls()), params={"widening": 0})
    rating = dict(fitted.ratings().select("team", "rating").rows())
    history = fitted.history().group_by("team").agg(pl.col("rating").last())
    gaps = [rating[team] - value for team, value in history.rows()]
    assert np.std(gaps) < 0.1
    assert sum(rating.values()) == pytest.approx(0, abs=1e-9)


def test_the_figure_for_news_is_what_the_named_players_change():
    last = SHEETS.filter(team="Ashby")["date"].max()
    theirs = (pl.col("date") == last) & (pl.col("team") == "Ashby")
    weakest = [name(0, place) for place in range(SQUAD - SIDE, SQUAD)]
    sheets = [
        SHEETS.remove(theirs),
        pl.DataFrame({"date": last, "team": "Ashby", "player": weakest}),
    ]
    fitted = lc.fit(read(sheets, news=f"{STAR} back"))
    (news,) = fitted.team_news(fitted.forecast().fixtures).rows(named=True)
    moved = ashby_margins(fitted.matches)[0] - ashby_margins(read(sheets))[0]
    assert (news["included"], news["missing"]) == (STAR, "")
    assert news["change"] == pytest.approx(moved, rel=0.05)
    assert moved > 1


@pytest.mark.parametrize(("day", "listed"), [("2025-03-20", True), ("2025-06-01", False)])
def test_a_player_who_has_not_played_this_season_is_soon_not_listed(day, listed):
    retired = SHEETS.remove((pl.col("player") == STAR) & (pl.col("date").dt.year() == 2025))
    assert (STAR in lc.fit(read(retired), as_of=day).players()["player"]) == listed


def test_news_of_a_player_whom_the_cut_off_hides_is_pointed_out():
    renamed = pl.when((pl.col("date") > DAY) & (pl.col("player") == STAR)).then(pl.lit("Zed Young"))
    matches = read(SHEETS.with_columns(player=renamed.otherwise("player")), news="Zed Young out")
    with pytest.warns(lc.LeaguecastWarning, match="'Zed Young out' changes nothing"):
        lc.fit(matches, as_of=DAY)


def test_a_trade_lasts_and_moves_both_teams_ratings():
    recruit, plain = name(1, 0), lc.fit(read())
    value = plain.players().row(by_predicate=pl.col("player") == recruit, named=True)
    traded = lc.fit(read(news=f"{recruit} joins Ashby"))
    gains = ashby_margins(traded.matches) - ashby_margins(plain.matches)
    assert gains.min() > 0.8 * value["value"] * value["share"]
    before, after = (dict(each.ratings()["team", "rating"].rows()) for each in (plain, traded))
    assert after["Ashby"] - before["Ashby"] > 1 > -1 > after["Brill"] - before["Brill"]
    assert traded.players().filter(player=recruit)["team"].to_list() == ["Ashby"]
    told = traded.team_news(traded.forecast().fixtures).sort("team")
    assert told["team", "included", "missing"].rows() == [
        ("Ashby", recruit, ""),
        ("Brill", "", recruit),
    ]


def test_a_trade_outlasts_the_recruits_first_sheet_and_a_later_injury():
    recruit, coming = name(1, 0), MATCHES.filter(pl.col("home_score").is_null())["date"].min()
    side = [recruit, *(name(0, place) for place in range(SIDE - 1))]
    sheets = [SHEETS, pl.DataFrame({"date": coming, "team": "Ashby", "player": side})]
    named = ashby_margins(read(sheets))
    gains = ashby_margins(read(sheets, news=f"{recruit} joins Ashby")) - named
    assert gains[0] == 0
    assert gains[-1] > 1.5
    hurt = ashby_margins(read(news=[f"{recruit} joins Ashby", f"{recruit} out 2 weeks"]))
    well = ashby_margins(read(news=f"{recruit} joins Ashby"))
    assert (hurt[:2] < well[:2] - 1.5).all()
    np.testing.assert_allclose(hurt[2:], well[2:])


def test_a_retirement_lasts_into_next_season_unless_the_player_plays_on():
    def margin(*news):
        fitted = lc.fit(read(matches=MATCHES.drop_nulls(), news=news))
        return fitted.predict("Ashby", "Elm", date="2026-07-01")["margin"][0]

    assert margin(f"{STAR} retired") < margin() - 2
    assert margin(f"2024-01-01 {STAR} has retired") == margin()
    assert margin(f"{STAR} retired", f"{STAR} back") >= margin()
    assert STAR not in lc.fit(read(news=f"{STAR} retired")).players()["player"]


def test_a_trade_is_unknown_before_its_day_and_changes_no_backtest_of_matches():
    traded = read(news=f"2025-06-10 {name(1, 0)} joins Ashby")
    assert (
        lc.fit(traded, as_of="2025-06-09")
        .ratings()
        .equals(lc.fit(read(), as_of="2025-06-09").ratings())
    )
    np.testing.assert_array_equal(walked(traded), walked(read()))


def timed_league():
    """Starters play 36 minutes and the bench 12, and a player's effect goes with their time."""
    rng, matches, rows = np.random.default_rng(0), [], []
    worth, minutes = rng.normal(0, 6, (8, 10)), np.array([36] * 5 + [14] * 3 + [3] * 2)
    for date, home, away in MATCHES.drop_nulls()["date", "home", "away"].rows():
        scores = []
        for team in (home, away):
            fit = np.flatnonzero(rng.random(10) > 0.12)
            own = worth[TEAMS.index(team), fit] * minutes[fit] / 36
            scores.append(round(100 + own.sum() + rng.normal(0, 6)))
            for place, effect in zip(fit, own, strict=True):
                rows.append(
                    (date, team, f"{team} {place}", minutes[place], effect + rng.normal(0, 3))
                )
        matches.append((date, home, away, *scores))
    sheets = pl.DataFrame(rows, ["date", "team", "player", "minutes", "impact"], orient="row")
    return sheets, pl.DataFrame(matches, MATCHES.columns, orient="row")


def test_a_matchs_own_minutes_and_late_substitutes_are_no_evidence():
    sheets, matches = timed_league()
    today = pl.col("date") == DAY
    debutant = sheets.filter(today).head(1).with_columns(player=pl.lit("Zed Young"))
    changed = [
        sheets.with_columns(
            minutes=pl.when(today).then(pl.col("minutes").reverse()).otherwise("minutes")
        ),
        sheets.remove(today & (pl.col("minutes") == 3)),
        pl.concat([sheets, debutant]),
    ]
    before = walked(read(sheets, matches))
    so_far = (read(sheets, matches).frame["date"] <= DAY).to_numpy()
    for each in changed:
        np.testing.assert_allclose(walked(read(each, matches))[so_far], before[so_far], atol=1e-9)


def test_a_player_weighs_as_much_as_their_time():
    sheets, matches = timed_league()
    alike = sheets.drop("impact")
    values = (
        lc.fit(read(alike, matches)).players().sort("player")["value"].to_numpy().reshape(8, 10)
    )
    assert np.abs(values[:, :5]).mean() > 2 * np.abs(values[:, 5:]).mean()
    assert error(read(sheets, matches)) < 0.9 * error(read(None, matches))


def with_quarterbacks():
    """Each side's first choice plays three weeks in four, and is named for every fixture."""
    week = pl.col("date").rank("dense")
    choice = pl.when((week % 4 > 0) | pl.col("home_score").is_null()).then(pl.lit("First"))
    return MATCHES.with_columns(
        pl.format("{} of {}", choice.otherwise(pl.lit("Second")), side).alias(f"{side}_quarterback")
        for side in ("home", "away")
    )


def test_news_overrules_a_feeds_projected_quarterback():
    out, started = "First of Ashby out", "Second of Ashby in"
    plain, *told = (
        ashby_margins(read(None, with_quarterbacks(), news=news))[0]
        for news in (None, out, started, [out, started])
    )
    assert max(told) < plain - 0.1
    assert told[1] == told[2]


def test_a_typed_quarterback_joins_the_feeds():
    coming = MATCHES.filter(pl.col("home_score").is_null())["date"].min()
    typed = pl.DataFrame({"date": [coming], "team": "Ashby", "player": "Second of Ashby"})
    feed, both = (read(sheets, with_quarterbacks()) for sheets in (None, typed))
    assert both.lineups.frame.height == feed.lineups.frame.height
    assert ashby_margins(both)[0] < ashby_margins(feed)[0] - 0.1


def test_the_last_pitcher_is_not_expected_to_start_the_next_match():
    turn = pl.col("date").rank("dense") % 5
    named = pl.when(pl.col("home_score").is_not_null())
    pitchers = {
        f"{side}_pitcher": named.then(pl.format("{} of {}", turn, side))
        for side in ("home", "away")
    }
    sides = lc.fit(read(None, MATCHES.with_columns(**pitchers))).filters.evidence["sheets"].sides
    last = sides.sheets.day[-1]
    today, tomorrow = sides.selection(np.zeros(2, int), np.array([last, last + 1]))[1]
    assert today.any()
    assert not tomorrow.any()


def test_the_cut_off_hides_a_fixtures_sheet_that_follows_hidden_results():
    matches = read(None, with_quarterbacks())
    assert matches.before(DAY).lineups.frame["date"].max() == DAY
    last = matches.last_played
    assert matches.before(last).lineups.frame["date"].max() == last


def test_players_values_beside_odds_are_what_the_forecast_gives_them():
    rng, margin = np.random.default_rng(0), pl.col("home_score") - pl.col("away_score")
    priced = MATCHES.with_columns(home_line=-(0.6 * margin + rng.normal(0, 3, len(MATCHES))))
    fitted = lc.fit(read(matches=priced, news=f"{STAR} out"), params={"widening": 0})
    plain = lc.fit(read(matches=priced), params={"widening": 0})
    moved = (fitted.predict()["margin"] - plain.predict()["margin"]).abs().max()
    assert -fitted.team_news(fitted.forecast().fixtures)["change"][0] == pytest.approx(
        moved, rel=0.005
    )


@pytest.mark.parametrize(
    ("sport", "last", "gain"), [("afl", 2025, 0.008), ("nrl", 2023, 0.012), ("nba", 2018, 0.005)]
)
def test_real_team_sheets_help_after_the_seasons_that_chose_the_method(
    real, data, sport, last, gain
):
    files = data / "matches" / f"{sport}.csv", data / "lineups" / f"{sport}.csv"
    without, given = (
        lc.backtest(matches, "kalman", range(2017, last + 1)).summary.filter(model="kalman")
        for matches in (real(sport), lc.read_matches(files[0], league=sport, lineups=files[1]))
    )
    assert given["log_loss"][0] < without["log_loss"][0] - gain
