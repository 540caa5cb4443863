"""The wheel, unpacked far from the checkout."""

import json
import os
import re
import secrets
import subprocess
import sys
import sysconfig
import venv
import zipfile

from tests.system.site import ROOT

SHIPPED = {"laconic": "", "experiments": "", "classifiers": "", "templates": "laconic/", "static": "laconic/"}


def files_under(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in found}


def test_the_wheel_holds_everything_and_serves_the_starter_study(site):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", site.folder], cwd=ROOT, check=True)
    (wheel,) = site.folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {
        prefix + path.relative_to(ROOT).as_posix()
        for folder, prefix in SHIPPED.items()
        for path in files_under(ROOT / folder)
    }

    # A new environment, which borrows our libraries but not the link to the checkout that lies among them.
    home = site.folder / "environment"
    venv.create(home, symlinks=True)
    site.run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        home / "bin/python",
        "install",
        "--no-index",
        "--no-deps",
        "--no-compile",
        wheel,
        PYTHONPATH="",
    )
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    installed = files_under(home)
    for name in ("PYTHONPATH", "LACONIC_DATA_DIR", "DJANGO_SETTINGS_MODULE", "LACONIC_CLASSIFIERS"):
        del site.environment[name]
    site.environment |= {"HOME": str(site.folder), "PATH": f"{home / 'bin'}{os.pathsep}{os.defpath}"}
    assert str(packages) in site.run("python", "-c", "import experiments; print(experiments.__file__)")

    site.listen(site.port, "laconic", "serve", "--no-worker", "--port", str(site.port))
    key = secrets.token_hex(16)
    assert site.fetch("/join/demo/", {"key": key, "status": "playing"}).status == 302
    game = site.fetch(f"/run/{key}/").content.decode()
    assets = [*re.findall(r'"(/static/[^"]+)"', game), "/static/admin/css/base.css"]
    assert len(assets) > 3
    assert {site.fetch(path).status for path in assets} == {200}
    frame = site.fetch(re.search(r'data-next="([^"]+)"', game)[1], b"")
    assert frame.content.startswith(b"\x89PNG")
    assert json.loads(frame.headers["Laconic-State"])["step"] == 0

    assert (site.folder / ".laconic/laconic.sqlite3").exists()
    assert files_under(home) == installed
