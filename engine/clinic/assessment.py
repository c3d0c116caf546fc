"""What follows from one child's record: its scores, sentences, charts and outlook."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ..centiles.builtin import down, who
from ..centiles.charts import Chart, child_chart
from ..centiles.reference import CentileReference
from ..centiles.scored_table import ScoredTable, score_table
from ..centiles.tracking import SAME_DAY
from ..centiles.wording import (
    describe_change,
    describe_family,
    describe_gap,
    describe_score,
    describe_since_birth,
    format_centile,
    format_z,
    visit_table,
)
from ..child import Child, Sex
from ..cranium.reference import HeadReference
from ..cranium.scan import MODALITIES, Scan
from ..cranium.sides import unsided_landmark
from ..errors import InputError
from ..io.dates import format_date, latest_today, parse_date
from ..io.quantities import parse_gestation
from ..validation import Table
from ..visits.categories import parse_sex
from ..visits.columns import Choices
from ..visits.fields import PARENTS
from .case import EVENTS, Case, Visit, unit_of
from .course import Course, Pair
from .identity import Doubt, doubts_about, other_birth
from .outlook import Outlook
from .reading import Reading
from .times import age_at, date_order, day_of_birth

_MEASURED = ("head", "length", "weight", "head_length", "head_width")
SCORED = frozenset({*_MEASURED, "bmi", "weight_for_length", "cephalic_index"})
"""The measures that a record's visits can give."""
# The field beside which a remark on a derived measure belongs.
_BESIDE = {"age": "when", "visit": "when", "cephalic_index": "head_width"}


@dataclass(frozen=True)
class Finding:
    text: str
    flagged: bool = False


