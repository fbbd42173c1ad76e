"""Charts. Each function gives a `Chart`, which displays in a notebook and saves as PNG or SVG."""

from leaguecast.report.chart import Chart
from leaguecast.report.charts.articles import poisson, poseidon, vsrs_sogr
from leaguecast.report.charts.matches import margin, match, scores
from leaguecast.report.charts.record import accuracy, calibration
from leaguecast.report.charts.season import chances, finish, needed, positions
from leaguecast.report.charts.strength import attack_defence, history, ratings
from leaguecast.report.charts.trends import odds

__all__ = [
    "Chart",
    "accuracy",
    "attack_defence",
    "calibration",
    "chances",
    "finish",
    "history",
    "margin",
    "match",
    "needed",
    "odds",
    "poisson",
    "poseidon",
    "positions",
    "ratings",
    "scores",
    "vsrs_sogr",
]
