"""A worker's main process. It keeps the leases, and kills the job process when that hangs or its jobs are cancelled.

Python cannot stop a thread, and a classifier may block all the others, so only another process can do this."""

import logging
import multiprocessing
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from multiprocessing.process import BaseProcess
from threading import Event

from django.db import DatabaseError, InterfaceError, connection
from django.utils import timezone

from experiments.domain.base import jobs
from experiments.models import Job
from experiments.worker import job_process, time_limit

logger = logging.getLogger(__name__)

IDLE_SECONDS = 1
CHECK_EVERY_SECONDS = 3


class Supervisor:
    def __init__(self, gives_way: bool = False) -> None:
        """With `gives_way`, jobs leave the processor to other programs."""
        self.stopping = Event()  # for another thread to set
        self._gives_way = gives_way
        self._process: BaseProcess | None = None
        self._batch: list[Job] = []
        self._was_lost = False

    def watch_database(self, until_done: bool = False) -> None:
        try:
            while not self.stopping.is_set():
                if self.work_once():
                    continue
                with _unless_the_database_is_away():
                    if until_done and not Job.objects.filter(status__in=jobs.UNFINISHED).exists():
                        return
                self.stopping.wait(IDLE_SECONDS)
        finally:
            self.close()

    def work_once(self) -> bool:
        """Has one batch of jobs run. False if none was waiting."""
        self._batch, self._was_lost = [], False
        if not (self._process and self._process.is_alive()):
            self._start()
        try:
            self._pipe.send(True)
            return self._supervise()
        except (EOFError, ConnectionError):
            self._kill()
            logger.warning("The job process died, holding: %s", ", ".join(map(str, self._batch)) or "nothing")
            with _unless_the_database_is_away():
                for job in self._batch:
                    jobs.fail(job, jobs.WORKER_DIED)
            return bool(self._batch)

    def close(self) -> None:
        """Ends the job process, and hands back what it had not finished."""
        self._kill()
        with _unless_the_database_is_away():
            for job in self._batch:
                jobs.release(job)

    def _supervise(self) -> bool:
        check_at = time.monotonic() + CHECK_EVERY_SECONDS
        while self._process and not self.stopping.is_set():
            if self._pipe.poll(0.25):
                if isinstance(message := self._pipe.recv(), bool):
                    self._batch = []
                    return message
                self._batch += message
            elif not self._process.is_alive():  # a program that it started may keep the pipe open
                raise EOFError
            if self._batch and time.monotonic() > check_at:
                with _unless_the_database_is_away():
                    self._check()
                check_at = time.monotonic() + CHECK_EVERY_SECONDS
        return True

    def _check(self) -> None:
        now, began, deadline = time.monotonic(), self._call.began, self._call.deadline
        waited = timedelta(seconds=now - began)
        if began and deadline and now > deadline:
            self._kill()
            reason = (
                f"The classifier gave no answer for {deadline - began:,.0f} seconds, so its work was stopped. "
                "If it is only slow, raise LACONIC_CLASSIFIER_SECONDS on the workers."
            )
            logger.warning("%s failed: %s", self._batch[0], reason)
            jobs.give_up_on_classifier(self._batch, reason)
            return
        held = [job for job in self._batch if jobs.renew(job, timezone.now() - waited if began else None)]
        is_lost = not held and not all(map(jobs.is_done, self._batch))
        if is_lost and self._was_lost:  # it has had since the last check to stop by itself
            self._kill()
            logger.info("%s was cancelled or taken over, and its process was ended", self._batch[0])
        self._was_lost = is_lost

    def _start(self) -> None:
        # Spawned, since neither CUDA nor a database connection survives a fork.
        context = multiprocessing.get_context("spawn")
        self._pipe, their_end = context.Pipe()
        self._call = context.RawValue(time_limit.Call)
        process = context.Process(target=job_process.main, args=(their_end, self._call, self._gives_way))
        process.start()
        self._process = process
        their_end.close()

    def _kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._process = None
            with suppress(EOFError, OSError):  # jobs that it claimed at the last moment
                while self._pipe.poll() and isinstance(message := self._pipe.recv(), list):
                    self._batch += message
            self._pipe.close()


@contextmanager
def _unless_the_database_is_away() -> Iterator[None]:
    """Nothing is lost then: a lease that is neither renewed nor handed back runs out."""
    try:
        yield
    except (DatabaseError, InterfaceError) as error:
        logger.warning("Waiting for the database: %s", error)
        connection.close()
