"""Has every classifier of a study name everybody's minimal images."""

from django.db import transaction
from django.db.models import Exists, OuterRef

from experiments.domain.base import jobs
from experiments.domain.results.minimal_images import minimal_images
from experiments.models import CrossVerdict, Job, LadderScores, Observer, Study

IMAGES_A_JOB = 200

# For each classifier that has yet to name some minimal images, their cells' ids and their settings.
Missing = dict[Observer, list[tuple[int, str]]]


def missing_verdicts(study: Study) -> Missing:
    if not (judges := list(study.observers.all())):
        return {}
    images = list(dict.fromkeys((image.cell.pk, str(image.setting)) for image in minimal_images(study)))
    missing = {}
    for judge in judges:
        known = set(CrossVerdict.objects.filter(observer=judge).values_list("cell", "setting"))
        if own := [image for image in images if image not in known]:
            missing[judge] = own
    return missing


def queue_missing(study: Study) -> Missing:
    """Queues what no classifier has been asked yet, and returns all that is missing.

    A classifier whose earlier jobs failed waits for them to be retried."""
    # Read before the verdicts, so that a job which ends in between is not asked for again.
    undone = study.jobs.filter(kind=Job.Kind.CROSS).exclude(status=Job.Status.DONE).values_list("observer", flat=True)
    has_begun = Exists(LadderScores.objects.filter(observer=OuterRef("pk")))
    free = set(study.observers.exclude(pk__in=undone).filter(has_begun))
    missing = missing_verdicts(study)
    if asked := [
        Job(kind=Job.Kind.CROSS, study=study, observer=observer, payload={"images": images[at : at + IMAGES_A_JOB]})
        for observer, images in missing.items()
        if observer in free
        for at in range(0, len(images), IMAGES_A_JOB)
    ]:
        with transaction.atomic():
            study.jobs.filter(kind=Job.Kind.CROSS, status=Job.Status.DONE).delete()
            jobs.enqueue(asked)
    return missing


def queue_when_idle(study: Study) -> None:
    """After the machines' last other job, so that the verdicts are ready before anyone asks for them."""
    if not study.jobs.filter(kind__in=[Job.Kind.SCORE, Job.Kind.SEARCH], status__in=jobs.UNFINISHED).exists():
        queue_missing(study)
