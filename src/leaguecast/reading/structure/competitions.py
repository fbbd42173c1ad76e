"""Each row's competition: from its columns, its round, its source's name or the pattern of play."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import PurePath

import numpy as np
import polars as pl

from leaguecast.leagues.league import League
from leaguecast.matches.columns import TEAMS
from leaguecast.numeric.arrays import Ints
from leaguecast.reading.findings import Origin, Reading, Row, shown
from leaguecast.reading.grammar import labels
from leaguecast.reading.grammar.labels import Kind
from leaguecast.reading.questions import answer
from leaguecast.reading.structure.stages import ON_THE_TABLE

_COLUMNS = ("competition", "division", "age_group", "gender", "match_type")
_IDLE_WORDS = re.compile(r"(?i)\b(results?|fixtures?|scores?|matches|games|draw|utc)\b")

_ENOUGH = 4  # results, for a pattern in them to count
_PART = ("season", "_source", "_pool", "competition")
_MATCHES_EACH = 3  # after this many, teams that have not crossed paths are being kept apart


def with_competition_labels(frame: pl.DataFrame, league: League) -> pl.DataFrame:
    """One `competition` from all the columns that name it. A playoff's name becomes its round's."""
    if "division" in frame.columns and _divisions_are_groups(frame["division"], league):
        frame = frame.drop("division")
    present = [name for name in _COLUMNS if name in frame.columns]
    if not present:
        return frame.with_columns(competition=pl.lit(None, pl.String))
    combinations = frame.select(present).unique(maintain_order=True)
    named = {"", labels.plain(league.name)}
    named |= {labels.plain(text) for column in combinations for text in column.drop_nulls()}
    spellings: dict[str, str] = {}
    found = []
    for row in combinations.iter_rows(named=True):
        name, playoff = _name_and_playoff(row, league, named)
        found.append((name and spellings.setdefault(labels.identity(name), name), playoff))
    schema = {"_name": pl.String, "_playoff": pl.String}
    table = combinations.hstack(pl.DataFrame(found, schema, orient="row"))
    frame = frame.join(table, on=present, how="left", nulls_equal=True, maintain_order="left")
    round_name = pl.coalesce("_playoff", frame.get_column("round_name", default=None))
    frame = frame.drop(present).with_columns(round_name=round_name, competition="_name")
    return frame.drop(*schema)


def _divisions_are_groups(divisions: pl.Series, league: League) -> bool:
    groups = {labels.plain(name) for era in league.eras for name in era.groups}
    return bool(groups) and all(
        any(group in labels.plain(text) or labels.plain(text) in group for group in groups)
        for text in divisions.unique().drop_nulls()
    )


def _name_and_playoff(row: Row, league: League, named: set[str]) -> tuple[str | None, str | None]:
    """A row's competition and, if a cell says `Play-off` or the like, that cell."""
    parts, playoff = [], None
    for column, text in row.items():
        name = labels.without_years(text or "")
        whose = _playoff_of(name, league)
        if whose is not None and labels.plain(whose) in named:
            playoff, name = "playoffs", whose
        if column == "division" and re.fullmatch(r"\d+(\.0)?|\w\d?", name):
            name = f"Grade {name}" if name[0].isalpha() else f"Division {name.removesuffix('.0')}"
        if name:
            parts.append(name)
    telling = [part for part in parts if labels.kind(part) != Kind.THE_LEAGUE]
    return " ".join(dict.fromkeys(telling or parts[:1])) or None, playoff


def _playoff_of(name: str, league: League) -> str | None:
    """The competition whose playoffs a name such as `Championship play-offs` or `MLS Cup` means."""
    plain, own = labels.plain(name), labels.plain(league.name)
    if plain == f"{own} cup" and own != "league":
        return league.name
    if not re.search(r"final|play ?off|post ?season", plain) or labels.is_own(name, league):
        return None
    whose = labels.without_stage(name)
    return None if whose == name else whose


