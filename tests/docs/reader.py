"""The site and the files that the docs' examples take their reader to have, as small as they can be."""

import csv
import shutil
from pathlib import Path

from django.contrib.auth.models import User
from PIL import Image

from experiments.domain.base import store
from experiments.domain.design.studies import open_study, set_status
from experiments.domain.publishing import challenge_files, challenges
from experiments.models import Collection
from laconic.files.zips import zip_chunks
from tests.conditions import inversion_study
from tests.docs.examples import ROOT
from tests.factories import CLASSES, make_class_set, make_collection, make_photo, make_study, play, run_jobs


def prepare(folder: Path):
    """Runs inside the site."""
    folder.mkdir()
    User.objects.create_user("ada")
    animals = Collection.objects.create(name="Animals", class_set=make_class_set())
    for label in list(CLASSES) * 3:
        make_photo(animals, label)
    save_photos(animals, folder / "photos")
    save_photos(make_collection(4), folder / "training")
    write_pictures(folder)
    write_trials(folder / "trials")
    write_challenge(finished_pilot(), folder)
    # The tutorial's study, which its reader makes in the browser.
    inversion_study(opened=False, name="Name the picture", slug="name-the-picture").observers.create(name="keen")


def save_photos(collection, folder):
    for photo in collection.photos.all():
        (folder / photo.label).mkdir(parents=True, exist_ok=True)
        (folder / photo.name).write_bytes(store.read(store.source_name(photo.digest)))


def write_pictures(folder):
    (folder / "pictures").mkdir()
    with Image.open(ROOT / "experiments/starter/cat/tabby.jpg") as cat:
        cat.thumbnail((96, 96))
        cat.save(folder / "cat.jpg")
        for turns, name in enumerate(("fox", "fox-inverted", "wolf")):
            cat.rotate(90 * turns).save(folder / "pictures" / f"{name}.jpg")
    shutil.copytree(ROOT / "templates/participants", folder / "templates")  # texts for makemessages to find


def write_trials(folder):
    """Two scripted observers, who are right more often at each higher level."""
    folder.mkdir()
    for number in (1, 2):
        with (folder / f"{number}.csv").open("w", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(["subj", "object_response", "category", "condition", "imagename"])
            for level, right in ((1, 10), (2, 12), (4, 15), (8, 19), (16, 20)):
                for image in range(20):
                    category, other = ("cat", "dog") if image % 2 else ("dog", "cat")
                    answer = category if (image + number) % 20 < right else other
                    rows.writerow([f"subject-0{number}", answer, category, f"blur-{level}", f"{image}.png"])


def finished_pilot():
    study = make_study(opened=False, per_class=2, name="Pilot", slug="pilot", reductions=["resolution"])
    study.observers.create(name="keen")
    open_study(study)
    for number in range(5):
        play(study, steps=2 + number % 3)
    set_status(study, "closed")
    run_jobs()
    return study


def write_challenge(study, folder):
    frozen = challenges.freeze(study, challenges.DEFAULT_RULES, "For tests.")
    run_jobs()
    challenges.publish(frozen.challenge)
    (folder / "test-set.zip").write_bytes(b"".join(zip_chunks(challenge_files.members(frozen))))
    (folder / "answers.csv").write_bytes(challenge_files.answers_csv(frozen))
