"""Makes a checkout importable as ``calvaria``. The wheel has the same layout without this file."""

from pathlib import Path

__path__ = [str(Path(__file__).resolve().parent.parent)]
