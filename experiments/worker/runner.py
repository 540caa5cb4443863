"""Claims and runs jobs, in a worker's job process. Its supervisor keeps the leases meanwhile."""

import logging
import time
from collections.abc import Callable

from django.db import connection
from django.utils.module_loading import import_string

from experiments.domain.base import jobs, store
from experiments.domain.monitoring import exclusion_rules
from experiments.domain.play import sessions, tallies
from experiments.models import Job
from experiments.worker.handlers import HANDLERS
from laconic.core.errors import LaconicError
from laconic.site.outages import Outage, outage_behind

logger = logging.getLogger(__name__)

NOTE_MET_PHOTOS_EVERY_SECONDS = 10
_noted_at = float("-inf")


def work_once(on_claim: Callable[[list[Job]], None] = lambda _: None) -> bool:
    """Run one batch of jobs. False if none was waiting."""
    global _noted_at
    jobs.take_back_expired()
    sessions.abandon_idle_trials()  # the last person to leave a study has no newcomer to notice it
    if time.monotonic() > _noted_at + NOTE_MET_PHOTOS_EVERY_SECONDS:
        jobs.note_met_photos()
        _noted_at = time.monotonic()
    tallies.keep_some()
    exclusion_rules.apply_everywhere()
    first = jobs.waiting().first()
    if first is None:
        return False
    if batch := jobs.claim([first]):
        on_claim(batch)
        run(batch, on_claim)
        # Touches only what is neither finished nor failed. If a failure could not be recorded, this is not reached:
        # the lease runs out, which counts as a failure, so no job is tried without end.
        for job in batch:
            jobs.release(job)
    return True


def run(batch: list[Job], on_claim: Callable[[list[Job]], None] = lambda _: None) -> None:
    """Does a claimed job, and any that can join it, which are added to `batch`. A failure is recorded, not raised."""
    first = batch[0]
    try:
        handler = HANDLERS[first.kind]
        # A job that has failed runs alone, so that it cannot take others down again.
        if handler.batch_size and not first.failures:
            others = jobs.claim(jobs.waiting_with(first)[: import_string(handler.batch_size)(first) - 1])
            on_claim(others)
            batch += others
        if jobs.waiting().exists():
            jobs.wake_a_worker()
        import_string(handler.run)(batch)
        logger.info("Done: %s", ", ".join(map(str, batch)))
    except jobs.LeaseLost:
        logger.info("%s was cancelled or taken over", first)
    except (LaconicError, store.LostPhoto) as error:
        logger.warning("%s failed: %s", first, error)
        for job in batch:
            jobs.fail(job, str(error), for_good=len(batch) == 1)
    except Exception as error:
        logger.exception("%s failed", first)
        outage = outage_behind(error)
        if outage is Outage.DATABASE:
            connection.close()  # it may be back already
        for job in batch:
            jobs.fail(job, f"{outage}." if outage else f"{type(error).__name__}: {error}")
