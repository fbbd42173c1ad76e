"""A match file that is given as a web address, such as the link to a shared Google Sheet."""

import datetime as dt
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from leaguecast.base.files import write_atomically
from leaguecast.errors import LeaguecastError
from leaguecast.feeds.cache import SeasonFile, cache_folder, folder_name
from leaguecast.feeds.download import download_files
from leaguecast.feeds.failures import Refused, usable_copies
from leaguecast.leagues.feeds import Feed
from leaguecast.reading import sheets
from leaguecast.reading.options import Options

_GOOGLE_SHEET = re.compile(
    r"(?P<start>.*/spreadsheets)(/u/\d+)?/d/(?P<published>e/)?(?P<key>[\w-]+)"
    r"(/(edit|view|preview|htmlview|pubhtml))?/?([?#].*)?"
)
_SHARE_IT = 'In Google Sheets, choose Share, and let "Anyone with the link" view it.'
_PUT_IT_RIGHT = "Give an address at which anybody can download the file itself."


def copy_on_hand(address: str) -> Path:
    """Where the file at an address is kept, whether or not it has been downloaded."""
    # The reader takes hints from a file's name, so the copy keeps it.
    last_part = unquote(PurePosixPath(urlsplit(_checked(address)).path).name)
    name = "Google Sheet.xlsx" if _GOOGLE_SHEET.fullmatch(address) else last_part
    safe_name = re.sub(r"[^\w .-]", "_", name)[-80:].strip(". ") or "matches"
    suffix = "" if "." in safe_name else ".txt"  # unlike the names of the cache's own files
    return cache_folder(None) / folder_name("web", address) / f"{safe_name}{suffix}"


def fetch_address(address: str, *, offline: bool = False) -> Path:
    """An up-to-date copy. If the download fails, the last is used, with a warning."""
    feed = Feed(url=_download_address(_checked(address)))
    file = SeasonFile("", (feed.url,), copy_on_hand(address), due=True)
    failures = download_files(None, feed, [file], _keep, dt.timedelta(0), offline)
    for failure in failures.values():
        if isinstance(failure, Refused):
            failure.remedy = _SHARE_IT if _GOOGLE_SHEET.fullmatch(address) else _PUT_IT_RIGHT
    return usable_copies(str(urlsplit(address).hostname), [file], failures)[0]


def _checked(address: str) -> str:
    with suppress(ValueError):
        if urlsplit(address).hostname:
            return address
    raise LeaguecastError(f"'{address}' is no web address. Copy the whole of it.")


def _download_address(address: str) -> str:
    """A Google Sheet's link leads to a page, so the workbook is asked for, with all its tabs."""
    link = _GOOGLE_SHEET.fullmatch(address)
    if link is None:
        return address
    if link["published"]:
        return f"{link['start']}/d/e/{link['key']}/pub?output=xlsx"
    return f"{link['start']}/d/{link['key']}/export?format=xlsx"


def _keep(body: bytes, file: SeasonFile) -> None:
    """A reply with no table, such as a page for signing in, never replaces a copy."""
    try:
        tables = sheets.from_bytes(body, Options())
    except LeaguecastError as error:
        raise Refused(str(error).partition(". ")[0]) from None
    if not any(table.cells.height and table.cells.width > 1 for table in tables):
        raise Refused("the reply holds no table")
    write_atomically(file.path, body)
