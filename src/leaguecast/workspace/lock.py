"""One writer at a time. The system drops a lock when its process dies, so none goes stale."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from leaguecast.errors import LeaguecastError

LOCK = ".leaguecast.lock"
PATIENCE = 300.0  # seconds
_log = logging.getLogger("leaguecast")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder, waiting for any other leaguecast that is writing to it."""
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        _log.info(f"Waiting for another run that is writing to {folder.resolve()}.")
        try:
            lock.acquire(timeout=PATIENCE)
        except Timeout:
            raise LeaguecastError(
                f"{folder}: another run is still writing here. Let it finish, then try again."
            ) from None
    try:
        yield
    finally:
        lock.release()
