"""What the pages of one site share, each part worked out once."""

import datetime as dt
import re
import tomllib
from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import numpy as np
import polars as pl

from leaguecast.charts.drawing.colours import team_colour
from leaguecast.charts.drawing.text_size import text_width
from leaguecast.charts.history_charts import rating_history
from leaguecast.charts.odds_by_date import OddsLines, lines_by_outcome
from leaguecast.charts.rating_charts import rated_teams
from leaguecast.charts.wording import chance, heading, number, places_for
from leaguecast.competition.proofs.clinching import Target, rows_among
from leaguecast.competition.proofs.ways import Ways
from leaguecast.competition.proofs.wording import Wording
from leaguecast.competition.season import Competition
from leaguecast.competition.table.ladder import ladder
from leaguecast.evaluation.backtest import Backtest
from leaguecast.matches.matches import Matches
from leaguecast.matches.rounds import next_round, season_rounds
from leaguecast.models.ensemble import FittedEnsemble
from leaguecast.models.forecast import Forecast
from leaguecast.models.protocol import Fitted
from leaguecast.models.sport import is_low_scoring
from leaguecast.models.team_news import in_words
from leaguecast.simulation.scenarios import FEWEST_RUNS
from leaguecast.simulation.season import Season
from leaguecast.site.coming_matches import (
    MATCH,
    ComingMatch,
    MatchKey,
    coming_matches,
    keyed,
    listed_fixtures,
)
from leaguecast.site.edition import Edition
from leaguecast.site.file_names import slugs
from leaguecast.site.outcomes import (
    TeamChance,
    has_finals_without_rules,
    most_at_stake,
    shown_outcomes,
    team_chances,
)
from leaguecast.site.page import Values
from leaguecast.site.picker import (
    Certainties,
    Pickable,
    Picker,
    Picks,
    certainties,
    match_choices,
    tie_choices,
)
from leaguecast.site.ties import ShownTie, round_name, shown_ties

_EFFORT = 0.4  # of the work that `clinch` does. What it leaves unfinished is said to be so
_MOST_LEADING = 4
_RUN_HOME = 0.5  # it begins when a team's matches left are this share of those played
_WIDEST_WORD = 92  # pixels, which hold "Wolverhampton"


@cache
def explanations(name: str) -> dict[str, Any]:
    """The site's stock explanations, from `text/NAME.toml`."""
    return tomllib.loads((files(__package__) / "text" / f"{name}.toml").read_text("utf-8"))


