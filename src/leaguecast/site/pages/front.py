"""The front page: the forecast table, the week's movers and what each team needs."""

from leaguecast.charts.drawing.chart import Chart
from leaguecast.charts.odds_by_date import odds_chart
from leaguecast.charts.wording import listing, long_date
from leaguecast.site.content import SiteContent
from leaguecast.site.outcomes import TeamChance
from leaguecast.site.page import Figure, Page, Values, embed
from leaguecast.site.pages.table import by_group, rulings
from leaguecast.site.stakes import claim, destiny

_MOST_MOVERS = 4
_MOST_CONTENDERS = 4
_OUTCOMES_ON_A_PHONE = 6
_CLOSE_RACE = 0.88  # the second team's chance, as a share of the favourite's
_OPEN_RACE = 0.75  # and the third team's
_CLEAR_FAVOURITE = 0.6


def page(site: SiteContent) -> Page:
    headline, contenders = summary(site)
    figures = [Figure(title.text, team, team) for team, title in contenders.items()]
    chances = listing([f"{team} {title.text}" for team, title in contenders.items()])
    description = f"{site.season_name}: {headline}."
    if len(contenders) > 1:
        description += f" The leading chances are {chances}."
    if not site.season:
        data = ("ratings", "tips")
        return Page("index.html", "unsimulated.html", "Forecast", headline, description, data)
    stakes = {team: f"{claim(site, team).text} {destiny(site, team)}" for team in site.standings}
    values = _table_values(site) | {
        "contenders": contenders,
        "movers": _movers(site),
        "stakes": stakes,
        "races": _races(site),
    }
    played = site.matches.last_played
    since = f"From results to {long_date(played)}. " if played else ""
    key = f"{since}✓ is certain and – is ruled out."
    return Page(
        path="index.html",
        template="forecast.html",
        title="Forecast",
        headline=headline,
        description=description,
        data=("forecast", "odds"),
        figures=figures,
        values=values,
        embeds=[embed("forecast", "index.html", f"{site.season_name} forecast", key, values)],
    )


def summary(site: SiteContent) -> tuple[str, dict[str, TeamChance]]:
    """The headline, and the teams that are likeliest to be champions."""
    prize = site.words.title
    if site.champion:
        return f"{site.champion} have won the {prize}", {}
    if site.finals_without_rules:
        return f"The {site.words.finals} will decide the {prize}", {}
    if not site.season:
        return "Ratings and tips" if site.next_matches else "How the teams rate", {}
    titles = {team: own["champion"] for team, own in site.chances.items() if "champion" in own}
    alive = sorted((team for team in titles if titles[team].p > 0), key=lambda t: -titles[t].p)
    if not alive:
        return f"How the {site.season_label} {site.words.season} could end", {}
    contenders = {team: titles[team] for team in alive[:_MOST_CONTENDERS]}
    first, second, third, *_ = [*(title.p for title in contenders.values()), 0, 0]
    if third > _OPEN_RACE * first:
        return f"The race for the {prize} is wide open", contenders
    if second > _CLOSE_RACE * first:
        return f"{listing(alive[:2])} are neck and neck for the {prize}", contenders
    degree = "clear favourites" if first > _CLEAR_FAVOURITE else "favourites"
    return f"{alive[0]} are {degree} for the {prize}", contenders


def _table_values(site: SiteContent) -> Values:
    rows = list(site.standings.values())
    if site.regular_over:
        rows.sort(key=lambda row: (row.get("group", ""), row["position"]))
    tally = site.words.tally
    groups = by_group(rows)
    if len(groups) > 1:
        names = sorted(site.outcomes, key=lambda name: name != "champion")
        rows.sort(key=lambda row: [-site.chances[row["team"]][name].p for name in names])
    return {
        "groups": groups,
        "all_rows": rows,
        "minor": _minor_outcomes(site),
        "has_draws": any(row["draws"] for row in rows),
        "lowest": min(row[f"{tally}_low"] for row in rows),
        "highest": max(row[f"{tally}_high"] for row in rows),
        "rulings": rulings(site),
    }


def _minor_outcomes(site: SiteContent) -> list[str]:
    """The outcomes that a phone has no room for: first those that are settled for everyone."""

    def dullness(name: str) -> tuple[bool, bool]:
        settled = all(own[name].proved for own in site.chances.values())
        return settled and name != "champion", name not in site.leading_outcomes

    return sorted(site.outcomes, key=dullness)[_OUTCOMES_ON_A_PHONE:]


def _movers(site: SiteContent) -> dict[str, list[tuple[str, TeamChance]]]:
    """The teams whose prospects rose most and fell most, each with the outcome that moved most."""
    moves = []
    for team, own in site.chances.items():
        if site.regular_over and "champion" in own:
            moves.append((team, own["champion"]))
        else:
            aims = [each for each in own.values() if not each.is_in_between]
            moves.append((team, max(aims or own.values(), key=_weighed_change)))
    moves.sort(key=lambda move: -_weighed_change(move[1]))
    lists = {
        "Better off": [(team, moved) for team, moved in moves if moved.gain > 0],
        "Worse off": [(team, moved) for team, moved in moves if moved.gain < 0],
    }
    return {title: teams[:_MOST_MOVERS] for title, teams in lists.items() if teams}


def _weighed_change(moved: TeamChance) -> float:
    return moved.outcome.importance * abs(moved.change)


def _races(site: SiteContent) -> dict[str, Chart]:
    """By label, the chart of each leading outcome through the season. The title comes first."""
    races = {}
    for name in sorted(site.leading_outcomes, key=lambda name: name != "champion"):
        label = site.outcomes[name].label
        if name in site.odds_by_date:
            races[label] = odds_chart(site.odds_by_date[name], site.league, label)
    return races
