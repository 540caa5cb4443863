"""A picture with an exposure time is sent to one page only, so that a reload buys no second look."""

from enum import Enum, auto

from experiments.domain.base import named_sql
from experiments.domain.play import sessions
from experiments.domain.play.turns import Turn
from experiments.models import Trial

# The same page may ask again, as it does when a reply is lost.
CLAIM = """
    UPDATE experiments_trial SET sent_to = %(page)s WHERE id = %(trial)s AND sent_to IN ('', %(page)s) RETURNING id
"""


class Look(Enum):
    DUE = auto()
    HAD = auto()  # only the answer is left to give
    INTERRUPTED = auto()  # the trial is abandoned, which is held against nobody


def claim_look(turn: Turn, page: str, has_seen: int | None) -> Look:
    """`page` differs at each load. `has_seen` is the position of the last picture that this browser showed in full."""
    if named_sql.run(CLAIM, trial=turn.trial_id, page=page):
        return Look.DUE
    if has_seen == turn.position:
        return Look.HAD
    sessions.abandon(Trial.objects.filter(pk=turn.trial_id))
    return Look.INTERRUPTED
