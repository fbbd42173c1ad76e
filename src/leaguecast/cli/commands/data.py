"""The commands that check match files, download them, and list the presets."""

import datetime as dt
from pathlib import Path
from typing import Annotated

import typer

import leaguecast as lc
from leaguecast.cli.output import Format, FormatOption, say, show
from leaguecast.cli.source import Source

_SHOWN = 200  # notes or decisions in the terminal; the other formats hold them all
_YEARS = range(1850, 2100)


def check(source: Source, form: FormatOption = Format.table) -> None:
    """Account for every column, note and row of some match files, and list their problems."""
    files, keywords = source.reading()
    account = lc.check(files, **keywords)
    if form is Format.table:
        _print(account)
    else:
        show(account.entries, form, notes=[account.summary])
    if account.errors:
        raise typer.Exit(2)


def _print(account: "lc.Account") -> None:
    notes = account.notes.with_columns(account.notes["used_as"].fill_null("unused"))
    for frame in (account.files, account.competitions, account.seasons, notes.head(_SHOWN)):
        if frame.height:
            show(frame, Format.table)
            say()
    lines = _column_lines(account)
    lines += [f"Decided: {decision}" for decision in account.decisions[:_SHOWN]]
    if max(notes.height, len(account.decisions)) > _SHOWN:
        lines.append("There are more notes or decisions, which --format csv lists.")
    lines += [f"{problem.level.capitalize()}: {problem}" for problem in account.listed]
    say("\n".join([*lines, account.summary]))


def _column_lines(account: "lc.Account") -> list[str]:
    """The used and unused columns, once for all the files that have the same ones."""
    files: dict[tuple[tuple[str, str | None], ...], list[str]] = {}
    for origin in account.findings.origins:
        files.setdefault(tuple(origin.columns), []).append(origin.name)
    lines = []
    for columns, names in files.items():
        where = names[0] + (f" and {len(names) - 1} more" if len(names) > 1 else "")
        used = [name if use == name else f"{name} ({use})" for name, use in columns if use]
        unused = [name for name, use in columns if not use]
        if used:
            lines.append(f"Columns used in {where}: {', '.join(used)}.")
        if unused:
            lines.append(f"Columns unused in {where}: {', '.join(unused)}.")
    return lines


def fetch(
    league: Annotated[str, "A preset, such as afl, nrl, mls or epl, or a TOML file."],
    start: Annotated[
        str | None, typer.Option(metavar="SEASON", help="The first season to download.")
    ] = None,
    cache: Annotated[Path | None, "The folder in which to keep the files."] = None,
    refresh: Annotated[bool, "Get finished seasons again, and accept shorter files."] = False,
    form: FormatOption = Format.table,
) -> None:
    """Download a league's results and fixtures, and any team sheets."""
    from leaguecast.feeds.cache import has_lineups
    from leaguecast.feeds.lineups import fetch_lineups

    loaded, rows = lc.load_league(league), []
    for path in lc.fetch(loaded, start=start, cache=cache, refresh=refresh):
        time = dt.datetime.fromtimestamp(path.stat().st_mtime).isoformat(timespec="minutes")
        rows.append({"season": path.stem, "downloaded": time, "file": str(path)})
    if has_lineups(loaded):
        fetch_lineups(loaded, cache=cache)
    show(rows, form)


def leagues(form: FormatOption = Format.table) -> None:
    """List the presets, with the seasons that their rules cover, their feeds and their terms."""
    from leaguecast.leagues.load import preset_names

    rows = [_describe(name) for name in preset_names()]
    notes = ["Read a source's own terms before you publish anything made from it, and credit it."]
    show(rows, form, notes=notes)


def _describe(preset: str) -> dict[str, str]:
    league = lc.load_league(preset)
    feeds = {name: feed for name, feed in league.feeds.items() if feed.url}
    return {
        "league": preset,
        "name": league.name,
        "seasons": _seasons(league),
        "feed": ", ".join(feeds) or "none",
        "terms": "; ".join(dict.fromkeys(feed.terms for feed in feeds.values())),
    }


def _seasons(league: "lc.League") -> str:
    """The first and the last season whose rules are known, if there are such."""
    from leaguecast.leagues.seasons import season_on

    seasons = [season_on(dt.date(year, 12, 31), league) for year in _YEARS]
    known = [label for opening, label in seasons if league.knows(label, opening.year)]
    if known[-1] != seasons[-1][1]:
        return f"{known[0]} to {known[-1]}"
    return "any" if known[0] == seasons[0][1] else f"from {known[0]}"
