"""Every URL and every form of the site, given nonsense: none may answer with a server error.

All the combinations take minutes, so only every eleventh is sent unless LACONIC_TEST_THOROUGH is set.
"""

import json
import os
import re
import traceback
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urlencode, urljoin

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management.color import no_style
from django.db import connection, transaction
from django.urls import URLResolver, get_resolver
from django.utils.regex_helper import normalize

from experiments import views
from experiments.domain.base import store
from experiments.domain.base.tokens import create_token
from experiments.domain.curation.uploads import queue_upload
from experiments.domain.design.designs import design_of
from experiments.domain.design.studies import set_status
from experiments.domain.play.assignment import next_trial
from experiments.domain.publishing import challenges, publicity
from experiments.models import Import, Photo, Study
from experiments.views.api.access import URLS_WITH_API
from experiments.views.api.urls import api
from tests.factories import join, make_study, make_user, play, run_jobs

pytestmark = pytest.mark.django_db

STRIDE = 1 if os.environ.get("LACONIC_TEST_THOROUGH") else 11
HUGE = "9" * 30
NONSENSE = ["", HUGE, "-1", "²", "nan", "a\0b", "<x'\"%_\\\r\n" * 500]
JSON_NONSENSE = [*NONSENSE, None, True, -1, 10**30, 0.5, float("nan"), "\ud800", [], [[None]], {"": {}}, ["x"] * 300]
BODIES = [
    ("application/json", b"[" * 1500),
    ("application/x-www-form-urlencoded", b"\xff\0=%zz&" * 9),
    ("multipart/form-data; boundary=x", b"--x\r\nnonsense"),
    ("multipart/form-data", b""),
]


class Forms(HTMLParser):
    """A page's forms, as (method, action, fields), filled in as far as the page has done so."""

    def __init__(self, path, page):
        super().__init__()
        self.path, self.found, self.fields, self.menu = path, [], {}, None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, value = given.get("name"), given.get("value") or ""
        if tag == "form":
            self.fields = {}
            self.found.append((given.get("method", "get"), urljoin(self.path, given.get("action")), self.fields))
        elif tag == "option" and self.menu and ("selected" in given or not self.fields[self.menu]):
            self.fields[self.menu] = value
        elif name and tag in ("input", "select", "textarea", "button") and name != "csrfmiddlewaretoken":
            self.menu = name if tag == "select" else None
            if given.get("type") == "file":
                self.fields[name] = None
            elif name not in self.fields or "checked" in given:
                self.fields[name] = value or ("x" if "required" in given and tag != "select" else "")


def routes(patterns=None, prefix=""):
    """Each as a %-template and the names of its parts."""
    for entry in get_resolver(URLS_WITH_API).url_patterns if patterns is None else patterns:
        pattern = prefix + entry.pattern.regex.pattern.lstrip("^")
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, pattern)
        else:
            yield normalize("/" + pattern)[0]


def names_that_views_read(source):
    code = "".join(path.read_text() for path in Path(views.__file__).parent.rglob("*.py"))
    return sorted(set(re.findall(rf"""{source}(?:\[|\.get\(|\.getlist\()["'](\w+)""", code)))


class Sweep:
    def __init__(self, client, parts):
        self.client, self.parts, self.faults = client, parts, {}

    def send(self, method, path, data=None, content_type=None):
        """Whatever it changes is undone."""
        cookies = self.client.cookies.output(header="", sep=";")
        with transaction.atomic():
            try:
                if content_type:
                    reply = self.client.generic(method.upper(), path, data, content_type)
                else:
                    reply = getattr(self.client, method)(path, data)
                reply.page = reply.getvalue() if reply.streaming else reply.content
                assert reply.status_code < 500
            except Exception as error:
                ours = [at for at in traceback.extract_tb(error.__traceback__) if "site-packages" not in at.filename]
                self.faults.setdefault(
                    f"{ours[-1].filename}:{ours[-1].lineno} {type(error).__name__}",
                    f"{error!s:.100}: {path} {data!r:.300}",
                )
                reply = None
            transaction.set_rollback(True)
        self.client.cookies.load(cookies)
        return reply

    def check(self):
        if self.faults:
            pytest.fail("\n".join(f"{where}\n    {request}" for where, request in self.faults.items()), pytrace=False)

    def paths(self, **changed):
        every = [(template, names) for template, names in routes() if "logout" not in template]
        chosen = [(template, names) for template, names in every if changed.keys() <= set(names)]
        return sorted(
            {template % {name: (self.parts | changed).get(name, 1) for name in names} for template, names in chosen}
        )


@pytest.fixture
def sweep(client):
    """The first row of every table has the id 1, so a URL with a 1 in it leads somewhere."""
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_by_name_sql(
            no_style(), connection.introspection.sequence_list()
        ):
            cursor.execute(statement)
    admin = make_user(admin=True)
    study = make_study(per_class=2, owner=admin, reductions=["resolution"], baselines=["mean-image"])
    make_study(opened=False, owner=admin, slug="draft", collection=study.collection)
    play(study)
    run = join(study)
    next_trial(run.token)
    run_jobs()
    set_status(study, "closed")
    challenge = challenges.freeze(study, "Rules", "Terms").challenge
    run_jobs()
    challenges.publish(challenge)
    challenges.release_answers(challenge)
    publicity.publish_gallery(study, "Terms")
    Import.objects.create(collection=study.collection, source="photos.zip")
    parts = {"slug": study.slug, "link": study.link, "token": run.token, "key": run.key, "secret": run.key}
    return Sweep(
        client, parts | {"setting": "0,0,48,36,9,256", "name": "trials", "format": "csv", "app_label": "experiments"}
    )


