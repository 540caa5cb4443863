"""What each release made must open in this one, with nothing lost."""

import csv
import io
import json
import re
import shutil
import zipfile
from base64 import b64decode

import numpy as np
import pytest

from laconic.bundle.verify import verify
from laconic.core import matched
from tests.system.site import ROOT

RELEASES = sorted(path.parent for path in (ROOT / "tests/fixtures").glob("*/backup.zip"))
SELF_FILLING = ("auth.permission", "contenttypes.contenttype")  # migrations add rows to these
TYPED_REASON = "Scripted to be excluded"  # since 0.2.0 a private note


def contents(backup):
    """Its tables as lists of rows, and its files' checksums."""
    with zipfile.ZipFile(backup) as archive:
        tables = {
            name: [
                dict(zip(table["columns"], row, strict=True))
                for line in archive.read(f"tables/{name}.jsonl").splitlines()
                for row in json.loads(line)
            ]
            for name, table in json.loads(archive.read("manifest.json"))["tables"].items()
        }
        return tables, {each.filename: each.CRC for each in archive.infolist() if each.filename.startswith("store/")}


def exported(bundle):
    with zipfile.ZipFile(bundle) as archive:
        names = [name for name in archive.namelist() if name.endswith(".csv") and name != "codebook.csv"]
        tables = {name: list(csv.DictReader(io.StringIO(archive.read(name).decode(), ""))) for name in names}
    for row in tables["actions.csv"]:
        row["pixel_ratio"] = float(row["pixel_ratio"])  # SQLite writes 2.0, and Postgres 2
    for row in tables["sessions.csv"]:
        row["status"] = row["status"].replace("playing", "dropped_out")  # by now
    return tables


def assert_kept(old, new):
    """Later versions may add tables and columns."""
    for name, rows in old.items():
        now = new[name][: len(rows)] if name in SELF_FILLING else new[name]
        assert [{column: row[column] for column in rows[0]} for row in now] == rows, name


def assert_scores_moved(old, new):
    """0.1.0 kept scores with each search. Takes out of both sets of tables what it has checked."""
    for result, scored in zip(old["experiments.machineresult"], new["experiments.ladderscores"], strict=True):
        scores = np.array(result.pop("scores"))
        assert np.frombuffer(b64decode(scored["scores"]), "<f8").tolist() == scores.ravel().tolist()
        assert scored["answers"] == matched.top_answers(scores).tolist()
        assert scored["confidences"] == matched.confidences(scores).tolist()
        assert (scored["observer_id"], scored["cell_id"]) == (result["observer_id"], result["cell_id"])
        assert scored["last_frame_answer"] == result.pop("last_frame_answer")
        del result["matched_step"], result["matched_answer"], result["matched_bytes"]  # the guess at a score of 0.5
    old["experiments.machineresult"] = [row for row in old["experiments.machineresult"] if row["search_version"]]

    def work(jobs, kind):
        return sorted((job["observer_id"], job["photo_id"], job["status"]) for job in jobs if job["kind"] == kind)

    assert work(new["experiments.job"], "score") == work(old["experiments.job"], "search")
    for tables in (old, new):
        tables["experiments.job"] = [job for job in tables["experiments.job"] if job["kind"] not in ("score", "search")]


def assert_first_release_migrated(old, new):
    """Checks what 0.2.0 moved or renamed, and leaves the two sets of tables alike."""
    for row in old["experiments.session"]:
        row["exclusion_note"] = row["exclusion_reason"]
        row["exclusion_reason"] = row["exclusion_reason"].replace(TYPED_REASON, "other")
    # Stored results may quote a typed reason, so they are computed afresh.
    del old["experiments.report"], old["experiments.reportfile"]
    for row in old["experiments.importline"]:
        row["photo_import_id"] = row.pop("run_id")
    assert_scores_moved(old, new)
    assert new["experiments.job"].pop()["kind"] == "likeness"
    assert all(row["has_plain_texts"] for row in new["experiments.study"])  # they were not written as Markdown


def assert_whole(site, release):
    site.run("laconic", "export", "ladder", "-o", "bundle.zip")  # which migrates
    old_export = exported(release / "bundle.zip")
    for row in old_export["sessions.csv"]:
        row["exclusion_reason"] = row["exclusion_reason"].replace(TYPED_REASON, "Another reason")
    assert_kept(old_export, exported(site.folder / "bundle.zip"))
    for bundle in (release / "bundle.zip", site.folder / "bundle.zip"):
        report = verify(bundle)
        assert report.verdicts
        assert report.differences == report.unchecked == []

    site.run("laconic", "backup", "again.zip")
    (old_tables, old_files), (tables, files) = contents(release / "backup.zip"), contents(site.folder / "again.zip")
    if release.name == "0.1.0":
        assert_first_release_migrated(old_tables, tables)
    assert_kept(old_tables, tables)
    assert files == old_files


def test_every_release_in_the_changelog_has_its_folder():
    versions = re.findall(r"^## ([\d.]+)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(versions) == [release.name for release in RELEASES] != []


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_an_old_data_folder_opens(site, release):
    shutil.copytree(release / "data", site.folder / "data")
    assert_whole(site, release)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_an_old_sqlite_backup_moves_to_postgres_and_the_study_goes_on(postgres, site, release):
    site.environment["DATABASE_URL"] = postgres.url
    site.run("laconic", "restore", release / "backup.zip")
    assert_whole(site, release)
    site.run("python", "-c", GO_ON)


GO_ON = """
import django
django.setup()
from django.test import Client
from experiments.domain.design.studies import set_status
from experiments.models import Study
from tests.factories import play

study = Study.objects.get(slug="ladder")
set_status(study, "open")
assert play(study, platform_id="newcomer").status == "completed"
client = Client(headers={"host": "localhost"})
assert client.login(username=study.owner.username, password="password")
for tab in ("", "participants/", "results/", "gallery/", "export/", "challenge/"):
    assert client.get(f"/studies/ladder/{tab}").status_code == 200, tab
"""
