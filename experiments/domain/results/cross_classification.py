"""Has every classifier of a study name everybody's minimal images."""

from collections import defaultdict

from django.db import transaction

from experiments.domain.base import jobs
from experiments.domain.results.minimal_images import minimal_images
from experiments.models import CrossVerdict, Job, Study

IMAGES_A_JOB = 200


def queue_missing(study: Study) -> None:
    """Queues what no classifier has been asked yet. One whose earlier jobs failed waits for them to be retried."""
    # Read before the verdicts, so that a job which ends in between is not asked for again.
    undone = study.jobs.filter(kind=Job.Kind.CROSS).exclude(status=Job.Status.DONE).values_list("observer", flat=True)
    free = list(study.observers.exclude(pk__in=undone).filter(results__isnull=False).distinct())
    if not free:
        return
    images = list(dict.fromkeys((image.cell.pk, str(image.setting)) for image in minimal_images(study)))
    known = defaultdict(set)
    for judge, *image in CrossVerdict.objects.filter(observer__in=free).values_list("observer", "cell", "setting"):
        known[judge].add(tuple(image))
    with transaction.atomic():
        study.jobs.filter(kind=Job.Kind.CROSS, status=Job.Status.DONE).delete()
        for observer in free:
            missing = [image for image in images if image not in known[observer.pk]]
            if lots := [missing[start : start + IMAGES_A_JOB] for start in range(0, len(missing), IMAGES_A_JOB)]:
                jobs.enqueue(
                    Job(kind=Job.Kind.CROSS, study=study, observer=observer, payload={"images": lot}) for lot in lots
                )
