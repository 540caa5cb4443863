from datetime import timedelta

import pytest
from django.utils import timezone

from experiments.domain.design.studies import set_status
from experiments.domain.play import enrolment, sessions
from experiments.domain.play.assignment import next_trial
from experiments.domain.publishing import challenges, publicity
from tests.factories import join, make_user, play, run_jobs
from tests.galleries import as_user, finished_study

pytestmark = pytest.mark.django_db


def closed_with_somebody_inside():
    study = finished_study()
    challenge = challenges.freeze(study, "Rules", "Terms").challenge
    run_jobs()
    challenges.publish(challenge)
    challenges.release_answers(challenge)
    publicity.publish_gallery(study, "Terms")
    set_status(study, "open")
    session = join(study)
    set_status(study, "closed")
    return study, session


def public_sees(client, study):
    photo = study.cells.first().photo
    seen = {
        client.get(f"/gallery/{study.slug}/photos/{photo.pk}/").status_code == 200,
        client.get(f"/challenge/{study.slug}/v1/answers.csv").status_code == 200,
        not publicity.is_withheld(photo.digest),
        not challenges.images_are_held(study.challenge),
    }
    assert len(seen) == 1
    return seen.pop()


def test_a_closed_study_stays_secret_until_the_last_player_ends(client):
    study, session = closed_with_somebody_inside()
    assert not public_sees(client, study)
    play(study, session=session, trials=2)
    assert not public_sees(client, study)
    play(study, session=session)
    next_trial(enrolment.preview(study).token)
    assert public_sees(client, study)


def test_a_slow_player_keeps_it_secret_and_one_who_has_gone_does_not(client):
    study, session = closed_with_somebody_inside()
    next_trial(session.token)
    long_ago = timezone.now() - timedelta(hours=1)
    study.sessions.update(last_trial_at=long_ago)
    assert not public_sees(client, study)
    session.trials.update(last_action_at=long_ago)
    sessions.abandon_idle_trials()
    assert public_sees(client, study)
    assert next_trial(session.token) is None


def test_a_member_freezes_a_version_only_while_the_challenge_is_private():
    study = finished_study()
    study.members.add(member := make_user())

    def freeze(user, terms):
        sent = {"rules": "Rules", "terms": terms, "with_provisional": "on"}
        return as_user(user).post(f"/studies/{study.slug}/challenge/", sent).status_code

    assert freeze(member, "First") == 302
    challenges.publish(study.challenge)
    assert freeze(member, "Mine") == 403
    assert "Freeze a new version" not in as_user(member).get(f"/studies/{study.slug}/challenge/").text
    assert freeze(study.owner, "Second") == 302
    assert [frozen.terms for frozen in study.challenge.sets.all()] == ["Second", "First"]
