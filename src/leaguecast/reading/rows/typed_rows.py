"""One sheet of text as typed rows, less those that are wrong or are no matches, such as byes."""

import datetime as dt
import logging
import re
from collections import Counter
from dataclasses import replace

import polars as pl

from leaguecast import limits
from leaguecast.errors import LeaguecastError
from leaguecast.leagues.names import team_names
from leaguecast.leagues.seasons import tidy_label
from leaguecast.matches.columns import fixture, involving, teams_of
from leaguecast.reading import cells
from leaguecast.reading.columns.find import MissingColumns, find_columns
from leaguecast.reading.columns.sections import check_later_headers, with_section_columns
from leaguecast.reading.findings import Origin, Reading, Row, shown
from leaguecast.reading.grammar.headings import HEADINGS, SIDES, ZONE, ZONE_OF, heading_words, key
from leaguecast.reading.grid import ColumnMap, Sheet
from leaguecast.reading.options import Options
from leaguecast.reading.publishers import recognise
from leaguecast.reading.publishers.adapter import AT_THE_GROUND, OWN, Adapter
from leaguecast.reading.questions import alias, option
from leaguecast.reading.rows.dates import local_date, read_dates, with_years
from leaguecast.reading.rows.doubts import check_columns_left_out, check_results
from leaguecast.reading.rows.prices import with_own_prices, with_prices
from leaguecast.reading.rows.scores import with_scores
from leaguecast.reading.rows.statuses import ASIDE, with_statuses

_SAME_MATCH = ("date", "home", "away", "home_score", "away_score")
_PLAIN_LABELS = ["stage", "round_name", "competition", "division", "age_group", "gender"]
_PLAIN_LABELS += ["match_type", "group", "odds_source", "shootout_winner", "awarded_to"]
# As in `Neutral`, `Neutral venue - Hythe` and `Hythe (N)`.
_CALLED_NEUTRAL = (
    rf"(?i)^{cells.NEUTRAL_GROUND}(\.?$| ?[-–:,] ?)"
    rf"|\s*(\((n|{cells.NEUTRAL_GROUND})\)|[-–,] {cells.NEUTRAL_GROUND})$"
)

PLACEHOLDER = "teams to be decided"
_UNKNOWN_ZONE = "unknown"  # as where a heading or a file's name gives one that is not listed
_HOME, _AWAY, _DATE = pl.col("home"), pl.col("away"), pl.col("date")
_UNDATED = ~_DATE.str.contains(r"\d").fill_null(False)
_NUMBER_AFTER_NAME = r"\s*\(\d{1,2}\)\s*$"
_REMARK_AFTER_NAME = r"(?i)\s*[(\[](forfeit\w*|ff|withdr[ae]w\w*|w/o|walkover|default(?:ed)?)[)\]]$"


def read_sheets(found: list[Sheet], file: Origin, reading: Reading) -> list[pl.DataFrame]:
    """One file's rows. A workbook may have other sheets beside its matches."""
    frames, passed_over = [], []
    for sheet in found:
        name = f"{file.name}, sheet {sheet.tab}" if len(found) > 1 else file.name
        origin = Origin(name, file.file, file.rank, tab=sheet.tab, title=sheet.title)
        try:
            frames.append(_read_rows(sheet, origin, reading))
        except MissingColumns as error:
            passed_over.append((name, error))
        except LeaguecastError as error:
            if len(found) == 1:
                raise
            reading.add_error(error, name)
    if passed_over and not frames:
        raise passed_over[0][1]
    for name, reason in passed_over:
        reading.add("warning", f"not read, as {reason}", name)
    if len(frames) > 1:
        notice = f"{file.name}: reading {len(frames)} sheets. To read one, use --sheet."
        logging.getLogger("leaguecast").info(notice)
    return [frame for frame in frames if frame.height]


