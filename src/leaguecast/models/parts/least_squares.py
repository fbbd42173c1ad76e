"""Least-squares ratings on a set of games: margin = home - away + home advantage + error."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from leaguecast.errors import LeaguecastError, warn
from leaguecast.matches.matches import Matches
from leaguecast.numeric.arrays import Bools, Floats, Ints

AVERAGE = 1000.0
MAX_RATED_TEAMS = 2_000  # the work grows with the cube of this


def teams_of(model: str, matches: Matches, rows: Ints) -> tuple[Ints, Ints, Ints]:
    """The teams in these rows, and each row's home and away side as an index into them."""
    home, away = matches.home[rows], matches.away[rows]
    present = np.zeros(len(matches.teams), bool)
    present[home] = present[away] = True
    teams, place = np.flatnonzero(present), present.cumsum() - 1
    if len(teams) > MAX_RATED_TEAMS:
        raise LeaguecastError(
            f"{model} rates up to {MAX_RATED_TEAMS:,} teams at once, and these matches have "
            f"{len(teams):,}. Use fewer matches, or a model such as vsrs."
        )
    return teams, place[home], place[away]


@dataclass(frozen=True)
class LeastSquares:
    """`estimates` holds a rating about zero for each of `teams`, then the home advantage."""

    rows: Ints
    teams: Ints
    games: Ints  # each team's
    parts: Ints  # numbered from 1; games connect the teams of one part
    estimates: Floats
    covariance: Floats  # of the estimates, for a residual variance of one
    margins: Floats
    residuals: Floats
    freedom: float  # the residuals' degrees of freedom

    @property
    def errors(self) -> Floats:
        """Standard errors; each rating's is against the mean of its part."""
        variance = self.residuals @ self.residuals / self.freedom if self.freedom > 0 else np.nan
        return np.asarray(np.sqrt(self.covariance.diagonal().clip(0) * variance))

    def statistics(self) -> dict[str, float]:
        """Those that these games define."""
        residuals, margins = self.residuals, self.margins
        figures = {"games": len(margins), "home_advantage": self.estimates[-1]}
        if self.freedom > 0:
            figures["home_advantage_error"] = self.errors[-1]
            for name, about in (("r_squared", margins.mean()), ("r_squared_uncentred", 0)):
                if spread := ((margins - about) ** 2).sum():
                    figures[name] = 1 - residuals @ residuals / spread
            figures["residual_sd"] = residuals.std(ddof=1)
            names = ("min", "lower_quartile", "median", "upper_quartile", "max")
            quartiles = np.quantile(residuals, np.linspace(0, 1, 5))
            figures |= {f"residual_{name}": q for name, q in zip(names, quartiles, strict=True)}
            figures["mean_absolute_error"] = np.abs(residuals).mean()
        return {name: float(value) for name, value in figures.items()}

    def residual_frame(self, matches: Matches) -> pl.DataFrame:
        """Each game's margin beside the fitted one."""
        games = matches.frame.select("date", "home", "away")[self.rows]
        fitted = self.margins - self.residuals
        return games.with_columns(margin=self.margins, fitted=fitted, residual=self.residuals)


def warn_if_split(parts: int) -> None:
    """Say so if the games leave the teams in several parts."""
    if parts > 1:
        warn(
            f"These games split the teams into {parts} parts that never meet. Each "
            f"part averages {AVERAGE:g}, and ratings are not comparable across parts."
        )


def least_squares(
    matches: Matches, rows: Ints, min_games: float = 0, min_hosted: float = 0
) -> LeastSquares:
    """Rate the teams on these played rows.

    A team short of `min_games` is made up to it with level games against an average side, and
    hosts' games up to `min_hosted` likewise. With enough games the fit is ordinary least squares.
    """
    teams, home, away = teams_of("sogr", matches, rows)
    size, margins, hosted = len(teams), matches.margin[rows], 1.0 * ~matches.neutral[rows]

    def net(values: Floats) -> Floats:
        return (np.bincount(home, values, size) - np.bincount(away, values, size)).astype(float)

    meetings = np.bincount(home * size + away, minlength=size * size).reshape(size, size)
    meetings = meetings + meetings.T
    games, together = meetings.sum(axis=1), _connected(meetings > 0)
    made_up = np.maximum(min_games - games, 0)
    # Working among ratings that sum to zero in each part takes the place of dropping a team.
    means = together / together.sum(axis=1)
    centre = np.eye(size) - means
    normal = np.diag(games) - meetings + (centre * made_up) @ centre
    inverse = np.linalg.inv(normal + means) - means
    # The home advantage comes by block elimination, which shows when the games cannot give one.
    hosting = net(hosted)
    through = np.append(-inverse @ hosting, 1)
    evidence = max(hosted.sum(), min_hosted) + hosting @ through[:-1]
    covariance = np.outer(through, through) * (1 / evidence if evidence > 1e-6 else 0)
    covariance[:-1, :-1] += inverse
    estimates = covariance @ np.append(net(margins), hosted @ margins)
    residuals = margins - (estimates[home] - estimates[away] + estimates[-1] * hosted)
    leads = together.argmax(axis=1) if size else teams
    parts = (leads == np.arange(size)).cumsum()[leads]
    freedom = len(rows) - (size - parts.max(initial=0)) - (evidence > 1e-6)
    return LeastSquares(
        rows, teams, games, parts, estimates, covariance, margins, residuals, freedom
    )


def _connected(met: Bools) -> Bools:
    """`[team, team]`: whether a chain of games joins them."""
    reach = (met | np.eye(len(met), dtype=bool)).astype(np.float32)
    while not reach.all():
        further = np.sign(reach @ reach)
        if (further == reach).all():
            break
        reach = further
    return reach > 0
