import pytest

from tests.factories import make_user

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_token_from_its_page_works_on_the_openapi_page_which_keeps_to_the_policy(page, live_server):
    user, complaints = make_user(), []
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("request", lambda asked: asked.url.startswith(live_server.url) or complaints.append(asked.url))
    page.goto(f"{live_server.url}/tokens/")
    page.get_by_label("Username").fill(user.username)
    page.get_by_label("Password").fill("password")
    page.keyboard.press("Enter")
    page.get_by_label("Name of a new token").fill("laptop")
    page.get_by_role("button", name="Make a token").click()
    secret = page.locator("#secret").inner_text()
    page.get_by_role("link", name="HTTP API").click()
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".auth-container input").fill(secret)
    page.locator(".auth-btn-wrapper .authorize").click()
    page.locator(".btn-done").click()
    page.get_by_text("/api/v1/account").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    assert user.username in page.locator(".live-responses-table").inner_text()
    assert complaints == []
