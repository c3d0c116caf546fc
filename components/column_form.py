"""Shows how each column of a table was read, and lets the user correct it."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from dash import html

from ..engine.cohorts.sources import Source, load_table
from ..engine.errors import AmbiguousInputError, InputError
from ..engine.io.quantities import shorten
from ..engine.io.tables import sheet_names
from ..engine.visits.columns import Column
from ..engine.visits.fields import FIELDS
from ..engine.visits.layout import find_layout
from ..server.work.drafts import TableDraft
from . import blocks, controls
from .blocks import Component, fold

_OPTIONS = {
    "date_order": ("Dates such as 01/02/2026", {"dmy": "day first", "mdy": "month first"}),
    "male_code": ("Sex as a number", {"0": "0 is male", "1": "1 is male", "2": "2 is male"}),
}


@dataclass(frozen=True)
class Read:
    """The form, and the table or else the ``problem`` with it."""

    form: list[Component]
    table: pd.DataFrame | None = None
    problem: InputError | None = None


def reading_fold(page: str) -> Component:
    """A view fills ``{page}-columns``, and unhides ``{page}-reading``."""
    form = html.Div(id=f"{page}-columns", className="readings")
    return fold("How the columns were read", form, id=f"{page}-reading", hidden=True)


def read(source: Source, draft: TableDraft, extra: tuple[str, ...] = ()) -> Read:
    """``extra`` names measures beyond the built-in ones."""
    choices, sheet = draft.choices, []
    try:
        if isinstance(source, Path) and len(sheets := sheet_names(source)) > 1:
            names = {name: name for name in sheets}
            sheet = [controls.menu("sheet", "Sheet", names, placeholder="Choose one")]
        table = load_table(source, sheet=choices.sheet)
        layout = find_layout(table, choices, extra)
    except InputError as error:
        return Read(sheet, problem=error)
    columns = layout.columns
    options = [
        controls.menu(
            "reading", label, {"": "as the column shows"} | values, key=draft.key("option", name)
        )
        for name, (label, values) in _OPTIONS.items()
    ]
    used_first = sorted(dict.fromkeys([*FIELDS, *columns]), key=lambda key: key not in columns)
    fields = [_field(draft, layout.table, key, columns.get(key)) for key in used_first]
    said = blocks.aside(layout.describe(), style={"gridColumn": "1 / -1"})
    return Read([said, *options, *sheet, *fields], table)


def ask(slot: str, draft: TableDraft, error: InputError) -> Component:
    """The problem, with a button for each answer if it is a question."""
    answers = error.answers if isinstance(error, AmbiguousInputError) else {}
    buttons = [
        controls.action(label, "choose", slot=slot, name="sheet", value=value)
        if name == "sheet"
        else controls.action(
            label, "choose", slot=slot, name="reading", key=draft.key(role, name), value=value
        )
        for label, (role, name, value) in answers.items()
    ]
    if not buttons:
        return blocks.problem(str(error))
    return blocks.notice(html.Div([html.Div(str(error)), blocks.row(*buttons)], className="stack"))


def _field(draft: TableDraft, table: pd.DataFrame, key: str, column: Column | None) -> Component:
    spec = FIELDS.get(key)
    headers = {"": "(not used)"} | {header: header for header in table.columns}
    label, own = spec.label if spec else key, column.header if column else ""
    header = controls.menu("reading", label, headers, value=own, key=draft.key("column", key))
    if column is None:
        return html.Div(header, className="reading")
    example = next((cell for cell in table[own].head(200) if cell.strip()), "")
    more = (f"{'Plus' if column.added else 'Or else'} “{one.header}”" for one in column.others)
    said = ". ".join(filter(None, [example and f"e.g. {shorten(example)}", *more]))
    pair = [html.Div([header, blocks.aside(said)])]
    if spec and spec.units:
        units = {"": spec.unit or "?"} | {unit: unit for unit in spec.units}
        pair.append(
            controls.menu(
                "reading", "Unit", units, value=column.unit or "", key=draft.key("unit", key)
            )
        )
    return html.Div(pair, className="reading")
