"""Results and exports say what they lack, know when they are behind, and leave stored blanks out."""

import io
import zipfile

import pandas as pd
import pytest
from click.testing import CliRunner

from experiments.domain.design.cross_tests import images_of, origins_of
from experiments.domain.play import sessions
from experiments.domain.results import reports
from experiments.domain.results.export.bundle import bundle_chunks
from experiments.models import MachineResult, Report
from experiments.worker.runner import work_once
from experiments.worker.study_data import study_data
from laconic.analysis.report import report
from laconic.cli import main
from tests.factories import make_study, make_user, play, run_jobs

pytestmark = pytest.mark.django_db
SMALL = {"per_class": 2, "reductions": ["colour"], "trials_per_person": 6, "ladder_steps": 4}


@pytest.fixture
def study(client, monkeypatch):
    monkeypatch.setattr(reports, "draw", lambda *arguments: b"drawn")
    study = make_study(baselines=["mean-image"], owner=make_user(), **SMALL)
    client.force_login(study.owner)
    return study


def bundle(study):
    return zipfile.ZipFile(io.BytesIO(b"".join(bundle_chunks(study))))


def test_an_export_says_what_it_lacks_and_asks_for_the_verdicts(client, study):
    address = f"/studies/{study.slug}/export/"
    assert "mean-image has finished 0 of 6 searches" in bundle(study).read("README.txt").decode()
    run_jobs()
    play(study, steps=3)
    assert "yet to give its verdict on 6 of the minimal images" in client.get(address).text
    assert b"UNFINISHED" in bundle(study).read("README.txt")
    run_jobs()
    assert "have not finished" not in client.get(address).text and b"UNFINISHED" not in bundle(study).read("README.txt")
    assert pd.read_csv(bundle(study).open("verdicts.csv"))["file"].str.contains("/people/").sum() == 6


def test_the_verdicts_that_results_ask_for_do_not_put_them_out_of_date(client, study):
    run_jobs()
    play(study, steps=3)
    client.get(address := f"/studies/{study.slug}/results/")
    while work_once():
        assert "Out of date" not in client.get(address).text
    play(study, steps=1)
    client.get(address)
    run_jobs()  # with nobody looking
    assert reports.state_of(study)[1:] == (True, None, False)
    assert reports.tables(Report.objects.get(), ["matrix"])["matrix"][0]["judgements"] == 6


def test_a_cross_tests_results_fall_behind_when_its_source_excludes_somebody(study):
    session = play(study)
    run_jobs()
    test = make_study(kind="cross_test", source=study, origins=["people"], collection=study.collection, **SMALL)
    reports.state_of(test)
    run_jobs()
    assert reports.state_of(test).is_current
    sessions.exclude(session, "other")
    assert not reports.state_of(test).is_current


def test_a_stored_blank_counts_in_no_figure_and_stays_in_the_export(client, study):
    run_jobs()
    blank = MachineResult.objects.exclude(minimal_setting="").first()
    blank.minimal_setting, blank.minimal_bytes, blank.search_version = "0,0,48,36,48,1", 3, "1"
    blank.path.append([0, 0, 48, 36, 48, 1])
    blank.save()
    tables = report(study_data(study))
    minimal = tables["information"].query("method == 'minimal'").iloc[0]
    assert minimal["attempts"] == 5 and minimal["p5_bytes"] > 60
    assert tables["matrix"].query("method == 'minimal'")["images"].tolist() == [5]
    assert "Ended on a blank" in client.get(f"/studies/{study.slug}/gallery/").text
    test = make_study(False, kind="cross_test", source=study, origins=list(origins_of(study)), reductions=["colour"])
    assert blank.minimal_setting not in [image.setting for image in images_of(test, [blank.cell.photo_id]).popitem()[1]]
    assert pd.read_csv(bundle(study).open("minimal_images.csv")).query("blank")["bytes"].tolist() == [3]


def test_the_command_needs_no_worker_and_overwrites_nothing(study, tmp_path, monkeypatch):
    monkeypatch.setattr("laconic.cli.results.open_site", lambda: None)
    monkeypatch.setattr("joblib.cpu_count", lambda: 1)  # so that this process draws, with the stand-in below
    monkeypatch.setattr("laconic.analysis.figures.draw", lambda name, formats, **_: dict.fromkeys(formats, b"drawn"))
    for _ in range(5):
        play(study, steps=2)
    result = CliRunner().invoke(main, command := ["results", study.slug, "-o", str(tmp_path / "out")])
    assert result.stdout.startswith("Colour: At people’s 100% accuracy"), result.output
    assert "Unfinished: mean-image has finished 0 of 6 searches" in result.stderr
    facts, written = Report.objects.get().facts, {path.name for path in (tmp_path / "out").iterdir()}
    figures = {f"{name}.{format}" for name in facts["figures"] for format in ("svg", "pdf")}
    assert written >= {"methods.txt", "answer.txt", "matrix.csv", "cautions.pdf", "factors-colour.svg", *figures}
    (row,) = pd.read_csv(tmp_path / "out" / "comparison.csv").itertuples()
    assert (row.reduction, row.observer) == ("colour", "mean-image") and row.factor_low < row.factor < row.factor_high
    assert "--overwrite" in CliRunner().invoke(main, command).stderr
    assert CliRunner().invoke(main, [*command, "--overwrite"]).exit_code == 0
    assert "is a draft" in CliRunner().invoke(main, ["results", make_study(opened=False).slug]).stderr
