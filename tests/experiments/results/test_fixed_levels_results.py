import json
import random

import pytest
from click.testing import CliRunner

from experiments.domain.design.studies import open_study
from experiments.domain.results import reports
from experiments.domain.results.export.bundle import bundle_chunks
from experiments.domain.results.export.tables import tables_of, write_table
from experiments.models import LadderScores, Report, Trial
from experiments.worker.study_data import study_data
from laconic.analysis.report import report
from laconic.bundle.verify import verify
from laconic.cli import main
from laconic.core.fixed_levels import level_number
from tests import sighted
from tests.experiments.results.test_comparison import exported
from tests.factories import make_study, make_user, play, run_jobs

pytestmark = pytest.mark.django_db

LEVELS = {"resolution": [1, 5, 10, 15, 20], "noise": [1, 8, 14, 20]}


@pytest.fixture(autouse=True)
def _plugins(monkeypatch):
    monkeypatch.setenv("LACONIC_CLASSIFIERS", sighted.PLUGINS)


def played(people, reductions=("resolution",), per_class=2, machines=("keen", "dim"), **fields):
    """People answer each frame just as the first machine did, or without one see from the eighth level up."""
    design = {"kind": "fixed", "reductions": list(reductions), "fixed_levels": LEVELS, "judgements_wanted": None}
    study = make_study(False, per_class, trials_per_person=3 * per_class, owner=make_user(), **design, **fields)
    for name in machines:
        study.observers.create(name=name)
    open_study(study)
    run_jobs()
    said = dict(LadderScores.objects.filter(observer__name="keen").values_list("cell", "last_frame_answer"))
    luck = random.Random(1)

    def outcome(turn):
        is_right = said[turn.cell_id] == turn.label if said else level_number(turn.origin) > 7 or luck.random() < 1 / 3
        return "right" if is_right else "wrong"

    for _ in range(people):
        play(study, outcome)
    return study


def page_of(client, study, query=""):
    client.force_login(study.owner)
    reports.state_of(study)
    run_jobs()
    return client.get(f"/studies/{study.slug}/results/{query}").text


def test_people_tie_with_the_machine_that_they_copy_and_beat_a_dimmer_one(client):
    study = played(people=10, per_class=8)
    page = page_of(client, study, "?measure=raw_bits")
    tables = reports.tables(Report.objects.get(), ["thresholds-in-raw_bits", "consistency"])
    people, keen, dim = tables["thresholds-in-raw_bits"]
    assert keen["threshold"] == people["threshold"]
    assert (keen["factor"], keen["verdict"], dim["verdict"]) == (1, "cannot_tell", "needs_more")
    assert dim["factor"] == pytest.approx(dim["threshold"] / people["threshold"])
    assert {row["kappa"] for row in tables["consistency"] if (row["a"], row["b"]) == ("People", "keen")} <= {1, None}
    assert {row["fixed_level"] for row in tables["consistency"]} == set(LEVELS["resolution"])
    assert "At threshold, dim needs" in page
    assert "People’s threshold, in raw bits, is" in page
    assert "had to name a class" in page
    assert not any(word in page for word in ("void", "cross-test", "minimal image", "Cross-classification"))
    for name in ("curve-resolution-in-raw_bits.svg", "curves.pdf", "thresholds.csv"):
        assert client.get(f"/studies/{study.slug}/results/{name}").status_code == 200


@pytest.mark.parametrize(
    ("people", "machines", "words"),
    [
        (0, (), "No results yet"),
        (0, ("keen",), "machines stand alone"),
        (1, ("keen",), "too early"),
        (2, (), "no machine"),
    ],
)
def test_the_page_stands_with_little_data(client, people, machines, words):
    assert words in page_of(client, played(people, ["noise"], machines=machines))


def test_trials_that_missed_their_exposure_are_counted_apart_and_flagged_in_the_export(client):
    study = played(people=2, machines=(), exposure_ms=200)
    Trial.objects.filter(position__gt=0).update(missed_exposure=False, shown_ms=200.2, display_frame_ms=16.7)
    assert report(study_data(study))["thresholds"]["trials"].item() == 10
    assert "2 of 12 trials missed the exposure by more than a frame" in page_of(client, study)
    trials = exported(study, "trials")
    assert (trials["missed_exposure"].sum(), trials["shown_ms"].max(), trials["counted"].sum()) == (2, 200.2, 10)


def test_the_threshold_command_reads_the_export_and_agrees_with_the_results(tmp_path):
    study = played(people=8, reductions=LEVELS, per_class=6, machines=())
    with (tmp_path / "trials.csv").open("wb") as file:
        write_table(study, tables_of(study)["model_vs_human"], file)
    result = CliRunner().invoke(main, ["threshold", file.name, "--prefix", "noise-", "--json"])
    ours = report(study_data(study))["thresholds"].set_index("reduction").loc["noise"]
    assert json.loads(result.stdout)["threshold"] == pytest.approx(ours["threshold"], rel=1e-4)


def test_a_bundle_verifies_with_every_frame_and_answer(tmp_path):
    study = played(people=1, reductions=LEVELS, per_class=1)
    (bundle := tmp_path / "bundle.zip").write_bytes(b"".join(bundle_chunks(study)))
    checked = verify(bundle)
    assert (checked.differences, checked.unchecked, checked.images, checked.verdicts) == ([], [], 27, 54)


def test_its_other_pages_never_call_it_a_cross_test(client):
    study = played(people=1)
    client.force_login(study.owner)
    for tab in ("", "settings/", "participants/", "gallery/", "challenge/"):
        page = client.get(f"/studies/{study.slug}/{tab}")
        assert (page.status_code, "cross-test" in page.text.lower()) == (200, False), tab
    assert "named the same pictures" in client.get(f"/run/{study.sessions.get().key}/").text
