"""One page a module: its layout and thin callbacks."""

import dash

from . import annotate, build, child, cohort, norms, scan, shapes

_CLINIC = {"/": child, "/scan": scan, "/cohort": cohort, "/norms": norms}
_RESEARCH = {"/build": build, "/shapes": shapes, "/annotate": annotate}


def register_pages() -> list[dict[str, str]]:
    """Register them with Dash, and give the clinicians' and the researchers' titles, by path."""
    titles = {}
    for path, module in (_CLINIC | _RESEARCH).items():
        titles[path] = module.__name__.rpartition(".")[2].capitalize()
        dash.register_page(
            module.__name__, path=path, title=f"{titles[path]} · Calvaria", layout=module.layout
        )
    return [{path: titles[path] for path in group} for group in (_CLINIC, _RESEARCH)]
