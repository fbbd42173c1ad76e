"""The picker: what a reader may pick, the seasons that it counts, and what picks would settle."""

import base64
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np

from leaguecast.charts.wording import heading
from leaguecast.competition.proofs.ways import Ways
from leaguecast.leagues.brackets import Tie
from leaguecast.leagues.rules import Outcome
from leaguecast.numeric.arrays import Ints
from leaguecast.simulation.scenarios import (
    RUNS_IN_A_WORD,
    Contest,
    Sample,
    Scenario,
    sample_seasons,
    scenarios,
)
from leaguecast.simulation.season import Season
from leaguecast.site.coming_matches import ComingMatch, MatchKey
from leaguecast.site.file_names import slugs
from leaguecast.site.ties import ShownTie, fed_by

Picks = dict[int, str]  # "home", "draw" or "away", by place among the choices
_MOST_BITS = 8 * 2_100_000  # which are 2.8 MB as text
_MOST_RUNS = 2  # as a multiple of the season's own. They fit when few matches are left
LONGEST_PICK = 5  # of one team's matches, which can always be picked
_ROUNDING = 1e-6
_UNDATED = "Date not set"
_MOST_MATCHES = 150  # each one more that can be picked leaves room for fewer seasons


@dataclass(frozen=True)
class Pickable:
    """A match or a tie whose winner can be picked."""

    name: str  # in the page's address. It outlasts a rebuild, so a shared link does too
    round: str
    contest: Contest
    chances: dict[str, float]  # by each result that can be picked
    match: ComingMatch | None  # of a tie, its next match
    tie: ShownTie | None = None

    @property
    def favourite(self) -> str:
        return "home" if self.chances["home"] >= self.chances["away"] else "away"

    def won_by(self, team: str | None) -> str:
        return {self.contest.home: "home", None: "draw", self.contest.away: "away"}[team]


class PackedSample(NamedTuple):
    """Rows of bits, one bit a season, and the row that answers each question."""

    runs: int
    script: bytes
    home_wins: list[int]  # by choice
    draws: list[int]
    outcomes: dict[tuple[str, str], int]  # by team and outcome

    @property
    def version(self) -> str:
        """For the script's address, so that no browser pairs a new page with old seasons."""
        return hashlib.sha256(self.script).hexdigest()[:10]


