import io
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.test import RequestFactory

from laconic.site.headers import body_length
from laconic.site.lanes import Lane, Lanes

FORM, FILES = "application/x-www-form-urlencoded", "multipart/form-data; boundary=b"


def status_of(path, content_type):
    environ = RequestFactory().post(path).environ | {"CONTENT_TYPE": content_type, "wsgi.input": io.BytesIO()}
    statuses = []
    Lanes(get_wsgi_application())(environ, lambda status, headers: statuses.append(int(status[:3])))
    return statuses[0]


@pytest.mark.parametrize("path", ["/login/", f"/play/{'a' * 32}/act"])
@pytest.mark.parametrize(
    "content_type",
    [
        *(f"{FILES}; charset={name}" for name in ("hex", "idna", "undefined", "utf-16", "a\0", "nonsense")),
        f"{FORM}; charset=iso-8859-1",
        f"{FORM}; charset*=nonsense''%41",
    ],
)
def test_a_charset_that_cannot_be_read_is_refused(path, content_type):
    assert status_of(path, content_type) == 415


@pytest.mark.parametrize("content_type", ["", FORM, f"{FORM};charset=UTF-8", "text/plain; charset=ISO-8859-1"])
def test_usual_charsets_reach_the_view(content_type):
    assert status_of(f"/play/{'a' * 32}/act", content_type) == 400


@pytest.mark.parametrize(("text", "length"), [("12", 12), ("+1_2 ", 12), ("", 0), ("-1", 0), ("²", 0), ("9" * 5000, 0)])
def test_a_length_is_read_as_django_reads_it(text, length):
    assert body_length({"CONTENT_LENGTH": text}) == length


def test_threads_switch_often_only_until_a_page_has_been_sent():
    usual, response = sys.getswitchinterval(), io.BytesIO()
    Lanes(lambda *_: response)(RequestFactory().get("/studies/").environ, None)
    assert sys.getswitchinterval() < usual
    response.close()
    assert (sys.getswitchinterval(), response.closed) == (usual, True)


def test_actions_are_answered_while_new_trials_wait():
    waiting, unlocked = threading.Event(), threading.Event()

    def site(environ, _):
        if environ["PATH_INFO"].endswith("/next"):
            waiting.set()
            unlocked.wait()
        return [b"a frame"]

    lanes = Lanes(site)
    with ThreadPoolExecutor(21) as visitors:
        try:
            for _ in range(20):
                visitors.submit(lanes, RequestFactory().post("/play/a/next").environ, None)
            waiting.wait()
            assert visitors.submit(lanes, RequestFactory().post("/play/a/act").environ, None).result(30) == [b"a frame"]
        finally:
            unlocked.set()


def test_a_lane_lends_each_connection_to_one_request_at_a_time_and_gets_it_back_after_an_error():
    in_use, lent = set(), []

    def site(environ, _):
        connection = connections["default"]
        lent.append((connection, connection in in_use))
        in_use.add(connection)
        time.sleep(0.01)
        in_use.discard(connection)
        raise ValueError

    def visit(_):
        own = connections["default"]
        with pytest.raises(ValueError):
            lane(RequestFactory().get("/").environ, None)
        return connections["default"] is own

    lane = Lane(site, 2)
    with ThreadPoolExecutor(10) as visitors:
        assert all(visitors.map(visit, range(20)))
    assert [was_in_use for _, was_in_use in set(lent)] == [False, False]


def test_a_request_that_waits_goes_before_one_that_comes_later():
    served, entered, may_leave = [], threading.Event(), threading.Event()

    def site(environ, _):
        served.append(environ["PATH_INFO"])
        entered.set()
        may_leave.wait()

    def visit(*paths):
        for path in paths:
            lane(RequestFactory().get(path).environ, None)

    lane = Lane(site, 1)
    with ThreadPoolExecutor(2) as visitors:
        visitors.submit(visit, "/first", "/later")
        entered.wait()
        visitors.submit(visit, "/waiting")
        threading.Timer(1, may_leave.set).start()
    assert served == ["/first", "/waiting", "/later"]
