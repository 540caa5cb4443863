"""The condition that a person is assigned to, and the balance of conditions over their trials."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Count, Q

from experiments.domain.play import sessions
from experiments.domain.play.rules import Rules, rules_of
from experiments.models import Session
from experiments.models.studies import UNREDUCED
from laconic.core.factors import values_of


class Served(NamedTuple):
    """A main trial, as far as balance goes."""

    stimulus: str  # the reduction, with the fixed level if there is one
    condition: str


def assign(session: Session) -> None:
    """Gives a newcomer a condition at random, from those with the fewest people of their group. Lock the study first.

    Somebody who was excluded, withdrew or walked away no longer counts, so the next arrival makes up for them."""
    if not any(factor.is_between for factor in session.study.design_factors):
        return
    offered = rules_of(session.study_id, session.is_preview).conditions
    counted = session.study.sessions.filter(
        Q(finished_at__isnull=False) | Q(status=Session.Status.PLAYING, last_trial_at__gte=sessions.idle_since()),
        is_preview=session.is_preview,
        is_excluded=False,
        withdrawn_at=None,
    )
    in_group, in_all = Counter[str](), Counter[str]()
    for condition, group, people in counted.values_list("condition", "group").annotate(Count("pk")):
        in_all[condition] += people
        in_group[condition] += people * (group == session.group)
    session.condition = min(offered, key=lambda each: (in_group[each], in_all[each], random.random()), default="")


def due(rules: Rules, assigned: str, history: Sequence[Served]) -> list[list[str]]:
    """What a person's next main trial may be, best first: lists of a stimulus joined to a condition.

    The condition that they have had least comes first, and within it the stimulus that they have had least."""
    pairs = Counter(history)
    stimuli, conditions = Counter(each.stimulus for each in history), Counter(each.condition for each in history)
    values = Counter(value for each in history for value in values_of(each.condition).items())
    offered = ["".join(level) for level in rules.levels] or rules.reductions
    ranked = defaultdict(list)
    for condition in rules.conditions.get(assigned, ()):
        standing = conditions[condition], sum(values[value] for value in values_of(condition).items())
        # A cross-test's originals have no reduction to be balanced by, so they are always due.
        ranks = {each: (pairs[Served(each, condition)], stimuli[each]) for each in offered}
        ranks[UNREDUCED] = min(ranks.values(), default=(0, 0))
        for stimulus, rank in ranks.items():
            ranked[standing, rank].append(stimulus + condition)
    return [ranked[rank] for rank in sorted(ranked)]
