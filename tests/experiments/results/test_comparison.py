"""The answer to "who needs less?", from a study's rows to its page, last page and exports."""

import io
import random

import numpy as np
import pandas as pd
import pytest

from experiments.domain.base import jobs
from experiments.domain.design.studies import open_study
from experiments.domain.play import recap
from experiments.domain.play.assignment import next_trial
from experiments.domain.publishing import replays
from experiments.domain.results import reports
from experiments.domain.results.export.tables import tables_of, write_table
from experiments.models import Job, MachineResult, Trial
from experiments.worker.foreground import SCORING, work_through
from experiments.worker.runner import work_once
from experiments.worker.study_data import study_data
from laconic.analysis.report import report
from tests import sighted
from tests.factories import act, join, make_collection, make_study, make_user, play

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _plugins(monkeypatch):
    monkeypatch.setenv("LACONIC_CLASSIFIERS", sighted.PLUGINS)


def study_with(*classifiers, **fields):
    study = make_study(opened=False, **{"reductions": ["resolution"], "trials_per_person": 8, "per_class": 4} | fields)
    for name in classifiers:
        study.observers.create(name=name)
    open_study(study)
    return study


def played(*classifiers, **fields):
    study, luck = study_with(*classifiers, **fields), random.Random(1)
    work_through(study, SCORING)
    for person in range(6):
        play(study, lambda turn: "right" if luck.random() < 0.8 else "wrong", steps=2 + person % 3)
    return study


def comparison(study):
    return report(study_data(study))["comparison"].set_index("observer")


def exported(study, name):
    write_table(study, tables_of(study)[name], file := io.BytesIO())
    return pd.read_csv(io.BytesIO(file.getvalue()))


def test_sight_decides_the_factor_and_temperature_does_not():
    found = comparison(played("keen", "cocksure", "dim"))
    factors = ["factor", "factor_low", "factor_high"]
    assert found.loc["cocksure", factors].tolist() == found.loc["keen", factors].tolist()
    assert found.loc["dim", "factor"] > 2 * found.loc["keen", "factor"]


def test_two_classes_and_a_label_only_classifier_get_an_answer():
    collection = make_collection(per_class=6)
    collection.photos.filter(label="wolf").delete()
    collection.class_set.classes.filter(name="wolf").delete()
    study = played("keen", "dim", "terse", collection=collection)
    found = comparison(study)
    assert found["factor_high"].notna().all() and (found["machine_best_accuracy"] > 0.9).all()
    assert found.loc["dim", "factor"] > found.loc["keen", "factor"]
    assert not study.jobs.filter(kind="search", observer__name="terse").exists()
    confidences = exported(study, "machine_scores").query("observer == 'terse'")["confidence"]
    assert {1, 2, 3} <= set(confidences) <= set(range(1, 8))


def test_the_exports_are_enough_to_work_out_the_factor_again():
    study = played("cocksure")
    trials = exported(study, "trials").query("counted and outcome != 'abandoned'")
    scores = exported(study, "class_scores").pivot(index=["photo", "step"], columns="class", values="score")
    frames = exported(study, "frames").set_index(["photo", "step"])[["bytes"]]
    frames["answer"], frames["sure"] = scores.idxmax(axis=1), np.diff(np.log(np.sort(scores)))[:, -1]
    frames = frames.drop(0, level="step")
    highest = frames["sure"].unstack().ffill(axis=1).cummax(axis=1)
    wanted, points = trials["recognised"].sum(), []
    for caution in [-np.inf, *np.quantile(highest, np.arange(1, 51) / 50, method="lower")]:
        guesses = (
            pd.concat([frames[frames["sure"] > caution], frames.groupby("photo").tail(1)]).groupby("photo").first()
        )
        guesses = guesses.loc[trials["photo"]]
        right = guesses["bytes"][guesses["answer"].to_numpy() == trials["label"].to_numpy()]
        points.append((len(right), np.log(right).sum()))
        if len(right) >= wanted:
            break
    hits, sums = zip(*points[-2:], strict=True)
    logs = np.interp(wanted, hits, sums) / np.clip(wanted, hits[0], hits[-1])
    factor = np.exp(logs - np.log(trials["bytes"][trials["recognised"]]).mean())
    assert comparison(study).loc["cocksure", "factor"] == pytest.approx(factor)
    assert (
        exported(study, "machine_results")["matched_bytes"].tolist()
        == guesses["bytes"].groupby("photo").first().tolist()
    )


def test_every_ladder_is_scored_before_any_search_and_the_answer_does_not_wait(client, monkeypatch):
    monkeypatch.setattr(reports, "draw", lambda *arguments: b"")
    study = study_with("keen", "dim", owner=make_user())
    while jobs.waiting().first().kind != Job.Kind.SEARCH:
        work_once()
    assert [observer.ladder_scores.count() for observer in study.observers.all()] == [12, 12]
    for _ in range(5):
        play(study, steps=3)
    client.force_login(study.owner)
    client.get(address := f"/studies/{study.slug}/results/")
    work_once()
    page = client.get(address).text
    assert not MachineResult.objects.exists()
    assert page.index("At people’s 100% accuracy") < page.index("keen</span> has searched 0 of 12")
    assert "did not report how it crops or resizes" in page and "mean probability" not in page


def test_a_right_guess_at_the_void_is_luck_everywhere(client):
    study = study_with(trials_per_person=4, owner=make_user())
    session = play(study, steps=0)
    assert recap.standings(recap.rounds(session)) == [("", 0, 4, None)]
    assert "0 / 4" in client.get(f"/run/{session.key}/").text
    assert not exported(study, "trials")["recognised"].any()
    assert report(study_data(study))["outcomes"].loc[0, ["recognised", "right_at_void"]].tolist() == [0, 4]

    cell, gone = session.trials.first().cell, join(study)
    next_trial(gone.token)
    act(gone, "enhance")
    gone.trials.update(outcome=Trial.Outcome.ABANDONED, cell=cell, photo=cell.photo)
    assert list(replays.of_person(cell, "").options.values()) == ["Lucky guess at the void"]
    client.force_login(study.owner)
    gallery = client.get(f"/studies/{study.slug}/gallery/").text
    assert "0 of 1 right" in gallery and "0 of 2 right" not in gallery


def test_the_last_page_shows_each_machine_at_its_matched_guess(client):
    study = played("keen")
    session = study.sessions.last()
    results = exported(study, "machine_results").set_index("photo")
    for trial, _, (_, guess) in recap.rounds(session):
        picture = client.get(f"/run/{session.key}/{trial.position}/{guess.picture}.png")
        assert len(picture.content) == results.loc[trial.photo_id, "matched_bytes"]
    assert client.get(f"/run/{session.key}/0/99.png").status_code == 404
