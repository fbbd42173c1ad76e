"""What every model provides. A model and its fitted result are separate objects."""

import datetime as dt
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from leaguecast.base.notebook import as_html
from leaguecast.errors import LeaguecastError, warn
from leaguecast.leagues.league import League
from leaguecast.leagues.names import find_team
from leaguecast.matches.matches import DateLike, Matches, as_date, day_number
from leaguecast.models.distributions import Distribution
from leaguecast.models.features import competing, runs_of_equals
from leaguecast.models.fixture_choice import Pairing, forecast_date, listed_fixtures, named_fixtures
from leaguecast.models.forecast import Forecast, checked_distribution
from leaguecast.models.market import MarketBlend, priced_fixtures
from leaguecast.models.parameters import Parameter, Values, checked, refuse_misspelt_table
from leaguecast.models.sampler import FixedSampler, Sampler
from leaguecast.models.shifts import Shift, shifted
from leaguecast.models.team_news import PLAYER_COLUMNS, TEAM_NEWS_COLUMNS
from leaguecast.numeric.arrays import Bools, Floats, Ints


class Model(ABC):
    """A forecasting method, with any parameter values that override its league's.

    To write one, subclass this with a `name`, any `parameters`, and a `fit` that returns a
    `Fitted`.

    Args:
        **values: Values for its parameters.

    Attributes:
        name: What commands and parameter files call it.
        parameters: What `--set` may change and `tune` may search, by name.
        shiftable: Whether it rates in points, goals or Elo, and applies a user's shifts.
        knows_players: Whether it uses team sheets and team news.
        knows_futures: Whether it uses futures.
        quick_walk: Whether it can forecast many past seasons at little cost. A model that has its
            own `walk` is taken to, unless it says otherwise.
        from_file: Whether it reads forecasts that were made elsewhere, at times unknown.

    Examples:
        >>> import leaguecast as lc
        >>> class HomeWins(lc.Model):
        ...     name = "home-wins"
        ...     parameters = {"edge": lc.Parameter(8, 0, 30)}
        ...
        ...     def fit(self, matches):
        ...         return AllAlike(self, matches)
        >>> class AllAlike(lc.Fitted):
        ...     def ratings(self):
        ...         return self.rating_frame(np.zeros(len(self.matches.teams)))
        ...
        ...     def distribution(self, fixtures):
        ...         edge = self.model.values(fixtures.league)["edge"]
        ...         return lc.NormalMargin(edge * ~fixtures.neutral, sd=36, loser=70)
        >>> lc.fit(matches, HomeWins(edge=6)).predict("Carlton", "Geelong")["margin"][0]
        6.0
    """

    name: ClassVar[str] = "custom"
    parameters: ClassVar[dict[str, Parameter]] = {}
    shiftable: ClassVar[bool] = False
    knows_players: ClassVar[bool] = False
    knows_futures: ClassVar[bool] = False
    quick_walk: ClassVar[bool] = False
    from_file: ClassVar[bool] = False
    overrides: Values = {}  # noqa: RUF012  (replaced, never changed)
    shifts: tuple[Shift, ...] = ()
    blends: bool = False  # whether the prices of fixtures are blended into their forecasts
    tuned_to: int | None = None  # the last season that the overrides were fitted on
    tuned_on: str = ""  # and the name of that league

    def __init_subclass__(cls) -> None:
        if "walk" in vars(cls) and "quick_walk" not in vars(cls):
            cls.quick_walk = True

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={value:g}" for name, value in self.overrides.items())
        return f"{self.name}({values})"

    def __init__(self, **values: float) -> None:
        self.overrides = checked(self.name, self.parameters, values)

    def changed(self, values: Values, shifts: Sequence[Shift] = ()) -> Self:
        """A copy with these values and shifts as well."""
        if shifts and not self.shiftable:
            raise LeaguecastError(
                f"{self.name} does not rate in points or Elo, so its ratings cannot be shifted. "
                "Choose another model, such as kalman."
            )
        other = copy(self)
        other.overrides = self.overrides | checked(self.name, self.parameters, values)
        other.shifts = (*self.shifts, *shifts)
        return other

    def blended(self, blends: bool = True) -> Self:
        """A copy that blends the prices of fixtures into their forecasts, or does not."""
        other = copy(self)
        other.blends = blends
        return other

    def without(self, name: str) -> Self:
        """A copy that passes over one kind of evidence, where hiding its columns is not enough."""
        return self

    def chosen_values(self, league: League) -> Values:
        """The values that the league or the user has set."""
        supplied = checked(self.name, self.parameters, league.models.get(self.name, {}))
        return supplied | self.overrides

    def values(self, league: League) -> Values:
        """Every parameter's value in a league. See `Parameter.local` for those that are NaN."""
        if self.tuned_on not in ("", league.name, League.model_fields["name"].default):
            raise LeaguecastError(
                f"{self.name}: these parameters were fitted on {self.tuned_on}, and these matches "
                f"are {league.name}'s. Tune on this league, or delete the file's tuned_on line."
            )
        if type(self).__module__.startswith("leaguecast."):  # a user's may be named after another
            refuse_misspelt_table(self.name, self.parameters, league.models)
        defaults = {
            name: math.nan if parameter.local else parameter.default
            for name, parameter in self.parameters.items()
            if not name.endswith(".*")
        }
        return defaults | self.chosen_values(league)

    def team_values(self, family: str, matches: Matches, usual: float) -> Floats:
        """Each team's value in a family of parameters, such as `start`."""
        known, given = (*matches.teams, *matches.league.teams), {}
        for key, value in self.chosen_values(matches.league).items():
            if key.startswith(f"{family}."):
                given[find_team(key.removeprefix(f"{family}."), matches.league, known)] = value
        return np.array([given.get(team, usual) for team in matches.teams], float)

    def shift(self, history: Matches, fixtures: Matches) -> tuple[Floats, Floats]:
        """How far the user has shifted each fixture's home side, and its away side."""
        home = shifted(self.shifts, history, fixtures.home, fixtures.day)
        return home, shifted(self.shifts, history, fixtures.away, fixtures.day)

    @abstractmethod
    def fit(self, matches: Matches) -> "Fitted":
        """Learn from the played matches. There may be none."""

    def covers(self, matches: Matches) -> Bools:
        """The rows that `walk` can forecast: all of them, unless the model is `from_file`."""
        return np.ones(len(matches), bool)

    def walk(self, matches: Matches, rows: Ints) -> Distribution:
        """The forecast of each of these rows, in rising order, from earlier days alone.

        This refits before every match day. A model that can do it in one pass overrides it.
        """
        return refitted(self, matches.take(rows), matches.frame["date"][rows], matches.before)


