"""Moving a scan's landmarks: by a click, by a millimetre, or to typed coordinates."""

from dash import ALL, Input, html

from .. import blocks, controls
from ..controls import action, data
from ..keeping import act_on

MOVE = "move-landmark"
"""The tab's action, which orders a `Move` of the scan on show."""

_STEPS = {
    "Left": (-1, 0, 0),
    "Right": (1, 0, 0),
    "Forward": (0, 1, 0),
    "Back": (0, -1, 0),
    "Up": (0, 0, 1),
    "Down": (0, 0, -1),
}


def landmark_tools() -> blocks.Component:
    def nudge(name: str) -> blocks.Component:
        marks = {"aria-label": f"Move {name.lower()} by 1 mm"} | data(repeats="")
        return action(name, MOVE, by=_STEPS[name], attributes=marks)

    typed = controls.text("", "Or type x; y; z and press Enter", id="scan-point", act=MOVE)
    parts = [
        blocks.row(
            controls.menu("landmark", "Click to move", {}, id="scan-landmark"),
            controls.when("landmark", typed),
            action("Reset all", "reset-landmarks"),
        ),
        controls.when(
            "landmark", blocks.aside("Move by 1 mm:"), *map(nudge, _STEPS), className="row"
        ),
    ]
    return html.Div(controls.kept("view", *parts, className="visits"), id="scan-moving")


act_on(
    Input({"slice": ALL}, "clickData"),
    MOVE,
    "{ click: [id.slice, value.points[0].x, value.points[0].y] }",
)
