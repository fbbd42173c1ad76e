"""The picker's page, and the scenarios that are worked out for each team."""

import math
from typing import NamedTuple

from leaguecast.charts.wording import chance
from leaguecast.simulation.scenarios import LONGEST_RUN, SCENARIOS, Scenario
from leaguecast.site.content import SiteContent
from leaguecast.site.page import Figure, Page, Values
from leaguecast.site.pages.table import by_group
from leaguecast.site.picker import LONGEST_PICK, Pickable
from leaguecast.site.stakes import destiny

SAMPLE_SCRIPT = "what-if-seasons.js"
_MOST_COLUMNS = 6
_HEADINGS = {
    "win next": "Win the next",
    "win next 2": "Win the next two",
    "win next 3": "Win the next three",
    "win out": "Win out",
    "draw next": "Draw the next",
    "lose next": "Lose the next",
    "lose out": "Lose out",
    "win tie": "Go through",
    "lose tie": "Lose the tie",
}


class ScenarioCell(NamedTuple):
    """A team's chance of one outcome under one scenario."""

    p: float
    text: str
    error: float  # two standard errors, in percentage points


def page(site: SiteContent) -> Page | None:
    picker = site.picker
    if picker is None:
        return None
    rounds: dict[str, list[tuple[int, Pickable]]] = {}
    for index, choice in enumerate(picker.choices):
        rounds.setdefault(choice.round, []).append((index, choice))
    in_doubt = {name for team in site.teams for name in _open_outcomes(site, team)}
    columns = site.foremost(in_doubt, _MOST_COLUMNS, lambda name: name in site.leading_outcomes)
    alive = [
        row
        for team, row in site.standings.items()
        if not site.regular_over or _open_outcomes(site, team) & {*columns}
    ]
    values: Values = _overview(site) | {
        "rounds": rounds,
        "destinies": {row["team"]: destiny(site, row["team"]) for row in alive},
        "columns": columns,
        "groups": {"": alive} if site.regular_over else by_group(alive),
        "packed": picker.packed,
        "sample_script": SAMPLE_SCRIPT,
        "points": site.plain_points,
        "has_draws": any("draw" in each.chances for each in picker.choices),
        "longest_pick": LONGEST_PICK,
        "longest_run": LONGEST_RUN,
    }
    return Page(
        path="what-if.html",
        template="what_if.html",
        title="What if?",
        headline="Pick the winners, and see what changes",
        description=f"Pick winners in {site.season_name}, and watch every team’s chances change.",
        data=("scenarios",),
        figures=_biggest_gains(values["overview"]),
        values=values,
    )


def team_scenarios(site: SiteContent, team: str) -> Values | None:
    """For a team's own page: each scenario's effect on each outcome that is in doubt for it."""
    if site.picker is None:
        return None
    own, chances = site.picker.scenarios.get(team, {}), site.chances[team]
    in_doubt = _open_outcomes(site, team)
    columns = site.foremost(in_doubt, _MOST_COLUMNS, lambda name: chances[name].weight)
    if not own or not columns:
        return None
    rows = [
        {
            "heading": _heading(site, name),
            "chance": _how_likely(scenario.chance),
            "address": site.picker.address(scenario, site.slugs[team]),
            "cells": [_cell(site, scenario, outcome) for outcome in columns],
        }
        for name, scenario in own.items()
    ]
    return {"columns": columns, "rows": rows, "error": _largest_error(rows)}


def _heading(site: SiteContent, scenario: str) -> str:
    """Before a split, a team's later opponents are not known, so its run stops short."""
    if site.has_phase_to_come and scenario.endswith(" out"):
        return _HEADINGS[scenario].replace("out", "all in this phase")
    return _HEADINGS[scenario]


def _open_outcomes(site: SiteContent, team: str) -> set[str]:
    return {name for name, each in site.chances[team].items() if not each.proved}


def _overview(site: SiteContent) -> Values:
    """A row for each team, on the outcome that is most in doubt for it."""
    assert site.picker
    by_team = site.picker.scenarios
    names = [name for name in SCENARIOS if any(name in own for own in by_team.values())]
    rows = []
    for team, chances in site.chances.items():
        own = by_team.get(team)
        stake = site.stakes[team] or max(chances.values(), key=lambda each: each.weight)
        if own is None or stake.proved:
            continue
        outcome = stake.outcome.name
        cells = [_cell(site, own[name], outcome) if name in own else None for name in names]
        rows.append({"team": team, "stake": stake, "cells": cells})
    headings = [_heading(site, name) for name in names]
    return {"overview": rows, "headings": headings, "error": _largest_error(rows)}


def _cell(site: SiteContent, scenario: Scenario, outcome: str) -> ScenarioCell:
    assert site.picker
    p = scenario.chances[outcome]
    text = site.chance_given(scenario.team, outcome, site.picker.picks(scenario), p)
    return ScenarioCell(p, text, 200 * math.sqrt(p * (1 - p) / scenario.runs))


def _largest_error(rows: list[Values]) -> int:
    errors = [cell.error for row in rows for cell in row["cells"] if cell]
    return max(round(max(errors, default=0)), 1)


def _how_likely(p: float) -> str:
    if p >= 0.01:
        return chance(p)
    return f"1 in {float(f'{1 / p:.2g}'):,.0f}" if p >= 1e-6 else "Under 1 in a million"


def _biggest_gains(overview: list[Values]) -> list[Figure]:
    """The teams that would gain most by winning their next match."""
    gains = []
    for row in overview:
        team, stake, won = row["team"], row["stake"], row["cells"][0]
        if won and not stake.outcome.unwanted:
            figure = Figure(won.text, f"{team} with a win: {stake.outcome.label}", team)
            gains.append((won.p - stake.p, figure))
    return [figure for _, figure in sorted(gains, key=lambda gain: -gain[0])]
