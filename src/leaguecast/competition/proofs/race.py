"""One team's race to finish above, or below, one line in a table.

A claim is proved when there is no counter-example to it. The search looks first for a season in
which enough rivals are clearly on the wrong side of the team, and then for one in which they are
at least level. If it finds only the second kind, the tie-breaks judge every one of those.
"""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from leaguecast.competition.proofs import search
from leaguecast.competition.proofs.judge import (
    EACH_WAY,
    RANKING_STEPS,
    Downfall,
    Finish,
    Judge,
    Seasons,
)
from leaguecast.competition.proofs.level_rivals import (
    DIFFERENCE,
    Known,
    LevelRivals,
    uses_divisions,
)
from leaguecast.competition.proofs.run_in import ON_RESULTS, RESULTS, GapTerms
from leaguecast.competition.proofs.search import ONE_SIGN, Gaps, Goal, Work, solutions
from leaguecast.competition.table.totals import GAMES, MATCH_ROWS, POINTS
from leaguecast.leagues.criteria import Criterion, Scope
from leaguecast.numeric.arrays import Bools, Ints

_WIDEST_GAP = 2**48  # so that sums of gaps stay far from overflowing
_CLEARLY = ONE_SIGN[search.POSITIVE] | ONE_SIGN[search.ANY]
_AT_LEAST_LEVEL = ONE_SIGN[search.NOT_NEGATIVE] | ONE_SIGN[search.ANY]


class Counter(NamedTuple):
    """After any mixture of `results[match, result]`, a claim can still fail."""

    results: Bools
    is_sure: bool  # false if it is only that nothing could be proved
    roughly: Bools | None = None  # more results, after which it turns on opponents' records


