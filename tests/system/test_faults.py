"""kill -9, for each process in turn, while bots play and a worker searches."""

import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psutil
from redis import Redis

from laconic.bots import Habits, send_bots
from tests.services import wait_until
from tests.system.gated import close_gate, has_searched, open_gate

STUDY = {"per_class": 2, "trials_per_person": 6, "judgements_wanted": None, "is_simulated": True}
ACTIONS = """
    SELECT s.key, t.position, a.step, a.kind, a.choice
    FROM experiments_action a JOIN experiments_trial t ON t.id = a.trial_id
    JOIN experiments_session s ON s.id = t.session_id
"""


@contextmanager
def bots_playing(site):
    """Waves of bots until the block ends. Then all that they were told is stored must be so, exactly once."""
    enough, runs = threading.Event(), []

    def send_waves():
        while not enough.is_set():
            runs.extend(send_bots(f"{site.url}/join/test/", 8, Habits(pause=0.1, patience=60, seed=len(runs))))

    with ThreadPoolExecutor(1) as pool:
        waves = pool.submit(send_waves)
        try:
            yield
        finally:
            enough.set()
        waves.result()
    assert {run.ending for run in runs} == {"finished"}
    assert sum(run.retries for run in runs) > 0
    assert Counter(site.sql(ACTIONS)) == Counter((run.key, *action[:4]) for run in runs for action in run.actions)
    assert site.sql("SELECT status, count(*) FROM experiments_session GROUP BY status") == [("completed", len(runs))]
    trials = len(runs) * STUDY["trials_per_person"]
    assert site.sql("SELECT count(*) FROM experiments_trial WHERE outcome != ''") == [(trials,)]
    assert site.sql("SELECT sum(taken) FROM experiments_cell") == [(trials,)]


def let_them_play(site):
    before = len(site.sql(ACTIONS))
    wait_until(lambda: len(site.sql(ACTIONS)) > before + 25)


def assert_every_job_completed_once(site):
    site.wait_for_jobs()
    assert site.sql("SELECT count(*), count(DISTINCT cell_id) FROM experiments_machineresult") == [(24, 24)]


def test_nothing_is_lost_when_each_part_of_the_stack_is_killed_in_turn(stack, postgres, redis):
    stack.make_study(**STUDY)
    close_gate(stack)
    web, worker = stack.start_web(), stack.start_worker()
    with bots_playing(stack):
        let_them_play(stack)
        stack.kill(web)
        stack.start_web()
        let_them_play(stack)

        wait_until(lambda: has_searched(stack, worker))
        stack.kill(worker)
        stack.expire_leases()
        worker = stack.start_worker()
        wait_until(lambda: has_searched(stack, worker))
        let_them_play(stack)

        for process in [psutil.Process(postgres.process.pid), *psutil.Process(postgres.process.pid).children()]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        postgres.process.wait()
        open_gate(stack)  # so that the search ends with nowhere to put its results
        wait_until(lambda: re.search(r"search job \d+ failed. The database is not answering", stack.log))
        close_gate(stack)
        assert stack.health()["status"] == "down"
        postgres.start()
        stack.expire_leases()
        let_them_play(stack)

        redis.stop()
        sessions = stack.sql("SELECT count(*) FROM experiments_session")
        wait_until(lambda: stack.sql("SELECT count(*) FROM experiments_session") > sessions)  # people still get in
        let_them_play(stack)
        assert stack.health()["redis"] == "not answering"
        stack.python("from experiments.domain.base import jobs; jobs.enqueue([jobs.Job(kind='ladders')])")
        redis.start()

        with Redis.from_url(redis.url) as client:
            wait_until(lambda: client.llen("celery"))
            client.flushall()
        open_gate(stack)
        let_them_play(stack)

    assert_every_job_completed_once(stack)
    assert stack.sql("SELECT max(attempt) FROM experiments_job WHERE kind = 'search'") >= [(2,)]
    assert set(Counter(re.findall(r"Done: (.*)", stack.log)).values()) == {1}
    assert "Internal Server Error" not in stack.log
    assert not re.search(r"\b[0-9a-f]{32}\b|bot-", stack.log)


def test_nothing_is_lost_when_the_site_on_a_laptop_is_killed(site):
    site.make_study(**STUDY)
    close_gate(site)
    serve = ("laconic", "serve", "--port", str(site.port))
    server = site.listen(site.port, *serve)
    with bots_playing(site):
        wait_until(lambda: list(site.folder.glob("searcher-*")))
        let_them_play(site)
        for process in psutil.Process(server.pid).children(recursive=True):  # the worker, and its job process
            process.kill()
        site.kill(server)
        site.expire_leases()
        open_gate(site)
        site.listen(site.port, *serve)
        let_them_play(site)
    assert_every_job_completed_once(site)
    assert site.sql("PRAGMA integrity_check") == [("ok",)]
