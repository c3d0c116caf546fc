"""Whether a scan's header agrees with the child that it is filed under."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..child import Sex
from ..cranium.scan import Scan
from ..io.dates import format_date

Doubt = Literal["patient", "sex", "birth"]
"""What a header says otherwise than the record does."""


def doubts_about(
    scan: Scan, others: Sequence[Scan], sex: Sex | None = None, born: float = np.nan
) -> dict[Doubt, str]:
    """Give each reason why a scan may be another child's.

    The ``others`` are the child's scans, and ``born`` is days since 1970.
    """
    doubts: dict[Doubt, str] = {}
    patients = [one.patient for one in others if one.patient]
    if scan.patient and patients and all(map(scan.patient.is_unlike, patients)):
        doubts["patient"] = "Its header names another patient than that of an earlier scan."
    if sex is not None and scan.header.sex is not None and scan.header.sex != sex:
        doubts["sex"] = f"Its header says a {scan.header.sex.noun}."
    if day := other_birth(scan, born):
        doubts["birth"] = f"Its header gives the date of birth as {day}."
    return doubts


def other_birth(scan: Scan, born: float) -> str:
    """The date of birth in a scan's header, if it is not this one."""
    own = scan.patient.born if scan.patient else None
    return format_date(own) if own is not None and abs(own - born) >= 1 else ""
