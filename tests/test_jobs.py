import os
import time
from pathlib import Path

import pytest

from calvaria.engine import InputError
from calvaria.engine.store import jobs


def work(folder, progress, wait=0, fault=None):
    progress(0.5, "Halfway")
    time.sleep(wait)
    if fault:
        raise {"input": InputError, "program": KeyError}[fault]("Ada's file")
    (folder / "result").write_text("done")


def started(tmp_path, name="job", **arguments):
    folder = tmp_path / "session" / name
    folder.mkdir(parents=True)
    jobs.Launcher().start(folder, work, **arguments)
    return folder


def until(folder, reached):
    deadline = time.monotonic() + 60
    while not reached(status := jobs.status(folder)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return status


@pytest.mark.parametrize(
    ("fault", "state", "message"),
    [
        (None, "done", ""),
        ("input", "failed", "Ada's file"),
        ("program", "failed", "The job failed (KeyError). Nothing was saved."),
    ],
)
def test_how_a_job_ends(tmp_path, capfd, fault, state, message):
    status = until(started(tmp_path, fault=fault), lambda s: s.state != "running")
    assert (status.state, status.message) == (state, message)
    assert "KeyError: " not in capfd.readouterr().err


def test_jobs_take_turns_and_a_killed_one_says_so(tmp_path):
    first, second = (started(tmp_path, name, wait=60) for name in "ab")
    for folder in (first, second):
        until(folder, lambda s: s.message == "Halfway")
    third = started(tmp_path, "c")
    until(third, lambda s: "Waiting" in s.message)
    jobs.process_of(first).kill()
    assert "stopped before it finished" in until(first, lambda s: s.state == "failed").message
    until(third, lambda s: s.state == "done")
    jobs.cancel(second)
    assert jobs.status(second).state == "cancelled"
    assert not (second / "result").exists()


def warm_up():
    Path(os.environ["CALVARIA_HOME"]).write_text(str(os.getpid()))


def test_a_job_runs_in_the_process_that_was_kept_ready(tmp_path, home, monkeypatch):
    monkeypatch.setattr(jobs, "WARM_UP_AFTER", 0)
    launcher, folder = jobs.Launcher(), tmp_path / "session" / "job"
    folder.mkdir(parents=True)
    launcher.keep_ready(warm_up)
    until(folder, lambda _: home.exists() and home.read_text())
    monkeypatch.setattr(jobs, "WARM_UP_AFTER", 3600)
    launcher.start(folder, work, wait=60)
    until(folder, lambda status: status.message == "Halfway")
    assert jobs.process_of(folder).pid == int(home.read_text())
    jobs.cancel(folder)
