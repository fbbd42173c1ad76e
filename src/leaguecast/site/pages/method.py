"""The account of the method, and the downloads with their columns explained."""

from leaguecast.models.ensemble import FittedEnsemble
from leaguecast.site.content import SiteContent
from leaguecast.site.page import Page
from leaguecast.site.pages.table import ranking_rules


def page(site: SiteContent) -> Page:
    summary = site.fitted.summary()
    members = site.fitted.members if isinstance(site.fitted, FittedEnsemble) else ()
    learnt = [each.summary().get("learnt_from") for each in members or [site.fitted]]
    values = {
        "weights": [
            f"{each.model.name} {summary[f'{each.model.name} weight']:.0%}" for each in members
        ],
        "learnt_from": next(filter(None, learnt), None),
        "method": site.about_model("method"),
        "unit": site.about_model("unit"),
        "order": ranking_rules(site) if site.season else [],
        "unconfirmed": site.competition.record.rules.unconfirmed if site.season else (),
    }
    return Page(
        path="about.html",
        template="method.html",
        title="Method",
        headline="How the forecast works",
        description=f"How the {site.league_name} forecast is made, and all its data to download.",
        data=(),
        values=values,
    )
