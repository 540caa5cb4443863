"""Files from the browser, which wait in the store for a worker that may be on another machine."""

import secrets
from collections.abc import Sequence
from functools import partial

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from experiments.domain import jobs
from experiments.models import Import, Job
from laconic.core.layouts import File

MAX_UPLOAD_BYTES = 8 * 2**30  # ILSVRC2012's validation set has 6.3 GiB


def queue_import(run: Import, files: Sequence[UploadedFile]) -> None:
    try:
        for file in files:
            run.uploads.append([file.name, file.size, default_storage.save(f"uploads/{secrets.token_hex(16)}", file)])
        with transaction.atomic():
            (run.job,) = jobs.enqueue([Job(kind="import", priority=Job.Priority.AWAITED)])
            run.save()
    except BaseException:
        discard_uploads(run)
        raise


def uploaded_files(run: Import) -> list[File]:
    return [File(name, size, partial(default_storage.open, stored)) for name, size, stored in run.uploads]


def stop_import(run: Import) -> None:
    """Photos that are in already stay."""
    jobs.cancel(Job.objects.filter(photo_import=run))
    discard_uploads(run)


def discard_uploads(run: Import) -> None:
    for _, _, stored in run.uploads:
        default_storage.delete(stored)
    Import.objects.filter(pk=run.pk).update(uploads=[])
