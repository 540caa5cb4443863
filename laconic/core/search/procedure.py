"""Finds a classifier's two minimal images of a photo, for one photo or for many at once."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from threading import Event
from typing import Any, NamedTuple

from PIL import Image
from threadpoolctl import threadpool_limits

from laconic.core.reductions import AnySetting, Setting, reduction_named
from laconic.core.search.descent import descend
from laconic.core.search.graded import step_down
from laconic.core.search.judge import Criterion, Judge

# Stored with every result. Change it with anything that can change which images are found.
VERSION = "2"


class Task(NamedTuple):
    source: Image.Image
    label: int
    reduction: str


class Minimum(NamedTuple):
    setting: AnySetting
    score: float  # of the true class
    blank_like: bool


@dataclass(frozen=True)
class Outcome:
    minimal: Minimum | None
    confident: Minimum | None
    path: list[AnySetting]
    evaluations: int


def search(classifier: Any, task: Task, stop: Event | None = None) -> Outcome:
    judge, reduction = Judge(task.source, task.label, classifier, stop), reduction_named(task.reduction)
    path = [reduction.original(task.source.size)]
    confident = minimal = None

    def go_down(criterion: Criterion, dive: bool) -> Sequence[AnySetting]:
        if isinstance(start := path[-1], Setting):
            return descend(judge, start, reduction.axes, criterion, dive=dive)
        return step_down(judge, reduction, start, criterion)

    def found() -> Minimum:
        return Minimum(path[-1], judge.score(path[-1]), judge.is_blank_like(path[-1]))

    if judge.meets(path[-1], Criterion.CONFIDENT):
        path = list(go_down(Criterion.CONFIDENT, dive=True))
        confident = found()
    if judge.meets(path[-1], Criterion.CORRECT):
        path += go_down(Criterion.CORRECT, dive=not confident)[1:]
        minimal = confident if confident and confident.setting == path[-1] else found()
    return Outcome(minimal, confident, path if minimal else [], judge.evaluations)


def search_many(classifier: Any, tasks: Iterable[Task]) -> Iterator[tuple[int, Outcome]]:
    """Each task's position and outcome, as they finish. Tasks are drawn only when there is room for them.

    A classifier that may be called from several threads says from how many in `threads`.
    """
    threads = getattr(classifier, "threads", 1)
    waiting = enumerate(tasks)
    running: dict[Future[Outcome], int] = {}
    stop = Event()
    # After each small matrix product, BLAS's own threads would spin on the cores that other searches need.
    with threadpool_limits(1 if threads > 1 else None, "blas"), ThreadPoolExecutor(threads, "search") as pool:
        try:
            while True:
                for index, task in islice(waiting, 2 * threads - len(running)):
                    running[pool.submit(search, classifier, task, stop)] = index
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        finally:
            stop.set()  # or an error or Ctrl-C would wait for every search under way
