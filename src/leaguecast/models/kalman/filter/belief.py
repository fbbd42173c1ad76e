"""What the filter believes on one day, and how that passes through matches and off-seasons."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from leaguecast.matches.matches import Matches
from leaguecast.models.kalman.filter.covariance import Covariance, precision
from leaguecast.models.kalman.filter.dynamics import PARTS, YEAR, Dynamics, Laws
from leaguecast.models.kalman.filter.filter import TRACED, Forecasts, Observed, State, Terms, learn
from leaguecast.numeric.arrays import Bools, Floats, Ints

_NOTHING_SEEN = {"value": np.nan, "offset": 0, "noise": 1, "curve": 0, "limit": np.inf, "forget": 0}
_MOST_RESTORED = 1.2  # what a division's average may be multiplied by, to undo a year's fading


class Rows(NamedTuple):
    """Matches in date order, as one block of the filter sees them."""

    home: Ints
    away: Ints
    effects: Floats  # [match, effect]: each effect's coefficient
    seen: Observed

    @classmethod
    def of(
        cls,
        matches: Matches,
        dynamics: Dynamics,
        features: dict[str, Floats],
        **seen: Floats | float,
    ) -> "Rows":
        """The keywords are fields of `Observed`. With none, the matches are only forecast."""
        zeros = np.zeros(len(matches))
        columns = {name: zeros + column for name, column in (_NOTHING_SEEN | seen).items()}
        observed = Observed(matches.day, **columns)
        return cls(matches.home, matches.away, dynamics.coefficients(features), observed)

    def part(self, rows: slice | Ints) -> "Rows":
        seen = Observed._make(column[rows] for column in self.seen)
        return Rows(self.home[rows], self.away[rows], self.effects[rows], seen)

    def count_alike(self, other: "Rows") -> int:
        """How many of the first rows are exactly the same in another set."""
        count = min(len(self.home), len(other.home))
        for own, theirs in zip((*self[:-1], *self.seen), (*other[:-1], *other.seen), strict=True):
            bits = f"i{own.itemsize}"  # so that NaN equals NaN
            differs = own[:count].view(bits) != theirs[:count].view(bits)
            count = int(differs.nonzero()[0][0]) if differs.any() else count
        return count


class Stint(NamedTuple):
    """A season's run of rows, with arrays that have an entry for every team.

    Divisions are numbers, and the chosen competition's is 0.
    """

    season: int
    rows: slice
    teams: Bools  # who takes part
    compared: Bools  # who makes up the average side
    played: Bools  # who has a result in those rows
    first_division: Ints  # that of its first match
    main_division: Ints  # and that of most of its matches

    def equals(self, other: "Stint") -> bool:
        arrays = zip(self[2:], other[2:], strict=True)
        return self[:2] == other[:2] and all(a.tobytes() == b.tobytes() for a, b in arrays)


@dataclass(frozen=True)
class Belief:
    """The joint distribution of every state on one day."""

    dynamics: Dynamics
    teams: Ints
    mean: Floats
    cov: Floats
    day: int
    season: int
    settled: Bools  # of `teams`, those that have a result, or had one last season
    division: Ints  # of `teams`
    left_with: Floats  # for every team, its class when it last left; NaN if it never has
    founding: bool  # whether a club that joins now is there from the start

    @classmethod
    def prior(cls, dynamics: Dynamics, team_count: int, day: int, season: int) -> "Belief":
        """Before any team has joined."""
        means = [effect.mean for effect in dynamics.effects]
        means += [term.mean for term in dynamics.entry]
        return cls(
            dynamics,
            teams=np.zeros(0, np.int32),
            mean=np.array(means, float),
            cov=np.diag(dynamics.laws(0).variance),
            day=day,
            season=season,
            settled=np.zeros(0, bool),
            division=np.zeros(0, np.int32),
            left_with=np.full(team_count, np.nan),
            founding=True,
        )

    def classes(self, teams: Ints | Bools) -> Ints:
        """Where each team's class is in the state. Its form follows."""
        place = np.zeros(len(self.left_with), np.int64)
        place[self.teams] = self.dynamics.league_states + PARTS * np.arange(len(self.teams))
        return place[teams]

    @property
    def laws(self) -> Laws:
        return self.dynamics.laws(len(self.teams))

    def on(self, day: int) -> "Belief":
        """On a later day of the same season."""
        laws, day = self.laws, max(day, self.day)
        keep = np.exp(laws.rate * (self.day - day))
        cov = self.cov * np.outer(keep, keep) + np.diag(laws.variance * (1 - keep**2))
        return replace(self, mean=self.mean * keep, cov=cov, day=day)

    def terms(self, rows: Rows) -> Terms:
        """The states that each match observes: its teams' parts, and then the effects."""
        matches, effects = rows.effects.shape
        state = np.empty((matches, 2 * PARTS + effects), np.int64)
        coefficient = np.empty(state.shape)
        state[:, :PARTS] = self.classes(rows.home)[:, None] + np.arange(PARTS)
        coefficient[:, :PARTS] = 1
        state[:, PARTS : 2 * PARTS] = self.classes(rows.away)[:, None] + np.arange(PARTS)
        coefficient[:, PARTS : 2 * PARTS] = self.dynamics.away_sign
        state[:, 2 * PARTS :] = np.arange(effects)
        coefficient[:, 2 * PARTS :] = rows.effects
        return Terms(state, coefficient)

    def after(
        self, rows: Rows, compared: Bools | None = None, traced: bool = False
    ) -> tuple["Belief", Forecasts, Floats]:
        """Having learnt from rows of this season; what was found on the way; and any trace.

        Ratings are found only if some teams are `compared`, and are against their average.
        """
        laws, cov, size = self.laws, Covariance.copy_of(self.cov), len(self.mean)
        average = np.zeros((0 if compared is None else PARTS, size))
        if compared is not None:
            parts = np.arange(PARTS)[:, None]
            average[parts, self.classes(compared) + parts] = 1 / compared.sum()
        state = State(self.mean.copy(), cov, laws, average, average @ cov.matrix)
        trace = np.zeros((TRACED * len(rows.home) if traced else 0, size), cov.matrix.dtype)
        forecasts = Forecasts.blank(len(rows.home))
        learn(state, self.day, self.terms(rows), rows.seen, self.dynamics.tail, forecasts, trace)
        last_day = int(rows.seen.day.max(initial=self.day))
        return replace(self, mean=state.mean, cov=cov.matrix, day=last_day), forecasts, trace

    def closed(self, stint: Stint) -> "Belief":
        """With a note of who played in a stint, and where."""
        if not stint.played.any():
            return self
        played = stint.played[self.teams]
        division = np.where(played, stint.main_division[self.teams], self.division)
        return replace(self, settled=played, division=division)

    def opened(self, season: int, teams: Ints | Bools, divisions: Ints) -> tuple["Belief", "Move"]:
        """In a season, with these teams in the state; and the linear map from the old state.

        A club that has missed a whole season leaves the state, and only its class is remembered.
        `divisions` gives, for every team, the one that it would be joining.
        """
        off_seasons = max(season - self.season, 0)
        staying, left_with = np.ones(len(self.teams), bool), self.left_with
        if off_seasons:
            staying, left_with = self.settled, left_with.copy()
            left_with[self.teams[staying]] = self.mean[self.classes(self.teams[staying])]
        joins = np.zeros(len(left_with), bool)
        joins[teams] = True
        joins[self.teams[staying]] = False
        joining = np.flatnonzero(joins)
        founding = self.founding and not (off_seasons and staying.any())

        turn = _Turn(self, staying, len(joining), off_seasons)
        turn.admit(divisions[joining], left_with[joining], founding)
        opened = replace(
            self,
            teams=np.concatenate([self.teams[staying], joining]),
            mean=turn.move.of(self.mean),
            cov=turn.covariance(self.cov),
            season=self.season + off_seasons,
            settled=np.concatenate([self.settled[staying], np.zeros(len(joining), bool)]),
            division=np.concatenate([self.division[staying], divisions[joining]]),
            left_with=left_with,
            founding=founding,
        )
        return opened, turn.move


