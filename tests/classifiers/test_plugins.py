import threading

import numpy as np
import pytest

from classifiers import catalogue, plugins
from classifiers.mapping import ClassMapping
from laconic import api
from laconic.core.errors import LaconicError
from laconic.core.installed import declared
from tests.toys import Hue, noise

MAPPING = ClassMapping(("red", "green", "blue"), ((), (), ()))


class Answers:
    def __init__(self, row):
        self.probabilities = lambda images: np.array([row] * len(images))


def test_a_plugin_named_in_the_environment_needs_no_imagenet_members(monkeypatch):
    monkeypatch.setenv("LACONIC_CLASSIFIERS", " hue = tests.toys:Hue, ")
    classifier = catalogue.load("hue", MAPPING)
    assert classifier.probabilities([noise((9, 9))]).argmax() == 0
    assert classifier.source == "plug-in tests.toys:Hue"
    with pytest.raises(LaconicError, match="no ImageNet members"):
        catalogue.load("resnet18", MAPPING)


def test_a_plugin_is_found_by_its_entry_point(tmp_path, monkeypatch, request):
    (info := tmp_path / "mine-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[laconic.classifiers]\nmine = tests.toys:Hue\n")
    monkeypatch.syspath_prepend(tmp_path)
    declared.cache_clear()
    request.addfinalizer(declared.cache_clear)
    assert catalogue.load("mine", MAPPING).probabilities([noise((9, 9))]).shape == (1, 3)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("hue", "NAME=MODULE:FACTORY"),
        ("hue=nowhere:Hue", "cannot be imported"),
        ("hue=builtins:list", "not a classifier"),
    ],
)
def test_a_bad_setting_says_why(monkeypatch, setting, message):
    monkeypatch.setenv("LACONIC_CLASSIFIERS", setting)
    with pytest.raises(LaconicError, match=message):
        catalogue.load("hue", MAPPING)


@pytest.mark.parametrize(("row", "message"), [([0.5, 0.5], r"not \(1, 3\)"), ([3, -1, -1], "not give probabilities")])
def test_wrong_outputs_are_refused_at_once(row, message):
    with pytest.raises(LaconicError, match=message):
        plugins.Plugin(Answers(row), MAPPING.names, "mine")


def test_a_plugin_cannot_change_a_shared_photo():
    class Shrinks(Hue):
        def probabilities(self, images):
            images[0].thumbnail((2, 2))
            return super().probabilities(images)

    plugins.Plugin(Shrinks(), MAPPING.names, "mine").probabilities([photo := noise((9, 9))])
    assert photo.size == (9, 9)


@pytest.mark.parametrize("name", ["tests.toys:Hue", "resnet18@/etc/weights.pth"])
def test_a_name_from_a_form_reaches_no_code_and_no_file(name):
    with pytest.raises(LaconicError):
        catalogue.check_name(name, local_files=False)


class Says:
    input_handling = "the middle of the image"

    def __init__(self, *answers):
        self.answers = lambda images: answers[: len(images)]


def test_a_label_only_plugin_scores_its_answer_and_no_answer_is_a_tie():
    classifier = plugins.Plugin(Says("blue", None), MAPPING.names, "mine")
    assert (classifier.label_only, classifier.input_handling) == (True, "the middle of the image")
    assert classifier.probabilities([noise((9, 9))] * 2).tolist() == [[0, 0, 1], [1 / 3] * 3]
    with pytest.raises(LaconicError, match="gave 2 answers to 3 images"):
        classifier.probabilities([noise((9, 9))] * 3)
    with pytest.raises(LaconicError, match="'pink', which is neither"):
        plugins.Plugin(Says("pink"), MAPPING.names, "mine")


def test_a_label_only_classifier_gets_no_search():
    with pytest.raises(LaconicError, match="gives no scores"):
        api.minimise(noise((9, 9)), "red", api.load_classifier(Says("red"), MAPPING))


def test_searches_fill_a_plugin_s_batches_and_find_what_they_find_alone():
    class Batched(Hue):
        batch_size = 4

        def probabilities(self, images):
            batches.append((len(images), threading.get_ident()))
            return super().probabilities(images)

    def results(classifier):
        photos = [(noise((30, 20), seed), "red") for seed in range(4)]
        return list(api.minimise_many(photos, api.load_classifier(classifier, MAPPING), "crop"))

    batches = []
    together = results(Batched())
    assert [result.path for result in together] == [result.path for result in results(Hue())]
    assert len(batches) < sum(result.evaluations for result in together)
    assert (len(set(batches)), batches[0][0]) == (1, 4)
