"""Scans of many children, measured into a table. None enters a record."""

from dataclasses import dataclass
from functools import partial

import pandas as pd
from dash import Input, html

from ...engine.io.export import write_table
from ...engine.io.tables import TABLES
from ...engine.result import Result
from ...engine.validation import Table
from ...engine.visits.measures import MEASURES
from ...server.jobs import RESULT
from ...server.sessions import item
from ...server.work.drafts import Drop
from ...server.work.scan import ManyDraft, MeasureMany
from .. import blocks, controls
from ..keeping import Order, Slot, panel
from ..transfer import Zone, download
from ..views import on_click, output, shows

_SLOT = Slot("many", ManyDraft)
_TABLES = _SLOT.outlet("tables")
MANY = Zone(
    Order(MeasureMany, "many", {"many": _SLOT.name}), many=True, private=True, listed=TABLES
)


def many_card() -> blocks.Component:
    card = blocks.card(
        "Many children",
        html.Div(id="many-problem"),
        html.Div(id="scan-list"),
        actions=[
            blocks.button("Export CSV", "many-export"),
            controls.action("Clear", "clear", slot=_SLOT.name),
        ],
        id="scan-many",
        hidden=True,
    )
    return html.Div([panel("many"), card, _SLOT.layout(_TABLES)], className="stack")


def _table(many: ManyDraft) -> pd.DataFrame:
    """The command's rows for each drop, with the files' own names."""

    def rows(job: str, drop: Drop) -> pd.DataFrame:
        table = Result.read(item(job) / RESULT).frame
        assert table is not None
        if len(table) == 1 and "file" not in table:
            table.insert(0, "file", drop.title)
        return table.assign(**{h: table[h].map(drop.named) for h in ("file", "note") if h in table})

    table = pd.concat([rows(*one) for one in many.tables.items()], ignore_index=True)
    return table[sorted(table, key="note".__eq__)]


@dataclass(frozen=True)
class Listing:
    hidden: bool = output("scan-many", "hidden", False)
    table: blocks.Component = output("scan-list")
    problem: blocks.Component = output("many-problem")


@shows(many=_TABLES.input)
def show_many(many: ManyDraft) -> Listing:
    if not many.tables:
        return Listing(hidden=True)
    table = _table(many).dropna(axis=1, how="all")
    table = table.rename(
        columns=lambda name: name if name in MEASURES else name.replace("_", " ").capitalize()
    )
    return Listing(table=blocks.table(Table.of("Many children", table.astype(str).fillna(""))))


@on_click(Input("many-export", "n_clicks"), many=_TABLES.state)
def export_many(many: ManyDraft) -> None:
    download("scans.csv", partial(write_table, _table(many)))
