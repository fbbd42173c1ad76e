"""Named outcomes, such as the finals or relegation, as sets of slots."""

from functools import cached_property
from typing import Literal

import numpy as np

from leaguecast.competition.bracket.bracket import Bracket
from leaguecast.competition.record.record import Record
from leaguecast.competition.table.slots import FIRST, LOSER, SECOND, WINNER
from leaguecast.competition.table.standings import Standings
from leaguecast.competition.table.tables import OVERALL
from leaguecast.errors import LeaguecastError, suggest
from leaguecast.leagues.rules import Outcome
from leaguecast.numeric.arrays import Ints

_TALLIES = ("played", "wins", "draws", "losses", "points")
_RESERVED = ("team", "group", "position", "withdrawn", *_TALLIES)  # the table's own columns
_FIRST_PHASE = "first phase"  # as `within`, the whole league's table before any split
_BOTTOM_HALF = 0.5
_IMPORTANCE = {"finals": 3, "champion": 3, "relegated": 3, "promoted": 3, "last": 0.5}  # else 1
_PHRASES = {
    "champion": "the {title}",
    "finals": "a place in the {finals}",
    "last": "last place",
    "relegated": "relegation",
    "promoted": "promotion",
}


class Outcomes:
    """A team has an outcome in a run if it fills any of that outcome's `slots`."""

    def __init__(self, record: Record, standings: Standings, bracket: Bracket) -> None:
        self._standings, self._tables, self._bracket = standings, standings.tables, bracket
        self._words = record.matches.league.words
        declared = self._with_usual_outcomes(record)
        self.definitions = {name: each for name, each in declared.items() if each}
        self.names = list(self.definitions)
        self.slots = [self._slots(name, each) for name, each in self.definitions.items()]

    def label(self, name: str) -> str:
        return self.definitions[name].label or name.replace("_", " ")

    def importance(self, name: str) -> float:
        """How much followers care about an outcome, where an ordinary one has 1."""
        given = self.definitions[name].importance
        return _IMPORTANCE.get(name, 1) if given is None else given

    def phrase(self, name: str) -> str:
        """An outcome as a noun, to follow "chance of" or "clinch"."""
        outcome = self.definitions[name]
        if outcome.phrase or name in _PHRASES:
            return outcome.phrase or _PHRASES[name].format(**dict(self._words))
        first, last = outcome.places or (0, 0)
        if first == 1 and last > 1:
            return f"a top-{last} place"
        if first == last == 1 and not (outcome.within or outcome.in_group):
            return "first place"
        if outcome.reaches:
            return f"a place in the {outcome.reaches.replace('_', ' ')}"
        return self.label(name)

    def find(self, name: str | None) -> str:
        """An outcome by name or label; by default, the finals or else the title."""
        if name is None:
            usual = [each for each in ("finals", "champion") if each in self.names]
            return (usual or self.names)[0]
        wanted = name.strip().lower().replace("_", " ").replace("-", " ")
        for each in self.names:
            if wanted in (each.replace("_", " "), self.label(each).lower().replace("-", " ")):
                return each
        raise LeaguecastError(f"There is no outcome '{name}'.{suggest(name, self.names)}")

    def is_unwanted(self, name: str) -> bool:
        """Whether an outcome is one at the foot of the table."""
        outcome = self.definitions[name]
        if outcome.wanted is not None:
            return not outcome.wanted
        first, last = outcome.places or (1, 1)
        at_the_foot = first != 1 and (last < 0 or last == self._bracket.teams)
        slots = set(self.slots[self.names.index(name)].tolist())
        only_a_play_off = slots <= self._ways_into_relegation_play_offs
        return at_the_foot or only_a_play_off or bool(outcome.loses and not outcome.wins)

    @cached_property
    def _ways_into_relegation_play_offs(self) -> set[int]:
        """The places that lead to one, and its sides."""
        contending, slots = self._contending_ties(), set[int]()
        for index, tie in enumerate(self._bracket.tie_table[["home", "away", "slot"]].tolist()):
            home, away, own = tie
            if index not in contending:
                slots |= {home, away, own + FIRST, own + SECOND}
        return slots

    def _with_usual_outcomes(self, record: Record) -> dict[str, Outcome | Literal[False]]:
        """The rules' outcomes, with `finals`, `champion` and `last` unless they say otherwise."""
        bracket, top = self._bracket, Outcome(places=(1, 1))
        declared: dict[str, Outcome | Literal[False]] = dict(record.rules.outcomes)
        is_sure = [not bracket.ties[tie].if_level for tie in self._contending_ties()]
        if bracket.is_declared and any(is_sure):
            declared = {"finals": Outcome(reaches="finals")} | declared
        if "champion" not in declared:
            if bracket.title is not None:
                declared["champion"] = Outcome(wins=bracket.ties[bracket.title].name)
            elif len(record.finals) and not bracket.is_declared:
                declared = {"top": top} | declared  # the final is not yet known
            else:
                declared = {"champion": top} | declared
        declared.setdefault("last", Outcome(places=(-1, -1)))
        return declared

    def _slots(self, name: str, outcome: Outcome) -> Ints:
        key, slots = f"rules.outcomes.{name}", list[int]()
        if name in _RESERVED:
            raise LeaguecastError(f"{key}: that name is a column of the table. Choose another.")
        if outcome.places:
            within = outcome.within or ("groups" if outcome.in_group else "overall")
            for table, group in self._groups(f"{key}.within", within):
                slots += self._places(f"{key}.places", outcome.places, table, group)
        if outcome.reaches:
            slots += self._reaching(f"{key}.reaches", outcome.reaches)
        if outcome.wins:
            slots += self._in_round(f"{key}.wins", outcome.wins, (WINNER,))
        if outcome.loses:
            slots += self._in_round(f"{key}.loses", outcome.loses, (LOSER,))
        if outcome.sweep:
            slots += self._bracket.sweep_slots
        return np.array(slots, np.int32)

    def _groups(self, key: str, name: str) -> list[tuple[int, int]]:
        """The table and index of every group of a level or phase, or of one named group."""
        tables = self._tables
        whole = {"overall": OVERALL, _FIRST_PHASE: tables.overall[0], "groups": tables.shown}
        whole |= {str(level): table for level, table in tables.levels.items()}
        whole |= {tables[table].name: table for table in tables.by_phase.values()}
        named = tables.named_groups(len(tables.phases))
        if name in whole:
            table = whole[name]
            is_later = table in tables.by_phase.values()  # whose last group is of those left out
            return [(table, group) for group in range(len(tables[table].groups) - is_later)]
        if name in named:
            return [named[name]]
        hint = suggest(name, [*whole, *named])
        raise LeaguecastError(f"{key}: there is no table '{name}'.{hint}")

    def _places(self, key: str, places: tuple[int, int], table: int, group: int) -> range:
        own = self._tables[table]
        size = foot = int(own.sizes[group])
        if own.group is not None:
            foot -= int(self._standings.withdrawn[own.group == group].sum())
        first, last = (place - 1 if place > 0 else foot + place for place in places)
        if not 0 <= first <= last < size:
            raise LeaguecastError(
                f"{key}: {list(places)} is no range of places in a table of {size}. "
                "Write the higher place first, as in [1, 4] or [-3, -1]."
            )
        top = self._tables.slot(table, group, 0)
        return range(top + first, top + last + 1)

    def _reaching(self, key: str, name: str) -> list[int]:
        """The slots of a round of ties, of the knockout as a whole, or of a later phase."""
        bracket, tables = self._bracket, self._tables
        if name == "finals" and bracket.ties:
            ties = bracket.tie_table[self._contending_ties() or slice(None)]
            sides = {*ties["home"].tolist(), *ties["away"].tolist()}
            return sorted(filter(self._is_entry, sides))
        later = [tables[table] for table in tables.by_phase.values()]
        if any(name in (table.name, *table.groups) for table in later):
            groups = self._groups(key, name)
            return [slot for group in groups for slot in self._places(key, (1, -1), *group)]
        return self._in_round(key, name, (FIRST, SECOND))

    def _contending_ties(self) -> list[int]:
        """Every tie but a relegation play-off, which only the bottom half can reach or gain by."""
        bracket = self._bracket
        contending, needed = [], set[int]()
        for index in reversed(range(len(bracket.ties))):
            home, away, own = bracket.tie_table[["home", "away", "slot"]][index].tolist()
            if bracket.heights[index] < _BOTTOM_HALF or own + WINNER in needed:
                contending.append(index)
                needed |= {home, away}
                for selector in reversed(bracket.selectors):
                    if not needed.isdisjoint(selector.outputs):
                        needed |= set(selector.sources.tolist())
        return contending

    def _is_entry(self, slot: int) -> bool:
        """Whether a team can come to this slot without having played a tie."""
        bracket = self._bracket
        for selector in bracket.selectors:
            if slot in selector.outputs:
                return any(self._is_entry(source) for source in selector.sources.tolist())
        return slot < bracket.first_slot or slot in bracket.fixed

    def _in_round(self, key: str, name: str, roles: tuple[int, ...]) -> list[int]:
        ties, table = self._bracket.ties, self._bracket.tie_table
        found = [number for number, tie in enumerate(ties) if name in (tie.round, tie.name)]
        if not found:
            hint = suggest(name, dict.fromkeys(tie.round for tie in ties))
            raise LeaguecastError(
                f"{key}: the season's bracket has no round '{name}'.{hint} "
                "To drop an inherited outcome, set it to false."
            )
        return [int(table[number]["slot"]) + role for number in found for role in roles]
