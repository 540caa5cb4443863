"""Every operation of the API, as each kind of caller. A new one is walked without being listed."""

import json

import pytest
from django.test import Client

from experiments.domain.base.tokens import create_token, user_of
from experiments.domain.results import reports
from tests.experiments.base.test_roles import API, PLATFORM_ID, Site, ask, leaks, routes, visitor
from tests.factories import make_user, run_jobs

pytestmark = pytest.mark.django_db

# Good ones, so that it is the role that decides.
BODIES = {"set_status": {"status": "paused"}, "plan_again": {}, "accept_plan": {"plan": 1}}


@pytest.fixture
def site():
    site = Site()
    reports.state_of(site.study)
    run_jobs()
    return site


def caller(user):
    user_of(secret := create_token(user, "Test"))  # its first use is noted, which would count as a write
    return Client(headers={"Authorization": f"Bearer {secret}"})


def replies(site, client):
    for route in routes():
        for method in ("GET", "POST", "DELETE") if route.shape.startswith(API) else ():
            body = json.dumps(BODIES.get(route.name, {}))
            yield route, method, ask(client, method, f"{site.path(route)}?name=a.zip", body, "application/json")


def test_neither_a_login_nor_a_dead_token_opens_the_api(site):
    revoked, deactivated = caller(site.owner), caller(admin := make_user(admin=True))
    site.owner.api_tokens.filter(name="Test").delete()
    type(admin).objects.filter(pk=admin.pk).update(is_active=False)
    participant = Client(headers={"Authorization": f"Bearer {site.session.token}"})
    for client in (visitor(), visitor(site.owner), revoked, deactivated, participant):
        walked = list(replies(site, client))
        assert len(walked) > 50
        for route, _, reply in walked:
            assert reply.status == 401 and not reply.wrote and not leaks(reply), route


def test_a_token_opens_no_page_and_so_makes_no_other_token(site):
    client = caller(site.owner)
    for path in ("/studies/", "/tokens/", "/admin/", f"/studies/{site.study.slug}/payments.csv"):
        assert client.get(path).status_code == client.post(path, {"name": "More"}).status_code == 302


def test_another_researcher_finds_nothing_of_what_the_owner_does(site):
    for route, _, reply in replies(site, caller(make_user())):
        assert reply.status in (404, 405) or "<" not in route.shape, route
        assert not reply.wrote and not leaks(reply), route
    # A refusal proves nothing unless the URL names something real.
    for user in (site.owner, make_user(admin=True)):
        for route, method, reply in replies(site, caller(user)):
            assert reply.status not in (401, 403, 404), (method, route)
            assert PLATFORM_ID.encode() not in reply.body, route


def test_a_member_runs_the_study_but_cannot_delete_it_or_touch_its_photos(site):
    site.study.members.add(member := make_user())
    for route, method, reply in replies(site, caller(member)):
        if "<slug>" in route.shape:
            assert reply.status in ((403, 405) if method == "DELETE" else (200, 405)), (method, route)
        elif "<" in route.shape:
            assert reply.status in (404, 405), (method, route)
        assert PLATFORM_ID.encode() not in reply.body, route


def test_only_an_admin_adds_to_a_shared_collection(site):
    collection = site.study.collection
    collection.owner = None
    collection.save()
    client = caller(make_user())
    for route, _, reply in replies(site, client):
        if "<pk>" in route.shape:
            assert reply.status in (403, 405) and not reply.wrote, route
    assert "only an admin" in client.post(f"{API}collections", {"name": collection.name}, "application/json").text


def test_a_design_cannot_draw_on_another_researchers_photos_or_study(site):
    client = caller(make_user())
    for design in ({"collection": site.study.collection.name}, {"kind": "cross_test", "source": site.study.slug}):
        assert client.post(f"{API}studies", {"name": "Mine", **design}, "application/json").status_code == 422
    wanted = {"name": "Mine", "classes": site.study.class_set.name}
    assert client.post(f"{API}collections", wanted, "application/json").status_code == 400
