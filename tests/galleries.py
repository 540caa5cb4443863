"""What the tests of the gallery and the challenge share."""

import csv
import io
import zipfile

from django.test import Client

from experiments.domain.design.studies import set_status
from experiments.models import Study
from tests.factories import make_collection, make_study, make_user, play, run_jobs

PLATFORM_ID = "participant-5f3a"


def finished_study(per_class=1, reductions=("crop",), players=1, **fields):
    """A closed study in which each photo was recognised once by each player, after one, two, … enhancements."""
    design = {"reductions": list(reductions), "trials_per_person": 3 * per_class, "owner": make_user(), **fields}
    study = make_study(per_class=per_class, **design)
    run_jobs()
    for number in range(players):
        play(study, steps=number + 1, platform_id=f"{PLATFORM_ID}-{number}")
    set_status(study, Study.Status.CLOSED)
    return study


def study_sharing(photo):
    """Somebody else's open study, in whose own collection the same picture is."""
    collection = make_collection(1)
    collection.photos.create(
        name="copy", label=photo.label, digest=photo.digest, width=photo.width, height=photo.height
    )
    return make_study(collection=collection, owner=make_user())


def as_user(user):
    client = Client()
    client.force_login(user)
    return client


def unzipped(response):
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
