import json
from collections import Counter

import pytest

from experiments.domain.base import store
from experiments.domain.monitoring.exclusion_rules import apply_rules
from experiments.domain.play.assignment import next_trial
from experiments.domain.play.flags import flags_by_session
from experiments.models import Trial
from laconic.core.reductions import Grade, original, parse_setting, plugins
from tests.experiments.play.conftest import Game
from tests.experiments.play.test_balance import slots, together
from tests.factories import join, make_study, play, run_jobs
from tests.toy_reductions import Fog

pytestmark = pytest.mark.django_db

LEVELS = {"resolution": [1, 10, 20], "contrast": [2, 5, 9]}
FIRST_PAGE, SECOND_PAGE = "a" * 32, "b" * 32


def fixed_study(**fields):
    return make_study(kind="fixed", reductions=list(LEVELS), fixed_levels=LEVELS, judgements_wanted=None, **fields)


def ask(game, page=FIRST_PAGE, **more):
    return game.post("next", json.dumps({"page": page, **more}))


def test_a_cell_is_one_frame_of_the_ladder_and_knows_the_originals_bytes():
    study = fixed_study(per_class=2)
    run_jobs()
    assert study.cells.count() == 6 * 6
    cell = study.cells.filter(reduction="contrast", origin="level-05").first()
    assert [setting for setting, _ in cell.frames] == [list(Grade("contrast", study.reduction("contrast").levels[4]))]
    whole = study.cells.get(photo=cell.photo, reduction="resolution", origin="level-20")
    assert whole.frames == [[list(original(cell.photo.size)), cell.original_bytes]]


def test_a_trial_is_a_forced_choice_on_its_cells_frame_even_before_a_worker_renders_it(start):
    game = start(join(fixed_study()))
    shown = game.reply.content
    assert (game.state["moves"], game.state["last_step"]) == ([], 0)
    assert [game.act(kind).status_code for kind in ("give_up", "enhance")] == [400, 400]
    game.act("guess", game.trial.cell.label)
    trial = Trial.objects.recognised().get()
    [(_, size)] = trial.cell.frames
    assert (trial.bytes, trial.points, trial.missed_exposure, len(shown)) == (size, 100, None, size)


def test_each_person_gets_each_level_equally_and_no_photo_twice():
    study = fixed_study(per_class=9, trials_per_person=14, practice_trials=1, catch_trials=2)
    for _ in range(21):
        trials = play(study).trials.main()
        assert sorted(Counter(trials.values_list("cell__reduction", "cell__origin")).values()) == [2, 2, 2, 2, 3, 3]
    assert slots(study)[0] >= 1
    assert slots(study)[-1] <= 3


@pytest.mark.django_db(transaction=True)
def test_200_simultaneous_joins_leave_the_cells_within_one():
    study = fixed_study(per_class=2)
    run_jobs()
    together(lambda: next_trial(join(study).token), 200, threads=50)
    assert (sum(slots(study)), slots(study)[0], slots(study)[-1]) == (200, 5, 6)


def test_a_brief_picture_goes_to_one_page_as_often_as_it_asks_and_to_no_other_request(client):
    game = Game(client, join(fixed_study(exposure_ms=200)))
    assert game.next().status_code == 400
    picture = ask(game).content
    assert picture == ask(game).content == store.frame_png(game.trial.photo.digest, parse_setting(game.trial.setting))
    assert game.act("guess", "lion", step=1).content == b""  # an outdated action is told how things stand
    assert ask(game, SECOND_PAGE, has_seen=0).content == b""
    game.act("guess", game.trial.cell.label, shown_ms=200.1, display_frame_ms=16.7)
    assert Trial.objects.attempts().recognised().get().shown_ms == 200.1


def test_an_interrupted_look_costs_that_trial_only_and_gives_its_place_back(client):
    study = fixed_study(exposure_ms=200)
    game = Game(client, join(study))
    ask(game)
    assert (ask(game, SECOND_PAGE).content, game.state["missed"]) == (b"", "interrupted")
    assert (game.trial.outcome, sum(slots(study))) == ("abandoned", 0)
    assert ask(game, SECOND_PAGE).content
    assert game.state["position"] == 1


@pytest.mark.parametrize(
    ("shown_ms", "display_frame_ms", "is_missed"),
    [
        (216.6, 16.7, False),
        (217, 16.7, True),
        (183, 16.7, True),
        (209, 8.3, True),
        (300, 150, True),
        (None, None, True),
    ],
)
def test_a_trial_that_missed_by_more_than_a_frame_is_flagged(client, shown_ms, display_frame_ms, is_missed):
    game = Game(client, join(fixed_study(exposure_ms=200)))
    ask(game)
    assert game.act("guess", "lion", shown_ms="long").status_code == 400
    game.act("guess", "lion", shown_ms=shown_ms, display_frame_ms=display_frame_ms)
    assert (game.trial.missed_exposure, Trial.objects.attempts().exists()) == (is_missed, not is_missed)


def test_a_catch_trial_is_shown_for_long_enough_to_name(client):
    game, exposures = Game(client, join(fixed_study(exposure_ms=17, catch_trials=1))), {}
    while ask(game).status_code == 200:
        exposures[game.trial.cell.role] = game.state["exposure_ms"]
        game.act("guess", "lion")
    assert exposures == {"main": 17, "catch": 500}


def test_a_plug_in_offers_all_its_levels_and_its_frames_outlast_it(monkeypatch):
    monkeypatch.setenv(plugins.SETTING, "fog=tests.toy_reductions:Fog")
    study = make_study(kind="fixed", reductions=["fog"], per_class=2, trials_per_person=6)
    run_jobs()
    monkeypatch.delenv(plugins.SETTING)
    assert sorted(parse_setting(trial.setting).level for trial in play(study).trials.all()) == Fog.levels


def test_chance_accuracy_is_judged_only_at_levels_that_others_can_see():
    study = fixed_study(per_class=10, trials_per_person=30, exclusion_rules={"chance_accuracy": {}})

    def honest(turn):
        return "right" if turn.origin in ("level-20", "level-09") else "wrong"  # which is chance overall

    blind = play(study, lambda turn: "wrong")
    apply_rules(study)
    assert not study.sessions.filter(is_excluded=True).exists()  # nobody can say yet which levels are easy
    for _ in range(5):
        play(study, honest)
    apply_rules(study)
    assert study.sessions.get(is_excluded=True) == blind
    flags = flags_by_session(study.sessions.all())
    chance = {pk: text for pk, own in flags.items() for text in own if text.startswith("Chance")}
    assert chance == {blind.pk: "Chance accuracy: 0 of 10 right at easy levels"}
    assert "at the levels where" in study.protocol.text
