"""A user's folder: its settings, and the league, matches and model that they name."""

import datetime as dt
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from leaguecast.errors import LeaguecastError, warn
from leaguecast.feeds.addresses import copy_on_hand, fetch_address
from leaguecast.feeds.cache import has_lineups
from leaguecast.feeds.download import cached, fetch
from leaguecast.feeds.lineups import cached_lineups
from leaguecast.leagues.league import League
from leaguecast.leagues.load import load_league, preset_names
from leaguecast.leagues.names import find_team
from leaguecast.matches.matches import DateLike, Matches, as_date
from leaguecast.reading.findings import shown
from leaguecast.reading.sheets import as_utf8
from leaguecast.sources import NO_SHEETS, read_matches
from leaguecast.workspace.history.files import history_file
from leaguecast.workspace.settings import READING, Answering, ShiftEntry, read_settings

if TYPE_CHECKING:  # the models load Numba
    from leaguecast.models.parameters import ParamsLike
    from leaguecast.models.protocol import Model
    from leaguecast.models.shifts import Shift

SETTINGS = "leaguecast.toml"
MATCHES = "matches"
LINEUPS = "lineups"
FUTURES = "futures"
NEWS = "news.txt"
CORRECTIONS = "corrections.csv"
ANSWERS = "answers.toml"
Folder = str | PathLike[str]
DATED = re.compile(r"\d{4}-\d\d-\d\d\b")  # as each line of news must be
_NOT_MATCH_FILES = (".md", ".bak", ".tmp", ".db", ".ini", ".toml")
_log = logging.getLogger("leaguecast")


