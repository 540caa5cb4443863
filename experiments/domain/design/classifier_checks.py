"""What can be said of a study's classifiers without loading any."""

from collections.abc import Iterator

from django.db.models import QuerySet

from classifiers import catalogue
from classifiers.chat.endpoint import Endpoint
from classifiers.mapping import ClassMapping
from experiments.domain.curation.copies import count_shared
from experiments.models import Collection, Job, Observer, Photo, Study
from laconic.core.errors import LaconicError
from laconic.core.words import quoted


def why_no_imagenet(mapping: ClassMapping) -> str:
    """Why an ImageNet network cannot name these classes, or nothing if it can."""
    try:
        mapping.member_indices()
    except LaconicError as error:
        return str(error)
    return ""


def classifier_problems(study: Study, observers: list[Observer], digests: set[str]) -> Iterator[str]:
    """What is sure to fail. The digests are those of the study's photos."""
    mapping = study.class_set.mapping()
    networks = [observer.name for observer in observers if catalogue.needs_members(observer.name)]
    if networks and (reason := why_no_imagenet(mapping)):
        yield f"{quoted(networks)} cannot take part: {reason}. Give it members, or choose a model for any classes."
    for training in dict.fromkeys(each.training for each in observers if catalogue.needs_training(each.name)):
        if training is None:
            yield "Probes and simple baselines need a training collection."
        else:
            yield from _training_problems(training, mapping.names, study.collection.photos.filter(digest__in=digests))
    yield from dict.fromkeys(filter(None, (_prompt_problem(study, observer) for observer in observers)))


def _training_problems(training: Collection, names: tuple[str, ...], shown: QuerySet[Photo]) -> Iterator[str]:
    photos = training.photos.filter(is_retired=False, label__in=names)
    if shared := count_shared(shown, photos):
        yield (
            f"The training collection “{training}” shares {shared} of its photos, or near copies of them, with the "
            "study, so a classifier would be tested on what it had learnt. Choose another."
        )
    labels = set(photos.values_list("label", flat=True).distinct())
    if missing := [name for name in names if name not in labels]:
        yield f"The training collection “{training}” has no photo of {quoted(missing)}."


def _prompt_problem(study: Study, observer: Observer) -> str:
    try:
        study.prompts_for(observer.name)
    except LaconicError as error:
        return f"Check the prompts: {str(error).rstrip('.')}."
    return ""


def load_failures(observers: list[Observer]) -> Iterator[str]:
    failed = Job.objects.filter(observer__in=[o.pk for o in observers], kind=Job.Kind.PREPARE, status=Job.Status.FAILED)
    for name, error in failed.values_list("observer__name", "error"):
        yield f"{name} could not be loaded: {error.rstrip('.')}. Retry it, or remove it: you can add it again later."


def chat_notices(study: Study, observers: list[Observer], cells: int) -> Iterator[str]:
    """For each chat model that has yet to start, where the photos will go and how many requests that takes."""
    waiting = [each for each in observers if each.is_chat_model and (study.is_draft or each.pk is None)]
    if not waiting:
        return
    try:
        host = Endpoint.configured().host
    except LaconicError:
        host = "the chat endpoint"  # only the workers' environment has it
    frames = study.ladder_steps + 1 if study.traits.has_ladders else 1
    # People's minimal image of each cell, and two from every classifier that searches.
    finished = 1 + 2 * sum(not each.is_chat_model for each in observers) if study.traits.makes_minimal_images else 0
    for observer in waiting:
        yield (
            f"Photos will leave this site: {observer.name} sends them, whole and reduced, to {host}. That takes up to "
            f"about {cells * (frames + finished):,} requests of one image each, which may cost money."
        )
