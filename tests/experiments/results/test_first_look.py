"""What a study shows before it has five participants."""

import pytest

from experiments.domain.results.first_look import first_look
from experiments.worker.foreground import SCORING, work_through
from experiments.worker.study_data import study_data
from laconic.analysis.report import report
from laconic.analysis.terms import FEWEST
from tests import sighted
from tests.experiments.results.test_comparison import study_with
from tests.factories import make_study, make_user, play, run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _plugins(monkeypatch):
    monkeypatch.setenv("LACONIC_CLASSIFIERS", sighted.PLUGINS)


def test_one_player_sees_their_images_beside_the_machines_without_waiting_for_results(client):
    study = study_with("keen", "terse", per_class=1, trials_per_person=2, owner=make_user())
    assert not first_look(study)
    session = play(study)
    assert all(strip.places[1].is_pending for strip in first_look(study))
    run_jobs()
    strips = first_look(study)
    assert {strip.places[0].image.bytes for strip in strips} == {trial.bytes for trial in session.trials.all()}
    client.force_login(study.owner)
    page = client.get(f"/studies/{study.slug}/results/").text
    for strip in strips:
        _, machine = strip.places  # the label-only classifier has no search
        assert str(machine.image.setting) == strip.cell.machine_results.get().minimal_setting
        address = f"/studies/{study.slug}/gallery/photos/{strip.cell.photo_id}/{machine.image.setting}.png"
        assert address in page
        assert client.get(address).status_code == 200


def test_the_first_images_give_way_to_statistics():
    study = make_study(trials_per_person=1)
    for _ in range(FEWEST - 1):
        play(study)
    assert len({strip.cell.reduction for strip in first_look(study)}) > 1
    play(study)
    assert not first_look(study)


def test_machines_are_compared_by_sight_before_anybody_plays():
    study = study_with("keen", "cocksure", "dim")
    work_through(study, SCORING)
    table = report(study_data(study))["machines"].set_index("observer")
    assert table["accuracy"].nunique() == 1
    assert table.loc[["keen", "cocksure"], "times_least"].tolist() == pytest.approx([1, 1])
    assert table.loc["dim", "times_least"] > 2


def test_the_gallery_gives_readable_names_and_links_by_exact_ones(client):
    study = make_study(owner=make_user())
    study.observers.create(name="resnet50.a1_in1k")
    play(study)
    client.force_login(study.owner)
    page = client.get(f"/studies/{study.slug}/gallery/").text
    assert 'observer=resnet50.a1_in1k" >ResNet-50</a>' in page
    assert 'title="resnet50.a1_in1k">ResNet-50</span>' in page
