"""A time limit costs nobody a trial that they could not see, and cannot be wound back."""

from datetime import timedelta

import pytest
from django.db.models import F
from playwright.sync_api import expect

from experiments.models import Action, Trial
from tests.browser.player import Player
from tests.factories import make_study

SMALL, LARGE = {"width": 360, "height": 640}, {"width": 1280, "height": 800}


def with_clock(player):
    """Lets a test move the page's time on."""
    player.page.clock.install()
    player.page.reload()
    return player


def test_no_trial_begins_or_runs_out_behind_the_cover(open_tab):
    player = with_clock(open_tab(make_study(time_limit=60, feedback=False))).start()
    page = player.page
    page.keyboard.type("lion")
    page.set_viewport_size(SMALL)
    expect(page.get_by_role("link", name="Withdraw")).to_have_text("Withdraw instead")
    player.check_accessibility()
    page.keyboard.type("\n ")
    page.clock.fast_forward("10:00")
    page.reload()
    expect(page.locator("#cramped")).to_be_visible()
    page.clock.fast_forward("10:00")
    assert (Trial.objects.count(), Action.objects.count()) == (1, 0)
    page.set_viewport_size(LARGE)
    player.wait()
    player.enhance()
    assert Action.objects.get().kind == "enhance"


def test_a_small_device_begins_no_trial(open_tab):
    player = open_tab(make_study(time_limit=60)).start()
    player.answer("lion")
    phone = open_tab(make_study(), size=(360, 640)).page
    phone.goto(player.page.url, wait_until="networkidle")
    expect(phone.locator("#cramped")).to_be_visible()
    assert Trial.objects.count() == 1


def test_a_time_out_is_told_and_the_keys_that_follow_it_answer_nothing(open_tab):
    player = with_clock(open_tab(make_study(time_limit=60, feedback=False))).start()
    page = player.page
    page.keyboard.type("w")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 61)
    expect(page.get_by_text("Time ran out")).to_be_visible()
    page.keyboard.type("olf\n")
    page.clock.fast_forward("10:00")
    page.clock.resume()
    player.check_accessibility()
    assert list(Trial.objects.values_list("outcome", flat=True)) == ["timed_out"]
    player.carry_on()
    player.wait()
    expect(page.locator("[name=choice]:checked")).to_have_count(0)


def withdraw_and_back(player):
    player.page.get_by_role("link", name="Withdraw").click()
    player.page.get_by_role("link", name="No, go back").click()
    return player


def reload(player):
    player.page.reload()
    return player


def new_tab(player):
    other = Player(player.page.context.new_page())
    url = player.page.url
    player.page.close(run_before_unload=True)
    other.page.goto(url)
    return other


@pytest.mark.parametrize("detour", [withdraw_and_back, reload, new_tab])
def test_a_detour_keeps_the_time_that_was_spent_looking(open_tab, detour):
    player = with_clock(open_tab(make_study(time_limit=600))).start()
    player.page.clock.fast_forward("05:00")
    player = detour(player)
    player.wait()
    player.enhance()
    assert 300_000 <= Action.objects.get().looked_ms < 360_000


def test_waiting_on_a_dropped_connection_costs_no_time_even_after_a_reload(open_tab):
    player = with_clock(open_tab(make_study(time_limit=60))).start()
    player.page.route("**/act", lambda route: route.abort())
    player.page.keyboard.press("Space")
    player.page.clock.fast_forward("05:00")
    player.page.reload()
    player.page.unroute("**/act")
    player.wait()
    player.enhance()
    assert Action.objects.get().kind == "enhance"


def test_another_device_takes_the_frames_age_from_the_server(open_tab):
    study = make_study(time_limit=60)
    open_tab(study, "?id=p1").start().page.close()
    Trial.objects.update(last_action_at=F("last_action_at") - timedelta(seconds=90))
    elsewhere = open_tab(study, "?id=p1")
    elsewhere.page.get_by_role("button", name="Carry on").click()
    elsewhere.wait("feedback")
    action = Action.objects.get()
    assert action.kind == "time_out"
    assert action.away_ms > 80_000
