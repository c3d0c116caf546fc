"""One page a module: its layout and thin callbacks."""

import dash

from . import annotate, build, child, cohort, norms, scan, shapes

_PAGES = {
    "/": ("Child", child),
    "/scan": ("Scan", scan),
    "/cohort": ("Cohort", cohort),
    "/norms": ("Norms", norms),
    "/shapes": ("Shapes", shapes),
    "/annotate": ("Annotate", annotate),
    "/build": ("Build", build),
}


def register_pages() -> dict[str, str]:
    """Register the pages with Dash, and return the title of each path, in the menu's order."""
    for path, (title, module) in _PAGES.items():
        dash.register_page(
            module.__name__, path=path, title=f"{title} · Calvaria", layout=module.layout
        )
    return {path: title for path, (title, _) in _PAGES.items()}
