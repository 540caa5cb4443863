import io

import pytest
from django.core.files.storage import default_storage
from PIL import Image

from experiments.domain.base import store
from experiments.domain.base.tokens import create_token
from experiments.domain.design.studies import open_study
from experiments.domain.play.sessions import withdraw
from experiments.domain.results import reports
from experiments.domain.results.example_ladders import example_ladders
from experiments.domain.results.export.bundle import bundle_chunks
from experiments.models import Cell, Photo, Study
from laconic.api import connect
from laconic.bundle.verify import verify
from laconic.core.errors import LaconicError
from tests.experiments.play.conftest import Game
from tests.factories import join, make_study, play, run_jobs
from tests.galleries import as_user, finished_study, unzipped

pytestmark = pytest.mark.django_db


def test_results_are_computed_although_the_store_has_lost_the_example_photo():
    study = make_study(per_class=1, reductions=["colour"], trials_per_person=3)
    run_jobs()
    play(study)
    lost = Photo.objects.get(pk=example_ladders(study)[0]["photo"])
    default_storage.delete(store.source_name(lost.digest))
    store.source.cache_clear()
    reports.state_of(study)
    run_jobs()
    report, is_current, job, _ = reports.state_of(study)
    assert is_current, job.error
    assert reports.tables(report, ["ladders"])["ladders"][0]["photo"] != lost.pk


def test_somebody_can_withdraw_although_the_store_has_lost_a_photo_of_a_cross_test():
    source = make_study(per_class=1, reductions=["colour"], trials_per_person=3)
    session = play(source)
    design = {"kind": "cross_test", "source": source, "origins": ["people"], "trials_per_person": 1}
    cross_test = make_study(collection=source.collection, reductions=["colour"], **design)
    default_storage.delete(store.source_name(cross_test.cells.first().photo.digest))
    store.source.cache_clear()
    withdraw(session)
    assert not session.trials.exists()
    assert set(cross_test.cells.values_list("role", flat=True)) == {Cell.Role.ERASED}


def test_a_bundle_and_a_gallerys_zip_hold_all_the_rest_and_name_what_is_lost(tmp_path):
    study = finished_study()
    lost, *kept = study.collection.photos.all()
    default_storage.delete(store.source_name(lost.digest))
    store.source.cache_clear()
    for page, folder in (("gallery/images.zip", "originals"), ("export/bundle.zip", "photos")):
        files = unzipped(as_user(study.owner).get(f"/studies/{study.slug}/{page}"))
        assert [f"{folder}/{photo.pk}.png" in files for photo in (lost, *kept)] == [False, True, True]
        assert f"\n{folder}/{lost.pk}.png\n" in files["LOST-FILES.txt"].decode()
    (bundle := tmp_path / "bundle.zip").write_bytes(b"".join(bundle_chunks(study)))
    report = verify(bundle)
    assert report.differences == [f"photos/{lost.pk}.png: the site had lost it; its images are skipped"]
    assert report.images == 2


@pytest.mark.django_db(transaction=True)
def test_a_notebook_is_warned(live_server, tmp_path):
    study = finished_study()
    default_storage.delete(store.source_name(study.cells.first().photo.digest))
    with connect(live_server.url, create_token(study.owner, "Notebook")) as site, pytest.warns(match="has lost"):
        site.study(study.slug).save_bundle(tmp_path / "bundle.zip")


def test_a_draft_does_not_open_on_a_lost_photo():
    draft = make_study(opened=False)
    default_storage.delete(store.source_name((lost := draft.collection.photos.first()).digest))
    with pytest.raises(LaconicError, match=f"has lost “{lost.name}”"):
        open_study(draft)
    assert Study.objects.get().is_draft and not Cell.objects.exists()
    draft.collection.photos.filter(pk=lost.pk).update(is_retired=True)
    open_study(draft)
    assert play(draft).status == "completed"


def test_a_trial_ends_with_its_feedback_although_its_photo_is_lost(client):
    study = make_study(per_class=1, trials_per_person=3)
    run_jobs()
    for digest in Photo.objects.values_list("digest", flat=True):
        default_storage.delete(store.source_name(digest))
    store.source.cache_clear()
    game = Game(client, join(study))
    game.post("next")
    reply = game.act("give_up")
    assert reply.status_code == 200 and Image.open(io.BytesIO(reply.content)).size == (48, 36)
