import platform
import runpy
import shutil
import subprocess
import sys
import venv

import pytest

from tests.system.site import ROOT


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a copy of the script with a pip that installs nothing and cannot reach PyTorch's index."""
    for name in ("run", "pyproject.toml", "requirements.txt"):
        shutil.copy(ROOT / name, tmp_path)
    installs = []

    def pip(command, **_):
        installs.append(" ".join(command[5:]))
        return subprocess.CompletedProcess(command, "--index-url" in command)

    monkeypatch.setattr(subprocess, "run", pip)
    monkeypatch.setattr(subprocess, "check_output", lambda *_, **__: "")
    monkeypatch.setattr(venv, "create", lambda folder, **_: folder.mkdir())
    monkeypatch.setattr(shutil, "which", lambda _: None)
    monkeypatch.setattr("os.execv", lambda *_: None)
    return lambda: runpy.run_path(str(tmp_path / "run")) and installs


def test_pip_is_upgraded_before_the_small_torch_whose_failure_is_said(run, monkeypatch, capsys):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(sys, "argv", ["run"])
    upgrade, torch, laconic = run()
    assert upgrade.endswith("--upgrade pip") and "whl/cpu" in torch and laconic.endswith("--editable .")
    assert "3 GB larger" in capsys.readouterr().err


def test_an_intel_mac_is_told_why_before_anything_is_installed(run, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    with pytest.raises(SystemExit, match="Intel Macs"):
        run()
    assert not (tmp_path / ".venv").exists()
