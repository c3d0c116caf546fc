"""Simulated children, for trying the pages."""

from .case import Case, Visit


def _visits(*rows: str) -> tuple[Visit, ...]:
    return tuple(Visit(*(cell.strip() for cell in row.split("|"))) for row in rows)


CASES = {
    "Term girl": Case(
        "Simulated sample",
        "F",
        "12 Mar 2026",
        visits=_visits(
            "12 Mar 2026 | 34.4 | 49.5 | 3.35",
            "10 May 2026 | 38.9 | 57.4 | 5.25",
            "15 Jul 2026 | 41.5 | 62.9 | 6.70",
            "8 Sep 2026  | 43.1 | 66.3 | 7.55",
        ),
    ),
    "Preterm boy": Case(
        "Simulated sample",
        "M",
        "2 Feb 2026",
        "30+2",
        visits=_visits(
            "9 Feb 2026  | 28.4 | 39.6 | 1.32",
            "23 Mar 2026 | 32.6 | 46.8 | 2.62",
            "15 Jun 2026 | 39.1 | 57.9 | 5.35",
            "19 Oct 2026 | 42.9 | 67.2 | 7.70",
        ),
    ),
    "Fast growth": Case(
        "Simulated sample",
        "M",
        visits=_visits("birth | 34.6", "6w | 38.1", "3mo | 41.2", "5mo | 45.9"),
    ),
}
