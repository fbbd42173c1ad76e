"""Publishers whose JSON takes more than renaming: MLB, the NHL and Rugby-Data.

Each turns its document into rows under our own headings, and leaves out games that do not count.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import polars as pl

from leaguecast.reading.grammar.headings import SIDES
from leaguecast.reading.grid import Sheet
from leaguecast.reading.publishers.adapter import AT_THE_GROUND, Adapter

Record = dict[str, Any]
NOT_THEIR_SHAPE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_STAGES = {True: "regular", False: "finals"}


def _reader(
    mark: str,
    rows: Callable[[Any], Iterator[Record]],
    team_sheets: Callable[[Any], pl.DataFrame] | None = None,
) -> Callable[[bytes], Sheet | None]:
    """Reads JSON that has the key `mark`. Any of another shape is left to the general reader."""

    def read(text: bytes) -> Sheet | None:
        if f'"{mark}"'.encode() not in text[:20_000]:
            return None
        try:
            document = json.loads(text)
            found = list(rows(document))
        except NOT_THEIR_SHAPE:
            return None
        cells = {
            heading: [None if row[heading] is None else str(row[heading]) for row in found]
            for heading in (found[0] if found else ("date", *SIDES))
        }
        frame = pl.DataFrame(cells, dict.fromkeys(cells, pl.String))
        nested = partial(team_sheets, document) if team_sheets else None
        return Sheet(frame.columns, frame, ordered=False, team_sheets=nested)

    return read


_MLB_GAME_TYPES = ("R", "F", "D", "L", "W")  # the regular season, and each round of the playoffs
_MLB_OVER = ("F", "O")  # as `codedGameState`. Its other states call a postponed game final
_MLB_STAND_INS = 159  # clubs have lower ids than sides to be decided, such as `AL Wild Card #1`
_MLB_OFF = {"D": "postponed", "C": "cancelled"}


def _mlb_rows(document: Record) -> Iterator[Record]:
    listings = defaultdict(list)  # a postponed or suspended game is listed on each of its days
    for day in document["dates"]:
        for game in day["games"]:
            if game["gameType"] in _MLB_GAME_TYPES:
                listings[game["gamePk"]].append(game)
    for games in listings.values():
        over = [game for game in games if game["status"]["codedGameState"] in _MLB_OVER]
        game = over[0] if over else games[-1]
        is_certain = game.get("ifNecessary") != "Y" and game["status"]["codedGameState"] != "C"
        clubs = (game["teams"][side]["team"]["id"] < _MLB_STAND_INS for side in SIDES)
        if over or game["gameType"] == "R" or (is_certain and all(clubs)):
            yield _mlb_row(game, bool(over))


def _mlb_row(game: Record, is_over: bool) -> Record:
    # The second game of a double-header is given a time just after the first's.
    has_time = not game["status"].get("startTimeTBD") or game.get("gameNumber", 1) > 1
    innings = game.get("linescore", {}).get("currentInning") if is_over else None
    row = {
        "game_pk": game["gamePk"],
        "date": game["gameDate"] if has_time else game["officialDate"],
        "season": game["season"],
        "stage": _STAGES[game["gameType"] == "R"],
        "status": _MLB_OFF.get(game["status"]["codedGameState"]),
        "venue": game.get("venue", {}).get("name"),
        "overtime": innings and max(innings - game["scheduledInnings"], 0),
    }
    for side in SIDES:
        team = game["teams"][side]
        pitcher = team.get("probablePitcher", {})
        row[side] = team["team"]["name"]
        row[f"{side}_score"] = team["score"] if is_over else None
        row[f"{side}_pitcher"] = pitcher.get("fullName")
        row[f"{side}_pitcher_id"] = pitcher.get("id")
    return row


_NHL_REGULAR, _NHL_PLAYOFFS = 2, 3  # as `gameType`
_NHL_OVER = (6, 7)  # as `gameStateId`
_NHL_OFF = {3: "postponed", 5: "cancelled"}  # as `gameScheduleStateId`
_NHL_PERIODS, _NHL_SHOOT_OUT = 3, 5
_NHL_SERIES_WINS = 4
_NHL_SIDES = ("homeTeamId", "visitingTeamId")


def _nhl_rows(document: Record) -> Iterator[Record]:
    games = [game for game in document["data"] if game["gameType"] in (_NHL_REGULAR, _NHL_PLAYOFFS)]
    regular = [game for game in games if game["gameType"] == _NHL_REGULAR]
    clubs = {game[side] for game in regular for side in _NHL_SIDES}
    # The last digit of a playoff game's id is its number in its series.
    wins: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for game in games:
        if game["gameStateId"] in _NHL_OVER:
            winner = "homeTeamId" if game["homeScore"] > game["visitingScore"] else "visitingTeamId"
            wins[game["id"] // 10][game[winner]] += 1
    for game in games:
        series, is_over = wins[game["id"] // 10], game["gameStateId"] in _NHL_OVER
        certain_games = series.total() + _NHL_SERIES_WINS - max(series.values(), default=0)
        has_teams = {game[side] for side in _NHL_SIDES} <= clubs
        is_certain = has_teams and game["id"] % 10 <= certain_games
        if is_over or game["gameType"] == _NHL_REGULAR or is_certain:
            yield _nhl_row(game, is_over)


def _nhl_row(game: Record, is_over: bool) -> Record:
    is_regular = game["gameType"] == _NHL_REGULAR
    periods = game["period"] if is_over else _NHL_PERIODS
    decided = "SO" if is_regular and periods == _NHL_SHOOT_OUT else "OT"
    return {
        "date": game.get("easternStartTime") or game["gameDate"],
        "season": f"{game['season'] // 10_000}-{game['season'] % 10_000}",
        "stage": _STAGES[is_regular],
        "status": None if is_over else _NHL_OFF.get(game["gameScheduleStateId"]),
        "home": f"id {game['homeTeamId']}",  # the league file has these as aliases
        "away": f"id {game['visitingTeamId']}",
        "home_score": game["homeScore"] if is_over else None,
        "away_score": game["visitingScore"] if is_over else None,
        "decided": decided if periods > _NHL_PERIODS else None,
        "game_state_id": game["gameStateId"],
    }


_TRY, _PENALTY_TRY = 5, 7  # points
_STARTERS = 15


def _rugby_rows(document: list[Record]) -> Iterator[Record]:
    for match in document:
        row = {
            "date": match["date"],
            "round": match.get("round"),
            "stage": _STAGES[match.get("round_type") != "knockout"],
            "stadium": (match.get("stadium") or "").partition(",")[0],
            "has_lineups": bool(match["home"]["lineup"]),
        }
        for side in SIDES:
            row[side], row[f"{side}_score"] = match[side]["team"], match[side]["score"]
            row[f"{side}_tries"] = _tries(match[side])
        yield row


def _tries(side: Record) -> int | None:
    """None if the scoring events fall so far short of the score that a try may be missing."""
    events = [(event["type"].lower(), event["value"]) for event in side.get("scores") or ()]
    listed = sum(_PENALTY_TRY if kind == "penalty try" else value for kind, value in events)
    if side["score"] is None or side["score"] - listed >= _TRY:
        return None
    return sum(kind in ("try", "penalty try") for kind, _ in events)


def _rugby_team_sheets(document: list[Record]) -> pl.DataFrame:
    """All 23 of each side. Which replacements came on is not known before the match."""
    rows = [
        (match["date"][:10], match[side]["team"], player["name"], shirt)
        for match in document
        for side in SIDES
        for shirt, player in (match[side]["lineup"] or {}).items()
    ]
    frame = pl.DataFrame(rows, ["date", "team", "player", "position"], orient="row")
    bench = pl.when(pl.col("position").cast(pl.Int32) > _STARTERS).then(pl.lit("B"))
    return frame.with_columns(position=bench.otherwise("position"))


MLB = Adapter(
    "MLB's Stats API",
    marks=("gamepk", "homepitcherid"),
    columns={
        f"{side}_pitcher{end}": f"{side}pitcher{end[1:]}" for side in SIDES for end in ("", "_id")
    },
    zone="America/Los_Angeles",  # in which every game starts on its official date
    local_dates=True,
    from_text=_reader("gamePk", _mlb_rows),
)
NHL = Adapter(
    "the NHL's stats API",
    marks=("gamestateid", "decided"),
    zone="America/New_York",
    local_dates=True,
    from_text=_reader("visitingTeamId", _nhl_rows),
)
RUGBY_DATA = Adapter(
    "Rugby-Data",
    marks=("haslineups", "hometries"),
    zone=AT_THE_GROUND,
    from_text=_reader("lineup", _rugby_rows, _rugby_team_sheets),
)
