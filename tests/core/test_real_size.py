import pytest

from laconic.core.real_size import FIRST_CARD_PX, Viewing

CARD = 342.4  # 40 pixels a centimetre
# At 57.3 cm a degree is a centimetre, and the blind spot is 13.76 cm out.
BLIND_SPOT = 550.3


def test_the_geometry_agrees_with_figures_worked_by_hand():
    assert Viewing(CARD, 1).px_for(5) == 200
    viewing = Viewing(CARD, 1, [BLIND_SPOT] * 5)
    assert viewing.distance_cm == pytest.approx(57.3, abs=0.01)
    assert [viewing.px_for(degrees) for degrees in (1, 30)] == [40, 1228]


@pytest.mark.parametrize(
    ("viewing", "fault"),
    [
        (Viewing(CARD, 2), ""),
        (Viewing(520, 3), ""),  # a phone
        (Viewing(FIRST_CARD_PX, 2), "card"),
        (Viewing(100, 1), "card"),
        (Viewing(1100, 3), "card"),
        (Viewing(CARD, 1, [90, 530, 550, 560, 570]), ""),  # one slip
        (Viewing(CARD, 1, [90, 300, 550, 560, 570]), "scatter"),
        (Viewing(CARD, 1, [0] * 5), "distance"),
        (Viewing(CARD, 1, [1300] * 5), "distance"),
    ],
)
def test_what_is_plausible(viewing, fault):
    assert viewing.fault() == fault
