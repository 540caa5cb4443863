"""What the CPU's and the GPU's runtimes share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image

from classifiers.zoo import Model

FLOAT32_ERROR = 5e-4  # in a module's outputs: what another order of summing may cost

# From 8-bit images, each (height, width, 3), to the module's outputs: a row for each image.
Outputs = Callable[[Sequence[np.ndarray]], np.ndarray]


@dataclass
class Runtime:
    exact: Outputs  # float32
    device: str  # as a person would name it
    threads: int  # the number of callers that keeps the hardware busy
    photos_at_once: int
    # Faster ways to nearly the same outputs, the fastest first. Only searches need one, so each is built on demand.
    approximations: Callable[[], Iterable[Outputs]] = tuple


class OnPixels(torch.nn.Module):
    """A model that takes 8-bit pixels, shaped (images, height, width, 3)."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.module = model.module
        self.mean = torch.nn.Buffer(torch.tensor(model.mean).view(3, 1, 1))
        self.std = torch.nn.Buffer(torch.tensor(model.std).view(3, 1, 1))

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.module((pixels.permute(0, 3, 1, 2).contiguous().float() / 255 - self.mean) / self.std)


def probes(size: tuple[int, int]) -> list[np.ndarray]:
    """Enlarged patches of colour, much like the images on which searches end."""
    random = np.random.default_rng(0)
    patches = (Image.fromarray(random.integers(0, 256, (side, side, 3), np.uint8)) for side in (12, 4, 40))
    return [np.array(patch.resize(size, Image.Resampling.BILINEAR)) for patch in patches]
