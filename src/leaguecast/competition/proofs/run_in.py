"""The matches that are left, as sums: each has a few endings, and each ending adds to totals."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from leaguecast.competition.proofs.search import Gaps
from leaguecast.competition.season import Competition
from leaguecast.competition.table.ordering import Ordering
from leaguecast.competition.table.standings import Ranked, Standings
from leaguecast.competition.table.totals import (
    GAMES,
    MATCH_ROWS,
    POINTS,
    REGULATION_WINS,
    WINS,
    WINS_WITHOUT_SHOOTOUTS,
    Books,
    Scorelines,
    ToPlay,
    add_up,
)
from leaguecast.leagues.points import OVERTIME, REGULATION, SHOOTOUT
from leaguecast.numeric.arrays import Bools, Ints

RESULTS = ("home", "draw", "away")
HOME, DRAW, AWAY = range(3)
ON_RESULTS = (POINTS, WINS, GAMES, REGULATION_WINS, WINS_WITHOUT_SHOOTOUTS)  # rows of the totals
LOTS = 4  # a season is ranked with lots falling each way, in the narrowest table and in the others

Cuts = tuple[tuple[int, int], ...]  # tables, each with how many of its criteria come before the lot


class GapTerms(NamedTuple):
    """Some gaps. Each term adds a team's totals to a gap, with a weight for each row."""

    gap: Ints
    team: Ints
    weights: Ints  # [term, row]

    def plus(self, other: "GapTerms") -> "GapTerms":
        """With the other's gaps after its own."""
        moved = other._replace(gap=other.gap + self.gap.max(initial=-1) + 1)
        return GapTerms(*(np.concatenate(pair) for pair in zip(self, moved, strict=True)))


