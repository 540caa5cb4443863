import pytest

from experiments.domain.design import studies
from experiments.domain.design.members import remove_member
from experiments.domain.design.readiness import assess
from experiments.domain.publishing import challenges, publicity
from experiments.domain.results import reports
from experiments.models import Study
from experiments.worker.study_data import study_data
from laconic.core.errors import LaconicError
from tests.experiments.api.test_api_roles import API, caller
from tests.experiments.design.test_cross_tests import cross_test
from tests.experiments.design.test_study_settings import save
from tests.factories import make_collection, make_photo, make_study, make_user, play, run_jobs
from tests.galleries import as_user

pytestmark = pytest.mark.django_db


def previewed_copy(study, member):
    study.members.add(member)
    studies.ready_for_preview(draft := studies.copy_study(study, member))
    return draft


def test_a_removed_members_copy_loses_the_owners_private_photos(client):
    owner, member = make_user(), make_user()
    study = make_study(opened=False, owner=owner, collection=make_collection(2, owner=owner), consent_text="Ours")
    draft, owners = previewed_copy(study, member), studies.copy_study(study, owner)
    photo = f"/photos/{draft.cells.first().photo_id}/image.png"
    client.force_login(member)
    assert client.get(photo).status_code == 200
    remove_member(study, member)
    for each in (draft, owners):
        each.refresh_from_db()
    assert client.get(photo).status_code == 404
    assert "has no photos to show" in assess(draft).problems[0]
    assert (draft.collection.owner, draft.class_set, draft.consent_text) == (member, study.class_set, "Ours")
    assert owners.collection == study.collection


@pytest.mark.parametrize("whose", ["everybody's", "their own", "in another shared study"])
def test_a_copy_keeps_photos_that_its_owner_may_still_use(whose):
    owner, member = make_user(), make_user()
    collection = make_collection(2, owner={"everybody's": None, "their own": member}.get(whose, owner))
    study = make_study(opened=False, owner=owner, collection=collection)
    if whose == "in another shared study":
        make_study(opened=False, owner=owner, collection=collection).members.add(member)
    draft = previewed_copy(study, member)
    remove_member(study, member)
    draft.refresh_from_db()
    assert draft.collection == collection and draft.cells.exists()


@pytest.fixture
def private():
    """A draft whose photos, training photos and classes are all its owner's."""
    owner = make_user()
    photos = make_collection(1, owner=owner)
    study = make_study(False, owner=owner, collection=photos, reductions=["colour"], trials_per_person=3)
    study.observers.create(name="mean-image", training=make_collection(8, photos.class_set, owner=owner))
    type(photos.class_set).objects.update(owner=owner)
    return Study.objects.get()


def copy_for(study, member, opened=False):
    study.members.add(member)
    copy = studies.copy_study(study, member)
    if opened:
        studies.open_study(copy)
    return copy


def owners_of(study):
    """Of all that a draft would draw on."""
    study = Study.objects.get(pk=study.pk)
    trainings = [each.training for each in study.observers.exclude(training=None)]
    return {each.owner for each in (study.collection, study.class_set, *trainings)}


def test_a_draft_loses_the_training_photos_and_their_fit_and_no_longer_follows_the_owners_classes(private):
    draft = copy_for(private, member := make_user())
    run_jobs()
    assert draft.observers.get().weights_hash
    remove_member(private, member)
    run_jobs()
    draft.refresh_from_db()
    assert owners_of(draft) == {member} and not draft.observers.get().weights_hash
    assert draft.class_set.mapping() == private.class_set.mapping()
    assert "Probes and simple baselines need a training collection." in assess(draft).obstacles


