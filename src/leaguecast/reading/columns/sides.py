"""Which columns hold each side and its score, where several could or the host is not first."""

import math
import re
from collections.abc import Mapping
from itertools import permutations

import polars as pl

from leaguecast.errors import LeaguecastError
from leaguecast.reading import cells
from leaguecast.reading.findings import shown
from leaguecast.reading.grammar.headings import (
    AT_HOME_HEADINGS,
    HEADINGS,
    MEANINGS,
    SIDES,
    TEAM_ROW_HEADINGS,
    key,
    places_of,
)
from leaguecast.reading.grammar.notes import status_word
from leaguecast.reading.grammar.score_cells import both_scores
from leaguecast.reading.grid import ColumnMap
from leaguecast.reading.questions import Question, column

AWAY_FIRST = "_away_first"  # marks the rows whose scores in one cell start with the visitors'
# What may stand between two teams in one cell. The second kind may also be part of a name.
LINKS = (r"\s(?:[vV][sS]?\.?|@)\s", r"\s(?:[-–]|at)\s")
BY_ORDER = re.compile("1|teama|^(score|goals)a$")  # in a heading of the first team, wherever it was
_SIDE_SCORES = ("home_score", "away_score")
_COUNT = re.compile(r"\d+(\.0)?")
_A_WIN = 5  # table points, at most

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


def choose_score_columns(columns: ColumnMap, chosen: Mapping[str, str]) -> None:
    """Leave either `score`, or `home_score` and `away_score`, or both if they can be compared."""
    if "score" in chosen and "score" in columns:
        for name in {*_SIDE_SCORES} - chosen.keys():
            columns.release(name)
    elif "score" in columns.places:
        columns.put("score", _best_score_column(columns))
    in_one_cell = "score" in columns and holds_scores(columns, "score")
    if "score" in columns.places and "score" not in chosen and _says_only_who_won(columns):
        columns.release("score")
    if not in_one_cell and "home_score" not in columns:
        _ask_goals_or_points(columns)
    for side in SIDES:
        _choose_side_score(columns, side, in_one_cell, "score" in chosen)
    by_side = all(name in columns for name in _SIDE_SCORES)
    if by_side and (not in_one_cell or any(name in chosen for name in _SIDE_SCORES)):
        columns.release("score")


def find_unheaded_scores(columns: ColumnMap) -> None:
    """Read the scores that stand between the two teams, in columns with no heading."""
    places = columns.places
    if not {*SIDES} <= places.keys() or any(re.search("score|goals|points", n) for n in places):
        return
    first, second = sorted(SIDES, key=places.__getitem__)
    between = range(places[first] + 1, places[second])
    unheaded = {at: columns.sample(at) for at in between if columns.is_unheaded(at)}
    whole = [at for at, texts in unheaded.items() if any(map(_plain_score, texts))]
    halves = [at for at, texts in unheaded.items() if any(map(_COUNT.fullmatch, texts))]
    if len(whole) == 1 and not halves:
        columns.put("score", whole[0])
    elif len(halves) == 2 and not whole:
        columns.put(f"{first}_score", halves[0])
        columns.put(f"{second}_score", halves[1])


def _ask_goals_or_points(columns: ColumnMap) -> None:
    """Beside goals, points too high for a win's may be the score, or the table's with a bonus."""
    pairs = [[f"{side}_{count}" for side in SIDES] for count in ("goals", "points")]
    has_both = all(name in columns for pair in pairs for name in pair)
    if not has_both or "home_behinds" in columns or "home_tries" in columns:
        return
    if any((cells.numbers(columns.cells[name]).fill_nan(0) > _A_WIN).any() for name in pairs[1]):
        headings = [map(columns.heading, pair) for pair in pairs]
        answers = [column(home_score=home, away_score=away) for home, away in headings]
        raise Question("the score could be each side's goals, or its points.", answers)


def _choose_side_score(columns: ColumnMap, side: str, in_one_cell: bool, told: bool) -> None:
    """Goals are the score unless the sport has other ways to score. Points may be the table's."""
    score, goals = f"{side}_score", f"{side}_goals"
    points = columns.release(f"{side}_points")
    if score in columns or (in_one_cell and (told or goals not in columns)):
        return
    other_ways = f"{side}_behinds" in columns or f"{side}_tries" in columns
    high = points is not None and (cells.numbers(columns.at(points)).fill_nan(0) > _A_WIN).any()
    if goals in columns and not other_ways and not high:
        columns.rename(goals, score)
    elif points is not None and not in_one_cell:
        columns.put(score, points)


def missing_score_columns(columns: ColumnMap) -> list[str]:
    """The columns that must be there, since one side has its own."""
    sides_given = sum(name in columns for name in _SIDE_SCORES)
    if sides_given == 2 or (sides_given == 0 and "score" in columns):
        return []
    return [
        f"{side}_{count}"
        for count in ("score", "behinds", "goals")
        for side in SIDES
        if f"home_{count}" in columns or f"away_{count}" in columns
    ]


