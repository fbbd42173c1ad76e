"""A simulated season, laid out for the terminal."""

import leaguecast as lc
from leaguecast.base.text import percent
from leaguecast.charts.wording import cell
from leaguecast.cli.market_options import OddsName, odds_cells
from leaguecast.cli.output import Format, show


def _cells(season: "lc.Season", outcome: str, teams: list[str]) -> list[str]:
    chances = dict(season.outcomes.select("team", outcome).rows())
    return [percent(chances[team], proved=(team, outcome) in season.settled) for team in teams]


def _record_parts(season: "lc.Season") -> dict[str, str]:
    """The heading and column of each part of a team's record, in the sport's usual order."""
    frame, record = season.outcomes, season.competition.record
    parts = {"W": "wins", "D": "draws", "L": "losses", "OTL": "overtime_losses"}
    if record.rules.golden_point == 1 and not frame["draws"].sum():
        del parts["D"]
    elif record.matches.league.words.tally == "wins":
        parts["D"] = parts.pop("D")
    return {heading: column for heading, column in parts.items() if column in frame.columns}


def show_outcomes(season: "lc.Season", form: Format, *, errors: bool = False) -> None:
    frame, tally = season.outcomes, season.fitted.matches.league.words.tally
    teams, rows = frame["team"].to_list(), frame.rows(named=True)
    record = _record_parts(season)
    columns = {
        **({"group": frame["group"].to_list()} if "group" in frame.columns else {}),
        "team": [row["team"] + " (withdrawn)" * row.get("withdrawn", False) for row in rows],
        "-".join(record): ["-".join(str(row[part]) for part in record.values()) for row in rows],
        f"exp {tally}": frame[f"mean_{tally}"].to_list(),
        "80% range": [f"{row[f'{tally}_low']:g}-{row[f'{tally}_high']:g}" for row in rows],
    }
    for name, label in season.labels.items():
        cells = _cells(season, name, teams)
        if season.before:
            earlier = _cells(season.before, name, teams)
            cells = [f"{old} → {new:>6}" for old, new in zip(earlier, cells, strict=True)]
        if errors:
            sizes = season.errors[name]
            cells = [f"{cell} ±{100 * size:.2f}" for cell, size in zip(cells, sizes, strict=True)]
        columns[label] = cells
    if errors:
        frame = frame.join(season.errors, on="team", suffix="_error", maintain_order="left")
    notes = ["0% and 100% are proved."] if form is Format.table and season.settled else []
    if season.before and season.scenario_chance < 1:
        odds = 1 / season.scenario_chance
        notes.append(f"The chance of these results is 1 in {odds:,.{0 if odds > 100 else 1}f}.")
    right = [*season.labels.values(), "80% range"]
    digits = {f"exp {tally}": 1}
    show(frame, form, title=season.title, notes=notes, view=columns, percents=right, digits=digits)


def show_outrights(season: "lc.Season", form: Format, odds_format: OddsName) -> None:
    """Each team's outcomes as fair odds."""
    frame = lc.outrights(season, odds_format)
    cells = frame.with_columns(odds_cells(frame["fair_odds"], odds_format))
    view = cells.pivot("outcome", index="team", values="fair_odds").rename(season.labels)
    note = "There are no odds on what happened in no run, or in every run."
    notes = [note] if frame["fair_odds"].has_nulls() else []
    show(frame, form, title=season.title, notes=notes, view=view, percents=view.columns[1:])


def show_positions(season: "lc.Season", form: Format) -> None:
    rows: dict[str, dict[str, str]] = {}
    for each in season.group_positions.to_dicts():
        names: dict[str, str] = {key: each[key] for key in ("group", "team") if key in each}
        row = rows.setdefault(each["team"], names)
        row[str(each["position"])] = cell(each["probability"]) or "."
    note = ["Each figure is a percentage; a dot is under 0.5%."] if form is Format.table else []
    view, right = list(rows.values()), [str(place + 1) for place in range(len(rows))]
    show(season.positions, form, title=season.title, notes=note, view=view, percents=right)
