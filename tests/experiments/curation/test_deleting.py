"""A picture that no photo uses leaves the store, whatever imports are doing."""

import io
import os
import sys
import zipfile
from contextlib import contextmanager

import numpy as np
import pytest
from click.testing import CliRunner
from django.core.files.storage import default_storage
from django.utils import timezone
from PIL import Image

from experiments.domain.base import pictures, store
from experiments.domain.curation import importing, photos
from experiments.domain.curation.intake import Intake
from experiments.domain.ops.backup import file_names, write_backup
from experiments.models import Import, Job, Photo
from laconic.cli import main
from laconic.core.entropy import encode_png
from laconic.core.reductions import original
from tests.experiments.curation.test_imports import bring
from tests.factories import make_collection, make_photo, run_jobs

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def own_store(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "store"


def stored():
    return {store.digest_behind(name) or name for name in file_names(default_storage)}


def used():
    return set(Photo.objects.values_list("digest", flat=True))


def lions(count):
    pixels = np.random.default_rng(1).integers(0, 255, (count, 20, 20, 3), np.uint8)
    return {f"lion/{number}.png": encode_png(Image.fromarray(each)) for number, each in enumerate(pixels)}


def test_pixels_frames_and_a_failed_imports_upload_go_at_once():
    collection = make_collection(1)
    alone, shared, stays = collection.photos.all()
    store.frame_png(alone.digest, original(alone.size), keep=True)
    make_collection(0).photos.create(label="lion", digest=shared.digest, width=1, height=1)
    Import.objects.create(collection=collection)  # unfinished
    store.write("uploads/failed", b"a zip of them")
    failed = Job.objects.create(kind="import", status="failed")
    Import.objects.create(collection=collection, job=failed, uploads=[["photos.zip", 13, "uploads/failed"]])
    photos.delete(collection.photos.exclude(pk=stays.pk))
    assert stored() == {shared.digest, stays.digest} and not Job.objects.filter(kind="tidy").exists()


def test_what_a_dying_process_leaves_is_in_no_backup_and_a_worker_removes_it(monkeypatch):
    collection = make_collection(1)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(pictures, "remove_unused", sys.exit)
        photos.delete(collection.photos.filter(label="lion"))
    assert len(stored()) == 3
    write_backup(backup := io.BytesIO())
    assert sum(name.startswith("store/") for name in zipfile.ZipFile(backup).namelist()) == 2
    Job.objects.update(due_at=timezone.now())
    run_jobs()
    assert stored() == used()


def test_an_import_keeps_a_picture_that_is_deleted_elsewhere_just_before_it_commits(monkeypatch):
    first, second, commit = make_collection(0), make_collection(0), Intake.commit
    bring(first, lions(2))

    def delete_then_commit(intake, batch):
        photos.delete(first.photos.all())
        return commit(intake, batch)

    monkeypatch.setattr(Intake, "commit", delete_then_commit)
    bring(second, lions(2))
    assert second.photos.count() == 2 and stored() == used()


@pytest.mark.parametrize("is_killed", [False, True])
def test_an_import_that_is_cut_short_leaves_no_picture_without_a_photo(monkeypatch, is_killed):
    def stop(done, total):
        if done:
            raise KeyboardInterrupt

    @contextmanager
    def without_last_words():
        yield pictures.ImportWatch()

    anothers = make_photo(make_collection(0), "lion")  # as if of another site, which used this store earlier
    Photo.objects.all().delete()
    os.utime(default_storage.path(store.source_name(anothers.digest)), (0, 0))
    if is_killed:
        monkeypatch.setattr(pictures, "watching_import", without_last_words)
    with pytest.raises(KeyboardInterrupt):
        bring(make_collection(0), lions(importing.BATCH + 10), stop)
    if is_killed:
        run_jobs()
        assert len(stored()) > importing.BATCH + 1
        Job.objects.update(due_at=timezone.now())
        run_jobs()
    assert len(used()) == importing.BATCH and stored() == used() | {anothers.digest}

    assert CliRunner().invoke(main, ["tidy"], input="n\n").exit_code == 1 and anothers.digest in stored()
    assert "Deleted 1 pictures" in CliRunner().invoke(main, ["tidy", "--yes"]).output and stored() == used()
