"""Resized and recompressed copies: as duplicates, as training photos, and in galleries."""

import io

import pytest
from PIL import Image

from experiments.domain.design.readiness import assess
from experiments.domain.design.starter import FOLDER
from experiments.domain.design.studies import set_status
from experiments.domain.publishing import publicity
from experiments.models import Job, Observer, Photo
from laconic.core.likeness import Likenesses, likeness_of
from laconic.core.source import load_source
from tests.experiments.curation.test_imports import bring, outcomes
from tests.factories import make_collection, make_photo, make_study, run_jobs

pytestmark = pytest.mark.django_db
REAL = sorted(FOLDER.rglob("*.jpg"))


def copy_of(file, side=200, quality=60, mode="RGB"):
    image = load_source(file).convert(mode)
    image.thumbnail((side, side))
    image.save(jpeg := io.BytesIO(), "JPEG", quality=quality)
    return jpeg.getvalue()


def test_a_copy_finds_its_own_photo_and_no_other():
    index = Likenesses((file, likeness_of(load_source(file))) for file in REAL)
    assert len(REAL) > 20
    for file in REAL:
        assert index.copies_of(likeness_of(load_source(io.BytesIO(copy_of(file))))) == [file]


def test_plain_pictures_of_other_colours_are_no_copies():
    red, blue = (likeness_of(Image.new("RGB", (64, 64), colour)) for colour in ("red", "blue"))
    assert Likenesses([("red", red)]).copies_of(blue) == []


def test_a_near_copy_comes_in_retired_unless_it_is_a_version_of_the_same_item():
    own = make_collection(0)
    bring(own, {"lion/a.jpg": REAL[0].read_bytes()})
    own.photos.update(likeness=None)  # as release 0.1.0 stored it
    files = {"lion/small.jpg": copy_of(REAL[0]), "lion/b.jpg": REAL[1].read_bytes(), "wolf/b.jpg": copy_of(REAL[1])}
    assert outcomes(bring(own, files)) == dict(zip(files, ["near_copy", "added", "near_copy"], strict=True))
    assert {photo.name for photo in own.photos.filter(is_retired=False)} == {"lion/a.jpg", "lion/b.jpg"}
    versions = {"lion/c.jpg": REAL[2].read_bytes(), "lion/d.jpg": copy_of(REAL[2]), "t.csv": b"file,item\nc,x\nd,x"}
    assert set(outcomes(bring(own, versions)).values()) == {"added"}


def with_a_real_photo(content, class_set=None):
    collection = make_collection(2, class_set)
    bring(collection, {"lion/real.jpg": content})
    collection.photos.update(likeness=None)
    return collection


def test_a_baseline_may_not_learn_from_a_near_copy():
    study = make_study(opened=False, collection=with_a_real_photo(REAL[0].read_bytes()))
    for content, is_refused in ((copy_of(REAL[0]), True), (copy_of(REAL[1]), False)):
        observer = Observer(study=study, name="mean-image", training=with_a_real_photo(content, study.class_set))
        assert bool(assess(study, [observer]).classifier_problems) == is_refused


def test_a_gallery_holds_back_near_copies_and_versions_of_what_is_in_play():
    shown = make_study(collection=with_a_real_photo(REAL[0].read_bytes()))
    set_status(shown, "closed")

    def held_back(study):
        cells = study.cells.main().exclude(pk__in=publicity.public_cells(study))
        by_digest = {cell.photo for cell in study.cells.main() if publicity.is_withheld(cell.photo.digest)}
        assert by_digest == {cell.photo for cell in cells}
        return {photo.file_name for photo in by_digest}

    assert held_back(shown) == set()
    playing = make_study(collection=with_a_real_photo(copy_of(REAL[0])))
    assert (held_back(shown), list(publicity.studies_in_play(shown))) == ({"real.jpg"}, [playing])

    make_photo(collection := make_collection(2), "lion", item="leo", name="upright")
    set_status(first := make_study(collection=collection), "closed")
    make_photo(other := make_collection(2), "lion", item="leo")
    make_study(collection=other)
    assert held_back(first) == set()
    collection.photos.update(is_retired=True)
    make_photo(collection, "lion", item="leo")
    make_study(collection=collection, trials_per_person=1)
    assert held_back(first) == {"upright"}


def test_a_job_takes_the_likenesses_of_older_photos(monkeypatch):
    monkeypatch.setattr("experiments.worker.curation.COMPARED_AT_ONCE", 2)
    make_collection(1)
    Job.objects.create(kind=Job.Kind.LIKENESS)
    run_jobs()
    assert all(Photo.objects.values_list("likeness", flat=True))
