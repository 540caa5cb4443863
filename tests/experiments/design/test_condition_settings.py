from collections import Counter

import pytest

from experiments.domain.design.layout import draw_photos
from experiments.domain.design.readiness import assess
from experiments.domain.design.studies import copy_study, open_study
from experiments.forms.study_file import draft_from
from tests.conditions import ORIENTATION, factor, inversion_study, versions
from tests.factories import CLASSES, make_collection, make_photo, make_user
from tests.pages import OpenForm

pytestmark = pytest.mark.django_db
UPRIGHT = '["orientation", "upright"]'


@pytest.fixture
def draft(client):
    study = inversion_study(opened=False, factors=[], owner=make_user())
    client.force_login(study.owner)
    return study


def save(client, study, **typed):
    reply = OpenForm(client, f"/studies/{study.slug}/settings/", "Save").send(follow=False, **typed)
    study.refresh_from_db()
    return reply


def test_the_section_is_folded_unless_the_photos_have_something_to_compare(client, draft):
    assert 'id="conditions" open>' in client.get(f"/studies/{draft.slug}/settings/").text
    draft.collection.photos.update(attributes={})
    assert 'id="conditions" >' in client.get(f"/studies/{draft.slug}/settings/").text
    save(client, draft, link_groups="novice, expert")
    assert 'id="conditions" open>' in client.get(f"/studies/{draft.slug}/settings/").text


def test_factors_and_groups_are_chosen_then_frozen_and_copied(client, draft):
    save(client, draft, factor0=UPRIGHT, spread0="between", link_groups=" novice; bird expert, ")
    open_study(draft)
    save(client, draft, factor0="", link_groups="a, b")
    for study in (draft, copy_study(draft, draft.owner)):
        assert (study.factors, study.link_groups) == ([factor(is_between=True)], ["novice", "bird expert"])
    page = client.get(f"/studies/{draft.slug}/").text
    assert f'/join/{draft.link}/?group=novice"' in page and "?group=bird%20expert" in page


def test_a_question_can_make_groups_even_after_opening(client, draft):
    save(client, draft, question0="Do you watch birds?", options0="No\nYes")
    open_study(draft)
    assert save(client, draft, group_question=1).status_code == 302
    assert draft.question_groups == ["No", "Yes"]


@pytest.mark.parametrize(
    ("typed", "error"),
    [
        ({"link_groups": "expert"}, "Give from 2 to 12 names"),
        ({"link_groups": "expert, Expert"}, "Two of these names are the same"),
        ({"link_groups": "a, " + "b" * 41}, "at most 40 characters"),
        ({"group_question": 1}, "This needs a question 1"),
        ({"group_question": 1, "question0": "Why?"}, "two or more answers"),
        ({"factor0": UPRIGHT, "factor1": '["orientation", "inverted"]'}, "is a factor already"),
        ({"factor0": "nonsense"}, "Not saved"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(client, draft, typed, error):
    assert error in save(client, draft, **typed).text
    assert (draft.factors, draft.link_groups, draft.group_question) == ([], [], None)


def test_a_sample_takes_whole_items():
    main = draw_photos(inversion_study(opened=False, photos_per_class=5)).main
    assert list(Counter(pick.item for pick in main).values()) == [2] * 6


def test_a_sample_takes_each_condition_equally():
    collection = make_collection(0)
    for label in CLASSES:
        for value in ["upright"] * 8 + ["inverted"] * 2:
            make_photo(collection, label, attributes={"orientation": value})
    study = inversion_study(opened=False, collection=collection, photos_per_class=4)
    assert list(Counter(pick.attributes["orientation"] for pick in draw_photos(study).main).values()) == [6, 6]
    study.photos_per_class, study.trials_per_person = None, 20
    assert any("should have 10 trials with orientation “inverted”" in note for note in assess(study).notes)
    study.factors = [factor(is_between=True)]
    assert "assigned to orientation “inverted” have only 6" in assess(study).problems[0]


def test_photos_without_the_attribute_serve_for_practice_and_catch_trials_only():
    collection = versions()
    plain = {make_photo(collection, label).pk for label in CLASSES}
    study = inversion_study(opened=False, collection=collection, practice_trials=1, catch_trials=1)
    draw = draw_photos(study)
    assert {pick.id for pick in draw.practice + draw.catch} < plain and len(draw.main) == 24
    assert any("no value for “orientation”" in note for note in assess(study).notes)


def test_a_factor_that_its_photos_no_longer_bear_out_stops_it_opening():
    study = inversion_study(opened=False, factors=[factor(baseline="sideways")])
    assert "No photo drawn has orientation “sideways”" in assess(study).problems[0]
    study.collection.photos.update(attributes={"orientation": "sideways"})
    assert "need two of its values, and have 1" in assess(study).problems[0]


def test_factors_that_are_not_crossed_get_a_warning():
    collection = versions(attributes=ORIENTATION | {"light": ["day", "night"]})
    for photo in collection.photos.all():
        if photo.attributes == {"orientation": "inverted", "light": "night"}:
            photo.delete()
    study = inversion_study(opened=False, collection=collection, factors=[factor(), factor("light", "day")])
    assert any("No photo has light “night”, orientation “inverted”" in note for note in assess(study).notes)


def test_a_file_names_a_factor_in_any_letter_case():
    design = {"name": "Typed", "collection": versions().name, "factors": [factor("Orientation", "UPRIGHT")]}
    assert draft_from(design, None).factors == [factor()]