def refitted(
    model: Model, matches: Matches, dates: pl.Series, known_on: Callable[[dt.date], Matches]
) -> Distribution:
    """The forecast of each match, from a fit to what was known on the date given for it."""
    days = []
    for today in runs_of_equals(dates.to_physical().to_numpy()):
        fitted, fixtures = model.fit(known_on(dates[int(today[0])])), matches.take(today).unplayed()
        days.append(checked_distribution(fitted.distribution(fixtures), fixtures))
    return days[0].followed_by(days[1:])


class Fitted(ABC):
    """What a model has learnt from some matches. `fit` makes one.

    A model of your own returns a subclass of this, which gives `ratings` and `distribution`.

    Attributes:
        model: The method and its parameter values.
        matches: The matches that it knows of, played and unplayed.
        quick_history: Whether `history` costs little. One that has its own is taken to.

    Examples:
        >>> import leaguecast as lc
        >>> fitted = lc.fit(lc.invent("afl", [2024, 2025], unplayed=0.5).matches, "vsrs")
        >>> fitted.ratings().shape
        (18, 2)
    """

    quick_history: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        if "history" in vars(cls) and "quick_history" not in vars(cls):
            cls.quick_history = True

    def __init__(self, model: Model, matches: Matches) -> None:
        self.model, self.matches = model, matches
        if matches.futures is not None and matches.futures.height and not model.knows_futures:
            warn(f"{model.name} takes no account of the futures. Only kalman does.")

    def __repr__(self) -> str:
        return f"{self._title()}\n{self.ratings()}"

    def _repr_html_(self) -> str:
        return as_html(self._title(), self.ratings())

    def _title(self) -> str:
        season = self.matches.seasons[self.matches.coming_season]
        return f"{self.matches.league.name} {season}: {self.model.name} ratings"

    @abstractmethod
    def ratings(self) -> pl.DataFrame:
        """The teams of the season that is being forecast, best first.

        Returns:
            `team`, `rating` and the model's own columns. `rating_frame` makes this from an array.

        Examples:
            >>> lc.fit(matches, "arc-elo").ratings().columns
            ['team', 'rating']
        """

    @abstractmethod
    def distribution(self, fixtures: Matches) -> Distribution:
        """Forecasts of unplayed matches among the same teams."""

    def sampler(self, fixtures: Matches, cold: bool) -> Sampler:
        """What plays these fixtures in a simulation. By default, draws from `distribution`."""
        return FixedSampler(checked_distribution(self.distribution(fixtures), fixtures))

    def blended(self, blends: bool = True) -> Self:
        """This fit, with the prices of its fixtures blended into its forecasts, or not."""
        other = copy(self)
        other.model = self.model.blended(blends)
        vars(other).pop("market_blend", None)
        return other

    @cached_property
    def market_blend(self) -> MarketBlend | None:
        """What the market adds, if the model blends and any fixture has odds."""
        if not self.model.blends or not len(rows := priced_fixtures(self.matches)):
            return None
        priced = self.matches.take(rows).unplayed()
        return MarketBlend(self.model, Forecast(priced, self.distribution(priced), self.matches))

    @property
    def record_label(self) -> str:
        """The model's name, and whether the market had a hand. A record of tips keeps it."""
        return f"{self.model.name} (market blend)" if self.market_blend else self.model.name

    def summary(self) -> dict[str, float | str]:
        """Figures about the fit as a whole, by name.

        Examples:
            >>> "home_advantage" in lc.fit(matches).summary()
            True
        """
        return {}

    def details(self) -> Mapping[str, pl.DataFrame]:
        """The model's further tables by name, such as its regressions or learnt effects.

        Examples:
            >>> lc.fit(matches, "sogr").details()["residuals"].columns
            ['date', 'home', 'away', 'margin', 'fitted', 'residual']
        """
        return {}

    def players(self) -> pl.DataFrame:
        """What the current players are worth, by any team sheets.

        Returns:
            A row for each player, the most valuable first, or none from a model that ignores who
            plays. After `player, team` come `value`, what they add in place of a usual stand-in,
            in the rating's unit; their `matches`; and their `share` of the team's recent sides.

        Examples:
            >>> lc.fit(matches).players().columns
            ['player', 'team', 'value', 'matches', 'share']
        """
        return pl.DataFrame(schema=PLAYER_COLUMNS)

    def team_news(self, fixtures: Matches) -> pl.DataFrame:
        """How the sides with a team sheet, or with team news, differ from their usual ones.

        Args:
            fixtures: Unplayed matches, such as a forecast's `fixtures`.

        Returns:
            A row for each such side, or none from a model that ignores who plays. After its
            match's `date, home, away` and the `team` come `change`, in the rating's unit; the
            `source`, which is `team sheet` or `team news`; and the chief players who are
            `missing` and `included`.

        Examples:
            >>> fitted = lc.fit(matches)
            >>> fitted.team_news(fitted.forecast().fixtures).columns
            ['date', 'home', 'away', 'team', 'change', 'source', 'missing', 'included']
        """
        return pl.DataFrame(schema=TEAM_NEWS_COLUMNS)

    def history(self) -> pl.DataFrame:
        """Both sides' ratings after every match.

        This refits after every match day. A model that can do it in one pass overrides it.

        Returns:
            `date, season, team, opponent, rating` and the model's own columns.

        Examples:
            >>> lc.fit(matches, "vsrs").history().height == 2 * int(matches.played.sum())
            True
        """
        played = self.matches.take(self.matches.played)
        sides, ratings = np.array([played.home, played.away]), np.zeros((2, len(played)))
        for today in runs_of_equals(played.day):
            season = int(played.season[today].max())
            ratings[:, today] = self._ratings_after(int(today[-1]) + 1, season)[sides[:, today]]
        return self.history_frame(rating=ratings)

    def _ratings_after(self, results: int, season: int) -> Floats:
        """Every team's rating after so many results, which end a day of this season."""
        matches = self.matches
        tomorrow = matches.frame["date"].filter(matches.played)[results - 1] + dt.timedelta(days=1)
        known = matches.through(matches.seasons[season]).before(tomorrow)
        by_team = dict(self.model.fit(known).ratings().select("team", "rating").rows())
        return np.array([by_team.get(team) for team in matches.teams], float)

    @property
    def rated_teams(self) -> Bools:
        """For each of `matches.teams`, whether it is in the season that is being forecast."""
        return competing(self.matches, self.matches.coming_season)

    def rating_frame(self, rating: Floats, **columns: Any) -> pl.DataFrame:
        """The current teams, best first, from arrays with an entry for each of `matches.teams`."""
        matches = self.matches
        if np.shape(rating) != (len(matches.teams),):
            raise LeaguecastError(
                f"{self.model.name} must rate each of the {len(matches.teams)} teams in "
                f"matches.teams, and its ratings have the shape {np.shape(rating)}."
            )
        if self.model.shifts:
            teams = np.arange(len(matches.teams))
            today = np.full(len(teams), day_number(forecast_date(matches)))
            columns["shift"] = shifted(self.model.shifts, matches, teams, today)
            rating = rating + columns["shift"]
        frame = pl.DataFrame({"team": matches.teams, "rating": rating, **columns})
        current = frame.filter(self.rated_teams).with_columns(pl.col("rating").fill_nan(None))
        return current.sort("rating", "team", descending=[True, False], nulls_last=True)

    def history_frame(self, **columns: tuple[Floats, Floats] | Floats) -> pl.DataFrame:
        """Two rows a played match, from (home, away) arrays with an entry for each of them."""
        played = self.matches.frame.select("date", "season", "home", "away")
        played = played.filter(self.matches.played).with_row_index()
        sides = [
            played.select("index", "date", "season", team=team, opponent=opponent).with_columns(
                pl.Series(name, pair[side]) for name, pair in columns.items()
            )
            for side, (team, opponent) in enumerate([("home", "away"), ("away", "home")])
        ]
        return pl.concat(sides).sort("index", maintain_order=True).drop("index")

    def forecast(
        self,
        home: Any = None,
        away: str | None = None,
        *,
        venue: str | None = None,
        neutral: bool = False,
        date: DateLike | None = None,
        all: bool = False,
    ) -> Forecast:
        """Forecast the next round, or the matches that you name.

        A match in a later season is forecast after the off-season, even if no file lists it.

        Args:
            home: The home side of one match. Or a frame of matches, with the columns `home` and
                `away` and perhaps `date`, `venue` and `neutral`.
            away: The away side of one match.
            venue: Its ground, if that is not the host's own.
            neutral: Whether neither side hosts.
            date: Its date. With no match named, this chooses that day's fixtures.
            all: Whether to forecast every fixture that is left.

        Returns:
            A `Forecast`, from which to read chances, margins, totals and scores.

        Examples:
            >>> lc.fit(matches).forecast("Carlton", "Geelong", venue="MCG").table()["venue"][0]
            'M.C.G.'
        """
        asked = Pairing(home, away, None if date is None else as_date(date), venue, neutral)
        if not isinstance(home, str | None) or (home and away):
            history, fixtures = named_fixtures(self.matches, asked)
        elif home or away or venue or neutral:
            raise LeaguecastError("To forecast one match, name both sides: --home and --away.")
        else:
            history, fixtures = listed_fixtures(self.matches, asked.date, all)
        unchanged = history is self.matches or history.frame.equals(self.matches.frame)
        fitted = self if unchanged else self.model.fit(history)
        return fitted.forecast_of(fixtures)

    def forecast_of(self, fixtures: Matches) -> Forecast:
        """The forecast of rows that were taken from `matches`, or made among its teams."""
        own = Forecast(fixtures, self.distribution(fixtures), self.matches)
        return self.market_blend.applied_to(own) if self.market_blend else own

    def predict(
        self,
        home: Any = None,
        away: str | None = None,
        *,
        line: float | None = None,
        total: float | None = None,
        **choice: Any,
    ) -> pl.DataFrame:
        """Tip the next round, or the matches that you name.

        Args:
            home: The home side of one match, or a frame of matches.
            away: The away side of one match.
            line: Points to add to the home side's score, for `p_cover`.
            total: A total of both scores, for `p_over`.
            **choice: `venue`, `neutral`, `date` or `all`, as in `forecast`.

        Returns:
            A row for each match, with `p_home, p_draw, p_away, margin, tip` and the other columns
            of `Forecast.table`.

        Examples:
            >>> asked = pl.DataFrame({"home": ["Carlton", "Sydney"], "away": ["Geelong", "GWS"]})
            >>> lc.fit(matches).predict(asked)["home"].to_list()
            ['Carlton', 'Sydney']
        """
        return self.forecast(home, away, **choice).table(line, total)
