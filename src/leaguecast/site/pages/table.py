"""The real table, as it stands."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from leaguecast.base.text import counted
from leaguecast.charts.wording import heading, listing, long_date, spelt
from leaguecast.leagues.criteria import Criterion, Scope
from leaguecast.matches.decisions import decided
from leaguecast.site.content import SiteContent
from leaguecast.site.outcomes import ShownOutcome
from leaguecast.site.page import Figure, Page, Values

# Each column that a table may have: its heading, and what that stands for.
_COLUMNS = {
    "played": ("P", "Played"),
    "wins": ("W", "Won"),
    "draws": ("D", "Drawn"),
    "losses": ("L", "Lost"),
    "overtime_losses": ("OTL", "Lost in overtime or a shoot-out"),
    "byes": ("B", "Byes"),
    "points_for": ("For", "Scored"),
    "points_against": ("Agst", "Conceded"),
    "difference": ("Diff", "Scored less conceded"),
    "percentage": ("%", "100 times scored over conceded"),
    "tries": ("T", "Tries scored"),
    "bonus": ("BP", "Bonus points"),
    "points": ("Pts", "Points"),
    "points_per_game": ("PPG", "Points per game"),
}
# A league file's shorthand for its rules of ranking, replaced in this order.
_IN_FULL = {
    r"\bfor$": "{scores} scored",
    r"\bagainst$": "fewer {scores} conceded",
    r"(?<!try )\bdifference$": "{score} difference",
    r"^common (.+)": r"\1 against common opponents",
    r"^other conference top (\d+) (.+)": r"\2 against the other conference’s top \1",
    r"^conference top (\d+) (.+)": r"\2 against their conference’s top \1",
    r"^against winning teams (.+)": r"\1 against teams that have won at least half",
    "^last half wins$": "wins in the later half of their conference games",
    "^division winner$": "leading a division",
    "^division place$": "place in a division that they share",
    "^head-to-head sweep$": "a head-to-head sweep",
}
_RESTARTS: dict[bool | str, str] = {
    True: "After each split, those still level start again.",
    "head-to-head": "Those still level after head-to-head repeat it among themselves.",
    "each place": "Once one team is placed, those still level start again.",
}


class DividingLine(NamedTuple):
    """A line between two places, on one side of which teams have an outcome."""

    outcome: ShownOutcome
    far_end: int  # the outcome's furthest place from the line, or 0 if that ends the table
    has_other_ways: bool  # as with wild cards


def page(site: SiteContent) -> Page | None:
    if site.table is None or not site.started:
        return None
    rows = site.table.to_dicts()
    groups = by_group(rows)
    title = heading(site.words.table)
    leaders = sorted(rows, key=lambda row: row.get("overall", row["position"]))[:4]
    verb = "finished top of" if site.regular_over else "lead"
    headline = f"{leaders[0]['team']} {verb} the {site.words.table}"
    if len(groups) > 1:
        headline = f"The final {site.words.table}" if site.regular_over else "How it stands"
    tally = "points" if site.counts_points else "wins"
    totals = {row["team"]: counted(row[tally], tally) for row in leaders}
    points = listing([f"{team} {total}" for team, total in totals.items()][:3])
    description = f"The {site.season_name} {site.words.table}, with for and against: {points}."
    values = {
        "groups": groups,
        "columns": _columns(site, site.table),
        "order": ranking_rules(site),
        "lines": {group: dividing_lines(site, group) for group in groups},
        "ties_split": _ties_split(site, groups),
        "rulings": rulings(site),
    }
    figures = [Figure(total.replace("point", "pt"), team, team) for team, total in totals.items()]
    return Page(
        "table.html", "table.html", title, headline, description, ("table",), figures, values
    )


def _columns(site: SiteContent, table: pl.DataFrame) -> dict[str, tuple[str, str]]:
    """Those that this sport's followers expect."""
    columns = {name: words for name, words in _COLUMNS.items() if name in table}
    if "points_per_game" in columns and not site.counts_points:
        columns["points_per_game"] = ("Pct", "The share of games won, with a draw as half")
    unwanted = set() if site.counts_points else {"points"}
    if not any(table["draws"]):
        unwanted.add("draws")
    percentage_is_foreign = site.words.score == "goals" or "points_per_game" in columns
    criteria = site.competition.record.rules.criteria
    if percentage_is_foreign and "percentage" not in map(str, criteria):
        unwanted.add("percentage")
    return {name: words for name, words in columns.items() if name not in unwanted}