def _read_rows(sheet: Sheet, origin: Origin, reading: Reading) -> pl.DataFrame:
    adapter = recognise(sheet)
    if adapter is OWN:
        sheet = with_section_columns(sheet)
    elif adapter.date_order:
        reading = replace(reading, options=replace(reading.options, date_order=adapter.date_order))
    columns = find_columns(sheet, adapter, reading.options)
    origin.layout = adapter.name
    notes = {
        f"_note_{place}" + ("" if columns.keys[place] in HEADINGS["notes"] else ASIDE): texts
        for place, texts in columns.notes.items()
    }
    frame = with_prices(pl.DataFrame(columns.cells | notes), columns, adapter)
    frame = frame.with_columns(_ninety=pl.lit(adapter.ninety_minutes))
    reading.begin(origin, sheet, columns.uses())
    frame = reading.rows_of(sheet, frame, may_spill=adapter.long_rows)
    if (ladder := check_later_headers(columns)) is not None:
        frame = reading.set_aside(frame, ladder, "a table below the matches")
    frame = _matches_only(_with_tidy_teams(frame), columns.heading("date"), reading)
    frame = with_years(frame, sheet, reading)
    frame = _with_dates(frame, columns, adapter, reading)
    frame = _with_both_teams(frame, reading)
    frame = with_own_prices(frame, reading)
    frame = _with_labels(frame, reading)
    frame = with_scores(frame, reading)
    frame = with_statuses(frame, reading)
    if "_listed_for" in frame.columns:  # each team has a row of its own, and one of them is kept
        again = pl.col("_listed_for") != pl.col("_listed_for").first().over(_SAME_MATCH)
        frame = reading.set_aside(frame, again, "the other team's row").drop("_listed_for")
    check_results(frame, columns, reading)
    if adapter is OWN:
        check_columns_left_out(frame, columns, reading)
    origin.statuses = Counter(dict(frame["status"].value_counts().rows()))
    return frame


def _with_dates(
    frame: pl.DataFrame, columns: ColumnMap, adapter: Adapter, reading: Reading
) -> pl.DataFrame:
    frame, headed_zone = _zone_in_headings(frame, columns, reading.options)
    named_zone = headed_zone or _zone_of_times(columns, adapter, reading)
    league_zone = reading.league.time_zone
    if named_zone == _UNKNOWN_ZONE:
        message = "its time zone is not known, so dates are taken as written. Give --time-zone."
        reading.add("warning", message, reading.origins[-1].name, [option("time_zone", "UTC")])
        named_zone = AT_THE_GROUND
    elif headed_zone and adapter is OWN and "time_zone" not in reading.league.model_fields_set:
        league_zone = headed_zone
    zone = named_zone or league_zone
    date_zone = zone if adapter.local_dates else league_zone
    times, order = frame.get_column("time", default=None), reading.options.date_order
    found = read_dates(frame["date"], times, order=order, zone=zone, league_zone=date_zone)
    frame = frame.with_columns(*found["date", "kickoff", "_minutes"], _date="date")
    if "unix_time" in frame.columns:
        seconds = pl.col("unix_time").cast(pl.Float64, strict=False).cast(pl.Int64, strict=False)
        instant = pl.from_epoch(pl.when(seconds.abs().is_between(1, 10**10)).then(seconds))
        instant = instant.dt.replace_time_zone("UTC")
        day = local_date(instant, league_zone).fill_null(pl.col("date"))
        frame = frame.with_columns(kickoff=instant, date=day)
    if (named_zone or found["_zoned"].any() or "unix_time" in frame) and frame["kickoff"].count():
        reading.origins[-1].zone = league_zone
    if frame["date"].has_nulls():
        # The year alone shows whether the row is too early to be wanted.
        year = pl.col("_date").str.extract(r"\b((?:19|20)\d\d)\b").cast(pl.Int32)
        roughly = frame.with_columns(pl.col("date").fill_null(pl.date(year, 12, 31)))
        frame = reading.refuse(roughly, frame["date"].is_null(), _no_date)
    if (is_ahead := frame["date"].dt.year() > dt.date.today().year + 1).any():
        is_short = ~pl.col("_date").str.contains(r"\d{4}")
        message = "{match} has a score, but {_date!r} is read as {date}. Write the year in full."
        frame = reading.refuse(frame, is_short & is_ahead & _has_score(frame), message)
    return frame.drop("_date", "time", "unix_time", strict=False)


