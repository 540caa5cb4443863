from collections import Counter

import pytest

from experiments.domain.design.readiness import assess
from tests.experiments.play.test_pages import enter
from tests.factories import join, make_study, play

pytestmark = pytest.mark.django_db


def cross_test(source, **fields):
    return make_study(collection=source.collection, kind="cross_test", source=source, origins=["original"], **fields)


def test_somebody_who_played_the_source_is_promised_what_they_get_with_every_check(client):
    checks = {"practice_trials": 1, "catch_trials": 2, "platform": "prolific"}
    source = make_study(per_class=4, trials_per_person=5, **checks)
    met = set(play(source, platform_id="p1").trials.values_list("photo", flat=True))
    session = join(cross_test(source, trials_per_person=9, **checks), "P1")
    assert client.get(f"/run/{session.key}/").context["trial_count"] == 7
    trials = play(session.study, session=session).trials
    assert Counter(trials.values_list("cell__role", flat=True)) == {"practice": 1, "main": 4, "catch": 2}
    assert not trials.main().filter(photo__in=met).exists()


def test_erased_images_shorten_what_is_promised(client):
    study = cross_test(make_study(), trials_per_person=9)
    study.cells.filter(label="lion").update(role="erased")
    session = join(study)
    assert client.get(f"/run/{session.key}/").context["trial_count"] == play(study, session=session).trials.count() == 6


def test_somebody_who_met_every_photo_gets_the_screen_out_code(client):
    source = make_study(platform="prolific", trials_per_person=9)
    play(source, platform_id="p1")
    study = cross_test(source, platform="prolific", exit_screened_out="MET")
    assert "complete?cc=MET" in client.get(f"/join/{study.link}/?PROLIFIC_PID=p1").text


@pytest.mark.parametrize(
    ("earlier", "later", "is_asked"),
    [("prolific", "prolific", False), ("connect", "prolific", True), ("sona", "sona", True), ("link", "link", True)],
)
def test_people_are_asked_where_ids_cannot_tell_and_the_researcher_knows(client, earlier, later, is_asked):
    study = cross_test(make_study(platform=earlier), platform=later)
    assert ("has_played" in client.get(f"/join/{study.link}/").text) == is_asked
    assert any("each person is asked" in note for note in assess(study).notes) == is_asked


def test_a_survey_code_names_nobody_in_another_study():
    source = make_study(platform="sona", trials_per_person=9)
    play(source, platform_id="7")
    study = cross_test(source, platform="sona")
    enter(study, platform_id="7", has_played="false")
    enter(study, platform_id="8", has_played="true")
    assert dict(study.sessions.values_list("platform_id", "status")) == {"7": "playing", "8": "screened_out"}
