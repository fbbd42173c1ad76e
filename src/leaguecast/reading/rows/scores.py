"""A row's scores and other counts as numbers, from whichever cells hold them."""

import math
import re
from collections.abc import Callable
from functools import partial

import polars as pl

from leaguecast import limits
from leaguecast.matches.columns import DATED_FIXTURE, dated_fixture, turned_round
from leaguecast.reading import cells
from leaguecast.reading.columns.sides import AWAY_FIRST
from leaguecast.reading.findings import Reading, Row, shown
from leaguecast.reading.grammar import notes, score_cells
from leaguecast.reading.grammar.headings import COUNTS, SIDES
from leaguecast.reading.grammar.score_cells import GOAL, SideScore, both_scores, side_score
from leaguecast.reading.questions import answer

COUNT_COLUMNS = [f"{side}_{count}" for count in ("score", *COUNTS) for side in SIDES]
# 0-0 is also what people write for a match that was not played.
REAL_SCORE = ((pl.col("home_score") > 0) | (pl.col("away_score") > 0)).fill_null(False)
_ONE_CELL = {"score": "score", "extra_time": "extra_time", "penalties": "shootout"}
_SCORE_THEN_WORDS = re.compile(r"(\d+(?: ?[-:] ?\d+)?)? ?\(?([^\d]+?)\)? ?(\d+ ?[-:] ?\d+)?")
_LETTERS = {"f": "forfeit", "f-f": "double forfeit", "h-w": "away ff", "a-w": "home ff"}
_FATES = ("w", "l", "win", "loss")  # which stand opposite a forfeit
_CALLED_OFF = ("postponed", "cancelled", "abandoned")
_EXTRA_TIME = [("added", "they add to the score"), ("included", "the higher is the final score")]
_SLIPS = {  # what a cell that is no score may start with, and what to say of it
    r"\d{4}-\d\d-\d\d|\d\d?-[a-z]{3}|[a-z]{3}-\d|\d+/\d+/|\d+:\d\d:": (
        ": a spreadsheet made it a date. Format the column as text and retype it."
    ),
    r"-\d": ", and a score cannot be negative. Correct it.",
    r"\d+\.\d+ ?[.( ]": ", whose goals and behinds do not add up to the total. Correct it.",
}


