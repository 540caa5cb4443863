import logging
import threading
import time

from celery.signals import setup_logging, worker_ready, worker_shutdown

from experiments.domain.base.jobs import wake_a_worker
from experiments.worker.supervisor import Supervisor
from laconic.celery import WORK_TASK, app

logger = logging.getLogger(__name__)

LOOK_EVERY_SECONDS = 5

supervisor = Supervisor()


@app.task(name=WORK_TASK)
def work() -> None:
    # One batch a message, since Redis redelivers a task that runs long.
    if supervisor.work_once():
        wake_a_worker()


@worker_shutdown.connect
def end_the_job_process(**_: object) -> None:
    supervisor.close()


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
