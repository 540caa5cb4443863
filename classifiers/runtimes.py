"""How a network is run: on the CPU an image to a core, on a GPU in batches."""

import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from PIL import Image

from classifiers import fusion
from classifiers.batching import Batcher
from classifiers.zoo import IMAGENET_CLASSES, Model
from laconic.core.errors import LaconicError
from laconic.core.search.judge import ESTIMATE_ERROR

# From 8-bit images, each (height, width, 3), to logits (images, 1000).
Logits = Callable[[Sequence[np.ndarray]], np.ndarray]
Forward = Callable[[torch.Tensor], torch.Tensor]

GPU_BATCH = 64
FLOAT32_ERROR = 5e-4  # in logits: what another order of summing may cost

log = logging.getLogger(__name__)


@dataclass
class Runtime:
    exact: Logits
    rough: Logits | None  # faster, and good enough to steer by
    threads: int  # the number of callers that keeps the hardware busy
    photos_at_once: int


def best(model: Model) -> Runtime:
    return batched(model, "cuda", GPU_BATCH) if torch.cuda.is_available() else on_cpu(model)


def batched(model: Model, device: str, batch_size: int) -> Runtime:
    # TF32 keeps 10 bits of a float32's 23, and timing picks different kernels from one run to the next.
    torch.backends.cuda.matmul.fp32_precision = "ieee"
    torch.backends.cudnn.conv.fp32_precision = "ieee"  # type: ignore[attr-defined]
    torch.backends.cudnn.benchmark = False
    torch.backends.cudnn.deterministic = True
    module = model.module.to(device)
    exact = Batcher(_on_pixels(lambda x: module(x.contiguous()), model, torch.float32, device), batch_size)
    _check_outputs(exact(_probes(model)[:1]), model)
    # While one batch runs, the searches of two more are rendering.
    return Runtime(exact, None, threads=3 * batch_size, photos_at_once=2 * batch_size)


def on_cpu(model: Model) -> Runtime:
    """One image on each core beats all cores on one image, and makes a score independent of any batch."""
    cores = _cores()
    # Threads of our own, so that the caller's torch keeps its number of threads.
    pool = ThreadPoolExecutor(cores, "network", initializer=torch.set_num_threads, initargs=(1,))

    def one_by_one(forward: Forward, dtype: torch.dtype) -> Logits:
        run = _on_pixels(forward, model, dtype, "cpu")
        return lambda images: np.concatenate(list(pool.map(run, (image[None] for image in images))))

    def fused(dtype: torch.dtype, probes: list[np.ndarray], truth: np.ndarray, allowed: float) -> Logits | None:
        """The fused network, if it can be built and agrees with the truth on the probes."""
        try:
            run = one_by_one(fusion.fuse(model.module, dtype), dtype)
            error = np.abs(np.concatenate([run([probe]) for probe in probes]) - truth).max()
        except Exception as failure:  # not every architecture can be traced, nor has every build of torch oneDNN
            log.info("%s is not fused in %s: %s", model.source, dtype, failure)
            return None
        log.info("%s fused in %s is off by %.2g, and may be by %.2g", model.source, dtype, error, allowed)
        return run if error < allowed else None

    probes = _probes(model)
    plain = one_by_one(lambda x: model.module(x.contiguous()), torch.float32)
    truth = plain(probes[:1])
    _check_outputs(truth, model)
    exact = fused(torch.float32, probes[:1], truth, FLOAT32_ERROR) or plain
    rough = fused(torch.bfloat16, probes, exact(probes), ESTIMATE_ERROR / 5) if _has_bfloat16() else None
    return Runtime(exact, rough, threads=cores, photos_at_once=2 * cores)


def _on_pixels(forward: Forward, model: Model, dtype: torch.dtype, device: str) -> Callable[[np.ndarray], np.ndarray]:
    # One row of each, since a broadcast over three channels does not vectorise.
    mean, std = (torch.tensor(each, device=device).repeat(model.size[0], 1) for each in (model.mean, model.std))

    @torch.inference_mode()
    def run(pixels: np.ndarray) -> np.ndarray:
        inputs = torch.from_numpy(pixels).to(device).float().div_(255).sub_(mean).div_(std)
        return forward(inputs.permute(0, 3, 1, 2)).float().cpu().numpy()

    return run


def _probes(model: Model) -> list[np.ndarray]:
    """Enlarged patches of colour, much like the images on which searches end."""
    random = np.random.default_rng(0)
    patches = (Image.fromarray(random.integers(0, 256, (side, side, 3), np.uint8)) for side in (12, 4, 40))
    return [np.array(patch.resize(model.size, Image.Resampling.BILINEAR)) for patch in patches]


def _check_outputs(logits: np.ndarray, model: Model) -> None:
    if logits.shape[1:] != (IMAGENET_CLASSES,):
        raise LaconicError(f"{model.source} has {logits[0].size:,} outputs, not ImageNet's 1,000")
    if not np.isfinite(logits).all():
        raise LaconicError(f"{model.source} gives outputs that are not numbers")


def _has_bfloat16() -> bool:
    """In hardware. Emulated, it is slower than float32."""
    return bool(torch.cpu._is_avx512_bf16_supported())


@cache
def _cores() -> int:
    """Torch's count heeds OMP_NUM_THREADS and leaves out hyperthreads, but not the cores that we may not use."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(torch.get_num_threads(), allowed)
