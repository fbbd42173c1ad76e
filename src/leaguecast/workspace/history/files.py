"""Which file holds a competition's history, and a refusal to go on when tips have been lost.

A workspace keeps a history for each competition, and each file says whose it is: its owner.
"""

import csv
import datetime as dt
import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

import polars as pl
import tomli_w

from leaguecast.errors import LeaguecastError
from leaguecast.matches.matches import Matches
from leaguecast.site.file_names import slugs
from leaguecast.workspace.history.database import holds_anything, open_history

Name = str | None  # of a competition; None where the settings name none
Reader = Callable[[Name], Matches | None]  # the matches under a name, if the files have that name
Scores = pl.DataFrame  # date, home, away, home_score and away_score

HISTORY = "history.sqlite"
_OTHER_HISTORIES = "histories"  # the folder for those of a second competition, and so on
_PUBLISHED_TIPS = "data/tip-record.csv"  # in a site, or in each of its grades' folders
# Two grades with one draw may agree on a match of sets one time in five, so on six, one in 15,000.
_BEYOND_CHANCE = 6  # results
_NEARLY_ALL = 0.9  # since a score or two may have been corrected
_MATCH = ("date", "home", "away")
_ROUNDING = 1e-3  # of a published figure


class _Tip(NamedTuple):
    """What a tip is known by. It stays the same if the match moves or its hosts are swapped."""

    made_at: dt.datetime
    figures: tuple[float, float]

    @classmethod
    def of(cls, row: Any) -> "_Tip":
        p_home, p_away, margin = (float(row[key] or 0) for key in ("p_home", "p_away", "margin"))
        return cls(dt.datetime.fromisoformat(row["made_at"]), (max(p_home, p_away), abs(margin)))


class _Agreement(NamedTuple):
    """What a history has in common with a competition. Grades often share their clubs and draw."""

    matches: int
    results: int
    same_scores: int

    @classmethod
    def of(cls, path: Path, scores: Scores) -> "_Agreement":
        with open_history(path) as history:
            rows = history.execute(f"SELECT {', '.join(scores.columns)} FROM matches")
            kept = pl.DataFrame(map(tuple, rows), scores.schema, orient="row")
        matches = kept.join(scores, _MATCH, "semi")
        results = matches.drop_nulls().join(scores.drop_nulls(), _MATCH, "semi")
        return cls(len(matches), len(results), len(results.join(scores, scores.columns, "semi")))

    @property
    def proves(self) -> bool:
        return self.same_scores >= max(_BEYOND_CHANCE, _NEARLY_ALL * self.results)

    @property
    def allows(self) -> bool:
        return self.matches > 0 and self.same_scores >= self.results / 2

    @property
    def disproves(self) -> bool:
        return self.results >= _BEYOND_CHANCE and not self.allows


def history_file(folder: Path, competition: Name, chosen: Mapping[str, str]) -> Path:
    """The competition's history or, if it has none yet, a free name for one.

    `chosen` is the setting `histories`, in which the user gives competitions their files.
    """
    if competition and competition in chosen:
        return folder / chosen[competition]
    for path, owner in _owners(folder).items():
        if _same_name(owner, competition):
            return path
    return _free_name(folder, competition, chosen) if competition else folder / HISTORY


def _free_name(folder: Path, competition: str, chosen: Mapping[str, str]) -> Path:
    stem = re.sub(r"\W+", "-", competition.casefold()).strip("-")[:40] or "competition"
    suffixes = (f"-{number}" if number > 1 else "" for number in count(1))
    names = chain([HISTORY], (f"{_OTHER_HISTORIES}/{stem}{end}.sqlite" for end in suffixes))
    unclaimed = (folder / name for name in names if name not in chosen.values())
    return next(path for path in unclaimed if not holds_anything(path))


def claim(history: Connection, competition: Name) -> None:
    """Mark a history as a competition's."""
    if _owner(history) != competition:
        history.execute("DROP TABLE IF EXISTS competition")
        if competition:
            history.execute("CREATE TABLE competition (name TEXT NOT NULL)")
            history.execute("INSERT INTO competition VALUES (?)", (competition,))


def adopt_histories(
    folder: Path, followed: Mapping[Name, Matches], chosen: Mapping[str, str], read: Reader
) -> None:
    """Give renamed competitions their histories where the results prove it, and ask if in doubt."""
    scores = {name: _scores(matches) for name, matches in followed.items()}
    for path, heir in _proved_moves(folder, scores, chosen).items():
        _hand_over(path, heir)
    for name in followed:
        owners, file = _owners(folder), history_file(folder, name, chosen)
        others = {history_file(folder, each, chosen) for each in followed if each != name}
        if file in others & owners.keys() or (name is None and owners.get(file)):
            raise LeaguecastError(
                f"{file} is the history of '{owners[file]}'. Name that in the settings as the "
                "competition to follow, and give it to no other under histories."
            )
        if name is None or name in chosen:
            continue
        if file not in owners:
            spare = {path: owner for path, owner in owners.items() if path not in others}
            _adopt_a_short_history(name, file, scores[name], spare, read)
        elif _Agreement.of(file, scores[name]).disproves:
            new_file = _free_name(folder, name, chosen)
            raise _question(name, file, new_file, "Most of its results differ from the files'.")


