"""Has a classifier judge a bundle's images again, and says where it disagrees with the record."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from classifiers.protocol import Classifier
from laconic.bundle.reading import setting_of
from laconic.bundle.table import Row
from laconic.core.reductions import AnySetting, reduction_named, shows_nothing
from laconic.core.search.judge import Criterion, Judge, Scores

# In log odds. Float32 sums differ by about 1e-5 between processors, and a minimal image lies near the line by design.
ROUNDING = 2e-3
CRITERIA = {"minimal": Criterion.CORRECT, "confident": Criterion.CONFIDENT}
SEARCH_THAT_ALLOWED_BLANKS = "1"


class Disagreement(NamedTuple):
    text: str
    by: float = np.inf  # in log odds

    @property
    def is_rounding(self) -> bool:
        return self.by < ROUNDING


class Referee:
    """One classifier on one photo, always exactly: never by the estimates that may steer a search."""

    def __init__(self, classifier: Classifier, names: Sequence[str], source: Image.Image, label: str) -> None:
        self._names, self._source, self._label = names, source, names.index(label)
        self._scores = Scores(source, classifier.probabilities)
        self._is_blank_like = Judge(source, self._label, classifier).is_blank_like

    def promises(self, image: Row, path: Sequence[AnySetting] | None, search_version: str) -> Iterator[Disagreement]:
        """A search's image meets its criterion, no unit step from it does, and all the way to it did."""
        setting, criterion = setting_of(image), CRITERIA[image["kind"]]
        if shows_nothing(self._source, setting) and search_version != SEARCH_THAT_ALLOWED_BLANKS:
            yield Disagreement("is a blank")
        if (margin := self._margin(setting, criterion)) <= 0:
            yield Disagreement(f"is not {criterion.name.lower()} here: {self._said(setting)}", -margin)
        for step in reduction_named(image["reduction"]).unit_steps(self._source.size, setting):
            if not shows_nothing(self._source, step) and (margin := self._margin(step, criterion)) > 0:
                yield Disagreement(f"is not minimal here: {step} is {criterion.name.lower()} too", margin)
        if self._is_blank_like(setting) != image["blank_like"]:
            yield Disagreement(f"is {'not ' * image['blank_like']}blank-like here, against the record")
        if path is not None and setting not in path:
            yield Disagreement("is not on its search's path")
        elif path is not None:
            for passed in path[: path.index(setting)]:
                if (margin := self._margin(passed, criterion)) <= 0:
                    yield Disagreement(f"has a path through {passed}, where {self._said(passed)}", -margin)

    def answer(self, image: Row, observer: str, recorded: str) -> Iterator[Disagreement]:
        """The recorded answer is the top one. An empty one stands for a tie."""
        scores = self._scores[setting := setting_of(image)]
        margin = Criterion.CORRECT.margin(scores, self._names.index(recorded) if recorded else int(scores.argmax()))
        if (margin > 0) != bool(recorded):
            yield Disagreement(f"{observer} said {recorded or 'nothing'}, but here {self._said(setting)}", abs(margin))

    def _margin(self, setting: AnySetting, criterion: Criterion) -> float:
        return criterion.margin(self._scores[setting], self._label)

    def _said(self, setting: AnySetting) -> str:
        scores = self._scores[setting]
        return f"the top score is {scores.max():.3f}, for {self._names[int(scores.argmax())]}"
