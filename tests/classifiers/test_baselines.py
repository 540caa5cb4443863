import io
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.svm import SVC

from classifiers.baselines import BASELINES, fit, loads
from classifiers.baselines.methods import METHODS
from laconic.core.errors import LaconicError

DIGITS = load_digits()
PIXELS = (DIGITS.images * 15).astype(np.uint8)
IMAGES = [Image.fromarray(pixels) for pixels in PIXELS]
TRAIN, TEST = slice(0, 600, 2), slice(1, 600, 2)


def stripes(label, seed):
    """A photo-sized image whose class shows in both its colour and its direction."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[: random.integers(80, 120), : random.integers(80, 120)]
    pixels = random.integers(0, 40, (*x.shape, 3))
    pixels[..., label] += 200 * (np.sin([x / x.max(), y / y.max(), (x + y) / (x + y).max()][label] * 12) > 0)
    return Image.fromarray(pixels.astype(np.uint8))


@pytest.fixture(scope="module", params=BASELINES)
def fitted(request):
    return fit(request.param, iter(IMAGES[TRAIN]), DIGITS.target[TRAIN], 10)


def test_learns_digits_and_is_about_as_sure_as_it_is_right(fitted):
    probabilities = fitted.probabilities(IMAGES[TEST])
    accuracy = np.mean(probabilities.argmax(axis=1) == DIGITS.target[TEST])
    assert accuracy > 0.75
    assert probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.07)
    assert probabilities.sum(axis=1) == pytest.approx(1)


def test_calibration_keeps_the_top_answer(fitted):
    plain = fit(fitted.name, IMAGES[TRAIN], DIGITS.target[TRAIN], 10, calibrated=False)
    assert np.array_equal(*(model.probabilities(IMAGES[TEST]).argmax(axis=1) for model in (plain, fitted)))
    assert plain.weights_hash != fitted.weights_hash


def test_answers_alike_alone_in_a_batch_and_after_storage(fitted):
    images = [*IMAGES[:20], Image.new("RGB", (1, 1), "grey"), stripes(0, 0), Image.new("RGB", (512, 1))]
    stored = loads(fitted.dumps())
    assert np.array_equal(fitted.probabilities(images), np.concatenate([stored.probabilities([i]) for i in images]))
    assert (stored.weights_hash, stored.source) == (fitted.weights_hash, fitted.source)
    assert stored.probabilities([]).shape == (0, 10)


@pytest.mark.parametrize("name", BASELINES)
@pytest.mark.parametrize("labels", [[0, 0, 0, 1, 1, 1], [0, 1, 2, 0, 1, 2, 0, 1, 2]])
def test_a_few_photos_a_class_are_enough_and_fit_alike_each_time(name, labels):
    classes = sorted(set(labels))
    first, second = (
        fit(name, (stripes(label, seed) for seed, label in enumerate(labels)), labels, len(classes)) for _ in range(2)
    )
    probabilities = first.probabilities([stripes(label, 99) for label in classes])
    assert probabilities.argmax(axis=1).tolist() == classes
    assert probabilities.max() < 0.999
    assert first.weights_hash == second.weights_hash


@pytest.mark.parametrize("name", BASELINES)
def test_copes_with_a_lone_photo_and_with_blanks(name):
    blank = Image.new("RGB", (40, 90), "white")
    assert fit(name, [blank] * 3, [0, 0, 1], 2).probabilities([blank]).sum() == pytest.approx(1)


@pytest.mark.filterwarnings("ignore:self.within_class_std_dev_")
@pytest.mark.parametrize(
    ("name", "peer"),
    [("mean-image", NearestCentroid()), ("nearest-neighbour", KNeighborsClassifier(1)), ("hog-rbf-svm", SVC(C=10))],
)
def test_agrees_with_scikit_learn(name, peer):
    features = METHODS[name].features(PIXELS[:600, ..., None]).astype(float)
    expected = peer.fit(features[TRAIN], DIGITS.target[TRAIN]).predict(features[TEST])
    probabilities = fit(name, IMAGES[TRAIN], DIGITS.target[TRAIN], 10).probabilities(IMAGES[TEST])
    agreed = probabilities[range(len(expected)), expected] == probabilities.max(axis=1)
    # Where no class wins all its pairs, libsvm counts votes and we compare margins.
    assert agreed.mean() >= (0.98 if "svm" in name else 1)


def test_two_neighbours_outvote_the_nearest():
    greys = [Image.new("L", (8, 8), grey) for grey in (100, 110, 112, 250)]
    answers = [
        fit(name, greys, [0, 1, 1, 0], 2).probabilities(greys[:1]).argmax()
        for name in ("nearest-neighbour", "k-nearest-neighbours")
    ]
    assert answers == [0, 1]


@pytest.mark.parametrize(
    ("name", "labels", "message"),
    [
        ("mean-image", [0, 0, 2], "no training photo of dog"),
        ("mean-image", [0, 1, 2], "only one training photo"),
        ("mean-image", [0, 1, 3], "between 0 and 2"),
        ("mean-image", [0, 1, 2, 2], "3 training images, but 4 labels"),
        ("magic", [0, 1, 2], "Choose from mean-image"),
    ],
)
def test_refusals(name, labels, message):
    with pytest.raises(LaconicError, match=message):
        fit(name, IMAGES[:3], labels, 3, class_names=["cat", "dog", "fish"])


def test_nothing_is_unpickled():
    file = io.BytesIO()
    np.savez(file, name=np.array([print], dtype=object))
    with pytest.raises(LaconicError, match="allow_pickle=False"):
        loads(file.getvalue())


def test_the_list_of_baselines_needs_no_heavy_import():
    check = "import sys, classifiers.baselines; sys.exit(bool({'sklearn', 'skimage', 'scipy'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", check], check=True)
