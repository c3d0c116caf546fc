"""A table of visits, scored. The pages, the command and Python all come this way."""

from ..centiles.reference import CentileReference
from ..centiles.scored_table import ScoredTable, score_table
from ..child import Child
from ..visits.columns import Choices
from .sources import Source, table_as_given


def score_source(
    source: Source,
    reference: CentileReference,
    choices: Choices | None = None,
    *,
    tape_error: float | None = None,
    child: Child | None = None,
) -> ScoredTable:
    table = table_as_given(source, sheet=choices.sheet if choices else None)
    return score_table(table, reference, choices, tape_error=tape_error, child=child)
