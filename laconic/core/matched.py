"""The matched protocol: a classifier climbs the people's ladder, with one guess."""

from collections.abc import Sequence

import numpy as np

THRESHOLD = 0.5


def top_answer(scores: np.ndarray) -> int | None:
    """The class with the top score, of scores shaped (classes,). A tie is no answer."""
    best = np.flatnonzero(scores == scores.max())
    return int(best[0]) if len(best) == 1 else None


def top_name(scores: np.ndarray, names: Sequence[str]) -> str:
    """The top class's name, or nothing for a tie."""
    return "" if (top := top_answer(scores)) is None else names[top]


def guess_step(scores: np.ndarray, threshold: float = THRESHOLD) -> int:
    """The first frame after the void whose top score passes the threshold, else the last. Shape: (frames, classes)."""
    passing = np.flatnonzero(scores[1:].max(axis=1) > threshold)
    return int(passing[0]) + 1 if len(passing) else len(scores) - 1
