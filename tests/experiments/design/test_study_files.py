import json
import os
from contextlib import suppress
from itertools import product

import pytest
from django.forms import model_to_dict
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.domain.design import studies
from experiments.domain.design.design_text import from_toml, to_toml
from experiments.domain.design.designs import FIELDS, design_of, differences
from experiments.domain.design.drafts import create_draft
from experiments.domain.design.status import status_of
from experiments.forms.study_file import KEYS, DesignError, draft_from
from experiments.models import Job, Study
from laconic.core.errors import LaconicError
from tests.factories import make_collection, make_photo, make_study, make_user, play

pytestmark = pytest.mark.django_db

# For every setting, a value that no new draft has. A new setting needs one here, or under its kind below.
UNUSUAL = {
    "name": "Größe “zwei”",
    "photos_per_class": None,
    "seed": 7,
    "language": "de",
    "reductions": ["crop", "blur"],
    "trials_per_person": 3,
    "judgements_wanted": None,
    "practice_trials": 1,
    "catch_trials": 1,
    "display_size": 300,
    "may_shrink": True,
    "feedback": False,
    "time_limit": 30,
    "bonus_per_100_points": 0.025,
    "factors": [{"attribute": "side", "baseline": "left", "is_between": True}],
    "link_groups": ["novice", "expert"],
    "group_question": 1,
    "exclusion_rules": {
        "failed_catch_trials": {"failed_catch_share": 0.0},
        "long_absence": {"longest_absence_seconds": 9},
    },
    "machines_see_square": True,
    "prompt_template": "a drawing of a {}",
    "class_prompts": {"lion": "a big cat: maned"},
    "chat_question": "Which of {}?",
    "consent_text": 'Line one\\\n\n"""Quoted"""\n\tend"',
    "instructions_text": "",
    "debrief_text": "谢谢",
    "questions": [
        {"text": "Hand?", "options": ["left", "right", "no"], "screens_out": ["no"]}
        | {"is_early": True, "is_required": True},
        {"text": "Comments?", "options": []},
    ],
    "has_plain_texts": True,
    "real_size": 7.5,
    "real_size_unit": "cm",
    "platform": "prolific",
    "id_parameter": "pid",
    "requires_signed_links": True,
    "exit_completed": "SECRET1",
    "exit_failed_checks": "SECRET2",
    "exit_no_consent": "SECRET3",
    "exit_screened_out": "SECRET4",
}
UNUSUAL_BY_KIND = {
    "ladder": {"ladder_steps": 9},
    "steered": {"ladder_steps": 9},
    "fixed": {"fixed_levels": {"crop": [1, 5, 20], "blur": [2, 9, 11]}, "exposure_ms": 150},
    "cross_test": {"origins": ["original"], "shows_descendants": True},
}


@pytest.fixture
def photos():
    collection = make_collection(4)
    for n, photo in enumerate(collection.photos.all()):
        photo.attributes = {"side": ["left", "right"][n % 2]}
        photo.save()
    return collection


def through_a_file(study, **options):
    return from_toml(to_toml(design_of(study, **options), "A design").encode())


def problems(design, user=None):
    before = Study.objects.count(), Job.objects.count()
    with pytest.raises(DesignError) as refusal:
        draft_from(design, user or make_user())
    assert (Study.objects.count(), Job.objects.count()) == before
    return str(refusal.value)


def test_every_setting_is_tried():
    assert set(FIELDS) == {"kind", "collection", "source", *UNUSUAL}.union(*UNUSUAL_BY_KIND.values())


@pytest.mark.parametrize("kind", UNUSUAL_BY_KIND)
def test_every_setting_survives_a_file(photos, kind):
    user, values = make_user(), UNUSUAL | UNUSUAL_BY_KIND[kind]
    source = make_study(owner=user, collection=photos, reductions=["colour", "crop", "blur"])
    source = source if kind == "cross_test" else None
    study = make_study(opened=False, collection=photos, source=source, kind=kind, baselines=["mean-image"], **values)
    study.observers.create(name="resnet18.a1_in1k")
    made = Study.objects.get(pk=draft_from(through_a_file(study, with_codes=True), user).pk)
    study.refresh_from_db()
    keys = ["kind", "collection", "source", *values]
    assert {key: getattr(made, key) for key in keys} == {key: getattr(study, key) for key in keys}
    assert set(made.observers.values_list("name", "training")) == set(study.observers.values_list("name", "training"))
    assert (made.owner, made.status) == (user, "draft") and made.link != study.link


