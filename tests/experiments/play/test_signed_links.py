"""Against a key server of our own, on this computer."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from experiments.domain.play import signed_links
from tests.factories import make_study

pytestmark = pytest.mark.django_db

PERSON = "5f" * 12
KEY, OTHER_KEY = (jwt.PyJWK(RSAAlgorithm.to_jwk(rsa.generate_private_key(65537, 2048), as_dict=True)) for _ in range(2))
SHARED_SECRET = jwt.PyJWK({"kty": "oct", "k": "c2Vj" * 12})


class KeyServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Keys)
        self.keys, self.requests, self.may_answer, self.status = {"first": KEY}, 0, threading.Event(), 200
        self.may_answer.set()


class Keys(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.server.may_answer.wait(20)
        keys = [
            RSAAlgorithm.to_jwk(key.key.public_key(), as_dict=True) | {"kid": name, "alg": "RS256"}
            for name, key in self.server.keys.items()
        ]
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps({"keys": keys}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(settings, monkeypatch):
    monkeypatch.setattr(signed_links, "WAIT_SECONDS", 10)  # on a busy machine too
    signed_links._keys.cache_clear()
    with KeyServer() as server:
        settings.PROLIFIC_KEYS_URL = f"http://127.0.0.1:{server.server_port}/keys.json"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.may_answer.set()
        server.shutdown()


@pytest.fixture
def study():
    return make_study(platform="prolific", requires_signed_links=True)


def link(study, person=PERSON, key=KEY, kid="first", algorithm="RS256", **changes):
    door = f"/join/{study.link}/?PROLIFIC_PID={person}"
    claims = {"iss": "https://www.prolific.com", "aud": f"http://testserver{door}", "exp": time.time() + 120}
    claims |= {"sub": "6" * 24, "prolific": {"PROLIFIC_PID": PERSON, "workspace_id": "7" * 24}}
    claims = {name: value for name, value in (claims | changes).items() if value is not None}
    return f"{door}&prolific_token={jwt.encode(claims, key, algorithm, {'kid': kid})}"


def consent(client, address, person=PERSON):
    return client.post(address, {"key": "a" * 32, "platform_id": person, "status": "playing"}).status_code


def test_a_signed_link_lets_its_own_person_in_however_long_they_read(client, server, study, monkeypatch):
    address = client.get(link(study)).url
    assert "prolific_token" not in address
    an_hour_on = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: an_hour_on)
    assert client.get(address).status_code == 200
    assert consent(client, address, "made-up") == consent(client, address.partition("&")[0]) == 403
    other = make_study(platform="prolific", requires_signed_links=True)
    assert consent(client, address.replace(study.link, other.link)) == 403
    assert consent(client, address) == 302 and study.sessions.get().platform_id == PERSON
    monkeypatch.setattr(time, "time", lambda: an_hour_on + 24 * 3600)
    assert client.get(address).status_code == 403


def test_the_audience_may_be_the_domain_and_the_parameter_renamed(client, server, study):
    assert client.get(link(study, aud="testserver")).status_code == 302
    study.id_parameter = "pid"
    study.save()
    assert client.get(link(study, prolific={"pid": PERSON}).replace("PROLIFIC_PID", "pid")).status_code == 302


def test_any_other_link_is_sent_back_to_prolific(client, server, study):
    for address in (
        f"/join/{study.link}/",
        f"/join/{study.link}/?PROLIFIC_PID={PERSON}",
        f"/join/{study.link}/?PROLIFIC_PID={PERSON}&prolific_token=é.b.c&pass=x",
        link(study, person="made-up"),
        link(study, key=OTHER_KEY),
        link(study, key=None, algorithm="none"),
        link(study, key=SHARED_SECRET, algorithm="HS256"),
        link(study, exp=time.time() - 600),
        link(study, exp=None),
        link(study, iss="https://example.org"),
        link(study, aud=f"http://example.org/join/{study.link}/"),
        link(study, aud="http://testserver/join/another/"),
        link(study, aud="http://["),
        link(study, prolific=[PERSON]),
    ):
        page = client.get(address)
        assert page.status_code == 403 and "open this study from Prolific" in page.text, address
    assert server.requests == 1


def test_a_slow_key_server_holds_no_request(client, server, study, monkeypatch):
    monkeypatch.setattr(signed_links, "WAIT_SECONDS", 0.01)
    server.may_answer.clear()
    for _ in range(20):
        page = client.get(link(study))
        assert page.status_code == 503 and page["Refresh"] == "3"
    server.may_answer.set()
    deadline = time.monotonic() + 10
    while client.get(link(study)).status_code != 302:
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert server.requests == 1


def test_a_new_key_is_fetched_and_old_ones_outlast_an_outage(client, server, study, monkeypatch):
    monkeypatch.setattr(signed_links, "FETCH_EVERY_SECONDS", 0)
    assert client.get(link(study)).status_code == 302
    server.keys["second"] = OTHER_KEY
    assert client.get(link(study, key=OTHER_KEY, kid="second")).status_code == 302
    server.status = 500
    monkeypatch.setattr(signed_links, "KEYS_LAST_SECONDS", 0)
    assert client.get(link(study, kid="third")).status_code == 503
    assert client.get(link(study)).status_code == 302
