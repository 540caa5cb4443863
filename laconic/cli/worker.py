import os
import signal
import sys

import click

from laconic.cli.site import open_site


@click.command()
@click.option("--until-done", is_flag=True, help="Stop once no job is left.")
def command(until_done: bool) -> None:
    """Work through the site's jobs: as a Celery worker if REDIS_URL is set, else by watching the database.

    Start as many as you like."""
    open_site(migrate=False)
    from django.conf import settings

    if settings.REDIS_URL and not until_done:
        from laconic.celery import app

        app.worker_main(["--quiet", "worker", f"--hostname={os.getpid()}@%h"])
    else:
        from experiments.worker.supervisor import Supervisor

        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # unwinds, which hands the jobs back
        Supervisor().watch_database(until_done)
