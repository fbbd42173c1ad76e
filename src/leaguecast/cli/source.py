"""The options that say which matches a command works on."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from leaguecast.matches.table import Matches


@dataclass
class Source:
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Match files. With none: this workspace, or the league's downloads."),
    ] = None
    league: Annotated[
        str | None, typer.Option(help="A preset, such as afl, nrl, mls or epl, or a TOML file.")
    ] = None
    start: Annotated[
        str | None, typer.Option(metavar="SEASON", help="Drop the seasons before this one.")
    ] = None
    as_of: Annotated[
        str | None,
        typer.Option(metavar="YYYY-MM-DD", help="Hide everything from this date on."),
    ] = None

    def load(self) -> "Matches":
        from leaguecast.matches.read import read_matches

        matches = read_matches(*self.files or (), league=self.league or "generic", start=self.start)
        return matches.before(self.as_of)
