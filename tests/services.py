"""Throwaway Postgres and Redis servers, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest


def missing(what, remedy):
    """Skips the test, except in CI, where every service must be there."""
    (pytest.fail if os.environ.get("LACONIC_TEST_STRICT") else pytest.skip)(f"needs {what}: {remedy}")


def chromium():
    found = [path for name in ("chromium", "chromium-browser", "google-chrome") if (path := shutil.which(name))]
    return found[0] if found else missing("Chromium", "apt install chromium")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} seconds"
        time.sleep(0.05)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Postgres:
    """start() works again after stop(), or after the process was killed."""

    def __init__(self):
        found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
        if not any(found):
            missing("Postgres", "apt install postgresql")
        self.bin = Path(next(filter(None, found))).resolve().parent
        self.folder = Path(tempfile.mkdtemp(prefix="laconic-postgres-"))
        self.port = free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        self.options = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # Postgres refuses to run as root
            shutil.chown(self.folder, "postgres")
            self.options["user"] = "postgres"
        arguments = ["-A", "trust", "-U", "postgres", "-E", "UTF8", "--locale=C", "--no-sync", "-D", "data"]
        subprocess.run([self.bin / "initdb", *arguments], check=True, **self.options)

    def start(self, *options):
        address = ["-h", "127.0.0.1", "-p", str(self.port)]
        self.process = subprocess.Popen(
            [self.bin / "postgres", "-D", "data", "-k", self.folder, *address, *options], **self.options
        )
        wait_until(lambda: subprocess.run([self.bin / "pg_isready", "-q", *address]).returncode == 0)
        return self

    def stop(self):
        subprocess.run([self.bin / "pg_ctl", "-D", "data", "-m", "immediate", "stop"], **self.options)
        self.process.wait()

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)


class Redis:
    def __init__(self):
        if not shutil.which("redis-server"):
            missing("Redis", "apt install redis-server")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        arguments = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self.port))
        return self

    def stop(self):
        self.process.kill()
        self.process.wait()
