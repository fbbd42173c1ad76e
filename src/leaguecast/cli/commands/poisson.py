from typing import Annotated

import typer

from leaguecast.cli.output import Format, FormatOption, show
from leaguecast.cli.source import Source


def poisson(
    source: Source,
    column: Annotated[
        str | None,
        typer.Option(help="A count, such as tries or home_goals. By default tries, or the score."),
    ] = None,
    first: Annotated[
        int | None, typer.Option("--from", metavar="YEAR", help="The first season.")
    ] = None,
    last: Annotated[
        int | None, typer.Option("--to", metavar="YEAR", help="The last season.")
    ] = None,
    finals: Annotated[bool, typer.Option(help="Count finals.")] = True,
    form: FormatOption = Format.table,
) -> None:
    """Compare how often each count of tries, goals or anything else occurs with a Poisson's."""
    from leaguecast.evaluation.poisson_check import poisson_check

    matches = source.load()
    check = poisson_check(matches, column, first=first, last=last, finals=finals)
    title = f"{matches.league.name}: {check.column} against Poisson"
    notes = [f"{name.replace('_', ' ')}: {value:.6g}" for name, value in check.statistics.items()]
    show(check.counts, form, title=title, notes=notes, percents=["observed", "poisson"])
