"""Asks a worker for a draft's plan, and applies a design from it. A plan is kept in its job, which opening deletes."""

from copy import copy
from datetime import timedelta
from importlib.metadata import version
from typing import Any

from django.db.models import Count, Exists, Max, OuterRef, QuerySet
from django.utils import timezone

from experiments.domain.base import jobs
from experiments.domain.base.access import studies_for
from experiments.domain.base.seen import fingerprint
from experiments.domain.design import studies
from experiments.domain.design.layout import draw_photos
from experiments.domain.design.readiness import assess
from experiments.models import Job, LadderScores, Observer, Study, Trial
from laconic.analysis.terms import FEWEST
from laconic.core.errors import LaconicError

# The settings that a plan varies, and the others that its forecasts depend on.
SIZE = ("photos_per_class", "judgements_wanted", "trials_per_person")
FORECAST_FROM = ("kind", "reductions", "ladder_steps", "fixed_levels", "factors", "machines_see_square")
PILOTS_OFFERED = 20
# A pilot that is being played changes all the time, and a plan would never catch up with it.
FRESH_FOR = timedelta(minutes=1)


def pilots_for(user: Any, draft: Study) -> list[Study]:
    """The latest studies of its kind that have one of its reductions and classifiers, and enough participants."""
    shared = Observer.objects.filter(study=OuterRef("pk"), name__in=draft.observers.values("name"))
    opened = studies_for(user).filter(Exists(shared), kind=draft.kind, opened_at__isnull=False).order_by("-opened_at")
    pilots: list[Study] = []
    for study in opened:
        if len(pilots) < PILOTS_OFFERED and set(study.reductions) & set(draft.reductions):
            people = Trial.objects.attempts().filter(cell__study=study).values("session").distinct()
            pilots += [study] * (people[:FEWEST].count() == FEWEST)
    return pilots


def usual_pilot(draft: Study, pilots: list[Study]) -> Study | None:
    """The latest that people played with the same classes. Any other has to be picked."""
    names = draft.class_set.mapping().names
    return next((each for each in pilots if not each.is_simulated and each.class_set.mapping().names == names), None)


def obstacles(draft: Study, pilot: Study | None) -> list[str]:
    if not draft.is_draft:
        return ["The planner is for drafts. Copy this study, and it can serve as the copy’s pilot."]
    if draft.traits.draws_on_source:
        return ["A cross-test gives accuracies and no factor, so the planner does not apply to it."]
    observers = list(draft.observers.select_related("training"))
    if not observers:
        return ["The factor compares people with a classifier, and this draft has none. Add one in the settings."]
    if not pilot and all(observer.is_chat_model for observer in observers):
        return ["No photo is sent to a chat model for a draft. Run a pilot, or add another classifier."]
    smallest = copy(draft)  # a fault in its size is one that a plan mends
    smallest.photos_per_class, smallest.trials_per_person = FEWEST, 1
    readiness = assess(smallest, observers)
    if found := readiness.problems if pilot else readiness.obstacles:
        return found
    return [f"An interval needs at least {FEWEST} photos."] * (readiness.photos < FEWEST)


def size_of(draft: Study) -> list[int | None]:
    return [getattr(draft, name) for name in SIZE]


def basis_of(draft: Study) -> str:
    """A digest of all that a plan depends on, but for the draft's size."""
    whole = copy(draft)
    whole.photos_per_class = None
    classifiers = [(each.name, each.training_id, draft.prompts_for(each.name)) for each in draft.observers.all()]
    settings = [getattr(draft, name) for name in FORECAST_FROM]
    mapping = draft.class_set.mapping()
    return fingerprint([version("laconic-images"), settings, classifiers, mapping, draw_photos(whole).main])


def request_for(draft: Study, pilot: Study | None) -> dict[str, Any]:
    """The start of a job's payload. With no pilot, its id is 0."""
    request = {"pilot": 0, "pilot_basis": "", "basis": basis_of(draft), "size": size_of(draft)}
    if not pilot:
        return request
    data = Trial.objects.attempts().filter(cell__study=pilot), LadderScores.objects.filter(observer__study=pilot)
    tallies = [rows.aggregate(Count("pk"), Max("pk")) for rows in data]
    return request | {"pilot": pilot.pk, "pilot_basis": fingerprint(tallies)}


def jobs_of(draft: Study, pilot: Study | None) -> QuerySet[Job]:
    return draft.jobs.filter(kind=Job.Kind.PLAN, payload__pilot=pilot.pk if pilot else 0).order_by("pk")


def job_for(draft: Study, pilot: Study | None) -> Job:
    """The job that holds the plan for the draft as it is now, or will, or that failed to."""
    request, last = request_for(draft, pilot), jobs_of(draft, pilot).last()
    if last:
        changed = {key for key, value in request.items() if last.payload[key] != value}
        is_fresh = bool(last.finished_at and last.finished_at > timezone.now() - FRESH_FOR)
        if last.status in jobs.UNFINISHED or not changed or (changed == {"pilot_basis"} and is_fresh):
            return last
    # Classifiers may take minutes, which should not hold up somebody's results.
    priority = Job.Priority.AWAITED if pilot else Job.Priority.NORMAL
    return jobs.enqueue([Job(kind=Job.Kind.PLAN, study=draft, payload=request, priority=priority)])[0]


def resize(draft: Study, size: dict[str, int | None]) -> None:
    """The caller holds the study's lock."""
    if not draft.is_draft:
        raise LaconicError("The study has been opened, so its design is frozen.")
    changed = [name for name in SIZE if getattr(draft, name) != size[name]]
    for name in SIZE:
        setattr(draft, name, size[name])
    if problems := assess(draft).problems:
        raise LaconicError(" ".join(problems))
    studies.save_settings(draft, list(draft.observers.all()), changed)
