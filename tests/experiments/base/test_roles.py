"""Every URL of the site, as each kind of visitor. A new URL is taken to be private, until it is listed here."""

import io
import re
from typing import NamedTuple

import pytest
from django.contrib.admindocs.views import simplify_regex
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver

from experiments.domain.base.accounts import password_path
from experiments.domain.base.tokens import create_token
from experiments.domain.play import enrolment
from experiments.domain.publishing import challenge_files, challenges
from experiments.models import Import
from experiments.views.api.access import URLS_WITH_API
from tests.factories import make_collection, make_study, make_user, play, run_jobs

pytestmark = pytest.mark.django_db

PRIVATE_NAME, PLATFORM_ID = "Unannounced", "platform-id-7"
# For anybody. They must show nothing of a private study.
OPEN = {"/", "/login/", "/logout/", "/health/", "/gallery/", "/admin/login/"}
# For whoever holds the secret in the URL.
BY_SECRET = ("/join/", "/run/", "/play/", "/welcome/")
# For anybody once published, and until then not there.
PUBLISHABLE = ("/gallery/<", "/challenge/<")
# For a personal token, and never for a login.
API = "/api/v1/"
OWNERS_ONLY = {"study_delete", "study_members", "study_payments", "study_bonuses", "study_bonus_file"}
OWNERS_ONLY |= {"study_payment", "study_platform", "study_platform_exclude", "study_platform_forget"}


class Route(NamedTuple):
    shape: str  # such as /studies/<slug>/
    name: str


def routes(patterns=None, prefix=""):
    for pattern in get_resolver(URLS_WITH_API).url_patterns if patterns is None else patterns:
        shape = prefix + simplify_regex(str(pattern.pattern)).removeprefix("/")
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, shape)
        else:
            yield Route("/" + re.sub(r"<\w+:", "<", shape).replace("\\", ""), pattern.name)


class Site:
    """A researcher's private study, with one of everything that a URL can name."""

    def __init__(self):
        self.owner = make_user()
        photos = make_collection(1, owner=self.owner)
        photos.name = photos.class_set.name = PRIVATE_NAME
        photos.class_set.owner = self.owner
        photos.save()
        photos.class_set.save()
        design = {"trials_per_person": 3, "reductions": ["colour"], "name": PRIVATE_NAME}
        self.study = make_study(collection=photos, owner=self.owner, **design)
        self.session = play(self.study, platform_id=PLATFORM_ID)
        frozen = challenges.freeze(self.study, "Rules", "Terms")
        run_jobs()
        scores = challenges.score_file(frozen, io.BytesIO(challenge_files.sample_csv(frozen)))
        entry = frozen.submissions.create(name="An entry", scores=scores)
        trial = self.session.trials.first()
        *_, user, token, _ = password_path(make_user()).split("/")
        create_token(self.owner, PRIVATE_NAME)
        # By parameter, or where that is ambiguous by the part of the path before it too.
        self.values = {
            "slug": self.study.slug,
            "link": self.study.link,
            "secret": self.session.key,
            "play/token": self.session.token,
            "key": enrolment.preview(self.study).key,
            "uidb64": user,
            "token": token,
            "position": 0,
            "picture": 0,
            "participants/pk": self.session.pk,
            "bonuses/pk": self.study.bonus_files.create().pk,
            "photos/pk": trial.photo_id,
            "photo_id": trial.photo_id,
            "setting": trial.setting,
            "classes/pk": photos.class_set_id,
            "collections/pk": photos.pk,
            "imports/pk": Import.objects.create(collection=photos, source="photos.zip").pk,
            "export/name": "trials",
            "results/name": "methods",
            "tokens/pk": self.owner.api_tokens.get().pk,
            "tables/name": "trials",
            "figures/name": "recognition",
            "format": "txt",
            "version": frozen.version,
            "number": 0,
            "submissions/pk": entry.pk,
            "submissions/token": entry.token,
        }

    def path(self, route, **instead):
        def value(match):
            if route.shape.startswith("/admin/"):
                return match["before"] + ("experiments" if match["name"] == "app_label" else "1")
            known = self.values | ({"results/name": "flow"} if route.shape.startswith(API) else {}) | instead
            keys = [key for key in (match["before"] + match["name"], match["name"]) if key in known]
            assert keys, f"Say in Site.values what fills <{match['name']}> in {route.shape}"
            return f"{match['before']}{known[keys[0]]}"

        return re.sub(r"(?P<before>(\w+/)?)<(?P<name>\w+)>", value, route.shape)


