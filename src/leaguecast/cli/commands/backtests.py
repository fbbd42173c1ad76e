"""The commands that score forecasts on past seasons, and tune a model to them."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import leaguecast as lc
from leaguecast.cli.market_options import MarginOption, signed_percents
from leaguecast.cli.model_options import (
    MODEL_HELP,
    ClusterOption,
    ColdOption,
    ModelOptions,
    ParamsOption,
    SeedOption,
    SetOption,
    WorkersOption,
    assignments,
    comma_separated,
)
from leaguecast.cli.output import Format, FormatOption, require_one_table, show, table_option, tell
from leaguecast.cli.source import SeasonRange, Source
from leaguecast.cli.status import progress
from leaguecast.errors import LeaguecastError

if TYPE_CHECKING:
    import polars as pl

_DIGITS = {  # the decimal places at which each column is shown
    **dict.fromkeys(["margin_error", "points_error"], 2),
    **dict.fromkeys(["title_log_loss", "forecast", "observed", "coverage", "low", "high"], 3),
    **dict.fromkeys(["log_loss", "margin_log_loss", "brier", "finals_brier"], 4),
    **dict.fromkeys(["rps", "position_rps", "bits"], 4),
    **dict.fromkeys(["difference", "standard_error"], 5),
}
Table = Literal[
    "summary",
    "by-season",
    "per-match",
    "differences",
    "beside-market",
    "calibration",
    "decided-calibration",
    "coverage",
]
SeasonsTable = Literal[
    "summary", "by-season", "by-outcome", "differences", "calibration", "odds", "teams"
]
_SHARES = ("return", "low", "high", "expected", "closing_value", "edge")


@dataclass
class ScoringOptions:
    stage: Annotated[str | None, "Score only this stage, such as regular or finals."] = None
    draws: Annotated[
        Literal["right", "wrong", "half", "skip"] | None,
        "What a draw does to a tip. By default right, or wrong where draws are common.",
    ] = None
    withhold_odds: Annotated[bool, "Hide the bookmakers' odds from the models."] = False


@dataclass
class ComparedModels:
    source: Source
    model: Annotated[list[str] | None, f"{MODEL_HELP} Repeat to compare."] = None
    settings: SetOption = None
    params: ParamsOption = None

    def make(self) -> dict[str, "lc.Model"]:
        from leaguecast.evaluation.selection import make_models

        names = self.model or [""]  # with no name, the workspace's model or the default
        models = [ModelOptions(self.source, name or None).make(shifted=False) for name in names]
        return make_models(models, self.params, assignments(self.settings))


def backtest(
    compared: ComparedModels,
    season_range: SeasonRange,
    scoring: ScoringOptions,
    against: Annotated[list[Path] | None, "Also score this file, on the matches in common."] = None,
    table: Annotated[Table | None, table_option("--show", "One table to write.")] = None,
    per_match: Annotated[bool, table_option("--per-match", "Every forecast.")] = False,
    by_season: Annotated[bool, table_option("--by-season", "Each season's scores.")] = False,
    margin: MarginOption = "power",
    only_with_odds: Annotated[bool, "Score only the matches that have odds."] = False,
    blend: Annotated[bool, "Also score a blend of the first model and the market."] = False,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help="Also score without sheets, shots, odds or futures."),
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Score models on past matches, each forecast from earlier days alone."""
    require_one_table(show=table, per_match=per_match, by_season=by_season)
    table = "per-match" if per_match else "by-season" if by_season else table
    models, matches = compared.make(), compared.source.load()
    result = lc.backtest(
        matches,
        models,
        season_range.seasons(),
        against=against,
        margin=margin,
        only_with_odds=only_with_odds,
        blend=blend,
        without=comma_separated(without),
        progress=progress("Backtesting"),
        **asdict(scoring),
    )
    if not table and form is Format.table:
        _report(result)
    else:
        name = (table or "summary").replace("-", "_")
        _show(getattr(result, name), form, result.title, result.notes)


