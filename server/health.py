"""The probe behind ``calvaria health``."""

import base64
import http.client
from contextlib import closing

from .settings import Settings


def answers(port: int) -> bool:
    password = Settings.from_environment().password or ""
    headers = {"Authorization": "Basic " + base64.b64encode(f":{password}".encode()).decode()}
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
            connection.request("GET", "/health", headers=headers)
            return connection.getresponse().status == 200
    except (OSError, http.client.HTTPException):
        return False