def _says_only_who_won(columns: ColumnMap) -> bool:
    """Whether a column headed Result has words, such as won and lost, and no scores."""
    texts = columns.sample(columns.places["score"])
    in_words = bool(texts) and not any(re.search(r"\d", t) or status_word(t) for t in texts)
    return in_words and key(columns.heading("score")) == "result"


def require_twin_scores(columns: ColumnMap, chosen: Mapping[str, str]) -> None:
    """One side's goals must not be set against the other's points, nor be the other's own."""
    if not {*_SIDE_SCORES} <= columns.places.keys() or {*_SIDE_SCORES} <= chosen.keys():
        return
    home, away = (columns.heading(name) for name in _SIDE_SCORES)
    away_is_first = columns.places.get("away", 0) < columns.places.get("home", 0)
    is_numbered = BY_ORDER.search(columns.keys[columns.places["home_score"]])
    if away_is_first and is_numbered and names_the_host(columns):
        answers = [column(home_score=a, away_score=b) for a, b in permutations([away, home])]
        raise Question(f"{shown(home)} could be the score of either side.", answers)
    kinds = [re.findall("goal|point|pts|set|run|score", key(each)) for each in (home, away)]
    if all(kinds) and kinds[0] != kinds[1]:
        raise Question(
            f"{shown(home)} and {shown(away)} seem to count different things. Name each side's "
            "score with --column, or say that these are the two.",
            [column(home_score=home, away_score=away)],
        )


def holds_scores(columns: ColumnMap, name: str) -> bool:
    """Whether a column has cells like 3-1. One headed Result may have only W, D and L."""
    texts = columns.cells[name].drop_nulls().unique(maintain_order=True).head(200)
    return any(_plain_score(text) for text in texts)


def _plain_score(text: str) -> str | None:
    home, away = both_scores(text)
    return None if home.score is None or math.isnan(home.score) else f"{home.score}-{away.score}"


def _best_score_column(columns: ColumnMap) -> int:
    """The one to read, of the columns that are headed as a score in one cell."""
    usual = columns.places["score"]
    others = [place for place in columns.spare() if columns.keys[place] in HEADINGS["score"]]
    if not others:
        return usual
    holding = [at for at in (usual, *others) if any(map(_plain_score, columns.sample(at)))]
    best, *rest = holding or [usual]
    scores = cells.each_distinct(columns.at(best), _plain_score)
    for place in rest:
        other = cells.each_distinct(columns.at(place), _plain_score)
        # A Final Score may differ from a Score, which is then the one at half or full time.
        is_final = columns.keys[best] == "finalscore"
        differs = scores.is_null() if is_final else scores.ne_missing(other)
        rows = (differs & other.is_not_null()).arg_true()
        if len(rows):
            headings = columns.sheet.headings
            raise Question(
                f"{shown(headings[best])} and {shown(headings[place])} give different scores in "
                f"row {rows[0] + columns.sheet.first_row}. Correct one, or say which to read.",
                [column(score=headings[best]), column(score=headings[place])],
            )
    return best


def follow_order_of_columns(columns: ColumnMap) -> None:
    """A score in one cell starts with the visitors' if the sheet's columns do."""
    places = columns.places
    one_cell = [name for name in ("score", "penalties", "extra_time") if name in places]
    if not (columns.sheet.ordered and one_cell and "home" in places):
        return
    away, home = places["away"], places["home"]
    # Sorted or reversed columns say nothing of the score, nor does a club's own name after it.
    is_early = places[one_cell[0]] < (home if "_listed_for" in columns else away)
    if away < places["date"] < home or (away < home and is_early):
        if "home_score" in columns or not holds_scores(columns, one_cell[0]):
            return
        raise LeaguecastError(
            "the order of its columns does not show whose score comes first. Put the two teams' "
            "columns side by side before the score, in its order."
        )
    if away < home:
        _turn_scores(columns, pl.repeat(True, columns.sheet.cells.height, eager=True))


def _turn_scores(columns: ColumnMap, rows: pl.Series) -> None:
    columns.cells[AWAY_FIRST] = rows ^ columns.cells.get(AWAY_FIRST, False)


def require_scores_to_be_named(columns: ColumnMap) -> None:
    """Results under unknown headings must not pass for fixtures."""
    if any(name in columns for name in ("home_score", "score", "home_behinds")):
        return
    suspects: list[str] = []
    for place in columns.spare_or_extra():
        if re.search(r"number|no$|id$|odds|line", columns.keys[place]):
            continue
        texts = columns.at(place).drop_nulls().head(200).str.strip_chars()
        for pattern, scores in ((r"^\d{1,3}(\.0)?$", 1), (r"^\d+ ?[-–] ?\d+$", 2)):
            if 2 * texts.str.contains(pattern).sum() > len(texts):
                suspects += [columns.sheet.headings[place]] * scores
    if len(suspects) < 2:
        return
    named = list(dict.fromkeys(suspects))
    pairs = list(permutations(named[:3], 2))
    raise Question(
        f"no heading names the scores, but {', '.join(map(shown, named))} may hold them. Say which "
        "do, with --column. If these are fixtures, add an empty column headed score.",
        [column(score=each) for each in named if suspects.count(each) > 1]
        + [column(home_score=home, away_score=away) for home, away in pairs],
    )


