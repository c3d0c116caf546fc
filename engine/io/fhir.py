"""FHIR bundles of Patient and Observation resources, as a table with one row a visit."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ..errors import InputError
from ..units import FACTORS, Dimension, unit_named
from .guards import refusing

Resource = dict[str, Any]

_COLUMNS = {
    "9843-4": "head_cm",
    "8287-5": "head_cm",
    "29463-7": "weight_kg",
    "3141-9": "weight_kg",
    "8302-2": "length_cm",
    "8306-3": "length_cm",
    "8308-9": "length_cm",
    "18185-9": "gestation",
    "11884-4": "gestation",
}
_POSTURES = {"8306-3": "lying", "8308-9": "standing"}
_UNITS: dict[str, tuple[Dimension, str]] = {
    "head_cm": ("length", "cm"),
    "length_cm": ("length", "cm"),
    "weight_kg": ("mass", "kg"),
    "gestation": ("time", "weeks"),
}
_WITHDRAWN = ("entered-in-error", "cancelled")


def parse_fhir(text: str) -> pd.DataFrame:
    """One bundle, or one resource a line. A second value on one day starts another row."""
    with refusing("The JSON does not have the structure of a FHIR bundle."):
        try:
            return _table(list(_resources(text)))
        except json.JSONDecodeError as error:
            raise InputError(f"The JSON is damaged or truncated at line {error.lineno}.") from None


def _resources(text: str) -> Iterator[tuple[str, Resource]]:
    """Each resource with its full URL, if it has one."""
    decoder, position, text = json.JSONDecoder(), 0, text.strip()
    while position < len(text):
        document, position = decoder.raw_decode(text, position)
        while text[position : position + 1].isspace():
            position += 1
        for resource in document if isinstance(document, list) else [document]:
            yield from _within(resource, "")


def _within(resource: Resource, url: str) -> Iterator[tuple[str, Resource]]:
    yield url, resource
    for entry in resource.get("entry") or []:
        yield from _within(entry.get("resource") or {}, entry.get("fullUrl") or "")


def _table(resources: list[tuple[str, Resource]]) -> pd.DataFrame:
    patients: dict[str, Resource] = {}
    for url, resource in resources:
        if resource.get("resourceType") == "Patient":
            child = {
                "id": resource.get("id") or url,
                "sex": resource.get("gender"),
                "birth_date": resource.get("birthDate"),
            }
            patients |= dict.fromkeys(filter(None, (url, f"Patient/{resource.get('id')}")), child)
    visits: dict[tuple[str, str], list[dict[str, Any]]] = {}
    gestations: dict[str, tuple[str, str]] = {}
    for _, observation in resources:
        if (
            observation.get("resourceType") != "Observation"
            or observation.get("status") in _WITHDRAWN
        ):
            continue
        subject = ((observation.get("subject") or {}).get("reference") or "").split("/_history")[0]
        child = (
            patients.get(subject)
            or patients.get("/".join(subject.split("/")[-2:]))
            or {"id": subject}
        )
        day = _day(observation)
        for cells in _measurements(observation):
            if "gestation" in cells:  # the last one recorded is the one at birth
                latest = gestations.get(child["id"], ("", ""))
                gestations[child["id"]] = max(latest, (day, cells["gestation"]))
                continue
            rows = visits.setdefault((child["id"], day), [])
            if not rows or cells.keys() & rows[-1].keys():
                rows.append(child | {"date": day})
            rows[-1] |= cells
    if not visits:
        raise InputError(
            "The FHIR file has no Observation of head circumference, length or weight."
        )
    table = pd.DataFrame([row for rows in visits.values() for row in rows])
    table["gestation"] = table["id"].map({child: cell for child, (_, cell) in gestations.items()})
    measured = [name for name in ("head_cm", "length_cm", "weight_kg", "posture") if name in table]
    table = table.reindex(columns=["id", "sex", "birth_date", "gestation", "date", *measured])
    return table.astype(str).fillna("").set_axis(pd.RangeIndex(1, len(table) + 1))


def _day(observation: Resource) -> str:
    period = observation.get("effectivePeriod") or {}
    moment = observation.get("effectiveDateTime") or observation.get("effectiveInstant")
    return (moment or period.get("start") or "")[:10]


def _measurements(observation: Resource) -> Iterator[dict[str, str]]:
    for part in (observation, *(observation.get("component") or [])):
        codes = [
            coding.get("code")
            for coding in (part.get("code") or {}).get("coding") or []
            if "loinc" in (coding.get("system") or "loinc").lower()
        ]
        column = next((_COLUMNS[code] for code in codes if code in _COLUMNS), None)
        if column and (cell := _cell(part, *_UNITS[column])):
            posture = next((_POSTURES[code] for code in codes if code in _POSTURES), None)
            yield {column: cell} | ({"posture": posture} if posture else {})


def _cell(part: Resource, dimension: Dimension, unit: str) -> str:
    """The value in the column's unit. What cannot be converted stays as text, to be queried."""
    quantity = part.get("valueQuantity") or {}
    value, words = quantity.get("value"), [quantity.get("code") or "", quantity.get("unit") or ""]
    if value is None:
        return part.get("valueString") or ""
    given = unit_named(words[0], dimension) or unit_named(words[1], dimension)
    if given and isinstance(value, int | float) and not quantity.get("comparator"):
        return f"{value * FACTORS[dimension][given] / FACTORS[dimension][unit]:.10g}"
    return f"{quantity.get('comparator') or ''}{value} {words[0] or words[1] or '(no unit)'}"
