import numpy as np
import polars as pl
import pytest

import leaguecast as lc


def rescored(matches, **scores):
    return matches.with_rows(matches.frame.with_columns(**scores))


def test_five_a_side_is_rated_like_any_high_scoring_sport():
    invented = lc.invent("soccer", [2024, 2025], sport="tries", unplayed=0.2).matches
    opening_day = pl.col("date") == pl.col("date").min()
    low = {s: pl.when(opening_day).then(2).otherwise(s) for s in ("home_score", "away_score")}
    fitted = lc.fit(rescored(invented, **low))
    best, *_, worst = fitted.ratings()["team"]
    assert fitted.predict(best, worst)["p_home"][0] > 0.75


def test_a_league_that_outgrows_goals_is_refused():
    invented = lc.invent("soccer", [2023, 2024, 2025]).matches
    extra = 15 * (pl.col("season") != "2023").cast(pl.Int32)
    freer = {side: pl.col(side) + extra for side in ("home_score", "away_score")}
    with pytest.raises(lc.LeaguecastError, match="too many for kalman's model of soccer"):
        lc.fit(rescored(invented, **freer))


def test_one_mistyped_score_barely_moves_the_other_forecasts():
    clean = lc.invent("epl", [2024, 2025], unplayed=0.3).matches
    slip = pl.int_range(pl.len()) == int(np.flatnonzero(clean.played)[-1])
    mistyped = rescored(clean, home_score=pl.when(slip).then(2025).otherwise("home_score"))
    draws = [lc.fit(each).predict(all=True)["p_draw"].mean() for each in (clean, mistyped)]
    assert draws[1] == pytest.approx(draws[0], abs=0.01)
