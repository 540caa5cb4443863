import io
import json
from dataclasses import asdict, replace

import pytest

from classifiers.mapping_table import read_class_table, read_mapping
from experiments.domain.curation import class_review
from experiments.domain.curation.class_languages import spellings
from experiments.domain.curation.class_tables import edit_from
from experiments.domain.curation.classes import checked, entries_of, fingerprint
from experiments.domain.design.starter import default_classes
from laconic.core.errors import LaconicError
from tests.factories import make_class_set, make_user
from tests.pages import OpenForm

pytestmark = pytest.mark.django_db


def table(text):
    return read_class_table(io.BytesIO(text.encode()), spellings())


@pytest.fixture
def twenty(client):
    client.force_login(make_user(admin=True))
    return default_classes()


def test_a_downloaded_table_reads_back_with_every_language(client, twenty):
    text = client.get(f"/classes/{twenty.pk}/classes.tsv").text
    assert checked(edit_from(table(text))) == [replace(entry, was=()) for entry in entries_of(twenty)]
    assert read_mapping(io.BytesIO(text.encode())) == twenty.mapping()


@pytest.mark.parametrize("header", ["name_de;hint_de", "Class (German);German hint", "Deutsch;HINT-DE", "de;hint de"])
def test_columns_as_people_head_them(header):
    read = table(f"class;{header}\nlion;Löwe;\ntiger;;\nlion;;kein Puma\n")
    assert [entry.translations for entry in checked(edit_from(read))] == [
        {"de": {"name": "Löwe", "hint": "kein Puma"}},
        {},
    ]


def test_a_table_changes_only_what_it_has_columns_for(twenty):
    present = entries_of(twenty)
    rows = "".join(f"{entry.name},{entry.name.upper()}\n" for entry in present)
    cat = checked(edit_from(table(f"class,name_de\n{rows}"), present), present)[2]
    assert cat.translations["de"] == {"name": "CAT", "hint": "Hauskatze"}
    assert cat.translations["fr"]["name"] == "chat"


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ("class,name_de\nlion,Löwe\nlion,Leu\ntiger,\n", "line 3: “lion” has two names in de"),
        ("class,name_de\nlion,Katze\ntiger,katze\n", "In German, “lion” and “tiger” would both be shown as"),
        ("class,name_de\nlion,Tiger\ntiger,\n", "would both be shown as"),
        ("class,name_xx\nlion,a\ntiger,b\n", "the column “name_xx” is unknown"),
    ],
)
def test_ambiguous_translations_are_refused(text, refusal):
    with pytest.raises(LaconicError, match=refusal):
        checked(edit_from(table(text)))


def test_a_hint_that_goes_takes_its_translations_and_a_new_name_asks_for_a_check(twenty):
    entries = entries_of(twenty)
    entries[0], entries[4] = replace(entries[0], name="polar bear"), replace(entries[4], hint="")
    tidy = checked(entries, entries_of(twenty))
    assert {texts["hint"] for texts in tidy[4].translations.values()} == {""}
    assert any("“polar bear” keeps its words in German" in each for each in class_review.preview(twenty, tidy).changes)


def test_the_admin_keeps_translations(client, twenty):
    OpenForm(client, f"/admin/experiments/classset/{twenty.pk}/change/", "Save").send(**{"classes-0-hint": "any"})
    assert twenty.shown_in("es")[0] == ("bear", "oso", "any")


@pytest.mark.parametrize("translations", [[], {"de": "Löwe"}, {"de": {"name": 1}}, {"d\0": {"name": "x"}}, None])
def test_malformed_translations_are_refused(client, translations):
    client.force_login(make_user(admin=True))
    class_set = make_class_set()
    entries = [asdict(entry) | {"translations": translations} for entry in entries_of(class_set)]
    sent = {"entries": json.dumps(entries), "seen": fingerprint(class_set), "save": ""}
    assert client.post(f"/classes/{class_set.pk}/edit/", sent).status_code == 400
