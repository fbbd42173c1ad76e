"""Sheets that are written from one team's side, or the winner's, and not from the host's."""

import re

import polars as pl

from leaguecast.errors import LeaguecastError
from leaguecast.reading import cells
from leaguecast.reading.column_map import ColumnMap
from leaguecast.reading.findings import shown
from leaguecast.reading.grammar.headings import (
    AT_HOME_HEADINGS,
    SIDES,
    TEAM_ROW_HEADINGS,
    places_of,
)
from leaguecast.reading.grammar.score_cells import SCORE_PAIR, turned_round
from leaguecast.reading.questions import Question, column

# Where the first team played.
_GROUNDS = {
    **dict.fromkeys(["h", "home", "vs", "vs.", "v"], "home"),
    **dict.fromkeys(["a", "away", "@", "at", "road"], "away"),
    **dict.fromkeys(["n", "neutral"], "neutral"),
}
_AS_OURS = {"team": "home", "opponent": "away", "for": "home_score", "against": "away_score"}
_RESULT_HEADINGS = ("result", "res", "ftr", "htr", "winner", "outcome")
_WON, _LOST = ["w", "win", "won"], ["l", "loss", "lost", "lose"]
_LEVEL = ["d", "t", "draw", "drew", "drawn", "tie", "tied"]
_LETTER_FIRST = r"(?i)^\s*([wldt])[ ,]+\d"


def names_the_host(columns: ColumnMap) -> bool:
    """Whether the first team's heading says that it was at home."""
    return bool(re.search("home|host|^h ?team", columns.heading("home"), re.IGNORECASE))


def find_team_columns(columns: ColumnMap) -> None:
    """Read Team and Opponent as the two sides, if a column says which was at home."""
    if "away" not in columns and "home" in columns.places:
        texts = columns.sample(columns.places["home"])
        if texts and all(_ground(text, "home") for text in texts):
            columns.release("home")
    if any(name in columns for name in (*SIDES, "teams")):
        return
    places = places_of(columns.keys, TEAM_ROW_HEADINGS)
    if "team" in places and "opponent" not in places and "date" in columns:
        raise LeaguecastError(
            f"it has a row for each team, under {shown(columns.sheet.headings[places['team']])}, "
            "and no column for the opponent. Give each match one row that names both sides, or "
            "say which columns do with --column home=HEADING --column away=HEADING."
        )
    if "opponent" not in places or "team" not in places or "date" not in columns:
        return
    if "for" not in places or "against" not in places:
        places = {name: places[name] for name in ("team", "opponent")}
    if _ground_column(columns) is None:
        named = {_AS_OURS[name]: columns.sheet.headings[at] for name, at in places.items()}
        raise Question(
            f"nothing says whether {shown(named['home'])} was at home. Add a column that says "
            "H, A or N (for neutral), or say that it always was.",
            [column(**named)],
        )
    for name, place in list(columns.places.items()):
        if place in places.values():
            columns.release(name)
    for name, place in places.items():
        columns.put(_AS_OURS[name], place)


def put_hosts_first(columns: ColumnMap) -> None:
    """Swap the sides in the rows where the first team was away."""
    if "home" not in columns.places or names_the_host(columns):
        return
    place = _ground_column(columns)
    if place is None:
        return
    columns.converted[place] = "which side was at home"
    ground = cells.each_distinct(columns.at(place), lambda text: _ground(text, columns.keys[place]))
    neutral = (ground == "neutral").fill_null(False)
    first, second = columns.cells["home"], columns.cells["away"]
    # On neutral ground the order is that of the names, so that both teams' rows agree.
    swapped = ((ground == "away") | (neutral & (first > second))).fill_null(False)
    for name in [name for name in columns.cells if name.startswith("home")]:
        twin = name.replace("home", "away", 1)
        if twin in columns:
            ours, theirs = columns.cells[name], columns.cells[twin]
            columns.cells[name] = theirs.zip_with(swapped, ours)
            columns.cells[twin] = ours.zip_with(swapped, theirs)
    if "score" in columns:
        turned = turned_round(columns.cells["score"])
        columns.cells["score"] = turned.zip_with(swapped, columns.cells["score"])
    columns.cells.setdefault("neutral", neutral.cast(pl.String))
    columns.cells["_listed_for"] = first


def _ground(text: str, heading_key: str) -> str | None:
    """Where a cell says that the first team played."""
    if heading_key in AT_HOME_HEADINGS and cells.is_flag(text) and cells.plain(text) != "home":
        return "home" if cells.flag(text) == "True" else "away"
    return _GROUNDS.get(cells.plain(text))


def _ground_column(columns: ColumnMap) -> int | None:
    """The column of H and A, or of @ and blanks, if there is one."""
    for place in columns.spare():
        grounds = {_ground(text, columns.keys[place]) for text in columns.sample(place)}
        is_result = columns.keys[place] in _RESULT_HEADINGS
        if grounds & {"home", "away"} and None not in grounds and not is_result:
            return place
    return None


def put_winners_score_in_its_place(columns: ColumnMap) -> None:
    """Turn round a `3-1` that the first team lost, if every score has the higher number first."""
    if "home" not in columns:
        return
    if not names_the_host(columns):
        _name_winners_from_letters(columns)
    if "winner" not in columns or "score" not in columns:
        return
    score = columns.cells["score"]
    parts = score.str.extract_groups(SCORE_PAIR).struct.unnest()
    first, _, second = parts.cast(pl.Int64, strict=False)
    winner = columns.cells["winner"].str.strip_chars().str.to_lowercase()
    away = columns.cells["away"].str.strip_chars().str.to_lowercase()
    away_won = (winner == away).fill_null(False) | winner.is_in(["a", "away"]).fill_null(False)
    home_is_first = columns.places["home"] < columns.places["away"] or not columns.sheet.ordered
    backwards = (away_won if home_is_first else ~away_won) & (first > second).fill_null(False)
    if (first >= second).all() and backwards.any():
        columns.cells["score"] = turned_round(score).zip_with(backwards, score)


def _name_winners_from_letters(columns: ColumnMap) -> None:
    """W and L, in a column of their own or before the score, are said of the first team."""
    if (letters := _letters(columns)) is None:
        return
    home, away = pl.lit(columns.cells["home"]), pl.lit(columns.cells["away"])
    winner = pl.when(letters.is_in(_WON)).then(home).when(letters.is_in(_LOST)).then(away)
    columns.cells["winner"] = pl.select(winner).to_series()


def _letters(columns: ColumnMap) -> pl.Series | None:
    if "score" in columns and columns.cells["score"].head(50).str.contains(_LETTER_FIRST).any():
        score = columns.cells["score"]
        columns.cells["score"] = score.str.replace(r"(?i)^\s*[wldt][ ,]+(\d)", "$1")
        return score.str.extract(_LETTER_FIRST).str.to_lowercase()
    said = [columns.places["winner"]] if "winner" in columns.places else []
    for place in [*said, *columns.spare()]:
        texts = {cells.plain(text) for text in columns.sample(place)} - {""}
        if texts <= {*_WON, *_LOST, *_LEVEL} and texts & {*_WON} and texts & {*_LOST}:
            columns.converted[place] = "who won"
            return cells.each_distinct(columns.at(place), cells.plain)
    return None
