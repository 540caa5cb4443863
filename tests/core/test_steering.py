from hypothesis import given
from hypothesis import strategies as st

from laconic.core import steering
from laconic.core.reductions import BUILT_IN, REDUCTIONS, is_valid, original
from tests.core.reductions.test_axial import shows_no_less, sizes_with_focus


@given(sizes_with_focus(), st.sampled_from(REDUCTIONS), st.integers(1, 30), st.randoms(use_true_random=False))
def test_steering_in_any_order_reaches_the_original(case, reduction, steps, luck):
    size, focus = case
    setting, moves_made = BUILT_IN[reduction].void(size, focus), 0
    while moves := steering.open_moves(size, setting):
        before, setting = setting, steering.steer(size, reduction, steps, setting, luck.choice(moves), focus)
        moves_made += 1
        assert setting != before
        assert is_valid(size, setting)
        assert shows_no_less(setting, before)
    assert setting == original(size)
    assert moves_made <= steering.most_moves(size, reduction, steps, focus)


def test_steering_finds_a_subject_at_the_edge():
    size = (512, 384)
    setting = BUILT_IN["crop"].void(size)
    while "left" in steering.open_moves(size, setting):
        setting = steering.steer(size, "crop", 20, setting, "left")
    assert setting.left == 0
    assert setting.right < 280
    assert 10 < setting.bottom - setting.top < 40
