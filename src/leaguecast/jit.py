"""The one way in which kernels are compiled."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

# NaN and infinity keep their meaning, and sums keep their order.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}


def kernel(function: F) -> F:
    """Compile on first call, release the GIL, and keep the machine code on disk."""
    return cast(F, numba.njit(cache=True, **_OPTIONS)(function))


def inline(function: F) -> F:
    """A step of a kernel, always inlined so that the loop around it can vectorise.

    It may not allocate: counting references to its arrays would cost more than the step itself.
    """
    return cast(F, numba.njit(cache=True, forceinline=True, _nrt=False, **_OPTIONS)(function))


class _Announcer(event.Listener):  # type: ignore[misc]
    said = False

    def on_start(self, compiling: Any) -> None:
        if not self.said and compiling.data["dispatcher"].__module__.startswith("leaguecast"):
            self.said = True
            logging.getLogger("leaguecast").info("Compiling for this machine, just this once.")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
