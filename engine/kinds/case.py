"""One child's record as it was typed, and what follows from it."""

import base64
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..centiles.ages import days_early
from ..centiles.categories import parse_sex
from ..centiles.change import CLINIC_TAPE_ERROR
from ..centiles.charts import Chart, child_chart
from ..centiles.curves import MALE
from ..centiles.reference import CentileReference
from ..centiles.results import Results, score_table
from ..centiles.wording import describe_change, describe_gap, describe_score
from ..cranium.outlook import CIRCUMFERENCE, Outlook, outlook
from ..cranium.reading import Reading
from ..cranium.reference import HeadReference
from ..cranium.scan import Scan
from ..errors import InputError
from ..io.archive import pack, restore, unpack
from ..io.dates import DateOrder, orders_among, parse_date
from ..io.guards import refusing
from ..io.quantities import parse_age, parse_gestation
from ..units import format_gestation

MAX_VISITS = 200
MAX_SCANS = 20

# The clean header under which each typed value is scored.
_HEADERS = {
    "head": "head_cm",
    "length": "length_cm",
    "weight": "weight_kg",
    "posture": "posture",
    "head_length": "head_length_mm",
    "head_width": "head_width_mm",
}
# The field beside which a remark on a derived measure belongs.
_BESIDE = {"age": "when", "visit": "when", "cephalic_index": "head_width"}


@dataclass(frozen=True)
class Visit:
    """``when`` is a date, or an age with its unit."""

    when: str = ""
    head: str = ""
    length: str = ""
    weight: str = ""
    posture: str = ""
    head_length: str = ""
    head_width: str = ""


@dataclass(frozen=True)
class KeptScan:
    """A scan in a child's record. ``data`` is its archive in base 64, so that a tab can hold it."""

    when: str
    data: str

    @classmethod
    def of(cls, when: str, scan: Scan) -> "KeptScan":
        return cls(when, base64.b64encode(pack("scan", scan)).decode())

    @cached_property
    def scan(self) -> Scan:
        with refusing("A scan in the record is damaged."):
            return restore(Scan, unpack(base64.b64decode(self.data))[1])

    def as_visit(self) -> Visit:
        """Its measures that a tape and calipers would give."""
        measures = self.scan.measures
        if CIRCUMFERENCE not in measures:
            return Visit(self.when)
        sizes = {
            f"head_{name}": f"{measures[f'skin_{name}_mm']:.1f}" for name in ("length", "width")
        }
        return Visit(self.when, f"{measures[CIRCUMFERENCE] / 10:.2f}", **sizes)


@dataclass(frozen=True)
class Case:
    """``treated`` means after surgery or a helmet. ``tape_error`` is an SD in mm."""

    label: str = ""
    sex: str = ""
    birth_date: str = ""
    gestation: str = ""
    reference: str = "who"
    head: str = "head"
    treated: bool = False
    tape_error: float = CLINIC_TAPE_ERROR
    visits: tuple[Visit, ...] = (Visit(),)
    scans: tuple[KeptScan, ...] = ()

    def __post_init__(self) -> None:
        if len(self.visits) > MAX_VISITS:
            raise InputError(f"A child's record holds at most {MAX_VISITS} visits.")
        if len(self.scans) > MAX_SCANS:
            raise InputError(f"A child's record holds at most {MAX_SCANS} scans.")

    def with_scan(self, reading: Reading) -> "Case":
        """The record with a scan added. It lends the record what that does not yet say."""
        if reading.sex is None or reading.age is None:
            raise InputError("Give the sex and the age at the scan first.")
        if self.sex and parse_sex(self.sex) != reading.sex:
            raise InputError(
                "The open child is of the other sex. Start a new child, or check the sex."
            )
        kept = KeptScan.of(f"{reading.age:.1f}d", reading.scan)
        gestation = format_gestation(reading.gestation) if reading.early else ""
        return replace(
            self,
            sex="MF"[reading.sex],
            gestation=self.gestation or gestation,
            treated=self.treated or reading.treated,
            scans=(*(other for other in self.scans if other != kept), kept),
        )


