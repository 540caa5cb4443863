"""Fills a GPU's batches from many threads."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future

import numpy as np


class Batcher:
    """Calls `run` on batches of one fixed shape, since float32 sums round differently from one shape to another.

    It has no thread of its own. While one caller runs a batch, the others' inputs gather for the next.
    """

    def __init__(self, run: Callable[[np.ndarray], np.ndarray], size: int) -> None:
        self._run, self._size = run, size
        self._waiting: deque[tuple[np.ndarray, Future[np.ndarray]]] = deque()
        self._changed = threading.Condition()
        self._running = False

    def __call__(self, inputs: Sequence[np.ndarray]) -> np.ndarray:
        mine: list[Future[np.ndarray]] = [Future() for _ in inputs]
        with self._changed:
            self._waiting.extend(zip(inputs, mine, strict=True))
        while batch := self._take_turn(mine[-1]):
            try:
                self._answer(batch)
            finally:
                with self._changed:
                    self._running = False
                    self._changed.notify_all()
        return np.stack([future.result() for future in mine])

    def _take_turn(self, last: Future[np.ndarray]) -> list[tuple[np.ndarray, Future[np.ndarray]]]:
        """The next batch to run, or nothing once the caller has all its answers."""
        with self._changed:
            self._changed.wait_for(lambda: last.done() or not self._running)
            if last.done():
                return []
            self._running = True
            return [self._waiting.popleft() for _ in range(min(self._size, len(self._waiting)))]

    def _answer(self, batch: list[tuple[np.ndarray, Future[np.ndarray]]]) -> None:
        inputs = [each for each, _ in batch]
        try:
            outputs = self._run(np.stack(inputs + inputs[:1] * (self._size - len(inputs))))
        except BaseException as error:  # every caller in the batch must hear of it, or would wait for ever
            for _, future in batch:
                future.set_exception(error)
        else:
            for (_, future), output in zip(batch, outputs, strict=False):
                future.set_result(output)
