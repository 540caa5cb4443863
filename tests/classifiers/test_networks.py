import os
import pickle
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
import torchvision

from classifiers import catalogue, zoo
from classifiers.network import Network
from laconic.core.errors import LaconicError
from laconic.core.reductions import Setting, render
from laconic.core.search.procedure import Task, search
from laconic.core.source import load_source
from tests.classifiers.networks import MAPPING, MEANS, Plain, tiny_model
from tests.toys import assert_promises_kept

CAT = load_source(min(Path("experiments/starter/cat").iterdir()))


pytestmark = pytest.mark.usefixtures("one_thread")


@pytest.mark.parametrize("name", ["mobilenetv3_large_100.ra_in1k", "vit_tiny_patch16_224.augreg_in21k_ft_in1k"])
def test_a_real_network_gives_eager_float32_s_scores_and_sound_results(name, caplog):
    model = zoo.build(name)
    network, plain = Network(model, MEANS), Plain(model)
    assert "plain torch" not in caplog.text
    images = [CAT, render(CAT, Setting(20, 30, 300, 200, 40, 4))]
    truth = np.log(plain.probabilities(images))
    assert np.log(network.probabilities(images)) == pytest.approx(truth, abs=5e-4)
    if estimator := network.estimator:  # only where the processor has bfloat16
        assert np.log(estimator.probabilities(images)) == pytest.approx(truth, abs=estimator.error / 2)

    task = Task(CAT, MAPPING.label("cat"), "colour")
    outcome = search(network, task)
    assert outcome.minimal.setting.levels < 32
    assert_promises_kept(network, task, outcome)


@pytest.fixture(scope="module")
def squeezenet():
    torch.manual_seed(0)
    return torchvision.models.squeezenet1_1().state_dict()


def test_local_weights_have_one_hash_whatever_their_file(tmp_path, squeezenet):
    safetensors.torch.save_file(squeezenet, tmp_path / "w.safetensors")
    torch.save({"epoch": 3, "state_dict": {f"module.{k}": v for k, v in squeezenet.items()}}, tmp_path / "w.pth")
    torch.save(squeezenet | {"classifier.1.bias": torch.ones(1000)}, tmp_path / "other.pt")
    network = catalogue.load(f"torchvision:squeezenet1_1@{tmp_path}/w.safetensors", MAPPING)
    same, other = (zoo.build(f"torchvision:squeezenet1_1@{tmp_path / name}") for name in ("w.pth", "other.pt"))
    assert network.weights_hash == same.weights_hash != other.weights_hash
    assert network.probabilities([CAT]) == pytest.approx(Plain(same).probabilities([CAT]), rel=1e-4)


def test_a_pickled_object_is_refused_and_never_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"weight": Trap()}, tmp_path / "zipped.pth")
    (tmp_path / "bare.bin").write_bytes(pickle.dumps(Trap(), protocol=2))
    for name in ("zipped.pth", "bare.bin"):
        with pytest.raises(LaconicError, match="never loaded"):
            zoo.build(f"resnet18@{tmp_path / name}")
    assert not (tmp_path / "ran").exists()


def test_the_wrong_number_of_outputs_is_refused(tmp_path):
    torch.save(torchvision.models.squeezenet1_1(num_classes=10).state_dict(), tmp_path / "ten.pth")
    with pytest.raises(LaconicError, match="has 10 outputs"):
        zoo.build(f"torchvision:squeezenet1_1@{tmp_path}/ten.pth")
    with pytest.raises(LaconicError, match="has 21,843 outputs"):
        zoo.build("vit_tiny_patch16_224.augreg_in21k")
    with pytest.raises(LaconicError, match="has 7 outputs"):
        Network(tiny_model(outputs=7), MEANS)


def test_weights_of_another_architecture_are_refused(tmp_path, squeezenet):
    torch.save(squeezenet, tmp_path / "w.pth")
    with pytest.raises(LaconicError, match="does not fit"):
        zoo.build(f"mobilenetv3_small_050@{tmp_path}/w.pth")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("resnet19", "timm has no model"),
        ("resnet18.nope", "timm has no model"),
        ("torchvision:fcn_resnet50", "no ImageNet classifier"),
        ("torchvision:resnet18.nope", "IMAGENET1K_V1"),
        ("hf-hub:somebody/model", "not a classifier's name"),
        ("resnet18@missing.pth", "no weights file"),
    ],
)
def test_a_bad_name_says_why(name, message):
    with pytest.raises(LaconicError, match=message):
        catalogue.load(name, MAPPING)
