"""The model's parameters. SDs are in units of one match's noise, so they carry across sports."""

from leaguecast.models.kalman.filter import Dynamics, Process
from leaguecast.models.parameters import Parameter, Values

_YEAR = 365.25

PARAMETERS = {
    "class_sd": Parameter(0.3, 0.02, 2, "the spread of teams' class"),
    "class_half_life": Parameter(5, 0.5, 50, "years in which class fades by half"),
    "carry_over": Parameter(0.85, 0, 1, "the share of class that survives an off-season"),
    "form_sd": Parameter(0.2, 0.01, 1, "the spread of teams' form"),
    "form_half_life": Parameter(120, 10, 1000, "days in which form fades by half"),
    "form_carry_over": Parameter(0.8, 0, 1, "the share of form that survives an off-season"),
    "entrant_mean": Parameter(-0.25, -2, 1, "a new club's class, until some have been seen"),
    "entrant_sd": Parameter(0.2, 0.01, 1.5, "the spread of entrants' class"),
    "home_sd": Parameter(0.06, 0.005, 0.3, "how far home advantage drifts"),
    "tail": Parameter(0.03, 0, 0.5, "how far a surprising result is discounted"),
    "shots_weight": Parameter(0.4, 0, 1, "the weight of shots or tries against the score"),
    "shots_noise": Parameter(0.95, 0.5, 1.2, "the noise in a result that has them"),
    "sharpness": Parameter(1, 0.7, 1.4, "what expected margins are multiplied by"),
    "noise_power": Parameter(0.5, 0, 1.5, "how a margin's noise grows with the expected total"),
    "draw_lift": Parameter(0.06, 0, 0.125, "Dixon and Coles's lift to 0-0 and 1-1, in soccer"),
    "market_scale": Parameter(1, 0.7, 1.4, "what the market's margin is multiplied by"),
    "market_noise": Parameter(0.08, 0.01, 1, "the part of a price that concerns one match only"),
    "market_class_sd": Parameter(0.06, 0.001, 0.5, "the market's lasting knowledge of a team"),
    "market_form_sd": Parameter(0.08, 0.001, 0.5, "the market's passing knowledge of a team"),
    "market_half_life": Parameter(100, 5, 1000, "days in which that fades by half"),
    "market_carry_over": Parameter(0.7, 0, 1, "the share of it that survives an off-season"),
    "market_discount": Parameter(0.03, -0.2, 0.3, "how much less the market makes of a result"),
    "tempo_sd": Parameter(0.12, 0.001, 1, "the spread of teams' effects on a total", tuned=False),
    "level_sd": Parameter(0.15, 0.001, 1, "how far the scoring level drifts", tuned=False),
}
SPORT_DEFAULTS: dict[str | None, Values] = {"goals": {}}
HOME_ADVANTAGE = 0.2  # before any match is seen


def strength(values: Values) -> Dynamics:
    """Attack plus defence, which margins observe."""
    lasting = Process(values["class_sd"], values["class_half_life"] * _YEAR, values["carry_over"])
    passing = Process(values["form_sd"], values["form_half_life"], values["form_carry_over"])
    home = (Process(0.12), Process(values["home_sd"], 3 * _YEAR))
    effects = (
        *home,
        Process(0.08),
        Process(0.1, 30 * _YEAR),
        Process(0.1, 30 * _YEAR),
        Process(0.01),
    )
    entry = ((values["entrant_mean"], 0.2), (values["entrant_mean"] / 2, 0.2), (0.5, 0.3))
    return Dynamics((lasting, passing), effects, entry, values["entrant_sd"], tail=values["tail"])


def market(values: Values) -> Dynamics:
    """What the market knows of strength that the results do not show."""
    carry_over = values["market_carry_over"]
    lasting = Process(values["market_class_sd"], 2 * _YEAR, carry_over)
    passing = Process(values["market_form_sd"], values["market_half_life"], carry_over)
    slow = Process(0.03, 5 * _YEAR)
    effects = (slow, Process(0.03, _YEAR / 2), slow, slow, slow, Process(0.005, 5 * _YEAR))
    entry = ((0, 0.05), (0, 0.05), (0, 0.1))
    return Dynamics((lasting, passing), effects, entry, values["entrant_sd"], tail=0.05)


def tempo(values: Values) -> Dynamics:
    """Attack less defence, which totals observe."""
    parts = (Process(values["tempo_sd"], 3 * _YEAR, 0.85), Process(values["tempo_sd"] / 1.5, 90))
    effects = (Process(values["level_sd"], _YEAR, 0.8), Process(0.1))
    entry = ((0, 0.05), (0, 0.05), (0.3, 0.2))
    return Dynamics(parts, effects, entry, values["tempo_sd"], sign=1.0, tail=0.03)
