"""Files and frames in, one match table out."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

import polars as pl

from leaguecast.errors import LeaguecastError
from leaguecast.leagues.seasons import first_year
from leaguecast.matches.columns import FIXTURE_COLUMNS, RESULT_COLUMNS
from leaguecast.matches.matches import Matches
from leaguecast.reading import sheets
from leaguecast.reading.audit import audit
from leaguecast.reading.findings import Origin, Reading
from leaguecast.reading.merge import repeats
from leaguecast.reading.merge.merging import merge
from leaguecast.reading.merge.names import check_names, standard_names
from leaguecast.reading.merge.wrong_prices import without_wrong_prices
from leaguecast.reading.options import Options, Settings, settings_in
from leaguecast.reading.questions import SAVED_ANSWERS, answers_beside
from leaguecast.reading.rows.typed_rows import read_sheets
from leaguecast.reading.structure import competitions, seasons, stages
from leaguecast.reading.structure.choice import Choice, choose, with_own_adjustments


class PandasFrame(Protocol):
    """What is needed of a pandas frame. Naming its class would make pandas a dependency."""

    def reset_index(self) -> Any: ...


Source = str | PathLike[str] | pl.DataFrame | pl.LazyFrame | PandasFrame | Matches
Sources = Source | Sequence["Sources"] | None


def examine(
    sources: Sources, prefer: Sources, given: Sequence[Settings], reading: Reading
) -> Matches | None:
    """The matches that could be read, if any. `reading` takes the account of all the rest."""
    _take_zone(reading.options.time_zone, reading)
    frames = _read_each(_ranked(listed(sources), prefer), given, reading)
    if not frames:
        return None
    _take_zone(next((each.zone for each in reading.origins if each.zone), None), reading)
    standard = pl.DataFrame(schema=FIXTURE_COLUMNS | RESULT_COLUMNS)  # which a source may lack
    frame = pl.concat([*frames, standard], how="diagonal_relaxed", rechunk=True)
    choice = _divide(standard_names(frame, reading), reading)
    if choice is None or choice.chosen.is_empty():
        return None
    frame = _one_history(choice, reading).select(pl.exclude("^_.*$"))
    if frame.is_empty():
        return None
    matches = Matches.build(frame, reading.league, choice.name)
    matches = matches if reading.options.start is None else matches.since(reading.options.start)
    decisions = pl.concat(reading.decisions) if reading.decisions else None
    names = tuple(name for name, *_ in reading.competitions)
    return replace(matches, decisions=decisions, competitions=names)


def _take_zone(zone: str | None, reading: Reading) -> None:
    """A league that states no zone takes the user's, or else that of its files."""
    if zone and "time_zone" not in reading.league.model_fields_set:
        reading.league = reading.league.model_copy(update={"time_zone": zone})


def options_for(sources: Sources, given: Sequence[Settings]) -> Options:
    """The answers that are saved beside some files, under the settings that were given."""
    files = [source for source in listed(sources) if isinstance(source, str | PathLike)]
    return Options.of(*settings_in([answers_beside(file) for file in files]), *given)


def _one_history(choice: Choice, reading: Reading) -> pl.DataFrame:
    """Each match once, with its stage settled."""
    check_names(choice.chosen, reading)
    frame = repeats.check_repeats(choice.chosen, reading, for_a_table=True)
    frame = merge(repeats.settle_winners(frame, reading), reading)
    if frame.is_empty():
        return frame
    frame = repeats.without_absent_teams(repeats.without_rearranged(frame, reading), reading)
    frame = stages.with_answered_matches(frame, reading)
    frame = stages.with_playoffs(stages.with_labels_tested(frame, reading), reading)
    if not reading.of("error"):  # rows that were refused would leave any table looking odd
        audit(frame, reading)
    if not choice.others.is_empty():
        others = repeats.check_repeats(choice.others, reading, for_a_table=False)
        others = merge(repeats.settle_winners(others, reading), reading)
        frame = pl.concat([frame, others], how="diagonal_relaxed")
    return without_wrong_prices(frame, reading)