class Picker:
    """A season's choices, with a sample of its runs and each team's scenarios."""

    def __init__(self, season: Season, left: list[ComingMatch], choices: list[Pickable]) -> None:
        self.season = season
        self.every_choice = choices
        self.choices = _first_rounds(choices)
        self._has_draws = any(match.p_draw for match in left)

    @cached_property
    def sample(self) -> Sample:
        chances = self.season.outcomes.select(*self.season.labels).to_numpy()
        rows = np.count_nonzero((chances > 0) & (chances < 1))
        rows += len(self.choices) * (2 if self._has_draws else 1)
        runs = min(_MOST_RUNS * self.season.runs, max(_MOST_BITS // int(rows), RUNS_IN_A_WORD))
        return sample_seasons(self.season, [each.contest for each in self.every_choice], runs)

    @cached_property
    def scenarios(self) -> dict[str, dict[str, Scenario]]:
        """By team, then by name."""
        by_team: dict[str, dict[str, Scenario]] = {}
        for scenario in scenarios(self.season, self.sample):
            by_team.setdefault(scenario.team, {})[scenario.name] = scenario
        return by_team

    @cached_property
    def packed(self) -> PackedSample:
        """Rows that are alike, such as those of all that never happens, are shipped once."""
        sample, rows = self.sample, dict[bytes, int]()

        def row_of(seasons: Ints) -> int:
            return rows.setdefault(seasons.tobytes(), len(rows))

        home_wins = [row_of(each) for each in sample.home_wins[: len(self.choices)]]
        draws = [row_of(each) for each in sample.draws[: len(self.choices)]]
        outcomes = {
            (team, outcome): row_of(seasons)
            for outcome, by_team in zip(self.season.labels, sample.outcomes, strict=True)
            for team, seasons in zip(self.season.teams, by_team, strict=True)
        }
        runs = min(sample.runs, _MOST_BITS // len(rows) // RUNS_IN_A_WORD * RUNS_IN_A_WORD)
        text = base64.b64encode(b"".join(row[: runs // 8] for row in rows))
        return PackedSample(runs, b'const SEASONS = "%s";\n' % text, home_wins, draws, outcomes)

    @property
    def most_picks(self) -> int:
        """Two rounds' worth. Beyond that, the script's estimates are not to be trusted."""
        sizes = Counter(each.round for each in self.choices if each.round != _UNDATED)
        return max(sum(list(sizes.values())[:2]), len(self.season.teams), LONGEST_PICK)

    def picks(self, scenario: Scenario) -> Picks:
        winners = scenario.winners.items()
        return {index: self.every_choice[index].won_by(team) for index, team in winners}

    def address(self, scenario: Scenario, follow: str) -> str:
        """The query that makes a scenario's picks, if the picker can answer for them."""
        if max(scenario.winners) >= len(self.choices) or len(scenario.winners) > LONGEST_PICK:
            return ""
        query = {self.choices[index].name: result for index, result in self.picks(scenario).items()}
        return f"?{urlencode(query | {'follow': follow})}"


def match_choices(
    season: Season, left: list[ComingMatch], round_of: dict[MatchKey, str]
) -> Iterator[Pickable]:
    """The regular matches that are left."""
    record = season.competition.record
    # Where the file lacks a match, these rules cannot say who plays in it.
    sides_are_invented = not record.rules.meetings and record.rules.undrawn
    names, seen = slugs(record.entrants), Counter[str]()
    for row, match in enumerate(left[: len(season.competition.regular)]):
        if sides_are_invented and not match.date:
            continue
        name = f"{match.date or 'later'}_{names[match.home]}_{names[match.away]}"
        seen[name] += 1
        draw = {"draw": match.p_draw} if match.draw_is_likely else {}
        yield Pickable(
            name=name if seen[name] == 1 else f"{name}_{seen[name]}",
            round=round_of.get(match.key, _UNDATED),
            contest=Contest(match.home, match.away, row),
            chances={"home": match.p_home, **draw, "away": match.p_away},
            match=match,
        )


def tie_choices(season: Season, left: list[ComingMatch], ties: list[ShownTie]) -> list[Pickable]:
    """The open ties whose sides are known, in order of play."""
    names, choices = slugs(season.competition.record.entrants), []
    for tie in ties:
        if not tie.paired or tie.winner:
            continue
        home, away = tie.teams
        choice = Pickable(
            name=f"tie-{tie.number + 1}_{names[home]}_{names[away]}",
            round=heading(season.fitted.matches.league.words.finals),
            contest=Contest(home, away, tie.number, is_tie=True),
            chances={"home": tie.chance(home), "away": tie.chance(away)},
            match=next((match for match in left if match.tie is tie), None),
            tie=tie,
        )
        choices.append(choice)
    return sorted(choices, key=lambda each: left.index(each.match) if each.match else len(left))


def _first_rounds(choices: list[Pickable]) -> list[Pickable]:
    """As many as there is room for, stopping between two rounds where that can be done."""
    if len(choices) <= _MOST_MATCHES:
        return choices
    cut_round = choices[_MOST_MATCHES].round
    stop = next(index for index, each in enumerate(choices) if each.round == cut_round)
    return choices[: stop if stop > _MOST_MATCHES // 2 else _MOST_MATCHES]


class Certainty(NamedTuple):
    """Results after which a team has an outcome, or has not, whatever else happens."""

    has: bool
    needs: dict[int, list[str]]  # by place among the choices, the results that will do

    def is_met(self, picks: Picks) -> bool:
        return all(picks.get(index) in results for index, results in self.needs.items())


Certainties = dict[tuple[str, str], list[Certainty]]  # by team and outcome


def certainties(season: Season, choices: list[Pickable], ways: list[Ways]) -> Certainties:
    """From the proved ways that need only regular matches, and from the bracket."""
    found: Certainties = defaultdict(list)
    places = {each.contest.number: index for index, each in enumerate(choices) if not each.tie}
    for team, outcome, verdict, listed, _ in ways:
        for way in listed:
            if all(need.row in places for need in way):  # a tie is picked whole, not game by game
                needs = {places[need.row]: sorted(need.results) for need in way}
                found[team, outcome].append(Certainty(verdict == "clinched", needs))
    for team, outcome, certainty in _from_ties(season, choices):
        found[team, outcome].append(certainty)
    return found


def _from_ties(season: Season, choices: list[Pickable]) -> Iterator[tuple[str, str, Certainty]]:
    """What the bracket says of each open tie's winner and loser, where the runs bear it out."""
    competition = season.competition
    ties = list(competition.bracket.ties)
    chances = {row["team"]: row for row in season.outcomes.to_dicts()}
    for index, choice in enumerate(choices):
        if choice.tie is None:
            continue
        for team, result in product(choice.tie.teams, choice.chances):
            fate = "winner" if result == choice.won_by(team) else "loser"
            for name, outcome in competition.outcomes.definitions.items():
                has = _after_tie(choice.tie, fate, outcome, ties)
                if has is None or team not in chances:
                    continue
                p = chances[team][name] if has else 1 - chances[team][name]
                if p > choice.chances[result] - _ROUNDING:
                    yield team, name, Certainty(has, {index: [result]})


def _after_tie(tie: ShownTie, fate: str, outcome: Outcome, ties: list[Tie]) -> bool | None:
    """Whether a tie's "winner" or "loser" has an outcome that was open, if that settles it."""
    own = tie.rules
    if (outcome.wins if fate == "winner" else outcome.loses) in (own.round, own.name):
        return True
    following = [each for each in ties if own.name in fed_by(each, fate)]
    if following and all(outcome.reaches in (each.round, each.name) for each in following):
        return True
    named = {outcome.reaches, outcome.wins, outcome.loses}
    may_yet = any(named & {each.round, each.name} for each in following)
    is_out = fate == "loser" and not tie.loser_plays and not may_yet
    return False if is_out or not following else None
