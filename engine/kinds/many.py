"""`project` for many subjects at once, which gives one table."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..cohorts.many import Many
from ..cohorts.members import Member
from ..errors import refuse_unused
from ..progress import Progress
from ..result import Result
from .base import Subject


def project_many(
    project: Callable[[Subject], Result], many: Many, told: Subject, progress: Progress
) -> Result:
    """Give a row to each subject. One that is refused gets a note."""
    if told.landmarks is not None:
        refuse_unused(["landmarks"], "A list of subjects")

    def projected(member: Member, _progress: Progress) -> Result:
        return project(
            replace(
                told,
                source=member.source,
                child=member.child,
                left=told.left if member.left is None else member.left,
                landmarks=member.landmarks,
                choices=None,
            )
        )

    rows = []
    for one in many.each(projected, told.child, progress):
        member, found = one.member, one.found
        own = member.name if member.id.startswith("row ") else member.id
        notes = [*(found.data.get("warnings", []) if found else []), one.note]
        rows.append(
            {"id": own, "subject": member.name}
            | (_figures(found) if found else {})
            | {"note": " ".join(filter(None, notes))}
        )
    table = pd.DataFrame(rows)
    found = Result.of_rows([*many.remarks], table[sorted(table, key="note".__eq__)])
    return found.read_from(*many.inputs)


def _figures(found: Result) -> dict[str, Any]:
    """Its one row or else its single numbers, its groups' scores, and any predicted landmarks."""
    if found.rows:
        return found.rows.records()[0]
    row = {name: value for name, value in found.data.items() if isinstance(value, int | float)}
    row |= {f"{name}_score": one["score"] for name, one in found.data.get("groups", {}).items()}
    if found.shape and found.shape.faces is None:
        row |= {
            f"{'xyz'[axis]}{point + 1}": float(value)
            for (point, axis), value in np.ndenumerate(found.shape.points)
        }
    return row
