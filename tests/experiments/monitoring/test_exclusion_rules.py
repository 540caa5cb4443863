import csv
import io
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.db.models import F, Sum
from django.test.utils import CaptureQueriesContext

from experiments.domain.design import studies
from experiments.domain.monitoring import bonuses
from experiments.domain.monitoring.exclusion_rules import apply_rules
from experiments.domain.monitoring.participant_flow import participant_flow
from experiments.domain.play import sessions
from experiments.domain.play.capacity import still_needed
from experiments.domain.play.flags import DEFAULT_LIMITS, LIMITS_OF, rules_in_words
from experiments.models import Session, Study
from tests.experiments.design.test_study_settings import save
from tests.factories import make_study, make_user, play, run_jobs

pytestmark = pytest.mark.django_db

ABSENCE = {"long_absence": {"longest_absence_seconds": 10}}
AWAY = {"away_ms": 3000}  # on each action: 36 s in all, which the usual limit lets pass


def ruled_study(**fields):
    return make_study(**{"exclusion_rules": ABSENCE, "reductions": ["resolution"], "judgements_wanted": 1} | fields)


def fates(study):
    return [session.excluded_by for session in study.sessions.order_by("pk")]


def taken(study):
    return study.cells.aggregate(total=Sum("taken"))["total"]


def go_idle(session):
    hour = timedelta(hours=1)
    Session.objects.filter(pk=session.pk).update(
        last_trial_at=F("last_trial_at") - hour, started_at=F("started_at") - hour
    )


def test_every_limit_belongs_to_one_flag_and_is_told():
    assert sorted(name for names in LIMITS_OF.values() for name in names) == sorted(vars(DEFAULT_LIMITS))
    for flag, names in LIMITS_OF.items():
        for name in names:
            [words] = rules_in_words(Study(exclusion_rules={flag: {name: 0.37 if name.endswith("_share") else 37}}))
            assert "37" in words


def test_a_worker_excludes_who_breaks_a_rule_and_frees_their_slots():
    study = ruled_study()
    play(study, outcome="wrong", steps=0)  # flagged, but by no rule
    needed = still_needed(study)
    absent = play(study, **AWAY)
    assert (fates(study), taken(study)) == (["", ""], 8)
    run_jobs()
    assert (fates(study), taken(study), still_needed(study)) == (["", "rule"], 4, needed)
    absent.refresh_from_db()
    assert (absent.status, absent.rule_broken) == ("completed", "long_absence")


def test_rules_add_no_query_to_the_game():
    counts = []
    for rules in ({}, ABSENCE):
        study = ruled_study(exclusion_rules=rules)
        run_jobs()
        with CaptureQueriesContext(connection) as queries:
            play(study, **AWAY)
        counts.append(len(queries))
    assert counts[1] <= counts[0]


def test_one_who_is_playing_is_left_alone_and_a_drop_out_is_not():
    study = ruled_study()
    session = play(study, trials=2, **AWAY)
    apply_rules(study)
    assert fates(study) == [""]
    go_idle(session)
    apply_rules(study)
    assert (fates(study), taken(study)) == (["rule"], 0)


def test_a_drop_out_who_comes_back_is_judged_on_their_whole_session():
    study = ruled_study(exclusion_rules={"void_guesses": {"fewest_void_guesses": 1, "void_share": 0.5}})
    session = play(study, trials=1, steps=0)
    go_idle(session)
    apply_rules(study)
    assert fates(study) == ["rule"]
    play(study, session=session)
    apply_rules(study)
    assert (fates(study), taken(study)) == ([""], 4)


def test_one_who_was_too_early_is_excluded_once_there_are_others_to_compare():
    study = ruled_study(exclusion_rules={"too_early": {}}, trials_per_person=9, judgements_wanted=None)
    cheat = play(study, steps=1)
    apply_rules(study)
    assert fates(study) == [""]
    for _ in range(5):
        play(study, steps=3)
        apply_rules(study)
    assert fates(study) == ["rule"] + [""] * 5
    sessions.include(cheat)
    play(study, steps=3)
    apply_rules(study)
    assert fates(study) == [""] * 7 and participant_flow(study)["overruled"] == 1


