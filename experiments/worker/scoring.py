"""Has a classifier judge every frame of a photo's ladders."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from operator import attrgetter

import numpy as np
from PIL.Image import Image

from experiments.domain.base import jobs, store
from experiments.domain.play.frames import ensure_frames
from experiments.domain.results import cross_classification
from experiments.models import Cell, Job, LadderScores, Observer
from experiments.worker import chat_replies, reuse
from experiments.worker.observers import classifier_of, observer_of
from laconic.core.reductions import AnySetting


def score_ladders(batch: list[Job]) -> None:
    (job,) = batch
    observer = observer_of(job)
    observer.study.check_encoder()
    cells = observer.study.cells.main().filter(photo=job.photo_id).select_related("photo").order_by("pk")
    with chat_replies.only_while_held(job):
        scored = list(score_photo(observer, cells, lambda images: classifier_of(observer).probabilities(images)))
    with jobs.finishing(job):
        LadderScores.objects.bulk_create(scored)
    cross_classification.queue_when_idle(observer.study)


def score_photo(
    observer: Observer, cells: Iterable[Cell], probabilities: Callable[[list[Image]], np.ndarray]
) -> Iterator[LadderScores]:
    """Unsaved scores for one photo's cells. Its ladders have frames in common, and each is judged once."""
    names = observer.study.class_set.mapping().names
    known: dict[AnySetting, np.ndarray] = {}
    for _, group in groupby(cells, attrgetter("reduction")):  # a ladder, or a reduction's levels, make one batch
        own = list(group)
        digest, ladders = own[0].photo.digest, [[setting for setting, _ in ensure_frames(cell)] for cell in own]
        known = known or reuse.known_scores(observer, digest)
        if unknown := [setting for setting in dict.fromkeys(chain(*ladders)) if setting not in known]:
            known.update(zip(unknown, probabilities([store.frame(digest, each) for each in unknown]), strict=True))
        for cell, settings in zip(own, ladders, strict=True):
            yield LadderScores.of(observer, cell, np.stack([known[each] for each in settings]), names)
