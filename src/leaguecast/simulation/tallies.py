"""What is kept of a block of runs: sums of weights, which add from block to block."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from leaguecast.competition.season import Competition
from leaguecast.competition.table.slots import LOSER, WINNER
from leaguecast.competition.table.standings import Ranked
from leaguecast.competition.table.totals import HALVES, POINTS, WINS, Scorelines
from leaguecast.errors import LeaguecastError
from leaguecast.limits import MAX_POINTS_RANGE
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.numeric.jit import kernel


class PlayedBlock(NamedTuple):
    """A block of runs, played out."""

    scores: Scorelines  # of the tables' matches, by fixture row
    ranked: Ranked
    slots: Ints  # [slot, run]: the entrant in each
    weights: Floats | None  # None if every run counts once
    margins: dict[int, Any]  # of the watched matches, by fixture row


class Tallies(NamedTuple):
    weight: Floats  # the sum of the runs' weights, and of their squares
    places: Floats  # [overall or group, team, place]
    totals: Floats  # [POINTS or WINS, team, value less the lowest]
    outcomes: Floats  # [weights or their squares, outcome, team]
    pairings: Floats  # [tie, winner, loser], of entrants
    by_total: Floats  # [focus, POINTS or WINS, team, value, without the outcome or with it]
    cut_offs: Floats  # [focus, POINTS or WINS, group, value]
    results: Floats  # [watched match, result]
    by_result: Floats  # [watched match, result, focus, team]

    def add(self, other: "Tallies") -> None:
        for own, more in zip(self, other, strict=True):
            own += more


@dataclass(frozen=True)
class TallyPlan:
    """What to tally. `focus` outcomes are also tallied by total and by `watched` result."""

    tables: int  # the overall table, and the groups' if there are any
    group: Ints
    entrants: int
    withdrawn: Bools
    lowest: Ints  # the fewest POINTS and WINS that any team can finish with
    values: int
    outcome_slots: Ints  # [entry, (outcome, slot)]
    outcomes: int
    ties: Any  # of TIE_FIELDS
    focus: Ints
    focus_phases: Ints  # for each focus, the phase at whose end its totals are taken
    unwanted: Bools  # for each focus
    watched: tuple[int, ...]

    @classmethod
    def of(cls, season: Competition, focus: list[str], watched: tuple[int, ...]) -> "TallyPlan":
        outcomes, record = season.outcomes, season.record
        lowest, highest = season.standings.total_ranges()
        values = int((highest - lowest).max()) + 1
        if values > MAX_POINTS_RANGE * HALVES:
            raise LeaguecastError(
                f"{record.title}: final totals could be {values // HALVES:,} points apart, "
                f"and the limit is {MAX_POINTS_RANGE:,}. Scale rules.points down."
            )
        entries = [(index, slot) for index, slots in enumerate(outcomes.slots) for slot in slots]
        return cls(
            tables=season.standings.tables.shown + 1,
            group=record.group,
            entrants=len(record.entrants),
            withdrawn=record.withdrawn,
            lowest=lowest.astype(np.int32),
            values=values,
            outcome_slots=np.array(entries, np.int32).reshape(-1, 2),
            outcomes=len(outcomes.names),
            ties=season.bracket.tie_table,
            focus=np.array([outcomes.names.index(name) for name in focus], np.int32),
            focus_phases=np.array([deciding_phase(season, name) for name in focus], np.int32),
            unwanted=np.array([outcomes.is_unwanted(name) for name in focus], bool),
            watched=watched if focus else (),
        )

    def empty(self) -> Tallies:
        teams, focus, watched = len(self.group), len(self.focus), len(self.watched)
        return Tallies(
            weight=np.zeros(2),
            places=np.zeros((self.tables, teams, teams)),
            totals=np.zeros((2, teams, self.values)),
            outcomes=np.zeros((2, self.outcomes, teams)),
            pairings=np.zeros((len(self.ties), self.entrants, self.entrants)),
            by_total=np.zeros((focus, 2, teams, self.values, 2)),
            cut_offs=np.zeros((focus, 2, self.group.max() + 1, self.values)),
            results=np.zeros((watched, 3)),
            by_result=np.zeros((watched, 3, focus, teams)),
        )

    def flags(self, slots: Ints) -> Ints:
        """`[outcome, team, run]`: 1 where a team has an outcome. A slot may hold nobody."""
        flags = np.zeros((self.outcomes, self.entrants + 1, slots.shape[1]), np.uint8)
        _flag_outcomes(slots, self.outcome_slots, flags)
        flags = flags[:, : len(self.group)]
        flags[:, self.withdrawn] = 0
        return flags


def deciding_phase(season: Competition, outcome: str) -> int:
    """The phase at whose end an outcome is known. A place in the top six is known at the split."""
    tables, outcomes = season.standings.tables, season.outcomes
    slots = set(outcomes.slots[outcomes.names.index(outcome)].tolist())
    for phase in reversed(season.standings.later):
        if max(slots) >= season.bracket.first_slot:
            return phase.number
        for group, members in enumerate(phase.members):
            own = {tables.slot(phase.table, group, place) for place in range(len(members))}
            if own <= slots:
                slots = slots - own | set(members)
        if phase.is_split:
            places = {
                slot % tables.teams for slot in slots if slot // tables.teams == phase.overall
            }
            groups = [{slot % tables.teams for slot in members} for members in phase.members]
            if all(group <= places or group.isdisjoint(places) for group in groups):
                slots -= {tables.slot(phase.overall, 0, place) for place in places}
                slots |= {tables.slot(phase.earlier, 0, place) for place in places}
        if any(slot // tables.teams in (phase.table, phase.overall) for slot in slots):
            return phase.number
    return 0


def count(plan: TallyPlan, tallies: Tallies, block: PlayedBlock) -> None:
    """Add a block to the tallies."""
    ranked, slots, flags = block.ranked, block.slots, plan.flags(block.slots)
    weights = np.ones(slots.shape[1]) if block.weights is None else block.weights
    _add_pairings(tallies.pairings, plan.ties, slots, ranked.totals[POINTS], weights)
    _add(tallies.places, ranked.places[: plan.tables], weights)
    for row in (POINTS, WINS):
        _add(tallies.totals[row], ranked.totals[row], weights, plan.lowest[row])
    if block.weights is None:
        tallies.weight[:] += len(weights)
        tallies.outcomes[:] += np.bitwise_count(_as_bits(flags)).sum(axis=2)
    else:
        powers = np.stack([weights, weights**2])
        tallies.weight[:] += powers.sum(axis=1)
        tallies.outcomes[:] += np.einsum("pr,otr->pot", powers, flags)
    by_phase = [*ranked.earlier_totals, ranked.totals]
    values = {phase: _values(plan, by_phase[phase]) for phase in set(plan.focus_phases)}
    for focus, had in enumerate(flags[plan.focus]):
        own = values[plan.focus_phases[focus]]
        _add(tallies.by_total[focus], 2 * own + had, weights)
        _add(tallies.cut_offs[focus], _cut_offs(plan, own, had, plan.unwanted[focus]), weights)
    if plan.watched:
        _count_by_result(plan, tallies, block, flags[plan.focus].reshape(-1, len(weights)))


def _values(plan: TallyPlan, totals: Ints) -> Ints:
    """`[POINTS or WINS, team, run]`: the totals less the lowest that there could be."""
    values: Ints = totals[: WINS + 1].astype(np.int16)
    values -= plan.lowest.astype(np.int16)[:, np.newaxis, np.newaxis]
    return values


def _cut_offs(plan: TallyPlan, values: Ints, had: Ints, unwanted: bool) -> Ints:
    """`[POINTS or WINS, group, run]`: the lowest value with an outcome; if unwanted, the highest.

    It is out of range where no team of a group had the outcome.
    """
    extreme, nobody = (np.max, -1) if unwanted else (np.min, plan.values)
    among = (values - nobody) * had + nobody
    groups = range(plan.group.max() + 1)
    return np.stack([extreme(among[:, plan.group == group], axis=1) for group in groups], axis=1)


def _count_by_result(plan: TallyPlan, tallies: Tallies, block: PlayedBlock, had: Any) -> None:
    margin = np.stack([block.margins[row] for row in plan.watched])
    results: Any = np.stack([margin > 0, margin == 0, margin < 0], axis=1).reshape(-1, had.shape[1])
    if block.weights is None:
        results, had = _as_bits(results), _as_bits(had)
        totals = np.bitwise_count(results).sum(axis=1)
        joint = np.bitwise_count(results[:, np.newaxis] & had).sum(axis=2)
    else:
        totals, joint = results @ block.weights, (results * block.weights) @ had.T
    tallies.results[:] += totals.reshape(-1, 3)
    tallies.by_result[:] += joint.reshape(tallies.by_result.shape)


def _as_bits(flags: Any) -> Ints:
    """Each row's flags, 64 runs to a word."""
    packed = np.packbits(flags, axis=-1)
    *rows, size = packed.shape
    words = np.zeros((*rows, size // 8 + 1), np.uint64)
    words.view(np.uint8)[..., :size] = packed
    return words


def _add(sums: Floats, values: Ints, weights: Floats, lowest: int = 0) -> None:
    """Add each run's weight to `sums[..., value - lowest]`, for its `values[..., run]`."""
    rows = values.reshape(-1, len(weights))
    _add_rows(sums.reshape(len(rows), -1), rows, weights, int(lowest))


@kernel
def _add_rows(sums: Floats, values: Ints, weights: Floats, lowest: int) -> None:
    """Two rows at a time. With one, an addition would often wait for the last to the same sum."""
    last = len(sums) - 1
    for row in range(0, len(sums), 2):
        one, other, has_other = sums[row], sums[min(row + 1, last)], row < last
        ones, others = values[row], values[min(row + 1, last)]
        for run, weight in enumerate(weights):
            first, second = np.uint32(ones[run] - lowest), np.uint32(others[run] - lowest)
            if first < len(one):
                one[first] += weight
            if has_other and second < len(one):
                other[second] += weight


@kernel
def _add_pairings(sums: Floats, ties: Any, slots: Ints, points: Ints, weights: Floats) -> None:
    """To `sums[tie, winner, loser]`. Some ties are played only by sides level on points."""
    for index, tie in enumerate(ties):
        winners, losers, if_level = slots[tie.slot + WINNER], slots[tie.slot + LOSER], tie.if_level
        for run, weight in enumerate(weights):
            winner, loser = np.uint16(winners[run]), np.uint16(losers[run])
            if not if_level or points[winner, run] == points[loser, run]:
                sums[index, winner, loser] += weight


@kernel
def _flag_outcomes(slots: Ints, outcome_slots: Ints, flags: Ints) -> None:
    for outcome, slot in outcome_slots:
        flagged, entrants = flags[outcome], slots[slot]
        for run in range(len(entrants)):
            flagged[np.uint32(entrants[run]), run] = 1
