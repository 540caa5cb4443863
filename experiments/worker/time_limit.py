"""Times a classifier's calls, so that a worker's supervisor can tell one that hangs from a job that is merely long."""

import ctypes
import threading
import time
from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager
from typing import Any, cast

from django.conf import settings

from classifiers.protocol import TraceableClassifier

# In multiples of the limit.
FOR_EACH_IMAGE = 1 / 20
FOR_LOADING = 6  # which may include a download


class Call(ctypes.Structure):
    """In seconds of time.monotonic(). Both are 0 when there is no call."""

    _fields_ = (("began", ctypes.c_double), ("deadline", ctypes.c_double))


_calls: dict[object, Call] = {}
_lock = threading.Lock()
_most_urgent = Call()


def report_to(shared: Call) -> None:
    """From now on, keeps the call with the nearest deadline in this piece of shared memory."""
    global _most_urgent
    _most_urgent = shared


def load_timed(load: Callable[[], TraceableClassifier]) -> TraceableClassifier:
    """Loads a classifier within the limit, and holds its calls to the limit too."""
    with _timed(FOR_LOADING):
        return cast(TraceableClassifier, _TimedClassifier(load()))


class _TimedClassifier:
    def __init__(self, classifier: TraceableClassifier) -> None:
        self._classifier = classifier
        self.probabilities = _timed_method(classifier.probabilities)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._classifier, name)

    @property
    def estimator(self) -> Any:
        with _timed(FOR_LOADING):  # a network builds it when it is first asked
            estimator = getattr(self._classifier, "estimator", None)
        return estimator and estimator._replace(probabilities=_timed_method(estimator.probabilities))


def _timed_method(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(images: Sized) -> Any:
        with _timed(1 + FOR_EACH_IMAGE * len(images)):
            return method(images)

    return call


@contextmanager
def _timed(limits: float) -> Iterator[None]:
    key, now = object(), time.monotonic()
    with _lock:
        _calls[key] = Call(now, now + limits * settings.CLASSIFIER_SECONDS)
        _report()
    try:
        yield
    finally:
        with _lock:
            del _calls[key]
            _report()


def _report() -> None:
    call = min(_calls.values(), key=lambda call: call.deadline, default=Call())
    _most_urgent.began, _most_urgent.deadline = call.began, call.deadline