class Workspace:
    """A folder that follows a league, as `init` makes it.

    Args:
        folder: The workspace, or any folder within it.
        competition: Which to work on, where the settings list several; by default the first.

    Attributes:
        folder: The workspace's folder.
        settings: What its `leaguecast.toml` says.
        competition: The competition worked on, or None if the settings name none.
        site: The folder of its site.

    Examples:
        >>> import leaguecast as lc
        >>> lc.invent("afl", [2025]).matches.frame.write_csv("afl.csv")
        >>> _ = lc.init("my-afl", "afl.csv", league="afl", model="arc-elo")
        >>> workspace = lc.Workspace("my-afl")
        >>> workspace.league.name, workspace.model().name, workspace.matches().seasons
        ('AFL', 'arc-elo', ('2025',))
    """

    def __init__(self, folder: Folder = ".", competition: str | None = None) -> None:
        found = _enclosing_workspace(Path(folder))
        if found is None:
            raise LeaguecastError(
                f"{Path(folder).absolute()} is no workspace: it has no {SETTINGS}. Go to one, or "
                "make one with: leaguecast init FOLDER --league NAME"
            )
        self.folder = found
        self.settings = read_settings(found / SETTINGS)
        self.competition = self._find_competition(competition)
        self.site = self._path(self.settings.site)
        site = self.site.resolve()
        inputs = [(found / name).resolve() for name in (MATCHES, LINEUPS, FUTURES)]
        if found.resolve().is_relative_to(site) or any(map(site.is_relative_to, inputs)):
            raise LeaguecastError(
                f'{found / SETTINGS}: site: give the site a folder of its own, such as "site".'
            )

    def __repr__(self) -> str:
        return f"Workspace({str(self.folder)!r})"

    @cached_property
    def league(self) -> League:
        """The league that the settings name."""
        name = self.settings.league
        is_file = name.lower() not in preset_names() and Path(name).suffix
        with self._naming_setting("league"):
            return load_league(self._path(name) if is_file else name)

    @property
    def history(self) -> Path:
        """The file of the competition's tips and odds."""
        named = self.competition if self.settings.competition else None
        return history_file(self.folder, named, self.settings.histories)

    @property
    def downloading(self) -> bool:
        """Whether an update downloads results."""
        return self.settings.downloads and any(feed.url for feed in self.league.feeds.values())

    @property
    def downloading_lineups(self) -> bool:
        """Whether an update downloads team sheets."""
        if self.settings.download_lineups is None:
            return self.downloading and has_lineups(self.league)
        return self.settings.download_lineups

    def model(
        self,
        name: str | None = None,
        params: "ParamsLike | None" = None,
        shifts: "Sequence[Shift]" = (),
        *,
        shifted: bool = True,
    ) -> "Model":
        """The settings' model, with their parameters and shifts.

        Args:
            name: Another model, which comes without the settings' parameters and shifts.
            params: Parameters to lay over those of the settings.
            shifts: Shifts to add to those of the settings.
            shifted: Whether the settings' shifts and blend apply.
        """
        from leaguecast.models.registry import DEFAULT, make_model
        from leaguecast.models.shifts import Shift

        own = self.settings.model or DEFAULT
        source, blends = self._path(own), shifted and self.settings.blend
        if name and name.lower() != own.lower() and Path(name).resolve() != source.resolve():
            return make_model(name, params, shifts).blended(blends)
        with self._naming_setting("model"):
            model = make_model(own, folder=self.folder).blended(blends)
        with self._naming_setting("params"):
            given = self.settings.params
            model = make_model(model, self._path(given) if isinstance(given, str) else given)
        with self._naming_setting("shifts"):
            entries = self._shift_entries() if shifted else []
            own_shifts = [Shift(**each.model_dump(exclude={"competition"})) for each in entries]
            model = model.changed({}, own_shifts)
        return make_model(model, params, shifts)

    def matches(self) -> Matches:
        """All the matches, with nothing hidden."""
        files, options = self.reading()
        matches = read_matches(files, **options)
        with self._naming_setting("shifts"):
            for shift in self._shift_entries():
                find_team(shift.team, self.league, matches.teams)
        return matches

    def own_files(self) -> list[Path]:
        """The files under `matches/`, and the latest copy of the one at each of the `addresses`."""
        files = _files_under(self.folder / MATCHES)
        for address in self.settings.addresses:
            copy = copy_on_hand(address)
            files.append(copy if copy.exists() else fetch_address(address))
        return files

    def downloads(self, start: str | int | None = None) -> list[Path]:
        """The downloaded results that are on hand."""
        return cached(self.league, start=start or self.settings.start) if self.downloading else []

    def reading(self, *, start: str | int | None = None) -> tuple[list[Path], dict[str, Any]]:
        """The files and keywords for `read_matches` or `check`, from a `start` or the settings'."""
        self.give_notice()
        own, start = self.own_files(), start or self.settings.start
        files = [*own, *self.downloads(start)]
        if not (files or self.downloading):
            raise LeaguecastError(
                f"This workspace has no matches. Put a file in {self.folder / MATCHES}."
            )
        answers = self.settings.model_dump(include=set(Answering.model_fields))
        if self.competition in self.settings.competition:  # so it was given as no option
            answers["competition_from"] = f"{self.folder / SETTINGS}: competition"
        options = {
            "league": self.league,
            "competition": self.competition,
            "start": start,
            "prefer": self._ranks(own),
            "answers": [answers, self.folder / ANSWERS],
            **self._who_plays(),
            **self.settings.model_dump(include=set(READING), exclude_defaults=True),
        }
        return files or fetch(self.league, start=start), options

    def give_notice(self) -> None:
        """Log the settings' `notice`, so that what heads every page is said in the terminal too."""
        if self.settings.notice:
            _log.info(self.settings.notice)

    def cut_off(self, as_of: DateLike | None = None) -> dt.date | None:
        """The date from which results are hidden: the one given, or else that of the settings."""
        if as_of:
            return as_date(as_of)
        if self.settings.as_of:
            _log.info(f"Results from {self.settings.as_of} on are hidden, by as_of in {SETTINGS}.")
        return self.settings.as_of

    def _who_plays(self) -> dict[str, Any]:
        """The `lineups`, `news` and `futures` to read. Your own sheets come last, and so win."""
        sheets: list[Path | str] = [*_files_under(self.folder / LINEUPS)]
        news = _news_lines(self.folder / NEWS, self.settings.as_of or dt.date.today())
        if self.downloading_lineups:
            with self._naming_setting("download_lineups"):
                downloaded = cached_lineups(self.league)
            sheets = [*downloaded, *sheets]
            if not sheets and news:
                warn(f"No team sheets have been downloaded yet, so {NEWS} is left out.")
                news = []
            elif not downloaded:
                _log.info("No team sheets have been downloaded yet.")
        elif self.settings.download_lineups is False:
            sheets.append(NO_SHEETS)
        return {"lineups": sheets, "news": news, "futures": _files_under(self.folder / FUTURES)}

    def _find_competition(self, name: str | None) -> str | None:
        listed = self.settings.competition
        if name is None:
            return listed[0] if listed else None
        return next((each for each in listed if each.casefold() == name.casefold()), name)

    def _ranks(self, own: list[Path]) -> list[Path | list[Path]]:
        """The files that win over the downloads, the strongest first."""
        corrections = self.folder / CORRECTIONS
        preferred = [self._path(name) for name in self.settings.prefer]
        others = [path for path in own if path not in preferred]
        return [[corrections] if corrections.exists() else [], *preferred, others]

    def _shift_entries(self) -> list[ShiftEntry]:
        """This competition's shifts. One that names none is for the competition followed."""
        shifts, followed = self.settings.shifts, self._find_competition(None) or self.competition
        return [shift for shift in shifts if (shift.competition or followed) == self.competition]

    def _path(self, name: str) -> Path:
        return self.folder / Path(name).expanduser()

    @contextmanager
    def _naming_setting(self, key: str) -> Iterator[None]:
        """Put the settings file, and the key at fault, before any error's message."""
        try:
            yield
        except LeaguecastError as error:
            raise LeaguecastError(f"{self.folder / SETTINGS}: {key}: {error}") from None


