"""Several sources as one history: which of their rows are the same match, and which stands.

Rounds are never compared.
"""

import datetime as dt
import shlex
from collections import Counter

import polars as pl

from leaguecast.leagues.league import League
from leaguecast.matches.columns import (
    FIXTURE_COLUMNS,
    PAIRING,
    REGULAR,
    teams_of,
    turned_round,
    twin,
)
from leaguecast.odds.offers import MARKET_COLUMNS, RESULT
from leaguecast.reading.findings import Reading, Row, worded
from leaguecast.reading.questions import alias
from leaguecast.reading.structure.stages import ON_THE_TABLE, match_counts, season_rules

# Of two rows for one match, the one that knows more of its fate stands.
_CERTAINTY = {"cancelled": 1, "played": 2, "awarded": 3}
# A market's prices come whole from one source. Its last column says whether a row has them.
_PRICED_BY = {name: market[-1] for market in MARKET_COLUMNS for name in market}
_PRICED_BY["odds_source"] = RESULT[-1]

_NEAR = 3  # days by which sources may misdate a result
_DECIDED = pl.col("status").is_in(["played", "awarded"])
_gap, _flipped, _same = pl.col("gap"), pl.col("flipped"), pl.col("same_score")
_TIES = ["day", "day_b", "home", "home_score", "away_score", "home_score_b", "away_score_b"]
_TIES += ["_minutes", "_minutes_b", "at", "at_b"]
_results = pl.col("decided") & pl.col("decided_b")


