"""Packs a challenge's test set, and enters the study's own classifiers."""

import hashlib
from tempfile import TemporaryFile

from django.core.files import File
from django.core.files.storage import default_storage

from experiments.domain.base import jobs
from experiments.domain.publishing import challenge_files, challenges
from experiments.models import FrozenSet, Job, Submission
from experiments.worker.observers import classifier_of, observer_of
from laconic.challenge.download import open_download, predict
from laconic.challenge.scoring import score
from laconic.core.errors import LaconicError
from laconic.files.zips import zip_chunks


def pack(batch: list[Job]) -> None:
    """The zip is made once and stored, so that its bytes are the same for everybody, whatever is upgraded later."""
    (job,) = batch
    frozen = FrozenSet.objects.get(pk=job.payload["set"])
    with TemporaryFile() as file:
        file.writelines(zip_chunks(challenge_files.members(frozen)))
        frozen.zip_bytes = file.tell()
        file.seek(0)
        frozen.sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        file.seek(0)
        default_storage.save(frozen.zip_name, File(file))
    with jobs.finishing(job):
        frozen.save(update_fields=["sha256", "zip_bytes"])
        challenges.queue_entries(frozen)


def enter(batch: list[Job]) -> None:
    (job,) = batch
    frozen, observer = FrozenSet.objects.get(pk=job.payload["set"]), observer_of(job)
    if not observer.source:
        raise LaconicError(f"{observer} has not been loaded: retry its job on the study's overview first.")
    with default_storage.open(frozen.zip_name) as file, open_download(file) as download:
        predictions = dict(predict(download, classifier_of(observer)))
    scores = score(challenges.answers_of(frozen), predictions)
    with jobs.finishing(job):
        frozen.submissions.create(
            observer=observer, name=observer.name, scores=scores, status=Submission.Status.APPROVED
        )
