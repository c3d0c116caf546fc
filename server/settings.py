"""How a server was started."""

import os
from dataclasses import dataclass, field

import flask


@dataclass(frozen=True)
class Settings:
    password: str | None = field(default=None, repr=False)
    demo: bool = False

    @classmethod
    def from_environment(cls, *, demo: bool = False) -> "Settings":
        return cls(os.environ.get("CALVARIA_PASSWORD") or None, demo)


def current_settings() -> Settings:
    """Those of the server that handles this request."""
    return flask.current_app.config["CALVARIA"]
