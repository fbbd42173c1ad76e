"""American sports' tables: Basketball Reference, Hockey Reference, nflverse and SportsDataverse."""

import polars as pl

from leaguecast.reading.grammar.headings import SIDES
from leaguecast.reading.grid import ColumnMap, Sheet
from leaguecast.reading.publishers.adapter import Adapter

_CUP = "NBA Cup|In-Season Tournament"
_ABROAD = r" (FI|SE|DE|CZ|CH|GB|FR|MX|AU)\)$"


def _convert_basketball(columns: ColumnMap) -> None:
    """The notes mark play-in games and Cup games. Of the Cup's, only the final is off the table."""
    notes = columns.take("notes", "stage")
    day = columns.cells["date"].str.to_date("%a %b %d %Y", strict=False)
    in_cup, play_in = notes.str.contains(_CUP), notes.str.contains("Play-In")
    # The final is the Cup's last game. It is alone on its day, after two semi-finals in December.
    cup_days = day.filter(in_cup).drop_nulls().sort().to_list()
    ended = len(cup_days) > 2 and cup_days[-1].month == 12 and cup_days[-3] == cup_days[-2]
    final_day = cup_days[-1] if ended and cup_days[-2] < cup_days[-1] else None
    is_final = pl.lit(in_cup) & pl.lit(day).eq_missing(final_day)
    stage = pl.when(play_in).then(pl.lit("play-in")).when(is_final).then(pl.lit("cup final"))
    columns.cells["stage"] = pl.select(stage).to_series()
    columns.cells["notes"] = notes.str.replace(f"{_CUP}|Play-In Game", "")


def _convert_hockey(columns: ColumnMap) -> None:
    """A note such as `at Veikkaus Arena (Helsinki FI)` gives an unusual ground."""
    notes = columns.take("notes", "venue")
    columns.cells["venue"] = notes.str.extract(r"^at (.+?)(?: \(.*\))?$")
    columns.cells["neutral"] = notes.str.contains(_ABROAD).cast(pl.String)
    columns.cells["notes"] = notes.str.replace("^at .*", "")


BASKETBALL = Adapter(
    "Basketball Reference",
    marks=("date", "visitorneutral", "homeneutral", "pts", "notes"),
    columns={"time": "startet"},
    convert=_convert_basketball,
    zone="America/New_York",
    local_dates=True,
)
HOCKEY = Adapter(
    "Hockey Reference",
    marks=("date", "visitor", "home", "g", "att", "log"),
    convert=_convert_hockey,
    zone="America/New_York",
    local_dates=True,
)


def _convert_nflverse(columns: ColumnMap) -> None:
    # Their spread is positive when the home side is favoured, and our line is negative.
    spread = columns.take("spreadline", "home_line").cast(pl.Float64, strict=False)
    columns.cells["home_line"] = (0 - spread).cast(pl.String)

    # A playoff round goes by its code, such as WC, rather than by its week.
    code = columns.cells["stage"]
    regular = code == "REG"
    columns.cells["round"] = columns.cells["round"].zip_with(regular, code)
    columns.cells["stage"] = code.replace_strict({"REG": "regular"}, default="finals")


NFLVERSE = Adapter(
    "nflverse",
    marks=("gameday", "gametype", "week", "hometeam", "awayteam", "spreadline"),
    columns={
        "neutral": "location",
        "home_quarterback": "homeqbname",
        "away_quarterback": "awayqbname",
        "home_quarterback_id": "homeqbid",
        "away_quarterback_id": "awayqbid",
        "home_rest": "homerest",
        "away_rest": "awayrest",
        "score": "",
    },
    convert=_convert_nflverse,
    zone="America/New_York",
    local_dates=True,
)

# ESPN's basketball schedules and box scores, as the SportsDataverse compiles them.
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
    extra_periods = (_number("status_period") - _QUARTERS).clip(0)
    try:
        games = pl.read_csv(text, infer_schema=False).filter(counts)
        frame = games.select(
            date=pl.when(_is_true("time_valid")).then("date").otherwise("game_date"),
            stage=pl.when(kind == _REGULAR).then(pl.lit("regular")).otherwise(pl.lit("finals")),
            status=status.replace_strict(_CALLED_OFF, default=None),
            **teams,
            home_score=pl.when(is_over).then(_number("home_score")).cast(pl.Int32),
            away_score=pl.when(is_over).then(_number("away_score")).cast(pl.Int32),
            overtime=pl.when(is_over).then(extra_periods).cast(pl.Int32),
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


SPORTSDATAVERSE = Adapter(
    "SportsDataverse",
    marks=("espngameid", "awardedto"),
    zone="America/Los_Angeles",  # in which every game starts on its local date
    local_dates=True,
    from_text=_schedule,
)
