"""Times a study's pages, its part of the HTTP API, and what a researcher does to it, on a large made-up study.

LACONIC_DATA_DIR=/tmp/pages python -m benchmarks.study_pages [--people 5000] [--photos 3000]

The first run fills the database. Rows are written directly, and every photo is plain grey.
"""

import argparse
import io
import random
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any

from PIL import Image

from benchmarks.timing import timed
from laconic.cli.site import open_site
from laconic.core.entropy import encode_png

PHOTOS, PEOPLE, TRIALS, STEPS = 3000, 5000, 40, 5
SETTING = "120,90,392,294,128,16"


def fill_study(user: Any, photos: int = PHOTOS) -> Any:
    from experiments.domain.base import store
    from experiments.domain.design.drafts import create_draft
    from experiments.domain.design.starter import default_classes
    from experiments.domain.design.studies import open_study
    from experiments.models import ClassSet, Collection, Photo, Study

    classes = ClassSet.objects.first() or default_classes()
    names = classes.mapping().names
    collection = Collection.objects.create(name="Made-up photos", class_set=classes)
    Photo.objects.bulk_create(
        Photo(collection=collection, name=f"{n}.jpg", label=names[n % len(names)], digest=str(n), width=512, height=384)
        for n in range(photos)
    )
    collection.photos.update(likeness="")  # or each would be a near copy of all the others
    grey = encode_png(Image.new("RGB", (512, 384), "grey"))
    for digest in range(photos):
        store.write(store.source_name(str(digest)), grey)
    study = create_draft(Study(name="Large", owner=user, collection=collection, is_simulated=True, platform="prolific"))
    study.photos_per_class, study.judgements_wanted = None, 20
    study.save()
    open_study(study)
    study.cells.update(original_bytes=300_000)
    return study


def fill_people(study: Any, people: int = PEOPLE) -> None:
    from django.db import connection
    from django.db.models import Count, OuterRef, Subquery
    from django.utils import timezone

    from experiments.models import Session, Trial

    luck, now, cells = random.Random(1), timezone.now(), list(study.cells.filter(role="main").order_by("photo"))
    by_photo = [cells[at : at + 4] for at in range(0, len(cells), 4)]
    for _ in range(people):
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


def measure(user: Any) -> None:
    from django.db import transaction
    from django.test import Client

    from experiments.domain.base.tokens import create_token
    from experiments.domain.monitoring.exclusion_rules import apply_rules
    from experiments.domain.play.flags import flags_for
    from experiments.models import ApiToken, Study

    ApiToken.objects.filter(user=user).delete()  # an earlier run's
    study, browser = Study.objects.get(slug="large"), Client(headers={"host": "localhost"})
    browser.force_login(user)
    script = Client(headers={"host": "localhost", "authorization": f"Bearer {create_token(user, 'benchmark')}"})

    def get(address: str) -> bytes:
        response = (script if address.startswith("/api/") else browser).get(address)
        assert response.status_code == 200, address
        return response.getvalue()

    def post(address: str, data: dict[str, Any]) -> None:
        as_json = {"content_type": "application/json"}
        response = script.post(address, data, **as_json) if address.startswith("/api/") else browser.post(address, data)
        assert response.status_code < 400, address

    def undone(name: str, work: Callable[[], object]) -> None:
        with transaction.atomic():
            timed(name, work, 1)
            transaction.set_rollback(True)

    def check_list() -> None:
        rows = (f"{each},APPROVED\n" for each in study.sessions.values_list("platform_id", flat=True))
        export = io.BytesIO(f"Participant id,Status\n{''.join(rows)}".encode())
        post("/studies/large/platform/", {"file": export})
        get("/studies/large/platform/")

    def erase(count: int) -> None:
        chosen = list(study.sessions.values_list("pk", flat=True)[:count])
        post("/participants/erase/", {"session": chosen, "confirm": "on", "forget_id": "on"})

    pages = ["", "live/", "participants/", "participants/?show=flagged", "payments.csv", "payment/?rate=0.02"]
    pages += ["settings/", "export/"]
    others = ["/studies/", "/studies/large-copy/", "/studies/large-copy/settings/", "/studies/cross/settings/"]
    others += [f"/api/v1/studies{part}" for part in ("", "/large", "/large/design", "/large/tables")]
    for address in [*(f"/studies/large/{page}" for page in pages), *others]:
        timed(address, partial(get, address))
    for part in ("results", "tables/sessions", "tables/trials", "tables/minimal_images"):
        undone(address := f"/api/v1/studies/large/{part}", partial(get, address))
    design = script.get("/api/v1/studies/large/design").json()
    undone("Making a draft from its design", partial(post, "/api/v1/studies", design))
    undone("Opening it, with its protocol", partial(post, "/api/v1/studies/large-copy/status", {"status": "open"}))
    undone("Checking the platform's list", check_list)
    undone("Erasing one participant", partial(erase, 1))
    undone("Erasing 50", partial(erase, 50))
    study.exclusion_rules = {flag: {} for flag in flags_for(study)}
    undone("Applying every exclusion rule to everybody", partial(apply_rules, study))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--people", type=int, default=PEOPLE)
    parser.add_argument("--photos", type=int, default=PHOTOS)
    options = parser.parse_args()
    open_site()
    from django.contrib.auth.models import User
    from django.db import connection, transaction

    from experiments.domain.design.drafts import create_draft
    from experiments.domain.design.studies import copy_study
    from experiments.domain.play import tallies
    from experiments.models import Study

    with transaction.atomic():
        user, is_new = User.objects.get_or_create(username="benchmark")
        if is_new:
            study = fill_study(user, options.photos)
            fill_people(study, options.people)
            fill_machines(study)
            copy_study(study, user)
            create_draft(Study(name="Cross", kind="cross_test", owner=user, source=study))
            connection.cursor().execute("ANALYZE")
    while tallies.keep_some():  # as a worker does when each person finishes
        pass
    measure(user)


if __name__ == "__main__":
    main()
