from decimal import Decimal

import pytest
from django.forms import CheckboxInput, model_to_dict

from experiments.domain.design import studies
from experiments.domain.play import enrolment
from experiments.models import Import, Job, Session, Study
from tests.factories import make_collection, make_study, make_user, play, run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture
def owner(client):
    client.force_login(user := make_user())
    return user


def filled(client, study, **changes):
    """The settings page's form, as a browser would send it."""
    data = {}
    for form in client.get(f"/studies/{study.slug}/settings/").context["settings"].forms:
        for field in form:
            value = field.value()
            is_unticked = isinstance(field.field.widget, CheckboxInput) and not value
            if not (field.field.disabled or is_unticked or value is None):
                data[field.name] = value.replace("\n", "\r\n") if isinstance(value, str) else value
    return data | changes


def save(client, study, **changes):
    response = client.post(f"/studies/{study.slug}/settings/", filled(client, study, **changes))
    study.refresh_from_db()
    return response


def names(study):
    return list(study.observers.values_list("name", flat=True))


@pytest.mark.parametrize("kind", ["ladder", "steered"])
def test_a_name_and_photos_make_a_draft_that_saves_unchanged_and_opens(client, owner, kind):
    reply = client.post("/studies/new/", {"name": "Grüße", "kind": kind, "collection": make_collection().pk})
    study = Study.objects.get(owner=owner, kind=kind)
    assert reply.url == f"/studies/{study.slug}/settings/"
    before = model_to_dict(study), names(study)
    assert save(client, study).status_code == 302
    assert (model_to_dict(study), names(study)) == before
    client.post(f"/studies/{study.slug}/status/", {"status": "open"})
    assert Study.objects.get().status == "open"


def test_no_draft_is_fitted_to_half_imported_photos(client, owner):
    photos, job = make_collection(), Job.objects.create(kind="import")
    Import.objects.create(collection=photos, source="photos.zip", job=job)
    form = {"name": "Early", "kind": "ladder", "collection": photos.pk}
    assert "still being imported" in client.post("/studies/new/", form).text and not Study.objects.exists()
    Job.objects.update(status=Job.Status.DONE)
    assert client.post("/studies/new/", form).status_code == 302


def test_a_draft_cannot_draw_on_what_is_somebody_elses(client, owner):
    theirs = make_study(owner=(other := make_user()), collection=make_collection(owner=other))
    for choice in ({"kind": "ladder", "collection": theirs.collection_id}, {"kind": "cross_test", "source": theirs.pk}):
        assert client.post("/studies/new/", {"name": "Mine", **choice}).status_code == 400
    mine = make_study(opened=False, owner=owner)
    assert save(client, mine, collection=theirs.collection_id).status_code == 400
    assert save(client, mine, baselines=["mean-image"], training=theirs.collection_id).status_code == 400


def test_settings_and_questions_are_saved(client, owner):
    study, photos = make_study(opened=False, owner=owner), make_collection()
    questions = {"question0": "Age?", "question2": "Glasses?", "options2": " Yes\r\n\r\nNo\r\nYes"}
    save(client, study, collection=photos.pk, reductions=["crop"], bonus_per_100_points="0.02", **questions)
    assert (study.class_set, study.reductions, study.bonus_per_100_points) == (
        photos.class_set,
        ["crop"],
        Decimal("0.02"),
    )
    assert study.questions == [{"text": "Age?", "options": []}, {"text": "Glasses?", "options": ["Yes", "No"]}]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"trials_per_person": 0}, "greater than or equal to 1"),
        ({"seed": 2**40}, "less than or equal"),
        ({"bonus_per_100_points": "NaN"}, "Enter a number"),
        ({"reductions": []}, "required"),
        ({"id_parameter": "?id={{x}}"}, "only the parameter’s name"),
        ({"exit_completed": "www.example.org/done"}, "starts with https://"),
        ({"platform": "sona", "exit_completed": "https://example.org/webstudy_credit.aspx?survey_code="}, "whom"),
        ({"options1": "Yes"}, "have no question"),
        ({"other_networks": "hf-hub:someone/model"}, "is not a classifier"),
        ({"other_networks": "resnet18@weights.safetensors"}, "only an admin"),
        ({"baselines": ["mean-image"]}, "need a training collection"),
    ],
)
def test_bad_settings_save_nothing_and_keep_what_was_typed(client, owner, changes, message):
    study = make_study(opened=False, owner=owner)
    response = save(client, study, debrief_text="Typed with care", **changes)
    assert response.status_code == 400 and message in response.text and "Typed with care" in response.text
    assert study.debrief_text == "" and not names(study)


def test_an_admin_may_name_a_file_and_the_owner_may_keep_it(client, owner, admin_client):
    study, name = make_study(opened=False, owner=owner), "resnet18@weights.safetensors"
    save(admin_client, study, other_networks=f"{name}\ntorchvision:googlenet, resnet18")
    assert save(client, study).status_code == 302
    assert names(study) == [name, "torchvision:googlenet", "resnet18"]


