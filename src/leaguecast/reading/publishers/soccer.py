"""Soccer's publishers: football-data.co.uk, football-data.org, openfootball and FBref."""

import re
from dataclasses import replace

import polars as pl

from leaguecast.odds.offers import HANDICAP, RESULT, TOTAL, early
from leaguecast.reading.grid import ColumnMap, Sheet
from leaguecast.reading.publishers.adapter import AT_THE_GROUND, Adapter

_DURATIONS = {"EXTRA_TIME": "OT", "PENALTY_SHOOTOUT": "SO"}
_EARLY_ROUNDS = 5  # of which a match might really be brought forward to before the first

# football-data.co.uk has one layout for its main leagues, and one for its "new" ones.
_BOOKMAKERS = {
    "pinnacle_close": "psc",
    "average_close": "avgc",
    "bet365_close": "b365c",
    "bet365_prematch": "b365",
    "pinnacle_prematch": "ps",
    "average_prematch": "avg",
    "williamhill_prematch": "wh",
    "interwetten_prematch": "iw",
}
_ODDS = {book: (f"{code}h", f"{code}d", f"{code}a") for book, code in _BOOKMAKERS.items()}
_EARLY_ODDS = [odds for book, odds in _ODDS.items() if book.endswith("prematch")]
_CLOSING_HANDICAPS = [("ahch", f"{code}cahh", f"{code}caha") for code in ("p", "avg", "b365")]
_EARLY_HANDICAPS = [
    *(("ahh", f"{code}ahh", f"{code}aha") for code in ("b365", "p", "avg")),
    ("bbahh", "bbavahh", "bbavaha"),
    ("b365ah", "b365ahh", "b365aha"),
]
_CLOSING_TOTALS = [(2.5, f"{code}c>25", f"{code}c<25") for code in ("p", "avg", "b365")]
_EARLY_TOTALS = [(2.5, f"{code}>25", f"{code}<25") for code in ("b365", "p", "avg", "bbav")]


def _name_the_league(columns: ColumnMap) -> None:
    """Several countries have a Premier League, so the country is part of its name."""
    country = columns.take("country", "competition").str.strip_chars()
    columns.cells["competition"] = country + " " + columns.cells["competition"]


MAIN_LEAGUES = Adapter(
    "football-data.co.uk",
    marks=("div", "date", "hometeam", "awayteam"),
    one_of=("fthg", "hg", *(home for home, _, _ in _ODDS.values())),
    columns={
        "competition": "div",
        "home_shots": "hs",
        "away_shots": "as",
        "home_shots_on_target": "hst",
        "away_shots_on_target": "ast",
        "home_corners": "hc",
        "away_corners": "ac",
        "home_red_cards": "hr",
        "away_red_cards": "ar",
        "home_xg": "hxg",
        "away_xg": "axg",
    },
    odds=_ODDS,
    markets={
        HANDICAP: _CLOSING_HANDICAPS + _EARLY_HANDICAPS,
        TOTAL: _CLOSING_TOTALS + _EARLY_TOTALS,
        early(RESULT): _EARLY_ODDS,
        early(HANDICAP): _EARLY_HANDICAPS,
        early(TOTAL): _EARLY_TOTALS,
    },
    zone="Europe/London",
    date_order="dmy",
    long_rows=True,
)
NEW_LEAGUES = replace(
    MAIN_LEAGUES,
    marks=("country", "league", "home", "away", "hg", "ag"),
    columns={},
    convert=_name_the_league,
    ninety_minutes=True,
)
NEW_LEAGUE_FIXTURES = replace(NEW_LEAGUES, marks=("country", "league", "home", "away", "avgh"))


def _without_kicks(columns: ColumnMap) -> None:
    """football-data.org's full-time score includes the kicks of a shoot-out."""
    duration = columns.take("scoreduration", "overtime")
    columns.cells["overtime"] = duration.replace_strict(_DURATIONS, default=None)
    for side in ("home", "away"):
        full, ninety, extra, kicks = (
            columns.take(f"score{part}{side}", f"{side}_score").cast(pl.Int32, strict=False)
            for part in ("fulltime", "regulartime", "extratime", "penalties")
        )
        score = (ninety + extra.fill_null(0)).fill_null(full)
        for count, values in (("score", score), ("score_90", ninety), ("shootout", kicks)):
            columns.cells[f"{side}_{count}"] = values.cast(pl.String)
        columns.cells[side] = columns.cells[side].fill_null("TBA")


FOOTBALL_DATA_ORG = Adapter(
    "football-data.org",
    marks=("utcdate", "hometeam", "awayteam", "scorefulltimehome", "scoreduration"),
    convert=_without_kicks,
)


def _convert_openfootball(columns: ColumnMap) -> None:
    # The score is under `ft` or, in some rows of later files, is a bare pair.
    bare_pair = columns.take("score", "score")
    columns.cells["score"] = columns.take("scoreft", "score").fill_null(bare_pair)
    # The file's name for itself ends in its season.
    season = re.search(r"\d{4}(/\d\d)?$", columns.sheet.title)
    if season and "season" not in columns:
        columns.cells["season"] = pl.repeat(season[0], columns.sheet.cells.height, eager=True)
    if season and season[1] and "round" in columns:
        _mend_july(columns)


def _mend_july(columns: ColumnMap) -> None:
    """Some files of 2019-20 date July 2020's matches a year early, before their first round."""
    days = columns.cells["date"].str.to_date("%Y-%m-%d", strict=False)
    number = columns.cells["round"].str.extract(r"^Matchday (\d+)$").cast(pl.Int32, strict=False)
    if (opening := days.filter(number == 1).min()) is not None:
        early = (days < opening) & (number > _EARLY_ROUNDS) & (days.dt.month() == 7)
        later = days.dt.offset_by("1y").cast(pl.String)
        columns.cells["date"] = later.zip_with(early.fill_null(False), columns.cells["date"])


def _is_openfootball(sheet: Sheet) -> bool:
    """Before any result there may be no `score`, but the JSON always names its competition."""
    return "score ft" in sheet.headings or (not sheet.ordered and bool(sheet.title))


OPENFOOTBALL = Adapter(
    "openfootball",
    marks=("team1", "team2", "date"),
    confirm=_is_openfootball,
    columns={"score": "", "extra_time": "scoreet", "penalties": "scorep"},
    convert=_convert_openfootball,
    zone=AT_THE_GROUND,
)


# FBref's "Scores & Fixtures" table, exported as CSV.
FBREF = Adapter(
    "FBref",
    marks=("home", "score", "away", "matchreport"),
    columns={"round": "wk", "round_name": "round"},
    zone=AT_THE_GROUND,
)
