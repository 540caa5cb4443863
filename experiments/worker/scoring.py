"""Has a classifier judge every frame of a photo's ladders."""

import numpy as np

from experiments.domain.base import jobs, store
from experiments.domain.play.frames import ensure_frames
from experiments.domain.results import cross_classification
from experiments.models import Cell, Job, LadderScores, Observer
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
    for cell in cells:
        known = known or reuse.known_scores(observer, cell.photo.digest)
        scored.append(LadderScores.of(observer, cell, _scores(observer, cell, known), names))
    with jobs.finishing(job):
        LadderScores.objects.bulk_create(scored)
    cross_classification.queue_when_idle(observer.study)


def _scores(observer: Observer, cell: Cell, known: dict[AnySetting, np.ndarray]) -> np.ndarray:
    """Adds to what is `known`, since a photo's ladders have frames in common."""
    settings = [setting for setting, _ in ensure_frames(cell)]
    if unknown := [setting for setting in settings if setting not in known]:
        scores = classifier_of(observer).probabilities([store.frame(cell.photo.digest, each) for each in unknown])
        known.update(zip(unknown, scores, strict=True))
    return np.stack([known[setting] for setting in settings])
