"""Results as evidence: the block that rates teams by their margins."""

import numpy as np

from leaguecast.models.kalman import priors
from leaguecast.models.kalman.evidence.part import Evidence, Filters, Layer, MarginReading
from leaguecast.numeric.arrays import Floats, Ints


class Results(Evidence):
    name = "results"

    def learn(self, filters: Filters) -> None:
        reading = MarginReading(filters.seen.margin, np.ones(len(self.matches)))
        self.block = filters.margin_block(self, priors.strength(self.values), reading)

    def layers(self, earlier: list[Layer], gain: Floats, known: Ints) -> list[Layer]:
        return [*earlier, Layer(self.block, gain)]

    def counts(self) -> dict[str, int]:
        return {"results": int(self.matches.played.sum())}
