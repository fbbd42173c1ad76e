"""Whether a team can still finish above or below a line, whatever the remaining results.

Only results are searched, not scores, so teams level on the criteria that results fix are taken
to be able to finish either way round. An answer of "no" is therefore a proof.
"""

import time
from functools import cache

import numpy as np

from leaguecast.arrays import Bools, Floats, Ints
from leaguecast.competition import ranking
from leaguecast.competition.ranking import ALL, PLAYED, POINTS, WINS
from leaguecast.competition.standings import Standings

_SOLVE_SECONDS = 2.0


class Reach:
    """`allowed[match]` says whether a home win, a draw and an away win may each still happen."""

    def __init__(self, standings: Standings, allowed: Bools, seconds: float) -> None:
        ledger, teams = standings.ledger, len(standings.group)
        self.standings, self.allowed, self.seconds = standings, allowed, seconds
        self.home, self.away = ledger.home, ledger.away
        # One number a team, in the order of the leading criteria that results alone fix.
        self.base, gain, fixed = np.zeros(teams), np.zeros(3), 0
        for statistic, scope, per_game in ledger.criteria:
            uneven = per_game and np.ptp(ledger.totals[PLAYED])
            if scope != ALL or statistic not in (POINTS, WINS) or uneven or fixed == 2:
                break
            awards = ledger.awards if statistic == POINTS else np.array([1, 0, 0])
            room = np.ptp(ledger.totals[statistic]) + np.abs(awards).max() * 2 * self._most() + 1
            self.base = self.base * room + ledger.totals[statistic]
            gain, fixed = gain * room + awards, fixed + 1
        self.gain = gain
        # Between two teams that have finished, the scores have had their say too.
        idle = np.bincount(np.concatenate([self.home, self.away]), minlength=teams) == 0
        keys = np.empty((teams, 1), np.int32)
        ranking.pack(ledger, ledger.totals[:4, :, None].copy(), standings.tables[0], keys)
        self.wins_tie = (keys > keys.T) & idle & idle[:, None]
        self.can_pass = cache(self._can_pass)

    def _most(self) -> int:
        return int(np.bincount(np.concatenate([self.home, self.away, [0]])).max())

    def _can_pass(self, team: int, table: int, count: int, upwards: bool) -> bool:
        """Whether the team can finish above (or below) `count` others of its table."""
        group = self.standings.tables[table]
        rivals = group == group[team]
        rivals[team] = False
        if table == len(self.standings.tables) - 1:
            for forced, _ in self.standings.forced:
                rivals[forced] = False
        if count <= 0 or count > rivals.sum():
            return count <= 0
        # Turned so that the team always wants its rivals to finish at or under `limit`.
        sign = 1 if upwards else -1
        gains = sign * np.stack([self.gain, self.gain[::-1]])  # [side, result]
        allowed = self.allowed.copy()
        total = sign * self.base[team]
        for side, teams in enumerate((self.home, self.away)):
            own = np.flatnonzero(teams == team)
            best = np.where(allowed[own], gains[side] - gains[1 - side], -np.inf).argmax(axis=1)
            allowed[own] = np.eye(3, dtype=bool)[best]
            total += gains[side][best].sum()
        loses_tie = self.wins_tie[:, team] if upwards else self.wins_tie[team]
        limit = total - loses_tie - sign * self.base
        least, most = (self._sum(allowed, gains, pick, fill) for pick, fill in _EXTREMES)
        hopeful = rivals & (least <= limit)
        if hopeful.sum() < count:
            return False
        if self._greedy(allowed, gains, limit - least, hopeful, most - least, count):
            return True
        return self._solve(allowed, gains, limit, most, hopeful, count)

    def _sum(self, allowed: Bools, gains: Floats, pick: np.ufunc, fill: float) -> Floats:
        total = np.zeros(len(self.base))
        for side, teams in enumerate((self.home, self.away)):
            np.add.at(total, teams, pick.reduce(np.where(allowed, gains[side], fill), axis=1))
        return total

    def _greedy(
        self, allowed: Bools, gains: Floats, room: Floats, hopeful: Bools, swing: Floats, count: int
    ) -> bool:
        """Look for results that keep the `count` likeliest rivals within their room."""
        likeliest = np.argsort(np.where(hopeful, swing / 2 - room, np.inf), kind="stable")[:count]
        left = np.full(len(room), np.inf)
        left[likeliest] = room[likeliest]
        costs = np.where(allowed[:, None], gains, np.inf)
        costs -= costs.min(axis=2, keepdims=True)
        spare = left.tolist()
        for home, away, (to_home, to_away) in zip(
            self.home, self.away, costs.tolist(), strict=True
        ):
            options = [
                (spare[home] - cost, spare[away] - other)
                for cost, other in zip(to_home, to_away, strict=True)
                if cost < np.inf
            ]
            spare[home], spare[away] = max(options, key=min)
        return bool(min(spare) >= 0)

    def _solve(
        self, allowed: Bools, gains: Floats, limit: Floats, most: Floats, hopeful: Bools, count: int
    ) -> bool:
        """An integer program: a result for each match, and a flag for each rival that is passed."""
        from scipy.optimize import Bounds, LinearConstraint, milp
        from scipy.sparse import coo_array, diags_array, eye_array, hstack, kron

        if self.seconds <= 0:
            return True
        matches, teams = len(allowed), len(limit)
        columns: Ints = np.tile(np.arange(3 * matches), 2)
        rows = np.concatenate([self.home, self.away]).repeat(3)
        values = np.concatenate([np.tile(side, matches) for side in gains])
        earned = coo_array((values, (rows, columns)), shape=(teams, 3 * matches))
        excess = (most - limit).clip(0)
        one_result = hstack(
            [kron(eye_array(matches), np.ones((1, 3))), coo_array((matches, teams))]
        )
        constraints = [
            LinearConstraint(one_result, 1, 1),
            LinearConstraint(hstack([earned, diags_array(excess)]), -np.inf, limit + excess),
            LinearConstraint(
                np.concatenate([np.zeros(3 * matches), np.ones(teams)]), count, np.inf
            ),
        ]
        upper = np.concatenate([allowed.ravel(), hopeful]).astype(float)
        started = time.monotonic()
        result = milp(
            np.zeros(len(upper)),
            integrality=np.ones(len(upper), int),
            bounds=Bounds(0, upper),
            constraints=constraints,
            options={"time_limit": min(_SOLVE_SECONDS, self.seconds)},
        )
        self.seconds -= time.monotonic() - started
        return bool(result.status != 2)  # only "infeasible" is a proof


_EXTREMES = ((np.minimum, np.inf), (np.maximum, -np.inf))
