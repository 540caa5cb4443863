from playwright.sync_api import expect

from experiments.models import Session
from tests.experiments.play.test_questions import AGE
from tests.factories import make_study, make_user


def test_neither_back_nor_a_link_without_an_id_gives_a_second_chance(open_tab):
    player = open_tab(make_study(questions=[AGE], exit_screened_out="OUT"))
    page, link = player.page, player.page.url
    page.get_by_role("button", name="Start").click()
    page.get_by_label("Under 18").check()
    player.check_accessibility()
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("#code")).to_have_text("OUT")
    for come_back in (page.go_back, lambda: page.goto(link, wait_until="commit")):
        come_back()
        expect(page.locator("#code")).to_have_text("OUT")
    assert Session.objects.get().answers == ["Under 18"]


def test_ready_made_questions_fill_the_free_slots(open_tab, client, live_server):
    study = make_study(opened=False, owner=make_user(), questions=[{"text": "Any comments?", "options": []}])
    client.force_login(study.owner)
    page = open_tab(study).page
    page.context.add_cookies(
        [{"name": n, "value": each.value, "url": live_server.url} for n, each in client.cookies.items()]
    )
    page.goto(f"{live_server.url}/studies/{study.slug}/settings/")
    for title in ("Age", "Device"):
        page.get_by_role("button", name=title, exact=True).click()
    page.get_by_label("Answers that screen out").nth(2).fill("phone")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("The settings are saved.").wait_for()
    study.refresh_from_db()
    assert study.questions[1] == AGE | {"screens_out": ["Under 18"]}
    assert [question.screens_out for question in study.questionnaire] == [(), ["Under 18"], ["Phone"]]
