"""One file of team sheets as typed rows: in our own layout, or as fitzRoy exports them."""

import io
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from leaguecast import limits
from leaguecast.errors import LeaguecastError
from leaguecast.reading import cells, sheets
from leaguecast.reading.findings import Origin, Reading
from leaguecast.reading.grammar.headings import key, places_of
from leaguecast.reading.grid import Sheet, check_size
from leaguecast.reading.options import Options
from leaguecast.reading.rows.dates import plain_dates


def _nested(*fields: str) -> list[str]:
    """The headings of a player's fields in the AFL's feed, which nests them in several ways."""
    paths = ("player", "playerplayername", "playerplayerplayer")
    return [path + field for field in fields for path in paths]


# Each column's headings, the best first, without letter case, spaces or punctuation.
HEADINGS = {
    "date": ("date", "matchdate", "utcstarttime"),
    "team": ("playingfor", "playerteam", "teamname", "team", "club"),
    "player": ("player", "playername", "fullname", "name"),
    "first_name": ("firstname", "givenname", "forename", *_nested("firstname", "givenname")),
    "surname": ("surname", "lastname", "familyname", *_nested("lastname", "surname")),
    "player_id": ("playerid", "playerplayerid", "playerplayerplayerplayerid"),
    "position": ("position", "pos", "playerposition", "playerplayerposition"),
    "minutes": ("minutes", "minutesplayed", "numminutes", "mins", "min", "mp", "toi", "timeonice"),
    "competition": ("competition", "comp", "division", "div", "grade"),
}
# What the general reader needs to be told, to find the header of a file of team sheets.
_HEADER_HINTS = {f"home_{heading}": heading for each in HEADINGS.values() for heading in each}

# The headings that mark each source behind fitzRoy. Each numbers its players in its own way.
_FITZROY = {
    "fitzRoy (AFL Tables)": {"playingfor", "surname"},
    "fitzRoy (AFL)": {"utcstarttime", "teamid"},
    "fitzRoy (Fryzigg)": {"playerteam", "playerlastname", "matchid"},
    "fitzRoy (FootyWire)": {"matchid", "opposition", "player", "hb"},
}
# Those files hold much else, so only these are taken as statistics.
_FITZROY_STATISTICS = {
    "kicks": ("k",),
    "marks": ("m",),
    "handballs": ("hb",),
    "goals": ("g",),
    "behinds": ("b",),
    "hit_outs": ("ho",),
    "tackles": ("t",),
    "rebound_50s": ("rebounds", "r50"),
    "inside_50s": ("insidefifties", "i50"),
    "clearances": ("clearancestotalclearances", "cl"),
    "clangers": ("cg",),
    "free_kicks_for": ("freesfor", "ff"),
    "free_kicks_against": ("freesagainst", "fa"),
    "contested_possessions": ("cp",),
    "uncontested_possessions": ("up",),
    "contested_marks": ("cm",),
    "marks_inside_50": ("marksinsidefifty", "mi5"),
    "one_percenters": (),
    "goal_assist": ("goalassists", "ga"),
}
_NO_STATISTIC = re.compile(
    r"(match|game|team|row)?(id|no|number)|season|year|round|week"
    r"|(jumper|jersey|guernsey|shirt|squad).*"
    r"|age|attendance|(home|away)?score|column\d+|unnamed.*|"
)
_SAME = {"division": "competition"}  # what files of matches tell apart, and team sheets do not
OWN = "team sheets"
_MAX_STATISTIC = 1e9  # a larger number is an id, or a mark for no data
_NOT_PLAYING = ("emerg", "emg", "emergency", "unused", "dnp", "out")  # as a position
_NO_MINUTES = re.compile(r"(dnp|did not (play|dress)|not with team|inactive|unused)\b.*")
_ABSENT = {"played": "0|false|no?", "didnotplay": "1|true|y(es)?", "status": _NO_MINUTES.pattern}
# A shirt's number before a full name, or a captain's or keeper's mark after a name.
_DECORATION = re.compile(r"(?i)^#?\d\d?[.)]? (?=\D+ \D)|(?<=[^ ]) ?\((v?c|capt|captain|gk|wk)\)")


class SheetColumns(NamedTuple):
    """A file's layout, and the place of each of its columns by our name for it."""

    layout: str
    places: dict[str, int]
    statistics: dict[str, int]  # the columns that are statistics if they hold numbers


