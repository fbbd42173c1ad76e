"""Each club's three Poisson regressions, with the expansion pool, for many moments at once.

A club's seven coefficients are the level and slope of its goals for; those of its goals against;
and the level, slope and response to goals conceded of its goals for. Slopes are on the opponent's
rating above the average, with any home advantage.
"""

import numpy as np

from leaguecast.matches.matches import Matches
from leaguecast.models.parameters import Values
from leaguecast.models.parts.goal_counts import USUAL_GOALS
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.numeric.jit import inline, kernel

_OPPONENT, _SCORED, _CONCEDED = range(3)  # the columns of a club's matches
_LEVELS = np.array([1, 0, 1, 0, 1, 0, 0])
_USUAL_SLOPES = np.array([0, -0.002, 0, 0.002, 0, -0.002, 0])
_ESTABLISHED = 20  # matches that a club past its first season needs to stand on its own fits
# How far a fit's level, slope and response may lie from the pool's before it counts as diverged.
_REACH = (1.5, 0.008, 0.6)
# The spread of each about the pool's, as a precision, for a fit that has to be held back.
_PRECISION = (1 / 0.3**2, 1 / 0.001**2, 1 / 0.1**2)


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
