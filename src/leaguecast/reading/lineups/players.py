"""Deciding who is who on the team sheets.

An id is believed as far as names and clubs bear it out. Without one, a name is one player, even
across clubs, unless it turns out for two clubs at once. Names that are only alike are never
joined: each pair is a question.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from leaguecast.leagues.names import words
from leaguecast.matches.lineups import CURRENT_DAYS
from leaguecast.reading import cells
from leaguecast.reading.findings import Reading, Row, shown
from leaguecast.reading.questions import Answer, answer

_SAME_WEEKEND = 2  # days
_RETIRED = 5 * 365  # days after which the same name at another club is someone else
_LETTERS_A_SLIP, _MOST_SLIPS = 6, 2  # how far a name may be from the one that it is taken to mean
_FEW = 2  # matches, within which a name may be a slip for that of another club's player
_SPELL = ("_id", "player", "team", "_source")


def plain_name(name: str) -> str:
    """Without letter case, accents or punctuation, and with `Surname, First` turned round."""
    surname, comma, first = name.partition(",")
    return " ".join(words(f"{first} {surname}" if comma else name)) or name


def with_player_numbers(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """With `player_number`, one name for each, and each row's own name as `_spelling`.

    `said` holds the user's answers. Nothing is asked of a feed's rows, which have no `_row`.
    """
    days = pl.col("date").to_physical().unique(maintain_order=True)
    grouped = frame.with_row_index("rows").group_by(_SPELL, maintain_order=True)
    spells = grouped.agg("rows", pl.first("_row", "date"), days=days)
    spell_of_row = np.empty(frame.height, np.uint32)
    sizes = spells["rows"].list.len()
    spell_of_row[spells["rows"].explode()] = np.arange(spells.height).repeat(sizes)
    spells = _with_numberings_apart(_as_answered(spells.drop("rows"), reading.options.players))
    spells = _without_shared_ids(spells, reading)
    spells = spells.with_row_index("person").with_columns(
        name=pl.col("player").str.to_lowercase(), publisher=pl.col("_id").str.extract("(.*)")
    )
    # Most ids go with one name, and that name with no other id, which leaves nothing to decide.
    by_ids_alone = spells["publisher"].n_unique() == 1 and not spells["_id"].null_count()
    names, ids = pl.col("name").n_unique().over("_id"), pl.col("_id").n_unique().over("name")
    settled = spells.select((names == 1) & (ids == 1) & by_ids_alone).to_series()
    register, found = _Register(reading, {plain_name(name) for name in reading.options.players}), {}
    for spell in spells.remove(settled).to_dicts():
        found[spell["person"]] = register.identify(spell | {"_plain": plain_name(spell["player"])})
    if not by_ids_alone:
        register.ask_of_like_names()
    person = pl.col("person")
    person = pl.when(settled).then(person.min().over("_id")).otherwise(person.replace(found))
    spells = _named(spells.with_columns(player_number=person.rank("dense").cast(pl.Int32) - 1))
    return frame.with_columns(*spells["player_number", "player"][spell_of_row], _spelling="player")


def _named(spells: pl.DataFrame) -> pl.DataFrame:
    """Each player goes by their latest name, as it is most often written."""
    varies = pl.col("player").n_unique().over("player_number") > 1
    several = spells.filter(varies).with_columns(matches=pl.col("days").list.len())
    several = several.with_columns(name=cells.each_distinct(several["player"], plain_name))
    latest = pl.col("days").list.max().max().over("player_number", "name")
    names = dict(several.sort(latest, "matches", "person").select("player_number", "player").rows())
    chosen = pl.col("player_number").replace_strict(names, default=None, return_dtype=pl.String)
    return spells.with_columns(player=pl.coalesce(chosen, "player"))


def with_id(name: str, key: str) -> str:
    """How a user tells one namesake from another, as in `Jon Vane (id 999)`."""
    return f"{name} (id {key.splitlines()[-1]})"


def _as_answered(spells: pl.DataFrame, said: Mapping[str, str]) -> pl.DataFrame:
    """A name that the user has spoken of becomes the one that they gave, whatever its id."""
    if not said:
        return spells
    meant = {plain_name(name): other for name, other in said.items()}
    names = [
        (key and meant.get(plain_name(with_id(name, key)))) or meant.get(plain_name(name))
        for name, key in spells.select("player", "_id").rows()
    ]
    given = pl.Series(names, dtype=pl.String)
    own_id = pl.when(given.is_null()).then("_id")
    return spells.with_columns(player=pl.coalesce(given, "player"), _id=own_id)


def _with_numberings_apart(spells: pl.DataFrame) -> pl.DataFrame:
    """A file that gives the first file's players other ids has a publisher of its own."""
    key, source = pl.col("_id"), pl.col("_source")
    is_first = key.is_not_null() & (source == source.filter(key.is_not_null()).min())
    spells = spells.with_columns(first=is_first)
    known = key.is_not_null() & pl.col("first").any().over("player")
    spells = spells.with_columns(known=known, same=pl.col("first").any().over("player", "_id"))
    renumbered = (pl.sum("known") > 2 * pl.sum("same") + _FEW).over("_source")
    return spells.with_columns(_id=pl.when(renumbered).then("other " + key).otherwise(key))


