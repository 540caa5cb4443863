"""Clears what has been deleted off the disk."""

from datetime import datetime, timedelta

from experiments.domain.base import jobs, leftovers, pictures, receipts, wiping
from experiments.models import Job

TRY_AGAIN_AFTER = timedelta(minutes=10)


def tidy(batch: list[Job]) -> None:
    (job,) = batch
    pictures.remove_unused(job.payload.get("digests", []))
    if files := job.payload.get("files"):
        leftovers.remove_unused(files)
    if since := job.payload.get("strays_since"):
        pictures.remove_unused(pictures.strays(datetime.fromisoformat(since)))
    is_wipe = job.payload == wiping.WIPE
    receipts.forget_old()  # their addresses may hold a search for a platform id
    is_done = not is_wipe or wiping.wipe(rewrite=wiping.is_quiet())
    with jobs.finishing(job):
        if is_wipe:
            Job.objects.filter(pk=job.pk).delete()  # or a busy site would gather one every ten minutes
        if not is_done:
            wiping.ask_for_wipe(TRY_AGAIN_AFTER)
