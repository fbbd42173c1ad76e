"""The options that say which matches a command works on."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import leaguecast as lc
from leaguecast.errors import LeaguecastError

if TYPE_CHECKING:
    from leaguecast.evaluation.selection import Between

_NOT_READING = ("files", "as_of", "column", "answer")  # the others are keywords of the reader


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Reading matches")


@dataclass
class Source:
    files: Annotated[
        list[str] | None,
        typer.Argument(
            help="Match files or web addresses. With none: this workspace, or the downloads."
        ),
    ] = None
    league: Annotated[
        str | None, _option("NAME", "A preset, such as afl, nrl, mls or epl, or a TOML file.")
    ] = None
    competition: Annotated[
        str | None, _option("NAME", "Which division, grade or cup, where the files hold several.")
    ] = None
    start: Annotated[str | None, _option("SEASON", "Drop the seasons before this one.")] = None
    as_of: Annotated[str | None, _option("YYYY-MM-DD", "Hide everything from this date on.")] = None
    lineups: Annotated[
        list[str] | None, _option("FILE", "Team sheets; download, for the league's own; or none.")
    ] = None
    news: Annotated[
        list[str] | None, _option("TEXT", "Team news, as in 'Patrick Cripps out 3 weeks'.")
    ] = None
    futures: Annotated[
        list[str] | None, _option("FILE", "Win totals, points totals or outright odds.")
    ] = None
    prefer: Annotated[
        list[str] | None, _option("FILE", "The file that wins where files disagree.")
    ] = None
    column: Annotated[
        list[str] | None, _option("NAME=HEADING", "Say what a column is headed, as in home=Hosts.")
    ] = None
    date_order: Annotated[
        str | None, _option("dmy|mdy|ymd", "The order of day, month and year in 03/04/25.")
    ] = None
    time_zone: Annotated[
        str | None, _option("ZONE", "The zone of the file's kick-off times, if not the league's.")
    ] = None
    sheet: Annotated[str | None, _option("NAME", "Read only this sheet.")] = None
    season_starts: Annotated[
        list[str] | None,
        _option("YYYY-MM-DD|none", "A day on which a season starts, where that is in doubt."),
    ] = None
    answer: Annotated[
        list[str] | None, _option("LINE", "A line that answers a question about the files.")
    ] = None

    @cached_property
    def workspace(self) -> "lc.Workspace | None":
        """The workspace that the command stands in, if it names no file and no other league."""
        if self.files:
            return None
        from leaguecast.workspace.folder import current_workspace

        return current_workspace(self.league, self.competition)

    def options(self) -> dict[str, Any]:
        """The keywords of `read_matches` and `check`, as given on the command line."""
        own = asdict(self)
        given = {key: own[key] or None for key in own if key not in _NOT_READING}
        league, columns = self.league or "generic", self._columns()
        return given | {"league": league, "columns": columns, "answers": self.answer}

    def _columns(self) -> dict[str, str]:
        from leaguecast.reading.grammar.headings import column_name

        columns: dict[str, str] = {}
        for name, _, heading in (text.partition("=") for text in self.column or ()):
            if not heading.strip():
                raise LeaguecastError(f"--column: write NAME=HEADING, as in '{name}=Hosts'.")
            if columns.setdefault(column_name(name), heading) != heading:
                raise LeaguecastError(f"--column gives {name} two headings. Leave one out.")
        return columns

    def reading(self) -> tuple[Sequence[str | Path] | None, dict[str, Any]]:
        """The files and keywords to read with. Options overrule a workspace's settings."""
        if not self.workspace:
            return self.files, self.options()
        files, own = self.workspace.reading(start=self.start)
        given = {key: value for key, value in self.options().items() if value and key != "league"}
        keywords = own | given
        for key in ("lineups", "news", "futures", "answers"):
            keywords[key] = [*own.get(key, ()), *given.get(key, ())]
        keywords["columns"] = own.get("columns", {}) | given.get("columns", {})
        keywords["prefer"] = [*(self.prefer or ()), *own["prefer"]]
        return files, keywords

    def runs(self, given: int | None) -> int:
        """How many seasons to play: as given, or else as the workspace does."""
        from leaguecast.simulation.simulate import DEFAULT_RUNS

        usual = self.workspace.settings.runs if self.workspace else DEFAULT_RUNS
        return usual if given is None else given

    def load(self) -> "lc.Matches":
        files, keywords = self.reading()
        as_of = self.workspace.cut_off(self.as_of) if self.workspace else self.as_of
        return lc.read_matches(files, **keywords).before(as_of)


@dataclass
class SeasonRange:
    first: Annotated[
        str | None, typer.Option("--from", metavar="SEASON", help="The first season to use.")
    ] = None
    last: Annotated[
        str | None, typer.Option("--to", metavar="SEASON", help="The last season to use.")
    ] = None

    def seasons(self) -> "Between":
        from leaguecast.evaluation.selection import Between

        return Between(self.first, self.last)
