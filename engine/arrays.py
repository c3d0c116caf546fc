"""The array type of every signature. Docstrings give shapes, units and frames."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
