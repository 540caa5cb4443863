import io
from datetime import timedelta
from xml.etree import ElementTree

import pandas as pd
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from experiments.domain.base import store
from experiments.domain.design.cross_tests import origins_of
from experiments.domain.design.studies import open_study
from experiments.domain.monitoring.participant_flow import participant_flow
from experiments.domain.play import sessions
from experiments.domain.play.assignment import next_trial
from experiments.domain.results import reports
from experiments.domain.results.cross_classification import queue_missing
from experiments.domain.results.minimal_images import minimal_images
from experiments.models import Job, LadderScores, MachineResult, Report, Session, Study, Trial
from experiments.worker.observers import classifier_of
from experiments.worker.study_data import study_data
from laconic.analysis.report import report
from laconic.core.reductions import render
from tests.factories import act, join, make_study, make_user, play, run_jobs

pytestmark = pytest.mark.django_db
BASELINES = ["mean-image", "nearest-neighbour"]


@pytest.fixture
def owner(client):
    user = make_user()
    client.force_login(user)
    return user


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing takes most of a job's time, and other tests look at it."""
    monkeypatch.setattr(reports, "draw", lambda *arguments: b"")


def small_study(**fields):
    study = make_study(**{"per_class": 2, "reductions": ["colour"], "trials_per_person": 6, "ladder_steps": 4} | fields)
    run_jobs()
    return study


def cross_test_of(source, **fields):
    design = {"kind": "cross_test", "source": source, "origins": list(origins_of(source)), "owner": source.owner}
    return small_study(collection=source.collection, **design | fields)


def address(study, rest=""):
    return f"/studies/{study.slug}/results/{rest}"


def computed(client, study, rest=""):
    """The page, once the workers have done all that it asked for."""
    while 'id="waiting"' in (page := client.get(address(study, rest)).text):
        run_jobs()
        assert not Job.objects.filter(status="failed").values_list("error").first()
    return page


def table(client, study, name):
    return pd.read_csv(io.BytesIO(client.get(address(study, f"{name}.csv")).content))


def tables_of(study):
    return report(study_data(study))


def test_every_figure_of_a_simulated_study_downloads_and_says_bots(client, owner):
    study = small_study(owner=owner, baselines=BASELINES, is_simulated=True)
    for outcome in ["right"] * 4 + ["wrong"]:
        play(study, outcome)
    page = computed(client, study)
    assert "Up to date" in page and "say nothing about people" in page and "People" not in page
    figures = Report.objects.get().facts["figures"]
    assert {
        "recognition",
        "cautions",
        "factors-colour",
        "information",
        "classes-minimal",
        "matrix",
        "confusion",
        "flow",
    } < set(figures)
    for name in figures:
        svg = client.get(address(study, f"{name}.svg"))
        assert svg["Content-Disposition"].endswith(f'{name}-simulated.svg"')
        assert "bots, not people" in "".join(ElementTree.fromstring(svg.content).itertext())
        assert table(client, study, name)["simulated"].all()
    assert client.get(address(study, "recognition.pdf")).content.startswith(b"%PDF")
    assert client.get(address(study, "methods.txt")).text.startswith("SIMULATED")
    row = table(client, study, "information").iloc[0]
    assert (row["observer"], row["recognised"], row["attempts"], row["encoder"]) == (
        "Bots (simulated)", 24, 30, study.encoder,
    )  # fmt: skip
    assert "wolf" in client.get(address(study, "classes/?method=minimal")).text


def test_only_counted_trials_after_the_void_are_measured():
    study = small_study()
    careful = play(study, steps=2)
    play(study, steps=0)
    play(study, "gave_up", trials=2)
    sessions.exclude(play(study, steps=1), "Too quick")
    preview = join(study)
    Session.objects.filter(pk=preview.pk).update(is_preview=True)
    play(study, steps=1, session=preview)
    found = tables_of(study)
    (row,) = found["information"].itertuples()
    ratios = [trial.bytes / trial.cell.original_bytes for trial in careful.trials.all()]
    assert (row.recognised, row.attempts, row.at_most) == (6, 14, False)
    assert row.median_ratio == pytest.approx(pd.Series(ratios).median())
    assert found["outcomes"].iloc[0][["recognised", "right_at_void", "gave_up", "trials"]].tolist() == [6, 6, 2, 14]


@pytest.mark.usefixtures("undrawn")
def test_a_thin_study_says_at_most_provisional_and_too_little_data(client, owner):
    study = small_study(owner=owner)
    play(study, steps=1)
    page = computed(client, study)
    assert "at most " in page and "too little data" in page and "Add classifiers" in page
    assert "6 rest on fewer than three right guesses" in page


