import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
import torchvision
from PIL import Image

from classifiers import catalogue, runtimes, zoo
from classifiers.batching import Batcher
from classifiers.mapping import default_mapping
from classifiers.network import Network
from laconic.core.errors import LaconicError
from laconic.core.reductions import Setting, render
from laconic.core.search.judge import ESTIMATE_ERROR
from laconic.core.search.procedure import Task, search, search_many
from laconic.core.source import load_source
from tests.toys import assert_promises_kept, noise

MAPPING = default_mapping()
CAT = load_source(min(Path("experiments/starter/cat").iterdir()))


@pytest.fixture(autouse=True)
def one_thread():
    """Torch's threads spin while they wait for each other, which on a busy machine takes minutes."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


class Plain:
    """The method read literally: eager float32 on Pillow's pixels."""

    def __init__(self, model):
        self.model = model

    def probabilities(self, images):
        pixels = np.stack([image.resize(self.model.size, Image.Resampling.BILINEAR) for image in images])
        inputs = (np.float32(pixels) / 255 - np.float32(self.model.mean)) / np.float32(self.model.std)
        outputs = self.model.module(torch.from_numpy(inputs.transpose(0, 3, 1, 2).copy())).double().softmax(1)
        scores = torch.stack([outputs[:, members].mean(1) for members in MAPPING.member_indices()], 1)
        return (scores / scores.sum(1, keepdim=True)).numpy()


def tiny_model(outputs=1000):
    torch.manual_seed(0)
    layers = torch.nn.Conv2d(3, 8, 3), torch.nn.ReLU(), torch.nn.Flatten(), torch.nn.Linear(8 * 14 * 10, outputs)
    return zoo.Model(
        torch.nn.Sequential(*layers).eval().requires_grad_(False), (16, 12), (0.5,) * 3, (0.1,) * 3, "tiny"
    )


@pytest.mark.parametrize("name", ["mobilenetv3_large_100.ra_in1k", "vit_tiny_patch16_224.augreg_in21k_ft_in1k"])
def test_a_real_network_gives_eager_float32_s_scores_and_sound_results(name):
    model = zoo.build(name)
    network, plain = Network(model, MAPPING.member_indices()), Plain(model)
    images = [CAT, render(CAT, Setting(20, 30, 300, 200, 40, 4))]
    truth = np.log(plain.probabilities(images))
    assert np.log(network.probabilities(images)) == pytest.approx(truth, abs=5e-4)
    assert np.log((network.estimates or network.probabilities)(images)) == pytest.approx(truth, abs=ESTIMATE_ERROR / 2)

    task = Task(CAT, MAPPING.label("cat"), "colour")
    outcome = search(network, task)
    assert outcome.minimal.setting.levels < 32
    assert_promises_kept(network, task, outcome)


def test_batched_searches_share_batches_and_find_what_they_find_alone():
    model, shapes = tiny_model(), []
    model.module.register_forward_pre_hook(lambda _, inputs: shapes.append(inputs[0].shape))
    network = Network(model, MAPPING.member_indices(), runtimes.batched(model, "cpu", batch_size=4))
    sources = [noise((40, 30), seed) for seed in range(4)]
    labels = network.probabilities(sources).argmax(axis=1)
    tasks = [Task(source, label, "crop") for source, label in zip(sources, labels, strict=True)]
    together = dict(search_many(network, tasks))
    assert len(shapes) < sum(outcome.evaluations for outcome in together.values())
    assert together == {index: search(network, task) for index, task in enumerate(tasks)}
    assert set(shapes) == {(4, 3, 12, 16)}
    assert network.probabilities(sources) == pytest.approx(Plain(model).probabilities(sources), rel=1e-4)
    assert torch.backends.cuda.matmul.fp32_precision == torch.backends.cudnn.conv.fp32_precision == "ieee"


def test_a_failed_batch_fails_its_callers_and_no_others():
    def run(batch):
        if (batch < 0).any():
            raise MemoryError
        return batch * 2

    batcher = Batcher(run, 3)
    with ThreadPoolExecutor(6) as pool:
        failed = [pool.submit(batcher, [np.array([-1])] * 2) for _ in range(6)]
        assert all(isinstance(each.exception(), MemoryError) for each in failed)
        answers = pool.map(lambda n: batcher([np.array([n])] * 4).tolist(), range(20))
        assert list(answers) == [[[2 * n]] * 4 for n in range(20)]


def test_a_network_that_cannot_be_traced_still_runs():
    class Branching(torch.nn.Module):
        def forward(self, x):
            return x if x.sum() > 0 else -x

    model = tiny_model()
    model.module.insert(0, Branching())
    truth = Plain(model).probabilities([CAT])
    torch.set_num_threads(2)
    assert Network(model, MAPPING.member_indices()).probabilities([CAT]) == pytest.approx(truth, rel=1e-4)
    assert torch.get_num_threads() == 2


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
        Network(tiny_model(outputs=7), MAPPING.member_indices())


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
