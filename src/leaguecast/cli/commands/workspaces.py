"""The commands that publish a site, once or from a workspace, and read its tips back."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import leaguecast as lc
from leaguecast.base.text import counted
from leaguecast.cli.model_options import ColdOption, ModelOptions, RunsOption, SeedOption
from leaguecast.cli.output import Format, FormatOption, say, show, tell
from leaguecast.cli.season_tables import show_outcomes
from leaguecast.cli.status import progress
from leaguecast.errors import LeaguecastError, warn

if TYPE_CHECKING:
    import polars as pl


FolderArgument = Annotated[Path, typer.Argument(help="The workspace.")]


def demo(
    folder: Annotated[
        Path | None, typer.Argument(help="Where to put it. By default, leaguecast-demo.")
    ] = None,
    league: Annotated[
        str, "epl has real results; afl, nrl, qcup and mls have invented ones."
    ] = "epl",
    form: FormatOption = Format.table,
) -> None:
    """Forecast a season and build its site, offline, leaving a workspace to play in."""
    done = lc.demo(folder, league, progress=progress("Simulating"))
    _show_update(done, form)
    tell(
        f"\nTo play with it: cd {shlex.quote(str(done.workspace.folder))}, edit leaguecast.toml, "
        "and run\nleaguecast update, tips, ratings, predict or simulate."
    )


def update(
    folder: FolderArgument = Path(),
    as_of: Annotated[
        str | None,
        typer.Option(
            metavar="YYYY-MM-DD",
            help="Hide everything from this date on. A past date is labelled as made afterwards.",
        ),
    ] = None,
    backfill: Annotated[bool, "Fill in this season's earlier tips and odds."] = False,
    offline: Annotated[bool, "Download nothing."] = False,
    form: FormatOption = Format.table,
) -> None:
    """Download, rate, tip, simulate, record and rebuild a workspace's site."""
    advance = progress("Simulating")
    done = lc.update(folder, as_of=as_of, backfill=backfill, offline=offline, progress=advance)
    _show_update(done, form)


def site(
    model_options: ModelOptions,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write the site in.")],
    title: Annotated[str, "The site's name."] = "",
    notice: Annotated[str, "A line for the top of every page."] = "",
    credit: Annotated[list[str] | None, "A sentence for the foot of every page."] = None,
    runs: RunsOption = None,
    seed: SeedOption = 0,
    cold: ColdOption = False,
) -> None:
    """Write a forecast site once. To keep a record from week to week, use init and update."""
    from leaguecast.site.edition import season_to_play
    from leaguecast.workspace.update import publishers_words

    source, fitted = model_options.source, model_options.fit()
    usual = publishers_words(source.workspace) if source.workspace else lc.Edition()
    credits = (*usual.credits, *(credit or ()))
    edition = lc.Edition(title or usual.title, notice or usual.notice, credits)
    season, runs = None, source.runs(runs)
    try:
        coming = season_to_play(fitted.matches)
    except LeaguecastError as error:
        warn(f"The site has tips and ratings only. {error}")
        edition = replace(edition, unsimulated=str(error))
    else:
        focus, advance = coming.outcomes.names, progress("Simulating")
        season = lc.simulate(
            fitted, runs, seed, cold=cold, season=coming, focus=focus, progress=advance
        )
    lc.publish(out, lc.render_site(season or fitted, edition, earlier=out))
    tell(f"Wrote the site. Open {out / 'index.html'}")


def tips(
    folder: FolderArgument = Path(),
    round: Annotated[str | None, "An earlier round."] = None,
    season: Annotated[str | None, "A whole season, or --round's."] = None,
    all: Annotated[bool, "Every tip on record."] = False,
    as_of: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="Hide everything from this date on.")
    ] = None,
    competition: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which one, if the workspace has several.")
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Export the round's tips as a workspace recorded them, with their scores so far."""
    import polars as pl

    from leaguecast.evaluation.scores import summarise

    frame = lc.tips(
        folder, round=round, season=season, all=all, as_of=as_of, competition=competition
    )
    made = pl.when("backfilled").then(pl.lit("afterwards")).otherwise(pl.lit("beforehand"))
    worded = frame.with_columns(made=made)
    view = worded.select(
        *("date", "round", "home", "away", "winner", "probability"),
        by="winning_margin",
        deviation="margin_sd",
        result=pl.format("{}-{}", "home_score", "away_score"),
        made="made",
    )
    notes = [
        f"Made {row['made']}: {row['correct']:g} right of {row['matches']}."
        for row in summarise(worded.drop_nulls("tips"), ["made"]).iter_rows(named=True)
    ]
    if frame["model"].drop_nulls().str.contains("blend").any():
        view = view.with_columns(frame["model"])
    view = view.select(column for column in view if column.count())
    show(frame, form, view=view, notes=notes, percents=["probability"])


def _show_update(done: "lc.Update", form: Format) -> None:
    """The season's odds or, where there are none, the ratings; then what was recorded."""
    if not done.grades:
        _show_forecast(done, form)
    elif form is Format.table:
        for name, grade in done.grades.items():
            say(f"\n== {name} ==\n")
            _show_forecast(grade, form)
    else:
        show(_all_grades(done), form)
    if form is Format.table and (notice := done.workspace.settings.notice):
        say(f"\n{notice}")  # so that it travels with the table
    tell(f"\n{_what_was_recorded(done)}")
    tell(f"The site is at {(done.workspace.site / 'index.html').resolve().as_uri()}")


def _show_forecast(done: "lc.Update", form: Format) -> None:
    if done.season:
        show_outcomes(done.season, form)
    else:
        show(done.fitted.ratings(), form, title=f"{done.fitted.model.name} ratings")


def _all_grades(done: "lc.Update") -> "pl.DataFrame":
    """One frame, since a CSV or JSON file can hold only one."""
    import polars as pl

    frames = []
    for name, grade in done.grades.items():
        frame = grade.season.outcomes if grade.season else grade.fitted.ratings()
        frames.append(frame.select(pl.lit(name).alias("competition"), pl.all()))
    return pl.concat(frames, how="diagonal_relaxed")


def _what_was_recorded(done: "lc.Update") -> str:
    updates = list(done.grades.values()) or [done]
    counts = {
        "tips": sum(each.new_tips for each in updates),
        "season forecasts": sum(each.new_forecasts for each in updates),
    }
    added = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    if not added:
        return "There was nothing new to record."
    return f"Recorded {added}." if done.live else f"Recorded {added}, labelled as made afterwards."
