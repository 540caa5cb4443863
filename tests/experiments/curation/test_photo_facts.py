"""Attributes, items and the focus, from a table to the pages, the game and the exports."""

import csv
import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from experiments.domain.base import store
from experiments.domain.design.layout import draw_photos
from experiments.domain.design.readiness import assess
from experiments.domain.play.capacity import still_needed
from experiments.domain.results.export.tables import tables_of, write_table
from experiments.models import Photo
from laconic.files.datasets import Choices
from tests.experiments.curation.test_imports import bring
from tests.factories import make_collection, make_photo, make_study, make_user, play
from tests.photo_files import picture

pytestmark = pytest.mark.django_db


@pytest.fixture
def own(client):
    client.force_login(user := make_user())
    return make_collection(0, owner=user)


def marked(format="PNG", orientation=1):
    """1024 × 600 as it is stored, and white about (200, 100)."""
    image = Image.new("RGB", (1024, 600))
    image.paste("white", (190, 90, 210, 110))
    (exif := Image.Exif())[0x0112] = orientation
    image.save(file := io.BytesIO(), format, exif=exif)
    return file.getvalue()


@pytest.mark.parametrize(
    ("format", "orientation"), [*(("JPEG", turn) for turn in range(1, 9)), ("TIFF", 6), ("TIFF", 3), ("WEBP", 8)]
)
def test_the_focus_turns_and_shrinks_with_its_photo(own, format, orientation):
    bring(own, {"lion/a": marked(format, orientation), "lion/t.csv": b"file,focus_x,focus_y\nlion/a,200,100"})
    photo = own.photos.get()
    ys, xs = np.nonzero(np.asarray(store.source(photo.digest))[..., 0] > 128)
    assert photo.focus == pytest.approx((xs.mean(), ys.mean()), abs=1)


@pytest.mark.parametrize(
    ("table", "focus", "remark"),
    [
        ('file,focus\na,"200, 100"', (100, 50), ""),
        ("file;Focus X;Focus Y\na;0,25;0,5", (128, 150), ""),
        ('file,focus_x,focus_y\na,"1,000",100', (500, 50), ""),
        ("file;focus_x;focus_y\na;1.000;100,5", (500, 50), ""),
        ("file,xmin,ymin,xmax,ymax\na,0,0,8,8\na,100,50,300,150", (100, 50), ""),
        ("file,box_x,box_y,box_width,box_height\na,100,50,200,100", (100, 50), ""),
        ("ImageId,PredictionString\na,n02129165 0 0 8 8 n02129165 100 50 300 150 ", (100, 50), ""),
        ("file,x,y\na,200,100", None, ""),
        ("file,focus_x,focus_y\na,2000,100", None, "lies outside"),
        ("file,focus_x,focus_y\na,left,100\nb,1,2", None, "neither a point nor a box"),
    ],
)
def test_ways_to_give_a_focus_and_a_bad_one_costs_no_photo(own, table, focus, remark):
    run = bring(own, {"lion/a.png": marked(), "t.csv": table.encode()})
    assert own.photos.get().focus == focus
    assert remark in run.lines.get(outcome="added").detail


def test_other_columns_become_attributes_and_a_second_table_replaces_them_only_if_asked(own):
    photo = {"a.png": picture(1)}
    bring(own, photo | {"t.csv": b"file,label,Item,View,Notes\na,lion,7.0,upright,"})
    assert (own.photos.get().item, own.photos.get().attributes) == ("7", {"view": "upright"})
    second = photo | {"t.csv": b"file,label,view,size\na,lion,inverted,big"}
    assert "keeps its own view" in bring(own, second).lines.get().detail
    assert own.photos.get().attributes == {"view": "upright", "size": "big"}
    bring(own, second, choices=Choices(overwrite=True))
    assert own.photos.get().attributes == {"view": "inverted", "size": "big"}


def test_an_imports_sample_takes_whole_items(own):
    table = "file,item\n" + "".join(f"{n}.png,item{n // 2}\n" for n in range(20))
    bring(own, {f"lion/{n}.png": picture(n) for n in range(20)} | {"t.csv": table.encode()}, per_class=6)
    assert (own.photos.count(), len({photo.item for photo in own.photos.all()})) == (6, 3)


@pytest.mark.parametrize("name", ["view", "2020", 'é"=%'])
def test_the_grid_filters_by_attribute_and_item(client, own, name):
    photos = [make_photo(own, "lion", attributes={name: value}, item=value[0]) for value in ("1", "10", "é", "É")]

    def shown(**filters):
        return list(client.get(f"/collections/{own.pk}/", filters).context["page"])

    assert shown(where=f"{name}\t1") == photos[:1]
    assert shown(where=[f"{name}\té", ""]) == photos[2:3]
    assert shown(where=[f"{name}\té", "other\tx"]) == []
    assert shown(item="1") == photos[:2]


def test_a_photos_page_edits_them_and_a_click_sets_the_focus(client, own, live_server, page):
    photo = make_photo(own, "lion", size=(200, 100), attributes={"view": "upright", "size": "big"})
    make_photo(own, "lion", item="Leo")
    page.context.add_cookies([{"name": "sessionid", "value": client.session.session_key, "url": live_server.url}])
    page.goto(f"{live_server.url}/photos/{photo.pk}/")
    for label, text in {"view": "", "Item": "leo", "New attribute": "Age", "Its value": "3"}.items():
        page.get_by_label(label, exact=True).fill(text)
    side = page.locator(".whole svg").bounding_box()["width"]
    page.locator(".whole svg").click(position={"x": side * 0.252, "y": side * 0.352})
    expect(page.get_by_text("Saved.")).to_be_visible()
    photo.refresh_from_db()
    assert (photo.focus, photo.item, photo.attributes) == ((50, 20), "Leo", {"size": "big", "age": "3"})
    assert client.post(f"/photos/{photo.pk}/", {"label": "lion", "focus": "200, 5"}).status_code == 400


def with_versions(items_a_class):
    collection = make_collection(0)
    for label in ("lion", "tiger"):
        for number in range(items_a_class):
            for view in ("upright", "inverted"):
                make_photo(collection, label, item=f"{label}{number}", attributes={"point of view": view})
    return collection


def test_nobody_meets_an_item_twice_and_edits_leave_an_open_study_alone():
    study = make_study(
        collection=with_versions(3), reductions=["colour"], practice_trials=1, catch_trials=1, judgements_wanted=1
    )
    items = dict(Photo.objects.values_list("pk", "item"))
    Photo.objects.update(item="", attributes={}, focus_x=1, focus_y=1)
    assert still_needed(study) == 2
    for _ in range(2):
        met = [items[photo] for photo in play(study).trials.values_list("photo", flat=True)]
        assert len(met) == len(set(met)) == 6
    assert still_needed(study) == 0
    assert {cell.focus for cell in study.cells.all()} == {None}
    write_table(study, tables_of(study)["trials"], file := io.BytesIO())
    rows = list(csv.DictReader(io.StringIO(file.getvalue().decode("utf-8-sig"))))
    assert all(row["item"] == items[int(row["photo"])] for row in rows)
    assert {row["attribute_point_of_view"] for row in rows} == {"upright", "inverted"}


def test_a_draft_counts_items_and_draws_whole_ones():
    study = make_study(opened=False, collection=with_versions(4), photos_per_class=4, trials_per_person=5)
    assert len({pick.item for pick in draw_photos(study).main}) == 4
    assert "Lower the trials to 4" in " ".join(assess(study).problems)
