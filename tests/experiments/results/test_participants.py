"""Screening and real sizes, in the Methods text and the tables."""

import pytest

from experiments.domain.play.assignment import next_trial
from tests.experiments.play.test_questions import AGE, answer_early
from tests.experiments.play.test_real_size import measure
from tests.experiments.results.test_export import frame
from tests.experiments.results.test_results import address, computed, small_study, undrawn  # noqa: F401
from tests.factories import join, make_user, play

pytestmark = pytest.mark.django_db


@pytest.mark.usefixtures("undrawn")
def test_methods_and_tables_say_who_was_screened_out_and_what_was_measured(client):
    client.force_login(owner := make_user())
    study = small_study(owner=owner, questions=[AGE], real_size=10, may_shrink=True)
    answer_early(join(study), answer0="Under 18")
    answer_early(session := join(study), answer0="25–34")
    measure(session, card_px=100)
    measure(session)
    play(study, session=session, trials=1)
    next_trial(session.token)
    measure(session, blind_spot_px=825.4)  # half as far again, where the 512 pixels of play() are too few
    play(study, session=session)

    computed(client, study)
    methods = client.get(address(study, "methods.txt")).text
    for words in [
        "1 was screened out (1 gave an answer that ruled them out),",
        "asked “How old are you?”, and were screened out if they answered “Under 18”.",
        f"square of 10° of visual angle, or less on small screens ({study.trials_per_person - 1} trials).",
        "The median distance was 72 cm (from 57 to 86)",
        "checked by geometry and scripts, not on people.",
    ]:
        assert words in methods
    assert "1 was screened out" in client.get(f"/studies/{study.slug}/").text
    assert frame(study, "sessions")["screen_out"].fillna("").tolist() == ["answer", ""]
    tries = frame(study, "measurements").astype(object).fillna("")
    assert tries[["attempt", "from_position", "fault", "display_size"]].to_numpy().tolist() == [
        [1, 0, "card", ""], [2, 0, "", 401], [3, 1, "", 602],
    ]  # fmt: skip
    assert tries.loc[1, ["px_per_cm", "distance_cm"]].tolist() == [40, 57.3]
