"""Graded reductions, plug-ins and the focus, from a study's settings to its bundle."""

import io
import shutil
import zipfile

import pandas as pd
import pytest
from django.core.files.storage import default_storage
from PIL import Image

from experiments.domain.base import store
from experiments.domain.design.readiness import assess
from experiments.domain.design.studies import set_status
from experiments.domain.ops.backup import write_backup
from experiments.domain.play.frames import ensure_frames
from experiments.domain.results.export.bundle import bundle_chunks
from experiments.domain.results.human_images import representatives
from experiments.models import Action, Job, MachineResult, Trial
from laconic.bundle.verify import verify
from laconic.core.reductions import parse_setting, plugins
from tests.experiments.publishing.test_challenge import freeze, predictions, root, submit
from tests.factories import make_collection, make_study, make_user, play, run_jobs
from tests.toy_reductions import Fog, Smog

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def install(monkeypatch):
    def install(own):
        monkeypatch.setenv(plugins.SETTING, own and f"fog=tests.toy_reductions:{own}")

    install("Fog")
    return install


@pytest.fixture
def owner(client):
    client.force_login(user := make_user())
    return user


def table(client, study, name):
    response = client.get(f"/studies/{study.slug}/results/{name}.csv")
    return pd.read_csv(io.BytesIO(response.getvalue()))


def results_page(client, study, query=""):
    client.get(f"/studies/{study.slug}/results/")
    run_jobs()
    return client.get(f"/studies/{study.slug}/results/{query}").text


def bundle(study, folder):
    (path := folder / "bundle.zip").write_bytes(b"".join(bundle_chunks(study)))
    return path


def test_a_study_outlives_its_plug_in_and_its_cache(client, owner, install, tmp_path):
    study = make_study(
        owner=owner, per_class=1, trials_per_person=3, reductions=["noise", "fog"], baselines=["mean-image"]
    )
    run_jobs()
    for steps in (1, 3, 5):
        play(study, steps=steps)
    assert MachineResult.objects.exclude(minimal_setting="").count() == 6
    seen = [(action.trial.photo.digest, parse_setting(action.setting)) for action in Action.objects.all()]
    before = [store.frame_png(*frame) for frame in seen]
    report = verify(bundle(study, tmp_path), paths=True)
    assert (report.differences, report.unchecked, report.verdicts > 0) == ([], [], True)

    install("")
    shutil.rmtree(default_storage.path("frames"))
    assert [store.frame_png(*frame) for frame in seen] == before
    assert play(study, steps=2).trials.count() == 3
    page = results_page(client, study)
    assert "“fog” is not installed" in page and "share of the photo for noise; visibility for fog" in page
    assert set(table(client, study, "comparison")["unit"]) == {"share of the photo", "visibility"}
    photo = study.cells.first().photo_id
    assert "visibility: 0.02" in client.get(f"/studies/{study.slug}/gallery/photos/{photo}/?reduction=fog").text
    report = verify(bundle(study, tmp_path), paths=True)
    assert (report.differences, len(report.unchecked)) == ([], 1)
    write_backup(backup := io.BytesIO())
    kept = {f"store/{store.frame_name(*frame)}" for frame in seen if frame[1].version and frame[1].level}
    assert kept and kept <= set(zipfile.ZipFile(backup).namelist())

    with zipfile.ZipFile(tmp_path / "bundle.zip") as archive:
        archive.extractall(tmp_path / "unpacked")
    trials = pd.read_csv(tmp_path / "unpacked" / "trials.csv")
    stored = Trial.objects.order_by("session", "position").values_list("setting", flat=True)
    assert trials["graded_level"].tolist() == [parse_setting(setting).level for setting in stored]
    Image.new("RGB", (48, 36)).save(tmp_path / "unpacked" / "plugin-frames" / str(photo) / "fog" / "0.5.png")
    assert any("0.5.png: bytes is" in each for each in verify(tmp_path / "unpacked").differences)


def test_two_versions_of_a_plug_in_never_share_frames(client, owner, install):
    first = make_study(owner=owner, per_class=1, trials_per_person=3, reductions=["fog"])
    run_jobs()
    install("Smog")
    second = make_study(collection=first.collection, trials_per_person=3, reductions=["fog"])
    for study, own in ((first, Fog()), (second, Smog())):
        cell = study.cells.first()
        setting, digest = ensure_frames(cell)[2][0], cell.photo.digest
        assert store.frame(digest, setting) == own.render(store.source(digest), 0.05, 0)
    assert "“fog” has changed" in client.get(f"/studies/{first.slug}/").text


