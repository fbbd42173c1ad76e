"""ESPN's basketball schedules and box scores, as the SportsDataverse compiles them."""

import polars as pl

from leaguecast.reading.grammar.headings import SIDES
from leaguecast.reading.grid import Sheet
from leaguecast.reading.publishers.adapter import Adapter

_MARKS = ("status_type_name", "home_display_name", "season_type", "type_abbreviation")
_REGULAR, _PLAYOFFS, _PLAY_IN = 2, 3, 5  # as `season_type`
_FOR_NO_TABLE = ("ALLSTAR", "CC")  # as `type_abbreviation`. The second is the cup's final
_CALLED_OFF = {"STATUS_POSTPONED": "postponed", "STATUS_CANCELED": "cancelled"}
_FORFEIT = "STATUS_FORFEIT"
_QUARTERS = 4
_STATISTICS = {
    "field_goals_made": "field_goals",
    "field_goals_attempted": "field_goal_attempts",
    "three_point_field_goals_made": "threes",
    "free_throws_made": "free_throws",
    "free_throws_attempted": "free_throw_attempts",
    **{name: name for name in ("minutes", "points", "offensive_rebounds", "defensive_rebounds")},
    **{name: name for name in ("assists", "steals", "blocks", "turnovers", "fouls", "plus_minus")},
}


def _is_true(heading: str) -> pl.Expr:
    return pl.col(heading).cast(pl.String).str.to_lowercase().eq_missing("true")


def _number(heading: str) -> pl.Expr:
    return pl.col(heading).cast(pl.String).cast(pl.Float32, strict=False)


def _schedule(text: bytes) -> Sheet | None:
    """The games that count, under our own headings. An unplayed one has the score 0-0 there."""
    header = text[:5_000].decode(errors="ignore").partition("\n")[0]
    if not {*_MARKS} <= {*header.replace('"', "").split(",")}:
        return None
    status, kind = pl.col("status_type_name"), _number("season_type").cast(pl.Int32)
    is_over = _is_true("status_type_completed") & ~status.is_in([*_CALLED_OFF, _FORFEIT])
    in_doubt = pl.col("notes_headline").str.contains("(?i)if necessary").fill_null(False)
    counts = kind.is_in([_REGULAR, _PLAYOFFS, _PLAY_IN]) & (is_over | ~in_doubt)
    counts &= ~pl.col("type_abbreviation").is_in(_FOR_NO_TABLE).fill_null(False)
    # Until a series is over, the next round names both of its sides, as in `Knicks/Pistons`.
    teams = {side: pl.col(f"{side}_display_name").str.replace(".*/.*", "TBD") for side in SIDES}
    winner = pl.when(_is_true("home_winner")).then(teams["home"]).otherwise(teams["away"])
    try:
        games = pl.read_csv(text, infer_schema=False).filter(counts)
        frame = games.select(
            date=pl.when(_is_true("time_valid")).then("date").otherwise("game_date"),
            stage=pl.when(kind == _REGULAR).then(pl.lit("regular")).otherwise(pl.lit("finals")),
            status=status.replace_strict(_CALLED_OFF, default=None),
            **teams,
            **{
                f"{side}_score": pl.when(is_over).then(_number(f"{side}_score")).cast(pl.Int32)
                for side in SIDES
            },
            overtime=pl.when(is_over)
            .then(_number("status_period") - _QUARTERS)
            .cast(pl.Int32)
            .clip(0),
            awarded_to=pl.when(status == _FORFEIT).then(winner),
            venue="venue_full_name",
            neutral=_is_true("neutral_site"),
            espn_game_id="id",
        )
    except pl.exceptions.PolarsError:
        return None
    return Sheet(frame.columns, frame.cast(pl.String), first_row=2)


def box_scores(given: pl.LazyFrame) -> pl.DataFrame | None:
    """Team sheets in our own layout, if these are the SportsDataverse's box scores."""
    headings = given.collect_schema().names()
    if "athlete_display_name" not in headings:
        return None
    played = given.filter(_number("minutes").is_not_null(), ~_is_true("did_not_play"))
    return played.select(
        date=pl.col("game_date").cast(pl.String).str.to_date("%F"),
        team="team_display_name",
        player="athlete_display_name",
        player_id=pl.col("athlete_id").cast(pl.String),
        **{ours: _number(theirs) for theirs, ours in _STATISTICS.items() if theirs in headings},
    ).collect()


SCHEDULE = Adapter(
    "SportsDataverse",
    marks=("espngameid", "awardedto"),
    zone="America/Los_Angeles",  # in which every game starts on its local date
    local_dates=True,
    from_text=_schedule,
)
