"""Times participants' waits on the production stack, while downloads stall and a researcher exports a large study.

Compose's own commands run as plain processes: Caddy with HTTPS, both web servers, a Celery worker, Postgres and Redis.
"""

import http.client
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

from benchmarks.export import SLUG, fill
from laconic.bots import Habits, send_bots
from tests.services import Redis, free_port
from tests.system.proxy import SERVICES, start_servers_and_proxy
from tests.system.site import Site

BOTS, PAUSE, SECONDS, STALLED_DOWNLOADS, EXPORTED_ACTIONS = 500, 1.5, 30, 20, 1_000_000
SPREAD = 5  # seconds over which the bots begin
ZIP = f"/gallery/{SLUG}/images.zip"


def fill_and_publish() -> str:
    """A large study with a public gallery. Returns the cookie of a researcher who may export it."""
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client
    from django.utils import timezone

    from experiments.domain.base import store
    from experiments.domain.publishing.publicity import publish_gallery
    from experiments.models import Job, Study
    from laconic.core.reductions import parse_setting

    fill(EXPORTED_ACTIONS)
    Study.objects.filter(slug=SLUG).update(
        status=Study.Status.CLOSED, is_simulated=False
    )  # so that it may be published
    study = Study.objects.get(slug=SLUG)
    study.sessions.update(last_trial_at=timezone.now() - timedelta(days=1))  # or they would count as still playing
    publish_gallery(study, "Made-up data.")
    for digest in study.collection.photos.values_list("digest", flat=True):
        # Its photos are random bytes, so their reduced images cannot be rendered.
        for setting in ("0,0,20,20,512,256", "0,0,40,40,512,256", "120,90,392,294,128,16"):
            store.write(store.frame_name(digest, parse_setting(setting)), os.urandom(9000))
    Job.objects.all().delete()
    connection.cursor().execute("CHECKPOINT")
    os.sync()  # a real site's past is on the disk already, and is not still being written while people play
    client = Client()
    client.force_login(User.objects.create(username=SLUG, is_superuser=True))
    return f"sessionid={client.cookies['sessionid'].value}"


@contextmanager
def production_stack(folder: Path) -> Iterator[Any]:
    from django.conf import settings

    site, port, redis = Site(folder), free_port(), Redis().start()
    del site.environment["WEB_CONCURRENCY"]
    site.environment |= {name: os.environ[name] for name in ("DATABASE_URL", "LACONIC_DATA_DIR")}
    site.environment |= {"REDIS_URL": redis.url, "LACONIC_DOMAIN": f"localhost:{port}"}
    site.environment |= {"LACONIC_SECRET_KEY": settings.SECRET_KEY, "LACONIC_RUNS_PER_ADDRESS": "0"}
    try:
        start_servers_and_proxy(site, port)
        site.start(*SERVICES["worker"]["command"])
        site.url = f"https://localhost:{port}"
        site.connect = lambda: http.client.HTTPSConnection("localhost", port, context=site.trust, timeout=120)
        yield site
    finally:
        site.stop()
        redis.stop()


def stall_download(site: Any, stack: ExitStack) -> http.client.HTTPResponse | None:
    """Begins a gallery's zip, and reads no more of it. None if the site turned it away."""
    connection = stack.enter_context(closing(site.connect()))
    connection.connect()
    connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
    connection.request("GET", ZIP)
    reply = connection.getresponse()
    return reply if reply.status == 200 else None


def keep_exporting(site: Any, cookie: str, stop: threading.Event, seconds: list[float]) -> None:
    while not stop.is_set():
        started = time.perf_counter()
        with closing(site.connect()) as connection:
            connection.request("GET", f"/studies/{SLUG}/export/actions.csv", headers={"Cookie": cookie})
            reply = connection.getresponse()
            assert reply.headers["Laconic-Rows"] == str(EXPORTED_ACTIONS), reply.status
            while reply.read(2**20):
                pass
        seconds.append(time.perf_counter() - started)


def measure_busy_site(study: Any, folder: Path) -> tuple[list[Any], dict[str, float]]:
    """The bots' sessions, and what else went on."""
    from experiments.models import Allowance

    cookie, stop, exports = fill_and_publish(), threading.Event(), list[float]()
    with production_stack(folder) as site, ExitStack() as stack:
        stalled: list[http.client.HTTPResponse] = []
        for _ in range(5 * STALLED_DOWNLOADS):  # a process that has its share turns one away
            Allowance.objects.all().delete()  # as if each came from another address
            if len(stalled) < STALLED_DOWNLOADS and (reply := stall_download(site, stack)):
                stalled.append(reply)
        exporter = threading.Thread(target=keep_exporting, args=(site, cookie, stop, exports))
        habits = Habits(pause=PAUSE, seconds=SECONDS, spread=SPREAD)
        sessions = send_bots(f"{site.url}/join/{study.link}/", BOTS, habits, BOTS, exporter.start, site.trust)
        stop.set()
        exporter.join()
        assert exports, "no export came through"
        assert len(stalled[0].read()) > 50 * 2**20, "the zip is too small to have stalled"
    return sessions, {"stalled": len(stalled), "exports": len(exports), "export_s": sum(exports) / len(exports)}
