from typing import Annotated, Literal

import typer

from leaguecast.cli.choice import Choice
from leaguecast.cli.output import Format, FormatOption, show
from leaguecast.cli.running import OutcomeOption, Running
from leaguecast.cli.source import Source


def needed(
    source: Source,
    choice: Choice,
    running: Running,
    outcome: OutcomeOption = None,
    team: Annotated[str | None, typer.Option(help="One team, not the league as a whole.")] = None,
    by: Annotated[
        Literal["wins", "points"] | None, typer.Option(help="By default, the sport's own tally.")
    ] = None,
    cut_off: Annotated[
        bool, typer.Option("--cut-off", help="The distribution of the cut-off.")
    ] = False,
    form: FormatOption = Format.table,
) -> None:
    """How many wins or points it takes: the chance of an outcome for each final tally."""
    season = running.simulate(source, choice, focus=outcome or True, proofs=False)
    label = season.labels[season.competition.outcome(outcome)]
    frame = season.cut_off(by=by) if cut_off else season.needed(by=by, team=team)
    title = f"{season.title}\n{'Cut-off for' if cut_off else 'Chance of'}: {label}"
    digits = {"wins": 0, "points": 1, "error": 4}
    view = frame if team or cut_off else season.needed_overall(by=by)
    show(frame, form, title=title, view=view, percents=["share", "probability"], digits=digits)
