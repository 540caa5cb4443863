"""What a gallery offers for download."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter
from tempfile import TemporaryFile
from typing import IO

from django.utils.text import slugify

from classifiers.mapping_table import write_mapping
from experiments.domain.base import store
from experiments.domain.publishing.gallery import Selection, players
from experiments.domain.results.minimal_images import ListedImage
from experiments.models import Publication, Study
from laconic.analysis.terms import PEOPLE
from laconic.core.reductions import Grade, Setting, rendered_size
from laconic.core.reductions.measures import LEVEL, RAW_BITS, Frame
from laconic.files.spreadsheet import csv_bytes
from laconic.files.zips import Member

MANIFEST = (
    "file", "original_file", "class", "reduction", "observer", "kind", "bytes", "original_bytes", "ratio",
    "width", "height", *Setting._fields, "right_guesses", "provisional", "blank_like", "simulated",
    "photo", "author", "licence", "url", "changes", "raw_bits", "graded_level",
)  # fmt: skip

README = """{study}: minimal images

{who}
The machines' images come from a search that knew the answer.
Images are at their own size. Participants saw them enlarged smoothly on neutral grey.

manifest.csv  one row an image, with its bytes, its setting, and the credit of its photo
classes.tsv   the classes and their ImageNet members
models.csv    the classifiers and their sources

Bytes were counted with {encoder}.

Terms of use
{terms}
"""


def classes_tsv(study: Study) -> bytes:
    return write_mapping(study.class_set.mapping()).encode()


def models_csv(study: Study) -> bytes:
    return csv_bytes(["name", "source", "weights_hash"], study.observers.values_list("name", "source", "weights_hash"))


def makers(study: Study) -> str:
    if study.is_simulated:
        return "SIMULATED: bots took the place of participants, and no image here is a person's."
    return "People's images are the lower-median right guess, by bytes or by level, of each photo and reduction."


def zip_name(selection: Selection) -> str:
    observer = players(selection.study) if selection.observer == PEOPLE else selection.observer
    parts = [selection.label, selection.reduction, observer, selection.kind, str(selection.photo or "")]
    return "-".join(filter(None, [selection.study.slug, *map(slugify, parts), "images.zip"]))


def members(selection: Selection) -> Iterator[Member]:
    """A zip of the selection's minimal images, with their originals."""
    study = selection.study
    terms = Publication.objects.filter(study=study).values_list("terms", flat=True).first()
    terms = terms or "None have been stated: this gallery is not published."
    yield "README.txt", README.format(study=study, who=makers(study), encoder=study.encoder, terms=terms).encode()
    yield "classes.tsv", classes_tsv(study)
    yield "models.csv", models_csv(study)
    # Written as the images go out, so that it lists exactly those, even while the study gathers more.
    with TemporaryFile() as manifest:
        yield from store.all_but_lost(_images(selection, manifest))
        manifest.seek(0)
        yield "manifest.csv", iter(lambda: manifest.read(2**16), b"")


def _images(selection: Selection, manifest: IO[bytes]) -> Iterator[tuple[str, store.Reader]]:
    """Each is listed in the manifest as it goes out."""
    study, header = selection.study, csv_bytes(MANIFEST, [])
    manifest.write(header)
    for photo, own in groupby(selection.images(), lambda image: image.cell.photo):
        images, original_file = list(own), f"originals/{photo.pk}.png"
        yield original_file, partial(store.read, store.source_name(photo.digest))
        yield from ((_file_name(image, study), image.png) for image in images)
        rows = (_row(image, original_file, study) for image in images)
        manifest.write(csv_bytes(MANIFEST, map(itemgetter(*MANIFEST), rows)).removeprefix(header))


def _file_name(image: ListedImage, study: Study) -> str:
    return players(study) + image.file_name.removeprefix(PEOPLE) if image.human else image.file_name


def _row(image: ListedImage, original_file: str, study: Study) -> dict[str, object]:
    cell, photo, human = image.cell, image.cell.photo, image.human
    frame = Frame(photo.size, image.setting, image.bytes, cell.original_bytes)
    width, height = rendered_size(photo.size, image.setting)
    return {
        "file": _file_name(image, study),
        "original_file": original_file,
        "class": cell.label,
        "reduction": cell.reduction,
        "observer": players(study) if human else image.observer,
        "kind": "simulated" if human and study.is_simulated else image.kind,
        "bytes": image.bytes,
        "original_bytes": cell.original_bytes,
        "ratio": image.ratio,
        "width": width,
        "height": height,
        **(dict.fromkeys(Setting._fields) if isinstance(image.setting, Grade) else image.setting._asdict()),
        "right_guesses": human and human.right_guesses,
        "provisional": human and human.is_provisional,
        "blank_like": image.blank_like,
        "simulated": study.is_simulated,
        "photo": photo.name,
        **{credit: getattr(photo, credit) for credit in ("author", "licence", "url", "changes")},
        "raw_bits": RAW_BITS.of(frame),
        "graded_level": LEVEL.of(frame),
    }
