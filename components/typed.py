"""A point, as it is typed into a field."""

from ..engine.errors import InputError
from ..engine.io.quantities import parse_amount


def parse_point(text: str | None, dimensions: int) -> list[float]:
    """Semicolons part the numbers, as a comma may be a decimal mark."""
    parts = (text or "").split(";")
    if len(parts) != dimensions:
        raise InputError(f"write {dimensions} numbers, with semicolons between them")
    return [parse_amount(part, "number") for part in parts]
