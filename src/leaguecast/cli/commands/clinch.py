from typing import TYPE_CHECKING, Annotated

from leaguecast.cli.output import Format, FormatOption, show, table_option
from leaguecast.cli.source import Source

if TYPE_CHECKING:
    import polars as pl

    from leaguecast.competition.proofs.ways import Ways
    from leaguecast.competition.season import Competition

_KEY = (
    "A number is the fewest further {} that are enough, whatever else happens. "
    "Winning every match is enough for a team in its 'own hands', and not if it 'needs help'."
)


def clinch(
    source: Source,
    season: Annotated[str | None, "A season other than the current."] = None,
    team: Annotated[str | None, "One team, and all of its ways."] = None,
    outcome: Annotated[str | None, "One outcome, such as top_four."] = None,
    what_if: Annotated[
        list[str] | None, "Suppose 'A beat B', 'A draw with B' or 'A win out'."
    ] = None,
    magic: Annotated[
        bool, table_option("--magic", "Who controls their own destiny, and the magic numbers.")
    ] = False,
    form: FormatOption = Format.table,
) -> None:
    """List the ways in which the coming round can settle each outcome, for or against."""
    from leaguecast.competition.proofs.wording import Wording
    from leaguecast.simulation.clinch import clinching_given, targets_frame

    clinching = clinching_given(source.load(), season, None, what_if or ())
    competition, record = clinching.season, clinching.season.record
    teams = [record.teams[record.find(team)]] if team else record.teams
    outcomes = [competition.outcomes.find(outcome)] if outcome else competition.outcomes.names
    asked = {(name, each) for name in teams for each in outcomes}
    title = record.title + "".join(f", if {text}" for text in what_if or ())
    wording, ways = Wording(competition), [] if magic else clinching.ways(asked=asked)
    if form.is_data and not magic:
        show(wording.frame(ways), form, title=title, notes=wording.unfinished(ways))
        return
    targets = targets_frame(clinching.targets(asked))
    view = _magic_numbers(competition, targets)
    tally = record.matches.league.words.tally
    notes = [_KEY.format(tally), ""] if view else []
    for each in _told_once(competition, ways):
        notes.append(wording.sentence(each, len(each.ways) if team else 3))
    notes += wording.unfinished(ways)
    if not (ways or magic):
        notes.append("The coming round cannot settle anything that is still open.")
    show(targets, form, title=title, view=view, notes=notes)


def _told_once(competition: "Competition", listed: list["Ways"]) -> list["Ways"]:
    """To miss the finals is to miss each round of them, which needs no sentence of its own."""
    told, kept = set(), []
    for ways in listed:
        key = ways.team, ways.verdict, ways.ways
        is_news = key not in told or competition.outcomes.definitions[ways.outcome].places
        if ways.ways and is_news:
            kept.append(ways)
        told.add(key)
    return kept


def _magic_numbers(competition: "Competition", targets: "pl.DataFrame") -> dict[str, list[str]]:
    """A row for each team, in the table's order, and a column for each outcome."""
    from leaguecast.competition.table.ladder import ladder

    outcomes, cells = competition.outcomes, dict[str, dict[str, str]]()
    for team, outcome, _, own_destiny, number in targets.rows():
        words = {True: "own hands", False: "needs help", None: "?"}[own_destiny]
        cells.setdefault(team, {})[outcome] = words if number is None else f"{number:g}"
    teams = [team for team in ladder(competition.record)["team"] if team in cells]
    columns = {"team": teams} if teams else {}
    for name in outcomes.names:
        if name in targets["outcome"]:
            heading = "avoid " * outcomes.is_unwanted(name) + outcomes.label(name)
            columns[heading] = [cells[team].get(name, "") for team in teams]
    return columns
