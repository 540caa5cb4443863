"""A site that 0.1.0 left with an open study, a scripted participant in mid-trial, and searches running and queued."""

import shutil
from pathlib import Path

import pytest

LEFT = Path(__file__).parents[1] / "fixtures" / "0.1.0" / "under-way"

CARRY_ON = """
import json
from django.test import Client
from django.utils import timezone
from experiments.models import LadderScores, MachineResult, Session, Trial
from tests.factories import play, run_jobs

session = Session.objects.get(platform_id="playing")
Session.objects.update(last_trial_at=timezone.now())  # as if the upgrade had taken a moment
Trial.objects.update(last_action_at=timezone.now())
client = Client(headers={"host": "localhost"})


def send(verb, action):
    reply = client.post(f"/play/{session.token}/{verb}", json.dumps(action), "application/json")
    state = json.loads(reply["Laconic-State"])
    return state["position"], state["step"]


# The page that 0.1.0 served is still open, and sends what it always sent.
viewing = {"looked_ms": 900, "away_ms": 0, "display_size": 512, "pixel_ratio": 1}
assert send("act", {"position": 1, "step": 1, "kind": "enhance", "choice": "", **viewing}) == (1, 2)
assert client.get(f"/run/{session.key}/").status_code == 200
assert send("next", {}) == (1, 2)
assert play(session.study, session=session).status == "completed"
assert list(session.trials.values_list("outcome", flat=True)) == ["right"] * 4
assert play(session.study, platform_id="newcomer").status == "completed"
assert sum(session.study.cells.values_list("taken", flat=True)) == 12

run_jobs()
assert set(session.study.jobs.values_list("status", flat=True)) == {"done"}
assert LadderScores.objects.count() == MachineResult.objects.count() == session.study.cells.count() == 12
"""


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_people_and_workers_carry_on_after_the_upgrade(database, site, request):
    if database == "sqlite":
        shutil.copytree(LEFT / "data", site.folder / "data")
    else:
        site.environment["DATABASE_URL"] = request.getfixturevalue("postgres").url
        site.run("laconic", "restore", LEFT / "backup.zip")
    site.sql("UPDATE experiments_job SET due_at = '2000-01-01 00:00:00'")  # the old worker's lease has run out
    site.python(CARRY_ON)
    site.run("laconic", "export", "under-way", "-o", "bundle.zip")
    assert "Nothing differs" in site.run("laconic", "verify", "bundle.zip")
