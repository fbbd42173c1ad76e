"""The weekly update: download, merge, rate, tip, simulate, record and rebuild the site."""

import datetime as dt
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from sqlite3 import Connection
from zoneinfo import ZoneInfo

from leaguecast.errors import LeaguecastError, warn
from leaguecast.evaluation.scores import is_three_way, score
from leaguecast.feeds.addresses import fetch_address
from leaguecast.feeds.cache import ALL_SEASONS
from leaguecast.feeds.download import feed_names, fetch
from leaguecast.feeds.failures import DownloadError
from leaguecast.feeds.lineups import fetch_lineups
from leaguecast.matches.matches import DateLike, Matches
from leaguecast.models.protocol import Fitted
from leaguecast.simulation.season import Season
from leaguecast.simulation.workers import Progress
from leaguecast.site.edition import Edition
from leaguecast.site.file_names import slugs
from leaguecast.site.website import render_index, render_site
from leaguecast.sources import check
from leaguecast.workspace.folder import SETTINGS, Folder, Workspace
from leaguecast.workspace.history.database import holds_anything, open_history
from leaguecast.workspace.history.files import adopt_histories, check_no_tips_lost, claim
from leaguecast.workspace.history.known_matches import last_result
from leaguecast.workspace.history.odds import before_last_round, read_odds
from leaguecast.workspace.history.tips import read_tips
from leaguecast.workspace.lock import locked
from leaguecast.workspace.outlook import Clock, Outlook
from leaguecast.workspace.publish import publish


@dataclass(frozen=True)
class Update:
    """What an update worked out, and how much it added to the history.

    Attributes:
        fitted: The model, fitted to the results so far.
        season: The simulated season, or None if it could not be played out.
        new_tips: How many tips were recorded or revised.
        new_forecasts: How many days' season odds were recorded.
        live: False for an update as of a past date.
        workspace: The workspace.
        grades: Where the settings list several competitions, the update of each, by name. The
            other attributes are then those of the first.

    Examples:
        >>> import leaguecast as lc
        >>> done = lc.demo("try-it")
        >>> isinstance(done, lc.Update), done.live, done.fitted.model.name
        (True, False, 'kalman')
    """

    fitted: Fitted
    season: Season | None
    new_tips: int
    new_forecasts: int
    live: bool
    workspace: Workspace
    grades: Mapping[str, "Update"] = field(default_factory=dict)


def update(
    folder: Folder = ".",
    *,
    as_of: DateLike | None = None,
    backfill: bool = False,
    offline: bool = False,
    clock: Clock = lambda: dt.datetime.now(dt.UTC),
    progress: Progress | None = None,
) -> Update:
    """Bring a workspace's history and site up to date.

    Args:
        folder: The workspace.
        as_of: Hide results from this date on. If it is past, all that is recorded is labelled as
            made afterwards.
        backfill: Also fill in this season's missing tips and odds, labelled as made afterwards.
        offline: Ask no server, and use the downloads on hand.
        clock: Tells the time, which decides whether a match has started.
        progress: A function that is told the work done and the total, as the update goes on.

    Returns:
        The `fitted` model, the simulated `season`, and the counts `new_tips` and `new_forecasts`.

    Examples:
        >>> import leaguecast as lc
        >>> lc.invent("epl", [2024]).matches.frame.write_csv("epl.csv")
        >>> _ = lc.init("my-epl", "epl.csv", league="epl")
        >>> done = lc.update("my-epl", as_of="2025-01-01", offline=True)
        >>> done.season.outcomes.height, done.new_forecasts, done.live
        (20, 1, False)
    """
    workspace = Workspace(folder)
    names = workspace.settings.competition
    workspaces = [Workspace(folder, name) for name in names] or [workspace]
    cut_off, models = workspace.cut_off(as_of), [each.model() for each in workspaces]
    with locked(workspace.folder):
        check_no_tips_lost(workspace.folder, workspace.site, names)
        gathered = _gather_matches(workspaces, offline=offline)
        today = clock().astimezone(ZoneInfo(workspace.league.time_zone)).date()
        updates, editions = [], []
        for each, model, matches in zip(workspaces, models, gathered, strict=True):
            outlook = Outlook(matches, model, today, cut_off)
            outlook.play_out(each.settings.runs, progress)
            with open_history(each.history) as history:
                claim(history, each.competition)
                added = outlook.record(history, clock, backfill, progress)
                editions.append(_edition(history, each, outlook))
            updates.append(Update(outlook.fitted, outlook.season, *added, outlook.live, each))
        publish(workspace.site, _site_files(updates, editions))
    if len(names) > 1:
        return replace(updates[0], grades=dict(zip(names, updates, strict=True)))
    return updates[0]


