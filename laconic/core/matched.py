"""The matched protocol: a classifier climbs the people's ladder with one guess, as carefully as they did."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from laconic.core.scoring import penalty, reward

NO_ANSWER = -1  # in place of a class's position
PERCENTILES = np.arange(1, 51) / 50
# With fewer people or photos than this, people's accuracy is too rough to match.
FEWEST = 5


def top_answers(scores: np.ndarray) -> np.ndarray:
    """The position of the top score along the last axis. A tie is no answer."""
    is_tied = (scores == scores.max(axis=-1, keepdims=True)).sum(axis=-1) > 1
    return np.where(is_tied, NO_ANSWER, scores.argmax(axis=-1))


def name_of(answer: int, names: Sequence[str]) -> str:
    return "" if answer == NO_ANSWER else names[answer]


def top_name(scores: np.ndarray, names: Sequence[str]) -> str:
    """The top class's name, or nothing for a tie."""
    return name_of(int(top_answers(scores)), names)


def confidences(scores: np.ndarray) -> np.ndarray:
    """The log of the top score over the second, along the last axis.

    A sure classifier's top score rounds to 1, but its second keeps every digit. A second of 0 gives about 744."""
    logs = np.log(np.sort(np.maximum(scores.astype(float), np.nextafter(0, 1)), axis=-1)[..., -2:])
    return logs[..., -1] - logs[..., 0]


def streaks(answers: Sequence[int]) -> list[int]:
    """A label-only classifier's confidences: on how many frames in a row it has given this answer."""
    counts: list[int] = []
    for step, answer in enumerate(answers):
        is_repeated = step > 0 and answer == answers[step - 1]
        counts.append(0 if answer == NO_ANSWER else counts[-1] + 1 if is_repeated else 1)
    return counts


def padded(ladders: Sequence[Sequence[float]]) -> np.ndarray:
    """A value on each frame, as (ladders, frames). A short ladder repeats its original to the end."""
    longest = max(map(len, ladders))
    return np.array([[*ladder, *[ladder[-1]] * (longest - len(ladder))] for ladder in ladders])


class Climbs(NamedTuple):
    """One classifier's guess on each ladder of one reduction, at each caution from the least to the most."""

    cautions: np.ndarray  # (cautions,)
    steps: np.ndarray  # (cautions, ladders): the frame on which it guesses
    right: np.ndarray  # (cautions, ladders)
    last_steps: np.ndarray  # (ladders,)


def climb(confidence: Sequence[Sequence[float]], is_right: Sequence[Sequence[bool]]) -> Climbs:
    """Guesses on the first frame after the void whose confidence exceeds the caution, or else on the original.

    Both arguments hold a row for each ladder, with a value for each of its frames. The cautions are drawn from the
    classifier's own confidences, so only their order matters."""
    last_steps = np.array([len(ladder) - 1 for ladder in confidence])
    after_void = padded([ladder[1:] if len(ladder) > 1 else ladder for ladder in confidence]).astype(float)
    highest_so_far = np.maximum.accumulate(after_void, axis=1)
    cautions = np.append(-np.inf, np.quantile(highest_so_far, PERCENTILES, method="lower"))
    frames_in_doubt = (highest_so_far <= cautions[:, None, None]).sum(axis=-1)
    steps = np.minimum(1 + frames_in_doubt, last_steps)
    return Climbs(cautions, steps, padded(is_right)[np.arange(len(last_steps)), steps], last_steps)


def least_as_accurate(hits: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The first place along the last axis of `hits` that reaches `wanted`, or else the one that comes nearest."""
    reachable = np.minimum(wanted, hits.max(axis=-1))
    return np.asarray((hits >= reachable[..., None]).argmax(axis=-1))


def matching_caution(climbs: Climbs, attempts: np.ndarray, recognised: int, people: int, classes: int) -> int:
    """The place among the cautions at which the classifier makes its matched guesses.

    `attempts` counts people's trials of each ladder. Until there are enough, it plays for points, as they do."""
    if recognised and min(people, int(np.count_nonzero(attempts))) >= FEWEST:
        return int(least_as_accurate(climbs.right @ attempts, np.array(recognised)))
    frames = range(climbs.last_steps.max() + 1)
    rewards = np.array([[reward(step, last) for last in frames] for step in frames])[climbs.steps, climbs.last_steps]
    return int(np.where(climbs.right, rewards, -penalty(classes)).sum(axis=1).argmax())
