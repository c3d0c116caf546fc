"""Callbacks whose inputs and outputs are typed and named, and which leave no stale result.

A view is a dataclass whose fields are outputs. Its defaults are what the page shows when there is
nothing to show, so a callback that fails gives those.
"""

import json
import secrets
from collections.abc import Callable
from dataclasses import asdict, field, fields, is_dataclass
from typing import Any, TypeVar, get_type_hints

import dash_mantine_components as dmc
from dash import Output, callback, set_props
from dash.exceptions import PreventUpdate

from ..engine.errors import FAILED, explain
from ..engine.io.archive import restore
from . import blocks

F = TypeVar("F", bound=Callable[..., Any])

TOAST = "toast"


def output(id: Any, prop: str = "children", blank: Any = None) -> Any:
    """Declare a field of a view as a component's property. A ``data-`` one is sent as JSON."""
    return field(default_factory=lambda: blank, metadata={"output": Output(id, prop)})


def shows(*regions: str, **wires: Any) -> Callable[[F], F]:
    """Make a callback of a function that returns a view. Each keyword wires one of its parameters.

    The first is the snapshot of an owner. The ``regions`` get its ``mark``, and the tab hides
    them while another owner is on show. An error goes to the view's ``problem``, if it has that field.
    """

    def register(function: F) -> F:
        types = get_type_hints(function)
        view_type = types["return"]
        outputs = {one.name: one.metadata["output"] for one in fields(view_type)}
        marks = [Output(region, "data-for") for region in regions]

        @callback(output=[outputs, marks], inputs=wires, prevent_initial_call=True)
        def run(**given: Any) -> list[Any]:
            if (owner := given[next(iter(wires))]) is None:
                raise PreventUpdate
            try:
                view = function(**_typed(given, types))
            except Exception as error:  # noqa: BLE001
                if "problem" in outputs:
                    view = view_type(problem=blocks.problem(explain(error) or FAILED))
                else:
                    view = view_type()
                    show_error(error)
            values = {name: _sent(outputs[name], getattr(view, name)) for name in outputs}
            return [values, [owner["mark"]] * len(marks)]

        return function

    return register


def on_click(button: Any, **wires: Any) -> Callable[[F], F]:
    """Make a callback of a function that acts when a ``button``'s input is set, as by a click."""

    def register(function: F) -> F:
        types, running = get_type_hints(function), wires.pop("running", None)

        @callback(inputs={"clicks": button, **wires}, running=running, prevent_initial_call=True)
        def run(clicks: Any, **given: Any) -> None:
            if any(clicks) if isinstance(clicks, list) else clicks:
                function(**_typed(given, types))

        return function

    return register


def show_error(error: Exception) -> None:
    """What a callback does with an error that it has no place for."""
    alert = dmc.Alert(
        blocks.sentence(explain(error) or FAILED),
        id={"toast": secrets.token_hex(4)},
        color="red",
        withCloseButton=True,
        closeButtonLabel="Close",
        duration=15_000,
    )
    set_props(TOAST, {"children": alert})


def _typed(given: dict[str, Any], types: dict[str, Any]) -> dict[str, Any]:
    """A parameter that the function lacks only triggers it."""
    return {
        name: restore(types[name], value or {}) if is_dataclass(types[name]) else value
        for name, value in given.items()
        if name in types
    }


def _sent(wire: Output, value: Any) -> Any:
    is_data = wire.component_property.startswith("data-")
    return json.dumps(value, default=asdict) if is_data else value
