"""A page that was opened earlier changes only what its user changed and saw, or refuses and keeps what was typed."""

import pytest
from django.forms import model_to_dict
from django.test import Client

from experiments.domain.design import studies
from experiments.domain.publishing import challenges, publicity
from experiments.models import Challenge, Collection, Photo, Publication, Study
from tests.factories import make_collection, make_photo, make_study, make_user, play
from tests.pages import OpenForm

pytestmark = pytest.mark.django_db


@pytest.fixture
def owner(client):
    client.force_login(user := make_user())
    return user


@pytest.fixture
def draft(owner):
    return make_study(opened=False, owner=owner, consent_text="Line one\nLine two")


@pytest.fixture
def member(draft):
    draft.members.add(user := make_user())
    (client := Client()).force_login(user)
    return client


def settings_page(client, study):
    return OpenForm(client, f"/studies/{study.slug}/settings/", "Save")


def test_old_settings_keep_all_that_a_colleague_saved(client, member, draft):
    old = settings_page(member, draft)
    theirs = {"platform": "prolific", "exit_completed": "C0DE", "consent_text": "Approved", "question0": "Glasses?"}
    theirs |= {"may_shrink": "on", "feedback": [], "bonus_per_100_points": "0.02", "reductions": ["crop"]}
    settings_page(client, draft).send(**theirs, other_networks="resnet18.a1_in1k")
    saved = model_to_dict(Study.objects.get())
    assert (saved["exit_completed"], saved["feedback"], len(saved["questions"])) == ("C0DE", False, 1)
    assert "The settings are saved" in old.send(name="Renamed").text
    assert model_to_dict(Study.objects.get()) == saved | {"name": "Renamed"}
    assert draft.observers.get().name == "resnet18.a1_in1k"


def test_two_peoples_ticks_are_joined(client, member, draft):
    old, (first, second, *rest) = settings_page(member, draft), draft.reductions
    settings_page(client, draft).send(reductions=[second, *rest])
    old.send(reductions=[first, *rest])
    assert Study.objects.get().reductions == rest


def test_a_clash_is_refused_once_and_shows_both_texts(client, member, draft):
    old = settings_page(member, draft)
    settings_page(client, draft).send(consent_text="Theirs", exit_completed="C0DE")
    refused = old.send(consent_text="Mine", name="Renamed")
    assert refused.status_code == 400 and "It is now: Theirs" in refused.text
    assert Study.objects.values_list("name", "consent_text").get() == (draft.name, "Theirs")
    OpenForm(member, refused, "Save").send()
    assert Study.objects.values_list("name", "consent_text", "exit_completed").get() == ("Renamed", "Mine", "C0DE")


def test_what_was_frozen_meanwhile_is_refused_and_shown_and_the_rest_can_be_saved(client, draft):
    old = settings_page(client, draft)
    studies.open_study(draft)
    refused = old.send(name="Renamed", consent_text="My long text", question0="Glasses?")
    assert "You had put: My long text" in refused.text and "You had put: Glasses?" in refused.text
    assert "Please check" not in refused.text  # no field is at fault
    OpenForm(client, refused, "Save").send()
    assert Study.objects.values_list("name", "consent_text").get() == ("Renamed", draft.consent_text)
    assert "The settings are saved" in old.send(exit_completed="C0DE").text


def test_old_buttons_do_not_reopen_a_closed_study(client, draft):
    old = [OpenForm(client, f"/studies/{draft.slug}/", "Open the study")]
    studies.open_study(draft)
    old.append(OpenForm(client, f"/studies/{draft.slug}/", "Pause"))
    OpenForm(client, f"/studies/{draft.slug}/", "Close").send()
    for form in old:
        assert "somebody has set the study to closed" in form.send().text
    OpenForm(client, f"/studies/{draft.slug}/", "Reopen").send()
    assert Study.objects.get().status == "open"


