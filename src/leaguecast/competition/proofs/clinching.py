"""What is proved of a season's outcomes, and what more it would take."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np
import polars as pl

from leaguecast.competition.proofs.judge import Finish
from leaguecast.competition.proofs.level_rivals import LevelRivals
from leaguecast.competition.proofs.own_results import SweepRace, Sweeps, TieRace, UntracedRace
from leaguecast.competition.proofs.race import Counter, Race
from leaguecast.competition.proofs.routes import NO_ROUTE, SURE, Claim, Route, RouteFinder, Routes
from leaguecast.competition.proofs.run_in import AWAY, DRAW, HOME, RESULTS, RunIn
from leaguecast.competition.proofs.search import OutOfWork, Work, share_work
from leaguecast.competition.proofs.ways import Need, Verdict, Way, WayFinder, Ways, in_order, widest
from leaguecast.competition.season import Competition
from leaguecast.competition.table.ladder import season_record
from leaguecast.competition.table.totals import HALVES, POINTS, WINS
from leaguecast.matches.matches import DateLike, Matches
from leaguecast.matches.rounds import next_round
from leaguecast.numeric.arrays import Bools, Floats, Ints

# Work is counted in steps, of which a processor takes about 400 million a second.
PROOF_STEPS = 320_000_000  # for one claim
_USUAL_TEAMS = 40  # a larger league has more claims, each with more rivals, so each gets less
# These are shared among all the questions that are asked at once.
CLINCHING_STEPS, OTHER_WAYS_STEPS = 600_000_000, 250_000_000  # ways to win something, and the rest
RARE_WAYS_STEPS = 80_000_000  # ways that turn on opponents' records
TARGET_STEPS = 150_000_000  # for own destiny, and again for magic numbers
VERDICTS: tuple[Verdict, ...] = ("clinched", "eliminated")
Asked = Collection[tuple[str, str]]  # teams, each with an outcome. None asks about them all
_AnyRace = Race | SweepRace | TieRace | UntracedRace
_LOPSIDED_SEASONS = 100
_NO_MATCHES = np.zeros(0, np.int64)
_ROUNDING = 1e-6  # more than a simulated chance can be out by


class Target(NamedTuple):
    """What a team can do by its own results, to clinch an outcome or to escape an unwanted one."""

    team: str
    outcome: str
    verdict: Verdict
    own_destiny: bool | None  # whether winning every match is enough; None if not found
    magic_number: float | None  # the fewest further wins or points that are enough


class _Question(NamedTuple):
    """A verdict that is not proved, and the claims that each of its routes still needs."""

    team: str
    outcome: str
    verdict: Verdict
    routes: Routes


def clinched(
    matches: Matches, season: str | int | None = None, *, as_of: DateLike | None = None
) -> pl.DataFrame:
    """What each team is proved to have won or lost, whatever the remaining results.

    Args:
        matches: The results and fixtures, from `read_matches`.
        season: A season's label or first year. By default, the current season.
        as_of: Use only what was known on the morning of this date.

    Returns:
        `team`, and a column for each of the league's outcomes: true if the team has clinched it,
        false if it is out of reach, and null while it is open or cannot be proved.

    Examples:
        >>> import leaguecast as lc
        >>> proved = lc.clinched(lc.invent("epl", [2025]).matches)
        >>> proved["champion"].sum(), proved["relegated"].sum()
        (1, 3)
    """
    return Clinching(Competition(season_record(matches, season, as_of))).proved()


def verdicts(proved: pl.DataFrame) -> pl.DataFrame:
    """`team`, and the names of the outcomes that it has `clinched` and is `eliminated` from."""

    def listing(verdict: bool) -> pl.Expr:
        names = [pl.when(pl.col(name) == verdict).then(pl.lit(name)) for name in proved.columns[1:]]
        return pl.concat_str(names, separator=" ", ignore_nulls=True).replace("", None)

    return proved.select("team", clinched=listing(True), eliminated=listing(False))


def coming_round(season: Competition) -> tuple[int, ...]:
    """The rows of a season's fixtures that are in its next round."""
    if not len(season.regular):
        return tuple(season.known_rows)
    matches = season.record.matches
    listed = rows_among(season, matches.take(next_round(matches)))
    return listed or tuple(next_round(season.regular).tolist())


