import pytest
from click.testing import CliRunner
from django.contrib import admin
from django.contrib.auth.models import Permission, User

from experiments.domain.design.studies import copy_study, open_study
from experiments.models import ClassSet, Collection, Photo, Study
from laconic.cli import user as user_command
from tests.factories import make_class_set, make_collection, make_photo, make_study, make_user, play
from tests.pages import OpenForm

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def logged_in(client):
    client.force_login(make_user(admin=True))


def address(thing, page="change"):
    return f"/admin/{thing._meta.app_label}/{thing._meta.model_name}/{thing.pk}/{page}/"


def as_shown(client, page):
    """What a browser would post, were nothing changed."""
    context = client.get(page).context
    forms = [context["adminform"].form]
    for inline in context["inline_admin_formsets"]:
        forms += [inline.formset.management_form, *inline.formset.forms]
    return {field.html_name: field.value() for form in forms for field in form if field.value() is not None}


def change(client, thing, **fields):
    return client.post(address(thing), as_shown(client, address(thing)) | fields, follow=True)


def test_peoples_data_is_not_in_the_admin():
    assert set(admin.site._registry) == {ClassSet, Collection, Photo, Study, User}


def test_lists_and_forms_have_thumbnails(client):
    study = make_study()
    for thing in (study, study.collection, study.collection.photos.first()):
        assert "/thumbnail.jpg" in client.get(f"/admin/experiments/{thing._meta.model_name}/").text
        assert "/thumbnail.jpg" in client.get(address(thing)).text
    assert "/thumbnail.jpg" in client.get(address(study.class_set)).text


def test_an_edit_of_frozen_classes_makes_a_version_and_moves_the_photos(client):
    study = make_study()
    before, stale = study.class_set.mapping(), as_shown(client, address(study.class_set))
    edits = {"classes-0-name": "leo", "classes-0-members": "lion, n02130308", "classes-0-position": 5}
    reply = change(client, study.class_set, **edits, **{"classes-2-DELETE": "on"})
    assert "in version 2" in reply.text
    assert "were retired: 3" in reply.text
    second = Collection.objects.get().class_set.mapping()
    assert (second.names, second.members[1]) == (("tiger", "leo"), ("n02129165", "n02130308"))
    assert Photo.objects.filter(label="leo").count() == 3
    assert client.get(address(study.class_set)).status_code == 200
    assert client.post(address(study.class_set), stale | edits).context["errors"]
    assert Study.objects.get().class_set.mapping() == before


def test_a_stale_or_wrong_edit_of_classes_saves_nothing(client):
    class_set = make_class_set()
    stale = as_shown(client, address(class_set))
    assert "bare number" in change(client, class_set, **{"classes-0-members": "292"}).text
    assert "Two classes are named" in change(client, class_set, **{"classes-0-name": "TIGER"}).text
    change(client, class_set, **{"classes-0-hint": "not cubs"})
    refused = client.post(address(class_set), stale | {"classes-0-name": "leo"})
    assert "were changed while you were editing" in refused.text and 'value="leo"' in refused.text
    assert class_set.classes.values_list("name", "hint").first() == ("lion", "not cubs")


def test_a_set_and_a_collection_can_be_added(client):
    page = "/admin/experiments/classset/add/"
    rows = {"name": "Coins", "classes-TOTAL_FORMS": 2, "classes-0-name": "heads", "classes-1-name": "tails"}
    client.post(page, as_shown(client, page) | rows)
    client.post("/admin/experiments/collection/add/", {"name": "Tosses", "class_set": ClassSet.objects.get().pk})
    assert Collection.objects.get().class_set.mapping().names == ("heads", "tails")


def test_an_opened_study_keeps_its_design(client):
    study, owner = make_study(), make_user()
    forged = {"trials_per_person": 2, "status": "draft", "consent_text": "New", "class_set": make_class_set().pk}
    change(client, study, name="Renamed", owner=owner.pk, members=[owner.username], **forged)
    after = Study.objects.get()
    assert (after.name, after.owner, after.members.get()) == ("Renamed", owner, owner)
    assert f'<option value="{owner.username}" selected>' in client.get(address(study)).text
    assert "Select a valid choice" in change(client, study, members=["9" * 30]).text
    assert (after.trials_per_person, after.status, after.consent_text) == (4, "open", "")
    assert (after.class_set, after.cells.count()) == (study.class_set, 36)


def test_a_member_removed_here_loses_the_private_photos_of_their_copy(client):
    owner, leaver, stayer = make_user(), make_user(), make_user()
    study = make_study(opened=False, owner=owner, collection=make_collection(2, owner=owner))
    study.members.add(leaver, stayer)
    for member in (leaver, stayer):
        copy_study(study, member)
    change(client, study, members=[stayer.username])
    assert {each.owner for each in study.collection.studies.all()} == {owner, stayer}


def test_a_draft_can_be_edited_until_it_opens(client):
    study = make_study(opened=False)
    change(client, study, trials_per_person=2)
    stale = OpenForm(client, address(study), "Save")
    open_study(study)
    assert "can no longer be changed. You had put: 3" in stale.send(trials_per_person=3).text
    assert Study.objects.get().trials_per_person == 2
    offered = client.get(address(study)).text
    assert 'name="judgements_wanted"' in offered and 'name="trials_per_person"' not in offered


