"""Times a classifier's calls, so that a worker's supervisor can tell one that hangs from a job that is merely long."""

import ctypes
import threading
import time
from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager
from typing import Any, TypeVar

from django.conf import settings

T = TypeVar("T")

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


def load_timed(load: Callable[[], T]) -> T:
    """Loads a classifier within the limit, and holds its calls to the limit too."""
    with _timed(FOR_LOADING):
        classifier = load()
    for name in ("probabilities", "estimates"):
        if method := getattr(classifier, name, None):
            setattr(classifier, name, _timed_method(method))
    return classifier


def _timed_method(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(images: Sized, *arguments: Any) -> Any:
        with _timed(1 + FOR_EACH_IMAGE * len(images)):
            return method(images, *arguments)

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
