"""Times the study pages on a large made-up study: CPU time, which on SQLite includes the database.

LACONIC_DATA_DIR=/tmp/pages python -m benchmarks.study_pages

The first run fills the database. Rows are written directly, so no photo is stored or searched.
"""

import random
import statistics
import time
from datetime import timedelta
from typing import Any

from laconic.cli.site import open_site

PHOTOS, PEOPLE, TRIALS, STEPS, REPEATS = 3000, 5000, 40, 5, 5
SETTING = "120,90,392,294,128,16"


def fill_study(user: Any) -> Any:
    from experiments.domain.design.drafts import create_draft
    from experiments.domain.design.starter import default_classes
    from experiments.domain.design.studies import open_study
    from experiments.models import ClassSet, Collection, Photo, Study

    classes = ClassSet.objects.first() or default_classes()
    names = classes.mapping().names
    collection = Collection.objects.create(name="Made-up photos", class_set=classes)
    Photo.objects.bulk_create(
        Photo(collection=collection, name=f"{n}.jpg", label=names[n % len(names)], digest=n, width=512, height=384)
        for n in range(PHOTOS)
    )
    study = create_draft(Study(name="Large", owner=user, collection=collection, is_simulated=True, platform="prolific"))
    study.photos_per_class, study.judgements_wanted = None, 20
    study.save()
    open_study(study)
    study.cells.update(original_bytes=300_000)
    return study


def fill_people(study: Any) -> None:
    from django.db import connection
    from django.db.models import Count, OuterRef, Subquery
    from django.utils import timezone

    from experiments.models import Session, Trial

    luck, now, cells = random.Random(1), timezone.now(), list(study.cells.filter(role="main").order_by("photo"))
    by_photo = [cells[at : at + 4] for at in range(0, len(cells), 4)]
    for _ in range(PEOPLE):
        start, skill = now - timedelta(seconds=luck.uniform(400, 1200)), luck.choices([0.7, 0.05], [30, 1])[0]
        ended = {"status": "completed", "finished_at": now, "main_trials_begun": TRIALS}
        run = Session.objects.create(study=study, platform_id=luck.randbytes(12).hex(), started_at=start, **ended)
        met = [(luck.choice(photo), luck.random() < skill) for photo in luck.sample(by_photo, TRIALS)]
        frame = {"session": run, "step": STEPS - 1, "setting": SETTING, "bytes": 9000}
        ends = {True: {"outcome": "right", "points": 87}, False: {"outcome": "wrong", "points": -6}}
        Trial.objects.bulk_create(
            Trial(cell=cell, photo_id=cell.photo_id, position=at, **frame, **ends[right])
            for at, (cell, right) in enumerate(met)
        )
    with connection.cursor() as cursor:
        for step in range(STEPS):
            cursor.execute(f"""
                INSERT INTO experiments_action
                    (trial_id, step, kind, choice, setting, bytes, looked_ms, away_ms, display_size, pixel_ratio, at)
                SELECT id, {step}, 'enhance', '', setting, bytes, 900, 0, 512, 1, started_at FROM experiments_trial
            """)
    counts = Trial.objects.filter(cell=OuterRef("pk")).values("cell").annotate(n=Count("pk")).values("n")
    study.cells.filter(pk__in=Trial.objects.values("cell")).update(taken=Subquery(counts))


def fill_machines(study: Any) -> None:
    from experiments.models import Job, MachineResult

    cells = list(study.cells.filter(role="main"))
    found = {"minimal_setting": SETTING, "minimal_bytes": 300, "confident_setting": SETTING, "confident_bytes": 600}
    study.jobs.update(status="done")
    for observer in study.observers.all():
        MachineResult.objects.bulk_create(MachineResult(observer=observer, cell=c, **found) for c in cells)
        Job.objects.bulk_create(
            Job(kind=kind, study=study, observer=observer, photo_id=photo, status="done")
            for kind in ("score", "search")
            for photo in {cell.photo_id for cell in cells}
        )


def main() -> None:
    open_site()
    from django.contrib.auth.models import User
    from django.db import connection, transaction
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from experiments.domain.design.drafts import create_draft
    from experiments.domain.design.studies import copy_study
    from experiments.domain.play import tallies
    from experiments.models import Study

    with transaction.atomic():
        user, is_new = User.objects.get_or_create(username="benchmark")
        if is_new:
            study = fill_study(user)
            fill_people(study)
            fill_machines(study)
            copy_study(study, user)
            create_draft(Study(name="Cross", kind="cross_test", owner=user, source=study))
            connection.cursor().execute("ANALYZE")
    while tallies.keep_some():  # as a worker does when each person finishes
        pass
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    pages = ["", "large/", "large/live/", "large/participants/", "large/participants/?show=flagged"]
    for page in [
        *pages,
        "large/payments.csv",
        "large/payment/?rate=0.02",
        "large/settings/",
        "large-copy/settings/",
        "cross/settings/",
    ]:
        times = []
        for _ in range(REPEATS):
            with CaptureQueriesContext(connection) as queries:
                start = time.process_time()
                assert client.get(f"/studies/{page}").status_code == 200
                times.append(time.process_time() - start)
        print(f"/studies/{page:36}{statistics.median(times) * 1000:6.0f} ms {len(queries):4} queries")


if __name__ == "__main__":
    main()