@pytest.mark.parametrize("opened", [False, True])
def test_a_training_collection_that_shares_a_photo_is_refused(client, owner, opened):
    study = make_study(opened, owner=owner)
    assert "shares 9 of its photos" in save(client, study, baselines=["mean-image"], training=study.collection_id).text
    assert not names(study)


def test_the_estimate_follows_the_form_and_saves_nothing(client, owner):
    study = make_study(opened=False, owner=owner)

    def estimate(**changes):
        return client.post(f"/studies/{study.slug}/estimate/", filled(client, study, **changes)).text

    assert "<strong>90</strong>" in estimate()
    assert "<strong>45</strong>" in estimate(judgements_wanted=5)
    assert "only 9 photos" in estimate(trials_per_person=10)
    assert "Enter a whole number" in estimate(seed="x")
    assert Study.objects.get().judgements_wanted == 10


def test_an_open_study_changes_only_what_leaves_its_data_alone(client, owner):
    questions = [{"text": "Age?", "options": []}]
    study = make_study(owner=owner, consent_text="May we?\nPlease.", questions=questions)
    before = model_to_dict(study)
    free = {"name": "Renamed", "judgements_wanted": 12, "platform": "prolific", "exit_completed": "C0DE"}
    numbers = "photos_per_class seed trials_per_person practice_trials catch_trials ladder_steps time_limit"
    frozen = dict.fromkeys([*numbers.split(), "bonus_per_100_points"], 2) | {"display_size": 256, "may_shrink": "on"}
    frozen |= dict.fromkeys(["consent_text", "instructions_text", "debrief_text", "question0"], "Changed")
    frozen |= {"reductions": ["crop"], "collection": make_collection().pk, "feedback": ""}
    assert save(client, study, **free, **frozen).status_code == 302
    assert model_to_dict(study) == before | free


def test_a_classifier_can_join_an_open_study_and_stays_once_it_has_results(client, owner):
    study = make_study(owner=owner, per_class=1, trials_per_person=1, reductions=["colour"])
    save(client, study, baselines=["mean-image"], training=make_collection(8, study.class_set).pk)
    run_jobs()
    assert study.observers.get().results.count() == 3
    assert "has results, so it stays" in save(client, study, baselines=[], name="Renamed").text
    assert study.name != "Renamed" and names(study) == ["mean-image"]


def test_a_preview_meets_the_consent_and_counts_for_nothing(client, owner):
    study = make_study(opened=False, owner=owner, consent_text="May we?", exit_no_consent="NOPE")
    door = client.post(f"/studies/{study.slug}/preview/").url
    assert "May we?" in client.get(door).text
    assert "NOPE" in client.post(door, {"status": "no_consent"}, follow=True).text
    client.post(f"/studies/{study.slug}/preview/")
    assert study.sessions.count() == 2  # the second left the first alone
    save(client, study, ladder_steps=3)
    assert not study.cells.exists()  # or the next preview would climb the old ladders
    studies.open_study(study)
    assert play(study, session=enrolment.preview(study)).status == Session.Status.COMPLETED
    page = client.get(f"/studies/{study.slug}/").context
    assert page["turnout"]["arrived"] == page["coverage"].judgements == 0


def test_a_draft_that_cannot_work_says_why_instead_of_opening_or_previewing(client, owner):
    study = make_study(opened=False, owner=owner, trials_per_person=10)
    for path in ("status", "preview"):
        page = client.post(f"/studies/{study.slug}/{path}/", {"status": "open"}, follow=True)
        assert "only 9 photos" in str(*page.context["messages"]) and "Not ready to open" in page.text


def test_pausing_closing_and_reopening(client, owner):
    study = make_study(owner=owner)
    for status in ("paused", "closed", "open"):
        client.post(f"/studies/{study.slug}/status/", {"status": status})
        study.refresh_from_db()
        assert (study.status, study.closed_at is not None) == (status, status == "closed")
        joined = client.post(f"/join/{study.link}/", {"key": "a" * 32, "status": "playing"})
        assert (joined.status_code == 302) == (status == "open")
    assert client.post(f"/studies/{study.slug}/status/", {"status": "draft"}).status_code == 400


def test_the_owner_adds_and_removes_members_and_deletes_a_copy(client, owner):
    study, member = make_study(owner=owner, exit_completed="C0DE"), make_user()
    path = f"/studies/{study.slug}/members/"
    assert "No account is named “nobody”" in client.post(path, {"username": "nobody"}, follow=True).text
    client.post(path, {"username": f" {member} "})
    assert study.members.get() == member
    client.post(path, {"username": member.username, "remove": "on"})
    assert not study.members.exists()
    client.post(f"/studies/{study.slug}/copy/")
    copy = Study.objects.get(status="draft")
    assert copy.exit_completed == ""
    client.post(f"/studies/{copy.slug}/delete/")
    assert Study.objects.get() == study