class _Taken:
    """The pairs so far: a row of each source, and whether their hosts differ."""

    def __init__(self) -> None:
        self.pairs: list[tuple[int, int, bool]] = []
        self.in_a, self.in_b = set[int](), set[int]()

    def choose(self, candidates: pl.DataFrame, *order: pl.Expr) -> None:
        """Take the best candidates first. Ties go by content, so row order never matters."""
        for a, b, flipped in candidates.sort(*order, *_TIES)["at", "at_b", "flipped"].rows():
            if a not in self.in_a and b not in self.in_b:
                self.pairs.append((a, b, flipped))
                self.in_a.add(a)
                self.in_b.add(b)

    def rest(self, a: pl.DataFrame, b: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The rows of each source that are still free."""
        at = pl.int_range(pl.len())
        return a.remove(at.is_in(self.in_a)), b.remove(at.is_in(self.in_b))


def merge(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Fold each competition's sources together: preferred ones first, then in the order given."""
    if frame["_source"].n_unique() < 2:
        return frame
    if "competition" in frame.columns and frame["competition"].n_unique() > 1:
        parts = [merge(part, reading) for part in frame.partition_by("competition")]
        return pl.concat(parts, how="diagonal_relaxed")
    ranks = pl.Series([origin.rank for origin in reading.origins])
    twins = [twin(name) for name in frame.columns if name != "home_line"]
    result_day = pl.col("date").filter(pl.col("status") == "played")
    frame = frame.with_columns(
        *(pl.lit(None, frame[twin(n)].dtype).alias(n) for n in twins if n not in frame.columns),
        _rank=ranks.gather(frame["_source"]),
        # The source with the later results has the newer fixtures. One with none is a new list.
        _updated=result_day.max().over("_source").to_physical().fill_null(2**30),
    )
    history, *others = frame.partition_by("_source")
    for rows in others:
        first, last = rows.select(a=pl.col("date").min(), b=pl.col("date").max()).row(0)
        reach = dt.timedelta(_NEAR)
        related = pl.col("season").is_in(rows["season"].unique().to_list())
        related |= pl.col("date").is_between(first - reach, last + reach)
        if (ours := history.filter(related)).height:
            history, rows = history.remove(related), _fold(ours, rows, reading)
        history = pl.concat([history, rows])
    return history


def _fold(ours: pl.DataFrame, theirs: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    taken = _pair(ours, theirs, reading)
    pairs = pl.DataFrame(sorted(taken.pairs), {"a": int, "b": int, "flipped": bool}, orient="row")
    only_ours, only_theirs = taken.rest(ours, theirs)
    mine, yours = teams_of(ours), teams_of(theirs)
    _same_club_twice(only_ours, only_theirs, mine - yours, yours - mine, reading)
    a, b = ours[pairs["a"]], theirs[pairs["b"]]

    # One source numbers a season's rounds, since they number them differently.
    numbered = [Counter(rows.drop_nulls("round")["season"]) for rows in (ours, theirs)]
    fuller = list(numbered[1] - numbered[0])
    rounds = b["round"].zip_with(b["season"].is_in(fuller), a["round"])

    swap = _second_stands(a, b)
    main, other = _where(swap, b, a), _where(swap, a, b)
    other = turned_round(other, pairs["flipped"])
    merged = _fill(main, other, _conflicts(main, other, reading))
    merged = merged.with_columns(round=rounds.fill_null(merged["round"]))
    return pl.concat([only_ours, merged, only_theirs])


def _where(mask: pl.Series, then: pl.DataFrame, otherwise: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([then[column.name].zip_with(mask, column) for column in otherwise])


def _second_stands(a: pl.DataFrame, b: pl.DataFrame) -> pl.Series:
    """Whether the second of two rows for a match should stand. The first never ranks lower."""
    first, second = pl.col("status"), pl.col("status:b")
    surer = second.replace_strict(_CERTAINTY, default=0)
    surer -= first.replace_strict(_CERTAINTY, default=0)
    later = (pl.col("date:b") - pl.col("date")).dt.total_days()
    waiting = first.is_in(["scheduled", "postponed"]) | ((first == "abandoned") & (later > _NEAR))
    stands = (
        pl.when(pl.col("_rank") > pl.col("_rank:b"))
        .then(waiting & (surer > 0))
        .when(surer != 0)
        .then(surer > 0)
        .when(first.is_in(["played", "awarded"]))
        .then(pl.col("_ninety") & ~pl.col("_ninety:b"))
        # A postponement outranks the date that it cancels, and a new date outranks it in turn.
        .when((first == "scheduled") & (second != "scheduled"))
        .then(later >= -1)
        .when((first != "scheduled") & (second == "scheduled"))
        .then(later > 1)
        .otherwise(pl.col("_updated:b") > pl.col("_updated"))
    )
    return _side_by_side(a, b).select(stands).to_series()


def _side_by_side(a: pl.DataFrame, b: pl.DataFrame) -> pl.DataFrame:
    return a.hstack(b.rename(lambda name: f"{name}:b"))


def _conflicts(main: pl.DataFrame, other: pl.DataFrame, reading: Reading) -> pl.Series:
    """Which pairs have two scores. Each is an error unless a preferred source settles it."""
    both = _side_by_side(main, other)
    home, away = pl.col("home_score"), pl.col("away_score")
    home_b, away_b = pl.col("home_score:b"), pl.col("away_score:b")
    differ = ((home != home_b) | (away != away_b)).fill_null(False)
    differ |= (pl.col("awarded_to") != pl.col("awarded_to:b")).fill_null(False)
    # Extra time only adds to a score, and a lone match must be level to need it.
    knockout = pl.coalesce("stage", "stage:b").ne_missing(REGULAR)
    only_adds = (home >= home_b) & (away >= away_b)
    extended = pl.col("_ninety:b") & knockout & (home_b == away_b) & only_adds
    if "home_score_90" in both.columns:
        extended |= (pl.col("home_score_90") == home_b) & (pl.col("away_score_90") == away_b)
        extended |= (pl.col("home_score_90:b") == home) & (pl.col("away_score_90:b") == away)
    conflict = both.select(differ & ~extended.fill_null(False)).to_series()

    def message(row: Row) -> str:
        names = [reading.origins[row[key]].file for key in ("_source", "_source:b")]
        match = worded("{match} on {date}", row)
        return (
            f"{match} is {_score(row, '')} here, but {_score(row, ':b')} "
            f"in {reading.place(row['_source:b'], row['_row:b'])}. Correct one, or choose with "
            f"--prefer {shlex.quote(names[0])} or --prefer {shlex.quote(names[1])}."
        )

    settled = main["_rank"] > other["_rank"]
    reading.each("error", both.filter(conflict & ~settled).sort("date"), message)
    reading.show(main.filter(conflict & settled), "corrected by a preferred file")
    return conflict


def _score(row: Row, suffix: str) -> str:
    if row[f"home_score{suffix}"] is None:
        return f"awarded to {row[f'awarded_to{suffix}']}"
    return f"{row[f'home_score{suffix}']}-{row[f'away_score{suffix}']}"


def _fill(main: pl.DataFrame, other: pl.DataFrame, conflict: pl.Series) -> pl.DataFrame:
    """The standing rows, with their blanks filled from the others where those can be trusted."""
    same_result = ~conflict & (main["status"] == other["status"])
    kept = []
    for column in main:
        name = column.name
        filled = column.fill_null(other[name])
        if name == "kickoff":
            filled = filled.zip_with(main["date"] == other["date"], column)
        elif _PRICED_BY.get(name, "") in main.columns:
            keeps_own = main[_PRICED_BY[name]].is_not_null() | other[_PRICED_BY[name]].is_null()
            filled = column.zip_with(keeps_own, other[name])
        elif name not in FIXTURE_COLUMNS and name != "home_line":
            filled = filled.zip_with(same_result | (other["status"] == "scheduled"), column)
        kept.append(filled)
    return pl.DataFrame(kept)


def _same_club_twice(
    ours: pl.DataFrame, theirs: pl.DataFrame, mine: set[str], yours: set[str], reading: Reading
) -> None:
    """Catch one club under a name in each source, among the rows and names that only one has."""
    for side, opponent in (("home", "away"), ("away", "home")):
        old, new = ours.filter(pl.col(side).is_in(mine)), theirs.filter(pl.col(side).is_in(yours))
        twins = new.join(old, on=["date", opponent], suffix=":b")
        scores = [pl.col(name) == pl.col(f"{name}:b") for name in ("home_score", "away_score")]
        twins = twins.filter(pl.all_horizontal(scores).fill_null(True))
        for row in twins.unique(side, keep="first", maintain_order=True).iter_rows(named=True):
            name, meant = row[side], row[f"{side}:b"]
            place = reading.place(row["_source:b"], row["_row:b"])
            same = alias("teams", meant, name, "it is the same club")
            reading.at("error", row, f"'{name}' seems to be the '{meant}' of {place}.", [same])
            yours.discard(name)


def _pair(ours: pl.DataFrame, theirs: pl.DataFrame, reading: Reading) -> _Taken:
    """The rows of each match that both sources have."""
    a, b = _keys(ours), _keys(theirs)
    taken = _Taken()
    # Most rows agree exactly, and taking those first keeps the later joins small.
    exact = _compare(a.join(b, on=["teams", "day"], suffix="_b", coalesce=False)).filter(_same)
    taken.choose(exact, _flipped, pl.col("apart"))

    near = _within_days(*taken.rest(a, b))
    misdated = (_gap == 0) | _same if _consecutive(a, b) else (_gap <= 1) | _same | ~_flipped
    taken.choose(near.filter(_results, misdated), _gap > 1, ~_same, _gap, _flipped, pl.col("apart"))
    taken.choose(near.filter(~_results, ~_flipped), _gap, pl.col("apart"))

    far = _with_the_same_host(*taken.rest(a, b))
    _choose_moved(far, taken)
    taken.choose(near.filter(~_results, _flipped), _gap)

    # A list that begins after the other row's date may hold a second meeting.
    doubtful = _with_the_same_host(*taken.rest(a, b)).filter(~_results)
    if doubtful.height:
        union, sure = pl.concat([ours, taken.rest(ours, theirs)[1]]), len(taken.pairs)
        taken.choose(_brought_forward(doubtful, union, reading.league), _gap)
        reading.once(
            theirs[[at for _, at, _ in sorted(taken.pairs[sure:])]],
            "{match} on {date} is taken to be the match that another file "
            "lists on another date. If they are two matches, put both in one file.",
        )
    return taken


def _within_days(a: pl.DataFrame, b: pl.DataFrame) -> pl.DataFrame:
    shifted = pl.concat(b.with_columns(near=pl.col("day") + by) for by in range(-_NEAR, _NEAR + 1))
    return _compare(a.with_columns(near="day").join(shifted, on=["teams", "near"], suffix="_b"))


def _with_the_same_host(a: pl.DataFrame, b: pl.DataFrame) -> pl.DataFrame:
    """A match keeps its host and its season, however far it moves."""
    far = _compare(a.join(b, on=["teams", "season", "home"], suffix="_b", coalesce=False))
    return far.filter((pl.col("knockout") == pl.col("knockout_b")).fill_null(True))


def _choose_moved(far: pl.DataFrame, taken: _Taken) -> None:
    """Pair rows that are far apart, where each source would have had the other's date."""
    day, other = pl.col("day"), pl.col("day_b")
    listed = (day >= pl.col("opens_b")) & (other >= pl.col("opens"))
    ours_covers, theirs_covers = other <= pl.col("latest"), day <= pl.col("latest_b")
    taken.choose(far.filter(_results, _same, listed, ours_covers, theirs_covers), _gap)
    overdue = pl.when(day < other).then(ours_covers).otherwise(theirs_covers).fill_null(False)
    taken.choose(far.filter(~_results, listed | overdue | pl.col("waiting")), _gap)


def _keys(frame: pl.DataFrame) -> pl.DataFrame:
    day = pl.col("date").to_physical()
    return frame.select(
        pl.col("season", "home", "away", "home_score", "away_score", "status", "_minutes", "_rank"),
        at=pl.int_range(pl.len(), dtype=pl.UInt32),
        teams=PAIRING,
        day=day,
        decided=_DECIDED,
        knockout=pl.col("stage") != REGULAR,
        opens=day.min().over("season"),
        latest=day.filter(_DECIDED).max().over("season"),
    )


def _compare(joined: pl.DataFrame) -> pl.DataFrame:
    flipped = pl.col("home") != pl.col("home_b")
    home, away = pl.col("home_score_b"), pl.col("away_score_b")
    same = pl.col("home_score") == pl.when(flipped).then(away).otherwise(home)
    same &= pl.col("away_score") == pl.when(flipped).then(home).otherwise(away)
    first = pl.col("day") < pl.col("day_b")
    earlier = pl.when(first).then("status").otherwise("status_b")
    rescheduled = pl.col("decided") | pl.col("decided_b") | (pl.col("_rank") != pl.col("_rank_b"))
    return joined.with_columns(
        flipped=flipped,
        same_score=same.fill_null(False),
        gap=(pl.col("day") - pl.col("day_b")).abs(),
        apart=(pl.col("_minutes") - pl.col("_minutes_b")).abs().fill_null(0),
        # The earlier row still awaits its match, and the later supplies it.
        waiting=earlier.is_in(["postponed", "abandoned"]) | (earlier == "scheduled") & rescheduled,
    )


def _consecutive(a: pl.DataFrame, b: pl.DataFrame) -> bool:
    """Whether one long list of results ends before the other begins, as in a series cut in two."""
    one, other = (frame.filter("decided")["day"].sort() for frame in (a, b))
    return min(len(one), len(other)) >= 10 and (one[-1] < other[0] or other[-1] < one[0])


def _brought_forward(doubtful: pl.DataFrame, union: pl.DataFrame, league: League) -> pl.DataFrame:
    """Of a list's fixtures whose host met the visitor before the list begins, those that moved.

    The rest are second meetings, which the season's format has room for.
    """
    kept = [doubtful.clear()]
    for (label,), candidates in doubtful.partition_by("season", as_dict=True).items():
        season = union.filter(ON_THE_TABLE, season=label)
        if season.is_empty():
            continue
        rules, _ = season_rules(season, league)
        listed, played = match_counts(season), match_counts(season.filter(_DECIDED))
        repeats = season.select(pl.struct("home", "away").is_duplicated().sum()).item() > 2
        moved = []
        for sides in candidates.select("home", "away").rows():
            share = {team: rules.matches_each(team, len(listed)) or 0 for team in sides}
            if not all(share.values()):
                moved.append(not repeats)
            elif rules.finals and all(played[team] >= share[team] for team in sides):
                moved.append(False)
            elif (rules.most_meetings or 0) > 2:
                moved.append(all(listed[team] > share[team] for team in sides))
            else:
                moved.append(bool(rules.meetings) or any(listed[t] != share[t] for t in sides))
        kept.append(candidates.filter(pl.Series(moved)))
    return pl.concat(kept)
