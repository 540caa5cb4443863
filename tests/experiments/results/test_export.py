import csv
import io
import json
import shutil
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor

import frictionless
import pandas as pd
import pytest
from click.testing import CliRunner
from django.core.files.storage import default_storage
from django.db import connections

from experiments.domain.base import store
from experiments.domain.design.studies import open_study
from experiments.domain.play import enrolment, sessions
from experiments.domain.results.export import people
from experiments.domain.results.export.bundle import bundle_chunks
from experiments.domain.results.export.tables import ROWS, row_counts, tables_of, write_table
from experiments.domain.results.minimal_images import minimal_images
from experiments.models import Action, MachineResult, Session, Trial
from laconic.analysis.trial_files import read_trials
from laconic.bundle.codebook import TABLES
from laconic.bundle.reading import read_rows, setting_of
from laconic.cli import main
from tests.factories import make_study, make_user, play, run_jobs
from tests.fixtures.scripted import in_turn, play_and_leave
from tests.services import missing

pytestmark = pytest.mark.django_db
SMALL = {"per_class": 2, "reductions": ["resolution"]}
AWKWARD = [
    *("=1+1", "-3", "@x", "'quoted", "a;=1+1;", 'commas, "quotes"', "two\nlines\n- three", "back\\slash", "ñ 猫 🦁"),
    *("007", "3-4", "1e5", "None", "NA", "true", "25", " padded ", "#N/A", "100%s"),
]


def exported(study, name):
    write_table(study, TABLES[name], file := io.BytesIO())
    return file.getvalue()


def frame(study, name):
    return pd.read_csv(io.BytesIO(exported(study, name)))


def bundle(study, path, **options):
    path.write_bytes(b"".join(bundle_chunks(study, **options)))
    return path


def cross_test_of(study, **fields):
    design = {"kind": "cross_test", "source": study, "origins": ["people", "original"], "trials_per_person": 4}
    return make_study(collection=study.collection, baselines=["mean-image"], **design, **fields)


def test_trials_and_actions_are_those_that_were_played(tmp_path):
    study = make_study(practice_trials=1, catch_trials=1, reductions=["crop", "colour"])
    run_jobs()
    play(study, in_turn("right", "wrong", "gave_up"), away_ms=30)
    play(study, steps=0)
    play_and_leave(study, trials=3)
    sessions.exclude(play(study), "Too quick")
    play(study, session=enrolment.preview(study))
    play(make_study(**SMALL))
    real = Trial.objects.filter(session__study=study, session__is_preview=False).order_by("session", "position")

    trials = frame(study, "trials")
    fields = ["session", "position", "photo", "step", "bytes", "points", "looked_ms"]
    assert trials[fields].values.tolist() == [list(row) for row in real.values_list(*fields)]
    assert set(trials.outcome) == {"right", "wrong", "gave_up", "under_way"}
    assert trials.counted.sum() == real.counted().count() < len(trials)
    assert trials.ratio.tolist() == pytest.approx([t.bytes / t.cell.original_bytes for t in real])
    lucky = trials[(trials.step == 0) & (trials.role == "main") & (trials.outcome == "right")]
    assert len(lucky) == 4
    assert not lucky.recognised.any()

    (tmp_path / "actions.csv").write_bytes(exported(study, "actions"))
    names = ["step", "kind", "choice", "bytes", "looked_ms", "away_ms", "display_size", "pixel_ratio"]
    stored = Action.objects.filter(trial__in=real).order_by("trial__session", "trial__position", "step")
    assert [
        (row["session"], row["position"], str(setting_of(row)), row["acted_at"], *map(row.get, names))
        for row in read_rows(tmp_path, TABLES["actions"])
    ] == [
        (a.trial.session_id, a.trial.position, a.setting, f"{a.at:%F %T}", *(getattr(a, name) for name in names))
        for a in stored
    ]

    people_rows = frame(study, "sessions")
    assert people_rows.excluded.tolist() == [False, False, False, True]
    assert people_rows.status[2] == "playing"
    assert "Guessing at the void" in people_rows["flags"][1]
    main_trials = trials[(trials.role == "main") & (trials.outcome != "under_way")].groupby("session")
    assert people_rows.points.tolist() == main_trials.points.sum().tolist()
    assert people_rows.main_trials.tolist() == main_trials.size().tolist()
    assert row_counts(study) == {"sessions": 4, "trials": len(real), "actions": len(stored), "machine_results": 0}