@dataclass(frozen=True)
class Assessment:
    """``errors`` and ``queries`` are keyed by visit and field. The child's own fields have -1."""

    case: Case
    sex: int | None
    results: Results
    errors: dict[tuple[int, str], str]
    queries: dict[tuple[int, str], str]

    @property
    def days_early(self) -> float:
        return float(days_early(self.results.scores.visits.gestation[0]))

    @property
    def corrected_ages(self) -> Array:
        ages = self.results.scores.visits.age
        return ages[np.isfinite(ages)] - self.days_early

    def outlook(self, head: HeadReference, ages: Array, *, grow_held: bool = False) -> Outlook:
        """A held head stops at its last visit, unless ``grow_held`` asks for more."""
        scores = None if self.sex is None else self.results.scores
        options: dict[str, Any] = {"treated": self.case.treated, "tape_error": self.case.tape_error}
        view = outlook(head, self.sex or MALE, ages, scores, **options)
        if view.held and not grow_held and view.seen is not None:
            return outlook(
                head, self.sex or MALE, ages[ages <= max(view.seen, ages[0])], scores, **options
            )
        return view

    def readings(self, head: HeadReference) -> list[Reading]:
        """Of the scans that have an age, the oldest first."""
        scores, case = self.results.scores, self.case
        ages = scores.visits.age[len(scores.visits) - len(case.scans) :]
        readings = [
            Reading(
                kept.scan,
                head,
                scores.reference,
                self.sex,
                float(age),
                float(scores.visits.gestation[0]),
                case.treated,
            )
            for kept, age in zip(case.scans, ages, strict=True)
            if np.isfinite(age)
        ]
        return sorted(readings, key=lambda reading: reading.age or 0)

    def latest(self, measure: str) -> int | None:
        """The last visit that has a value of the measure, and an age."""
        scores = self.results.scores
        if measure not in scores.measures or self.sex is None:
            return None
        known = np.isfinite(scores.measures[measure].value + scores.visits.age)
        return max(np.flatnonzero(known)[::-1], key=scores.visits.age.__getitem__, default=None)

    def sentences(self) -> dict[str, str]:
        """The latest word on each measure, the head's first."""
        scores = self.results.scores
        sentences: dict[str, str] = {}
        for measure, scored in scores.measures.items():
            row = self.latest(measure)
            if row is not None and np.isfinite(scored.z[row]):
                same_visit = bool(sentences) and row == self.latest(next(iter(sentences)))
                sentences[measure] = describe_score(scores, measure, row, with_age=not same_visit)
            elif row is not None and measure not in ("bmi", "weight_for_length"):
                sentences[measure] = describe_gap(self.results, measure, row)
            change = self.results.change
            if measure == "head" and row is not None and change and np.isfinite(change.z[row]):
                sentences["head_change"] = describe_change(change, row)
        return sentences

    def charts(self, *, grow_held: bool = False) -> dict[str, Chart]:
        scores, case = self.results.scores, self.case
        charts = {
            measure: child_chart(
                scores,
                measure,
                hold=case.treated and measure in ("head", "cephalic_index"),
                grow_held=grow_held,
                tape_error=case.tape_error,
            )
            for measure in scores.measures
        }
        return {measure: chart for measure, chart in charts.items() if chart}


def assess(case: Case, reference: CentileReference) -> Assessment:
    """Score a case through the same path as any table. Nothing typed raises an error."""
    errors: dict[tuple[int, str], str] = {}
    queries: dict[tuple[int, str], str] = {}

    def read(row: int, name: str, text: str, parse: Callable[[str], float]) -> float:
        try:
            return parse(text) if text.strip() else np.nan
        except InputError as error:
            errors[row, name] = str(error)
            return np.nan

    sex = read(-1, "sex", case.sex, parse_sex)
    order = _date_order(case)
    born = read(-1, "birth_date", case.birth_date, lambda text: parse_date(text, order))
    read(-1, "gestation", case.gestation, parse_gestation)
    visits = (*(case.visits or (Visit(),)), *(kept.as_visit() for kept in case.scans))
    ages = [
        read(i, "when", v.when, lambda text: age_at(text, born, order))
        for i, v in enumerate(visits)
    ]
    table = pd.DataFrame(
        {
            "id": 0,
            "sex": "" if np.isnan(sex) else "MF"[int(sex)],
            "age_days": ages,
            "gestation": case.gestation,
            **{header: [getattr(v, name) for v in visits] for name, header in _HEADERS.items()},
        }
    )
    results = score_table(table, reference, tape_error=case.tape_error)
    for row, topic, level, text in results.notes.each():
        name = _BESIDE.get(topic, topic)
        if visits[row] == Visit() or level == "info" or topic == "gestation":
            continue
        if topic == "sex":
            errors.setdefault((-1, "sex"), "needed for a score")
        elif topic != "age" or not visits[row].when.strip():
            (errors if level == "error" else queries).setdefault((row, name), text)
    return Assessment(case, None if np.isnan(sex) else int(sex), results, errors, queries)


def _date_order(case: Case) -> DateOrder | None:
    """The order that the record's own dates show, as 14/10/2026 does."""
    dates = [case.birth_date.strip(), *(visit.when.strip() for visit in case.visits)]
    shown = orders_among(dates).keys() - {"either"}
    return "dmy" if shown == {"dmy"} else "mdy" if shown == {"mdy"} else None


def age_at(text: str, born: float, order: DateOrder | None) -> float:
    """Days since birth, from an age or a date."""
    if text.strip().lower() in ("birth", "0"):
        return 0.0
    try:
        return parse_age(text)
    except InputError:
        if len(re.findall(r"\d+|[a-z]+", text.lower())) < 3 and not re.fullmatch(r"\d{8}", text):
            raise InputError("write a date, or an age such as 14d, 6w, 6mo or 1.5y") from None
    day = parse_date(text, order)
    if np.isnan(born):
        raise InputError("a date needs the date of birth")
    if day < born:
        raise InputError("the visit is before the birth")
    return day - born
