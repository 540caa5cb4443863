"""A button that is pressed before the page's scripts have arrived still does what it should."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from experiments.models import Measurement, Session, Study
from tests.browser.player import Player
from tests.factories import join, make_study, make_user
from tests.galleries import as_user
from tests.services import wait_until

pytestmark = pytest.mark.django_db(transaction=True)


@contextmanager
def before_the_script(page, address, script):
    held = []
    page.route(f"**/static/js/{script}", lambda route: held.append(route), times=1)
    page.goto(address, wait_until="commit")
    yield
    wait_until(lambda: page.wait_for_timeout(10) or held)
    held[0].continue_()


def test_start(page, live_server):
    session = join(make_study(consent_text="Agree?"))
    with before_the_script(page, f"{live_server}/run/{session.key}/", "game/view.js"):
        page.get_by_role("button", name="Start").click()
    Player(page).wait()


def test_a_card_is_sent_with_the_screen_that_it_was_matched_on(page, live_server):
    session = join(make_study(real_size=4, real_size_unit="cm"))
    with before_the_script(page, f"{live_server}/run/{session.key}/measure/", "measuring.js"):
        page.get_by_label("Size of the card").fill("400")
        page.get_by_role("button", name="It matches").click()
    expect(page.locator("#card")).to_be_hidden()
    assert Measurement.objects.get().screen_long_px == 1280


def test_a_window_that_is_too_small_takes_no_place(page, live_server):
    study = make_study(display_size=1000, may_shrink=False)
    with before_the_script(page, f"{live_server}/join/{study.link}/", "join.js"):
        page.get_by_role("button", name="Start").click()
    page.wait_for_load_state()
    expect(page.get_by_text("This window is too small")).to_be_visible()
    assert not Session.objects.exists()


def test_deleting_still_asks(page, live_server):
    study = make_study(opened=False, owner=make_user())
    login = as_user(study.owner).cookies["sessionid"]
    page.context.add_cookies([{"name": login.key, "value": login.value, "url": live_server.url}])
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    with before_the_script(page, f"{live_server}/studies/{study.slug}/settings/", "studies.js"):
        page.get_by_role("button", name="Delete the study").click()
    page.wait_for_load_state()
    assert len(asked) == 1 and Study.objects.exists()