class Move(NamedTuple):
    """A linear map from one state to the next, which costs little however many teams there are.

    Each new state is a share of one old state, plus a mix of a few sums of the old states.
    """

    source: Ints
    keep: Floats
    sums: Floats  # [sum, old state]
    mix: Floats  # [new state, sum]

    def of(self, old: Floats) -> Floats:
        """Applied to a vector, or to each row of a matrix."""
        new = old.take(self.source, axis=-1)
        new *= self.keep
        new += old @ self.sums.T @ self.mix.T
        return new

    def transposed(self) -> "Move":
        kept = np.flatnonzero(self.keep)
        source, keep = np.zeros(self.sums.shape[1], int), np.zeros_like(self.sums[0])
        source[self.source[kept]], keep[self.source[kept]] = kept, self.keep[kept]
        return Move(source, keep, self.mix.T, self.sums.T)


class _Turn:
    """A change of season: the new state is the `move` of the old, plus fresh chance.

    Where there are several divisions, a club's class fades towards its own division's average, so
    that the gaps between divisions last.
    """

    def __init__(self, old: Belief, staying: Bools, joining: int, off_seasons: int) -> None:
        self.dynamics = dynamics = old.dynamics
        league = np.ones(dynamics.league_states, bool)
        kept = np.concatenate([league, staying.repeat(PARTS)]).nonzero()[0]
        laws = dynamics.laws(int(staying.sum()) + joining)
        size, kind = len(laws.variance), precision(len(laws.variance))
        source, keep = np.zeros(size, np.int64), np.zeros(size, kind)
        source[: len(kept)] = kept
        keep[: len(kept)] = laws.carry_over[: len(kept)] ** off_seasons
        self.fresh_variance = laws.variance * (1 - keep**2)
        self.joiners = np.arange(len(kept), len(keep), PARTS)  # where their classes are
        self.founders: list[Ints] = []  # the classes of each new competition's clubs

        # The move's sums are the entry terms and then, if there are several, divisions' averages.
        self.divisions = set(old.division[staying].tolist())
        averaged = sorted(self.divisions) if len(self.divisions) > 1 else []
        terms = len(dynamics.entry)
        self.average_of = {division: terms + at for at, division in enumerate(averaged)}
        sums = np.eye(terms + len(averaged), len(old.mean), len(dynamics.effects), kind)
        self.move = Move(source, keep, sums, np.zeros((size, len(sums)), kind))
        # The coming year's days will fade the averages too, so that is made up in advance.
        fading = 2 ** (YEAR / dynamics.team_class.half_life)
        self.restored = min(fading, _MOST_RESTORED) if off_seasons else 1
        classes = np.arange(dynamics.league_states, len(kept), PARTS)
        for division, average in self.average_of.items():
            members = classes[old.division[staying] == division]
            sums[average] = 0
            sums[average, kept[members]] = 1 / len(members)
            self.move.mix[members, average] = self.restored - keep[members]

    def admit(self, divisions: Ints, old_class: Floats, founding: bool) -> None:
        """Give the joining clubs their class, from the `EntryTerms`."""
        for division in set(divisions.tolist()):
            these = divisions == division
            classes = self.joiners[these]
            if not founding and division in self.divisions:
                new = np.isnan(old_class[these])
                terms = np.column_stack([new, ~new, np.nan_to_num(old_class[these])])
                self.move.mix[classes, : terms.shape[1]] = terms
                self.fresh_variance[classes] = self.dynamics.entrant_sd**2
                if division in self.average_of:
                    self.move.mix[classes, self.average_of[division]] = self.restored
            elif division:  # they found another competition, whose standard is not yet known
                self.founders.append(classes)

    def covariance(self, old: Floats) -> Floats:
        """The new state's, from the old one's."""
        cov = self.move.of(self.move.of(old.astype(self.move.keep.dtype, copy=False)).T)
        cov.flat[:: len(cov) + 1] += self.fresh_variance
        for classes in self.founders:
            cov[np.ix_(classes, classes)] += self.dynamics.division_sd**2
        return cov
