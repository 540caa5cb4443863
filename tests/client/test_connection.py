"""Where the token may go. The servers are the test's own, on loopback."""

import subprocess
import sys
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from laconic.api import LaconicError, connect
from laconic.client.connection import site_root
from tests.services import free_port

TOKEN = "laconic_" + "0f" * 20
ACCOUNT = 200, {}, b'{"user": "ada"}'


@pytest.fixture
def serve():
    """Makes a server that gives these replies in turn, and notes who it was told is asking."""

    def start(*replies):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, body = replies[len(server.heard)]
                server.heard.append(self.headers["Authorization"])
                self.send_response(status)
                for header in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_GET

        server = servers.enter_context(HTTPServer(("127.0.0.1", 0), Handler))
        server.heard, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        servers.callback(server.shutdown)
        return server

    with ExitStack() as servers:
        yield start


@pytest.mark.parametrize(
    ("typed", "root"),
    [
        (" Lab.Example.org/studies/pilot/ ", "https://lab.example.org"),
        ("HTTPS://lab.example.org:8443/api/", "https://lab.example.org:8443"),
        ("localhost:8000", "http://localhost:8000"),
        ("http://[::1]:8000/", "http://[::1]:8000"),
        ("127.0.0.1.example.org", "https://127.0.0.1.example.org"),
    ],
)
def test_an_address_may_be_typed_loosely(typed, root):
    assert site_root(typed) == root


@pytest.mark.parametrize(
    "address",
    [
        "http://example.org",
        "http://192.0.2.1",
        "http://localhost.example.org",
        "http://localhost@example.org",
        "http://example.org\\@localhost",
        "ftp://localhost",
        "localhost:port",
        "",
    ],
)
def test_plain_http_to_another_computer_is_refused_before_any_request(address):
    with pytest.raises(LaconicError, match="https://"):
        site_root(address)


def test_a_redirect_is_not_followed(serve):
    other = serve(ACCOUNT)
    with pytest.raises(LaconicError, match=f"redirects to {other.url}"):
        connect(serve((307, {"Location": f"{other.url}/api/v1/account"}, b"")).url, TOKEN)
    assert other.heard == []


def test_plain_http_goes_through_no_proxy_and_the_token_is_never_shown(serve, monkeypatch):
    proxy, server = serve(ACCOUNT), serve(ACCOUNT)
    for name, value in {"http_proxy": proxy.url, "no_proxy": "", "NO_PROXY": "", "LACONIC_TOKEN": f"{TOKEN}\n"}.items():
        monkeypatch.setenv(name, value)
    with connect(server.url) as site:
        assert repr(site) == f"<Laconic at {server.url}, as ada>"
    assert (proxy.heard, server.heard) == ([], [f"Bearer {TOKEN}"])


def test_each_slip_is_named(serve):
    nobody = f"127.0.0.1:{free_port()}"
    for arguments, reason in [
        ((nobody, TOKEN), "Connection refused"),
        ((nobody, "my password"), "begins with laconic_"),
        ((TOKEN, nobody), "begins with laconic_"),
        ((serve((200, {}, b"<html>")).url, TOKEN), "not as the API does"),
        ((serve((401, {}, b'{"error": "Revoked."}')).url, TOKEN), "^Revoked.$"),
    ]:
        with pytest.raises(LaconicError, match=reason) as refusal:
            connect(*arguments)
        assert TOKEN not in str(refusal.value)


def test_reading_outlasts_a_restart_but_nothing_is_made_twice(serve):
    down = 503, {}, b'{"error": "Unavailable."}'
    with connect(serve(ACCOUNT, down, (200, {}, b"[]"), down, ACCOUNT).url, TOKEN) as site:
        assert site.studies().empty
        with pytest.raises(LaconicError, match="Unavailable"):
            site.create_study(name="Pilot")


def test_a_download_that_is_cut_short_leaves_no_file(serve, tmp_path):
    server = serve(ACCOUNT, ACCOUNT, (200, {"Content-Length": 100}, b"PK"))
    with connect(server.url, TOKEN) as site, pytest.raises(LaconicError, match="failed"):
        site.study("pilot").save_bundle(tmp_path / "pilot.zip")
    assert not list(tmp_path.iterdir())


def test_importing_the_api_loads_nothing_heavy():
    code = "import sys, laconic.api; print({'django', 'pandas', 'ninja', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
