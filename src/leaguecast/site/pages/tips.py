"""The round's tips, the matches that matter, and how the kept tips have fared."""

from leaguecast import charts
from leaguecast.charts.wording import chance, listing
from leaguecast.evaluation.scores import is_three_way
from leaguecast.site.coming_matches import MATCH, ComingMatch, keyed
from leaguecast.site.content import SiteContent
from leaguecast.site.page import Figure, Page, Values, embed
from leaguecast.site.stakes import matches_that_matter


def page(site: SiteContent) -> Page | None:
    coming, scored = site.next_matches, _scored_rounds(site)
    if not coming and not scored:
        return None
    figures = [_tip_figure(match) for match in coming]
    headline = f"The {site.words.season}’s tips"
    description = f"Every tip of the {site.season_name} {site.words.season}, and how it fared."
    match_charts, embeds = [], []
    if site.next_forecast:
        headline = f"{site.next_round_name}: the tips"
        tipped = listing([f"{figure.team} {figure.text}" for figure in figures[:4]])
        description = f"{site.season_name} tips, with chances and margins: {tipped}."
        match_charts = [charts.match(site.next_forecast, row) for row in range(len(coming))]
        embeds = [embed("tips", "tips.html", headline, f"{site.season_name}.", {})]
    values = {
        "match_charts": match_charts,
        "matter": matches_that_matter(site),
        "scored": scored,
        "season_tips": [tip for tips in scored.values() for tip in tips],
        "three_way": is_three_way(site.matches),
    }
    data = ("tips", "tip-record")
    return Page(
        "tips.html", "tips.html", "Tips", headline, description, data, figures, values, embeds
    )


def _tip_figure(match: ComingMatch) -> Figure:
    tipped = match.home if match.p_home >= match.p_away else match.away
    return Figure(chance(max(match.p_home, match.p_away)), tipped, tipped)


def _scored_rounds(site: SiteContent) -> dict[str, list[Values]]:
    """This season's scored tips under the name of their round, latest round first."""
    if site.scored_tips is None:
        return {}
    tips = site.scored_tips.filter(season=site.season_label).sort(MATCH, maintain_order=True)
    by_round: dict[str, list[Values]] = {each.name: [] for each in reversed(site.rounds)}
    for key, tip in keyed(tips).items():
        name = site.round_of.get(key)
        if name is None:  # the files have since changed the match
            name = min(site.rounds, key=lambda each: abs(each.opens - tip["date"])).name
        by_round[name].append(tip)
    return {name: own for name, own in by_round.items() if own}
