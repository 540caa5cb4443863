import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from classifiers.batching import Batcher
from classifiers.network import Network
from classifiers.runtimes import gpu
from laconic.core.search.procedure import Task, search, search_many
from tests.classifiers.networks import MEANS, Plain, tiny_model
from tests.toys import noise

pytestmark = pytest.mark.usefixtures("one_thread")
SOURCES = [noise((40, 30), seed) for seed in range(4)]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def assert_true_scores(network, model):
    assert network.probabilities(SOURCES) == pytest.approx(Plain(model).probabilities(SOURCES), rel=1e-4)


def test_on_the_cpu_torch_is_left_out_once_the_network_is_converted(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    model, calls = tiny_model(), []
    network = Network(model, MEANS)
    model.module.register_forward_pre_hook(lambda *_: calls.append(1))
    together = network.probabilities(SOURCES)
    assert not calls
    assert (together == np.concatenate([network.probabilities([source]) for source in SOURCES])).all()
    assert_true_scores(network, model)


def test_a_network_that_a_trace_gets_wrong_still_gives_true_scores():
    class Branching(torch.nn.Module):
        def forward(self, x):
            return x if x.max() > 0 else -x

    model = tiny_model()
    model.module.insert(0, Branching())
    torch.set_num_threads(2)
    network = Network(model, MEANS)
    assert torch.get_num_threads() == 2
    assert_true_scores(network, model)
    assert network.estimator is None


def test_running_a_network_attempts_no_connection_and_leaves_no_identity(tmp_path):
    """In a fresh process and home, and without CI's variable, which would switch OpenVINO's telemetry off by itself."""
    script = """
import os, sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "urllib.Request", "os.fork"):
        print(event, flush=True)
        os._exit(1)
sys.addaudithook(refuse)
from classifiers.network import Network
from tests.classifiers.networks import MEANS, tiny_model
Network(tiny_model(), MEANS).estimator
assert "openvino" in sys.modules
"""
    environment = {"HOME": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
    ended = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert not (tmp_path / "intel").exists()


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_batched_searches_find_what_they_find_alone(device):
    model = tiny_model()
    network = Network(model, MEANS, gpu.batched(model, device, batch_size=4))
    labels = network.probabilities(SOURCES).argmax(axis=1)
    tasks = [Task(source, label, "crop") for source, label in zip(SOURCES, labels, strict=True)]
    assert dict(search_many(network, tasks)) == {index: search(network, task) for index, task in enumerate(tasks)}
    assert_true_scores(network, model)


def test_one_thread_runs_batches_of_one_shape_that_callers_share():
    seen, gate = [], threading.Event()

    def run(batch):
        gate.wait()
        seen.append((threading.get_ident(), batch.shape))
        return batch * 2

    batcher = Batcher(run, 4)
    with ThreadPoolExecutor(12) as pool:
        answers = pool.map(lambda n: batcher([np.array([n])]).item(), range(12))
        threading.Timer(0.2, gate.set).start()
        assert list(answers) == list(range(0, 24, 2))
    assert len(seen) < 12
    assert [shape for _, shape in set(seen)] == [(4, 1)]


def test_batches_are_halved_until_they_fit():
    sizes = []

    def run(batch):
        sizes.append(len(batch))
        if len(batch) > 2:
            raise MemoryError
        return batch * 2

    assert Batcher(run, 8)([np.array([n]) for n in range(5)]).ravel().tolist() == [0, 2, 4, 6, 8]
    assert sizes == [8, 4, 2, 2, 2]


@pytest.mark.parametrize("error", [ValueError, MemoryError])
def test_a_failed_batch_fails_its_callers_and_no_later_ones(error):
    def run(batch):
        if (batch < 0).any():
            raise error
        return batch * 2

    batcher = Batcher(run, 3)
    with ThreadPoolExecutor(6) as pool:
        failed = [pool.submit(batcher, [np.array([-1])]) for _ in range(6)]
        assert all(isinstance(each.exception(), error) for each in failed)
        answers = pool.map(lambda n: batcher([np.array([n])] * 4).tolist(), range(20))
        assert list(answers) == [[[2 * n]] * 4 for n in range(20)]


def test_a_card_that_cannot_run_the_network_leaves_it_to_the_cpu(monkeypatch, caplog):
    def too_old(*_):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr("classifiers.runtimes.batched", too_old)
    network = Network(model := tiny_model(), MEANS)
    assert network.device == "CPU"
    assert "no kernel image" in caplog.text
    assert_true_scores(network, model)


def test_a_device_whose_outputs_differ_from_the_cpu_s_is_not_used():
    model = tiny_model()
    original = model.module
    original.register_forward_hook(lambda module, _, outputs: outputs + 0.01 * (module is not original))
    with pytest.raises(RuntimeError, match="differ"):
        gpu.batched(model, "cpu")


@needs_gpu
def test_the_caller_keeps_its_own_torch_settings(monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "benchmark", True)
    assert Network(tiny_model(), MEANS).device == torch.cuda.get_device_name()
    assert torch.backends.cudnn.benchmark
    assert torch.backends.cudnn.allow_tf32  # reading it raises while the newer setting contradicts it


@needs_gpu
def test_a_card_that_is_short_of_memory_runs_smaller_batches():
    class Hungry(torch.nn.Module):
        def forward(self, x):
            tenth = torch.cuda.get_device_properties().total_memory // 10
            return x + torch.zeros((len(x), tenth if x.is_cuda else 1), dtype=torch.uint8, device=x.device)[0, 0]

    model = tiny_model()
    model.module.insert(0, Hungry())
    network = Network(model, MEANS)
    assert network.device != "CPU"
    assert_true_scores(network, model)
