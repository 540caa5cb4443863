import html
import io
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from classifiers.mapping_table import read_mapping
from experiments.domain.design.studies import set_status
from experiments.domain.play import sessions
from experiments.domain.publishing import publicity
from experiments.models import MachineResult, Photo, Study, Trial
from experiments.views.publishing import gallery as views
from laconic.core.reductions import Setting
from tests.factories import make_photo, make_study, make_user, play
from tests.galleries import PLATFORM_ID, as_user, finished_study, rows, study_sharing, unzipped

pytestmark = pytest.mark.django_db


@pytest.fixture
def study():
    return finished_study(baselines=["mean-image"])


def published(study):
    publicity.publish_gallery(study, "For research only.")
    return f"/gallery/{study.slug}/"


def pictures(response):
    return set(re.findall(r'src="([^"]+\.png)"', response.text))


def tiles(response):
    return [tile for card in response.context["cards"] for row in card.rows for tile in row.tiles]


def test_each_original_stands_beside_its_minimal_images_with_their_bytes(study):
    Photo.objects.update(author="Ada <b>", licence="CC0-1.0")
    client = as_user(study.owner)
    page = client.get(f"/studies/{study.slug}/gallery/")
    served = {address: client.get(address).content for address in pictures(page)}
    found = [(trial.cell, trial.setting, trial.bytes) for trial in Trial.objects.all()]
    found += [(result.cell, result.minimal_setting, result.minimal_bytes) for result in MachineResult.objects.all()]
    assert len(found) == 6
    for cell, setting, size in found:
        folder = f"/studies/{study.slug}/gallery/photos/{cell.photo_id}/"
        assert len(served[f"{folder}{setting}.png"]) == size
        assert len(served[f"{folder}original.png"]) == cell.original_bytes
        assert f"<b>{size:,}</b> B" in page.text
    assert [tile.image.ratio for tile in tiles(page) if tile.kind == "human"] == [
        trial.bytes / trial.cell.original_bytes for trial in Trial.objects.order_by("cell__label")
    ]
    assert "Ada &lt;b&gt;, CC0-1.0" in page.text


def test_a_photos_page_keeps_the_filter_and_a_selection_without_images_has_no_zip():
    study = make_study(per_class=2, owner=make_user(), reductions=["colour"])
    client, root = as_user(study.owner), f"/studies/{study.slug}/gallery/"

    def follow(page, text):
        return client.get(html.unescape(re.search(rf'href="([^"]+)">{text}<', page.text)[1]))

    wolves = client.get(root, {"class": "wolf", "observer": "people"})
    first = follow(wolves, "Wolf")
    assert "Previous" not in first.text
    assert follow(follow(first, "Next →"), "Gallery(?=</a> /)").context["selection"] == wolves.context["selection"]
    assert "Download zip" not in wolves.text + first.text
    assert client.get(root + "images.zip").status_code == 404
    play(study)
    assert "Download zip" in client.get(root).text


def test_a_selection_shows_and_downloads_the_same_images():
    study = finished_study(reductions=["crop", "resolution"], players=2, baselines=["mean-image"])
    client, root = as_user(study.owner), f"/studies/{study.slug}/gallery/"
    query = {"class": "wolf", "reduction": "resolution", "observer": "mean-image", "kind": "minimal"}
    (tile,) = tiles(client.get(root, query))
    files = unzipped(client.get(root + "images.zip", query))
    (row,) = rows(files["manifest.csv"])
    assert {name: row[name] for name in query} == query
    assert len(files[row["file"]]) == int(row["bytes"]) == tile.image.bytes
    assert Image.open(io.BytesIO(files[row["file"]])).size == (int(row["width"]), int(row["height"]))

    files = unzipped(client.get(root + "images.zip"))
    listed = {row[column] for row in rows(files["manifest.csv"]) for column in ("file", "original_file")}
    assert listed == {name for name in files if name.endswith(".png")}
    assert len(listed) == 3 + sum(bool(tile.image) for tile in tiles(client.get(root)))