def _with_cups_from_rounds(frame: pl.DataFrame, league: League) -> pl.DataFrame:
    """Move to a cup the matches whose round or stage names one, unless they are the playoffs."""
    own_rounds = {labels.plain(tie.round) for ties in league.brackets.values() for tie in ties}
    cups = [
        text
        for text in frame["_stage_label"].unique().drop_nulls()
        if labels.kind(text) == Kind.CUP and labels.plain(text) not in own_rounds
    ]
    if not cups:
        return frame
    label, date = pl.col("_stage_label"), pl.col("date")
    in_the_league = label.is_null() & ON_THE_TABLE
    league_days = frame.filter(in_the_league)["date"].unique().implode()
    league_goes_on = date < date.filter(in_the_league).max().over("season")
    plainly = label.is_in([text for text in cups if labels.names_a_cup(text)])
    is_final = label.str.contains("(?i)final")
    mid_season = label.is_in(cups) & league_goes_on & (is_final | ~date.is_in(league_days))
    in_a_cup = label.is_in(cups) & (plainly | mid_season).any().over("season")
    names = frame["competition"].unique().drop_nulls()
    leagues = [name for name in names if labels.may_be_a_league(name, league)]
    moved = in_a_cup & pl.col("competition").is_in(leagues).fill_null(True)
    competition = pl.when(moved).then(pl.lit("Cup")).otherwise("competition")
    return frame.with_columns(competition=competition)


def _short_name(origin: Origin, origins: Sequence[Origin]) -> str:
    """What to call a source's matches: the first of its names that says what they are."""
    sheets = sum(other.file == origin.file for other in origins)
    stem = PurePath(origin.file).stem.replace("_", " ")
    names = [origin.tab if sheets > 1 else None, origin.title, stem]
    tidy = [labels.without_years(_IDLE_WORDS.sub("", name)) for name in names if name]
    telling = [name for name in tidy if _marks_of(name)]
    own = (tidy[0] or origin.tab) if sheets > 1 else None
    return next(filter(None, [*telling, own, *tidy]), PurePath(origin.name).name)


def _marks_of(name: str) -> frozenset[str]:
    """The words of a name that would set its matches apart from another's, such as cup."""
    kind = labels.kind(name)
    marks = [*labels.sides_named(name), labels.division_named(name)]
    marks.append(kind.value if kind in (Kind.CUP, Kind.FRIENDLY) else None)
    return frozenset(filter(None, marks))


@dataclass
class _Part:
    """One season of one source, under one label or in one pool."""

    season: str
    origin: Origin
    pool: int
    label: str | None
    teams: set[str]
    matches: int
    results: int
    rows: Ints  # their places in the frame
    name: str | None  # its competition, once that is known


