import pytest
from playwright.sync_api import expect

from experiments.models import Study
from tests.browser.accessibility import assert_accessible
from tests.factories import make_collection, make_user, play


@pytest.mark.django_db(transaction=True)
def test_from_an_empty_form_to_a_bonus_file(page, live_server):
    user, photos = make_user(), make_collection(4)
    page.clock.install()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{live_server}/studies/new/")
    page.fill("[name=username]", user.username)
    page.fill("[name=password]", "password")
    page.keyboard.press("Enter")

    page.get_by_label("Name", exact=True).fill("Pilot")
    expect(page.get_by_label("Earlier study", exact=True)).to_be_hidden()
    page.get_by_label("Photos", exact=True).select_option(photos.name)
    page.get_by_role("button", name="Create the draft").click()

    expect(page.locator("#estimate")).to_contain_text("About 40 participants")
    page.get_by_label("Trials per person").fill("4")
    expect(page.locator("#estimate")).to_contain_text("About 70 participants")
    page.get_by_label("Bonus per 100 points").fill("0.05")
    page.get_by_label("Platform").select_option("Prolific")
    page.get_by_label("Exit: completed").fill("C0DE")
    page.get_by_text("Add a question").first.click()
    page.get_by_label("Question 1", exact=True).fill("Do you wear glasses?")
    assert_accessible(page)
    page.get_by_role("button", name="Save").click()

    assert page.locator("#entry-url").input_value().endswith("/?PROLIFIC_PID={{%PROLIFIC_PID%}}")
    with page.expect_popup() as preview:
        page.get_by_role("button", name="Preview").click()
    preview.value.get_by_role("button", name="I agree").click()
    preview.value.wait_for_url("**/run/**")
    preview.value.close()
    page.get_by_role("button", name="Open the study").click()
    expect(page.locator("#arrived")).to_have_text("0")

    study = Study.objects.get()
    assert study.questions == [{"text": "Do you wear glasses?", "options": []}]
    play(study, steps=1, platform_id=(keen := "5f" * 12))
    play(study, steps=1, platform_id="hasty", looked_ms=50)
    page.clock.fast_forward(5000)
    expect(page.locator("#finished")).to_have_text("2")
    assert_accessible(page)
    page.get_by_role("button", name="Cancel ResNet-50").click()
    expect(page.get_by_role("button", name="Retry ResNet-50")).to_be_visible()

    page.get_by_role("link", name="See who is flagged").click()
    hasty = page.get_by_role("row").filter(has_text="hasty")
    hasty.locator("summary").click()
    hasty.get_by_role("button", name="Exclude participant").click()
    expect(hasty).to_contain_text("Excluded")
    expect(hasty.locator(".help")).to_have_text("Inhuman speed")

    page.get_by_role("link", name="Platform check").click()
    listed = {
        "name": "export.csv",
        "mimeType": "text/csv",
        "buffer": f"Participant id,Status\n{keen},APPROVED".encode(),
    }
    page.get_by_label("The platform’s export").set_input_files(listed)
    page.get_by_role("button", name="Upload and compare").click()
    page.get_by_label("hasty").check()
    assert_accessible(page)
    page.get_by_role("button", name="Erase those ticked").click()
    assert_accessible(page)
    page.get_by_role("button", name="Erase for good").click()
    expect(hasty).to_contain_text("Erased")

    page.get_by_role("link", name="Payment").click()
    page.get_by_label("Include the 1 who is flagged").check()  # a script plays inhumanly fast
    page.get_by_role("button", name="Make a bonus file").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download file").click()
    assert download.value.path().read_text() == f"{keen},0.20\n"
    page.get_by_role("button", name="Mark as paid").click()
    expect(page.get_by_role("button", name="Not paid after all")).to_be_visible()
    assert_accessible(page)
