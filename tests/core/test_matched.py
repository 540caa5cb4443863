import numpy as np
import pytest

from laconic.core import matched


def test_a_tie_is_no_answer():
    scores = np.array([[0.2, 0.6, 0.2], [0.8, 0.1, 0.1], [0.4, 0.4, 0.2]])
    assert matched.top_answers(scores).tolist() == [1, 0, matched.NO_ANSWER]
    assert [matched.top_name(row, "abc") for row in scores] == ["b", "a", ""]


def test_a_very_sure_classifier_still_has_an_order_of_confidences():
    scores = np.array([[1.0, 1e-60], [1.0, 1e-300], [1.0, 0]])
    assert matched.confidences(scores) == pytest.approx([138.2, 690.8, 744.4], abs=0.1)


def test_a_label_only_classifier_grows_sure_by_repeating_itself():
    assert matched.streaks([2, 2, 0, 0, 0, -1, -1, 0]) == [1, 2, 1, 2, 3, 0, 0, 1]


def test_it_guesses_on_the_first_frame_after_the_void_that_exceeds_the_caution_or_on_the_original():
    climbs = matched.climb([[9, 1, 3, 2], [9, 2, 1]], [[True, False, True, True], [True, True, False]])
    steps = dict(zip(climbs.cautions.tolist(), climbs.steps.tolist(), strict=True))
    assert steps == {-np.inf: [1, 1], 1: [2, 1], 2: [2, 2], 3: [3, 2]}
    assert climbs.right[[0, -1]].tolist() == [[False, True], [True, False]]


def test_the_matched_caution_follows_people_once_there_are_enough_and_plays_for_points_until_then():
    # Ladder n turns right on frame n, and the classifier grows surer with each frame.
    climbs = matched.climb([range(21)] * 6, [[step >= n for step in range(21)] for n in range(1, 7)])

    def step(recognised, people, attempts=(1,) * 6):
        return climbs.steps[matched.matching_caution(climbs, np.array(attempts), recognised, people, classes=20), 0]

    assert [step(1, people=5), step(3, people=5)] == [1, 3]
    assert step(3, people=4) == step(3, people=5, attempts=[1, 1, 1, 1, 0, 0]) == step(0, people=5) == 6
    assert step(7, people=5) == 6  # as near as it can come
