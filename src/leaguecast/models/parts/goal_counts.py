"""What the models that count goals share: the sports that they suit, their chances and draws."""

import math
from dataclasses import dataclass

import numpy as np

from leaguecast.errors import LeaguecastError
from leaguecast.matches.matches import Matches
from leaguecast.models.distributions import Distribution
from leaguecast.models.sport import HIGH_TOTAL, is_low_scoring
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.jit import kernel
from leaguecast.numeric.simd import bits, exp, f32, i32, poisson, uniform

LOWEST_RATE, HIGHEST_RATE = 0.05, 8.0  # goals a side in one match
USUAL_GOALS = 1.35  # a side's mean in soccer, until a league shows its own
_FEWEST_RESULTS = 3  # one rout on opening day proves nothing
_QUICK = 9  # counts below this are all but a few draws in ten thousand
_RECIPROCALS = tuple(1 / math.factorial(count) for count in range(_QUICK))


def require_goals(model: str, matches: Matches) -> None:
    """Refuse scores that are not a few goals a side."""
    remedy = "Choose another model, such as kalman or vsrs."
    if matches.league.scoring not in ("goals", None):
        raise LeaguecastError(
            f"{model} counts goals, as in soccer, but the {matches.league.name} scores points "
            f"from {matches.league.scoring}. {remedy}"
        )
    if matches.played.sum() >= _FEWEST_RESULTS and not is_low_scoring(matches):
        mean = np.nanmean([matches.home_score, matches.away_score])
        raise LeaguecastError(
            f"{model} counts goals, as in soccer, and suits matches that usually have under "
            f"{HIGH_TOTAL}. These matches average {mean:.1f} a side. {remedy}"
        )


def poisson_chances(rate: Floats, most: int) -> Floats:
    """`[count, ...]`: the chances of 0 to `most`, scaled to sum to one."""
    chances = np.ones((most + 1, *rate.shape))
    for count in range(1, most + 1):
        np.multiply(chances[count - 1], rate / count, out=chances[count])
    chances /= chances.sum(axis=0)
    return chances


@dataclass(frozen=True, eq=False)
class IndependentScores(Distribution):
    """`home[match, score]` and `away[match, score]` are of one shape, and independent."""

    home: Floats
    away: Floats

    def scores(self) -> Floats:
        return self.home[:, :, None] * self.away[:, None, :]

    def results(self) -> Floats:
        fewer = np.tri(self.home.shape[1], k=-1)
        terms = (self.home @ fewer, self.home, self.home @ fewer.T)
        return np.stack([np.einsum("ms,ms->m", term, self.away) for term in terms], axis=1)

    def expected_scores(self) -> tuple[Floats, Floats]:
        scores = np.arange(self.home.shape[1], dtype=float)
        return self.home @ scores, self.away @ scores

    def margin(self) -> Floats:
        home, away = self.expected_scores()
        return home - away

    def margin_sd(self) -> Floats:
        squares = np.arange(self.home.shape[1]) ** 2.0
        home, away = self.expected_scores()
        return np.asarray(np.sqrt((self.home + self.away) @ squares - home**2 - away**2))


@kernel
def draw_goals(rates: Floats, run_keys: Ints, draw_key: int, goals: Floats) -> None:
    """`simd.poisson` for each run, but only a rare high count takes all its steps."""
    high = i32(0)
    for run in range(len(run_keys)):
        rate, power, count = rates[run], f32(1), f32(0)
        left = uniform(bits(run_keys[run], draw_key)) * exp(rate)
        for step in range(_QUICK):
            left -= power * f32(_RECIPROCALS[step])
            count += f32(1) if left > 0 else f32(0)
            power *= rate
        goals[run] = count
        high = i32(high + i32(left > 0))
    run = 0
    while high > 0:
        if goals[run] == _QUICK:
            goals[run] = poisson(rates[run], uniform(bits(run_keys[run], draw_key)))
            high = i32(high - 1)
        run += 1
