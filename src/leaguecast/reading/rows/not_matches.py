"""Setting aside the rows of a sheet that are no matches: blanks, totals, byes and placeholders."""

import re
from collections.abc import Collection

import polars as pl

from leaguecast import limits
from leaguecast.errors import LeaguecastError
from leaguecast.matches.columns import TEAMS
from leaguecast.reading import cells
from leaguecast.reading.columns.contents import TWO_TEAMS
from leaguecast.reading.findings import Reading, fixture, involving, shown
from leaguecast.reading.grammar.headings import HEADINGS, SIDES, key
from leaguecast.reading.grammar.score_cells import turned_round
from leaguecast.reading.questions import alias

PLACEHOLDER = "teams to be decided"

_HOME, _AWAY, _DATE = pl.col("home"), pl.col("away"), pl.col("date")
_UNDATED = ~_DATE.str.contains(r"\d").fill_null(False)
_NUMBER_AFTER_NAME = r"\s*\(\d{1,2}\)\s*$"
_REMARK_AFTER_NAME = r"(?i)\s*[(\[](forfeit\w*|ff|withdr[ae]w\w*|w/o|walkover|default(?:ed)?)[)\]]$"


def check_team_count(teams: int) -> None:
    if teams > limits.MAX_TEAMS:
        fault = f"{teams:,} teams are named, and the limit is {limits.MAX_TEAMS:,}."
        raise LeaguecastError(f"{fault} Check that the home and away columns hold teams.")


def with_tidy_teams(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with one plain name in each of `home` and `away`."""
    if "teams" in frame.columns:
        frame = _with_sides_apart(frame)
    frame = _without_match_numbers(frame)
    check_team_count(len(names := _names(frame)))
    if changes := {name: tidy for name in names if (tidy := cells.team(name)) != name}:
        frame = frame.with_columns(pl.col(SIDES).replace(changes))
    if any(re.search(_REMARK_AFTER_NAME, name.strip()) for name in names):
        for side in SIDES:  # as in `Jets (forfeit)`
            note = side + " " + pl.col(side).str.extract(_REMARK_AFTER_NAME)
            name = pl.col(side).str.replace(_REMARK_AFTER_NAME, "")
            frame = frame.with_columns(note.alias(f"_note_{side}"), name)
    return frame


def _without_match_numbers(frame: pl.DataFrame) -> pl.DataFrame:
    """Some lists count each team's matches after its name, as in `Ashby (12)`."""
    top = frame["home"].head(20).drop_nulls()
    has_scores = "home_score" in frame or "score" in frame  # or else the numbers may be those
    if top.is_empty() or not has_scores or not top.str.contains(_NUMBER_AFTER_NAME).all():
        return frame
    bare = frame.with_columns(pl.col(SIDES).str.replace(_NUMBER_AFTER_NAME, ""))
    names, bare_names = len(_names(frame)), len(_names(bare))
    counted = names > 3 * bare_names or names == 2 * len(frame)
    return bare if counted and bare_names > 3 else frame


def _with_sides_apart(frame: pl.DataFrame) -> pl.DataFrame:
    """`A v B` is at A's ground, and `A @ B` at B's."""
    frame = frame.with_columns(pl.col("teams").str.extract_groups(TWO_TEAMS).struct.unnest())
    visiting = pl.col("link").is_in(["@", "at"])
    frame = frame.with_columns(
        home=pl.when(visiting).then(_AWAY).otherwise(_HOME).fill_null(pl.col("teams")),
        away=pl.when(visiting).then(_HOME).otherwise(_AWAY),
    )
    if "score" in frame.columns:
        turned = turned_round(frame["score"])
        frame = frame.with_columns(score=pl.when(visiting).then(turned).otherwise("score"))
    return frame.drop("teams", "link")


def matches_only(
    frame: pl.DataFrame, date_heading: str, clubs: Collection[str], reading: Reading
) -> pl.DataFrame:
    """The frame without its rows that are no matches, which the account lists.

    `clubs` are the names that the league or the user lists, and so are teams.
    """
    if frame["home"].has_nulls() or frame["away"].has_nulls():
        frame = _without_teamless_rows(frame, reading)
    names = _names(frame)
    if headings := [name for name in names if key(name) in ("", *HEADINGS["home"])]:
        repeated = involving(*headings) & _UNDATED & _DATE.is_not_null()
        frame = reading.set_aside(frame, repeated, "repeats the header")
    if "date" in date_heading.lower() and any(re.search("home|visitor", n.lower()) for n in names):
        frame = reading.set_aside(frame, _DATE.eq(date_heading), "repeats the header")
    names = [name for name in names if name not in clubs]
    byes, undecided = (list(filter(test, names)) for test in (cells.no_opponent, cells.undecided))
    if not byes and not undecided:
        return frame
    # A name with results, such as Rest or a school's "1st", is a team after all, unless it is TBA.
    scored = set(_names(frame.filter(_has_score(frame))))
    byes = [name for name in byes if name not in scored or " " in name or "bye" in name.lower()]
    undecided = [name for name in undecided if name not in scored or name[0] in "Tt"]
    for name in sorted(scored.intersection(undecided)):
        row = frame.filter(involving(name), _has_score(frame)).row(0, named=True)
        message = f"{fixture(row)} has a score. Name both teams, unless {shown(name)} is one."
        reading.at("error", row, message, [alias("teams", name, meaning="it is a team")])
    frame = reading.set_aside(frame, involving(*byes), "a bye")
    return reading.set_aside(frame, involving(*undecided), PLACEHOLDER)


def _names(frame: pl.DataFrame) -> list[str]:
    return frame.select(TEAMS.drop_nulls()).to_series().to_list()


def _has_score(frame: pl.DataFrame) -> pl.Expr:
    present = [name for name in ("home_score", "away_score", "score") if name in frame.columns]
    above_nil = (pl.col(name).str.contains("[1-9]").fill_null(False) for name in present)
    return pl.any_horizontal(False, *above_nil)


def _without_teamless_rows(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    nobody, one_short = _HOME.is_null() & _AWAY.is_null(), _HOME.is_null() | _AWAY.is_null()
    no_date_cell = _DATE.str.strip_chars().fill_null("") == ""
    frame = reading.set_aside(frame, nobody & no_date_cell & ~_has_score(frame), "blank")
    no_day = ~_DATE.str.contains(cells.HAS_A_DAY).fill_null(False)
    frame = reading.set_aside(frame, (one_short & _UNDATED) | (nobody & no_day), "not a match")
    said_bye = pl.any_horizontal(False, pl.col("^(_note.*|status)$").str.contains(r"(?i)^\s*bye"))
    frame = reading.set_aside(frame, one_short & said_bye, "a bye")
    return reading.set_aside(frame, nobody & ~_has_score(frame), PLACEHOLDER)


def with_both_teams(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """The frame without the matches that lack a team's name, or have one that is too long."""
    for side in SIDES:
        message = f"it names no {side} team. Fill that in, or write BYE or TBA there."
        frame = reading.refuse(frame, frame[side].is_null(), message)
    long = pl.any_horizontal(pl.col(SIDES).str.len_chars() > limits.MAX_NAME_LENGTH)
    message = f"a name is over the limit of {limits.MAX_NAME_LENGTH} characters. Cut it."
    return reading.refuse(frame, long, message)
