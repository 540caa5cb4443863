"""The starter study, which lets a new site be played at once."""

import csv
from importlib.resources import files

from django.db import transaction

from classifiers.mapping import default_mapping
from experiments.domain.base import store
from experiments.domain.design.studies import open_study
from experiments.models import ClassSet, Collection, ImageClass, Photo, Study, languages
from laconic.core.entropy import encode_png
from laconic.core.source import digest, load_source

FOLDER = files("experiments") / "starter"
NETWORKS = ("mobilenetv3_large_100.ra_in1k", "resnet18.a1_in1k")
HINTS = {"cat": "domestic", "fish": "not sharks", "insect": "not spiders", "dog": "domestic", "monkey": "not apes"}


@transaction.atomic
def load_starter() -> None:
    """Fills a new site. One that has ever had classes is left alone, so a deleted demo stays deleted."""
    if ClassSet.objects.exists():
        return
    class_set = default_classes()
    collection = Collection.objects.create(name="Starter photos", class_set=class_set)
    with (FOLDER / "credits.tsv").open(encoding="utf-8") as credits:
        Photo.objects.bulk_create(_photo(collection, row) for row in csv.DictReader(credits, delimiter="\t"))
    study = Study.objects.create(
        name="Starter study",
        slug="starter",
        link="demo",
        is_demo=True,
        collection=collection,
        class_set=class_set,
        trials_per_person=12,
        judgements_wanted=None,
        practice_trials=0,
        catch_trials=0,
        may_shrink=True,
    )
    for name in NETWORKS:
        study.observers.create(name=name)
    open_study(study)


def default_classes() -> ClassSet:
    class_set = ClassSet.objects.create(name="Twenty classes")
    mapping = default_mapping()
    ImageClass.objects.bulk_create(
        ImageClass(
            class_set=class_set,
            name=name,
            hint=HINTS.get(name, ""),
            position=position,
            members=list(members),
            translations=languages.default_classes()[name],
        )
        for position, (name, members) in enumerate(zip(mapping.names, mapping.members, strict=True))
    )
    return class_set


def _photo(collection: Collection, row: dict[str, str]) -> Photo:
    with (FOLDER / row["file"]).open("rb") as file:
        source = load_source(file)
    photo = Photo(collection=collection, name=row["file"], label=row["class"], digest=digest(source))
    photo.width, photo.height = source.size
    photo.author, photo.licence, photo.url, photo.changes = row["author"], row["licence"], row["url"], row["changes"]
    store.write(store.source_name(photo.digest), encode_png(source))
    return photo
