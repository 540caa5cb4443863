"""The rows of the tables about classifiers, in the codebook's columns."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from django.db.models import QuerySet

from classifiers.baselines import BASELINES
from experiments.domain.base import store
from experiments.domain.results.export.measures import ratio
from experiments.models import MachineResult, Observer, Study
from laconic.core.matched import top_name

# Fewer than Django's usual 2,000, since a result's scores and path are some kilobytes each.
RESULTS_AT_ONCE = 200


def results_of(study: Study) -> QuerySet[MachineResult]:
    return MachineResult.objects.filter(observer__study=study).order_by("observer", "cell__photo", "cell")


def baseline_file(observer: Observer) -> str:
    """Where a fitted baseline lies, in the photo store and in a bundle alike."""
    return store.baseline_name(observer.weights_hash) if observer.name in BASELINES and observer.weights_hash else ""


def observers(study: Study) -> Iterator[tuple[Any, ...]]:
    return ((each.name, each.source, each.weights_hash, baseline_file(each)) for each in study.observers.all())


def results(study: Study) -> Iterator[tuple[Any, ...]]:
    rows = results_of(study).values_list(
        *("observer__name", "cell__photo", "cell__label", "cell__reduction", "cell__origin", "cell__original_bytes"),
        *("last_frame_answer", "matched_step", "matched_answer", "matched_bytes", "minimal_bytes"),
        *("minimal_blank_like", "confident_bytes", "confident_blank_like", "evaluations", "search_version"),
        named=True,
    )
    for row in rows.iterator():
        whole = row.cell__original_bytes
        yield (
            *(*row[:9], row.matched_answer == row.cell__label, row.matched_bytes, ratio(row.matched_bytes, whole)),
            *(row.minimal_bytes, ratio(row.minimal_bytes, whole), row.minimal_blank_like),
            *(row.confident_bytes, ratio(row.confident_bytes, whole), row.confident_blank_like),
            *(row.evaluations, row.search_version),
        )


def scores(study: Study) -> Iterator[tuple[Any, ...]]:
    names = study.class_set.mapping().names
    fields = ("observer__name", "cell__photo", "cell__reduction", "cell__origin", "cell__label", "scores")
    for *key, label, frames in results_of(study).values_list(*fields).iterator(RESULTS_AT_ONCE):
        own = names.index(label)
        for step, (frame, array) in enumerate(zip(frames, np.array(frames), strict=True)):
            yield *key, step, top_name(array, names), max(frame), frame[own]


def paths(study: Study) -> Iterator[tuple[Any, ...]]:
    rows = results_of(study).values_list("observer__name", "cell__photo", "cell__reduction", "path")
    for *key, path in rows.iterator(RESULTS_AT_ONCE):
        yield from ((*key, move, *setting) for move, setting in enumerate(path))