def test_machine_tables_agree_with_each_other():
    study = make_study(baselines=["mean-image"], **SMALL)
    run_jobs()
    results, images = frame(study, "machine_results"), frame(study, "minimal_images")
    assert len(results) == MachineResult.objects.count() == 6
    assert images.bytes.tolist() == [image.bytes for image in minimal_images(study)]
    for kind in ("minimal", "confident"):
        assert results[f"{kind}_bytes"].dropna().tolist() == images[images.kind == kind].bytes.tolist()
    scores = frame(study, "machine_scores").merge(frame(study, "frames"), on=["photo", "reduction", "step"])
    is_sure = (scores.step > 0) & ~(scores.confidence <= results.matched_caution[0])
    guesses = scores[is_sure | (scores.ratio == 1)].groupby("photo").first()
    assert guesses[["step", "answer", "bytes", "ratio"]].values.tolist() == (
        results[["matched_step", "matched_answer", "matched_bytes", "matched_ratio"]].values.tolist()
    )
    ends = frame(study, "search_paths").groupby("photo").last()
    assert ends.scale.tolist() == images[images.kind == "minimal"].scale.tolist()


@pytest.fixture
def awkward_study():
    """Awkward text wherever text can be typed."""
    questions = [{"text": text, "options": []} for text in AWKWARD]
    study = make_study(opened=False, name='=A "study"', questions=questions, **SMALL)
    for old, new in {"lion": "=lion, 100%s", "tiger": "None", "wolf": 'wo"lf\\'}.items():
        study.class_set.classes.filter(name=old).update(name=new)
        study.collection.photos.filter(label=old).update(label=new, author=AWKWARD[6])
    open_study(study)
    session = play(study)
    Session.objects.filter(pk=session.pk).update(answers=AWKWARD)
    return study


def test_any_text_survives(awkward_study, tmp_path):
    folder = zipfile.Path(bundle(awkward_study, tmp_path / "bundle.zip"))
    assert [row["answer"] for row in read_rows(folder, TABLES["answers"])] == AWKWARD
    guesses = [row["choice"] for row in read_rows(folder, TABLES["actions"]) if row["kind"] == "guess"]
    assert guesses == list(Trial.objects.order_by("position").values_list("answer", flat=True))
    # As docs/data.md says to.
    answers = frame(awkward_study, "answers").answer
    assert answers.str.replace(r"(^|[;\r\n])'", r"\1", regex=True).tolist() == AWKWARD
    trials, last_actions = frame(awkward_study, "trials"), frame(awkward_study, "actions").dropna(subset="choice")
    assert trials.label.tolist() == last_actions.choice.tolist()
    assert frictionless.validate(str(tmp_path / "bundle.zip")).flatten(["message"]) == []


