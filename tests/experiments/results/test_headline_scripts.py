"""A bundle's two scripts, run as a reader would run them, against the site's own results."""

import io
import random
import shutil
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

from experiments.domain.design.studies import open_study
from experiments.domain.play.assignment import next_trial
from experiments.domain.results import reports
from experiments.domain.results.export.bundle import bundle_chunks
from experiments.models import Report, Trial
from experiments.worker.foreground import SCORING, work_through
from laconic.analysis.terms import HUMANS
from tests import sighted
from tests.experiments.results import test_fixed_levels_results as fixed_levels
from tests.experiments.results.test_comparison import study_with
from tests.factories import join, make_study, play, run_jobs
from tests.services import missing

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _quick_results(monkeypatch):
    monkeypatch.setenv("LACONIC_CLASSIFIERS", sighted.PLUGINS)
    monkeypatch.setattr(reports, "draw", lambda *_: b"")


def run_scripts(study, tmp_path):
    if not shutil.which("Rscript"):
        missing("R", "apt install r-base-core")
    zipfile.ZipFile(io.BytesIO(b"".join(bundle_chunks(study, with_images=False)))).extractall(
        folder := tmp_path / "a b"
    )
    for command in ([sys.executable, "-I", folder / "headline.py"], ["Rscript", folder / "headline.R"]):
        yield subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)


def printed(study, tmp_path):
    for done in run_scripts(study, tmp_path):
        assert (done.returncode, done.stderr) == (0, ""), done.stderr
        yield pd.read_csv(io.StringIO(done.stdout))


def result(study, name):
    reports.state_of(study)
    work_through(study, ["results"])
    return pd.read_csv(io.BytesIO(reports.table_csv(study, Report.objects.get(study=study), name)))


def assert_agree(own, sites, keys=("reduction", "observer"), rtol=1e-9):
    own, sites = (table.sort_values(list(keys), ignore_index=True) for table in (own, sites[own.columns]))
    pd.testing.assert_frame_equal(own, sites, check_dtype=False, rtol=rtol, atol=0)


@pytest.mark.parametrize(("kind", "reductions"), [("ladder", ["colour", "noise"]), ("steered", ["combined"])])
def test_the_factor_at_equal_accuracy(tmp_path, kind, reductions):
    study, luck = (
        study_with("keen", "dim", "terse", kind=kind, reductions=reductions, judgements_wanted=None, practice_trials=1),
        random.Random(2),
    )
    work_through(study, SCORING)
    for person in range(9):  # the first guesses at the void, and the last is excluded
        last = play(
            study, lambda _: luck.choices(["right", "wrong", "gave_up"], [12, 1, 1])[0], steps=person and 2 + person % 4
        )
    study.sessions.filter(pk=last.pk).update(is_excluded=True)
    Trial.objects.filter(position=3, step=2).update(outcome=Trial.Outcome.ABANDONED)
    next_trial(join(study).token)
    sites = result(study, "comparison")
    assert sites["factor"].notna().sum() >= 3 and not sites["is_bound"].all()
    for own in printed(study, tmp_path):
        assert {"factor", "is_bound"} <= set(own)
        assert_agree(own, sites)


@pytest.mark.parametrize(("people", "reductions"), [(8, ["resolution", "noise"]), (2, ["resolution"])])
def test_the_thresholds_and_their_factor(tmp_path, people, reductions):
    study = fixed_levels.played(people, reductions, per_class=8 if people > 2 else 4)
    sites = result(study, "thresholds")
    assert sites["factor"].notna().any() == (people >= 5) and sites["bound"].isna().any()
    for own in printed(study, tmp_path):
        assert_agree(own, sites, rtol=0.005)  # each has its own optimiser


def test_a_cross_tests_accuracies(tmp_path):
    source, luck = study_with("keen", per_class=2, trials_per_person=6), random.Random(1)
    play(source)
    run_jobs()
    design = {"kind": "cross_test", "origins": ["original", "people", "keen"], "reductions": ["resolution"]}
    test = make_study(False, source=source, collection=source.collection, trials_per_person=6, **design)
    test.observers.create(name="dim")
    open_study(test)
    run_jobs()
    for _ in range(5):
        play(test, lambda _: luck.choice(["right", "wrong"]))
    whole = result(test, "originals").assign(reduction="none", origin="original")
    sites = pd.concat([whole, result(test, "matrix").eval("origin = maker").replace({"origin": {HUMANS: "people"}})])
    for own in printed(test, tmp_path):
        assert len(own) == 6
        assert_agree(own, sites, ["origin", "observer"])


def test_a_study_without_data_is_said_to_be_so(tmp_path):
    for done in run_scripts(make_study(), tmp_path):
        assert done.returncode == 1 and "nothing to compare yet" in done.stderr, done.stderr