class RunIn:
    """What is left of a season's tables, as far as its matches' sides are known.

    An ending is a result together with all else that the table counts apart from the scores, such
    as overtime and bonus points. `gains[row, side, ending]` is what it adds to the totals.
    """

    def __init__(self, season: Competition) -> None:
        self.season, self.standings, self.tables = season, season.standings, season.standings.tables
        self.matches = len(season.regular)
        self.sides = self.standings.to_play.sides[:, : self.matches]
        self.phase = self.standings.to_play.phase[: self.matches]
        self.most_left = int(np.bincount(self.sides.ravel()).max(initial=0))  # for one team
        self.endings, self.gains, self._nil_all = _endings(season)
        self.result_of: Ints = DRAW - np.sign(self.endings[0] - self.endings[1])
        self.totals, self._cut_short = cache(self._totals), cache(self._with_orders_cut)

    def is_next(self, phase: int) -> bool:
        """Whether a phase has its groups, and no earlier one has a match left."""
        has_groups = phase == 0 or self.standings.later[phase - 1].settled is not None
        return has_groups and not (self.standings.to_play.phase < phase).any()

    @cached_property
    def now(self) -> Ranked:
        """The tables by each lot, with every match left as a nil-all draw."""
        return self.standings.rank(self.standings.empty_scores(LOTS), None, both_ways=True)

    def is_free_of_lots(self, last_phase: int) -> bool:
        """Whether the tables up to a phase are finished, and no lot was needed in them."""
        places = self.now.places[[table.phase <= last_phase for table in self.tables]]
        is_over = not (self.standings.to_play.phase <= last_phase).any()
        return is_over and bool((places == places[..., :1]).all())

    @cached_property
    def invented(self) -> int:
        """The most matches that any team has left whose sides had to be made up."""
        record, rules = self.season.record, self.season.record.rules
        made_up = self.season.regular.frame["generated"].fill_null(False).to_numpy()
        made_up = (made_up & (self.phase == 0) | record.has_random_draw) & (not rules.meetings)
        return int(np.bincount(self.sides[:, made_up].ravel()).max(initial=0))

    def involving(self, teams: Sequence[int] | Ints, phase: int) -> Bools:
        """`[side, match]`: where one of these teams plays in a phase."""
        is_listed = np.zeros(self.tables.teams, bool)
        is_listed[teams] = True
        plays: Bools = is_listed[self.sides] & (self.phase == phase)
        return plays

    def matches_of(self, teams: Sequence[int] | Ints, phase: int) -> Bools:
        hosts, guests = self.involving(teams, phase)
        either: Bools = hosts | guests
        return either

    def wins_of(self, team: int, phase: int) -> tuple[Ints, Bools]:
        """A team's matches in a phase, and `[match, result]`: which result of each is a win."""
        match, side = np.nonzero(self.involving([team], phase).T)
        return match, np.eye(len(RESULTS), dtype=bool)[np.array([HOME, AWAY])[side]]

    def further(self, team: int, phase: int, row: int, results: Bools) -> list[int]:
        """All that a team can still add to one of its totals, given `results[match, result]`."""
        sums = {(0, row == POINTS and phase == 0 and team in self.unbeaten)}  # and if it won all
        for match, wins in zip(*self.wins_of(team, phase), strict=True):
            endings, gains = results[match, self.result_of], self.gains[row, int(wins[AWAY])]
            steps = zip(gains[endings].tolist(), wins[self.result_of][endings], strict=True)
            sums = {(so_far + gain, swept and won) for gain, won in steps for so_far, swept in sums}
        return sorted({total + self.standings.sweep_bonus * bool(swept) for total, swept in sums})

    @cached_property
    def unbeaten(self) -> list[int]:
        """The teams that have matches left in the first phase, and can still win all of it."""
        left = np.bincount(self.sides[:, self.phase == 0].ravel(), minlength=self.tables.teams)
        can_sweep = self.totals(0)[WINS] + left >= self.standings.all_matches
        return np.flatnonzero(can_sweep & (left > 0)).tolist()

    def by_sweeps(self, allowed: Bools, teams: list[int]) -> Iterator[tuple[Bools, list[int]]]:
        """`allowed[match, ending]` in parts, each with those of the teams that win every match."""
        if not teams:
            yield allowed, []
            return
        so_far = allowed.copy()
        for match, wins in zip(*self.wins_of(teams[0], 0), strict=True):
            slips = so_far.copy()
            slips[match] &= ~wins[self.result_of]
            if slips[match].any():
                yield from self.by_sweeps(slips, teams[1:])
            so_far[match] &= wins[self.result_of]
            if not so_far[match].any():
                return
        for narrowed, swept in self.by_sweeps(so_far, teams[1:]):
            yield narrowed, [teams[0], *swept]

    def _totals(self, phase: int) -> Ints:
        """`[row, team]`, from the results so far. A middle phase has only POINTS and WINS."""
        ranked = [*self.now.earlier_totals, self.now.totals][phase][:MATCH_ROWS, :, 0]
        left = np.bincount(self.sides[:, self.phase == phase].ravel(), minlength=self.tables.teams)
        totals: Ints = ranked - self._nil_all[: len(ranked), np.newaxis] * left
        if phase == 0:
            totals = np.concatenate(
                [totals, self.standings.ledger.so_far[len(totals) : MATCH_ROWS]]
            )
        return totals.astype(np.int64)

    def final_totals(self, endings: Ints, phase: int) -> Ints:
        """`[team, row, season]` as the gaps count them, given `endings[season, match]`."""
        so_far, own = self.totals(phase), self.phase == phase
        totals = np.zeros((self.tables.teams, MATCH_ROWS, len(endings)), np.int64)
        totals[:, : len(so_far)] = so_far.T[..., np.newaxis]
        for side, teams in enumerate(self.sides[:, own]):
            counts = np.zeros((self.tables.teams, len(self.result_of), len(endings)), np.int64)
            np.add.at(counts, (teams, endings[:, own], np.arange(len(endings))[:, np.newaxis]), 1)
            totals += self.gains[:, side] @ counts
        return totals

    def gaps(self, terms: GapTerms, phase: int) -> Gaps:
        """The sums that some terms make, in the form that the search takes."""
        totals, count = self.totals(phase), int(terms.gap.max(initial=-1)) + 1
        so_far = np.zeros(count, np.int64)
        own = terms.weights[:, : len(totals)] * totals[:, terms.team].T
        np.add.at(so_far, terms.gap, own.sum(axis=1))
        # Each term has an entry for each match of its team. Those of one gap and match are added.
        side, match = np.nonzero(np.tile(self.phase == phase, (2, 1)))
        by_team = np.argsort(self.sides[side, match], kind="stable")
        starts = np.searchsorted(self.sides[side, match][by_team], np.arange(self.tables.teams + 1))
        lengths = np.diff(starts)[terms.team]
        term = np.repeat(np.arange(len(lengths)), lengths)
        own = by_team[
            np.arange(len(term)) + (starts[terms.team] - lengths.cumsum() + lengths)[term]
        ]
        keys, entry = np.unique(match[own] * count + terms.gap[term], return_inverse=True)
        gains = np.zeros((len(keys), len(self.result_of)), np.int64)
        np.add.at(gains, entry, np.tensordot(terms.weights, self.gains, 1)[term, side[own]])
        starts = np.searchsorted(keys, np.arange(self.matches + 1) * count)
        return Gaps(so_far, starts, keys % max(count, 1), gains)

    def endings_in(self, solutions: Ints) -> Ints:
        """The part of the search's solutions that is an ending for each match."""
        return solutions[..., solutions.shape[-1] - self.matches :]

    def rank(self, endings: Ints, kept: Cuts) -> Ints:
        """Places, `[table, team, season, lot]`, given `endings[season, match]`."""
        columns = np.zeros(
            (len(self.endings), len(self.standings.to_play.phase), len(endings)), int
        )
        columns[:, : self.matches] = self.endings[:, endings.T]
        scores = _scorelines(self.standings, columns.repeat(LOTS, axis=2))
        places = self._cut_short(kept).rank(scores, None, both_ways=True).earned
        return places.reshape(*places.shape[:2], len(endings), LOTS)

    def _with_orders_cut(self, kept: Cuts) -> Standings:
        standings, restart = copy(self.standings), self.season.record.rules.restart
        standings.orderings = list(standings.orderings)
        for table, count in kept:
            whole, order = standings.orderings[table], self.tables[table].order[:count]
            standings.orderings[table] = Ordering.of(order, restart, whole.meetings_needed, False)
        return standings


