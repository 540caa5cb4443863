import io
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from experiments.domain.base import store
from experiments.models import Action, Cell, Study
from laconic.core.reductions import original, parse_setting, render
from tests.factories import CLASSES, join, make_study, run_jobs

pytestmark = pytest.mark.django_db


def picture(reply):
    return Image.open(io.BytesIO(reply.content))


def test_each_reply_is_the_frame_that_is_stored(start):
    game, seen = start(join(make_study())), []
    while True:
        trial = game.trial
        assert (
            picture(game.reply).tobytes()
            == render(store.source(trial.photo.digest), parse_setting(trial.setting)).tobytes()
        )
        seen.append((trial.step, trial.setting, len(game.reply.content), 700))
        if not game.state["moves"]:
            break
        game.act("enhance")
    assert parse_setting(trial.setting) == original(trial.photo.size)
    assert game.act("enhance").status_code == 400
    game.act("guess", trial.cell.label)
    assert list(trial.actions.order_by("step").values_list("step", "setting", "bytes", "looked_ms")) == seen
    assert (game.trial.outcome, game.trial.points, game.state["feedback"]["ratio"]) == ("right", 20, 1)


def test_nothing_tells_the_answer_until_the_trial_is_over(start):
    game = start(join(make_study()))
    for reply in (game.reply, game.act("enhance")):
        told = str(reply.headers)
        assert not any(secret in told for secret in (*CLASSES, game.trial.photo.digest[:12], game.trial.photo.name))
        assert not picture(reply).info
        assert reply["Cache-Control"] == "no-store"
        assert not reply.cookies
    game.act("give_up")
    assert game.state["feedback"]["label"] == game.trial.cell.label


def test_without_feedback_it_is_never_told(start):
    game = start(join(make_study(feedback=False)))
    assert game.act("guess", game.trial.cell.label).content == b""
    assert game.state == {"position": 0, "is_practice": False, "is_over": True}
    game.next()
    assert game.state["total_points"] is None


def test_asking_for_the_next_trial_skips_nothing(start):
    game = start(join(make_study()))
    frame = game.act("enhance").content
    assert game.next().content == frame
    assert game.session.trials.count() == 1


@pytest.mark.django_db(transaction=True)
def test_an_action_that_cannot_be_stored_is_not_acknowledged(start):
    game = start(join(make_study()))
    game.client.raise_request_exception = False
    connection.cursor().execute("ALTER TABLE experiments_action RENAME TO elsewhere")
    try:
        assert game.act("enhance").status_code >= 500
    finally:
        connection.cursor().execute("ALTER TABLE elsewhere RENAME TO experiments_action")
    assert game.trial.step == 0
    game.act("enhance")
    assert (game.trial.step, Action.objects.count()) == (1, 1)


def test_a_late_guess_is_a_time_out(start):
    game = start(join(make_study(time_limit=5)))
    game.act("enhance", looked_ms=3000)
    assert game.state["time_left_ms"] == 2000
    game.act("guess", game.trial.cell.label, looked_ms=2000, away_ms=2000)
    assert (game.trial.outcome, game.trial.points) == ("timed_out", 0)


def test_a_resumed_frame_says_how_long_ago_it_was_sent(start):
    game = start(join(make_study()))
    game.session.trials.update(last_action_at=timezone.now() - timedelta(minutes=5))
    game.next()
    assert 300_000 <= game.state["age_ms"] < 360_000
    game.act("enhance")
    assert game.state["age_ms"] < 60_000


def test_a_steered_move_changes_what_was_asked_for(start):
    game = start(join(make_study(kind="steered", reductions=["combined"], ladder_steps=20)))
    game.act("enhance", "sharpness")
    before = parse_setting(game.trial.setting)
    game.act("enhance", "left")
    after = parse_setting(game.trial.setting)
    assert after.left < before.left
    assert after[1:] == before[1:]
    assert game.trial.bytes == len(game.reply.content)


def test_bytes_are_never_counted_by_a_second_encoder(start):
    study = make_study()
    Study.objects.update(encoder="another")
    assert b"another" in start(join(study)).reply.content
    assert not Cell.objects.exclude(frames=None).exists()


@pytest.mark.parametrize(
    "changes",
    [
        {"kind": "cheat"},
        {"kind": "guess", "choice": "unicorn"},
        {"kind": "guess", "choice": ["lion"]},
        *({"kind": kind, "choice": choice} for kind in ("enhance", "give_up") for choice in (None, {}, [], 0, False)),
        {"kind": None},
        {"kind": "time_out"},
        {"choice": "left"},
        {"step": "0"},
        {"position": 10**30},
        {"looked_ms": -1},
        {"pixel_ratio": float("nan")},
        {"extra": 1},
    ],
)
def test_a_malformed_action_is_refused(start, changes):
    game = start(join(make_study(per_class=2)))
    assert game.act(**{"kind": "enhance"} | changes).status_code == 400
    assert not Action.objects.exists()


def test_other_malformed_requests(start, client):
    game = start(join(make_study(per_class=2)))
    assert {game.post("act", body).status_code for body in ("", "[]", "[" * 5000, b"\xff")} == {400}
    assert game.act("enhance", position=7).status_code == 404
    assert client.get(f"/play/{game.session.token}/next").status_code == 405
    assert client.post(f"/play/{'0' * 32}/next").status_code == 404


def test_any_run_of_requests_leaves_a_sound_record(start):
    studies = [make_study(kind=kind, judgements_wanted=None, time_limit=60) for kind in ("ladder", "steered")]
    run_jobs()
    kinds = st.sampled_from(["enhance"] * 6 + ["guess", "give_up", "time_out", "next", "stale", "ahead"])

    @given(st.sampled_from(studies), st.lists(st.tuples(kinds, st.integers(0, 5)), max_size=25))
    @settings(max_examples=20, suppress_health_check=list(HealthCheck))
    def check(study, requests):
        game, ended = start(join(study)), {}
        for kind, pick in requests:
            moves, step = game.state.get("moves") or [""], game.state.get("step", 0)
            if kind == "next":
                game.next()
            elif kind in ("stale", "ahead"):
                stored = Action.objects.count()
                game.act("give_up", step=step - 1 if kind == "stale" and step else step + 1)
                assert Action.objects.count() == stored
            else:
                game.act(kind, {"enhance": moves[pick % len(moves)], "guess": list(CLASSES)[pick % 3]}.get(kind, ""))
            assert game.reply.status_code in (200, 204, 400)
            for trial in game.session.trials.exclude(outcome="").values():
                assert ended.setdefault(trial["id"], trial) == trial
        assert game.session.trials.filter(outcome="").count() <= 1
        for trial in game.session.trials.all():
            actions = list(trial.actions.order_by("step"))
            assert [action.step for action in actions] == list(range(trial.step + bool(trial.outcome)))
            assert all(action.kind == "enhance" for action in actions[: trial.step])
            assert (trial.outcome == "right") == (trial.answer == trial.cell.label)
            assert trial.looked_ms == 700 * len(actions)

    check()
