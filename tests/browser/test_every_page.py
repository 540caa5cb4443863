"""Every page passes axe, and fits a phone."""

import pytest
from django.conf import settings
from django.test.signals import template_rendered

from tests import sighted
from tests.browser.accessibility import violations
from tests.browser.tours import TOURS, Visitor

PHONE = {"width": 360, "height": 740}
UNFOLD = "document.querySelectorAll('details').forEach((each) => (each.open = true))"


def faults_of(page):
    page.wait_for_load_state()
    page.evaluate(UNFOLD)
    width = page.evaluate("document.documentElement.scrollWidth")
    return violations(page) + ([f"scrolls sideways: {width} pixels"] if width > PHONE["width"] else [])


@pytest.fixture
def drawn():
    """The names of the templates that have been used."""
    names = set()

    def note(template, **_):
        names.add(template.name)

    template_rendered.connect(note)
    yield names
    template_rendered.disconnect(note)


@pytest.mark.django_db(transaction=True)
def test_every_page_passes_axe_and_fits_a_phone(page, live_server, drawn, monkeypatch):
    monkeypatch.setenv("LACONIC_CLASSIFIERS", sighted.PLUGINS)
    blank = b'<svg xmlns="http://www.w3.org/2000/svg" width="600" height="300"/>'
    monkeypatch.setattr("experiments.domain.results.reports.draw", lambda *_: blank)  # drawing takes most of the time
    page.set_viewport_size(PHONE)
    visitor = Visitor(page, live_server.url)
    faults = [f"{page.url} {fault}" for tour in TOURS for _ in tour(visitor) for fault in faults_of(page)]
    assert not faults, "\n".join(faults)
    folder = settings.ASSETS / "templates"
    unseen = {path.relative_to(folder).as_posix() for path in folder.rglob("*.html")} - drawn
    assert not unseen, "No tour in tours.py comes to these templates"


def test_both_kinds_of_fault_are_found_even_when_folded_away(page):
    page.set_viewport_size(PHONE)
    page.set_content('<details><summary>More</summary><input style="width: 400px"></details>')
    assert {"label", "scrolls sideways"} <= {fault.partition(":")[0] for fault in faults_of(page)}
