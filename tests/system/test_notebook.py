"""The examples of docs/python.md, and more, against `laconic serve`."""

import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from laconic.api import LaconicError, connect
from laconic.bundle.verify import verify
from tests import sighted
from tests.docs.examples import NOTEBOOK
from tests.factories import CLASSES
from tests.system.site import Site

FILL_THE_STUDY = """
from experiments.domain.play.capacity import is_full
from tests.factories import Study, play
while not is_full(study := Study.objects.get(slug="pilot")):
    play(study, steps=9 + study.sessions.count() % 3)
"""


def write_photos(folder, names, each=4, seed=0):
    luck = np.random.default_rng(seed)
    for name, (_, colour) in zip(names, CLASSES.values(), strict=False):
        (folder / name).mkdir(parents=True)
        for number in range(each):
            pixels = luck.normal(colour, 30, (36, 48, 3)).clip(0, 255).astype(np.uint8)
            Image.fromarray(pixels).save(folder / name / f"{name}-{number}.png")
    return folder


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Site(tmp_path_factory.mktemp("notebook"))
    server.environment["LACONIC_CLASSIFIERS"] = sighted.PLUGINS
    # Without the starter study, whose networks would keep the worker busy.
    server.python("from tests.factories import *\nmake_class_set()\nUser.objects.create_user('ada')")
    server.token = server.run("laconic", "token", "create", "ada", "laptop").strip()
    server.listen(server.port, "laconic", "serve", "--port", str(server.port))
    yield server
    server.stop()
    assert server.token[8:] not in server.log and "Traceback" not in server.log, server.log


@pytest.fixture
def ada(server):
    with connect(server.url, server.token) as site:
        yield site


def test_the_manuals_examples(server, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LACONIC_TOKEN", server.token)
    write_photos(tmp_path / "photos", CLASSES)
    seen = {}
    for example in (each.code for each in NOTEBOOK):
        if "study.watch" in example:
            server.python(FILL_THE_STUDY)
        exec(example.replace("https://laconic.example.org", server.url).replace("resnet18.a1_in1k", "keen"), seen)
    with seen["site"] as site:
        study, trials, results = seen["study"], seen["trials"], seen["results"]
        assert seen["upload"].outcomes == {"added": 12} and "lion: 4" in repr(seen["upload"])
        assert re.search(r"open: \d+ finished, 0 playing, (\d+) of \1 judgements, 0 machine", capsys.readouterr().err)
        assert site.studies().set_index("slug")["status"].to_dict() == {"pilot": "closed", "pilot-again": "draft"}
        assert study.link.startswith(f"{server.url}/join/")
        assert trials["counted"].sum() == results["comparison"]["trials"].item() == study.status()["judgements"] > 0
        assert results["comparison"]["factor"].item() > 0 and "Resolution: " in repr(results)
        assert results["cautions"]["caution"].min() == -np.inf
        for name in results:
            assert len(results[name]) and results[name]["simulated"].dtype == "boolean"
        for name, columns in study.codebook().groupby("table"):
            table = study.table(name)
            assert list(table) == list(columns["name"]) and object not in list(table.dtypes), name
        assert (tmp_path / "recognition.pdf").read_bytes().startswith(b"%PDF")
        assert not verify(tmp_path / "pilot.zip", classify=False).differences
        for refused, reason in [
            (lambda: study.save_bundle("pilot.zip"), "is there already"),
            (lambda: study.table("trails"), "It has: sessions, trials"),
            (lambda: site.study("nothing"), "no such thing"),
            (lambda: site.create_study(study.design(), reductons=[]), "Did you mean reductions"),
            (seen["again"].results, "is a draft"),
            (study.delete, "is kept"),
        ]:
            with pytest.raises(LaconicError, match=reason):
                refused()
        seen["again"].delete()


def test_an_ambiguous_layout_stops_with_the_option_that_settles_it_and_is_sent_once(server, ada, tmp_path):
    for seed, outer in enumerate(("lion", "tiger"), 1):  # and within each, a folder for each class
        write_photos(tmp_path / "nested" / outer, CLASSES, 1, seed)
    with pytest.raises(LaconicError, match=r"(?s)Add one of:.*folder_level='1'.*folder_level='2'.*Nothing was"):
        ada.upload(tmp_path / "nested")
    assert "lion: 3\n" in repr(ada.upload(tmp_path / "nested", folder_level=1, dry_run=True))
    assert ada.collections().set_index("name").loc["nested", "photos"] == 0
    files = ada.upload(tmp_path / "nested", folder_level="2").files
    assert files["class"].value_counts().to_dict() == dict.fromkeys(CLASSES, 2)
    assert server.sql("SELECT count(*) FROM experiments_import WHERE source = 'nested'") == [(1,)]


def test_labels_that_spreadsheets_misread_come_back_as_typed(ada, tmp_path):
    names = ["007", "=1+1", "é'; -x"]
    no_picture = np.random.default_rng(1).bytes(2**21)  # more than a request without a login may hold
    (write_photos(tmp_path / "odd", names, 3, seed=3) / "007" / "broken.png").write_bytes(no_picture)
    # Without entries for folders, whose names Python 3.15 does not write in UTF-8.
    with zipfile.ZipFile(archive := tmp_path / "odd.zip", "w") as packed:
        for file in (tmp_path / "odd").glob("*/*"):
            packed.write(file, file.relative_to(tmp_path / "odd"))
    with pytest.raises(LaconicError, match="new_classes=True"):
        ada.upload(archive, "Odd", imagenet_indices=False)
    with pytest.warns(UserWarning, match="left out: 1, such as .*broken.png"):
        upload = ada.upload(archive, "Odd", new_classes=True)
    assert set(upload.files["class"].dropna()) == set(names)
    (design := tmp_path / "odd.toml").write_text('name = "Odd"\ncollection = "odd"\nclassifiers = []')
    study = ada.create_study(design, reductions=np.array(["colour"]))
    study.open()
    study.watch(people=False, timeout=120)
    assert set(study.table("photos")["label"]) == set(names)
    assert study.table("trials").dtypes["started_at"] == pd.DatetimeTZDtype("us", "UTC")
    with pytest.raises(LaconicError, match="still waiting for the study odd"):
        study.watch(timeout=0.2)
