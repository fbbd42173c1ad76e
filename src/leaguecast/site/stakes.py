"""What is at stake for each team, and what it would take, as claims that carry their evidence."""

from typing import NamedTuple

import numpy as np

from leaguecast.base.text import counted
from leaguecast.charts.season_charts import likely_totals
from leaguecast.charts.wording import chance, group_name, heading, ordinal, spelt
from leaguecast.site.content import SiteContent
from leaguecast.site.outcomes import TeamChance
from leaguecast.site.ties import ShownTie

_ALL_BUT_SETTLED = 0.05
_LIKELY = 0.75  # the chance of things going well that a team's target should give it
_WORTH_AIMING_FOR = 0.02  # the least that a target must add to that chance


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
