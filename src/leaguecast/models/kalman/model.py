"""`kalman`: attack and defence as drifting states, learnt from margins, totals and earlier odds.

Attack and defence are held as their sum (strength) and difference (tempo). Margins observe only
the one and totals the other, so the covariance is block-diagonal and each block is filtered alone.
What the margins' blocks learn from is a list of parts, in `evidence`.
"""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import polars as pl

from leaguecast.leagues.league import League
from leaguecast.matches.matches import Matches
from leaguecast.models.features import known_before, running, sides_of
from leaguecast.models.kalman import priors, scale, tables
from leaguecast.models.kalman.evidence.futures import Futures
from leaguecast.models.kalman.evidence.odds import Odds
from leaguecast.models.kalman.evidence.part import Evidence, Features, Filters, RecentBlocks
from leaguecast.models.kalman.evidence.results import Results
from leaguecast.models.kalman.evidence.sheets import Sheets
from leaguecast.models.kalman.evidence.shots import Shots
from leaguecast.models.kalman.evidence.venue import Grounds
from leaguecast.models.kalman.filter.belief import Rows
from leaguecast.models.kalman.filter.block import WILD, Candidate, Estimate, FilterBlock
from leaguecast.models.kalman.scores.goals import Goals
from leaguecast.models.kalman.scores.points import Points
from leaguecast.models.kalman.scores.usual_margins import usual_margins
from leaguecast.models.parameters import Parameter, Values
from leaguecast.models.protocol import Fitted, Model
from leaguecast.models.sampler import Sampler
from leaguecast.numeric.arrays import Floats, Ints

_MOST_BLOCKS = 4  # in one fit: results, shots, odds and tempo
_GOAL_NOISE = 0.85  # a margin's variance in `Goals`, over that of Poisson goals
_GOAL_SLACK = 0.1  # how much more a league must show before its forecasts widen
_TOTAL_NOISE = 0.8  # a total's variance over a margin's, until the totals show it
# How many matches the first guess at a variance counts for, and the least that it may become.
_GOAL_TRUST, _POINT_TRUST, _TOTAL_TRUST = 200, 30, 10
_LEAST_NOISE, _LEAST_LEARNT_NOISE, _LEAST_TOTAL_NOISE = 0.05, 0.02, 1e-4


class Kalman(Model):
    """The default model, which follows each team's attack and defence with a Kalman filter.

    Examples:
        >>> import leaguecast as lc
        >>> lc.fit(lc.invent("afl").matches, Kalman(form_sd=0.1)).ratings().columns
        ['team', 'rating', 'sd', 'low', 'high', 'attack', 'defence']
    """

    name = "kalman"
    parameters: ClassVar[dict[str, Parameter]] = priors.PARAMETERS
    shiftable = True
    knows_players = True
    knows_futures = True
    evidence: tuple[type[Evidence], ...] = (Results, Shots, Odds, Grounds, Sheets, Futures)

    def __init__(self, **values: float) -> None:
        super().__init__(**values)
        # Copies share these. A fit takes over from them any seasons whose numbers are all the same.
        self.recent_blocks = RecentBlocks(maxlen=_MOST_BLOCKS)

    def without(self, name: str) -> Self:
        """A copy that lacks one kind of evidence, such as `sheets`, `shots` or `odds`."""
        other = copy(self)
        other.evidence = tuple(kind for kind in self.evidence if kind.name != name)
        return other

    def values(self, league: League) -> Values:
        of_the_sport = priors.SOCCER if league.scoring == "goals" else {}
        return super().values(league) | of_the_sport | self.chosen_values(league)

    def fit(self, matches: Matches) -> "FittedKalman":
        scale.check_goals(matches)
        end = int(np.flatnonzero(matches.played).max(initial=-1)) + 1
        return FittedKalman(self, matches, end, rates=True)

    def walk(self, matches: Matches, rows: Ints) -> Points | Goals:
        last_day = matches.day[rows].max(initial=matches.day[0])
        end = int(np.searchsorted(matches.day, last_day, "right"))
        fitted = FittedKalman(self, matches, end, rates=False)
        lead, doubt = fitted.lead - fitted.filters.shift, fitted.strength.doubt
        return fitted.scores(matches, rows, lead[rows], doubt[rows], fitted.tempo.expected[rows])


