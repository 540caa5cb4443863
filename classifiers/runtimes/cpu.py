"""Runs a network on the CPU through OpenVINO, or through plain torch if OpenVINO cannot reproduce it.

Each image gets one core. That beats all cores on one image, and makes a score independent of any batch.
"""

import logging
import os
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
import torch

from classifiers.runtimes.base import OnPixels, Outputs, Runtime, probes
from classifiers.zoo import Model

FLOAT32_ERROR = 5e-4  # in a module's outputs: what another order of summing may cost

log = logging.getLogger(__name__)


def on_cpu(model: Model) -> Runtime:
    cores = _cores()
    # Threads of our own, so that the caller's torch keeps its number of threads.
    pool = ThreadPoolExecutor(cores, "network", initializer=torch.set_num_threads, initargs=(1,))
    module, trial_images = OnPixels(model), probes(model.size)

    @torch.inference_mode()
    def through_torch(image: np.ndarray) -> np.ndarray:
        return module(torch.tensor(image[None]))[0].numpy()

    def plain(images: Sequence[np.ndarray]) -> np.ndarray:
        return np.stack(list(pool.map(through_torch, images)))

    def compiled(precision: str) -> Outputs:
        run = _compile(graph, precision, cores)
        # A search asks for one image at a time, and is spared the hand-over to another thread.
        return lambda images: run(images[0])[None] if len(images) == 1 else np.stack(list(pool.map(run, images)))

    def make_rough() -> Outputs | None:
        in_hardware = "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        return compiled("bf16") if in_hardware else None

    truth = plain(trial_images)
    try:
        graph = pool.submit(_convert, module, model.size).result()
        exact = compiled("f32")
        np.testing.assert_allclose(exact(trial_images), truth, rtol=0, atol=FLOAT32_ERROR)
    except Exception as failure:  # not every architecture converts, and each step has errors of its own
        log.info("%s runs on plain torch: %s", model.source, failure)
        return Runtime(plain, lambda: None, "CPU", threads=cores, photos_at_once=2 * cores)
    return Runtime(exact, make_rough, "CPU", threads=cores, photos_at_once=2 * cores)


def _convert(module: OnPixels, size: tuple[int, int]) -> Any:
    example = torch.zeros((1, size[1], size[0], 3), dtype=torch.uint8)
    with warnings.catch_warnings():
        # Torch warns that a trace may not hold for other images. The caller tries it on some.
        warnings.simplefilter("ignore")
        return _openvino().convert_model(module, example_input=example, input=list(example.shape))


def _compile(graph: Any, precision: str, cores: int) -> Callable[[np.ndarray], np.ndarray]:
    options = {"NUM_STREAMS": cores, "INFERENCE_NUM_THREADS": cores, "ENABLE_CPU_PINNING": False}
    network = _core().compile_model(graph, "CPU", options | {"INFERENCE_PRECISION_HINT": precision})
    own = threading.local()

    def run(image: np.ndarray) -> np.ndarray:
        if not hasattr(own, "request"):
            own.request = network.create_infer_request()
        return own.request.infer(image[None])[0][0]

    return run


def _openvino() -> ModuleType:
    # OpenVINO reports to Intel when it is imported, unless this package of its cannot be imported.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


@cache
def _core() -> Any:
    return _openvino().Core()


@cache
def _cores() -> int:
    """Torch's count heeds OMP_NUM_THREADS and leaves out hyperthreads, but includes cores that we may not use."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(torch.get_num_threads(), allowed)
