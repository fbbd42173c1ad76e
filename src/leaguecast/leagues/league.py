"""A league: its clubs, grounds, rules by season, and each model's parameters for it."""

import datetime as dt
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field

from leaguecast.errors import LeaguecastError, suggest
from leaguecast.leagues.adjustments import Adjustment
from leaguecast.leagues.brackets import Tie
from leaguecast.leagues.feeds import Feed
from leaguecast.leagues.points import TablePoints
from leaguecast.leagues.rules import Era, Rules
from leaguecast.leagues.seasons import Calendar, first_year, season_on, split_label
from leaguecast.leagues.section import Section

_FIRST_YEAR, _LOOK_AHEAD = 1800, 200  # of the search for a season whose rules are known
_RULES = {*Rules.model_fields}
Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=180)]
Market = Literal[
    "draw_no_bet",
    "head_to_head",
    "handicap",
    "total",
    "home_total",
    "away_total",
    "both_teams_to_score",
    "correct_score",
    "margin",
]


def real_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise LeaguecastError(f"'{name}' is no time zone. Write one like Europe/London") from None
    return name


class Stay(Section):
    """A city in which a club was based up to and including a season's first year."""

    city: str
    to: int


class Team(Section):
    """A club: its other names, and where it plays."""

    aliases: tuple[str, ...] = ()
    city: str | None = None
    earlier: tuple[Stay, ...] = ()
    finals_ground: str | None = None
    colour: Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")] | None = None

    def city_in(self, year: int) -> str | None:
        stays = sorted(self.earlier, key=lambda stay: stay.to)
        return next((stay.city for stay in stays if year <= stay.to), self.city)


class Venue(Section):
    city: str | None = None
    aliases: tuple[str, ...] = ()


class Words(Section):
    """What this sport's followers call things."""

    table: str = "table"
    finals: str = "playoffs"
    title: str = "title"
    season: str = "season"
    round: str = "round"
    draw: str = "draw"
    score: str = "points"
    tally: Literal["points", "wins"] = "points"


class Betting(Section):
    """How the league's bookmakers settle bets."""

    full_time: tuple[Market, ...] = ()  # the markets in which overtime does not count
    drawn_head_to_head: Literal["refund", "dead-heat"] = "refund"


