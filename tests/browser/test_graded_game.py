from playwright.sync_api import expect

from tests.factories import make_study


def test_a_steered_study_gives_a_graded_trial_the_plain_button(open_tab):
    player = open_tab(make_study(kind="steered", reductions=["crop", "noise"], trials_per_person=2)).start()
    page, met = player.page, set()
    for trial in range(2):
        is_noise = page.locator("#reduction").text_content() == "Clearing the noise"
        met.add(is_noise)
        expect(page.get_by_role("button", name="Enhance")).to_be_visible(visible=is_noise)
        expect(page.get_by_role("button", name="Widen to the left")).to_be_visible(visible=not is_noise)
        void = player.frame()
        player.enhance()
        assert player.frame() != void
        player.answer("lion")
        if trial == 0:
            player.carry_on()
            player.wait()
    assert met == {True, False}
