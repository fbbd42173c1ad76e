"""PythagoNRL's Poseidon ratings: tries scored and conceded, home and away, against the league.

expected tries = league mean * (1 + (attack - opposing defence) / 100)
score = 4 * Poisson tries + 2 * binomial conversions + 2 * Poisson penalty goals
"""

import logging
import math
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl
import scipy

from leaguecast.errors import LeaguecastError, warn
from leaguecast.matches.matches import Matches
from leaguecast.models.features import sides_of
from leaguecast.models.parameters import Parameter, Values
from leaguecast.models.parts.goal_counts import IndependentScores, poisson_chances
from leaguecast.models.protocol import Fitted, Model
from leaguecast.numeric.arrays import Floats, Ints

_SIDES = ("home", "away")
_YEAR = 365
# Until a league shows its own: tries and penalty goals a side, and the share of tries converted.
_USUAL_TRIES, _USUAL_PENALTY_GOALS, _USUAL_CONVERSION = 3.5, 0.5, 0.75
_MIN_LEAGUE_MATCHES, _MIN_TRIES = 20, 20
_ASSUMED = (
    "Where the file does not say which goals were conversions, each is taken to be one, up to "
    "the number of tries; the rest are penalty goals."
)


class Poseidon(Model):
    """Rugby league scores, from each side's tries, conversions and penalty goals.

    Examples:
        >>> import leaguecast as lc
        >>> lc.fit(lc.invent("nrl").matches, "poseidon").ratings().columns[:4]
        ['team', 'rating', 'attack', 'defence']
    """

    name = "poseidon"
    parameters: ClassVar[dict[str, Parameter]] = {
        "window": Parameter(1, 0.1, 5, "seasons' worth of regular-season matches"),
        "min_matches": Parameter(6, 1, 50, "at home or away; fewer are made up with average ones"),
        "min_tries": Parameter(0.5, 0.01, 3, "the floor under expected tries"),
        "max_tries": Parameter(10, 1, 20, "the most tries a side", tuned=False),
        "max_penalty_goals": Parameter(3, 0, 10, "the most penalty goals a side", tuned=False),
        "try_points": Parameter(4, 1, 6, "points for a try", tuned=False),
        "conversion_points": Parameter(2, 1, 3, "points for a conversion", tuned=False),
        "penalty_points": Parameter(2, 1, 3, "points for a penalty goal", tuned=False),
        "simple_sd": Parameter(15, 1, 100, "SD of the simple estimate's margin", tuned=False),
    }

    def fit(self, matches: Matches) -> "FittedPoseidon":
        return FittedPoseidon(self, matches)

    def walk(self, matches: Matches, rows: Ints) -> IndependentScores:
        counts = _RunningCounts(matches, self.values(matches.league))
        known = np.searchsorted(counts.day, matches.day[rows])
        counts.check(known)
        return counts.forecast(matches.take(rows), known)


class _Form(NamedTuple):
    """Teams' figures on a window. `attack`, `defence` and `league` are `[home or away, team]`."""

    attack: Floats
    defence: Floats
    league: Floats  # mean tries
    conversion_rate: Floats
    penalty_goals: Floats
    matches: Floats

    def columns(self) -> dict[str, Floats]:
        (home, away), attack, defence = self.attack + self.defence, self.attack, self.defence
        return {
            "rating": home + away,
            "attack": attack.sum(axis=0),
            "defence": defence.sum(axis=0),
            "at_home": home,
            "on_the_road": away,
            "home_attack": attack[0],
            "home_defence": defence[0],
            "away_attack": attack[1],
            "away_defence": defence[1],
        }


def _made_up(total: Floats, count: Floats, least: float, usual: Floats | float) -> Floats:
    """A mean, with a count short of `least` made up by `usual` values."""
    lacking = np.maximum(least - count, 0)
    return np.asarray((total + lacking * usual) / (count + lacking))