class Race:
    """Each rival has a gap, which is positive if it finishes on the side that the claim fears."""

    def __init__(self, level_rivals: LevelRivals, claim: Finish) -> None:
        self.level_rivals, self.run_in = level_rivals, level_rivals.run_in
        self.phase = level_rivals.phase
        self.team, self.line, self.above = claim
        self.is_exact = not (self.line.slack or self.run_in.invented)
        table = np.asarray(self.run_in.tables[self.line.table].group)
        is_rival = (table == table[self.team]) & ~self.run_in.standings.withdrawn
        self.rivals = np.flatnonzero(is_rival & (np.arange(len(table)) != self.team))
        self.goal, group = self._goal()
        self.judge = Judge(level_rivals, claim, self.goal, self.rivals, group)
        self.terms, self.level_on = self._terms()
        later = [
            step for step in self.run_in.tables[self.line.table].order if step not in self.level_on
        ]
        is_plain = self.line.narrower is None and not self.line.outright
        self.tie_break = later[0] if later and is_plain else None
        self._with_own_total = cache(self._add_own_total)

    @cached_property
    def gaps(self) -> Gaps:
        return self.run_in.gaps(self.terms, self.phase)

    def _goal(self) -> tuple[Goal, Ints]:
        """For a counter-example, and each team's group in it."""
        line, tables = self.line, self.run_in.tables
        if line.narrower is None:
            group, contenders = np.zeros(tables.teams, np.int64), np.array([tables.teams, 0])
            if line.table == tables.shown:
                group[list(self.run_in.standings.forced)] = 1  # `take` leaves out their places
        else:
            group = np.asarray(tables[line.narrower].group, np.int64)
            contenders = np.zeros(len(tables[line.narrower].sizes), np.int64)
            contenders[list(line.groups)] = line.end - line.safe
        rivals, own = group[self.rivals], int(group[self.team])
        return Goal(rivals, contenders, own, line.safe, line.take, not self.above), group

    def _leading(self) -> list[Criterion]:
        """The first criteria, while they are totals of results and all the tables share them."""
        tables, line = self.run_in.tables, self.line
        bearing = [line.table] if line.narrower is None else [line.table, line.narrower]
        if not self.phase and uses_divisions(tables[line.table].order):
            bearing.append(tables.first_phase[0])
        orders = [
            tables[each].order[0 if self.phase else tables[each].primary :] for each in bearing
        ]
        leading, rows = [], len(self.run_in.totals(self.phase))
        for step, *others in zip(*orders, strict=False):
            is_total = step.is_absolute and step.statistic in ON_RESULTS
            is_kept = max(step.row, GAMES * step.per_game) < rows
            if not (is_total and is_kept and all(other == step for other in others)):
                break
            leading.append(step)
        return leading if self.is_exact and not line.outright else leading[:1]

    def _terms(self) -> tuple[GapTerms, tuple[Criterion, ...]]:
        """The gaps, and the criteria that are in them.

        A gap weighs each criterion more than all those after it can come to.
        """
        totals, count = self.run_in.totals(self.phase), len(self.rivals)
        team = np.append(self.rivals, np.full(count, self.team))
        side = np.repeat([1, -1] if self.above else [-1, 1], count)
        weights, widest = np.zeros((len(team), MATCH_ROWS), np.int64), 1
        taken = []
        for step in self._leading():
            # Two fractions compare as each top times the other's bottom.
            scale = np.roll(totals[GAMES, team].clip(1), count) if step.per_game else 1
            span = 2 * self._most(step.row) * int(np.max(scale, initial=1)) + 1
            if (widest := widest * span) > _WIDEST_GAP:
                break
            weights *= span
            weights[:, step.row] += side * scale * (-1 if step.row == GAMES else 1)
            taken.append(step)
        return GapTerms(np.tile(np.arange(count), 2), team, weights), tuple(taken)

    def _most(self, row: int) -> int:
        """The furthest from nothing that any team's total can end."""
        to_come = self.run_in.most_left * np.abs(self.run_in.gains[row]).max()
        return int(np.abs(self.run_in.totals(self.phase)[row]).max() + to_come)

    def is_far_off(self, totals: Ints, swings: Ints) -> bool:
        """Whether the claim clearly fails in one of some seasons, even if their totals move.

        Those are `totals[team, row, season]`, and each may move by up to `swings[team, row]`.
        """
        _, team, weights = self.terms
        terms = np.zeros((len(team), totals.shape[2]), np.int64)
        for row in np.flatnonzero(weights.any(axis=0)):
            weight = weights[:, [row]]
            terms += weight * totals[team, row] - np.abs(weight) * swings[team, row, np.newaxis]
        counts = terms[: len(self.rivals)] + terms[len(self.rivals) :] > 0  # [rival, season]
        is_ahead = counts[:, counts.sum(axis=0).argmax()] != self.goal.above
        ahead = np.bincount(self.goal.group[is_ahead], minlength=len(self.goal.contenders))
        return search.is_met_with(self.goal, ahead)

    def counter(self, results: Bools, free: Bools, work: Work) -> Counter | None:
        """None if the claim holds whenever each match has one of its `results[match, result]`.

        Otherwise, a counter-example is widened to as many of the `free[match, result]` as it can.
        """
        matches, result_of = self.run_in.matches, self.run_in.result_of

        def widen(failure: Downfall) -> Bools:
            wider, endings = np.ones_like(results), self.run_in.endings_in(failure.solution)
            wider[:matches] = np.eye(len(RESULTS))[result_of[endings]]
            to_try = free[:matches].take(result_of, axis=1) & ~failure.fixed[:, np.newaxis]
            if to_try.any():
                search.widen(failure.gaps, failure.solution, result_of, to_try, wider)
            return wider

        found = self._find(self.terms, self.gaps, results, work)
        return found and Counter(
            widen(found), found.is_sure, found.roughly and widen(found.roughly)
        )

    def holds_with(self, more: int, row: int, results: Bools, work: Work) -> bool:
        """Whether the claim holds whenever the team gains just so many more POINTS or WINS."""
        terms, gaps, multiples = self._with_own_total(row)
        total = self.run_in.totals(self.phase)[row, self.team] + more
        gaps = gaps._replace(so_far=gaps.so_far - multiples * total)
        return not self._find(terms, gaps, results, work)

    def _add_own_total(self, row: int) -> tuple[GapTerms, Gaps, Ints]:
        """The gaps, with one more for the team's own total, and how much of that each gap has.

        That gap is to be held at zero, so to add a multiple of it to the others changes no
        solution. It takes the team's own results out of them, which makes the search quick.
        """
        gains, count, weights = self.run_in.gains[:, 0], len(self.rivals), self.terms.weights.copy()
        swing = gains[:, gains[POINTS].argmax()] - gains[:, gains[POINTS].argmin()]
        multiples = -(weights[count:] @ swing) // max(swing[row], 1)
        weights[count:, row] += multiples
        own = GapTerms(np.array([0]), np.array([self.team]), np.eye(MATCH_ROWS, dtype=int)[[row]])
        terms = self.terms._replace(weights=weights).plus(own)
        return terms, self.run_in.gaps(terms, self.phase), np.append(multiples, 1)

    def _find(self, terms: GapTerms, gaps: Gaps, results: Bools, work: Work) -> Downfall | None:
        """A bonus for winning every match is no sum, so each set of teams to earn it is tried."""
        run_in, bonus = self.run_in, self.run_in.standings.sweep_bonus
        hopefuls = run_in.unbeaten if bonus and not self.phase else []
        for allowed, swept in run_in.by_sweeps(
            results[: run_in.matches, run_in.result_of], hopefuls
        ):
            so_far = gaps.so_far.copy()
            for own in (terms.team == team for team in swept):
                np.add.at(so_far, terms.gap[own], bonus * terms.weights[own, POINTS])
            if found := self._search(terms, gaps._replace(so_far=so_far), allowed, work):
                return found._replace(fixed=found.fixed | run_in.matches_of(hopefuls, 0))
        return None

    def _search(self, terms: GapTerms, gaps: Gaps, allowed: Bools, work: Work) -> Downfall | None:
        nothing = np.zeros(len(allowed), bool)

        def signs(of_rivals: Bools) -> Bools:
            each = np.tile(ONE_SIGN[search.ZERO], (len(gaps.so_far), 1))
            each[: len(self.rivals)] = of_rivals
            return each

        def one(of: Gaps, of_rivals: Bools, is_sure: bool = True) -> Downfall | None:
            for found in solutions(of, self.goal, signs(of_rivals), allowed, nothing, work):
                return Downfall(of, found[0], nothing, is_sure)
            return None

        if clear := one(gaps, _CLEARLY):
            return clear
        level = one(gaps._replace(so_far=gaps.so_far + self._slack), _AT_LEAST_LEVEL, self.is_exact)
        if not (level and self.is_exact) or self.level_rivals.is_wide_open(
            self.tie_break, self.team
        ):
            return level
        if finer := self._with_margins(gaps) or self._with_opponents(terms, gaps):
            work.spend(RANKING_STEPS)
            if (clear := one(finer, _CLEARLY)) or not one(finer, _AT_LEAST_LEVEL):
                return clear
        seasons = Seasons(
            terms, gaps, [(signs(EACH_WAY), allowed)], Known(nothing, nothing, self.level_on)
        )
        return next(self.judge.failures(seasons, work), None)

    @cached_property
    def _slack(self) -> int:
        """The most that matches whose sides are not known could add to a gap."""
        swings = 2 * self.run_in.invented * np.ptp(self.run_in.gains, axis=(1, 2))
        swings[POINTS] += self.line.slack
        return int((np.abs(self.terms.weights) @ swings).max(initial=0))

    def _with_margins(self, gaps: Gaps) -> Gaps | None:
        """Finer gaps, if the first tie-break is a difference, which one wide win can turn."""
        if self.tie_break != DIFFERENCE:
            return None
        run_in, count = self.run_in, len(self.rivals)
        home, away = run_in.sides.repeat(np.diff(gaps.starts), axis=1)[..., np.newaxis]
        winner = np.choose(run_in.result_of, [home, -1, away])  # [entry, ending]
        loser = np.choose(run_in.result_of, [away, -1, home])
        rival = self.rivals.take(gaps.gap, mode="clip")[:, np.newaxis]
        rising, falling = (rival, self.team) if self.above else (self.team, rival)
        turns = ((winner == rising) | (loser == falling)) & (gaps.gap < count)[:, np.newaxis]
        span = int(np.bincount(gaps.gap).max(initial=0)) + 1
        return gaps._replace(so_far=gaps.so_far * span, gains=gaps.gains * span + turns)

    def _with_opponents(self, terms: GapTerms, gaps: Gaps) -> Gaps | None:
        """Finer gaps, if the first tie-break is a sum such as strength of schedule."""
        step, own = self.tie_break, np.full(len(self.rivals), self.team)
        if not (step and self.level_rivals.is_sum(step) and step.scope == Scope.OPPONENTS):
            return None
        one, other = (self.rivals, own) if self.above else (own, self.rivals)
        finer = self.level_rivals.comparisons(step, one, other, np.zeros(0, int))
        heaviest = int(np.bincount(finer.gap, np.abs(finer.weights[:, step.row])).max())
        span = heaviest * self._most(step.row) + 1
        if step.tied or span * int(np.abs(terms.weights).max()) * self._most(POINTS) > _WIDEST_GAP:
            return None
        coarse = terms._replace(weights=terms.weights * span)
        both = self.run_in.gaps(GapTerms(*map(np.concatenate, zip(coarse, finer, strict=True))), 0)
        shift = gaps.so_far - self.run_in.gaps(terms, 0).so_far
        return both._replace(so_far=both.so_far + span * shift)
