"""What a challenge offers for download. Only the answers file tells which image is of which class."""

import random
from collections.abc import Iterator

from experiments.domain.base import store
from experiments.domain.publishing.challenges import answers_of
from experiments.domain.publishing.gallery_files import classes_tsv, makers
from experiments.models import FrozenSet, Photo
from laconic.challenge.download import CLASSES, MANIFEST, image_file
from laconic.challenge.predictions import HEADER
from laconic.challenge.scoring import Answer
from laconic.core.reductions import parse_setting
from laconic.files.spreadsheet import csv_bytes
from laconic.files.zips import Member

# No links, and no notes of changes: they lead to the originals, or name their subjects.
CREDIT = ("author", "licence")

README = """{frozen}
{frozen.size:,} minimal images, frozen on {frozen.frozen_at:%Y-%m-%d}

{who}
The task: give each image its class, with the least top-1 error.

images/                the images, at their own size, in a random order
manifest.csv           each image's id, file and reduction
classes.tsv            the classes and their ImageNet members
sample_submission.csv  random guesses, in the form to submit
credits.csv            the authors and licences of the photos that the images were cropped and reduced from.
                       A link to a photo would tell its class, so links are left to the study's gallery.

Rules
{frozen.rules}

Terms of use
{frozen.terms}
"""


def sample_csv(frozen: FrozenSet) -> bytes:
    names, draw = frozen.challenge.study.class_set.mapping().names, random.Random(frozen.version)
    return csv_bytes(HEADER, ((image["id"], draw.choice(names)) for image in frozen.images))


def answers_csv(frozen: FrozenSet) -> bytes:
    return csv_bytes(Answer._fields, answers_of(frozen))


def members(frozen: FrozenSet) -> Iterator[Member]:
    study = frozen.challenge.study
    yield "README.txt", README.format(frozen=frozen, who=makers(study)).encode()
    rows = ((image["id"], image_file(image["id"]), image["reduction"]) for image in frozen.images)
    yield MANIFEST, csv_bytes(["id", "file", "reduction"], rows)
    yield CLASSES, classes_tsv(study)
    yield "sample_submission.csv", sample_csv(frozen)
    digests = {image["digest"] for image in frozen.images}
    photos = Photo.objects.filter(pk__in=study.cells.values("photo")).values_list("digest", *CREDIT)
    yield "credits.csv", csv_bytes(CREDIT, sorted({row[1:] for row in photos if row[0] in digests and any(row[1:])}))
    for image in frozen.images:
        yield image_file(image["id"]), store.frame_png(image["digest"], parse_setting(image["setting"]))