@dataclass(frozen=True)
class Assessment:
    """One child's record, scored.

    ``errors`` and ``queries`` are keyed by row and field. The child's own fields are in row -1, and
    the scans' rows follow the visits'. ``doubts`` say, by its place among the scans, why one may be
    another child's. It counts for nothing until the user has confirmed it.

    Beside a condition's reference, ``general`` holds the scores on WHO.
    """

    case: Case
    child: Child
    head: HeadReference
    results: ScoredTable
    general: ScoredTable | None
    errors: dict[tuple[int, str], str]
    queries: dict[tuple[int, str], str]
    events: dict[str, float]
    doubts: dict[int, dict[Doubt, str]]

    @cached_property
    def outlook(self) -> Outlook:
        """From every visit, and the last scan that can be compared with the norm."""
        scores, error = self.results.scores, self.case.tape_error
        if scans := [one for one in self.readings if not one.why_no_norm]:
            with suppress(InputError):  # too little of the vault is in the scan
                return scans[-1].outlook(scores.visits, error)
        visits = None if self.child.sex is None else scores.visits
        return Outlook(self.head, scores.reference, self.child, visits, tape_error=error)

    @cached_property
    def scans(self) -> dict[int, Reading]:
        """Those that are not in doubt, by their place in the record."""
        scores, scans = self.results.scores, self.case.scans
        ages = scores.visits.age[len(scores.visits) - len(scans) :].tolist()
        return {
            index: Reading(
                kept.scan,
                self.head,
                scores.reference,
                self.child.at(age if age >= 0 else None),
                bool(kept.when.strip()),
            )
            for index, (kept, age) in enumerate(zip(scans, ages, strict=True))
            if index not in self.doubts
        }

    @cached_property
    def _dated(self) -> list[int]:
        """The places of the scans that have an age, the oldest first."""
        ages = {n: one.child.age for n, one in self.scans.items() if one.child.age is not None}
        return sorted(ages, key=ages.__getitem__)

    @property
    def readings(self) -> list[Reading]:
        """The scans that have an age, the oldest first."""
        return [self.scans[index] for index in self._dated]

    def pair(self, shown: int | None = None, against: int | None = None) -> Pair | None:
        """Choose two scans by their places: by default the last, against the first.

        Only scans that have an age are compared. A record without scans gives None.
        """
        if not self.scans:
            return None
        dated = self._dated
        if shown is None or shown not in self.scans:
            shown = dated[-1] if dated else max(self.scans)
        if against is None or against not in self.scans:
            against = dated[0] if dated else shown
        if against == shown or not {shown, against} <= {*dated}:
            return Pair(shown, self.scans[shown], None, self.name_of(shown))
        title = f"{self.name_of(shown)}, against {self.name_of(against)}"
        return Pair(shown, self.scans[shown], self.scans[against], title)

    def name_of(self, index: int) -> str:
        """Name one of the record's `scans`, with its age."""
        kept = self.case.scans[index]
        name = kept.name or MODALITIES[kept.scan.modality]
        return f"{name}, at {self.scans[index].child.describe_age()}"

    @property
    def course(self) -> Course:
        return Course(
            self.readings, [self._date(one.child.age or 0) for one in self.readings], self.events
        )

    def _date(self, age: float) -> str:
        with suppress(InputError):
            born = parse_date(self.case.birth_date, date_order(self.case))
            return format_date(born + age + 0.5) if born + age + 0.5 < latest_today() + 1 else ""
        return ""

    def notes_on(self, index: int) -> list[str]:
        """On one of the record's `scans`."""
        kept = self.case.scans[index]
        notes = ["This is a simulated sample."] if kept.simulated else []
        if kept.moved:
            names = kept.moved if kept.scan.sided else map(unsided_landmark, kept.moved)
            notes.append(f"Moved by the user: {', '.join(names).replace('_', ' ')}.")
        return notes + self.scans[index].warnings

    @property
    def scan_warnings(self) -> list[str]:
        ages: dict[str, list[str]] = {}
        for index, reading in self.scans.items():
            for note in self.notes_on(index):
                ages.setdefault(note, []).append(reading.child.describe_age())
        return [f"Scan at {', '.join(at)}: {note}" for note, at in ages.items()]

    def latest(self, measure: str) -> int | None:
        """The row of the measure's last value. Of several on one day, it is the largest."""
        scores = self.results.scores
        if measure not in scores.measures or self.child.sex is None:
            return None
        values, ages = scores.measures[measure].value, scores.visits.age
        known = np.isfinite(values + ages)
        last_day = known & (ages > ages[known].max(initial=0) - SAME_DAY)
        return max(np.flatnonzero(last_day).tolist(), key=values.__getitem__, default=None)

    @cached_property
    def findings(self) -> list[Finding]:
        """The latest word on each measure. What is flagged comes first, and otherwise the head."""
        results = self.results
        found: list[Finding] = []
        scores, change = results.scores, results.change
        rows = {name: row for name in scores.measures if (row := self.latest(name)) is not None}
        for measure, row in rows.items():
            scored, first = scores.measures[measure], next(iter(rows))
            if np.isfinite(scored.z[row]):
                text = describe_score(
                    scores,
                    measure,
                    row,
                    with_age=measure == first or row != rows[first] or scored.flagged[row],
                )
                found.append(Finding(text, bool(scored.flagged[row])))
            elif measure in ("bmi", "weight_for_length"):
                continue
            else:
                found.append(Finding(describe_gap(results, measure, row)))
            if self.general and np.isfinite((own := self.general.scores.measures[measure]).z[row]):
                source = self.general.scores.source(measure, row).title
                z = own.z[row]
                also = f" On {source}, it is the {format_centile(z)} centile (z {format_z(z)})."
                found[-1] = replace(found[-1], text=found[-1].text + also)
            if measure == "head" and change and np.isfinite(change.drift[row]):
                found.append(
                    Finding(describe_change(scores, change, row), bool(change.flagged[row]))
                )
            found.append(Finding(describe_family(results, measure, row)))
        found.append(Finding(describe_since_birth(results, rows)))
        return sorted((one for one in found if one.text), key=lambda one: not one.flagged)

    @property
    def visit_table(self) -> Table:
        return visit_table(self.results, list(map(self._date, self.results.scores.visits.age)))

    def charts(self, *, grow_held: bool = False) -> dict[str, Chart]:
        scores, charts = self.results.scores, {}
        for measure, scored in scores.measures.items():
            if (rows := np.flatnonzero(np.isfinite(scored.z))).size:
                last = max(rows, key=lambda row: (scores.visits.age[row], scored.value[row]))
                held = self.outlook.holds(measure, scored.z[last])
                error = self.case.tape_error
                charts[measure] = child_chart(
                    self.results,
                    measure,
                    general=self.general.scores.reference if self.general else None,
                    held=held,
                    grow_held=grow_held,
                    tape_error=error,
                )
        return charts


