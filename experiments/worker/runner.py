"""Claims and runs jobs. Celery's task and the plain worker both come here."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DatabaseError, InterfaceError, connection
from django.utils.module_loading import import_string

from experiments.domain.base import jobs
from experiments.domain.play import sessions
from experiments.models import Job
from experiments.worker.handlers import HANDLERS
from laconic.core.errors import LaconicError
from laconic.site.outages import Outage, outage_behind

logger = logging.getLogger(__name__)


def work_once() -> bool:
    """Run one batch of jobs. False if none was waiting."""
    jobs.take_back_expired()
    sessions.abandon_idle_trials()  # the last person to leave a study has no newcomer to notice it
    first = jobs.waiting().first()
    if first is None:
        return False
    if batch := jobs.claim([first]):
        with _keeping_leases(batch):
            _run(batch)
    return True


def _run(batch: list[Job]) -> None:
    first = batch[0]
    try:
        handler = HANDLERS[first.kind]
        # A job that has failed runs alone, so that it cannot take others down again.
        if handler.batch_size and not first.failures:
            alike = jobs.waiting().filter(kind=first.kind, observer=first.observer_id, failures=0)
            batch += jobs.claim(alike[: import_string(handler.batch_size)(first) - 1])
        if jobs.waiting().exists():
            jobs.wake_a_worker()
        import_string(handler.run)(batch)
        logger.info("Done: %s", ", ".join(map(str, batch)))
    except jobs.LeaseLost:
        logger.info("%s was cancelled or taken over", first)
    except LaconicError as error:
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
    finally:
        for job in batch:
            jobs.release(job)  # touches only what is neither finished nor failed


@contextmanager
def _keeping_leases(batch: list[Job]) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(jobs.LEASE.total_seconds() / 4):
            try:
                for job in batch:
                    jobs.renew(job)
            except (DatabaseError, InterfaceError) as error:
                logger.warning("Could not renew a lease: %s", error)
            finally:
                connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
