"""Slow visitors and heavy pages, under the real web servers, must leave the game alone."""

import socket
import sys
from contextlib import ExitStack

import pytest

from tests.services import wait_until

SERVERS = {
    "gunicorn": ["gunicorn", "-c", "python:laconic.gunicorn", "--bind", "127.0.0.1:{port}"],
    "serve": ["laconic", "serve", "--no-worker", "--port", "{port}"],
}
# A published gallery whose zip is larger than any buffer on the way, and a page that takes as long as the test likes.
GALLERY = """
from experiments.domain.base import store
from experiments.domain.publishing.publicity import publish_gallery
from tests.galleries import finished_study
study = finished_study(slug="shown")
publish_gallery(study, "")
for photo in study.collection.photos.all():
    store.write(name := store.source_name(photo.digest), store.read(name) + bytes(10 * 2**20))
"""
HEAVY_SETTINGS = """
import time
from laconic.settings import *
from laconic.site import lanes
lanes.STALLED_AFTER_SECONDS = int(os.environ["STALLED_AFTER"])
MIDDLEWARE.insert(2, "heavy.middleware")
def middleware(get_response):
    return lambda request: time.sleep(600) if request.path == "/heavy/" else get_response(request)
"""
ZIP = b"GET /gallery/shown/images.zip HTTP/1.1\r\nHost: localhost\r\n\r\n"
HEAVY_PAGE = b"GET /heavy/ HTTP/1.1\r\nHost: localhost\r\n\r\n"


def start(site, server, stalled_after=120, downloads=32):
    site.python(GALLERY)
    site.make_study()
    (site.folder / "heavy.py").write_text(f"{HEAVY_SETTINGS}\nPUBLIC_DOWNLOADS_AT_ONCE = {downloads}")
    environment = {"DJANGO_SETTINGS_MODULE": "heavy", "WEB_CONCURRENCY": "1", "STALLED_AFTER": str(stalled_after)}
    environment["PYTHONPATH"] = f"{site.environment['PYTHONPATH']}:{site.folder}"
    site.listen(site.port, *(part.format(port=site.port) for part in SERVERS[server]), **environment)


def send(site, connections, request):
    visitor = connections.enter_context(socket.socket())
    visitor.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    visitor.settimeout(60)
    visitor.connect(("127.0.0.1", site.port))
    visitor.sendall(request)
    return visitor


def half_sent(path):
    return f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\nhalf".encode()


@pytest.mark.parametrize("server", SERVERS)
def test_people_play_while_downloads_and_uploads_stall_and_every_page_is_busy(site, server):
    start(site, server, downloads=12)
    with ExitStack() as connections:
        statuses = [send(site, connections, ZIP).recv(12)[-3:] for _ in range(13)]
        assert statuses == [b"200"] * 12 + [b"503"]
        for path in ["/join/test/", "/login/", f"/play/{'a' * 32}/act"] * 8:
            send(site, connections, half_sent(path))
        assert site.fetch("/gallery/shown/").status == 200

        for _ in range(12):
            send(site, connections, HEAVY_PAGE)
        token = site.join("a" * 32)
        assert site.fetch(f"/play/{token}/next", b"").status == 200
        assert [site.act(token, 0, step).status for step in range(3)] == [200] * 3
        assert site.fetch("/health/").status == 200


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux drops stalled connections")
def test_a_stalled_download_is_dropped_and_frees_its_place_and_its_database_connection(stack):
    start(stack, "gunicorn", stalled_after=2, downloads=1)
    with ExitStack() as connections:
        assert send(stack, connections, ZIP).recv(12).endswith(b"200")
        sender = send(stack, connections, half_sent("/login/"))
        assert sender.recv(12) == b""
        wait_until(lambda: stack.log.count("Dropped a connection that had stalled") == 2, 60)
    assert len(stack.fetch("/gallery/shown/images.zip").content) > 10 * 2**20
    # The lane's own, and this query's.
    clients = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'"
    wait_until(lambda: stack.sql(clients) == [(2,)], 30)
    assert "Traceback" not in stack.log