@pytest.mark.usefixtures("undrawn")
def test_an_empty_study_says_what_to_do_next(client, owner):
    study = make_study(opened=False, owner=owner, per_class=2)
    assert "Check and open the study" in client.get(address(study)).text
    assert not study.jobs.exists()
    open_study(study)
    assert "Get the link" in computed(client, study)
    assert client.get(address(study, "recognition.svg")).status_code == 404
    assert client.get(address(study, "classes/")).status_code == 302


@pytest.mark.usefixtures("undrawn")
def test_results_that_are_behind_the_data_say_so_until_a_worker_catches_up(client, owner):
    study = small_study(owner=owner)
    first, second = play(study), play(study, trials=2)
    changes = [
        lambda: play(study, session=second, trials=1),
        lambda: sessions.exclude(first, "Asleep"),
        lambda: (sessions.include(first), sessions.exclude(second, "Asleep")),
    ]
    assert "Up to date" in computed(client, study)
    for change, trials in zip(changes, [9, 3, 6], strict=True):
        change()
        assert all("Out of date" in client.get(address(study)).text for _ in range(2))
        assert "out-of-date" in client.get(address(study, "flow.csv"))["Content-Disposition"]
        assert study.jobs.filter(kind="results").count() == 1
        assert client.get(address(study, "progress/")).json()["is_waiting"]
        assert "Out of date" not in computed(client, study)
        assert Report.objects.get().facts["flow"]["trials"]["counted"] == trials
    sessions.withdraw(first)
    assert not Report.objects.exists()  # since it held their answers
    assert "Out of date" not in computed(client, study)
    assert Report.objects.get().facts["flow"]["trials"]["counted"] == 0


@pytest.mark.usefixtures("undrawn")
def test_a_failed_job_is_shown_and_waits_to_be_retried(client, owner):
    study = small_study(owner=owner)
    play(study)
    client.get(address(study))
    study.jobs.filter(kind="results").update(status="failed", error="The disk is full.")
    assert "The disk is full." in client.get(address(study)).text
    assert not study.jobs.filter(status="queued").exists()
    client.post(address(study, "retry/"))
    assert "Up to date" in computed(client, study)


def test_every_classifier_names_every_image_once_and_follows_a_new_representative():
    study = small_study(baselines=BASELINES)
    play(study, steps=3)
    for _ in range(2):
        queue_missing(study)
    assert study.jobs.filter(kind="cross", status="queued").count() == len(BASELINES)
    run_jobs()
    play(study, steps=1)
    queue_missing(study)
    run_jobs()
    names, images = study.class_set.mapping().names, list(minimal_images(study))
    for observer in study.observers.all():
        scores = classifier_of(observer).probabilities(
            [render(store.source(image.cell.photo.digest), image.setting) for image in images]
        )
        stored = [observer.cross_verdicts.get(cell=image.cell, setting=str(image.setting)).answer for image in images]
        assert stored == [names[top] for top in scores.argmax(axis=1)]
    queue_missing(study)
    assert not study.jobs.filter(status="queued").exists()
    matrix = tables_of(study)["matrix"]
    assert matrix[matrix["own_images"]]["accuracy"].tolist() == [1] * 4
    assert matrix[matrix["method"] == "people"][["images", "provisional"]].to_numpy().tolist() == [[6, 6]] * 2


@pytest.mark.usefixtures("undrawn")
def test_a_cross_test_fills_the_human_column_and_nothing_else(client, owner):
    study = small_study(owner=owner, baselines=["mean-image"])
    play(study)
    before = tables_of(study)
    test, bots = cross_test_of(study, baselines=["mean-image"]), cross_test_of(study, is_simulated=True)
    for _ in range(4):
        play(test, "wrong")
    play(bots, "right")
    assert "24 cross-test trials" in computed(client, study)
    after = tables_of(study)
    for name in ("comparison", "information", "outcomes", "confusion"):
        pd.testing.assert_frame_equal(before[name], after[name])
    people = pd.concat([after["matrix"], after["originals"]]).query("observer == 'People'")
    assert people["judgements"].sum() == 24 and not people["accuracy"].any()

    page = computed(client, test)
    assert "Who needs less" not in page and "cross-test study" in page
    assert set(table(client, test, "matrix")["observer"]) == {"People", "mean-image"}
    by_bots = tables_of(bots)["matrix"]
    assert set(by_bots["observer"]) == {"Bots (simulated)"} and "Bots (simulated)" not in set(by_bots["maker"])
    play(test, trials=1)
    assert "Out of date" in client.get(address(study)).text


