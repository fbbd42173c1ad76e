"""The schedules of Basketball Reference and Hockey Reference, and nflverse's `games.csv`."""

import polars as pl

from leaguecast.reading.grid import ColumnMap
from leaguecast.reading.publishers.adapter import Adapter

_CUP = "NBA Cup|In-Season Tournament"
_ABROAD = r" (FI|SE|DE|CZ|CH|GB|FR|MX|AU)\)$"


def _convert_basketball(columns: ColumnMap) -> None:
    """The notes mark play-in games and Cup games. Of the Cup's, only the final is off the table."""
    notes = columns.take("notes", "stage")
    games = pl.DataFrame(
        {
            "day": columns.cells["date"].str.to_date("%a %b %d %Y", strict=False),
            "cup": notes.str.contains(_CUP).fill_null(False),
            "play_in": notes.str.contains("Play-In").fill_null(False),
        }
    )
    # The final is the Cup's last game. It is alone on its day, after two semi-finals in December.
    cup_days = games.filter("cup")["day"].drop_nulls().sort().to_list()
    ended = len(cup_days) > 2 and cup_days[-1].month == 12 and cup_days[-3] == cup_days[-2]
    final_day = cup_days[-1] if ended and cup_days[-2] < cup_days[-1] else None
    is_final = pl.col("cup") & pl.col("day").eq_missing(final_day)
    stage = pl.when("play_in").then(pl.lit("play-in")).when(is_final).then(pl.lit("cup final"))
    columns.cells["stage"] = games.select(stage).to_series()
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
