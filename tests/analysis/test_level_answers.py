import json

import numpy as np
import pandas as pd
import pytest
from scipy import special

from laconic.analysis.levels.answer import in_words
from laconic.analysis.levels.tables import Axis, LevelData, tables

CLASSES = np.array(list("abcdefghij"))


def answer_about(midpoint, ceiling):
    """People's threshold is at 8 of the levels 1 to 128, and their ceiling is 95%."""
    luck = np.random.default_rng(0)
    photo, level = (each.ravel() for each in np.indices((100, 8)))
    frames = pd.DataFrame({"photo": photo, "label": CLASSES[photo % 10], "fixed_level": level, "level": 2.0**level})

    def answers(cells, midpoint, ceiling):
        accuracy = 0.1 + (ceiling - 0.1) * special.expit(3 * np.log(frames["level"][cells] / midpoint))
        return CLASSES[(photo[cells] + (luck.random(len(cells)) > accuracy)) % 10]

    cells = np.arange(len(frames))
    trials = pd.DataFrame({"cell": cells, "person": luck.integers(20, size=800), "answer": answers(cells, 8, 0.95)})
    machine, axes = pd.DataFrame({"net": answers(cells, midpoint, ceiling)}), {"": {"blur": Axis("level", "cycles")}}
    data = LevelData(list(CLASSES), "People", frames.assign(reduction="blur"), trials, machine, axes)
    return " ".join(in_words(json.loads(tables(data)["thresholds"].to_json(orient="records")), {"net": "Net"}))


@pytest.mark.parametrize(
    ("midpoint", "ceiling", "start", "also"),
    [
        (3, 0.95, "At threshold, Net needs 0.", "People’s threshold, in cycles, is"),
        (0.2, 0.95, "At threshold, Net needs at most 0.1", "A factor is a bound"),
        (8, 0.05, "At threshold, Net needs at least 1", "A factor is a bound"),
        (24, 0.65, "At threshold, Net needs ", "halfway to one’s own ceiling"),
        (0.2, 0.25, "Net (at best ", "never gets as accurate as people are at their threshold"),
    ],
)
def test_the_answer_says_what_a_factor_alone_would_hide(midpoint, ceiling, start, also):
    answer = answer_about(midpoint, ceiling)
    assert answer.startswith(start)
    assert also in answer
