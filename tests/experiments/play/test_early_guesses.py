from datetime import timedelta

import numpy as np
import pytest
from django.db.models import F

from experiments.domain.play import sessions, tallies
from experiments.domain.play.early_guesses import early_steps
from experiments.domain.play.flags import DEFAULT_LIMITS, Flag, Norms, Reason, conduct, raised
from tests.factories import make_study, play
from tests.players import player


def share_flagged(cheating_peers=0, **manner):
    luck = np.random.default_rng(1)
    peers = [player(luck, known=number < cheating_peers) for number in range(30)]
    norms = Norms(manner.get("classes", 20), True, early_steps(peers, DEFAULT_LIMITS.peer_share), DEFAULT_LIMITS)
    flags = (flag.name for _ in range(1000) for flag in raised(player(luck, **manner), timedelta(0), norms))
    return sum(name == Reason.TOO_EARLY for name in flags) / 1000


def test_honest_players_and_blind_guessers_are_spared():
    assert share_flagged() < 0.01
    assert share_flagged(blind=True, classes=2) < 0.01


def test_those_who_know_the_answers_are_flagged_even_among_others_who_do():
    assert share_flagged(known=0.75) > 0.95
    assert share_flagged(known=1, cheating_peers=6) == 1


@pytest.mark.django_db
def test_the_id_that_made_up_ids_scouted_for_is_flagged_and_stays_so():
    study = make_study(trials_per_person=9, reductions=["resolution"])
    honest = [play(study, steps=3) for _ in range(5)]
    cheat = play(study, steps=1)
    study.sessions.update(started_at=F("last_trial_at") - timedelta(minutes=5))
    found = conduct(study.sessions.all())
    assert found[cheat.pk] == (900, [Flag(Reason.TOO_EARLY, "9 of 9 trials")])
    assert not any(found[session.pk].flags for session in honest)
    assert tallies.keep_some() and not tallies.keep_some()
    assert conduct(study.sessions.all()) == found
    study.exclusion_rules = {"too_early": {"fewest_early_guesses": 10}}
    study.save()
    assert not conduct(study.sessions.all())[cheat.pk].flags
    study.exclusion_rules = {}
    study.save()
    sessions.withdraw(cheat)
    assert conduct(study.sessions.all()) == found
