"""Ratings today and through history, and the best teams ever."""

import polars as pl

from leaguecast import charts
from leaguecast.charts.drawing.scales import padded
from leaguecast.charts.history_charts import by_season, small_history
from leaguecast.charts.rating_charts import halves
from leaguecast.charts.wording import listing
from leaguecast.site.content import SiteContent
from leaguecast.site.page import Figure, Page, Values

_MOST_BEST = 15
_MOST_TEAMS_IN_HINDSIGHT = 150  # rating afresh takes time as the square of the teams
_MOST_SEASONS_BY_MATCH = 8  # beyond which a small chart has one point for each season


def page(site: SiteContent) -> Page | None:
    if site.ratings.is_empty() or not site.matches.played.any():
        return None
    figures = [Figure(site.rating_text(value), team, team) for team, value in site.rating.items()]
    leaders = listing([figure.team for figure in figures[:3]])
    values = {"today": charts.ratings(site.fitted), "unit": site.about_model("unit")}
    return Page(
        path="ratings.html",
        template="ratings.html",
        title="Ratings",
        headline=f"{figures[0].team} are the strongest side",
        description=f"How good each {site.league_name} team is today, led by {leaders}.",
        data=("ratings", "rating-history"),
        figures=figures,
        values=values | _attack_and_defence(site) | _through_history(site),
    )


def _attack_and_defence(site: SiteContent) -> Values:
    is_rated = "attack" in site.ratings and "defence" in site.ratings
    if not (is_rated or site.started):
        return {"halves": None}
    teams, _ = halves(site.fitted)
    return {
        "halves": charts.attack_defence(site.fitted),
        "is_rated": is_rated,
        "best_attack": teams.sort("attack", maintain_order=True)["team"][-1],
        "best_defence": teams.sort("defence", maintain_order=True)["team"][-1],
    }


def _through_history(site: SiteContent) -> Values:
    history = site.rating_history
    teams = [team for team in site.rating if team in history["team"]]
    if not teams:
        return {"histories": {}, "best": []}
    seasons = by_season(history)
    count = seasons["season"].n_unique()
    is_long = count > _MOST_SEASONS_BY_MATCH
    shown = seasons if is_long else history
    scale = padded(shown.filter(pl.col("team").is_in(teams))["rating"].to_numpy())
    histories = {team: small_history(site.fitted, shown, team, scale) for team in teams}
    values = {"is_long": is_long, "first_season": history["season"][0], "histories": histories}
    return values | (_best_seasons(site, seasons) if count > 1 else {"best": []})


def _best_seasons(site: SiteContent, seasons: pl.DataFrame) -> Values:
    """Teams' best seasons, as the model judges them with hindsight or else as they were rated."""
    is_quick = len(site.matches.teams) <= _MOST_TEAMS_IN_HINDSIGHT
    judged = site.fitted.details().get("best") if is_quick else None
    hindsight = False
    if judged is not None and {"team", "season", "rating"} <= set(judged.columns):
        seasons, hindsight = judged.join(seasons, on=["team", "season"], how="semi"), True
    ranked = seasons.sort(-pl.col("rating"), "season", "team").select("season", "team", "rating")
    best = ranked.head(_MOST_BEST).join(_records(site), ["season", "team"], maintain_order="left")
    strongest = ranked.filter(team=site.ratings["team"][0], season=site.season_label)
    return {
        "best": best.to_dicts(),
        "hindsight": hindsight,
        "strongest_average": strongest["rating"].first(),
    }


def _records(site: SiteContent) -> pl.DataFrame:
    """The `wins`, `draws` and `losses` of each `team` in each `season`."""
    played = site.matches.frame.filter(site.matches.played & site.matches.in_competition)
    lead = pl.col("home_score") - pl.col("away_score")
    hosts = played.select("season", team="home", margin=lead)
    guests = played.select("season", team="away", margin=-lead)
    margin = pl.col("margin")
    by_team = pl.concat([hosts, guests]).group_by("season", "team")
    return by_team.agg(
        wins=(margin > 0).sum(), draws=(margin == 0).sum(), losses=(margin < 0).sum()
    )
