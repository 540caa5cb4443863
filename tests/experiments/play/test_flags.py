from datetime import timedelta
from math import comb

import pytest
from django.db.models import F

from experiments.domain.play.flags import flags_by_session, is_chance
from tests.factories import make_study, play

pytestmark = pytest.mark.django_db


def flags(outcome="right", minutes=5, **manner):
    """Of a run of twelve trials and three catch trials."""
    study = make_study(per_class=5, trials_per_person=12, catch_trials=3, reductions=["resolution"])
    run = play(study, outcome, **manner)
    study.sessions.update(started_at=F("last_trial_at") - timedelta(minutes=minutes))
    return flags_by_session(study.sessions.all())[run.pk]


def test_an_early_right_guess_is_no_fault():
    assert flags(steps=1) == []


def test_running_up_the_ladder_on_the_space_bar_is_no_fault():
    study = make_study(trials_per_person=6)
    run = play(study, steps=4, looked_ms=60)
    for trial in run.trials.all():
        trial.actions.filter(kind="guess").update(looked_ms=700)
    study.sessions.update(started_at=F("last_trial_at") - timedelta(seconds=10))
    assert flags_by_session(study.sessions.all()) == {run.pk: []}


@pytest.mark.parametrize(
    ("manner", "reason"),
    [
        ({"outcome": lambda turn: "wrong" if turn.role == "catch" else "right"}, "Failed catch trials: 3 of 3"),
        ({"outcome": lambda turn: "right" if turn.role == "catch" else "wrong"}, "Chance accuracy: 0 of 12 right"),
        ({"steps": 0}, "Guessing at the void: 12 of 12 trials"),
        ({"looked_ms": 80}, "Inhuman speed: 15 of 15 guesses within 250 ms"),
        ({"minutes": 0.05}, "Inhuman speed: 15 trials in 3.0 s"),
        ({"away_ms": 5000}, "Long absence from the tab: 3 min"),
    ],
)
def test_each_fault_is_flagged_with_its_reason(manner, reason):
    assert flags(**manner) == [reason]


def test_chance_catches_blind_guessers_and_spares_poor_but_honest_runs():
    def share_flagged(accuracy):
        odds = (comb(40, right) * accuracy**right * (1 - accuracy) ** (40 - right) for right in range(41))
        return sum(chance for right, chance in enumerate(odds) if is_chance(right, 40, 20))

    assert share_flagged(1 / 20) > 0.99
    assert share_flagged(0.4) < 0.01
    assert not is_chance(0, 3, 20)