def _no_date(row: Row) -> str:
    fault = f"{shown(row['_date'])} is no date" if row["_date"] else f"{fixture(row)} has no date"
    return f"{fault}. Write one like 2025-03-28; a rough one will do for a match yet to be played."


def _zone_in_headings(
    frame: pl.DataFrame, columns: ColumnMap, options: Options
) -> tuple[pl.DataFrame, str | None]:
    """The zone that the headings give the times, and the frame without times that are no use."""
    if "time" not in frame.columns and not frame["date"].str.contains(r":|\d{5}\.").any():
        return frame, None
    of_date, of_time = (_zone_in(columns.heading(name), options) for name in ("date", "time"))
    other_heading = columns.heading("time" if of_date else "date")
    at_odds = bool(of_date) != bool(of_time) and "local" in heading_words(other_heading)
    if not at_odds or "time" not in frame.columns:
        return frame, of_time or of_date
    if frame["time"].str.contains(r"\d{4}-").any():
        return frame, of_time
    return frame.drop("time"), of_date  # a time in one zone says nothing of a date in another


def _zone_in(heading: str, options: Options) -> str | None:
    """The zone that a heading such as `Date (UTC+10)` or `Time (PT)` names."""
    found = re.search(ZONE, heading)
    if not found or not (found["hours"] or found["name"]):
        return "UTC" if found else None
    if found["hours"] and not int(found["minutes"] or 0) and -12 <= int(found["hours"]) <= 14:
        return f"Etc/GMT{-int(found['hours']):+}"  # whose signs are the other way round
    return ZONE_OF.get(found[0].lower()) or options.time_zone or _UNKNOWN_ZONE


def _zone_of_times(columns: ColumnMap, adapter: Adapter, reading: Reading) -> str | None:
    """The zone of the kick-off times that name none, unless it is the league's."""
    if "timezone" in columns.keys and columns.sample(columns.keys.index("timezone")) == ["UTC"]:
        return "UTC"
    if adapter.zone_from_name is None:
        return adapter.zone or reading.options.time_zone
    in_its_name = adapter.zone_from_name(reading.origins[-1].name)
    return in_its_name or reading.options.time_zone or _UNKNOWN_ZONE


