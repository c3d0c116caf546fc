"""Time every feature, or the named ones, in one run.

uv run --group benchmark python -m benchmarks [NAME ...]
"""

import sys
from importlib import import_module

NAMES = ("scoring", "scans", "centile_fit", "fitting", "shapes", "joints", "currents", "browser")

for name in sys.argv[1:] or NAMES:
    import_module(f"benchmarks.{name}").run()
