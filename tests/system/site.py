"""A site as real processes on loopback, with a data folder of its own."""

import http.client
import json
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

import psutil
import psycopg2

from tests.services import free_port, is_listening, wait_until

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent
OPEN_SITE = "from laconic.cli.site import open_site; open_site()"


def job_process(worker):
    (found,) = (child for child in psutil.Process(worker.pid).children() if "spawn_main" in str(child.cmdline()))
    return found


@cache
def empty_database():
    """Migrating from nothing takes seconds, so it is done once and copied."""
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder))
        site.run("python", "-c", OPEN_SITE)
        return site.sqlite_file.read_bytes()


class Site:
    def __init__(self, folder):
        self.folder, self.port, self.processes = folder, free_port(), []
        self.url = f"http://127.0.0.1:{self.port}"
        self.log_path = folder / "log"
        own = ("LACONIC_", "AWS_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "GUNICORN_")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(own)} | {
            "DJANGO_SETTINGS_MODULE": "laconic.settings",
            "LACONIC_DATA_DIR": str(folder / "data"),
            "LACONIC_CLASSIFIERS": "gated=tests.system.gated:Gated",
            "GATE": str(folder),
            "WEB_CONCURRENCY": "2",
            "PYTHONPATH": str(ROOT),
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        }

    def _options(self, environment):
        return {"cwd": self.folder, "env": self.environment | environment, "stdin": subprocess.DEVNULL}

    def attempt(self, *command, **environment):
        return subprocess.run(command, capture_output=True, text=True, timeout=300, **self._options(environment))

    def run(self, *command, **environment):
        result = self.attempt(*command, **environment)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def start(self, *command, **environment):
        with self.log_path.open("a") as log:
            options = self._options(environment)
            self.processes.append(subprocess.Popen(command, stdout=log, stderr=log, process_group=0, **options))
        return self.processes[-1]

    def listen(self, port, *command, **environment):
        process = self.start(*command, **environment)
        wait_until(lambda: is_listening(port) or process.poll() is not None)
        assert process.poll() is None, self.log
        return process

    def start_web(self):
        return self.listen(self.port, "gunicorn", "-c", "python:laconic.gunicorn", "--bind", f"127.0.0.1:{self.port}")

    def start_worker(self, **environment):
        return self.start("laconic", "worker", **environment)

    def kill(self, process):
        """kill -9, with its children."""
        self.processes.remove(process)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def stop(self):
        for process in self.processes[::-1]:
            self.kill(process)

    @property
    def log(self):
        return self.log_path.read_text() if self.log_path.exists() else ""

    @property
    def sqlite_file(self):
        return Path(self.environment["LACONIC_DATA_DIR"]) / "laconic.sqlite3"

    def python(self, code):
        """Runs inside the site, with its database up to date."""
        if not (self.environment.get("DATABASE_URL") or self.sqlite_file.parent.exists()):
            self.sqlite_file.parent.mkdir(0o700)
            self.sqlite_file.write_bytes(empty_database())
        return self.run("python", "-c", f"{OPEN_SITE}\n{code}")

    def make_study(self, **fields):
        """An open study, joined at /join/test/, whose observer is the gated classifier."""
        self.python(
            "from tests.factories import make_study, open_study\n"
            f"study = make_study(opened=False, slug='test', link='test', **{fields!r})\n"
            "study.observers.create(name='gated')\n"
            "open_study(study)"
        )

    def sql(self, query):
        url = self.environment.get("DATABASE_URL")
        database = psycopg2.connect(url) if url else sqlite3.connect(self.sqlite_file, timeout=30)
        with closing(database), database:
            cursor = database.cursor()
            cursor.execute(query)
            return cursor.fetchall() if cursor.description else None

    def expire_leases(self):
        """As half a minute without a sign of life would."""
        self.sql("UPDATE experiments_job SET due_at = '2020-01-01' WHERE status = 'running'")

    def wait_for_jobs(self):
        def all_done():
            jobs = self.sql("SELECT kind, status, error FROM experiments_job")
            assert not [job for job in jobs if job[1] == "failed"]
            kinds = {job[0] for job in jobs}
            # The cross-classification is queued a moment after the last search ends.
            return all(job[1] == "done" for job in jobs) and ("search" not in kinds or "cross" in kinds)

        wait_until(all_done)

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def fetch(self, path, body=None, **headers):
        """The reply, with its `content` read. A body makes it a POST, and a dictionary is sent as a form."""
        if isinstance(body, dict):
            body, headers = urlencode(body), {"Content-Type": "application/x-www-form-urlencoded", **headers}
        with closing(self.connect()) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            reply = connection.getresponse()
            reply.content = reply.read()
            return reply

    def health(self):
        return json.loads(self.fetch("/health/").content)

    def join(self, key, link="test", **fields):
        """The new run's token."""
        assert self.fetch(f"/join/{link}/", {"key": key, "status": "playing", **fields}).status == 302
        return self.sql(f"SELECT token FROM experiments_session WHERE key = '{key}'")[0][0]

    def act(self, token, position, step, kind="enhance"):
        viewing = {"looked_ms": 500, "away_ms": 0, "display_size": 512, "pixel_ratio": 1}
        action = {"position": position, "step": step, "kind": kind, "choice": "", **viewing}
        return self.fetch(f"/play/{token}/act", json.dumps(action))
