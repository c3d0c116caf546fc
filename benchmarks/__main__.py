"""Time everything in one run, or only what starts with the given words.

uv run --group benchmark python -m benchmarks [WORD ...]
"""

import sys
from importlib import import_module

from . import features
from .tasks import FEATURES

# Each is a module that sets Calvaria beside a peer or a target.
TARGETS = (
    "scoring",
    "scans",
    "centile_fit",
    "fitting",
    "shapes",
    "joints",
    "currents",
    "browser",
    "load",
)

NAMES = ("start", *FEATURES, *TARGETS)
wanted = [name for name in NAMES if name.startswith(tuple(sys.argv[1:]) or "")]
if not wanted:
    sys.exit(f"The names are: {', '.join(NAMES)}.")
if timed := [name for name in wanted if name not in TARGETS]:
    features.run(timed)
for name in filter(TARGETS.__contains__, wanted):
    import_module(f"benchmarks.{name}").run()
