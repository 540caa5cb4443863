"""What happens before consent."""

import pytest
from playwright.sync_api import expect

from experiments.models import Session
from tests.factories import make_study


def test_enter_in_the_id_box_gives_no_consent(open_tab):
    page = open_tab(make_study(platform="prolific", consent_text="May we?")).page
    page.get_by_label("Your Prolific id").fill("p1")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="I do not agree").click()
    page.get_by_text("You chose not to take part").wait_for()
    assert Session.objects.values_list("status", "consent_version").get() == ("no_consent", "")


@pytest.mark.parametrize("lack", [":has(", "dvh", "JavaScript"])
def test_an_old_browser_is_turned_away_before_consent(open_tab, lack):
    study = make_study(consent_text="May we?", exit_screened_out="OLD")
    page = open_tab(study, java_script_enabled=lack != "JavaScript").page
    page.add_init_script(f"CSS.supports = (...asked) => !asked.join().includes('{lack}')")
    page.reload()
    expect(page.get_by_text("May we?")).to_be_hidden()
    page.get_by_role("button", name="no other browser").click()
    expect(page.locator("#code")).to_have_text("OLD")


def test_a_cross_test_that_cannot_tell_asks_who_has_played(open_tab):
    source = make_study()
    design = {"kind": "cross_test", "source": source, "origins": ["original"], "exit_screened_out": "MET"}
    player = open_tab(make_study(collection=source.collection, platform="sona", **design), "?survey_code=7")
    player.check_accessibility()
    start = player.page.get_by_role("button", name="Start")
    start.click()
    assert not Session.objects.exists()
    player.page.get_by_label("Yes").check()
    start.click()
    expect(player.page.locator("#code")).to_have_text("MET")
