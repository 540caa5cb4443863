"""Imports uploaded photos, and screens a collection's labels."""

from classifiers.catalogue import DEFAULT_NETWORKS
from experiments.domain.base import jobs, store
from experiments.domain.curation.importing import import_photos
from experiments.domain.curation.screening import queue_screening, unscreened
from experiments.domain.curation.uploads import discard_uploads, uploaded_files
from experiments.models import ClassSet, Collection, Import, Job, Photo, Verdict
from experiments.worker.observers import load_network
from laconic.core.errors import LaconicError
from laconic.core.matched import top_name
from laconic.files.datasets import find_photos

SCREENED_AT_ONCE = 64  # then the job queues its successor, so that more urgent work gets a turn


def import_uploads(batch: list[Job]) -> None:
    (job,) = batch
    photo_import = Import.objects.get(job=job)
    try:
        listing = find_photos(uploaded_files(photo_import))
        import_photos(photo_import, listing, lambda done, total: jobs.report_progress(job, done / total))
    except LaconicError:
        discard_uploads(photo_import)  # these files would fail again; after any other error they stay for the retry
        raise
    with jobs.finishing(job):
        pass  # the import commits as it goes
    discard_uploads(photo_import)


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
