"""Adding up a table in every run of a block: points, wins, scores and bonuses."""

import math
from typing import Any, NamedTuple

import numpy as np

from leaguecast.competition.record.results import DREW, LOST, WON, TableResults
from leaguecast.leagues.criteria import Statistic
from leaguecast.leagues.points import OVERTIME, REGULATION, SHOOTOUT, TablePoints
from leaguecast.numeric.arrays import Bools, Ints
from leaguecast.numeric.jit import inline, kernel
from leaguecast.numeric.simd import aligned, i16, i32

HALVES = 2  # points are counted in halves
UNPLAYED = -1  # the score of a later phase's match, in a run that keeps its sides apart

# The rows of `totals[row, team, run]`. Most leagues need only those up to GAMES.
POINTS, WINS = Statistic.POINTS.value, Statistic.WINS.value
FOR, AGAINST, GAMES = Statistic.FOR.value, Statistic.AGAINST.value, Statistic.GAMES.value
REGULATION_WINS = Statistic.REGULATION_WINS.value
WINS_WITHOUT_SHOOTOUTS = Statistic.WINS_WITHOUT_SHOOTOUTS.value
TRIES, TRY_DIFFERENCE = Statistic.TRIES.value, Statistic.TRY_DIFFERENCE.value
BASIC_ROWS, MATCH_ROWS, ALL_ROWS = GAMES + 1, TRY_DIFFERENCE + 1, Statistic.RULING.value + 1

_WON, _LOST, _SCORED, _CONCEDED = range(4)  # the rows of one team's running sums


class Awards(NamedTuple):
    """`rules.points` in halves. Those for overtime are on top of a plain win's or loss's."""

    win: Any
    draw: Any
    loss: Any
    forfeit: Any
    overtime_win: Any
    overtime_loss: Any
    shootout_win: Any
    shootout_loss: Any
    losing_bonus: Any
    winning_bonus: Any
    try_bonus: Any
    losing_margin: Any
    winning_margin: Any
    tries: Any
    try_lead: Any

    @classmethod
    def of(cls, points: TablePoints) -> "Awards":
        def given(*choices: float | None) -> float:
            return next(choice for choice in choices if choice is not None)

        worth = (
            *(points.win, points.draw, points.loss, given(points.forfeit, points.loss)),
            given(points.overtime_win, points.win) - points.win,
            given(points.overtime_loss, points.loss) - points.loss,
            given(points.shootout_win, points.overtime_win, points.win) - points.win,
            given(points.shootout_loss, points.overtime_loss, points.loss) - points.loss,
            *(points.losing_bonus, points.winning_bonus, points.try_bonus),
        )
        tries = (0, points.try_lead) if points.try_lead else (points.tries, -1000)
        thresholds = (points.losing_margin, points.winning_margin, *tries)
        return cls(*(i32(value * HALVES) for value in worth), *map(i32, thresholds))

    def depend_on_overtime(self) -> bool:
        return any((self.overtime_win, self.overtime_loss, self.shootout_win, self.shootout_loss))

    def have_bonuses(self) -> bool:
        return any((self.losing_bonus, self.winning_bonus, self.try_bonus))

    def extremes(self) -> tuple[int, int]:
        """What the points for any one match lie between."""
        late = [self.overtime_win, self.overtime_loss, self.shootout_win, self.shootout_loss]
        extras = np.append(late, [self.losing_bonus, self.winning_bonus, self.try_bonus])
        return self.loss + extras[extras < 0].sum(), self.win + extras[extras > 0].sum()


class Scorelines(NamedTuple):
    """Simulated matches, `[match, run]`. What the rules do not need has no rows."""

    home: Ints  # int16
    away: Ints
    kinds: Ints  # int8: REGULATION, OVERTIME or SHOOTOUT
    home_tries: Ints  # int8
    away_tries: Ints


class ToPlay(NamedTuple):
    """The matches that a block simulates, in order of phase.

    A phase whose groups are not settled has a match for every pair that it could bring together.
    """

    sides: Ints  # [home or away, match]
    phase: Ints

    @classmethod
    def nothing(cls) -> "ToPlay":
        return cls(np.zeros((2, 0), np.int32), np.zeros(0, np.int32))


