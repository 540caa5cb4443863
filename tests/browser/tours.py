"""Walks through the site. Each is a generator, which stops wherever the browser shows a page that is worth checking."""

import random
from urllib.parse import urljoin

from django.core.files.uploadedfile import SimpleUploadedFile

from experiments.domain.base.accounts import password_path
from experiments.domain.design.studies import open_study, set_status
from experiments.domain.publishing import challenges, publicity
from experiments.models import Job, Study
from experiments.worker.foreground import work_through
from tests.browser.player import Player
from tests.conditions import inversion_study
from tests.experiments.base.test_roles import API, Site, routes
from tests.experiments.design.test_planner import draft_of
from tests.experiments.play.test_questions import AGE
from tests.experiments.results.test_fixed_levels_results import played
from tests.experiments.results.test_gap import gap_study, misses_descendants, source_study
from tests.factories import join, make_collection, make_study, make_user, play, run_jobs
from tests.galleries import as_user
from tests.photo_files import picture, zipped


class Visitor:
    """An admin, in a browser's tab and with a test client."""

    def __init__(self, page, site_url):
        self.page, self.site_url, self.user = page, site_url, make_user(admin=True)
        self.client = as_user(self.user)
        page.context.add_cookies([{"name": "sessionid", "value": self.client.session.session_key, "url": site_url}])

    def go(self, path):
        self.page.goto(urljoin(self.site_url, path))

    def press(self, button):
        with self.page.expect_event("load"):
            self.page.get_by_role("button", name=button).first.click()

    def go_once_computed(self, path):
        self.client.get(path)
        run_jobs()
        self.go(path)


def every_address(visitor):
    """So a new URL is checked without being listed. Of pages with the same templates, the first will do."""
    site, seen = Site(), set()
    set_status(site.study, Study.Status.CLOSED)
    publicity.publish_gallery(site.study, "Terms")
    challenges.publish(site.study.challenge)
    for route in routes():
        if route.shape.startswith(API):
            continue
        reply = visitor.client.get(path := site.path(route))
        reply.getvalue()  # which closes a download
        drawn_with = frozenset(template.name for template in reply.templates)
        if reply.status_code != 200 or not drawn_with & {"base.html", "admin/base.html"} or drawn_with in seen:
            continue
        seen.add(drawn_with)
        visitor.go(path)
        if route.name == "api_page":
            visitor.page.get_by_role("button", name="/account").first.click()
        yield


def results(visitor):
    ladder, luck = inversion_study(opened=False, trials_per_person=6, owner=visitor.user), random.Random(1)
    for name in ("keen", "dim"):
        ladder.observers.create(name=name)
    open_study(ladder)
    run_jobs()
    for number in range(5):
        play(ladder, lambda _: luck.choice(["right"] * 3 + ["wrong"]), 2 + number % 3, platform_id=f"{number}" * 24)
    play(ladder, looked_ms=50, platform_id="f" * 24)
    play(gap := gap_study(source_study()), misses_descendants)
    for study, page in [(ladder, "results"), (ladder, "results/classes"), (played(5), "results"), (gap, "results")]:
        yield visitor.go_once_computed(f"/studies/{study.slug}/{page}/")
    for study, page in [(gap, "gallery"), (ladder, "participants"), (ladder, "challenge"), (ladder, "gallery/publish")]:
        yield visitor.go(f"/studies/{study.slug}/{page}/")
    listed = SimpleUploadedFile("export.csv", b"Participant id,Status\n" + b"f" * 24 + b",RETURNED\nabc,APPROVED")
    visitor.client.post(f"/studies/{ladder.slug}/platform/", {"file": listed})
    yield visitor.go(f"/studies/{ladder.slug}/platform/")
    yield visitor.press("Erase those ticked")


def drafts(visitor):
    yield visitor.go(f"/studies/{draft_of(visitor.user, kind='fixed').slug}/settings/")
    draft = draft_of(visitor.user)
    visitor.go(f"/studies/{draft.slug}/planner/?pilot=classifiers")
    work_through(draft, [Job.Kind.PLAN])
    yield visitor.page.locator("#advice").wait_for()  # the waiting page brings it by itself


def curation(visitor):
    photos = make_collection(1, owner=visitor.user)
    archive = zipped({"lion/a.png": picture(1), "tiger/b.png": picture(2), "puma/c.png": picture(3), "lion/d.png": b""})
    sent = {"files": SimpleUploadedFile("photos.zip", archive), "seed": 1}
    report = visitor.client.post(f"/collections/{photos.pk}/add/", sent).json()["report"]
    yield visitor.go_once_computed(report)
    visitor.press("Import")
    yield visitor.go_once_computed(report)
    visitor.go(f"/classes/{photos.class_set_id}/edit/")
    visitor.page.get_by_label("Hint").first.fill("with a mane")
    yield visitor.press("Review changes")
    yield visitor.go(f"/admin/experiments/collection/{photos.pk}/delete/")


def participants(visitor):
    study = make_study(consent_text="May we?", questions=[AGE], real_size=2, real_size_unit="cm", exit_completed="C0DE")
    yield visitor.go(f"/join/{study.link}/")
    yield visitor.press("I agree")
    visitor.page.get_by_role("radio").last.check()
    yield visitor.press("Continue")
    visitor.page.get_by_label("Size of the card").fill("400")
    yield visitor.press("It matches")
    yield Player(visitor.page).start()
    set_status(study, Study.Status.PAUSED)
    yield visitor.go(f"/join/{study.link}/?id=late")
    yield visitor.go(f"/run/{join(make_study()).key}/withdraw/")


def accounts_and_troubles(visitor):
    visitor.go("/tokens/")
    visitor.page.get_by_label("Name of a new token").fill("laptop")
    yield visitor.press("Make a token")
    yield visitor.go(password_path(make_user()))
    yield visitor.go("/nowhere/")
    yield visitor.go(f"/run/{'0' * 32}/")
    study = make_study(owner=make_user())
    study.members.add(member := make_user())
    visitor.go("/collections/new/")
    visitor.page.get_by_label("Name").fill("Mine")
    visitor.page.context.clear_cookies()
    yield visitor.press("Next")  # the login has ended
    visitor.page.get_by_label("User").fill(member.username)
    visitor.page.get_by_label("Password").fill("password")
    yield visitor.press("Log in")
    yield visitor.go(f"/studies/{study.slug}/payment/")  # not allowed
    visitor.go("/login/")
    visitor.page.context.clear_cookies()
    visitor.page.evaluate("document.querySelector('main form').submit()")
    yield visitor.page.get_by_text("This form is out of date").first.wait_for(state="attached")


TOURS = [every_address, results, drafts, curation, participants, accounts_and_troubles]
