import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import click
import waitress

from laconic.cli.site import open_site
from laconic.core.errors import LaconicError

HOST = "127.0.0.1"
CONNECTIONS = 500


@click.command()
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option("--worker/--no-worker", default=True, help="Whether to start a worker too.")
def command(port: int, worker: bool) -> None:
    """Run the site and a worker on this computer. Ctrl-C stops both."""
    open_site()
    from django.conf import settings

    from experiments.domain.design.starter import load_starter
    from laconic.site.lanes import drop_stalled_connections
    from laconic.wsgi import application

    try:
        server = waitress.create_server(
            application,
            host=HOST,
            port=port,
            connection_limit=CONNECTIONS,
            threads=CONNECTIONS,  # they only wait for visitors: see laconic.site.lanes
            max_request_body_size=sys.maxsize,
            clear_untrusted_proxy_headers=not settings.DOMAIN,  # a public site has a proxy, whose word it needs
        )
    except OSError as error:
        raise LaconicError(f"Cannot serve on port {port}: {error.strerror}. Choose another with --port.") from error
    drop_stalled_connections(server.socket)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no news
    load_starter()
    _greet(f"https://{settings.DOMAIN}" if settings.DOMAIN else f"http://{HOST}:{port}")
    for stop in (signal.SIGINT, signal.SIGTERM):  # a script's background job starts with the first one ignored
        signal.signal(stop, lambda *_: sys.exit())
    with _background_worker() if worker else nullcontext():
        server.run()


def _greet(site: str) -> None:
    from django.conf import settings
    from django.contrib.auth.models import User

    from experiments.domain.base.accounts import ensure_user, password_path

    if any(admin.has_usable_password() for admin in User.objects.filter(is_superuser=True)):
        log_in = f"{site}/login/\n            (forgot your password? `laconic user NAME` gives a link)"
    else:
        link = password_path(ensure_user("admin", admin=True))
        log_in = f"{site}{link}\n            (a one-time link: choose a password for the user “admin”)"
    click.echo(f"\nLaconic is running. Ctrl-C stops it.\n\n  Play:     {site}/\n  Log in:   {log_in}")
    click.echo(f"  Data:     {settings.DATA_DIR}\n")


@contextmanager
def _background_worker() -> Iterator[None]:
    from experiments.worker.supervisor import Supervisor

    supervisor = Supervisor(gives_way=True)
    thread = threading.Thread(target=supervisor.watch_database)
    thread.start()
    try:
        yield
    finally:
        supervisor.stopping.set()
        thread.join()
