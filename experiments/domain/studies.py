"""A study's life: from draft to open, paused and closed."""

from itertools import count
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.text import slugify

from experiments.domain import jobs
from experiments.domain.layout import plan_cells
from experiments.models import Cell, Job, Observer, Study
from laconic.core.entropy import ENCODER


@transaction.atomic
def lay_out(study: Study) -> None:
    """Make a draft's cells afresh, so that it can be previewed. Earlier previews go."""
    study.sessions.all().delete()
    study.cells.all().delete()
    Cell.objects.bulk_create(plan_cells(study), batch_size=500)


@transaction.atomic
def open_study(study: Study) -> None:
    lay_out(study)
    study.status, study.opened_at, study.encoder = Study.Status.OPEN, timezone.now(), ENCODER
    study.save()
    photos = study.cells.values_list("photo", flat=True).distinct().order_by("photo")
    jobs.enqueue(Job(kind="ladders", study=study, photo_id=photo) for photo in photos)
    jobs.enqueue(Job(kind="prepare", study=study, observer=observer) for observer in study.observers.all())


def free_slug(name: str) -> str:
    stem = slugify(name)[:40].strip("-") or "study"
    taken = {"new", *Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True)}
    return next(slug for n in count(1) if (slug := stem if n == 1 else f"{stem}-{n}") not in taken)


@transaction.atomic
def copy_study(study: Study, owner: Any, simulated: bool = False) -> Study:
    """A draft with the same design, texts and classifiers, and none of the data or members."""
    afresh = {"id", "name", "slug", "link", "owner", "status", "is_demo", "is_simulated", "encoder"}
    afresh |= {"created_at", "opened_at", "closed_at"}
    kept = {f.attname: getattr(study, f.attname) for f in Study._meta.concrete_fields if f.name not in afresh}
    name = f"{study.name[:85]} ({'simulated' if simulated else 'copy'})"
    # Images that bots found are never put before people.
    is_simulated = simulated or bool(study.source and study.source.is_simulated)
    copy = Study.objects.create(name=name, slug=free_slug(name), owner=owner, is_simulated=is_simulated, **kept)
    Observer.objects.bulk_create(
        Observer(study=copy, name=observer.name, training_id=observer.training_id) for observer in study.observers.all()
    )
    return copy
