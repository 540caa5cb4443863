"""A quick classifier that a test can hold up in the middle of a search, and that notes who searches."""

import ctypes
import os
import threading
import time
from pathlib import Path

import numpy as np


class Gated:
    """Goes by the mean colour, as the factories' three classes are red, green and blue."""

    weights_hash = "none"

    def __init__(self, class_names):
        self.folder = Path(os.environ["GATE"])
        self.slow_calls = int(os.environ.get("GATED_SLOW_CALLS", 0))
        print("The gated classifier is loaded", flush=True)

    def probabilities(self, images):
        if threading.current_thread() is not threading.main_thread():  # only searches have threads
            (self.folder / f"searcher-{os.getpgid(0)}").touch()
            while (self.folder / "closed").exists():
                time.sleep(0.05)
            if (self.folder / "hanging").exists():
                (self.folder / "hanging").unlink()
                ctypes.PyDLL(None).sleep(600)  # holds the interpreter's lock, so that no other thread can step in
            if self.slow_calls:
                self.slow_calls -= 1
                time.sleep(1)
            if (self.folder / "broken").exists():
                raise RuntimeError("this classifier is broken")
        weights = np.exp([np.asarray(image).mean(axis=(0, 1)) / 20 for image in images])
        return weights / weights.sum(axis=1, keepdims=True)


def close_gate(site):
    (site.folder / "closed").touch()


def open_gate(site):
    (site.folder / "closed").unlink()


def has_searched(site, worker):
    return (site.folder / f"searcher-{worker.pid}").exists()
