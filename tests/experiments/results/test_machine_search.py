from pathlib import Path

import pytest

from classifiers.mapping import default_mapping
from experiments.domain.base import store
from experiments.domain.design.starter import default_classes
from experiments.domain.design.studies import open_study
from experiments.models import Collection, Job, LadderScores, MachineResult, Observer, Photo, Study
from experiments.worker.observers import classifier_of
from laconic import api
from laconic.core.entropy import encode_png
from laconic.core.errors import LaconicError
from laconic.core.source import digest, load_source
from tests.factories import make_study, run_jobs

pytestmark = pytest.mark.django_db
NETWORK = "mobilenetv3_large_100.ra_in1k"


def test_a_worker_stores_what_the_api_finds_with_a_real_network():
    collection = Collection.objects.create(name="One cat", class_set=default_classes())
    source = load_source(min(Path("experiments/starter/cat").iterdir()))
    store.write(store.source_name(digest(source)), encode_png(source))
    size = {"width": source.width, "height": source.height}
    Photo.objects.create(collection=collection, label="cat", digest=digest(source), name="cat.jpg", **size)
    study = make_study(opened=False, collection=collection, reductions=["crop"], trials_per_person=1)
    observer = study.observers.create(name=NETWORK)
    open_study(study)
    run_jobs()

    stored = MachineResult.objects.get()
    found = api.minimise(source, "cat", NETWORK, "crop")
    assert stored.path == [list(setting) for setting in found.path]
    assert (stored.minimal_setting, stored.minimal_bytes) == (str(found.minimal.setting), found.minimal.bytes)
    assert (stored.confident_setting, stored.confident_bytes) == (str(found.confident.setting), found.confident.bytes)
    assert found.minimal.ratio < 0.1
    scored = LadderScores.objects.get()
    assert (scored.last_frame_answer, scored.array().shape[1]) == ("cat", len(default_mapping().names))
    assert Observer.objects.get().weights_hash == found.weights_hash

    observer.weights_hash = "another"
    with pytest.raises(LaconicError, match="not those that the study began with"):
        classifier_of(observer)


def test_a_network_that_cannot_load_fails_once_and_says_why():
    study = make_study(opened=False, per_class=2)
    study.observers.create(name="resnet19")
    open_study(study)
    run_jobs()
    (job,) = Job.objects.filter(status=Job.Status.FAILED)
    assert "timm has no model called “resnet19”" in job.error


def test_bytes_of_two_encoders_are_never_mixed():
    study = make_study(per_class=2, baselines=["mean-image"])
    Study.objects.filter(pk=study.pk).update(encoder="another")
    run_jobs()
    assert not MachineResult.objects.exists()
    assert "counts bytes with another" in Job.objects.filter(kind="search").first().error
