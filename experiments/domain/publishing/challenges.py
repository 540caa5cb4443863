"""A challenge's life: freezing test sets, publishing them, and scoring what people send."""

import random
from collections import Counter
from typing import IO, Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from experiments.domain.base import jobs
from experiments.domain.publishing import publicity
from experiments.domain.results.human_images import representatives
from experiments.models import Challenge, FrozenSet, Job, Observer, Study
from laconic.challenge.predictions import read_predictions
from laconic.challenge.scoring import Answer, score
from laconic.core.errors import LaconicError

DEFAULT_RULES = (
    "Train on the ILSVRC2012 training set only: no other images, and no weights that were fitted to other images.\n\n"
    "Do not label the test images by eye, look up their originals, or tune on them or on their scores."
)


@transaction.atomic
def freeze(study: Study, rules: str, terms: str, with_provisional: bool = True) -> FrozenSet:
    """Make the study's representative human minimal images the next version of its test set."""
    Study.objects.select_for_update(no_key=True).get(pk=study.pk)  # so that two at once get different versions
    if not study.traits.makes_minimal_images:
        raise LaconicError(study.traits.why_no_minimal_images)
    found = representatives(study).items()
    chosen = {cell: image for cell, image in found if with_provisional or not image.is_provisional}
    if not chosen:
        needed = "a right guess" if with_provisional else "three right guesses"
        raise LaconicError(f"There is nothing to freeze: no photo has {needed} under any one reduction.")
    cells = study.cells.values_list("pk", "label", "reduction", "photo__digest")
    images = [
        {"label": label, "reduction": reduction, "digest": digest, "setting": chosen[pk].setting}
        for pk, label, reduction, digest in cells
        if pk in chosen
    ]
    challenge, _ = Challenge.objects.get_or_create(study=study)
    latest = challenge.sets.first()
    if latest and (latest.rules, latest.terms, _pictures(latest.images)) == (rules, terms, _pictures(images)):
        raise LaconicError(f"Nothing has changed since version {latest.version}.")
    version = latest.version + 1 if latest else 1
    frozen = challenge.sets.create(
        version=version,
        rules=rules,
        terms=terms,
        images=_shuffled_and_named(images, version),
        counts=Counter(image["reduction"] for image in images),
        provisional=sum(image.is_provisional for image in chosen.values()),
    )
    jobs.enqueue([Job(kind=Job.Kind.FREEZE, study=study, payload={"set": frozen.pk}, priority=Job.Priority.AWAITED)])
    return frozen


def _pictures(images: list[dict[str, str]]) -> set[tuple[str, str, str]]:
    return {(image["digest"], image["reduction"], image["setting"]) for image in images}


def _shuffled_and_named(images: list[dict[str, str]], version: int) -> list[dict[str, str]]:
    draw = random.SystemRandom()  # not from the study's seed, which its methods make known
    draw.shuffle(images)
    # The letters tell one set's ids from another's, and keep a spreadsheet from seeing a number or a date.
    tag = "".join(draw.choices("bcdfghjkmnpqrstvwxz", k=4))
    photos: dict[str, str] = {}
    for number, image in enumerate(images, 1):
        image["id"] = f"v{version}_{tag}_{number:0{len(str(len(images)))}}"
        image["photo"] = photos.setdefault(image["digest"], f"p{len(photos) + 1}")
    return images


def answers_of(frozen: FrozenSet) -> list[Answer]:
    return [Answer(*(image[field] for field in Answer._fields)) for image in frozen.images]


def jobs_of(frozen: FrozenSet) -> QuerySet[Job]:
    return Job.objects.filter(
        study=frozen.challenge.study_id, kind__in=[Job.Kind.FREEZE, Job.Kind.LEADERBOARD], payload__set=frozen.pk
    )


def unscored_observers(frozen: FrozenSet) -> QuerySet[Observer]:
    entered = frozen.submissions.filter(observer__isnull=False).values("observer")
    return frozen.challenge.study.observers.exclude(pk__in=entered)


def queue_entries(frozen: FrozenSet) -> None:
    """Have the study's classifiers scored on a packed set, except those that have a job for it already."""
    asked = jobs_of(frozen).filter(kind=Job.Kind.LEADERBOARD).values("observer")
    jobs.enqueue(
        Job(
            kind=Job.Kind.LEADERBOARD,
            study_id=observer.study_id,
            observer=observer,
            payload={"set": frozen.pk},
            # One that has not been loaded yet waits its turn behind the job that loads it.
            priority=Job.Priority.AWAITED if observer.source else Job.Priority.NORMAL,
        )
        for observer in frozen.challenge.study.observers.exclude(pk__in=asked)
    )


@transaction.atomic
def resume(frozen: FrozenSet) -> None:
    """Try again whatever stopped, and take in classifiers that joined the study after the set was frozen."""
    frozen.refresh_from_db(from_queryset=FrozenSet.objects.select_for_update(no_key=True))
    jobs.retry(jobs_of(frozen))
    if frozen.sha256:
        queue_entries(frozen)


def publish(challenge: Challenge) -> None:
    if reason := publicity.why_not_publishable(challenge.study):
        raise LaconicError(reason)
    row = Challenge.objects.filter(pk=challenge.pk)
    first = {"first_published_at": timezone.now(), "answers_were_shown": has_been_shown(challenge.study)}
    row.filter(first_published_at=None).update(**first)
    row.update(is_public=True)


def has_been_shown(study: Study) -> bool:
    """Whether a gallery or another challenge may have told the public the classes of some of its photos."""
    told = Q(study__publication__isnull=False) | (
        Q(study__challenge__answers_released_at__isnull=False) & ~Q(study=study)
    )
    return publicity.count_photos(study, told) > 0


def take_down(challenge: Challenge) -> None:
    Challenge.objects.filter(pk=challenge.pk).update(is_public=False)


def release_answers(challenge: Challenge) -> None:
    Challenge.objects.filter(pk=challenge.pk, answers_released_at=None).update(answers_released_at=timezone.now())


def images_are_held(challenge: Challenge) -> bool:
    """A test set is given out whole or not at all, so one photo in an open study holds it back."""
    return publicity.count_photos(challenge.study, publicity.in_play()) > 0


def answers_are_public(challenge: Challenge) -> bool:
    """Released, and answers neither to an open study nor to another challenge."""
    held = publicity.in_play() | publicity.IN_SECRET_CHALLENGE
    return challenge.answers_released_at is not None and not publicity.count_photos(challenge.study, held)


def score_file(frozen: FrozenSet, file: IO[bytes]) -> dict[str, Any]:
    answers, classes = answers_of(frozen), frozen.challenge.study.class_set.mapping().names
    return score(answers, read_predictions(file, [answer.id for answer in answers], classes))
