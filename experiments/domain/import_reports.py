"""What came in, and what did not and why."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Count

from experiments.models import Import, ImportLine
from laconic.core.spreadsheet import csv_chunks

Outcome = ImportLine.Outcome
IN_COLLECTION = (Outcome.ADDED, Outcome.PRESENT)


class Total(NamedTuple):
    outcome: str
    title: str
    files: int


def totals(run: Import) -> list[Total]:
    counts = dict(run.lines.values_list("outcome").annotate(Count("pk")).order_by())
    return [
        Total(outcome, title, counts.get(outcome, 0))
        for outcome, title in Outcome.choices
        if outcome in counts or outcome == Outcome.ADDED
    ]


def shortfall(run: Import) -> str:
    """Says which classes had too few photos for the sample, if any had."""
    if not (wanted := run.per_class):
        return ""
    kept = run.lines.filter(outcome__in=IN_COLLECTION)
    counts = dict(kept.values_list("label").annotate(Count("photo", distinct=True)).order_by())
    names = run.collection.class_set.mapping().names
    short = [f"{name} ({counts.get(name, 0)})" for name in names if counts.get(name, 0) < wanted]
    return f"Fewer than {wanted} photos: {', '.join(short)}." if short else ""


def report_csv(run: Import) -> Iterator[bytes]:
    lines = run.lines.order_by("pk").values_list("name", "outcome", "label", "detail")
    return csv_chunks(["file", "outcome", "class", "detail"], lines.iterator())
