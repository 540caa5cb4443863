"""What came in, and what did not and why."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Count

from experiments.models import ClassSet, Import, ImportLine
from laconic.files.spreadsheet import csv_chunks

Outcome = ImportLine.Outcome
IN_COLLECTION = (Outcome.ADDED, Outcome.PRESENT)


class Total(NamedTuple):
    outcome: str
    title: str
    files: int


def totals(photo_import: Import) -> list[Total]:
    counts = dict(photo_import.lines.values_list("outcome").annotate(Count("pk")).order_by())
    return [
        Total(outcome, title, counts.get(outcome, 0))
        for outcome, title in Outcome.choices
        if outcome in counts or outcome == Outcome.ADDED
    ]


def shortfall(photo_import: Import) -> str:
    """Says which classes had too few photos for the sample, if any had."""
    if not (wanted := photo_import.per_class):
        return ""
    kept = photo_import.lines.filter(outcome__in=IN_COLLECTION)
    counts = dict(kept.values_list("label").annotate(Count("photo", distinct=True)).order_by())
    names = ClassSet.objects.get(collections=photo_import.collection_id).mapping().names
    short = [f"{name} ({counts.get(name, 0)})" for name in names if counts.get(name, 0) < wanted]
    return f"Fewer than {wanted} photos: {', '.join(short)}." if short else ""


def report_csv(photo_import: Import) -> Iterator[bytes]:
    lines = photo_import.lines.order_by("pk").values_list("name", "outcome", "label", "detail")
    return csv_chunks(["file", "outcome", "class", "detail"], lines.iterator())