def test_r_reads_the_tables(awkward_study, tmp_path):
    if not shutil.which("Rscript"):
        missing("R", "apt install r-base-core")
    for name in ("answers", "actions"):
        (tmp_path / f"{name}.csv").write_bytes(exported(awkward_study, name))
    script = r"""
        actions <- read.csv("actions.csv", fileEncoding = "UTF-8-BOM")
        stopifnot(is.integer(actions$session), is.logical(actions$simulated), is.numeric(actions$pixel_ratio))
        stopifnot(format(as.POSIXct(actions$acted_at, tz = "UTC"), "%F %T") == actions$acted_at)
        answers <- read.csv("answers.csv", fileEncoding = "UTF-8-BOM")
        cat(gsub("(^|[;\r\n])'", "\\1", answers$answer), sep = "|")
    """
    (tmp_path / "read.R").write_text(script)
    command = ["env", "LC_ALL=C.UTF-8", "Rscript", "read.R"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert (done.stdout.split("|"), done.stderr) == (AWKWARD, "")


def test_a_simulated_cross_test_says_so_everywhere_and_is_a_valid_package(tmp_path):
    source = make_study(is_simulated=True, **SMALL)
    play(source)
    study = cross_test_of(source, is_simulated=True, questions=[{"text": "Age?", "options": []}])
    run_jobs()
    Session.objects.filter(pk=play(study, in_turn("right", "gave_up")).pk).update(answers=["30"])
    path = bundle(study, tmp_path / "bundle.zip")
    report = frictionless.validate(str(path))
    assert report.flatten(["message"]) == []
    assert len(report.tasks) == len(TABLES) + 8

    folder = zipfile.Path(path)
    assert "SIMULATED" in (folder / "README.txt").read_text("utf-8")
    for name, table in tables_of(study).items():
        rows = list(read_rows(folder, table))
        assert rows or name in ("search_paths", "prompts", "chat_replies", "measurements")
        assert all(row.get("simulated") or row["subj"].startswith("simulated-") for row in rows)
    codebook = pd.read_csv(io.BytesIO((folder / "codebook.csv").read_bytes()))
    assert codebook.description.notna().all()
    for file, described in codebook.groupby("table"):
        assert list(described.column) == list(pd.read_csv(io.BytesIO((folder / file).read_bytes())))


def test_cross_test_trials_are_in_model_vs_humans_format(tmp_path):
    source = make_study(**SMALL)
    play(source)
    study = cross_test_of(source)
    run_jobs()
    person = play_and_leave(study, in_turn("right", "wrong", "gave_up"), trials=3)
    person.trials.filter(outcome="").update(outcome="abandoned")
    sessions.exclude(play(study), "Left out")
    (path := tmp_path / "trials.csv").write_bytes(exported(study, "model_vs_human"))
    header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert ",".join(header) == "subj,session,trial,rt,object_response,category,condition,imagename"
    assert [row[2:4] for row in rows[:4]] == [["1", "0.9"], ["2", "0.9"], ["3", "NaN"], ["1", "NaN"]]
    assert rows[2][4] == "na"

    trials = read_trials([path])
    own, machine = (trials[trials.observer == name] for name in (f"subject-{person.pk:02}", "mean-image"))
    assert own.right.tolist() == [True, False, False]
    assert len(machine) == study.cells.count() == len(trials) - 3
    assert len(own.merge(machine, on=["condition", "image"])) == 3


def test_a_bundle_holds_no_secret_and_nothing_of_a_withdrawn_run(tmp_path):
    exits = {f"exit_{x}": f"SECRET-{x}" for x in ("completed", "failed_checks", "no_consent", "screened_out")}
    study = make_study(owner=make_user(), **exits, **SMALL)
    stays, leaves = play(study, platform_id="platform-id-1"), play(study, platform_id="platform-id-2", steps=0)
    sessions.withdraw(leaves)
    with zipfile.ZipFile(bundle(study, tmp_path / "bundle.zip")) as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
        assert json.loads(archive.read("protocol.json"))["encoder"] == study.encoder
    for secret in ("SECRET", "platform-id", stays.token, stays.key, study.link, study.owner.username):
        assert secret.encode() not in everything
    withdrawn = frame(study, "sessions").iloc[1]
    assert withdrawn.withdrawn
    assert pd.isna(withdrawn["flags"])
    assert set(frame(study, "trials").session) == {stays.pk}


def test_an_empty_draft_is_a_valid_package(tmp_path):
    path = bundle(make_study(opened=False, **SMALL), tmp_path / "tables.zip", with_images=False)
    assert frictionless.validate(str(path)).flatten(["message"]) == []


def test_downloads_state_their_size_and_are_private(client):
    study = make_study(owner=make_user(), **SMALL)
    play(study)
    base = f"/studies/{study.slug}/export/"
    files = ["", "trials.csv", "codebook.csv", "bundle.zip", "tables.zip"]
    assert {client.get(base + file).status_code for file in files} == {302}
    client.force_login(make_user())
    assert {client.get(base + file).status_code for file in files} == {404}

    client.force_login(study.owner)
    assert "4 rows" in client.get(base).text
    response = client.get(base + "trials.csv")
    assert f"{study.slug}-trials-4-rows.csv" in response["Content-Disposition"]
    assert int(response["Content-Length"]) == len(content := response.getvalue())
    assert content == exported(study, "trials")
    assert "original_bytes" in client.get(base + "codebook.csv").text
    for file, has_images in (("bundle.zip", True), ("tables.zip", False)):
        names = zipfile.ZipFile(io.BytesIO(client.get(base + file).getvalue())).namelist()
        assert any(name.startswith("images/") for name in names) == has_images
    assert {client.get(base + file).status_code for file in ("model_vs_human.csv", "nothing.csv")} == {404}


@pytest.mark.django_db(transaction=True)
def test_the_command(tmp_path, monkeypatch):
    def export(*arguments):
        return CliRunner().invoke(main, ["export", *arguments])

    monkeypatch.chdir(tmp_path)
    study = make_study(slug="cats", is_simulated=True, **SMALL)
    play(study)
    assert export("cats").exit_code == export("cats", "--table", "trials").exit_code == 0
    assert export("cats", "--table", "trials", "-o", "-").stdout_bytes == exported(study, "trials")
    assert "exists already" in export("cats").stderr
    assert "newest are: cats" in export("dogs").stderr
    assert "Only a cross-test" in export("cats", "--table", "model_vs_human").stderr
    assert "--table" in export("cats", "-o", "all.csv").stderr
    default_storage.delete(store.source_name(study.cells.first().photo.digest))
    assert "photo store lacks" in export("cats", "-o", "broken.zip").stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "broken.zip",
        "cats-simulated-bundle.zip",
        "cats-simulated-trials-4-rows.csv",
    ]


@pytest.mark.django_db(transaction=True)
def test_a_live_study_exports_one_moment_and_nobody_waits(tmp_path, monkeypatch):
    study = make_study(**SMALL)
    play(study)

    def trials_after_somebody_has_played(study):
        with ThreadPoolExecutor(1) as other:
            other.submit(play, study).result(timeout=20)
            other.submit(connections.close_all)
        return people.trials(study)

    monkeypatch.setitem(ROWS, "trials", trials_after_somebody_has_played)
    folder = zipfile.Path(bundle(study, tmp_path / "bundle.zip"))
    assert study.sessions.count() == 2
    for name in ("sessions", "trials", "actions"):
        assert len({row["session"] for row in read_rows(folder, TABLES[name])}) == 1
