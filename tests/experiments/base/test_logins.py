"""What becomes of an open page when its login ends."""

import io

import pytest
from django.contrib.sessions.models import Session as Login
from django.test import Client
from playwright.sync_api import expect

from experiments.domain.design.studies import set_status
from experiments.models import Study
from tests.factories import make_study, make_user
from tests.pages import OpenForm

pytestmark = pytest.mark.django_db


def log_in(page, user):
    page.fill("[name=username]", user.username)
    page.fill("[name=password]", "password")
    page.keyboard.press("Enter")


@pytest.mark.django_db(transaction=True)
def test_typing_and_buttons_outlive_a_login(page, live_server):
    draft = make_study(opened=False, owner=(user := make_user()))
    page.clock.install()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{live_server}/studies/{draft.slug}/settings/")
    log_in(page, user)
    page.get_by_label("Consent", exact=True).fill("Line one\n“Line” <two>")
    Login.objects.all().delete()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("What you typed is kept")
    log_in(page, user)
    page.get_by_role("button", name="Send it now").click()
    expect(page.get_by_text("The settings are saved")).to_be_visible()
    assert Study.objects.get().consent_text == "Line one\n“Line” <two>"

    page.get_by_role("button", name="Open the study").click()
    expect(page.locator("#status-badge")).to_have_text("Open")
    set_status(draft, "paused")
    page.clock.fast_forward(6000)
    expect(page.locator("#status-badge")).to_have_text("Paused")
    Login.objects.all().delete()
    page.clock.fast_forward(6000)
    expect(page.get_by_role("link", name="Log in again")).to_be_visible()
    # Logging in from another tab outdates this page's token.
    (tab := page.context.new_page()).goto(f"{live_server}/login/")
    log_in(tab, user)
    tab.wait_for_url("**/studies/")
    page.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="Send it now").click()
    expect(page.locator("#status-badge")).to_have_text("Closed")


def test_another_sites_form_a_password_and_a_file_are_never_held():
    client, ours = Client(enforce_csrf_checks=True), {"Accept": "text/html", "Origin": "http://testserver"}
    client.force_login(make_user())
    assert "Send it now" in client.post("/studies/new/", {"name": "x"}, headers=ours).text
    theirs = ours | {"Origin": "http://elsewhere.example"}
    assert "out of date" in client.post("/studies/new/", {"name": "x"}, headers=theirs).text
    assert "out of date" in client.post("/password/", {"old_password": "x"}, headers=ours).text
    assert "fill in the form again" in Client().post("/classes/new/", {"table": io.BytesIO(b"a")}, headers=ours).text


def test_a_researcher_changes_their_password_and_finds_the_galleries(client):
    client.force_login(user := make_user())
    assert all(f'href="{link}"' in client.get("/studies/").text for link in ("/password/", "/gallery/"))
    form = OpenForm(client, "/password/", "Change it")
    new = dict.fromkeys(["new_password1", "new_password2"], "a longer phrase")
    assert "entered incorrectly" in form.send(old_password="wrong", **new).text
    assert "Your password is changed" in form.send(old_password="password", **new).text
    assert Client().login(username=user.username, password=new["new_password1"])
