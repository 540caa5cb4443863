"""A study's life: from draft to open, paused and closed."""

from django.db import transaction
from django.utils import timezone

from experiments.domain import jobs
from experiments.domain.layout import plan_cells
from experiments.models import Cell, Job, Study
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