@pytest.mark.usefixtures("undrawn")
def test_weak_classifiers_are_marked_and_blank_like_results_can_be_left_out(client, owner):
    study = small_study(owner=owner, baselines=BASELINES)
    weak = MachineResult.objects.filter(observer__name="nearest-neighbour")
    MachineResult.objects.update(minimal_blank_like=False, confident_blank_like=False)
    weak.filter(cell__label="lion").update(minimal_blank_like=True, minimal_bytes=1)
    LadderScores.objects.filter(observer__name="nearest-neighbour", cell__label="lion").update(last_frame_answer="wolf")
    page = computed(client, study)
    assert 'Nearest neighbour</span> <span class="badge warning">worse than the mean image' in page
    assert 'Mean image</span> <span class="badge' not in page and "the machines stand alone" in page
    assert "2 of the searches’ images are blank-like" in page
    assert "information-without-blank-like.csv" in computed(client, study, "?blank=out")
    kept, left = (table(client, study, name).iloc[-1] for name in ("information", "information-without-blank-like"))
    assert (kept["measured"], kept["p5_bytes"], kept["blank_like"]) == (6, 1, 2)
    assert left["measured"] == 4 and left["p5_bytes"] > 60 and left["accuracy"] == kept["accuracy"]


@pytest.mark.usefixtures("undrawn")
def test_a_steered_study_does_not_claim_the_same_ladder(client, owner):
    study = small_study(owner=owner, baselines=["mean-image"], kind="steered", reductions=["crop"])
    play(study)
    page = computed(client, study)
    assert "a difference may come from the steering" in page and "climbed the fixed ladders" in page
    assert Report.objects.get().facts["figure_notes"][0].startswith("Steered study")


@pytest.mark.usefixtures("undrawn")
def test_methods_follow_the_settings_and_a_changed_encoder_is_announced(client, owner):
    study = small_study(owner=owner, time_limit=45, feedback=False)
    play(study)
    sessions.exclude(play(study), "<b>R&D</b> test run")
    Study.objects.update(encoder="older")
    page = computed(client, study)
    assert "Counts from the two cannot be compared" in page and "<b>R&D" not in page
    methods = client.get(address(study, "methods.txt")).text
    for words in ["6 photos of 3 classes", "limited to 45 s, and no feedback", "encoder older", "at most 4 steps"]:
        assert words in methods
    assert "Of 2 participants who arrived, 1 was excluded, and 1 was analysed" in methods
    assert "We excluded 1 by hand (<b>R&D</b> test run: 1)." in methods


@pytest.mark.usefixtures("undrawn")
def test_methods_admit_that_a_classifier_has_not_finished(client, owner):
    study = small_study(owner=owner, baselines=["mean-image"])
    run_jobs()
    computed(client, study)
    assert "finished only" not in client.get(address(study, "methods.txt")).text
    study.observers.get().results.first().delete()
    computed(client, study)
    assert "Mean image had finished only" in client.get(address(study, "methods.txt")).text


@pytest.mark.usefixtures("undrawn")
def test_the_flow_accounts_for_everybody_and_every_trial(client, owner):
    study = small_study(owner=owner, per_class=3, practice_trials=1)
    play(study)
    sessions.withdraw(play(study))
    sessions.exclude(play(study, trials=3), "Asleep")
    Session.objects.filter(pk=join(study).pk).update(status="no_consent")
    join(study)
    gone, playing = play(study, trials=2), play(study, trials=2)
    for session in (gone, playing):
        next_trial(session.token)
        act(session, "enhance")
    gone.trials.update(last_action_at=timezone.now() - timedelta(hours=1))
    computed(client, study)
    flow = participant_flow(study)
    assert [row.participants for row in table(client, study, "flow").itertuples()] == [7, 1, 0, 6, 1, 1, 1, 3]
    assert flow["trials"] == {"counted": 9, "abandoned": 1, "under_way": 1, "checks": 3, "excluded": 3}
    assert Trial.objects.count() == 9 + 1 + 3 + 3


@pytest.mark.usefixtures("undrawn")
def test_the_page_is_private_and_its_queries_do_not_grow(client, owner):
    study, counts = small_study(owner=owner), []
    for people in (5, 5):  # fewer have their first images shown too
        for _ in range(people):
            play(study)
        computed(client, study)
        with CaptureQueriesContext(connection) as queries:
            client.get(address(study))
        counts.append(len(queries))
    assert counts[0] == counts[1]
    for rest in ("nothing.csv", "comparison.svg", "recognition.png", "flow-without-blank-like.csv"):
        assert client.get(address(study, rest)).status_code == 404
    client.force_login(make_user())
    for rest in ("", "classes/", "progress/", "recognition.csv", "methods.txt"):
        assert client.get(address(study, rest)).status_code == 404
