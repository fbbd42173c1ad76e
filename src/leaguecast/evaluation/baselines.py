"""What a model is set beside: the league's base rates, and itself with less evidence.

A forecast is `[row, 4]`: the chances of a home win, a draw and an away win, then the margin.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from leaguecast.matches.matches import Matches
from leaguecast.models.features import known_before, levels, running
from leaguecast.numeric.arrays import Floats

BASE_RATES, MARKET = "base rates", "market"
_EVIDENCE_COLUMNS = {
    "odds": "^.*_(odds|line)$",
    "shots": "^(home|away)_(shots|shots_on_target|corners|xg)$",
}
_PRIOR_MATCHES = 10  # how many matches the opening guess at each rate is worth


def base_rates(matches: Matches, three_way: bool) -> Floats:
    """How often the competition's hosts had won, drawn and lost before each row."""
    own = matches if matches.in_competition.all() else matches.take(matches.in_competition)
    usual_draw = 0.25 if three_way else 0.01
    usual_win = (1 - usual_draw) / 2
    home, draw = _rate_of(own, 1, usual_win), _rate_of(own, 0, usual_draw)
    away, margin = _rate_of(own, -1, usual_win), levels(own, own).home_margin
    home[own.neutral] = away[own.neutral] = (1 - draw[own.neutral]) / 2
    rates = np.full((len(matches), 4), np.nan)
    rates[matches.in_competition] = np.column_stack(
        [home, draw, away, np.where(own.neutral, 0, margin)]
    )
    return rates


def _rate_of(matches: Matches, sign: int, prior: float) -> Floats:
    """The share of earlier matches at a home ground whose margin had this sign."""
    hosted = matches.played & ~matches.neutral
    came = np.where(hosted, np.sign(matches.margin) == sign, np.nan)
    return running(came, known_before(matches, matches), prior, _PRIOR_MATCHES)


def without(matches: Matches, evidence: str) -> Matches:
    """The same matches, with one kind of evidence hidden from any model that would read it."""
    if evidence == "sheets":
        return replace(matches, lineups=None)
    if evidence == "futures":
        return replace(matches, futures=None)
    return matches.with_rows(matches.frame.select(pl.exclude(_EVIDENCE_COLUMNS[evidence])))
