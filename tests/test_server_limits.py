import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest

from calvaria.engine.clinic.case import KeptScan
from calvaria.engine.cranium.photo import measure_photo
from calvaria.engine.cranium.reference import built_in_head
from calvaria.engine.errors import InputError
from calvaria.server import quota
from calvaria.server.transfers import store_download

from .support.server import Session, serving
from .test_transfers import app  # noqa: F401

WAITRESS = textwrap.dedent("""
    import socket, sys
    from calvaria.app import create_app
    from calvaria.server.run import serve_with_waitress
    serve_with_waitress(create_app().server, socket.create_server(("127.0.0.1", int(sys.argv[-1]))), 1)
""")


def test_the_dashboards_files_are_packed_and_kept_but_answers_are_not(server):
    http = Session(server).http
    address = f"{server}/_dash-component-suites/plotly/package_data/plotly.min.js"
    first = http.get(address)
    assert int(first.headers["Content-Length"]) < 0.35 * len(first.content)
    assert "no-store" not in first.headers["Cache-Control"]
    assert http.get(address, headers={"If-None-Match": first.headers["ETag"]}).status_code == 304
    assert http.get(f"{server}/_dash-layout").headers["Cache-Control"] == "no-store"


def test_waitress_refuses_forwarded_requests_and_uploads_go_with_the_server():
    with serving(sys.executable, "-c", WAITRESS) as server:
        forwarded = Session(server.address).http.get(
            server.address, headers={"X-Forwarded-For": "127.0.0.2"}
        )
        assert forwarded.status_code == 403
    with serving(sys.executable, "-m", "calvaria.app") as server:
        Session(server.address).upload("a.csv", b"mine")
        assert list(server.home.rglob("a.csv"))
        server.stop()
        assert not list(server.home.rglob("a.csv"))
        server.start()


def test_an_abandoned_upload_frees_its_share_and_a_download_counts(app, home, monkeypatch):  # noqa: F811
    client = app.test_client()
    assert client.post("/uploads", json=[4 * 10**8]).status_code == 200
    assert "500 MB" in client.post("/uploads", json=[4 * 10**8]).text
    for path in home.glob("sessions/*/*/**/*"), home.glob("sessions/*/*"):
        for one in path:
            os.utime(one, (0, 0))
    assert client.post("/uploads", json=[4 * 10**8]).status_code == 200
    monkeypatch.setattr(quota, "DEMO_BYTES", 4 * 10**8 + 10**5)
    with app.test_request_context():
        app.preprocess_request()
        with pytest.raises(InputError, match="demo is full"):
            store_download("scores.csv", lambda path: path.write_bytes(bytes(2 * 10**5)))


def test_a_record_keeps_nothing_of_the_face():
    head = built_in_head()
    mesh = head.anatomy.portrait(head.model.shape(0, 180))
    x, y, z = mesh.vertices.T
    nosy = mesh.offset(6 * np.exp(-(x**2 + (z + 22) ** 2) / 60) * (y > 0))
    marks = measure_photo(mesh).landmarks
    scans = [measure_photo(one, marks) for one in (mesh, nosy)]
    kept = [KeptScan.of("6mo", scan).scan for scan in scans]
    assert np.abs(scans[0].skin.radii - scans[1].skin.radii).max() > 3
    assert np.abs(kept[0].skin.radii - kept[1].skin.radii).max() < 0.5
    assert kept[0].measures == scans[0].measures


def test_redirected_output_is_utf8_under_any_code_page():
    asked = [sys.executable, "-c", "from calvaria.cli import main; main()", "methods", "head"]
    done = subprocess.run(
        asked, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}, check=True
    )
    assert done.stdout.decode().startswith("“Built-in head”")
