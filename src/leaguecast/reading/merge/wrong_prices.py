"""Finding the odds and lines that cannot be right, so that they have no weight.

Three tests run in turn. A match's odds must add up to about a whole chance. A price must fit the
earlier prices of its two teams. And the sides that the prices favour must not keep losing,
nor lose as often as they win.

Each test looks only at a price's own day and earlier ones, so no forecast comes to depend on later
results. The one exception is a file that is the wrong way round from its first row, which only
results can show. That is a fact about its headings, and is settled once, by its first results.
"""

import math
from collections.abc import Iterable, Iterator

import polars as pl

from leaguecast.matches.columns import fixture, teams_of
from leaguecast.odds.chances import LEAST_BOOK, MOST_BOOK
from leaguecast.odds.offers import RESULT, early
from leaguecast.reading.findings import Reading, Row

_LEAST_BOOK_WITHOUT_DRAW = 0.45
_LOGITS_PER_SD = 1.7  # the log odds of winning, for a lead of one SD of the margins
_RESULTS = 200  # how many of the latest results judge the favourites
_SUREST = 3.0  # log odds; no one upset counts for more
_BY_CHANCE = 8.0  # a loss of log likelihood that sound prices suffer 1 time in 3,000
_MARGIN = pl.when(pl.col("status") == "played").then(pl.col("home_score") - pl.col("away_score"))
_WINNERS_ODDS = (pl.col("_favour") * _MARGIN.sign()).clip(-_SUREST, _SUREST)  # as log odds
SOUND, REVERSED, ASTRAY, MIXED = range(4)  # the verdicts on a price

# The ratings that follow the prices. Their variances are multiples of one price's own noise.
_NEW_TEAM = 30.0
_DRIFT_A_DAY = 0.0006
_LONG_BREAK, _OFF_SEASON = 60, 0.1  # days without a price, and the drift that they add
_FORGOTTEN = 400  # days without a price, after which a team is new again
_LEAST_NOISE = 0.025  # that noise, as a variance of log odds
_FIRST_PRICES = 12  # how many are needed to measure it, and so pass untested
_ASTRAY_SDS = 12.0  # how far from its teams' ratings a price is taken for a slip

_REVERSAL = 10.5  # the log odds against a reversed stretch starting, or ending, at a given match
_SURE = 6.0  # how clear a price's direction must be for the ratings to learn from it


