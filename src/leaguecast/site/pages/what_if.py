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
    columns = open_outcomes(site)
    alive = [
        row
        for team, row in site.standings.items()
        if not site.regular_over or any(_is_open(site, team, name) for name in columns)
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


def open_outcomes(site: SiteContent) -> list[str]:
    """The outcomes that are still in doubt for some team; of too many, the leading ones."""
    names = [name for name in site.outcomes if any(_is_open(site, t, name) for t in site.teams)]
    kept = sorted(names, key=lambda name: name not in site.leading_outcomes)[:_MOST_COLUMNS]
    return [name for name in names if name in kept]


def team_scenarios(site: SiteContent, team: str) -> Values | None:
    """For a team's own page: each scenario's effect on each outcome that is in doubt for it."""
    if site.picker is None:
        return None
    own = site.picker.scenarios.get(team, {})
    names = [name for name in site.outcomes if _is_open(site, team, name)]
    kept = sorted(names, key=lambda name: -site.chances[team][name].weight)[:_MOST_COLUMNS]
    columns = [name for name in names if name in kept]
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


def _is_open(site: SiteContent, team: str, outcome: str) -> bool:
    return not site.chances[team][outcome].proved


def _overview(site: SiteContent) -> Values:
    """A row for each team, on the outcome that is most in doubt for it."""
    assert site.picker
    by_team = site.picker.scenarios
    names = [name for name in SCENARIOS if any(name in own for own in by_team.values())]
    rows = []
    for team in site.standings:
        own = by_team.get(team)
        if own is None:
            continue
        stake = site.stakes[team] or max(site.chances[team].values(), key=lambda c: c.weight)
        if stake.proved:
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
    rows = [
        row
        for row in overview
        if row["cells"] and row["cells"][0] and not row["stake"].outcome.unwanted
    ]
    rows.sort(key=lambda row: row["stake"].p - row["cells"][0].p)
    figures = []
    for row in rows:
        label = f"{row['team']} with a win: {row['stake'].outcome.label}"
        figures.append(Figure(row["cells"][0].text, label, row["team"]))
    return figures