def by_group(rows: Iterable[Values]) -> dict[str, list[Values]]:
    """Teams' rows under their group's name, which is blank in a league of one table."""
    groups: dict[str, list[Values]] = {}
    for row in rows:
        groups.setdefault(row.get("group", ""), []).append(row)
    return groups


def rulings(site: SiteContent) -> list[str]:
    """A sentence on each deduction, overturned result and withdrawal and on the reading."""
    record = site.competition.record
    sentences = [f"{ruling.describe()}." for ruling in record.rulings]
    fate = "are struck out" if record.rules.withdrawal == "struck-out" else "since are forfeits"
    for team, date in site.withdrawn.items():
        sentences.append(f"{team} withdrew from {long_date(date)}, and their matches {fate}.")
    if as_read := decided(site.matches, site.season_index):
        sentences.append(as_read)
    return sentences


def dividing_lines(site: SiteContent, group: str) -> dict[int, DividingLine]:
    """The lines that mark off outcomes in a group's table, by the place that each follows."""
    competition = site.competition
    standings, groups = competition.standings, list(competition.record.groups)
    if group not in groups:  # it is one of a later phase's
        return {}
    first = standings.tables.slot(standings.tables.shown, groups.index(group), 0)
    size = int(standings.sizes[groups.index(group)])
    slots = dict(zip(competition.outcomes.names, competition.outcomes.slots, strict=True))
    play_offs = [tie for tie in competition.bracket.ties if tie.if_level]
    lines: dict[int, DividingLine] = {}
    for name, outcome in site.outcomes.items():
        places = [slot - first + 1 for slot in slots[name].tolist() if 0 <= slot - first < size]
        loses = competition.outcomes.definitions[name].loses
        places += [tie.away.place for tie in play_offs if tie.round == loses]
        if not 0 < len(places) < size or places == [1] or name == "last":
            continue
        top, foot = min(places), max(places)
        other_ways = bool((slots[name] // len(site.teams) != standings.tables.shown).any())
        if outcome.unwanted:
            lines.setdefault(top - 1, DividingLine(outcome, foot if foot < size else 0, other_ways))
        else:
            lines.setdefault(foot, DividingLine(outcome, top if top > 1 else 0, other_ways))
    return dict(sorted(lines.items()))


def ranking_rules(site: SiteContent) -> list[str]:
    """Sentences on how the table is ranked, with every condition. The first gives the main rule."""
    rules, tables = site.competition.record.rules, site.competition.standings.tables
    shown = tables[tables.shown]
    main, *tie_breaks = (_in_words(site, each) for each in shown.order[shown.primary :])
    sentences = [f"Teams are ranked by {main}."]
    if shown.primary:
        sentences = [f"Division leaders come first, and then the rest, each by {main}."]
    if tie_breaks:
        sentences.append(f"Level teams go by {'; then '.join(tie_breaks)}.")
    if rules.restart:
        sentences.append(_RESTARTS[rules.restart])
    if within := rules.orders.get("divisions"):
        steps = "; then ".join(_in_words(site, each, in_division=True) for each in within)
        sentences.append(f"Places within a division go by {steps}.")
    return sentences


def _in_words(site: SiteContent, criterion: Criterion, in_division: bool = False) -> str:
    """Such as "away goals scored" for "away for", with any condition on it."""
    rules = site.competition.record.rules
    words = _without_shorthand(site, str(criterion))
    conditions = [f"{criterion.tied} teams are level"] if criterion.tied else []
    if criterion.scope == Scope.DIVISION and not (criterion.own or in_division):
        conditions.append("they share a division")
    if "head-to-head" in words and rules.head_to_head_needs_all_meetings:
        conditions.append("they have played all their meetings")
    if criterion.scope == Scope.COMMON and rules.common_games_needed:
        conditions.append(f"each has {spelt(rules.common_games_needed)} such games")
    return f"{words} (only if {listing(conditions)})" if conditions else words


def _without_shorthand(site: SiteContent, rule: str) -> str:
    scores = site.words.score
    if not site.counts_points:
        rule = re.sub("(points|wins) per game", "win percentage", rule)
    for short, in_full in _IN_FULL.items():
        rule = re.sub(short, in_full.format(scores=scores, score=scores.removesuffix("s")), rule)
    return rule


def _ties_split(site: SiteContent, groups: dict[str, list[Values]]) -> list[str]:
    """Which rule parts each pair of level teams. A difference can be read off the table."""
    return [
        f"{above['team']} are above {below['team']} on {_without_shorthand(site, rule)}."
        for rows in groups.values()
        for above, below in pairwise(rows)
        if (rule := above["split_by"]) not in (None, "difference", "percentage", "lot", "ruling")
    ]
