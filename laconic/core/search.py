"""Finds a classifier's two minimal images of a photo, for one photo or for many at once."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from PIL import Image

from laconic.core.descent import descend
from laconic.core.judge import Criterion, Judge
from laconic.core.reductions import AXES, Setting, original

# Stored with every result. Change it with anything that can change which images are found.
VERSION = "1"


class Task(NamedTuple):
    source: Image.Image
    label: int
    reduction: str


class Found(NamedTuple):
    setting: Setting
    score: float  # of the true class
    blank_like: bool


@dataclass(frozen=True)
class Outcome:
    minimal: Found | None
    confident: Found | None
    path: list[Setting]
    evaluations: int


def search(classifier: Any, task: Task) -> Outcome:
    judge = Judge(task.source, task.label, classifier)
    path, found = [original(task.source.size)], {}
    for criterion in (Criterion.CONFIDENT, Criterion.CORRECT):
        if judge.meets(path[-1], criterion):
            path += descend(judge, path[-1], AXES[task.reduction], criterion)
            found[criterion] = Found(path[-1], judge.score(path[-1]), judge.is_blank_like(path[-1]))
    return Outcome(
        found.get(Criterion.CORRECT), found.get(Criterion.CONFIDENT), path if found else [], judge.evaluations
    )


def search_many(classifier: Any, tasks: Iterable[Task]) -> Iterator[tuple[int, Outcome]]:
    """Each task's position and outcome, as they finish. Tasks are drawn only when there is room for them."""
    threads = getattr(classifier, "threads", 1)
    waiting = enumerate(tasks)
    running: dict[Future[Outcome], int] = {}
    with ThreadPoolExecutor(threads, "search") as pool:
        while True:
            for index, task in islice(waiting, threads - len(running)):
                running[pool.submit(search, classifier, task)] = index
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
