"""The way in for matches: files, frames or, given neither, the league's downloads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from leaguecast.errors import LeaguecastError, warn
from leaguecast.feeds.addresses import fetch_address
from leaguecast.feeds.cache import has_lineups
from leaguecast.feeds.download import FRESH, fetch
from leaguecast.feeds.lineups import fetch_lineups, sheets_within, with_players
from leaguecast.leagues.load import LeagueLike, load_league
from leaguecast.matches.matches import DateLike, Matches
from leaguecast.reading.account import Account
from leaguecast.reading.findings import Problem, Reading
from leaguecast.reading.futures import with_futures
from leaguecast.reading.grammar.headings import key
from leaguecast.reading.lineups.rows import point_out_team_sheets
from leaguecast.reading.options import Answers, Options, Settings, settings_in
from leaguecast.reading.questions import answers_beside, chooser, save
from leaguecast.reading.read import Sources, examine, listed, options_for

# In place of a file of team sheets: the league's own, or not even those that come with the matches.
DOWNLOAD, NO_SHEETS = "download", "none"
TOLD = 10  # problems of each level; `check` lists the rest


def read_matches(
    *sources: Sources,
    league: LeagueLike = "generic",
    competition: str | None = None,
    start: str | int | None = None,
    prefer: Sources = None,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
    time_zone: str | None = None,
    sheet: str | None = None,
    season_starts: DateLike | Sequence[DateLike] | None = None,
    lineups: Sources = None,
    news: str | Sequence[str] | None = None,
    futures: Sources = None,
    answers: Answers = None,
) -> Matches:
    """Read files, or polars or pandas frames, as one history; with none, the league's downloads.

    Args:
        sources: Paths of CSV, JSON or workbook files, frames, or lists of them.
        league: A preset's name, such as `"afl"`, or the path of a league file.
        competition: The division, grade or cup to work on, where the sources hold several. The
            others remain history for the ratings. `"all"` puts every row on one table.
        start: The first season to keep.
        prefer: A source that wins where sources disagree, and is read even if it is not among
            them. In a list, earlier ones win, and those in an inner list rank together.
        columns: Headings that are not recognised, as in `{"home": "Hosts"}`.
        date_order: "dmy", "mdy" or "ymd", for a file whose dates could be read two ways.
        time_zone: That of kick-off times that name none, if it is not the league's.
        sheet: The one sheet of a workbook to read.
        season_starts: Days on which a season starts, where a break in play leaves that in doubt.
            `"none"` says that no such break starts one.
        lineups: Team sheets, as paths or frames with `date, team, player`, and optionally
            `player_id`, `position` and numeric statistics. `"download"` is the league's own.
        news: Team news, such as `"Patrick Cripps out 3 weeks"`. It needs team sheets.
        futures: What is expected of whole seasons, as paths or frames with `team` and then `wins`,
            `points`, or `outcome` and `odds`; and perhaps `season` and `date`.
        answers: Answers to questions about the sources: lines of settings such as
            `'notes."Gave it away" = "Jets forfeit"'`, a mapping of the same, the `Path` of a file
            of such lines, or a list of these. Those saved beside a source are read too.

    Returns:
        The matches. Their `frame` has `date, kickoff, season, round, stage, status, home, away,
        venue, neutral, home_score, away_score, shootout_winner, awarded_to`, and then any odds
        and other numbers that the sources have.

    Raises:
        LeaguecastError: If a source cannot be read rightly. It names the file, row and remedy.

    Examples:
        >>> import leaguecast as lc
        >>> import polars as pl
        >>> results = pl.DataFrame({"Date": "1 Mar 2025", "Match": "Lion v Crown", "Score": "3-1"})
        >>> lc.read_matches(results, league="soccer").frame.select("home", "home_score").row(0)
        ('Lion', 3)
    """
    options = _options(competition, start, columns, date_order, time_zone, sheet, season_starts)
    request = _Request(sources, league, prefer, lineups, news, futures, [answers, options])
    matches, reading = request.read()
    while request.ask(reading):
        matches, reading = request.read()
    request.add_answers_to_messages(reading)
    if errors := reading.of("error"):
        raise LeaguecastError("\n".join(_first_few(errors, "errors")))
    for message in _first_few(reading.of("warning"), "warnings"):
        warn(message)
    assert matches is not None
    return matches


def _first_few(problems: list[Problem], kind: str) -> list[str]:
    more = [f"There are more {kind}: `leaguecast check` lists them."] * (len(problems) > TOLD)
    return [*map(str, problems[:TOLD]), *more]


def check(
    *sources: Sources,
    league: LeagueLike = "generic",
    competition: str | None = None,
    start: str | int | None = None,
    prefer: Sources = None,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
    time_zone: str | None = None,
    sheet: str | None = None,
    season_starts: DateLike | Sequence[DateLike] | None = None,
    lineups: Sources = None,
    news: str | Sequence[str] | None = None,
    futures: Sources = None,
    answers: Answers = None,
) -> Account:
    """Read as `read_matches` does, but give an account instead of stopping at a problem.

    The arguments are those of `read_matches`.

    Returns:
        The account: how every column, note and row was used, and everything that is wrong.

    Examples:
        >>> import leaguecast as lc
        >>> import polars as pl
        >>> results = pl.DataFrame({"Date": "1 Mar 2025", "Match": "Lion v Crown", "Ref": "Jo"})
        >>> account = lc.check(results)
        >>> account.summary
        '1 match, 1 season, 2 teams. 0 errors, 0 warnings.'
        >>> account.columns.select("column", "used_as").rows()
        [('Date', 'date'), ('Match', 'teams'), ('Ref', None)]
    """
    options = _options(competition, start, columns, date_order, time_zone, sheet, season_starts)
    request = _Request(sources, league, prefer, lineups, news, futures, [answers, options])
    matches, reading = request.read()
    request.add_answers_to_messages(reading)
    return Account(matches, reading)


def _options(*values: object) -> Settings:
    keys = ("competition", "start", "columns", "date_order", "time_zone", "sheet", "season_starts")
    return dict(zip(keys, values, strict=True))


@dataclass
class _Request:
    """What is to be read, and all that has been said about it."""

    sources: Sources
    named_league: LeagueLike
    prefer: Sources
    lineups: Sources
    news: str | Sequence[str] | None
    futures: Sources
    answers: Answers

    def __post_init__(self) -> None:
        """Put files in the place of web addresses, and of what is left to the league's feeds."""
        league = self.league = load_league(self.named_league)
        given = listed(self.lineups)
        asked_for_sheets = any(_is_word(source, DOWNLOAD) for source in given)
        from_feeds = not listed(self.sources)
        if from_feeds:
            start = options_for(self._files, list(settings_in(self.answers))).start
            self.sources = fetch(league, start=start, max_age=FRESH)
        self.sources, self.prefer = _on_this_machine([self.sources, self.prefer])
        self.futures = _on_this_machine(self.futures)
        self.lineups = _on_this_machine([each for each in given if not _is_word(each, DOWNLOAD)])
        if asked_for_sheets or (from_feeds and has_lineups(league) and self._takes_sheets):
            copies = fetch_lineups(league, needed=asked_for_sheets)
            self.lineups = [*copies, *listed(self.lineups)]
            if self.news and not self.lineups:
                warn("With no team sheets, the team news is left out.")
                self.news = None

    @property
    def _files(self) -> list[str]:
        every = listed([self.sources, self.prefer, self.lineups, self.futures])
        return [fspath(source) for source in every if isinstance(source, str | PathLike)]

    @property
    def _takes_sheets(self) -> bool:
        return not any(_is_word(source, NO_SHEETS) for source in listed(self.lineups))

    def read(self) -> tuple[Matches | None, Reading]:
        given = list(settings_in(self.answers))
        reading = Reading(self.league, options_for(self._files, given))
        matches = examine(self.sources, self.prefer, given, reading)
        point_out_team_sheets(reading)
        sheets = [source for source in listed(self.lineups) if not _is_word(source, NO_SHEETS)]
        if matches is not None:
            within = sheets_within(reading) if self._takes_sheets else []
            matches = with_players(matches, within, sheets, listed(self.news), reading)
            matches = with_futures(matches, listed(self.futures), reading)
        if matches is not None or not (sheets or listed(self.futures)):  # all files were opened
            _check_headings_exist(Options.of(*given).columns, reading)
        return matches, reading

    def ask(self, reading: Reading) -> bool:
        """Put the first question, if it is what stops the run and somebody is there to choose."""
        choose, errors = chooser.get(), reading.of("error")
        if choose is None or not errors or not errors[0].answers:
            return False
        file = self._answers_file(errors[0], reading)
        chosen = choose(str(errors[0]), errors[0].answers, file)
        if chosen is None:
            return False
        self.answers = [self.answers, chosen.line]
        try:
            if file:
                save(chosen, file)
        except OSError as error:
            warn(f"{file}: the answer cannot be saved: {error.strerror}. Give it with --answer.")
        return True

    def _answers_file(self, problem: Problem, reading: Reading) -> Path | None:
        """The file of answers that was given, or else the one beside the file in question."""
        if named := [each for each in listed(self.answers) if isinstance(each, PathLike)]:
            return Path(named[-1])
        own = {problem.file, *(each.file for each in reading.origins if each.name == problem.file)}
        files = sorted(self._files, key=lambda file: file not in own)
        return answers_beside(files[0]) if files else None

    def add_answers_to_messages(self, reading: Reading) -> None:
        for at, problem in enumerate(reading.problems):
            if problem.answers:
                file = self._answers_file(problem, reading)
                how = f"add it to {file}, or give it to --answer" if file else "pass it as answers="
                lines = "".join(f"\n    {each}" for each in problem.answers)
                message = f"{problem.message}{lines}\n  To answer with a line above, {how}."
                reading.problems[at] = problem._replace(message=message)


def _check_headings_exist(chosen: Mapping[str, str], reading: Reading) -> None:
    headings = {key(heading) for each in reading.headings.values() for heading in each}
    headings.update(key(heading) for origin in reading.origins for heading, _ in origin.columns)
    for column, heading in chosen.items():
        if headings and key(heading) not in headings and not heading.startswith("column "):
            reading.add("error", f"--column {column}: no file has the heading '{heading}'.")


def _is_word(source: object, word: str) -> bool:
    return isinstance(source, str | Path) and str(source) == word


def is_address(source: object) -> bool:
    """Whether a source is on the web."""
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def _on_this_machine(sources: Any) -> Any:
    """The same sources, with a fresh copy in the place of each web address."""
    if isinstance(sources, list | tuple):
        return [_on_this_machine(source) for source in sources]
    return fetch_address(sources) if is_address(sources) else sources
