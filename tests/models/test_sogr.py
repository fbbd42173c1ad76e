"""Set of Games Ratings against statsmodels and the figures of their article."""

import io

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

import leaguecast as lc
from leaguecast.evaluation.set_of_games import sogr


@pytest.fixture(scope="module")
def matches():
    made = lc.invent("generic", range(2021, 2024), teams=9, sport="shots", seed=4).matches
    frame = made.frame.with_columns(neutral=pl.int_range(pl.len()) % 7 == 0)
    return lc.Matches.build(frame.sample(fraction=0.9, seed=1), made.league)


def design(matches):
    """Teams coded to sum to zero, so that the last is minus the others; then the host."""
    coding = np.vstack([np.eye(len(matches.teams) - 1), -np.ones(len(matches.teams) - 1)])
    return np.column_stack([coding[matches.home] - coding[matches.away], ~matches.neutral])


def by_team(frame, column="rating"):
    return dict(frame.select("team", column).rows())


def test_a_set_of_games_agrees_with_statsmodels(matches):
    season = matches.take(matches.year == 2022)
    theirs, ours = sm.OLS(season.margin, design(season)).fit(), sogr(matches, 2022)
    ratings, figures = ours.ratings.sort("team"), ours.statistics
    np.testing.assert_allclose(ratings["rating"][:-1] - 1000, theirs.params[:-1])
    np.testing.assert_allclose(ratings["standard_error"][:-1], theirs.bse[:-1])
    np.testing.assert_allclose(ours.residuals["residual"], theirs.resid)
    assert ratings["rating"].mean() == pytest.approx(1000)
    assert figures["home_advantage"] == pytest.approx(theirs.params[-1])
    assert figures["home_advantage_error"] == pytest.approx(theirs.bse[-1])
    assert figures["r_squared_uncentred"] == pytest.approx(theirs.rsquared)


def test_a_finished_season_forecasts_as_statsmodels_does_on_it_alone(matches):
    season, fitted = matches.take(matches.year == 2023), lc.fit(matches, "sogr")
    theirs, fixtures = sm.OLS(season.margin, design(season)).fit(), season.unplayed()
    expected, ours = theirs.get_prediction(design(fixtures)), fitted.distribution(fixtures)
    np.testing.assert_allclose(ours.margin(), expected.predicted_mean)
    np.testing.assert_allclose(ours.margin_sd(), expected.se_obs)
    assert by_team(fitted.ratings()) == pytest.approx(by_team(sogr(matches).ratings))


def test_the_window_trails_the_last_result(matches):
    fitted = lc.fit(matches, "sogr", as_of="2023-05-01", params={"window": 20})
    dates = fitted.details()["residuals"]["date"]
    assert dates[-1] == fitted.matches.last_played
    assert 12 <= (dates[-1] - dates[0]).days < 20
    assert lc.fit(matches, "sogr", as_of="2023-04-01").summary()["window"].startswith("2022-0")


def test_halves_and_date_ranges_choose_the_same_games(matches):
    first, second = (sogr(matches, 2022, half=half) for half in (1, 2))
    assert first.statistics["games"] + second.statistics["games"] == (matches.year == 2022).sum()
    assert abs(first.statistics["games"] - second.statistics["games"]) <= 4
    dates = second.residuals["date"]
    assert sogr(matches, first=dates[0], last=str(dates[-1])).ratings.equals(second.ratings)
    assert "position" not in sogr(matches, first="2021-01-01").ratings


def test_teams_that_never_meet_are_rated_apart_with_a_warning(matches):
    small = [pl.col(side).is_in(matches.teams[:4]) for side in ("home", "away")]
    split = lc.Matches.build(matches.frame.filter(small[0] == small[1]), matches.league)
    with pytest.warns(lc.LeaguecastWarning, match="2 parts.*not comparable"):
        ratings = sogr(split, first="2021-01-01").ratings
    assert ratings.group_by("part").agg(pl.mean("rating"))["rating"].to_list() == pytest.approx(
        [1000, 1000]
    )
    with pytest.warns(lc.LeaguecastWarning, match="not comparable"):
        lc.fit(split, "sogr").ratings()


def test_one_game_gives_ratings_and_no_statistic_that_it_cannot_support(matches):
    one = matches.take(np.array([1]))
    games = sogr(one)
    assert games.ratings["rating"].diff()[1] == pytest.approx(-abs(one.margin[0]))
    assert games.ratings["standard_error"].null_count() == 2
    assert games.statistics == {"games": 1, "home_advantage": 0}
    with pytest.raises(lc.LeaguecastError, match="no result"):
        sogr(matches, first="2030-01-01")


def test_the_command(matches, cli, tmp_path):
    matches.frame.write_csv(path := tmp_path / "games.csv")
    shown = cli("sogr", path, "--season", 2022, "--half", 2)
    assert shown.code == 0
    assert all(words in shown.out for words in ("position", "standard error", "r squared"))
    listed = pl.read_csv(io.StringIO(cli("sogr", path, "--statistics", "--format", "csv").out))
    assert dict(listed.rows()) == pytest.approx(sogr(matches).statistics)
    assert cli("sogr", path, "--from", "May").code == 2


def test_the_afl_season_of_2002(real):
    games = sogr(real("afl"), 2002)
    ratings = by_team(games.ratings)
    published = {"Carlton": 974.1, "St Kilda": 978.6, "Brisbane Lions": 1032.7}
    assert {team: ratings[team] for team in published} == pytest.approx(published, abs=0.05)
    assert sum(rating > 1000 for rating in ratings.values()) == 7  # and Melbourne, on 999.95
    assert by_team(games.ratings, "standard_error")["Brisbane Lions"] == pytest.approx(
        6.3, abs=0.05
    )
    figures = {"games": 185, "residual_sd": 32.2, "mean_absolute_error": 26.3}
    figures |= {"home_advantage": 10.25, "residual_max": 94.4, "residual_lower_quartile": -23.7}
    assert {name: games.statistics[name] for name in figures} == pytest.approx(figures, abs=0.05)
    assert games.statistics["r_squared"] == pytest.approx(0.296, abs=0.0005)
    assert games.statistics["r_squared_uncentred"] == pytest.approx(0.347, abs=0.0005)
    assert games.ratings.filter(team="Sydney").select("rank", "position").row(0) == (5, 11)
    assert by_team(lc.fit(real("afl").through(2002), "sogr").ratings()) == pytest.approx(ratings)


def test_brisbanes_error_against_a_dropped_team(real):
    error = lc.fit(real("afl").through(2002), "sogr").window.fit
    teams = [real("afl").teams[team] for team in error.teams]
    contrast = np.zeros(len(error.estimates))
    contrast[[teams.index("Brisbane Lions"), teams.index("Western Bulldogs")]] = 1, -1
    variance = error.residuals @ error.residuals / error.freedom
    assert (contrast @ error.covariance @ contrast * variance) ** 0.5 == pytest.approx(
        9.5, abs=0.15
    )


@pytest.mark.parametrize(
    ("season", "half", "rating"),
    [(2002, 1, 975.5), (2002, 2, 974.1), (2003, None, 963.4), (2003, 2, 944.2)],
)
def test_carlton_by_halves(real, season, half, rating):
    carlton = by_team(sogr(real("afl"), season, half=half).ratings)["Carlton"]
    assert carlton == pytest.approx(rating, abs=0.05)
