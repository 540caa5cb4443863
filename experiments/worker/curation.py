"""Imports uploaded photos, and screens a collection's labels."""

from typing import Any

from classifiers.catalogue import DEFAULT_NETWORKS
from experiments.domain.base import jobs, store
from experiments.domain.curation import copies, plan_summaries, plans
from experiments.domain.curation.importing import import_photos
from experiments.domain.curation.screening import queue_screening, unscreened
from experiments.domain.curation.uploads import discard_uploads, uploaded_files
from experiments.models import ClassSet, Collection, Import, Job, Photo, Verdict
from experiments.worker.observers import load_network
from laconic.core.errors import LaconicError
from laconic.core.matched import top_name

COMPARED_AT_ONCE = 500
SCREENED_AT_ONCE = 64  # then the job queues its successor, so that more urgent work gets a turn


def import_uploads(batch: list[Job]) -> None:
    (job,) = batch
    photo_import = Import.objects.get(job=job)
    files, choices = uploaded_files(photo_import), plans.choices_of(photo_import)
    classes = photo_import.collection.class_set.mapping()
    try:
        plan = plans.make_plan(plans.read_for(files, choices, classes), choices, classes)
    except LaconicError as error:
        if not photo_import.choices:
            discard_uploads(photo_import)  # these files would fail again; after other errors they stay for the retry
            raise
        _offer(job, {**(photo_import.plan or {}), "obstacle": str(error)})  # other choices may do
        return
    # After an edit of the classes, the plan that was accepted may no longer be the one that would be followed.
    if not photo_import.is_accepted or not plan_summaries.is_of(photo_import.plan, plan):
        _offer(job, plan_summaries.summary(plan, with_thumbnails=True))
        return
    try:
        import_photos(photo_import, plan, lambda done, total: jobs.report_progress(job, done / total))
    except LaconicError:
        discard_uploads(photo_import)
        raise
    with jobs.finishing(job):
        pass  # the import commits as it goes
    discard_uploads(photo_import)


def _offer(job: Job, summary: dict[str, Any]) -> None:
    with jobs.finishing(job):
        Import.objects.filter(job=job).update(plan=summary, is_accepted=False)


def expire_upload(batch: list[Job]) -> None:
    (job,) = batch
    for photo_import in Import.objects.filter(pk=job.payload["import"]).exclude(job__status__in=jobs.UNFINISHED):
        discard_uploads(photo_import)
    with jobs.finishing(job):
        pass


def take_likenesses(batch: list[Job]) -> None:
    """For photos that were stored before near copies were looked for. It only spares the pages that work."""
    (job,) = batch
    lacking = Photo.objects.filter(likeness=None)
    copies.ensure_likenesses(Photo.objects.filter(pk__in=list(lacking.values_list("pk", flat=True)[:COMPARED_AT_ONCE])))
    with jobs.finishing(job):
        if lacking.exists():
            jobs.enqueue([Job(kind=Job.Kind.LIKENESS, priority=Job.Priority.BULK)])


def screen(batch: list[Job]) -> None:
    (job,) = batch
    if not (collection := Collection.objects.filter(pk=job.payload["collection"]).first()):
        raise LaconicError("The collection was deleted.")
    mapping = collection.class_set.mapping()
    photos = list(unscreened(collection).order_by("pk")[:SCREENED_AT_ONCE])
    sources = [store.source(photo.digest) for photo in photos]
    verdicts = []
    for network in DEFAULT_NETWORKS if photos else ():
        for photo, scores in zip(photos, load_network(network, mapping).probabilities(sources), strict=True):
            answer = top_name(scores, mapping.names)
            verdicts.append(Verdict(photo=photo, network=network, answer=answer, score=float(scores.max())))
    with jobs.finishing(job):
        # Meanwhile the classes may have been edited, or photos deleted.
        class_set = ClassSet.objects.select_for_update(no_key=True).filter(collections=collection).first()
        if class_set and class_set.mapping() == mapping:
            left = set(Photo.objects.filter(pk__in=[photo.pk for photo in photos]))
            Verdict.objects.bulk_create((v for v in verdicts if v.photo in left), ignore_conflicts=True)
        if unscreened(collection).exists():
            queue_screening(collection)
