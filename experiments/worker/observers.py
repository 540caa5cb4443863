"""Loads or fits a study's classifiers."""

from functools import lru_cache

from classifiers import baselines, catalogue
from classifiers.mapping import ClassMapping
from classifiers.protocol import TraceableClassifier
from experiments.domain.base import jobs, store
from experiments.models import Job, Observer, Study
from experiments.worker import time_limit
from laconic.core.errors import LaconicError

RECORDED = ("source", "weights_hash", "revision", "prompts", "input_handling", "label_only")


def classifier_of(observer: Observer) -> TraceableClassifier:
    """The prepared observer's classifier, which must be the one that its earlier results came from."""
    if observer.name in baselines.BASELINES:
        return _load_baseline(observer.weights_hash)
    classifier = load_network(observer.name, observer.study.class_set.mapping())
    if classifier.weights_hash != observer.weights_hash:
        raise LaconicError(f"This worker's weights for {observer.name} are not those that the study began with.")
    return classifier


def observer_of(job: Job) -> Observer:
    return Observer.objects.select_related("study__class_set").get(jobs=job)


def prepare(batch: list[Job]) -> None:
    """Record what the classifier is, then queue its work: one that cannot load fails once, not once a photo."""
    (job,) = batch
    observer = observer_of(job)
    study = observer.study
    mapping = study.class_set.mapping()
    is_baseline = observer.name in baselines.BASELINES
    classifier = _fit_baseline(observer, mapping) if is_baseline else load_network(observer.name, mapping)
    with jobs.finishing(job):
        # Locked, so that the study cannot open between this look at its status and the commit.
        is_draft = Study.objects.select_for_update(no_key=True).get(pk=study.pk).status == Study.Status.DRAFT
        if not observer.jobs.filter(kind=Job.Kind.SCORE).exists():
            for fact in RECORDED:
                setattr(observer, fact, getattr(classifier, fact))
            observer.save(update_fields=RECORDED)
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


@lru_cache(maxsize=2)
def load_network(name: str, mapping: ClassMapping) -> TraceableClassifier:
    return time_limit.load_timed(lambda: catalogue.load(name, mapping))


def _fit_baseline(observer: Observer, mapping: ClassMapping) -> TraceableClassifier:
    if observer.training is None:
        raise LaconicError(f"{observer.name} needs a training collection.")
    training = observer.training.photos.filter(is_retired=False, label__in=mapping.names)
    if shared := training.filter(digest__in=observer.study.cells.values("photo__digest")).count():
        raise LaconicError(f"The training collection shares {shared} of its photos with the study.")
    photos = list(training.order_by("digest").values_list("digest", "label"))
    fitted = baselines.fit(
        observer.name,
        (store.source(digest) for digest, _ in photos),
        [mapping.names.index(label) for _, label in photos],
        len(mapping.names),
        class_names=mapping.names,
    )
    store.write(store.baseline_name(fitted.weights_hash), fitted.dumps())
    return fitted


@lru_cache(maxsize=2)
def _load_baseline(weights_hash: str) -> TraceableClassifier:
    return baselines.loads(store.read(store.baseline_name(weights_hash)))