def test_the_class_mapping_and_the_models_download(study, client):
    root = published(study)
    assert read_mapping(io.BytesIO(client.get(root + "classes.tsv").getvalue())) == study.class_set.mapping()
    (model,) = rows(client.get(root + "models.csv").getvalue())
    assert (model["name"], model["source"]) == ("mean-image", study.observers.get().source)


def test_a_photos_page_replays_a_machines_path_and_any_counted_trial():
    study = finished_study(players=3, baselines=["mean-image"])
    set_status(study, Study.Status.OPEN)
    play(study, "wrong", steps=1)
    sessions.exclude(play(study, "gave_up"), "Not attending")
    cell = study.cells.get(label="lion")
    address = f"/studies/{study.slug}/gallery/photos/{cell.photo_id}/"
    page = as_user(study.owner).get(address).context
    assert [list(frame.setting) for frame in page["machine"].frames] == cell.machine_results.get().path
    assert "minimal image" in page["machine"].first.note
    assert [frame.setting for frame in page["person"].frames] == [Setting(*frame) for frame, _ in cell.frames[:3]]
    assert [text.split()[0] for text in page["person"].options.values()] == ["Right", "Right", "Right", "Wrong"]
    wrong = as_user(study.owner).get(address, {"trial": "4"}).context["person"]
    assert wrong.first.note.endswith("said “tiger”: wrong")


def test_the_gallery_is_private_until_its_owner_publishes_it_under_terms(study, client):
    root, form = f"/gallery/{study.slug}/", f"/studies/{study.slug}/gallery/publish/"
    photo = f"photos/{study.cells.first().photo_id}/"
    parts = ["", "images.zip", "classes.tsv", "models.csv", photo, photo + "original.png", photo + "0,0,9,9,48,4.png"]

    def statuses(visitor=client, root=root):
        return {visitor.get(root + part).status_code for part in parts}

    member, outsider = as_user(study.members.create(username="member")), as_user(make_user())
    assert statuses(outsider, f"/studies/{study.slug}/gallery/") == {404}
    assert member.post(form, {"terms": "Mine."}).status_code == 403
    assert as_user(study.owner).post(form, {"terms": " "}).status_code == 400
    assert statuses() == {404}
    assert root not in client.get("/gallery/").text

    as_user(study.owner).post(form, {"terms": "Cite <us>."})
    assert statuses() == {200}
    assert root in client.get("/gallery/").text
    assert "Cite &lt;us&gt;." in client.get(root).text
    assert b"Cite <us>." in unzipped(client.get(root + "images.zip"))["README.txt"]

    as_user(study.owner).post(form, {"take_down": ""})
    assert statuses() == {404}


@pytest.mark.parametrize("status", [Study.Status.OPEN, Study.Status.PAUSED])
def test_a_picture_that_any_running_study_uses_is_nowhere_public(study, client, status):
    root, photo = published(study), study.cells.get(label="tiger").photo
    folder = f"photos/{photo.pk}/"
    own = {address for address in pictures(client.get(root)) if folder in address}
    seen = client.get(root + folder + "original.png")
    assert "no-cache" in seen["Cache-Control"]
    assert client.get(root + folder + "original.png", headers={"If-None-Match": seen["ETag"]}).status_code == 304

    other = study_sharing(photo)
    set_status(other, status)
    assert len(own) > 1
    for address in [*own, root + folder, root + folder + "images.zip", root + "images.zip?class=tiger"]:
        assert client.get(address, headers={"If-None-Match": seen["ETag"]}).status_code == 404
    assert "1 photo is held back" in client.get(root).text
    for address in (root, f"{root}photos/{study.cells.get(label='lion').photo_id}/"):
        assert folder not in client.get(address).text
    files = unzipped(client.get(root + "images.zip"))
    assert {row["class"] for row in rows(files["manifest.csv"])} == {"lion", "wolf"}
    assert not [name for name in files if name.endswith(f"/{photo.pk}.png")]
    assert folder in as_user(study.owner).get(f"/studies/{study.slug}/gallery/").text
    advice = as_user(study.owner).get(f"/studies/{study.slug}/gallery/publish/").text
    assert "1 of other researchers’ studies" in advice
    assert other.slug not in advice

    set_status(other, Study.Status.CLOSED)
    assert client.get(root + folder).status_code == 200


