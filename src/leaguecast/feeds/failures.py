"""The ways in which a download fails, and going on with the copies on hand when it does."""

import datetime as dt
from pathlib import Path

from leaguecast.base.text import counted
from leaguecast.errors import LeaguecastError, warn
from leaguecast.feeds.cache import SeasonFile


class Failure(Exception):
    """One file could not be had. `remedy` is empty where there is nothing to do but wait."""

    def __init__(self, reason: str, remedy: str = "", *, wait: float = 0) -> None:
        self.reason, self.remedy = reason, remedy
        self.wait = wait  # seconds that the server asked for

    def __str__(self) -> str:
        return f"{self.reason}. {self.remedy}".strip()


class NotPublished(Failure):
    """The server has no such season, or not yet."""


class Refused(Failure):
    """The server will not serve this client."""


class Unreachable(Failure):
    """The server should not be asked for anything more just now."""


class DownloadError(LeaguecastError):
    """The downloads on hand are not enough to go on with. `problem` lacks the closing advice."""

    def __init__(self, problem: str, advice: str = "") -> None:
        super().__init__(f"{problem} {advice}".strip())
        self.problem = problem


Failures = dict[SeasonFile, Failure]


def usable_copies(source: str, files: list[SeasonFile], failures: Failures) -> list[Path]:
    """The copies on hand, unless there are none or a season between two of them is missing."""
    held = [file for file in files if file.path.exists()]
    if not held:
        # That next season is unpublished says less than any other failure does.
        telling = sorted(failures.values(), key=lambda failure: isinstance(failure, NotPublished))
        cause = telling[0] if telling else Failure("it has none of these seasons")
        problem = f"Nothing could be downloaded from {source}: {cause} There is no earlier copy."
        advice = "" if cause.remedy else "Try again later, or give a match file."
        raise DownloadError(problem, advice)
    first, last = files.index(held[0]), files.index(held[-1])
    skipped = []
    for place, file in enumerate(files):
        if (failure := failures.get(file)) is None:
            continue
        problem = f"Could not download {file.season or 'the matches'} from {source}: {failure}"
        if file in held:
            warn(f"{problem} Using the copy from {_ago(file.age)}.")
        elif isinstance(failure, NotPublished):
            if file.due and place > first:
                warn(f"{problem} The history lacks that season.")
        elif first < place < last:
            advice = "" if failure.remedy else "Try again later."
            raise DownloadError(f"{problem} The history would have a hole.", advice)
        else:
            skipped.append(file)
    if skipped:
        warn(
            f"Could not download {', '.join(file.season for file in skipped)} from {source}: "
            f"{failures[skipped[0]]} Using {held[0].season} to {held[-1].season}, "
            f"the last from {_ago(held[-1].age)}."
        )
    return [file.path for file in held]


def _ago(age: dt.timedelta) -> str:
    unit = next((unit for unit in ("days", "hours") if age >= dt.timedelta(**{unit: 2})), "minutes")
    return f"{counted(max(round(age / dt.timedelta(**{unit: 1})), 0), unit)} ago"