def test_an_opened_copy_keeps_its_data_and_leads_to_nothing_more(private):
    opened = copy_for(private, member := make_user(), opened=True)
    run_jobs()
    session = play(opened)
    remove_member(private, member)
    new, client = make_photo(private.collection, "lion"), as_user(member)
    opened.refresh_from_db()
    assert session.trials.count() == 3 and play(opened).status == "completed"
    assert client.get(f"/studies/{opened.slug}/export/bundle.zip").getvalue().count(b"photos/") >= 3

    assert "no longer shared" in client.post(f"/studies/{opened.slug}/copy/", follow=True).text
    assert owners_of(Study.objects.latest("pk")) == {member}
    with pytest.raises(LaconicError, match="may no longer use"):
        studies.copy_study(opened, member, simulated=True)
    assert not cross_test(opened).observers.exclude(training=None).exists()
    design = (api := caller(member)).get(f"{API}studies/{opened.slug}/design").json()
    assert api.post(f"{API}studies", design, "application/json").status_code == 422
    assert "nothing more can learn" in save(client, opened, baselines=["mean-image", "nearest-neighbour"]).text
    assert save(client, opened, name="Still mine").status_code == 302
    assert client.get(f"/photos/{new.pk}/image.png").status_code == 404
    opened.members.add(private.owner)
    assert owners_of(studies.copy_study(opened, private.owner)) == {private.owner}


def test_a_baseline_that_was_still_to_be_fitted_is_not(private):
    opened = copy_for(private, member := make_user(), opened=True)
    remove_member(private, member)
    run_jobs()
    assert not opened.observers.get().weights_hash


def test_those_with_whom_a_member_shared_lose_the_photos_too_and_cannot_hand_them_back(private):
    member, friend, colleague = make_user(), make_user(), make_user()
    copy = copy_for(private, member)
    friends, colleagues = copy_for(copy, friend), copy_for(copy, colleague)
    friends.members.add(member)
    private.members.add(colleague)
    remove_member(private, member)
    assert [owners_of(each) for each in (copy, friends, colleagues)] == [{member}, {friend}, {private.owner}]


def test_a_collection_that_the_study_used_to_have_is_taken_away_too(private):
    copy = copy_for(private, member := make_user())
    private.collection = make_collection(1, owner=private.owner)
    private.save()
    remove_member(private, member)
    assert owners_of(copy) == {member}


def test_an_opened_copy_is_neither_public_nor_cross_tested_until_its_owner_is_a_member_again(private):
    opened = copy_for(private, member := make_user(), opened=True)
    play(opened)
    challenge, draft = challenges.freeze(opened, "Rules", "Terms").challenge, cross_test(opened)
    publishing = [lambda: publicity.publish_gallery(opened, "Terms"), lambda: challenges.publish(challenge)]
    for publish in publishing:
        publish()
    remove_member(private, member)
    assert not publicity.public_studies().exists() and not publicity.public_challenges().exists()
    for each in (opened, challenge):
        each.refresh_from_db()
    deeds = [*publishing, lambda: studies.ready_for_preview(draft)]
    for deed in deeds:
        with pytest.raises(LaconicError, match="no longer shared with"):
            deed()
    private.members.add(member)
    for deed in deeds:
        deed()
    assert publicity.public_studies().exists() and publicity.public_challenges().exists() and draft.cells.exists()
    remove_member(private, member)
    assert not publicity.public_studies().exists() and not publicity.public_challenges().exists()


def test_a_study_that_loses_only_training_photos_stays_public(private):
    draft = copy_for(private, member := make_user())
    draft.collection = make_collection(1, private.class_set, owner=member)
    draft.save()
    studies.open_study(draft)
    publicity.publish_gallery(draft, "Terms")
    remove_member(private, member)
    draft.refresh_from_db()
    assert draft.is_cut_off and publicity.public_studies().exists() and not publicity.why_not_publishable(draft)


def test_a_removed_members_cross_test_leaves_the_owners_results():
    source = make_study(per_class=2, reductions=["colour"], owner=make_user())
    play(source, steps=1)
    source.members.add(member := make_user())
    studies.open_study(test := cross_test(source, owner=member))
    play(test)
    assert len(study_data(source).judgements) == 2
    before = reports.basis_of(source)
    remove_member(source, member)
    assert study_data(source).judgements.empty and (after := reports.basis_of(source)) != before
    play(test)
    assert reports.basis_of(source) == after
