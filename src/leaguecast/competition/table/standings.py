"""A season's tables, in every run of a block. Today's table is a block of one run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from leaguecast.competition.record.record import Record
from leaguecast.competition.record.results import count_byes, counts_tries, table_results
from leaguecast.competition.record.round_robin import appearances
from leaguecast.competition.table.later_phases import LaterPhase
from leaguecast.competition.table.level_teams import Lots, Placings
from leaguecast.competition.table.ordering import Ordering
from leaguecast.competition.table.ranking import Rivals, SortKeys, rank_table, sort_keys
from leaguecast.competition.table.structure import StructureMaker
from leaguecast.competition.table.tables import OVERALL, Tables
from leaguecast.competition.table.tie_breaks import BlockTotals
from leaguecast.competition.table.totals import (
    AGAINST,
    ALL_ROWS,
    BASIC_ROWS,
    FOR,
    GAMES,
    HALVES,
    POINTS,
    WINS,
    Awards,
    Books,
    Ledger,
    Scorelines,
    ToPlay,
    add_up,
)
from leaguecast.errors import LeaguecastError
from leaguecast.leagues.adjustments import Adjustment
from leaguecast.leagues.criteria import Statistic
from leaguecast.leagues.rules import Rules
from leaguecast.numeric.arrays import Bools, Ints
from leaguecast.numeric.simd import keys

# Plays some rows of a later phase, in the runs in which `playing[match, run]` is true.
PhasePlayer = Callable[[slice, Bools], None]
_NO_KEYS = np.zeros(0, np.uint32)


@dataclass(frozen=True)
class Ranked:
    """Places count from 0, and include their group's offset. See `Tables` for the tables."""

    totals: Ints  # [row, team, run], at the end of each team's last phase
    places: Ints  # [table, team, run]
    orders: Ints  # [table, place, run]
    earned: Ints  # `places` before any ruling moved a team
    split_by: Ints  # [table, earned place], for a block of one run
    earlier_totals: list[Ints] = field(default_factory=list)  # POINTS and WINS, by earlier phase

    def repeated(self, runs: int) -> "Ranked":
        """A block in which every run has this one run's table."""
        arrays = (self.totals, self.places, self.orders, self.earned)
        totals, places, orders, earned = (np.repeat(each, runs, axis=2) for each in arrays)
        earlier = [np.repeat(each, runs, axis=2) for each in self.earlier_totals]
        return Ranked(totals, places, orders, earned, self.split_by, earlier)

    @property
    def first_totals(self) -> Ints:
        """POINTS and WINS at the end of the first phase."""
        return [*self.earlier_totals, self.totals][0]


