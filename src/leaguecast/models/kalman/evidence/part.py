"""What a kind of evidence may do, and the filters that a list of them makes.

Each kind is a subclass of `Evidence`, and `Kalman.evidence` lists them. Margins and SDs are in
units of one match's noise throughout.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from leaguecast.matches.matches import Matches
from leaguecast.models.features import known_before
from leaguecast.models.kalman import priors, scale
from leaguecast.models.kalman.filter.belief import Rows
from leaguecast.models.kalman.filter.block import Candidate, FilterBlock, stints_of
from leaguecast.models.kalman.filter.dynamics import YEAR, Dynamics, Effect, Process
from leaguecast.models.parameters import Values
from leaguecast.models.protocol import Model
from leaguecast.numeric.arrays import Floats, Ints

Features = dict[str, Floats]


class MarginReading(NamedTuple):
    """What each match showed of the gap between its sides."""

    margin: Floats
    noise_sd: Floats


class Layer(NamedTuple):
    """A block whose forecast is a part of the margin, and what that forecast is multiplied by."""

    block: FilterBlock
    weight: Floats
    in_hindsight: bool = True  # whether it counts in the smoothed ratings


class Evidence:
    """One kind of evidence. A subclass overrides only the steps that it needs.

    What is known before a match is a feature, and the filter learns its worth. What is known after
    it may revise the reading of the result, or be learnt by a block of its own.
    """

    name: ClassVar[str]

    def __init__(self, matches: Matches, values: Values, kinds: Sequence[str]) -> None:
        self.matches, self.values = matches, values
        self.kinds = kinds  # the names of all the evidence in use

    @classmethod
    def is_in(cls, matches: Matches) -> bool:
        """Whether the table has any."""
        return True

    def features(self, fixtures: Matches) -> Features:
        """How much more the home side has of some things, from what was known before each match."""
        return {}

    def effects(self) -> list[Effect]:
        """The prior of each feature's worth."""
        return []

    def market_effects(self) -> list[Effect]:
        """The prior of how far the market's view of each feature's worth is from ours."""
        return [
            Effect(each.name, Process(each.process.sd / 4, 5 * YEAR)) for each in self.effects()
        ]

    def standing(self, team: Ints, day: Ints) -> Features:
        """How much these teams have of any features that last, and so count in their ratings."""
        return {}

    def revise(self, reading: MarginReading) -> MarginReading:
        """Allow for what this evidence says of how each result came about."""
        return reading

    def learn(self, filters: "Filters") -> None:
        """Filter any block of its own. The parts before it in the list have done so."""

    def layers(self, earlier: list[Layer], gain: Floats, known: Ints) -> list[Layer]:
        """The earlier parts' layers with any of its own, when `known` rows have been seen."""
        return earlier

    def adjustment(self, filters: "Filters", team: Ints, day: Ints, season: Ints) -> Floats:
        """What it adds to these teams' ratings outside the filters, in points or goals."""
        return np.zeros(len(team))

    def counts(self) -> dict[str, int]:
        """How much of it there is, for the summary."""
        return {}


class Results(Evidence):
    """The block that rates teams by their margins. The other parts build on it."""

    name = "results"

    def learn(self, filters: "Filters") -> None:
        reading = MarginReading(filters.seen.margin, np.ones(len(self.matches)))
        self.block = filters.margin_block(self, priors.strength(self.values), reading)

    def layers(self, earlier: list[Layer], gain: Floats, known: Ints) -> list[Layer]:
        return [*earlier, Layer(self.block, gain)]

    def counts(self) -> dict[str, int]:
        return {"results": int(self.matches.played.sum())}


class RecentBlocks(deque[FilterBlock]):
    """The blocks that a model last filtered. A pickle leaves out them and their matches."""

    def __reduce__(self) -> tuple[Any, ...]:
        return RecentBlocks, ((), self.maxlen)


