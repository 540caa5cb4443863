"""Works out the width of every comparison at each design that a draft's photos allow."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from experiments.domain.base import jobs
from experiments.domain.design import planning
from experiments.domain.design.budget import Design
from experiments.domain.design.layout import draw_photos
from experiments.domain.design.readiness import MAX_PHOTOS
from experiments.domain.design.studies import follow_classes
from experiments.domain.play.capacity import people_needed
from experiments.models import Job, Study
from experiments.worker.planning.pilot import from_pilot
from experiments.worker.planning.stand_ins import from_classifiers
from laconic.analysis.planning.forecast import Sizes
from laconic.analysis.planning.outlook import Outlook
from laconic.analysis.terms import FEWEST
from laconic.core.errors import LaconicError

# The designs that are tried. The draft's own numbers and the defaults join them.
PHOTO_STEPS = 30
JUDGEMENTS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 50)
TRIALS = (10, 20, 30, 40, 50, 60, 80, 100, 150, 200, 300)


def plan(batch: list[Job]) -> None:
    (job,) = batch
    draft = Study.objects.get(jobs=job)
    follow_classes(draft)
    pilot = Study.objects.filter(pk=job.payload["pilot"]).first()
    if job.payload["pilot"] and not pilot:
        raise LaconicError("The pilot has been deleted.")
    # Before anything is read, so that a change meanwhile leaves the plan marked as out of date.
    request = planning.request_for(draft, pilot)
    if obstacles := planning.obstacles(draft, pilot):
        raise LaconicError(" ".join(obstacles))
    evidence = _earlier_evidence(draft, request) or asdict(
        from_pilot(draft, pilot) if pilot else from_classifiers(draft, partial(jobs.report_progress, job))
    )
    designs = list(_designs(draft))
    widths = [_widths(draft, designs, comparison) for comparison in evidence["comparisons"]]
    with jobs.finishing(job):
        planning.jobs_of(draft, pilot).exclude(pk=job.pk).exclude(status__in=jobs.UNFINISHED).delete()
        Job.objects.filter(pk=job.pk).update(
            payload=request | {"evidence": evidence, "designs": designs, "widths": widths}
        )


def _earlier_evidence(draft: Study, request: dict[str, Any]) -> dict[str, Any] | None:
    """When only the draft's size has changed, the classifiers need not look again."""
    same = {f"payload__{key}": request[key] for key in ("pilot", "basis", "pilot_basis")}
    earlier = draft.jobs.filter(kind=Job.Kind.PLAN, status=Job.Status.DONE, **same).last()
    return earlier.payload["evidence"] if earlier else None


def _designs(draft: Study) -> Iterator[Design]:
    cells_a_photo, tried = sum(_cells_a_photo(draft, name) for name in draft.reductions), copy(draft)
    tried.photos_per_class = None
    largest = max(Counter(pick.label for pick in draw_photos(tried).main).values())
    steps = np.geomspace(1, min(largest, MAX_PHOTOS), PHOTO_STEPS).round().astype(int).tolist()
    # The draft's own number comes first, so that it is the one kept where two give the same photos.
    sizes_seen = set()
    for per_class in [draft.photos_per_class, *steps]:
        tried.photos_per_class = per_class
        main = draw_photos(tried).main
        versions = list(Counter(pick.met_as for pick in main).values())
        if len(main) in sizes_seen or len(versions) < FEWEST or len(main) > MAX_PHOTOS:
            continue
        sizes_seen.add(len(main))
        lengths = {min(trials, len(versions)) for trials in (*TRIALS, draft.trials_per_person)}
        for judgements in sorted({*JUDGEMENTS, draft.judgements_wanted or 1}):
            wanted = [count * cells_a_photo * judgements for count in versions]
            for trials in sorted(lengths):
                if (people := people_needed(wanted, trials)) >= FEWEST:
                    yield Design(per_class, len(main), len(versions), judgements, trials, people, sum(wanted))


def _widths(draft: Study, designs: list[Design], comparison: dict[str, Any]) -> list[list[float]]:
    """The typical width of each design, then the low ends of their likely ranges, then the high ends."""
    cells = _cells_a_photo(draft, comparison["reduction"])
    sizes = [Sizes(each.items, each.photos, each.people, each.photos * cells * each.judgements) for each in designs]
    widths = Outlook.from_lists(comparison["outlook"]).widths(Sizes(*np.reshape(sizes, (-1, len(Sizes._fields))).T))
    return list(np.round(widths, 4).tolist())


def _cells_a_photo(draft: Study, reduction: str) -> int:
    return len(draft.levels_of(reduction)) if draft.traits.has_fixed_levels else 1