def find_columns(headings: list[str], chosen: Mapping[str, str]) -> SheetColumns:
    """`chosen` holds those that the user named. The date, the team and the player are needed."""
    keys = [key(heading) for heading in headings]
    layout = next((name for name, marks in _FITZROY.items() if marks <= {*keys}), OWN)
    places = places_of(keys, HEADINGS)
    if layout == "fitzRoy (AFL Tables)":
        places |= places_of(keys, {"player_id": ("id",)})
    named = {_SAME.get(name, name): (key(heading),) for name, heading in chosen.items()}
    places |= places_of(keys, {name: named[name] for name in named.keys() & HEADINGS.keys()})
    missing = [name for name in ("date", "team") if name not in places]
    if "player" not in places and "surname" not in places:
        missing.append("player")
    if missing:
        raise LeaguecastError(
            f"it has no column headed {' or '.join(missing)}. Team sheets need date, team and "
            "player, with a row for each player in each match. Say what yours are called, as in "
            f"--column {missing[0]}=HEADING."
        )
    if layout != OWN:
        wanted = {name: (key(name), *others) for name, others in _FITZROY_STATISTICS.items()}
        return SheetColumns(layout, places, places_of(keys, wanted))
    labels = [place for name, place in places.items() if name not in ("minutes", "competition")]
    statistics = {
        "minutes" if place == places.get("minutes") else "_".join(heading.lower().split()): place
        for place, heading in enumerate(headings)
        if place not in labels and not _NO_STATISTIC.fullmatch(keys[place])
    }
    ours = {*HEADINGS, "player_number"} - {"minutes"}
    usable = [name for name in statistics if name not in ours and name[0] not in "_^*"]
    return SheetColumns(layout, places, {name: statistics[name] for name in usable})


def point_out_team_sheets(reading: Reading) -> None:
    """Add a remedy to the first error of each file of matches that looks like team sheets."""
    first_errors = {problem.file: problem for problem in reversed(reading.of("error"))}
    for file, problem in first_errors.items():
        if file and _looks_like_team_sheets(file, reading.headings.get(file, [])):
            hint = "If the file holds team sheets, give it with --lineups, beside the matches."
            hinted = problem._replace(message=f"{problem.message} {hint}")
            reading.problems[reading.problems.index(problem)] = hinted


def _looks_like_team_sheets(file: str, headings: list[str]) -> bool:
    try:
        find_columns(headings, {})
    except LeaguecastError:
        return file.lower().endswith(".parquet")  # only team sheets are read from those
    return True


def sheets_of(source: Any, chosen: Mapping[str, str] = {}) -> list[Sheet]:
    """A source's grids. Those of a polars frame or a Parquet file keep their columns' types."""
    if sheets.name_of(source, "").lower().endswith(".parquet"):
        frame = from_parquet(Path(source).expanduser(), chosen)
        return [Sheet(frame.columns, frame)]
    if isinstance(source, pl.DataFrame):
        check_size(source.height, source.width - source.dtypes.count(pl.Null()))
        return [Sheet(source.columns, source)]
    return sheets.from_source(source, Options({**_HEADER_HINTS, **chosen}))


def from_parquet(source: Path | io.BytesIO, chosen: Mapping[str, str] = {}) -> pl.DataFrame:
    """The columns that team sheets use, as fitzRoy's compiled file has eighty."""
    try:
        scan = pl.scan_parquet(source, glob=False)
        headings = scan.collect_schema().names()
        columns = find_columns(headings, chosen)
        wanted = {*columns.places.values(), *columns.statistics.values()}
        check_size(scan.select(pl.len()).collect().item(), len(wanted))
        # A publisher is known by some headings that are not read, so those stay as blanks.
        kept = [
            pl.nth(place) if place in wanted else pl.lit(None).alias(heading)
            for place, heading in enumerate(headings)
        ]
        return scan.select(kept).collect()
    except (OSError, pl.exceptions.PolarsError):
        raise LeaguecastError("it cannot be read as a Parquet file. Check the path.") from None


def read_rows(sheet: Sheet, origin: Origin, reading: Reading) -> pl.DataFrame:
    """`date, team, player, position`, any statistics, and our own columns, which start with `_`."""
    columns = find_columns(list(sheet.headings), reading.options.columns)
    statistics = _statistics(sheet, columns)
    origin.layout = columns.layout
    uses = {place: name for name, place in columns.places.items()}
    uses |= {columns.statistics[values.name]: "a statistic" for values in statistics}
    reading.begin(origin, sheet, uses)
    text = partial(sheet.text, columns.places)
    runs = text("date").rle().struct.unnest()  # a sheet's rows share one
    runs = runs.with_columns(cells.each_distinct(runs["value"], cells.tidy))
    run_of_row = np.arange(runs.height).repeat(runs["len"])
    dates = plain_dates(runs["value"], reading)
    frame = pl.DataFrame(
        {
            "date": dates.gather(run_of_row),
            "team": cells.each_distinct(text("team"), cells.tidy),
            "player": _names(text("player"), text("first_name"), text("surname")),
            "position": cells.each_distinct(text("position"), _position),
            "_id": cells.each_distinct(text("player_id"), lambda text: _id(text, columns.layout)),
            "_competition": cells.each_distinct(text("competition"), cells.label),
            "_written": runs["value"].gather(run_of_row),
            "_absent": _marked_absent(sheet),
        }
    ).with_columns(*statistics)
    if "minutes" in columns.places:
        minutes = cells.numbers(text("minutes"), _minutes)
        frame = frame.with_columns(minutes=minutes.cast(pl.Float32).fill_nan(None))
    frame = _with_idle(_whole_rows(reading.rows_of(sheet, frame), reading))
    if columns.layout != OWN:  # a place on the ground this week says little of a player's part
        frame = frame.with_columns(position=pl.lit(None, pl.String))
    return frame.drop("_written", "_absent")


