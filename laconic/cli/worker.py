import logging
import os
import signal
import sys
import threading
import time

import click

from laconic.cli.site import open_site

IDLE_SECONDS = 1


@click.command()
@click.option("--until-done", is_flag=True, help="Stop once no job is left.")
@click.option("--with-parent", is_flag=True, hidden=True)
def command(until_done: bool, with_parent: bool) -> None:
    """Work through the site's jobs: as a Celery worker if REDIS_URL is set, else by watching the database.

    Start as many as you like."""
    open_site(migrate=False)
    from django.conf import settings

    if with_parent:
        _give_way_to_site()
    if settings.REDIS_URL and not until_done:
        from laconic.celery import app

        # One process, since a search already uses every core.
        app.worker_main(["--quiet", "worker", "--concurrency=1", f"--hostname={os.getpid()}@%h"])
    else:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # unwinds, which hands the jobs back
        _watch_database(until_done)


def _watch_database(until_done: bool) -> None:
    from django.db import DatabaseError, InterfaceError, connection

    from experiments.domain.base.jobs import UNFINISHED
    from experiments.models import Job
    from experiments.worker.runner import work_once

    while True:
        try:
            if work_once():
                continue
            if until_done and not Job.objects.filter(status__in=UNFINISHED).exists():
                return
        except (DatabaseError, InterfaceError) as error:
            logging.getLogger(__name__).warning("Waiting for the database: %s", error)
            connection.close()
        time.sleep(IDLE_SECONDS)


def _give_way_to_site() -> None:
    """Leave the processor to participants, and end with `laconic serve`, even if that is killed."""
    if sys.platform != "win32":
        os.nice(10)  # no lower, since it sometimes holds SQLite's one write lock

    def stop_at_end_of_input() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=stop_at_end_of_input, daemon=True).start()