def _scorelines(standings: Standings, columns: Ints) -> Scorelines:
    scores = standings.with_details(*columns[:2].astype(np.int16, order="C"))
    for detail, values in zip(scores[2:], columns[2:], strict=True):
        if len(detail):
            detail[:] = values
    return scores


def _endings(season: Competition) -> tuple[Ints, Ints, Ints]:
    """The endings as `[field of Scorelines, ending]`, their gains, and those of a nil-all draw.

    Every kind of scoreline is added up by the table's own code, and one of each worth is kept.
    """
    standings, rules = season.standings, season.record.rules
    points = rules.points
    margins = sorted({1, points.losing_margin + 1, points.winning_margin})
    kinds = (REGULATION, OVERTIME, SHOOTOUT) if standings.needs_kinds else (REGULATION,)
    results = [(0, 0, REGULATION)]
    results += [(margin, 0, kind) for margin in margins for kind in kinds]
    results += [(0, margin, kind) for margin in margins for kind in kinds]
    enough = min(points.try_lead or points.tries, np.iinfo(np.int8).max)
    tries = list(product((0, enough), repeat=2))
    columns = np.array([(*result, *scored) for result in results for scored in tries]).T

    no_results = standings.results.take(np.zeros(len(standings.results.phase), bool))
    one_match = ToPlay(np.array([[0], [1]], standings.to_play.sides.dtype), np.zeros(1, np.int32))
    ledger = Books(no_results, one_match, 2, standings.awards).ledger(0, 0)
    added = add_up(ledger, _scorelines(standings, columns[:, np.newaxis]), MATCH_ROWS)
    counted = {step.row for step in rules.criteria} & {*ON_RESULTS} - {GAMES} | {POINTS, WINS}
    gains = np.zeros(added.shape, np.int64)
    gains[list(counted)] = added[list(counted)]

    kept = np.sort(np.unique(gains.reshape(-1, columns.shape[1]), axis=1, return_index=True)[1])
    if rules.golden_point == 1:
        kept = kept[columns[0, kept] != columns[1, kept]]
    kept = kept[np.argsort(columns[0, kept] == columns[1, kept], kind="stable")]  # draws last
    return columns[:, kept], gains[..., kept], gains[:, 0, 0]
