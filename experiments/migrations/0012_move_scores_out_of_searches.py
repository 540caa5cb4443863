"""Moves ladder scores out of the searches' results, and gives the scoring of each photo a job of its own."""

from itertools import islice

import numpy as np
from django.db import migrations

SCORING, BULK = 2, 3


def move_scores(apps, schema_editor):
    MachineResult, LadderScores = (apps.get_model("experiments", name) for name in ("MachineResult", "LadderScores"))
    ids = iter(list(MachineResult.objects.order_by("pk").values_list("pk", flat=True)))
    while batch := list(islice(ids, 200)):
        results = MachineResult.objects.filter(pk__in=batch).order_by("pk")
        LadderScores.objects.bulk_create(_scores_of(result, LadderScores) for result in results)
    MachineResult.objects.filter(cell__study__kind="cross_test").delete()  # they held scores, and no search
    apps.get_model("experiments", "Report").objects.all().delete()  # computed again when next asked for


def _scores_of(result, LadderScores):
    scores = np.array(result.scores, dtype="<f8")
    ranked = np.sort(scores, axis=1)
    logs = np.log(np.maximum(ranked[:, -2:], np.nextafter(0, 1)))
    is_tied = (scores == ranked[:, -1:]).sum(axis=1) > 1
    return LadderScores(
        observer_id=result.observer_id,
        cell_id=result.cell_id,
        scores=scores.tobytes(),
        answers=np.where(is_tied, -1, scores.argmax(axis=1)).tolist(),
        confidences=(logs[:, -1] - logs[:, 0]).tolist(),
        last_frame_answer=result.last_frame_answer,
    )


def split_jobs(apps, schema_editor):
    Job = apps.get_model("experiments", "Job")
    Job.objects.filter(priority=SCORING).update(priority=BULK)
    Job.objects.filter(kind="search", study__kind="cross_test").update(kind="score", priority=SCORING)
    twins = list(Job.objects.filter(kind="search").order_by("pk"))
    for job in twins:
        job.pk, job.kind, job.priority = None, "score", SCORING
        job.status = "queued" if job.status == "running" else job.status
    Job.objects.bulk_create(twins, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("experiments", "0011_ladder_scores")]
    operations = [migrations.RunPython(move_scores), migrations.RunPython(split_jobs)]
