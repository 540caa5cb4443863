"""After marking or changing a text, run `python -m tests.catalogues` and translate what it lists."""

import io
import re
from gettext import GNUTranslations

import pytest

from classifiers.mapping import default_mapping
from experiments.domain.design.starter import HINTS
from experiments.models import languages
from tests import catalogues
from tests.catalogues import forms_of

each_language = pytest.mark.parametrize("language", languages.SHIPPED)


@pytest.fixture(scope="module")
def marked():
    return [message for message in catalogues.marked_texts() if message.id]


def markup(text):
    """Placeholders, tags and paragraph breaks. A straight quote or a lone % would break an attribute or a format."""
    return sorted(re.findall(r'%\(\w+\)s|%|\{\w*\}|</?\w+>|\n\n|"', text))


def test_texts_are_found_in_templates_and_in_python(marked):
    found = {message.id for message in marked}
    assert {"Confirm: {name}", "Sharpening", "Something went wrong", "You"} <= found
    assert ("There is %(count)s picture.", "There are %(count)s pictures.") in found


@each_language
def test_every_marked_text_is_translated_with_its_placeholders(language, marked):
    catalogue = catalogues.read(catalogues.po_path(language))
    assert "Machine-translated" in catalogue.header_comment
    for message in marked:
        translated = catalogue.get(message.id, message.context)
        assert translated is not None and all(forms_of(translated.string)) and not translated.fuzzy, message.id
        english, forms = forms_of(message.id), forms_of(translated.string)
        assert markup(forms[-1]) == markup(english[-1]), message.id
        assert all(markup(form) in map(markup, english) for form in forms), message.id
    assert len(catalogue) == len(marked), "It holds texts that are no longer used."


@each_language
def test_the_compiled_catalogue_is_up_to_date(language):
    def texts(compiled):
        return {key: text for key, text in GNUTranslations(io.BytesIO(compiled))._catalog.items() if key}

    path = catalogues.po_path(language)
    assert texts(path.with_suffix(".mo").read_bytes()) == texts(catalogues.compiled(catalogues.read(path)))


@pytest.mark.parametrize(
    "path", sorted((catalogues.ROOT / "templates/participants").glob("*.html")), ids=lambda p: p.name
)
def test_a_participants_page_has_no_unmarked_words(path):
    page = re.sub(
        r"{% blocktranslate.*?endblocktranslate %}|{% block width %}\w+|{%.*?%}|{{.*?}}|{#.*?#}",
        "",
        path.read_text(),
        flags=re.S,
    )
    spoken = re.findall(r'(?:alt|aria-label|placeholder|title|data-text)="([^"]*)"', page)
    assert set(re.findall(r"[A-Za-z]{2,}", " ".join([re.sub(r"<[^>]*>", " ", page), *spoken]))) <= {"Laconic"}


@each_language
def test_the_default_classes_have_distinct_names_and_all_their_hints(language):
    translated = {name: languages.default_classes()[name][language] for name in default_mapping().names}
    assert len({texts["name"] for texts in translated.values()} - {""}) == 20
    assert {name for name, texts in translated.items() if texts["hint"]} == set(HINTS)
