"""A study repeats no evaluation that the same classifier has made for another."""

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from classifiers import baselines
from experiments.domain.base import leftovers
from experiments.domain.design import studies
from experiments.domain.publishing import challenges
from experiments.models import CrossVerdict, Job, LadderScores, MachineResult
from experiments.worker import observers
from tests.factories import make_class_set, make_photo, make_study, make_user, play, run_jobs
from tests.galleries import finished_study
from tests.toys import Hue

pytestmark = pytest.mark.django_db
SMALL = {"per_class": 1, "reductions": ["resolution", "colour"], "trials_per_person": 3, "ladder_steps": 3}


class Counted(Hue):
    weights_hash = "first"
    evaluations = 0

    def probabilities(self, images):
        Counted.evaluations += sum(
            image.size != (8, 8) or image.getcolors(1) is None for image in images
        )  # not the trial
        return super().probabilities(images)


@pytest.fixture
def study(monkeypatch):
    monkeypatch.setenv("LACONIC_CLASSIFIERS", f"counted={__name__}:Counted")
    study = make_study(opened=False, **SMALL)
    study.observers.create(name="counted")
    return study


def evaluations_of(study):
    """Opens it, and has a person play it and fresh workers do its jobs."""
    observers._loaded_revisions.cache_clear()
    Counted.evaluations = 0
    studies.open_study(study)
    play(study)
    run_jobs()
    assert not study.jobs.exclude(status=Job.Status.DONE).exists()
    return Counted.evaluations


def found(study):
    own = {"observer__study": study}
    return [
        sorted(LadderScores.objects.filter(**own).values_list("cell__photo", "cell__reduction", "confidences")),
        sorted(MachineResult.objects.filter(**own).values_list("cell__photo", "path", "minimal_bytes", "evaluations")),
    ]


@pytest.mark.parametrize("simulated", [False, True])
def test_a_copy_repeats_nothing(study, simulated):
    assert evaluations_of(study) > 50
    copy = studies.copy_study(study, make_user(), simulated)
    Counted.evaluations = 0
    studies.open_study(copy)
    run_jobs()
    assert Counted.evaluations == 0
    assert found(copy) == found(study)
    assert CrossVerdict.objects.filter(observer__study=copy).exists()


@pytest.mark.parametrize("change", ["weights", "no hash", "square", "classes"])
def test_nothing_is_taken_from_a_classifier_that_may_differ(study, monkeypatch, change):
    if change == "no hash":
        monkeypatch.setattr(Counted, "weights_hash", "")
    evaluations_of(study)
    LadderScores.objects.update(scores=b"")  # which could not be read
    MachineResult.objects.update(evaluations=0)
    copy = studies.copy_study(study, make_user())
    if change == "weights":
        monkeypatch.setattr(Counted, "weights_hash", "second")
    elif change == "square":
        copy.machines_see_square = True
        copy.save()
    elif change == "classes":
        copy.collection.class_set = make_class_set()
        copy.collection.class_set.classes.create(name="puma", position=3)
        copy.collection.save()
    evaluations_of(copy)
    assert all(MachineResult.objects.filter(observer__study=copy).values_list("evaluations", flat=True))


def test_only_new_photos_and_older_searches_are_worked_on(study):
    evaluations_of(study)
    MachineResult.objects.filter(cell__reduction="colour").update(search_version="1")
    MachineResult.objects.update(evaluations=0)
    new = make_photo(study.collection, "lion")
    evaluations_of(copy := studies.copy_study(study, make_user()))
    for result in MachineResult.objects.filter(observer__study=copy):
        assert bool(result.evaluations) == (result.cell.photo == new or result.cell.reduction == "colour")


def test_a_baseline_is_fitted_again_only_on_other_photos(monkeypatch):
    fits, fit = [], baselines.fit
    monkeypatch.setattr(baselines, "fit", lambda *arguments, **options: fits.append(1) or fit(*arguments, **options))
    study = make_study(opened=False, baselines=["mean-image"], **SMALL)
    for expected in (1, 1, 2):
        if expected == 2:
            make_photo(study.observers.get().training, "lion")
        studies.copy_study(study, make_user())
        run_jobs()
        assert len(fits) == expected


def test_a_fit_and_a_challenges_zip_leave_the_store_with_the_last_study_that_has_them():
    study = finished_study(baselines=["mean-image"], is_simulated=True)
    frozen, copy = challenges.freeze(study, "Rules", "Terms"), studies.copy_study(study, make_user())
    run_jobs()
    frozen.refresh_from_db()
    files = leftovers.fitted_file(study.observers.get()), frozen.zip_name

    def stored():
        run_jobs()
        return list(map(default_storage.exists, files))

    assert stored() == [True, True] and not set(files) & set(leftovers.strays())
    studies.delete_study(study)
    assert stored() == [True, False]
    fitting = Job.objects.create(kind=Job.Kind.PREPARE, status="running", due_at=timezone.now() + timedelta(hours=1))
    studies.set_observers(copy, [])
    assert stored() == [True, False] and files[0] in leftovers.strays()  # that job may be about to use it
    fitting.delete()
    Job.objects.update(due_at=timezone.now())
    assert stored() == [False, False]