class SiteContent:
    """A forecast, arranged for the pages. Templates know it as `site`."""

    def __init__(
        self, forecast: Season | Fitted, edition: Edition, backtest: Backtest | None = None
    ) -> None:
        self.season = season = forecast if isinstance(forecast, Season) else None
        self.fitted = forecast.fitted if isinstance(forecast, Season) else forecast
        self.edition = edition
        self.backtest = backtest
        self.matches = matches = self.fitted.matches
        self.league = matches.league
        self.words = self.league.words
        self.low_scoring = is_low_scoring(matches)
        self.today = edition.today or matches.as_of or dt.date.today()
        self.ratings = rated_teams(self.fitted)
        self.rating: dict[str, float] = dict(self.ratings.select("team", "rating").rows())

        self.season_index = self.competition.record.season if season else matches.coming_season
        self.season_label = matches.seasons[self.season_index]
        self.season_name = f"{self.league_name} {self.season_label}"
        self.name = edition.title or f"{self.league_name} forecast"
        # The season's matches in the chosen competition.
        self.rows = matches.take((matches.season == self.season_index) & matches.in_competition)
        # Whether its fixtures are unpublished, and were drawn at random.
        self.random_draw = "random_draw" in self.rows.frame and self.rows.frame["random_draw"].any()
        self.rounds = season_rounds(matches, self.season_index)
        self.overdue = listed_fixtures(matches).filter(pl.col("date") < self.today)
        self.withdrawn = matches.withdrawals(self.season_index)
        listed = matches.teams_in(self.season_index)
        self.teams = season.teams if season else [matches.teams[n] for n in listed]
        self.slugs = slugs(self.teams)
        self.team_pages = {team: f"teams/{slug}.html" for team, slug in self.slugs.items()}
        longest_first = "|".join(map(re.escape, sorted(self.teams, key=len, reverse=True)))
        self.team_name_pattern = re.compile(rf"(?<!\w)({longest_first})(?!\w)")
        # Whether a phone's tables have to be allowed to break a name within a word.
        name_parts = re.split(r"[ -]", " ".join(matches.teams))
        self.has_long_names = max(map(text_width, name_parts)) > _WIDEST_WORD

        self.table = ladder(self.competition.record) if season else None
        self.outcomes = shown_outcomes(season) if season else {}
        self.chances = team_chances(season, self.outcomes, edition) if season else {}
        self.ties = shown_ties(season) if season else []
        self.started = any(row["played"] for row in self.standings.values())
        self.finished = bool(season and season.mode == "finished")
        self.regular_over = bool(season and self.competition.regular_over)
        self.finals_without_rules = bool(season and has_finals_without_rules(season))
        # Some regular matches may wait on the table for their sides, as before a split.
        self.has_phase_to_come = bool(season and season.job.matches > season.job.regular)

    @property
    def competition(self) -> Competition:
        """For the pages that only a simulated season has."""
        assert self.season
        return self.season.competition

    @property
    def league_name(self) -> str:
        """The league, and which of its competitions this is where the files hold several."""
        competition = self.matches.competition
        own_names = " ".join([self.league.name, *self.league.competition_names])
        if not competition or competition.casefold() in own_names.casefold():
            return self.league.name
        return f"{self.league.name}: {competition}"

    def paint(self, team: str) -> str:
        """The CSS that gives an element a team's colour."""
        return "--light:{};--dark:{}".format(*team_colour(self.league, team))

    # The season

    @cached_property
    def standings(self) -> dict[str, Values]:
        """Each team's row of today's table with its expected totals, in the forecast's order."""
        if self.season is None or self.table is None:
            return {}
        today = {row["team"]: row for row in self.table.to_dicts()}
        return {row["team"]: row | today[row["team"]] for row in self.season.outcomes.to_dicts()}

    @cached_property
    def stakes(self) -> dict[str, TeamChance | None]:
        return {team: most_at_stake(own, self.regular_over) for team, own in self.chances.items()}

    @cached_property
    def regular_left(self) -> Counter[str]:
        """How many regular matches each team has to come."""
        fixtures = self.competition.regular.frame
        return Counter([*fixtures["home"], *fixtures["away"]])

    @cached_property
    def odds_by_date(self) -> dict[str, OddsLines]:
        """The kept odds of each outcome, once they have more than one date."""
        kept = self.edition.odds
        return lines_by_outcome(kept) if kept is not None and kept["date"].n_unique() > 1 else {}

    @cached_property
    def leading_outcomes(self) -> list[str]:
        """The outcomes that get a chart: those that matter most, in the order of the columns."""
        followed = [name for name, outcome in self.outcomes.items() if outcome.in_focus]
        if 0 < len(followed) < len(self.outcomes):
            return followed  # the publisher's own choice
        names = self.outcomes.keys() - {"last"}
        return self.foremost(names, _MOST_LEADING, lambda name: self.outcomes[name].importance)

    def foremost(self, names: set[str], most: int, merit: Callable[[str], float]) -> list[str]:
        """So many of some outcomes as have most merit, in the order of the columns."""
        ordered = [name for name in self.outcomes if name in names]
        kept = sorted(ordered, key=merit, reverse=True)[:most]
        return [name for name in ordered if name in kept]

    @cached_property
    def has_draws(self) -> bool:
        """Whether any match of the competition has been left without a winner."""
        matches = self.matches
        level = matches.played & matches.in_competition & (matches.margin == 0)
        return bool((level & ~matches.shootout).any())

    @property
    def counts_points(self) -> bool:
        """False where a table's points are no more than its wins, with a draw as half."""
        points = self.competition.record.rules.points
        return (points.win, points.loss) != (1, 0) or self.words.tally == "points"

    @cached_property
    def plain_points(self) -> dict[str, float]:
        """The points for a "win", "draw" and "loss", unless anything else can earn some."""
        points = self.competition.record.rules.points
        usual = {"win": points.win, "draw": points.draw, "loss": points.loss}
        bonus = points.losing_bonus or points.winning_bonus or points.try_bonus
        return {} if bonus or points.bye or points.depend_on_overtime else usual

    @property
    def title_tie(self) -> ShownTie | None:
        """The tie that decides the title, where one does."""
        number = self.competition.bracket.title if self.ties else None
        return next((tie for tie in self.ties if tie.number == number), None)

    @cached_property
    def tie_names(self) -> dict[tuple[dt.date, str, str], str]:
        """The name of the tie that each listed final belongs to."""
        games = [(game, tie.name) for tie in self.ties for game in tie.games]
        return {(game["date"], game["home"], game["away"]): name for game, name in games}

    @cached_property
    def champion(self) -> str | None:
        """The team that has won the title, once one has."""
        if self.finals_without_rules:
            return None
        for team, chances in self.chances.items():
            title = chances.get("champion")
            if title and title.proved and title.p > 0.5:
                return team
        return None

    # Ratings

    def about_model(self, key: str) -> str:
        """The model's `method` or its rating's `unit`, in this sport's words, or blank."""
        name = "ensemble" if isinstance(self.fitted, FittedEnsemble) else self.fitted.model.name
        text: str = explanations("models").get(name, {}).get(key, "")
        return text.format(score=self.words.score, season=self.words.season)

    def rating_text(self, rating: float) -> str:
        """A rating, to as many places as tell the teams apart."""
        values = list(self.rating.values()) or [0]
        return number(rating, places_for(max(values) - min(values)), signed=min(values) < 0)

    @cached_property
    def rating_history(self) -> pl.DataFrame:
        return rating_history(self.fitted)

    @cached_property
    def scored_tips(self) -> pl.DataFrame | None:
        """The kept tips of matches that have been played, and whether each was `blended`."""
        tips = self.edition.tips
        if tips is None:
            return None
        model = pl.col("model") if "model" in tips else pl.lit("")
        blended = model.cast(str).str.ends_with("(market blend)").fill_null(False)
        return tips.drop_nulls("actual_margin").with_columns(blended=blended)

    # Matches to come

    @cached_property
    def round_of(self) -> dict[MatchKey, str]:
        """The name of the round that each of the season's matches is in."""
        matches = self.matches.frame.select(MATCH)
        return {key: each.name for each in self.rounds for key in keyed(matches[each.rows])}

    @cached_property
    def next_forecast(self) -> Forecast | None:
        """The forecast of the round whose tips are shown."""
        fixtures = self.edition.next_round
        if fixtures is None:
            fixtures = self.matches.take(next_round(self.matches))
        fixtures = fixtures.take(fixtures.season == self.season_index)
        if self.season and self.competition.known_finals:
            finals = self.competition.fixtures.take(np.array(self._known_finals))
            if _pairings(fixtures) < _pairings(finals):  # the file has yet to list them all
                fixtures = finals
        if self.random_draw or not len(fixtures):
            return None
        return self.fitted.forecast_of(fixtures)

    @cached_property
    def next_matches(self) -> list[ComingMatch]:
        forecast = self.next_forecast
        return coming_matches(forecast, self.ties, self.edition.tips) if forecast else []

    @cached_property
    def next_round_name(self) -> str:
        longer_ties = {m.tie.name: m.tie for m in self.next_matches if m.tie and m.game}
        if longer_ties:
            return round_name(list(longer_ties.values()))
        names = [self.round_of.get(match.key) for match in self.next_matches]
        if names and all(names):
            return max(filter(None, names), key=names.count)
        if any(match.stage for match in self.next_matches):
            return heading(self.words.finals)
        return "Next matches"

    @cached_property
    def matches_left(self) -> list[ComingMatch]:
        """Every regular match that is left, and the finals whose pairings are known."""
        if self.season:
            rows = [*range(len(self.competition.regular)), *self._known_finals]
            fixtures = self.competition.fixtures.take(np.array(rows, int))
        else:
            fixtures = self.rows.take(self.rows.has_status("scheduled"))
        if self.random_draw or not len(fixtures):
            return []
        return coming_matches(self.fitted.forecast_of(fixtures), self.ties, self.edition.tips)

    @cached_property
    def swings(self) -> list[Values]:
        """What rides on the round that is shown, where that is more than noise.

        Each is a row of `Season.swings`, with its `outcome` and its `match`.
        """
        if not (self.season and self.season.watched):
            return []
        shown = {match.key: match for match in self.next_matches}
        game = pl.int_range(pl.len()).over(*MATCH, "team")
        swings = []
        for name, outcome in self.outcomes.items():
            if outcome.in_focus and outcome.importance:
                frame = self.season.swings(name).with_columns(game=game)
                for row in frame.drop_nulls("cheer_for").to_dicts():
                    if match := shown.get((row["date"], row["home"], row["away"], row["game"])):
                        swings.append(row | {"outcome": name, "match": match})
        return swings

    @cached_property
    def team_news(self) -> dict[MatchKey, dict[str, str]]:
        """By match of the round shown, a sentence on each side that has a team sheet or news."""
        if self.next_forecast is None:
            return {}
        news: dict[MatchKey, dict[str, str]] = {}
        games = np.array([match.key[-1] for match in self.next_matches])
        for game in range(games.max() + 1):  # each of a double-header has its own sides
            fixtures = self.next_forecast.fixtures.take(games == game)
            for row in self.fitted.team_news(fixtures).to_dicts():
                sentences = news.setdefault((row["date"], row["home"], row["away"], game), {})
                sentences[row["team"]] = in_words(row, self.low_scoring)
        return news

    @cached_property
    def players(self) -> pl.DataFrame:
        """What the season's teams' players are worth, the most valuable first."""
        return self.fitted.players().filter(pl.col("team").is_in(self.teams))

    # What could happen

    @cached_property
    def choices(self) -> list[Pickable]:
        if not self.season or self.random_draw:
            return []
        matches = match_choices(self.season, self.matches_left, self.round_of)
        return [*matches, *tie_choices(self.season, self.matches_left, self.ties)]

    @cached_property
    def picker(self) -> Picker | None:
        """None if there is nothing to pick, or if the season's runs are too few or are weighted."""
        season = self.season
        if not (season and self.choices) or season.job.forced or season.runs < 2 * FEWEST_RUNS:
            return None
        return Picker(season, self.matches_left, self.choices)

    @cached_property
    def ways(self) -> list[Ways]:
        """How the round that is shown can settle outcomes. In the finals, the bracket says that."""
        season = self.season
        if season is None or season.proved is None or self.regular_over or not self.next_forecast:
            return []
        rows = rows_among(self.competition, self.next_forecast.fixtures)
        return [each for each in season.clinching.ways(rows, effort=_EFFORT) if each.ways]

    @cached_property
    def clinching(self) -> list[Values]:
        """A `sentence` on each `team` and `outcome` of the table, the most important first."""
        if not self.ways:
            return []
        sentence = Wording(self.competition).sentence
        ranked = sorted(self.outcomes.values(), key=lambda each: -each.importance)
        return [
            ways._asdict() | {"sentence": sentence(ways)}
            for outcome in ranked
            for ways in self.ways
            if ways.outcome == outcome.name and outcome.by_table and outcome.importance
        ]

    @cached_property
    def targets(self) -> dict[str, Target]:
        """What each team that is on its run home can do, by its own results, about its stake."""
        asked = {
            (team, stake.outcome.name)
            for team, stake in self.stakes.items()
            if stake and 0 < self.regular_left[team] <= _RUN_HOME * self.standings[team]["played"]
        }
        if not (asked and self.season) or self.season.proved is None:
            return {}
        return {each.team: each for each in self.season.clinching.targets(asked)}

    @cached_property
    def certainties(self) -> Certainties:
        return certainties(self.season, self.choices, self.ways) if self.season else {}

    def as_picks(self, match: ComingMatch, result: str) -> Picks:
        """One match's result as a pick, unless it is only a part of a tie."""
        winner = {"home": match.home, "away": match.away}.get(result)
        for index, choice in enumerate(self.choices):
            if choice.match and choice.match.key == match.key and not match.game:
                return {index: choice.won_by(winner)}
        return {}

    def chance_given(self, team: str, outcome: str, picks: Picks, p: float) -> str:
        """A chance `p` after some results, or "Yes" or "No" if they are proved to settle it."""
        now = self.chances[team][outcome]
        met = [way.has for way in self.certainties.get((team, outcome), ()) if way.is_met(picks)]
        if now.proved or met:
            return "Yes" if (now.p > 0.5 if now.proved else met[0]) else "No"
        return chance(p)

    @cached_property
    def _known_finals(self) -> list[int]:
        """The rows of the finals whose pairings are known, in order of play."""
        rows = self.competition.fixtures.frame.with_row_index()[self.competition.known_finals]
        return rows.sort("date", "kickoff", maintain_order=True)["index"].to_list()


def _pairings(fixtures: Matches) -> set[frozenset[str]]:
    return {frozenset(sides) for sides in fixtures.frame.select("home", "away").rows()}