def rows_among(season: Competition, fixtures: Matches) -> tuple[int, ...]:
    """The rows of a season's fixtures that are these matches."""
    wanted, rows = set(fixtures.frame.select("date", "home", "away").rows()), season.known_rows
    known = season.fixtures.frame.select("date", "home", "away")[rows].rows()
    return tuple(row for row, match in zip(rows, known, strict=True) if match in wanted)


class Clinching:
    """A season's proofs, if some rows of its fixtures are `given` a result from `RESULTS`.

    Simulated `chances[outcome, team]` save work, as a run is a counter-example. They change no
    answer. Here a match is counted by its place among the season's `known_rows`.
    """

    def __init__(
        self,
        season: Competition,
        given: Mapping[int, str] | None = None,
        chances: Floats | None = None,
    ) -> None:
        self.season, self.run_in, self.chances = season, RunIn(season), chances
        self._finder, self._rows = RouteFinder(self.run_in), season.known_rows
        self._possible = self._possible_results(given or {})
        self._level_rivals = cache(partial(LevelRivals, self.run_in))
        self._race, self._holds = cache(self._new_race), cache(self._is_proved)
        self._lopsided_totals = cache(lambda phase: self.run_in.final_totals(self._lopsided, phase))
        self._routes, self.verdict = cache(self._find_routes), cache(self._find_verdict)

    def _possible_results(self, given: Mapping[int, str]) -> Bools:
        """`[match, result]`. A final has a winner, unless it is a leg."""
        season, games = self.season, self.season.knockout.plan.games
        possible = np.ones((len(self._rows), len(RESULTS)), bool)
        possible[:, DRAW] = DRAW in self.run_in.result_of
        for match, row in list(enumerate(self._rows))[self.run_in.matches :]:
            tie = games["tie"][games["row"] == row][0]
            possible[match, DRAW] = season.bracket.ties[tie].legs == 2
        for match, row in enumerate(self._rows):
            if row in given and possible[match, RESULTS.index(given[row])]:
                possible[match] = [result == given[row] for result in RESULTS]
        return possible

    def _new_race(self, claim: Claim) -> _AnyRace:
        if isinstance(claim, Finish):
            return Race(self._level_rivals(self.run_in.tables[claim.line.table].phase), claim)
        if isinstance(claim, Sweeps):
            return SweepRace(self.run_in, claim)
        return UntracedRace() if claim is None else TieRace(self.season, claim)

    def _find_routes(self, team: int, outcome: int, verdict: Verdict) -> Routes:
        slots = self.season.outcomes.slots[outcome].tolist()
        if self.season.record.withdrawn[team]:
            return SURE if verdict == "eliminated" else NO_ROUTE
        find = self._finder.clinching if verdict == "clinched" else self._finder.eliminating
        return find(team, slots)

    def _is_proved(self, claim: Claim) -> bool:
        if self._is_far_off(claim):
            return False
        share = min(_USUAL_TEAMS / self.run_in.tables.teams, 1) ** 2
        work, free = Work(int(share * PROOF_STEPS)), np.zeros_like(self._possible)
        try:
            return not self._race(claim).counter(self._possible, free, work)
        except OutOfWork:
            return False

    def _is_far_off(self, claim: Claim, matches: Ints = _NO_MATCHES) -> bool:
        """Whether a claim is seen to fail in a lopsided season, whatever these matches' results.

        That refutes most claims, and costs less than setting up a search.
        """
        race, run_in = self._race(claim), self.run_in
        if not isinstance(race, Race) or run_in.standings.sweep_bonus:
            return False
        sides = run_in.sides[:, matches[matches < run_in.matches]]
        counts = np.bincount(sides.ravel(), minlength=run_in.tables.teams)
        swings = np.outer(counts, np.ptp(run_in.gains, axis=(1, 2)))
        return race.is_far_off(self._lopsided_totals(race.phase), swings)

    @cached_property
    def _lopsided(self) -> Ints:
        """`endings[season, match]`, in which the stronger side wins whenever it may."""
        run_in = self.run_in
        strength = np.random.default_rng(0).random((_LOPSIDED_SEASONS, run_in.tables.teams))
        lead = np.subtract(*strength[:, run_in.sides].swapaxes(0, 1))[..., np.newaxis]
        is_possible = self._possible[: run_in.matches, run_in.result_of]
        endings: Ints = np.where(is_possible, lead * (DRAW - run_in.result_of), -1).argmax(2)
        return endings

    def _find_verdict(self, team: int, outcome: int) -> Verdict | None:
        for verdict, sure in zip(VERDICTS, (1, 0), strict=True):
            if self.chances is not None and abs(self.chances[outcome, team] - sure) > _ROUNDING:
                continue
            if any(all(map(self._holds, route)) for route in self._routes(team, outcome, verdict)):
                return verdict
        return None

    def proved(self) -> pl.DataFrame:
        """As `clinched`."""
        teams = self.season.record.teams
        as_flag = {"clinched": True, "eliminated": False, None: None}
        columns = {
            name: [as_flag[self.verdict(team, outcome)] for team in range(len(teams))]
            for outcome, name in enumerate(self.season.outcomes.names)
        }
        schema = dict.fromkeys(columns, pl.Boolean)
        return pl.DataFrame({"team": teams} | columns, schema_overrides=schema)

    def _open_questions(self, asked: Asked | None) -> Iterator[_Question]:
        teams, names = self.season.record.teams, self.season.outcomes.names
        for team, outcome in np.ndindex(len(teams), len(names)):
            if asked is not None and (teams[team], names[outcome]) not in asked:
                continue
            for verdict in VERDICTS if self.verdict(team, outcome) is None else ():
                routes = self._routes(team, outcome, verdict)
                left = [self._unproved(route) for route in routes]
                yield _Question(teams[team], names[outcome], verdict, left)

    def _unproved(self, route: Route) -> Route:
        """The claims that are left of a route, which is known to have some."""
        return tuple(claim for claim in route if len(route) == 1 or not self._holds(claim))

    def ways(
        self, rows: Sequence[int] | None = None, asked: Asked | None = None, effort: float = 1
    ) -> list[Ways]:
        """How the coming round, or these rows of the fixtures, can settle each open outcome.

        `effort` scales the limit on work.
        """
        matches = self._coming() if rows is None else np.flatnonzero(np.isin(self._rows, rows))
        questions, listed = list(self._open_questions(asked)) if len(matches) else [], []
        finders = {
            route: WayFinder(partial(self._counter, route, matches), self._possible[matches])
            for route in dict.fromkeys(route for each in questions for route in each.routes)
            if not any(self._is_far_off(claim, matches) for claim in route)
        }
        hopes = {route for each in questions if self._is_to_win(each) for route in each.routes}
        for is_hope, steps in ((True, CLINCHING_STEPS), (False, OTHER_WAYS_STEPS)):
            jobs = [
                each.find_plain for route, each in finders.items() if (route in hopes) == is_hope
            ]
            share_work(jobs, int(effort * steps))
        share_work([each.find_rest for each in finders.values()], int(effort * RARE_WAYS_STEPS))
        for question in questions:
            own = {route: finders[route] for route in question.routes if route in finders}
            # To end above a run of places or below it are two routes, and a way could mix them.
            sides = {
                claim.above
                for route, finder in own.items()
                for claim in route
                if isinstance(claim, Finish) and len(route) == 1 and len(finder.ways)
            }
            is_complete = all(each.is_complete for each in own.values()) and len(sides) < 2
            if is_complete and not any(len(each.ways) for each in own.values()):
                continue
            sets = widest(np.concatenate([each.ways for each in own.values()]))
            is_own = (self._sides[:, matches] == self.season.record.number[question.team]).any(0)
            sets = in_order(sets, self._possible[matches], is_own)
            ways = tuple(self._as_way(question, matches, each) for each in sets)
            listed.append(
                Ways(question.team, question.outcome, question.verdict, ways, is_complete)
            )
        return listed

    def _is_to_win(self, question: _Question) -> bool:
        is_unwanted = self.season.outcomes.is_unwanted(question.outcome)
        return question.verdict == "clinched" and not is_unwanted

    def _coming(self) -> Ints:
        """The next round, with any other match on one of its days."""
        days = self.season.fixtures.day
        return np.flatnonzero(np.isin(days[self._rows], days[list(coming_round(self.season))]))

    def _counter(self, route: Route, matches: Ints, results: Bools, work: Work) -> Counter | None:
        """To any of a route's claims, given `results` for some matches, and as to those alone."""
        given, free = self._possible.copy(), np.zeros_like(self._possible)
        given[matches], free[matches] = results, self._possible[matches]
        for claim in route:
            if found := self._race(claim).counter(given, free, work):
                roughly = None if found.roughly is None else found.roughly[matches]
                return Counter(found.results[matches], found.is_sure, roughly)
        return None

    @cached_property
    def _sides(self) -> Ints:
        return np.stack(self.season.record.sides(self.season.fixtures))[:, self._rows]

    def _as_way(self, question: _Question, matches: Ints, results: Bools) -> Way:
        """The team's own matches come first."""
        needs = []
        for match, own in zip(matches.tolist(), results, strict=True):
            if (own != self._possible[match]).any():
                about = self.season.record.teams[self._side_to_name(question, match, own)]
                names = frozenset(name for name, kept in zip(RESULTS, own, strict=True) if kept)
                needs.append(Need(self._rows[match], names, about))
        return tuple(sorted(needs, key=lambda need: (need.about != question.team, need.about)))

    def _side_to_name(self, question: _Question, match: int, results: Bools) -> int:
        """The team itself; or else a rival that is to slip, or to win if the team is to fall."""
        team, race = self.season.record.number[question.team], self._race(question.routes[-1][0])
        sides: list[int] = self._sides[:, match].tolist()
        if team in sides or not isinstance(race, Race):
            return team if team in sides else sides[0]
        gaps = dict(zip(race.rivals.tolist(), np.abs(race.gaps.so_far).tolist(), strict=True))
        may_win = {sides[0]: results[HOME], sides[1]: results[AWAY]}
        return min(
            sides, key=lambda side: (side not in gaps, may_win[side] == race.above, gaps.get(side))
        )

    def targets(self, asked: Asked | None = None, effort: float = 1) -> list[Target]:
        """For each open outcome that a team can reach, or escape, by finishing above a line."""
        races, destiny, magic = {}, dict[object, bool | None](), dict[object, float | None]()
        for *names, verdict, routes in self._open_questions(asked):
            own = [self._race(route[0]) for route in routes if len(route) == 1]
            lines = tuple(race for race in own if isinstance(race, Race) and race.above)
            is_wanted = (verdict == "eliminated") == self.season.outcomes.is_unwanted(names[1])
            if (
                lines
                and is_wanted
                and all(race.is_exact and race.phase == lines[0].phase for race in lines)
            ):
                races[names[0], names[1], verdict] = lines

        def find_destiny(lines: tuple[Race, ...], work: Work) -> None:
            for race in lines:
                results = self._winning_out(race)
                found = race.counter(results, np.zeros_like(results), work)
                if not found:
                    break
            destiny[lines] = None if found and not found.is_sure else not found

        def find_magic(lines: tuple[Race, ...], work: Work) -> None:
            magic[lines] = self._magic_number(lines, work)

        distinct = dict.fromkeys(races.values())
        for find in (find_destiny, find_magic):
            share_work([partial(find, lines) for lines in distinct], int(effort * TARGET_STEPS))
        return [Target(*key, destiny.get(lines), magic.get(lines)) for key, lines in races.items()]

    def _winning_out(self, race: Race) -> Bools:
        """`[match, result]`, if a team wins every match that a what-if lets it."""
        match, wins = self.run_in.wins_of(race.team, race.phase)
        results = self._possible.copy()
        results[match] &= wins | ~(results[match] & wins).any(axis=1, keepdims=True)
        return results

    def _magic_number(self, lines: tuple[Race, ...], work: Work) -> float | None:
        row = WINS if self.season.record.matches.league.words.tally == "wins" else POINTS
        team, phase, magic = lines[0].team, lines[0].phase, None
        for more in reversed(self.run_in.further(team, phase, row, self._possible)):
            if not any(race.holds_with(more, row, self._possible, work) for race in lines):
                break
            magic = more / (HALVES if row == POINTS else 1)
        return magic