class Ledger(NamedTuple):
    """Some results so far, and an index of the simulated matches that are added to them."""

    so_far: Ints  # [row, team]; GAMES counts the simulated matches too
    pairs: Ints  # [team, opponent, at home or away, row], of the results so far
    sides: Ints  # [home or away, match], of every simulated match
    team_matches: Ints  # those that count, listed by team and then by opponent
    team_starts: Ints  # [team]: where its matches start in that list
    pair_entries: Ints  # [team, opponent, first or end]: where theirs are
    meetings: Ints  # [team, opponent]: how often they meet in all
    awards: Awards


class Books(NamedTuple):
    """All of a season's matches, from which ledgers are drawn up."""

    results: TableResults
    to_play: ToPlay
    teams: int
    awards: Awards

    def ledger(self, first: int, last: int, among: Bools | None = None) -> Ledger:
        """Of the phases from `first` to `last`. `among[match]` may leave some of those out.

        It lists the results and then the matches to play, as `sides` does.
        """
        teams, phase = self.teams, np.append(self.results.phase, self.to_play.phase)
        kept = (first <= phase) & (phase <= last) & (True if among is None else among)
        played, unplayed = np.split(kept, [len(self.results.phase)])
        pairs = _pair_totals(self.results.take(played), teams, self.awards)
        so_far = np.zeros((ALL_ROWS, teams), np.int32)
        so_far[:MATCH_ROWS] = pairs.sum(axis=(1, 2)).T
        counted = np.flatnonzero(unplayed)
        home, away = self.to_play.sides[:, counted]
        pair = np.append(home * teams + away, away * teams + home)
        to_meet = np.bincount(pair, minlength=teams**2).reshape(teams, teams)
        so_far[GAMES] += to_meet.sum(axis=1)
        ends = to_meet.cumsum().reshape(teams, teams)
        return Ledger(
            so_far,
            pairs,
            self.to_play.sides,
            team_matches=np.tile(counted, 2)[np.argsort(pair, kind="stable")].astype(np.int32),
            team_starts=np.append(0, ends[:, -1]).astype(np.int32),
            pair_entries=np.stack([ends - to_meet, ends], axis=2).astype(np.int32),
            meetings=pairs[..., GAMES].sum(axis=2) + to_meet,
            awards=self.awards,
        )

    @property
    def sides(self) -> Ints:
        """`[home or away, match]`: of the results, and then of the matches to play."""
        return np.hstack([self.results.teams.T, self.to_play.sides])


def add_up(ledger: Ledger, scores: Scorelines, rows: int) -> Ints:
    """`totals[row, team, run]`, with this many rows."""
    shape = (rows, ledger.so_far.shape[1], scores.home.shape[1])
    totals: Ints = aligned(shape, np.int32)
    totals[GAMES:] = ledger.so_far[GAMES:rows, :, np.newaxis]
    # Sums in 16 bits go twice as fast as in 32, and nearly every league's fit.
    sums = aligned((4, shape[2]), np.uint16)
    most_threes = math.ceil(np.diff(ledger.team_starts).max() / 3)
    if most_threes * max(_add_results(ledger, scores, sums, totals), 3) > np.iinfo(np.uint16).max:
        _add_results(ledger, scores, sums.astype(np.uint32), totals)
    if len(scores.kinds):
        fits = 3 * most_threes * (int(np.ptp(ledger.awards.extremes())) + 1) < 2**15
        _add_overtime(ledger, scores, sums.view(np.int16) if fits else sums.astype(int), totals)
    if len(scores.home_tries):
        _add_bonuses(ledger, scores, totals)
    return totals


def result_points(results: TableResults, awards: Awards) -> tuple[Ints, Ints]:
    """`[match, side]`: the points for each result, and the bonus points on top."""
    result = results.result
    points = np.select([result == WON, result == DREW], [awards.win, awards.draw], awards.loss)
    points[results.awarded[:, np.newaxis] & (result == LOST)] = awards.forfeit
    lead = results.scores - results.scores[:, ::-1]
    lead = np.where(lead == 0, result, lead)  # a shoot-out may be left out of the score
    points += overtime_points(awards, lead, 0, results.kind[:, np.newaxis])
    bonuses = bonus_points(awards, lead, 0, results.tries, results.tries[:, ::-1])
    bonuses[results.awarded] = 0
    return points, bonuses


