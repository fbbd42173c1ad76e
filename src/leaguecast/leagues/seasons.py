"""Season labels, such as `2025` and `2025-26`, and the calendar that gives a date its season."""

import datetime as dt
import re
from typing import Annotated

from pydantic import AfterValidator, Field

from leaguecast.leagues.section import Section


def first_year(label: str) -> int | None:
    """The year in which a season starts, if its label says."""
    found = re.search(r"(?<!\d)(1[89]\d\d|2\d\d\d)(?!\d)", label)
    return int(found[1]) if found else None


def split_label(year: int) -> str:
    return f"{year}-{(year + 1) % 100:02d}"


def tidy_label(text: str) -> str:
    """One spelling for `2024/25`, `2024-2025` and `24/25`, and one for `2024` and `2024.0`."""
    if found := re.fullmatch(r"([12])[,. ]?(\d{3})([.,]0+)?", text):
        return found[1] + found[2]
    if re.fullmatch(r"[12]\.\d+e\+?0?3", text, re.IGNORECASE):
        return f"{float(text):g}"
    # A spreadsheet turns 2011-12 into the first of December.
    if found := re.fullmatch(r"(\d\d|\d{4}) ?[-/–_] ?(\d\d|\d{4})(-01( 00:00:00)?)?", text):
        year = int(found[1])
        if (year + 1) % 100 == int(found[2]) % 100:
            return split_label(year if year >= 100 else year + (2000 if year < 50 else 1900))
    return text


Label = Annotated[str, AfterValidator(tidy_label)]


class Calendar(Section):
    """The keys of a league that say when its seasons start."""

    season_start_month: Annotated[int, Field(ge=1, le=12)] | None = None
    new_calendar: dt.date | None = None  # from this day on, seasons start in its month


def season_on(date: dt.date, league: Calendar) -> tuple[dt.date, str]:
    """The nominal first day, and the label, of the season that holds a date."""
    month = league.season_start_month or 1
    if league.new_calendar and date >= league.new_calendar:
        month = league.new_calendar.month
    year = date.year - (date.month < month)
    return dt.date(year, month, 1), split_label(year) if month > 1 else str(year)
