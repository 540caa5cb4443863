"""Has a classifier judge every frame of a photo's ladders."""

import numpy as np

from classifiers.protocol import TraceableClassifier
from experiments.domain.base import jobs, store
from experiments.domain.play.frames import ensure_frames
from experiments.domain.results import cross_classification
from experiments.models import Cell, Job, LadderScores
from experiments.worker.observers import classifier_of, observer_of


def score_ladders(batch: list[Job]) -> None:
    (job,) = batch
    observer = observer_of(job)
    observer.study.check_encoder()
    names = observer.study.class_set.mapping().names
    cells = observer.study.cells.main().filter(photo=job.photo_id).select_related("photo").order_by("pk")
    unscored = cells.exclude(ladder_scores__observer=observer)  # a simulated copy starts with its original's scores
    scored = [LadderScores.of(observer, cell, _scores(classifier_of(observer), cell), names) for cell in unscored]
    with jobs.finishing(job):
        LadderScores.objects.bulk_create(scored)
    cross_classification.queue_when_idle(observer.study)


def _scores(classifier: TraceableClassifier, cell: Cell) -> np.ndarray:
    return classifier.probabilities([store.frame(cell.photo.digest, setting) for setting, _ in ensure_frames(cell)])
