"""The commands that show a season as it stands, and play it out."""

from typing import Annotated, Literal

import leaguecast as lc
from leaguecast.cli.market_options import OddsName
from leaguecast.cli.model_options import ModelOptions, OutcomeOption, SimulationOptions
from leaguecast.cli.output import Format, FormatOption, require_one_table, show, table_option
from leaguecast.cli.season_tables import show_outcomes, show_outrights, show_positions
from leaguecast.cli.source import Source
from leaguecast.errors import LeaguecastError

_HEADINGS = {"played": "P", "wins": "W", "draws": "D", "losses": "L", "byes": "B"}
_HEADINGS |= {"points_for": "for", "points_against": "against", "difference": "diff"}
_HEADINGS |= {"position": "#", "percentage": "%", "points_per_game": "per game"}
_HEADINGS |= {"overtime_losses": "OTL"}
_HEADINGS |= {"division_position": "div #", "conference_position": "conf #"}


def table(
    source: Source,
    season: Annotated[str | None, "A season other than the current."] = None,
    clinched: Annotated[bool, "Mark what each team is proved to have won or lost."] = False,
    form: FormatOption = Format.table,
) -> None:
    """Show the table under the league's own rules, and which rule split each tie."""
    from leaguecast.competition.table.ladder import ladder, season_record
    from leaguecast.matches.decisions import decided

    record = season_record(source.load(), season, None)
    frame = ladder(record)
    if clinched:
        from leaguecast.competition.proofs.clinching import Clinching, verdicts
        from leaguecast.competition.season import Competition

        proved = Clinching(Competition(record)).proved()
        frame = frame.join(verdicts(proved), on="team", maintain_order="left")
    uses_ratio = any(str(criterion) == "percentage" for criterion in record.rules.order[:2])
    view = frame.drop("difference" if uses_ratio else "percentage").rename(_HEADINGS, strict=False)
    if record.rules.golden_point == 1 and not view["D"].sum():
        view = view.drop("D")
    if "withdrawn" in view.columns:
        marked = view["team"].zip_with(~view["withdrawn"], view["team"] + " (withdrawn)")
        view = view.with_columns(marked).drop("withdrawn")
    notes = [ruling.describe() for ruling in record.rulings]
    notes += filter(None, [decided(record.matches, record.season)])
    if "lot" in frame["split_by"]:
        notes.append(_lot_note(record.rules.lot_stands_for))
    show(frame, form, title=record.title, notes=notes, view=view, digits={"per game": 3})


def _lot_note(missing_rule: str | None) -> str:
    if not missing_rule:
        return "Teams that only a lot could split are listed alphabetically."
    return (
        f"The next tie-breaker is {missing_rule}, which match files lack, so a lot stands in and "
        "those teams are listed alphabetically. An adjustment with lot = 1 records the real order."
    )


def simulate(
    simulation: SimulationOptions,
    positions: Annotated[
        bool, table_option("--positions", "The chance of each finishing position.")
    ] = False,
    pairings: Annotated[
        bool, table_option("--pairings", "The likeliest pairings in the finals.")
    ] = False,
    errors: Annotated[bool, "Show each chance's Monte Carlo error."] = False,
    odds: Annotated[OddsName | None, "Give the outcomes as fair odds."] = None,
    form: FormatOption = Format.table,
) -> None:
    """Play out the season, finals and all, and give each team's chances."""
    require_one_table(positions=positions, pairings=pairings, odds=odds)
    require_one_table(odds=odds, errors=errors)
    season = simulation.simulate(proofs=not (positions or pairings))
    if positions:
        show_positions(season, form)
    elif odds:
        show_outrights(season, form, odds)
    elif pairings:
        if season.pairings.is_empty():
            raise LeaguecastError("This season has no knockout stage, so it has no pairings.")
        view = season.pairings.group_by("tie", maintain_order=True).head(5)
        view = view.drop("round", *([] if errors else ["error"]))
        percents, digits = ["probability"], {"error": 4}
        show(season.pairings, form, title=season.title, view=view, percents=percents, digits=digits)
    else:
        show_outcomes(season, form, errors=errors)


def matters(
    simulation: SimulationOptions,
    outcome: OutcomeOption = None,
    team: Annotated[str | None, "Whom this team's fans should cheer for."] = None,
    swings: Annotated[
        bool, table_option("--swings", "Every team's chance after every result.")
    ] = False,
    all: Annotated[bool, "Every match left, not just the next round."] = False,
    form: FormatOption = Format.table,
) -> None:
    """Rank the coming matches by how much they matter, or say whom to cheer for."""
    watch = "all" if all else "round"
    season = simulation.simulate(focus=outcome or True, watch=watch, proofs=False)
    if not season.watched:
        raise LeaguecastError(f"{season.competition.record.title} has no match left to play.")
    label = season.labels[season.competition.outcome(outcome)]
    if team or swings:
        frame = season.guide(team) if team else season.swings()
        view = frame.drop("expected_change", "swing", *(["team"] if team else []))
        note = "Where nobody is named, the difference is within Monte Carlo noise."
    else:
        frame = view = season.importance()
        note = "Importance is the expected change in the teams' chances, added up."
    title = f"{season.title}\nChance of: {label}"
    percents = ["chance", "if_home", "if_draw", "if_away", "importance", "swing"]
    show(frame, form, title=title, notes=[note], view=view, percents=percents, digits={"error": 4})


def needed(
    simulation: SimulationOptions,
    outcome: OutcomeOption = None,
    team: Annotated[str | None, "One team, not the league as a whole."] = None,
    by: Annotated[Literal["wins", "points"] | None, "By default, the sport's own tally."] = None,
    cut_off: Annotated[bool, table_option("--cut-off", "The distribution of the cut-off.")] = False,
    form: FormatOption = Format.table,
) -> None:
    """How many wins or points it takes: the chance of an outcome for each final tally."""
    season = simulation.simulate(focus=outcome or True, proofs=False)
    label = season.labels[season.competition.outcome(outcome)]
    frame = season.cut_off(by=by) if cut_off else season.needed(by=by, team=team)
    title = f"{season.title}\n{'Cut-off for' if cut_off else 'Chance of'}: {label}"
    if phase := season.tally_phase():
        title += f", by the tally at the end of the {phase}"
    digits = {"wins": 0, "points": 1, "error": 4}
    view = frame if team or cut_off else season.needed_overall(by=by)
    show(frame, form, title=title, view=view, percents=["share", "probability"], digits=digits)


def schedule(model_options: ModelOptions, form: FormatOption = Format.table) -> None:
    """Strength of schedule: what an average side would expect from each team's draw."""
    fitted = model_options.fit()
    title = f"{fitted.matches.league.name}: what an average side would expect a match"
    show(lc.schedule_strength(fitted), form, title=title, notes=["The hardest run home is first."])
