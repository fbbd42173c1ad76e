"""Which seasons a feed is asked for, and where the copy of each is kept."""

import datetime as dt
import hashlib
import os
import re
import time
from dataclasses import dataclass
from pathlib import Path

from leaguecast.errors import LeaguecastError
from leaguecast.leagues.feeds import Feed
from leaguecast.leagues.league import League
from leaguecast.leagues.seasons import first_year, season_on

DRAW_PUBLISHED = dt.timedelta(days=60)  # before a season's first month
UNDER_WAY = dt.timedelta(days=75)  # after the first of that month
ALL_SEASONS = "all"  # the name of the copy of a feed that is a single file
LINEUPS = "lineups"  # the name of a feed of team sheets
CacheFolder = str | os.PathLike[str] | None


@dataclass(frozen=True)
class SeasonFile:
    """One season of one feed, and its copy in the cache."""

    season: str  # empty for a feed that is a single file
    addresses: tuple[str, ...]  # to try in turn
    path: Path
    due: bool  # whether the season has begun, so that the feed ought to have it

    @property
    def finished_mark(self) -> Path:
        """A file whose presence says that the season will not change again."""
        return self.path.with_suffix(".finished")

    @property
    def age(self) -> dt.timedelta:
        return dt.timedelta(seconds=time.time() - self.path.stat().st_mtime)

    def is_current(self, max_age: dt.timedelta | None) -> bool:
        """Whether there is a copy that need not be asked for again. With no `max_age`, none is."""
        if max_age is None or not self.path.exists():
            return False
        return self.finished_mark.exists() or (bool(max_age) and self.age < max_age)


def season_files(
    name: str, feed: Feed, league: League, start: str | int | None = None, cache: CacheFolder = None
) -> list[SeasonFile]:
    """The files of one of the league's feeds, oldest first, to the season that is to come."""
    folder = cache_folder(cache) / folder_name(name, feed.url)
    suffix = ".csv" if re.search(r"(?i)[.|]csv}?$", feed.url) else ".json"
    suffix = ".parquet" if name == LINEUPS else suffix
    if not feed.has_a_file_a_season:
        path = folder / f"{ALL_SEASONS}{suffix}"
        return [SeasonFile("", tuple(feed.addresses()), path, due=True)]
    today = dt.date.today()
    files = []
    for opening, label in _seasons(feed, league, start, today):
        addresses, path = _addresses(feed, league, opening, label), folder / f"{label}{suffix}"
        files.append(SeasonFile(label, addresses, path, due=today >= opening + UNDER_WAY))
    return files


def has_lineups(league: League) -> bool:
    """Whether the league has team sheets to download."""
    return bool(league.lineups and league.lineups.url)


def folder_name(name: str, url: str) -> str:
    """Leagues share a feed's name, so its address goes into the folder's."""
    digest = hashlib.sha256(url.encode()).hexdigest()[:8]
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', name)[:40]}-{digest}"


def cache_folder(chosen: CacheFolder) -> Path:
    from platformdirs import user_cache_path

    folder = chosen or os.environ.get("LEAGUECAST_CACHE")
    return Path(folder).expanduser() if folder else user_cache_path("leaguecast")


def _seasons(
    feed: Feed, league: League, start: str | int | None, today: dt.date
) -> list[tuple[dt.date, str]]:
    """Each season's nominal first day and label. A change of calendar opens two in one year."""
    this_opening, _ = season_on(today, league)
    last_opening, _ = season_on(today + DRAW_PUBLISHED, league)
    first = this_opening.year - feed.seasons + 1 if start is None else first_year(str(start))
    if first is None or first > last_opening.year:
        raise LeaguecastError(f"--start: '{start}' is no season to download. Give a past year.")
    years = [year for year in range(first, last_opening.year + 1) if feed.has_season(year)]
    months = (dt.date(year, month, 1) for year in years for month in range(1, 13))
    found = {season_on(month, league) for month in months}
    return sorted((day, label) for day, label in found if day.year in years and day <= last_opening)


def _addresses(feed: Feed, league: League, opening: dt.date, label: str) -> tuple[str, ...]:
    """Once a league has changed its calendar, a publisher may file a season under any name."""
    addresses = feed.addresses(opening.year, label)
    if league.new_calendar and opening >= league.new_calendar.replace(day=1):
        by_label = feed.model_copy(update={"url": feed.url.replace("{year}", label)})
        addresses += by_label.addresses(opening.year, label)
        addresses += feed.addresses(opening.year + 1, label)
    return tuple(dict.fromkeys(addresses))
