"""Plain HTML controls, whose values the tab keeps with their owner. See ``assets/tab/1-core.js``.

A control has a ``name``, which is a field of the owner that `kept` or its own ``keep`` names.
"""

import json
from dataclasses import asdict
from typing import Any

import dash_mantine_components as dmc
from dash import html
from plotly.io.json import to_json_plotly

from .blocks import Component


def data(**values: Any) -> dict[str, Any]:
    """Give ``data-`` attributes. Text stays as it is, and anything else becomes JSON."""
    return {
        f"data-{name.rstrip('_')}": value
        if isinstance(value, str)
        else json.dumps(value, default=asdict)
        for name, value in values.items()
        if value is not None
    }


def kept(keeper: str, *children: Component, **props: Any) -> Component:
    """Wrap the controls and texts of one owner."""
    return html.Div(list(children), **data(keep=keeper), **props)


def rows(name: str, pattern: Component, container: Any = html.Div, /, **props: Any) -> Component:
    """A list of the owner's, with a copy of the ``pattern`` for each row. It must be plain HTML."""
    return container(**data(rows=name, pattern=to_json_plotly(pattern)), **props)


def shown(name: str, element: Any = html.Span, **props: Any) -> Component:
    """An element that holds one of the owner's texts, and is hidden without it."""
    return element(hidden=True, **data(text=name, if_=name), **props)


def when(name: str, *children: Component, **props: Any) -> Component:
    """Wrap what is shown only while the owner has a value of that name."""
    return html.Div(list(children), hidden=True, **data(if_=name), **props)


def action(
    label: Component, act: str, /, *, look: str = "", attributes: Any = None, **given: Any
) -> Component:
    """A button that runs one of the tab's actions. ``look`` is ``primary``, ``remove`` or blank."""
    marks = data(act=act, given=given or None) | (attributes or {})
    return html.Button(label, type="button", className=f"button {look}".strip(), **marks)


def text(
    name: str, label: Component, placeholder: str = "", *, id: str | None = None, **marks: Any
) -> Component:
    """A line of text, with the owner's error and query on it. ``marks`` are for `data`.

    One without a ``name`` is not kept. It starts from its ``data-value``, and Enter runs its ``act``.
    """
    bound = {"aria-invalid": f"invalid {name}"} | marks.pop("attributes", {})
    box = _input(
        id=id,
        type="text",
        name=name or None,
        placeholder=placeholder,
        autoComplete="off",
        **data(control="", attributes=bound, **marks),
    )
    return _field(name, label, box)


def menu(
    name: str,
    label: str,
    options: dict[str, str],
    *,
    id: str | None = None,
    value: str | None = None,
    placeholder: str = "",
    bare: bool = False,
    **marks: Any,
) -> Component:
    """Many options, in a list that opens. The ``value`` is shown until the user has chosen one.

    With an ``id``, a view may give it other `entries`. A ``bare`` one's label is not shown.
    """
    marks = data(control="", value=None if value is None else json.dumps(value), **marks)
    marks |= {"aria-label": label} | ({"id": id} if id else {})
    box = html.Select(entries(options, placeholder), name=name, **marks)
    return _field(name, None if bare else label, box)


def entries(options: dict[str, str], placeholder: str = "") -> list[Component]:
    """A ``placeholder`` has a blank value and cannot be chosen."""
    first = [html.Option(placeholder, value="", hidden=True)] if placeholder else []
    return first + [html.Option(title, value=value) for value, title in options.items()]


def choice(name: str, label: str, options: dict[str, str], value: str | None = None) -> Component:
    """A few options, all in view. The ``value`` is shown until the user has chosen one of them."""
    marks = data(control="", value=None if value is None else json.dumps(value))
    boxes = [
        html.Label([_input(type="radio", name=name, value=own, **marks), title])
        for own, title in options.items()
    ]
    return html.Div(boxes, className="choice", role="radiogroup", **{"aria-label": label})


def tick(name: str, label: str, *, disabled: bool = False, **marks: Any) -> Component:
    box = _input(type="checkbox", name=name, disabled=disabled, **data(control="", **marks))
    return html.Label([box, label], className="tick")


def remarked(name: str, *children: Component) -> Component:
    """A field, with the owner's error and query on it."""
    remarks = [shown(f"{kind} {name}", html.P, className=kind) for kind in ("error", "query")]
    return html.Div([*children, *remarks], className="field")


def _field(name: str, label: Component, box: Component) -> Component:
    return remarked(name, box if label is None else html.Label([html.Span(label), box]))


def _input(**attributes: Any) -> Component:
    """Dash has no plain ``input``, but Mantine's box can be any element."""
    box, attributes = dmc.Box(), {k: v for k, v in attributes.items() if v is not None}
    box._prop_names = [*box._prop_names, "component", *attributes]
    vars(box).update(component="input", **attributes)
    return box
