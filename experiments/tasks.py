import threading
import time

from celery.signals import worker_ready

from experiments.domain.jobs import wake_a_worker
from experiments.worker.runner import work_once
from laconic.celery import WORK_TASK, app

LOOK_EVERY_SECONDS = 10


@app.task(name=WORK_TASK)
def work() -> None:
    # One batch a message, since Redis redelivers a task that runs long.
    if work_once():
        wake_a_worker()


@worker_ready.connect
def look_for_lost_jobs(**_: object) -> None:
    """Finds jobs whose lease ran out, or whose message was lost, with no scheduler process to keep alive."""

    def look() -> None:
        while True:
            wake_a_worker()
            time.sleep(LOOK_EVERY_SECONDS)

    threading.Thread(target=look, daemon=True).start()
