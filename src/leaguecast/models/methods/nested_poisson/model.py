"""`nested-poisson`: World Football Elo, and three Poisson regressions for each club.

The home side gains round(K * G * (R - W)) from the away side. A club's seven coefficients are the
level and slope of its goals for; those of its goals against; and the level, slope and response to
goals conceded of its goals for. Slopes are on the opponent's rating above the average, with any
home advantage. They are fitted, with the expansion pool, for many moments at once.
"""

import math
from functools import cached_property
from typing import ClassVar

import numpy as np
import polars as pl

from leaguecast.errors import LeaguecastError, suggest
from leaguecast.matches.matches import Matches
from leaguecast.models.distributions import win_expectancy
from leaguecast.models.features import ResultArrays, result_arrays
from leaguecast.models.methods.nested_poisson.goals import NestedGoals, NestedSampler, change
from leaguecast.models.parameters import Parameter, Values
from leaguecast.models.parts.goal_counts import USUAL_GOALS, require_goals
from leaguecast.models.protocol import Fitted, Model
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.numeric.jit import inline, kernel
from leaguecast.numeric.simd import f32

_COEFFICIENTS = ("alpha_1", "alpha_2", "beta_1", "beta_2", "gamma_1", "gamma_2", "gamma_3")
AVERAGE = 1500.0
_OPPONENT, _SCORED, _CONCEDED = range(3)  # the columns of a club's matches
_LEVELS = np.array([1, 0, 1, 0, 1, 0, 0])
_USUAL_SLOPES = np.array([0, -0.002, 0, 0.002, 0, -0.002, 0])
_ESTABLISHED = 20  # matches that a club past its first season needs to stand on its own fits
# How far a fit's level, slope and response may lie from the pool's before it counts as diverged.
_REACH = (1.5, 0.008, 0.6)
# The spread of each about the pool's, as a precision, for a fit that has to be held back.
_PRECISION = (1 / 0.3**2, 1 / 0.001**2, 1 / 0.1**2)


class NestedPoisson(Model):
    """Soccer scores, from Elo ratings and three goal regressions for each club.

    Examples:
        >>> import leaguecast as lc
        >>> lc.fit(lc.invent("mls").matches, "nested-poisson").details().keys()
        dict_keys(['regressions'])
    """

    name = "nested-poisson"
    shiftable = True
    parameters: ClassVar[dict[str, Parameter]] = {
        "k": Parameter(20, 0, 100, "a regular-season match's weight"),
        "k_finals": Parameter(40, 0, 200, "that of a stage with no weight of its own", tuned=False),
        "k.*": Parameter(40, 0, 200, "one stage's weight, as in k.final", tuned=False),
        "home_advantage": Parameter(100, 0, 300, "rating points for any host"),
        "carry_over": Parameter(0.75, 0, 1, "share of a rating's excess kept between seasons"),
        "scale": Parameter(400, 50, 2000, "rating gap for odds of ten to one", tuned=False),
        "seasons": Parameter(3, 1, 50, "seasons in the regressions, with this one", tuned=False),
        "blend_matches": Parameter(25, 1, 200, "matches until a new club's fits are its own"),
        "pool_from": Parameter(2005, 0, 9999, "the pool's first year", local=True, tuned=False),
        "pool.*": Parameter(1, 0, 1, "0 leaves a club out of the expansion pool", tuned=False),
    }

    def fit(self, matches: Matches) -> "FittedNested":
        return FittedNested(self, matches)

    def walk(self, matches: Matches, rows: Ints) -> NestedGoals:
        fitted, fixtures = self.fit(matches), matches.take(rows)
        known = np.searchsorted(fitted.regressions.day, fixtures.day)
        sides = np.concatenate([fixtures.home, fixtures.away])
        fits, _, _ = fitted.regressions.at(sides, np.tile(fixtures.season, 2), np.tile(known, 2))
        return fitted.forecasts(fixtures, fitted.elo[rows, :2].T, *np.split(fits, 2))