class FittedKalman(Fitted):
    """The filters after the first `end` rows."""

    def __init__(self, model: Kalman, matches: Matches, end: int, rates: bool) -> None:
        super().__init__(model, matches)
        filters = Filters(model, matches, end, model.evidence, model.recent_blocks, rates)
        self.values, self.seen, self.strength = filters.values, filters.seen, filters.strength
        self.filters, self.lead = filters, filters.lead()

    def _adjustment(self, fixtures: Matches, rows: Ints | slice) -> Floats:
        """What the user's shifts, and evidence outside the filters, add to some margins."""
        when = fixtures.day[rows], fixtures.season[rows]
        home, away = (self.filters.adjustment(side, *when) for side in sides_of(fixtures)[:, rows])
        return home - away + np.subtract(*self.model.shift(self.matches, fixtures))[rows]

    @cached_property
    def tempo(self) -> FilterBlock:
        only, conditions = [Candidate(priors.tempo(self.values))], _conditions(self.matches)
        mismatch = np.sqrt(self.seen.curve) * self.lead**2  # lopsided matches have more goals
        return self.filters.block(only, conditions, value=self.seen.total, offset=mismatch)

    def _gain(self, fixtures: Matches) -> Floats:
        return self.filters.gain_at(scale.progress(self.matches, fixtures))

    def distribution(self, fixtures: Matches) -> Points | Goals:
        def ahead(block: FilterBlock, features: Features) -> Estimate:
            return block.ahead(Rows.of(fixtures, block.dynamics, features), fixtures.season)

        features, everything = self.filters.features(fixtures), np.array([len(self.matches)])
        layers = self.filters.layers(self._gain(fixtures), everything)
        estimates = [ahead(layer.block, features) for layer in layers]
        terms = [layer.weight * each.mean for layer, each in zip(layers, estimates, strict=True)]
        tempo = ahead(self.tempo, _conditions(fixtures)).mean
        lead, doubt = np.sum(terms, axis=0), estimates[0].variance
        return self.scores(fixtures, slice(None), lead, doubt, tempo)

    def scores(
        self, fixtures: Matches, rows: Ints | slice, lead: Floats, doubt: Floats, tempo: Floats
    ) -> Points | Goals:
        """The distribution of some rows, from what the blocks expect in units of a match's noise.

        `doubt` is the variance of the teams' part of the strength block's forecast.
        """
        matches, seen = self.matches, self.seen
        unit, score = (each[rows] for each in scale.scale(matches, fixtures))
        lead = unit * lead + self._adjustment(fixtures, rows)
        total = np.maximum(2 * score + unit * tempo, score / 2)
        doubt = self._gain(fixtures)[rows] ** 2 * doubt
        before = known_before(matches, fixtures)[rows]

        if scale.sport(matches) == "goals":
            noise = running(self._unexplained(), before, _GOAL_NOISE, _GOAL_TRUST)
            doubt += (noise - _GOAL_NOISE - _GOAL_SLACK).clip(0)
            return Goals(lead, unit * np.sqrt(doubt), total / 2, self.values["shared_goal"])
        noise = self._point_noise(before) * total / (2 * score)
        errors = seen.total - self.tempo.expected
        total_noise = running(errors**2, before, _TOTAL_NOISE, _TOTAL_TRUST)
        total_sd = unit * np.sqrt(total_noise.clip(_LEAST_TOTAL_NOISE))
        sd = unit * np.sqrt(noise + doubt)
        usual = usual_margins(matches, fixtures).take(rows)
        return Points.averaging(lead, sd, total, total_sd, usual)

    def _unexplained(self) -> Floats:
        """Each row's squared error, less what doubt about the teams accounts for."""
        errors = self.seen.margin / np.sqrt(1 + self.seen.curve * self.lead**2) - self.lead
        return np.minimum(errors**2, WILD) - self.filters.gain**2 * self.strength.doubt

    def _point_noise(self, rows: Ints) -> Floats:
        """The variance of one match's noise, from the errors before each row.

        Where the teams' spread is known, the errors show the noise directly. Where it is not, the
        first errors are mostly the teams' own, so they only correct the filter's estimate.
        """
        if not self.filters.learns_spread:
            return running(self._unexplained(), rows, 1, _POINT_TRUST).clip(_LEAST_NOISE)
        noise = self.strength.scale[known_before(self.matches, self.matches)]
        expected = noise + self.filters.gain**2 * self.strength.doubt
        sizes = np.minimum((self.seen.margin - self.lead) ** 2 / expected, WILD)
        corrected: Floats = self.strength.scale[rows] * running(sizes, rows, 1, _POINT_TRUST)
        return corrected.clip(_LEAST_LEARNT_NOISE)

    def sampler(self, fixtures: Matches, cold: bool) -> Sampler:
        from leaguecast.models.kalman.scores.sampler import KalmanSampler

        run, teams = self.strength.likeliest, np.union1d(fixtures.home, fixtures.away)
        belief = self.strength.belief(run, int(fixtures.season[0]), teams)
        unit = scale.scale(self.matches, fixtures).unit
        units = self._gain(fixtures) * np.sqrt(run.scale[-1]) * unit
        return KalmanSampler(self.distribution(fixtures), fixtures, belief, units, cold)

    def ratings(self) -> pl.DataFrame:
        return tables.ratings(self, self.filters, self.tempo)

    def history(self) -> pl.DataFrame:
        return tables.history(self, self.filters, hindsight=False)

    def summary(self) -> dict[str, float | str]:
        counts = [each for part in self.filters.evidence.values() for each in part.counts().items()]
        learnt = [f"{count:,} {what}" for what, count in counts if count or what == Results.name]
        home_advantage = tables.effects(self.filters)["estimate"][0]
        return {"home_advantage": home_advantage, "learnt_from": ", ".join(learnt)}

    def details(self) -> Mapping[str, pl.DataFrame]:
        return tables.Details(self, self.filters)

    def players(self) -> pl.DataFrame:
        if not isinstance(sheets := self.filters.evidence.get(Sheets.name), Sheets):
            return super().players()
        return sheets.players(tables.worth(self.filters, sheets.sides.names), self.rated_teams)

    def team_news(self, fixtures: Matches) -> pl.DataFrame:
        if not isinstance(sheets := self.filters.evidence.get(Sheets.name), Sheets):
            return super().team_news(fixtures)
        return sheets.team_news(tables.worth(self.filters, sheets.sides.names), fixtures)


def _conditions(fixtures: Matches) -> Features:
    """What moves both sides' scores."""
    return {"scoring level": np.ones(len(fixtures)), "a final": fixtures.finals.astype(float)}
