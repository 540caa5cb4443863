import pytest
from django.core.files.storage import default_storage

from experiments.domain.base import store
from experiments.domain.results import reports
from experiments.domain.results.example_ladders import example_ladders
from experiments.models import Photo
from tests.factories import make_study, play, run_jobs

pytestmark = pytest.mark.django_db


def test_results_are_computed_although_the_store_has_lost_the_example_photo():
    study = make_study(per_class=1, reductions=["colour"], trials_per_person=3)
    run_jobs()
    play(study)
    lost = Photo.objects.get(pk=example_ladders(study)[0]["photo"])
    default_storage.delete(store.source_name(lost.digest))
    store.source.cache_clear()
    reports.state_of(study)
    run_jobs()
    report, is_current, job, _ = reports.state_of(study)
    assert is_current, job.error
    assert reports.tables(report, ["ladders"])["ladders"][0]["photo"] != lost.pk
