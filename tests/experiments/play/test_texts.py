import pytest
from django.template.defaultfilters import linebreaks_filter

from experiments.models import Study
from experiments.templatetags.texts import as_text_of
from tests.factories import make_study, play


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("**Risks**\nNone", "<strong>Risks</strong><br />\nNone"),
        ("# Who we are", "<h2>Who we are</h2>"),
        ("- one\n- two", "<li>two</li>"),
        ("[Us](https://example.org)", '<a href="https://example.org" rel="noreferrer" target="_blank">Us</a>'),
        ("<lab@example.org>", 'href="mailto:lab@example.org"'),
        ("    Pasted with an indent", "<p>Pasted with an indent</p>"),
        ("<script>alert(1)</script>", "&lt;script&gt;alert(1)&lt;/script&gt;"),
    ],
)
def test_markdown(typed, shown):
    assert shown in as_text_of(typed, Study())


@pytest.mark.parametrize(
    "address", ["javascript:alert(1)", "JaVa&#115;cript:alert(1)", "data:image/png;base64,AA", "withdraw/", "//a.test"]
)
def test_only_web_and_mail_addresses_become_links(address):
    assert "<a" not in as_text_of(f"[a]({address}) <{address}> [b]\n\n[b]: {address}", Study())


def test_no_image_is_loaded():
    assert "<img" not in as_text_of('![a](https://example.org/a.png) <img src="https://example.org/a.png">', Study())


def test_a_text_from_before_markdown_reads_as_it_did():
    typed = "# of trials: 4*5*2\n3. Sign: ____ <b>\n---\n\nThanks"
    assert linebreaks_filter(typed) in as_text_of(typed, Study(has_plain_texts=True))


@pytest.mark.django_db
def test_consent_instructions_and_debrief_all_take_it(client):
    study = make_study(consent_text="*May we?*", instructions_text="*Look*", debrief_text="*Thanks*")
    assert "<em>May we?</em>" in client.get(f"/join/{study.link}/").text
    assert "<em>Look</em>" in client.get(f"/run/{play(study, trials=0).key}/").text
    assert "<em>Thanks</em>" in client.get(f"/run/{play(study).key}/").text
