"""Finds a classifier's minimal images of a study's photos."""

from experiments.domain.base import jobs, store
from experiments.domain.results import cross_classification
from experiments.models import Job, MachineResult
from experiments.worker import reuse
from experiments.worker.observers import classifier_of, observer_of
from laconic.core.reductions import is_reproducible, plugins
from laconic.core.search import procedure as core_search


def batch_size(job: Job) -> int:
    return classifier_of(observer_of(job)).photos_at_once


def search(batch: list[Job]) -> None:
    observer = observer_of(batch[0])
    observer.study.check_encoder()
    classifier, names = classifier_of(observer), observer.study.class_set.mapping().names
    cells = observer.study.cells.main().filter(photo__in=[job.photo_id for job in batch]).select_related("photo")
    known = reuse.known_searches(observer, list(cells))
    results = [MachineResult(observer=observer, cell=cell) for cell in cells.order_by("pk") if cell not in known]
    for name, record in observer.study.plugin_reductions.items():
        plugins.require(name, record["version"])  # a search renders with whichever version is installed
    tasks = (
        core_search.Task(store.source(cell.photo.digest), names.index(cell.label), cell.reduction)
        for cell in (result.cell for result in results)
    )
    for index, outcome in core_search.search_many(classifier, tasks):
        _record(results[index], outcome)
    results += known.values()
    for job in batch:
        with jobs.finishing(job):
            MachineResult.objects.bulk_create(result for result in results if result.cell.photo_id == job.photo_id)
    cross_classification.queue_when_idle(observer.study)


def _record(result: MachineResult, outcome: core_search.Outcome) -> None:
    result.path = [list(setting) for setting in outcome.path]
    result.evaluations, result.search_version = outcome.evaluations, core_search.VERSION
    for setting in outcome.path:
        if not is_reproducible(setting):
            store.frame_png(result.cell.photo.digest, setting, keep=True)
    for name, found in (("minimal", outcome.minimal), ("confident", outcome.confident)):
        if found:
            png = store.frame_png(result.cell.photo.digest, found.setting, keep=True)  # galleries and zips show it
            setattr(result, f"{name}_setting", str(found.setting))
            setattr(result, f"{name}_bytes", len(png))
            setattr(result, f"{name}_blank_like", found.blank_like)
