"""Team ratings, match tips and finals odds for sports leagues.

Names are imported on first use, so `import leaguecast` loads no numerical library.
"""

from typing import Any

_HOMES = {
    "LeaguecastError": "errors",
    "LeaguecastWarning": "errors",
    "League": "leagues.league",
    "load_league": "leagues.load",
    "Matches": "matches.table",
    "read_matches": "matches.read",
    "check": "matches.checking",
    "fetch": "matches.download",
    "invent": "matches.invented",
    "table": "competition.ladder",
    "clinched": "competition.clinching",
    "with_implied_fixtures": "competition.implied",
    "schedule_strength": "simulation.schedule_strength",
    "fit": "models.registry",
    "Model": "models.protocol",
    "Fitted": "models.protocol",
    "Parameter": "models.parameters",
    "Shift": "models.shifts",
    "Sampler": "models.sampler",
    "NormalMargin": "models.distributions",
    "ScoreGrid": "models.distributions",
    "simulate": "simulation.simulate",
    "backtest": "evaluation.backtest",
    "backtest_seasons": "evaluation.seasons",
    "sogr": "evaluation.set_of_games",
    "poisson_check": "evaluation.poisson_check",
    "Edition": "report.edition",
    "focus": "report.edition",
    "render_site": "report.site",
    "charts": "report",
    "Workspace": "workspace.folder",
    "init": "workspace.create",
    "update": "workspace.update",
    "demo": "workspace.demo",
    "tips": "workspace.record",
    "recorded_odds": "workspace.record",
    "tune": "evaluation.tuning",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'leaguecast' has no attribute {name!r}")
    return getattr(__import__(f"leaguecast.{_HOMES[name]}", fromlist=[name]), name)
