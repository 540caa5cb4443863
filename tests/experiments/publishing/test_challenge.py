import hashlib
import io
import json

import pytest
from click.testing import CliRunner
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from experiments.domain.base import allowances, store
from experiments.domain.design.studies import set_observers, set_status
from experiments.domain.play import sessions
from experiments.domain.publishing import challenges, publicity
from experiments.models import FrozenSet, Job, Observer, Photo, Study, Submission, Trial
from experiments.views.publishing.challenge import SCORES_PER_ADDRESS
from laconic.cli import main
from laconic.core.errors import LaconicError
from laconic.core.reductions import parse_setting
from tests.factories import CLASSES, make_collection, make_study, make_user, run_jobs
from tests.galleries import PLATFORM_ID, as_user, finished_study, rows, study_sharing, unzipped

pytestmark = pytest.mark.django_db


def freeze(study, public=True, rules="Be fair."):
    frozen = challenges.freeze(study, rules, "For research only.")
    run_jobs()
    if public:
        challenges.publish(frozen.challenge)
    return FrozenSet.objects.get(pk=frozen.pk)


def root(frozen):
    return f"/challenge/{frozen.challenge.study.slug}/v{frozen.version}/"


def predictions(frozen, wrong=0):
    other = {"lion": "tiger", "tiger": "wolf", "wolf": "lion"}
    labels = [other[image["label"]] if n < wrong else image["label"] for n, image in enumerate(frozen.images)]
    return "id,label\n" + "".join(f"{image['id']},{x}\n" for image, x in zip(frozen.images, labels, strict=True))


def submit(frozen, content, name="Mine", client=None, fields=(), **request):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = "predictions.csv"
    client = client or Client(enforce_csrf_checks=True)
    return client.post(root(frozen), {"file": file, "name": name, **dict(fields)}, **request)


def board(frozen):
    return [(row.rank, row.entry and row.entry.name) for row in Client().get(root(frozen)).context["standings"]]


def test_the_test_set_is_each_cells_middle_right_guess_and_never_changes(client):
    study = finished_study(players=3)
    frozen = freeze(study)
    download = client.get(root(frozen) + "test-set.zip").getvalue()
    assert hashlib.sha256(download).hexdigest() == frozen.sha256
    files, labels = unzipped(client.get(root(frozen) + "test-set.zip")), {i["id"]: i["label"] for i in frozen.images}
    assert {labels[row["id"]]: files[row["file"]] for row in rows(files["manifest.csv"])} == {
        trial.cell.label: store.render_png(trial.photo.digest, parse_setting(trial.setting))
        for trial in Trial.objects.filter(step=2)
    }
    with pytest.raises(LaconicError, match="Nothing has changed"):
        freeze(study)

    sessions.exclude(study.sessions.latest("pk"), "Too fast")
    second = freeze(study)
    assert (second.version, second.provisional, frozen.provisional) == (2, 3, 0)
    assert client.get(f"/challenge/{study.slug}/").context["frozen"] == second
    assert client.get(root(frozen) + "test-set.zip").getvalue() == download
    assert "another version" in submit(second, predictions(frozen)).json()["problems"]["file"][-1]


def test_freezing_needs_right_guesses():
    unplayed, played = make_study(owner=make_user()), finished_study()
    for study, needed in ((unplayed, {"with_provisional": "on"}), (played, {})):
        page = as_user(study.owner).post(f"/studies/{study.slug}/challenge/", {"rules": "R", "terms": "T", **needed})
        assert (page.status_code, "nothing to freeze" in page.text) == (400, True)
    assert not FrozenSet.objects.exists()


def test_the_download_tells_neither_answers_nor_participants(client):
    study = finished_study(per_class=7)
    for photo in Photo.objects.all():
        photo.author, photo.url, photo.changes = "Ada", f"https://example.org/{photo.label}", f"kept the {photo.label}"
        photo.save()
    frozen = freeze(study)
    files = unzipped(client.get(root(frozen) + "test-set.zip"))
    sample = files.pop("sample_submission.csv")
    del files["classes.tsv"]
    rest = b"".join([*files.values(), *map(str.encode, files)])
    for secret in (*CLASSES, PLATFORM_ID, *(image["digest"][:8] for image in frozen.images)):
        assert secret.encode() not in rest
    assert b"Ada" in files["credits.csv"]
    assert [image["digest"] for image in frozen.images] != [cell.photo.digest for cell in study.cells.order_by("pk")]
    assert [image["label"] for image in frozen.images] != sorted(image["label"] for image in frozen.images)
    assert sample == client.get(root(frozen) + "sample_submission.csv").getvalue()
    assert submit(frozen, sample).json()["scores"]["overall"]["wrong"] > 0


