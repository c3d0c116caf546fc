"""The 3D viewer. A scene is sent once as a low-rank basis, and ``assets/viewer.js`` morphs it."""

import base64
import hashlib
from dataclasses import dataclass, field
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import (
    ALL,
    MATCH,
    ClientsideFunction,
    Input,
    Output,
    State,
    clientside_callback,
    dcc,
    html,
)

from ..engine.arrays import Array
from ..engine.stats.pca import low_rank
from . import palette
from .blocks import Component, button, row
from .graph import graph, plain
from .views import output

EYES = {
    "Oblique": (0.62, 0.78, 0.05),
    "Front": (0, 1, 0),
    "Right": (1, 0, 0),
    "Left": (-1, 0, 0),
    "Back": (0, -1, 0),
    "Top": (0, -0.001, 1),
}
"""The way from a scene's centre to the eye, in each view."""
TOLERANCE = 0.03
HEAD_MARKS = {"R": (1, 0, 0), "L": (-1, 0, 0), "Front": (0, 1, 0)}


@dataclass(frozen=True)
class Morph:
    """Frame t is ``weights[t] @ basis``. One row of weights serves every frame."""

    weights: Array
    basis: Array

    @classmethod
    def of(cls, frames: Array, tolerance: float = TOLERANCE) -> "Morph":
        """From ``(T, ...)`` frames, each within an RMS ``tolerance``."""
        return cls(*low_rank(frames.reshape(len(frames), -1).astype(float), tolerance))

    @classmethod
    def still(cls, values: Array) -> "Morph":
        return cls(np.ones((1, 1)), values.reshape(1, -1))

    def at(self, step: int) -> Array:
        return self.weights[min(step, len(self.weights) - 1)] @ self.basis


@dataclass(frozen=True)
class Scale:
    """Colours for values. With a ``title`` it has a colour bar."""

    colours: list[Any]
    low: float
    high: float
    title: str = ""


@dataclass(frozen=True)
class Layer:
    """A surface, or with no ``faces`` a set of points, which may be ``joined`` in a line.

    ``values`` are per vertex or per face.

    The viewer presses it flat below a ``floor`` and above a ``ceiling``, which are shares of its
    greatest z.
    """

    points: Morph
    faces: Array | None = None
    colour: str = palette.BONE
    opacity: float = 1.0
    values: Morph | None = None
    scale: Scale | None = None
    labels: tuple[str, ...] = ()
    floor: float | None = None
    ceiling: float | None = None
    joined: bool = False


@dataclass(frozen=True)
class Scene:
    """``steps`` label the frames, and ``captions`` describe them. ``tilt`` levels the views.

    A ``shared`` scene's arrays are a reference's and no patient's, so a browser may keep them.
    """

    layers: tuple[Layer, ...]
    steps: tuple[str, ...] = ("",)
    captions: tuple[str, ...] = ("",)
    start: int = 0
    ticks: dict[int, str] = field(default_factory=dict)
    marks: dict[str, tuple[int, int, int]] = field(default_factory=lambda: HEAD_MARKS)
    tilt: float = 0.0
    view: str = "Oblique"
    shared: bool = False


def part(name: str | Any, role: str) -> dict[str, Any]:
    return {"viewer": name, "role": role}


def scene_output(name: str) -> Any:
    """Declare the field of a view that holds ``encode(scene)``."""
    return output(part(name, "scene"), "data")


def viewer(name: str, *, size: str = "large", pick: str = "") -> Component:
    """With ``pick``, a click on a surface runs that action of the tab, with its point as ``at``.

    Weights in the store ``part(name, "weights")`` replace those of the first layer.
    """
    views = [button(view, {"viewer": name, "view": view}) for view in EYES]
    slider = dmc.Slider(
        id=part(name, "step"),
        min=0,
        max=1,
        value=0,
        label=None,
        updatemode="drag",
        thumbLabel="Age",
        flex=1,
    )
    return html.Div(
        [
            dcc.Store(id=part(name, "scene")),
            dcc.Store(id=part(name, "known")),
            dcc.Store(id=part(name, "weights")),
            dcc.Interval(id=part(name, "clock"), interval=110, disabled=True),
            html.Div(
                [
                    graph(part(name, "graph"), size=size, scrollZoom=True),
                    html.Div(id=part(name, "label"), className="viewer-label"),
                ],
                className="viewer-stage",
                **{"data-viewer": name, "data-pick": pick},
            ),
            html.Div(views, className="viewer-views", role="group", **{"aria-label": "Views"}),
            row(
                button("Play", part(name, "play"), w=64),
                slider,
                id=part(name, "controls"),
                hidden=True,
            ),
            html.P(id=part(name, "caption"), className="viewer-caption"),
        ],
        className="viewer",
    )


