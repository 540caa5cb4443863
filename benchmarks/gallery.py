"""Times the gallery and the challenge on the large made-up study of study_pages, in a scratch data folder.

LACONIC_DATA_DIR=/tmp/pictures python -m benchmarks.gallery

Figures are CPU time, which on SQLite includes the database's. The first run fills the database.
Every photo is plain grey, so a zip's time is its bookkeeping, not its bytes.
"""

import io
from typing import Any

from benchmarks.study_pages import SETTING, fill_machines, fill_people, fill_study
from benchmarks.timing import timed
from laconic.cli.site import open_site
from laconic.core.reductions import parse_setting


def fill(user: Any) -> None:
    from experiments.domain.base import store
    from experiments.domain.publishing import publicity
    from experiments.models import MachineResult

    study = fill_study(user)
    fill_people(study)
    fill_machines(study)
    MachineResult.objects.update(path=[[0, 0, 512, 384, 512, 256], list(parse_setting(SETTING))])
    for digest in study.collection.photos.values_list("digest", flat=True):
        store.frame_png(digest, parse_setting(SETTING), keep=True)
    study.status, study.is_simulated = "closed", False  # or it could not be published
    study.save()
    publicity.publish_gallery(study, "Made-up data.")


def main() -> None:
    open_site()
    from django.contrib.auth.models import User
    from django.db import transaction
    from django.test import Client

    from experiments.domain.publishing import challenge_files, challenges
    from experiments.models import Allowance, Challenge, Study
    from experiments.worker.runner import work_once

    with transaction.atomic():
        user, is_new = User.objects.get_or_create(username="benchmark")
        if is_new:
            fill(user)
    study, client = Study.objects.get(), Client(headers={"host": "localhost"})
    for earlier in (Allowance.objects, Challenge.objects, study.jobs):
        earlier.all().delete()

    def get(address: str, repeats: int = 5) -> None:
        def fetch() -> None:
            response = client.get(address)
            assert response.status_code == 200 and response.getvalue()

        timed(address, fetch, repeats)

    photo = f"photos/{study.cells.filter(role='main').last().photo_id}/"
    for part in ("", "?page=500", "?reduction=crop&observer=people", photo, f"{photo}{SETTING}.png"):
        get(f"/gallery/large/{part}")
    get("/gallery/large/images.zip?observer=people", 1)

    timed("freeze", lambda: challenges.freeze(study, "Rules.", "Terms."), 1)
    timed("pack, in a worker", work_once, 1)
    frozen = Challenge.objects.get().sets.get()
    challenges.publish(frozen.challenge)
    sample = challenge_files.sample_csv(frozen)

    def submit() -> None:
        assert client.post("/challenge/large/", {"name": "Sample", "file": io.BytesIO(sample)}).status_code == 201

    timed(f"score {frozen.size:,} predictions", submit)
    get("/challenge/large/")
    get("/challenge/large/v1/examples/0.png")
    client.force_login(user)
    for part in ("gallery/", "gallery/publish/", "challenge/"):
        get(f"/studies/large/{part}")


if __name__ == "__main__":
    main()
