"""What plays a season under any model: its own sampler, with whatever that lacks."""

import logging

import numpy as np

from leaguecast.errors import LeaguecastError, warn
from leaguecast.matches.matches import Matches
from leaguecast.models.distributions import Distribution, Reweighted
from leaguecast.models.market import priced_fixtures
from leaguecast.models.protocol import Fitted
from leaguecast.models.sampler import FixedSampler, Sampler
from leaguecast.models.sets import possible_scores
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.deck import deal, uniform


def league_sampler(fitted: Fitted, fixtures: Matches, cold: bool) -> Sampler:
    """A sampler that plays these fixtures as `forecast_of` forecasts them."""
    sampler, in_sets = sampler_with_doubt(fitted, fixtures, cold), possible_scores(fitted.matches)
    if in_sets is None and not fitted.market_blend:
        return sampler
    own, target = fitted.distribution(fixtures), fitted.forecast_of(fixtures).distribution
    if in_sets is None:
        return Recast(sampler, own, target.results())
    return Redrawn(sampler, own, target)


def sampler_with_doubt(fitted: Fitted, fixtures: Matches, cold: bool) -> Sampler:
    """The model's sampler. One with no doubt about strength takes what `kalman` finds."""
    sampler = fitted.sampler(fixtures, cold)
    if cold or not isinstance(sampler, FixedSampler):
        return sampler
    from leaguecast.models.kalman.model import Kalman  # which other models need not wait for

    try:
        teams = Kalman().fit(fitted.matches)
    except LeaguecastError as error:
        warn(f"Runs are cold, as doubt about strength could not be learnt. {error}")
        return sampler
    return Redrawn(
        teams.sampler(fixtures, cold), teams.distribution(fixtures), sampler.distribution
    )


def for_simulation(fitted: Fitted, blend: bool) -> Fitted:
    """The fit, blended with the market if that is asked for. Says what became of any prices."""
    fitted, count = fitted.blended() if blend else fitted, len(priced_fixtures(fitted.matches))
    log = logging.getLogger("leaguecast")
    if count and fitted.model.blends:
        log.info("Fixtures played at a blend of the model and the market: %s.", count)
    elif count:
        log.info(
            "Fixtures whose prices went unused: %s. To use them, give --blend, or set blend = true "
            "in a workspace.",
            count,
        )
    elif fitted.model.blends:
        hidden = ", and a cut-off hides any from its day on" if fitted.matches.as_of else ""
        log.info("Nothing is blended: no fixture has odds%s.", hidden)
    return fitted


class Recast(Sampler):
    """A `source` plays each match, and its results are then brought to other `chances`.

    The margin, plus a random fraction, is a lead. Two marks part the leads into away wins, draws
    and home wins, in the shares wanted. So a team that is strong in a run still wins more in it.
    Only the closest results change: a win changes hands, or a level score is made or broken.

    Args:
        source: The sampler whose runs differ.
        expected: The forecast that its matches follow.
        chances: `[fixture, 3]`, which they are to have instead.
    """

    def __init__(self, source: Sampler, expected: Distribution, chances: Floats) -> None:
        self.source, self.mode, self.marks = source, source.mode, _marks(expected, chances)

    def reset(self) -> None:
        self.source = self.source.start(self.runs, self.rng, self.tilt)
        self.drawn = self.source.drawn

    def play(self, rows: Ints, home: Ints, away: Ints) -> None:
        self.source.play(rows, home, away)
        self._rescore(rows[:, np.newaxis], home, away)

    def play_pairings(self, rows: Ints, home: Ints, away: Ints) -> None:
        self.source.play_pairings(rows, home, away)
        self._rescore(rows.clip(0), home, away)

    def _results(self, rows: Ints, home: Ints, away: Ints) -> Ints:
        """`[match, run]`: 0 for a home win, 1 for a draw and 2 for an away win."""
        lead = deal(uniform, self.rng, len(rows), self.runs) + (home - away)
        low, high = self.marks[:, rows]
        return np.asarray(np.add(lead < low, lead < high, dtype=np.int8))

    def _rescore(self, rows: Ints, home: Ints, away: Ints) -> None:
        results, loser = self._results(rows, home, away), np.minimum(home, away)
        margin = np.maximum(np.abs(home - away), 1)
        home[:], away[:] = loser + margin * (results == 0), loser + margin * (results == 2)

    def _scores(self, rows: Ints, run: Distribution) -> Distribution:
        """What gives each run's score once its result is known."""
        return run

    def outlook(self, rows: Ints) -> Distribution:
        run, marks = self.source.outlook(rows), self.marks[:, rows].astype(float)
        whole = np.floor(marks)
        under, up_to = (np.array([run.margin_cdf(m) for m in whole - step]) for step in (1, 0))
        lost, not_won = under + (marks - whole) * (up_to - under)
        chances = np.column_stack([1 - not_won, not_won - lost, lost]).clip(0)
        return Reweighted(chances, self._scores(rows, run))

    def observe(self, rows: Ints, home: Ints, away: Ints) -> None:
        self.source.observe(rows, home, away)

    def decider(self, rows: Ints, extra_time: bool) -> Floats | None:
        return self.source.decider(rows, extra_time)


class Redrawn(Recast):
    """The `source` only decides who wins. Each score is drawn from a `target`, given that."""

    def __init__(self, source: Sampler, expected: Distribution, target: Distribution) -> None:
        self.target, chances = target, target.results()
        super().__init__(source, expected, chances)
        # Three rows a fixture, one for each result. A result with no chance is never asked for.
        given = np.where(chances[:, :, np.newaxis] > 0, np.eye(3), chances[:, np.newaxis])
        thrice = target.take(np.arange(len(target)).repeat(3))
        self.given_result = FixedSampler(Reweighted(given.reshape(-1, 3), thrice))

    def reset(self) -> None:
        super().reset()
        self.given_result = self.given_result.start(self.runs, self.rng)

    def _rescore(self, rows: Ints, home: Ints, away: Ints) -> None:
        self.given_result.play_pairings(3 * rows + self._results(rows, home, away), home, away)

    def _scores(self, rows: Ints, run: Distribution) -> Distribution:
        return self.target.take(rows[:1] if np.ptp(rows) == 0 else rows)


def _marks(expected: Distribution, chances: Floats) -> Floats:
    """`[mark, fixture]`: the leads under which the away side wins, and the home side does not."""
    shares, marks = chances[:, :0:-1].cumsum(axis=1), np.empty((len(chances), 2), np.float32)
    for rows, batch in expected.batches():
        values, p = batch.margins()
        leads, below = np.append(values, values[-1] + 1), np.pad(p.cumsum(axis=1), ((0, 0), (1, 0)))
        marks[rows] = [np.interp(*each, leads) for each in zip(shares[rows], below, strict=True)]
    return marks.T