def malformed_paths_queries_and_bodies(sweep):
    for name in sorted({name for _, names in routes() for name in names}):
        for value in (HUGE, "0", "a%00b", "%ff", "0,0,0,0,0,0"):
            for path in sweep.paths(**{name: value}):
                yield "get", path
                yield "post", path
    queried, posted = names_that_views_read("GET"), names_that_views_read("POST")
    for path in sweep.paths():
        for value in NONSENSE:
            yield "get", path, dict.fromkeys([*queried, "q", "p", "o"], value)  # the last three are the admin's
            yield "post", path, dict.fromkeys(posted, value)
        for content_type, body in BODIES:
            yield "post", path, body, content_type
        yield "delete", path


def forms_with_one_bad_field(sweep):
    forms = {}
    for path in sorted({*sweep.paths(), *sweep.paths(slug="draft")}):
        reply = sweep.send("get", path)
        if reply and reply.get("Content-Type", "").startswith("text/html"):
            for method, action, fields in Forms(path, reply.page.decode()).found:
                forms[method, action, *fields] = fields
    for (method, action, *_), fields in forms.items():
        for name in fields if "logout" not in action else ():
            for value in NONSENSE:
                changed = fields | {
                    name: SimpleUploadedFile("a.csv", value.encode()) if fields[name] is None else value
                }
                yield method, action, {name: value for name, value in changed.items() if value is not None}


def test_no_malformed_request_gets_a_server_error(sweep):
    for user in (None, User.objects.get()):
        if user:
            sweep.client.force_login(user)
        requests = [*malformed_paths_queries_and_bodies(sweep), *forms_with_one_bad_field(sweep)]
        assert len(requests) > 3000
        for request in requests[::STRIDE]:
            sweep.send(*request)
    sweep.check()


@pytest.mark.parametrize("step", [{"questions": [{"text": "Age?", "is_early": True}]}, {"real_size": 5}])
def test_nor_does_one_to_the_pages_before_the_first_trial(client, step):
    sweep = Sweep(client, {})
    page = client.get(f"/run/{join(make_study(**step)).key}/", follow=True)
    _, action, fields = Forms(page.request["PATH_INFO"], page.text).found[0]
    good = dict.fromkeys(fields, "300") | {"tries_before": "0", "pixel_ratio": "1"}
    assert sweep.send("post", action, good).status_code == 302
    for name in fields:
        for value in NONSENSE:
            sweep.send("post", action, good | {name: value})
    sweep.check()


def api_requests_with_one_bad_value(sweep, planned):
    """Each operation that takes JSON needs a good body here, or its values would never get past the first check."""
    good = {
        "/api/v1/collections": {"name": "New", "classes": None, "new_classes": True},
        "/api/v1/imports/{pk}/choices": {},
        "/api/v1/imports/{pk}/accept": {"plan": planned.job_id},
        "/api/v1/studies": design_of(Study.objects.get(slug="draft"), with_codes=True),
        "/api/v1/studies/{slug}/status": {"status": "open"},
    }
    schema = api.get_openapi_schema(path_prefix="/api/")
    for template, operations in schema["paths"].items():
        path = template.format(**sweep.parts, pk=planned.pk if "/imports/" in template else planned.collection_id)
        for method, operation in operations.items():
            for name in (each["name"] for each in operation["parameters"] if each["in"] == "query"):
                for value in NONSENSE:
                    yield method, f"{path}?{urlencode({'name': 'a.zip', name: value})}", b"x", "text/plain"
            if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
                reply = sweep.send(method, path, json.dumps(good[template]), "application/json")
                assert reply.status_code < 300, reply.page
                described = schema["components"]["schemas"].get(body["schema"].get("$ref", "").rpartition("/")[2], {})
                for value in JSON_NONSENSE:
                    yield method, path, json.dumps(value), "application/json"
                    for key in ("unknown", *good[template], *described.get("properties", ())):
                        yield method, path, json.dumps(good[template] | {key: value}), "application/json"


def test_no_malformed_request_to_the_api_gets_a_server_error(sweep):
    planned = Import(collection=Study.objects.get(slug="draft").collection, source="lion.png", label="lion")
    queue_upload(planned, [SimpleUploadedFile("lion.png", store.read(store.source_name(Photo.objects.first().digest)))])
    run_jobs()
    sweep.client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_token(User.objects.get(), 'Sweep')}"
    requests = [request for request in malformed_paths_queries_and_bodies(sweep) if request[1].startswith("/api/")]
    requests += api_requests_with_one_bad_value(sweep, planned)
    assert len(requests) > 1000
    for request in requests[::STRIDE]:
        sweep.send(*request)
    for header in NONSENSE:
        sweep.client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {header}"
        assert sweep.send("get", "/api/v1/account").status_code == 401
    sweep.check()
