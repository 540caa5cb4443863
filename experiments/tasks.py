import logging
import threading
import time

from celery.signals import setup_logging, worker_ready

from experiments.domain.base.jobs import wake_a_worker
from experiments.worker.runner import work_once
from laconic.celery import WORK_TASK, app

logger = logging.getLogger(__name__)

LOOK_EVERY_SECONDS = 5


@app.task(name=WORK_TASK)
def work() -> None:
    # One batch a message, since Redis redelivers a task that runs long.
    if work_once():
        wake_a_worker()


@setup_logging.connect
def keep_the_sites_logging(**_: object) -> None:
    """Celery sets up logging of its own unless somebody listens to this signal."""


@worker_ready.connect
def look_for_lost_jobs(**_: object) -> None:
    """Finds jobs whose lease ran out, or whose message was lost, with no scheduler process to keep alive."""

    def look() -> None:
        while True:
            wake_a_worker()
            time.sleep(LOOK_EVERY_SECONDS)

    logger.info("This Celery worker is ready")
    threading.Thread(target=look, daemon=True).start()
