"""Files from the browser, which wait in the store for a worker that may be on another machine."""

import secrets
from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from experiments.domain.base import jobs
from experiments.models import Import, Job
from laconic.files.datasets import File

MAX_UPLOAD_BYTES = 8 * 2**30  # ILSVRC2012's validation set has 6.3 GiB
KEPT_FOR = timedelta(days=7)


def queue_upload(photo_import: Import, files: Sequence[UploadedFile]) -> None:
    """A worker reads the files and makes a plan. Nothing joins the collection until somebody accepts that."""
    try:
        for file in files:
            photo_import.uploads.append(
                [file.name, file.size, default_storage.save(f"uploads/{secrets.token_hex(16)}", file)]
            )
        queue_import(photo_import)
        Job.objects.create(kind=Job.Kind.EXPIRE, payload={"import": photo_import.pk}, due_at=timezone.now() + KEPT_FOR)
    except BaseException:
        discard_uploads(photo_import)
        raise


@transaction.atomic
def queue_import(photo_import: Import) -> None:
    """Saves it with a new job, which imports the photos if the plan is accepted, and else makes the plan afresh."""
    (photo_import.job,) = jobs.enqueue([Job(kind=Job.Kind.IMPORT, priority=Job.Priority.AWAITED)])
    photo_import.save()


def uploaded_files(photo_import: Import) -> list[File]:
    return [File(name, size, partial(default_storage.open, stored)) for name, size, stored in photo_import.uploads]


def stop_import(photo_import: Import) -> None:
    """Photos that are in already stay."""
    jobs.cancel(Job.objects.filter(photo_import=photo_import))
    discard_uploads(photo_import)


def discard_uploads(photo_import: Import) -> None:
    for _, _, stored in photo_import.uploads:
        default_storage.delete(stored)
    Import.objects.filter(pk=photo_import.pk).update(uploads=[], plan=None)
    Job.objects.filter(kind=Job.Kind.EXPIRE, status=Job.Status.QUEUED, payload={"import": photo_import.pk}).delete()
