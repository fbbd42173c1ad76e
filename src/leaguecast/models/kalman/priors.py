"""The model's parameters, and how teams drift in each block by their values.

SDs are in units of one match's noise, so they carry across sports. Evidence adds its own effects.
"""

from dataclasses import replace

import numpy as np

from leaguecast.models.kalman.filter.block import Candidate
from leaguecast.models.kalman.filter.dynamics import (
    YEAR,
    Dynamics,
    Effect,
    EntryTerms,
    Guess,
    Process,
)
from leaguecast.models.parameters import Parameter, Values

# What the spread of class may be multiplied by in a league that has no fitted parameters.
_SPREADS = np.array([0.12, 0.3, 0.6, 1, 1.6, 2.6, 4.2, 7])
_LIKELY_SPREAD, _SPREAD_DOUBT = 0.25, 1.8  # its median before any match, and its logarithm's SD
_SPREAD_DOUBT_IN_GOALS = 0.85  # a few freak scores would otherwise pass for a lopsided league
_NOISE_TRUST = 3.0  # how many matches the first guess at the noise counts for
_OFF_SEASON = 0.8  # the share that survives one, where no parameter says


def _fixed(default: float, low: float, high: float, about: str) -> Parameter:
    """One that margins say too little about, so that `tune` fits it only when it is named."""
    return Parameter(default, low, high, about, tuned=False)


PARAMETERS = {
    "class_sd": Parameter(0.38, 0.05, 2, "the spread of teams' class"),
    "class_half_life": Parameter(5, 0.5, 50, "years in which class fades by half"),
    "carry_over": Parameter(0.85, 0, 1, "the share of class that survives an off-season"),
    "form_sd": Parameter(0.2, 0.02, 1, "the spread of teams' form"),
    "form_half_life": Parameter(60, 30, 500, "days in which form fades by half"),
    "entrant_mean": _fixed(-0.4, -1.5, 0.5, "a new club's class, until some have been seen"),
    "entrant_sd": _fixed(0.25, 0.05, 0.7, "the spread of entrants' class"),
    "widening": Parameter(0.25, -0.5, 1, "how far gaps grow from a season's start to its end"),
    "sharpness": _fixed(1, 0.8, 1.25, "what the margin expected from results is multiplied by"),
    "shots_weight": Parameter(0.55, 0, 1, "the weight of shots or tries against the score"),
    "shots_noise": _fixed(0.93, 0.7, 1.1, "the noise in a result that has them, as a share"),
    "shared_goal": Parameter(0.11, 0, 0.3, "in soccer, the chance of one more goal for both sides"),
    "chances_weight": _fixed(0.3, 0, 1, "the weight of the ratings from shots at goal or xG"),
    "chances_noise": _fixed(0.5, 0.1, 2, "the noise in a match's shots at goal or xG"),
    "chances_form_sd": _fixed(0.13, 0.02, 1, "the spread of the form that they show"),
    "sheets_caution": _fixed(1.15, 1, 2, "how much slower ratings move where sides are known"),
    "market_sharpness": _fixed(1, 0.8, 1.25, "what the margin that prices imply is multiplied by"),
    "market_noise": _fixed(0.085, 0.01, 1, "the part of a price that concerns one match only"),
    "market_class_sd": _fixed(0.055, 0.001, 0.5, "the market's lasting knowledge of a team"),
    "market_form_sd": _fixed(0.09, 0.001, 0.5, "the market's passing knowledge of a team"),
    "market_half_life": _fixed(30, 5, 500, "days in which that fades by half"),
    "futures_weight": _fixed(0.6, 0, 1, "how far ratings move towards what futures imply"),
    "home_sd": _fixed(0.04, 0.001, 0.3, "how far home advantage drifts"),
    "tail": _fixed(0.03, 0, 0.5, "how far a surprising result is discounted"),
    "tempo_sd": _fixed(0.25, 0.001, 1, "the spread of teams' effects on a total"),
    "level_sd": _fixed(0.18, 0.001, 1, "how far the scoring level drifts"),
}
SOCCER: Values = {
    "class_sd": 0.35,
    "class_half_life": 15,
    "carry_over": 0.95,
    "form_sd": 0.07,
    "form_half_life": 200,
    "entrant_mean": -0.3,
    "entrant_sd": 0.17,
    "widening": 0.05,
    "market_class_sd": 0.105,
    "market_form_sd": 0.095,
    "market_half_life": 40,
    "tempo_sd": 0.1,
    "level_sd": 0.07,
}