def known_state(name: str) -> State:
    """The keys of the arrays that this viewer already has, for `encode`."""
    return State(part(name, "known"), "data")


def encode(scene: Scene, known: list[str] | None = None) -> dict[str, Any]:
    """Each large array goes by a key, and is left out if the browser has it."""
    arrays: dict[str, str] = {}

    def keyed(values: Array, dtype: str) -> str:
        data = values.astype(dtype, copy=False).tobytes()
        key = hashlib.sha1(data, usedforsecurity=False).hexdigest()
        if key not in (known or ()):
            arrays[key] = base64.b64encode(data).decode()
        return key

    def morph(value: Morph | None) -> Any:
        """Each shape of the basis goes as 16-bit steps of its own size."""
        if value is None:
            return None
        basis = np.nan_to_num(value.basis.astype(float))
        steps = 2.0 ** np.ceil(
            np.log2(np.maximum(np.abs(basis).max(axis=1, initial=0), 1e-12) / 32767)
        )
        return {
            "weights": value.weights.tolist(),
            "steps": steps.tolist(),
            "basis": keyed(np.round(basis / steps[:, None]), "<i2"),
        }

    layers = [
        vars(layer)
        | {
            "points": morph(layer.points),
            "faces": None
            if layer.faces is None
            else keyed(_in_drawing_order(layer).T, "<u4" if _is_wide(layer) else "<u2"),
            "wide": _is_wide(layer),
            "values": morph(layer.values),
            "scale": layer.scale and vars(layer.scale),
            "labels": [plain(label) for label in layer.labels],
        }
        for layer in scene.layers
    ]
    ticks = [{"value": step, "label": label} for step, label in scene.ticks.items()]
    return vars(scene) | {"layers": layers, "ticks": ticks, "arrays": arrays, "eyes": EYES}


def _is_wide(layer: Layer) -> bool:
    """Whether its vertices are too many to number in 16 bits."""
    return layer.points.basis.shape[1] // 3 > 2**16


def _in_drawing_order(layer: Layer) -> Array:
    """Translucent faces are drawn in their order, and any but upwards looks blotchy."""
    assert layer.faces is not None
    if layer.opacity == 1:
        return layer.faces
    heights = layer.points.basis[0, 2::3] * np.sign(layer.points.weights[0, 0])
    return layer.faces[np.argsort(heights[layer.faces[:, 0]])]


clientside_callback(
    ClientsideFunction("viewer", "load"),
    Output(part(MATCH, "step"), "max"),
    Output(part(MATCH, "step"), "marks"),
    Output(part(MATCH, "controls"), "hidden"),
    Output(part(MATCH, "step"), "value"),
    Input(part(MATCH, "scene"), "data"),
    Input(part(MATCH, "clock"), "n_intervals"),
    State(part(MATCH, "step"), "value"),
)
clientside_callback(
    ClientsideFunction("viewer", "draw"),
    Output(part(MATCH, "graph"), "figure"),
    Output(part(MATCH, "label"), "children"),
    Output(part(MATCH, "caption"), "children"),
    Input(part(MATCH, "scene"), "data"),
    Input(part(MATCH, "step"), "value"),
    Input(part(MATCH, "weights"), "data"),
    Input({"viewer": MATCH, "view": ALL}, "n_clicks"),
)
clientside_callback(
    ClientsideFunction("viewer", "play"),
    Output(part(MATCH, "clock"), "disabled"),
    Output(part(MATCH, "play"), "children"),
    Input(part(MATCH, "play"), "n_clicks"),
    Input(part(MATCH, "step"), "value"),
    State(part(MATCH, "step"), "max"),
    State(part(MATCH, "clock"), "disabled"),
    prevent_initial_call=True,
)
