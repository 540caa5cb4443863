"""`laconic serve`, as a newcomer meets it."""

import csv
import io
import json
import re
import signal

import psutil

from tests.browser.player import Player
from tests.services import is_listening, wait_until
from tests.system.site import job_process


def serve(site, *options, **environment):
    greetings = site.log.count("Data:")
    server = site.listen(site.port, "laconic", "serve", "--port", str(site.port), *options, **environment)
    wait_until(lambda: site.log.count("Data:") > greetings)
    return server


def test_a_person_plays_the_starter_study_and_the_researcher_finds_it(site, page):
    serve(site, "--no-worker")
    site.start_worker()  # the site's own would give way to the other tests
    page.goto(site.url)
    player, expected = Player(page).start(), []
    for steps, outcome in enumerate(["right", "wrong", "gave_up"], 1):
        player.wait()
        player.enhance(steps)
        newest = "SELECT label FROM experiments_cell c JOIN experiments_trial t ON cell_id = c.id ORDER BY t.id DESC"
        label = site.sql(newest)[0][0]
        answer = {"right": label, "wrong": "wolf" if label != "wolf" else "fox", "gave_up": ""}[outcome]
        player.answer(answer or "?")
        player.carry_on()
        expected.append((label, outcome, answer, str(steps)))

    def has_searched():
        # Every ladder is scored before the first search, so all but two photos are dropped.
        site.sql("DELETE FROM experiments_job WHERE status = 'queued' AND photo_id > 2")
        return site.sql("SELECT 1 FROM experiments_machineresult WHERE minimal_bytes > 0")

    wait_until(has_searched, 240)

    export = site.url + "/studies/starter/export/trials.csv"
    assert page.request.get(export, max_redirects=0).status == 302
    page.goto(re.search(r"Log in: +(\S+)", site.log)[1])
    for field in page.locator("[type=password]").all():
        field.fill("a long pass phrase")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Starter study").wait_for()
    rows = list(csv.DictReader(io.StringIO(page.request.get(export).body().decode("utf-8-sig"))))
    assert [(row["label"], row["outcome"], row["answer"], row["step"]) for row in rows[:3]] == expected
    assert all(0 < float(row["ratio"]) < 1 for row in rows[:3])


def test_bots_a_busy_port_ctrl_c_and_a_second_start(site):
    site.make_study(judgements_wanted=None)
    server = serve(site)
    summary = json.loads(site.run("laconic", "simulate", "test", "--participants=5", "--url", site.url, "--json"))
    stored = """SELECT is_simulated, COUNT(*) FROM experiments_action JOIN experiments_trial t ON trial_id = t.id
                JOIN experiments_cell c ON cell_id = c.id JOIN experiments_study s ON study_id = s.id GROUP BY 1"""
    assert (summary["finished"], site.sql(stored)) == (5, [(True, summary["actions"])])
    assert site.sql("SELECT status FROM experiments_study WHERE is_simulated") == [("closed",)]
    assert "not the link of a simulated study" in site.attempt("laconic", "simulate", site.url + "/join/test/").stderr

    second = site.attempt("laconic", "serve", "--port", str(site.port))
    assert (second.returncode, second.stderr.count("\n")) == (1, 1)
    assert "Choose another with --port" in second.stderr

    worker = job_process(server)
    wait_until(lambda: site.sql("SELECT 1 FROM experiments_job WHERE status = 'done'"), 120)
    assert worker.nice() > psutil.Process().nice()
    server.send_signal(signal.SIGINT)
    server.wait(30)
    assert not worker.is_running()
    assert not is_listening(site.port)
    assert "Traceback" not in site.log

    serve(site, "--no-worker")
    assert site.sql(stored) == [(True, summary["actions"])]


def test_with_a_domain_it_believes_the_proxy_that_a_request_came_by_https(site):
    site.make_study()
    serve(site, "--no-worker", LACONIC_DOMAIN="localhost")
    assert "Play:     https://localhost/" in site.log
    assert site.fetch("/join/test/").status == 301
    assert site.fetch("/join/test/", **{"X-Forwarded-Proto": "https"}).status == 200


def test_without_weights_people_can_play_and_the_job_says_why(site):
    serve(site, "--no-worker")
    site.start_worker(
        HF_HUB_OFFLINE="1", HF_HOME=str(site.folder / "no-weights"), HF_HUB_CACHE=str(site.folder / "none")
    )
    token = site.join("a" * 32, "demo")
    assert site.fetch(f"/play/{token}/next", b"").status == site.act(token, 0, 0).status == 200
    errors = wait_until(lambda: site.sql("SELECT error FROM experiments_job WHERE status = 'failed'"), 240)
    assert "weights" in errors[0][0]


def test_neither_the_web_process_nor_the_help_imports_torch(site):
    site.make_study()
    site.python("""
import sys
from django.test import Client
from laconic.wsgi import application
from tests.factories import Study, make_user
client = Client(SERVER_NAME="localhost")
client.force_login(make_user(admin=True))
tabs = ["", "settings/", "participants/", "results/", "gallery/", "export/", "challenge/"]
for path in ["/join/test/", "/studies/new/", "/classes/", "/admin/", *(f"/studies/test/{tab}" for tab in tabs)]:
    assert client.get(path).status_code == 200, path
assert not {"torch", "ninja", "pydantic"} & set(sys.modules)
""")
    imported = site.attempt("python", "-X", "importtime", "-m", "laconic", "--help").stderr
    assert "click" in imported
    assert not re.search("torch|django|numpy", imported)
