"""Who is answered, and what a page may contact."""

import hmac
import ipaddress
from urllib.parse import urlsplit

import flask

from .settings import current_settings

# Dash and plotly.js need inline styles, inline scripts and generated code. None may leave the host.
_POLICY = (
    "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; form-action 'self'; base-uri 'self'"
)
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP")
_CLOSED = (
    "Calvaria answers only this computer. To serve others, set CALVARIA_PASSWORD or use --demo."
)


def check_access() -> flask.Response | None:
    request, settings = flask.request, current_settings()
    if settings.password is not None:
        given = (request.authorization and request.authorization.password) or ""
        if not hmac.compare_digest(given.encode(), settings.password.encode()):
            challenge = {"WWW-Authenticate": 'Basic realm="Calvaria", charset="UTF-8"'}
            return flask.Response("A password is needed.", 401, challenge, mimetype="text/plain")
    elif not settings.demo and not _is_local(request):
        return flask.Response(_CLOSED, 403, mimetype="text/plain")
    from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if from_elsewhere and request.method not in ("GET", "HEAD"):
        return flask.Response("Other sites may not send data here.", 403, mimetype="text/plain")
    return None


def add_safety_headers(response: flask.Response) -> flask.Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _is_local(request: flask.Request) -> bool:
    """The Host check stops DNS rebinding. A proxy on this machine speaks for someone else."""
    try:
        host = urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        return False
    proxied = any(name in request.headers for name in _PROXY_HEADERS)
    return is_loopback(request.remote_addr or "") and is_loopback(host) and not proxied