def current_workspace(
    league: str | None = None, competition: str | None = None
) -> Workspace | None:
    """The workspace around the current folder, unless `league` names another than its own."""
    folder = _enclosing_workspace(Path())
    if folder is None:
        return None
    workspace = Workspace(folder, competition)
    if league is not None and load_league(league) != workspace.league:
        return None
    for address in workspace.settings.addresses:
        fetch_address(address)
    return workspace


def _enclosing_workspace(folder: Path) -> Path | None:
    """The workspace that holds a folder. Another user's could name code to run, so is skipped."""
    if (folder / SETTINGS).is_file():
        return folder
    if not folder.is_dir():
        return None
    for parent in folder.resolve().parents:
        settings = parent / SETTINGS
        if settings.is_file() and settings.stat().st_uid == folder.stat().st_uid:
            return parent
    return None


def _files_under(folder: Path) -> list[Path]:
    files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    return [path for path in files if not _is_clutter(path.relative_to(folder))]


def _is_clutter(path: Path) -> bool:
    hidden = any(part.startswith((".", "~", "#")) or part.endswith("~") for part in path.parts)
    return hidden or path.suffix.lower() in _NOT_MATCH_FILES


def _news_lines(path: Path, today: dt.date) -> list[str]:
    """The file's items. One with no date would start afresh at every update, and never end."""
    if not path.is_file():
        return []
    items = []
    for number, line in enumerate(as_utf8(path.read_bytes()).decode().splitlines(), 1):
        item = line.partition("#")[0].strip()
        if item and not DATED.match(item):
            raise LeaguecastError(
                f"{path}, line {number}: start it with the day on which the news came, as in "
                f"{shown(f'{today} {item}')}."
            )
        if item:
            items.append(item)
    return items