class Filters:
    """Every part of the evidence, having learnt from the first `end` rows.

    Its blocks are added to `recent`. `rates` says whether the history of ratings is wanted.
    """

    def __init__(
        self,
        model: Model,
        matches: Matches,
        end: int,
        kinds: Sequence[type[Evidence]],
        recent: RecentBlocks,
        rates: bool,
    ) -> None:
        self.model, self.matches, self.end = model, matches, end
        self.values = values = model.values(matches.league)
        self.learns_spread = "class_sd" not in model.chosen_values(matches.league)
        self.recent, self.rates = recent, rates
        self.stints, self.seen = stints_of(matches, end), scale.scaled_results(matches)
        self.shift = np.subtract(*model.shift(matches, matches)) / self.seen.unit  # the user's
        self.gain = self.gain_at(scale.progress(matches, matches))
        present = [kind for kind in kinds if kind.is_in(matches)]
        parts = [kind(matches, values, [each.name for each in present]) for kind in present]
        self.evidence = {part.name: part for part in parts}
        self.row_features = self.features(matches)
        for part in parts:
            part.learn(self)

    def gain_at(self, progress: Floats) -> Floats:
        """What turns strength into margin at this share of the way through a season."""
        gain: Floats = self.values["sharpness"] * (1 + self.values["widening"] * (progress - 0.5))
        return gain

    def features(self, fixtures: Matches) -> Features:
        """All that moves the margin of these matches, besides their teams' ratings."""
        found: Features = {}
        for part in self.evidence.values():
            found |= part.features(fixtures)
        return found

    def adjustment(self, team: Ints, day: Ints, season: Ints) -> Floats:
        changes = [part.adjustment(self, team, day, season) for part in self.evidence.values()]
        return np.asarray(np.sum(changes, axis=0))

    def layers(self, gain: Floats, known: Ints) -> list[Layer]:
        """The layers that add up to the margin, when `known` rows have been seen."""
        layers: list[Layer] = []
        for part in self.evidence.values():
            layers = part.layers(layers, gain, known)
        return layers

    @property
    def strength(self) -> FilterBlock:
        """The first block, which learns from results. Doubt about the teams is taken from it."""
        return self.layers(np.ones(1), np.zeros(1, int))[0].block

    def lead(self) -> Floats:
        """Each row's expected margin from earlier days, by the blocks that have learnt so far."""
        layers = self.layers(self.gain, known_before(self.matches, self.matches))
        return sum((layer.weight * layer.block.expected for layer in layers), self.shift)

    def block(
        self, candidates: list[Candidate], features: Features | None = None, **seen: Floats | float
    ) -> FilterBlock:
        """A block that has learnt from the history. `Observed` says what the keywords mean.

        One with `features` of its own is no part of the margin, and so of no rating's history.
        """
        rows = Rows.of(self.matches, candidates[0].dynamics, features or self.row_features, **seen)
        rates = self.rates and not features
        block = FilterBlock(candidates, rows, self.matches, self.stints, list(self.recent), rates)
        self.recent.appendleft(block)
        return block

    def margin_block(self, owner: Evidence, teams: Dynamics, reading: MarginReading) -> FilterBlock:
        """A block that rates the teams by one part's reading, as all the other parts revise it."""
        for part in self.evidence.values():
            reading = reading if part is owner else part.revise(reading)
        effects = [effect for part in self.evidence.values() for effect in part.effects()]
        dynamics = replace(teams, effects=effects)
        candidates = [Candidate(dynamics)]
        if self.learns_spread:
            in_goals = scale.sport(self.matches) == "goals"
            candidates = priors.candidates(dynamics, noise_is_known=in_goals)
        width = self.gain / self.values["sharpness"]
        return self.block(
            candidates,
            value=reading.margin / width,
            offset=self.shift / self.gain,
            noise=(reading.noise_sd / width) ** 2,
            curve=self.seen.curve * width**2,
        )
