"""All of Calvaria's computation, and its Python API. See docs/commands.md.

Each name is imported when it is first used, so that a command loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .centiles.columns import Choices as Choices
    from .errors import InputError as InputError
    from .kinds.verbs import fit as fit
    from .kinds.verbs import measure as measure
    from .kinds.verbs import project as project
    from .kinds.verbs import reference as reference
    from .kinds.verbs import score as score
    from .kinds.verbs import validate as validate

_HOMES = {
    "Choices": "centiles.columns",
    "InputError": "errors",
    "fit": "kinds.verbs",
    "measure": "kinds.verbs",
    "project": "kinds.verbs",
    "reference": "kinds.verbs",
    "score": "kinds.verbs",
    "validate": "kinds.verbs",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
