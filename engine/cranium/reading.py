"""A scan read for one child: its scores, its comparison with the norm, and its change."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Array
from ..centiles.ages import days_early
from ..centiles.curves import centile
from ..centiles.measures import measure_named
from ..centiles.reference import CentileReference
from ..centiles.results import Results, score_table
from ..centiles.scoring import TYPICAL_WITHIN
from ..centiles.wording import describe_gap, describe_score, format_centile, format_z
from ..errors import InputError
from ..provenance import Provenance
from ..units import format_age
from .comparison import Comparison, compare, shared_surface
from .deviation import Deviation, deviation, regions
from .growth import Growth, grow
from .outlook import CIRCUMFERENCE
from .reference import HeadReference
from .scan import Scan

# The centile curves that share a definition with a scan's measure.
_SAME_DEFINITION = {CIRCUMFERENCE: "head", "skin_cephalic_index": "cephalic_index"}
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
    """``age`` is days since birth. Without it and the sex, a scan has measures and no scores."""

    scan: Scan
    head: HeadReference
    centiles: CentileReference
    sex: int | None = None
    age: float | None = None
    gestation: float = np.nan
    treated: bool = False

    @property
    def early(self) -> float:
        return float(days_early(self.gestation))

    @cached_property
    def why_no_norm(self) -> str | None:
        if self.sex is None or self.age is None:
            return "Give the sex and the age for scores and a comparison with the norm."
        try:
            self.head.require_age(self.age - self.early)
        except InputError as error:
            return f"No comparison with the norm: {error}"
        if shared_surface(self.scan, self.head) is None:
            return (
                f"No comparison with the norm: the scan lacks the surface of “{self.head.title}”."
            )
        return None

    @property
    def child(self) -> tuple[int, float]:
        """The sex and the corrected age, for a comparison with the norm."""
        if self.why_no_norm or self.sex is None or self.age is None:
            raise InputError(str(self.why_no_norm))
        return self.sex, self.age - self.early

    @cached_property
    def _results(self) -> dict[str, Results]:
        """Each measure that a centile curve can score, through the same path as a table."""
        if self.sex is None or self.age is None:
            return {}
        child = {"sex": "MF"[self.sex], "age_days": self.age, "gestation": self.gestation}
        return {
            name: score_table(
                pd.DataFrame([child | {measure: value / measure_named(measure).scale}]),
                self.centiles,
            )
            for name, value in self.scan.measures.items()
            if (measure := _SAME_DEFINITION.get(name, name)) in self.centiles.measures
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
                mean, gradient = self.head.curve(name, *self.child)
                # Thickness has a mean by age and no spread.
                if (sd := np.linalg.norm(gradient)) > 0.005 * mean:
                    scores[name] = Score(float((value - mean) / sd), self.head.provenance)
        return scores

    def comparison(self, *, size_removed: bool, surface: str | None = None) -> Comparison:
        if size_removed and surface is None:
            return self._shape
        surface = surface or shared_surface(self.scan, self.head) or ""
        return compare(self.scan, self.head, *self.child, surface, size_removed=size_removed)

    @cached_property
    def _shape(self) -> Comparison:
        return self.comparison(
            size_removed=True, surface=shared_surface(self.scan, self.head) or "skin"
        )

    @cached_property
    def held(self) -> bool:
        """Whether the head lies outside the reference's spread, or has been treated."""
        size = self.scores.get(CIRCUMFERENCE)
        return self.treated or bool(size and abs(size.z) > TYPICAL_WITHIN) or self._shape.crosses

    def growth(self, ages: Array) -> Growth:
        """``ages`` are corrected."""
        return grow(self.scan, self.head, *self.child, ages, held=self.held)

    def change_since(self, earlier: "Reading", *, beyond_growth: bool) -> Deviation:
        """How far this head lies outside the earlier one, or outside that one's forecast."""
        name = next((name for name in self.scan.surfaces if name in earlier.scan.surfaces), "")
        now, then = self.scan.surface(name), earlier.scan.surface(name)
        if now is None or then is None:
            raise InputError(
                "The two scans share no surface: one has only bone, and the other skin."
            )
        grown = earlier.growth(np.array([self.child[1]]))(then[0].vertices)[0]
        # Aligning the smaller head itself would lift it into the larger, and hide growth upwards.
        found = deviation(*now, then[0].with_vertices(grown), then[1])
        if beyond_growth:
            return found
        typical = np.sum((grown - then[0].vertices) * then[0].vertex_normals, axis=1)[found.kept]
        return replace(found, vault=found.vault.offset(-typical), depth=found.depth + typical)

    def sentences(self, earlier: "Reading | None" = None) -> list[str]:
        """The answer first."""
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
        return sentences + self.shape_sentences(earlier)

    def shape_sentences(self, earlier: "Reading | None" = None) -> list[str]:
        measures, sentences = self.scan.measures, []
        if "cvai_percent" in measures:
            level = 1 + sum(measures["cvai_percent"] >= limit for limit in _SEVERITY_BREAKS)
            side = self.scan.flattened_side
            sentences.append(
                f"The diagonals differ by {measures['cva_mm']:.1f} mm (CVAI {measures['cvai_percent']:.1f}%, "
                f"level {level} of 5)"
                + (f", and the flatter side is the {side} back." if side else ".")
            )
        sentences += self._describe_indices(earlier) if earlier else []
        try:
            sentences.append(self._shape.describe(self.head))
            sentences += [self._describe_change(earlier)] if earlier else []
        except InputError as error:
            sentences.append(str(error))
        return sentences

    def _describe_indices(self, earlier: "Reading") -> list[str]:
        then, now = earlier.scan.measures, self.scan.measures
        if "cvai_percent" not in then.keys() & now.keys():
            return []
        sides = {earlier.scan.flattened_side, self.scan.flattened_side}
        return [
            f"In the earlier scan, CVAI was {then['cvai_percent']:.1f}%"
            + ", flatter on the other side," * (sides == {"left", "right"})
            + f" and the cephalic index {then['skin_cephalic_index']:.1f}%."
        ]

    def _describe_change(self, earlier: "Reading") -> str:
        if earlier.child[1] > self.child[1]:
            raise InputError("The earlier scan has the later age. Check the two ages.")
        grown, beyond = (self.change_since(earlier, beyond_growth=flag) for flag in (False, True))
        names = regions(beyond.vault.vertices)
        ends = [
            f"{abs(beyond.depth[at]):.1f} mm {'more' if beyond.depth[at] > 0 else 'less'} at {names[at]}"
            for at in (np.nanargmax(beyond.depth), np.nanargmin(beyond.depth))
        ]
        return (
            f"Since the scan at {format_age(earlier.child[1] + earlier.early)}, the vault has moved out by "
            f"{np.nanmean(grown.depth):.1f} mm on average. Against typical growth, that "
            f"ranges from {ends[0]} to {ends[1]}."
        )

    def table(self, earlier: "Reading | None" = None) -> tuple[list[str], list[list[str]]]:
        """With an ``earlier`` scan, each measure's value then and its change since."""
        rows = []
        for name, value in self.scan.measures.items():
            spec, score = measure_named(name), self.scores.get(name)
            then = earlier.scan.measures.get(name) if earlier else None
            past = (
                ["", ""] if then is None else [spec.format(then), spec.format_change(value - then)]
            )
            judged = [str(score), score.source.label] if score else ["", ""]
            rows.append([spec.label, spec.format(value), *past * bool(earlier), *judged])
        return [
            "Measure",
            "Value",
            *["Earlier", "Change"] * bool(earlier),
            "Score",
            "Reference",
        ], rows

    @property
    def sources(self) -> list[Provenance]:
        used = [score.source for score in self.scores.values()]
        return list(dict.fromkeys(used + ([] if self.why_no_norm else self.head.sources)))