def names_the_host(columns: ColumnMap) -> bool:
    """Whether the first team's heading says that it was at home."""
    return bool(re.search("home|host|^h ?team", columns.heading("home"), re.IGNORECASE))


def find_team_columns(columns: ColumnMap) -> None:
    """Read Team and Opponent as the two sides, if a column says which was at home."""
    if "away" not in columns and "home" in columns.places:
        texts = columns.sample(columns.places["home"])
        if texts and all(_ground(text, "home") for text in texts):
            columns.release("home")
    places = places_of(columns.keys, TEAM_ROW_HEADINGS)
    has_sides = any(name in columns for name in (*SIDES, "teams"))
    if has_sides or "team" not in places or "date" not in columns:
        return
    if "opponent" not in places:
        raise LeaguecastError(
            f"it has a row for each team, under {shown(columns.sheet.headings[places['team']])}, "
            "and no column for the opponent. Give each match one row that names both sides, or "
            "say which columns do with --column home=HEADING --column away=HEADING."
        )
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
    may_be_away = "home" in columns.places and not names_the_host(columns)
    if not may_be_away or (place := _ground_column(columns)) is None:
        return
    columns.converted[place] = "which side was at home"
    ground = cells.each_distinct(columns.at(place), lambda text: _ground(text, columns.keys[place]))
    neutral = (ground == "neutral").fill_null(False)
    first, second = columns.cells["home"], columns.cells["away"]
    # On neutral ground the order is that of the names, so that both teams' rows agree.
    swapped = ((ground == "away") | (neutral & (first > second))).fill_null(False)
    _swap_sides(columns, swapped, {})
    columns.cells.setdefault("neutral", neutral.cast(pl.String))
    columns.cells["_listed_for"] = first


def part_teams(columns: ColumnMap, chosen: Mapping[str, str]) -> None:
    """`A v B` is at A's ground, and `A @ B` at B's."""
    texts = columns.cells.pop("teams").str.replace_all(r"\s+", "  ")  # so that links never overlap
    sure, unsure = (texts.str.extract_all(link) for link in LINKS)
    links = sure.zip_with(sure.list.len() > 0, unsure)
    if len(unclear := (links.list.len() > 1).arg_true()):
        raise LeaguecastError(
            f"row {unclear[0] + columns.sheet.first_row} does not show where one team's name ends. "
            "Put a single v between the two, or give each a column of its own."
        )
    link = links.list.first()
    first, second = texts.str.splitn(link.fill_null("\n"), 2).struct.unnest()
    columns.cells |= {"home": first, "away": second}
    _swap_sides(columns, link.str.contains("@|at").fill_null(False), chosen)


def _swap_sides(columns: ColumnMap, rows: pl.Series, chosen: Mapping[str, str]) -> None:
    """Exchange the teams and all that goes by their order. What is said to be the host's stays."""
    for name in [name for name in columns.cells if name.startswith("home")]:
        heading, twin = key(columns.heading(name)), name.replace("home", "away", 1)
        is_headed = MEANINGS.get(heading, "").startswith("home") or "home" in heading
        stays = name in chosen or (is_headed and not BY_ORDER.search(heading))
        if twin in columns and (name == "home" or not stays):
            ours, theirs = columns.cells[name], columns.cells[twin]
            columns.cells[name] = theirs.zip_with(rows, ours)
            columns.cells[twin] = ours.zip_with(rows, theirs)
    _turn_scores(columns, rows)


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
    if not names_the_host(columns) and (letters := _letters(columns)) is not None:
        won, lost = letters.is_in(_WON), letters.is_in(_LOST)
        named = pl.when(won).then(columns.cells["home"]).when(lost).then(columns.cells["away"])
        columns.cells["winner"] = pl.select(named).to_series()
    if "winner" not in columns or "score" not in columns:
        return
    parts = columns.cells["score"].str.extract_groups(r"(\d+) ?[-–:] ?(\d+)").struct.unnest()
    first, second = parts.cast(pl.Int64, strict=False)
    winner = columns.cells["winner"].str.strip_chars().str.to_lowercase()
    away = columns.cells["away"].str.strip_chars().str.to_lowercase()
    away_won = (winner == away).fill_null(False) | winner.is_in(["a", "away"]).fill_null(False)
    home_is_first = columns.places["home"] < columns.places["away"] or not columns.sheet.ordered
    backwards = (away_won if home_is_first else ~away_won) & (first > second).fill_null(False)
    if (first >= second).all() and backwards.any():
        _turn_scores(columns, backwards)


def _letters(columns: ColumnMap) -> pl.Series | None:
    """W and L, in a column of their own or before the score, which are said of the first team."""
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