def _scoring(matches: Matches, side: str, values: Values) -> tuple[Floats, Floats, Floats, Floats]:
    """Tries, conversions and penalty goals, and 1 where the kind of goal had to be assumed."""
    tries, goals, conversions, penalties = (
        matches.column(f"{side}_{name}")
        for name in ("tries", "goals", "conversions", "penalty_goals")
    )
    kicked = matches.column(f"{side}_score") - values["try_points"] * tries
    goals = np.where(np.isnan(goals), (kicked // values["conversion_points"]).clip(0), goals)
    conversions = np.where(np.isnan(conversions), goals - penalties, conversions)
    assumed = np.isnan(conversions)
    conversions = np.where(assumed, goals, conversions).clip(0, tries)
    penalties = np.where(np.isnan(penalties), goals - conversions, penalties)
    return tries, conversions, penalties, 1.0 * assumed


class _RunningCounts:
    """Running totals over the regular-season results, which give any window in one subtraction.

    A moment in time is `known`, the number of those results before it.
    """

    def __init__(self, matches: Matches, values: Values) -> None:
        if matches.league.scoring not in ("tries", None):
            raise LeaguecastError(
                f"poseidon rates rugby league tries, and the {matches.league.name} has none. "
                "Choose another model, such as kalman."
            )
        rows = np.flatnonzero(matches.played & ~matches.finals)
        self.values, self.day = values, matches.day[rows]
        self.season = np.maximum.accumulate(matches.season[rows])
        home, away = (np.stack(_scoring(matches, side, values), axis=1)[rows] for side in _SIDES)
        counted = ~np.isnan(home[:, 0] + away[:, 0])
        self.keys, self.by_team, self.overall = [], [], []
        for teams, own, other in ((matches.home, home, away), (matches.away, away, home)):
            # Columns: matches, tries against, tries, conversions, penalty goals, assumed kinds.
            counts = np.where(counted[:, None], np.column_stack([counted, other[:, 0], own]), 0)
            keys = self._key(teams[rows], np.arange(len(rows)))
            order = np.argsort(keys)
            self.keys.append(keys[order])
            self.by_team.append(np.pad(counts[order].cumsum(axis=0), ((1, 0), (0, 0))))
            self.overall.append(np.pad(counts.cumsum(axis=0), ((1, 0), (0, 0))))

    def _key(self, team: Ints, position: Ints) -> Ints:
        return team.astype(np.int64) * (len(self.day) + 1) + position

    def first(self, known: Ints) -> Ints:
        """Where each window starts: at most a year back, and no part of a season twice."""
        if not len(self.day):
            return known
        last, seasons = (known - 1).clip(0), self.values["window"]
        opened = np.searchsorted(self.season, self.season[last])
        previous = opened - np.searchsorted(self.season, self.season[(opened - 1).clip(0)])
        worth = np.rint(seasons * np.maximum(previous, known - opened)).astype(int)
        in_time = np.searchsorted(self.day, self.day[last] - round(seasons * _YEAR), side="right")
        return np.asarray(np.maximum(known - worth, in_time))

    def league(self, known: Ints) -> Floats:
        """`[column, home or away, window]`."""
        first = self.first(known)
        return np.stack([(sums[known] - sums[first]).T for sums in self.overall], axis=1)

    def check(self, known: Ints) -> bool:
        """Refuse windows with no tries. Says whether any goal's kind is assumed."""
        totals, results = self.league(known), known - self.first(known)
        with_tries = totals[0, 0]
        if ((with_tries == 0) & (results > 0)).any():
            raise LeaguecastError(
                "poseidon needs each side's tries, and these matches have none for the twelve "
                "months that it rates. Fixture feeds give scores only. Use a file with home_tries "
                "and away_tries columns, and if possible home_conversions, home_penalty_goals and "
                "their away_ twins; or choose another model, such as kalman."
            )
        if lacking := int((results - with_tries).max(initial=0)):
            warn(f"poseidon leaves out results that give no tries: {lacking} in its window.")
        assumed = bool(totals[5].any())
        if assumed:
            logging.getLogger("leaguecast").info(_ASSUMED)
        return assumed

    def form(self, team: Ints, known: Ints) -> _Form:
        span = [self._key(team, edge) for edge in (known, self.first(known))]
        sums = [
            np.subtract(*(totals[np.searchsorted(keys, edge)] for edge in span)).T
            for keys, totals in zip(self.keys, self.by_team, strict=True)
        ]
        matches, conceded, tries, conversions, penalties, _ = np.stack(sums, axis=1)
        played, _, scored, converted, kicked, _ = self.league(known)
        means = np.maximum(_made_up(scored, played, _MIN_LEAGUE_MATCHES, _USUAL_TRIES), 0.1)
        rate = _made_up(converted.sum(0), scored.sum(0), _MIN_TRIES, _USUAL_CONVERSION)
        kicks = _made_up(kicked.sum(0), played.sum(0), _MIN_LEAGUE_MATCHES, _USUAL_PENALTY_GOALS)
        least = self.values["min_matches"]
        return _Form(
            attack=100 * (_made_up(tries, matches, least, means) / means - 1),
            defence=100 * (1 - _made_up(conceded, matches, least, means[::-1]) / means[::-1]),
            league=means,
            conversion_rate=_made_up(conversions.sum(0), tries.sum(0), _MIN_TRIES, rate),
            penalty_goals=_made_up(penalties.sum(0), matches.sum(0), least, kicks),
            matches=matches.sum(0),
        )

    def forecast(self, fixtures: Matches, known: Ints) -> IndependentScores:
        values, forms = self.values, [self.form(t, known) for t in (fixtures.home, fixtures.away)]
        tries, simple, chances = [], [], []
        for at, (own, other) in enumerate([forms, forms[::-1]]):
            either = own.league * (1 + (own.attack - other.defence[::-1]) / 100)
            expected = np.where(fixtures.neutral, either.mean(axis=0), either[at])
            tries.append(np.maximum(expected, values["min_tries"]))
            a_try = values["try_points"] + values["conversion_points"] * own.conversion_rate
            simple.append(a_try * tries[at] + values["penalty_points"] * own.penalty_goals)
            chances.append(score_chances(tries[at], own.conversion_rate, own.penalty_goals, values))
        scores = IndependentScores(*chances)
        win, level, _ = scores.results().T
        scores.extra.update(
            p_golden_point=level,
            p_home_two_way=win + level / 2,
            home_expected_tries=tries[0],
            away_expected_tries=tries[1],
            home_simple=simple[0],
            away_simple=simple[1],
            p_home_simple=scipy.special.ndtr((simple[0] - simple[1]) / values["simple_sd"]),
        )
        return scores


def score_chances(tries: Floats, conversion: Floats, penalties: Floats, values: Values) -> Floats:
    """`[side, points]`: the complex calculation, scaled up for what its caps leave out."""
    most_tries, most_penalties = round(values["max_tries"]), round(values["max_penalty_goals"])
    a_try, a_conversion, a_penalty = (
        round(values[f"{name}_points"]) for name in ("try", "conversion", "penalty")
    )
    from_tries = np.zeros((most_tries * (a_try + a_conversion) + 1, len(tries)))
    powers = np.arange(most_tries + 1)[:, None]
    made, missed = conversion**powers, (1 - conversion) ** powers
    for count, chance in enumerate(poisson_chances(tries, most_tries)):
        for kicked in range(count + 1):
            share = math.comb(count, kicked) * made[kicked] * missed[count - kicked]
            from_tries[count * a_try + kicked * a_conversion] += chance * share
    points = np.zeros((len(from_tries) + most_penalties * a_penalty, len(tries)))
    for count, chance in enumerate(poisson_chances(penalties, most_penalties)):
        points[count * a_penalty :][: len(from_tries)] += chance * from_tries
    return np.ascontiguousarray(points.T)


class FittedPoseidon(Fitted):
    """The counts of tries and goals in the latest window."""

    def __init__(self, model: Poseidon, matches: Matches) -> None:
        super().__init__(model, matches)
        self.counts = _RunningCounts(matches, model.values(matches.league))
        self.now = np.array([len(self.counts.day)])
        self.assumed = self.counts.check(self.now)

    def ratings(self) -> pl.DataFrame:
        form = self.counts.form(np.arange(len(self.matches.teams)), self.now)
        return self.rating_frame(
            **form.columns(),
            conversion_rate=form.conversion_rate,
            penalty_goals=form.penalty_goals,
            matches=form.matches.astype(int),
        )

    def summary(self) -> dict[str, float | str]:
        home, away = self.counts.form(np.zeros(1, int), self.now).league[:, 0].tolist()
        figures: dict[str, float | str] = {"home_tries": home, "away_tries": away}
        figures["matches"] = float(self.counts.league(self.now)[0, 0, 0])
        return figures | ({"assumed": _ASSUMED} if self.assumed else {})

    def history(self) -> pl.DataFrame:
        matches, played = self.matches, self.matches.played
        known = np.searchsorted(self.counts.day, matches.day[played], side="right")
        home, away = (self.counts.form(side[played], known).columns() for side in sides_of(matches))
        return self.history_frame(**{name: (home[name], away[name]) for name in home})

    def distribution(self, fixtures: Matches) -> IndependentScores:
        return self.counts.forecast(fixtures, self.now)
