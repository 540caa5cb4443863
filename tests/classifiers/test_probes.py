import json

import pytest
import safetensors.torch
import timm
import torch
from click.testing import CliRunner

from classifiers import catalogue
from classifiers.options import Options
from laconic import api
from laconic.cli import main
from laconic.core.errors import LaconicError
from tests.classifiers import tiny_transformers
from tests.toys import noise

COLOURS = {"red": (200, 60, 60), "green": (60, 200, 60), "blue": (60, 60, 200)}


def photos(seeds, names=tuple(COLOURS)):
    return [(noise((24, 24), seed, COLOURS[name]), name) for name in names for seed in seeds]


def timm_backbone(folder):
    torch.manual_seed(0)
    safetensors.torch.save_model(timm.create_model("test_resnet", num_classes=7), folder / "w.safetensors")
    return f"test_resnet@{folder}/w.safetensors"


@pytest.mark.parametrize("backbone", [tiny_transformers.image_classifier, tiny_transformers.zero_shot, timm_backbone])
def test_a_probe_names_photos_that_it_has_not_seen(tmp_path, backbone):
    probe = api.load_classifier(f"probe:{backbone(tmp_path)}", list(COLOURS), train=photos(range(5)))
    images, labels = zip(*photos([10, 11]), strict=True)
    assert probe.classify(images) == list(labels)
    with pytest.raises(LaconicError, match="its own training photos"):
        api.minimise(*photos([0])[0], probe)


def test_a_stored_probe_gives_the_same_scores_and_only_on_its_own_backbone(tmp_path):
    name, other = (f"probe:{tiny_transformers.image_classifier(tmp_path / n, n)}" for n in ("ab", "abc"))
    training = [(image, int(label == "blue")) for image, label in photos(range(3), ["red", "blue"])]
    fitted, data = catalogue.fit(name, training, ["red", "blue"], Options(square=True))
    restored, images = catalogue.restore(name, data, Options(square=True)), [noise((30, 9), 9)]
    assert (restored.weights_hash, restored.input_handling) == (fitted.weights_hash, fitted.input_handling)
    assert restored.probabilities(images).tolist() == fitted.probabilities(images).tolist()
    with pytest.raises(LaconicError, match="not those that the probe was fitted on"):
        catalogue.restore(other, data, Options())
    with pytest.raises(LaconicError, match="no training photo of green"):
        catalogue.fit(name, training, ["red", "blue", "green"])


def test_the_command_fits_a_probe_on_a_folder(tmp_path):
    for number, (image, label) in enumerate(photos(range(3))):
        (tmp_path / "train" / label).mkdir(parents=True, exist_ok=True)
        image.save(tmp_path / "train" / label / f"{number}.png")
    noise((24, 24), 9).save(tmp_path / "new.png")
    (tmp_path / "classes.csv").write_text("class\nred\ngreen\nblue\n")
    model = f"probe:{tiny_transformers.image_classifier(tmp_path / 'vit')}"
    command = f"minimise {tmp_path}/new.png --label red --classes {tmp_path}/classes.csv --model {model} --json".split()
    assert "--train goes with" in CliRunner().invoke(main, command).output
    result = CliRunner().invoke(main, [*command, "--train", f"{tmp_path}/train", "--reduction", "resolution"])
    assert json.loads(result.stdout)["minimal"]["width"] < 24
