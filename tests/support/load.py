"""Fifty sessions at once, while two CTs are measured again and again."""

import random
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from threading import Barrier

from calvaria.engine.clinic.case import CASES, Case
from calvaria.server.work.drafts import Drop
from calvaria.server.work.records import Record, ScanFile
from calvaria.server.work.scan import MeasureScans

from .server import Session

SESSIONS = 50


class Clinician:
    """Has a child and a table that no other session has, and checks each answer against them."""

    def __init__(self, address: str, number: int) -> None:
        self.session, self.head = Session(address), f"{40 + number / 10:.1f}"
        self.patient, self.random = f"patient-{number}-", random.Random(number)
        table = f"id,sex,age_days,head_cm\n{self.patient},M,30,45"
        self.table = self.session.upload("clinic.csv", table.encode())

    def edit(self) -> float:
        """Change a value as the Child page does. Gives the seconds until its centiles came."""
        case = CASES["Preterm boy"]
        last = replace(case.visits[-1], head=self.head, weight=f"{self.random.uniform(7, 8):.2f}")
        case = replace(case, visits=(*case.visits[:-1], last))
        record = asdict(Record("id", case, visit_keys=tuple("abcd"))) | {"mark": "id"}
        start = time.perf_counter()
        answer = self.session.call("answer.children", {"record-scores": record}).text
        elapsed = time.perf_counter() - start
        assert f"Head circumference of {self.head} cm" in answer
        self.session.call("head-basis.children", {"record-head": record})
        return elapsed

    def check_apart_from(self, other: "Clinician") -> None:
        own, foreign = (self._cohort_page(one.table) for one in (self, other))
        assert self.patient in own and own.count("patient-") == own.count(self.patient)
        assert "patient-" not in foreign and "expired" in foreign

    def _cohort_page(self, table: str) -> str:
        clinic = {"drop": {"upload": table}, "mark": "id"}
        return self.session.call("worklist.rowData", {"clinic-table": clinic}).text


def keep_measuring(session: Session, upload: str, until: float) -> int:
    """Gives the number of jobs that were done. The last one runs past ``until``."""
    given, count = asdict(MeasureScans(ScanFile(Drop(upload)), "ct", "", Case(), 0)), 0
    while not count or time.monotonic() < until:
        address, reply = f"{session.address}/jobs/{secrets.token_hex(16)}", {"state": "running"}
        while reply["state"] == "running":
            time.sleep(0.25)
            reply = session.http.post(address, json={"work": "MeasureScans", "given": given}).json()
        assert reply["state"] == "done", reply
        count += 1
    return count


def under_load(address: str, ct: Path, duration: float, pause: float) -> tuple[list[float], int]:
    """The seconds of each centile callback, and the number of CTs measured meanwhile.

    Each session edits at random moments, ``pause`` seconds apart on average. With no pause, all
    edit at the same instant, once.
    """
    clinicians = [Clinician(address, number) for number in range(SESSIONS)]
    surgeons = [Session(address) for _ in range(2)]
    uploads = [session.upload(ct.name, ct.read_bytes()) for session in surgeons]
    until, together = time.monotonic() + duration, Barrier(SESSIONS)

    def work(one: Clinician) -> list[float]:
        together.wait()
        times, moment = [] if pause else [one.edit()], time.monotonic()
        while pause and (moment := moment + one.random.expovariate(1 / pause)) < until:
            time.sleep(max(moment - time.monotonic(), 0))
            times.append(one.edit())
        return times

    with ThreadPoolExecutor(SESSIONS + 2) as pool:
        jobs = pool.map(keep_measuring, surgeons, uploads, [until] * 2)
        times = [elapsed for own in pool.map(work, clinicians) for elapsed in own]
        list(pool.map(Clinician.check_apart_from, clinicians, clinicians[1:] + clinicians[:1]))
        return times, sum(jobs)
