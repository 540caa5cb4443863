"""The services of docker-compose.yml, each run by its own command as a plain process, behind the real proxy."""

import http.client
import io
import json
import os
import re
import secrets
from http.cookies import SimpleCookie

import pytest
import urllib3
from PIL import Image

from tests.services import free_port, wait_until
from tests.system.proxy import SERVICES, on_loopback, start_servers_and_proxy
from tests.system.site import ROOT

PUBLIC = {"LACONIC_DOMAIN": "localhost", "LACONIC_SECRET_KEY": secrets.token_hex(32)}


def test_only_the_proxy_is_open_to_the_world_and_no_secret_has_a_default():
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["proxy"]
    assert all("healthcheck" in service for service in SERVICES.values() if service["restart"] != "no")
    secrets_used = re.findall(r"\$\{\w*(?:KEY|PASSWORD)(..)", (ROOT / "docker-compose.yml").read_text())
    assert set(secrets_used) == {":?"}


def test_the_deployment_check_is_clean(site):
    output = site.run("python", ROOT / "manage.py", "check", "--deploy", "--fail-level=WARNING", **PUBLIC)
    assert "no issues" in output


@pytest.mark.parametrize(
    ("service", "name", "value"),
    [
        ("web", "LACONIC_DEBUG", "1"),
        ("web", "LACONIC_DOMAIN", "*"),
        ("migrate", "LACONIC_SECRET_KEY", "secret"),
    ],
)
def test_unsafe_settings_refuse_to_start(site, service, name, value):
    result = site.attempt(*on_loopback(site.port, SERVICES[service]["command"]), **PUBLIC | {name: value})
    assert result.returncode != 0
    assert name in result.stderr
    assert "Traceback" not in result.stderr


@pytest.fixture
def public(stack, postgres, redis):
    postgres.stop()
    postgres.start(*SERVICES["postgres"]["command"][1:])
    redis.stop()
    stack.listen(redis.port, *SERVICES["redis"]["command"], "--bind", "127.0.0.1", "--port", str(redis.port))
    port = free_port()
    stack.environment |= PUBLIC | {"LACONIC_DOMAIN": f"localhost:{port}", "LACONIC_RUNS_PER_ADDRESS": "3"}
    stack.environment["PATH"] += f"{os.pathsep}{postgres.bin}"
    stack.run(*SERVICES["migrate"]["command"])
    stack.sql("DELETE FROM experiments_job")  # the starter study's, which take minutes
    stack.make_study(per_class=1, trials_per_person=3, judgements_wanted=None)
    start_servers_and_proxy(stack, port)
    stack.start(*SERVICES["worker"]["command"])
    for service in ("web", "worker", "postgres", "redis"):
        check = on_loopback(stack.port, SERVICES[service]["healthcheck"]["test"][1:])
        stack.run(*(str({"5432": postgres.port, "6379": redis.port}.get(part, part)) for part in check))

    assert stack.fetch("/join/test/").headers["Location"].startswith("https://")
    stack.connect = lambda: http.client.HTTPSConnection("localhost", port, context=stack.trust, timeout=60)
    stack.url = f"https://localhost:{port}"
    return stack


def test_the_site_works_over_https_and_its_logs_keep_no_secret(public):
    page = public.fetch("/join/test/")
    assert page.status == 200
    assert "max-age=31536000" in page.headers["Strict-Transport-Security"]
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert public.fetch("/static/css/site.css").status == 200

    key = secrets.token_hex(16)
    token = public.join(key, platform_id="PERSON-7")
    assert public.fetch(f"/play/{token}/next", b"").content.startswith(b"\x89PNG")
    assert json.loads(public.act(token, 0, 0).headers["Laconic-State"])["step"] == 1

    # The visitor's own word for their address counts for nothing.
    forms = [
        ({"key": secrets.token_hex(16), "status": "playing"}, {"X-Forwarded-For": f"10.0.0.{n}"}) for n in range(7)
    ]
    statuses = [public.fetch("/join/test/", form, **headers).status for form, headers in forms]
    assert set(statuses) == {302, 429}

    welcome = public.run("laconic", "user", "ada", "--admin").split()[-1].removeprefix(public.url)
    cookies = SimpleCookie()

    def visit(path, form=None, **headers):
        sent = "; ".join(f"{name}={cookie.value}" for name, cookie in cookies.items())
        reply = public.fetch(path, form, Cookie=sent, Origin=public.url, **headers)
        for line in reply.headers.get_all("Set-Cookie", []):
            cookies.load(line)
        return reply

    form_path = visit(welcome).headers["Location"]
    visit(form_path)
    password = secrets.token_urlsafe()
    form = {"new_password1": password, "new_password2": password, "csrfmiddlewaretoken": cookies["csrftoken"].value}
    assert visit(form_path, form).headers["Location"] == "/studies/"
    assert all(cookie["secure"] for cookie in cookies.values())

    photo = io.BytesIO()
    Image.frombytes("RGB", (1024, 1024), secrets.token_bytes(3 * 2**20)).save(photo, "PNG")  # beyond the proxy's buffer
    form = {"csrfmiddlewaretoken": cookies["csrftoken"].value, "label": "lion", "seed": "1"}
    body, content_type = urllib3.encode_multipart_formdata(form | {"files": ("noise.png", photo.getvalue())})
    assert visit("/collections/2/add/", body, **{"Content-Type": content_type}).status == 201
    wait_until(lambda: public.sql("SELECT id FROM experiments_import WHERE plan IS NOT NULL"))
    assert visit("/imports/1/plan/", form | {"accept": ""}).status == 302
    public.wait_for_jobs()
    assert public.sql("SELECT outcome FROM experiments_importline") == [("added",)]

    assert public.fetch(f"/play/{token}/act", b"nonsense").status == 400
    assert public.fetch(f"/run/{key}/nowhere?PROLIFIC_PID=PERSON-7").status == 404
    assert public.fetch(f"{welcome}nowhere").status == 404
    public.kill(public.web)
    assert public.act(token, 0, 1).status == 200  # the game has a server of its own
    assert public.fetch(f"/run/{key}/?PROLIFIC_PID=PERSON-7").status == 502
    assert "Bad Request" in public.log
    assert "connection refused" in public.log
    for secret in (key, token, "PERSON-7", password, welcome.split("/")[-2], PUBLIC["LACONIC_SECRET_KEY"]):
        assert secret not in public.log
