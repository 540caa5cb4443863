"""Every example in the docs is run. A page's examples go in order, in one folder, against a real site."""

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests import sighted
from tests.classifiers import tiny_transformers
from tests.docs.examples import EXAMPLES, NOTEBOOK, ROOT
from tests.services import missing
from tests.system.proxy import SERVICES
from tests.system.site import Site

INSTALLS = "It installs gigabytes. tests/system/test_run_script.py and test_installed.py try the steps."
NEEDS_DOCKER = "It needs Docker. tests/system/test_deployment.py runs the services as plain processes."
# These are only parsed, here and in test_pages.py.
NOT_RUN = {
    ("README.md", "./run"): INSTALLS,
    ("tutorial.md", "./run"): INSTALLS,
    (
        "deployment.md",
        "python3 -m venv laconic-env && . laconic-env/bin/activate && pip install --upgrade pip",
    ): INSTALLS,
    ("CONTRIBUTING.md", "./run test tests/core"): "It runs these tests.",
    ("deployment.md", "laconic migrate"): "They never end. tests/system/test_deployment.py runs all three.",
    ("deployment.md", "(umask 077; cat > .env) <<END"): NEEDS_DOCKER,
    ("backups.md", "(umask 077; docker compose exec -T web laconic backup - > laconic-$(date +%F).zip)"): NEEDS_DOCKER,
    ("backups.md", "docker compose up -d --wait postgres"): NEEDS_DOCKER,
}
(DARKNESS,) = (example for example in EXAMPLES if example.file == "darkness.py")  # has a test of its own
BENCHMARKS = [example for example in EXAMPLES if example.page == "performance.md"]  # each takes minutes
ELSEWHERE = [*NOTEBOOK, *BENCHMARKS, DARKNESS]
RUN = [example for example in EXAMPLES if example.start not in NOT_RUN and example not in ELSEWHERE]
PROGRAMS = {"sh": ["bash", "-euo", "pipefail", "-c"], "r": ["Rscript", "-e"]}
DEBIAN_PACKAGES = {"Rscript": "r-base-core", "curl": "curl", "msgfmt": "gettext"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Site(tmp_path_factory.mktemp("docs"))
    server.environment["LACONIC_CLASSIFIERS"] = sighted.PLUGINS
    server.python("from tests.docs.reader import Path, prepare; prepare(Path('reader'))")
    server.environment["LACONIC_TOKEN"] = server.run("laconic", "token", "create", "ada", "docs").strip()
    server.listen(server.port, "laconic", "serve", "--port", str(server.port), "--no-worker")
    yield server
    server.stop()
    assert "Traceback" not in server.log, server.log


@pytest.fixture
def folder(server, tmp_path, monkeypatch):
    """The working folder, with the reader's files and the parts of a clone that examples name."""
    shutil.copytree(server.folder / "reader", tmp_path, dirs_exist_ok=True)
    for name in ("docs", "experiments", "manage.py"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / ".venv").symlink_to(sys.prefix)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def with_stand_ins(code, server, folder):
    """The only changes made to an example: the site's address, and a tiny model in place of one of 800 MB."""
    if (siglip := "hf:google/siglip-base-patch16-224") in code:
        code = code.replace(siglip, tiny_transformers.zero_shot(folder / "siglip"))
    code = code.replace("./run ", "laconic ").replace("laconic simulate ", f"laconic simulate --url {server.url} ")
    return code.replace("https://laconic.example.org", server.url)


@pytest.mark.parametrize("page", sorted({example.page for example in RUN}))
def test_a_pages_examples_run(page, server, folder):
    for program, package in DEBIAN_PACKAGES.items():
        if not shutil.which(program):
            missing(program, f"apt install {package}")
    examples, variables = [example for example in RUN if example.page == page], {}
    for number, example in enumerate(examples):
        code = with_stand_ins(example.code, server, folder)
        if example.file:
            later = "".join(each.code for each in examples[number + 1 :])
            assert example.file.removesuffix(".py") in later, f"No example uses {example.file}."
            Path(example.file).write_text(code)
        elif example.language == "python":
            exec(code, variables)
        else:
            assert example.language in PROGRAMS, f"Name this as a file, and use it in an example:\n{code}"
            command = [*PROGRAMS[example.language], code]
            done = subprocess.run(command, env=server.environment, capture_output=True, text=True, timeout=600)
            assert done.returncode == 0, code + done.stdout + done.stderr


def test_the_examples_that_cannot_run_here_are_sound_shell_and_name_real_services():
    listed = [example for example in EXAMPLES if example.start in NOT_RUN]
    assert sorted(example.start for example in listed) == sorted(NOT_RUN)
    for example in listed:
        subprocess.run(["bash", "-n", "-c", example.code], check=True)
        services = re.findall(r"docker compose (?:exec|run|up)(?: -[\w-]+)* (\w+)", example.code)
        assert set(services) <= set(SERVICES)


def test_the_benchmarks_exist_and_have_the_options_that_they_are_given():
    commands = re.findall(r"python -m (benchmarks[\w.]+)([^#\n]*)", "".join(example.code for example in BENCHMARKS))
    assert commands
    for module, arguments in commands:
        path = ROOT / module.replace(".", "/")
        source = (path / "__main__.py" if path.is_dir() else path.with_suffix(".py")).read_text("utf-8")
        for option in re.findall(r" --([\w-]+)", arguments):
            assert re.search(rf'"(--)?{option}"', source), (module, option)


def test_the_contributors_reduction_brightens_a_photo_step_by_step(tmp_path):
    (tmp_path / DARKNESS.file).write_text(DARKNESS.code)
    darkness, white = runpy.run_path(tmp_path / DARKNESS.file)["Darkness"](), Image.new("RGB", (4, 4), "white")
    greys = [darkness.render(white, setting).getpixel((0, 0))[0] for setting in darkness.ladder(white)]
    assert greys == [128, 3, 5, 10, 20, 38, 77, 153, 255]  # after the void
