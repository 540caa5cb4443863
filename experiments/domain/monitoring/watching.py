"""How far a study's people have come. Each function takes the same few queries, whatever the size."""

from collections import defaultdict
from statistics import median
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet, Sum
from django.db.models.functions import Coalesce, Least

from experiments.domain.monitoring.machine_work import MACHINE_JOBS
from experiments.domain.play import sessions
from experiments.models import Cell, Job, Session, Study
from experiments.models.studies import UNREDUCED

FINISHED = (Session.Status.COMPLETED, Session.Status.FAILED_CHECKS)


def participants(study: Study) -> QuerySet[Session]:
    return study.sessions.filter(is_preview=False)


def outcome_of(session: Session) -> str:
    """Its status, with those who never finished told apart."""
    if session.status != Session.Status.PLAYING:
        return session.status
    if session.withdrawn_at:
        return "withdrew"
    return "dropped_out" if session.last_trial_at < sessions.idle_since() else "playing"


def groups() -> dict[str, Q]:
    """The kinds of participant that are counted, and can be listed. A session may be of several."""
    inside = Q(status=Session.Status.PLAYING, withdrawn_at=None)
    return {
        "arrived": Q(),
        "playing": inside & Q(last_trial_at__gte=sessions.idle_since()),
        "finished": Q(status__in=FINISHED),
        "dropped_out": inside & Q(last_trial_at__lt=sessions.idle_since()),
        "failed_checks": Q(status=Session.Status.FAILED_CHECKS),
        "no_consent": Q(status=Session.Status.NO_CONSENT),
        "screened_out": Q(status=Session.Status.SCREENED_OUT),
        "withdrawn": Q(withdrawn_at__isnull=False),
        "excluded": Q(is_excluded=True),
    }


def turnout(study: Study) -> dict[str, Any]:
    counts = participants(study).aggregate(**{name: Count("pk", filter=test) for name, test in groups().items()})
    finished = participants(study).filter(status__in=FINISHED, is_excluded=False)
    if study.questions_asked(is_early=False):
        # Their time is not whole until they have answered. Older sessions have answers, but no time for them.
        has_no_answers = Q() if study.questions_asked(is_early=True) else Q(answers=[])
        finished = finished.exclude(has_no_answers, answered_at=None)
    times = finished.values_list("started_at", Coalesce("answered_at", "finished_at"))
    durations = [(end - start).total_seconds() for start, end in times if end]
    return {**counts, "median_seconds": median(durations) if durations else None}


class Summary(NamedTuple):
    study: Study
    finished: int
    judgements: int
    wanted: int | None
    jobs_done: int  # the classifiers' scorings and searches
    jobs: int
    failed_jobs: int


def summaries(studies: list[Study]) -> list[Summary]:
    """A line on each of many studies."""
    people = Session.objects.filter(study__in=studies, is_preview=False, status__in=FINISHED)
    finished = dict(people.values_list("study").annotate(Count("pk")))
    cells = Cell.objects.main().filter(study__in=studies).values("study")
    useful = Least("taken", Coalesce("study__judgements_wanted", "taken"))
    sums = cells.annotate(given=Sum(useful), wanted=Sum("study__judgements_wanted"))
    judged = {row["study"]: (row["given"], row["wanted"]) for row in sums}
    on_photos = Q(kind__in=[Job.Kind.SCORE, Job.Kind.SEARCH])
    work = (
        Job.objects.filter(study__in=studies, kind__in=MACHINE_JOBS)
        .values("study")
        .annotate(
            done=Count("pk", filter=on_photos & Q(status=Job.Status.DONE)),
            total=Count("pk", filter=on_photos),
            failed=Count("pk", filter=Q(status=Job.Status.FAILED)),
        )
    )
    counts = {row["study"]: (row["done"], row["total"], row["failed"]) for row in work}
    return [
        Summary(s, finished.get(s.pk, 0), *judged.get(s.pk, (0, None)), *counts.get(s.pk, (0, 0, 0))) for s in studies
    ]


class Stretch(NamedTuple):
    """Cells of one class and reduction that have the same number of judgements."""

    start: int
    cells: int
    judgements: int
    share: float  # of those wanted

    @property
    def end(self) -> int:
        return self.start + self.cells


class Coverage(NamedTuple):
    reductions: list[str]
    rows: list[tuple[str, list[list[Stretch]]]]  # by class, then by reduction; the best-judged cells first
    judgements: int  # counting no cell beyond what is wanted of it
    wanted: int | None
    full_at: int


def coverage(study: Study) -> Coverage:
    cells = study.cells.main()
    tallies = list(cells.values_list("label", "reduction", "taken").annotate(Count("pk")).order_by("label", "-taken"))
    full_at = study.judgements_wanted or max([1, *(taken for _, _, taken, _ in tallies)])
    strips: dict[tuple[str, str], list[Stretch]] = defaultdict(list)
    for label, reduction, taken, count in tallies:
        strip = strips[label, reduction]
        start = strip[-1].end if strip else 0
        strip.append(Stretch(start, count, taken, min(1, taken / full_at)))
    used = {reduction for _, reduction in strips}
    reductions = [reduction for reduction in (*study.reductions, UNREDUCED) if reduction in used]
    labels = dict.fromkeys(label for label, _ in strips)
    return Coverage(
        reductions=reductions,
        rows=[(label, [strips[label, reduction] for reduction in reductions]) for label in labels],
        judgements=sum(min(taken, full_at) * count for _, _, taken, count in tallies),
        wanted=study.judgements_wanted and study.judgements_wanted * sum(count for *_, count in tallies),
        full_at=full_at,
    )
