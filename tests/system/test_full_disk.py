"""A real full disk: a small tmpfs, in a mount namespace that ends with the test."""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from tests.services import wait_until

ON_A_SMALL_DISK = 'mount -t tmpfs -o size=16m none small && cp -r data small && exec "$@"'


def test_a_full_disk_gives_a_clear_error_and_corrupts_nothing(site):
    (site.folder / "small").mkdir()
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c", ON_A_SMALL_DISK, "sh"]
    site.make_study(per_class=2)
    if not shutil.which("unshare") or site.attempt(*private, "true").returncode:
        pytest.skip("needs Linux with user namespaces")
    site.environment["LACONIC_DATA_DIR"] = data = str(site.folder / "small/data")
    server = site.listen(site.port, *private, "laconic", "serve", "--no-worker", "--port", str(site.port))
    inside = ["nsenter", f"--target={server.pid}", "--user", "--mount", "--preserve-credentials"]
    seen_from_here = Path(f"/proc/{server.pid}/root{data}")

    def sql(query):
        code = "import sqlite3, sys; print(*sqlite3.connect(sys.argv[1]).execute(sys.argv[2]).fetchall(), sep='')"
        return site.run(*inside, "python", "-c", code, f"{data}/laconic.sqlite3", query).strip()

    key = secrets.token_hex(16)
    wait_until(lambda: site.fetch("/join/test/", {"key": key, "status": "playing"}).status == 302)
    token = sql("SELECT token FROM experiments_session").strip("(',)")
    site.fetch(f"/play/{token}/next", b"")
    assert site.act(token, 0, 0).status == 200

    with suppress(OSError):
        (seen_from_here / "ballast").write_bytes(bytes(2**24))
    refusal = site.act(token, 0, 1)
    assert refusal.status == 507
    assert b"disk is full" in refusal.content
    page = site.fetch("/join/test/", {"key": secrets.token_hex(16), "status": "playing"}, Accept="text/html")
    assert (page.status, page.headers.get_content_type()) == (507, "text/html")
    command = site.attempt(*inside, "laconic", "user", "ada")
    assert command.stderr.startswith("Error: The disk is full")
    assert "The disk is full" in site.log
    assert "Traceback" not in site.log

    (seen_from_here / "ballast").unlink()
    assert site.act(token, 0, 1).status == 200
    assert sql("SELECT step FROM experiments_action ORDER BY step") == "(0,)(1,)"
    assert sql("PRAGMA integrity_check") == "('ok',)"
    assert not list(seen_from_here.glob("store/**/.*"))