def _without_shared_ids(spells: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """An id that two players have on one day, as with a shirt's number, is no id."""
    days = spells.drop_nulls("_id").filter(pl.col("_id").is_duplicated()).explode("days")
    shared = days.filter(pl.struct("days", "_id").is_duplicated())
    shared = shared.with_columns(date=pl.col("days").cast(pl.Date))
    reading.once(
        shared.drop_nulls("_row").unique("_id", keep="first", maintain_order=True),
        lambda row: (
            f"{shown(with_id(row['player'], row['_id']))} shares that id with another player "
            f"on {row['date']}, so they are told apart by name. Give each an id of their own."
        ),
    )
    is_shared = pl.col("_id").is_in(shared["_id"].implode())
    return spells.with_columns(_id=pl.when(~is_shared).then("_id"))


@dataclass
class _Person:
    first: Row  # their first spell
    publishers: set[str] = field(default_factory=set)  # those that have an id for them
    days: dict[str, list[int]] = field(default_factory=dict)  # in order, for each team

    def days_away(self, spell: Row, same_team: bool = False) -> float:
        """From their last match before a spell, for its team or for any, to that spell."""
        start: int = spell["days"][0]
        own = [days for team, days in self.days.items() if team == spell["team"] or not same_team]
        earlier = [days[at - 1] for days in own if (at := bisect(days, start))]
        return start - max(earlier, default=float("-inf"))

    def clashes_with(self, team: str, days: list[int]) -> bool:
        """Whether they were on one of those sheets, or at another club on one of those weekends."""
        for club, own in self.days.items():
            gap = 0 if club == team else _SAME_WEEKEND
            overlapping = days[: bisect(days, own[-1] + gap)]
            if any(bisect(own, day + gap) > bisect(own, day - gap - 1) for day in overlapping):
                return True
        return False


class _Register:
    """The people met so far. A spell is the rows of one name and id, for one team, in one file."""

    def __init__(self, reading: Reading, answered: set[str]) -> None:
        self.reading, self.answered = reading, answered
        self.by_id: dict[str, _Person] = {}
        self.by_name: defaultdict[str, dict[int, _Person]] = defaultdict(dict)

    def identify(self, spell: Row) -> int:
        """The number of the player's first spell. Spells come in the order of their first days."""
        person = self._holder_of_id(spell) or self._namesake(spell) or _Person(spell)
        if spell["_id"]:
            self.by_id.setdefault(spell["_id"], person)
            person.publishers.add(spell["publisher"])
        number: int = person.first["person"]
        self.by_name[spell["_plain"]][number] = person
        person.days[spell["team"]] = sorted(person.days.get(spell["team"], []) + spell["days"])
        return number

    def _holder_of_id(self, spell: Row) -> _Person | None:
        """Whoever has the id, unless both the name and the club are strange to them."""
        person = self.by_id.get(spell["_id"])
        if person is None or person.first["person"] in self.by_name[spell["_plain"]]:
            return person
        if {*spell["_plain"].split()} & {*person.first["_plain"].split()}:
            return person
        same, name, older = spell["team"] in person.days, spell["player"], person.first["player"]
        doubt = f"{shown(with_id(name, spell['_id']))} has the id of {shown(older)}."
        self._ask(spell, doubt, same, _answers(name, older))
        return person if same else None

    def _namesake(self, spell: Row) -> _Person | None:
        """The one of this name who last played for this team or, failing that, for any."""
        possible = [
            person
            for person in self.by_name[spell["_plain"]].values()
            if person.days_away(spell) < _RETIRED
            if not person.clashes_with(spell["team"], spell["days"])
        ]
        possible.sort(key=lambda person: (person.days_away(spell, True), person.days_away(spell)))
        for person in possible:
            if spell["publisher"] not in person.publishers:
                return person
            if person.days_away(spell, same_team=True) < CURRENT_DAYS:
                name, new = spell["player"], with_id(spell["player"], spell["_id"])
                one = answer("players", name, name, "one player")
                two = answer("players", new, f"{name} 2", "two players")
                doubt = f"{shown(new)} had another id at {spell['team']}."
                self._ask(spell, doubt, True, [one, two])
                return person
        return None

    def ask_of_like_names(self) -> None:
        """Point out each debutant whose name may be a slip for that of a current player."""
        known: list[str] = []
        by_surname: defaultdict[str, list[str]] = defaultdict(list)
        for name, people in list(self.by_name.items()):
            namesakes = by_surname[name.rpartition(" ")[2]]
            for person in people.values() if name not in self.answered else ():
                if person.first["_plain"] == name and person.first["_row"]:
                    self._ask_if_meant(person, _like(name, known, namesakes))
            known.append(name)
            namesakes.append(name)

    def _ask_if_meant(self, new: _Person, names: list[str]) -> None:
        spell, team = new.first, new.first["team"]
        may_be_recruit = sum(map(len, new.days.values())) <= _FEW
        for older in (person for name in names for person in self.by_name[name].values()):
            recruit = may_be_recruit and _is_slip(spell["_plain"], older.first["_plain"], most=1)
            is_current = older.days_away(spell, same_team=not recruit) < CURRENT_DAYS
            apart = new.publishers & older.publishers or older.clashes_with(team, new.days[team])
            if is_current and not apart:
                name, meant = spell["player"], older.first["player"]
                doubt = f"{shown(name)} has not played before. Did you mean {shown(meant)}?"
                self._ask(spell, doubt, False, _answers(name, meant))

    def _ask(self, spell: Row, doubt: str, as_one: bool, answers: list[Answer]) -> None:
        if spell["_row"]:
            taken = "one player" if as_one else "two players"
            self.reading.at("warning", spell, f"{doubt} They are read as {taken}.", answers)


def _answers(name: str, other: str) -> list[Answer]:
    return [
        answer("players", name, other, "one player"),
        answer("players", name, name, "two players"),
    ]


def _like(name: str, known: list[str], namesakes: list[str]) -> list[str]:
    """The plain names that this one may be a slip for, a short form of, or turned round from."""
    close = process.extract(name, known, scorer=OSA.distance, score_cutoff=_MOST_SLIPS, limit=None)
    parts = name.split()
    turned = {" ".join(parts[at:] + parts[:at]) for at in range(1, len(parts))}
    found = [other for other, _, _ in close if _is_slip(name, other, _MOST_SLIPS)]
    found += [other for other in namesakes if _is_short(name, other)]
    return list(dict.fromkeys([*found, *sorted(turned.intersection(known))]))


def _is_slip(name: str, other: str, most: int) -> bool:
    """A different number, initial or very short word is meant to be different."""
    differing = set(name.split()) ^ set(other.split())
    is_near = OSA.distance(name, other) <= min(most, len(name) // _LETTERS_A_SLIP)
    return is_near and all(re.fullmatch(r"\D{3,}", word) for word in differing)


def _is_short(name: str, other: str) -> bool:
    """As `Cripps`, `P Cripps` and `Pat Cripps` are of `Patrick Cripps`, or the other way round."""
    firsts, other_firsts = name.split(), other.split()
    if re.search(r"\d", name + other):
        return False
    while firsts and other_firsts and firsts[-1] == other_firsts[-1]:  # a surname may be long
        del firsts[-1], other_firsts[-1]
    first, other_first = " ".join(firsts), " ".join(other_firsts)
    return first.startswith(other_first) or other_first.startswith(first)
