import pytest

from experiments.domain.design import studies
from experiments.domain.design.readiness import assess
from tests.factories import make_collection, make_study, make_user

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
    studies.remove_member(study, member)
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
    studies.remove_member(study, member)
    draft.refresh_from_db()
    assert draft.collection == collection and draft.cells.exists()
