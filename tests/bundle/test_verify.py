"""On the bundle of the first release, which every later one must verify."""

import csv
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from laconic.bundle import verify as verifying
from laconic.bundle.codebook.columns import SIX
from laconic.bundle.verdicts import Referee
from laconic.bundle.verify import verify
from laconic.cli import main
from laconic.core.errors import LaconicError
from laconic.core.reductions import original

BUNDLE = Path(__file__).parents[1] / "fixtures" / "0.1.0" / "bundle.zip"


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(BUNDLE, tmp_path / "unpacked")
    return tmp_path / "unpacked"


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def change_row(path, where=None, **values):
    """Changes the first row that matches, and returns it as it was."""
    rows = read(path)
    row = next(row for row in rows if (where or {}).items() <= row.items())
    before = dict(row)
    row.update(values)
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(row))
        writer.writeheader()
        writer.writerows(rows)
    return before


def said_of(report, file):
    return " ".join(line for line in report.differences if line.startswith(file))


def test_an_untouched_bundle_verifies(folder):
    result = CliRunner().invoke(main, ["verify", str(BUNDLE), "--paths", "--json"])
    report, images = json.loads(result.stdout), read(folder / "minimal_images.csv")
    assert (result.exit_code, report["differences"], report["unchecked"]) == (0, [], [])
    assert report["images"] == len(images)
    assert {image["kind"] for image in images} == {"human", "minimal", "confident"}
    assert report["verdicts"] == sum(image["kind"] != "human" for image in images) + len(read(folder / "verdicts.csv"))
    assert report["files"] == len(zipfile.ZipFile(BUNDLE).namelist()) - 1


def test_a_bundle_zipped_again_inside_a_folder_verifies(folder, tmp_path):
    again = shutil.make_archive(tmp_path / "again", "zip", tmp_path, folder.name)
    result = CliRunner().invoke(main, ["verify", again, "--no-classify"])
    assert result.exit_code == 0
    assert "simulated" in result.stdout
    assert "Nothing differs" in result.stdout


def test_changed_missing_and_cut_files_are_named(folder):
    first, second = (row["file"] for row in read(folder / "minimal_images.csv")[:2])
    Image.new("RGB", (3, 3)).save(folder / first)
    (folder / second).unlink()
    lines = (folder / "actions.csv").read_bytes().splitlines(keepends=True)
    (folder / "actions.csv").write_bytes(b"".join(lines[:11]))
    (folder / (photo := read(folder / "photos.csv")[-1]["file"])).write_text("no picture")
    report = verify(folder, classify=False)
    assert "has changed" in said_of(report, first)
    assert "other pixels" in said_of(report, first)
    assert "is missing" in said_of(report, second)
    assert f"has 10 rows in place of {len(lines) - 1}" in said_of(report, "actions.csv")
    assert "not the photo of the study" in said_of(report, photo)
    assert CliRunner().invoke(main, ["verify", str(folder)]).exit_code == 1


def test_wrong_records_are_found_by_measuring_and_classifying(folder):
    table = folder / "minimal_images.csv"
    miscounted = change_row(table, {"kind": "human"}, bytes=1)
    unreduced = change_row(table, {"kind": "minimal", "reduction": "resolution"}, scale=48)
    other = next(row for row in reversed(read(table)) if row["kind"] == "confident")
    change_row(table, other, blank_like="FALSE" if other["blank_like"] == "TRUE" else "TRUE")
    misjudged = change_row(folder / "verdicts.csv", {"answer": "wolf"}, answer="lion")
    report = verify(folder, paths=True)
    assert f"bytes is {int(miscounted['bytes']):,} here, and 1 in the bundle" in said_of(report, miscounted["file"])
    assert "is not minimal" in said_of(report, unreduced["file"])
    assert "blank-like here" in said_of(report, other["file"])
    assert "said lion, but here" in said_of(report, misjudged["file"])


def test_an_image_that_the_classifier_gets_wrong_is_found(folder):
    photo = change_row(folder / "photos.csv", {"label": "lion", "role": "main"}, label="wolf")["photo"]
    report = verify(folder, paths=True)
    wrong = [line for line in report.differences if line.startswith("images/")]
    assert all(f"/{photo}.png" in line for line in wrong)
    for words in ("is not correct here", "is not confident here", "has a path through"):
        assert any(words in line for line in wrong)


def test_what_cannot_be_checked_does_not_pass(folder, monkeypatch):
    monkeypatch.setattr(verifying, "ENCODER", "another encoder")
    (folder / read(folder / "observers.csv")[0]["file"]).write_text("no weights")
    encoder, classifier = verify(folder).unchecked
    assert "another encoder" in encoder
    assert "mean-image could not be loaded" in classifier


def test_a_bundle_does_not_choose_a_weights_file(folder):
    for table in ("observers.csv", "machine_results.csv"):
        change_row(folder / table, observer="resnet18@weights.safetensors")
    change_row(folder / "observers.csv", file="")
    assert "--model" in verify(folder).unchecked[0]


def test_rounding_is_a_close_call_and_no_difference():
    class Undecided:
        def probabilities(self, images):
            return np.array([[0.49999, 0.50001]])

    referee = Referee(Undecided(), ["lion", "wolf"], Image.new("RGB", (4, 4)), "lion")
    (disagreement,) = referee.answer(dict(zip((c.name for c in SIX), original((4, 4)), strict=True)), "it", "lion")
    assert disagreement.is_rounding


@pytest.mark.parametrize(
    "content", [b"", b"session,position\n", BUNDLE.read_bytes()[:-100]], ids=["empty", "csv", "cut"]
)
def test_what_is_no_whole_bundle_is_refused(tmp_path, content):
    (tmp_path / "file.zip").write_bytes(content)
    with pytest.raises(LaconicError, match="not a"):
        verify(tmp_path / "file.zip")


def test_a_bundle_cannot_name_files_outside_itself(folder):
    with (folder / "SHA256SUMS").open("a") as sums:
        sums.write("0  ../outside.txt\n")
    with pytest.raises(LaconicError, match="outside itself"):
        verify(folder)
