from experiments.worker import time_limit
from laconic.core.search.judge import Estimator


def test_loading_and_each_kind_of_call_are_timed_and_nothing_else_is(monkeypatch):
    monkeypatch.setattr(time_limit, "_most_urgent", call := time_limit.Call())

    def allowed_seconds(images=None):
        return round(call.deadline - call.began)

    class Classifier:
        def __init__(self):
            self.while_loading = allowed_seconds()
            self.probabilities, self.estimator = allowed_seconds, Estimator(allowed_seconds, 1)

    classifier = time_limit.load_timed(Classifier)
    assert classifier.while_loading == 3600
    assert classifier.probabilities([None] * 2) == classifier.estimator.probabilities([None] * 2) == 660
    assert call.deadline == 0