def test_an_old_page_changes_only_what_was_typed_on_it(client):
    study, user = make_study(owner=make_user()), make_user()
    photo = study.collection.photos.first()
    for thing, mine, theirs in [
        (study, {"name": "Mine"}, {"exit_completed": "C0DE"}),
        (photo, {"author": "Me"}, {"label": "wolf"}),
        (study.collection, {"name": "Mine"}, {"owner": user.pk}),
        (user, {"email": "me@example.org"}, {"is_active": False}),
    ]:
        stale, row = OpenForm(client, address(thing), "Save"), type(thing).objects.filter(pk=thing.pk)
        row.update(**theirs)
        stale.send(**mine)
        assert row.filter(**mine, **theirs).exists(), thing


def test_an_old_page_deletes_and_retires_no_more_than_it_told_of(client):
    collection = make_collection()
    delete = OpenForm(client, address(collection, "delete"), "Delete")
    retire = OpenForm(client, "/admin/experiments/photo/", "Go")
    photo = make_photo(collection, "lion")
    assert "Nothing was deleted" in delete.send().text
    assert "Nothing was done" in retire.send(action="retire", select_across=1, _selected_action=photo.pk).text
    assert Photo.objects.filter(is_retired=False).count() == 10
    OpenForm(client, "/admin/experiments/photo/", "Go").send(
        action="retire", select_across=1, _selected_action=photo.pk
    )
    assert not Photo.objects.filter(is_retired=False).exists()
    OpenForm(client, address(collection, "delete"), "Delete").send()
    assert not Collection.objects.exists()


def test_a_refused_change_keeps_what_was_typed(client):
    taken, collection = make_collection(0), make_collection(0)
    refused = change(client, collection, name=taken.name.upper())
    assert "There is a collection named" in refused.text and f'value="{taken.name.upper()}"' in refused.text


def test_a_collection_is_handed_over_with_its_classes(client):
    giver, taker = make_user(), make_user()
    test, training = make_collection(owner=giver), make_collection(owner=giver)
    ClassSet.objects.update(owner=giver)
    Collection.objects.update(class_set=test.class_set)
    for collection in (training, test):
        change(client, collection, owner=taker.pk)
        collection.refresh_from_db()
        assert collection.owner == collection.class_set.owner == taker
        # The giver keeps the classes for as long as a collection of theirs has them.
        assert (ClassSet.objects.get(pk=test.class_set_id).owner == giver) == (collection is training)
    assert training.class_set.mapping() == test.class_set.mapping()


def test_an_admin_cannot_shut_themselves_out(client):
    me = User.objects.get()
    for lost in ("is_active", "is_superuser"):
        assert "Another admin can do it" in change(client, me, **{lost: ""}).text
    assert client.post(address(me, "delete"), {"post": "yes"}).status_code == 403
    assert User.objects.filter(is_active=True, is_superuser=True).get() == me


def test_the_user_command_lets_a_deactivated_admin_back_in(client, monkeypatch):
    monkeypatch.setattr(user_command, "open_site", lambda: None)  # it is open already, on the tests' database
    name = User.objects.get().username
    User.objects.update(is_active=False)
    assert "is deactivated" in CliRunner().invoke(user_command.command, [name]).output
    assert "/welcome/" in CliRunner().invoke(user_command.command, [name, "--admin"]).output
    assert client.login(username=name, password="password")


def test_actions_change_a_status_but_open_no_draft(client):
    studies = [make_study(), make_study(opened=False)]
    for action, status in (("pause", "paused"), ("close", "closed"), ("reopen", "open")):
        client.post("/admin/experiments/study/", {"action": action, "_selected_action": [s.pk for s in studies]})
        assert list(Study.objects.order_by("pk").values_list("status", flat=True)) == [status, "draft"]


def test_nothing_that_holds_peoples_data_can_be_deleted(client):
    study = make_study(owner=make_user())
    trials = play(study).trials
    for thing in (study, study.collection, study.class_set, trials.first().photo, study.owner):
        client.post(address(thing, "delete"), {"post": "yes"})
        data = {"action": "delete_selected", "_selected_action": thing.pk, "post": "yes"}
        client.post(f"/admin/{thing._meta.app_label}/{thing._meta.model_name}/", data)
        thing.refresh_from_db()
    assert trials.count() == 4


def test_what_nothing_uses_can_be_deleted(client):
    draft = make_study(opened=False)
    for thing in (draft, draft.collection.photos.first(), draft.collection, draft.class_set):
        assert client.get(address(thing, "delete")).status_code == 200
        client.post(address(thing, "delete"), {"post": "yes"})
        assert not type(thing).objects.filter(pk=thing.pk).exists()


def test_a_photo_takes_only_a_class_of_its_collection(client):
    photo = make_photo(make_collection(0), "lion")
    assert "valid choice" in change(client, photo, label="horse").text
    change(client, photo, label="wolf", digest="0", collection=make_collection(0).pk)
    client.post("/admin/experiments/photo/", {"action": "retire", "_selected_action": photo.pk})
    after = Photo.objects.get()
    assert (after.label, after.is_retired, after.digest, after.collection) == (
        "wolf",
        True,
        photo.digest,
        photo.collection,
    )


def test_the_admin_is_for_admins(client):
    change(client, promoted := make_user(), is_superuser=True)
    assert User.objects.get(pk=promoted.pk).is_staff
    staff = User.objects.create_user("staff", is_staff=True)
    staff.user_permissions.set(Permission.objects.filter(content_type__app_label="experiments"))
    for user, status in ((make_user(), 302), (staff, 403)):
        client.force_login(user)
        assert client.get("/admin/experiments/photo/").status_code == status
