"""How a match was played, as evidence: scoring shots or tries, shots at goal, and red cards."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from leaguecast.matches.matches import Matches
from leaguecast.models.features import NO_TRUST, known_through, remembered, running
from leaguecast.models.kalman import priors
from leaguecast.models.kalman.evidence.part import Evidence, Filters, Layer, MarginReading
from leaguecast.models.kalman.filter.block import FilterBlock
from leaguecast.models.kalman.scale import WIDEST, mean_of_known, scaled_results, scores
from leaguecast.numeric.arrays import Floats, Ints

# Better sides take better shots, so a gap in shots stands for a wider one in goals.
_SHOTS_STRETCH, _XG_STRETCH = 1.75, 1.15
_RED_CARD, _MOST_CARDS = 0.3, 3  # what one costs its side, which is about half a goal
_FORM_HALF_LIFE = 40  # days. Shots are steadier than goals, so quicker change shows in them


class Play(NamedTuple):
    """Three margins for each row. The first two are NaN where they are not known."""

    earned: Floats  # had each scoring shot or try been worth the league's average
    chances: Floats  # that shots at goal, or expected goals, point to
    sent_off: Floats  # that red cards made


class Shots(Evidence):
    """Scoring shots, tries and cards revise the result. Shots at goal rate the teams anew."""

    name = "shots"
    block: FilterBlock | None = None

    def revise(self, reading: MarginReading) -> MarginReading:
        earned, _, sent_off = _play(self.matches)
        counted = ~np.isnan(earned)
        luck = np.where(counted, reading.margin - earned, 0)
        margin = reading.margin - self.values["shots_weight"] * luck - sent_off
        noise_sd = reading.noise_sd * np.where(counted, self.values["shots_noise"], 1)
        return MarginReading(margin, noise_sd)

    def learn(self, filters: Filters) -> None:
        """Where a match has no shots at goal, its score stands in for them."""
        _, chances, sent_off = _play(self.matches)
        counted = ~np.isnan(chances)
        if not counted[: filters.end].any():
            return
        margin = np.where(counted, chances, filters.seen.margin) - sent_off
        reading = MarginReading(margin, np.where(counted, self.values["chances_noise"], 1))
        usual, form_sd = priors.strength(self.values), self.values["chances_form_sd"]
        teams = replace(
            usual,
            team_class=usual.team_class._replace(sd=2 * usual.team_class.sd),
            team_form=usual.team_form._replace(sd=form_sd, half_life=_FORM_HALF_LIFE),
        )
        self.block = filters.margin_block(self, teams, reading)

    def layers(self, earlier: list[Layer], gain: Floats, known: Ints) -> list[Layer]:
        """Its weight follows the share of recent matches that have shots at goal."""
        if self.block is None:
            return earlier
        counted = np.where(self.matches.played, ~np.isnan(_play(self.matches).chances), np.nan)
        share = self.values["chances_weight"] * running(counted, known, prior=0, trust=1)
        rest = [layer._replace(weight=layer.weight * (1 - share)) for layer in earlier]
        return [*rest, Layer(self.block, gain * share)]

    def counts(self) -> dict[str, int]:
        return {"with shots at goal or xG": int((~np.isnan(_play(self.matches).chances)).sum())}


@remembered
def _play(matches: Matches) -> Play:
    unit = scaled_results(matches).unit
    shots = _both_sides(matches, "goals") + _both_sides(matches, "behinds")
    scoring = np.where(np.isnan(shots), _both_sides(matches, "tries"), shots)
    home_cards, away_cards = np.nan_to_num(_both_sides(matches, "red_cards")).clip(0, _MOST_CARDS)
    return Play(
        earned=_at_average_worth(matches, scoring) / unit,
        chances=(_chances(matches) / unit).clip(-WIDEST, WIDEST),
        sent_off=_RED_CARD * (away_cards - home_cards),
    )


def _both_sides(matches: Matches, name: str) -> Floats:
    """`[side, row]` of a count. A negative one is a mark for no data."""
    counts = np.array([matches.column(f"home_{name}"), matches.column(f"away_{name}")])
    return np.where(counts >= 0, counts, np.nan)


def _at_average_worth(matches: Matches, counts: Floats) -> Floats:
    """The margin, had each thing counted scored what it has on average so far."""
    home, away = counts
    if np.isnan(home + away).all():
        return np.full(len(matches), np.nan)
    total = np.where(np.isnan(home + away), np.nan, np.add(*scores(matches)))
    through = known_through(matches)
    scored = running(total, through, prior=1, trust=NO_TRUST)
    margin: Floats = (home - away) * scored / running(home + away, through, prior=1, trust=NO_TRUST)
    return margin


def _chances(matches: Matches) -> Floats:
    """The margin by expected goals, or else by shots, shots on target and corners alike."""
    counts = [_both_sides(matches, name) for name in ("shots", "shots_on_target", "corners")]
    by_shots = mean_of_known(*(_at_average_worth(matches, each) for each in counts))
    by_xg = np.subtract(*_both_sides(matches, "xg"))
    return np.where(np.isnan(by_xg), _SHOTS_STRETCH * by_shots, _XG_STRETCH * by_xg)
