"""Has every classifier of a study name everybody's minimal images."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Exists, OuterRef

from experiments.domain.base import jobs
from experiments.domain.results.minimal_images import minimal_images
from experiments.models import CrossVerdict, Job, LadderScores, Observer, Study

IMAGES_A_JOB = 200


def missing_verdicts(
    study: Study, observers: Iterable[Observer] | None = None
) -> dict[Observer, list[tuple[int, str]]]:
    """For each classifier that has yet to name some minimal images, their cells' ids and their settings."""
    if not (judges := list(study.observers.all() if observers is None else observers)):
        return {}
    images = list(dict.fromkeys((image.cell.pk, str(image.setting)) for image in minimal_images(study)))
    known = set(CrossVerdict.objects.filter(observer__in=judges).values_list("observer", "cell", "setting"))
    missing = {judge: [image for image in images if (judge.pk, *image) not in known] for judge in judges}
    return {judge: own for judge, own in missing.items() if own}


def queue_missing(study: Study) -> None:
    """Queues what no classifier has been asked yet. One whose earlier jobs failed waits for them to be retried."""
    # Read before the verdicts, so that a job which ends in between is not asked for again.
    undone = study.jobs.filter(kind=Job.Kind.CROSS).exclude(status=Job.Status.DONE).values_list("observer", flat=True)
    has_begun = Exists(LadderScores.objects.filter(observer=OuterRef("pk")))
    if not (missing := missing_verdicts(study, study.observers.exclude(pk__in=undone).filter(has_begun))):
        return
    with transaction.atomic():
        study.jobs.filter(kind=Job.Kind.CROSS, status=Job.Status.DONE).delete()
        jobs.enqueue(
            Job(kind=Job.Kind.CROSS, study=study, observer=observer, payload={"images": images[at : at + IMAGES_A_JOB]})
            for observer, images in missing.items()
            for at in range(0, len(images), IMAGES_A_JOB)
        )


def queue_when_idle(study: Study) -> None:
    """After the machines' last other job, so that the verdicts are ready before anyone asks for them."""
    if not study.jobs.filter(kind__in=[Job.Kind.SCORE, Job.Kind.SEARCH], status__in=jobs.UNFINISHED).exists():
        queue_missing(study)
