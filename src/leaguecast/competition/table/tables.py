"""The tables that a season has: overall, by group, division and conference, and by phase."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from leaguecast.competition.record.record import Record
from leaguecast.errors import LeaguecastError
from leaguecast.leagues.criteria import Criterion, Statistic
from leaguecast.leagues.rules import Groups, Level, Phase
from leaguecast.numeric.arrays import Ints

OVERALL = 0  # the index of the whole league's table, at the end of the last phase


@dataclass(frozen=True, eq=False)
class Table:
    """Every team, ranked within its group.

    The groups follow one another, so a place includes its group's offset. A later phase has one
    more group than it names, for the teams that are not in it.
    """

    name: str  # a level, or a later phase's name
    phase: int
    groups: tuple[str, ...]
    sizes: Ints
    group: Ints | None  # each team's; None while an earlier phase could still change that
    order: tuple[Criterion, ...]

    @cached_property
    def offsets(self) -> Ints:
        return np.append(0, self.sizes.cumsum()[:-1])

    @property
    def primary(self) -> int:
        """The index of the criterion that the table is mainly ranked on."""
        return int(len(self.order) > 1 and self.order[0].statistic == Statistic.DIVISION_WINNER)


class Tables(list[Table]):
    """A season's tables. `settled` gives the groups of each later phase, as far as known.

    `shown` is the index of the table that gives a team its position: the groups', if there are
    any. `overall[phase]` and `by_phase[phase]` are those of the whole league after a phase, and
    of a later phase's groups. `first_phase` lists that phase's tables, narrowest first.
    """

    def __init__(self, record: Record, phases: Sequence[Phase], settled: Sequence[Ints]) -> None:
        self.teams, self.phases, self._record = len(record.teams), phases, record
        self.group = record.group
        everyone = self._level("overall", {"": record.teams})
        super().__init__([replace(everyone, phase=len(phases))])
        rules = record.rules
        levels: dict[Level, Groups] = {"groups": rules.groups, "divisions": rules.divisions}
        levels["conferences"] = record.conferences
        self.levels = {
            level: self._add(self._level(level, groups))
            for level, groups in levels.items()
            if groups
        }
        self._check_levels()
        self.shown = self.levels.get("groups", OVERALL)
        self.overall = [self._add(replace(everyone, phase=phase)) for phase in range(len(phases))]
        self.overall.append(OVERALL)
        self.by_phase = {
            number: self._add(self._later(number, phase, settled))
            for number, phase in enumerate(phases, 1)
        }
        widening = ("divisions", "groups", "conferences")
        self.first_phase = [self.levels[level] for level in widening if level in self.levels]
        self.first_phase.append(self.overall[0])

    @cached_property
    def counted(self) -> Ints:
        """`[table, place, first or end]`: the places whose teams' matches with its own count."""
        counted = np.tile([0, self.teams], (len(self), self.teams, 1))
        for number, index in self.by_phase.items():
            if self.phases[number - 1].carry == "mutual":
                own = self[index]
                spans = np.stack([own.offsets, own.offsets + own.sizes], axis=1)
                counted[index] = np.repeat(spans, own.sizes, axis=0)
        return counted

    def slot(self, table: int, group: int, place: int) -> int:
        """The slot of a place, from 0, in one group of a table."""
        return table * self.teams + int(self[table].offsets[group]) + place

    def locate(self, slot: int) -> tuple[int, int, int]:
        """A place's table, group, and place within the group."""
        return self._located[slot]

    @cached_property
    def _located(self) -> list[tuple[int, int, int]]:
        return [
            (index, group, place)
            for index, table in enumerate(self)
            for group, size in enumerate(table.sizes)
            for place in range(size)
        ]

    def named_groups(self, phase: int) -> dict[str, tuple[int, int]]:
        """Each group's table and index, up to a phase. A later phase's name hides an earlier."""
        return {
            name: (index, group)
            for index, table in enumerate(self)
            for group, name in enumerate(table.groups)
            if name and table.phase <= phase
        }

    def is_split(self, phase: int) -> bool:
        """Whether a later phase's groups are runs of places in one table, and keep those places."""
        return all(
            slot.place and not slot.group and slot.place == (slots[0].place or 0) + step
            for slots in self.phases[phase - 1].groups.values()
            for step, slot in enumerate(slots)
        )

    def _check_levels(self) -> None:
        """Refuse a rule about groups, divisions or conferences that the league does not have."""
        rules = self._record.rules
        unmet = [f"orders.{key}" for key in rules.orders if key not in (*self.levels, "overall")]
        unmet += [str(step) for step in rules.criteria if step.needs_groups and not self.levels]
        if unmet:
            raise LeaguecastError(
                f"{self._record.title}: the rules use '{unmet[0]}', but have no such tables. "
                "List their teams in rules.groups, or take it out."
            )

    def _add(self, table: Table) -> int:
        self.append(table)
        return len(self) - 1

    def _level(self, level: Level, groups: Groups) -> Table:
        group = self._record.partition(groups)
        sizes = np.bincount(group, minlength=len(groups))
        return Table(level, 0, tuple(groups), sizes, group, self._order(level, None))

    def _later(self, number: int, phase: Phase, settled: Sequence[Ints]) -> Table:
        sizes = [len(slots) for slots in phase.groups.values()]
        group = settled[number - 1] if number <= len(settled) else None
        sizes.append(self.teams - sum(sizes))
        order = self._order("groups", phase)
        return Table(phase.name, number, (*phase.groups, ""), np.array(sizes), group, order)

    def _order(self, level: Level, phase: Phase | None) -> tuple[Criterion, ...]:
        order = (phase and phase.order) or self._record.rules.order_of(level)
        if any(ruling.lot for ruling in self._record.rulings):
            return (*order, Criterion(statistic=Statistic.RULING))
        return order
