"""The bracket, with each team's chance of reaching and of winning each tie."""

from typing import NamedTuple

import numpy as np

from leaguecast.charts.wording import chance, day, heading
from leaguecast.site.bracket_layout import lay_out
from leaguecast.site.content import SiteContent
from leaguecast.site.page import Figure, Page, Values
from leaguecast.site.ties import Entrant, ShownTie, round_name

_MOST_LISTED = 4  # teams on the card of a tie that is still open
_MOST_LISTED_IN_FINAL = 8
_MOST_PAIRINGS = 6


class TieCard(NamedTuple):
    """One tie as it is drawn."""

    tie: ShownTie
    when: str
    listed: list[Entrant]
    others: float | None  # the chance that a team which is not listed wins it


def page(site: SiteContent) -> Page | None:
    title = heading(site.words.finals)
    final = site.title_tie or next(reversed(site.ties), None)
    if final:
        template, values = "finals.html", _bracket_values(site, final)
    elif site.rows.finals.any():
        template, values = "listed_finals.html", {"rounds": _listed_rounds(site)}
    else:
        return None
    headline = f"The road through the {site.words.finals}"
    description = f"The {site.season_name} {site.words.finals}: who plays whom, and who will win."
    favourites = sorted(final.entrants, key=lambda each: -each.wins) if final else []
    figures = [Figure(chance(each.wins), each.team, each.team) for each in favourites]
    if winner := final.winner if final else site.champion:
        headline = f"How the {site.words.finals} went"
        description = f"Every result in the {site.season_name} {site.words.finals}."
        figures = [Figure("Won", winner, winner)]
    return Page(
        "finals.html", template, title, headline, description, ("pairings",), figures, values
    )


def _bracket_values(site: SiteContent, final: ShownTie) -> Values:
    assert site.season
    layout = lay_out([tie.rules for tie in site.ties], _links_ruled_out(site.ties))
    cards = []
    by_column: dict[int, list[ShownTie]] = {}
    for tie, column in zip(site.ties, layout.columns, strict=True):
        by_column.setdefault(column, []).append(tie)
        most = _MOST_LISTED_IN_FINAL if tie is final else _MOST_LISTED
        listed = tie.entrants if len(tie.entrants) <= most + 1 else tie.entrants[:most]
        listed = sorted(listed, key=lambda each: -each.wins)
        others = _rest([each.wins for each in listed]) if len(listed) < len(tie.entrants) else None
        cards.append(TieCard(tie, _when(tie), listed, others))
    pairings = site.season.pairings.filter(tie=final.rules.name)
    likeliest = [] if final.paired else pairings.head(_MOST_PAIRINGS).to_dicts()
    return {
        "cards": cards,
        "layout": layout,
        "reading_order": sorted(range(len(cards)), key=layout.columns.__getitem__),
        "round_names": {column: round_name(ties) for column, ties in by_column.items()},
        "final_name": final.stage,
        "pairings": likeliest,
        "other_pairings": _rest([row["probability"] for row in likeliest]),
        "has_other_pairings": len(pairings) > len(likeliest),
    }


def _links_ruled_out(ties: list[ShownTie]) -> set[tuple[int, int]]:
    """Each pair of ties such that no winner of the first ever plays in the second."""
    winners = [{each.team for each in tie.entrants if each.wins} for tie in ties]
    return {
        (source, target)
        for target, tie in enumerate(ties)
        for source, teams in enumerate(winners)
        if teams.isdisjoint(tie.teams)
    }


def _when(tie: ShownTie) -> str:
    if tie.date is None:
        return "Date not set"
    return f"From {day(tie.date)}" if tie.format else day(tie.date, weekday=True)


def _rest(parts: list[float]) -> float:
    """What is left once some chances are rounded to whole percentages, so that a list adds up."""
    return max(1 - float(np.round(parts, 2).sum()), 0)


def _listed_rounds(site: SiteContent) -> dict[str, list[Values]]:
    """The file's finals by round, for a league whose rules have no bracket."""
    finals = [each for each in site.rounds if each.finals]
    return {each.name: site.matches.frame[each.rows].to_dicts() for each in finals}