def _hand_over(path: Path, name: Name) -> None:
    with open_history(path) as history:
        claim(history, name)


def _proved_moves(
    folder: Path, scores: Mapping[Name, Scores], chosen: Mapping[str, str]
) -> dict[Path, Name]:
    """The histories whose results are another competition's. Grades may even swap names."""
    owners = _owners(folder)
    heirs: dict[Name, Path] = {}
    for path, owner in owners.items():
        names = [name for name in scores if _Agreement.of(path, scores[name]).proves]
        is_settled = any(_same_name(owner, name) for name in names)
        if names and not is_settled and path not in {folder / file for file in chosen.values()}:
            heirs.setdefault(names[0], path)
    staying = [owner for path, owner in owners.items() if path not in heirs.values()]
    return {
        path: name
        for name, path in heirs.items()
        if name not in chosen and not any(_same_name(name, owner) for owner in staying)
    }


def _adopt_a_short_history(
    name: str, new_file: Path, scores: Scores, spare: Mapping[Path, Name], read: Reader
) -> None:
    """Where results are too few to prove anything, see what the old name now stands for."""
    for path, owner in spare.items():
        if _Agreement.of(path, scores).allows:
            under_old_name = read(owner)
            if under_old_name and _scores(under_old_name).equals(scores):
                return _hand_over(path, name)
            if under_old_name is None or owner is None:
                raise _question(name, path, new_file, "It has too few results to tell.")
    return None


def _question(name: str, file: Path, new_file: Path, doubt: str) -> LeaguecastError:
    def setting(path: Path) -> str:
        within = HISTORY if path.name == HISTORY else f"{_OTHER_HISTORIES}/{path.name}"
        return f"histories.{tomli_w.dumps({name: within}).strip()}"

    return LeaguecastError(
        f"Is {file} the history of '{name}'? {doubt} Add one line at the top of the settings.\n"
        f"  If it is: {setting(file)}\n  If not:   {setting(new_file)}"
    )


def _scores(matches: Matches) -> Scores:
    rows = matches.frame.select(*_MATCH, "home_score", "away_score")
    return rows.filter(matches.in_competition).cast({"date": pl.String})


def check_no_tips_lost(folder: Path, site: Path, followed: Sequence[str]) -> None:
    """Refuse if the site shows a tip that no history holds, as the site is then its last copy."""
    owners = _owners(folder)
    grades = {site / slug / _PUBLISHED_TIPS: name for name, slug in slugs(followed).items()}
    for record in [*site.glob(_PUBLISHED_TIPS), *site.glob(f"*/{_PUBLISHED_TIPS}")]:
        tips, grade = _published_tips(record), grades.get(record)
        lost = min((_count_missing(tips, path) for path in owners), default=len(tips))
        if grade and not any(_shares_folder(owner, grade) for owner in owners.values()):
            lost = len(tips)  # even if another grade was given the very same tips
        if lost:
            whose = f"The history of '{grade}'" if grade else f"The history in {folder.resolve()}"
            raise LeaguecastError(
                f"{whose} is missing, empty or out of date: it lacks {lost} of the {len(tips)} "
                f"tips in {record}. Nothing has been changed. Restore the history from a backup. "
                f"To start again, or go on without those tips, rename {site}, which keeps their "
                "last copy."
            )


def _published_tips(record: Path) -> list[_Tip]:
    try:
        with record.open(encoding="utf-8-sig", newline="") as file:
            return [_Tip.of(row) for row in csv.DictReader(file)]
    except (KeyError, TypeError, ValueError, csv.Error):
        return []  # the file has been edited, so publishing will leave it alone


def _count_missing(tips: list[_Tip], path: Path) -> int:
    kept = defaultdict(list)
    with open_history(path) as history:
        for tip in map(_Tip.of, history.execute("SELECT * FROM tips")):
            kept[tip.made_at].append(tip.figures)
    return sum(
        all(math.dist(tip.figures, figures) > _ROUNDING for figures in kept[tip.made_at])
        for tip in tips
    )


def _same_name(one: Name, other: Name) -> bool:
    return (one or "").casefold() == (other or "").casefold()


def _shares_folder(owner: Name, grade: str) -> bool:
    """Whether the site has one folder for both names, as for `B-Grade` and `B Grade`."""
    return _same_name(owner, grade) or slugs([owner or ""])[owner or ""] == slugs([grade])[grade]


def _owners(folder: Path) -> dict[Path, Name]:
    owners = {}
    for path in [folder / HISTORY, *sorted(folder.glob(f"{_OTHER_HISTORIES}/*.sqlite"))]:
        if holds_anything(path):
            with open_history(path, check_values=False) as history:
                owners[path] = _owner(history)
    return owners


def _owner(history: Connection) -> Name:
    if not history.execute("SELECT 1 FROM sqlite_master WHERE name = 'competition'").fetchone():
        return None
    row = history.execute("SELECT name FROM competition").fetchone()
    return str(row["name"]) if row else None
