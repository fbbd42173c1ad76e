"""Files of futures: what a bookmaker, or the user, expects of each team's whole season."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from leaguecast.errors import LeaguecastError
from leaguecast.leagues.names import names_among, team_names
from leaguecast.leagues.seasons import first_year, tidy_label
from leaguecast.matches.matches import Matches
from leaguecast.reading import cells, sheets
from leaguecast.reading.findings import Origin, Reading, shown
from leaguecast.reading.grammar.headings import HEADINGS, key, places_of
from leaguecast.reading.grid import Sheet
from leaguecast.reading.lineups.read import known_teams, named_elsewhere, no_such_team
from leaguecast.reading.lineups.rows import sheets_of
from leaguecast.reading.questions import column
from leaguecast.reading.rows.dates import plain_dates
from leaguecast.reading.rows.prices import decimal_odds

_HEADINGS = {
    "team": ("team", "club", "teamname"),
    "wins": ("wins", "wintotal"),
    "points": ("points", "pointstotal", "pts"),
    "over_odds": ("overodds", "over"),
    "under_odds": ("underodds", "under"),
    "outcome": ("outcome", "market"),
    "odds": ("odds", "price"),
    "season": (*HEADINGS["season"], *HEADINGS["year"]),
    "date": (*HEADINGS["date"], "asof", "asofdate", "updated", "lastupdated", "timestamp"),
    "competition": ("competition", "division", "grade"),
}
_HEADER_HINTS = {f"home_{heading}": heading for each in _HEADINGS.values() for heading in each}
_TOTALS, _ODDS = ("wins", "points"), ("over_odds", "under_odds", "odds")
_TRIED = 200  # cells of an unused column
_LIKE = {
    "date": rf"(?i)\d[/.-]\d\d?[/.-]\d|\d(\w\w)?[ -]?{cells.MONTH}|\b{cells.MONTH}\.?[ -]\d"
    r"|^(4\d{4}(\.\d+)?|20\d{6}|1\d{9})$",  # as a spreadsheet, a program and Unix count them
    "season": r"^((19|20)\d\d([-/]\d{2,4}|\.0)?)$",
}
_NEEDED = "Futures need a team on each row, with wins, or points, or an outcome and its odds."


def with_futures(matches: Matches, sources: Sequence[Any], reading: Reading) -> Matches:
    frames = []
    for at, source in enumerate(sources):
        file = sheets.name_of(source, f"futures {at + 1}")
        try:
            for sheet in sheets_of(source, _HEADER_HINTS):
                texts = _texts(sheet, Origin(file, file, layout="futures"), reading)
                texts = _own(texts, matches, reading)
                frames.append(_typed(texts, matches, reading))
        except LeaguecastError as error:
            reading.add_error(error, file)
    return replace(matches, futures=pl.concat(frames)) if frames else matches


def _texts(sheet: Sheet, origin: Origin, reading: Reading) -> pl.DataFrame:
    """Every column, as text."""
    keys, said = [key(heading) for heading in sheet.headings], reading.options.columns
    chosen = {name: (key(said[f"futures_{name}"]),) for name in _LIKE if f"futures_{name}" in said}
    places = places_of(keys, _HEADINGS) | places_of(keys, chosen)
    if "team" not in places or not places.keys() & {*_TOTALS, "odds"}:
        raise LeaguecastError(f"a column is missing. {_NEEDED}")
    reading.begin(origin, sheet, {place: name for name, place in places.items()})
    texts = (cells.each_distinct(sheet.text(places, name), cells.label) for name in _HEADINGS)
    frame = reading.rows_of(sheet, pl.DataFrame(list(texts)))
    frame = frame.remove(pl.all_horizontal(pl.col(list(_HEADINGS)).is_null()))
    _ask_when(sheet, frame, {*places.values()}, reading)
    return frame


def _ask_when(sheet: Sheet, frame: pl.DataFrame, used: set[int], reading: Reading) -> None:
    """An undated row counts from before its season, so a date that was missed leaks the future."""
    undated = frame.filter(pl.col("date").is_null())
    if undated.is_empty():
        return
    row, remedy = undated.row(0, named=True), "With no date, a row is from before the season."
    if frame["date"][0] or re.search(_LIKE["date"], f"{sheet.title} {sheet.tab}"):
        message = f"it has no date, though there is one above it. {remedy}"
        reading.query(row, message, "the futures with no date")
    missing = [name for name in _LIKE if not frame[name].count()]
    for place, heading in enumerate(sheet.headings):
        if place in used or "date" not in missing:
            continue
        texts = [str(cell).strip() for cell in sheet.cells[:_TRIED, place] if cell]
        fitting = [name for name in missing if any(re.search(_LIKE[name], text) for text in texts)]
        if fitting or key(heading) in HEADINGS["round"]:
            answers = [column(**{f"futures_{name}": heading}) for name in fitting]
            message = f"{shown(heading)} may say when these were given. {remedy}"
            reading.query(row, message, f"{heading} is unused", answers)


def _own(frame: pl.DataFrame, matches: Matches, reading: Reading) -> pl.DataFrame:
    """The rows of this competition, with teams as the matches spell them."""
    known = names_among(matches.league, known_teams(matches, reading))
    listed = team_names(matches.league)  # which has any club that is about to join
    teams = cells.each_distinct(frame["team"], lambda name: known.get(name) or listed.get(name))
    frame = frame.with_columns(teams, _name=pl.col("team").fill_null(""))
    frame = reading.refuse(frame, teams.is_null(), lambda row: no_such_team(row["_name"], matches))
    is_other = named_elsewhere(frame["competition"], matches, reading)
    return reading.set_aside(frame, is_other, "another competition")


def _typed(frame: pl.DataFrame, matches: Matches, reading: Reading) -> pl.DataFrame:
    labels = cells.each_distinct(frame["season"], tidy_label)
    typed = frame.select(
        "team",
        "outcome",
        *(cells.numbers(frame[name]).fill_nan(None).alias(name) for name in _TOTALS),
        *decimal_odds([frame[name] for name in _ODDS[:2]]),
        *decimal_odds([frame["odds"]]),
        date=plain_dates(frame["date"], reading),
        season=cells.each_distinct(labels, first_year, pl.Int32),
    )
    typed = typed.with_columns(pl.when(pl.col(name).is_finite()).then(name) for name in _TOTALS)
    examples = {"wins": "9.5", "points": "61.5", "date": "2025-08-30", "season": "2025"}
    for name, example in (examples | dict.fromkeys(_ODDS, "2.5, 3/2 or +150")).items():
        unread = frame.filter(frame[name].is_not_null() & typed[name].is_null())
        reading.once(unread, f"{name} is {{{name}!r}}. Write it like {example}.", "error")
    if frame["odds"].str.contains(r"^\d{3,}(\.0)?$").all():
        unsigned = "{odds} may be American odds or decimal. Write all like +300, or like 299/1."
        reading.once(frame.drop_nulls("odds"), unsigned, "error")
    distant = frame.filter(typed["season"] > matches.years[-1] + 1)
    reading.once(distant, "the season {season!r} is beyond the coming one, so this is not used.")
    kinds = pl.sum_horizontal(pl.col(*_TOTALS, "odds").is_not_null())
    is_wrong = (kinds == 0) | (pl.col("odds").is_not_null() & pl.col("outcome").is_null())
    reading.once(frame.filter(is_wrong), f"it lacks a figure. {_NEEDED}", "error")
    reading.origins[-1].statuses["scheduled"] = typed.height  # for `check`
    return typed