def test_a_design_holds_no_code_or_link_unless_codes_are_asked_for(photos):
    study = make_study(opened=False, collection=photos, **UNUSUAL)
    assert "SECRET" not in json.dumps(design_of(study))
    assert study.link not in json.dumps(design_of(study, with_codes=True))


@pytest.mark.parametrize("kind", ["ladder", "fixed"])
def test_a_short_file_gets_the_defaults_of_a_new_draft(photos, kind):
    user = make_user()
    made = draft_from({"name": "Short", "collection": photos.name.upper(), "kind": kind}, user)
    usual = create_draft(Study(name="Short", collection=photos, kind=kind, owner=user))
    assert design_of(made) == design_of(usual) and made.observers.exists()
    assert model_to_dict(made, exclude=["id", "slug"]) == model_to_dict(usual, exclude=["id", "slug"])


def test_the_usual_trials_fit_the_photos_that_the_file_asks_for(photos):
    study = draft_from({"name": "Few", "collection": photos.name, "photos_per_class": 1}, None)
    assert study.trials_per_person == 3
    studies.open_study(study)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"trails_per_person": 3}, "trails_per_person: There is no such setting. Did you mean trials_per_person?"),
        ({"status": "open"}, "status: There is no such setting."),
        ({"trials_per_person": 0}, "trials_per_person: Ensure this value is greater than or equal to 1."),
        ({"trials_per_person": True}, "trials_per_person: Input should be a valid integer, not True."),
        ({"time_limit": "never"}, "time_limit: Input should be a valid integer or \"none\", not 'never'."),
        ({"feedback": "no"}, "feedback: Input should be a valid boolean"),
        ({"name": None}, "name: "),
        ({"kind": "Ladder"}, "kind: Give one of ladder, steered"),
        ({"platform": "mturk"}, "platform: Select a valid choice. mturk"),
        ({"platform": "mturk"}, "They are: link, prolific"),
        ({"factors": ["side"]}, "For example: [{'attribute'"),
        ({"reductions": ["blurr"]}, "reductions: Select a valid choice. blurr"),
        ({"reductions": "blur"}, "reductions: Input should be a valid list"),
        ({"bonus_per_100_points": float("nan")}, "bonus_per_100_points: "),
        ({"exposure_ms": 100}, "exposure_ms: A ladder study has no such setting."),
        ({"kind": "fixed", "fixed_levels": {"crop": [1, 2, 99]}}, "fixed_levels: Select a valid choice. 99"),
        ({"kind": "fixed", "fixed_levels": {"blur": [1, 2, 3]}}, "fixed_levels: “blur” cannot be used here."),
        ({"questions": [{"txt": "Age?"}]}, "questions[1].txt: There is no such setting here."),
        ({"questions": [{"text": "Age?", "seed": 2}]}, "questions[1].seed: There is no such setting here. Move it"),
        ({"factors": [{"attribute": "side", "baseline": "up"}]}, "factors: Select a valid choice."),
        ({"link_groups": ["a, b", "c"]}, "link_groups: “a, b” cannot be used here."),
        ({"classifiers": ["resnet18@/etc/weights.safetensors"]}, "which only an admin may do"),
        ({"exclusion_rules": {"rudeness": {}}}, "exclusion_rules: “rudeness” cannot be used here."),
        ({"exclusion_rules": {"long_absence": {"seconds": 5}}}, "exclusion_rules: “seconds” cannot be used here."),
        ({"exclusion_rules": {"void_guesses": {"void_share": 25}}}, "exclusion_rules, void_share: Ensure this value"),
        ({"exclusion_rules": {"failed_catch_trials": {}}, "catch_trials": 0}, "exclusion_rules: The rule on failed"),
        ({"exclusion_rules": {"void_guesses": {}}, "kind": "fixed"}, "“void_guesses” cannot be used here."),
        ({"questions": [{"text": "Age?"}] * 1000}, "of these 1,000 can be used"),
        ({"classifiers": ["mean-image"]}, "classifiers: Probes and simple baselines need a training collection."),
        ({"collection": "Elsewhere"}, "collection: You have no collection named “Elsewhere”"),
        ({"consent_text": "a\0b"}, "consent_text: Null characters"),
    ],
)
def test_an_unknown_key_or_a_bad_value_is_named_and_nothing_is_made(photos, change, said):
    assert said in problems({"name": "Bad", "collection": photos.name} | change)


