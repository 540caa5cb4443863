"""What participants' measurements came to, for the Methods text."""

from collections import defaultdict
from statistics import median
from typing import Any

from experiments.models import Measurement, Study, Trial


def real_size_facts(study: Study) -> dict[str, Any]:
    """Of the counted trials, each under the measurement that was in force when it ended."""
    if not study.real_size:
        return {}
    by_session = defaultdict(list)
    for measurement in Measurement.objects.filter(session__study=study, fault="").order_by("-pk"):
        by_session[measurement.session_id].append(measurement)
    trials = Trial.objects.attempts().filter(session__study=study).exclude(display_size=None)
    used, shrunk = set(), 0
    for trial in trials.values_list("session", "position", "display_size", named=True).iterator():
        in_force = next(each for each in by_session[trial.session] if each.trials_before <= trial.position)
        used.add(in_force)
        shrunk += (trial.display_size or 0) < (in_force.display_size or 0)
    distances = [distance for each in used if (distance := each.viewing.distance_cm)]
    spread = {"median": median(distances), "least": min(distances), "most": max(distances)} if distances else None
    return {"distance": spread, "shrunk_trials": shrunk}
