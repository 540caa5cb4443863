import numpy as np

from laconic.core.matched import guess_step, top_answer

SCORES = np.array([[0.9, 0.1, 0], [0.5, 0.3, 0.2], [0.2, 0.6, 0.2], [0.8, 0.1, 0.1], [0.4, 0.4, 0.2]])


def test_it_guesses_at_the_first_frame_after_the_void_that_passes_the_threshold():
    assert guess_step(SCORES) == 2
    assert guess_step(SCORES, 0.7) == 3


def test_it_falls_back_on_the_original():
    assert guess_step(SCORES, 0.85) == 4
    assert guess_step(SCORES[:1]) == 0


def test_a_tie_is_no_answer():
    assert [top_answer(frame) for frame in SCORES[2:]] == [1, 0, None]
