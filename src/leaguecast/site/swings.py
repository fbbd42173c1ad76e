"""What rides on each match of the coming round, for one team and for the whole league."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from leaguecast.site.coming_matches import ComingMatch, MatchKey
from leaguecast.site.content import SiteContent
from leaguecast.site.outcomes import TeamChance
from leaguecast.site.page import Values

_LEAST_SWING = 0.01
_AS_GOOD = 0.01  # a result that leaves a chance this near to its best will do as well
_MOST_CHEERS = 5


class Swing(NamedTuple):
    """A team's chance of one outcome after each result of one match."""

    match: ComingMatch
    team: str
    now: TeamChance
    after: dict[str, float]  # by "home", "away" and, where it is likely enough, "draw"
    texts: dict[str, str]  # the same in words, which are "Yes" or "No" with a proof

    @property
    def size(self) -> float:
        return max(self.after.values()) - min(self.after.values())

    @property
    def is_own(self) -> bool:
        return self.team in (self.match.home, self.match.away)

    @property
    def best(self) -> list[str]:
        """The results that are best for the team."""
        sign = -1 if self.now.outcome.unwanted else 1
        most = max(sign * p for p in self.after.values())
        near = min(_AS_GOOD, self.size / 4)
        return [result for result, p in self.after.items() if sign * p >= most - near]

    @property
    def hope(self) -> str:
        """Such as "Austria to win or draw". Nobody is told to hope that their own side loses."""
        sides = {"home": self.match.home, "away": self.match.away}
        winners = [sides[result] for result in self.best if result != "draw"]
        if self.is_own and self.team not in winners:
            return f"{self.team} to win"
        if len(winners) != 1:
            return "either to win" if winners else "a draw"
        return f"{winners[0]} to win{' or draw' if 'draw' in self.best else ''}"


def cheers(site: SiteContent, team: str, outcome: str) -> list[Swing]:
    """A team's own match, and the others that matter most to its chance of an outcome."""
    own = [row for row in site.swings if row["team"] == team and row["outcome"] == outcome]
    swings = _visible_swings(site, own)
    return sorted(swings, key=lambda each: (not each.is_own, -each.size))[:_MOST_CHEERS]


def matches_that_matter(site: SiteContent) -> list[tuple[float, Swing]]:
    """Each match's importance and its biggest swing, both weighed by how much outcomes matter."""
    biggest: dict[MatchKey, Swing] = {}
    importance: dict[MatchKey, float] = defaultdict(float)
    for row in site.swings:
        weighed = site.outcomes[row["outcome"]].importance * row["expected_change"]
        importance[row["match"].key] += weighed
    for swing in _visible_swings(site, site.swings):
        key = swing.match.key
        biggest[key] = max(biggest.get(key, swing), swing, key=_weight)
    in_order = sorted(biggest, key=lambda key: -importance[key])
    return [(importance[key], biggest[key]) for key in in_order]


def _weight(swing: Swing) -> float:
    return swing.now.outcome.importance * swing.size


def _visible_swings(site: SiteContent, rows: list[Values]) -> Iterator[Swing]:
    """Those that are large enough to see."""
    for row in rows:
        match, team, outcome = row["match"], row["team"], row["outcome"]
        has_draw = match.draw_is_likely and row["if_draw"] is not None
        results = ("home", "draw", "away") if has_draw else ("home", "away")
        after = {result: row[f"if_{result}"] for result in results}
        if None in after.values() or max(after.values()) - min(after.values()) < _LEAST_SWING:
            continue
        texts = {
            result: site.chance_given(team, outcome, site.as_picks(match, result), p)
            for result, p in after.items()
        }
        if len({*texts.values()}) > 1:
            yield Swing(match, team, site.chances[team][outcome], after, texts)
