"""The process in which a worker's jobs run. It lives from job to job, and so do the networks that it has loaded."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

import django
from django.db import DatabaseError, InterfaceError, connection

from experiments.worker import time_limit


def main(supervisor: Connection, call: time_limit.Call, gives_way: bool) -> None:
    """Each message asks for one batch. The replies are its jobs as they are claimed, then whether there were any."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)  # the supervisor gets them too, and decides
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    if gives_way and sys.platform != "win32":
        os.nice(10)  # no lower, since it sometimes holds SQLite's one write lock
    django.setup()
    from experiments.worker.runner import work_once

    time_limit.report_to(call)
    with suppress(EOFError, BrokenPipeError):
        while supervisor.recv():
            try:
                supervisor.send(work_once(on_claim=supervisor.send))
            except (DatabaseError, InterfaceError) as error:
                logging.getLogger(__name__).warning("Waiting for the database: %s", error)
                connection.close()
                supervisor.send(False)


def _end_with_supervisor() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
