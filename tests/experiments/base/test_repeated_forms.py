"""A form that is sent twice acts once, and both requests get the same answer."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import F
from django.test import Client

from experiments.domain.base import receipts
from experiments.domain.publishing import challenge_files, challenges
from experiments.models import Collection, Receipt, Session, Study, Submission
from tests.factories import make_collection, make_study, make_user, play, run_jobs
from tests.pages import OpenForm

pytestmark = pytest.mark.django_db


@pytest.fixture
def owner(client):
    client.force_login(user := make_user())
    return user


def at_once(form, times=4, **typed):
    """The distinct answers, when a browser sends the form several times before any has come."""
    start = threading.Barrier(times)

    def send(_):
        client = Client()
        client.cookies.load(form.client.cookies.output(header="", sep=";"))
        start.wait()
        try:
            reply = client.post(form.action, dict(form.data.lists()) | typed, follow=True)
            return reply.status_code, reply.request["PATH_INFO"], *map(str, reply.context["messages"])
        finally:
            connection.close()

    with ThreadPoolExecutor(times) as pool:
        return set(pool.map(send, range(times)))


@pytest.mark.django_db(transaction=True)
def test_forms_sent_at_the_same_moment_act_once(client, owner):
    photos = make_collection(owner=owner)
    new = OpenForm(client, "/studies/new/", "Create the draft")
    assert at_once(new, name="Pilot", collection=photos.pk) == {(200, "/studies/pilot/settings/")}
    ((_, page, message),) = at_once(OpenForm(client, "/studies/pilot/settings/", "Copy the study"))
    assert (page, Study.objects.count()) == ("/studies/pilot-copy/settings/", 2) and "This is the copy" in message
    ((_, _, message),) = at_once(OpenForm(client, "/studies/pilot-copy/settings/", "Delete the study"))
    assert "was deleted" in message
    ((_, _, message),) = at_once(OpenForm(client, f"/collections/{photos.pk}/", "Retire"), all="on")
    assert message == "9 photos retired."
    ((status, page),) = at_once(OpenForm(client, "/collections/new/", "Next"), name="Coins")
    assert (status, page) == (200, f"/collections/{Collection.objects.get(name='Coins').pk}/add/")
    photos.class_set.owner = owner
    photos.class_set.save()
    table = SimpleUploadedFile("t.csv", b"class\nlion\ntiger")
    review = client.post(f"/classes/{photos.class_set_id}/", {"table": table})
    assert at_once(OpenForm(client, review, "Save")) == {(200, f"/classes/{photos.class_set_id}/", "Saved.")}


def test_a_message_is_shown_once_though_the_browser_kept_the_first_answers_cookie(client, owner):
    copy = OpenForm(client, f"/studies/{make_study(owner=owner).slug}/settings/", "Copy the study")
    copy.send(follow=False)
    assert copy.send().text.count("This is the copy") == 1


def test_a_visitors_file_is_scored_once_and_another_file_again(client):
    play(study := make_study())
    frozen = challenges.freeze(study, "Rules", "Terms")
    run_jobs()
    challenges.publish(frozen.challenge)
    form, sample = OpenForm(client, f"/challenge/{study.slug}/", "Score it"), challenge_files.sample_csv(frozen)
    pages = [form.send(False, name="Mine", file=io.BytesIO(file)).url for file in (sample, sample, sample + b"\n")]
    assert pages[0] == pages[1] != pages[2] and Submission.objects.count() == 2


def test_a_form_acts_again_from_a_fresh_page_and_says_so_from_an_old_one(client, owner):
    page = f"/studies/{make_study(owner=owner).slug}/settings/"
    (old := OpenForm(client, page, "Copy the study")).send()
    Receipt.objects.update(sent_at=F("sent_at") - timedelta(minutes=1))
    assert "was sent before" in old.send().text and Study.objects.count() == 2
    OpenForm(client, page, "Copy the study").send()
    assert Study.objects.count() == 3


def test_a_refused_form_may_be_sent_again_and_preview_acts_every_time(client, owner):
    draft = make_study(opened=False, owner=owner)
    add = OpenForm(client, f"/studies/{draft.slug}/settings/", "Add a member")
    assert "No account is named" in add.send(username="later").text
    type(owner).objects.create_user("later")
    assert "can now see" in add.send(username="later").text
    preview = OpenForm(client, f"/studies/{draft.slug}/", "Preview")
    assert preview.send(False).url != preview.send(False).url and Session.objects.count() == 2


def test_a_form_whose_first_request_never_ended_is_not_repeated(client, owner, monkeypatch):
    copy = OpenForm(client, f"/studies/{make_study(owner=owner).slug}/settings/", "Copy the study")
    copy.send()
    Receipt.objects.update(location="")
    monkeypatch.setattr(receipts, "LONGEST_WAIT_SECONDS", 0)
    assert copy.send().status_code == 409 and Study.objects.count() == 2


def test_a_deleted_collections_name_can_be_used_again(client, owner):
    OpenForm(client, "/collections/new/", "Next").send(name="Coins")
    (first := Collection.objects.get()).class_set.classes.create(name="heads", position=0)
    OpenForm(client, f"/collections/{first.pk}/settings/", "Delete").send(confirm="on")
    OpenForm(client, "/collections/new/", "Next").send(name="Coins")
    assert Collection.objects.values_list("name", "class_set__name").get() == ("Coins", "Coins (2)")
