import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from laconic.cli import main
from tests.photo_files import as_folder, picture
from tests.toys import noise


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    """Of the default classes, the toy classifier calls red a bear, green a bird and blue a cat."""
    monkeypatch.setenv("LACONIC_CLASSIFIERS", "hue=tests.toys:Hue")
    monkeypatch.chdir(tmp_path)
    for name in ("Bear/a.png", "more/bear/a.png", "cat/[red].png", "holiday/b.png"):
        Path(name).parent.mkdir(parents=True)
        noise((40, 30), len(name), (250, 20, 20)).save(name)


def laconic(line):
    return CliRunner().invoke(main, line.split())


def test_json_has_a_line_for_each_result_and_out_a_file_for_each_image():
    result = laconic("minimise Bear/a.png more cat --model hue --json --out found")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(line["photo"], line["label"]) for line in lines[::4]] == [
        ("Bear/a.png", "bear"),
        ("more/bear/a.png", "bear"),
        ("cat/[red].png", "cat"),
    ]
    assert [line["reduction"] for line in lines] == ["crop", "colour", "resolution", "combined"] * 3
    assert (lines[-1]["minimal"], lines[-1]["confident"], lines[-1]["path"]) == (None, None, [])
    assert len(list(Path("found").iterdir())) == 16
    for line in lines[:8]:
        found = line["minimal"]
        assert line["path"][-1] == found["setting"]
        laconic(f"reduce {line['photo']} --out again.png --setting {','.join(map(str, found['setting']))}")
        assert Path("again.png").read_bytes() == Path(found["file"]).read_bytes()
        assert Path("again.png").stat().st_size == found["bytes"]


def test_the_table_shows_both_images_or_says_why_there_is_none():
    output = laconic("minimise Bear cat --model hue --reduction color").stdout
    assert [line.split()[1].rstrip("*") for line in output.splitlines() if "colour " in line[:9]] == [
        "confident",
        "minimal",
    ]
    assert "cat/[red].png: cat, hue\n The whole photo is misclassified" in output


def test_an_unreadable_photo_costs_the_others_nothing():
    as_folder(Path("Bear"), {"broken.png": picture(1)[:60], "notes.txt": b"no photo"})
    result = laconic("minimise Bear more --model hue --reduction colour --json")
    assert (result.exit_code, len(result.stdout.splitlines())) == (1, 2)
    assert "1 of 3 photos could not be read.\nBear/broken.png: not a readable image" in result.stderr


def test_the_label_can_be_given_and_so_can_the_classes():
    Path("classes.csv").write_text("class\nwarm\nleafy\ncold\n")
    result = laconic("minimise holiday/b.png --label Warm --classes classes.csv --model hue --reduction crop --json")
    assert json.loads(result.stdout)["label"] == "warm"


def test_reduce_without_a_setting_writes_the_source():
    noise((1024, 600)).save("large.jpg")
    assert "512 × 300" in laconic("reduce large.jpg --out new/source.png").stdout
    with Image.open("new/source.png") as source:
        assert source.size == (512, 300)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("minimise holiday/b.png", "Give --label with one of: bear, bird"),
        ("minimise Bear --label unicorn", "unicorn"),
        ("minimise Bear --reduction smudge", "no reduction called"),
        ("minimise Bear --model hue --model ../x", "not a classifier's name"),
        ("reduce Bear/a.png --out x.png --setting 0,0,41,30,40,256", "whose original is 0,0,40,30,40,256"),
        ("reduce Bear/a.png --out x.png --setting 1,2", "six whole numbers"),
        ("reduce Bear/a.png --out x.jpg", "must end in .png"),
        ("reduce Bear/a.png --out Bear/a.png", "would be lost"),
    ],
)
def test_bad_input_says_why(line, message):
    result = laconic(line)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
