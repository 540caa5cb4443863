"""A study's life: from draft to open, paused and closed."""

from itertools import count
from operator import attrgetter
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.text import slugify

from experiments.domain.base import jobs, leftovers, store
from experiments.domain.base.access import passes_on
from experiments.domain.curation.collections import empty_collection_for
from experiments.domain.design.classifier_checks import classifier_problems
from experiments.domain.design.designs import EXITS, FIELDS
from experiments.domain.design.layout import digests_of, plan_cells
from experiments.domain.design.readiness import assess
from experiments.domain.design.study_files import write_protocol
from experiments.models import Cell, FrozenSet, Job, Observer, Session, Study
from laconic.core.entropy import ENCODER
from laconic.core.errors import LaconicError
from laconic.core.reductions import reduction_named
from laconic.core.reductions.plugins import Recorded
from laconic.core.words import quoted

# What may change once a study has opened. Everything else would change the meaning of its data.
UNFROZEN = ("name", "requires_signed_links", "judgements_wanted", "group_question", "platform", "id_parameter", *EXITS)
# These freeze when a classifier that reads them joins the opened study, which then keeps its own copy.
PROMPTS = ("prompt_template", "class_prompts", "chat_question")


def lock(study: Study) -> None:
    """Reads the study afresh, and keeps others from changing it until the transaction ends."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))


def follow_classes(study: Study) -> None:
    """A draft takes the classes that its photos are labelled by now, which may be newer than those it began with."""
    if study.is_draft:
        study.class_set = study.source.class_set if study.source else study.collection.class_set


def record_plugins(study: Study) -> bool:
    """Notes a draft's plug-in reductions as they are now, or as its source had them. Says whether any has changed."""
    before, known = study.plugin_reductions, study.source.reduction if study.source else reduction_named
    reductions = [known(name) for name in study.reductions]
    study.plugin_reductions = {each.name: each.record._asdict() for each in reductions if isinstance(each, Recorded)}
    return study.plugin_reductions != before


def discard_layout(study: Study) -> None:
    """Deletes its cells and sessions. A draft has those only for previews, and the next one makes them again."""
    study.sessions.all().delete()
    study.cells.all().delete()


def _lay_out(study: Study, cells: list[Cell]) -> None:
    discard_layout(study)
    Cell.objects.bulk_create(cells, batch_size=500)


@transaction.atomic
def ready_for_preview(study: Study) -> None:
    lock(study)
    if study.is_draft:
        follow_classes(study)
        if problems := assess(study).problems:
            raise LaconicError(" ".join(problems))
        plugins_changed = record_plugins(study)
        study.save(update_fields=["class_set", "plugin_reductions"])
        cells, fields = (
            plan_cells(study),
            ("photo_id", "label", "reduction", "role", "origin", "condition", "item", "focus_x", "focus_y"),
        )
        # Laying it out again would end a preview that a colleague is playing.
        if plugins_changed or set(map(attrgetter(*fields), cells)) != set(study.cells.values_list(*fields)):
            _lay_out(study, cells)


@transaction.atomic
def open_study(study: Study) -> None:
    """Freezes a draft, and sets the machines to work. It does nothing to any other study, so a double click is safe."""
    # Before the lock, since a worker that ends one of these jobs locks the job first and the study second.
    study.jobs.filter(study__status=Study.Status.DRAFT).exclude(status=Job.Status.FAILED).delete()
    lock(study)
    if not study.is_draft:
        return
    follow_classes(study)
    readiness = assess(study)
    if readiness.obstacles:
        raise LaconicError(" ".join(readiness.obstacles))
    record_plugins(study)
    _lay_out(study, plan_cells(study))
    _refuse_lost_photos(study)
    study.status, study.opened_at, study.encoder = Study.Status.OPEN, timezone.now(), ENCODER
    study.save()
    write_protocol(study, readiness.participants)
    photos = study.cells.values_list("photo", flat=True).distinct().order_by("photo")
    jobs.enqueue(Job(kind=Job.Kind.LADDERS, study=study, photo_id=photo) for photo in photos)
    jobs.enqueue(Job(kind=Job.Kind.PREPARE, study=study, observer=observer) for observer in study.observers.all())


def _refuse_lost_photos(study: Study) -> None:
    names = dict(study.cells.values_list("photo__digest", "photo__name").distinct())
    if lost := sorted(names[digest] for digest in store.lost(names)):
        raise LaconicError(f"The photo store has lost {quoted(lost)}. Import them again, or retire them.")


