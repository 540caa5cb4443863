"""What a client of the API may get wrong. tests/system/test_notebook.py follows the whole way on a real server."""

import io
from unittest.mock import Mock

import pytest
from django.db import OperationalError, connections
from django.http import HttpResponse

from experiments.domain.base import store
from experiments.domain.base.tokens import create_token
from experiments.models import ClassSet, Collection, Import, Job
from laconic.api import LaconicError, connect
from laconic.site.lanes import SMALL_BODY_BYTES, Lanes
from tests.experiments.api.test_api_roles import API, caller
from tests.factories import make_collection, make_study, make_user, run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture
def collection():
    return make_collection(1, owner=make_user())


@pytest.fixture
def post(collection):
    client = caller(collection.owner)
    return lambda path, body="", **more: client.post(API + path, body, "application/json", **more)


def test_only_the_plan_that_was_seen_and_has_no_obstacle_is_accepted(collection, post):
    photo = store.read(store.source_name(make_collection(1).photos.first().digest))
    pk = post(f"collections/{collection.pk}/imports?name=one.png", photo).json()["id"]

    def accept(plan):
        return post(f"imports/{pk}/accept", {"plan": plan})

    assert "no plan" in accept(first := Import.objects.get().job_id).text
    run_jobs()
    assert "No photo has one of the classes" in accept(first).text
    assert post(f"imports/{pk}/choices", {"lable": "lion"}).json()["problems"][0]["key"] == "lable"
    post(f"imports/{pk}/choices", {"label": "lion"})
    run_jobs()
    assert "has changed" in accept(first).text and collection.photos.count() == 3
    assert accept(Import.objects.get().job_id).json()["stage"] == "importing"
    run_jobs()
    assert collection.photos.count() == 4


def test_an_upload_that_is_too_large_empty_or_cut_short_is_not_kept(collection, post):
    for length, status in [(9 * 2**30, 413), (0, 411), (100, 400)]:
        sent = {"CONTENT_LENGTH": str(length), "wsgi.input": io.BytesIO(b"PK")}
        assert post(f"collections/{collection.pk}/imports?name=a.zip", b"PK", **sent).status_code == status
    assert not Import.objects.exists()


def test_a_collection_with_photos_keeps_its_classes(collection, post):
    other = make_collection(0).class_set.name
    assert "Name another collection" in post("collections", {"name": collection.name.upper(), "classes": other}).text
    again = post("collections", {"name": collection.name, "new_classes": True}).json()
    assert (again["id"], again["classes"]) == (collection.pk, collection.class_set.name)


def test_an_admin_does_not_find_a_researchers_collection_by_its_name_alone(collection):
    reply = caller(make_user(admin=True)).post(f"{API}collections", {"name": collection.name}, "application/json")
    assert reply.status_code == 400 and "already" in reply.text


def test_results_that_failed_are_said_to_have_and_can_be_retried():
    study = make_study(owner=make_user())
    client, path = caller(study.owner), f"{API}studies/{study.slug}"
    assert client.get(f"{path}/results").json()["is_computing"]
    assert client.get(f"{path}/results/comparison").status_code == 409
    study.jobs.filter(kind=Job.Kind.RESULTS).update(status=Job.Status.FAILED, error="Out of memory.")
    state = client.get(f"{path}/results").json()
    assert (state["is_computing"], state["error"]) == (False, "Out of memory.")
    client.post(f"{path}/retry")
    assert client.get(f"{path}/results").json()["is_computing"]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("size", [0, SMALL_BODY_BYTES + 1])
def test_no_request_takes_a_connection_of_the_participants(size):
    used = []
    lanes = Lanes(lambda *_: used.append(connections["default"]) or HttpResponse())
    for path, length in [(f"{API}studies", size), ("/join/a/", 0), ("/play/a/next", 0), ("/play/a/act", 0)]:
        lanes({"PATH_INFO": path, "CONTENT_LENGTH": str(length), "wsgi.input": io.BytesIO()}, None).close()
    assert len(set(used)) == 4
    assert (used[0] is connections["default"]) == bool(size)  # only an upload runs outside the lanes


@pytest.mark.django_db(transaction=True)
def test_a_dry_run_leaves_no_collection_classes_or_upload_behind(collection, live_server, tmp_path, monkeypatch):
    monkeypatch.setattr("laconic.client.uploads.polling", lambda *_: (run_jobs() for _ in range(3)))
    for name, photo in zip(("puma", "lynx"), collection.photos.all(), strict=False):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.png").write_bytes(store.read(store.source_name(photo.digest)))
    with connect(live_server.url, create_token(collection.owner, "Notebook")) as site:
        with pytest.raises(LaconicError, match="new_classes=True"):
            site.upload(tmp_path, "Tried", dry_run=True)
        assert "puma: 1" in repr(site.upload(tmp_path, "Tried", new_classes=True, dry_run=True))
        assert [model.objects.count() for model in (Collection, ClassSet, Import)] == [1, 1, 0]
        assert site.upload(tmp_path, "Tried", new_classes=True).outcomes == {"added": 2}
        site.upload(tmp_path, "Tried", dry_run=True)
    tried = Collection.objects.get(name="Tried")
    assert caller(collection.owner).delete(f"{API}collections/{tried.pk}").status_code == 409
    assert tried.photos.count() == 2


def test_an_outage_and_too_large_a_body_are_answered_as_on_the_rest_of_the_site(settings, monkeypatch):
    client = caller(make_user())
    client.raise_request_exception, settings.DATA_UPLOAD_MAX_MEMORY_SIZE = False, 10
    refusal = client.post(f"{API}collections", {"name": "Far too long"}, "application/json")
    assert refusal.status_code == 400 and "too much at once" in refusal.json()["error"]
    monkeypatch.setattr("experiments.views.api.collections.collections_for", Mock(side_effect=OperationalError))
    outage = client.get(f"{API}collections")
    assert (outage.status_code, outage["Retry-After"]) == (503, "2") and "unavailable" in outage.json()["error"]
