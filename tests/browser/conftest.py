import pytest

from tests.browser.player import Player


@pytest.fixture
def open_tab(browser, live_server):
    """Opens a study's link in a tab of its own. An error in one of our scripts fails the test."""
    contexts, errors = [], []

    def opened(study, query="", size=(1280, 800), **options):
        contexts.append(browser.new_context(viewport={"width": size[0], "height": size[1]}, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(f"{live_server.url}/join/{study.link}/{query}")
        return Player(page)

    yield opened
    for context in contexts:
        context.close()
    assert not errors