def _pair_totals(results: TableResults, teams: int, awards: Awards) -> Ints:
    won, kind = results.result == WON, results.kind[:, np.newaxis]
    rows = np.zeros((*won.shape, MATCH_ROWS), np.int32)
    rows[..., POINTS] = np.add(*result_points(results, awards))
    rows[..., WINS] = won
    rows[..., FOR] = results.scores
    rows[..., AGAINST] = results.scores[:, ::-1]
    rows[..., GAMES] = 1
    rows[..., REGULATION_WINS] = won & (kind == REGULATION)
    rows[..., WINS_WITHOUT_SHOOTOUTS] = won & (kind != SHOOTOUT)
    rows[..., TRIES] = results.tries
    rows[..., TRY_DIFFERENCE] = results.tries - results.tries[:, ::-1]
    pairs = np.zeros((teams, teams, 2, MATCH_ROWS), np.int32)
    np.add.at(pairs, (results.teams, results.teams[:, ::-1], np.arange(2)), rows)
    return pairs


@inline
def plain_points(awards: Awards, score: Any, their_score: Any) -> Any:
    win, draw, loss = i16(awards.win), i16(awards.draw), i16(awards.loss)
    return win if score > their_score else (loss if score < their_score else draw)


@inline
def overtime_points(awards: Awards, score: Any, their_score: Any, kind: Any) -> Any:
    """What a side gains or loses by the match's having gone past regulation time."""
    won, lost = score > their_score, score < their_score
    after_overtime = won * awards.overtime_win + lost * awards.overtime_loss
    after_shootout = won * awards.shootout_win + lost * awards.shootout_loss
    return (kind == OVERTIME) * after_overtime + (kind == SHOOTOUT) * after_shootout


@inline
def bonus_points(awards: Awards, score: Any, their_score: Any, tries: Any, their_tries: Any) -> Any:
    close_loss = (score < their_score) & (i16(score + awards.losing_margin) >= their_score)
    big_win = score >= i16(their_score + awards.winning_margin)
    enough_tries = (tries >= i16(awards.tries)) & (tries >= i16(their_tries + awards.try_lead))
    losing, winning = close_loss * awards.losing_bonus, big_win * awards.winning_bonus
    return losing + winning + enough_tries * awards.try_bonus


@inline
def fill(values: Ints | Bools, value: Any) -> None:
    for index in range(len(values)):
        values[index] = value


@kernel
def _add_results(ledger: Ledger, scores: Scorelines, sums: Ints, totals: Ints) -> int:
    """Add the matches to the totals, as if all ended in regulation time, with no bonuses.

    A team's matches are first added up in `sums`, whose integers may be too small to hold them.
    Gives a bound on its score in any three.
    """
    highest, blank = 0, np.zeros(sums.shape[1], np.int16)
    for team in range(totals.shape[1]):
        highest |= _sum_results(ledger, scores, team, blank, sums)
        _write_totals(ledger, team, sums, totals)
    return highest


@inline
def _own_scores(ledger: Ledger, scores: Scorelines, team: int, entry: int, blank: Ints) -> Any:
    """A team's scores in one of its matches, and its opponent's. Past its last, both are blank.

    Only another step may call this: a kernel would free the arrays that it gives.
    """
    if entry >= ledger.team_starts[team + 1]:
        return blank, blank
    match = ledger.team_matches[entry]
    home, away = scores.home[match], scores.away[match]
    return (away, home) if ledger.sides[1, match] == team else (home, away)


