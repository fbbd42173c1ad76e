"""What would prove an outcome, or rule it out.

An outcome is a set of slots. It is traced back through the ties, selections and phases that fill
them, to claims about lines in the tables and about ties that are under way.
"""

from collections.abc import Iterable
from functools import partial, reduce
from itertools import groupby
from typing import NamedTuple

import numpy as np

from leaguecast.competition.proofs.judge import Finish, Line
from leaguecast.competition.proofs.own_results import GoesThrough, Sweeps
from leaguecast.competition.proofs.run_in import RunIn
from leaguecast.competition.table.later_phases import LaterPhase
from leaguecast.competition.table.selection import Placing, Selector
from leaguecast.competition.table.slots import FIRST, LOSER, SECOND, WINNER
from leaguecast.competition.table.totals import HALVES, POINTS, WINS
from leaguecast.leagues.criteria import Criterion, Statistic

Claim = Finish | GoesThrough | Sweeps | None  # which stands for rules that cannot be traced
Route = tuple[Claim, ...]  # claims that are enough together
Routes = list[Route]  # any one of them is enough
SURE: Routes = [()]
NO_ROUTE: Routes = []
UNTRACED: Routes = [(None,)]
ABOVE, BELOW = True, False
_POINTS = Criterion(statistic=Statistic.POINTS)


def _either(*each: Routes) -> Routes:
    routes = list(dict.fromkeys(route for routes in each for route in routes))
    return [route for route in routes if not any({*other} < {*route} for other in routes)]


def _both(one: Routes, other: Routes) -> Routes:
    return _either([tuple(dict.fromkeys(first + second)) for first in one for second in other])


class _Passage(NamedTuple):
    """Teams go from some slots to others: all of them, unless there are fewer outputs."""

    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    selector: Selector | None = None
    tie: int | None = None  # if it leads from a tie's sides to its winner and loser

    @property
    def takes_all(self) -> bool:
        return len(self.inputs) == len(self.outputs)


