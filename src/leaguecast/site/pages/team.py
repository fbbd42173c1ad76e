"""A page for each team."""

from collections.abc import Iterator

import polars as pl

from leaguecast import charts
from leaguecast.charts.drawing.chart import Chart
from leaguecast.charts.history_charts import rating_lines
from leaguecast.charts.odds_by_date import odds_chart
from leaguecast.matches.columns import RESULT_COLUMNS
from leaguecast.site.coming_matches import MATCH
from leaguecast.site.content import SiteContent
from leaguecast.site.outcomes import TeamChance
from leaguecast.site.page import Figure, Page, Values
from leaguecast.site.pages.what_if import team_scenarios
from leaguecast.site.stakes import cheers, claim, destiny
from leaguecast.site.ties import match_winner

_RECENT_SEASONS = 4  # in the chart of every match's rating
_DATA = ("forecast", "positions", "scenarios", "odds", "rating-history", "players")


def pages(site: SiteContent) -> Iterator[Page]:
    decided = site.rows.frame.filter(site.rows.has_status("played", "awarded"))
    results = decided.select(*MATCH, "neutral", *RESULT_COLUMNS).reverse().to_dicts()
    recent = site.rating_history.filter(pl.col("time") >= site.season_index - _RECENT_SEASONS + 1)
    return (_page(site, team, results, recent) for team in site.teams)


def _page(site: SiteContent, team: str, results: list[Values], ratings: pl.DataFrame) -> Page:
    own = [match for match in results if team in (match["home"], match["away"])]
    fixtures = [match for match in site.matches_left if team in (match.home, match.away)]
    to_come = [
        match for match in fixtures if match.stage or (match.date and match.date >= site.today)
    ]
    values = {
        "team": team,
        "rank": list(site.rating).index(team) + 1 if team in site.rating else None,
        "unit": site.about_model("unit"),
        "history": rating_lines(site.fitted, ratings, [team]) if team in ratings["team"] else None,
        "news": next((own[team] for own in site.team_news.values() if team in own), ""),
        "players": site.players.filter(team=team).to_dicts(),
        "player_places": 2 if site.low_scoring else 1,
        "fixtures": fixtures,
        "next_match": next(iter(to_come), None),
        "results": [match | _verdict(match, team) for match in own],
    }
    description = f"{team} in the {site.season_name} {site.words.season}."
    figures = []
    if site.season:
        values |= _prospects(site, team)
        description += f" {values['sentence']}"
        chances = [site.chances[team][name] for name in site.leading_outcomes]
        figures = [Figure(each.text, each.outcome.label, team) for each in chances]
    return Page(site.team_pages[team], "team.html", team, team, description, _DATA, figures, values)


def _verdict(match: Values, team: str) -> Values:
    """How a match ended for a team: in words, and as "won", "drew" or "lost"."""
    winner = match_winner(match)
    result = "won" if winner == team else "lost"
    if match["awarded_to"]:
        return {"verdict": "Awarded win" if winner == team else "Awarded loss", "result": result}
    if match["home_score"] is None:
        return {"verdict": "Double forfeit", "result": "lost"}
    if winner is None:
        return {"verdict": "Drew", "result": "drew"}
    verdict = "Drew" if match["home_score"] == match["away_score"] else result.capitalize()
    if match["shootout_winner"] == winner and verdict != "Drew":  # the score may have its one goal
        verdict += " after a shoot-out"
    elif match["shootout_winner"]:  # after a second leg, the match itself need not be level
        verdict += ", won shoot-out" if match["shootout_winner"] == team else ", lost shoot-out"
    return {"verdict": verdict, "result": result}


def _prospects(site: SiteContent, team: str) -> Values:
    assert site.season
    stake = site.stakes[team]
    values: Values = {
        "sentence": claim(site, team).text,
        "destiny": destiny(site, team),
        "stake": stake,
        "scenarios": team_scenarios(site, team),
        "trends": _trends(site, team, stake),
        "cheers": cheers(site, team, stake.outcome.name) if stake else [],
        "finish": None,
        "needed": None,
    }
    if not site.regular_over and team not in site.withdrawn:
        values["finish"] = charts.finish(site.season, team)
        if stake and stake.outcome.in_focus and stake.outcome.by_table:
            values["needed"] = charts.needed(site.season, team, stake.outcome.name)
    return values


def _trends(site: SiteContent, team: str, stake: TeamChance | None) -> dict[str, Chart]:
    """By label, the charts of what is at stake and of each leading outcome that was ever on."""
    trends = {}
    for name in [*site.leading_outcomes, stake.outcome.name] if stake else site.leading_outcomes:
        lines, label = site.odds_by_date.get(name, {}), site.outcomes[name].label
        if label not in trends and team in lines and max(lines[team].chances) >= 0.01:
            trends[label] = odds_chart(lines, site.league, label, team)
    return trends
