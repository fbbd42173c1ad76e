"""Glickman's Glicko-2: a rating, its deviation and its volatility, from wins, draws and losses.

The steps are those of "Example of the Glicko-2 system". Ratings are kept on its inner scale, in
log-odds. Each day on which a team plays is a rating period for it, and so is each idle `period`.
"""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl

from leaguecast.matches.matches import Matches, day_number
from leaguecast.models.distributions import SLOPE_IN_SDS, LogisticMargin
from leaguecast.models.features import ResultArrays, levels, result_arrays
from leaguecast.models.fixture_choice import forecast_date
from leaguecast.models.parameters import Parameter
from leaguecast.models.parts.margin_sampler import DrawnMargins
from leaguecast.models.protocol import Fitted, Model
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.jit import inline, kernel

AVERAGE, SCALE = 1500.0, 173.7178


class Glicko2(Model):
    """Ratings from wins, draws and losses, each with its own doubt.

    Examples:
        >>> import leaguecast as lc
        >>> lc.fit(lc.invent("afl").matches, "glicko2").ratings().columns
        ['team', 'rating', 'deviation', 'volatility']
    """

    name = "glicko2"
    shiftable = True
    parameters: ClassVar[dict[str, Parameter]] = {
        "deviation": Parameter(350, 30, 500, "a new team's rating deviation, and the most"),
        "volatility": Parameter(0.06, 0.005, 0.5, "a new team's volatility"),
        "tau": Parameter(0.5, 0.05, 1.5, "how fast volatility may change", tuned=False),
        "period": Parameter(7, 1, 365, "idle days that count as one rating period"),
        "home_advantage": Parameter(0, -100, 300, "rating points for any host", local=True),
    }

    def fit(self, matches: Matches) -> "FittedGlicko2":
        return FittedGlicko2(self, matches)

    def walk(self, matches: Matches, rows: Ints) -> LogisticMargin:
        fitted = self.fit(matches)
        return fitted.margins(matches, fitted.log_odds).take(rows)


class Glickos(NamedTuple):
    """Every team's figures as they stood after its last match, and the system's constants."""

    rating: Floats
    deviation: Floats
    volatility: Floats
    last_day: Floats
    widest: float
    period: float
    tau: float


class FittedGlicko2(Fitted):
    """`log_odds[row]` is each match's chance as it was forecast that morning."""

    def __init__(self, model: Glicko2, matches: Matches) -> None:
        super().__init__(model, matches)
        self.values = values = model.values(matches.league)
        count, widest = len(matches.teams), values["deviation"] / SCALE
        self.teams = Glickos(
            rating=np.zeros(count),
            deviation=np.full(count, widest),
            volatility=np.full(count, values["volatility"]),
            last_day=np.full(count, np.inf),
            widest=widest,
            period=float(values["period"]),
            tau=float(values["tau"]),
        )
        self.log_odds, self.after = _rate(result_arrays(matches), self._edge(matches), self.teams)

    def _edge(self, fixtures: Matches) -> Floats:
        """The home advantage and the user's shifts, in log-odds."""
        hosting: Any = self.values["home_advantage"] / SCALE
        if math.isnan(hosting):
            league = levels(self.matches, fixtures)
            hosting = SLOPE_IN_SDS * league.home_margin / league.margin_sd
        home, away = self.model.shift(self.matches, fixtures)
        return np.asarray(hosting * ~fixtures.neutral + (home - away) / SCALE)

    def margins(self, fixtures: Matches, log_odds: Floats) -> LogisticMargin:
        league = levels(self.matches, fixtures)
        slope = SLOPE_IN_SDS / league.margin_sd
        return LogisticMargin.with_slope(log_odds / slope, slope, league.loser_score)

    def distribution(self, fixtures: Matches) -> LogisticMargin:
        rows = zip(fixtures.home, fixtures.away, fixtures.day, self._edge(fixtures), strict=True)
        return self.margins(fixtures, np.array([_log_odds(self.teams, *row) for row in rows]))

    def ratings(self) -> pl.DataFrame:
        teams, day = self.teams, day_number(forecast_date(self.matches))
        deviation = np.array([_deviation(teams, team, day) for team in range(len(teams.rating))])
        rating = AVERAGE + SCALE * teams.rating
        return self.rating_frame(rating, deviation=SCALE * deviation, volatility=teams.volatility)

    def history(self) -> pl.DataFrame:
        return self.history_frame(rating=AVERAGE + SCALE * self.after[self.matches.played].T)

    def sampler(self, fixtures: Matches, cold: bool) -> DrawnMargins:
        """Each run draws the ratings from their deviations, discounted as a gap is."""
        teams, day = np.union1d(fixtures.home, fixtures.away), fixtures.day.min()
        deviation = np.array([_deviation(self.teams, team, day) for team in teams])
        discount = _g(math.sqrt(2) * deviation.max())
        points = levels(self.matches, fixtures).margin_sd[0] / SLOPE_IN_SDS  # to one of log-odds
        error = deviation * (0 if cold else discount * points)
        return DrawnMargins(fixtures, self.distribution(fixtures), np.diag(error**2))


