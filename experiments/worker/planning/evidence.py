"""What a plan rests on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from classifiers.names import readable_name
from laconic.analysis.planning.forecast import NoForecast
from laconic.analysis.planning.outlook import Outlook


@dataclass
class Evidence:
    photos: int
    people: int = 0  # these three are a pilot's
    trials: int = 0
    seconds_a_trial: float | None = None
    comparisons: list[dict[str, Any]] = field(default_factory=list)  # reduction, classifier, title and outlook
    left_out: list[str] = field(default_factory=list)

    def add(self, reduction: str, classifier: str, outlook: Callable[[], Outlook]) -> None:
        try:
            found = outlook().as_lists()
        except NoForecast as reason:
            self.leave_out(reduction, classifier, str(reason))
        else:
            names = {"reduction": reduction, "classifier": classifier, "title": _title(reduction, classifier)}
            self.comparisons.append(names | {"outlook": found})

    def leave_out(self, reduction: str, classifier: str, reason: str) -> None:
        self.left_out.append(f"{_title(reduction, classifier)}: {reason}.")


def _title(reduction: str, classifier: str) -> str:
    return f"{reduction.capitalize()}, {readable_name(classifier)}"