def test_a_file_cannot_draw_on_what_is_somebody_elses(photos):
    theirs = make_study(owner=(other := make_user()), collection=make_collection(owner=other))
    private = theirs.collection.name
    assert "collection: " in problems({"name": "Mine", "collection": private})
    assert "source: " in problems({"name": "Mine", "kind": "cross_test", "source": theirs.slug})
    assert "training: " in problems({"name": "Mine", "collection": photos.name, "training": private})


def test_a_draft_says_when_its_photos_are_not_the_originals(photos):
    design = through_a_file(make_study(collection=photos))
    assert differences(draft_from(design, None), design) == []
    photos.photos.filter(pk=photos.photos.first().pk).update(label="wolf")
    assert "not the same ones" in differences(draft_from(design, None), design)[0]
    make_photo(photos, "lion")
    photos.class_set.classes.filter(name="lion").update(hint="maned")
    classes, count = differences(draft_from(design, None), design)
    assert "other hints" in classes and "showed 12 photos, and this draft shows 13" in count


STRIDE = 1 if os.environ.get("LACONIC_TEST_THOROUGH") else 5
NONSENSE = [
    -1,
    10**30,
    1e400,
    " ",
    "a\0",
    "\ud800",
    "x" * 30_000,
    [],
    ["\0"],
    [{}],
    {"": {}},
    {"\0": "\0"},
    {"x": [10**30]},
]


@pytest.mark.parametrize("kind", ["ladder", "fixed"])
def test_no_value_of_any_key_crashes(photos, kind):
    keys = KEYS if kind == "ladder" else ["reductions", *UNUSUAL_BY_KIND[kind]]
    for key, value in list(product(keys, NONSENSE))[::STRIDE]:
        with suppress(DesignError):
            draft_from({"name": "Odd", "kind": kind, "collection": photos.name, "classifiers": [], key: value}, None)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.text("\"'\\\n\r\t #=[]é\x00\x1b\x7f\u2028"))
def test_any_text_is_written_so_that_it_reads_back(text):
    design = {"text": text, "list": [text], "table": {text: text}, "tables": [{"text": text, "list": [text]}]}
    assert from_toml(to_toml(design, "").encode()) == design


def test_a_file_may_come_from_windows():
    assert from_toml('\ufeffname = "É"\r\ntext = """\r\na\r\nb"""\r\n'.encode()) == {"name": "É", "text": "a\nb"}


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"seed = 1\nname = x", "line 2"),
        (b"\x89PNG", "UTF-8"),
        (b"a = " + b"[" * 9999, "TOML"),
        (b" " * 2**20, "at most"),
    ],
    ids=range(4),
)
def test_what_is_not_toml_is_refused(data, said):
    with pytest.raises(LaconicError, match=said):
        from_toml(data)


def test_status_has_the_same_keys_before_and_after_opening():
    study = make_study(opened=False, judgements_wanted=1)
    draft = status_of(study, "http://site/")
    studies.open_study(study)
    play(study)
    opened = json.loads(json.dumps(status_of(study, "http://site/")))
    assert draft.keys() == opened.keys() and study.link in opened["links"][""]
    assert (draft["judgements_wanted"], opened["judgements"], opened["participants"]["finished"]) == (36, 4, 1)