def set_status(study: Study, status: str) -> None:
    """Pauses, closes or reopens a study that has been opened. Its design stays frozen."""
    closed_at = timezone.now() if status == Study.Status.CLOSED else None
    opened = Study.objects.filter(pk=study.pk).exclude(status=Study.Status.DRAFT)
    if not opened.update(status=status, closed_at=closed_at):
        raise LaconicError("The study has not been opened yet.")
    study.status, study.closed_at = status, closed_at


@transaction.atomic
def set_observers(study: Study, wanted: list[Observer]) -> None:
    """Adds and removes classifiers until the study has these. Each is loaded soon, so that a wrong name shows."""
    present = {(observer.name, observer.training_id): observer for observer in study.observers.all()}
    keys = {(observer.name, observer.training_id): observer for observer in wanted}
    for key in present.keys() - keys.keys():
        if present[key].ladder_scores.exists() or present[key].results.exists():
            raise LaconicError(f"{present[key]} has results, so it stays. You can cancel its remaining jobs.")
        leftovers.remove_later([present[key]])
        present[key].delete()
    added = Observer.objects.bulk_create(
        Observer(study=study, name=name, training_id=training)
        for name, training in keys
        if (name, training) not in present
    )
    priority = Job.Priority.AWAITED if study.is_draft else Job.Priority.NORMAL
    jobs.enqueue(Job(kind=Job.Kind.PREPARE, study=study, observer=observer, priority=priority) for observer in added)


@transaction.atomic
def save_settings(study: Study, observers: list[Observer], changed: list[str]) -> None:
    """Saves what is not frozen, of a study read under its lock. A new classifier that is sure to fail is refused."""
    added = [observer for observer in observers if observer.pk is None]
    if added and (problems := list(classifier_problems(study, added, digests_of(study)))):
        raise LaconicError(" ".join(problems))
    study.save(update_fields=None if study.is_draft else (*UNFROZEN, *PROMPTS))
    if study.is_draft and not set(changed) <= set(UNFROZEN):
        discard_layout(study)
    set_observers(study, observers)


def free_slug(name: str) -> str:
    stem = slugify(name)[:40].strip("-") or "study"
    taken = {"new", *Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True)}
    return next(slug for n in count(1) if (slug := stem if n == 1 else f"{stem}-{n}") not in taken)


@transaction.atomic
def copy_study(study: Study, owner: Any, simulated: bool = False) -> Study:
    """A draft with the same design, texts and classifiers, and none of the data or members."""
    # Its exits would credit people for the original's study on the platform.
    kept = {field.name: getattr(study, field.name) for field in FIELDS.values() if field.name not in ("name", *EXITS)}
    name = f"{study.name[:85]} ({'simulated' if simulated else 'copy'})"
    # Images that bots found are never put before people.
    is_simulated = simulated or bool(study.source and study.source.is_simulated)
    copy = Study(
        name=name, slug=free_slug(name), owner=owner, is_simulated=is_simulated, class_set=study.class_set, **kept
    )
    if simulated:  # bots do not wait as people do, so this rule would exclude them all
        rules = study.exclusion_rules.items()
        copy.exclusion_rules = {flag: limits for flag, limits in rules if flag != Session.Reason.INHUMAN_SPEED}
    if not study.source and not passes_on(study, study.collection, owner):
        if simulated:
            raise LaconicError(f"{owner} may no longer use the photos of “{study.collection}”, so bots get no copy.")
        copy.collection = empty_collection_for(copy)
    follow_classes(copy)
    copy.save()
    set_observers(copy, observers_passed_on(study, owner))
    return copy


def observers_passed_on(study: Study, owner: Any) -> list[Observer]:
    """Its classifiers, unsaved, for a new draft of this owner's."""
    observers = [
        Observer(name=each.name, training=each.training) for each in study.observers.select_related("training")
    ]
    for observer in observers:
        if observer.training and not passes_on(study, observer.training, owner):
            observer.training = None  # the draft then asks for one
    return observers


@transaction.atomic
def delete_study(study: Study) -> None:
    lock(study)
    if not study.may_be_deleted:
        raise LaconicError("A study that has been opened to people is kept. Close it instead.")
    if study.cross_tests.exists():
        raise LaconicError("A cross-test draws on this study. Delete that first.")
    discard_layout(study)
    leftovers.remove_later(study.observers.all(), FrozenSet.objects.filter(challenge__study=study).only("sha256"))
    study.delete()