def _marked_absent(sheet: Sheet) -> pl.Series:
    """The rows that a column such as `played` or `status` says had no part in the match."""
    absent = pl.repeat(False, sheet.cells.height, eager=True)
    for heading, column in zip(sheet.headings, sheet.cells, strict=False):
        if key(heading) in _ABSENT:
            texts = column.cast(pl.String).str.strip_chars()
            absent |= texts.str.contains(f"(?i)^({_ABSENT[key(heading)]})$").fill_null(False)
    return absent


def _names(name: pl.Series, first: pl.Series, last: pl.Series) -> pl.Series:
    """Beside a surname and no first name, `name` may be either the first name or the whole."""
    if last.null_count() < len(last):
        surname = pl.lit(last).str.strip_chars().str.to_lowercase()
        lower = pl.lit(name).str.strip_chars().str.to_lowercase()
        has_surname = lower.str.contains(surname, literal=True) & lower.str.contains("[ ,]")
        is_whole = surname.is_null() | ((has_surname | (lower == surname)) & first.is_null())
        joined = pl.concat_str(pl.coalesce(first, name), last, separator=" ", ignore_nulls=True)
        name = pl.select(pl.when(is_whole).then(name).otherwise(joined)).to_series()
    return cells.each_distinct(name, _bare_name)


def _bare_name(text: str) -> str | None:
    name = cells.label(text)
    return name and _DECORATION.sub("", name)


def _position(text: str) -> str | None:
    return cells.label(text.upper())


def _id(text: str, layout: str) -> str | None:
    """With its layout, as publishers' numbers have nothing to do with one another."""
    number = text if text.isascii() and text.isdigit() else cells.plain(text).removesuffix(".0")
    return None if number in ("", "0", "-1") else f"{layout}\n{number}"


def _minutes(text: str) -> float | None:
    """From a number, a time such as `34:30`, or words that say that the player had none."""
    clean = cells.plain(text).rstrip("'")
    if clock := re.fullmatch(r"(?:pt)?(\d{1,3})[:m](\d\d)(?:[.\d]*s)?", clean):
        return int(clock[1]) + int(clock[2]) / 60
    return 0 if _NO_MINUTES.fullmatch(clean) else cells.number(clean)


def _statistics(sheet: Sheet, columns: SheetColumns) -> list[pl.Series]:
    """The columns that hold mostly numbers. Any other cell in them is unknown."""
    found = []
    for name, place in columns.statistics.items():
        column = sheet.cells.to_series(place).alias(name)
        values = cells.numbers(column) if column.dtype == pl.String else column
        if not values.dtype.is_numeric():
            continue
        values = values.cast(pl.Float32)
        if not np.abs(values.to_numpy()).max(initial=0) < _MAX_STATISTIC:
            values = values.set(~(values.abs() < _MAX_STATISTIC), None)
        if 2 * values.count() > column.count():
            found.append(values)
    if len(found) > limits.MAX_PLAYER_STATISTICS:
        raise LeaguecastError(
            f"it has {len(found)} columns of numbers, and the limit is "
            f"{limits.MAX_PLAYER_STATISTICS} statistics. Remove those that matter least."
        )
    return found


def _whole_rows(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Without blank rows. A row that lacks something is an error."""
    if frame["_written"].has_nulls():
        frame = frame.remove(pl.all_horizontal(pl.col("_written", "team", "player").is_null()))
    for name, message in (
        ("_written", "it has no date. Give one on every row."),
        ("date", "{_written!r} is no date. Write it as YYYY-MM-DD."),
        ("team", "it names no team. Give one on every row."),
    ):
        frame = reading.refuse(frame, frame[name].is_null(), message)
    frame = reading.set_aside(frame, frame["player"].is_null(), "no player is named")
    text = pl.col("player").str
    long = (text.len_bytes() > 4 * limits.MAX_NAME_LENGTH) | text.contains("([,;].*){3}")
    return reading.refuse(frame, long, "{player!r} is too long for a name. Give one player a row.")


def _with_idle(frame: pl.DataFrame) -> pl.DataFrame:
    """Mark who did not play. A sheet on which no one has any minutes is of a match to come."""
    idle = pl.col("position").is_in([word.upper() for word in _NOT_PLAYING])
    if "minutes" in frame.columns and (frame["minutes"] == 0).any():
        idle |= (pl.col("minutes") == 0) & (pl.col("minutes").max().over("date", "team") > 0)
    if frame["_absent"].any():
        idle |= pl.col("_absent") & ~pl.col("_absent").all().over("date", "team")
    return frame.with_columns(_idle=idle.fill_null(False))
