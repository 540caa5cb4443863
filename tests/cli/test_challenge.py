import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from laconic.cli import main

COLOURS = {"rose": (200, 40, 40), "leaf": (40, 200, 40)}


class Undecided:
    def __init__(self, names):
        self.names = names

    def probabilities(self, images):
        return np.full((len(images), len(self.names)), 1 / len(self.names))


def laconic(line):
    return CliRunner().invoke(main, ["challenge", *line.split()])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """Twenty images, in set/ and set.zip. The last is a leaf that has turned red."""
    monkeypatch.chdir(tmp_path)
    labels = {f"v1_{number}": name for number, name in enumerate(["rose", "leaf"] * 10)}
    Path("set/images").mkdir(parents=True)
    for image, name in (labels | {"v1_19": "rose"}).items():
        Image.new("RGB", (3, 2), COLOURS[name]).save(f"set/images/{image}.png")
    Path("set/classes.tsv").write_text("class\twnid\nrose\t\nleaf\t\n")
    Path("set/manifest.csv").write_text("\n".join(["id", *labels]))
    shutil.make_archive("set", "zip", "set")
    lines = [f"{image},{name},crop,{image}" for image, name in labels.items()]
    Path("answers.csv").write_text("\n".join(["id,label,reduction,photo", *lines]))
    for name, colour in (COLOURS | {"sky": (40, 40, 200)}).items():
        Path("train", name).mkdir(parents=True)
        Image.new("RGB", (16, 16), colour).save(f"train/{name}/1.png")


@pytest.mark.parametrize("test_set", ["set", "set.zip"])
def test_a_baseline_predicts_and_is_scored(test_set):
    result = laconic(f"predict {test_set} --model mean-image --train train --out mine.csv")
    assert "Wrote 20 predictions" in result.stdout
    assert "Left out 1 of the training photos" in result.stderr
    table = [line.split() for line in laconic(f"score {test_set} mine.csv --answers answers.csv").output.splitlines()]
    assert [row[:2] for row in table[1:]] == [["overall", "5.0%"], ["crop", "5.0%"], ["chance", "50.0%"]]


def test_a_plug_in_predicts_and_its_ties_are_wrong(monkeypatch):
    monkeypatch.setenv("LACONIC_CLASSIFIERS", f"undecided={__name__}:Undecided")
    laconic("predict set.zip --model undecided --out mine.csv")
    assert "20 of 20" in laconic("score set.zip mine.csv --answers answers.csv").output


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("predict set.zip --model mean-image --out mine.csv", "--train goes with a baseline"),
        ("predict set.zip --model resnet18 --out set.zip", "the test set itself"),
        ("predict set.zip --model resnet18 --out answers.csv", "holds no predictions"),
        ("predict set.zip --model resnet18 --out gone/mine.csv", "does not exist"),
        ("predict train --model resnet18 --out mine.csv", "classes.tsv is missing"),
        ("predict answers.csv --model resnet18 --out mine.csv", "is not a zip"),
        ("predict set.zip --model mean-image --train train/rose --out mine.csv", "no training photo of leaf"),
        ("score set.zip set/manifest.csv --answers answers.csv", "manifest.csv: the header on line 1 needs"),
        ("score set.zip answers.csv --answers set/manifest.csv", "manifest.csv: the header on line 1 needs"),
    ],
)
def test_a_mistake_gets_a_message(line, words):
    result = laconic(line)
    assert result.exit_code != 0
    assert words in result.output
    assert not Path("mine.csv").exists()