def _edition(history: Connection, workspace: Workspace, outlook: Outlook) -> Edition:
    """What the site shows of the settings and the history."""
    matches, season = outlook.matches, outlook.matches.coming_season
    tips = score(read_tips(history, outlook.cut_off), is_three_way(matches))
    return replace(
        publishers_words(workspace),
        today=outlook.day,
        unsimulated=outlook.why_no_season,
        odds=read_odds(history, matches.seasons[season], outlook.cut_off).drop("season"),
        since=before_last_round(history, matches, season),
        tips=tips.drop_nulls("made_at"),
        next_round=matches.take(outlook.shown),
    )


def publishers_words(workspace: Workspace) -> Edition:
    """Some feeds' licences ask for credit, so a site credits them all."""
    words = Edition(**workspace.settings.model_dump(include={"title", "notice", "credits", "url"}))
    if not workspace.downloading:
        return words
    credit = f"Results are from {' and '.join(feed_names(workspace.league))}."
    return replace(words, credits=(*words.credits, credit))


def _site_files(updates: list[Update], editions: list[Edition]) -> dict[str, bytes]:
    """One competition's site or, of several, a site for each in a folder under one index."""
    forecasts = [each.season or each.fitted for each in updates]
    workspace = updates[0].workspace
    if len(updates) == 1:
        return render_site(forecasts[0], editions[0], earlier=workspace.site)
    settings = workspace.settings
    folders = slugs(settings.competition)
    grades = tuple(folders.items())
    whole = replace(publishers_words(workspace), grades=grades)
    files = render_index(dict(zip(folders, forecasts, strict=True)), whole)
    for (name, folder), forecast, edition in zip(grades, forecasts, editions, strict=True):
        own = replace(
            edition,
            title=f"{settings.title}: {name}" if settings.title else name,
            url=f"{settings.url.rstrip('/')}/{folder}/" if settings.url else "",
            grades=grades,
        )
        pages = render_site(forecast, own, earlier=workspace.site / folder)
        files |= {f"{folder}/{path}": content for path, content in pages.items()}
    return files


def _gather_matches(workspaces: list[Workspace], *, offline: bool) -> list[Matches]:
    """The matches of each competition of one folder, with nothing hidden."""
    first = workspaces[0]
    for address in first.settings.addresses:
        fetch_address(address, offline=offline)
    if first.downloading:
        _download(first, offline)
    if first.downloading_lineups and not offline:
        fetch_lineups(first.league)
    followed = {workspace.competition: workspace.matches() for workspace in workspaces}
    if len(workspaces) > 1:
        _mention_other_grades(first, followed[first.competition])
    adopt_histories(first.folder, followed, first.settings.histories, partial(_named, first))
    for workspace in workspaces:
        if workspace.downloading and holds_anything(workspace.history):
            _check_not_behind(workspace, followed[workspace.competition])
    return list(followed.values())


def _mention_other_grades(workspace: Workspace, matches: Matches) -> None:
    """So that a grade which volunteers add to a workbook is not left off the site unnoticed."""
    followed = "+".join(workspace.settings.competition).casefold().split("+")
    if others := [name for name in matches.competitions if name.casefold() not in followed]:
        logging.getLogger("leaguecast").info(
            f"Not on the site: {', '.join(others)}. To add one, list it in {SETTINGS}: competition."
        )


def _named(workspace: Workspace, competition: str | None) -> Matches | None:
    files, options = workspace.reading()
    options |= {"competition": competition, "lineups": None, "news": None, "futures": None}
    account = check(files, **options)
    return None if account.errors else account.matches


def _download(workspace: Workspace, offline: bool) -> None:
    if not offline:
        try:
            fetch(workspace.league, start=workspace.settings.start)
        except DownloadError as error:
            if not workspace.own_files():
                raise
            warn(f"{error.problem} Going on with your own files.")
    elif not (workspace.own_files() or workspace.downloads()):
        raise LeaguecastError("This workspace has no matches yet. Update without --offline.")


def _check_not_behind(workspace: Workspace, matches: Matches) -> None:
    """Refuse to go back in time for want of a download."""
    with open_history(workspace.history) as history:
        latest = last_result(history)
    if latest is None:
        return
    date, season = latest
    downloaded = any(path.stem in (season, ALL_SEASONS) for path in workspace.downloads())
    if not downloaded and date > (matches.last_played or dt.date.min):
        raise LeaguecastError(
            f"The history has results to {date}, but with no download of {season} they stop at "
            f"{matches.last_played}. The history and the site have been left as they were. "
            f"Try again later, or set downloads = false in {SETTINGS}."
        )
