"""Shows how each column of a table was read, and lets the user correct it."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import html

from ..engine.centiles.columns import FIELDS, Choices, match_columns
from ..engine.io.quantities import shorten
from .blocks import Component, entries

_OPTIONS = {
    "date_order": ("Dates such as 01/02/2026", {"dmy": "day first", "mdy": "month first"}),
    "male_code": ("Sex as a number", {"0": "0 is male", "1": "1 is male", "2": "2 is male"}),
}


def reading_id(role: Any, name: Any) -> dict[str, Any]:
    return {"reading": role, "of": name}


def column_form(
    table: pd.DataFrame | None, sheets: list[str], changes: dict[str, Any], extra: list[str]
) -> list[Component]:
    """``changes`` holds what the user has chosen, by role and name."""

    def select(
        role: str, name: str, label: str, options: dict[str, str], value: Any, **props: Any
    ) -> Component:
        return dmc.Select(
            id=reading_id(role, name),
            label=label,
            data=entries(options),
            value=value,
            size="xs",
            **props,
        )

    chosen = changes.get("option", {})
    cells = []
    if len(sheets) > 1:
        cells.append(
            select("option", "sheet", "Sheet", {s: s for s in sheets}, chosen.get("sheet"))
        )
    if table is None:
        return cells
    columns = match_columns(table.columns, as_choices(changes), extra=extra, strict=False)
    headers = {header: header for header in table.columns}
    for key in sorted(dict.fromkeys([*FIELDS, *columns]), key=lambda key: key not in columns):
        spec, column = FIELDS.get(key), columns.get(key)
        example = (
            next((c for c in table[column.header].head(200) if c.strip()), "") if column else ""
        )
        pair = [
            select(
                "column",
                key,
                spec.label if spec else key,
                headers,
                column and column.header,
                placeholder="not used",
                clearable=True,
                clearButtonProps={"aria-label": "Do not use"},
                description=f"e.g. {shorten(example)}" if example else None,
                inputWrapperOrder=["label", "input", "description"],
            )
        ]
        if column and spec and spec.units:
            units = {unit: unit for unit in spec.units}
            pair.append(
                select("unit", key, "Unit", units, column.unit, placeholder=spec.unit or "?")
            )
        cells.append(html.Div(pair, className="reading"))
    options = [
        select(
            "option",
            name,
            label,
            values,
            chosen.get(name),
            placeholder="as the column shows",
            clearable=True,
        )
        for name, (label, values) in _OPTIONS.items()
    ]
    return options + cells


def as_choices(changes: dict[str, Any]) -> Choices:
    options = changes.get("option", {})
    code = options.get("male_code")
    return Choices(
        {key: header or "" for key, header in changes.get("column", {}).items()},
        {key: unit for key, unit in changes.get("unit", {}).items() if unit},
        options.get("date_order"),
        None if code is None else int(code),
        options.get("sheet"),
    )
