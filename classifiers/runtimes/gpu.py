"""Runs a network on a GPU, in batches that many searches fill together."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
import torch

from classifiers.batching import Batcher
from classifiers.runtimes.base import FLOAT32_ERROR, OnPixels, Runtime, probes
from classifiers.zoo import Model

BATCH_SIZE = 32


def batched(model: Model, device: str, batch_size: int = BATCH_SIZE) -> Runtime:
    """Raises RuntimeError if the device cannot run the model. Tests give "cpu" as the device."""
    module = copy.deepcopy(OnPixels(model)).to(device)  # a copy, since the CPU may yet need the original

    @lru_cache(maxsize=1)
    def prepared(shape: tuple[int, ...]) -> Callable[[torch.Tensor], torch.Tensor]:
        return _recorded(module, shape) if device == "cuda" else module

    @torch.inference_mode()
    def run(pixels: np.ndarray) -> np.ndarray:
        try:
            return prepared(pixels.shape)(torch.from_numpy(pixels)).cpu().numpy()
        except torch.OutOfMemoryError as error:
            raise MemoryError(str(error)) from None

    exact = Batcher(run, batch_size)
    trial_images = probes(model.size)
    with torch.inference_mode():
        truth = OnPixels(model)(torch.from_numpy(np.stack(trial_images))).numpy()
    if not np.allclose(exact(trial_images), truth, rtol=0, atol=FLOAT32_ERROR):
        raise RuntimeError("its outputs there differ from those on the CPU")
    name = torch.cuda.get_device_name() if device == "cuda" else "CPU"
    # While one batch runs, the searches of another are choosing their next images.
    return Runtime(exact, name, threads=2 * batch_size, photos_at_once=2 * batch_size)


def _recorded(module: OnPixels, shape: tuple[int, ...]) -> Callable[[torch.Tensor], torch.Tensor]:
    """The module as a CUDA graph. A batch is then one call, and need not wait for Python's lock at every layer."""
    inputs, graph = torch.zeros(shape, dtype=torch.uint8, device="cuda"), torch.cuda.CUDAGraph()
    with _true_float32():
        module(inputs)  # lets cuDNN and cuBLAS set themselves up, which a recording cannot hold
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):
            outputs = module(inputs)

    def replay(pixels: torch.Tensor) -> torch.Tensor:
        inputs.copy_(pixels)
        graph.replay()
        return outputs

    return replay


@contextmanager
def _true_float32() -> Iterator[None]:
    """TF32 keeps 10 bits of a float32's 23, and timing picks different kernels from one run to the next.

    These settings are the whole process's, so the caller gets its own back.
    """
    backends = torch.backends
    wanted = [
        (backends.cuda.matmul, "fp32_precision", "ieee"),
        (backends.cudnn.conv, "fp32_precision", "ieee"),  # type: ignore[attr-defined]
        (backends.cudnn, "benchmark", False),
        (backends.cudnn, "deterministic", True),
    ]
    before = [(owner, name, getattr(owner, name)) for owner, name, _ in wanted]
    try:
        for owner, name, value in wanted:
            setattr(owner, name, value)
        yield
    finally:
        for owner, name, value in before:
            setattr(owner, name, value)
