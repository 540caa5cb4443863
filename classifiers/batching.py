"""Fills a GPU's batches from many threads."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np


class _Waiting(NamedTuple):
    image: np.ndarray
    answer: Future[np.ndarray]


class Batcher:
    """Calls `run` on batches of one fixed shape, since float32 sums round differently from one shape to another.

    One thread runs every batch, because torch keeps GPU state for each thread that it is called from. While a batch
    runs, images gather for the next. If memory runs out, batches are halved from then on.
    """

    def __init__(self, run: Callable[[np.ndarray], np.ndarray], size: int) -> None:
        self._run, self._size = run, size
        self._waiting: deque[_Waiting] = deque()
        self._thread = ThreadPoolExecutor(1, "batches")

    def __call__(self, images: Sequence[np.ndarray]) -> np.ndarray:
        mine = [_Waiting(image, Future()) for image in images]
        self._waiting.extend(mine)
        self._thread.submit(self._answer_all)
        return np.stack([each.answer.result() for each in mine])

    def _answer_all(self) -> None:
        while batch := [self._waiting.popleft() for _ in range(min(self._size, len(self._waiting)))]:
            images = [each.image for each in batch]
            try:
                outputs = self._run(np.stack(images + images[:1] * (self._size - len(images))))
            except Exception as error:
                if isinstance(error, MemoryError) and self._size > 1:
                    self._size //= 2
                    self._waiting.extendleft(reversed(batch))
                    continue
                for each in batch:  # every caller must hear of it, or would wait for ever
                    each.answer.set_exception(error)
            else:
                for each, output in zip(batch, outputs, strict=False):
                    each.answer.set_result(output)