def _with_labels(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    meanings = {"season": _season, "year": _season, "round": cells.round_label, "venue": _venue}
    meanings |= dict.fromkeys(_PLAIN_LABELS, cells.label)
    frame = frame.with_columns(
        cells.each_distinct(frame[name], meaning)
        for name, meaning in meanings.items()
        if name in frame.columns
    )
    if "group" in frame.columns and not frame["group"].count():
        frame = frame.drop("group")
    if "year" in frame.columns:
        # A year that is only the date's own says nothing of a season that spans two.
        is_own = frame["year"] == frame["date"].dt.year().cast(pl.String)
        is_season = "season" not in frame.columns and not is_own.all()
        frame = frame.rename({"year": "season"}) if is_season else frame.drop("year")
    if "golden_point" in frame.columns:
        flags = cells.each_distinct(frame["golden_point"], cells.flag)
        frame = frame.with_columns(golden_point=(flags == "True").cast(pl.Int32))
    return _with_neutral(frame, reading)


def _season(text: str) -> str | None:
    clean = cells.plain(text)
    return tidy_label(clean) if re.fullmatch(r"[\d\-/_., :e+]+", clean) else cells.label(text)


def _venue(text: str) -> str | None:
    return None if cells.undecided(text.strip()) else cells.label(text)


def _with_neutral(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    if "neutral" in frame.columns:
        frame = frame.with_columns(_flag=cells.each_distinct(frame["neutral"], cells.flag))
        unread = frame["_flag"] == cells.UNREADABLE
        frame = reading.refuse(frame, unread, "neutral is {neutral!r}. Write true or false.")
        frame = frame.with_columns(neutral=pl.col("_flag") == "True").drop("_flag")
    if "venue" in frame.columns and frame["venue"].unique().str.contains(_CALLED_NEUTRAL).any():
        venue, said = pl.col("venue"), frame.get_column("neutral", default=None)
        frame = frame.with_columns(
            neutral=pl.when(venue.str.contains(_CALLED_NEUTRAL)).then(True).otherwise(said),
            venue=venue.str.replace(_CALLED_NEUTRAL, "").replace("", None),
        )
    return frame


def check_team_count(teams: int) -> None:
    if teams > limits.MAX_TEAMS:
        fault = f"{teams:,} teams are named, and the limit is {limits.MAX_TEAMS:,}."
        raise LeaguecastError(f"{fault} Check that the home and away columns hold teams.")


def _with_tidy_teams(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with one plain name in each of `home` and `away`."""
    frame = _without_match_numbers(frame)
    check_team_count(len(names := teams_of(frame)))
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
    names, bare_names = len(teams_of(frame)), len(teams_of(bare))
    counted = names > 3 * bare_names or names == 2 * len(frame)
    return bare if counted and bare_names > 3 else frame


def _matches_only(frame: pl.DataFrame, date_heading: str, reading: Reading) -> pl.DataFrame:
    """The frame without its rows that are no matches. A name that is listed is always a team."""
    if frame["home"].has_nulls() or frame["away"].has_nulls():
        frame = _without_teamless_rows(frame, reading)
    names = teams_of(frame)
    if headings := [name for name in names if key(name) in ("", *HEADINGS["home"])]:
        repeated = involving(*headings) & _UNDATED & _DATE.is_not_null()
        frame = reading.set_aside(frame, repeated, "repeats the header")
    if "date" in date_heading.lower() and any(re.search("home|visitor", n.lower()) for n in names):
        frame = reading.set_aside(frame, _DATE.eq(date_heading), "repeats the header")
    clubs = team_names(reading.league).spellings.keys() | reading.options.teams
    names -= clubs
    byes, undecided = (list(filter(test, names)) for test in (cells.no_opponent, cells.undecided))
    if not byes and not undecided:
        return frame
    # A name with results, such as Rest or a school's "1st", is a team after all, unless it is TBA.
    scored = teams_of(frame.filter(_has_score(frame)))
    byes = [name for name in byes if name not in scored or " " in name or "bye" in name.lower()]
    undecided = [name for name in undecided if name not in scored or name[0] in "Tt"]
    for name in sorted(scored.intersection(undecided)):
        row = frame.filter(involving(name), _has_score(frame)).row(0, named=True)
        message = f"{fixture(row)} has a score. Name both teams, unless {shown(name)} is one."
        reading.at("error", row, message, [alias("teams", name, meaning="it is a team")])
    frame = reading.set_aside(frame, involving(*byes), "a bye")
    return reading.set_aside(frame, involving(*undecided), PLACEHOLDER)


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


def _with_both_teams(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """The frame without the matches that lack a team's name, or have one that is too long."""
    for side in SIDES:
        message = f"it names no {side} team. Fill that in, or write BYE or TBA there."
        frame = reading.refuse(frame, frame[side].is_null(), message)
    long = pl.any_horizontal(pl.col(SIDES).str.len_chars() > limits.MAX_NAME_LENGTH)
    message = f"a name is over the limit of {limits.MAX_NAME_LENGTH} characters. Cut it."
    return reading.refuse(frame, long, message)
