"""The card and the blind spot, played by a scripted person whose screen and distance are known."""

from math import atan, degrees, radians, tan

import pytest
from playwright.sync_api import expect

from experiments.models import Measurement
from tests.factories import make_study

# Presses Space when the dot, as drawn, is this many pixels from the square.
LOOK = """async (blindSpot) => {
  const centre = (id) => (({ left, right }) => (left + right) / 2)(document.getElementById(id).getBoundingClientRect());
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 4));
    if (centre("square") - centre("dot") >= blindSpot) {
      document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: " ", bubbles: true }));
    }
  }
}"""
# The page's time runs in steps of one display frame, as fast as the browser can, so that load changes no result.
QUICK_FRAMES = """if (location.pathname.endsWith("/measure/")) {
  let now = 0;
  const later = setTimeout;
  window.requestAnimationFrame = (callback) => later(() => callback((now += 16)), 4);
  window.setTimeout = (callback, ms) => later(callback, Math.min(ms, 20));
}"""


def arrive(open_tab, study, **options):
    player = open_tab(study, **options)
    player.page.add_init_script(QUICK_FRAMES)
    player.page.get_by_role("button", name="Start").click()
    return player


def match_card(page, px_per_cm):
    """By keyboard alone, until the shape as drawn is as long as a card."""

    def too_short_by():
        box = page.locator("#card").bounding_box()
        return round(8.56 * px_per_cm - max(box["width"], box["height"]))

    page.wait_for_load_state()
    expect(page.get_by_label("Size of the card")).to_be_focused()
    for _ in range(round(too_short_by() / 100)):
        page.keyboard.press("PageUp")
    for _ in range(abs(left := too_short_by())):
        page.keyboard.press("ArrowRight" if left > 0 else "ArrowLeft")
    assert too_short_by() == 0
    page.keyboard.press("Enter")


def find_blind_spot(page, px_per_cm, distance_cm):
    page.evaluate(f"(px) => void ({LOOK})(px)", distance_cm * tan(radians(13.5)) * px_per_cm)
    page.keyboard.press("Space")


def side_cm(page, px_per_cm):
    return page.locator("#stage").bounding_box()["width"] / px_per_cm


def test_the_picture_subtends_the_degrees_asked_for(open_tab):
    px_per_cm, distance_cm = 50, 40
    player = arrive(open_tab, make_study(real_size=8), device_scale_factor=2)
    player.check_accessibility()
    match_card(player.page, px_per_cm)
    player.check_accessibility()
    find_blind_spot(player.page, px_per_cm, distance_cm)
    player.page.locator("#start").wait_for()  # the blind spot has a Start button too
    player.start()
    assert degrees(2 * atan(side_cm(player.page, px_per_cm) / 2 / distance_cm)) == pytest.approx(8, rel=0.015)
    assert Measurement.objects.get().viewing.distance_cm == pytest.approx(distance_cm, rel=0.015)


def test_centimetres_on_a_phone_and_again_after_a_zoom(open_tab):
    player = arrive(open_tab, make_study(real_size=2, real_size_unit="cm"), size=(360, 740), device_scale_factor=3)
    page = player.page
    page.wait_for_url("**/measure/")
    page.get_by_role("button", name="It matches").click()
    expect(page.get_by_role("alert")).to_contain_text("unlikely for a card")
    match_card(page, 54)
    player.start()
    assert side_cm(page, 54) == pytest.approx(2, rel=0.01)
    player.enhance()

    # Zooming out to two thirds, as a browser reports it.
    zoomed = {"width": 540, "height": 1110, "deviceScaleFactor": 2, "mobile": False}
    page.context.new_cdp_session(page).send("Emulation.setDeviceMetricsOverride", zoomed)
    expect(page.get_by_text("Your screen or its zoom has changed.")).to_be_visible()
    expect(page.locator("#frame")).to_be_hidden()
    player.check_accessibility()
    page.get_by_role("link", name="Measure again").press("Enter")
    page.wait_for_url("**/measure/")
    match_card(page, 81)
    player.wait()
    assert side_cm(page, 81) == pytest.approx(2, rel=0.01)
    expect(page.locator("#steps .taken")).to_have_count(1)


def test_a_picture_that_cannot_fit_begins_no_trial_and_leads_to_the_exit(open_tab):
    study = make_study(real_size=25, real_size_unit="cm", exit_screened_out="SMALL")
    player = arrive(open_tab, study)
    match_card(page := player.page, 40)
    page.locator("#start").click()
    page.get_by_role("button", name="I have no larger screen").click()
    expect(page.locator("#code")).to_have_text("SMALL")
    assert not study.sessions.get().trials.exists()


def test_a_phone_shows_the_whole_card_asks_to_be_turned_and_stops_the_dot_at_its_edge(open_tab):
    page = arrive(open_tab, make_study(real_size=5), size=(360, 640), is_mobile=True, has_touch=True).page
    page.wait_for_url("**/measure/")
    page.get_by_label("Size of the card").fill("470")
    for part in (page.locator("#card"), page.get_by_label("Size of the card")):
        expect(part).to_be_in_viewport(ratio=0.99)
    page.get_by_role("button", name="It matches").tap()
    expect(page.get_by_text("Turn your phone sideways")).to_be_in_viewport()
    page.keyboard.press("Space")
    expect(page.get_by_text("The dot reached the edge.")).to_be_visible(timeout=20_000)
    assert not Measurement.objects.exists()
