import json
from dataclasses import asdict, replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from experiments.domain.curation import class_review, classes
from experiments.domain.curation.classes import Entry, entries_of, fingerprint, save_edit
from experiments.models import ClassSet, Collection
from laconic.core.errors import LaconicError
from tests.factories import make_class_set, make_collection, make_study, make_user

pytestmark = pytest.mark.django_db


def labels(collection):
    return list(collection.photos.order_by("pk").values_list("label", "is_retired"))


def edit(class_set, entries):
    return save_edit(class_set, entries, fingerprint(class_set))


@pytest.fixture
def own(client):
    """A researcher's own classes and collection, with the researcher logged in."""
    client.force_login(user := make_user())
    (class_set := make_class_set()).owner = user
    class_set.save()
    return make_collection(1, class_set, owner=user)


def test_photos_follow_a_swap_of_names_and_retire_with_their_class(own):
    lion, tiger, _ = entries_of(own.class_set)
    assert edit(own.class_set, [replace(lion, name="tiger"), replace(tiger, name="lion")]) == own.class_set
    assert labels(own) == [("tiger", False), ("lion", False), ("wolf", True)]


def test_a_frozen_set_gets_a_new_version_and_its_study_keeps_its_meaning():
    study = make_study()
    draft = make_study(opened=False, collection=study.collection)
    before, cells = study.class_set.mapping(), set(study.cells.values_list("pk", "label"))
    merged = Entry("big cat", was=("lion", "tiger"))
    second = edit(study.class_set, [merged, entries_of(study.class_set)[2]])
    for thing in (study, draft):
        thing.refresh_from_db()
    assert (second.version, draft.class_set, study.collection.class_set) == (2, second, second)
    assert (study.class_set.mapping(), set(study.cells.values_list("pk", "label"))) == (before, cells)
    assert {label for label, _ in labels(study.collection)} == {"big cat", "wolf"}
    with pytest.raises(LaconicError, match="changed while you were editing"):
        edit(study.class_set, entries_of(study.class_set))


def test_saving_no_change_makes_no_version():
    class_set = make_study().class_set
    assert edit(class_set, entries_of(class_set)) == class_set


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([Entry("a")], "from 2 to 100"),
        ([Entry(str(n)) for n in range(101)], "from 2 to 100"),
        ([Entry("Big cat"), Entry("big_cat")], "Two classes"),
        ([Entry("a"), Entry(" ")], "needs a name"),
        ([Entry("a"), Entry("b\0")], "cannot be shown"),
        ([Entry("a"), Entry("b", members=["n0"])], "not one of ImageNet"),
        ([Entry("a", was=["lion"]), Entry("b", was=["lion"])], "another has taken"),
    ],
)
def test_what_cannot_be_saved(entries, message):
    with pytest.raises(LaconicError, match=message):
        classes.checked(entries, [Entry("lion")])


def test_faults():
    entries = [Entry("a", "", ["n02129604"], ["a"]), Entry("b", "", ["n02129604"], ["b"]), Entry("c", was=["c"])]
    assert class_review.faults(entries, {"a": 1, "c": 2}) == [
        "n02129604 (tiger) is claimed by “a” and “b”.",
        "Without ImageNet members, so no ImageNet network can take part: “c”.",
        "Without photos: “b”.",
    ]
    assert class_review.faults([Entry("0", was=["0"]), Entry("1", was=["1"])], {"0": 1, "1": 1}) == []


def test_an_imported_table_is_shown_first_and_saved_second(client, own):
    address = f"/classes/{own.class_set_id}/"
    table = SimpleUploadedFile("t.csv", b"Class;Members\r\nbig cat;lion, tiger\r\nfish;goldfish\r\n")
    review = client.post(address, {"table": table})
    for change in ("Merge “lion” and “tiger” into “big cat”.", "Add “fish”.", "Remove “wolf”.", "will be retired"):
        assert change in review.text
    assert own.class_set.mapping().names == ("lion", "tiger", "wolf")
    client.post(f"{address}edit/", {**review.context["form"].initial, "save": ""})
    assert labels(own) == [("big cat", False), ("big cat", False), ("wolf", True)]


