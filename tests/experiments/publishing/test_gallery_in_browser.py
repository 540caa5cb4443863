import pytest
from playwright.sync_api import expect

from experiments.domain.publishing import challenges, publicity
from tests.factories import run_jobs
from tests.galleries import finished_study

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_visitor_browses_and_replays(page, live_server):
    study = finished_study(players=3, baselines=["mean-image"])
    publicity.publish_gallery(study, "For research only.")
    cell = study.cells.get(label="wolf")
    page.goto(f"{live_server.url}/gallery/{study.slug}/?class=wolf")
    tile = page.locator(".tile.human .stimulus")
    expect(tile).to_have_css("image-rendering", "auto")
    page.get_by_label("Crisp pixels").check()
    expect(tile).to_have_css("image-rendering", "pixelated")
    tile.hover()
    (left, top, right, bottom, *_), size = cell.frames[2]
    expect(page.locator(".original path")).to_have_attribute("d", f"M{left} {top}H{right}V{bottom}H{left}Z")

    tile.click()
    person = page.locator(".replay").first
    expect(person.locator(".stimulus")).to_have_css("image-rendering", "pixelated")
    expect(person).to_contain_text(f"{size:,} bytes · ")
    person.get_by_label("Step").fill("0")
    expect(person.locator("[data-note]")).to_contain_text("asked for more")
    person.get_by_role("button", name="Play").click()
    expect(person.locator("[data-note]")).to_contain_text("said “wolf”: right")
    person.locator("select").select_option("3")
    expect(person.locator("[data-step]")).to_have_text("3 / 3")

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_visitor_sends_the_sample_and_sees_its_score(page, live_server, settings):
    study = finished_study()
    challenges.publish(challenges.freeze(study, "Be fair.", "For research only.").challenge)
    run_jobs()
    page.goto(f"{live_server.url}/challenge/{study.slug}/")
    with page.expect_download() as download:
        page.get_by_role("link", name="Sample submission").click()
    file = page.get_by_label("Predictions")
    too_much = bytes(settings.LARGEST_ANONYMOUS_REQUEST + 1)
    file.set_input_files({"name": "large.csv", "mimeType": "text/csv", "buffer": too_much})
    assert "too large" in file.evaluate("input => input.validationMessage")
    file.set_input_files(download.value.path())
    page.get_by_label("Name of the method").fill("Guesswork")
    page.get_by_role("button", name="Score it").click()
    expect(page.get_by_role("heading", name="Guesswork")).to_be_visible()
    expect(page.locator(".stats")).to_contain_text("of 3")
