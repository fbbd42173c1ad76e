"""One season, ready to be played out: its table, remaining fixtures, bracket and outcomes."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from leaguecast.competition.bracket import Bracket
from leaguecast.competition.finals import Finals
from leaguecast.competition.outcomes import Outcomes
from leaguecast.competition.record import Record
from leaguecast.competition.schedule import remaining
from leaguecast.competition.standings import Ranked, Standings
from leaguecast.leagues.rules import Adjustment
from leaguecast.matches.table import Matches


class Competition:
    """`fixtures` holds the `regular` matches left, then every final that a run could need."""

    def __init__(self, record: Record, supposed: Sequence[Adjustment] = ()) -> None:
        self.record, self.regular = record, remaining(record)
        self.home, self.away = record.sides(self.regular)
        self.standings = Standings(
            record, self.home, self.away, whole_season=True, supposed=supposed
        )
        self.bracket = Bracket(record, self.standings)
        self.outcomes = Outcomes(record, self.standings, self.bracket)
        self.finals = Finals(record, self.bracket)
        self.final_table = self._final_table()
        if self.final_table and self.bracket.ties:
            self.finals.replay(self.final_table)
        last_day = int(np.concatenate([record.regular.day, self.regular.day]).max(initial=0))
        self._finals = self.finals.fixtures(len(self.regular), last_day)

    def _final_table(self) -> Ranked | None:
        """The table, if every place that matters is settled."""
        if len(self.regular):
            return None
        ranked = self.standings.as_it_stands()
        by_lot = ranked.split_by[-1] == len(self.record.rules.order)
        return ranked if len(self.record.finals) or not by_lot.any() else None

    @cached_property
    def fixtures(self) -> Matches:
        frame = pl.concat([self.regular.frame, *self._finals], how="diagonal")
        return self.record.matches.with_rows(frame)

    @property
    def known_finals(self) -> list[int]:
        """The rows of `fixtures` that are finals whose pairing is known."""
        return sorted(int(self.bracket.games[game]["row"]) for game in self.finals.listed)