def test_all_means_only_the_photos_that_were_counted(client, owner):
    photos = make_collection(owner=owner)
    old = OpenForm(client, f"/collections/{photos.pk}/?label=lion", "Delete")
    photos.photos.filter(label="tiger").update(label="lion")
    refused = old.send(all="on")
    assert "Nothing was done" in refused.text and Photo.objects.count() == 9
    assert "6 photos deleted" in OpenForm(client, refused, "Delete").send(all="on").text


def test_ticked_photos_must_still_match_the_filter_and_stay_ticked(client, owner):
    photos = make_collection(owner=owner)
    first, second, _ = photos.photos.filter(label="lion")
    old = OpenForm(client, f"/collections/{photos.pk}/?label=lion", "Delete")
    photos.photos.filter(pk=first.pk).update(label="wolf")
    refused = old.send(photo=[first.pk, second.pk])
    assert OpenForm(client, refused, "Delete").data.getlist("photo") == [str(second.pk)]
    assert "1 photo deleted" in old.send(photo=[second.pk]).text


def test_credits_do_not_undo_a_relabel(client, owner):
    photo = make_photo(make_collection(0, owner=owner), "lion")
    old = OpenForm(client, f"/photos/{photo.pk}/", "Save")
    Photo.objects.update(label="wolf", is_retired=True)
    old.send(author="Me")
    assert Photo.objects.values_list("label", "is_retired", "author").get() == ("wolf", True, "Me")


def test_an_old_page_of_a_collection_keeps_its_new_name_and_photos(client, owner):
    photos = make_collection(owner=owner)
    save, delete = (OpenForm(client, f"/collections/{photos.pk}/settings/", button) for button in ("Save", "Delete"))
    Collection.objects.update(name="Theirs")
    make_photo(photos, "lion")
    save.send()
    assert "Nothing was deleted" in delete.send(confirm="on").text
    assert Collection.objects.get().name == "Theirs"


def test_saving_old_terms_does_not_publish_a_gallery_again(client, owner):
    study = make_study(owner=owner)
    publicity.publish_gallery(study, "Terms")
    old = OpenForm(client, f"/studies/{study.slug}/gallery/publish/", "Save the terms")
    publicity.take_down_gallery(study)
    refused = old.send(terms="New terms")
    assert not Publication.objects.get().is_public
    OpenForm(client, refused, "Publish").send()
    assert Publication.objects.values_list("is_public", "terms").get() == (True, "New terms")


def test_a_members_version_of_a_challenge_is_never_public_unseen(client, member, draft):
    studies.open_study(draft)
    play(draft)
    challenge, tab = challenges.freeze(draft, "Rules", "Terms").challenge, f"/studies/{draft.slug}/challenge/"
    publish = OpenForm(client, tab, "Publish")
    OpenForm(member, tab, "Freeze version 2").send(terms="The member's")
    assert "Nothing was done" in publish.send().text and not Challenge.objects.get().is_public
    old, owners = OpenForm(member, tab, "Freeze version 3"), OpenForm(client, tab, "Freeze version 3")
    OpenForm(client, tab, "Publish").send()
    assert old.send(terms="Others").status_code == 403
    refused = owners.send(terms="The owner's")
    assert challenge.sets.count() == 2
    OpenForm(client, refused, "Freeze version 3").send()
    assert challenge.sets.first().terms == "The owner's"


def test_a_removed_member_cannot_use_their_draft_cross_test(client, member, draft):
    studies.open_study(draft)
    play(draft)
    member.post("/studies/new/", {"name": "Mine", "kind": "cross_test", "source": draft.pk})
    Study.objects.filter(slug="mine").update(practice_trials=0, catch_trials=0, trials_per_person=1)
    old = [OpenForm(member, "/studies/mine/", button) for button in ("Preview", "Open the study")]
    assert "Ready to open" in member.get("/studies/mine/").text
    OpenForm(client, f"/studies/{draft.slug}/settings/", "Remove").send()
    for form in old:
        assert "is not a member of" in form.send().text
    mine = Study.objects.get(slug="mine")
    assert mine.is_draft and not mine.cells.exists()