def with_scores(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Type the counts. Words in a score's place become a note, and `OT` goes to `overtime`."""
    if "overtime" in frame.columns:
        frame = frame.with_columns(cells.each_distinct(frame["overtime"], score_cells.decided_in))
    if "score" in frame.columns:
        frame = _without_clocks(frame, reading)
    frame = _with_words_as_notes(frame)
    frame = _with_counts(frame, reading)
    if "home_score" not in frame.columns:
        counted = "home_behinds" in frame.columns and "home_goals" in frame.columns
        frame = frame.with_columns(
            (goals_and_behinds(side) if counted else pl.lit(None, pl.Int32)).alias(f"{side}_score")
            for side in SIDES
        )
    if "home_extra_time" in frame.columns:
        frame = _with_extra_time(frame, reading)
    return _without_penalty_goals(frame) if "home_shootout" in frame.columns else frame


def team_on(side: pl.Expr) -> pl.Expr:
    """The name of the team that `home` or `away` stands for."""
    return pl.when(side == "home").then("home").when(side == "away").then("away")


def team_named(cell: pl.Expr) -> pl.Expr:
    """The team that a cell gives: by its name, or else as `H`, `away` or `Home win`."""
    text = cell.str.strip_chars().str.to_lowercase().str.replace("[ _](win|team)$", "")
    home, away = (pl.col(side).str.to_lowercase().str.replace(" (win|team)$", "") for side in SIDES)
    by_name = pl.when(text == home).then("home").when(text == away).then("away")
    return pl.coalesce(by_name, team_on(text.replace({"h": "home", "a": "away"})))


def goals_and_behinds(side: str) -> pl.Expr:
    return GOAL * pl.col(f"{side}_goals") + pl.col(f"{side}_behinds")


def _without_clocks(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Fixture lists often show the kick-off where the score will go."""
    texts = frame["score"].unique()
    colons = texts.filter(texts.str.contains(":", literal=True))
    is_a_clock = colons.str.contains(r"^\s*([012]\d:[0-5][05]|\d:(00|15|30|45))\s*$")
    clocks, scores = colons.filter(is_a_clock), colons.filter(~is_a_clock)
    if 2 * scores.str.contains(r":\d\d").sum() > len(scores):  # as in handball
        clocks = clocks.filter(clocks.str.contains(r"[12]\d:00"))
    message = "score is {score!r}, which looks like a time. Leave it blank, or write it like 3-1."
    return reading.refuse(frame, pl.col("score").is_in(clocks.to_list()), message)


def _split_words(text: str) -> tuple[str | None, str | None]:
    """A cell's score and its note, if it has one such as `P-P`, `FF` or `20-0 (forfeit)`."""
    found = _SCORE_THEN_WORDS.fullmatch(cells.plain(text))
    if not found:
        return text, None
    note = _LETTERS.get(found[2].strip(), found[2].strip())
    status = notes.status_word(note)
    if status not in (None, "played"):
        return found[1] or found[3], status if status in _CALLED_OFF else None
    is_a_note = notes.is_telling(note) or note in _FATES
    return (found[1] or found[3], note) if is_a_note else (text, None)


def _with_words_as_notes(frame: pl.DataFrame) -> pl.DataFrame:
    blank = pl.repeat(None, frame.height, dtype=pl.String, eager=True)
    remarks = dict.fromkeys(("home_score", "away_score", "score"), blank)
    for name in remarks:
        column = frame.get_column(name, default=None)
        if column is None or column.cast(pl.Int32, strict=False).count() == column.count():
            continue
        remarks[name] = cells.each_distinct(column, lambda text: _split_words(text)[1])
        decided = cells.each_distinct(column, score_cells.decided_after_score)
        frame = frame.with_columns(cells.each_distinct(column, lambda text: _split_words(text)[0]))
        frame = cells.laid_over(frame, "overtime", decided)
    frame = cells.laid_over(frame, "_note_score", remarks["score"])
    home, away = remarks["home_score"], remarks["away_score"]
    if home.count() or away.count():
        both = home.fill_null("") + "|" + away.fill_null("")
        frame = frame.with_columns(_note_scores=cells.each_distinct(both, _note_from_both))
    return frame


def _note_from_both(both: str) -> str | None:
    """One note from the words in the two sides' cells, as in `FF|` or `postponed|postponed`."""
    home, _, away = both.partition("|")
    said = {"home": home, "away": away}
    forfeits = [side for side in SIDES if re.fullmatch("forfeit(ed)?|ff", said[side])]
    walkovers = [side for side in SIDES if re.fullmatch("walk.?over|w/?o", said[side])]
    if forfeits:
        return f"{forfeits[0]} forfeit" if len(forfeits) == 1 else "double forfeit"
    return f"walkover to {walkovers[0]}" if len(walkovers) == 1 else home or away or None


def _with_counts(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """A row with a count that is no whole number within the limit is an error."""
    counts: dict[str, pl.Series] = {}
    unusable = pl.repeat(False, frame.height, eager=True)
    for name in filter(frame.columns.__contains__, (*COUNT_COLUMNS, *_ONE_CELL)):
        found = _counts_in(frame[name])
        if name in _ONE_CELL and AWAY_FIRST in frame.columns:
            found = turned_round(found, frame[AWAY_FIRST])
        if name == "score" and "home_score" in counts:
            found = found.fill_nan(None)
            _check_agreement(frame, found, counts, reading)
        for column in found:
            wrong = (column < 0) | (column > limits.MAX_SCORE) | (column % 1 != 0)
            if wrong.any():
                fresh = wrong.fill_null(False) & ~unusable
                reading.errors_in(frame.filter(fresh), frame.height, partial(_complaint, name))
                unusable |= fresh
            whole, earlier = column.cast(pl.Int32, strict=False), counts.get(column.name)
            counts[column.name] = whole if earlier is None else whole.fill_null(earlier)
    return frame.drop(*_ONE_CELL, AWAY_FIRST, strict=False).with_columns(**counts).remove(unusable)


def _counts_in(column: pl.Series) -> pl.DataFrame:
    """The numbers that one column's cells hold, under our names. NaN marks other text."""
    if column.name in _ONE_CELL:
        found = _spread(column, both_scores, *SIDES)
        if column.name == "score":
            return found
        found = found.select(pl.col("^.*_score$").name.replace("score", _ONE_CELL[column.name]))
        return found if found.to_series().count() else pl.DataFrame()
    side, _, count = column.name.partition("_")
    numbers = cells.numbers(column)
    if count == "score" and math.isnan(numbers.sum()):
        return _spread(column, lambda text: (side_score(text),), side)
    return numbers.to_frame()


def _spread(
    column: pl.Series, read: Callable[[str], tuple[SideScore, ...]], *sides: str
) -> pl.DataFrame:
    """The numbers that each cell holds, one column for each that any cell has."""
    texts = column.unique().drop_nulls()
    names = [f"{side}_{part}" for side in sides for part in SideScore._fields]
    rows = [(text, *(part for side in read(text) for part in side)) for text in texts]
    schema = {"text": pl.String} | dict.fromkeys(names, pl.Float64)
    found = pl.DataFrame(rows, schema, orient="row")
    kept = [name for name in names if name.endswith("_score") or found[name].count()]
    return column.to_frame("text").join(found, on="text", how="left", maintain_order="left")[kept]


def _check_agreement(
    frame: pl.DataFrame, found: pl.DataFrame, counts: dict[str, pl.Series], reading: Reading
) -> None:
    """A score in one cell must be the one that the row's own score columns give."""
    home, away = (found[f"{side}_score"] != counts[f"{side}_score"] for side in SIDES)
    reading.errors_in(
        frame.filter(home | away),
        frame.height,
        "{match} has the score {score!r}, but {home_score!r} "
        "for the home side and {away_score!r} for the away side. Correct one, or "
        "say which to read with --column score=HEADING or --column home_score=HEADING.",
    )


def _complaint(column: str, row: Row) -> str:
    fault = f"{column} is {shown(row[column])}"
    for pattern, remedy in _SLIPS.items():
        if re.match(pattern, cells.plain(row[column])):
            return fault + remedy
    right = "it like 3-1" if column in _ONE_CELL else f"a whole number up to {limits.MAX_SCORE:,}"
    return f"{fault}, which is no score. Write {right}, or leave it blank if unplayed."


def _with_extra_time(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Fold in columns that give the score after extra time, or the goals of extra time alone.

    Cells below the score can only be extra time's own goals. They settle the others if they are
    most of them, and are otherwise in doubt themselves.
    """
    home, away = pl.col("home_score"), pl.col("away_score")
    home_extra, away_extra = pl.col("home_extra_time"), pl.col("away_extra_time")
    any_goals = home_extra + away_extra > 0
    below_score = any_goals & ((home_extra < home) | (away_extra < away))
    could_be_total = any_goals & ~below_score & (home + away > 0)
    lead = frame.select(below_score.sum().cast(pl.Int64) - could_be_total.sum()).item()
    said = DATED_FIXTURE.replace_strict(reading.options.extra_time, default=None).cast(str)
    odd_one = (below_score & (lead <= 0)) | (could_be_total & (lead == 0))
    reading.each(
        "error",
        frame.filter(odd_one, said.is_null()),
        "{match} is {home_score}-{away_score}, with {home_extra_time}-{away_extra_time} for extra "
        "time, unlike other rows. Correct it, or say what it means.",
        lambda row: [answer("extra_time", dated_fixture(row), *each) for each in _EXTRA_TIME],
    )
    alone = (said == "added").fill_null(lead > 0)
    adds = any_goals & ((home == away) | said.is_not_null())
    is_total = ~below_score & (home_extra + away_extra > home + away)
    changes = pl.when(alone).then(adds).otherwise(is_total)
    final = (home * alone + home_extra, away * alone + away_extra)
    # Where only some results have these cells, those are the ones that went on.
    only_some = (home_extra.is_null() & home.is_not_null()).any()
    went_on = (changes | (only_some & home_extra.is_not_null())).fill_null(False)
    overtime = pl.lit(frame.get_column("overtime", default=None), pl.String)
    earlier = [frame.get_column(f"{side}_score_90", default=None) for side in SIDES]
    frame = frame.with_columns(
        home_score_90=pl.when(went_on).then(home).otherwise(earlier[0]),
        away_score_90=pl.when(went_on).then(away).otherwise(earlier[1]),
        home_score=pl.when(changes).then(final[0]).otherwise(home),
        away_score=pl.when(changes).then(final[1]).otherwise(away),
        overtime=pl.coalesce(overtime, pl.when(went_on).then(pl.lit("overtime"))),
    )
    return frame.drop("home_extra_time", "away_extra_time")


def _without_penalty_goals(frame: pl.DataFrame) -> pl.DataFrame:
    """Penalties in most matches, level or not, were kicked in play and are no shoot-outs."""
    unlevel = pl.col("home_score") != pl.col("away_score")
    kicked = unlevel & (pl.col("home_shootout") + pl.col("away_shootout") > 0)
    if not frame.select((kicked.sum() > 3) & (2 * kicked.sum() > unlevel.sum())).item():
        return frame
    goals = {f"{side}_penalty_goals": f"{side}_shootout" for side in SIDES}
    return frame.with_columns(**goals).drop(goals.values())
