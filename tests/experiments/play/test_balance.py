from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import IntegrityError, connection
from django.utils import timezone

from experiments.domain.design.studies import set_status
from experiments.domain.play import enrolment, sessions
from experiments.domain.play import turns as playing
from experiments.domain.play.assignment import next_trial
from experiments.models import Action, Session, Trial
from tests.factories import join, make_study, play, run_jobs

pytestmark = pytest.mark.django_db


def slots(study):
    return sorted(study.cells.filter(role="main").values_list("taken", flat=True))


def together(work, count, threads):
    barrier = Barrier(threads)

    def share(first):
        barrier.wait()
        try:
            return [work() for _ in range(first, count, threads)]
        finally:
            connection.close()

    with ThreadPoolExecutor(threads) as pool:
        return [result for results in pool.map(share, range(threads)) for result in results]


def leave(session):
    long_ago = timezone.now() - sessions.IDLE_LIMIT - timedelta(minutes=1)
    session.trials.update(last_action_at=long_ago)
    Session.objects.filter(pk=session.pk).update(last_trial_at=long_ago)


@pytest.mark.django_db(transaction=True)
def test_200_simultaneous_joins_leave_the_cells_within_one():
    study = make_study(judgements_wanted=None)
    run_jobs()
    together(lambda: next_trial(join(study).token), 200, threads=50)
    counts = sorted(Counter(Trial.objects.values_list("cell", flat=True)).values())
    assert counts == slots(study)
    assert (sum(counts), counts[0], counts[-1]) == (200, 5, 6)


@pytest.mark.django_db(transaction=True)
def test_20_parallel_replays_store_one_trial_and_one_action():
    session = join(make_study())
    together(lambda: next_trial(session.token), 20, threads=20)
    request = playing.Request(0, 0, "enhance", "", 500, 0, 512, 1)
    turns = together(lambda: playing.act(session.token, request), 20, threads=20)
    assert {turn.step for turn in turns} == {1}
    assert (Trial.objects.get().looked_ms, Action.objects.count()) == (500, 1)


def test_each_person_gets_each_reduction_equally_and_all_cells_fill_evenly():
    study = make_study(per_class=8, trials_per_person=10, judgements_wanted=None)
    orders = set()
    for _ in range(12):
        trials = play(study, steps=0).trials.order_by("position")
        assert sorted(Counter(trials.values_list("cell__reduction", flat=True)).values()) == [2, 2, 3, 3]
        orders.add(tuple(trials.values_list("cell__label", flat=True)))
    assert len(orders) > 10
    assert slots(study)[0] >= 1
    assert slots(study)[-1] <= 2


def test_practice_comes_first_and_catch_trials_are_whole_photos_set_aside():
    study = make_study(per_class=4, trials_per_person=6, practice_trials=2, catch_trials=2)
    trials = list(play(study).trials.order_by("position"))
    assert [trial.cell.role for trial in trials[:2]] == ["practice", "practice"]
    assert Counter(trial.cell.role for trial in trials) == {"practice": 2, "main": 6, "catch": 2}
    assert all(trial.bytes == trial.cell.original_bytes for trial in trials if trial.cell.role == "catch")
    assert Trial.objects.counted().count() == 6
    assert play(study, outcome="wrong").status == "failed_checks"


def test_the_database_forbids_meeting_a_photo_twice():
    trial = play(make_study(), trials=1).trials.get()
    trial.pk, trial.position = None, 1
    trial.cell = trial.photo.cells.exclude(pk=trial.cell_id).first()
    with pytest.raises(IntegrityError):
        trial.save()


def test_previews_count_towards_nothing():
    study = make_study()
    assert play(study, session=enrolment.preview(study)).status == "completed"
    assert not any(slots(study))
    assert not Trial.objects.counted().exists()


def test_an_abandoned_slot_comes_back_and_its_person_may_carry_on():
    study = make_study()
    session = play(study, trials=1)
    next_trial(session.token)
    assert sum(slots(study)) == 2
    leave(session)
    sessions.abandon_idle_trials()
    sessions.abandon_idle_trials()
    assert sum(slots(study)) == 1
    outcomes = play(study, session=session).trials.order_by("position").values_list("outcome", flat=True)
    assert list(outcomes) == ["right", "abandoned", "right", "right"]


def test_an_abandoned_catch_trial_is_not_a_failed_one():
    study = make_study(catch_trials=1)
    session = join(study)
    while playing.find_turn(session.token, next_trial(session.token).position).role != "catch":
        play(study, session=session, trials=1)
    leave(session)
    sessions.abandon_idle_trials()
    assert play(study, session=session).status == "completed"


def test_excluding_frees_slots_reversibly_and_withdrawing_for_good():
    study = make_study()
    session = play(study)
    for change, expected in [(sessions.include, 4), (lambda s: sessions.exclude(s, "why"), 0), (sessions.include, 4)]:
        change(session)
        change(session)
        assert (sum(slots(study)), Trial.objects.counted().count(), Trial.objects.count()) == (expected, expected, 4)
    sessions.withdraw(session)
    assert (sum(slots(study)), Trial.objects.count(), Action.objects.count()) == (0, 0, 0)
    assert session.points_at_withdrawal > 0


def test_a_full_study_turns_newcomers_away_until_somebody_leaves():
    study = make_study(per_class=1, reductions=["crop"], trials_per_person=3, judgements_wanted=2)
    first, second = join(study), join(study)
    with pytest.raises(enrolment.TurnedAway, match="full"):
        join(study)
    assert play(study, session=first).status == "completed"
    leave(second)
    play(study)
    assert slots(study) == [2, 2, 2]


@pytest.mark.parametrize("status", ["paused", "closed"])
def test_those_inside_finish_after_the_door_has_shut(status):
    study = make_study()
    inside = join(study)
    set_status(study, status)
    with pytest.raises(enrolment.TurnedAway, match=status):
        join(study)
    assert play(study, session=inside).status == "completed"


def test_a_cross_test_never_shows_a_person_a_photo_that_they_have_met():
    source = make_study()
    met = set(play(source, platform_id="p1").trials.values_list("photo", flat=True))
    sessions.withdraw(play(source, platform_id="p2"))
    design = {"kind": "cross_test", "source": source, "origins": ["original", "people"], "trials_per_person": 9}
    study = make_study(collection=source.collection, **design)
    again = play(study, platform_id="p1").trials.all()
    assert len(again) == 5
    assert not met & {trial.photo_id for trial in again}
    assert {trial.step for trial in play(study, platform_id="p3").trials.all()} == {0}
    with pytest.raises(enrolment.TurnedAway, match="seen_before"):
        join(study, "p2")