def test_a_plug_in_that_goes_before_its_ladders_are_stored_stops_no_participant(install):
    study = make_study(reductions=["crop", "fog"])
    install("")
    assert list(play(study).trials.values_list("cell__reduction", "outcome")) == [("crop", "right")] * 4
    run_jobs()
    assert "“fog” is not installed" in study.jobs.filter(status=Job.Status.FAILED).first().error


def test_a_refused_plug_in_is_explained_in_the_settings_and_keeps_a_draft_shut(client, owner, install):
    study = make_study(owner=owner, opened=False, reductions=["fog"])
    assert "Fog: a plug-in" in client.get(f"/studies/{study.slug}/settings/").text
    install("Unseeded")
    assert "not deterministic" in client.get(f"/studies/{study.slug}/settings/").text
    assert "not deterministic" in assess(study).problems[0]


def test_the_representative_of_noise_is_the_lower_median_by_level_not_by_bytes():
    study = make_study(per_class=1, trials_per_person=3, reductions=["noise"])
    low, high = play(study, steps=3), play(study, steps=6)
    assert low.trials.first().bytes > high.trials.first().bytes
    assert {image.trial_id for image in representatives(study).values()} == {trial.pk for trial in low.trials.all()}


def test_the_switch_changes_the_measure_of_each_reduction_that_has_it(client, owner):
    study = make_study(owner=owner, per_class=1, trials_per_person=3, reductions=["resolution", "noise"])
    play(study), play(study)
    page = results_page(client, study, "?measure=raw_bits")
    assert "information-in-raw_bits.svg" in page and "Not a measure of noise" in page
    trial = Trial.objects.filter(cell__reduction="resolution").first()
    width, height = store.frame(trial.photo.digest, parse_setting(trial.setting)).size
    rows = table(client, study, "information-in-raw_bits")
    assert rows[["measure", "median_amount"]].values.tolist() == [["raw_bits", width * height * 24], ["level", 0.07]]
    assert rows["median_bytes"].isna().tolist() == [False, True]
    assert table(client, study, "information")["measure"].tolist() == ["bytes", "level"]
    for name in ("ladders.pdf", "recognition-in-ratio.svg", "classes-matched-in-ratio.svg"):
        assert client.get(f"/studies/{study.slug}/results/{name}").status_code == 200


def test_a_cross_test_shows_graded_images_after_the_plug_in_has_gone(install):
    source = make_study(reductions=["blur", "fog"], trials_per_person=9)
    run_jobs()
    play(source, steps=3)
    install("")
    fields = {"kind": "cross_test", "source": source, "origins": ["people"], "reductions": source.reductions}
    test = make_study(collection=source.collection, trials_per_person=8, practice_trials=1, **fields)
    shown = play(test).trials.main().values_list("photo", "setting")
    assert len(shown) == 8 and set(shown) <= set(
        Trial.objects.filter(cell__study=source).values_list("photo", "setting")
    )


@pytest.mark.parametrize("kind", ["ladder", "steered"])
def test_crops_grow_about_the_focus_that_the_photo_had_at_opening(kind):
    collection = make_collection(2)
    collection.photos.update(focus_x=4, focus_y=30)
    study = make_study(collection=collection, kind=kind, reductions=["crop", "patches"])
    collection.photos.update(focus_x=40, focus_y=2)
    session = play(study, steps=3)
    assert session.trials.filter(setting="patches:0.15").count() == 2
    crops = Action.objects.filter(trial__cell__reduction="crop", step__lte=2).values_list("setting", flat=True)
    assert len(crops) == 6
    assert all(box.left <= 4 < box.right < 40 and box.top <= 30 < box.bottom for box in map(parse_setting, crops))


def test_a_challenge_of_graded_images_is_frozen_and_scored_after_the_plug_in_has_gone(client, install):
    study = make_study(per_class=1, trials_per_person=3, reductions=["contrast", "fog"], judgements_wanted=3)
    for _ in range(6):
        play(study, steps=3)
    set_status(study, "closed")
    install("")
    frozen = freeze(study)
    assert frozen.reductions == {"contrast": 3, "fog": 3}
    assert len(zipfile.ZipFile(io.BytesIO(client.get(root(frozen) + "test-set.zip").getvalue())).namelist()) > 6
    submit(frozen, predictions(frozen))
    scores = frozen.submissions.get().scores
    assert {name: score["images"] for name, score in scores.items()} == {"overall": 6, "contrast": 3, "fog": 3}