def test_the_download_imports_as_no_change_and_a_bad_table_names_its_line(client, own):
    address = f"/classes/{own.class_set_id}/"
    table = SimpleUploadedFile("t.tsv", client.get(f"{address}classes.tsv").content)
    assert "Nothing would change" in client.post(address, {"table": table}).text
    refusal = client.post(address, {"table": SimpleUploadedFile("t.csv", b"class,members\na,lion\nb,292")})
    assert (refusal.status_code, "t.csv: line 3: “292” is a bare number" in refusal.text) == (400, True)


def test_a_stale_edit_is_refused_but_not_lost(client, own):
    entries = json.dumps([asdict(Entry("mine")), asdict(Entry("too"))])
    reply = client.post(f"/classes/{own.class_set_id}/edit/", {"entries": entries, "seen": "old", "save": ""})
    assert (reply.status_code, reply.context["data"]["entries"][0]["name"]) == (400, "mine")
    assert own.class_set.classes.count() == 3


@pytest.mark.parametrize("entries", ["", "{", "3", "[3]", '[{"name": 3}]', '[{"name": "\\ud800"}]', "[" * 9999])
def test_a_malformed_edit_is_a_400(client, own, entries):
    assert client.post(f"/classes/{own.class_set_id}/edit/", {"entries": entries, "seen": "x"}).status_code == 400


def test_a_researcher_makes_a_private_set_and_cannot_share_it(client, own):
    client.post("/classes/new/", {"name": "Digits", "names": "\r\n".join(map(str, range(100))), "shared": "on"})
    client.post("/classes/new/", {"name": "Copy", "copy": own.class_set_id})
    digits, copy = ClassSet.objects.get(name="Digits"), ClassSet.objects.get(name="Copy")
    assert (digits.owner, digits.classes.count(), copy.mapping()) == (own.owner, 100, own.class_set.mapping())
    assert client.post("/classes/new/", {"name": "digits", "names": "a, b"}).status_code == 400
    for class_set in (digits, own.class_set):
        client.post(f"/classes/{class_set.pk}/delete/")
    assert set(ClassSet.objects.all()) == {copy, own.class_set}


def test_others_see_a_shared_set_but_change_none(client, own):
    shared = make_class_set()
    client.force_login(make_user())
    assert list(client.get("/classes/").context["sets"]) == [shared]
    assert [client.get(f"/classes/{s.pk}/").status_code for s in (shared, own.class_set)] == [200, 404]
    assert client.get(f"/classes/{own.class_set_id}/classes.tsv").status_code == 404
    assert client.post("/classes/new/", {"name": "Copy", "copy": own.class_set_id}).status_code == 400
    for page in ("", "edit/", "delete/"):
        assert [client.post(f"/classes/{s.pk}/{page}").status_code for s in (shared, own.class_set)] == [403, 404]


def test_editing_in_a_browser(client, own, live_server, page):
    page.context.add_cookies([{"name": "sessionid", "value": client.session.session_key, "url": live_server.url}])
    page.goto(f"{live_server.url}/classes/{own.class_set_id}/edit/")
    rows = page.locator("#classes li")
    rows.nth(0).get_by_label("Hint").fill("not tigers")
    rows.nth(1).get_by_text("Merge…").click()
    page.locator("#merge").get_by_role("button", name="Merge").click()
    expect(rows).to_have_count(2)
    expect(rows.nth(0).get_by_label("Hint")).to_be_empty()
    rows.nth(0).get_by_label("Name").fill("<big> cat")
    page.get_by_text("Add a class").click()
    page.keyboard.type("shark")
    rows.nth(2).get_by_text("0 members").click()
    page.keyboard.type("tiger sh")
    page.get_by_label("n01491361").check()
    page.get_by_text("Done").click()
    expect(rows.nth(2)).to_contain_text("1 member")
    rows.nth(2).get_by_label("Move up").click()
    page.get_by_text("Review changes").click()
    page.get_by_role("button", name="Save").wait_for()
    page.go_back()
    page.get_by_text("Review changes").click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Without photos: “shark”.")).to_be_visible()
    mapping = Collection.objects.get().class_set.mapping()
    assert mapping.names == ("<big> cat", "shark", "wolf")
    assert mapping.members[:2] == (("n02129165", "n02129604"), ("n01491361",))
