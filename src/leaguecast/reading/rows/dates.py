"""Dates and kick-off times, as people and publishers spell them, with or without a year."""

import datetime as dt
import re

import polars as pl

from leaguecast.errors import LeaguecastError
from leaguecast.leagues.seasons import first_year, tidy_label
from leaguecast.reading import cells
from leaguecast.reading.findings import Reading, shown
from leaguecast.reading.grammar.headings import ZONES
from leaguecast.reading.grid import Sheet
from leaguecast.reading.publishers.adapter import AT_THE_GROUND
from leaguecast.reading.questions import Question, option

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_ZONES = {name: offset for offsets in ZONES.values() for name, offset in offsets.items()}
_ZONES |= dict.fromkeys(["z", "utc", "gmt"], "+00")
_CLOCK = (
    r"(?:^|[t ,]+|\bat )(?<hour>\d\d?):(?<minute>\d\d)(?::\d\d(?:\.\d+)?)? ?"
    r"(?<half>[ap]\.?(?:m\.?)?)? ?"
    r"(?<zone>[+-]\d\d(?::?\d\d)?|" + "|".join(_ZONES) + ")?$"
)
_FILLER = r"\(w\d+\)|[()\[\]]|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|\b(?:of|the|at)\b"
_SPELLINGS = (
    r"^(?<year>\d{4}) (?<month>\d\d?|[a-z]+) (?<day>\d\d?)$",
    r"^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)$",
    r"^(?<day>\d\d?) ?(?<month>[a-z]+) ?(?<year>\d{4}|\d\d)$",
    r"^(?<month>[a-z]+) (?<day>\d\d?) (?<year>\d{4}|\d\d)$",
    r"^(?<first>\d\d?) (?<second>\d\d?) (?<year>\d{4}|\d\d)$",
)
_PARTS = ("text", "year", "month", "day", "first", "second")
_NO_KICKOFF = pl.lit(None, pl.Datetime("us", "UTC"))
_CENTURIES = ["18", "19", "20", "21"]

# A spreadsheet counts days from an epoch, and writes the time as the fraction.
_SERIAL = pl.col("text").str.extract(r"^(\d{5}(?:\.\d+)?)$").cast(pl.Float64, strict=False)
_SERIAL_DAY = pl.lit(dt.date(1899, 12, 30)) + pl.duration(days=_SERIAL.floor().cast(pl.Int64))