def with_every_competition(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """The frame with a competition in every row or, if there is only one, perhaps in none."""
    frame = _with_pools(_with_cups_from_rounds(frame, reading.league), reading)
    named, sources = frame["competition"].n_unique(), frame["_source"].n_unique()
    is_labelled = not frame["competition"].has_nulls()
    is_plain = named == sources == 1 or (is_labelled and 1 in (named, sources))
    if is_plain and not frame["_pool"].max():
        return frame
    parts = _parts(frame, reading.origins)
    if named == 1 and len(parts) == len({part.season for part in parts}):
        return frame
    placing = _Placing(frame, reading, parts)
    for _, season in groupby(parts, lambda part: part.season):
        placing.place_season(list(season))
    part_of_row = np.empty(frame.height, int)
    for number, part in enumerate(parts):
        part_of_row[part.rows] = number
    return frame.with_columns(competition=pl.Series([part.name for part in parts])[part_of_row])


def _with_pools(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Number the pools of unlabelled teams that never meet, unless the rules expect them."""
    no_pools = frame.with_columns(_pool=pl.lit(0, pl.Int64))
    are_expected = any(era.groups for era in reading.league.eras)
    if are_expected or frame["competition"].n_unique() > 1 or (pools := _pools_of(frame)) is None:
        return no_pools
    if frame["competition"].count():  # the user said that these are one competition
        reading.once(
            frame.filter(pools > 0, ON_THE_TABLE, season=frame["season"][-1]),
            "{home} are in a group of teams that never meet the rest, and all are on "
            "one table. To keep groups apart, list them under rules.groups in a league file.",
        )
        return no_pools
    return frame.with_columns(_pool=pools)


def _parts(frame: pl.DataFrame, origins: list[Origin]) -> list[_Part]:
    """The latest season first, and in each the largest part first."""
    grouped = frame.with_row_index().group_by(_PART)
    groups = grouped.agg(TEAMS, pl.len(), pl.count("home_score"), "index", pl.max("date"))
    latest = pl.col("date").max().over("season")
    groups = groups.sort(_PART).sort(latest, "season", "len", descending=True, maintain_order=True)
    places = np.split(groups["index"].explode().to_numpy(), groups["len"].cum_sum()[:-1].to_list())
    found = zip(groups.drop("index", "date").rows(), places, strict=True)
    return [
        _Part(season, origins[source], pool, label, set(teams), matches, results, rows, label)
        for (season, source, pool, label, teams, matches, results), rows in found
    ]


@dataclass
class _Placing:
    """Gives each part its competition, a season at a time."""

    frame: pl.DataFrame
    reading: Reading
    parts: list[_Part]
    latest: dict[str | None, _Part] = field(default_factory=dict)  # of each competition

    def place_season(self, parts: list[_Part]) -> None:
        if len({part.origin for part in parts}) > 1:
            self._name_from_sources(parts)
        placed: list[_Part] = []
        answers = self.reading.options.competitions
        for part in sorted(parts, key=lambda part: (part.label is None, part.name is None)):
            said = not part.label and answers.get(PurePath(part.origin.name).name)
            found = [said] if said else self._sharing_matches(part, placed)
            found = found or ([part.name] if part.name else self._sharing_teams(part, placed))
            if len(found) > 1:
                self._ask(part, found)
            part.name = found[0] if found else self._new_name(part, parts)
            placed.append(part)
        self.latest |= {part.name: part for part in reversed(placed)}

    def _name_from_sources(self, parts: list[_Part]) -> None:
        """A sheet or a file called Cup or B Grade names its rows, beside one called otherwise."""
        names = [part.label or _short_name(part.origin, self.reading.origins) for part in parts]
        marks = [_marks_of(name) - _marks_of(self.reading.league.name) for name in names]
        if len(set(marks)) > 1:
            for part, mark in zip(parts, marks, strict=True):
                part.name = part.label or (names[marks.index(mark)] if mark else None)

    def _sharing_matches(self, part: _Part, placed: list[_Part]) -> list[str]:
        """The competitions in which another source lists most of these very matches."""
        others = [o for o in placed if o.origin != part.origin and part.teams & o.teams]
        users = (o.origin for o in self.parts if o.label == part.label)
        if not others or (part.label and len({*users}) > 1):
            return []  # a label that two sources use is no other's second name
        listing, agreeing = [], []
        for other in others:
            name = other.name or ""
            if part.name and _are_named_apart(part.name, name):
                continue
            meetings = _meetings(self.frame[part.rows], self.frame[other.rows])
            most = min(part.matches, other.matches if self._is_league(name) else part.matches) / 2
            listing += [name] * (len(meetings) > most)
            agreeing += [name] * (sum(meetings) > most)
        # A correction's score differs from the one that it corrects, so a few scores prove nothing.
        corrects = not part.name and part.matches < _ENOUGH
        return list(dict.fromkeys(listing if corrects else agreeing[:1] if part.name else agreeing))

    def _is_league(self, name: str | None) -> bool:
        return labels.may_be_a_league(name or "", self.reading.league)

    def _sharing_teams(self, part: _Part, placed: list[_Part]) -> list[str]:
        """The leagues in which most of these teams play, this season or else the next."""
        present = {other.name for other in placed}
        asked = "" if part.results else self.reading.options.competition or ""  # which may be a cup
        now = [other for other in placed if not self._are_apart(part, other)]
        later = [other for other in self.latest.values() if other.name not in present]
        for others in (now, later):
            shares = {o.name or "": team_overlap(part.teams, o.teams) for o in reversed(others)}
            names = [n for n in shares if self._is_league(n) or labels.matching(asked, [n])][::-1]
            best = max((shares[name] for name in names), default=0)
            is_small = part.matches < len(part.teams) or len(part.teams) < 3
            if best >= 0.5 or (len(names) == 1 and not part.pool and (is_small or not placed)):
                names = [name for name in names if shares[name] == best]
                return names if others is now and not part.pool else names[:1]
        return []

    def _are_apart(self, part: _Part, other: _Part) -> bool:
        """Whether two sources' results run side by side, and yet are mostly of other matches."""
        if part.origin is other.origin or part.origin.rank != other.origin.rank:
            return False  # a preferred file corrects the others
        results = (self.frame[each.rows].filter(status="played") for each in (part, other))
        small, large = sorted(results, key=len)
        during = small["date"].is_between(large["date"].min(), large["date"].max()).sum()
        side_by_side = small.height >= _ENOUGH and 2 * during > small.height
        return side_by_side and 2 * sum(_meetings(small, large)) < during

    def _ask(self, part: _Part, names: list[str]) -> None:
        self.reading.at(
            "error",
            self.frame[part.rows].row(0, named=True),
            f"it names no competition, and could be in {' or '.join(map(shown, names))}. "
            "Add a column headed competition, or say which the whole file is.",
            [answer("competitions", PurePath(part.origin.name).name, name) for name in names],
        )

    def _new_name(self, part: _Part, parts: list[_Part]) -> str:
        """A pool is called by its group or its first team, and a source by its own name."""
        if any(other.origin == part.origin and other.pool != part.pool for other in parts):
            groups = self.frame[part.rows].get_column("group", default=pl.Series([None])).unique()
            name = groups[0] if len(groups) == 1 and groups[0] else f"with {min(part.teams)}"
        else:
            origins = self.reading.origins
            name = _short_name(part.origin, origins) if origins[1:] else self.reading.league.name
        taken = {other.name for other in parts} | self.latest.keys()
        return f"{name} with {min(part.teams)}" if name in taken else name


def _are_named_apart(one: str, other: str) -> bool:
    marks, sides = map(_marks_of, (one, other)), map(labels.sides_named, (one, other))
    return len({*filter(None, marks)}) > 1 or len({*sides}) > 1


def _meetings(one: pl.DataFrame, other: pl.DataFrame) -> list[bool]:
    """For each of one's rows whose teams meet in the other within a day: do the scores agree?"""
    scores, found = defaultdict(list), []
    for day, teams, score in _games(other):
        for near in (day - 1, day, day + 1):
            scores[near, teams].append(score)
    for day, teams, score in _games(one):
        if theirs := scores[day, teams]:
            found.append(None in score or any(None in each or each == score for each in theirs))
    return found


def _games(rows: pl.DataFrame) -> Iterator[tuple[int, frozenset[str], set[int | None]]]:
    for date, home, away, *score in rows["date", "home", "away", "home_score", "away_score"].rows():
        yield date.toordinal(), frozenset((home, away)), set(score)


def team_overlap(one: Set[str], other: Set[str]) -> float:
    """The share of the smaller set of teams that is also in the larger."""
    return len(one & other) / min(len(one), len(other))


def _pools_of(frame: pl.DataFrame) -> pl.Series | None:
    """A number for each row's set of teams that play only among themselves; None if all meet.

    A season with one pool has the number 0 throughout. So do stray matches among outsiders.
    """
    if frame["_source"].n_unique() > 1:  # sources are compared with one another elsewhere
        frame = frame.with_columns(season=pl.format("{} {}", "_source", "season"))
    part = _connected_parts(frame)
    if part.n_unique() == frame["season"].n_unique():
        return None
    first, last, teams = pl.col("first"), pl.col("last"), pl.col("teams")
    groups = frame.with_columns(part).group_by("season", "part")
    spans = {"first": pl.min("date"), "last": pl.max("date")}
    parts = groups.agg(pl.len(), teams=TEAMS.len(), name=TEAMS.min(), **spans)
    pools = parts.filter(teams >= 3, 2 * pl.col("len") >= _MATCHES_EACH * teams)
    pools = pools.sort("len", "name", descending=[True, False])
    beside_the_largest = ((first <= last.first()) & (last >= first.first())).over("season")
    pools = pools.filter(beside_the_largest)
    number = pools.select(pl.int_range(pl.len()).over("season")).to_series()
    return part.replace_strict(pools["part"], number, default=0) if number.max() else None


def _connected_parts(frame: pl.DataFrame) -> pl.Series:
    """A number that rows share if a chain of opponents links them within their season."""
    teams = pl.concat([frame[side].hash() ^ frame["season"].hash() for side in ("home", "away")])
    home, away = sides = teams.rank("dense").to_numpy().astype(np.int64).reshape(2, -1)
    # Each team takes the lowest number among its opponents', until nothing changes.
    lowest = np.arange(sides.max() + 1)
    while (apart := lowest[home] != lowest[away]).any():
        home, away = home[apart], away[apart]
        one, other = lowest[home], lowest[away]
        np.minimum.at(lowest, np.maximum(one, other), np.minimum(one, other))
        while (lowest[lowest] != lowest).any():
            lowest = lowest[lowest]
    return pl.Series("part", lowest[sides[0]])