def listed(sources: object) -> list[Any]:
    if isinstance(sources, list | tuple):
        return [each for source in sources for each in listed(source)]
    return [] if sources is None else [sources]


def _same(source: Any, choice: Any) -> bool:
    """A preferred file may be named by its path, or by its bare name."""
    if not (isinstance(source, str | PathLike) and isinstance(choice, str | PathLike)):
        return source is choice
    path, chosen = Path(source), Path(choice)
    return path.resolve() == chosen.resolve() or (not chosen.exists() and path.name == str(chosen))


def _ranked(given: list[Any], prefer: Any) -> list[tuple[Any, int]]:
    """Every source and its rank, the highest first."""
    ranks = prefer if isinstance(prefer, list | tuple) else [prefer]
    first = [
        (next((source for source in given if _same(source, choice)), choice), len(ranks) - at)
        for at, choices in enumerate(ranks)
        for choice in listed(choices)
    ]
    return first + [(s, 0) for s in given if not any(s is choice for choice, _ in first)]


def _read_each(
    sources: list[tuple[Any, int]], given: Sequence[Settings], reading: Reading
) -> list[pl.DataFrame]:
    frames: list[pl.DataFrame] = []
    for at, (source, rank) in enumerate(sources):
        file = sheets.name_of(source, f"frame {at + 1}")
        if file.endswith(SAVED_ANSWERS):  # among all the files of a folder
            continue
        own = replace(reading, options=options_for(source, given))  # which shares the account
        try:
            found = sheets.from_source(source, own.options)
            reading.headings[file] = [heading for sheet in found for heading in sheet.headings]
            frames += read_sheets(found, Origin(file, file, rank), own)
        except LeaguecastError as error:
            reading.add_error(error, file)
    if not frames and not reading.of("error"):
        for name in [origin.name for origin in reading.origins] or ["the file of answers"]:
            reading.add("error", "it holds no matches. Add a row for each.", name)
    return frames


def _divide(frame: pl.DataFrame, reading: Reading) -> Choice | None:
    """Give each row its competition and season, before the sources are merged."""
    league, options = reading.league, reading.options
    frame = competitions.with_competition_labels(frame, league)
    frame = stages.with_labelled_stages(frame, reading)
    frame = seasons.with_given_seasons(seasons.with_years_checked(frame, reading), reading)
    if frame.is_empty():
        return None
    frame, doubts = seasons.with_every_season(frame.with_columns(_given_season="season"), reading)
    frame = _since(frame, options.start, reading).with_columns(_competition="competition")
    choice = choose(frame, reading)
    if choice is None:
        return None
    chosen, others, name = choice
    if chosen.height < frame.height:  # other competitions fill the breaks between its seasons
        chosen = chosen.with_columns(season="_given_season")
        chosen, doubts = seasons.with_every_season(chosen, reading)
        others = seasons.in_seasons_of(others, chosen)
    seasons.ask_about_breaks(doubts, chosen, reading)
    chosen = stages.without_placeholders(seasons.without_stray_seasons(chosen, reading), reading)
    reading.league = with_own_adjustments(league, frame, chosen)
    return Choice(chosen, others, name)


def _since(frame: pl.DataFrame, start: str | None, reading: Reading) -> pl.DataFrame:
    """Drop the seasons before `start` at once, so that nothing wrong with them stops the rest."""
    year = first_year(start or "")
    if year is None:
        return frame
    early = [label for label in frame["season"].unique() if (first_year(label) or year) < year]
    unwanted = frame["season"].is_in(early)
    if unwanted.all():
        return frame
    opening = frame.remove(unwanted).select(pl.col("date").min()).item()
    wanted_from = min(opening, dt.date(year, 1, 1))
    reading.problems = [each for each in reading.problems if each.last_date >= wanted_from]
    return reading.set_aside(frame, unwanted, f"before {start}")
