"""The site's CSV files. Bookmakers' odds are not ours to pass on, so none holds them."""

from typing import NamedTuple

import polars as pl

from leaguecast.base.text import to_csv
from leaguecast.site.coming_matches import TIP, named_zone
from leaguecast.site.content import SiteContent, explanations


class Download(NamedTuple):
    """One CSV file."""

    path: str
    about: str
    content: bytes
    columns: dict[str, str]  # what each one means


def downloads(site: SiteContent) -> dict[str, Download]:
    """By name, every file that has something in it."""
    files = {}
    for name, about, frame in _frames(site):
        if frame is not None and not frame.is_empty():
            content = to_csv(frame).encode("utf-8-sig")  # which tells Excel that it is UTF-8
            notes = _column_notes(site, name, frame)
            files[name] = Download(f"data/{name}.csv", about, content, notes)
    return files


def _frames(site: SiteContent) -> list[tuple[str, str, pl.DataFrame | None]]:
    frames: list[tuple[str, str, pl.DataFrame | None]] = []
    if season := site.season:
        pairings = season.pairings.filter(pl.col("tie").is_in([t.rules.name for t in site.ties]))
        scenarios = [
            {"team": team, "scenario": name, "scenario_chance": each.chance}
            | {"runs": round(each.runs), **each.chances}
            for team, own in (site.picker.scenarios if site.picker else {}).items()
            for name, each in own.items()
        ]
        frames += [
            ("forecast", "Each team’s chance of each outcome", season.outcomes),
            ("table", f"Today’s {site.words.table}", site.table),
            ("positions", "The chance of each finishing position", season.group_positions),
            ("scenarios", "Each team’s chances after a run of results", pl.DataFrame(scenarios)),
            ("pairings", f"Every pairing in the {site.words.finals}", pairings),
        ]
    this_season = site.rating_history.filter(season=site.season_label).drop("time")
    frames += [
        ("tips", "The coming matches", _coming_tips(site)),
        ("tip-record", "Every kept tip, with its result", site.edition.tips),
        ("odds", "The chances by date", site.edition.odds),
        ("ratings", "Today’s ratings", site.ratings),
        ("players", "What each player is worth", site.players),
        ("rating-history", f"Ratings through this {site.words.season}", this_season),
    ]
    if test := site.backtest:
        frames += [
            ("accuracy", f"The replay’s scores by {site.words.season}", test.by_season),
            ("calibration", "How often chances came true", test.calibration),
        ]
    return frames


def _coming_tips(site: SiteContent) -> pl.DataFrame | None:
    if site.next_forecast is None:
        return None
    rows = [
        {name: getattr(match, name) for name in ("date", "home", "away", "venue", *TIP)}
        | {"kickoff": match.kickoff and match.kickoff.isoformat()}
        | {"time_zone": named_zone(site.league)}
        for match in site.next_matches
    ]
    labels = site.next_forecast.fixtures.frame["round"]
    return pl.DataFrame(rows, infer_schema_length=None).insert_column(1, labels)


def _column_notes(site: SiteContent, name: str, frame: pl.DataFrame) -> dict[str, str]:
    stock = explanations("columns")["any"] | explanations("columns").get(name, {})
    notes = {column: note.format(season=site.words.season) for column, note in stock.items()}
    if name in ("forecast", "scenarios"):
        for each in site.outcomes.values():
            notes[each.name] = f"Its {each.phrase}, from 0 to 1."
            notes[f"{each.name}_before"] = f"Its {each.phrase} without the what-if."
    unknown = f"A figure that “{site.fitted.model.name}” gives, or that the publisher has added."
    return {column: notes.get(column, unknown) for column in frame.columns}
