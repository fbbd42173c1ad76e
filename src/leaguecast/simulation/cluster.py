"""An executor on a Dask cluster."""

import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from leaguecast.errors import LeaguecastError

_CONNECT_SECONDS = 3


@contextmanager
def connect(address: str | None) -> Iterator[Executor | None]:
    """The executor of the scheduler at an address, or None for no address."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise LeaguecastError(
            "A cluster needs Dask. Install leaguecast with its extra: pip install '.[cluster]'."
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise LeaguecastError(
            f"No Dask scheduler answers at '{address}'. Start one with 'dask scheduler', and give "
            "the address that it prints, such as tcp://127.0.0.1:8786."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise LeaguecastError(
                f"The scheduler at '{address}' has no workers. Start one: dask worker {address}"
            ) from None
        yield client.get_executor(pure=False)
