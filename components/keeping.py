"""How a page declares what the tab keeps for it, and the work that the tab may order.

The tab's half is ``assets/tab/``. The fields of records and drafts are in ``server/work/``.
"""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from dash import Input, State, clientside_callback, dcc, html

from ..server.work.drafts import Draft
from ..server.work.tickets import Work
from . import controls
from .blocks import Component
from .controls import action, data


@dataclass(frozen=True)
class Outlet:
    """A store that gets each new snapshot of a keeper's owner, once typing has paused.

    The snapshot lacks the fields that it is ``ignoring``, such as ``case.label``, so a change to
    those starts no callback. An ``eager`` one does not wait, and so serves a click that follows the
    last key at once.
    """

    keeper: str
    name: str
    ignoring: tuple[str, ...] = ()
    eager: bool = False

    @property
    def store(self) -> str:
        return f"{self.keeper}-{self.name}"

    @property
    def input(self) -> Input:
        return Input(self.store, "data")

    @property
    def state(self) -> State:
        return State(self.store, "data", allow_optional=True)

    def layout(self) -> Component:
        config = asdict(self) | {"store": self.store}
        return html.Div(dcc.Store(id=self.store), hidden=True, **data(outlet=config))


@dataclass(frozen=True)
class Order:
    """Work that the tab can order. Its progress and any problem are shown in a `panel`.

    It ``takes`` drafts, each by the name of a field of the work.
    It belongs to the draft of its ``owner``, and empties the menu that it ``clears``.
    """

    work: type[Work]
    panel: str
    takes: dict[str, str] = field(default_factory=dict)
    owner: str = ""
    clears: str = ""

    @property
    def json(self) -> dict[str, Any]:
        return vars(self) | {"work": self.work.__name__}

    def button(self, label: str, **props: Any) -> Component:
        """The ``props`` are those of `action`. What they give goes to the work."""
        return action(label, "start", order=self.json, **props)


@dataclass(frozen=True)
class Slot:
    """A page's place for a draft of one type. One ``within`` a menu has a draft for each reference.

    Where it ``runs`` work, that is done for each new file, and again when a field that it ``reads``
    changes. A ``preferred`` one starts with the user's usual reference.
    """

    name: str
    draft: type[Draft]
    within: str = ""
    runs: Order | None = None
    reads: tuple[str, ...] = ()
    preferred: bool = False

    def outlet(
        self, name: str, *, eager: bool = False, only: tuple[str, ...] | None = None
    ) -> Outlet:
        """With ``only``, its snapshots have those of the draft's own fields alone."""
        own = asdict(self.draft()).keys() - asdict(Draft()).keys()
        ignoring = () if only is None else tuple(sorted(own - {*only}))
        return Outlet(self.name, name, ignoring, eager)

    def layout(self, *outlets: Outlet, linked: str = "", **defaults: Any) -> Component:
        """``linked`` is a reference that the page's address names. It is chosen once."""
        config = {
            "slot": self.name,
            "blank": asdict(self.draft(**defaults)),
            "within": self.within,
            "runs": self.runs and self.runs.json,
            "reads": self.reads,
            "preferred": self.preferred,
            "linked": linked,
        }
        return html.Div([one.layout() for one in outlets], hidden=True, **data(draft=config))


def ticket_row(*, dismiss: bool) -> list[Component]:
    """The progress or the problem of a row's ticket, in plain HTML."""
    bar = html.Progress(
        max="1", **{"aria-label": "Progress"}, **data(attributes={"value": "share"})
    )
    cancel, close = action("Cancel", "dismiss"), action("Dismiss", "dismiss")
    step = controls.shown("step", className="aside", role="status")
    problem = controls.shown("problem", role="alert")
    return [
        controls.when("running", bar, step, cancel if dismiss else None, className="row"),
        controls.when("problem", problem, close if dismiss else None, className="row refusal"),
    ]


def panel(name: str) -> Component:
    """The tickets of this name whose owner is on show."""
    said = controls.shown("said", html.P, className="aside", role="status")
    pattern = html.Div([*ticket_row(dismiss=True), said])
    return controls.rows(
        "tickets",
        pattern,
        id=f"{name}-tickets",
        className="tickets",
        **data(keep="jobs", panel=name),
    )


def act_on(event: Input, act: str, given: str, **constant: Any) -> None:
    """Run an action of the tab when a Dash component's property is set, as by a click on a graph.

    ``given`` is JavaScript for the action's arguments, or for null, from that ``value`` and ``id``.
    """
    clientside_callback(
        f"""() => {{
            const {{ triggered: [{{ value }} = {{}}], triggered_id: id }} = dash_clientside.callback_context;
            const given = value && ({given});
            const element = document.getElementById(dash_component_api.stringifyId(id ?? ""));
            if (given) calvaria.act({json.dumps(act)}, {{ ...{json.dumps(constant)}, ...given }}, element);
        }}""",
        event,
        prevent_initial_call=True,
    )
