import os
import subprocess
import sys

import pytest

from laconic.cli.output import private_output

WRITER = """
import sys
from pathlib import Path
from laconic.cli.output import private_output
with private_output(Path(sys.argv[1])) as file:
    file.write(bytes(100_000))
    print(flush=True)
    input()
"""


def test_a_killed_writer_leaves_nothing_hidden(tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path / "site.zip"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline()
        writer.kill()
    try:
        os.close(os.open(tmp_path, os.O_TMPFILE | os.O_WRONLY))
    except (AttributeError, OSError):  # this system has no nameless files
        assert len(list(tmp_path.glob("site.zip.*.partial"))) == len(list(tmp_path.iterdir())) == 1
    else:
        assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("has_nameless_files", [True, False])
def test_the_file_appears_whole_and_private_or_not_at_all(tmp_path, monkeypatch, has_nameless_files):
    if not has_nameless_files:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    path = tmp_path / "site.zip"
    with pytest.raises(KeyboardInterrupt), private_output(path):
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())
    with private_output(path) as file:
        file.write(b"whole")
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"whole" and not path.stat().st_mode & 0o077
