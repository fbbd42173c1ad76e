"""One block of the state, filtered through a history under each of several candidate priors.

A league with no fitted parameters may be even or lopsided. So a filter runs for each candidate,
and their forecasts are averaged by how well each has foretold the results so far (Magill 1965).
One that falls far behind is dropped, so a long history costs little more than one filter. A block
whose parameters are known is the same thing with a single candidate.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, pairwise, starmap
from typing import NamedTuple

import numpy as np
import polars as pl

from leaguecast.errors import LeaguecastError
from leaguecast.limits import MAX_ACTIVE_TEAMS
from leaguecast.matches.matches import Matches
from leaguecast.models.features import known_before, known_through, remembered, running, sides_of
from leaguecast.models.kalman.filter.belief import Belief, Rows, Stint
from leaguecast.models.kalman.filter.dynamics import Dynamics
from leaguecast.models.kalman.filter.filter import Forecasts
from leaguecast.models.kalman.filter.smoother import smoothed
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.numeric.jit import kernel

WILD = 25  # the most that one squared error counts for, in variances
_BATCH = 100  # the fewest rows to filter between looks at which candidates are left
# A league with more teams than this can afford one filter only, once it has had so many matches.
_CROWD, _TRIAL_MATCHES = 500, 2000
_HOPELESS_PER_TEAM, _HOPELESS_RANGE = 1 / 6, (8, 30)  # log odds against a candidate


class Candidate(NamedTuple):
    """One prior. Its variances are all multiplied by a scale, which is learnt from the errors."""

    dynamics: Dynamics
    log_chance: float = 0.0  # before any match
    scale: float = 1.0  # before any match
    scale_weight: float = 50.0  # how many matches that guess counts for


class Estimate(NamedTuple):
    mean: Floats
    variance: Floats


@dataclass
class Run:
    """A candidate's way through the history, as far as row `end`."""

    candidate: Candidate
    rows: Rows
    forecasts: Forecasts
    beliefs: list[Belief]  # before any match, and then as each stint that it has reached left it
    end: int = 0

    @property
    def last(self) -> Belief:
        return self.beliefs[-1]

    def learn(self, rows: slice, compared: Bools | None) -> None:
        self.beliefs[-1], forecasts, _ = self.last.after(self.rows.part(rows), compared)
        self._keep(rows, forecasts)

    def follow(self, other: "Run", stints: int, end: int) -> None:
        """Take over another run's first stints, which end at this row."""
        rows = slice(0, min(end, other.end))
        self.beliefs = other.beliefs[: stints + 1]
        self._keep(rows, (whole[rows] for whole in other.forecasts))

    def _keep(self, rows: slice, forecasts: Iterable[Floats]) -> None:
        for whole, part in zip(self.forecasts, forecasts, strict=True):
            whole[rows] = part
        self.end = rows.stop

    @cached_property
    def scale(self) -> Floats:
        """Before each row and after the last, the errors so far over what the filter expected.

        Multiplying every variance by it leaves the estimates as they are, and intervals honest.
        """
        seen = self.rows.seen
        expected = self.forecasts.expected + seen.offset
        errors = seen.value / np.sqrt(1 + seen.curve * expected**2) - expected
        sizes = np.minimum(errors**2 / (self.forecasts.doubt + seen.noise), WILD)
        sizes[self.end :] = np.nan
        every_row = np.arange(len(sizes) + 1)
        return running(sizes, every_row, self.candidate.scale, self.candidate.scale_weight)


class Scorecard(NamedTuple):
    """How well each candidate has foretold the results so far."""

    alive: Bools
    log_chance: Floats  # the prior's, less half the log of each error's variance
    squares: Floats  # the sum of the squared errors over their variances, with the prior's share
    terms: Floats  # how many are in that sum

    @classmethod
    def of(cls, candidates: list[Candidate]) -> "Scorecard":
        log_chance, scale, count = np.array([each[1:] for each in candidates], float).T.copy()
        log_chance += count / 2 * np.log(count * scale)
        return cls(np.ones(len(count), bool), log_chance, count * scale, count)


