"""The commands that depend on a league's rules, and their library calls, in every preset."""

from commands import FOR_EVERY_MODEL, FOR_EVERY_PRESET, Case, measure_all
from simulator import TARGETS

PRESETS = [league for league, _, _ in TARGETS]


def main() -> None:
    calls = FOR_EVERY_PRESET | {name: FOR_EVERY_MODEL[name] for name in ("predict", "simulate")}
    measure_all(Case(name, call, league) for league in PRESETS for name, call in calls.items())