class Standings:
    """Ranks the teams, given scores for the matches `to_play`.

    `settled` gives the groups of the later phases that have them. Unless it is for the
    `whole_season`, the other phases are left out. `group`, `sizes` and `offsets` are those of the
    table that is shown.
    """

    def __init__(
        self,
        record: Record,
        to_play: ToPlay,
        settled: Sequence[Ints] = (),
        *,
        whole_season: bool,
        supposed: Sequence[Adjustment] = (),
    ) -> None:
        rules, teams = record.rules, len(record.teams)
        phases = rules.phases if whole_season else rules.phases[: len(settled)]
        self.tables = tables = Tables(record, phases, settled)
        self.group, self.withdrawn, self.to_play = record.group, record.withdrawn, to_play
        self.sizes, self.offsets = tables[tables.shown].sizes, tables[tables.shown].offsets
        self.awards, self.results = Awards.of(rules.points), table_results(record)
        self.byes = count_byes(record, whole_season=whole_season)
        statistics = {step.statistic for step in rules.criteria}
        self.rows = max(BASIC_ROWS, *(step.row + 1 for table in tables for step in table.order))
        on_kinds = {Statistic.REGULATION_WINS, Statistic.WINS_WITHOUT_SHOOTOUTS} & statistics
        self.needs_kinds = self.awards.depend_on_overtime() or bool(on_kinds)
        self.needs_tries = counts_tries(rules)
        self.forced: dict[int, int] = {}  # the places that rulings give teams, in the shown table
        rulings = np.zeros((len(rules.phases) + 1, ALL_ROWS, teams), np.int32)
        for ruling in record.rulings:
            self._apply(ruling, record, rulings[record.phase_of_ruling(ruling)])
        for ruling in supposed:
            self._apply(ruling, record, rulings[len(settled)])
        books = Books(self.results, to_play, teams, self.awards)
        self.ledger = books.ledger(0, 0)
        self.ledger.so_far[POINTS] += self.byes * round(rules.points.bye * HALVES)
        self.ledger.so_far[:] += rulings[0]
        self.ledger.so_far[FOR : AGAINST + 1].clip(0, out=self.ledger.so_far[FOR : AGAINST + 1])
        self.sweep_bonus = round(rules.points.sweep_bonus * HALVES)
        listed = appearances(*record.sides(record.rows_of(0)), teams).clip(1)
        self.all_matches = np.asarray(listed if record.quota is None else record.quota, np.int32)
        self.later = [
            LaterPhase(record, tables, number, books, rulings[number]) for number in tables.by_phase
        ]
        self.orderings = self._orderings(rules)
        everyone = np.zeros_like(self.group)  # later phases' groups can differ from run to run
        self._rivals = [
            Rivals.of(everyone if table.phase else np.asarray(table.group)) for table in tables
        ]
        self._structure = None
        if any(step.needs_structure for step in rules.criteria):
            ledgers = [self.ledger, *(phase.ledger for phase in self.later)]
            self._structure = StructureMaker(tables, books, ledgers, rules.common_games_needed)

    @property
    def totals_kept(self) -> int:
        """How many numbers a run's tables are added up in."""
        return len(self.group) * self.rows + (self._structure.pairs_kept if self._structure else 0)

    def _orderings(self, rules: Rules) -> list[Ordering]:
        meetings, even = self.ledger.meetings, not np.ptp(self.ledger.so_far[GAMES])
        needed = (rules.meetings or 2) if rules.head_to_head_needs_all_meetings else 0
        if (meetings + needed * np.eye(len(meetings))).min() >= needed:
            needed = 0  # by the season's end, there is nothing to check
        return [
            Ordering.of(table.order, rules.restart, needed, even and not table.phase, meetings)
            for table in self.tables
        ]

    def _apply(self, ruling: Adjustment, record: Record, totals: Ints) -> None:
        if ruling.result == "shared":
            totals[POINTS, [record.find(ruling.home), record.find(ruling.away)]] += self.awards.draw
        if not ruling.team:
            return
        team = record.find(ruling.team)
        totals[POINTS, team] += round(ruling.points * HALVES)
        totals[FOR, team] += ruling.scored
        totals[AGAINST, team] += ruling.conceded
        if ruling.lot:
            totals[Statistic.RULING, team] = max(len(record.teams) + 1 - ruling.lot, 1)
        if not ruling.place:
            return
        if ruling.place > self.sizes[self.group[team]]:
            raise LeaguecastError(
                f"adjustments: {ruling.team}'s table has no place {ruling.place}."
            )
        self.forced[team] = int(self.offsets[self.group[team]]) + ruling.place - 1
        if len({*self.forced.values()}) < len(self.forced):
            raise LeaguecastError(f"adjustments: two teams are given place {ruling.place}.")

    def empty_scores(self, runs: int) -> Scorelines:
        """Room for a block's matches, with every score nil."""
        return self.with_details(*np.zeros((2, len(self.to_play.phase), runs), np.int16))

    def with_details(self, home: Ints, away: Ints) -> Scorelines:
        """Scores, with room for their kinds and tries where the rules need those."""
        matches, runs = home.shape
        kinds = np.zeros((matches if self.needs_kinds else 0, runs), np.int8)
        has_tries = self.needs_tries or self.awards.have_bonuses()
        home_tries, away_tries = np.zeros((2, matches if has_tries else 0, runs), np.int8)
        return Scorelines(home, away, kinds, home_tries, away_tries)

    def rank(
        self,
        scores: Scorelines,
        rng: np.random.Generator | None,
        play: PhasePlayer | None = None,
        *,
        both_ways: bool = False,
    ) -> Ranked:
        """Rank every table. With no generator, a lot goes by the alphabet.

        With `both_ways`, it goes against the alphabet in odd runs, but for the narrowest table,
        where it does so in the last two of every four.
        `play` is asked for the scores of each phase whose groups are not settled, once they are
        known in each run. Without it, those scores are taken to be there already.
        """
        tables, teams, runs = self.tables, len(self.group), scores.home.shape[1]
        places, orders = np.empty((2, len(tables), teams, runs), np.int16)
        split_by = np.full((len(tables), teams), -1, np.int32)
        totals = add_up(self.ledger, scores, self.rows)
        if self.sweep_bonus:
            totals[POINTS] += np.int32(self.sweep_bonus) * self.swept(totals)
        ranked = Ranked(totals, places, orders, places.copy() if self.forced else places, split_by)
        run_keys, team_keys = (keys(rng, count) if rng else _NO_KEYS for count in (runs, teams))
        structure = self._structure and self._structure.block(scores, places)

        def rank_one(index: int, keys: SortKeys, ledger: Ledger) -> None:
            ordering, rivals = self.orderings[index], self._rivals[index]
            block = BlockTotals(ledger, scores, totals, tables.counted[index])
            lots = Lots(run_keys, team_keys, both_ways * (1 + (index == tables.first_phase[0])))
            placings = Placings(places[index], orders[index], split_by[index])
            rank_table(ordering, rivals, keys, block, structure, lots, placings)

        withdrawn = self.withdrawn[:, np.newaxis].astype(np.int32)
        keys_by_order: dict[bytes, SortKeys] = {}  # which tables often share
        for index in tables.first_phase:
            order = self.orderings[index].criteria[: self.orderings[index].packable].tobytes()
            if order not in keys_by_order:
                keys_by_order[order] = sort_keys(self.orderings[index], totals, withdrawn)
            rank_one(index, keys_by_order[order], self.ledger)
            if index == tables.first_phase[0] and self.rows > Statistic.DIVISION_WINNER:
                offsets = self._rivals[index].offsets[:, np.newaxis]
                totals[Statistic.DIVISION_WINNER] = places[index] == offsets
                keys_by_order.clear()
        self._move_ruled_teams(ranked, phase=0)
        for phase in self.later:
            ranked.earlier_totals.append(totals[: WINS + 1].copy())
            group = phase.groups(places, orders)
            phase.play(group, scores, play)
            phase.carry_on(totals, group, scores, places)
            tiers = 2 * group.astype(np.int32) + withdrawn
            if self._structure and structure:
                structure = self._structure.in_phase(structure, phase.number)
            phase_keys = sort_keys(self.orderings[phase.table], totals, tiers)
            rank_one(phase.table, phase_keys, phase.ledger)
            phase.rank_overall(places, orders, split_by)
            self._move_ruled_teams(ranked, phase.number)
        return ranked

    def swept(self, totals: Ints) -> Bools:
        """`[team, run]`: who won every match, given the totals at the end of the first phase."""
        swept: Bools = totals[WINS] >= self.all_matches[:, np.newaxis]
        return swept

    def _move_ruled_teams(self, ranked: Ranked, phase: int) -> None:
        """Give teams the places ruled. A group keeps its places in wider tables, reordered."""
        tables, ruled = self.tables, list(self.forced)
        if not ruled:
            return
        own_tables = [index for index, table in enumerate(tables) if table.phase == phase]
        ranked.earned[own_tables] = ranked.places[own_tables]
        if tables[tables.shown].phase != phase:
            return
        by_run = ranked.orders.transpose(0, 2, 1)
        own = by_run[tables.shown]
        others = own[~np.isin(own, ruled)].reshape(len(own), -1)
        own[:, np.setdiff1d(np.arange(len(self.group)), list(self.forced.values()))] = others
        own[:, list(self.forced.values())] = ruled
        wider = []
        if tables.shown != OVERALL:
            wider = tables.first_phase[tables.first_phase.index(tables.shown) + 1 :]
        for index in wider:
            for group in set(self.group[ruled].tolist()):
                by_run[index][self.group[by_run[index]] == group] = own[self.group[own] == group]
        for index in (tables.shown, *wider):
            ranked.places[index] = np.argsort(ranked.orders[index], axis=0)

    def as_it_stands(self, rng: np.random.Generator | None = None, runs: int = 1) -> Ranked:
        """The tables if every match left were to end nil-all. Runs differ only in their lots."""
        return self.rank(self.empty_scores(runs), rng)

    def total_ranges(self) -> Ints:
        """`[lowest or highest, POINTS or WINS]`: what any team's final totals lie between."""
        so_far, (fewest, most) = self.ledger.so_far, self.awards.extremes()
        left = np.diff(self.ledger.team_starts)
        lowest = [(so_far[POINTS] + left * fewest).min(), so_far[WINS].min()]
        highest = [(so_far[POINTS] + left * most).max(), (so_far[WINS] + left).max()]
        highest[0] += self.sweep_bonus
        if not self.later:
            return np.array([lowest, highest])
        # Whatever is carried, a later phase's totals come from some of the season's matches.
        games = so_far[GAMES].max() + sum(phase.most_games for phase in self.later)
        ruled = sum(np.abs(phase.rulings[POINTS]).max() + HALVES for phase in self.later)
        least = min(lowest[0], 0) + games * min(fewest, self.awards.forfeit, 0) - ruled
        return np.array([[least, 0], [max(highest[0], 0) + games * max(most, 0) + ruled, games]])
