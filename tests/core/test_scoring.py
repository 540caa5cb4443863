import pytest

from laconic.core.scoring import penalty, reward


@pytest.mark.parametrize("classes", [2, 3, 20, 100])
def test_blind_guessing_never_pays(classes):
    assert max(reward(step, 20) for step in range(21)) - (classes - 1) * penalty(classes) <= 0


def test_earlier_is_better_but_the_void_is_luck():
    rewards = [reward(step, 20) for step in range(21)]
    assert (rewards[0], rewards[1], rewards[20]) == (0, 100, 20)
    assert rewards[1:] == sorted(set(rewards[1:]), reverse=True)
