import csv
import io
import json
from importlib import import_module

import pytest
from babel.messages import Catalog
from django.apps import apps
from django.utils import translation

from experiments.domain.design.default_texts import default_texts
from experiments.domain.design.designs import design_of, differences
from experiments.domain.design.drafts import create_draft
from experiments.domain.design.language_checks import language_notes
from experiments.domain.design.starter import default_classes
from experiments.domain.results.export.protocol import protocol
from experiments.domain.results.language_facts import language_in_words
from experiments.forms.study_file import DesignError, draft_from
from experiments.models import ImageClass, Study, languages
from tests import catalogues
from tests.factories import join, make_collection, make_study, make_user, play, run_jobs
from tests.pages import OpenForm

pytestmark = pytest.mark.django_db


def in_language(language, **design):
    return make_study(collection=make_collection(2, default_classes()), language=language, **design)


@pytest.fixture
def own_translation(settings, tmp_path):
    """Puts a catalogue in the site's data folder."""

    def put(locale, texts):
        catalogue = Catalog(locale)
        for english, text in texts.items():
            catalogue.add(english, text)
        (folder := tmp_path / locale / "LC_MESSAGES").mkdir(parents=True)
        (folder / "django.mo").write_bytes(catalogues.compiled(catalogue))
        settings.LOCALE_PATHS = [tmp_path, *settings.LOCALE_PATHS[1:]]

    return put


def test_each_study_keeps_to_its_language_whatever_the_browser_asks(client):
    expected = {"de": "Die Kategorien", "en-gb": "The classes", "zh-hans": "类别", "pt": "As categorias"}
    collection = make_collection(2, default_classes())
    for language, heading in expected.items():
        study = make_study(collection=collection, language=language)
        page = client.get(f"/join/{study.link}/", headers={"Accept-Language": "fr"}).text
        assert f'<html lang="{language}">' in page and f"<h2>{heading}</h2>" in page
    assert "Log in" in client.get("/nowhere/").text
    assert translation.get_language() == "en-gb"


def test_people_see_translated_classes_and_the_data_keeps_one_name(client):
    study = in_language("de", reductions=["resolution"], owner=(owner := make_user()))
    session = join(study)
    assert 'value="lion"><span>Löwe</span>' in (game := client.get(f"/run/{session.key}/").text)
    assert "<span>Fisch</span><small>keine Haie</small>" in game
    assert json.loads(client.post(f"/play/{session.token}/next")["Laconic-State"])["title"] == "Mehr Schärfe"
    play(study, session=session)
    end = client.get(f"/run/{session.key}/").text
    shown = {"lion": "Löwe", "tiger": "Tiger", "wolf": "Wolf"}
    for answer in session.trials.values_list("answer", flat=True):
        assert f"<strong>{shown[answer]}</strong>" in end and f"✓ {shown[answer]}" in end

    client.force_login(owner)
    (row,) = csv.DictReader(io.StringIO(client.get(f"/studies/{study.slug}/export/sessions.csv").getvalue().decode()))
    assert row["language"] == "de"
    recorded = protocol(study)
    assert (recorded["language"], recorded["translation"]) == ("de", "machine-translated")
    assert {"name": "cat", "shown_name": "Katze", "shown_hint": "Hauskatze"}.items() <= recorded["classes"][2].items()
    client.get(f"/studies/{study.slug}/results/")
    run_jobs()
    methods = client.get(f"/studies/{study.slug}/results/methods.txt").text
    assert "pages were in German (machine-translated), with machine-translated class names" in methods


def test_methods_do_not_call_a_researchers_own_names_machine_translated():
    study = make_study(language="fr")
    assert language_in_words(study) == "The participants’ pages were in French (machine-translated)."
    assert language_in_words(make_study()) == "The participants’ pages were in English."


