"""Has a classifier judge every frame of a photo's ladders."""

from collections.abc import Iterable
from itertools import chain, groupby
from operator import attrgetter

import numpy as np

from experiments.domain.base import jobs, store
from experiments.domain.play.frames import ensure_frames
from experiments.domain.results import cross_classification
from experiments.models import Job, LadderScores, Observer
from experiments.worker import reuse
from experiments.worker.observers import classifier_of, observer_of
from laconic.core.reductions import AnySetting


def score_ladders(batch: list[Job]) -> None:
    (job,) = batch
    observer = observer_of(job)
    observer.study.check_encoder()
    names = observer.study.class_set.mapping().names
    cells = observer.study.cells.main().filter(photo=job.photo_id).select_related("photo").order_by("pk")
    scored = []
    known: dict[AnySetting, np.ndarray] = {}
    for _, group in groupby(cells, attrgetter("reduction")):  # a ladder, or a reduction's levels, make one batch
        ladders = {cell: [setting for setting, _ in ensure_frames(cell)] for cell in group}
        digest = next(iter(ladders)).photo.digest
        known = known or reuse.known_scores(observer, digest)
        _score(observer, digest, chain.from_iterable(ladders.values()), known)
        for cell, settings in ladders.items():
            scored.append(LadderScores.of(observer, cell, np.stack([known[each] for each in settings]), names))
    with jobs.finishing(job):
        LadderScores.objects.bulk_create(scored)
    cross_classification.queue_when_idle(observer.study)


def _score(
    observer: Observer, digest: str, settings: Iterable[AnySetting], known: dict[AnySetting, np.ndarray]
) -> None:
    """Adds to what is `known`, since a photo's ladders have frames in common."""
    if unknown := [setting for setting in dict.fromkeys(settings) if setting not in known]:
        scores = classifier_of(observer).probabilities([store.frame(digest, each) for each in unknown])
        known.update(zip(unknown, scores, strict=True))
