"""A brief picture shows once, for whole display frames, and a 1/f mask follows it."""

import base64
import io
from itertools import groupby

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from experiments.models import Session, Trial
from tests.browser.player import SLIP_MS
from tests.factories import make_study

# Notes at each paint what the stage shows, by its computed style.
WATCH = """
window.paints = [];
const shows = (id) => getComputedStyle(document.getElementById(id)).opacity === "1";
const note = (now) => {
  const { port1, port2 } = new MessageChannel(); // arrives after every callback of this paint
  port1.onmessage = () => paints.push([now, ["frame", "mask"].filter(shows).join() || "grey"]);
  port2.postMessage(0);
  requestAnimationFrame(note);
};
requestAnimationFrame(note);
"""


def brief_study(exposure_ms=200, **fields):
    return make_study(kind="fixed", reductions=["contrast"], exposure_ms=exposure_ms, trials_per_person=2, **fields)


def begin(player):
    player.page.get_by_role("button", name="Start").click()
    return when_ready(player)


def when_ready(player):
    expect(player.page.locator("#missed")).to_contain_text("Ready?")
    player.page.wait_for_timeout(SLIP_MS)
    return player


def test_the_stored_duration_is_the_one_painted_and_the_mask_is_one_over_f(open_tab):
    player = begin(open_tab(brief_study()))
    page = player.page
    assert not Trial.objects.exists()
    page.evaluate(WATCH)
    page.keyboard.press("Space")
    player.wait()
    page.wait_for_function("() => paints.at(-1)[1] === 'grey'")
    runs = [(what, next(paints)[0]) for what, paints in groupby(page.evaluate("paints"), lambda paint: paint[1])]
    assert [what for what, _ in runs] == ["grey", "frame", "mask", "grey"]
    assert page.evaluate("document.getElementById('frame').width") == 1
    expect(page.locator("#give-up")).to_have_count(0)
    player.check_accessibility()
    url = page.evaluate("document.getElementById('mask').toDataURL()")
    player.answer("?lion")
    trial, shown = Trial.objects.get(), runs[2][1] - runs[1][1]
    assert trial.shown_ms == pytest.approx(shown, abs=0.1)
    assert shown > 200 - trial.display_frame_ms
    assert trial.missed_exposure == (abs(trial.shown_ms - 200) > min(trial.display_frame_ms, 34))
    mask = np.asarray(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).convert("L"), float)
    frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(len(mask))] * 2)).ravel()[1:]
    slope, _ = np.polyfit(np.log(frequency), np.log(np.abs(np.fft.fft2(mask)).ravel()[1:]), 1)
    assert slope == pytest.approx(-1, abs=0.1)


def test_a_stall_while_the_picture_shows_is_flagged(open_tab):
    player = begin(open_tab(brief_study(exposure_ms=50)))
    player.page.evaluate("""new MutationObserver(([{ target }]) => {
      for (const end = performance.now() + 300; target.dataset.shows === "picture" && performance.now() < end; );
    }).observe(document.getElementById("stage"), { attributes: true })""")
    player.page.keyboard.press("Space")
    player.wait()
    player.answer("lion")
    assert Trial.objects.get(missed_exposure=True).shown_ms > 250


def test_a_reload_buys_no_second_look_and_does_not_cost_the_session(open_tab):
    player = begin(open_tab(brief_study(exposure_ms=1500, feedback=False)))
    page = player.page
    page.keyboard.press("Space")
    page.locator("[data-shows=picture]").wait_for(state="attached")
    page.reload()
    when_ready(player).page.keyboard.press("Space")
    expect(page.locator("#missed")).to_contain_text("interrupted")
    player.carry_on()
    player.wait()  # the second picture has shown in full
    page.reload()
    with page.expect_response("**/next") as reply:
        when_ready(player).page.keyboard.press("Space")
    assert reply.value.headers["content-length"] == "0"
    player.wait()
    page.keyboard.type("lion\n")
    expect(page.get_by_role("heading", name="All done")).to_be_visible()
    interrupted, answered = Trial.objects.order_by("position")
    assert (interrupted.outcome, answered.answer, Session.objects.get().status) == ("abandoned", "lion", "completed")
    assert answered.shown_ms > 1400
