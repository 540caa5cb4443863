"""How a network is run: on a GPU in batches, or else on the CPU, an image to a core."""

import logging

import torch

from classifiers.runtimes.base import Outputs, Runtime
from classifiers.runtimes.cpu import on_cpu
from classifiers.runtimes.gpu import batched
from classifiers.zoo import Model

__all__ = ["Outputs", "Runtime", "best"]

log = logging.getLogger(__name__)


def best(model: Model) -> Runtime:
    if torch.cuda.is_available():
        try:
            return batched(model, "cuda")
        except (RuntimeError, MemoryError) as error:  # the card is too old for this build of torch, or is full
            log.warning("The GPU cannot run %s, so the CPU will: %s", model.source, error)
    return on_cpu(model)