# What the groups of `_CLOCK` come to.
_TYPED_HOUR, _MINUTE = (pl.col(name).cast(pl.Int32, strict=False) for name in ("hour", "minute"))
_AFTERNOON = pl.col("half").str.starts_with("p").cast(pl.Int32)
_HOUR = (_TYPED_HOUR % 12 + 12 * _AFTERNOON).fill_null(_TYPED_HOUR)
_MINUTES = pl.when((_HOUR < 24) & (_MINUTE < 60)).then(_HOUR * 60 + _MINUTE)
_ZONE = pl.col("zone").replace(_ZONES).str.replace(":", "").str.pad_end(5, "0")
_HHMM = _ZONE.cast(pl.Int32, strict=False)
_OFFSET = _HHMM.sign() * (_HHMM.abs() // 100 * 60 + _HHMM.abs() % 100)
_YEAR_FIRST = r"^(\d\d) (\d\d?|[a-z]+) (\d\d?)$"

_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_WEEKDAY = rf"(?i)\b({'|'.join(_WEEKDAYS)})"
_TIME_AT_END = r"((?:[ ,]+(?:at )?\d\d?:\d\d.*)?)$"
_YEARLESS = re.compile(
    r"([a-z]+\W+)?(\d\d?(st|nd|rd|th)?\W*(of )?[a-z]{3,}"
    r"|[a-z]{3,}\W*\d\d?(st|nd|rd|th)?|\d\d?[/.-]\d\d?)"
    r"\.?( \([a-z]+\))?" + _TIME_AT_END
)
_SEASON = re.compile(r"\b(?:19|20)\d\d(?:[-/](?:\d\d){1,2})?\b")
_LEAP_YEAR = 2000  # in which every day and month exists
_SPLIT_SEASONS_START = 7  # the month, where the league does not say


def read_dates(
    date: pl.Series, time: pl.Series | None, *, order: str | None, zone: str, league_zone: str
) -> pl.DataFrame:
    """Each row's `date` in the league's zone, its `kickoff`, and `_minutes` after midnight.

    `zone` is that of times that name none. `_zoned` marks those that name one. The date is null
    where the text is no date.
    """
    if time is None and (days := _plain_days(date)) is not None:
        no_time = {"kickoff": _NO_KICKOFF, "_minutes": pl.lit(None, pl.Int32)}
        return days.to_frame("date").with_columns(**no_time, _zoned=False)
    found = _days_and_times(date, time, order, in_utc=zone == "UTC" and league_zone != "UTC")
    return found.with_columns(kickoff=_kickoff(found, zone)).select(
        date=local_date(pl.col("kickoff"), league_zone).fill_null(pl.col("day")),
        kickoff="kickoff",
        _minutes="minutes",
        _zoned=pl.col("offset").is_not_null(),
    )


def plain_dates(texts: pl.Series, reading: Reading) -> pl.Series:
    """The days, in the league's zone, of a file that is not one of matches."""
    league, options = reading.league, reading.options
    zones = {"zone": options.time_zone or league.time_zone, "league_zone": league.time_zone}
    return read_dates(texts, None, order=options.date_order, **zones)["date"]


def _plain_days(date: pl.Series) -> pl.Series | None:
    """The dates, if all are written like 2025-03-28, which is far the quickest to read."""
    if not ((date.str.len_bytes() == 10).all() and date.str.head(2).is_in(_CENTURIES).all()):
        return None
    days = date.str.to_date("%Y-%m-%d", strict=False, cache=False)
    return days if days.null_count() == date.null_count() else None


def _days_and_times(
    date: pl.Series, time: pl.Series | None, order: str | None, *, in_utc: bool
) -> pl.DataFrame:
    """`day`, `minutes` and `offset`, from a column of dates and any column of times."""
    found = _parse(date, order)
    # A bare date that has been through a spreadsheet or a frame reads as midnight.
    if not (found["minutes"] > 0).any() and not in_utc:
        found = found.with_columns(pl.when(pl.col("offset").is_not_null()).then("minutes"))
    if time is not None:
        clock = _parse(cells.each_distinct(time, _clock), order or "dmy")
        # A time with its own date stands by itself. A spreadsheet dates a bare time in 1899.
        apart = (clock["day"] - found["day"]).dt.total_days().abs()
        whole = apart.is_not_null() & (clock["offset"].is_not_null() | (apart <= 1))
        found = found.with_columns(
            day=clock["day"].zip_with(whole, found["day"]),
            minutes=clock["minutes"].fill_null(found["minutes"]),
            offset=clock["offset"].fill_null(found["offset"]),
        )
    return found


def _kickoff(found: pl.DataFrame, zone: str) -> pl.Expr:
    """Each row's instant, where its time and zone are known."""
    # Midnight UTC on every row is a date too, not an instant.
    if not (found["minutes"] > 0).any() and found["day"].n_unique() > 2:
        return _NO_KICKOFF
    wall = pl.col("day").cast(pl.Datetime("us")) + pl.duration(minutes="minutes")
    kickoff = (wall - pl.duration(minutes="offset")).dt.replace_time_zone("UTC")
    if zone != AT_THE_GROUND:
        for skipped in (0, 1):  # the hour that the clocks skip in spring
            zoned = (wall + dt.timedelta(hours=skipped)).dt.replace_time_zone(
                zone, ambiguous="earliest", non_existent="null"
            )
            kickoff = kickoff.fill_null(zoned.dt.convert_time_zone("UTC"))
    return kickoff


def local_date(instant: pl.Expr, zone: str) -> pl.Expr:
    return instant.dt.convert_time_zone(zone).dt.date()


def _clock(text: str) -> str:
    """`7pm`, `7.30 pm`, `19h30`, `1930` and FBref's `19:30 (00:30)`, as hours and minutes."""
    clean = cells.plain(text).split(" (")[0]
    found = re.fullmatch(r"(\d\d?)(?:[.h]?(\d\d))? ?([ap]m)?", clean)
    if not found or not (found[2] or found[3]):
        return clean
    return f"{found[1]}:{found[2] or '00'}{found[3] or ''}"


def _parse(column: pl.Series, order: str | None) -> pl.DataFrame:
    """`day`, `minutes` and the zone's `offset` in minutes, each worked out once for each text."""
    raw = column.unique().drop_nulls()
    text = raw.str.normalize("NFKC").str.to_lowercase().str.strip_chars()
    day_text = text.str.replace(_CLOCK, "")
    parts = pl.DataFrame({"raw": raw, "text": day_text, "clock": text.str.extract_groups(_CLOCK)})
    distinct = parts.unnest("clock").select(
        "raw",
        minutes=_MINUTES.fill_null((_SERIAL % 1 * 1440).round().cast(pl.Int32)),
        offset=_OFFSET,
        day=pl.lit(_days(day_text, order)).fill_null(_SERIAL_DAY),
    )
    return distinct[column.cast(pl.Enum(raw)).to_physical()]


def _days(texts: pl.Series, order: str | None) -> pl.Series:
    """The day that each text gives."""
    if (texts == "").all():
        return pl.repeat(None, len(texts), dtype=pl.Date, eager=True)
    if (days := _plain_days(texts)) is not None:
        return days
    parts = _parts(texts.unique(), order)
    day_first = _is_day_first(parts, None if order == "ymd" else order)
    day, month = ("first", "second") if day_first else ("second", "first")
    year = pl.col("year")
    year = pl.when(year < 50).then(year + 2000).when(year < 100).then(year + 1900).otherwise(year)
    iso = pl.format("{}-{}-{}", year, pl.coalesce("month", month), pl.coalesce("day", day))
    date = pl.when(year.is_between(1800, 2999)).then(iso.str.to_date("%Y-%m-%d", strict=False))
    found = parts.select("text", day=date)
    return texts.replace_strict(found["text"], found["day"], default=None, return_dtype=pl.Date)


def _spaced(texts: pl.Series, order: str | None) -> pl.Series:
    """`Sat 1st Mar, 2025` as `1 mar 2025`."""
    spaced = (
        texts.str.replace_all(r"(\d)(?:st|nd|rd|th)\b", "${1}")
        .str.replace_all(_FILLER, "")
        .str.replace_all(r"[\s/.,'\-–]+", " ")
        .str.strip_chars()
    )
    if order == "ymd":
        return spaced.str.replace(_YEAR_FIRST, "00${0}")  # four digits, with no century yet
    if order is None:
        _check_year_last(texts, spaced)
    return spaced


def _parts(texts: pl.Series, order: str | None) -> pl.DataFrame:
    """Each date's numbers. `first` and `second` are a day and a month in an unknown order."""
    spaced = _spaced(texts, order)
    found = [pl.DataFrame(schema=dict.fromkeys(_PARTS, pl.String))]
    for spelling in _SPELLINGS:
        if spaced.str.contains(spelling).any():
            parts = pl.DataFrame({"text": texts, "parts": spaced.str.extract_groups(spelling)})
            found.append(parts.unnest("parts").drop_nulls("year"))
    named = pl.col("month").str.head(3).replace_strict(_MONTHS, range(1, 13), default=None)
    return pl.concat(found, how="diagonal").with_columns(
        pl.col("year", "day", "first", "second").cast(pl.Int64, strict=False),
        month=pl.col("month").cast(pl.Int64, strict=False).fill_null(named),
    )


def _span(year: pl.Series, month: pl.Series, day: pl.Series) -> int:
    """Roughly the days from the first of some dates to the last."""
    days = (372 * year + 31 * month + day).sort()
    return int(days[-1] - days[0])


def _check_year_last(texts: pl.Series, spaced: pl.Series) -> None:
    """25/03/15 and 25/03/22 are more likely a week apart than seven years."""
    short = spaced.str.contains(r"^\d\d? \d\d? \d\d?$")
    if not short.any():
        return
    found = spaced.filter(short).str.extract_groups(_YEAR_FIRST).struct.unnest()
    first, month, last = found.cast(pl.Int64, strict=False)
    if first.has_nulls() or (month > 12).any() or not last.is_between(1, 31).all():
        return
    if _span(last, month, first) > max(_span(first, month, last), 365):
        raise Question(
            f"dates such as '{texts.filter(short).sort()[0]}' could have the year first or last.",
            [option("date_order", order) for order in ("ymd", "dmy", "mdy")],
        )


def _swapped_by_spreadsheet(parts: pl.DataFrame, day_first: bool) -> bool:
    """Whether every date that could be turned round is a date cell, and the rest are text."""
    names = ("first", "second") if day_first else ("second", "first")
    typed = parts.drop_nulls("first").select("year", month=names[1], day=names[0])
    settled = parts.select("year", "month", "day").drop_nulls()
    if settled.is_empty() or (settled["day"] > 12).any():
        return False
    turned = settled.select("year", month="day", day="month")
    closer = _span(*pl.concat([typed, turned])) < _span(*pl.concat([typed, settled]))
    return closer or min(len(settled), len(typed)) > 3


def _is_day_first(parts: pl.DataFrame, order: str | None) -> bool:
    """Which way round the file writes 03/04/2025. Its other dates decide, where they can."""
    first, second = pl.col("first"), pl.col("second")
    numeric = parts.filter(first.is_not_null()).sort("text")
    if numeric.is_empty():
        return True
    days = numeric.filter(first > 12, second <= 12)["text"]
    months = numeric.filter(second > 12, first <= 12)["text"]
    either = numeric.filter(first <= 12, second <= 12, first != second)["text"]
    if len(days) and len(months):
        raise LeaguecastError(
            f"'{days[0]}' has the day first and '{months[0]}' the month. Write all dates one way."
        )
    is_shown = len(days) + len(months) > 0
    if is_shown and not len(either) and _swapped_by_spreadsheet(parts, len(days) > 0):
        raise LeaguecastError(
            f"dates such as '{numeric['text'][0]}' are text and the rest are not, so a spreadsheet "
            "has probably swapped the others' days and months. Go back to the original file, "
            "or check those dates and write all of them one way."
        )
    if is_shown:
        return bool(len(days))
    if len(either) and order is None:
        raise Question(
            f"dates such as '{either[0]}' could have the day or the month first.",
            [option("date_order", order) for order in ("dmy", "mdy")],
        )
    return order != "mdy"


def with_years(frame: pl.DataFrame, sheet: Sheet, reading: Reading) -> pl.DataFrame:
    """The frame with a year in each date, if its dates have none."""
    if "month" in frame.columns:
        whole = pl.col("date", "month").str.strip_chars().str.strip_suffix(".0")
        # A month's number becomes its name, so that it cannot be taken for the day.
        number = pl.col("month").cast(pl.Int32, strict=False).clip(1, 12)
        name = pl.date(_LEAP_YEAR, number, 1).dt.strftime("%b").fill_null(pl.col("month"))
        frame = frame.with_columns(whole).with_columns(date=pl.format("{} {}", "date", name))
        frame = frame.drop("month")
    texts = [cells.plain(text) for text in frame["date"].head(30).drop_nulls()]
    yearless = [text for text in texts if _YEARLESS.fullmatch(text)]
    if 2 * len(yearless) <= len(texts):
        return frame
    labels = cells.each_distinct(_seasons(frame, sheet), lambda text: tidy_label(cells.plain(text)))
    years = cells.each_distinct(labels, first_year, pl.Int32)
    if not years.count():
        raise LeaguecastError(
            f"its dates, such as {shown(frame['date'].drop_nulls()[0])}, have no year. Add the "
            "year to each, or add a column headed Year."
        )
    dates = frame["date"].str.strip_chars()
    years = _year_of_each(dates, years.fill_null(strategy="forward"), labels, reading)
    return frame.with_columns(date=_with_year(dates, years))


def _seasons(frame: pl.DataFrame, sheet: Sheet) -> pl.Series:
    """Each row's year or season: from its column, or the only one in the sheet's title."""
    for name in ("year", "season"):
        if name in frame.columns:
            return frame[name]
    named = set(_SEASON.findall(f"{sheet.title} {sheet.tab}"))
    only = named.pop() if len(named) == 1 else None
    return pl.repeat(only, len(frame), dtype=pl.String, eager=True)


def _with_year(dates: pl.Series, years: pl.Series) -> pl.Series:
    day = dates.str.replace(_TIME_AT_END, "").str.replace(r"\(\w+\)", "")
    return day + " " + years.cast(pl.String) + dates.str.extract(_TIME_AT_END)


def _days_in(dates: pl.Series, years: pl.Series, order: str | None) -> pl.Series:
    return _parse(_with_year(dates, years), order)["day"]


def _year_of_each(
    dates: pl.Series, years: pl.Series, labels: pl.Series, reading: Reading
) -> pl.Series:
    """The label's year or, in a season that runs past New Year, the one after.

    A weekday settles it. Otherwise a label such as 2024-25 does, or the order of the rows.
    """
    league, order = reading.league, reading.options.date_order
    leap_year = pl.repeat(_LEAP_YEAR, len(dates), eager=True)
    month = pl.col("month")
    turned = (month.fill_null(strategy="forward").diff() <= -9).fill_null(False)
    split_label = pl.col("label").str.contains("-", literal=True)
    before_opening = month < (league.season_start_month or _SPLIT_SEASONS_START)
    # In rows that run newest first, or in no order, January after December means nothing.
    in_order = (month.drop_nulls().diff() < 0).sum() <= 1
    after_the_turn = (turned.cum_sum().cast(pl.Boolean) & in_order).over("label")
    second_year = pl.when(split_label).then(before_opening).otherwise(after_the_turn)
    rows = pl.DataFrame({"label": labels, "month": _days_in(dates, leap_year, order).dt.month()})
    likeliest = years + rows.select(second_year.fill_null(False)).to_series().cast(pl.Int32)
    named = dates.str.extract(_WEEKDAY).str.to_lowercase()
    if not named.count():
        return likeliest
    weekday = named.replace_strict(_WEEKDAYS, range(1, 8), default=None)
    found = likeliest
    for candidate in (years - 1, years + 1, years):
        fits = (_days_in(dates, candidate, order).dt.weekday() == weekday).fill_null(False)
        found = candidate.zip_with(fits, found)
    return found
