"""Scores in soccer.

Each side converts some of twenty chances, and now and then both score one more, as in the bivariate
Poisson of Karlis and Ntzoufras (2003). Real margins vary about an eighth less than independent
Poisson counts would, and real totals as much; this gives both.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from leaguecast.models.distributions import Counts, Distribution, Scores
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.jit import inline, kernel
from leaguecast.numeric.simd import clip, f32

CHANCES = 20
WAYS = tuple(float(math.comb(CHANCES, goals)) for goals in range(CHANCES + 1))
_SIZE = CHANCES + 2
_HOME, _AWAY = np.indices((_SIZE, _SIZE))
_MAX_RATE = 12.0  # goals a side
GoalTerms = tuple[Floats, Floats, Floats, float]


@inline
def goal_rates(lead: Any, level: Any) -> Any:
    """Both sides' mean goals. Their product is `level` squared, as in a log-linear model."""
    tilt, scale = lead * f32(0.25), f32(1) / level
    root = np.sqrt(level * level + tilt * tilt)
    home, away = scale * (root + tilt) * (root + tilt), scale * (root - tilt) * (root - tilt)
    return clip(home, f32(0.01), f32(_MAX_RATE)), clip(away, f32(0.01), f32(_MAX_RATE))


@inline
def conversion(home: Any, away: Any, shared_goal: Any) -> Any:
    """From their mean goals, each side's chance of converting, and that of a goal for both."""
    shared = shared_goal * clip(home if home < away else away, f32(0), f32(1))
    return (home - shared) * f32(1 / CHANCES), (away - shared) * f32(1 / CHANCES), shared


@dataclass(frozen=True, eq=False)
class Goals(Distribution):
    """The home side's `lead` is uncertain: it is `lead_sd` higher or lower, with equal chances."""

    lead: Floats
    lead_sd: Floats
    level: Floats
    shared_goal: float = 0.0

    def _terms(self) -> GoalTerms:
        """The fields, as the kernels take them."""
        lead, sd, level = (np.array(each, float) for each in (self.lead, self.lead_sd, self.level))
        return lead, sd, level, float(self.shared_goal)

    def _summed(self, cells: Ints) -> Floats:
        """`[match, cell]`, where the score `home` to `away` counts towards `cells[home, away]`."""
        sums = np.zeros((len(self), cells.max() + 1))
        _sum_scores(self._terms(), cells.astype(np.uint32), sums)
        return sums

    def scores(self) -> Floats:
        return self._summed(_HOME * _SIZE + _AWAY).reshape(-1, _SIZE, _SIZE)

    def margins(self) -> Counts:
        return Counts(np.arange(1 - _SIZE, _SIZE), self._summed(_HOME - _AWAY + _SIZE - 1))

    def draw(self, results: Floats, runs: int, rng: np.random.Generator) -> tuple[Scores, Floats]:
        (home, away), kept = np.empty((2, runs), np.int64), np.empty(len(self))
        _draw_scores(self._terms(), results.astype(float), rng.random((runs, 3)), home, away, kept)
        return (home, away), kept


@inline
def _binomial(chance: float, terms: Floats) -> None:
    """The chance of each count, from `terms[1]` on. Both ends stay zero."""
    power, odds = (1 - chance) ** CHANCES, chance / (1 - chance)
    for count in range(CHANCES + 1):
        terms[count + 1] = WAYS[count] * power
        power *= odds


@kernel
def _sum_scores(terms: GoalTerms, cells: Ints, sums: Floats) -> None:
    lead, sd, level, shared_goal = terms
    home, away, grid = np.zeros(_SIZE + 1), np.zeros(_SIZE + 1), np.empty((_SIZE, _SIZE))
    for match in range(len(lead)):
        grid.fill(0)
        for sign in (-1, 1):
            rates = goal_rates(lead[match] + sign * sd[match], level[match])
            home_chance, away_chance, shared = conversion(rates[0], rates[1], shared_goal)
            _binomial(home_chance, home)
            _binomial(away_chance, away)
            for scored in range(_SIZE):
                alone, along = home[scored + 1] * (1 - shared) / 2, home[scored] * shared / 2
                for conceded in range(_SIZE):
                    grid[scored, conceded] += alone * away[conceded + 1] + along * away[conceded]
        for scored in range(_SIZE):
            for conceded in range(_SIZE):
                sums[match, cells[scored, conceded]] += grid[scored, conceded]


@inline
def _pick(weights: Floats, share: float) -> int:
    """Where this share of the weights' sum is passed."""
    total = 0.0
    for weight in weights:
        total += weight
    left, place = share * total, 0
    while place < len(weights) - 1 and left >= weights[place]:
        left, place = left - weights[place], place + 1
    return place


@inline
def _keep_results(hosts: Floats, guests: Floats, results: Floats, weights: Floats) -> None:
    """Half the chance of each count of home goals together with a result that is kept."""
    fewer = 0.0
    for goals in range(CHANCES + 1):
        same = guests[goals + 1]
        more = max(1 - fewer - same, 0) if goals < CHANCES else 0
        allowed = results[0] * fewer + results[1] * same + results[2] * more
        weights[goals] = hosts[goals + 1] * allowed / 2
        fewer += same


@kernel
def _draw_scores(
    terms: GoalTerms, results: Floats, uniforms: Floats, home: Ints, away: Ints, kept: Floats
) -> None:
    """Draw the lead with the home goals, then the away goals. A shared goal changes no result."""
    lead, sd, level, shared_goal = terms
    counts = CHANCES + 1
    hosts, guests, shared = np.zeros(_SIZE + 1), np.zeros((2, _SIZE + 1)), np.empty(2)
    first, second = np.empty(2 * counts), np.empty(counts)
    for run in range(len(home)):
        if run < len(lead):  # one match serves every run
            for node, sign in enumerate((-1, 1)):
                rates = goal_rates(lead[run] + sign * sd[run], level[run])
                home_chance, away_chance, shared[node] = conversion(rates[0], rates[1], shared_goal)
                _binomial(home_chance, hosts)
                _binomial(away_chance, guests[node])
                _keep_results(hosts, guests[node], results, first[node * counts :])
            kept[run] = first.sum()
        node, scored = divmod(_pick(first, uniforms[run, 0]), counts)
        for goals in range(counts):
            second[goals] = guests[node, goals + 1] * results[1 - np.sign(scored - goals)]
        both = uniforms[run, 2] < shared[node]
        home[run], away[run] = scored + both, _pick(second, uniforms[run, 1]) + both