class RouteFinder:
    """Where the rules are too unusual to trace, nothing is proved."""

    def __init__(self, run_in: RunIn) -> None:
        self.run_in, self.season = run_in, run_in.season
        self.standings, self.tables, bracket = run_in.standings, run_in.tables, self.season.bracket
        # Finals may follow from one draw of a lot, but that proves nothing of the places.
        known = self.season.finals.known.items()
        self.known = {slot: team for slot, team in known if slot >= bracket.first_slot}
        self._known_slots = [
            {slot for slot, own in self.known.items() if own == team}
            for team in range(self.tables.teams)
        ]
        self.is_final = [run_in.is_free_of_lots(phase) for phase in range(len(self.tables.overall))]
        passages = [each for phase in self.standings.later for each in self._phase_passages(phase)]
        self.passages = [*passages, *self._bracket_passages()][::-1]  # latest first

    def clinching(self, team: int, wanted: Iterable[int]) -> Routes:
        """The routes by which a team is sure to fill one of some slots."""
        slots, play_offs = self._with_play_offs(wanted)
        routes = self._by_sweep(team, slots, wins_all=True)
        for passage in self.passages:
            if slots.isdisjoint(passage.outputs):
                continue
            taken = [slot in slots for slot in passage.outputs]
            if all(taken) and (passage.takes_all or team in self._chosen(passage)):
                slots.update(passage.inputs)
            elif claims := self._through(team, passage, taken):
                routes.append(claims)
            elif line := self._selection(team, passage, _leading(passage, taken)):
                route: Routes = [(Finish(team, line, ABOVE),)]
                if not self._take_safe_places(team, line, set(slots)):
                    route = _both(route, self._side(team, line.narrower, line.safe, BELOW))
                routes.append(route)
            elif not passage.takes_all and self._is_at_hand(team, passage):
                routes.append(UNTRACED)
        if self._is_known_in(team, slots):
            return SURE
        for table, first, end in self._ranges(team, slots):
            side = partial(self._side_or_play_off, team, table, play_offs)
            routes.append(_both(side(end, ABOVE), side(first, BELOW)))
        return _either(*reversed(routes))  # a selection takes in any places above it, so comes last

    def eliminating(self, team: int, wanted: Iterable[int]) -> Routes:
        """The routes by which a team is sure to fill none of some slots."""
        slots, play_offs = self._with_play_offs(wanted)
        needs = self._by_sweep(team, slots, wins_all=False)
        for passage in self.passages:
            taken = [slot in slots and slot not in self.known for slot in passage.outputs]
            if not any(taken) or self._is_known_in(team, passage.outputs):
                continue
            if (chosen := self._chosen(passage)) and team not in chosen:
                continue
            missed = [not each for each in taken]
            within_reach = len(taken) - _leading(passage, missed[::-1])
            if claims := self._through(team, passage, missed):
                needs.append(claims)
            elif line := self._selection(team, passage, within_reach):
                need: Routes = [(Finish(team, line, BELOW),)]
                need = _either(self._side(team, line.narrower, line.end, BELOW), need)
                if not self._take_safe_places(team, line, slots):
                    need = _either(need, self._side(team, line.narrower, line.safe, ABOVE))
                needs.append(need)
            else:
                slots.update(passage.inputs)
        if self._is_known_in(team, slots):
            return NO_ROUTE
        for phase in self.standings.later:
            left_out = self.tables.slot(phase.table, len(phase.members), 0)
            last = (phase.table + 1) * self.tables.teams
            if phase.settled is None and not slots.isdisjoint(range(left_out, last)):
                needs.append(self.clinching(team, range(last - self.tables.teams, left_out)))
        for table, first, end in self._ranges(team, slots):
            side = partial(self._side_or_play_off, team, table, play_offs)
            needs.append(_either(side(first, ABOVE), side(end, BELOW)))
        return reduce(_both, needs, SURE)

    def _by_sweep(self, team: int, slots: set[int], wins_all: bool) -> list[Routes]:
        """If the slots are filled by winning every match, the routes to doing so, or not."""
        if slots.isdisjoint(self.season.bracket.sweep_slots):
            return []
        if team in self.run_in.unbeaten:
            return [[(Sweeps(team, wins_all),)]]
        has_swept = self.run_in.totals(0)[WINS, team] >= self.standings.all_matches[team]
        return [SURE if has_swept == wins_all else NO_ROUTE]

    def _with_play_offs(self, wanted: Iterable[int]) -> tuple[set[int], set[int]]:
        """Some slots, and the lower places of the ties among them that need level sides.

        Such a tie's winner or loser is put as the place that would be so if it were not played.
        """
        slots, lower_places, tables = set(wanted), set(), self.tables
        ties = self.season.bracket.tie_table
        for home, away, own in ties[["home", "away", "slot"]][ties["if_level"] > 0].tolist():
            upper, lower = sorted((home, away))
            if own + FIRST in self.known or lower >= self.season.bracket.first_slot:
                continue
            table, group, place = tables.locate(upper)
            is_plain = (
                not (tables.phases or self.standings.forced) and tables[table].order[0] == _POINTS
            )
            if is_plain and tables.locate(lower) == (table, group, place + 1):
                ends = {own + WINNER: upper, own + LOSER: lower}
                if len(taken := slots & ends.keys()) == 1 and slots.isdisjoint(ends.values()):
                    slots = slots - taken | {ends[slot] for slot in taken}
                    lower_places.add(lower)
        return slots, lower_places

    def _side_or_play_off(
        self, team: int, table: int, play_offs: set[int], count: int, above: bool
    ) -> Routes:
        if self.tables.slot(table, np.asarray(self.tables[table].group)[team], count) in play_offs:
            return [(Finish(team, Line(table, count, outright=True), above),)]
        return self._side(team, table, count, above)

    def _is_known_in(self, team: int, slots: Iterable[int]) -> bool:
        return not self._known_slots[team].isdisjoint(slots)

    def _is_at_hand(self, team: int, passage: _Passage) -> bool:
        """Whether the coming results could bear on a team's part in a selection."""
        if passage.outputs[0] in self.known:
            return False
        if max(passage.inputs) >= self.season.bracket.first_slot:
            return self.season.regular_over
        return bool(self._ranges(team, set(passage.inputs)))

    def _chosen(self, passage: _Passage) -> set[int]:
        """The teams in a real draw's hat."""
        return self.season.finals.chosen.get(passage.outputs[0], set())

    def _through(self, team: int, passage: _Passage, liked: list[bool]) -> Routes:
        """If a team is in a tie that is under way, the claim that it takes the one way `liked`."""
        if passage.tie is None or sum(liked) != 1 or self.season.final_table is None:
            return NO_ROUTE
        bracket, sides = self.season.bracket, [self.known.get(slot) for slot in passage.inputs]
        is_reseeded = any(selector.drop_last for selector in bracket.selectors)
        if is_reseeded and bracket.ties[passage.tie].level == "better":
            return NO_ROUTE
        if team not in sides or passage.outputs[0] in self.known:
            return NO_ROUTE
        own, wins = sides.index(team), liked[0]
        return [(GoesThrough(passage.tie, own if wins else 1 - own),)]

    def _selection(self, team: int, passage: _Passage, take: int) -> Line | None:
        """The line of a selection from the same run of places in groups that include a team's."""
        tables, selector = self.tables, passage.selector
        if selector is None or self.standings.forced or not 0 < take < len(passage.inputs):
            return None
        if max(passage.inputs) >= self.season.bracket.first_slot:
            return None
        located = zip(*map(tables.locate, passage.inputs), strict=True)
        (table, *other_tables), groups, places = (sorted({*each}) for each in located)
        safe, end, wider = places[0], places[-1] + 1, tables[selector.table]
        if other_tables or len(passage.inputs) < len(groups) * (end - safe):
            return None
        winners_first = wider.primary or (tables[table].primary and table != tables.first_phase[0])
        if wider.phase or tables[table].phase or winners_first:
            return None
        if np.asarray(tables[table].group)[team] not in groups:
            return None
        return Line(selector.table, take, table, tuple(groups), safe, end)

    def _take_safe_places(self, team: int, line: Line, slots: set[int]) -> bool:
        """If the slots have the places above a selection's, leave those to its line."""
        assert line.narrower is not None
        first = self.tables.slot(
            line.narrower, np.asarray(self.tables[line.narrower].group)[team], 0
        )
        safe = set(range(first, first + line.safe))
        has_them = safe <= slots
        slots -= safe if has_them else set()
        return has_them

    def _ranges(self, team: int, slots: set[int]) -> list[tuple[int, int, int]]:
        """The unbroken runs of places among some slots, in a team's groups: table, first, end."""
        tables, ranges = self.tables, []
        slots = set(slots)
        for phase in self.standings.later:
            if phase.is_split and phase.settled is None:  # its groups keep their runs of places
                for place, slot in enumerate(np.concatenate(phase.members).tolist()):
                    if tables.slot(phase.table, 0, place) in slots and not self.standings.forced:
                        slots.add(tables.slot(phase.overall, 0, slot % tables.teams))
        for index in sorted({slot // tables.teams for slot in slots} & {*range(len(tables))}):
            if (groups := tables[index].group) is None or self._is_traced(index):
                continue
            start, size = tables.slot(index, groups[team], 0), tables[index].sizes[groups[team]]
            for inside, run in groupby(range(size), lambda place: start + place in slots):  # noqa: B023
                if inside:
                    places = list(run)
                    ranges.append((index, places[0], places[-1] + 1))
        return ranges

    def _is_traced(self, table: int) -> bool:
        """Whether a table is an overall one that passages lead to, from groups side by side."""
        phase = self.tables[table].phase
        if not phase or table != self.tables.overall[phase] or self.is_final[phase]:
            return False
        return not (self.standings.later[phase - 1].is_split or self.standings.forced)

    def _side(self, team: int, index: int | None, count: int, above: bool) -> Routes:
        """The routes to finishing among the first `count` of a group, or else after them."""
        assert index is not None
        tables, forced, table = self.tables, self.standings.forced, self.tables[index]
        group = np.asarray(table.group)
        members = (group == group[team]) & ~self.standings.withdrawn
        start = int(table.offsets[group[team]])

        def answer(is_above: bool) -> Routes:
            return SURE if is_above == above else NO_ROUTE

        if not 0 < count < (table.sizes[group[team]] if forced or table.phase else members.sum()):
            return answer(count > 0)
        if self.is_final[table.phase]:
            return answer(self.run_in.now.places[index, team, 0] - start < count)
        if index == tables.shown and team in forced:
            return answer(forced[team] - start < count)
        if table.phase and index == tables.overall[table.phase]:
            phase = self.standings.later[table.phase - 1]
            is_plain = phase.is_split and not forced
            return self._after_split(team, phase, count, above) if is_plain else UNTRACED
        if not self.run_in.is_next(table.phase):
            return UNTRACED
        if index == tables.shown:
            count -= sum(start <= place < start + count for place in forced.values())
        elif self.standings.group[team] in self.standings.group[list(forced)]:
            return UNTRACED
        line, divisions = Line(index, count), tables.first_phase[0]
        if table.primary and not table.phase and index != divisions:  # division winners go first
            if forced or table.order[0].tied:
                return UNTRACED
            groups = tuple(np.unique(np.asarray(tables[divisions].group)[members]).tolist())
            line = Line(index, count, divisions, groups, 0, 1)
            if count > len(groups):
                line = Line(index, count - len(groups), divisions, groups, 1, tables.teams)
        # To win its division is enough, and is often the quicker to prove.
        winning = self._side(team, divisions, 1, ABOVE) if above and line.safe else NO_ROUTE
        return _either(winning, [(Finish(team, line, above),)])

    def _after_split(self, team: int, split: LaterPhase, count: int, above: bool) -> Routes:
        """As `_side`, in the overall table of a split."""
        sections = [[slot % self.tables.teams for slot in members] for members in split.members]
        if split.settled is not None and split.settled[team] < len(sections):
            return self._side(team, split.table, count - sections[split.settled[team]][0], above)
        section = next((each for each in sections if each[0] < count <= each[-1]), None)
        if section is None or split.settled is not None:
            is_moot = split.settled is not None and not self.run_in.is_next(split.number)
            return UNTRACED if is_moot else self._side(team, split.earlier, count, above)
        clear = self._side(team, split.earlier, section[0] if above else section[-1] + 1, above)
        if (slack := self._most_to_come(split)) is None:
            return _either(clear, UNTRACED)
        return _either(clear, [(Finish(team, Line(split.earlier, count, slack=slack), above),)])

    def _most_to_come(self, split: LaterPhase) -> int | None:
        """The widest gap in points at a split that its matches could close, if that is known."""
        carries = set(split.rules.carry_by_group)
        firsts = {self.tables[table].order[0] for table in (split.earlier, split.table)}
        if split.number > 1 or carries & {"mutual", "none"} or firsts != {_POINTS}:
            return None
        if split.rulings[POINTS].any() or self.standings.withdrawn.any():
            return None
        most = max(split.rules.most_matches_each * int(np.ptp(self.run_in.gains[POINTS])), 1)
        # Halving shrinks a gap, and rounding may close a point.
        return most if carries == {"all"} else 2 * (most + HALVES)

    def _phase_passages(self, phase: LaterPhase) -> list[_Passage]:
        """Into a later phase's groups, if they are not settled, and on to its overall table."""
        tables, bracket, passages = self.tables, self.season.bracket, []

        def own(slots: Iterable[int]) -> tuple[int, ...]:
            """A phase numbers its selections as the bracket does, so they are moved clear."""
            shift = phase.number * 1_000_000
            return tuple(int(slot) + shift * (slot >= bracket.first_slot) for slot in slots)

        groups = [
            [tables.slot(phase.table, group, place) for place in range(size)]
            for group, size in enumerate(tables[phase.table].sizes.tolist())
        ]
        if phase.settled is None and not (phase.is_split and not self.standings.forced):
            passages += [_Passage(own(s.sources), own(s.outputs), s) for s in phase.selectors]
            for members, slots in zip(phase.members, groups, strict=False):
                passages.append(_Passage(own(members), tuple(slots)))
        if self._is_traced(phase.overall):
            *groups, left_out = groups
            tiers = [[each[at] for each in groups if at < len(each)] for at in range(tables.teams)]
            first = tables.slot(phase.overall, 0, 0)
            for tier in filter(None, [*tiers, left_out]):
                passages.append(_Passage(tuple(tier), tuple(range(first, first + len(tier)))))
                first += len(tier)
        return passages

    def _bracket_passages(self) -> list[_Passage]:
        """Through every selection and tie, in an order in which they could be played."""
        bracket = self.season.bracket
        passages = [
            _Passage(tuple(selector.sources.tolist()), tuple(selector.outputs), selector)
            for selector in bracket.selectors
        ]
        for tie, (home, away, own) in enumerate(
            bracket.tie_table[["home", "away", "slot"]].tolist()
        ):
            sides = (own + FIRST, own + SECOND)
            passages.append(_Passage((home, away), sides))
            passages.append(_Passage(sides, (own + WINNER, own + LOSER), tie=tie))
        return sorted(passages, key=lambda passage: min(passage.outputs))


def _leading(passage: _Passage, flags: list[bool]) -> int:
    """How many of a selection's teams, in order of rank, are sure to have a flag."""
    if all(flags):
        return len(flags)
    selector = passage.selector
    is_ranked = (
        selector is not None and selector.placing == Placing.RANKED and not selector.drop_last
    )
    return flags.index(False) if is_ranked else 0
