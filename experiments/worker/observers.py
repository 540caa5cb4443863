"""Loads or fits a study's classifiers."""

from copy import copy
from functools import lru_cache

from classifiers import catalogue
from classifiers.mapping import ClassMapping
from classifiers.options import USUAL, Options
from classifiers.protocol import TraceableClassifier
from experiments.domain.base import jobs, leftovers
from experiments.models import Job, Observer, Study
from experiments.worker import time_limit, training
from experiments.worker.chat_replies import StudyReplies
from laconic.core.errors import LaconicError
from laconic.core.reductions.graded import plain_grey

RECORDED = ("source", "weights_hash", "revision", "prompts", "input_handling", "label_only")


def classifier_of(observer: Observer) -> TraceableClassifier:
    """The prepared observer's classifier, which must be the one that its earlier results came from."""
    options = Options(observer.study.machines_see_square, tuple(observer.prompts), observer.revision)
    if catalogue.needs_training(observer.name):
        classifier = training.restore(observer.name, observer.weights_hash, options)
    else:
        classifier = _load(observer, options)
    if classifier.weights_hash != observer.weights_hash:
        raise LaconicError(f"This worker's weights for {observer.name} are not those that the study began with.")
    if observer.is_chat_model and classifier.source != observer.source:
        raise LaconicError(f"The study began with {observer.source}, but this worker has {classifier.source}.")
    if classifier.device and classifier.device not in observer.devices:
        observer.devices.append(classifier.device)
        Observer.objects.filter(pk=observer.pk).update(devices=observer.devices)
    return classifier


def observer_of(job: Job) -> Observer:
    return Observer.objects.select_related("study__class_set").get(jobs=job)


def load_afresh(observer: Observer) -> TraceableClassifier:
    """As the study's settings have it now. Its facts are noted on the observer, which is not saved."""
    options = Options(observer.study.machines_see_square, observer.study.prompts_for(observer.name))
    classifier = (training.fit if catalogue.needs_training(observer.name) else _load)(observer, options)
    for fact in RECORDED:
        setattr(observer, fact, getattr(classifier, fact))
    return classifier


def prepare(batch: list[Job]) -> None:
    """Record what the classifier is, then queue its work: one that cannot load fails once, not once a photo."""
    (job,) = batch
    observer = observer_of(job)
    study = observer.study
    earlier = copy(observer)
    classifier = load_afresh(observer)
    if observer.is_chat_model:  # a wrong name or key shows now, and no photo is sent for a draft
        classifier.probabilities([plain_grey((1, 1))])
    with jobs.finishing(job):
        # Locked, so that the study cannot open between this look at its status and the commit.
        is_draft = Study.objects.select_for_update(no_key=True).get(pk=study.pk).status == Study.Status.DRAFT
        if not observer.jobs.filter(kind=Job.Kind.SCORE).exists():
            observer.devices = [classifier.device] if classifier.device else []
            observer.save(update_fields=[*RECORDED, "training_digest", "devices"])
            if earlier.weights_hash != observer.weights_hash:
                leftovers.remove_later([earlier])
            if not is_draft:
                _queue_work(observer)


def _queue_work(observer: Observer) -> None:
    photos = list(observer.study.cells.main().values_list("photo", flat=True).distinct().order_by("photo"))
    kinds = {Job.Kind.SCORE: Job.Priority.SCORING} | ({Job.Kind.SEARCH: Job.Priority.BULK} if observer.searches else {})
    jobs.enqueue(
        Job(kind=kind, study=observer.study, observer=observer, photo_id=photo, priority=priority)
        for kind, priority in kinds.items()
        for photo in photos
    )


def _load(observer: Observer, options: Options) -> TraceableClassifier:
    replies = StudyReplies(observer.pk) if observer.is_chat_model else None
    return load_network(observer.name, observer.study.class_set.mapping(), options, replies)


def load_network(
    name: str, mapping: ClassMapping, options: Options = USUAL, replies: StudyReplies | None = None
) -> TraceableClassifier:
    """What was loaded as the newest revision also serves those who then ask for it by its commit."""
    loaded = _loaded_revisions(name, mapping, options._replace(revision=""), replies)
    if options.revision not in loaded:
        classifier = time_limit.load_timed(lambda: catalogue.load(name, mapping, options, replies))
        loaded[options.revision] = loaded[classifier.revision] = classifier
    return loaded[options.revision]


@lru_cache(maxsize=2)
def _loaded_revisions(*key: object) -> dict[str, TraceableClassifier]:
    return {}