@inline
def _sum_results(ledger: Ledger, scores: Scorelines, team: int, blank: Ints, sums: Ints) -> Any:
    """Three matches at a time, which saves most of the stores."""
    won, lost, scored, conceded = sums[_WON], sums[_LOST], sums[_SCORED], sums[_CONCEDED]
    for row in range(len(sums)):
        fill(sums[row], 0)
    highest = i16(0)
    for entry in range(ledger.team_starts[team], ledger.team_starts[team + 1], 3):
        first = _own_scores(ledger, scores, team, entry, blank)
        second = _own_scores(ledger, scores, team, entry + 1, blank)
        third = _own_scores(ledger, scores, team, entry + 2, blank)
        for run in range(len(won)):
            ours = first[0][run], second[0][run], third[0][run]
            theirs = first[1][run], second[1][run], third[1][run]
            won[run] += _count_higher(ours, theirs)
            lost[run] += _count_higher(theirs, ours)
            scored[run] += ours[0] + ours[1] + ours[2]
            conceded[run] += theirs[0] + theirs[1] + theirs[2]
            highest = i16(highest | (ours[0] + ours[1] + ours[2]))
    return highest


@inline
def _count_higher(ours: Any, theirs: Any) -> Any:
    return (ours[0] > theirs[0]) + (ours[1] > theirs[1]) + (ours[2] > theirs[2])


@inline
def _write_totals(ledger: Ledger, team: int, sums: Ints, totals: Ints) -> None:
    awards, matches = ledger.awards, ledger.team_starts[team + 1] - ledger.team_starts[team]
    if_all_drawn = i32(ledger.so_far[POINTS, team] + matches * awards.draw)
    win, loss = i32(awards.win - awards.draw), i32(awards.loss - awards.draw)
    points, won, lost = totals[POINTS, team], sums[_WON], sums[_LOST]
    for run in range(len(points)):
        points[run] = if_all_drawn + i32(won[run]) * win + i32(lost[run]) * loss
    for row, own in ((WINS, _WON), (FOR, _SCORED), (AGAINST, _CONCEDED)):
        total, earlier, summed = totals[row, team], ledger.so_far[row, team], sums[own]
        for run in range(len(total)):
            total[run] = earlier + summed[run]


@kernel
def _add_overtime(ledger: Ledger, scores: Scorelines, sums: Ints, totals: Ints) -> None:
    """Add the points for overtime, and the wins that came sooner. `sums` holds one team's."""
    points, in_regulation, before_shootouts = sums[0], sums[1], sums[2]
    for team in range(totals.shape[1]):
        sums.fill(0)
        for match in ledger.team_matches[ledger.team_starts[team] : ledger.team_starts[team + 1]]:
            own, other, kinds = scores.home[match], scores.away[match], scores.kinds[match]
            if ledger.sides[1, match] == team:
                own, other = other, own
            for run in range(len(own)):
                ours, theirs, kind = own[run], other[run], kinds[run]
                points[run] += overtime_points(ledger.awards, ours, theirs, kind)
                in_regulation[run] += (ours > theirs) & (kind == REGULATION)
                before_shootouts[run] += (ours > theirs) & (kind != SHOOTOUT)
        for index, row in enumerate((POINTS, REGULATION_WINS, WINS_WITHOUT_SHOOTOUTS)):
            for run in range(totals.shape[2] if row < len(totals) else 0):
                totals[row, team, run] += sums[index, run]


@kernel
def _add_bonuses(ledger: Ledger, scores: Scorelines, totals: Ints) -> None:
    awards, runs = ledger.awards, totals.shape[2]
    for team in range(totals.shape[1]):
        points = totals[POINTS, team]
        for match in ledger.team_matches[ledger.team_starts[team] : ledger.team_starts[team + 1]]:
            own, other = scores.home[match], scores.away[match]
            ours, theirs = scores.home_tries[match], scores.away_tries[match]
            if ledger.sides[1, match] == team:
                own, other, ours, theirs = other, own, theirs, ours
            for run in range(runs):
                points[run] += bonus_points(awards, own[run], other[run], ours[run], theirs[run])
            if len(totals) > TRIES:
                tries = totals[TRIES, team]
                for run in range(runs):
                    tries[run] += ours[run]
            if len(totals) > TRY_DIFFERENCE:
                difference = totals[TRY_DIFFERENCE, team]
                for run in range(runs):
                    difference[run] += ours[run] - theirs[run]
