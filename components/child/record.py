"""The open child's card, which every clinical page shows."""

from dataclasses import dataclass, field, fields
from functools import partial
from typing import get_args

from dash import Input, Output, html

from ...engine.clinic.case import CASES, Case, Visit, unit_of
from ...engine.clinic.case_files import write_case
from ...engine.clinic.identity import Doubt
from ...engine.cranium.reference import HeadReference
from ...engine.cranium.scan import MODALITIES
from ...engine.units import format_age
from ...engine.visits.fields import PARENTS
from ...engine.visits.measures import Units
from ...server import references
from ...server.work.cases import OpenCase
from ...server.work.records import Record, ScanFile, View, child_centiles
from ...server.work.scan import MeasureScans
from .. import blocks, controls
from ..controls import action, data, shown, when
from ..keeping import Order, Outlet, panel
from ..report import write_report
from ..transfer import Zone, download
from ..views import on_click
from .form import child_fields, scan_rows, visit_rows
from .report import case_report

NOW = Outlet("record", "now", eager=True)
"""The open record as it stands, for a click."""

_LASTING = {"who": True, "cdc": True, "down": False}
"""Whether a reference outlasts the child for whom it is chosen. Of any other, the user is asked."""
_WITH_UNITS = ("head", "length", "weight", "head_length", "head_width", *PARENTS)


@dataclass(frozen=True)
class ScanRemarks:
    """A scan's ``kind``, the ``hint`` in its blank date, and any ``doubts`` that it is this child's."""

    kind: str
    hint: str | None
    doubts: dict[Doubt, str]


@dataclass(frozen=True)
class Remarks:
    """What the server says of a record's fields, by the key of a row and then by the field.

    The child's own fields have the key ``record``. ``sex`` may be that of a scan's header.
    """

    id: str
    sex: str
    errors: dict[str, dict[str, str]] = field(default_factory=dict)
    queries: dict[str, dict[str, str]] = field(default_factory=dict)
    scans: dict[str, ScanRemarks] = field(default_factory=dict)

    @classmethod
    def on(cls, record: Record) -> "Remarks":
        found = record.assessment
        remarks = cls(record.id, found.case.sex)
        keys = (*record.visit_keys, *record.scan_keys, "record")
        for texts, said in ((found.errors, remarks.errors), (found.queries, remarks.queries)):
            for (row, name), text in texts.items():
                own = name if row < len(record.visit_keys) else "when"  # a scan's only field
                said.setdefault(keys[row], {})[own] = blocks.sentence(text)
        if record.case.reference not in child_centiles():
            used = f"{found.results.scores.reference.title} is used"
            remarks.queries.setdefault("record", {})["reference"] = used
        for index, (key, kept) in enumerate(zip(record.scan_keys, record.case.scans, strict=True)):
            age = kept.scan.header.age
            hint = None if age is None else f"{format_age(age)}, from its header"
            kind = MODALITIES[kept.scan.modality]
            remarks.scans[key] = ScanRemarks(kind, hint, found.doubts.get(index, {}))
        return remarks


def record_outlet(name: str, *view: str, ignoring: tuple[str, ...] = ()) -> Outlet:
    """The open record, with only these fields of its view."""
    unused = (f"view.{one.name}" for one in fields(View) if one.name not in view)
    return Outlet("record", name, (*unused, *ignoring))


def records_config(*, demo: bool) -> blocks.Component:
    """What the tab must know to keep records, on any page. A demo opens on a sample."""
    config = {
        "blank": Record.of(Case(visits=(Visit(),))),
        "first": Record.of(CASES["Term girl"]) if demo else None,
        "file": ScanFile(),
        "work": MeasureScans.__name__,
        "lasting": _LASTING,
        "units": {
            units: {name: unit_of(name, units) for name in _WITH_UNITS} for units in get_args(Units)
        },
    }
    return html.Div(hidden=True, **data(records=config))


def record_card(*lead: blocks.Component, remarks: str, visits: bool) -> blocks.Component:
    """The ``lead`` stands first. A view sends its `Remarks` to the element ``remarks``."""
    tools = blocks.row(
        action("Add a visit", "add-visit", attributes=data(repeats="")),
        controls.tick("more_columns", "Posture and calipers", keep="view"),
        controls.choice("units", "Units", {"metric": "cm, kg", "imperial": "in, lb"}),
    )
    children = controls.rows(
        "children",
        html.Option(**data(text="title", attributes={"value": "key"})),
        html.Select,
        name="open",
        **{"aria-label": "Children in this tab"},
        **data(control=""),
    )
    steps = [
        when(
            name,
            action(
                name.capitalize(), name, attributes=data(repeats="", attributes={"title": name})
            ),
        )
        for name in ("undo", "redo")
    ]
    closing = data(ask="Close this record? What you have not saved as a case file is lost.")
    return blocks.card(
        html.Span(id="child-name", **data(text="title")),
        panel("open"),
        *lead,
        shown("elsewhere", html.P, className="aside", role="status"),
        child_fields(child_centiles(), references.offered(HeadReference)),
        html.Div([visit_rows(), tools], className="visits") if visits else None,
        scan_rows(),
        html.Div(NOW.layout(), id=remarks, hidden=True),
        actions=[
            *steps,
            when("several", children, className="field"),
            action("New", "new-child"),
            Zone(Order(OpenCase, "open"), private=True).button("Open"),
            blocks.button("Save", "save-case"),
            blocks.button("PDF report", "save-report"),
            when("closable", action("Close", "close-child", attributes=closing)),
        ],
        **data(keep="record"),
    )


@on_click(Input("save-case", "n_clicks"), record=NOW.state)
def save_case(record: Record) -> None:
    download(record.case.file_name("case.calvaria"), partial(write_case, record.case))


@on_click(
    Input("save-report", "n_clicks"),
    record=NOW.state,
    running=[(Output("save-report", "loading"), True, False)],
)
def save_report(record: Record) -> None:
    report = case_report(record.assessment, record.pair, grow_held=record.view.grow_held)
    download(record.case.file_name("report.pdf"), partial(write_report, report))
