"""The benchmarks: `run.py [PART...]`, where a part is the name of a module in this folder.

With none, it runs the usual parts. `commands` and `presets`, which are slow, are not among them.
"""

import os
import sys
from importlib import import_module

from timing import TARGETS

USUAL = ("first_run", "simulator", "start_up", "real_leagues", "clinching", "peers", "kalman")

if __name__ == "__main__":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for name in sys.argv[1:] or USUAL:
        import_module(name).main()
        print()
    if TARGETS:
        print("The targets", *TARGETS, sep="\n")
