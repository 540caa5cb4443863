"""Has one classifier name some minimal images."""

from experiments.domain.base import jobs, store
from experiments.domain.results import reports
from experiments.models import Cell, CrossVerdict, Job
from experiments.worker.observers import classifier_of, observer_of
from laconic.core.matched import top_name
from laconic.core.reductions import parse_setting

IMAGES_AT_ONCE = 32


def classify(batch: list[Job]) -> None:
    (job,) = batch
    observer, images = observer_of(job), job.payload["images"]
    classifier, names = classifier_of(observer), observer.study.class_set.mapping().names
    digests = dict(Cell.objects.filter(pk__in=[cell for cell, _ in images]).values_list("pk", "photo__digest"))
    verdicts = []
    for start in range(0, len(images), IMAGES_AT_ONCE):
        jobs.report_progress(job, start / len(images))
        lot = images[start : start + IMAGES_AT_ONCE]
        rendered = [store.frame(digests[cell], parse_setting(setting)) for cell, setting in lot]
        for (cell, setting), scores in zip(lot, classifier.probabilities(rendered), strict=True):
            answer = top_name(scores, names)
            verdicts.append(CrossVerdict(observer=observer, cell_id=cell, setting=setting, answer=answer))
    with jobs.finishing(job):
        CrossVerdict.objects.bulk_create(verdicts, ignore_conflicts=True)  # two may have asked for the same at once
    reports.follow_verdicts(observer.study)
