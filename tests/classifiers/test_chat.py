import logging
import time
import traceback

import pytest
from PIL import Image

from classifiers import catalogue
from classifiers.chat import endpoint
from classifiers.chat.replies import class_named
from classifiers.mapping import ClassMapping
from laconic import api
from laconic.core.errors import LaconicError
from tests.classifiers.chat_server import KEY, chat_server, completion

MAPPING = ClassMapping(("red", "green", "blue"), ((), (), ()))
RED, BLUE, GREY = (Image.new("RGB", (3, 1), colour) for colour in ("red", "blue", "grey"))


@pytest.fixture
def server(monkeypatch):
    with chat_server(monkeypatch) as running:
        yield running


def model(replies=None):
    return catalogue.load("chat:seer", MAPPING, replies={} if replies is None else replies)


def test_each_image_is_asked_about_once_even_by_a_later_script(server, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for _ in range(2):
        api.loading._named.cache_clear()
        seer = api.load_classifier("chat:seer", MAPPING, prompt="Is it {}?")
        assert seer.classify([RED, GREY, BLUE, RED]) == ["red", None, "blue", "red"]
    assert len(server.requests) == 3
    assert server.requests[0]["messages"][0]["content"][1]["text"] == "Is it red, green, blue?"
    api.load_classifier("chat:seer", MAPPING, prompt="Name it: {}").classify([RED])
    assert len(server.requests) == 4
    assert seer.observer.label_only


def test_a_rate_limit_is_waited_out_within_a_bound(server, monkeypatch):
    monkeypatch.setattr(endpoint, "LONGEST_WAIT", 7)
    monkeypatch.setattr(time, "sleep", (waits := []).append)
    server.script += [(429, {"Retry-After": "3"}, ""), (503, {"Retry-After": "86400"}, ""), (500, {}, "")]
    assert model().probabilities([RED]).tolist() == [[1, 0, 0]]
    assert waits == [3, 7]


def test_retries_end_and_what_was_answered_is_kept(server, monkeypatch):
    monkeypatch.setenv(endpoint.AT_ONCE, "1")
    server.script += [None] + [(500, {}, "Out of order")] * (1 + endpoint.RETRIES)
    with pytest.raises(LaconicError, match="status 500: Out of order"):
        model(replies := {}).probabilities([RED, BLUE, GREY])
    assert len(server.requests) == 2 + endpoint.RETRIES  # after that, grey was not even tried
    assert list(replies.values()) == ["It is **Red**."]
    model(replies).probabilities([RED, BLUE, GREY])
    assert len(server.requests) == 4 + endpoint.RETRIES


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, {}, f"Incorrect key {KEY[:12]}…"), "refused the key"),
        ((400, {}, f"Bad request with Bearer {KEY}"), r"Bearer \[key\]"),
        ((307, {"Location": "/elsewhere"}, ""), "status 307"),
        ((200, {}, "<html>"), "no chat completion"),
        ((200, {}, '{"choices": []}'), "no chat completion"),
        ((200, {}, completion("<think>It may be red, or", "length")), "ran out of tokens"),
    ],
)
def test_a_failure_says_why_and_is_neither_retried_nor_stored_and_hides_the_key(server, caplog, reply, message):
    caplog.set_level(logging.DEBUG)
    server.script.append(reply)
    with pytest.raises(LaconicError, match=message) as raised:
        (seer := model(replies := {})).probabilities([RED])
    assert (len(server.requests), replies) == (1, {})
    assert KEY[:12] not in "".join(traceback.format_exception(raised.value)) + caplog.text + repr(vars(seer))


def test_thinking_is_not_the_answer(server):
    server.script.append((200, {}, completion("<think>Red? Green?</think>\nblue")))
    assert model().probabilities([RED]).tolist() == [[0, 0, 1]]


def test_an_endpoint_that_has_stopped_says_so(monkeypatch):
    with chat_server(monkeypatch):
        seer = model()
    with pytest.raises(LaconicError, match="gave no reply"):
        seer.probabilities([RED])


def test_only_the_admin_s_models_can_be_named(server, monkeypatch):
    monkeypatch.setenv(endpoint.MODELS, "seer, other/seer:7b")
    catalogue.check_name("chat:other/seer:7b", local_files=False)
    with pytest.raises(LaconicError, match="not among this site's chat models"):
        catalogue.check_name("chat:dear", local_files=False)
    monkeypatch.delenv(endpoint.URL)
    with pytest.raises(LaconicError, match="an admin sets with LACONIC_CHAT_URL"):
        catalogue.check_name("chat:seer", local_files=False)


@pytest.mark.parametrize(
    ("reply", "name"),
    [
        (" Lion.", "lion"),
        ("This is a sea lion", "sea_lion"),
        ("Two LIONS. Yes, a lion!", "lion"),
        ("a lion or a sea lion", None),
        ("A dandelion", None),
        ("", None),
        ("A.", "A"),
        ("The digit is 7.", "7"),
        ("70", None),
        ("Ñandú", "ñandú"),
    ],
)
def test_a_reply_counts_only_if_it_names_one_class(reply, name):
    names = ["lion", "sea_lion", "A", "7", "ñandú"]
    assert class_named(reply, names) == (None if name is None else names.index(name))
