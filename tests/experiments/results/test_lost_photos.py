import io

import pytest
from django.core.files.storage import default_storage
from PIL import Image

from experiments.domain.base import store
from experiments.domain.base.tokens import create_token
from experiments.domain.design.studies import open_study
from experiments.domain.play.assignment import next_trial
from experiments.domain.play.sessions import withdraw
from experiments.domain.results import reports
from experiments.domain.results.example_ladders import example_ladders
from experiments.domain.results.export.bundle import bundle_chunks
from experiments.models import Cell, Photo, Study
from laconic.api import connect
from laconic.bundle.verify import verify
from laconic.core.errors import LaconicError
from tests.experiments.play.conftest import Game
from tests.experiments.play.test_fixed_levels import LEVELS
from tests.factories import join, make_study, make_user, play, run_jobs
from tests.galleries import as_user, finished_study, unzipped

pytestmark = pytest.mark.django_db


def lose(*photos):
    for photo in photos:
        default_storage.delete(store.source_name(photo.digest))
    store.source.cache_clear()


def test_results_are_computed_although_the_store_has_lost_the_example_photo():
    study = make_study(per_class=1, reductions=["colour"], trials_per_person=3)
    run_jobs()
    play(study)
    lost = Photo.objects.get(pk=example_ladders(study)[0]["photo"])
    lose(lost)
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
    lose(cross_test.cells.first().photo)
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
    lose(*Photo.objects.all())
    game = Game(client, join(study))
    game.post("next")
    reply = game.act("give_up")
    assert reply.status_code == 200 and Image.open(io.BytesIO(reply.content)).size == (48, 36)


@pytest.mark.parametrize(
    "design", [{}, {"kind": "steered"}, {"kind": "fixed", "reductions": list(LEVELS), "fixed_levels": LEVELS}]
)
def test_the_game_passes_over_a_photo_that_is_lost_before_it_is_rendered_and_the_overview_names_it(design):
    study = make_study(per_class=2, owner=make_user(), **design)
    lose(lost := study.collection.photos.first())
    store.remove_frames(lost.digest)  # earlier tests use the same pictures, and may have rendered them
    study.cells.filter(photo=lost).update(lottery=-1)  # first in line
    before = play(study)
    run_jobs()
    for session in before, play(study):
        assert session.trials.filter(outcome="right").count() == 4 and not session.trials.filter(photo=lost).exists()
    overview = as_user(study.owner).get(f"/studies/{study.slug}/").text
    assert f"{lost.name} failed: The photo store has lost this photo" in overview
    reports.state_of(study)
    run_jobs()
    assert reports.state_of(study).is_current and b"LOST-FILES" in b"".join(bundle_chunks(study))


@pytest.mark.parametrize("kind", ["ladder", "steered"])
def test_a_trial_whose_frames_cannot_be_made_ends_and_its_cell_does_not_stay_first_in_line(client, kind):
    study = make_study(per_class=2, kind=kind, reductions=["crop"], owner=make_user())
    run_jobs()
    lose(lost := study.collection.photos.first())
    study.cells.filter(photo=lost).update(lottery=-1)
    store.remove_frames(lost.digest)
    game = Game(client, join(study))
    assert game.next().status_code == 200 and game.state == {"position": 0, "is_over": True, "missed": "interrupted"}
    assert play(study, session=game.session).status == "completed"
    assert play(study, trials=1).trials.get().photo != lost
    assert f"{lost.name} failed" in as_user(study.owner).get(f"/studies/{study.slug}/").text


def test_a_photo_that_is_lost_in_the_middle_of_a_trial_ends_only_that_trial(client):
    game = Game(client, join(study := make_study(per_class=2, kind="steered", reductions=["crop"])))
    game.next()
    lose(game.trial.photo)
    store.remove_frames(game.trial.photo.digest)
    assert game.act("enhance", game.state["moves"][0]).status_code == 200 and game.trial.outcome == "abandoned"
    assert play(study, session=game.session).trials.filter(outcome="right").count() == 3


def test_a_trial_that_began_just_before_its_photo_was_lost_spoils_no_page_results_or_bundle(client):
    game = Game(client, session := join(study := make_study(per_class=2)))
    next_trial(session.token)
    lose(game.trial.photo)
    assert game.next().status_code == 200 and game.trial.cell.frames is None
    assert client.get(f"/run/{play(study, session=session).key}/").status_code == 200
    reports.state_of(study)
    run_jobs()
    assert reports.state_of(study).is_current and b"LOST-FILES" in b"".join(bundle_chunks(study))


def test_nobody_finishes_or_loses_a_trial_while_the_whole_store_is_gone(client):
    study = make_study(per_class=2)
    playing, arriving = Game(client, join(study)), Game(client, join(study))
    playing.next()
    lose(*Photo.objects.all())
    store.remove_frames(playing.trial.photo.digest)
    for game in playing, arriving:
        with pytest.raises(FileNotFoundError):
            game.next()
    assert playing.trial.outcome == "" and not study.sessions.exclude(status="playing").exists()
