"""Where and when a match is played, as evidence: hosting, travel, a familiar ground and rest."""

import numpy as np

from leaguecast.matches.matches import DAY_SPAN, Matches
from leaguecast.models import features
from leaguecast.models.features import by_day, count_below, remembered, sides_of, takes_place
from leaguecast.models.kalman.evidence.part import Evidence, Features
from leaguecast.models.kalman.filter.dynamics import YEAR, Effect, Process
from leaguecast.numeric.arrays import Floats

_RESTED = 14  # days after which more rest is no help
_FAMILIAR = 10  # matches at a ground that make one unit of experience


class Grounds(Evidence):
    name = "venue"

    def features(self, fixtures: Matches) -> Features:
        return _advantages(self.matches, fixtures)

    def effects(self) -> list[Effect]:
        slow, drifting = Process(0.1, 30 * YEAR), Process(self.values["home_sd"], 3 * YEAR)
        return [
            Effect("hosting", Process(0.12), mean=0.2, per="being the home side"),
            Effect("hosting", drifting),
            Effect("hosting a final", Process(0.08), per="on top of that"),
            Effect("travel", slow, per="1,000 km more for the opponent"),
            Effect("ground experience", slow, per="ten recent matches there, against none"),
            Effect("rest", Process(0.01), per="a day more since the last match"),
            Effect(
                "back to back", Process(0.1), per="the opponent alone having played the day before"
            ),
        ]

    def market_effects(self) -> list[Effect]:
        slow = Process(0.02, 5 * YEAR)
        return [
            Effect("hosting", slow),
            Effect("hosting", Process(0.02, YEAR / 2)),
            Effect("hosting a final", slow),
            Effect("travel", slow),
            Effect("ground experience", slow),
            Effect("rest", Process(0.005, 5 * YEAR)),
            Effect("back to back", Process(0)),
        ]


@remembered
def _advantages(history: Matches, fixtures: Matches) -> Features:
    hosts = ~fixtures.neutral
    home_km, away_km = features.travel(history, fixtures)
    home_rest, away_rest = _rest(history, fixtures)
    return {
        "hosting": hosts.astype(float),
        "hosting a final": (hosts & fixtures.finals).astype(float),
        "travel": np.cbrt(away_km / 1000) - np.cbrt(home_km / 1000),
        "ground experience": _ground_experience(history, fixtures),
        "rest": home_rest - away_rest,
        "back to back": 1.0 * (away_rest == 1) - (home_rest == 1),
    }


def _ground_experience(history: Matches, fixtures: Matches) -> Floats:
    # Where no ground is named, the host's own name stands in for it.
    named = (features.grounds(history, fixtures) != fixtures.frame["home"]).fill_null(False)
    if not named.any():
        return np.zeros(len(fixtures))
    home, away = features.experience(history, fixtures)
    return np.asarray(named.to_numpy() * (np.log1p(home) - np.log1p(away)) / np.log1p(_FAMILIAR))


def _rest(history: Matches, fixtures: Matches) -> Floats:
    """`[home or away, fixture]`: the days since that side's last match."""
    listed = by_day(sides_of(history), history.day)[:, takes_place(history)]
    earlier, asked = np.sort(np.append(listed, -DAY_SPAN)), by_day(sides_of(fixtures), fixtures.day)
    return np.asarray(np.minimum(asked - earlier[count_below(earlier, asked) - 1], float(_RESTED)))
