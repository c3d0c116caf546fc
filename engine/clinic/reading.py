"""A scan read for one child: its scores, its comparison with the norm, and its change."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Array
from ..centiles.builtin import completed
from ..centiles.change import CLINIC_TAPE_ERROR
from ..centiles.curves import centile
from ..centiles.reference import CentileReference
from ..centiles.scored_table import ScoredTable, score_table
from ..centiles.scoring import TYPICAL_WITHIN
from ..centiles.wording import describe_gap, describe_score, format_centile, format_z
from ..child import Child, Sex
from ..cranium.change import index_change, measured_change
from ..cranium.comparison import Comparison, compare, shared_surface
from ..cranium.deviation import Deviation, deviation, regions
from ..cranium.patterns import LIMITS, OLDEST, Pattern, find_patterns, shows_vault
from ..cranium.reference import HeadReference
from ..cranium.repeatability import REPEATABILITY
from ..cranium.scan import CIRCUMFERENCE, Scan
from ..cranium.sides import UnsidedComparison
from ..errors import InputError
from ..geometry.mesh import Mesh
from ..provenance import Provenance
from ..units import MONTH, WEEK, YEAR, format_age
from ..validation import Cell, Table
from ..visits.measures import measure_named
from ..visits.reading import Visits, read_visits
from .outlook import Outlook

# The centile curves that share a definition with a scan's measure.
_SAME_DEFINITION = {CIRCUMFERENCE: "head", "skin_cephalic_index": "cephalic_index"}
_AGE_SPANS = {"week": WEEK, "month": MONTH, "year": YEAR}
_SEVERITY_BREAKS = (3.5, 6.25, 8.75, 11)


@dataclass(frozen=True)
class Score:
    z: float
    source: Provenance

    @property
    def centile(self) -> float | None:
        return float(centile(self.z)) if self.source.gives_centiles else None

    def __str__(self) -> str:
        if self.centile is None:
            return f"{format_z(self.z)} SD, assumed spread"
        return f"{format_centile(self.z)} centile, z {format_z(self.z)}"


@dataclass(frozen=True)
class Reading:
    """Without the child's sex and age, a scan has measures and no scores."""

    scan: Scan
    head: HeadReference
    centiles: CentileReference
    child: Child
    age_told: bool = False

    @classmethod
    def of(
        cls, scan: Scan, head: HeadReference, centiles: CentileReference, told: Child
    ) -> "Reading":
        """What the user says of the child overrides what the scan's header does."""
        return cls(scan, head, centiles, told.filled_from(scan.header), told.age is not None)

    @property
    def contradictions(self) -> dict[str, str]:
        """By field, what the header says otherwise. Its age may be in completed months."""
        within = max(MONTH, (self.scan.header.age or 0) / 15, self.scan.age_within)
        found = self.child.contradictions(self.scan.header, age_within=within)
        return {name: f"The scan's header says {text}." for name, text in found.items()}

    @property
    def warnings(self) -> list[str]:
        return [*self.scan.warnings, *self.contradictions.values(), *self._age_notes]

    @property
    def age_within(self) -> float:
        """The days by which the age may be off either way. One that the user gave is exact."""
        from_header = not self.age_told and self.child.age == self.scan.header.age
        return self.scan.age_within if from_header else 0.0

    @cached_property
    def _age_notes(self) -> list[str]:
        if (age := self.child.age) is None:
            return [f"{self.scan.why_no_age} Give the age."] if self.scan.why_no_age else []
        if not self.age_within:
            return []
        ends = (age - self.age_within, age + self.age_within)
        span = min(_AGE_SPANS, key=lambda name: abs(_AGE_SPANS[name] - 2 * self.age_within))
        note = f"The header gives the age only to a {span}, so the middle of that {span} is used."
        young, old = (replace(self, child=self.child.at(end)).scores for end in ends)
        if scored := [name for name in self.scan.measures if name in young and name in old]:
            name = CIRCUMFERENCE if CIRCUMFERENCE in scored else scored[0]
            note += (
                f" Over the {span}, the z of {measure_named(name).label.lower()} runs from "
                f"{format_z(young[name].z)} to {format_z(old[name].z)}."
            )
        return [f"{note} Give the exact age for an exact score."]

    @cached_property
    def why_no_norm(self) -> str | None:
        if self.child.sex is None or (age := self.child.corrected_age) is None:
            return "Give the sex and the age for scores and a comparison with the norm."
        try:
            self.head.require_age(age)
        except InputError as error:
            return f"No comparison with the norm: {error}"
        if shared_surface(self.scan, self.head) is None:
            return (
                f"No comparison with the norm: the scan lacks the surface of “{self.head.title}”."
            )
        return None

    @property
    def norm(self) -> tuple[Sex, float]:
        """The sex and the corrected age, for a comparison with the norm."""
        sex, age = self.child.sex, self.child.corrected_age
        if self.why_no_norm or sex is None or age is None:
            raise InputError(str(self.why_no_norm))
        return sex, age

    @cached_property
    def _results(self) -> dict[str, ScoredTable]:
        """Each measure that a centile curve can score, through the same path as a table."""
        if self.child.sex is None or self.child.age is None:
            return {}
        return {
            name: score_table(
                pd.DataFrame({measure: [value / measure_named(measure).scale]}),
                self.centiles,
                child=self.child,
            )
            for name, value in self.scan.measures.items()
            if (measure := _SAME_DEFINITION.get(name, name)) in completed(self.centiles).measures
        }

    @cached_property
    def scores(self) -> dict[str, Score]:
        scores = {}
        for name, value in self.scan.measures.items():
            measure = _SAME_DEFINITION.get(name, name)
            found = self._results[name].scores if name in self._results else None
            if found and np.isfinite(found.measures[measure].z[0]):
                scores[name] = Score(float(found.measures[measure].z[0]), found.source(measure, 0))
            elif not self.why_no_norm and name in self.head.curves:
                mean, gradient = self.head.curve(name, *self.norm)
                # Thickness has a mean by age and no spread.
                if (sd := np.linalg.norm(gradient)) > 0.005 * mean:
                    scores[name] = Score(float((value - mean) / sd), self.head.provenance)
        return scores

    def comparison(self, *, size_removed: bool, surface: str | None = None) -> Comparison:
        if size_removed and surface is None:
            return self._shape
        surface = surface or shared_surface(self.scan, self.head) or ""
        found = compare(self.scan, self.head, *self.norm, surface, size_removed=size_removed)
        return found if self.scan.sided else UnsidedComparison(**vars(found))

    @cached_property
    def _shape(self) -> Comparison:
        return self.comparison(
            size_removed=True, surface=shared_surface(self.scan, self.head) or "skin"
        )

    @cached_property
    def patterns(self) -> list[Pattern]:
        """Of an infant whose whole vault is in the scan. The most marked comes first."""
        age, skin = self.child.corrected_age, self.scan.skin
        if age is None or age >= OLDEST or not (skin and shows_vault(skin)):
            return []
        return find_patterns(skin, sided=self.scan.sided)

    @property
    def marked_patterns(self) -> list[Pattern]:
        return [pattern for pattern in self.patterns if pattern.stands_out]

    @property
    def crosses(self) -> bool | None:
        """Whether the shape passes the whole-head threshold, if it can be compared."""
        try:
            return self._shape.crosses
        except InputError:
            return None

    def outlook(
        self, visits: Visits | None = None, tape_error: float = CLINIC_TAPE_ERROR
    ) -> Outlook:
        """``visits`` are those of a record that holds the scan. Without them, it is the only one."""
        if visits is None and CIRCUMFERENCE in self.scan.measures:
            row = pd.DataFrame({"id": [0], "head_mm": self.scan.measures[CIRCUMFERENCE]})
            visits = read_visits(row, given=self.child)
        crosses = self._shape.crosses or bool(self.marked_patterns)
        return Outlook(self.head, self.centiles, self.child, visits, self.scan, crosses, tape_error)

    def in_order(self, other: "Reading") -> tuple["Reading", "Reading"]:
        """The earlier and the later of two. A change always runs from one to the other."""
        return (other, self) if (other.child.age or 0) <= (self.child.age or 0) else (self, other)

    def change_since(self, earlier: "Reading", *, beyond_growth: bool) -> Deviation:
        """How far this head lies outside the earlier one, less typical growth if ``beyond_growth``."""
        found = measured_change(self.scan, earlier.scan)
        if not beyond_growth:
            return found
        vault = found.vault
        typical = np.sum(
            (self._forecast(earlier, vault) - vault.vertices) * vault.vertex_normals, axis=1
        )
        return replace(found, vault=vault.offset(typical), depth=found.depth - typical)

    def forecast_error(self, earlier: "Reading") -> float:
        """The mean distance in mm from the earlier scan's forecast, once the two are aligned."""
        now, (then, seen) = self.scan.shared_with(earlier.scan)
        return deviation(
            *now, then.with_vertices(self._forecast(earlier, then)), seen
        ).mean_distance

    def _forecast(self, earlier: "Reading", surface: Mesh) -> Array:
        if earlier.norm[1] > self.norm[1]:
            raise InputError("The earlier scan has the later age. Check the two ages.")
        return earlier.outlook().at(np.array([self.child.age])).move(surface.vertices)[0]

    def sentences(self, other: "Reading | None" = None) -> list[str]:
        """What most needs attention first: a pattern, a size out of range, then an unusual shape."""
        sizes, shapes = self._size_sentences(), self.shape_sentences(other)
        size = self.scores.get(CIRCUMFERENCE)
        odd_size = size is not None and abs(size.z) > TYPICAL_WITHIN
        return (
            shapes + sizes
            if self.marked_patterns or (self.crosses and not odd_size)
            else sizes + shapes
        )

    def _size_sentences(self) -> list[str]:
        measures = self.scan.measures
        sentences: list[str] = []
        for name in (CIRCUMFERENCE, "skin_cephalic_index", "bone_cephalic_index"):
            if name in self._results:
                results, measure = self._results[name], _SAME_DEFINITION.get(name, name)
                if np.isfinite(results.scores.measures[measure].z[0]):
                    sentences.append(
                        describe_score(results.scores, measure, 0, with_age=not sentences)
                    )
                elif np.isfinite(results.scores.measures[measure].value[0]):
                    sentences.append(describe_gap(results, measure, 0))
            elif name in measures:
                sentences.append(
                    f"{measure_named(name).label} is {measure_named(name).format(measures[name])}."
                )
        return sentences

    @property
    def severity(self) -> int:
        """The CVAI's level, from its value as it is shown."""
        return 1 + sum(
            round(self.scan.measures["cvai_percent"], 1) >= one for one in _SEVERITY_BREAKS
        )

    def shape_sentences(self, other: "Reading | None" = None) -> list[str]:
        measures, sentences = self.scan.measures, []
        if "cvai_percent" in measures:
            side = self.scan.flattened_side
            sentences.append(
                f"The diagonals differ by {measures['cva_mm']:.1f} mm (CVAI {measures['cvai_percent']:.1f}%, "
                f"level {self.severity} of 5)"
                + (f", and the flatter side is the {side} back." if side else ".")
            )
        sentences += self._describe_indices(other) if other else []
        try:
            sentences.insert(
                0 if self._shape.crosses else len(sentences), self._shape.describe(self.head)
            )
        except InputError as error:
            sentences.append(str(error))
        sentences += self._describe_change(other) if other else []
        sentences = list(dict.fromkeys(sentences))
        if self.patterns:
            none = (
                ""
                if self.marked_patterns
                else "No sagittal, metopic or coronal pattern stands out."
            )
            sentences += filter(None, (none, LIMITS))
        return [pattern.describe() for pattern in self.marked_patterns] + sentences

    def _describe_indices(self, other: "Reading") -> list[str]:
        earlier, later = self.in_order(other)
        titles = {"cvai_percent": "CVAI", "skin_cephalic_index": "The cephalic index"}
        return [
            f"{title} went from {change.then:.1f}% to {change.now:.1f}%"
            f"{', on the other side' if change.swapped else ''}, which is "
            f"{'beyond' if change.is_clear else 'within'} the repeatability of {REPEATABILITY[name]:g}."
            for name, title in titles.items()
            if (change := index_change(name, later.scan, earlier.scan))
        ]

    def _describe_change(self, other: "Reading") -> list[str]:
        (earlier, later), said = self.in_order(other), []
        try:
            moved = later.change_since(earlier, beyond_growth=False).mean_depth
            since = (
                f"{'Since' if other is earlier else 'By'} the scan at "
                f"{format_age(other.child.age or 0)}, the vault has"
            )
            said.append(
                f"{since} moved {'out' if moved > 0 else 'in'} by {abs(moved):.1f} mm on average."
                if abs(moved) >= 0.05
                else f"{since} not moved: 0.0 mm on average."
            )
            beyond = later.change_since(earlier, beyond_growth=True)
        except InputError as error:
            return [*said, str(error)]
        names = regions(beyond.vault.vertices)
        ends = [
            f"{abs(beyond.depth[at]):.1f} mm {'more' if beyond.depth[at] > 0 else 'less'} at {names[at]}"
            for at in (np.nanargmax(beyond.depth), np.nanargmin(beyond.depth))
        ]
        return [
            f"{said[0]} Typical growth is {moved - beyond.mean_depth:.1f} mm. Against it, the change "
            f"ranges from {ends[0]} to {ends[1]}."
        ]

    def table(self, other: "Reading | None" = None) -> Table:
        """With an ``other`` scan, each measure's value in that one, and the change through time."""
        rows, is_earlier = [], other is not None and self.in_order(other)[0] is other
        for name, value in self.scan.measures.items():
            spec, score = measure_named(name), self.scores.get(name)
            row: list[Cell] = [spec.label, spec.format(value)]
            if other and (theirs := other.scan.measures.get(name)) is not None:
                then, now = map(spec.rounded, (theirs, value) if is_earlier else (value, theirs))
                row += [spec.format(theirs), spec.format_change(now - then)]
            elif other:
                row += ["", ""]
            row.append(f"± {spec.format(REPEATABILITY[name])}" if name in REPEATABILITY else "")
            rows.append(row + ([str(score), score.source.label] if score else ["", ""]))
        past = ["Earlier" if is_earlier else "Later", "Change"] if other else []
        return Table(
            "Measures", ["Measure", "Value", *past, "Repeatability", "Score", "Reference"], rows
        )

    @property
    def sources(self) -> list[Provenance]:
        used = [score.source for score in self.scores.values()]
        return list(dict.fromkeys(used + ([] if self.why_no_norm else self.head.sources)))
