"""Every match table's columns, which of them are known before a match, and ways to read them."""

from typing import Any

import polars as pl

from leaguecast.leagues.seasons import first_year

STATUSES = ("played", "scheduled", "postponed", "cancelled", "abandoned", "awarded")
REGULAR = "regular"
TEAMS = pl.col("home").append(pl.col("away")).unique()
PAIRING = pl.col("home").hash() ^ pl.col("away").hash()  # the same at either ground
DATED_FIXTURE = pl.format("{} {} v {}", "date", "home", "away")  # see `dated_fixture`

# What is known of a match before it is played. The cut-off hides every other column.
FIXTURE_COLUMNS: dict[str, Any] = {
    "date": pl.Date,  # in the league's time zone
    "kickoff": pl.Datetime("us", "UTC"),
    "season": pl.String,
    "round": pl.String,
    "stage": pl.String,  # REGULAR, or a knockout stage's name
    "status": pl.String,
    "home": pl.String,
    "away": pl.String,
    "venue": pl.String,
    "neutral": pl.Boolean,
}
OPTIONAL_FIXTURE_COLUMNS = ("competition", "group", "venue_as_given")
RESULT_COLUMNS: dict[str, Any] = {
    "home_score": pl.Int32,  # with extra time, without a shoot-out
    "away_score": pl.Int32,
    "shootout_winner": pl.String,
    "awarded_to": pl.String,
}


def with_standard_columns(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with every standard column, typed and first, and its other columns after."""
    standard = FIXTURE_COLUMNS | RESULT_COLUMNS
    is_typed = [*frame.schema.items()][: len(standard)] == [*standard.items()]
    if is_typed and not any(frame[name].has_nulls() for name in ("stage", "neutral", "status")):
        return frame
    typed = frame.with_columns(
        (pl.col(name) if name in frame.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in standard.items()
    )
    unplayed = pl.when(pl.col("home_score").is_null()).then(pl.lit("scheduled"))
    return typed.select(*standard, pl.exclude(*standard)).with_columns(
        pl.col("stage").fill_null(REGULAR),
        pl.col("neutral").fill_null(False),
        pl.coalesce("status", unplayed, pl.lit("played")),
    )


def twin(name: str) -> str:
    """The other side's column, as `away_score` is of `home_score`."""
    return name.replace("home", "away", 1) if "home" in name else name.replace("away", "home", 1)


def turned_round(rows: pl.DataFrame, which: pl.Series | pl.Expr | bool = True) -> pl.DataFrame:
    """The same matches, with the home and away sides exchanged in all of them, or in some."""
    paired = [name for name in rows.columns if twin(name) in rows.columns and name != "away_line"]
    lines = [name for name in rows.columns if name.endswith(("home_line", "handicap_line"))]
    exchanged = {name: rows[twin(name)] for name in paired} | {name: -rows[name] for name in lines}
    chosen = (pl.when(which).then(new).otherwise(old).alias(old) for old, new in exchanged.items())
    return rows.with_columns(chosen)


def season_years(frame: pl.DataFrame) -> dict[str, int]:
    """Each season's first year, by its label, in the order of the rows."""
    openings = frame.group_by("season", maintain_order=True).agg(pl.min("date"))
    return {label: first_year(label) or opening.year for label, opening in openings.rows()}


def teams_of(frame: pl.DataFrame) -> set[str]:
    return set(frame.select(TEAMS.drop_nulls()).to_series())


def fixture(row: dict[str, Any]) -> str:
    return f"{row['home']} v {row['away']}"


def involving(*teams: str) -> pl.Expr:
    return (pl.col("home").is_in(teams) | pl.col("away").is_in(teams)).fill_null(False)


def dated_fixture(row: dict[str, Any]) -> str:
    """What an answer calls a match. Unlike its row's number, this outlasts edits to the file."""
    return f"{row['date']} {fixture(row)}"