def _show(frame: "pl.DataFrame", form: Format, title: str, notes: tuple[str, ...] = ()) -> None:
    hidden = ["round", "stage", "venue", "margin_sd", "actual_margin", "correct"]
    if "date" in frame.columns:
        hidden += ["season", "tips", "margin_error", "brier", "rps", "bits"]
        hidden += [name for name in frame.columns if name.startswith("market_")]
    view = frame.drop(hidden, strict=False)
    percents = ["tips", "bin", "level"]
    show(frame, form, title=title, notes=notes, view=view, percents=percents, digits=_DIGITS)


def _report(result: "lc.Backtest") -> None:
    """Seasons, the whole, and the first model's lead over each of the others."""
    summary, seasons, title = result.summary, result.by_season, result.title
    if seasons["season"].n_unique() > 1:
        _show(seasons.remove(model="base rates"), Format.table, title)
        title = "\nAll seasons"
    complete = summary.filter(matches=len(result.matches))
    _show(complete, Format.table, title)
    if len(complete) < len(summary):
        _show(result.beside_market, Format.table, "\nMatches with odds")
    _show_leads(result)


def _show_leads(result: "lc.Backtest") -> None:
    first = result.summary["model"][0]
    gaps: dict[str, dict[str, str]] = {}
    for _, versus, measure, _, gap, error in result.differences.filter(model=first).rows():
        if measure in ("brier", "bits"):
            continue
        style = ".1%" if measure == "tips" else f".{_DIGITS[measure]}f"
        spread = "" if error is None else f" ± {error:{style}}"
        gaps.setdefault(versus, {"versus": versus})[measure] = f"{gap:+z{style}}{spread}"
    heading = f"\n{first} less each of the others, with the paired standard error"
    show(list(gaps.values()), Format.table, title=heading, notes=result.notes)


def backtest_seasons(
    compared: ComparedModels,
    season_range: SeasonRange,
    table: Annotated[SeasonsTable | None, table_option("--show", "One table to write.")] = None,
    played: Annotated[
        list[float] | None, "Start with this share played. By default 0, 0.25, 0.5 and 0.75."
    ] = None,
    cold: ColdOption = False,
    versus_cold: Annotated[bool, "Score each model both as usual and cold."] = False,
    runs: Annotated[int, "How many times to play each season."] = 10_000,
    seed: SeedOption = 0,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
    form: FormatOption = Format.table,
) -> None:
    """Simulate past seasons again from each quarter, and score their odds."""
    from leaguecast.evaluation import seasons
    from leaguecast.simulation.workers import connect

    if cold and versus_cold:
        raise LeaguecastError("Give --cold or --versus-cold, not both.")
    models, matches = compared.make(), compared.source.load()
    with connect(cluster) as executor:
        result = seasons.backtest_seasons(
            matches,
            models,
            season_range.seasons(),
            played=played or seasons.QUARTERS,
            cold="both" if versus_cold else cold,
            runs=runs,
            seed=seed,
            workers=workers,
            executor=executor,
            progress=progress("Backtesting seasons"),
        )
    labels = result.teams["season"].unique(maintain_order=True)
    scope = " to ".join(dict.fromkeys([labels[0], labels[-1]]))
    tables = [(f"{matches.league.name} {scope}: {runs:,} runs a forecast", table or "summary")]
    if table is None and form is Format.table and result.differences.height:
        tables.append(("\nDifferences over all starting points", "differences"))
    for title, name in tables:
        frame = getattr(result, name.replace("-", "_"))
        blank = [column.name for column in frame if len(column) and column.is_null().all()]
        view = frame.drop(blank)
        notes = result.notes if name == tables[-1][1] else ()
        percents = ["probability", "points_coverage", "bin"]
        show(frame, form, title=title, notes=notes, view=view, percents=percents, digits=_DIGITS)


