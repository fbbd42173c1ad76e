"""Each row's status, from its status cell, its notes and whether it has a score.

A remark changes nothing. Those that may have been meant to are asked about.
"""

import re

import polars as pl

from leaguecast.leagues.names import Names, core_words, team_names, words
from leaguecast.matches.columns import DATED_FIXTURE, dated_fixture, teams_of
from leaguecast.reading import cells
from leaguecast.reading.findings import FRIENDLY, LISTED, Level, Reading, Row, shown, worded
from leaguecast.reading.grammar import notes
from leaguecast.reading.grammar.headings import SIDES
from leaguecast.reading.grammar.notes import LIVE, Meaning
from leaguecast.reading.grammar.score_cells import decided_in
from leaguecast.reading.questions import answer
from leaguecast.reading.rows.scores import COUNT_COLUMNS, REAL_SCORE, team_named, team_on

_HOME, _AWAY, _STATUS = pl.col("home_score"), pl.col("away_score"), pl.col("status")
_BY_SCORE = pl.when(_HOME.is_null() & _AWAY.is_null()).then(pl.lit("scheduled"))
_BY_AWARD = pl.when(pl.col("awarded_to").is_not_null()).then(pl.lit("awarded"))
_SETTLED_STATUS = pl.coalesce(_STATUS, _BY_AWARD, _BY_SCORE, pl.lit("played"))
_NOTED = [f"_{name}" for name in Meaning._fields]  # the columns that a note is read into
ASIDE = "_aside"  # ends the name of a column of notes that is headed as something else
_LONGEST_NOTE = 300
_SAME_SEASON = 60  # days within which a result shows that a team did not withdraw after all

_FEW_SCORES = 8  # in a usual match, for 0-0 to be a likely result
_SETTLES_A_DRAW = r"(?i)\b(pens|penalties|pks|shoot.?out|aet|extra.time)\b"
_LABELS = ("abandoned", "cup tie", "friendly", "playoff", "final", "neutral ground")
_LEAVING = re.compile(r"(?i)withdr|w/d|out\b|fold|disband|resign|expel|left")


