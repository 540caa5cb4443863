import csv
import io
from itertools import cycle
from math import log

import pytest
from click.testing import CliRunner

from experiments.domain.design.studies import set_status
from experiments.domain.play import enrolment
from experiments.domain.play.preparation.answers import save_closing
from experiments.domain.results import reports
from experiments.domain.results.export.protocol import protocol
from experiments.domain.results.export.tables import tables_of, write_table
from experiments.models import Cell, Job, Report, Session
from experiments.models.trials import new_token
from laconic.cli import results as results_command
from laconic.core.factors import values_of
from tests.conditions import inversion_study
from tests.experiments.api.test_api_roles import API, caller
from tests.factories import act, join, make_user, play, run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def few_figures(monkeypatch):
    """Only the splits' figures are drawn, since drawing takes most of the time."""
    draw = reports.draw
    monkeypatch.setattr(
        reports, "draw", lambda name, *more: draw(name, *more) if name.startswith(("contrasts", "split")) else b"<svg/>"
    )


def results(client, study, query=""):
    study.members.add(user := make_user())
    client.force_login(user)
    run_jobs()
    reports.state_of(study)
    run_jobs()
    assert not list(study.jobs.filter(status=Job.Status.FAILED).values_list("error", flat=True))
    return client.get(f"/studies/{study.slug}/results/{query}")


def is_inverted(turn):
    return "inverted" in Cell.objects.get(pk=turn.cell_id).condition


def play_longer_when(study, needs_more, session=None):
    session = session or join(study)
    while play(study, lambda turn: wait(session, turn, needs_more), 2, 1, session=session).status == "playing":
        pass
    return session


def wait(session, turn, needs_more):
    for _ in range(2 * needs_more(turn)):
        act(session, "enhance", turn.moves[0])
    return "right"


def test_a_factor_splits_the_page_the_files_the_methods_and_the_command(client, tmp_path, monkeypatch):
    study = inversion_study(baselines=["mean-image"])
    for _ in range(6):
        play_longer_when(study, is_inverted)
    page = results(client, study)
    upright, inverted, _, machine = page.context["contrasts"]
    logs = {
        value: [
            log(size)
            for size in study.cells.filter(condition__contains=value)
            .exclude(trials=None)
            .values_list("trials__bytes", flat=True)
        ]
        for value in ("upright", "inverted")
    }
    assert log(inverted["contrast"]) == pytest.approx((sum(logs["inverted"]) - sum(logs["upright"])) / 24)
    assert (upright["trials"], inverted["people"], inverted["items"], inverted["finding"]) == (24, 6, 12, "higher")
    assert machine["contrast"] == pytest.approx(1, abs=0.02)  # it sees the colour, whichever way up
    assert "Inverted, people need " in page.text and "× the bytes (95% interval " in page.text
    assert "“orientation” was varied within each participant" in page.context["methods"]
    assert "versions of 12 items" in page.context["methods"]
    assert "× the raw bits" in client.get(f"/studies/{study.slug}/results/?measure=raw_bits").text
    table = client.get(f"/studies/{study.slug}/results/contrasts-1.csv").text
    assert [row["value"] for row in csv.DictReader(io.StringIO(table))] == ["upright", "inverted"] * 2
    for name in ("contrasts-1", "split-1-in-ratio"):
        assert "inverted" in client.get(f"/studies/{study.slug}/results/{name}.svg").text
    monkeypatch.setattr(results_command, "open_site", lambda: None)
    monkeypatch.setattr(reports, "draw", lambda *_: b"")
    printed = CliRunner().invoke(results_command.command, [study.slug, "-o", tmp_path / "out"]).stdout
    assert "By orientation, against “upright” (contrasts-1.csv):\nResolution: Inverted, people need " in printed
    assert caller(study.members.get()).get(f"{API}studies/{study.slug}/results").json()["summary"] == printed


