"""A whole static site, from a simulated season."""

from html import escape

from leaguecast.report.edition import Edition
from leaguecast.simulation.season import Season


def render(season: Season, edition: Edition | None = None) -> dict[str, bytes]:
    """Every file of the site, by its relative path. The front page is `index.html`."""
    return {"index.html": f"<pre>{escape(season.outcomes.write_csv())}</pre>".encode()}
