import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from experiments.domain.curation.classes import Entry, create_set, entries_of, fingerprint, save_edit
from experiments.models import Collection, Photo
from tests.factories import make_class_set, make_collection, make_photo, make_study, make_user, play, run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture
def own(client):
    client.force_login(user := make_user())
    return make_collection(owner=user)


def act(client, collection, action, photos=(), query="", **fields):
    data = {"action": action, "photo": [photo.pk for photo in photos], **fields}
    return client.post(f"/collections/{collection.pk}/{query}", data, follow=True).text


def shown(client, collection, **filters):
    return list(client.get(f"/collections/{collection.pk}/", filters).context["page"])


def test_many_photos_are_relabelled_retired_and_restored(client, own):
    stranger = make_collection(1).photos.first()
    assert "2 photos relabelled" in act(client, own, "relabel", [*shown(client, own)[:2], stranger], to="wolf")
    assert "not one of this collection" in act(client, own, "relabel", shown(client, own), to="horse")
    assert "5 photos retired" in act(client, own, "retire", query="?label=wolf", all="on")
    assert (len(shown(client, own)), len(shown(client, own, show="retired"))) == (4, 5)
    assert "5 photos restored" in act(client, own, "restore", query="?show=retired", all="on")
    assert Photo.objects.get(pk=stranger.pk).label == "lion"


def test_a_photo_of_a_removed_class_needs_a_new_one_to_come_back(client, own):
    save_edit(own.class_set, entries_of(own.class_set)[:2], fingerprint(own.class_set))
    wolves = shown(client, own, show="retired")
    assert "no longer a class" in act(client, own, "restore", wolves)
    assert client.post(f"/photos/{wolves[0].pk}/", {"label": "wolf"}).status_code == 400
    assert client.post(f"/photos/{wolves[0].pk}/", {"label": "lion", "author": "A"}).status_code == 302
    assert own.photos.filter(is_retired=True).count() == 2


def test_a_photo_with_trials_can_be_retired_but_not_deleted(client, own):
    trial = play(make_study(collection=own), trials=1).trials.first()
    assert "Retire them instead" in act(client, own, "delete", [trial.photo, make_photo(own, "lion")])
    assert "1 photo retired" in act(client, own, "retire", [trial.photo])
    client.post(f"/collections/{own.pk}/delete/", {"confirm": "on"})
    assert own.photos.count() == 10


def test_networks_point_at_a_wrong_label(client, own, monkeypatch):
    class ByColour:
        def probabilities(self, images):
            return np.array([np.asarray(image).mean((0, 1)) / 320 for image in images])

    monkeypatch.setattr("experiments.worker.curation.load_network", lambda *_: ByColour())
    monkeypatch.setattr("experiments.worker.curation.SCREENED_AT_ONCE", 4)
    wrong = shown(client, own)[0]
    act(client, own, "relabel", [wrong], to="wolf")
    client.post(f"/collections/{own.pk}/screen/")
    run_jobs()
    assert shown(client, own, show="mislabelled") == shown(client, own, show="doubted") == [wrong]
    assert "checked every photo" in act(client, own, "relabel", [wrong], to="lion")
    assert shown(client, own, show="doubted") == []


def test_a_photos_page_shows_its_four_ladders(client, own):
    photo = own.photos.first()
    ladders = client.get(f"/photos/{photo.pk}/").context["ladders"]
    assert set(ladders) == {"crop", "colour", "resolution", "combined"}
    assert client.get(f"/photos/{photo.pk}/image.png", {"setting": str(ladders["combined"][3])}).status_code == 200


def test_a_collection_moves_only_to_classes_that_fit_its_photos(client, own):
    draft = make_study(opened=False, collection=own)
    address = f"/collections/{own.pk}/settings/"
    unfit = create_set("Unfit", own.owner, [Entry("lion"), Entry("tiger")])
    assert "has no class “wolf”" in client.post(address, {"name": "New", "class_set": unfit.pk}).text
    client.post(address, {"name": "New", "class_set": (fit := make_class_set()).pk})
    draft.refresh_from_db()
    assert (draft.collection.name, draft.collection.class_set, draft.class_set) == ("New", fit, fit)


def test_a_name_that_is_taken_leaves_no_empty_set_behind(client, own):
    assert client.post("/collections/new/", {"name": own.name.upper()}).status_code == 400
    assert list(client.get("/classes/").context["sets"]) == [own.class_set]


def test_others_see_a_shared_collection_but_change_none(client, own):
    shared = make_collection(1)
    client.force_login(make_user())
    assert [row[0] for row in client.get("/collections/").context["rows"]] == [shared]
    for collection, seeing, changing in ((shared, 200, 403), (own, 404, 404)):
        grid, photo = f"/collections/{collection.pk}/", f"/photos/{collection.photos.first().pk}/"
        assert {client.get(address).status_code for address in (grid, photo)} == {seeing}
        addresses = [photo, *(grid + page for page in ("", "add/", "screen/", "settings/", "delete/"))]
        assert {client.post(address).status_code for address in addresses} == {changing}
    client.force_login(make_user(admin=True))
    client.post(f"/collections/{own.pk}/delete/", {"confirm": "on"})
    assert list(Collection.objects.all()) == [shared]


@pytest.mark.parametrize("query", ["show=x", "label=%00", "search=%00"])
def test_a_malformed_filter_is_a_400(client, own, query):
    assert client.get(f"/collections/{own.pk}/?{query}").status_code == 400


def test_no_pages_queries_grow_with_the_data(client, own):
    client.force_login(make_user(admin=True))
    study = make_study(collection=own)
    addresses = ["/collections/", f"/collections/{own.pk}/", "/classes/", f"/classes/{own.class_set_id}/"]
    addresses += [f"/admin/experiments/{model}/" for model in ("photo", "collection", "classset", "study")]
    addresses += [f"/admin/experiments/{o._meta.model_name}/{o.pk}/change/" for o in (own, own.class_set, study)]

    def queries(address):
        with CaptureQueriesContext(connection) as captured:
            assert client.get(address).status_code == 200
        return len(captured)

    before = [min(queries(address), queries(address)) for address in addresses]
    make_study(owner=make_user(), collection=make_collection(owner=make_user()))
    for n in range(5):
        own.class_set.classes.create(name=str(n), position=n + 3)
        own.class_set.classes.update(members=["n02129165"])
        make_photo(own, "lion").verdicts.create(network="a", answer="wolf", score=1)
    assert list(map(queries, addresses)) == before
