"""What has gone wrong in other online experiments."""

from playwright.sync_api import expect

from experiments.domain.design.studies import set_status
from experiments.models import Action, Session, Trial
from tests.browser.player import Player
from tests.factories import make_study
from tests.services import chromium, wait_until

RETURN_LINK = "https://app.prolific.com/submissions/complete?cc=C0DE"


def hold_requests(page, pattern):
    held = []
    page.route(pattern, lambda route: held.append(route), times=1)

    def caught():
        wait_until(lambda: page.wait_for_timeout(10) or held)
        return held[0]

    return caught


def test_the_return_link_comes_after_the_last_commit_and_again_for_a_finisher(open_tab):
    study = make_study(trials_per_person=1, feedback=False, platform="prolific", exit_completed="C0DE")
    page = open_tab(study, "?PROLIFIC_PID=p1").start().page
    page.route("https://app.prolific.com/**", lambda route: route.fulfill(body="intercepted"))
    last_action = hold_requests(page, "**/act")
    page.keyboard.type("?\n")
    held = last_action()
    assert "C0DE" not in page.content()
    held.continue_()
    page.locator("#return").click()
    page.wait_for_url(RETURN_LINK)
    assert (Session.objects.get().status, Trial.objects.get().outcome) == ("completed", "gave_up")
    elsewhere = open_tab(study, "?PROLIFIC_PID=p1").page
    elsewhere.get_by_role("button", name="Carry on").click()
    expect(elsewhere.locator("#return")).to_have_attribute("href", RETURN_LINK)


def test_lost_requests_lost_replies_and_broken_images_are_retried(open_tab):
    player = open_tab(make_study(reductions=["resolution"])).start()
    for mishap in (
        lambda route: route.abort(),
        lambda route: (route.fetch(), route.abort()),
        lambda route: route.fulfill(response=route.fetch(), body=b"not a PNG"),
        lambda route: route.fulfill(status=502),
    ):
        before = player.frame()
        player.page.route("**/act", mishap, times=1)
        player.enhance()
        assert player.frame() != before
    assert list(Action.objects.order_by("step").values_list("step", flat=True)) == [0, 1, 2, 3]


def test_a_hanging_request_is_told_at_once_and_sent_again(open_tab):
    player = open_tab(make_study())
    page = player.page
    page.clock.install()
    page.add_init_script("delete AbortSignal.timeout")  # as in Safari 15
    page.reload()
    hanging = hold_requests(page, "**/act")
    player.start()
    page.keyboard.press("Space")
    hanging()
    page.clock.fast_forward(3000)
    expect(page.locator("#offline")).to_be_visible(timeout=1000)
    page.clock.fast_forward(6000)
    player.wait()
    expect(page.locator("#offline")).to_be_hidden()
    assert Trial.objects.get().step == 1


def test_a_guess_at_an_abandoned_picture_is_explained(open_tab):
    player = open_tab(make_study()).start()
    Trial.objects.update(outcome="abandoned")
    player.answer("lion")
    expect(player.page.get_by_text("no longer counts")).to_be_visible()
    player.carry_on()
    player.wait()
    expect(player.page.locator("#counter")).to_have_text("2 of 4")


def test_reload_back_and_another_device_resume_on_the_same_frame(open_tab):
    study = make_study(platform="prolific", reductions=["crop"])
    player = open_tab(study, "?PROLIFIC_PID=p1").start()
    player.enhance(2)
    frame = player.frame()
    for move in (player.page.reload, player.page.go_back):
        move()
        player.wait()
        assert player.frame() == frame
    elsewhere = open_tab(study, "?PROLIFIC_PID=p1")
    elsewhere.page.get_by_role("button", name="Carry on").click()
    elsewhere.wait()
    assert elsewhere.frame() == frame
    assert Trial.objects.get().step == 2


def test_back_on_a_plain_link_starts_no_second_run(open_tab):
    player = open_tab(make_study()).start()
    player.page.go_back()
    player.wait()
    assert Session.objects.count() == 1


