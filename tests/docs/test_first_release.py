"""Programs that follow the docs of 0.1.0 still work, apart from what the changelog names.

names.json lists that release's options, files and columns, as its own code gave them.
"""

import json
import re
from functools import reduce
from operator import getitem

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from experiments.domain.design.studies import open_study
from laconic import api
from laconic.cli import main
from tests import sighted
from tests.docs.examples import ROOT
from tests.docs.test_pages import options_of
from tests.factories import CLASSES, make_study, make_user, play, run_jobs
from tests.galleries import as_user, rows, unzipped

THEN = json.loads((ROOT / "tests/fixtures/0.1.0/names.json").read_text())
IN_CHANGELOG = set(re.findall(r"`([\w.-]+)`", (ROOT / "CHANGELOG.md").read_text("utf-8")))
# Where the changelog sends those who used a table of the results, and the columns that it replaces.
MOVED = {"comparison": "landmarks-in-ratio", "ratios": "information-in-ratio", "bytes": "information"}
GONE = {"thresholds", "lead", "ratio", "median_ratio_low", "median_ratio_high", "matched_threshold"}
RED = np.full((24, 32, 3), CLASSES["lion"][1], np.uint8)


@pytest.fixture(autouse=True)
def _plugins(monkeypatch):
    monkeypatch.setenv("LACONIC_CLASSIFIERS", sighted.PLUGINS)


def lost(then, now):
    return {name for name in then.split() if name not in now}


def header(content):
    return rows(content + b"one more row, in case there is none\n")[0]


def test_every_command_has_its_options():
    for words, options in THEN["options"].items():
        command = reduce(lambda group, word: group.get_command(None, word), words.split(), main)
        assert not lost(options, options_of(command)), words


@pytest.mark.django_db(transaction=True)
def test_every_file_has_its_columns_or_an_upgrade_step():
    owner = make_user()
    study = make_study(opened=False, per_class=2, reductions=["resolution"], owner=owner)
    for name in ("keen", "dim"):
        study.observers.create(name=name)
    open_study(study)
    for number in range(5):
        play(study, steps=2 + number % 3)
    run_jobs()
    cross_test = make_study(
        kind="cross_test", source=study, origins=["people"], collection=study.collection, owner=owner
    )
    client = as_user(owner)

    def download(path, of=study):
        reply = client.get(f"/studies/{of.slug}/{path}")
        assert reply.status_code == 200, path
        return reply

    download("results/")
    run_jobs()
    files = unzipped(download("export/bundle.zip", cross_test)) | unzipped(download("export/bundle.zip"))
    missing = set()
    for name, then in THEN["bundle"].items():
        missing |= lost(then, json.loads(files[name]) if name.endswith(".json") else header(files[name]))
    assert missing == {"matched_threshold"}
    for path, then in THEN["downloads"].items():
        assert not lost(then, header(download(path).getvalue())), path
    assert not lost(THEN["gallery manifest"], header(unzipped(download("gallery/images.zip"))["manifest.csv"]))

    for name, then in THEN["results"].items():
        if name not in GONE:
            missing |= lost(then, header(download(f"results/{MOVED.get(name, name)}.csv").getvalue()))
    assert missing - {"lead_low", "lead_high"} <= GONE
    assert {*GONE, *MOVED.values()} <= {name.removesuffix(".csv") for name in IN_CHANGELOG}


def test_minimise_prints_its_fields_and_reduce_takes_its_setting(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(RED).save("red.png")
    (tmp_path / "classes.csv").write_text('class,members\nbig cat,"tiger, lion"\nfish,n01443537 n01440764\n')
    arguments = ["red.png", "--label", "big cat", "--model", "keen", "--classes", "classes.csv", "--reduction", "crop"]
    line = json.loads(CliRunner().invoke(main, ["minimise", *arguments, "--out", "out", "--json"]).stdout)
    for field in THEN["minimise"].split():
        reduce(getitem, field.split("."), line)
    setting = ",".join(map(str, line["minimal"]["setting"]))
    assert CliRunner().invoke(main, ["reduce", "red.png", "--out", "again.png", "--setting", setting]).exit_code == 0
    assert (tmp_path / "again.png").stat().st_size == line["minimal"]["bytes"]


class OldPlugin:
    """All that 0.1.0 asked or offered."""

    source, weights_hash, threads = "Nearest colour", "v1", 2

    def probabilities(self, images):
        means = np.array([np.asarray(image).mean(axis=(0, 1)) for image in images]) ** 4 + 1
        return means / means.sum(axis=1, keepdims=True)


def test_the_python_calls_take_the_same_arguments_and_give_the_same_fields():
    assert not lost(THEN["api"], api.__all__)
    colours = api.load_classifier(classifier=OldPlugin(), classes=["red", "green", "blue"])
    result = api.minimise(image=RED, label="red", classifier=colours, reduction="resolution")
    assert (result.label, result.reduction, result.weights_hash) == ("red", "resolution", "v1")
    assert result.model and result.evaluations and result.picture().width and result.as_dict()["minimal"]
    assert result.original.size == (32, 24) and result.path[0] == api.Setting(0, 0, 32, 24, 32, 256)
    for found in (result.minimal, result.confident):
        assert found.setting._fields == ("left", "top", "right", "bottom", "scale", "levels")
        assert api.reduce(image=RED, setting=found.setting).tobytes() == found.image.tobytes()
        assert found.ratio == pytest.approx(found.bytes / result.original_bytes) and found.score > 0.5
        assert found.blank_like is True
    many = api.minimise_many(photos=[(Image.fromarray(RED), "red")], classifier=colours)
    assert [each.reduction for each in many] == ["crop", "colour", "resolution", "combined"]
    with pytest.raises(api.LaconicError):
        api.minimise(RED, "purple", colours)