def test_the_studys_classifiers_and_chance_start_the_leaderboard(client):
    study = finished_study(baselines=["mean-image"])
    frozen = freeze(study)
    assert board(frozen) == [(1, "mean-image"), (None, None)]
    assert "66.7%" in client.get(root(frozen)).text

    late = Observer(name="nearest-neighbour", training=make_collection(8, study.class_set))
    set_observers(study, [*study.observers.all(), late])
    assert "Not scored yet" in client.get(root(frozen)).text
    for _ in range(2):
        as_user(study.owner).post(f"/studies/{study.slug}/challenge/resume/")
    run_jobs()
    assert board(frozen) == [(1, "mean-image"), (1, "nearest-neighbour"), (None, None)]
    assert not Job.objects.exclude(status=Job.Status.DONE)


def test_anyone_sees_their_score_and_it_is_listed_once_approved(client):
    study = finished_study()
    frozen, tab = freeze(study), f"/studies/{study.slug}/challenge/"
    page = submit(frozen, predictions(frozen, 1), "<i>Net</i>", headers={"Accept": "text/html"}, follow=True)
    assert "33.3%" in page.text
    submit(frozen, predictions(frozen, 3), "Worst")
    assert board(frozen) == [(None, None)]
    assert "&lt;i&gt;Net" in as_user(study.owner).get(tab).text

    first, worst = Submission.objects.order_by("pk")
    other = finished_study()
    for user, slug in ((other.owner, study.slug), (other.owner, other.slug)):
        address = f"/studies/{slug}/challenge/submissions/{first.pk}/"
        assert as_user(user).post(address, {"status": "approved"}).status_code == 404
    for entry in (first, worst):
        as_user(study.owner).post(f"{tab}submissions/{entry.pk}/", {"status": "approved"})
    assert board(frozen) == [(1, "<i>Net</i>"), (None, None), (2, "Worst")]
    assert "<i>Net" not in client.get(root(frozen)).text
    assert first.token not in client.get(root(frozen)).text
    as_user(study.owner).post(f"{tab}submissions/{first.pk}/", {"status": "declined"})
    assert board(frozen) == [(None, None), (1, "Worst")]


def test_a_faulty_submission_is_explained_and_not_scored(settings):
    frozen = freeze(finished_study())
    good = predictions(frozen)
    for content, fields, words in (
        (good.rsplit("\n", 2)[0], {}, f"Images with no row (1): {frozen.images[-1]['id']}"),
        ("", {}, "empty"),
        ("id,guess\n", {}, "needs a column named"),
        (good.encode("utf-16"), {}, "UTF-8"),
        (good, {"url": "javascript:alert(1)"}, "valid URL"),
        (good, {"name": ""}, "required"),
    ):
        page = submit(frozen, content, fields=fields, headers={"Accept": "text/html"})
        assert (page.status_code, words in page.text) == (400, True), words
    assert submit(frozen, good + "\n" * settings.LARGEST_ANONYMOUS_REQUEST).status_code == 413
    assert not Submission.objects.exists()


def test_scores_are_limited_by_address_and_refused_files_cost_none(monkeypatch):
    monkeypatch.setattr(allowances, "PERIOD_SECONDS", 10**9)  # so that none ends during the test
    frozen = freeze(finished_study())
    assert submit(frozen, "id,label\n").status_code == 400
    statuses = [submit(frozen, predictions(frozen)).status_code for _ in range(SCORES_PER_ADDRESS + 1)]
    assert statuses == [201] * SCORES_PER_ADDRESS + [429]
    assert Submission.objects.count() == SCORES_PER_ADDRESS
    assert submit(frozen, predictions(frozen), REMOTE_ADDR="127.0.0.2").status_code == 201


