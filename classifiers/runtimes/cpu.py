"""Runs a network on the CPU through OpenVINO, or through plain torch if OpenVINO cannot reproduce it.

Each image gets one core. That beats all cores on one image, and makes a score independent of any batch.
"""

import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import torch

from classifiers.runtimes.base import FLOAT32_ERROR, OnPixels, Outputs, Runtime, probes
from classifiers.runtimes.conversion import Converted
from classifiers.zoo import Model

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

    def spread(run: Callable[[np.ndarray], np.ndarray]) -> Outputs:
        # A search asks for one image at a time, and is spared the hand-over to another thread.
        return lambda images: run(images[0])[None] if len(images) == 1 else np.stack(list(pool.map(run, images)))

    truth = plain(trial_images)
    try:
        converted = pool.submit(Converted, module, model.size, cores).result()
        exact = spread(converted.exact())
        np.testing.assert_allclose(exact(trial_images), truth, rtol=0, atol=FLOAT32_ERROR)
    except Exception as failure:  # not every architecture converts, and each step has errors of its own
        log.warning("%s runs on plain torch, which is slower: %.200s", model.source, failure)
        return Runtime(plain, "CPU", threads=cores, photos_at_once=2 * cores)
    return Runtime(exact, "CPU", cores, 2 * cores, approximations=lambda: map(spread, converted.approximations()))


@cache
def _cores() -> int:
    """Torch's count heeds OMP_NUM_THREADS and leaves out hyperthreads, but includes cores that we may not use."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(torch.get_num_threads(), allowed)