@pytest.fixture
def site():
    return Site()


def visitor(user=None):
    client = Client()
    if user:
        client.force_login(user)
    return client


class Reply(NamedTuple):
    status: int
    location: str
    body: bytes
    wrote: bool


def ask(client, method, path, *body):
    """Whatever the request does is undone, so that each URL meets the same site."""
    cookies = client.cookies.copy()
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        response = client.generic(method, path, *body)
        body = response.getvalue()
        transaction.set_rollback(True)
    client.cookies.update(cookies)
    wrote = any(re.match(r'\s*(INSERT INTO|UPDATE|DELETE FROM) "?experiments_', query["sql"]) for query in queries)
    return Reply(response.status_code, response.get("Location", ""), body, wrote)


def replies(site, client, chosen):
    for route in filter(chosen, routes()):
        for method in ("GET", "POST"):
            yield route, ask(client, method, site.path(route))


def is_guarded(route):
    """By a login. tests/experiments/api/test_api_roles.py walks the API's routes."""
    return route.shape not in OPEN and not route.shape.startswith((*BY_SECRET, API))


def leaks(reply):
    return PRIVATE_NAME.encode() in reply.body or PLATFORM_ID.encode() in reply.body


@pytest.mark.parametrize("role", ["outsider", "participant"])
def test_outsiders_and_participants_are_sent_to_log_in(site, role):
    client = visitor()
    if role == "participant":
        joined = client.post(f"/join/{site.study.link}/", {"key": "a" * 32, "status": "playing"}, follow=True)
        assert joined.context["session"].study == site.study
    for route, reply in replies(site, client, is_guarded):
        if route.shape.startswith(PUBLISHABLE):
            assert reply.status == 404, route
        else:
            assert reply.status == 302 and reply.location.startswith(("/login/", "/admin/login/")), route
        assert not reply.wrote and not leaks(reply), route
    for route, reply in replies(site, client, lambda route: route.shape in OPEN):
        assert not leaks(reply), route


def test_another_researcher_finds_nothing_of_what_the_owner_does(site):
    owner, other = visitor(site.owner), visitor(make_user())
    owner.get(f"/studies/{site.study.slug}/results/")
    run_jobs()
    walked = list(replies(site, other, lambda route: is_guarded(route) and route.name != "logout"))
    assert len(walked) > 200
    for route, reply in walked:
        if route.shape.startswith("/admin/"):
            assert reply.status == 302 and reply.location.startswith("/admin/"), route
        elif "<" in route.shape:
            assert reply.status in (404, 405), route
        assert not reply.wrote and not leaks(reply), route
    # A refusal proves nothing unless the URL names something real. A public gallery has its twin under /studies/.
    for route in routes():
        if "<" in route.shape and not route.shape.startswith(("/admin/", "/gallery/", API)):
            statuses = (ask(owner, method, site.path(route)).status for method in ("HEAD", "POST"))
            assert any(status not in (404, 405) for status in statuses), route


def test_a_secret_url_needs_its_secret_even_from_a_researcher(site):
    wrong = dict.fromkeys(["link", "secret", "play/token", "token"], "0" * 32)
    for route in routes():
        if route.shape.startswith(BY_SECRET):
            reply = ask(visitor(site.owner), "POST", site.path(route, **wrong))
            assert reply.status in (400, 404) or route.name == "set_password", route
            assert not reply.wrote and not leaks(reply) and not reply.location, route


def test_a_member_runs_the_study_but_never_sees_a_platform_id(site):
    site.study.members.add(member := make_user())
    client = visitor(member)
    for route in routes():
        if route.shape.startswith("/studies/") and not route.shape.endswith(".zip"):
            reply = ask(client, "GET", site.path(route))
            assert reply.status != 404 or route.name == "results_file", route  # none has been computed
            assert PLATFORM_ID.encode() not in reply.body, route
            assert reply.status == 403 or route.name not in OWNERS_ONLY, route


def test_the_owner_and_admins_see_the_platform_ids(site):
    for user in (site.owner, make_user(admin=True)):
        client = visitor(user)
        assert PRIVATE_NAME in client.get("/studies/").text
        for page in ("participants/", "payments.csv"):
            assert PLATFORM_ID in client.get(f"/studies/{site.study.slug}/{page}").text