def test_errors_are_in_the_studys_language_or_else_the_browsers(client, monkeypatch):
    spanish = {"Accept-Language": "ja, es-MX;q=0.8, en;q=0.5", "Accept": "text/html"}
    assert "Aquí no hay nada" in client.get("/join/mistyped/", headers=spanish).text
    assert "No hay ninguna sesión" in client.get(f"/run/{'0' * 32}/", headers=spanish).text
    assert "Nothing here" in client.get("/nowhere/", headers=spanish).text

    def fail(*_):
        raise RuntimeError

    monkeypatch.setattr("experiments.domain.play.enrolment.is_returning", fail)
    client.raise_request_exception = False
    assert "Etwas ist schiefgegangen" in client.get(f"/join/{make_study(language='de').link}/", headers=spanish).text


def test_unedited_texts_follow_the_language_and_opening_freezes_it(client):
    client.force_login(owner := make_user())
    study = create_draft(Study(name="Sprache", owner=owner, collection=make_collection()))
    form = OpenForm(client, f"/studies/{study.slug}/settings/", "Save")
    assert "German (machine-translated)" in client.get(f"/studies/{study.slug}/settings/").text
    form.send(language="de", debrief_text="Mine.")
    study.refresh_from_db()
    assert study.consent_text.startswith("Diese Studie untersucht") and study.debrief_text == "Mine."
    machine_translated, untranslated = language_notes(study)
    assert "machine-translated" in machine_translated and "3 of the 3 classes" in untranslated

    opened = make_study(owner=owner, language="de")
    OpenForm(client, f"/studies/{opened.slug}/settings/", "Save").send(language="fr", name="Renamed")
    opened.refresh_from_db()
    assert (opened.name, opened.language) == ("Renamed", "de")


def test_a_study_file_brings_its_languages_texts_and_keeps_those_that_it_gives():
    design = {"name": "N", "collection": make_collection(2, default_classes()).name, "language": "fr"}
    english = default_texts("ladder", "en-gb")["consent_text"]
    study = draft_from(design | {"consent_text": english}, None)
    assert study.debrief_text.startswith("Merci.") and study.consent_text == english
    assert "The consent text is still in English." in language_notes(study)
    with pytest.raises(DesignError, match="language: Give one of en-gb, es, de, fr, pt, zh-hans"):
        draft_from(design | {"language": "French"}, None)

    written = design_of(study)
    study.class_set.classes.filter(name="cat").update(translations={"fr": {"name": "matou", "hint": ""}})
    assert differences(study, written)


def test_a_sites_own_translations_come_first_and_add_languages(client, settings, own_translation):
    own_translation("de", {"Scoring": "Wertung"})
    own_translation("it", {"Scoring": "Punteggio"})
    settings.LANGUAGE_CODE = "it"
    assert "Punteggio" in client.get(f"/join/{make_study().link}/").text
    german = client.get(f"/join/{make_study(language='de').link}/").text
    assert "Wertung" in german and "Die Kategorien" in german
    assert "<h2>Scoring" in client.get(f"/join/{make_study(language='en-gb').link}/").text
    described = list(map(languages.described, languages.offered()))
    assert "Italian (this site’s own translation)" in described
    assert "German (machine-translated, with this site’s own changes)" in described


@pytest.mark.parametrize(("is_translated", "language"), [(True, "de"), (False, "en-gb")])
def test_an_upgrade_leaves_a_study_as_it_was_played(settings, own_translation, is_translated, language):
    study = in_language("en-gb")
    ImageClass.objects.update(translations={})
    settings.LANGUAGE_CODE = "de"
    if is_translated:
        own_translation("de", {"Scoring": "Wertung"})
    migration = import_module("experiments.migrations.0024_keep_languages_as_played")
    migration.keep_languages(apps, None)
    migration.translate_default_classes(apps, None)
    study.refresh_from_db()
    assert study.language == language
    assert [study.class_set.shown_in(each)[0].shown_name for each in (language, "fr")] == ["bear", "ours"]
