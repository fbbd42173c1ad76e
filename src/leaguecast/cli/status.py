"""A progress bar on a terminal, which shows that a slow command is still at work, and why."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

PATIENCE_SECONDS = 1.5  # a quicker command shows nothing

_terminal = threading.RLock()
_bar: Any = None  # rich's `Progress`, while a command runs at a terminal


@contextmanager
def showing_status() -> Iterator[None]:
    """Show the bar once a command proves slow, if there is a terminal to see it."""
    global _bar
    if not sys.stderr.isatty():
        yield
        return
    _bar = _new_bar()
    timer = threading.Timer(PATIENCE_SECONDS, _show)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        with status_hidden():
            _bar = None


def _new_bar() -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    bar = Progress(
        "{task.description}",
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        "{task.fields[reason]}",
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("Working", total=None, reason="")
    return bar


def _show() -> None:
    with _terminal:
        if _bar is not None:
            _bar.start()


def _update(**fields: Any) -> None:
    if _bar is not None:
        _bar.update(_bar.task_ids[0], **fields)


@contextmanager
def status_hidden() -> Iterator[None]:
    """Clear the bar, and hold it back while something else uses the terminal."""
    with _terminal:
        is_shown = _bar is not None and _bar.live.is_started
        if is_shown:
            _bar.stop()
        yield
        if is_shown:
            _show()


def explain_wait(reason: str) -> None:
    """Say beside the bar why this command is slow."""
    _update(reason=reason)


def progress(description: str) -> Callable[[int, int], None]:
    """A `(done, total)` callback that moves the bar."""

    def advance(done: int, total: int) -> None:
        if done < total:
            _update(description=description, completed=done, total=total)
        elif _bar is not None:  # the command may have more to do, of unknown length
            _bar.tasks[0].description, _bar.tasks[0].total = "Working", None

    return advance
