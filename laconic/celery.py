"""The Celery app. Its messages only wake workers: the jobs themselves are rows in the database."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "laconic.settings")

WORK_TASK = "laconic.work"

app = Celery("laconic", broker=os.environ.get("REDIS_URL"), include=["experiments.tasks"])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    worker_pool="solo",  # the task has a process of its own for the jobs, and a search already uses every core
    worker_concurrency=1,
    worker_prefetch_multiplier=1,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_connect_timeout": 1, "socket_timeout": 5, "max_retries": 0},
    worker_cancel_long_running_tasks_on_connection_loss=True,  # silences a warning: it applies to none of our tasks
    worker_enable_remote_control=False,
)
