"""Poisson goals for a whole block of runs."""

import math

from leaguecast.arrays import Floats, Ints
from leaguecast.jit import kernel
from leaguecast.lanes import bits, exp, f32, i32, poisson, uniform

_QUICK = 9  # counts below this are all but a few draws in ten thousand
_RECIPROCALS = tuple(1 / math.factorial(count) for count in range(_QUICK))


@kernel
def draw_goals(rates: Floats, run_keys: Ints, draw_key: int, goals: Floats) -> None:
    """`lanes.poisson` for each run, but only a rare high count takes all its steps."""
    high = i32(0)
    for run in range(len(run_keys)):
        rate, power, count = rates[run], f32(1), f32(0)
        left = uniform(bits(run_keys[run], draw_key)) * exp(rate)
        for step in range(_QUICK):
            left -= power * f32(_RECIPROCALS[step])
            count += f32(1) if left > 0 else f32(0)
            power *= rate
        goals[run] = count
        high = i32(high + i32(left > 0))
    run = 0
    while high > 0:
        if goals[run] == _QUICK:
            goals[run] = poisson(rates[run], uniform(bits(run_keys[run], draw_key)))
            high = i32(high - 1)
        run += 1
