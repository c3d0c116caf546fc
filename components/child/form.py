"""The form of one child: sex, birth, visits and scans. ``assets/tab/7-record-form.js`` fills it."""

from dataclasses import fields
from typing import Any

from dash import html

from ...engine.child import Sex
from ...engine.clinic.case import EVENTS, OPTIONAL, Visit
from ...engine.cranium.mesh_unit import UNITS
from ...engine.visits.fields import FIELDS, PARENTS
from .. import blocks, controls
from ..blocks import Component
from ..controls import action, data, shown, text, when
from ..keeping import ticket_row

_VISIT_LABELS = {
    "when": "Date or age",
    "head": "Head",
    "length": "Length",
    "weight": "Weight",
    "posture": "Measured",
    "head_length": "Caliper length",
    "head_width": "Caliper width",
    "oedema": "Oedema",
}
_MISSING: dict[str, Any] = {"value": "", "placeholder": "Not on this server"}
"""A record from elsewhere keeps the name of its reference, which a menu may lack."""
_MENUS = {
    "posture": {"": "as for age", "lying": "lying", "standing": "standing"},
    "oedema": {"": "no", "yes": "yes"},
}


def child_fields(references: dict[str, str], heads: dict[str, str]) -> Component:
    """The menu of heads is shown only where there is a choice."""
    sexes = controls.choice("sex", "Sex", {sex.letter: sex.noun.capitalize() for sex in Sex})
    parents = [
        text(
            name, [f"{FIELDS[name].label.removesuffix(' circumference')}, ", shown(f"unit {name}")]
        )
        for name in PARENTS
    ]
    treatment = blocks.row(
        text("helmet", "Helmet from", "date or age"),
        text("operation", "Operation", "date or age"),
        controls.tick("treated", "After surgery or a helmet"),
    )
    reference = [
        controls.menu("reference", "Reference", references, **_MISSING),
        when("askable", controls.tick("usual", "For new children too")),
    ]
    parts = [
        controls.remarked("sex", html.Span("Sex"), sexes),
        text("birth_date", "Date of birth", "1 Mar 2026"),
        text("gestation", "Gestation", "term, or 32+4"),
        html.Div(reference),
        controls.menu("head", "Typical head", heads, **_MISSING) if len(heads) > 1 else None,
        text("label", "Name or id", "optional"),
        blocks.fold("Parents", html.Div(parents, className="parents"), **data(holds=PARENTS)),
        blocks.fold("Treatment", treatment, **data(holds=["treated", *EVENTS])),
    ]
    return html.Div(parts, id="child-fields", className="child-fields")


def visit_rows() -> Component:
    def cell(name: str) -> Component:
        label = _VISIT_LABELS[name]
        if name in _MENUS:
            return controls.menu(name, label, _MENUS[name])
        if name == "when":
            return text(name, label, "6mo")
        return text(name, [f"{label} (", shown(f"unit {name}"), ")"])

    cells = [
        html.Div(cell(one.name), className="optional" if one.name in OPTIONAL else "always")
        for one in fields(Visit)
    ]
    pattern = html.Div(
        [*cells, _remove("remove-visit")],
        className="visit",
        role="group",
        **data(attributes={"aria-label": "title"}),
    )
    return controls.rows("rows", pattern, className="visits", **data(keep="visits"))


def scan_rows() -> Component:
    """Each scan has its row from the moment that it is dropped."""
    units = {"": "From its size and the age"} | {name: name for name in UNITS}
    options = html.Details(
        [
            html.Summary("If the unit is unclear, or the mesh is bone"),
            blocks.row(
                controls.menu("unit", "Unit of a mesh", units),
                controls.tick("bone", "The mesh is bone"),
            ),
        ],
        className="aside",
    )
    question = when(
        "doubt",
        shown("doubt", role="alert"),
        action("It is this child's", "confirm-scan"),
        action("It is another child's", "part-scan"),
        className="row question",
    )
    taken = text("when", None, attributes={"aria-label": "when", "placeholder": "hint"})
    parts = [
        html.Div(when("dated", taken)),
        html.Div([shown("name"), when("options", options)]),
        _remove("remove-scan"),
        *ticket_row(dismiss=False),
        question,
    ]
    pattern = html.Div(parts, className="scan-row")
    return controls.rows("rows", pattern, className="visits", **data(keep="scans"))


def _remove(act: str) -> Component:
    return action("×", act, look="remove", attributes=data(attributes={"aria-label": "remove"}))