def test_it_is_private_until_its_owner_publishes_it(client):
    study = finished_study()
    frozen, change = freeze(study, public=False), f"/studies/{study.slug}/challenge/change/"
    member = as_user(study.members.create(username="member"))

    def statuses(visitor):
        parts = ("", "test-set.zip", "sample_submission.csv", "examples/0.png")
        responses = [visitor.get(root(frozen) + part) for part in parts]
        assert all(response.getvalue() for response in responses)
        return {response.status_code for response in responses}

    assert member.post(change, {"deed": "publish"}).status_code == 403
    assert (statuses(client), statuses(as_user(make_user())), statuses(member)) == ({404}, {404}, {200})
    assert submit(frozen, predictions(frozen)).status_code == 404
    as_user(study.owner).post(change, {"deed": "publish"})
    assert statuses(client) == {200}
    as_user(study.owner).post(change, {"deed": "take_down"})
    assert statuses(client) == {404}


def test_its_images_and_answers_are_held_while_a_study_uses_one_photo(client):
    study = finished_study()
    frozen = freeze(study)
    challenges.release_answers(frozen.challenge)
    other = study_sharing(study.cells.first().photo)
    for part in ("test-set.zip", "examples/0.png", "answers.csv"):
        assert client.get(root(frozen) + part).status_code == 404
        assert part not in client.get(root(frozen)).text
    set_status(other, Study.Status.CLOSED)
    assert unzipped(client.get(root(frozen) + "test-set.zip"))


def test_no_gallery_shows_its_photos_until_the_answers_are_released(client):
    study = finished_study()
    frozen, gallery = freeze(study), f"/gallery/{study.slug}/"
    publicity.publish_gallery(study, "For research only.")
    challenges.take_down(frozen.challenge)
    assert not client.get(gallery).context["cards"]
    challenges.publish(frozen.challenge)
    assert "may have been public" not in client.get(root(frozen)).text
    for address in (root(frozen) + "answers.csv", f"{gallery}photos/{study.cells.first().photo_id}/original.png"):
        assert client.get(address).status_code == 404

    as_user(study.owner).post(f"/studies/{study.slug}/challenge/change/", {"deed": "release_answers"})
    assert len(client.get(gallery).context["cards"]) == 3
    answers = client.get(root(frozen) + "answers.csv").getvalue()
    assert "after the answers were out" in client.get(submit(frozen, answers).json()["page"]).text


def test_a_challenge_on_photos_that_a_gallery_has_shown_says_so(client):
    study = finished_study()
    publicity.publish_gallery(study, "For research only.")
    assert "may have been public" in client.get(root(freeze(study))).text


def test_bots_test_set_says_so_and_is_never_public(client):
    study = finished_study(is_simulated=True)
    frozen, owner = freeze(study, public=False), as_user(study.owner)
    owner.post(f"/studies/{study.slug}/challenge/change/", {"deed": "publish"})
    assert client.get(root(frozen)).status_code == 404
    assert "as bots typically needed" in owner.get(root(frozen)).text
    assert b"SIMULATED" in unzipped(owner.get(root(frozen) + "test-set.zip"))["README.txt"]


def test_pages_take_no_more_queries_as_entries_arrive():
    study = finished_study()
    frozen, owner = freeze(study), as_user(study.owner)
    counts = []
    for _ in range(2):
        submit(frozen, predictions(frozen), client=owner)
        Submission.objects.update(status=Submission.Status.APPROVED)
        with CaptureQueriesContext(connection) as captured:
            owner.get(root(frozen))
            owner.get(f"/studies/{study.slug}/challenge/")
        counts.append(len(captured))
    assert counts[0] == counts[1]


def test_the_command_scores_offline_as_the_site_does(tmp_path):
    study = finished_study(per_class=2)
    frozen, owner = freeze(study), as_user(study.owner)
    for name in ("test-set.zip", "answers.csv"):
        (tmp_path / name).write_bytes(owner.get(root(frozen) + name).getvalue())
    (tmp_path / "mine.csv").write_text(predictions(frozen, 2))
    files = [tmp_path / "test-set.zip", tmp_path / "mine.csv", "--answers", tmp_path / "answers.csv"]
    result = CliRunner().invoke(main, ["challenge", "score", *map(str, files), "--json"])
    assert json.loads(result.output) == submit(frozen, predictions(frozen, 2)).json()["scores"]