def assess(case: Case, reference: CentileReference, head: HeadReference) -> Assessment:
    """Score a case through the same path as any table. Nothing typed raises an error."""
    errors: dict[tuple[int, str], str] = {}
    queries: dict[tuple[int, str], str] = {}

    def read(row: int, name: str, text: str, parse: Callable[[str], float]) -> float:
        try:
            return parse(text) if text.strip() else np.nan
        except InputError as error:
            errors[row, name] = str(error)
            return np.nan

    sex, order = read(-1, "sex", case.sex, parse_sex), date_order(case)
    born = read(-1, "birth_date", case.birth_date, partial(day_of_birth, order=order))
    read(-1, "gestation", case.gestation, parse_gestation)
    doubts, told = _doubts(case, None if np.isnan(sex) else Sex(int(sex)), born)
    if told is not None and not case.sex.strip():
        case = replace(case, sex=told.letter)
    for kept in case.scans:
        if day := other_birth(kept.scan, born):
            queries[-1, "birth_date"] = f"a scan's header gives {day}"
    # Each visit, and the days by which its age may be too great.
    rows = [(one, 0.0) for one in case.visits or (Visit(),)] + [
        (
            Visit() if index in doubts else kept.as_visit(),
            kept.scan.age_within * (not kept.when.strip()),
        )
        for index, kept in enumerate(case.scans)
    ]
    visits = [one for one, _ in rows]
    ages = [
        read(row, "when", one.when, partial(age_at, born=born, order=order, within=within))
        for row, (one, within) in enumerate(rows)
    ]
    table = pd.DataFrame(
        {
            "id": 0,
            "sex": "" if (-1, "sex") in errors else case.sex,
            "age_days": ages,
            "gestation": case.gestation,
            **{
                name: [getattr(v, name) for v in visits]
                for name in (*_MEASURED, "posture", "oedema")
            },
            **{name: text for name in PARENTS if (text := getattr(case, name))},
        }
    )
    choices = Choices(
        units={name: unit_of(name, case.units) for name in table if name in (*_MEASURED, *PARENTS)}
    )
    score = partial(
        score_table, table, choices=choices, tape_error=case.tape_error, units=case.units
    )
    results, general = score(reference), score(who()) if reference is down() else None
    for row, topic, level, text in results.notes.each():
        name = _BESIDE.get(topic, topic)
        if visits[row] == Visit() or level == "info" or topic == "gestation":
            continue
        if topic in PARENTS:
            errors[-1, topic] = text
        elif topic == "sex":
            errors.setdefault((-1, "sex"), "needed for a score")
        elif topic != "age" or not visits[row].when.strip():
            (errors if level == "error" else queries).setdefault((row, name), text)
    events = {
        name: read(-1, name, getattr(case, name), lambda text: age_at(text, born, order))
        for name in EVENTS
    }
    events = {name: age for name, age in events.items() if age >= 0}
    child = replace(
        results.scores.visits.child_at(0), age=None, treated=case.treated or bool(events)
    )
    found = Assessment(case, child, head, results, general, errors, queries, events, doubts)
    for index, reading in found.scans.items():
        if query := _query_on_age(reading):
            queries[len(visits) - len(case.scans) + index, "when"] = query
    return found


def _query_on_age(reading: Reading) -> str:
    """What a scan's header gives reason to check in its date or age."""
    patient, age = reading.scan.patient, reading.scan.header.age
    if reading.age_told:
        return reading.contradictions.get("age", "").removesuffix(".")
    if patient and patient.born and patient.born + (age or 0) - reading.age_within > latest_today():
        return "its header's dates are in the future. Is the age right?"
    return ""


def _doubts(
    case: Case, sex: Sex | None, born: float
) -> tuple[dict[int, dict[Doubt, str]], Sex | None]:
    """The scans in doubt, and the sex: as typed, or else as the first header gives it."""
    doubts: dict[int, dict[Doubt, str]] = {}
    own: list[Scan] = []
    for index, kept in enumerate(case.scans):
        found = doubts_about(kept.scan, own, sex, born)
        if unanswered := {name: text for name, text in found.items() if name not in kept.confirmed}:
            doubts[index] = unanswered
        else:
            own.append(kept.scan)
            sex = kept.scan.header.sex if sex is None else sex
    return doubts, sex