def backtest_bets(
    source: Source,
    season_range: SeasonRange,
    model: Annotated[str | None, MODEL_HELP] = None,
    settings: SetOption = None,
    params: ParamsOption = None,
    market: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="result, handicap or total. By default, all with odds."),
    ] = None,
    min_edge: Annotated[float, "Bet only on an edge above this, as in 0.05 for 5%."] = 0.0,
    kelly: Annotated[
        float | None,
        typer.Option(metavar="FRACTION", help="Stake this share of Kelly, not 1 on every bet."),
    ] = None,
    closing: Annotated[bool, "Bet at the latest prices, not the early ones."] = False,
    margin: MarginOption = "power",
    table: Annotated[
        Literal["summary", "by-season", "bets"], table_option("--show", "The table to write.")
    ] = "summary",
    chart: Annotated[Path | None, "Save a chart of the profit: .png or .svg."] = None,
    form: FormatOption = Format.table,
) -> None:
    """Back a model's edges at past bookmakers' prices, and say if the result is within luck."""
    record = lc.backtest_bets(
        source.load(),
        ModelOptions(source, model, settings, params).make(shifted=False),
        season_range.seasons(),
        markets=comma_separated(market),
        min_edge=min_edge,
        kelly=kelly,
        closing=closing,
        margin=margin,
    )
    if chart:
        lc.charts.bets(record).save(chart)
        tell(f"Wrote {chart}")
    frame = getattr(record, table.replace("-", "_"))
    shares = [signed_percents(frame[name]) for name in _SHARES if name in frame]
    view = frame.drop("placed", "p_push", strict=False).with_columns(shares)
    notes = [record.verdict, *record.notes]
    digits = {"line": 2, "odds": 2, "stake": 2, "profit": 2, "staked": 2, "worst_drawdown": 2}
    show(frame, form, title=record.title, notes=notes, view=view, percents=_SHARES, digits=digits)


def tune(
    source: Source,
    season_range: SeasonRange,
    scoring: ScoringOptions,
    model: Annotated[str | None, MODEL_HELP] = None,
    settings: SetOption = None,
    params: ParamsOption = None,
    objective: Annotated[
        str, "log-loss, margin-error, margin-log-loss, rps, brier or tips."
    ] = "log-loss",
    max_error: Annotated[
        float | None,
        typer.Option(
            min=0, help="The margin error that tips must stay under. By default, today's."
        ),
    ] = None,
    out: Annotated[Path | None, "Save the values here, for --params."] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME,...", help="Fit just these parameters.")
    ] = None,
    hold: Annotated[
        list[str] | None, typer.Option(metavar="NAME,...", help="Leave these as they are.")
    ] = None,
    trials: Annotated[int | None, typer.Option(min=1, help="The most trials to run.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the random search of tips.")] = 0,
    scores: Annotated[
        bool, table_option("--scores", "Write the scores as CSV or JSON, not the values.")
    ] = False,
    form: FormatOption = Format.table,
) -> None:
    """Fit a model's parameters to past seasons, and check them on later ones."""
    from leaguecast.evaluation.tuning import existing_tables

    if out:
        existing_tables(out)
    start = ModelOptions(source, model, settings, params).make(shifted=False)
    matches = source.load()
    result = lc.tune(
        matches,
        start,
        season_range.seasons(),
        objective=objective,
        max_error=max_error,
        only=comma_separated(only),
        hold=comma_separated(hold),
        trials=trials,
        seed=seed,
        progress=progress("Tuning"),
        **asdict(scoring),
    )
    notes = list(result.notes)
    if out:
        result.write(out)
        notes.append(f"Saved. Use these values with --model {model or start.name} --params {out}")
    title = f"{matches.league.name}: {start.name} by {result.objective}, {result.trials:,} trials"
    if form is Format.table:
        values = [
            {key: _value_text(row[key]) for key in row} for row in result.parameters.to_dicts()
        ]
        show(values, form, title=title)
        view = result.scores.drop("correct", "total_bits")
        show(view, form, title="\nScores", notes=notes, percents=["tips"], digits=_DIGITS)
        return
    for (seasons,), rows in result.scores.group_by("seasons", maintain_order=True):
        before, after = rows[result.objective.replace("-", "_")]
        title += f"\n{seasons}: {before:.4f} before, {after:.4f} after"
    show(result.scores if scores else result.parameters, form, title=title, notes=notes)


def _value_text(value: str | float | None) -> str:
    if isinstance(value, str):
        return value
    return "learnt" if value is None else f"{value:.4g}"
