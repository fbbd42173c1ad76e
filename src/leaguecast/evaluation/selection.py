"""Which models are judged, on which matches, and whether they have seen them."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from leaguecast.errors import LeaguecastError, suggest
from leaguecast.leagues.league import League
from leaguecast.leagues.load import read_toml
from leaguecast.leagues.seasons import first_year
from leaguecast.matches.matches import Matches, require_matches
from leaguecast.models.ensemble import Ensemble
from leaguecast.models.parameters import ParamsLike, declaration, family_of
from leaguecast.models.protocol import Model
from leaguecast.models.registry import ModelLike, make_model, member_names
from leaguecast.numeric.arrays import Bools


class Between(NamedTuple):
    """The seasons from one to another, inclusive. Either end may be open."""

    first: int | str | None = None
    last: int | str | None = None

    def holds(self, matches: Matches) -> Bools:
        """Whether each match is in one of these seasons."""
        first = -math.inf if self.first is None else _year(matches, self.first)
        last = math.inf if self.last is None else _year(matches, self.last)
        return (first <= matches.year) & (matches.year <= last)


SeasonsLike = Between | Iterable[int | str] | int | str | None
ModelsLike = ModelLike | Sequence[ModelLike] | Mapping[str, ModelLike]


def choose_seasons(matches: Matches, seasons: SeasonsLike) -> list[int]:
    """The indices of those seasons in which the chosen competition has results."""
    require_matches(matches)
    played: list[int] = np.unique(matches.season[scorable(matches)]).tolist()
    if not played:
        raise LeaguecastError("No match has been played, so there is nothing to score.")
    if seasons is None or isinstance(seasons, Between):
        ends = seasons or Between()
        chosen: list[int] = np.intersect1d(played, matches.season[ends.holds(matches)]).tolist()
        # An open start leaves out the history's first season, which models need to learn from.
        opening = matches.season[matches.played].min()
        if ends.first is None and len(chosen) > 1 and chosen[0] == opening:
            del chosen[0]
    else:
        named = [seasons] if isinstance(seasons, int | str) else list(seasons)
        years = {int(name) for name in named if str(name).isdecimal()}
        labelled = {matches.find_season(name) for name in named if not str(name).isdecimal()}
        chosen = [index for index in played if index in labelled or matches.years[index] in years]
    if not chosen:
        choices = name_seasons(matches, played)
        raise LeaguecastError(
            f"No result is from those seasons. Choose among {choices}, earlier first."
        )
    return chosen


def scorable(matches: Matches) -> Bools:
    """The chosen competition's results. Those of any other are only for models to learn from."""
    return matches.played & matches.in_competition


def is_day(bound: object) -> bool:
    """Whether one end of a range is a day, and not a season."""
    return re.match(r"\s*\d+[-/.]\d+[-/.]\d+|\d{8}", str(bound)) is not None


def _year(matches: Matches, season: int | str) -> int:
    if is_day(season):
        raise LeaguecastError(f"{season} is a day. Name a season here, or end on a day by --as-of.")
    return first_year(str(season)) or matches.years[matches.find_season(season)]


def name_seasons(matches: Matches, seasons: Sequence[int]) -> str:
    """Such as "2017 to 2025", from the seasons' indices."""
    first, last = matches.seasons[min(seasons)], matches.seasons[max(seasons)]
    return first if first == last else f"{first} to {last}"


def choose_rows(matches: Matches, seasons: Sequence[int], stage: str | None) -> Bools:
    """The played matches of these seasons in a stage: `regular`, `finals` or one round of them."""
    rows = scorable(matches) & np.isin(matches.season, seasons)
    if stage is None:
        return rows
    stages = matches.frame["stage"].str.to_lowercase()
    knockout = stage.lower() in ("finals", "playoffs")
    in_stage: Bools = rows & (matches.finals if knockout else (stages == stage.lower()).to_numpy())
    if not in_stage.any():
        hint = suggest(stage, stages.filter(rows).unique(maintain_order=True))
        raise LeaguecastError(f"No match of those seasons is in the stage '{stage}'.{hint}")
    return in_stage


def make_models(
    models: ModelsLike, params: ParamsLike | None = None, settings: Mapping[str, Any] | None = None
) -> dict[str, Model]:
    """Models by label. Each takes its own table of a file, and any value that it declares.

    A key such as `vsrs:k` is for one model alone.
    """
    made = _labelled(models)
    if isinstance(params, Mapping):
        settings = {**params, **(settings or {})}
    elif params is not None:
        tables = read_toml(Path(params)).get("models")
        names = {*tables} if isinstance(tables, dict) else set()
        named = [key for key, model in made.items() if names & {model.name, *member_names(model)}]
        # If the file is for none of them, each is offered it, and says what is wrong.
        made |= {label: make_model(made[label], params) for label in named or made}
    for key, value in (settings or {}).items():
        label, _, name = key.partition(":")
        if label in made:
            made[label] = made[label].changed({name: value})
        else:
            takers = [label for label, model in made.items() if family_of(key) in model.parameters]
            made |= {label: made[label].changed({key: value}) for label in takers or made}
    return made


def _labelled(models: ModelsLike) -> dict[str, Model]:
    """Each model under the label that it was given, or else its own name."""
    if isinstance(models, Mapping):
        return {str(label): make_model(model) for label, model in models.items()}
    made: dict[str, Model] = {}
    for source in [models] if isinstance(models, str | type | Model | PathLike) else models:
        model = make_model(source)
        made[unused_label(model.name, made)] = model
    return made


def unused_label(label: str, taken: Iterable[str]) -> str:
    """The label, numbered if it is taken."""
    labels = set(taken)
    numbered = (f"{label} ({number})" for number in range(2, len(labels) + 2))
    return next(each for each in (label, *numbered) if each not in labels)


def hindsight_notes(models: Mapping[str, Model], matches: Matches, seasons: Any) -> Iterator[str]:
    """A note on each model whose parameters were fitted on any of these seasons, or later ones."""
    for label, model in models.items():
        last = _tuned_to(model, matches.league)
        if seen := [season for season in np.unique(seasons) if matches.years[season] <= last]:
            yield (
                f"{label}'s parameters were fitted on seasons up to {last}, so its scores for "
                f"{name_seasons(matches, seen)} flatter it."
            )


def _tuned_to(model: Model, league: League) -> int:
    if isinstance(model, Ensemble):
        return max(model.tuned_to or 0, *(_tuned_to(each, league) for each in model.members))
    inherited = any(
        declaration(model.name, model.parameters, name).tuned
        for name, value in model.values(league).items()
        if name not in model.overrides and not math.isnan(value)
    )
    return max(model.tuned_to or 0, league.tuned_to.get(model.name, 0) if inherited else 0)