def test_nothing_public_names_a_participant(study, client):
    root, session = published(study), study.sessions.get()
    pages = [client.get(root), *(client.get(f"{root}photos/{cell.photo_id}/") for cell in study.cells.all())]
    everything = b"".join([*(page.content for page in pages), *unzipped(client.get(root + "images.zip")).values()])
    for secret in (PLATFORM_ID, session.token, session.key, str(session)):
        assert secret.encode() not in everything


def test_bots_images_are_called_bots_and_never_published(client):
    study = finished_study(is_simulated=True)
    owner, root = as_user(study.owner), f"/studies/{study.slug}/gallery/"
    for address in (root, f"{root}photos/{study.cells.first().photo_id}/"):
        text = re.sub(r"<[^>]*>", " ", owner.get(address).text).replace("bots, not people", "")
        assert "Bots" in text
        assert not re.search(r"people|person", text, re.IGNORECASE)
    files = unzipped(owner.get(root + "images.zip"))
    assert not re.search(rb"people|human", files["manifest.csv"] + " ".join(files).encode())
    assert owner.post(root + "publish/", {"terms": "Any."}).status_code == 400
    assert client.get(f"/gallery/{study.slug}/").status_code == 404


def test_what_the_gallery_does_not_have_is_not_found(study, client):
    root, photo = published(study), study.cells.first().photo_id
    unused = make_photo(study.collection, "lion").pk
    for part in (
        *("?class=unicorn", "?reduction=colour", "?observer=nobody", "images.zip?kind=x"),
        *(f"photos/{unused}/", f"photos/{unused}/original.png", f"photos/{'9' * 30}/"),
        *(f"photos/{photo}/0,0,49,36,48,256.png", f"photos/{photo}/0,0,9,9,48,0.png"),
    ):
        assert client.get(root + part).status_code == 404, part
    for part in ("?page=-3", "?page=x", f"photos/{photo}/?trial=99"):
        assert client.get(root + part).status_code == 200, part


def test_a_study_with_nothing_to_show_says_so():
    draft, fresh = make_study(opened=False, owner=make_user()), make_study(owner=make_user())
    assert "Open the study" in as_user(draft.owner).get(f"/studies/{draft.slug}/gallery/").text
    root = f"/studies/{fresh.slug}/gallery/"
    assert "Nothing yet" in as_user(fresh.owner).get(root).text
    assert "No trial of this photo" in as_user(fresh.owner).get(f"{root}photos/{fresh.cells.first().photo_id}/").text


def test_pages_show_every_photo_once_in_a_fixed_number_of_queries(client, monkeypatch):
    def queries(address):
        client.get(address)  # the first visit looks for near copies
        with CaptureQueriesContext(connection) as captured:
            client.get(address)
        return len(captured)

    small, large = finished_study(), finished_study(per_class=3, players=2)
    assert queries(published(small)) == queries(published(large))
    assert len({queries(f"{published(one)}photos/{one.cells.first().photo_id}/") for one in (small, large)}) == 1

    monkeypatch.setattr(views, "MOST_PHOTOS_A_PAGE", 4)
    page = client.get(published(large), {"reduction": "crop"})
    shown = list(page.context["page"])
    while link := re.search(r'href="([^"]*)" rel="next"', page.text):
        page = client.get(published(large) + html.unescape(link[1]))
        shown += page.context["page"]
    assert shown == [cell.photo_id for cell in large.cells.order_by("label", "photo_id")]


def test_the_public_may_download_only_so_many_zips(study, client, monkeypatch):
    monkeypatch.setattr(views, "ZIPS_PER_ADDRESS", 1)
    monkeypatch.setattr(views.allowances, "PERIOD_SECONDS", 10**9)  # so that none ends during the test
    address = published(study) + "images.zip"
    assert [client.get(address).status_code for _ in range(2)] == [200, 429]
