from experiments.domain.base import jobs
from experiments.domain.play.frames import ensure_frames
from experiments.models import Cell, Job


def render_ladders(batch: list[Job]) -> None:
    for job in batch:
        for cell in Cell.objects.filter(study=job.study_id, photo=job.photo_id).select_related("photo", "study"):
            ensure_frames(cell)
        with jobs.finishing(job):
            pass  # each cell has stored its own frames
