import shlex
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

import leaguecast as lc
from leaguecast.cli import questions
from leaguecast.cli.model_options import MODEL_HELP
from leaguecast.cli.output import tell
from leaguecast.cli.source import Source
from leaguecast.cli.status import status_hidden
from leaguecast.errors import LeaguecastError
from leaguecast.feeds.contact import HOW_TO_GIVE_ONE, contact_for
from leaguecast.reading.questions import chooser

_USUAL_FOLDER = "my-league"
_MATCH_FILES = (".csv", ".xlsx", ".xls", ".ods", ".json")  # a misspelt one is no folder to make


def init(
    folder: Annotated[
        str, typer.Argument(help="The folder to make, or a match file after which to name it.")
    ],
    source: Source,
    model: Annotated[str | None, MODEL_HELP] = None,
    workflow: Annotated[bool, "Add a GitHub workflow that publishes every day."] = False,
) -> None:
    """Make a workspace for weekly updates. With no --league, it asks about your league's rules."""
    from leaguecast.sources import is_address
    from leaguecast.workspace import create
    from leaguecast.workspace.folder import SETTINGS

    files = list(source.files or ())
    if is_address(folder) or Path(folder).is_file() or Path(folder).suffix.lower() in _MATCH_FILES:
        files.insert(0, folder)
        folder = _USUAL_FOLDER if is_address(folder) else Path(folder).stem
    if workflow and not (files or source.league) and Path(folder, SETTINGS).exists():
        create.add_workflow(lc.Workspace(folder))
        return _tell_how_to_publish()
    create.require_no_workspace(Path(folder))
    options = source.options()
    options.update(model=model, as_of=source.as_of, workflow=workflow)
    with TemporaryDirectory() as scratch:
        if not source.league:
            options |= _ask(files, source, Path(folder), Path(scratch, "league.toml"), workflow)
        made = create.init(folder, *files, **options)
    _tell_what_was_made(made)
    if options["workflow"]:
        _tell_how_to_publish()
    return tell(f"Next: cd {shlex.quote(folder)} && leaguecast update")


def _ask(
    files: list[str], source: Source, folder: Path, rules: Path, workflow: bool
) -> dict[str, Any]:
    """Write the league file from the user's answers, and give the options that they come to."""
    from leaguecast.workspace.create import grades_in

    if chooser.get() is None:
        raise LeaguecastError(
            "Name the league, as in --league afl, or --league generic for any sport. "
            "At a terminal, init can instead ask you about its rules."
        )
    reading = source.options()
    reading.update(lineups=None, news=None)
    grades = grades_in(files, **reading) if files and not source.competition else []
    if files and not grades:  # so that no answers are lost to a file that cannot be read
        lc.read_matches(files, **reading)
    with status_hidden():
        tell("A few questions about your league. Enter takes the answer in [brackets].")
        name = folder.resolve().name.replace("-", " ").replace("_", " ").title()
        rules.write_text(questions.ask_for_rules(name), encoding="utf-8")
        competition = questions.ask_for_grades(grades) if grades else source.competition
        workflow = workflow or questions.confirm("Publish the site every day on GitHub Pages?")
    return {"league": rules, "competition": competition, "workflow": workflow}


def _tell_what_was_made(made: "lc.Workspace") -> None:
    tell(f"Made the workspace {made.folder}. Its settings are in leaguecast.toml.")
    if len(grades := made.settings.competition) > 1:
        tell(f"It follows {', '.join(grades)}. To follow only one, give --competition.")
    if made.downloading:
        # Ask now for what the first update will need or, with nobody to ask, say what to set.
        for name, feed in made.league.feeds.items():
            if feed.url and feed.wants_contact and not contact_for(name, wanted=True):
                tell(f"The {name} feed may refuse a download with no contact. {HOW_TO_GIVE_ONE}")
    elif not made.own_files():
        tell(f"This league has no downloads, so put your match files in {made.folder / 'matches'}.")
    elif not made.settings.addresses:
        tell(f"From now on, type results in the copy of your file in {made.folder / 'matches'}.")


def _tell_how_to_publish() -> None:
    from leaguecast.workspace.create import WORKFLOW, installed_from

    tell(
        f"Wrote {WORKFLOW}. Push the workspace to a GitHub repository and, in its settings, set "
        "the source of Pages to GitHub Actions."
    )
    if not installed_from():
        tell(
            "Also add the Actions variable LEAGUECAST_SOURCE there, which tells pip where to get "
            "leaguecast, as in git+https://github.com/OWNER/leaguecast."
        )