def with_statuses(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Settle `status`, `awarded_to` and `withdrawn`. A row that does not count loses its score."""
    if "awarded_to" not in frame.columns:
        frame = frame.with_columns(awarded_to=pl.lit(None, pl.String))
    frame = _with_status_words(frame)
    if "winner" in frame.columns:
        frame = frame.with_columns(_named_winner=team_named(pl.col("winner")))
    if any(name.startswith("_note") for name in frame.columns):
        frame = _with_notes_applied(frame, reading)
    frame = frame.with_columns(status=_SETTLED_STATUS)
    if "winner" in frame.columns:
        frame = _with_winners_checked(frame, reading)
    frame = _without_contradictions(frame, reading)
    counts = _STATUS.is_in(["played", "awarded"])
    return frame.with_columns(
        pl.when(counts).then(pl.col([name for name in COUNT_COLUMNS if name in frame.columns])),
        status=_STATUS.replace(LIVE, "scheduled"),
    )


def _with_status_words(frame: pl.DataFrame) -> pl.DataFrame:
    """Read the status cells that are one known word. The others become notes."""
    if "status" not in frame.columns:
        return frame.with_columns(status=pl.lit(None, pl.String))
    texts = cells.each_distinct(frame["status"], cells.label)
    known = cells.each_distinct(texts, notes.status_word)
    frame = frame.with_columns(status=known)
    if known.count() < texts.count():
        frame = frame.with_columns(_note_status=pl.when(known.is_null()).then(texts))
    ending = texts.str.extract(r"(?i)\b(\d?ot|so|aet|overtime)$")  # as in Final/OT
    return cells.laid_over(frame, "overtime", cells.each_distinct(ending, decided_in))


def _with_notes_applied(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Every column named `_note*` is read, obeyed where it has a form, and dropped."""
    sources = [name for name in frame.columns if name.startswith("_note")]
    read = {name: _read_notes(frame, name, reading) for name in sources}
    frame = frame.drop(sources).hstack(_combined(list(read.values())))
    frame = _with_labels(_with_awards(frame))
    for name, column in read.items():
        rows = frame.with_columns(column.select("_text", "_is_answered", _own_use="_use"))
        listed = rows.select("_row", note="_text", use="_own_use")
        reading.origins[-1].notes.append(listed.drop_nulls("note"))
        _query_remarks(rows, reading, are_statuses=name == "_note_status")
    if frame["_withdrawn"].count():
        frame = frame.with_columns(withdrawn=team_on(pl.col("_withdrawn")))
        _query_withdrawals(frame, reading)
    frame = _without_awards_to_nobody(frame, reading)
    friendly = pl.col("_uses").list.contains(notes.FRIENDLY)
    frame = reading.set_aside(frame, friendly, FRIENDLY, show=True)
    return frame.drop(*_NOTED, "_uses", "_text", "_is_answered")


def _read_notes(frame: pl.DataFrame, column: str, reading: Reading) -> pl.DataFrame:
    """Each row's `_text`, and the meaning of that or of the answer that stands for it."""
    names, answers = team_names(reading.league), reading.options.notes
    text = cells.each_distinct(frame[column].str.head(_LONGEST_NOTE), cells.label)
    subjects = (DATED_FIXTURE + ": " + pl.lit(text), pl.lit(text)) if answers else ()
    answered = [subject.replace_strict(answers, default=None) for subject in subjects]
    rows = frame.select(*SIDES, _text=text, answer=pl.coalesce(*answered, pl.lit(None, pl.String)))
    rows = rows.with_columns(form=pl.coalesce("answer", "_text"))
    # Final is a status where most results have it. Elsewhere it is the last of the knockouts.
    final = pl.col("form").str.to_lowercase() == "final"
    is_a_status = final & (2 * final.sum() > frame["home_score"].count()) & (final.sum() > 1)
    rows = rows.with_columns(form=pl.when(is_a_status).then(pl.lit("played")).otherwise("form"))
    keys = ["form", *SIDES]
    candidates = rows.filter(pl.col("form").str.contains(notes.MAY_BE_A_FORM)).select(keys).unique()
    spellings = {team: _spellings(team, names) for team in teams_of(candidates)}
    found = [
        (form, home, away, *meaning)
        for form, home, away in candidates.iter_rows()
        if (meaning := notes.read_note(form, spellings[home], spellings[away]))
    ]
    meanings = pl.DataFrame(found, dict.fromkeys([*keys, *_NOTED], pl.String), orient="row")
    rows = rows.join(meanings, on=keys, how="left", maintain_order="left")
    # A column that is full of other things may be telling of those, and not of the match.
    remarks = rows["_text"].count() - rows["_use"].count()
    if column.endswith(ASIDE) and 2 * remarks > rows.height:
        overrules = pl.col("_status").is_in(["awarded", "cancelled", "abandoned"])
        overrules &= pl.col("answer").is_null() & frame.select(REAL_SCORE).to_series()
        rows = rows.with_columns(pl.when(~overrules.fill_null(False)).then(pl.col(_NOTED)))
    return rows.select("_text", *_NOTED, _is_answered=pl.col("answer").is_not_null())


def _spellings(team: str, names: Names) -> list[str]:
    club = names.get(team)
    return [team, *(text for text, owner in names.spellings.items() if owner == club)]


def _combined(columns: list[pl.DataFrame]) -> pl.DataFrame:
    """One meaning a row. Where its notes differ, the first that gives a status stands."""
    combined = {name: pl.coalesce(each[name] for each in columns) for name in _NOTED}
    for name in ("_text", "_is_answered"):
        giving = (pl.when(each["_status"] != "played").then(each[name]) for each in columns)
        combined[name] = pl.coalesce(giving)
    combined["_uses"] = pl.concat_list(each["_use"] for each in columns)
    won = [pl.any_horizontal(each["_winner"] == side for each in columns) for side in SIDES]
    combined["_winner"] = pl.when(*won).then(pl.lit("neither")).otherwise(combined["_winner"])
    awarded = pl.any_horizontal(each["_status"] == "awarded" for each in columns)
    combined["_status"] = pl.when(awarded).then(pl.lit("awarded")).otherwise(combined["_status"])
    return pl.select(value.alias(name) for name, value in combined.items())


def _with_awards(frame: pl.DataFrame) -> pl.DataFrame:
    """Apply the notes' statuses. A forfeit or a withdrawal overrules a status such as Final."""
    noted, uses, withdrawn = pl.col("_status"), pl.col("_uses").list, pl.col("_withdrawn")
    other_side = withdrawn.replace(SIDES, SIDES[::-1])
    winner = pl.coalesce("_winner", pl.when(REAL_SCORE).then(other_side))
    unnamed = winner.is_null() & pl.col("awarded_to").is_null()
    nil_all = uses.contains(notes.FORFEIT) & unnamed & (_HOME == 0) & (_AWAY == 0)
    double = ((winner == "neither") | nil_all).fill_null(False)
    one_score = winner.is_not_null() & (_HOME.is_null() | _AWAY.is_null())
    scores = [
        pl.when(winner == "both")
        .then(pl.when(_HOME == _AWAY).then(score).otherwise(0))
        .when(~double & ~one_score)
        .then(score)
        .alias(f"{side}_score")
        for side, score in zip(SIDES, (_HOME, _AWAY), strict=True)
    ]
    status = (
        pl.when(winner.is_not_null())
        .then(pl.lit("awarded"))
        .when((noted == "postponed") & REAL_SCORE)  # a note often outlives a postponement
        .then(_STATUS)
        .when(uses.contains(notes.STANDS) | _STATUS.is_in(["scheduled", "played"]))
        .then(pl.coalesce(noted, _STATUS))
        .when(withdrawn.is_not_null() | (noted == "awarded"))
        .then(noted)
        .otherwise(pl.coalesce(_STATUS, noted))
    )
    awarded_to = pl.coalesce("awarded_to", team_on(winner))
    frame = frame.with_columns(*scores, status=status, awarded_to=awarded_to, double_forfeit=double)
    frame = frame.with_columns(status=_SETTLED_STATUS)
    return frame if frame["double_forfeit"].any() else frame.drop("double_forfeit")


def _with_labels(frame: pl.DataFrame) -> pl.DataFrame:
    """Add what the notes say of overtime, shoot-outs, neutral grounds, cups and finals."""
    says = pl.col("_uses").list.contains
    noted = {
        "overtime": pl.col("_overtime"),
        "shootout_winner": team_on(pl.col("_shootout_winner")),
        "neutral": pl.when(says(notes.NEUTRAL)).then(True),
        "match_type": pl.when(says(notes.CUP)).then(pl.lit("Cup")),
        "round_name": pl.when(says(notes.STAGE)).then(pl.lit("Playoff")),
    }
    for values in frame.select(**noted):
        frame = cells.laid_over(frame, values.name, values)
    return frame


def _query_withdrawals(frame: pl.DataFrame, reading: Reading) -> None:
    """A team that plays again within weeks may have left one match only."""
    results = frame.filter(REAL_SCORE, pl.col("withdrawn").is_null())
    said = frame.filter(pl.col("withdrawn").is_not_null(), ~pl.col("_is_answered"))
    for row in said.head(LISTED).iter_rows(named=True):
        team, days = row["withdrawn"], (results["date"] - row["date"]).dt.total_days()
        later = results.filter(days.is_between(1, _SAME_SEASON))
        if team in later["home"] or team in later["away"]:
            _ask(reading, "error", row, "{withdrawn} play on, though this row says", [])


def _without_awards_to_nobody(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    named = [name for name in ("awarded_to", "_named_winner", "_winner") if name in frame.columns]
    to_nobody = (_STATUS == "awarded") & _HOME.is_null() & pl.coalesce(named).is_null()
    to_nobody &= ~pl.lit(frame.get_column("double_forfeit", default=False))
    for row in frame.filter(to_nobody).head(LISTED).iter_rows(named=True):
        message = "{match} has no score or awarded_to, and says"
        _ask(reading, "error", row, message, ["double forfeit"])
    return frame.remove(to_nobody)


def _with_winners_checked(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """A column that names the winner must agree with the score, and settles a level match."""
    winner, played = pl.col("_named_winner"), _STATUS == "played"
    frame = reading.refuse(
        frame,
        winner.is_not_null() & (_STATUS == "scheduled"),
        "{match} has the winner {winner!r}, but no score. Ratings and "
        "tables need scores. Give the score or, if it was not played, the status awarded.",
    )
    loser = pl.when(_HOME < _AWAY).then("home").when(_AWAY < _HOME).then("away")
    reading.once(
        frame.filter(played, winner == loser),
        "{match} is read as {home_score}-{away_score}, though its winner "
        "is given as {winner!r}. Correct one, or give it the status awarded.",
    )
    said = pl.lit(frame.get_column("shootout_winner", default=None), pl.String)
    return frame.with_columns(
        awarded_to=pl.coalesce("awarded_to", pl.when(_STATUS == "awarded").then(winner)),
        shootout_winner=pl.coalesce(said, pl.when(played & (_HOME == _AWAY)).then(winner)),
    ).drop("winner", "_named_winner")


def _without_contradictions(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    counts = _STATUS.is_in(["played", "awarded"])
    both = "Give both scores, or neither if it is unplayed."
    no_score = "is marked as played, but has no score. Give it, clear the status, or say where the "
    no_score += "scores are with --column home_score=HEADING --column away_score=HEADING."
    to_come = _STATUS.is_in(["scheduled", "postponed"])
    for wrong, fault in (
        (counts & _HOME.is_null() & _AWAY.is_not_null(), "lacks a score for {home}. " + both),
        (counts & _AWAY.is_null() & _HOME.is_not_null(), "lacks a score for {away}. " + both),
        ((_STATUS == "played") & _HOME.is_null(), no_score),
        (to_come & REAL_SCORE, "is {status} but has a score. Clear the status or the score."),
    ):
        frame = reading.refuse(frame, wrong, "{match} " + fault)
    return frame


def _query_remarks(rows: pl.DataFrame, reading: Reading, *, are_statuses: bool) -> None:
    """`rows` are a sheet's, with one column's text in `_text`, and any form's use in `_own_use`."""
    is_remark = pl.col("_text").is_not_null() & pl.col("_own_use").is_null()
    if not rows.select(is_remark.any()).item():
        return
    says = pl.col("_text").str.contains
    blank, played = _HOME.is_null(), _STATUS == "played"
    to_come = _STATUS == "scheduled"
    undecided = blank & (_STATUS != "awarded") & pl.col("_withdrawn").is_null()
    given_up = says(notes.TELLS_OF_A_FORFEIT) | (to_come & says(notes.TELLS_IF_UNPLAYED))
    unplayed = undecided & (given_up | (to_come & says(notes.TELLS_OF_NO_MATCH)))
    said_abandoned = played & says(notes.BEGINS_ABANDONED) & ~says(r"(?i)result stands\W*$")
    abandoned = ~blank & ((_STATUS == "abandoned") | said_abandoned)
    telling = [notes.TELLS_OF_A_FORFEIT, notes.TELLS_OF_NO_MATCH, notes.TELLS_OF_A_RULING]
    odd_nil_all = ~REAL_SCORE & ((_HOME + _AWAY).mean() > _FEW_SCORES)
    odd_level = (_HOME == _AWAY) & says(_SETTLES_A_DRAW) & pl.col("_shootout_winner").is_null()
    counts = played & pl.any_horizontal(*map(says, telling), odd_nil_all, odd_level, are_statuses)
    overdue = pl.col("date") <= pl.col("date").filter(REAL_SCORE).max()
    waits = to_come & ((overdue & says(r"\pL{2}")) | (are_statuses & ~says(r"\d")))
    what = "status" if are_statuses else "note"
    doubts: list[tuple[Level, pl.Expr, str, list[str]]] = [
        ("error", unplayed, "has no score", ["points shared", "cancelled", "postponed"]),
        ("error", abandoned, "was abandoned with a score", ["abandoned", "result stands"]),
        ("warning", counts & ~abandoned, "counts as a result", ["cancelled"]),
        ("warning", waits & ~unplayed, "is taken as still to be played", ["postponed"]),
    ]
    for level, doubtful, state, forms in doubts:
        asked = rows.filter(doubtful, is_remark)
        asked = asked.unique("_text", keep="first", maintain_order=True) if are_statuses else asked
        for row in asked.head(LISTED).iter_rows(named=True):
            _ask(reading, level, row, f"{{match}} {state}, and its {what} says", forms)


def _ask(reading: Reading, level: Level, row: Row, message: str, forms: list[str]) -> None:
    """Ask which form a row's `_text` stands for. The message leads up to that text."""
    text, teams = row["_text"], (row["home"], row["away"])
    named = [team for team in teams if {*core_words(team)} & {*words(text)}]
    if level == "error" or re.search(notes.TELLS_OF_A_FORFEIT, text):
        forms = [*(f"{team} forfeit" for team in teams), *forms]
    if level == "error" and _LEAVING.search(text):
        forms = [*forms, *(f"{team} withdrawn" for team in named or teams)]
    forms = [*forms, *(form for form in _LABELS if form[:4] in text.lower() and level != "error")]
    # Words that name no team may mean something else in another match.
    subject = text if named and not row["_is_answered"] else f"{dated_fixture(row)}: {text}"
    answers = [answer("notes", subject, form) for form in forms]
    subject = subject if row["_is_answered"] else text
    answers.append(answer("notes", subject, notes.REMARK, "it changes nothing"))
    reading.at(level, row, f"{worded(message, row)} {shown(text)}. What does that mean?", answers)