def test_a_plain_link_offers_an_unfinished_run_even_when_paused_and_never_a_finished_one(open_tab, live_server):
    study = make_study(trials_per_person=1)
    player, link = open_tab(study).start(), f"{live_server.url}/join/{study.link}/"
    page = player.page
    player.enhance()
    for status in ("paused", "open"):
        set_status(study, status)
        page.goto(link)
        page.get_by_role("link", name="carry on").click()
        player.wait()
    player.answer("?")
    expect(page.locator("#next")).to_contain_text("Finish")
    player.carry_on()
    page.get_by_text("All done").wait_for()
    assert Trial.objects.get().step == 1
    page.goto(link, wait_until="networkidle")
    expect(page.locator("#unfinished")).to_be_hidden()
    player.start()
    assert Session.objects.count() == 2


def test_a_second_tab_shows_the_answer_that_counted(open_tab):
    first = open_tab(make_study()).start()
    second = Player(first.page.context.new_page())
    second.page.goto(first.page.url)
    second.wait()
    second.answer("wolf")
    first.answer("lion")
    expect(first.page.get_by_label("wolf")).to_be_checked()
    assert Action.objects.get().choice == "wolf"


def test_a_refused_trial_is_asked_for_again_without_reloading_the_page(open_tab):
    player, loads = open_tab(make_study()), []
    player.page.on("load", lambda page: loads.append(page.url))
    player.page.route("**/next", lambda route: route.fulfill(status=400), times=2)
    player.start()
    assert len(loads) == 1


def test_a_whole_run_with_cookies_blocked(browser, live_server, tmp_path):
    (tmp_path / "Default").mkdir()
    (tmp_path / "Default" / "Preferences").write_text('{"profile": {"default_content_setting_values": {"cookies": 2}}}')
    study = make_study(trials_per_person=1, platform="connect", exit_completed="C0DE")
    options = {"executable_path": chromium(), "args": ["--disable-background-networking"]}
    with browser.browser_type.launch_persistent_context(tmp_path, **options) as context:
        player = Player(context.new_page())
        player.page.goto(f"{live_server.url}/join/{study.link}/?participantId=p1")
        assert player.page.evaluate("document.cookie = 'a=1', document.cookie") == ""
        player.start().enhance()
        player.answer("lion")
        player.carry_on()
        expect(player.page.locator("#code")).to_have_text("C0DE")


def test_until_a_frame_is_painted_the_old_one_stays_and_neither_clock_nor_answer_counts(open_tab):
    player = open_tab(make_study(reductions=["resolution"])).start()
    page, before = player.page, player.frame()
    slow_action = hold_requests(page, "**/act")
    page.keyboard.press("Space")
    held = slow_action()
    page.keyboard.type("li\n ")
    page.wait_for_timeout(1000)
    assert player.frame() == before
    released_at = page.evaluate("performance.now()")
    held.continue_()
    player.wait()
    player.enhance()
    assert [action.kind for action in Action.objects.all()] == ["enhance", "enhance"]
    assert Action.objects.get(step=1).looked_ms <= page.evaluate("performance.now()") - released_at


def test_no_blank_is_painted_between_frames(open_tab):
    player = open_tab(make_study(trials_per_person=2)).start()
    player.page.evaluate("""() => {
        window.alphas = [];
        const canvas = document.getElementById("frame");
        (function look() {
            alphas.push(canvas.checkVisibility() ? canvas.getContext("2d").getImageData(0, 0, 1, 1).data[3] : 0);
            requestAnimationFrame(look);
        })();
    }""")
    player.enhance(3)
    player.answer("?")
    player.carry_on()
    player.wait()
    alphas = player.page.evaluate("alphas")
    assert len(alphas) > 8
    assert set(alphas) == {255}


def test_zoom_is_logged_and_a_window_that_shrinks_stops_the_game(open_tab):
    player = open_tab(make_study(), device_scale_factor=1.5).start()
    player.enhance()
    player.page.set_viewport_size({"width": 640, "height": 400})
    expect(player.page.locator("#cramped")).to_be_visible()
    player.enhance()
    assert Action.objects.values_list("display_size", "pixel_ratio").get() == (512, 1.5)
