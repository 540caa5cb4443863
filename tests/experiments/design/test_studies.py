from collections import Counter

import pytest

from classifiers.catalogue import DEFAULT_NETWORKS
from experiments.domain.design import studies
from experiments.domain.design.drafts import create_draft
from experiments.domain.design.readiness import assess
from experiments.domain.play import enrolment
from experiments.models import Cell, Job, Observer, Photo, Study
from laconic.core.errors import LaconicError
from tests.factories import make_collection, make_photo, make_study, make_user

pytestmark = pytest.mark.django_db


def layout(study):
    return sorted(study.cells.values_list("photo", "reduction", "role"))


def test_a_new_draft_can_be_opened_as_it_is():
    study = create_draft(Study(name="New", owner=make_user(), collection=make_collection(4)))
    assert study.slug == "new-2"  # /studies/new/ is the form
    assert [observer.name for observer in study.observers.all()] == list(DEFAULT_NETWORKS)
    assert study.trials_per_person == 12 - 5
    assert study.consent_text and study.debrief_text
    studies.open_study(study)
    assert study.status == "open" and study.encoder
    assert Counter(study.jobs.values_list("kind", flat=True)) == {"ladders": 12, "prepare": 4}


def test_a_new_draft_leaves_out_networks_that_cannot_know_its_classes():
    collection = make_collection()
    collection.class_set.classes.filter(name="wolf").update(members=[])
    assert not create_draft(Study(name="Own classes", collection=collection)).observers.exists()


def test_practice_and_catch_photos_are_set_aside_and_leave_the_classes_level():
    study = make_study(per_class=4, practice_trials=1, catch_trials=2)
    photos = {role: set(study.cells.filter(role=role).values_list("photo", "label")) for role in Cell.Role.values}
    assert [len(photos[role]) for role in ("main", "practice", "catch")] == [9, 1, 2]
    assert len(set().union(*photos.values())) == 12
    assert set(Counter(label for _, label in photos["main"]).values()) == {3}


def test_the_seed_chooses_the_photos_and_retired_ones_are_left_out():
    collection = make_collection(6)
    retired = make_photo(collection, "lion", is_retired=True)
    first, again, other = (make_study(collection=collection, photos_per_class=2, seed=seed) for seed in (1, 1, 3))
    assert layout(first) == layout(again) != layout(other)
    assert first.cells.count() == 3 * 2 * 4
    assert not make_study(collection=collection).cells.filter(photo=retired).exists()


def test_opening_freezes_photos_and_labels_and_a_second_click_changes_nothing():
    study = make_study()
    before = list(study.cells.values_list("pk", "label")), study.jobs.count()
    make_photo(study.collection, "lion")
    study.collection.photos.update(label="wolf")
    studies.open_study(study)
    studies.ready_for_preview(study)
    assert (list(study.cells.values_list("pk", "label")), study.jobs.count()) == before


def test_opening_discards_the_previews_of_the_draft():
    study = make_study(opened=False)
    studies.ready_for_preview(study)
    enrolment.preview(study)
    studies.open_study(study)
    assert not study.sessions.exists()


@pytest.mark.parametrize(
    ("fields", "needed"),
    [
        ({"trials_per_person": 4}, 90),  # 36 cells × 10 ÷ 4
        ({"trials_per_person": 9}, 40),
        ({"trials_per_person": 7, "reductions": ["crop"], "judgements_wanted": 3}, 4),
        ({"judgements_wanted": None}, None),
    ],
)
def test_participants_needed(fields, needed):
    assert assess(make_study(opened=False, **fields)).participants == needed


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"trials_per_person": 10}, "only 9 photos"),
        ({"trials_per_person": 9, "catch_trials": 2}, "only 7 photos once 2 are set aside"),
        ({"per_class": 0}, "no photos to show"),
        ({"reductions": []}, "at least one reduction"),
        ({"kind": "cross_test"}, "draws on an earlier"),
    ],
)
def test_a_study_that_cannot_work_stays_a_draft(fields, message):
    study = make_study(opened=False, **fields)
    with pytest.raises(LaconicError, match=message):
        studies.open_study(study)
    study.refresh_from_db()
    assert study.is_draft and not study.cells.exists()


def test_a_study_does_not_freeze_half_an_import():
    study = make_study(opened=False)
    study.collection.imports.create(source="photos.zip", job=Job.objects.create(kind="import"))
    with pytest.raises(LaconicError, match="still being imported"):
        studies.open_study(study)


def test_a_class_that_its_networks_do_not_know_is_named():
    study = make_study(opened=False)
    study.observers.create(name="resnet18.a1_in1k")
    study.class_set.classes.filter(name="wolf").update(members=[])
    with pytest.raises(LaconicError, match=r"resnet18.*wolf"):
        studies.open_study(study)


def test_baselines_need_training_photos_of_their_own():
    study = make_study(opened=False)
    training = make_collection(class_set=study.class_set)

    def problems(collection):
        return " ".join(assess(study, [Observer(name="mean-image", training=collection)]).obstacles)

    assert problems(training) == ""
    assert "need a training collection" in problems(None)
    shared = study.collection.photos.values("name", "label", "digest", "width", "height")[0]
    Photo.objects.create(collection=training, **shared)
    assert "shares 1 of its photos" in problems(training)
    training.photos.filter(label="wolf").delete()
    assert "no photo of “wolf”" in problems(training)


def test_empty_unequal_and_overlapping_classes_are_pointed_out_but_stop_nothing():
    study = make_study(opened=False)
    study.collection.photos.filter(label="wolf").delete()
    make_photo(study.collection, "lion")
    study.class_set.classes.update(members=["n02129165"])
    readiness = assess(study)
    assert "More than one class claims “n02129165”" in " ".join(readiness.notes)
    assert "no photo shows “wolf”" in readiness.notes[0]
    assert "“lion” has 4 photos and “tiger” has 3" in readiness.notes[1]
    assert not readiness.obstacles


def test_a_copy_has_the_design_and_none_of_the_data():
    study = make_study(baselines=["mean-image"], owner=make_user(), time_limit=20, consent_text="May we?")
    study.members.add(member := make_user())
    enrolment.enrol(study, "a" * 32, "someone")
    copy = studies.copy_study(study, member)
    assert (copy.is_draft, copy.owner, copy.time_limit, copy.consent_text) == (True, member, 20, "May we?")
    assert copy.link != study.link and copy.observers.get().training == study.observers.get().training
    assert not (copy.sessions.exists() or copy.members.exists())
    studies.open_study(copy)
    assert layout(copy) == layout(study)


def test_only_a_draft_or_a_simulated_study_can_be_deleted():
    kept = make_study()
    with pytest.raises(LaconicError, match="Close it instead"):
        studies.delete_study(kept)
    studies.delete_study(make_study(opened=False))
    studies.delete_study(make_study(is_simulated=True))
    assert Study.objects.get() == kept
