"""The order of teams that finish level, as far as some results settle it.

The tables' own code ranks whole seasons, so no rule is written again here. This file knows only
which matches each criterion reads. A table's order is cut short at the first criterion that reads
something still open, and a lot that falls both ways stands for the rest.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from leaguecast.competition.proofs.run_in import AWAY, HOME, ON_RESULTS, Cuts, GapTerms, RunIn
from leaguecast.competition.table.ordering import EACH_PLACE
from leaguecast.competition.table.totals import AGAINST, FOR, GAMES, MATCH_ROWS, POINTS, WINS
from leaguecast.leagues.criteria import Criterion, Scope, Statistic
from leaguecast.numeric.arrays import Bools, Ints

# A statistic or a scope that is not named here is taken to turn on every score still to come.
_BY_RESULTS = {*ON_RESULTS, Statistic.SWEEP, Statistic.LAST_HALF_WINS}
_BY_SCORES = {Statistic.FOR, Statistic.AGAINST, Statistic.DIFFERENCE, Statistic.PERCENTAGE}
_BY_SCORES |= {Statistic.TRIES, Statistic.TRY_DIFFERENCE}
_BY_DIVISIONS = {Statistic.DIVISION_WINNER, Statistic.DIVISION_PLACE}
_BY_EARLIER_TABLES = {*_BY_DIVISIONS, Statistic.EARLIER_PLACE}
_BY_NO_MATCH = {*_BY_EARLIER_TABLES, Statistic.ROUNDING, Statistic.RULING}
_MUTUAL = {Scope.HEAD_TO_HEAD, Scope.HEAD_TO_HEAD_AWAY, Scope.BALANCED_HEAD_TO_HEAD}
_OWN = {Scope.ALL, Scope.HOME, Scope.AWAY, Scope.DIVISION, Scope.GROUP, Scope.CONFERENCE}
_OWN |= {Scope.COMMON}
_OF_OPPONENTS = {Scope.OPPONENTS, Scope.BEATEN_OPPONENTS}
_ANY_MATCH = {*_OF_OPPONENTS, Scope.CONFERENCE_TOP, Scope.OTHER_CONFERENCE_TOP}
_ANY_MATCH |= {Scope.AGAINST_WINNING_TEAMS}
DIFFERENCE = Criterion(statistic=Statistic.DIFFERENCE)
_FAR = 2**40


class Known(NamedTuple):
    """What some seasons stand for: any season with the same endings of the `fixed` matches.

    Teams that a table splits by a `compared` criterion must also be in the same order by it.
    """

    fixed: Bools
    drawn: Bools  # fixed matches that are drawn in all the seasons
    level_on: tuple[Criterion, ...] = ()  # the criteria by which the teams are level in them all
    compared: frozenset[tuple[object, ...]] = frozenset()  # of a table, a criterion and teams


class Order(NamedTuple):
    """How a table splits some level teams, by the criteria before the one that is `wanted`."""

    table: int
    teams: Ints
    above: Bools  # [team, rival, season, way that a lot in a division falls], where that is sure
    is_level: Bools  # [team, rival, season], where those criteria may not have split them
    wanted: Criterion | None
    is_rough: bool  # a lot for one place could have moved others, so more may be sure


def uses_divisions(order: tuple[Criterion, ...]) -> bool:
    return any(step.statistic in _BY_DIVISIONS for step in order)


def _draws_cancel(step: Criterion, teams: Ints) -> bool:
    """Whether a draw between level teams, by any score, is the same to a criterion as nil-all."""
    if step.statistic == Statistic.FOR:
        return step.scope == Scope.HEAD_TO_HEAD and len(teams) == 2
    return step.statistic == Statistic.DIFFERENCE and step.scope in _MUTUAL | _OWN


class LevelRivals:
    """For the tables of one phase."""

    def __init__(self, run_in: RunIn, phase: int) -> None:
        self.run_in, self.phase, self.tables = run_in, phase, run_in.tables
        self.left = run_in.phase == phase
        steps = run_in.season.record.rules.criteria
        self.has_mutual_scores = any(
            s.scope in _MUTUAL and s.statistic in _BY_SCORES for s in steps
        )
        self._among_finished = cache(self._order_of_finished_teams)

    def _reads(self, step: Criterion, plays: Bools) -> tuple[Bools, bool]:
        """The matches that a criterion reads, and whether their scores matter.

        `plays[side, match]` marks where the level teams are.
        """
        if step.statistic in _BY_NO_MATCH:
            return np.zeros_like(self.left), False
        by_scores = step.statistic not in _BY_RESULTS
        if by_scores and step.statistic not in _BY_SCORES:
            return self.left, True
        if step.scope in _MUTUAL:
            return plays[0] & plays[1], by_scores
        if step.scope in _OWN:
            return plays[0] | plays[1], by_scores
        return self.left, by_scores or step.scope not in _ANY_MATCH

    def needs(self, order: Order, all_level: Ints) -> Bools:
        """The matches whose endings would tell more of how a table splits some level teams."""
        if order.wanted is None or self.is_sum(order.wanted):
            return self.run_in.matches_of(all_level, self.phase) & bool(order.wanted)
        matches, by_scores = self._reads(
            order.wanted, self.run_in.involving(order.teams, self.phase)
        )
        return matches & (not by_scores or _draws_cancel(order.wanted, order.teams))

    def _known_steps(self, table: int, teams: Ints, known: Known) -> int:
        """How many of a table's criteria come before the first that is still open."""
        plays, order = self.run_in.involving(teams, self.phase), self.tables[table].order
        for index, step in enumerate(order):
            is_inherited = self.phase and step.statistic in _BY_EARLIER_TABLES
            if is_inherited and not self.run_in.is_free_of_lots(self.phase - 1):
                return index
            if step in known.level_on or (table, step, *teams) in known.compared:
                continue
            matches, by_scores = self._reads(step, plays)
            settled = known.drawn & _draws_cancel(step, teams) if by_scores else known.fixed
            if np.count_nonzero(matches > settled):
                return index
        return len(order)

    def orders(
        self, table: int, teams: Ints, endings: Ints, known: Known, rank: Callable[[Cuts], Ints]
    ) -> list[Order]:
        """Of some teams that are level in each of the seasons `endings[season, match]`.

        If a table goes by places in the divisions, their table's order comes before its own.
        """
        tables, divisions, kept = self.tables, self.tables.first_phase[0], {}
        by_divisions = not self.phase and table != divisions and uses_divisions(tables[table].order)
        for index in (divisions, table) if by_divisions else (table,):
            kept[index] = self._known_steps(index, teams, known)
        ranked = rank(tuple(kept.items()))[:, teams]
        first, count = next(iter(kept.items()))
        order = self._order(first, count, teams, ranked[first, ..., ::3], False)
        above = order.above | self._by_scores(order, count, endings, known)
        if not by_divisions:
            return [order._replace(above=np.stack([above, above], axis=-1))]
        # One lot between two teams of a division is followed both ways. More could move anyone.
        is_followed = (order.is_level.sum(axis=(0, 1)) <= 2)[:, np.newaxis]
        places, own = ranked[divisions, ..., ::2], tables[divisions]
        above = np.where(is_followed, places[:, np.newaxis] < places, above[..., np.newaxis])
        wins = places == own.offsets[np.asarray(own.group)[teams], np.newaxis, np.newaxis]
        by_lot = ranked[table].reshape(len(teams), -1, 2, 2)
        wider = self._order(table, kept[table], teams, by_lot, wins * tables[table].primary)
        is_level = np.any(wider.is_level | ~is_followed, axis=-1)
        return [
            order._replace(above=above, is_rough=not is_followed.all()),
            wider._replace(above=wider.above & is_followed, is_level=is_level),
        ]

    def _order(self, table: int, count: int, teams: Ints, places: Ints, tier: Any) -> Order:
        """From `places[team, ..., lot]`, by `count` criteria. Each `tier` is ranked apart."""
        order, ordering = self.tables[table].order, self.run_in.standings.orderings[table]
        above = np.all(places[:, np.newaxis] < places, axis=-1)
        restarts = ordering.restart == EACH_PLACE and count >= ordering.absolute
        if restarts:  # the teams below a lot start again, without whichever team won it
            group = np.asarray(self.tables[table].group)[teams]
            kind = (2 * group + np.broadcast_to(tier, places.shape[:-1]).T).T
            together, moved = kind[:, np.newaxis] == kind, places[..., 0] != places[..., 1]
            lots = np.where(together & moved, places.min(axis=-1), self.tables.teams)
            above &= ~together | (places[..., 0] < lots.min(axis=1))[:, np.newaxis]
        is_level = ~above & ~above.swapaxes(0, 1)
        is_level[np.diag_indices(len(teams))] = False
        wanted = order[count] if count < len(order) else None
        return Order(table, teams, above, is_level, wanted, restarts and len(teams) > 2)

    def _by_scores(self, so_far: Order, step: int, endings: Ints, known: Known) -> Bools:
        """`[team, rival, season]`: which level team leads next, whatever the scores to come."""
        run_in, (table, teams, *_) = self.run_in, so_far
        order = self.tables[table].order
        absolute, totals = run_in.standings.orderings[table].absolute, run_in.totals(self.phase)
        above = np.zeros((len(teams), len(teams), len(endings)), bool)
        if so_far.is_rough or not so_far.wanted:
            return above
        if step < absolute and not uses_divisions(order[:absolute]):
            above |= self._among_finished(table)[np.ix_(teams, teams)][..., np.newaxis]
        is_open = run_in.matches_of(teams, self.phase) & ~known.fixed
        if order[step] == DIFFERENCE and len(totals) > AGAINST and not is_open.any():
            wins, losses = (count.sum(axis=1) for count in self._wins_and_losses(teams, endings))
            narrowest = int(not run_in.season.record.rules.golden_point)  # a shoot-out may add none
            now = (totals[FOR] - totals[AGAINST])[teams, np.newaxis]
            least = np.where(losses, -_FAR, now + narrowest * wins)
            most = np.where(wins, _FAR, now - narrowest * losses)
            above |= least[:, np.newaxis] > most
        return above & so_far.is_level

    def _wins_and_losses(self, teams: Ints, endings: Ints) -> tuple[Bools, Bools]:
        """Each is `[team, match, season]`."""
        hosts, guests = (self.run_in.sides[:, np.newaxis] == teams[:, np.newaxis]) & self.left
        hosts, guests = hosts[..., np.newaxis], guests[..., np.newaxis]
        home, away = (self.run_in.result_of[endings.T] == result for result in (HOME, AWAY))
        return hosts & home | guests & away, hosts & away | guests & home

    def _order_of_finished_teams(self, table: int) -> Bools:
        """`[team, rival]`, among those with no match left, by the criteria on their totals."""
        run_in, absolute = self.run_in, self.run_in.standings.orderings[table].absolute
        steps = self.tables[table].order[:absolute]
        count = next((at for at, step in enumerate(steps) if step.row >= MATCH_ROWS), absolute)
        places = run_in.rank(np.zeros((1, run_in.matches), int), ((table, count),))[table, :, 0]
        finished = ~np.isin(np.arange(len(places)), run_in.sides[:, self.left])
        above: Bools = np.all(places[:, np.newaxis] < places, axis=-1)
        return above & finished & finished[:, np.newaxis]

    def is_sum(self, step: Criterion | None) -> bool:
        """Whether a criterion is a sum of opponents' totals, as strength of victory is."""
        if step is None or self.phase or self.run_in.standings.sweep_bonus:
            return False
        return step.scope in _OF_OPPONENTS and step.statistic in (POINTS, WINS)

    def comparisons(self, step: Criterion, one: Ints, other: Ints, endings: Ints) -> GapTerms:
        """For each of some pairs, the gap by such a sum, given their own matches' `endings`."""
        run_in, ledger = self.run_in, self.run_in.standings.ledger
        times, everyone = ledger.meetings, np.arange(self.tables.teams)
        if step.scope == Scope.BEATEN_OPPONENTS:
            times = ledger.pairs[..., WINS].sum(axis=2)
            team, match, _ = np.nonzero(self._wins_and_losses(everyone, endings[np.newaxis])[0])
            np.add.at(times, (team, run_in.sides[:, match].sum(axis=0) - team), 1)
        games = (
            (times @ run_in.totals(0)[GAMES]).clip(1) if step.per_game else np.ones_like(everyone)
        )
        worth = times[one] * games[other, np.newaxis] - times[other] * games[one, np.newaxis]
        gap, team = np.indices(worth.shape).reshape(2, -1)
        weights = np.zeros((worth.size, MATCH_ROWS), np.int64)
        weights[:, step.row] = worth.ravel()
        return GapTerms(gap, team, weights)

    def is_wide_open(self, step: Criterion | None, team: int) -> bool:
        """Whether a criterion could put a team either side of any rival, whatever the results."""
        if step is None or step == DIFFERENCE or step.statistic not in _BY_SCORES:
            return False
        return step.is_absolute and bool(self.run_in.matches_of([team], self.phase).any())
