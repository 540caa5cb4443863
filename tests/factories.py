"""Small, real objects for tests."""

import itertools

import numpy as np
from django.contrib.auth.models import User
from PIL import Image

from experiments.domain.base import store
from experiments.domain.design.studies import open_study
from experiments.domain.play import enrolment
from experiments.domain.play import turns as playing
from experiments.domain.play.assignment import next_trial
from experiments.models import ClassSet, Collection, Photo, Session, Study
from experiments.models.trials import new_token
from experiments.worker.runner import work_once
from laconic.core.entropy import encode_png
from laconic.core.source import digest

numbers = itertools.count(1)
# Real ImageNet members, so that networks can take part. Each class's pictures are noise about one colour.
CLASSES = {
    "lion": ("n02129165", (200, 60, 60)),
    "tiger": ("n02129604", (60, 200, 60)),
    "wolf": ("n02114367", (60, 60, 200)),
}


def make_user(admin=False):
    return User.objects.create_user(f"user{next(numbers)}", password="password", is_superuser=admin, is_staff=admin)


def make_class_set():
    class_set = ClassSet.objects.create(name=f"Classes {next(numbers)}")
    for position, (name, (wnid, _)) in enumerate(CLASSES.items()):
        class_set.classes.create(name=name, position=position, members=[wnid])
    return class_set


def make_photo(collection, label, size=(48, 36), **fields):
    number = next(numbers)
    pixels = np.random.default_rng(number).normal(CLASSES[label][1], 30, (size[1], size[0], 3))
    source = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    store.write(store.source_name(digest(source)), encode_png(source))
    fields = {"name": f"{label}/{number}.png", "width": size[0], "height": size[1], **fields}
    return Photo.objects.create(collection=collection, label=label, digest=digest(source), **fields)


def make_collection(per_class=3, class_set=None, **fields):
    collection = Collection.objects.create(
        name=f"Photos {next(numbers)}", class_set=class_set or make_class_set(), **fields
    )
    for label in CLASSES:
        for _ in range(per_class):
            make_photo(collection, label)
    return collection


def make_study(opened=True, per_class=3, baselines=(), **fields):
    """An open ladder study of four trials a person. Baselines, such as "mean-image", are quick observers."""
    collection = fields.pop("collection", None) or make_collection(per_class)
    number = next(numbers)
    defaults = {"name": f"Study {number}", "slug": f"study-{number}", "trials_per_person": 4, "ladder_steps": 6}
    fields = {**defaults, "practice_trials": 0, "catch_trials": 0, **fields}
    study = Study.objects.create(collection=collection, class_set=collection.class_set, **fields)
    for name in baselines:
        study.observers.create(name=name, training=make_collection(8, collection.class_set))
    if opened:
        open_study(study)
    return study


def run_jobs():
    while work_once():
        pass


def join(study, platform_id=""):
    return Session.objects.get(key=enrolment.enrol(study, new_token(), platform_id))


def act(session, kind, choice="", looked_ms=900, away_ms=0):
    """One action on the frame that the person is at."""
    trial = session.trials.latest("position")
    request = playing.Request(trial.position, trial.step, kind, choice, looked_ms, away_ms, 512, 1.0)
    return playing.act(session.token, request)


def play(study, outcome="right", steps=2, trials=None, platform_id="", session=None, **timing):
    """A whole run, or its first trials. `outcome` is right, wrong or gave_up, or a function of the Turn."""
    session = session or join(study, platform_id)
    for _ in itertools.repeat(None) if trials is None else range(trials):
        if not (progress := next_trial(session.token)):
            break
        turn = playing.find_turn(session.token, progress.position)
        while turn.step < steps and turn.moves:
            turn = act(session, "enhance", turn.moves[0], **timing)
        wanted = outcome(turn) if callable(outcome) else outcome
        wrong = next(name for name in turn.rules.class_names if name != turn.label)
        action = {"right": ("guess", turn.label), "wrong": ("guess", wrong), "gave_up": ("give_up",)}[wanted]
        act(session, *action, **timing)
    session.refresh_from_db()
    return session
