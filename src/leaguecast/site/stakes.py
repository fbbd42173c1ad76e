"""What is at stake for each team: what it would take, and what rides on each coming match."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from leaguecast.base.text import counted
from leaguecast.charts.season_charts import likely_totals
from leaguecast.charts.wording import chance, group_name, heading, ordinal, spelt
from leaguecast.site.coming_matches import ComingMatch, MatchKey
from leaguecast.site.content import SiteContent
from leaguecast.site.outcomes import TeamChance
from leaguecast.site.page import Values
from leaguecast.site.ties import ShownTie

_ALL_BUT_SETTLED = 0.05
_LIKELY = 0.75  # the chance of things going well that a team's target should give it
_WORTH_AIMING_FOR = 0.02  # the least that a target must add to that chance
_LEAST_SWING = 0.01
_AS_GOOD = 0.01  # a result that leaves a chance this near to its best will do as well
_MOST_CHEERS = 5


class QuotedChance(NamedTuple):
    """A chance that is quoted: of an outcome, perhaps on a `total`, or else of a `place`."""

    p: float
    outcome: str | None = None
    total: float | None = None
    place: int | None = None


class Claim(NamedTuple):
    """A sentence about a team, with what stands behind each of its percentages in turn."""

    text: str
    evidence: tuple[QuotedChance, ...] = ()


def claim(site: SiteContent, team: str) -> Claim:
    """One plain sentence on where a team's season stands."""
    if team in site.withdrawn:
        return Claim(f"They have withdrawn from the {site.words.season}.")
    if site.regular_over:
        return _after_the_regular_season(site, team)
    stake = site.stakes[team]
    if stake and (target := _what_it_takes(site, team, stake)):
        return target
    finish = _likeliest_finish(site, team)
    title = site.chances[team].get("champion")
    if title and title.p > 1 - _ALL_BUT_SETTLED and not stake:
        if title.proved:
            return Claim(f"They have won the {site.words.title}.")
        stake = title
    if stake:
        return _with_chance(finish, stake)
    hopes = [each for each in site.chances[team].values() if not each.outcome.unwanted]
    if hopes and all(each.proved and each.p < 0.5 for each in hopes):
        return finish._replace(text=f"They are out of the running. {finish.text}.")
    return finish._replace(text=f"{finish.text}.")


def destiny(site: SiteContent, team: str) -> str:
    """Once the run home has begun: whether what is at stake is in a team's own hands."""
    stake, target = site.stakes[team], site.targets.get(team)
    if not (stake and target and target.own_destiny):
        return ""
    aim = f"{'stay clear' if stake.outcome.unwanted else 'make sure'} of {stake.outcome.noun}"
    if target.magic_number:
        more = counted(target.magic_number, site.words.tally)
        return f"They control their own destiny: their magic number, to {aim}, is {more}."
    run = "a win" if site.regular_left[team] == 1 else "winning every match"
    return f"They control their own destiny: {run} is enough to {aim}."


def _with_chance(opening: Claim, stake: TeamChance) -> Claim:
    text = f"{opening.text}, and their {stake.outcome.phrase} is {stake.text}."
    return Claim(text, (*opening.evidence, QuotedChance(stake.p, stake.outcome.name)))


def _what_it_takes(site: SiteContent, team: str, stake: TeamChance) -> Claim | None:
    """The lowest total that makes things likely to go well or, failing that, the best there is."""
    assert site.season
    outcome = stake.outcome
    if not (outcome.by_table and outcome.in_focus):
        return None
    totals = likely_totals(site.season, team, outcome.name)
    p = np.array([then for _, then in totals])
    well, well_now = (1 - p, 1 - stake.p) if outcome.unwanted else (p, stake.p)
    from_here_on = np.minimum.accumulate(well[::-1])[::-1]
    enough = np.flatnonzero(from_here_on >= max(_LIKELY, (1 + well_now) / 2))
    row = int(enough[0]) if len(enough) else len(p) - 1
    if well[row] < well_now + _WORTH_AIMING_FOR:
        return None
    total, then = totals[row]
    run = _run_in_words(site, team, outcome.name, total)
    change = f"their {outcome.phrase} from {stake.text} to {chance(then)}"
    text = f"Even {run} would only take" if well[row] < 0.5 else f"{heading(run)} would take"
    evidence = QuotedChance(stake.p, outcome.name), QuotedChance(then, outcome.name, total)
    return Claim(f"{text} {change}.", evidence)


def _run_in_words(site: SiteContent, team: str, outcome: str, total: float) -> str:
    """Such as "five wins from the last seven", if a total can be put that way."""
    assert site.season
    tally, left = site.words.tally, site.regular_left[team]
    more = total - site.standings[team][tally]
    phase = site.season.tally_phase(outcome)
    byes_count = tally == "points" and site.competition.record.rules.points.bye
    if site.has_phase_to_come or phase or byes_count or more <= 0:
        return f"ending the {phase or site.words.season} on {counted(total, tally)}"
    if not site.started:
        return f"{spelt(more, tally)} from their {spelt(left, 'matches')}"
    matches = "the last match" if left == 1 else f"the last {spelt(left)}"
    if tally == "wins":
        return f"winning {matches}" if more == left else f"{spelt(more, tally)} from {matches}"
    for result, verb in (("win", "winning"), ("draw", "drawing")):
        if left == 1 and site.plain_points.get(result) == more:
            return f"{verb} {matches}"
    return f"{spelt(more, tally)} from {matches}{' matches' if left > 1 else ''}"


def _likeliest_finish(site: SiteContent, team: str) -> Claim:
    """The start of a sentence."""
    assert site.season
    places = site.season.group_positions.filter(team=team)
    p, place = max(zip(places["probability"], places["position"], strict=True))
    where = f" in {group_name(places['group'][0])}" if "group" in places else ""
    text = f"Their likeliest finish is {ordinal(place)}{where} ({chance(p)})"
    return Claim(text, (QuotedChance(p, place=place),))


def _after_the_regular_season(site: SiteContent, team: str) -> Claim:
    if team == site.champion:
        return Claim(f"They have won the {site.words.title}.")
    opening = Claim(_how_far_they_are(site, team))
    title = site.chances[team].get("champion")
    if site.ties and title and title.p > 0:
        return _with_chance(opening, title)
    return Claim(f"{opening.text}.")


def _how_far_they_are(site: SiteContent, team: str) -> str:
    row = site.standings[team]
    finished = f"They finished {ordinal(row['position'])}"
    if "group" in row:
        finished += f" in {group_name(row['group'])}"
    theirs = [tie for tie in site.ties if any(e.team == team and e.certain for e in tie.entrants)]
    if not theirs:
        return finished
    tie = theirs[-1]
    if tie.winner:
        verb = "won" if tie.winner == team else "lost"
        whose = "their" if tie.stage.endswith("final") else "in the"
        return f"{finished}, and {verb} {'the' if tie is site.title_tie else whose} {tie.stage}"
    second_chance = ", with a second chance if they lose" if tie.loser_plays else ""
    return f"They {_state_of(tie, team)} in the {tie.stage}{second_chance}"


def _state_of(tie: ShownTie, team: str) -> str:
    """Such as "play Carlton" or "lead Carlton 2–1"."""
    if not tie.paired:
        return "are"
    opponent = next(each for each in tie.teams if each != team)
    if not (tie.format and tie.score):
        return f"play {opponent}"
    ours, theirs = tie.score[team], tie.score[opponent]
    if ours == theirs:
        return f"are level with {opponent} at {ours}–{theirs}"
    return f"{'lead' if ours > theirs else 'trail'} {opponent} {ours}–{theirs}"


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
