"""A test set's entries in order, with chance among them."""

from typing import Any, NamedTuple

from experiments.domain.publishing.challenges import unscored_observers
from experiments.models import FrozenSet, Submission
from laconic.challenge.scoring import OVERALL, chance_error
from laconic.core.reductions import in_order


class Standing(NamedTuple):
    entry: Submission | None  # None is chance
    scores: list[dict[str, Any]]  # overall, then in the order of the set's reductions
    rank: int | None = None


def standing_of(entry: Submission, rank: int | None = None) -> Standing:
    return Standing(entry, [entry.scores[name] for name in (OVERALL, *in_order(entry.scores.keys() - {OVERALL}))], rank)


def chance(frozen: FrozenSet) -> Standing:
    score = {"error": chance_error(frozen.challenge.study.class_set.classes.count())}
    return Standing(None, [score] * (1 + len(frozen.counts)))


def standings(frozen: FrozenSet) -> list[Standing]:
    """The approved entries, least error first. Equals share a rank, and the earliest is listed first."""
    approved = frozen.submissions.filter(status=Submission.Status.APPROVED).order_by("submitted_at", "pk")
    ranks: dict[int, int] = {}
    ranked = [
        standing_of(entry, ranks.setdefault(_wrong(entry), place))
        for place, entry in enumerate(sorted(approved, key=_wrong), 1)
    ]
    return sorted([*ranked, chance(frozen)], key=lambda standing: standing.scores[0]["error"])


def table(frozen: FrozenSet) -> dict[str, Any]:
    """What a page needs to show the leaderboard."""
    return {"frozen": frozen, "standings": standings(frozen), "unscored": unscored_observers(frozen)}


def rank_of(entry: Submission) -> int:
    """The rank that it has, or would have if it were approved."""
    approved = entry.frozen_set.submissions.filter(status=Submission.Status.APPROVED)
    return 1 + sum(_wrong(other) < _wrong(entry) for other in approved)


def _wrong(entry: Submission) -> int:
    return entry.scores[OVERALL]["wrong"]
