import itertools
import threading
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from classifiers import baselines
from laconic.core.errors import LaconicError
from laconic.core.reductions import REDUCTIONS, Setting, rendered_size
from laconic.core.search.judge import WIDEST_ERROR, Criterion, Estimator, Judge
from laconic.core.search.procedure import Task, search, search_many
from tests.toys import Hue, assert_promises_kept, noise, softmax

sizes = st.tuples(st.integers(1, 70), st.integers(1, 70))
reductions = st.sampled_from(REDUCTIONS)


class Misleading(Hue):
    """Its estimates are as wrong as they may be."""

    @property
    def estimator(self):
        return Estimator(self.estimates, WIDEST_ERROR)

    def estimates(self, images):
        errors = (0.99 * WIDEST_ERROR * (-1) ** (zlib.crc32(image.tobytes()) % 2) for image in images)
        return np.array(
            [softmax(self.logits(image) + np.array([e, 0, 0])) for image, e in zip(images, errors, strict=True)]
        )


class Constant:
    def __init__(self, *scores):
        self.scores = scores

    def probabilities(self, images):
        return np.array([self.scores] * len(images))


@pytest.mark.parametrize("kind", [Hue, Misleading])
@settings(max_examples=25)
@given(sizes, reductions, st.sampled_from([0, 0.3, 1.5]), st.integers(0, 1000))
def test_the_three_promises_hold(kind, size, reduction, roughness, seed):
    classifier, task = kind(roughness=roughness), Task(noise(size, seed), 0, reduction)
    assert_promises_kept(classifier, task, search(classifier, task))


@pytest.mark.parametrize("size", [(512, 384), (512, 1), (3, 512)])
def test_a_classifier_that_is_always_right_stops_just_above_a_blank_in_few_moves(size):
    classifier, task = Constant(0.6, 0.4), Task(noise(size), 0, "combined")
    outcome = search(classifier, task)
    assert_promises_kept(classifier, task, outcome)
    assert (np.prod(rendered_size(size, outcome.minimal.setting)), outcome.minimal.setting.levels) == (2, 2)
    assert outcome.minimal.blank_like
    assert outcome.evaluations < 400


def test_a_photo_of_one_pixel_has_no_minimal_image():
    assert search(Constant(0.9, 0.1), Task(noise((1, 1)), 0, "colour")).minimal is None


def test_a_tie_is_not_correct_and_a_half_is_not_confident():
    task = Task(noise((9, 9)), 0, "colour")
    tied, half = search(Constant(0.5, 0.5), task), search(Constant(0.5, 0.3, 0.2), task)
    assert (tied.minimal, tied.confident, tied.path) == (None, None, [])
    assert (half.confident, half.minimal.score) == (None, 0.5)


@pytest.mark.parametrize("corner", [(40, 300), (250, 170), (470, 20)])
def test_a_crop_closes_in_on_the_evidence(corner):
    class WantsAllTheRed:
        def probabilities(self, images):
            return np.array([softmax([(np.asarray(image)[..., 0] > 0).sum() / 100, 8.995]) for image in images])

    box = (*corner, corner[0] + 30, corner[1] + 30)
    source = Image.new("RGB", (512, 384))
    source.paste("red", box)
    outcome = search(WantsAllTheRed(), Task(source, 0, "crop"))
    assert outcome.minimal.setting == Setting(*box, 512, 256)
    assert outcome.evaluations < 300


def test_results_do_not_depend_on_the_other_searches():
    classifier = Misleading(roughness=0.5)
    tasks = [Task(noise((50, 40), seed), 0, reduction) for seed in range(2) for reduction in REDUCTIONS]
    assert dict(search_many(classifier, tasks)) == {index: search(classifier, task) for index, task in enumerate(tasks)}


def test_tasks_are_drawn_as_needed_and_leaving_stops_the_searches():
    numbers, before = itertools.count(), set(threading.enumerate())
    outcomes = search_many(Hue(), (Task(noise((20, 20), seed), 0, "colour") for seed in numbers))
    next(outcomes)
    outcomes.close()
    assert next(numbers) == 2 * Hue.threads
    assert set(threading.enumerate()) <= before


def test_scores_that_are_not_numbers_are_refused():
    with pytest.raises(LaconicError, match="not numbers"):
        list(search_many(Constant(np.nan, 0.5), [Task(noise((9, 9)), 0, "crop")]))


@pytest.mark.parametrize("name", baselines.BASELINES)
def test_baselines_are_searched_like_any_classifier(name):
    means = [(200, 60, 60), (60, 60, 200)]
    images = [noise((16, 16), seed, means[seed % 2]) for seed in range(24)]
    classifier = baselines.fit(name, images, [seed % 2 for seed in range(24)], 2)
    task = Task(images[0], 0, "combined")
    outcome = search(classifier, task)
    assert outcome.minimal
    assert_promises_kept(classifier, task, outcome)


class Hopeful:
    """Right down to 400 pixels, and narrowly wrong below that, where its estimates are narrowly right."""

    def __init__(self, estimated_below, stated_error):
        self.estimator = Estimator(lambda images: self.probabilities(images, estimated_below), stated_error)

    def probabilities(self, images, below=-0.2):
        margins = (0.2 if image.width * image.height >= 400 else below for image in images)
        return np.array([softmax([margin, 0]) for margin in margins])


def test_estimates_that_run_high_do_not_make_the_search_try_a_whole_region():
    classifier, task = Hopeful(estimated_below=0.2, stated_error=1), Task(noise((40, 40)), 0, "crop")
    outcome = search(classifier, task)
    assert_promises_kept(classifier, task, outcome)
    assert outcome.evaluations < 2500  # of some 570,000 boxes in that region


def test_estimates_that_prove_worse_than_was_stated_are_trusted_less():
    judge = Judge(noise((40, 40)), 0, Hopeful(estimated_below=1.5, stated_error=1))
    first, second = (Setting(0, 0, side, side, 40, 256) for side in (10, 11))
    assert judge.meets(first, Criterion.CORRECT)
    assert not judge.truly_meets(first, Criterion.CORRECT)
    assert not judge.meets(second, Criterion.CORRECT)
