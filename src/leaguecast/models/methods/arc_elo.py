"""The Arc's AFL Elo ratings, from "Introducing The Arc's system for rating AFL teams".

advantage = travel * cbrt(away km - home km)
          + experience * (log(home games + 1) - log(away games + 1))
expected result = 1 / (1 + 10 ** (-(home - away + advantage) / scale))
actual result = 1 / (1 + exp(-margin_slope * margin))
the home side gains k * (actual - expected)
"""

import math
from typing import Any, ClassVar

import numpy as np

from leaguecast.matches.matches import Matches
from leaguecast.models.distributions import SLOPE_IN_SDS
from leaguecast.models.features import experience, levels, round_number, travel
from leaguecast.models.parameters import Parameter, Values
from leaguecast.models.parts.margin_elo import MarginElo
from leaguecast.models.parts.margin_sampler import EloTerms


class ArcElo(MarginElo):
    """Elo on margins, with a home advantage from travel and ground experience.

    Examples:
        >>> import leaguecast as lc
        >>> lc.fit(lc.invent("afl").matches, "arc-elo").ratings().columns
        ['team', 'rating']
    """

    name = "arc-elo"
    average = 1500.0
    recentres = True
    parameters: ClassVar[dict[str, Parameter]] = {
        "k": Parameter(62, 0, 200, "how far ratings move"),
        "k_early": Parameter(82, 0, 200, "k in a season's early rounds"),
        "k_finals": Parameter(72, 0, 200, "k in finals"),
        "early_rounds": Parameter(5, 0, 50, "how many rounds are early", tuned=False),
        "carry_over": Parameter(0.9, 0, 1, "share of a rating's excess kept between seasons"),
        "scale": Parameter(400, 50, 2000, "rating gap for odds of ten to one", tuned=False),
        "travel": Parameter(6, 0, 30, "rating points a cube root of a kilometre", local=True),
        "travel_power": Parameter(1 / 3, 0.05, 1, "the root that is taken", tuned=False),
        "experience": Parameter(15, 0, 100, "rating points for ground experience", local=True),
        "home_advantage": Parameter(0, -100, 300, "rating points for any host", local=True),
        "margin_slope": Parameter(0.0464, 0.001, 5, "log-odds a point of margin", local=True),
        "margin_sd": Parameter(37.1, 0.1, 500, "SD of a margin", local=True, tuned=False),
        "loser_score": Parameter(75, 0, 999, "a simulated loser's score", local=True, tuned=False),
        "start.*": Parameter(1500, 500, 2500, "an entrant's first rating", tuned=False),
    }

    def terms(self, values: Values, history: Matches, fixtures: Matches) -> EloTerms:
        logit = math.log(10) / values["scale"]
        slope: Any = values["margin_slope"]
        if math.isnan(slope):
            slope = SLOPE_IN_SDS / levels(history, fixtures).margin_sd
        hosting: Any = values["home_advantage"]
        if math.isnan(hosting):
            is_explained = values["travel"] > 0 or values["experience"] > 0
            hosting = 0 if is_explained else levels(history, fixtures).home_margin * slope / logit
        advantage = hosting * ~fixtures.neutral
        if values["travel"] > 0:
            home, away = travel(history, fixtures)
            roots = np.sign(away - home) * np.abs(away - home) ** values["travel_power"]
            advantage = advantage + values["travel"] * roots
        if values["experience"] > 0:
            home, away = np.log1p(experience(history, fixtures))
            advantage = advantage + values["experience"] * (home - away)
        early = round_number(history, fixtures) <= values["early_rounds"]
        k = np.where(early, values["k_early"], values["k"])
        k[fixtures.finals] = values["k_finals"]
        return EloTerms(advantage, k, unit=logit / slope, slope=slope)
