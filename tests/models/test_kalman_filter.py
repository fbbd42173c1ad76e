"""The filter and smoother against dense textbook computations."""

import pickle
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

import leaguecast as lc
from leaguecast.models.kalman.filter import smoother
from leaguecast.models.kalman.filter.belief import Belief, Rows, Stint
from leaguecast.models.kalman.filter.block import FilterBlock
from leaguecast.models.kalman.filter.dynamics import Dynamics, Effect, EntryTerms, Guess, Process
from leaguecast.models.kalman.filter.filter import Observed
from leaguecast.models.kalman.model import Kalman

CLASS, FORM = Process(0.5, 400, 0.8), Process(0.3, 30, 0.6)
EFFECTS = (Process(0.2), Process(0.1, 90))
ENTRY = EntryTerms(Guess(-0.4, 0.2), Guess(-0.2, 0.2), Guess(0.5, 0.3))
ENTRANT_SD = 0.35


def dynamics(sign=-1.0, tail=0.0):
    effects = (Effect("fixed", EFFECTS[0]), Effect("drifting", EFFECTS[1]))
    return Dynamics(CLASS, FORM, effects, ENTRY, ENTRANT_SD, sign, tail)


def schedule(members, seed=0):
    """Twelve matches a season, two or three a day, among each season's teams."""
    rng, stints = np.random.default_rng(seed), []
    home, away = np.array([rng.choice(t, 2, replace=False) for t in members for _ in range(12)]).T
    season = np.repeat(np.arange(len(members)), 12)
    day = 365 * season + 9 * (np.arange(len(season)) % 12 * 2 // 5)
    for number, teams in enumerate(members):
        rows = slice(12 * number, 12 * number + 12)
        assert {*home[rows], *away[rows]} == {*teams}
        played, division = np.isin(np.arange(6), teams), np.zeros(6, int)
        stints.append(Stint(number, rows, played, played, played, division, division))
    value, offset = rng.normal(size=(2, len(day)))
    noise, zeros = rng.uniform(0.7, 1.2, len(day)), np.zeros(len(day))
    seen = Observed(day.astype(np.int32), value, offset / 5, noise, zeros, zeros + np.inf, zeros)
    features = rng.normal(size=(len(day), 2)) * (rng.random((len(day), 2)) < 0.7)
    return Rows(home, away, features, seen), stints, season


def run(laws, rows, stints):
    belief, seasons = Belief.prior(laws, 6, 0, 0), []
    for stint in stints:
        opening = belief.opened(stint.season, stint.teams, stint.first_division)[0]
        belief, forecasts, _ = opening.after(rows.part(stint.rows), stint.compared)
        belief = belief.closed(stint)
        seasons.append(SimpleNamespace(opening=opening, closing=belief, forecasts=forecasts))
    return seasons


def test_two_blocks_equal_one_dense_filter_of_attack_and_defence():
    margins, stints, season = schedule([[0, 1, 2, 3]] * 2)
    totals = margins._replace(
        seen=margins.seen._replace(value=np.random.default_rng(1).normal(size=24))
    )
    # Effects on the margin, effects on the total, then [team, attack or defence, class or form].
    sd, half_life, carry = np.array([*EFFECTS, *EFFECTS, *[CLASS, FORM] * 8]).T
    variance = sd**2 / np.where(np.arange(20) < 4, 1, 2)
    x, p = np.zeros(20), np.diag(variance)
    for row in range(24):
        last = max(row - 1, 0)
        days, turns = margins.seen.day[row] - margins.seen.day[last], season[row] - season[last]
        f = np.diag(0.5 ** (days / half_life) * carry**turns)
        x, p = f @ x, f @ p @ f.T + np.diag(variance) @ (np.eye(20) - f @ f)
        own, pair = np.zeros((2, 4, 2, 2)), (margins.home[row], margins.away[row])
        for side in range(2):
            own[side, pair[side], 0], own[side, pair[1 - side], 1] = 1, -1
        h = np.hstack([np.kron([[1, 1], [-1, 1]], margins.effects[row]) / 2, own.reshape(2, -1)])
        margin, total = (
            np.array([margins.seen.value[row], totals.seen.value[row]]) - margins.seen.offset[row]
        )
        gain = p @ h.T @ np.linalg.inv(h @ p @ h.T + np.eye(2) * margins.seen.noise[row] / 2)
        x = x + gain @ (np.array([total + margin, total - margin]) / 2 - h @ x)
        p = (np.eye(20) - gain @ h) @ p
    for rows, sign in ((margins, -1.0), (totals, 1.0)):
        belief = run(dynamics(sign), rows, stints)[-1].closing
        combine = np.kron(np.eye(4), np.kron([1, -sign], np.eye(2)))
        np.testing.assert_allclose(belief.mean[5:], combine @ x[4:], atol=1e-12)
        np.testing.assert_allclose(belief.cov[5:, 5:], combine @ p[4:, 4:] @ combine.T, atol=1e-12)


@pytest.mark.parametrize("stretch", [1, 30, 2000])
def test_forecasts_history_and_smoother_equal_conditioning_one_joint_normal(stretch):
    """Stretched seasons are so long that form fades away within them."""
    members = [[0, 1, 2, 3], [0, 1, 2, 4, 5], [0, 1, 4, 5]]
    rows, stints, season = schedule(members)
    rows.seen.day[:] *= stretch
    count = len(season)

    def kept(process):
        days, turns = (np.abs(x[:, None] - x) for x in (rows.seen.day, season))
        return 0.5 ** (days / process.half_life) * process.carry_over**turns

    # Every team's strength at every match. The entrants' clocks start as the first season ends.
    prior = np.kron(np.eye(6), CLASS.sd**2 * kept(CLASS) + FORM.sd**2 * kept(FORM))
    entered, entrant = kept(CLASS)[11] / CLASS.carry_over, np.arange(6) >= 4
    at_entry = np.outer(entrant, entrant) * ENTRY[0][1] ** 2
    at_entry += np.diag(entrant) * (ENTRANT_SD**2 - CLASS.sd**2)
    prior += np.kron(at_entry, np.outer(entered, entered))
    mean = np.kron(entrant * ENTRY[0][0], entered)

    def pick(team, row):
        return np.eye(6 * count)[np.array(team) * count + row]

    h = pick(rows.home, np.arange(count)) - pick(rows.away, np.arange(count))
    joint = h @ prior @ h.T
    for effect, x in zip(EFFECTS, rows.effects.T, strict=True):
        joint += effect.sd**2 * kept(effect) * np.outer(x, x)
    surprise = rows.seen.value - rows.seen.offset - h @ mean

    def given(seen, weights, cross=None):
        own = (weights @ prior @ h.T if cross is None else cross)[seen]
        gain = np.linalg.solve((joint + np.diag(rows.seen.noise))[seen][:, seen], own)
        return weights @ mean + gain @ surprise[seen], weights @ prior @ weights - gain @ own

    seasons = run(dynamics(), rows, stints)
    forecasts = np.hstack([each.forecasts[:2] for each in seasons]).T
    filtered = np.vstack([each.forecasts.ratings for each in seasons])
    beliefs = [Belief.prior(dynamics(), 6, 0, 0), *(each.closing for each in seasons)]
    smoothed = smoother.smoothed(beliefs, rows, stints)
    for row, day in enumerate(rows.seen.day):
        earlier = rows.seen.day < day
        expected = given(earlier, h[row], joint[row])[0], given(earlier, h[row])[1]
        np.testing.assert_allclose(forecasts[row], expected, atol=1e-10)
        for side, team in enumerate((rows.home[row], rows.away[row])):
            rating = pick(team, row) - pick(members[season[row]], row).mean(axis=0)
            then, now = given(rows.seen.day <= day, rating), given(rows.seen.day >= 0, rating)
            np.testing.assert_allclose(filtered[row, side], then, atol=1e-10)
            np.testing.assert_allclose(smoothed[row, side], now, atol=1e-10)


def test_a_club_that_has_left_costs_nothing_and_returns_on_its_old_class():
    rows, stints, _ = schedule([[0, 1, 2, 3], [0, 1, 2], [0, 1, 2], [0, 1, 2, 3]])
    first, _, third, last = run(dynamics(), rows, stints)
    assert len(third.closing.mean) == len(first.closing.mean) - 2
    old = first.closing.mean[first.closing.classes(np.array([3]))]
    back = last.opening.mean[last.opening.classes(np.array([3]))]
    assert back == pytest.approx(ENTRY[1][0] + ENTRY[2][0] * old)


def test_a_freak_result_moves_the_ratings_a_bounded_way():
    rows, stints, _ = schedule([[0, 1, 2, 3]])
    rows.seen.value[-1] = 1e4
    plain, robust = (run(dynamics(tail=t), rows, stints)[0].closing.mean for t in (0.0, 0.03))
    assert np.abs(plain).max() > 100
    assert np.abs(robust).max() < 1.5


@pytest.mark.parametrize(("teams", "tolerance"), [(100, 1e-10), (160, 1e-5)])
def test_a_large_league_equals_one_joint_normal(teams, tolerance):
    """Its updates wait and are made together and, in the larger, in single precision."""
    rng, count = np.random.default_rng(0), 701
    home = rng.integers(teams, size=count)
    away = (home + rng.integers(1, teams, count)) % teams
    day, zeros = np.sort(rng.integers(90, size=count)).astype(np.int32), np.zeros(count)
    seen = Observed(day, rng.normal(size=count), zeros, zeros + 1, zeros, zeros + np.inf, zeros)
    everyone, division = np.arange(teams), np.zeros(teams, int)
    opening = Belief.prior(dynamics(), teams, 0, 0).opened(0, everyone, division)[0]
    closing = opening.after(Rows(home, away, np.zeros((count, 2)), seen))[0]

    sides, gaps = np.eye(teams)[home] - np.eye(teams)[away], np.abs(day[:, None] - day)
    shared = sum(part.sd**2 * 0.5 ** (gaps / part.half_life) for part in (CLASS, FORM))
    with_class = sides.T * CLASS.sd**2 * 0.5 ** (gaps[-1] / CLASS.half_life)
    gain = np.linalg.solve(shared * (sides @ sides.T) + np.eye(count), with_class.T).T
    classes = closing.classes(everyone)
    np.testing.assert_allclose(closing.mean[classes], gain @ seen.value, atol=tolerance)
    expected = CLASS.sd**2 * np.eye(teams) - gain @ with_class.T
    np.testing.assert_allclose(closing.cov[np.ix_(classes, classes)], expected, atol=tolerance)


def test_forgetting_is_fading_of_the_two_sides_alone():
    rows, stints, _ = schedule([[0, 1, 2, 3]])
    rows.seen.value[-1] = np.nan
    kept = run(dynamics(), rows, stints)[0].closing
    rows.seen.forget[-1] = 0.25
    lost = run(dynamics(), rows, stints)[0].closing
    keep = np.ones(len(kept.mean))
    keep[kept.classes(np.array([rows.home[-1], rows.away[-1]]))[:, None] + [0, 1]] = 0.75
    fresh = np.diag(kept.laws.variance * (1 - keep**2))
    np.testing.assert_allclose(lost.mean, kept.mean * keep, atol=1e-12)
    np.testing.assert_allclose(lost.cov, kept.cov * np.outer(keep, keep) + fresh, atol=1e-12)


@pytest.mark.parametrize("league", ["afl", "generic"])
def test_a_refit_filters_only_the_seasons_that_differ_and_equals_a_first_fit(league, monkeypatch):
    frame = lc.invent("afl", range(2020, 2025)).matches.frame.drop("^.*_(goals|behinds)$")
    matches, model, filtered = lc.read_matches(frame, league=league), Kalman(), []
    corrected = frame.with_columns(pl.col("home_score") + (pl.int_range(pl.len()) == 300))
    learn = FilterBlock._learn
    monkeypatch.setattr(
        FilterBlock, "_learn", lambda block, stint: (filtered.append(stint), learn(block, stint))
    )
    for table, seasons in [
        (matches.before("2022-06-01"), [0, 1, 2]),
        (matches, [2, 3, 4]),
        (matches.before("2023-06-01"), [3]),
        (lc.read_matches(corrected, league=league), [1, 2, 3, 4]),
    ]:
        filtered.clear()
        again = model.fit(table)
        assert [stint.season for stint in filtered] == seasons
        afresh = Kalman().fit(table)
        assert again.ratings().equals(afresh.ratings())
        assert again.history().equals(afresh.history())
        assert again.details()["smoothed"].equals(afresh.details()["smoothed"])


def test_only_the_detail_that_is_asked_for_is_worked_out(monkeypatch):
    monkeypatch.delattr(FilterBlock, "ratings")
    details = lc.fit(lc.invent("afl").matches).details()
    assert list(details) == ["effects", "smoothed", "best"]
    assert details["effects"]["effect"][0] == "home advantage"


def test_a_pickled_model_holds_nothing_of_the_matches_that_it_has_seen():
    model = Kalman(form_sd=0.1)
    unused = pickle.dumps(model)
    fitted = model.fit(lc.invent("afl").matches)
    assert pickle.dumps(model) == unused
    assert pickle.loads(pickle.dumps(fitted)).ratings().equals(fitted.ratings())
