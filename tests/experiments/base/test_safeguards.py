"""Limits, the content security policy, health, and what reaches the log."""

import logging
import re
import runpy
import secrets
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.db import IntegrityError, OperationalError, ProgrammingError, connection, transaction
from django.test import Client
from django.utils import timezone

import laconic.settings
from experiments.domain.base import allowances, store
from experiments.models import Allowance, Job, Session
from experiments.views.base import limits
from laconic.site.logs import Formatter
from laconic.site.outages import outage_behind
from tests.factories import make_study, make_user
from tests.services import free_port

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Stands still, so that no period ends in the middle of a test."""
    now = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: now[0])
    return now


def log_in(user, password, address="192.0.2.1", path="/login/"):
    return Client(REMOTE_ADDR=address).post(path, {"username": user.username, "password": password}).status_code


def join(study, **request):
    form = {"key": secrets.token_hex(16), "status": "playing"}
    return Client(**request).post(f"/join/{study.link}/", form).status_code


@pytest.mark.parametrize("path", ["/login/", "/admin/login/"])
def test_wrong_passwords_shut_out_the_guesser_for_a_while_but_not_the_owner(clock, path):
    user = make_user(admin=True)
    assert [log_in(user, "wrong", path=path) for _ in range(6)] == [200] * 5 + [429]
    assert log_in(user, "password", path=path) == 429
    assert log_in(user, "password", "192.0.2.2", path) == 302
    clock[0] += timedelta(seconds=allowances.PERIOD_SECONDS)
    assert log_in(user, "password", path=path) == 302


def test_right_passwords_are_not_limited():
    user = make_user()
    assert {log_in(user, "password") for _ in range(7)} == {302}


def test_guesses_from_many_addresses_are_limited_too(monkeypatch):
    monkeypatch.setattr(limits, "GUESSES_AT_ONE_ACCOUNT", 3)
    user = make_user()
    assert [log_in(user, "wrong", f"192.0.2.{n}") for n in range(4)] == [200, 200, 200, 429]


def test_runs_are_limited_by_address_and_no_address_is_stored(settings):
    settings.RUNS_PER_ADDRESS = 2
    study = make_study(judgements_wanted=None)
    assert [join(study, REMOTE_ADDR=f"2001:db8::{n}") for n in range(3)] == [302, 302, 429]  # one /64
    assert join(study, REMOTE_ADDR="2001:db8:1::1") == 302
    assert Session.objects.count() == 3
    assert "2001:" not in str(list(Allowance.objects.values()))


def test_a_public_site_lets_a_lecture_hall_in_from_one_address(monkeypatch):
    monkeypatch.setenv("LACONIC_DOMAIN", "laconic.example.org")
    limit = runpy.run_path(laconic.settings.__file__)["RUNS_PER_ADDRESS"]
    assert sum(allowances.take("a lecture hall", limit) for _ in range(520)) == 500


def test_pages_forbid_inline_code_and_no_template_has_any(client, settings):
    policy = client.get("/login/")["Content-Security-Policy"]
    assert policy.startswith("default-src 'self';")
    assert "unsafe" not in policy
    inline = re.compile(r"<style|<script(?![^>]*(?:src=|application/json))|<[a-z][^<>]*\s(?:style|on[a-z]+)=")
    assert [
        path for path in Path(settings.ASSETS, "templates").rglob("*.html") if inline.search(path.read_text())
    ] == []


def test_a_stranger_cannot_send_a_large_file(client, settings):
    body = bytes(settings.LARGEST_ANONYMOUS_REQUEST + 1)
    assert client.post("/login/", body, "application/octet-stream").status_code == 413


def test_a_form_without_its_token_says_what_to_do():
    reply = Client(enforce_csrf_checks=True).post("/login/", headers={"Accept": "text/html"})
    assert reply.status_code == 403
    assert "reload the page" in reply.text


def test_health_names_what_is_wrong_and_fails_only_if_nobody_can_play(client, settings, clock):
    study = make_study()
    assert client.get("/health/").json()["workers"] == "ok"

    Job.objects.update(due_at=clock[0] - timedelta(hours=1))
    settings.REDIS_URL = f"redis://127.0.0.1:{free_port()}"
    reply = client.get("/health/")
    assert (reply.status_code, reply.json()["status"], reply.json()["redis"]) == (200, "degraded", "not answering")
    assert "no worker" in reply.json()["workers"]

    first, *others = study.collection.photos.order_by("pk")
    default_storage.delete(store.source_name(first.digest))
    assert client.get("/health/").status_code == 200
    for photo in others:
        default_storage.delete(store.source_name(photo.digest))
    reply = client.get("/health/")
    assert (reply.status_code, reply.json()["store"]) == (503, "photos are missing")


def test_a_database_error_is_logged_without_the_row(caplog):
    study = make_study()
    first = Session.objects.create(study=study, platform_id="PERSON-7")
    try:
        with transaction.atomic():
            Session.objects.create(study=study, platform_id="PERSON-7")
    except IntegrityError:
        logging.getLogger("experiments").exception("At /run/%s/?id=PERSON-7", first.key)
    line = Formatter().format(caplog.records[-1])
    assert "IntegrityError" in line
    assert first.key not in line
    assert "PERSON-7" not in line.replace('platform_id="PERSON-7"', "")  # this test's own source is quoted


def test_a_nul_is_refused_and_logged_in_one_line(client, caplog):
    reply = client.get("/login/?next=%00")
    assert reply.status_code == 400
    assert "NUL" in reply.json()["error"]
    assert "\n" not in Formatter().format(caplog.records[-1])


def test_a_faulty_query_is_not_taken_for_an_outage():
    with pytest.raises((OperationalError, ProgrammingError)) as caught, connection.cursor() as cursor:
        cursor.execute("SELECT * FROM nowhere")
    assert outage_behind(caught.value) is None