def test_groups_come_from_the_link_and_from_answers_which_may_come_late(client):
    questions = [{"text": "Do you watch birds?", "options": ["No", "Yes"]}]
    design = {"link_groups": ["novice", "expert"], "questions": questions, "group_question": 1}
    study = inversion_study(kind="steered", factors=[], baselines=["mean-image"], trials_per_person=4, **design)
    people = []
    for group in ["novice", "expert"] * 5:
        session = Session.objects.get(key=enrolment.enrol(study, new_token(), "", group=group))
        people.append(play_longer_when(study, lambda _, group=group: group == "novice", session))
    page = results(client, study)
    assert [row["finding"] for row in page.context["contrasts"]] == ["", "lower", "", ""]
    assert "In the group “expert”, people need 0." in page.text and "novice: 5; expert: 5" in page.text
    assert "nothing to compare yet" in client.get(f"/studies/{study.slug}/results/?split=2").text
    for session, answer in zip(people, ["No"] * 6 + ["Yes"] * 3 + [""], strict=True):
        save_closing(session, {0: answer}, may_revise=True)
    assert Report.objects.get().basis != reports.basis_of(study)
    page = results(client, study, "?split=2")
    assert "too early to tell" in page.text
    assert "“Do you watch birds?” (No: 6; Yes: 3; 1 gave none)" in page.context["methods"]


def test_fixed_levels_compare_thresholds_between_people(client):
    design = {"kind": "fixed", "reductions": ["contrast"], "fixed_levels": {"contrast": [2, 6, 10, 14]}}
    study, luck = inversion_study(True, baselines=["mean-image"], trials_per_person=12, **design), cycle([1, 0, 0])

    def outcome(turn):
        is_seen = Cell.objects.get(pk=turn.cell_id).origin > ("level-10" if is_inverted(turn) else "level-02")
        return "right" if is_seen or next(luck) else "wrong"

    for _ in range(14):
        play(study, outcome)
    page = results(client, study)
    upright, inverted = page.context["contrasts"][:2]
    assert inverted["contrast"] == pytest.approx(inverted["amount"] / upright["amount"], rel=0.01)
    assert inverted["finding"] == "higher"
    assert "varied between participants" in page.context["methods"] and "upright: 7; inverted: 7" in page.text


def test_a_cross_test_compares_accuracies(client):
    source = inversion_study(factors=[], trials_per_person=12)
    for _ in range(2):
        play(source)
    set_status(source, "closed")
    study = inversion_study(collection=source.collection, kind="cross_test", source=source, origins=["people"])
    for _ in range(6):
        play(study, lambda turn: "wrong" if is_inverted(turn) else "right")
    assert "Inverted, accuracy differs by −100 points (95% interval −100 to " in results(client, study).text


def test_a_study_without_factors_or_groups_says_nothing_of_them(client):
    play(study := inversion_study(factors=[]))
    page = results(client, study)
    assert "By condition" not in page.text and "contrast" not in page.context["methods"]


def exported(study, name):
    write_table(study, tables_of(study)[name], file := io.BytesIO())
    return list(csv.DictReader(io.StringIO(file.getvalue().decode("utf-8-sig"))))


def test_exports_carry_every_factor_and_group():
    questions = [{"text": "Why?", "options": []}, {"text": "Do you watch birds?", "options": ["No", "Yes"]}]
    design = {"link_groups": ["novice", "expert"], "questions": questions, "group_question": 2, "trials_per_person": 2}
    study = inversion_study(True, kind="fixed", fixed_levels={"resolution": [2, 9, 20]}, **design)
    session = play(study, session=Session.objects.get(key=enrolment.enrol(study, new_token(), "", group="expert")))
    save_closing(session, {0: "For fun", 1: "Yes"}, may_revise=True)
    value = values_of(session.condition)["orientation"]
    wanted = {"link_group": "expert", "answer_group": "Yes", "assigned_orientation": value, "simulated": "FALSE"}
    assert [wanted.items() <= row.items() for row in exported(study, "sessions")] == [True]
    wanted["attribute_orientation"] = value
    assert [wanted.items() <= row.items() for row in exported(study, "trials")] == [True, True]
    assert [row["condition"].split("-")[0] for row in exported(study, "model_vs_human")] == [value] * 2
    assert protocol(study)["factors"] == study.factors and protocol(study)["link_groups"] == ["novice", "expert"]
