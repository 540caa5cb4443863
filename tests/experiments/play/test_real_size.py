import pytest
from django.test import Client

from experiments.domain.play import sessions
from experiments.domain.play.preparation.measuring import MOST_FAILURES
from experiments.models import Measurement
from tests.experiments.play.test_pages import enter
from tests.factories import join, make_study, play

pytestmark = pytest.mark.django_db

SCREEN = {"pixel_ratio": 1, "screen_long_px": 1920, "screen_short_px": 1080}


def measure(session, card_px=342.4, blind_spot_px=550.3, **changes):
    """By default 40 pixels a centimetre, from 57.3 cm, where a degree is a centimetre."""
    sent = SCREEN | {f"pass{n}": blind_spot_px for n in range(5)} | {"tries_before": session.measurements.count()}
    reply = Client().post(f"/run/{session.key}/measure/", sent | {"card_px": card_px} | changes, follow=True)
    session.refresh_from_db()
    return reply


@pytest.mark.parametrize(("unit", "side"), [("cm", 200), ("degrees", 100)])
def test_no_trial_begins_until_the_screen_is_measured(client, start, unit, side):
    session = join(make_study(real_size=5, real_size_unit=unit))
    assert ("right eye" in client.get(f"/run/{session.key}/", follow=True).text) == (unit == "degrees")
    assert start(session).reply.status_code == 204
    assert f'data-size="{side}"' in measure(session, blind_spot_px=275.1).text
    assert start(session).reply.status_code == 200


def test_implausible_tries_are_asked_again_and_then_screen_out_for_good():
    study = make_study(real_size=5, platform="prolific", exit_screened_out="OUT")
    session = join(study, "p1")
    pages = [measure(session, blind_spot_px=60).text for _ in range(MOST_FAILURES)]
    assert "very near the screen" in pages[0] and "last try" not in pages[0]
    assert "last try" in pages[-2] and "cc=OUT" in pages[-1]
    enter(study, platform_id="p1")
    measure(session)
    assert (session.status, session.screen_out) == ("screened_out", "measurement")
    assert session.measurements.count() == MOST_FAILURES


def test_the_card_is_kept_if_only_the_passes_disagreed():
    session = join(make_study(real_size=5))
    assert 'value="342"' in measure(session, pass0=100, pass1=900).text
    assert 'value="342"' not in measure(session, blind_spot_px=60).text


def test_a_try_that_is_sent_twice_counts_once_and_a_malformed_one_not_at_all():
    session = join(make_study(real_size=5))
    for _ in range(MOST_FAILURES):
        measure(session, card_px=100, tries_before=0)
    assert {measure(session, card_px=bad).status_code for bad in ("nan", "inf", "", -1)} == {400}
    assert session.status == "playing" and session.measurements.count() == 1


def test_once_trials_have_begun_nobody_is_screened_out_and_the_latest_plausible_try_holds(client):
    study = make_study(real_size=5, real_size_unit="cm")
    measure(session := join(study))
    play(study, session=session, trials=2)
    for _ in range(MOST_FAILURES):
        assert "unlikely for a card" in measure(session, card_px=100).text
    assert 'data-size="200"' in measure(session, cannot="1").text
    assert 'data-size="100"' in measure(session, card_px=171.2, pixel_ratio=2).text
    assert session.measurements.latest("pk").trials_before == 2


def test_somebody_without_a_card_leaves_by_the_exit_and_may_come_back():
    study = make_study(real_size=5, platform="prolific", exit_screened_out="OUT")
    session = join(study, "p1")
    assert "cc=OUT" in measure(session, cannot="1").text
    enter(study, platform_id="p1")
    session.refresh_from_db()
    assert 'id="game"' in measure(session).text


def test_withdrawal_deletes_the_measurements():
    measure(session := join(make_study(real_size=5)))
    assert Measurement.objects.exists()
    sessions.withdraw(session)
    assert not Measurement.objects.exists()
