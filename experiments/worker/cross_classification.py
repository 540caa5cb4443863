"""Has one classifier name some minimal images."""

from experiments.domain.base import jobs, store
from experiments.domain.results import reports
from experiments.models import Cell, CrossVerdict, Job
from experiments.worker import chat_replies, reuse
from experiments.worker.observers import classifier_of, observer_of
from laconic.core.matched import top_name
from laconic.core.reductions import parse_setting

IMAGES_AT_ONCE = 32


def classify(batch: list[Job]) -> None:
    (job,) = batch
    observer, images = observer_of(job), job.payload["images"]
    classifier, names = classifier_of(observer), observer.study.class_set.mapping().names
    digests = dict(Cell.objects.filter(pk__in=[cell for cell, _ in images]).values_list("pk", "photo__digest"))
    answers = reuse.known_verdicts(observer, set(digests.values()))
    unknown = sorted({(digests[cell], setting) for cell, setting in images} - answers.keys())
    for start in range(0, len(unknown), IMAGES_AT_ONCE):
        jobs.report_progress(job, start / len(unknown))
        lot = unknown[start : start + IMAGES_AT_ONCE]
        with chat_replies.only_while_held(job):
            scores = classifier.probabilities([store.frame(digest, parse_setting(setting)) for digest, setting in lot])
        answers |= {image: top_name(row, names) for image, row in zip(lot, scores, strict=True)}
    verdicts = [
        CrossVerdict(observer=observer, cell_id=cell, setting=setting, answer=answers[digests[cell], setting])
        for cell, setting in images
    ]
    with jobs.finishing(job):
        CrossVerdict.objects.bulk_create(verdicts, ignore_conflicts=True)  # two may have asked for the same at once
    reports.follow_verdicts(observer.study)