def without_wrong_prices(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """The matches with their wrong odds and lines blanked. Each stretch of them is a warning."""
    if "home_odds" in frame and "away_odds" in frame and frame["home_odds"].count():
        frame = _without_impossible_odds(frame, reading)
        favour = (pl.col("away_odds") / pl.col("home_odds")).log()
        remedy = "Swap the home and away odds, or swap their headings if all are like this"
        wrong = _judged(frame, favour, reading, "odds", remedy)
        frame = _blanked(frame, wrong, (*RESULT, *early(RESULT), "odds_source"))
    if "home_line" in frame.columns:
        remedy = "home_line must be negative when the home side is favoured: change its sign"
        wrong = _judged(frame, _line_as_log_odds(), reading, "lines", remedy)
        frame = _blanked(frame, wrong, ("home_line",))
    return frame


def _blanked(frame: pl.DataFrame, wrong: pl.Series, columns: Iterable[str]) -> pl.DataFrame:
    if not wrong.any():
        return frame
    present = [name for name in columns if name in frame.columns]
    return frame.with_columns(pl.when(~wrong).then(name).alias(name) for name in present)


def _without_impossible_odds(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Blank the odds whose chances add up to far more, or less, than one."""
    draw = pl.col("draw_odds") if "draw_odds" in frame.columns else pl.lit(None, pl.Float64)
    book = 1 / pl.col("home_odds") + 1 / pl.col("away_odds") + (1 / draw).fill_null(0)
    # Two prices are a whole book only where the earlier pairs of prices have been.
    pairs = pl.when(draw.is_null()).then(book)
    usual = pairs.cum_sum().over(order_by="date") / pairs.cum_count().over(order_by="date")
    whole = draw.is_not_null() | (usual > 0.97)
    least = pl.when(whole).then(LEAST_BOOK).otherwise(_LEAST_BOOK_WITHOUT_DRAW)
    books = frame.with_columns(_book=book, _wrong=~book.is_between(least, MOST_BOOK))
    wrong = books["_wrong"].fill_null(False)
    fault = "the odds of {match} are left out, because their chances add up to {_book:.0%}."
    reading.each("warning", books.filter(wrong), f"{fault} Look for a mistyped price.")
    return _blanked(frame, wrong, (*RESULT, "odds_source"))


def _line_as_log_odds() -> pl.Expr:
    """In date order: the line against the spread of the margins so far."""
    squares = _MARGIN.cast(pl.Float64) ** 2
    # Until there are results, the lines themselves give the sport's scale.
    guess = (2 * pl.col("home_line").abs().cum_sum() / pl.col("home_line").cum_count()) ** 2
    variance = (squares.fill_null(0).cum_sum() + 5 * guess + 1) / (squares.cum_count() + 5)
    return -_LOGITS_PER_SD * pl.col("home_line") / variance.sqrt()


def _judged(
    frame: pl.DataFrame, favour: pl.Expr, reading: Reading, prices: str, remedy: str
) -> pl.Series:
    """Whether each row's price is wrong. `favour` is its log odds that the home side wins."""
    used = frame.select("^(date|home|away|neutral|status|.*_score|.*_odds|home_line|_source|_row)$")
    rows = used.with_row_index("_index").sort("date", "home", "away")
    rows = rows.with_columns(_favour=favour).drop_nulls("_favour")
    rows = rows.with_columns(_verdict=pl.Series(list(_against_earlier_prices(rows)), dtype=pl.Int8))
    for verdicts in (_by_whole_days(), _against_results(), _against_a_coin()):
        rows = rows.with_columns(_verdict=verdicts)
    wrong = rows.with_columns(_stretch=(pl.col("_verdict") == SOUND).rle_id())
    wrong = wrong.filter(pl.col("_verdict") != SOUND)
    _warn(wrong, reading, prices, remedy)
    return pl.repeat(False, frame.height, eager=True).scatter(wrong["_index"], True)


def _by_whole_days() -> pl.Expr:
    """The verdicts, with all of a day's prices taken as reversed when several of them are."""
    several = (pl.col("_verdict") == REVERSED).sum().over("date") > 1
    return pl.when(several).then(REVERSED).otherwise("_verdict")


def _against_results() -> pl.Expr:
    """The verdicts, with sound and reversed exchanged wherever the favourites have kept losing."""
    verdict = pl.col("_verdict")
    direction = (verdict == SOUND).cast(pl.Int8) - (verdict == REVERSED).cast(pl.Int8)
    losing = _discredited(direction * _WINNERS_ODDS)
    return pl.when(losing & (verdict != ASTRAY)).then(SOUND + REVERSED - verdict).otherwise(verdict)


def _against_a_coin() -> pl.Expr:
    """The verdicts, with no price sound while tossing a coin has foretold results far better."""
    gain = pl.when(pl.col("_verdict") == SOUND).then((2 / (1 + (-_WINNERS_ODDS).exp())).log())
    return pl.when(_discredited(gain)).then(MIXED).otherwise("_verdict")


def _discredited(gain: pl.Expr) -> pl.Expr:
    """Whether the latest results last told clearly against the prices, given each one's gain."""
    total = gain.fill_null(0).rolling_sum(_RESULTS, min_samples=1)
    is_clear = pl.col("date").is_last_distinct() & (total.abs() > _BY_CHANCE)
    return pl.when(is_clear).then(total < 0).forward_fill().backward_fill().fill_null(False)


def _warn(wrong: pl.DataFrame, reading: Reading, prices: str, remedy: str) -> None:
    """One warning for each unbroken stretch of wrong prices, at its first row."""
    stretches = wrong.with_columns(
        _count=pl.len().over("_stretch"),
        _last=pl.col("date").last().over("_stretch"),
        _reversed=(pl.col("_verdict") != ASTRAY).mean().over("_stretch") > 0.5,
    ).unique("_stretch", keep="first", maintain_order=True)

    def message(row: Row) -> str:
        which = fixture(row)
        if row["_count"] != 1:
            which = f"{row['_count']:,} matches, from {which} on {row['date']} to {row['_last']},"
        how_many = "many" if row["_verdict"] == MIXED else "they"
        reason = f"{how_many} are the wrong way round. {remedy}"
        if not row["_reversed"]:
            reason = "they are far from these teams' earlier ones. Look for a mistyped price"
        return f"the {prices} of {which} are left out: {reason}."

    reading.each("warning", stretches, message)


def _against_earlier_prices(rows: pl.DataFrame) -> Iterator[int]:
    """A verdict on each `_favour`, in date order, from ratings that follow the prices before it.

    `doubt` is the running log odds that the latest prices are reversed, as in Page's cumulative
    sum test. The ratings follow reversed prices the right way round, so that they can tell when
    the stretch ends.
    """
    teams = pl.Enum(list(teams_of(rows)))
    numbers = rows.select(pl.col("home", "away").cast(teams), "date").select(pl.all().to_physical())
    columns = [*numbers, rows["_favour"], rows["neutral"].ne_missing(True)]
    count = len(teams.categories)
    strength, variances = [0.0] * count, [0.0] * count  # in log odds
    last_day = [-math.inf] * count
    hosting, hosted = 0.0, 2
    noise, doubt = _LEAST_NOISE, -_REVERSAL
    for priced, row in enumerate(zip(*(each.to_list() for each in columns), strict=True), 1):
        home, away, day, favour, at_home = row
        for team in (home, away):
            days, last_day[team] = day - last_day[team], day
            drift = _DRIFT_A_DAY * days + (_OFF_SEASON if days > _LONG_BREAK else 0)
            variances[team] = _NEW_TEAM if days > _FORGOTTEN else variances[team] + drift
        expected = strength[home] - strength[away] + hosting * at_home
        spread = variances[home] + variances[away] + 1
        variance = spread * noise
        error, reversed_error = favour - expected, -favour - expected
        verdict = SOUND
        if priced > _FIRST_PRICES:  # errors are taken to follow Student's t with 6 degrees
            fit = (6 * variance + error * error) / (6 * variance + reversed_error * reversed_error)
            doubt += 3.5 * math.log(fit)
            doubt = doubt if abs(doubt) < _REVERSAL else math.copysign(_REVERSAL, doubt)
            if doubt > 0:
                verdict, error = REVERSED, reversed_error
            if error * error > _ASTRAY_SDS * _ASTRAY_SDS * variance:
                yield ASTRAY
                continue
        yield verdict

        noise = max(noise + (error * error / spread - noise) / min(priced, 30), _LEAST_NOISE)
        if abs(doubt) >= _SURE:
            home_share, away_share = variances[home] / spread, variances[away] / spread
            strength[home] += error * home_share
            strength[away] -= error * away_share
            variances[home] *= 1 - home_share
            variances[away] *= 1 - away_share
            hosted += at_home
            hosting += at_home * error / min(hosted, 300)