class League(Calendar):
    """A league's rules, names and model parameters, as `load_league` reads them from a file.

    Its attributes are the keys of a league file, which the page "Your own league" describes.

    Examples:
        >>> import leaguecast as lc
        >>> afl = lc.load_league("afl")
        >>> afl.name, afl.scoring, afl.rules("2025", 2025).matches
        ('AFL', 'shots', 23)
    """

    name: str = "League"
    preset: str = "generic"  # the last that it extends, which the loader fills in
    # What a score is made of: soccer's goals, rugby league's tries or Australian football's shots.
    scoring: Literal["goals", "tries", "shots"] | None = None
    sets_to_win: Annotated[int, Field(ge=1, le=50)] | None = None  # where a score counts sets
    betting: Betting = Betting.model_construct()
    competition_names: tuple[str, ...] = ()  # what else a file of several competitions calls it
    time_zone: Annotated[str, AfterValidator(real_zone)] = "UTC"
    example_teams: tuple[str, ...] = ()  # who plays in invented seasons, in order of entry
    new_teams: Literal["refuse", "count", "accept"] = "accept"
    words: Words = Words.model_construct()
    cities: dict[str, tuple[Latitude, Longitude]] = Field(default_factory=dict)
    venues: dict[str, Venue] = Field(default_factory=dict)
    teams: dict[str, Team] = Field(default_factory=dict)
    feeds: dict[str, Feed] = Field(default_factory=dict)
    lineups: Feed | None = None  # Parquet files of team sheets
    brackets: dict[str, tuple[Tie, ...]] = Field(default_factory=dict)
    eras: tuple[Era, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    models: dict[str, dict[str, float]] = Field(default_factory=dict)
    tuned_to: dict[str, int] = Field(default_factory=dict)  # the last season each model's fit saw
    tuned_on: dict[str, str] = Field(default_factory=dict)  # and in which league

    def check_references(self, file: Path) -> Self:
        """Refuse a city, ground or bracket that is used but never defined."""
        uses: list[tuple[str, str | None, Any]] = []
        for name, venue in self.venues.items():
            uses.append((f"venues.{name}.city", venue.city, self.cities))
        for name, team in self.teams.items():
            for city in (team.city, *(stay.city for stay in team.earlier)):
                uses.append((f"teams.{name}.city", city, self.cities))
            uses.append((f"teams.{name}.finals_ground", team.finals_ground, self.venues))
        uses += [("rules.finals", era.finals, self.brackets) for era in self.eras]
        for key, value, known in uses:
            if value and value not in known:
                hint = suggest(value, known)
                raise LeaguecastError(f"{file}: {key}: '{value}' is not defined.{hint}")
        return self

    def _names(self, season: str, year: int) -> set[str]:
        """A season's label and its first year, unless another season started in that year."""
        if self.new_calendar and self.new_calendar.year == year:
            return {season}
        # With no set calendar, a season is named for one year until its matches reach the next.
        return {season, str(year), *([] if self.season_start_month else [split_label(year)])}

    def rulings(self, season: str, year: int) -> list[Adjustment]:
        """The deductions and other rulings of a season, given its label and first year."""
        return [each for each in self.adjustments if each.season in self._names(season, year)]

    def ties(self, rules: Rules) -> list[Tie]:
        """The bracket of a season's rules. If they are `neutral`, no single match has a host."""
        ties = [
            tie.model_copy(update={"host": "neutral"}) if rules.neutral and tie.games == 1 else tie
            for tie in self.brackets.get(rules.finals or "", ())
        ]
        if ties and rules.final_host:
            ties[-1] = ties[-1].model_copy(update={"host": rules.final_host})
        return ties

    def knows(self, season: str, year: int) -> bool:
        """Whether the season's rules are known. With no dated era, every season's are."""
        dated = [era for era in self.eras if era.first or era.last or era.seasons]
        return not dated or any(era.covers(self._names(season, year), year) for era in dated)

    def rules(self, season: str, year: int) -> Rules:
        """The rules of the season with this label and first year."""
        if self.knows(season, year):
            return self.usual_rules(season, year)
        years = [*range(year, _FIRST_YEAR, -1), *range(year, year + _LOOK_AHEAD)]
        known = (self._label(each) for each in years if self.knows(self._label(each), each))
        like = next(known, None)
        raise LeaguecastError(
            f"{self.name}: the rules for {season} are not known, so it has no table or season "
            "forecast; ratings and predictions still work. To supply them, save these lines as "
            "league.toml and use that as the league, or add the [[eras]] to the file that you "
            f'have:\n\nextends = "{self.preset}"\n[[eras]]\nseasons = ["{season}"]'
            + (f'\nlike = "{like}"' if like else "")
        )

    def usual_rules(self, season: str, year: int) -> Rules:
        """As much of a season's rules as is known."""
        merged = self._merged(self.eras, season, year)
        merged["points"] = TablePoints.model_construct(**merged.get("points", {})).checked()
        if merged["points"].depend_on_overtime:
            merged.setdefault("golden_point", 1)
        return Rules.model_construct(**merged)

    def _label(self, year: int) -> str:
        """That of the season which starts in a year."""
        return season_on(dt.date(year, 12, 31), self)[1]

    def _merged(self, eras: tuple[Era, ...], season: str, year: int) -> dict[str, Any]:
        """The keys of those eras that cover a season, each laid over the one before."""
        merged: dict[str, Any] = {}
        for index, era in enumerate(eras):
            if not era.covers(self._names(season, year), year):
                continue
            if era.like:
                merged = self._merged(eras[:index], *self._known_season(era.like))
                if merged.get("qualifying"):  # its entrants are its own
                    merged |= {"groups": {}, "hosts": ()}
            given = {key: value for key, value in era.given().items() if key in _RULES}
            given["points"] = merged.get("points", {}) | era.points.given()
            given["outcomes"] = merged.get("outcomes", {}) | era.outcomes
            given["unconfirmed"] = merged.get("unconfirmed", ()) + era.unconfirmed
            merged |= given
        return merged

    def _known_season(self, label: str) -> tuple[str, int]:
        """The label and first year of a season that an era is `like`."""
        year = first_year(label)
        for season in (label, self._label(year or 1)):
            if year and self.knows(season, year):
                return season, year
        raise LeaguecastError(f"eras: like = '{label}' names no season whose rules are known.")
