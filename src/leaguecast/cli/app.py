"""The `leaguecast` command."""

import gc
import inspect
import logging
import os
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from functools import cache
from importlib import import_module
from typing import Annotated, Any, get_args

import typer
from typer.core import TyperCommand

from leaguecast import __version__
from leaguecast.cli.output import tell
from leaguecast.cli.questions import asking_at_a_terminal
from leaguecast.cli.status import explain_wait, showing_status
from leaguecast.errors import LeaguecastError, LeaguecastWarning

_COMMANDS = {  # by their module in `commands`
    "backtests": ("backtest", "backtest-bets", "backtest-seasons", "tune"),
    "chart": ("chart",),
    "clinch": ("clinch",),
    "data": ("check", "fetch", "leagues"),
    "forecasts": ("predict", "prices"),
    "init": ("init",),
    "ratings": ("poisson", "ratings", "sogr"),
    "seasons": ("matters", "needed", "schedule", "simulate", "table"),
    "workspaces": ("demo", "site", "tips", "update"),
}


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a repeat of an option that takes one value, where Typer would keep the last."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple:
                name = "/".join(option.opts + option.secondary_opts)
                raise LeaguecastError(f"{name} is given {times} times, and {self.name} takes one.")
        return super().parse_args(ctx, args)


def _with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options that several commands share as one argument."""

    def run(**given: Any) -> None:
        with showing_status():
            _called(command, given)

    keywords = list(_options(command))
    run.__doc__ = command.__doc__
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in keywords}
    run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    return run


def _options(command_or_group: Any) -> Iterator[inspect.Parameter]:
    for parameter in inspect.signature(command_or_group).parameters.values():
        if is_dataclass(parameter.annotation):
            yield from _options(parameter.annotation)
        else:
            yield _for_typer(parameter)


def _called(command_or_group: Any, given: dict[str, Any]) -> Any:
    arguments = [
        _called(each.annotation, given) if is_dataclass(each.annotation) else given[name]
        for name, each in inspect.signature(command_or_group).parameters.items()
    ]
    return command_or_group(*arguments)


def _for_typer(parameter: inspect.Parameter) -> inspect.Parameter:
    """`Annotated[bool, "Some words."]` is an option with that help. A flag has no `--no-` form."""
    kind, about = get_args(parameter.annotation)
    if isinstance(about, str):
        names = [f"--{parameter.name.replace('_', '-')}"] if parameter.default is False else []
        about = typer.Option(*names, help=about, case_sensitive=False)
    return parameter.replace(kind=parameter.KEYWORD_ONLY, annotation=Annotated[kind, about])


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"leaguecast {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Team ratings, match tips and finals odds. Try: leaguecast demo"""


def build(wanted: str | None = None) -> typer.Typer:
    """The command. If one subcommand is `wanted`, only that is imported, which starts sooner."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_root)
    homes = {word: module for module, words in _COMMANDS.items() for word in words}
    for word in [wanted] if wanted in homes else sorted(homes):
        module = import_module(f"leaguecast.cli.commands.{homes[word]}")
        command = getattr(module, word.replace("-", "_"))
        if callable(command):
            _add_command(app, command)
        else:  # a function for each kind, as with chart
            kinds = typer.Typer(help=module.__doc__, no_args_is_help=True)
            for kind in command:
                _add_command(kinds, kind)
            app.add_typer(kinds, name=word)
    return app


def _add_command(app: typer.Typer, function: Callable[..., None]) -> None:
    app.command(function.__name__.replace("_", "-"), cls=_Command)(_with_option_groups(function))


class _Notices(logging.Handler):
    """Tells each thing once, however many fits or seasons bring it up."""

    def __init__(self) -> None:
        super().__init__()
        self.tell = cache(tell)

    def emit(self, record: logging.LogRecord) -> None:
        self.tell(record.getMessage())
        if hasattr(record, "explains_wait"):
            explain_wait(record.getMessage())


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit status."""
    log, notices = logging.getLogger("leaguecast"), _Notices()
    log.addHandler(notices)
    log.setLevel(logging.INFO)
    with warnings.catch_warnings(), asking_at_a_terminal():
        warnings.simplefilter("always", LeaguecastWarning)
        warnings.showwarning = lambda message, *_, **__: notices.tell(f"Warning: {message}")
        try:
            app = build(arguments[0] if arguments else None)
            app(arguments, prog_name="leaguecast")
        except LeaguecastError as error:
            tell(f"Error: {error}")
            return 2
        except OSError as error:
            tell(f"Error: {error.filename or 'the system refused'}: {error.strerror or error}.")
            return 2
        except SystemExit as stop:
            return int(stop.code or 0)
        finally:
            log.removeHandler(notices)
    return 0


def main() -> None:
    # The matrices here are small, and BLAS threads would only compete with the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Looking for pydantic's plugins would read every installed package's metadata.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # Importing Numba and polars makes a million lasting objects. Collecting less often as they
    # come, and not at all on the way out, saves a fifth of a short command's time.
    gc.set_threshold(1_000_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
