"""Scans and case files for tests of the pages, and the steps that read a page's record."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Page, expect
from pypdf import PdfReader

from calvaria.engine import measure
from calvaria.engine.clinic.case import Case, KeptScan
from calvaria.engine.clinic.case_files import write_case
from calvaria.engine.io.meshes import write_mesh
from calvaria.engine.samples.ct import simulated_ct
from calvaria.engine.samples.scans import simulated_photo
from calvaria.engine.units import MONTH

from ..sample_files import dicom, zipped
from .browser import saved, upload


def photo(folder: Path, months: int, flattening: float = 6) -> Path:
    write_mesh(simulated_photo(months * MONTH, flattening), path := folder / f"at-{months}.ply")
    return path


@cache
def kept(months: int, flattening: float = 6) -> KeptScan:
    """The same head as `photo`, as a record holds it."""
    scan = measure(simulated_photo(months * MONTH, flattening)).reading.scan  # type: ignore[attr-defined]
    return replace(KeptScan.of(f"{months}mo", scan), name=f"at-{months}.ply")


def dicom_zip(path: Path, **tags: Any) -> Path:
    """A girl's CT, whose header says 8 months unless the ``tags`` say otherwise."""
    head = simulated_ct(1, 240, seed=11).volume.coarsened(2)
    step, *pixel = head.spacing.round(3).tolist()
    slices = (head.values + 1024).clip(0).astype(np.uint16)
    files = {
        f"I{k}": dicom(one, round(k * step, 3), PixelSpacing=pixel, **tags)
        for k, one in enumerate(slices)
    }
    path.write_bytes(zipped(files))
    return path


def open_file(page: Page, path: Path, title: str) -> None:
    upload(page, page.get_by_role("button", name="Open", exact=True), path)
    expect(page.locator("#child-name")).to_have_text(title)


def open_case(page: Page, case: Case, folder: Path) -> None:
    write_case(case, folder / "opened.calvaria")
    open_file(page, folder / "opened.calvaria", case.label)


def add_scans(page: Page, *paths: Path) -> None:
    upload(page, page.get_by_role("button", name="Add scans to this child"), *paths)


def values(page: Page, label: str) -> list[str]:
    return [one.input_value() for one in page.get_by_label(label).all()]


def report_text(page: Page, folder: Path) -> str:
    pages = PdfReader(saved(page, "PDF report", folder / "report.pdf")).pages
    return " ".join(" ".join(one.extract_text() for one in pages).split())
