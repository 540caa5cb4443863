import numpy as np
from PIL import Image

from classifiers.square import InSquare
from laconic import api
from laconic.core.search.judge import Estimator


class Watching:
    threads = 3

    def probabilities(self, images):
        self.seen = np.asarray(images[0])
        return [[0.5, 0.5]] * len(images)


def test_a_classifier_and_its_estimator_see_the_image_in_proportion_on_grey():
    watching = Watching()
    shown = api.load_classifier(watching, ["a", "b"], square=True).observer
    shown.probabilities([Image.new("RGB", (2, 1), "red")])
    assert watching.seen.shape == (512, 512, 3)
    assert (watching.seen[128:384] == (255, 0, 0)).all()
    assert (np.delete(watching.seen, range(128, 384), axis=0) == 128).all()
    assert shown.threads == 3
    assert "participants’ square" in shown.input_handling
    assert "did not report" in shown.input_handling

    network = api.load_classifier(watching, ["a", "b"]).observer
    network.estimator = Estimator(watching.probabilities, 1)
    InSquare(network).estimator.probabilities([Image.new("RGB", (1, 1), "blue")])
    assert watching.seen.shape == (512, 512, 3)
