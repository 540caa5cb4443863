import io
import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from django.apps import apps
from django.conf import settings as site_settings
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import IntegrityError, connections

from experiments.domain.base import store
from experiments.domain.ops import backup
from experiments.domain.ops.backup import PASSING, write_backup
from experiments.domain.ops.restore import restore_backup
from experiments.domain.results import reports
from experiments.models import Photo, Session, Study
from laconic.cli import main
from laconic.core.errors import LaconicError
from tests.factories import make_study, make_user, play
from tests.fixtures.scripted import fill_site

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def own_store(settings, tmp_path):
    settings.MEDIA_ROOT, settings.LOCALE_PATHS = tmp_path / "data" / "store", [tmp_path / "data" / "locale"]


@pytest.fixture
def small_backup():
    """Of a site that has since been emptied."""
    play(make_study(per_class=2, reductions=["resolution"]))
    write_backup(file := io.BytesIO())
    empty_site()
    return file.getvalue()


def empty_site():
    call_command("flush", interactive=False)
    shutil.rmtree(site_settings.MEDIA_ROOT.parent)


def everything():
    models = [m for m in apps.get_models(include_auto_created=True) if m._meta.label_lower not in PASSING]
    rows = {model._meta.label: list(model.objects.order_by("pk").values()) for model in models}
    return rows, {path: path.read_bytes() for path in site_settings.MEDIA_ROOT.parent.rglob("*") if path.is_file()}


def rewritten(content, change):
    """The zip, with each member as change(name, content) gives it, or without it."""
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            if (changed := change(name, old.read(name))) is not None:
                new.writestr(name, changed)
    return file


def test_everything_comes_back(tmp_path, monkeypatch):
    monkeypatch.setattr(reports, "draw", lambda *arguments, **options: b"")  # slow, and not kept
    fill_site()
    (translation := site_settings.LOCALE_PATHS[0] / "es" / "django.po").parent.mkdir(parents=True)
    translation.write_text("# Spanish")
    rows, files = everything()
    assert [name for name, table in rows.items() if not table] == []
    path = tmp_path / "backup.zip"
    assert CliRunner().invoke(main, ["backup", str(path)]).exit_code == 0
    assert path.stat().st_mode & 0o077 == 0
    assert "exists already" in CliRunner().invoke(main, ["backup", str(path)]).stderr
    empty_site()
    result = CliRunner().invoke(main, ["restore", "-"], input=path.read_bytes())
    assert f"{sum(map(len, rows.values())):,} rows and {len(files):,} files" in result.stdout
    assert everything() == (rows, files)
    assert make_user().pk > max(user["id"] for user in rows["auth.User"])


def test_a_live_site_is_backed_up_at_one_moment_and_nobody_waits(monkeypatch):
    study = make_study(per_class=2, reductions=["resolution"])
    play(study)
    before, write_table = everything()[0], backup._write_table

    def with_somebody_playing(archive, name, model):
        if name == "experiments.trial":
            with ThreadPoolExecutor(1) as other:
                other.submit(play, study).result(timeout=20)
                other.submit(connections.close_all)
        return write_table(archive, name, model)

    monkeypatch.setattr(backup, "_write_table", with_somebody_playing)
    write_backup(file := io.BytesIO())
    assert Session.objects.count() == 2
    empty_site()
    restore_backup(file)
    assert everything()[0] == before


def test_a_restore_overwrites_nothing(small_backup):
    name = next(name for name in zipfile.ZipFile(io.BytesIO(small_backup)).namelist() if name.startswith("store/"))
    store.write(name := name.removeprefix("store/"), b"somebody else's")
    with pytest.raises(LaconicError, match="has a different store/"):
        restore_backup(io.BytesIO(small_backup))
    assert store.read(name) == b"somebody else's"

    default_storage.delete(name)
    make_user()
    before = everything()
    with pytest.raises(LaconicError, match="already holds data"):
        restore_backup(io.BytesIO(small_backup))
    assert everything() == before


def test_a_bad_backup_restores_no_row_and_a_good_one_can_follow(small_backup):
    def with_manifest(**changes):
        return lambda name, content: json.dumps(json.loads(content) | changes) if name == "manifest.json" else content

    def without_rows(table):
        return lambda name, content: b"" if name == f"tables/experiments.{table}.jsonl" else content

    def with_actions_of_no_trial(name, content):
        if name != "tables/experiments.action.jsonl":
            return content
        manifest = json.loads(zipfile.ZipFile(io.BytesIO(small_backup)).read("manifest.json"))
        rows = json.loads(content)
        rows[0][manifest["tables"]["experiments.action"]["columns"].index("trial_id")] = 10**9
        return json.dumps(rows)

    at = small_backup.index(b"IDAT") + 5
    bad = [
        (io.BytesIO(b""), "not a Laconic backup"),
        (io.BytesIO(small_backup[: len(small_backup) // 2]), "cut short"),
        (io.BytesIO(small_backup[:-1]), "cut short"),
        (io.BytesIO(small_backup[:at] + bytes([small_backup[at] ^ 1]) + small_backup[at + 1 :]), "Bad CRC"),
        (rewritten(small_backup, lambda name, content: None if "photos/" in name else content), "files of"),
        (rewritten(small_backup, without_rows("action")), "action has 0 rows"),
        (rewritten(small_backup, with_actions_of_no_trial), "refused the backup's rows"),
        (rewritten(small_backup, with_manifest(format=99)), "newer Laconic"),
        (rewritten(small_backup, with_manifest(migrations=[["experiments", "9999_later"]])), "newer Laconic"),
    ]
    for file, reason in bad:
        with pytest.raises(LaconicError, match=reason):
            restore_backup(file)
        assert not Study.objects.exists()
    restore_backup(io.BytesIO(small_backup))
    assert Session.objects.get().trials.count() == 4
    with pytest.raises(IntegrityError):  # the foreign keys are in force
        Session.objects.update(study_id=10**9)


def test_a_backup_that_lacks_photos_says_so(tmp_path):
    make_study(opened=False, per_class=1)
    default_storage.delete(store.source_name(Photo.objects.first().digest))
    result = CliRunner().invoke(main, ["backup", str(tmp_path / "backup.zip")])
    assert result.exit_code == 1
    assert "lacks 1 " in result.stderr