@inline
def _g(deviation: float) -> float:
    """How far doubt about a rating discounts a gap."""
    return 1 / math.sqrt(1 + 3 * deviation**2 / math.pi**2)


@kernel
def _deviation(teams: Glickos, team: Any, day: Any) -> float:
    """A team's deviation on the morning of a day, after any idle periods."""
    idle = max((day - teams.last_day[team]) / teams.period - 1, 0)
    grown = math.sqrt(teams.deviation[team] ** 2 + idle * teams.volatility[team] ** 2)
    return min(grown, teams.widest)


@kernel
def _log_odds(teams: Glickos, home: Any, away: Any, day: Any, edge: float) -> float:
    doubt = math.hypot(_deviation(teams, home, day), _deviation(teams, away, day))
    return float(_g(doubt) * (teams.rating[home] - teams.rating[away] + edge))


@kernel
def _new_volatility(old: float, spread: float, improvement: float, tau: float) -> float:
    """Step 5, by the Illinois method. `spread` is the paper's phi squared plus v."""
    start = math.log(old**2)

    def f(x: float) -> float:
        total = spread + math.exp(x)
        return math.exp(x) * (improvement**2 - total) / (2 * total**2) - (x - start) / tau**2

    a, b = start, start - tau
    if improvement**2 > spread:
        b = math.log(improvement**2 - spread)
    while improvement**2 <= spread and f(b) < 0:
        b -= tau
    f_a, f_b = f(a), f(b)
    while abs(b - a) > 1e-6:
        c = a + (a - b) * f_a / (f_b - f_a)
        f_c = f(c)
        a, f_a = (b, f_b) if f_c * f_b <= 0 else (a, f_a / 2)
        b, f_b = c, f_c
    return math.exp(a / 2)


@kernel
def _rate(results: ResultArrays, edge: Floats, teams: Glickos) -> tuple[Floats, Floats]:
    """Update `teams`. Gives each row's log-odds that morning, and both ratings that evening."""
    home, away, day, _, margin = results
    log_odds, after = np.empty(len(home)), np.empty((len(home), 2))
    information, surprise = np.zeros(len(teams.rating)), np.zeros(len(teams.rating))
    first = 0
    while first < len(home):
        end, today = first, day[first]
        while end < len(home) and day[end] == today:
            log_odds[end] = _log_odds(teams, home[end], away[end], today, edge[end])
            for team, other, sign in ((home[end], away[end], 1), (away[end], home[end], -1)):
                if not np.isnan(margin[end]):  # steps 3 and 4
                    g = _g(_deviation(teams, other, today))
                    gap = teams.rating[team] - teams.rating[other] + sign * edge[end]
                    expected = 1 / (1 + math.exp(-g * gap))
                    information[team] += g**2 * max(expected * (1 - expected), 1e-9)
                    surprise[team] += g * ((np.sign(sign * margin[end]) + 1) / 2 - expected)
            end += 1
        for row in range(first, end):
            for side, team in enumerate((home[row], away[row])):
                if information[team]:
                    _end_period(teams, team, today, 1 / information[team], surprise[team])
                    information[team] = surprise[team] = 0
                after[row, side] = teams.rating[team]
        first = end
    return log_odds, after


@kernel
def _end_period(teams: Glickos, team: Any, day: Any, v: float, surprise: float) -> None:
    """Steps 5 to 7."""
    variance = _deviation(teams, team, day) ** 2
    volatility = _new_volatility(teams.volatility[team], variance + v, v * surprise, teams.tau)
    variance = 1 / (1 / (variance + volatility**2) + 1 / v)
    teams.rating[team] += variance * surprise
    teams.deviation[team], teams.volatility[team] = math.sqrt(variance), volatility
    teams.last_day[team] = day