class FittedNested(Fitted):
    """`elo` is the table that `_rate` gives, and `closing[season, team]` its last rating."""

    def __init__(self, model: NestedPoisson, matches: Matches) -> None:
        require_goals(model.name, matches)
        super().__init__(model, matches)
        self.values = values = model.values(matches.league)
        self.slope = math.log(10) / values["scale"]
        self._check_stages()
        self.closing = np.full((len(matches.seasons), len(matches.teams)), AVERAGE)
        home, away = self._bonuses(matches)
        k, carry_over = self._k(matches), float(values["carry_over"])
        results = result_arrays(matches)
        self.elo = _rate(results, home - away, k, self.slope, carry_over, self.closing)

    def _check_stages(self) -> None:
        """Refuse a weight for a stage that neither the matches nor the league's brackets have."""
        matches = self.matches
        for stage in [key[2:] for key in self.model.overrides if key.startswith("k.")]:
            rounds = {tie.round for ties in matches.league.brackets.values() for tie in ties}
            known = sorted({*matches.frame["stage"].unique(), *filter(None, rounds)})
            if stage not in known:
                raise LeaguecastError(f"k.{stage}: there is no such stage.{suggest(stage, known)}")

    def _k(self, fixtures: Matches) -> Floats:
        values, finals = self.values, fixtures.finals
        by_stage = {key[2:]: k for key, k in values.items() if key.startswith("k.")}
        k = np.full(len(fixtures), by_stage.get("regular", values["k"]), float)
        stages = fixtures.frame["stage"].filter(finals)
        k[finals] = [by_stage.get(stage, values["k_finals"]) for stage in stages]
        return k

    def _bonuses(self, fixtures: Matches) -> Floats:
        """`[side, match]`: what is added to a rating, by home advantage and the user's shifts."""
        home, away = self.model.shift(self.matches, fixtures)
        return np.stack([home + self.values["home_advantage"] * ~fixtures.neutral, away])

    @cached_property
    def regressions(self) -> "Regressions":
        ratings = self.elo[:, 2:4].T + self._bonuses(self.matches) - AVERAGE
        pooled = self.model.team_values("pool", self.matches, usual=1) > 0
        return Regressions(self.matches, ratings, pooled, self.values)

    def _fits(self, teams: Ints, seasons: Ints) -> tuple[Floats, Ints, Floats]:
        return self.regressions.at(teams, seasons, np.full(len(teams), len(self.regressions.day)))

    def forecasts(
        self, fixtures: Matches, ratings: Floats, hosts: Floats, guests: Floats
    ) -> NestedGoals:
        home, away = ratings + self._bonuses(fixtures) - AVERAGE
        terms = np.column_stack([home, away, fixtures.neutral, self._k(fixtures), hosts, guests])
        extra = {"win_expectancy": win_expectancy(home - away, self.slope)}
        return NestedGoals(np.ascontiguousarray(terms, np.float32), extra=extra)

    def distribution(self, fixtures: Matches) -> NestedGoals:
        sides, teams = np.stack([fixtures.home, fixtures.away]), len(self.matches.teams)
        needed, which = np.unique(fixtures.season * np.int64(teams) + sides, return_inverse=True)
        fits, _, _ = self._fits(needed % teams, needed // teams)
        return self.forecasts(fixtures, self.closing[fixtures.season, sides], *fits[which])

    def sampler(self, fixtures: Matches, cold: bool) -> NestedSampler:
        return NestedSampler(fixtures, self.distribution(fixtures).terms, self.slope, cold)

    def ratings(self) -> pl.DataFrame:
        return self.rating_frame(self.closing[self.matches.coming_season])

    def history(self) -> pl.DataFrame:
        home, away, gain = self.elo[self.matches.played, 2:].T.astype(float)
        return self.history_frame(rating_before=(home, away), rating=(home + gain, away - gain))

    def details(self) -> dict[str, pl.DataFrame]:
        season = self.matches.coming_season
        teams = np.flatnonzero(self.rated_teams)
        fits, count, weight = self._fits(teams, np.full(len(teams), season))
        fits[:, :6:2] -= AVERAGE * fits[:, 1:6:2]  # on the rating itself, as published
        names = pl.Series(self.matches.teams).gather(teams)
        columns = {"team": names, "matches": count, "own_weight": weight}
        columns |= zip(_COEFFICIENTS, fits.T, strict=True)
        return {"regressions": pl.DataFrame(columns)}


@kernel
def _rate(
    results: ResultArrays, edge: Floats, k: Floats, slope: float, carry_over: float, closing: Floats
) -> Floats:
    """`[row]`: both ratings that morning, both before the match, and the home side's gain.

    Also fills `closing[season, team]`. `edge[row]` is added to the home side's rating, and `slope`
    is log-odds a rating point.
    """
    home, away, day, season, margin = results
    table = np.empty((len(home), 5), np.float32)
    ratings = np.full(closing.shape[1], AVERAGE, np.float32)
    morning, last_day = ratings.copy(), np.full(len(ratings), -(2**31))
    current = season[0]
    for row in range(len(home)):
        if season[row] > current:
            for team in range(len(ratings)):
                for passed in range(current, season[row]):
                    closing[passed, team] = ratings[team]
                ratings[team] = np.rint(AVERAGE + carry_over * (ratings[team] - AVERAGE))
                morning[team] = np.rint(AVERAGE + carry_over * (morning[team] - AVERAGE))
            current = season[row]
        host, guest = np.uint32(home[row]), np.uint32(away[row])
        for side in (host, guest):
            if last_day[side] != day[row]:
                morning[side], last_day[side] = ratings[side], day[row]
        gain = f32(0)
        if not np.isnan(margin[row]):
            gap = ratings[host] - ratings[guest] + f32(edge[row])
            gain = change(f32(slope) * gap, f32(margin[row]), f32(k[row]))
        table[row, 0], table[row, 1] = morning[host], morning[guest]
        table[row, 2], table[row, 3], table[row, 4] = ratings[host], ratings[guest], gain
        ratings[host] += gain
        ratings[guest] -= gain
    for later in range(current, len(closing)):
        for team in range(len(ratings)):
            closing[later, team] = ratings[team]
    return table


class Regressions:
    """Every played match from each side's view, sorted by club and then by time."""

    def __init__(self, matches: Matches, ratings: Floats, pooled: Bools, values: Values) -> None:
        """`ratings[side, row]` includes the home advantage; `pooled` clubs may enter the pool."""
        rows = np.flatnonzero(matches.played)
        self.values, self.day = values, matches.day[rows]
        self.season = np.maximum.accumulate(matches.season)[rows]
        goals = np.stack([matches.home_score[rows], matches.away_score[rows]])
        self.goals_so_far = np.append(0, goals.sum(axis=0).cumsum())
        teams = np.stack([matches.home[rows], matches.away[rows]])
        keys = self._key(teams, np.arange(len(rows))).ravel()
        order = np.argsort(keys)
        self.keys = keys[order]
        self.table = np.stack([ratings[::-1, rows], goals, goals[::-1]], 2).reshape(-1, 3)[order]
        team, position = np.divmod(self.keys, len(rows) + 1)
        season = self.season[position]
        debut = season == season[np.searchsorted(team, team)]
        recent = ~(np.array(matches.years)[season] < values["pool_from"])
        entered = np.flatnonzero(debut & recent & pooled[team] & (season > self.season[:1]))
        entered = entered[np.argsort(season[entered], kind="stable")]
        self.pool, self.pool_season = self.table[entered], season[entered]

    def _key(self, team: Ints, position: Ints) -> Ints:
        return team.astype(np.int64) * (len(self.day) + 1) + position

    def _league(self, known: Ints) -> Floats:
        """Usual slopes about the mean score of the last thousand matches."""
        first = (known - 1000).clip(0)
        goals = self.goals_so_far[known] - self.goals_so_far[first]
        mean = (goals + 20 * USUAL_GOALS) / (2 * (known - first) + 20)
        by_hosting = np.roll(_USUAL_SLOPES, -1) * self.values["home_advantage"] / 2
        return np.asarray((np.log(mean)[:, None] - by_hosting) * _LEVELS + _USUAL_SLOPES)

    def _newcomer(self, season: Ints, known: Ints) -> Floats:
        """The fits of earlier seasons' expansion clubs, or the league's level if there are none."""
        seasons, which = np.unique(season, return_inverse=True)
        size = np.searchsorted(self.pool_season, seasons)
        usual = self._league(np.searchsorted(self.season, seasons))
        weight = np.minimum(size / self.values["blend_matches"], 1)
        pools = _fit(self.pool, np.zeros_like(size), size, usual, weight)
        return np.where(size[which, None] > 0, pools[which], self._league(known))

    def at(self, team: Ints, season: Ints, known: Ints) -> tuple[Floats, Ints, Floats]:
        """Clubs' coefficients for a season, from the first `known` results.

        Also gives how many of its matches each has in the window, and the weight of its own fits.
        """
        opens = np.searchsorted(self.season, [season + 1 - round(self.values["seasons"]), season])
        first, this_season, end = (
            np.searchsorted(self.keys, self._key(team, np.minimum(edge, known)))
            for edge in (*opens, known)
        )
        count = end - first
        established = (this_season > first) & (count >= _ESTABLISHED)
        weight = np.where(established, 1, np.minimum(count / self.values["blend_matches"], 1))
        return _fit(self.table, first, end, self._newcomer(season, known), weight), count, weight


@inline
def _solve(
    xx: float, xy: float, xz: float, yy: float, yz: float, zz: float, x: float, y: float, z: float
) -> tuple[float, float, float]:
    """A symmetric system of three equations, by elimination."""
    yy, yz, zz = yy - xy * xy / xx, yz - xy * xz / xx, zz - xz * xz / xx
    y, z = y - xy * x / xx, z - xz * x / xx
    third = (z - yz * y / yy) / (zz - yz * yz / yy)
    second = (y - yz * third) / yy
    return (x - xy * second - xz * third) / xx, second, third


@kernel
def _newton(
    rows: Floats, response: int, nested: bool, prior: tuple[float, float, float], hold: float
) -> tuple[float, float, float]:
    """One regression's coefficients, or NaN if they do not settle. `hold` scales the prior."""
    level, slope, reply = prior
    pull = (hold * _PRECISION[0], hold * _PRECISION[1], hold * _PRECISION[2] if nested else 1.0)
    for _ in range(50):
        (h00, h11, h22), h01, h02, h12 = pull, 0.0, 0.0, 0.0
        g0, g1, g2 = h00 * (prior[0] - level), h11 * (prior[1] - slope), h22 * (prior[2] - reply)
        for row in range(len(rows)):
            x, z = rows[row, _OPPONENT], rows[row, _CONCEDED] * nested
            mean = np.exp(level + slope * x + reply * z)
            miss = rows[row, response] - mean
            g0, g1, g2 = g0 + miss, g1 + miss * x, g2 + miss * z
            h00, h01, h02 = h00 + mean, h01 + mean * x, h02 + mean * z
            h11, h12, h22 = h11 + mean * x * x, h12 + mean * x * z, h22 + mean * z * z
        step = _solve(h00, h01, h02, h11, h12, h22, g0, g1, g2)
        size = abs(step[0]) + 200 * abs(step[1]) + 3 * abs(step[2])  # about the move in a log rate
        if not np.isfinite(size):
            break
        scale = 1 / max(size, 1.0)
        level += scale * step[0]
        slope += scale * step[1]
        reply += scale * step[2]
        if size < 1e-5:  # the error is now about its square
            return level, slope, reply
    return np.nan, np.nan, np.nan


@kernel
def _fit(table: Floats, first: Ints, end: Ints, priors: Floats, weight: Floats) -> Floats:
    """For each span of the table, its own fits blended with the prior's by `weight`.

    Plain maximum likelihood is used wherever it settles within reach of the prior.
    """
    fits = priors.copy()
    for span in range(len(first)):
        rows = table[first[span] : end[span]]
        if not len(rows):
            continue
        for regression in range(3):
            at, nested = 2 * regression, regression == 2
            response = _CONCEDED if regression == 1 else _SCORED
            prior = (priors[span, at], priors[span, at + 1], priors[span, 6] if nested else 0.0)
            own = _newton(rows, response, nested, prior, 0.0)
            level, slope, reply = own[0] - prior[0], own[1] - prior[1], own[2] - prior[2]
            if not (abs(level) < _REACH[0] and abs(slope) < _REACH[1] and abs(reply) < _REACH[2]):
                own = _newton(rows, response, nested, prior, 1.0)
            if np.isnan(own[0]):
                continue
            for term in range(3 if nested else 2):
                fits[span, at + term] += weight[span] * (own[term] - prior[term])
    return fits