def test_a_stricter_rule_on_catch_trials_does_not_change_the_exit():
    study = ruled_study(exclusion_rules={"failed_catch_trials": {"failed_catch_share": 0}}, catch_trials=3)
    outcomes = iter(["wrong", "right", "right"])
    session = play(study, outcome=lambda turn: next(outcomes) if turn.role == "catch" else "right")
    apply_rules(study)
    assert (session.status, fates(study)) == ("completed", ["rule"])


def test_a_rule_takes_no_bonus_until_the_researcher_withholds_it(client):
    client.force_login(owner := make_user())
    study, rate = ruled_study(owner=owner), Decimal(1)
    session = play(study, platform_id="a" * 24, **AWAY)
    assert "Withhold bonus" in client.get(f"/studies/{study.slug}/participants/").text
    [row] = bonuses.owed(study, rate).payable
    assert row.session.is_excluded and row.bonus and row.flags
    for reason, owed in (("long_absence", 0), ("", 1)):
        client.post(f"/studies/{study.slug}/participants/{session.pk}/exclusion/", {"reason": reason})
        assert (len(bonuses.owed(study, rate).payable), fates(study), taken(study)) == (owed, ["rule"], 0)


def test_methods_and_exports_tell_a_rule_from_a_hand(client):
    client.force_login(owner := make_user())
    study = ruled_study(owner=owner, judgements_wanted=5)
    _, kept, pilot, _ = play(study, **AWAY), play(study, **AWAY), play(study), play(study)
    sessions.exclude(pilot, "pilot")
    client.get(f"/studies/{study.slug}/")
    sessions.include(kept)
    Study.objects.update(judgements_wanted=6)
    client.get(f"/studies/{study.slug}/results/")
    run_jobs()
    methods = client.get(f"/studies/{study.slug}/results/methods.txt").text
    for words in (
        "2 were excluded, and 2 were analysed",
        "They excluded participants for leaving the tab during trials for 10 s or more in all.",
        "The rules excluded 1 (Long absence from the tab: 1)",
        "overruled them by hand for 1",
        "We excluded 1 more by hand (Pilot or test: 1).",
        f"(SHA-256 {study.protocol.sha256}); afterwards we changed the number of judgements wanted.",
    ):
        assert words in methods
    table = b"".join(client.get(f"/studies/{study.slug}/export/sessions.csv")).decode("utf-8-sig")
    assert [
        (row["excluded_by"], row["exclusion_reason"], row["rule_broken"]) for row in csv.DictReader(io.StringIO(table))
    ] == [
        ("rule", "Long absence from the tab", "long_absence"),
        ("", "", "long_absence"),
        ("hand", "Pilot or test", ""),
        ("", "", ""),
    ]


def test_rules_are_set_in_the_draft_and_frozen_by_opening(client):
    client.force_login(owner := make_user())
    study = make_study(opened=False, owner=owner)
    save(client, study, rule_void_guesses="on", limit_void_share="0.4", limit_fewest_void_guesses="")
    chosen = {"void_guesses": {"fewest_void_guesses": 3, "void_share": 0.4}}
    assert study.exclusion_rules == chosen
    studies.open_study(study)
    save(client, study, rule_long_absence="on", limit_void_share="0.9")
    assert study.exclusion_rules == chosen
    assert "at least 40% of the trials" in client.get(f"/studies/{study.slug}/settings/").text


def test_a_copy_keeps_the_rules_but_bots_may_be_quick():
    study = ruled_study(exclusion_rules=ABSENCE | {"inhuman_speed": {}})
    assert studies.copy_study(study, None).exclusion_rules == study.exclusion_rules
    assert studies.copy_study(study, None, simulated=True).exclusion_rules == ABSENCE