class FilterBlock:
    """`weights` is `[run, row]`: each run's share before each row, and after the last.

    Args:
        earlier: Other blocks, the latest first. Stints that one with these candidates filtered from
            the very same numbers are taken over, so a refit costs only the seasons that differ.
        rates: Whether to record the ratings after each day.
    """

    def __init__(
        self,
        candidates: list[Candidate],
        rows: Rows,
        matches: Matches,
        stints: list[Stint],
        earlier: Iterable["FilterBlock"],
        rates: bool,
    ) -> None:
        self.candidates, self.rates = candidates, rates
        self.dynamics = candidates[0].dynamics  # all have the same states, in the same places
        self.rows, self.matches, self.stints = rows, matches, stints
        self.runs, opening = [], (int(matches.day[0]), int(matches.season[0]))
        for candidate in candidates:
            prior = Belief.prior(candidate.dynamics, len(matches.teams), *opening)
            self.runs.append(Run(candidate, rows, Forecasts.blank(len(matches)), [prior]))
        chances = np.exp([[candidate.log_chance] for candidate in candidates])
        self.weights = np.tile(chances / chances.sum(), len(matches) + 1)
        self._cards = [Scorecard.of(candidates)]  # at first, and then after each stint
        for other in earlier:
            if other.candidates == candidates and (other.rates or not rates):
                self._follow(other)
                break
        for stint in stints[len(self._cards) - 1 :]:
            self._learn(stint)
        end = stints[-1].rows.stop if stints else 0
        self.weights[:, end:] = self.weights[:, [end]]

    def _follow(self, other: "FilterBlock") -> None:
        """Take over the first stints from another block, for as long as nothing in them differs."""
        alike, shared = self.rows.count_alike(other.rows), 0
        for own, theirs in zip(self.stints, other.stints, strict=False):
            if own.rows.stop > alike or not own.equals(theirs):
                break
            shared += 1
        if shared:
            end = self.stints[shared - 1].rows.stop
            self._cards = other._cards[: shared + 1]
            self.weights[:, : end + 1] = other.weights[:, : end + 1]
            for run, earlier in zip(self.runs, other.runs, strict=True):
                run.follow(earlier, shared, end)

    def _learn(self, stint: Stint) -> None:
        self._cards.append(Scorecard._make(each.copy() for each in self._cards[-1]))
        for run in self.survivors:
            run.beliefs.append(run.last.opened(stint.season, stint.teams, stint.first_division)[0])
        for batch in self._batches(stint):
            for run in self.survivors:
                run.learn(batch, stint.compared if self.rates else None)
            if len(self.runs) > 1:
                errors = np.array([run.forecasts.error[batch] for run in self.runs])
                variances = np.array([run.forecasts.error_variance[batch] for run in self.runs])
                day, hopeless = self.matches.day[batch], _hopeless(stint.teams.sum(), batch.start)
                chances = np.exp(_judge(self._cards[-1], day, errors, variances, hopeless))
                self.weights[:, batch.start + 1 : batch.stop + 1] = chances / chances.sum(axis=0)
        for run in self.survivors:
            run.beliefs[-1] = run.last.closed(stint)

    def _batches(self, stint: Stint) -> Iterator[slice]:
        """The rows in runs of whole days, which are short while there is a candidate to drop."""
        rows, size = stint.rows, max(_BATCH, stint.teams.sum() // 3)
        day, start = self.matches.day, rows.start
        while start < rows.stop:
            stop = rows.stop
            if len(self.survivors) > 1 and start + size < stop:
                stop = min(int(np.searchsorted(day, day[start + size], "right")), stop)
            yield slice(start, stop)
            start = stop

    @property
    def likeliest(self) -> Run:
        return self.runs[int(self.weights[:, -1].argmax())]

    @property
    def survivors(self) -> list[Run]:
        """The runs that have not been dropped."""
        return list(compress(self.runs, self._cards[-1].alive))

    @cached_property
    def expected(self) -> Floats:
        """Each row's forecast from earlier days, without its offset."""
        weights = self.weights[:, known_before(self.matches, self.matches)]
        return np.asarray((weights * [run.forecasts.expected for run in self.runs]).sum(axis=0))

    @cached_property
    def doubt(self) -> Floats:
        """The variance of the teams' part of that forecast."""
        before = known_before(self.matches, self.matches)
        estimates = [
            Estimate(run.forecasts.expected, run.forecasts.doubt * run.scale[before])
            for run in self.runs
        ]
        return mixed(self.weights[:, before], estimates).variance

    @cached_property
    def scale(self) -> Floats:
        """The runs' average scale, before each row and after the last."""
        return np.asarray((self.weights * [run.scale for run in self.runs]).sum(axis=0))

    def belief(self, run: Run, season: int, teams: Ints) -> Belief:
        """What a run knows of these teams, after any off-season between its last row and them."""
        _check_size(len(teams), self.matches.seasons[season])
        return run.last.opened(season, teams, _first_divisions(self.matches)[season])[0]

    def ahead(self, rows: Rows, seasons: Ints) -> Estimate:
        """The forecast of unplayed rows, which may be in any order and of several seasons."""
        order = np.argsort(rows.seen.day, kind="stable")
        estimates = []
        for run in self.survivors:
            mean, variance = np.zeros((2, len(order)))
            for season in np.unique(seasons).tolist():
                chosen = order[seasons[order] == season]
                part = rows.part(chosen)
                belief = self.belief(run, season, np.union1d(part.home, part.away))
                forecasts = belief.after(part)[1]
                mean[chosen], variance[chosen] = forecasts.expected, forecasts.doubt
            estimates.append(Estimate(mean, variance * run.scale[-1]))
        return self.average(estimates)

    def average(self, estimates: list[Estimate]) -> Estimate:
        """One estimate, from one by each of `survivors`."""
        return mixed(self.weights[self._cards[-1].alive, -1], estimates)

    def ratings(self, hindsight: bool) -> Estimate:
        """`[side, row]`: the ratings after each row's day, as they stood or given every result."""
        through, estimates = known_through(self.matches), []
        for run in self.survivors if hindsight else self.runs:
            ratings = run.forecasts.ratings
            if hindsight:
                ratings = smoothed(run.beliefs, self.rows, self.stints)
            mean, variance = ratings.T
            estimates.append(Estimate(mean, variance * run.scale[through]))
        return self.average(estimates) if hindsight else mixed(self.weights[:, through], estimates)


def mixed(weights: Floats, estimates: list[Estimate]) -> Estimate:
    """The mean and variance of a mixture."""
    if len(estimates) == 1:
        return estimates[0]
    pairs = list(zip(weights, estimates, strict=True))
    mean = np.sum([weight * each.mean for weight, each in pairs], axis=0)
    spreads = [weight * (each.variance + (each.mean - mean) ** 2) for weight, each in pairs]
    return Estimate(mean, np.sum(spreads, axis=0))


def _hopeless(teams: int, matches_seen: int) -> float:
    """The log odds against a candidate at which it is dropped.

    A large league's first matches can mislead by more, since like often meets like in them.
    """
    if teams > _CROWD and matches_seen >= _TRIAL_MATCHES:
        return 1e-9
    return float(np.clip(teams * _HOPELESS_PER_TEAM, *_HOPELESS_RANGE))


@kernel
def _judge(
    card: Scorecard, day: Ints, errors: Floats, variances: Floats, hopeless: float
) -> Floats:
    """Add some rows to the card, and give each run's log odds beside the best after each.

    They hold whatever the scale of the errors. A hopeless run is dropped at the end of a day.
    """
    logs = np.zeros(errors.shape)
    for row in range(len(day)):
        best = -np.inf
        for run in range(len(logs)):
            error, variance = errors[run, row], variances[run, row]
            if card.alive[run] and not np.isnan(error):
                usual = card.squares[run] / card.terms[run]
                card.log_chance[run] -= np.log(variance) / 2
                card.squares[run] += min(error**2 / variance, WILD * usual)
                card.terms[run] += 1
            misfit = card.terms[run] / 2 * np.log(card.squares[run])
            logs[run, row] = card.log_chance[run] - misfit if card.alive[run] else -np.inf
            best = max(best, logs[run, row])
        ends_day = row == len(day) - 1 or day[row + 1] != day[row]
        for run in range(len(logs)):
            card.alive[run] &= not ends_day or logs[run, row] > best - hopeless
            logs[run, row] = logs[run, row] - best if card.alive[run] else -np.inf
    return logs


@remembered
def stints_of(matches: Matches, end: int) -> list[Stint]:
    """The first `end` rows by season. A match held over joins the season that has overtaken it."""
    last_of_day = known_through(matches)[:end].clip(max=end) - 1
    season = np.maximum.accumulate(matches.season[:end])[last_of_day]
    is_first = np.diff(season, prepend=-1) > 0
    seasons, number = season[is_first], is_first.cumsum() - 1
    sides, has_result = sides_of(matches)[:, :end], matches.played[:end]
    teams = matches.active[seasons]  # this and what follows are [stint, team]
    played = np.zeros_like(teams)
    teams[number, sides] = played[number[has_result], sides[:, has_result]] = True
    compared, main_division = teams, np.zeros(teams.shape, np.int64)
    if not matches.in_competition.all():
        own = teams & matches.take(matches.in_competition).active[seasons]
        compared = np.where(own.any(axis=1, keepdims=True), own, teams)
        _fill_main_divisions(main_division, number, sides, _divisions(matches)[:end])
    for index, count in zip(seasons, teams.sum(axis=1).tolist(), strict=True):
        _check_size(count, matches.seasons[index])
    rows = starmap(slice, pairwise([*np.flatnonzero(is_first).tolist(), end]))
    tables = teams, compared, played, _first_divisions(matches)[seasons], main_division
    return list(map(Stint, seasons.tolist(), rows, *tables))


def _fill_main_divisions(found: Ints, stint: Ints, sides: Ints, division: Ints) -> None:
    rows = pl.DataFrame({"stint": stint, "division": division})
    listed = pl.concat(rows.with_columns(team=side) for side in sides)
    usual = listed.group_by("stint", "team").agg(pl.col("division").mode().min())
    found[usual["stint"].to_numpy(), usual["team"].to_numpy()] = usual["division"].to_numpy()


@remembered
def _first_divisions(matches: Matches) -> Ints:
    """`[season, team]`: the division of its first match; 0 if it has none."""
    found = np.zeros(matches.active.shape, np.int64)
    if not matches.in_competition.all():
        places = (matches.season * np.intp(len(matches.teams)) + sides_of(matches)).T
        listed, first = np.unique(places, return_index=True)
        found.flat[listed] = _divisions(matches)[first // 2]
    return found


@remembered
def _divisions(matches: Matches) -> Ints:
    """A number for each row's competition. The chosen one's is 0."""
    names = matches.frame["competition"]
    in_order = pl.Enum(names.drop_nulls().unique(maintain_order=True))
    numbers = names.cast(in_order).to_physical().cast(pl.Int64).fill_null(0).to_numpy()
    return np.where(matches.in_competition, 0, numbers + 1)


def _check_size(teams: int, season: str) -> None:
    if teams > MAX_ACTIVE_TEAMS:
        raise LeaguecastError(
            f"{season} has {teams:,} teams, and kalman follows at most {MAX_ACTIVE_TEAMS:,} in a "
            "season. Split the file by competition, or use --model vsrs."
        )