def strength(values: Values) -> Dynamics:
    """Attack plus defence, which margins observe."""
    entrant = values["entrant_mean"]
    return Dynamics(
        team_class=Process(
            values["class_sd"], values["class_half_life"] * YEAR, values["carry_over"]
        ),
        team_form=Process(values["form_sd"], values["form_half_life"], _OFF_SEASON),
        effects=(),
        entry=EntryTerms(Guess(entrant, 0.2), Guess(entrant / 2, 0.2), kept=Guess(0.5, 0.3)),
        entrant_sd=values["entrant_sd"],
        tail=values["tail"],
        division_sd=1.0,
    )


def market(values: Values, effects: list[Effect]) -> Dynamics:
    """What the market knows of strength that the results do not show."""
    return Dynamics(
        team_class=Process(values["market_class_sd"], 3 * YEAR, _OFF_SEASON),
        team_form=Process(values["market_form_sd"], values["market_half_life"], _OFF_SEASON),
        effects=effects,
        entry=EntryTerms(Guess(0, 0.05), Guess(0, 0.05), kept=Guess(0, 0.1)),
        entrant_sd=0.13,
        tail=values["tail"],
        division_sd=0.3,
    )


def tempo(values: Values) -> Dynamics:
    """Attack less defence, which totals observe."""
    sd = values["tempo_sd"]
    return Dynamics(
        team_class=Process(sd, half_life=5 * YEAR, carry_over=0.85),
        team_form=Process(sd / 2, half_life=90),
        effects=(
            Effect("scoring level", Process(values["level_sd"], YEAR / 2, _OFF_SEASON)),
            Effect("a final", Process(0.1)),
        ),
        entry=EntryTerms(Guess(0, 0.05), Guess(0, 0.05), kept=Guess(0.3, 0.2)),
        entrant_sd=sd,
        away_sign=1.0,
        tail=values["tail"],
        division_sd=0.1,
    )


def candidates(usual: Dynamics, noise_is_known: bool) -> list[Candidate]:
    """Priors for a league that may be more even than usual, or more lopsided.

    Teams may be far apart because they change a lot, or because what they gain they keep, as
    national teams do. So a wide spread comes in both kinds.
    """
    found, doubt = [], _SPREAD_DOUBT_IN_GOALS if noise_is_known else _SPREAD_DOUBT
    widths = np.gradient(np.log(_SPREADS))  # of the range that each stands for
    for spread, width in zip(_SPREADS.tolist(), widths.tolist(), strict=True):
        kinds = [1.0, spread**2] if spread > 1 else [1.0]
        for lasting in kinds:
            log_density = -((np.log(spread / _LIKELY_SPREAD) / doubt) ** 2) / 2
            log_chance = log_density + np.log(width / len(kinds))
            dynamics = _widened(usual, spread, lasting)
            if noise_is_known:
                found.append(Candidate(dynamics, log_chance))
            else:
                # The unit is the margins' spread: the more of it is the teams', the less is noise.
                scale = _margin_variance(usual) / _margin_variance(dynamics)
                found.append(Candidate(dynamics, log_chance, scale, _NOISE_TRUST))
    return found


def _widened(usual: Dynamics, spread: float, lasting: float) -> Dynamics:
    """With class `spread` times as widely spread, and `lasting` times as slow to fade."""
    sd, half_life, carry_over = usual.team_class
    new, returning, kept = usual.entry
    return replace(
        usual,
        team_class=Process(sd * spread, half_life * lasting, carry_over ** (1 / lasting)),
        team_form=usual.team_form._replace(sd=usual.team_form.sd * min(spread, 1)),
        entry=EntryTerms(
            Guess(new.mean * min(spread, 1), new.sd * spread),
            Guess(returning.mean * min(spread, 1), returning.sd * spread),
            kept,
        ),
        entrant_sd=usual.entrant_sd * spread,
    )


def _margin_variance(dynamics: Dynamics) -> float:
    return 1 + 2 * (dynamics.team_class.sd**2 + dynamics.team_form.sd**2)
