"""The commands that rate the teams, and describe their scores."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

import leaguecast as lc
from leaguecast.cli.market_options import formatted
from leaguecast.cli.model_options import ModelOptions
from leaguecast.cli.output import Format, FormatOption, require_one_table, show, table_option
from leaguecast.cli.source import SeasonRange, Source
from leaguecast.errors import LeaguecastError, suggest


def ratings(
    model_options: ModelOptions,
    history: Annotated[bool, table_option("--history", "Ratings after every match.")] = False,
    season: Annotated[str | None, "Ratings at the end of this season, or as it stands."] = None,
    detail: Annotated[
        str | None, table_option("--detail", "One of the model's further tables.", metavar="NAME")
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Rate the teams: now, on any date, or through history."""
    from leaguecast.competition.new_season import with_season, with_season_on

    require_one_table(history=history, detail=detail)
    matches = model_options.source.load()
    if season:
        matches = with_season(matches, season).through(season)
    elif not history:
        matches = with_season_on(matches)
    fitted = model_options.make().fit(matches)
    label = matches.seasons[matches.find_season(season) if season else matches.coming_season]
    title = f"{matches.league.name} {label}: {fitted.model.name} ratings"
    if history:
        frame = fitted.history()
        show(frame.filter(season=label) if season else frame, form)
    elif detail == "players":
        players = fitted.players()
        if players.is_empty():
            raise LeaguecastError("Players are valued by kalman, from team sheets: give --lineups.")
        show(players, form, title=f"{title}: players", percents=["share"])
    elif detail:
        tables = fitted.details()
        if detail not in tables:
            hint = suggest(detail, tables) or " It has none."
            raise LeaguecastError(f"{fitted.model.name} has no table '{detail}'.{hint}")
        show(tables[detail], form, title=f"{title}: {detail}")
    else:
        notes = _figures(fitted.summary(), ".4g")
        since = f", from results to {matches.last_played}" if matches.last_played else ""
        show(fitted.ratings(), form, title=title + since, notes=notes)


def sogr(
    source: Source,
    season: Annotated[str | None, "By default, the latest with a result."] = None,
    half: Annotated[
        int | None, typer.Option(min=1, max=2, help="The first or second half of the games.")
    ] = None,
    first: Annotated[
        str | None,
        typer.Option("--from", metavar="SEASON", help="The first season, or a day in it."),
    ] = None,
    last: Annotated[
        str | None, typer.Option("--to", metavar="SEASON", help="The last season, or a day in it.")
    ] = None,
    finals: Annotated[bool, "Count finals."] = True,
    residuals: Annotated[bool, table_option("--residuals", "List each game's fit.")] = False,
    statistics: Annotated[
        bool, table_option("--statistics", "List the fit's statistics, unrounded.")
    ] = False,
    form: FormatOption = Format.table,
) -> None:
    """Rate the teams by least squares on any set of games: a season, a half or a date range."""
    require_one_table(residuals=residuals, statistics=statistics)
    matches = source.load()
    games = lc.sogr(matches, season, half=half, first=first, last=last, finals=finals)
    dates = games.residuals["date"]
    title = f"{matches.league.name}: Set of Games Ratings, {dates[0]} to {dates[-1]}"
    if statistics:
        names, values = list(games.statistics), list(map(float, games.statistics.values()))
        rows: dict[str, list[Any]] = {"statistic": names, "value": values}
        show(rows, form, title=title, digits={"value": 3})
    else:
        notes = _figures(games.statistics, "z.5g")
        show(games.residuals if residuals else games.ratings, form, title=title, notes=notes)


def poisson(
    source: Source,
    season_range: SeasonRange,
    count: Annotated[
        str | None, "A column, such as tries or home_goals. By default tries, or the score."
    ] = None,
    finals: Annotated[bool, "Count finals."] = True,
    form: FormatOption = Format.table,
) -> None:
    """Compare how often each count of tries, goals or anything else occurs with a Poisson's."""
    matches = source.load()
    first, last = season_range.first, season_range.last
    check = lc.poisson_check(matches, count, first=first, last=last, finals=finals)
    title = f"{matches.league.name}: {check.column} against Poisson"
    notes = _figures(check.statistics, ".6g")
    # A share that was counted may be exactly 0%, as a chance never is.
    view = check.counts.with_columns(formatted(check.counts["observed"], ".1%"))
    show(check.counts, form, title=title, notes=notes, view=view, percents=["observed", "poisson"])


def _figures(values: Mapping[str, float | str], style: str) -> list[str]:
    """A line for each, to go beneath a table."""
    return [
        f"{name.replace('_', ' ')}: {value if isinstance(value, str) else format(value, style)}"
        for name, value in values.items()
    ]
