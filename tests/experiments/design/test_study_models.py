"""Zero-shot models, probes and chat models, from the Settings page to a bundle that verifies."""

import shutil
import zipfile
from functools import partial

import pytest

from classifiers import catalogue
from classifiers.chat import endpoint
from classifiers.chat.model import ChatModel
from experiments.domain.design import studies
from experiments.domain.play.sessions import withdraw
from experiments.domain.results.cross_classification import queue_missing
from experiments.domain.results.export.bundle import bundle_chunks
from experiments.models import ChatReply, CrossVerdict, Job, LadderScores
from experiments.worker import observers
from experiments.worker.observers import classifier_of
from laconic.bundle.verify import verify
from laconic.core.errors import LaconicError
from tests.bundle.test_verify import change_row, read
from tests.classifiers import tiny_transformers
from tests.classifiers.chat_server import KEY, chat_server
from tests.experiments.design.test_study_settings import names, save
from tests.factories import CLASSES, make_collection, make_study, make_user, play, run_jobs

pytestmark = pytest.mark.django_db
SMALL = {"per_class": 1, "reductions": ["resolution"], "trials_per_person": 3, "ladder_steps": 3}


@pytest.fixture
def admin(client):
    client.force_login(user := make_user(admin=True))
    return user


@pytest.fixture
def server(monkeypatch):
    observers._loaded_revisions.cache_clear()  # a loaded chat model knows an earlier test's port
    with chat_server(monkeypatch, tuple(CLASSES)) as running:
        yield running


def page(client, study, tab=""):
    return client.get(f"/studies/{study.slug}/{tab}").content.decode()


def unpacked(study, tmp_path):
    (tmp_path / "bundle.zip").write_bytes(b"".join(bundle_chunks(study)))
    shutil.unpack_archive(tmp_path / "bundle.zip", tmp_path / "bundle")
    return tmp_path / "bundle"


def test_classes_without_members_are_offered_only_the_models_that_can_name_them(client, admin):
    study = make_study(opened=False, **SMALL)
    assert 'value="resnet50.a1_in1k"' in page(client, study, "settings/")
    study.class_set.classes.update(members=[])
    settings = page(client, study, "settings/")
    assert 'value="resnet50.a1_in1k"' not in settings
    assert "“lion” has no ImageNet members" in settings
    assert all(f'value="{name}"' in settings for name in catalogue.SUGGESTED)


def test_a_zero_shot_model_and_a_probe_are_recorded_frozen_exported_and_verified(client, admin, tmp_path):
    study = make_study(opened=False, **SMALL)
    study.class_set.classes.update(members=[])
    zero_shot = tiny_transformers.zero_shot(tmp_path / "siglip")
    probe = f"probe:{tiny_transformers.image_classifier(tmp_path / 'vit')}"
    chosen = {
        "other_networks": f"{zero_shot}\n{probe}",
        "prompt_template": "a sketch of {}",
        "machines_see_square": "on",
    }
    assert "need a training collection" in save(client, study, **chosen).content.decode()
    chosen["training"] = make_collection(4, study.class_set).pk
    assert "“puma” is not one of" in save(client, study, **chosen, class_prompts="puma: red").content.decode()
    assert save(client, study, **chosen, class_prompts="\r\nTiger: green\r\n").status_code == 302
    studies.open_study(study)
    play(study)
    run_jobs()
    assert not study.jobs.exclude(status=Job.Status.DONE).exists()
    assert "on CPU" in page(client, study)
    assert all(each.last_frame_answer == each.cell.label for each in LadderScores.objects.filter(observer__name=probe))

    save(client, study, prompt_template="a photo of {}", machines_see_square="")
    assert (study.prompt_template, study.machines_see_square) == ("a sketch of {}", True)
    assert "such as “a sketch of lion”" in study.observers.get(name=zero_shot).description

    folder, swaps = unpacked(study, tmp_path), {zero_shot: zero_shot, probe: probe}
    assert [row["prompt"] for row in read(folder / "prompts.csv")] == ["a sketch of lion", "green", "a sketch of wolf"]
    assert all("participants’ square" in row["input_handling"] for row in read(folder / "observers.csv"))
    assert len(verify(folder).unchecked) == 2  # a bundle does not choose which folders are read
    report = verify(folder, paths=True, models=swaps)
    assert (report.differences, report.unchecked, report.verdicts > 0) == ([], [], True)
    change_row(folder / "observers.csv", input_handling="its middle")
    assert any("in the study its middle" in line for line in verify(folder, models=swaps).differences)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"prompt_template": "a photo"}, "where the class’s name should go"),
        ({"chat_question": "What?"}, "where the list of classes should go"),
        ({"class_prompts": "lion"}, "a colon, and its prompt"),
        ({"class_prompts": "lion: a\nLion\tb"}, "has two prompts"),
        ({"other_networks": "chat:seer"}, "an admin sets with LACONIC_CHAT_URL"),
    ],
)
def test_a_bad_setting_says_why(client, admin, changes, message):
    assert message in save(client, make_study(opened=False, **SMALL), **changes).content.decode()


