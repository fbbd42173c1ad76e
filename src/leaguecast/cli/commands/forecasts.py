"""The commands that forecast single matches."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import leaguecast as lc
from leaguecast.cli.market_options import MarginOption, OddsOption, odds_cells, signed_percents
from leaguecast.cli.model_options import ModelOptions, comma_separated
from leaguecast.cli.output import Format, FormatOption, require_one_table, show, table_option
from leaguecast.cli.source import Source
from leaguecast.errors import LeaguecastError

if TYPE_CHECKING:
    import polars as pl

_MARKET_HELP = (
    "result, full-time-result, head-to-head, draw-no-bet, double-chance, handicap, total, "
    "team-total, both-teams-to-score, correct-score or margin. By default, all."
)


@dataclass
class FixtureOptions:
    home: Annotated[str | None, "The home side of one match."] = None
    away: Annotated[str | None, "Its away side."] = None
    venue: Annotated[str | None, "Its ground, if not the host's own."] = None
    neutral: Annotated[bool, "Neither side hosts."] = False
    date: Annotated[
        str | None,
        typer.Option(metavar="YYYY-MM-DD", help="Its date; or, alone, that day's fixtures."),
    ] = None
    all: Annotated[bool, "Every fixture left."] = False


def predict(
    model_options: ModelOptions,
    fixture_options: FixtureOptions,
    line: Annotated[float | None, "The chance that the home side wins with this added."] = None,
    total: Annotated[float | None, "The chance of a higher total."] = None,
    scorelines: Annotated[
        int | None, table_option("--scorelines", "List the N likeliest scores.", metavar="N", min=1)
    ] = None,
    distribution: Annotated[
        Literal["scores", "margins", "totals"] | None,
        table_option("--distribution", "List the chance of every value."),
    ] = None,
    blend: Annotated[bool, "Tip by a blend of the model and the file's odds."] = False,
    form: FormatOption = Format.table,
) -> None:
    """Predict the next round, every fixture, or any match that you name."""
    from leaguecast.models.team_news import news_notes

    listing = distribution or scorelines
    require_one_table(scorelines=scorelines, distribution=distribution in ("margins", "totals"))
    if listing and (line is not None or total is not None):
        raise LeaguecastError("--line and --total are for the table of tips, not a list of scores.")
    model, matches = model_options.make(), model_options.source.load()
    fitted = model.blended(model.blends and not blend).fit(matches)  # never twice over
    forecast = fitted.forecast(**asdict(fixture_options))
    title = f"{matches.league.name}: {fitted.record_label} forecasts"
    notes: list[str] = []
    if blend:
        if listing or line is not None or total is not None:
            raise LeaguecastError("The blend is of results alone. It has no lines or scores.")
        odds_from, notes = _bookmakers_odds(model_options.source, forecast)
        frame = lc.blend(fitted, forecast, odds_from=odds_from)
        title = f"{matches.league.name}: a blend of {fitted.model.name} and the market"
    elif scorelines or distribution == "scores":
        frame = forecast.scorelines(scorelines)
    elif distribution:
        frame = forecast.margins() if distribution == "margins" else forecast.totals()
    else:
        frame = forecast.table(line, total)
    notes += news_notes(fitted.team_news(forecast.fixtures), fitted.matches)
    hidden = {"season", "round", "venue", "margin_sd", "score"}
    if "p_overtime" in frame.columns:
        hidden.add("p_golden_point")
    view = frame.select(name for name in frame.columns if name not in hidden)
    show(frame, form, title=title, notes=notes, view=view, percents=["probability"])


def prices(
    model_options: ModelOptions,
    fixture_options: FixtureOptions,
    market: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_MARKET_HELP)] = None,
    line: Annotated[list[float] | None, "A handicap to add to the home side's score."] = None,
    total: Annotated[list[float] | None, "A line for the total."] = None,
    team_total: Annotated[list[float] | None, "A line for each side's own score."] = None,
    band: Annotated[int | None, "The width of the margin's bands."] = None,
    odds: OddsOption = "decimal",
    margin: MarginOption = "power",
    form: FormatOption = Format.table,
) -> None:
    """Give fair odds for every market, beside any bookmakers' prices in the file."""
    import polars as pl

    matches = model_options.source.load()
    fitted = model_options.make().blended(False).fit(matches)
    forecast = fitted.forecast(**asdict(fixture_options))
    odds_from, notes = _bookmakers_odds(model_options.source, forecast)
    frame = lc.prices(
        forecast,
        comma_separated(market),
        line=line or (),
        total=total or (),
        team_total=team_total or (),
        band=band,
        odds_format=odds,
        margin=margin,
        odds_from=odds_from,
    )
    title = f"{matches.league.name}: {fitted.model.name} prices"
    notes.append(_overtime_note(frame))
    if "head_to_head" in frame["market"]:
        notes.append("A drawn head to head is a dead heat, which is paid at half the odds.")
    shown = frame
    if len(forecast.fixtures) > 1 and not market and not form.is_data:
        asked = {"result": True, "handicap": line, "total": total, "margin": band}
        asked |= {"home_total": team_total, "away_total": team_total}
        is_asked = pl.col("market").is_in([name for name, given in asked.items() if given])
        if "odds" in frame:
            is_asked |= pl.col("odds").is_not_null()
        shown = frame.filter(is_asked)
        notes.append("For other markets, give --market, name one match, or use --format csv.")
    right = ["line", "fair_odds", "odds", "edge"]
    view = None if form.is_data else _view(shown, odds)
    show(frame, form, title=title, notes=notes, view=view, percents=right)


def _bookmakers_odds(
    source: Source, forecast: "lc.Forecast"
) -> tuple["lc.Matches | None", list[str]]:
    """The matches with the odds that a cut-off hid from the model, if it hid any; and a note."""
    from leaguecast.odds.offers import has_prices, prices_for

    if forecast.known.as_of is None or "home_odds" not in forecast.known.frame:
        return None, []
    files, keywords = source.reading()
    uncut = lc.read_matches(files, **keywords)
    if not has_prices(prices_for(forecast.fixtures.frame, uncut.frame)):
        return None, []
    return uncut, ["The bookmakers' odds are the file's latest, and may be from after the cut-off."]


def _overtime_note(frame: "pl.DataFrame") -> str:
    counted = frame.filter("overtime")["market"].unique(maintain_order=True)
    if counted.is_empty():
        return "Every market is settled at full time, without overtime or extra time."
    names = ", ".join(counted).replace("_", " ")
    return f"Overtime counts in: {names}. Any other market is settled at full time."


def _line_text(market: str, line: float | None) -> str | None:
    if line is None:
        return None
    return f"{line:+g}" if market == "handicap" and line else f"{line:g}"


def _view(frame: "pl.DataFrame", odds_format: str) -> "pl.DataFrame":
    """With each match named once, and blanks for the pushes that cannot happen."""
    import polars as pl

    opens_match = pl.struct("date", "home", "away").is_first_distinct()
    lines = [_line_text(market, line) for market, line in frame.select("market", "line").rows()]
    view = frame.drop("overtime").with_columns(
        pl.when(opens_match).then(pl.col("date", "home", "away")).name.keep(),
        pl.col("market").str.replace_all("_", " "),
        pl.when(pl.col("p_push") > 0).then("p_push").name.keep(),
        pl.Series("line", lines, pl.String),
        *(odds_cells(frame[name], odds_format) for name in ("fair_odds", "odds") if name in frame),
    )
    if "edge" in frame:
        view = view.with_columns(signed_percents(frame["edge"]))
    return view.drop(column.name for column in view if column.is_null().all())
