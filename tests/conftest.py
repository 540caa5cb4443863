import itertools
import os
import random
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from experiments.domain.play.rules import frozen_rules
from tests.services import Postgres, Redis, chromium

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _forget_studies():
    """A process remembers opened studies by their ids, which the tests' database gives out again."""
    frozen_rules.cache_clear()


@pytest.fixture(autouse=True)
def _same_luck(monkeypatch):
    """A test gets the same photos, lots between cells and places for catch trials, whatever ran before it."""
    monkeypatch.setattr("tests.factories.numbers", itertools.count(1))
    random.seed(0)
    tokens = random.Random(0)  # a session's token places its catch trials
    seeded = SimpleNamespace(token_hex=lambda length: tokens.randbytes(length).hex())
    monkeypatch.setattr("experiments.models.trials.secrets", seeded)


@pytest.fixture(autouse=True)
def _renew_no_leases(monkeypatch):
    """The thread that renews them would wait on a test's open transaction, on a slow machine."""
    monkeypatch.setattr("experiments.worker.foreground.RENEW_SECONDS", 3600)


@pytest.fixture(scope="session")
def test_data():
    """The folder of outside data sets, which may not be shipped with the project."""
    if not (folder := os.environ.get("LACONIC_TEST_DATA")):
        pytest.skip("set LACONIC_TEST_DATA to the folder of outside test data")
    return Path(folder)


@pytest.fixture
def postgres():
    server = Postgres().start()
    yield server
    server.remove()


@pytest.fixture
def redis():
    server = Redis().start()
    yield server
    server.stop()


@pytest.fixture(scope="module")
def browser():
    """For one module at a time, since Playwright's event loop makes Django think that it runs in async code."""
    from playwright.sync_api import sync_playwright

    program = chromium()
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def page(browser):
    """A desktop tab. An error in one of our scripts fails the test."""
    errors = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
    assert not errors