def test_a_draft_gives_notice_and_sends_no_photo_until_it_opens(client, admin, server, tmp_path):
    study = make_study(opened=False, **SMALL)
    save(client, study, other_networks="chat:seer")
    run_jobs()
    assert len(server.requests) == 1  # plain grey
    assert "Photos will leave this site: chat:seer sends them, whole and reduced, to 127.0.0.1" in page(client, study)
    assert "up to about 15 requests" in page(client, study)
    studies.open_study(study)
    play(study)
    run_jobs()
    assert 9 < (sent := len(server.requests)) <= 15
    assert [each.last_frame_answer for each in LadderScores.objects.order_by("cell__label")] == list(CLASSES)
    assert not study.jobs.filter(kind=Job.Kind.SEARCH).exists()

    studies.open_study(copy := studies.copy_study(study, admin, simulated=True))
    play(copy)
    run_jobs()
    report = verify(folder := unpacked(copy, tmp_path))
    assert (report.differences, report.unchecked, report.verdicts, len(server.requests)) == ([], [], 3, sent)
    with zipfile.ZipFile(tmp_path / "bundle.zip") as bundle:
        assert not any(KEY.encode() in bundle.read(name) for name in bundle.namelist())
    change_row(folder / "prompts.csv", prompt="Another question")
    assert any("no reply is stored" in line for line in verify(folder).differences)
    studies.delete_study(copy)
    assert ChatReply.objects.count() == 2 * sent


def test_an_open_study_asks_before_a_chat_model_starts_and_then_keeps_it_as_it_was(client, admin, server, monkeypatch):
    study, chosen = make_study(**SMALL), {"other_networks": "chat:seer", "chat_question": "Is it {}?"}
    assert "Photos will leave this site" in save(client, study, **chosen).content.decode()
    assert names(study) == []
    save(client, study, **chosen, send_photos="on")
    server.script.append((404, {}, f"No such model for {KEY}"))
    monkeypatch.setattr(endpoint, "REST", 0)
    run_jobs()
    assert "status 404: No such model for [key]" in page(client, study)
    client.post(f"/studies/{study.slug}/jobs/?verb=retry&observer={study.observers.get().pk}")
    run_jobs()
    assert (study.observers.get().prompts, LadderScores.objects.count()) == (["Is it lion, tiger, wolf?"], 3)
    monkeypatch.setenv(endpoint.PARAMETERS, '{"temperature": 1}')
    observers._loaded_revisions.cache_clear()
    with pytest.raises(LaconicError, match="The study began with seer"):
        classifier_of(study.observers.get())


def replies(study):
    return set(ChatReply.objects.filter(observer__study=study).values_list("request", flat=True))


def opened_with_chat_model(wait=True, **design):
    study = make_study(False, **SMALL | {"reductions": ["crop"]} | design)
    study.observers.create(name="chat:seer")
    studies.open_study(study)
    if wait:
        run_jobs()
    return study


@pytest.mark.parametrize(("kind", "square"), [("steered", False), ("steered", True), ("ladder", False)])
def test_erasing_takes_the_replies_about_a_persons_images_and_leaves_those_about_frames(server, kind, square):
    with_chat_model = partial(opened_with_chat_model, machines_see_square=square)
    of_frames = replies(source := with_chat_model(kind=kind, ladder_steps=4))
    session = play(source, steps=3)
    queue_missing(source)
    design = {"kind": "cross_test", "origins": ["people"], "shows_descendants": True}
    test = with_chat_model(source=source, collection=source.collection, **design)
    assert (replies(source) > of_frames) == (kind == "steered") and len(replies(test)) > 3
    withdraw(session)
    assert replies(source) == of_frames and len(replies(test)) == 1  # about plain grey


@pytest.mark.parametrize("asker", [Job.Kind.CROSS, Job.Kind.SCORE])
@pytest.mark.parametrize("arrival", ["before the commit", "after the commit"])
def test_a_reply_that_is_on_its_way_during_erasing_is_not_kept(
    server, monkeypatch, django_capture_on_commit_callbacks, asker, arrival
):
    before = replies(source := opened_with_chat_model(kind="steered", ladder_steps=4))
    session, ask = play(source, steps=3), ChatModel._ask
    if asker == Job.Kind.CROSS:
        queue_missing(source)
    else:
        design = {"kind": "cross_test", "origins": ["people"], "shows_descendants": True}
        opened_with_chat_model(wait=False, source=source, collection=source.collection, **design)

    def ask_during_erasing(model, images):
        with django_capture_on_commit_callbacks(execute=True):
            withdraw(session)
            if arrival == "before the commit":
                return ask(model, images)
        return ask(model, images)

    monkeypatch.setattr(ChatModel, "_ask", ask_during_erasing)
    run_jobs()
    assert session.withdrawn_at and set(ChatReply.objects.values_list("request", flat=True)) == before
    assert not CrossVerdict.objects.exists() and not LadderScores.objects.filter(cell__role="erased").exists()
    assert not Job.objects.filter(kind=asker).exclude(status=Job.Status.DONE).exists()
