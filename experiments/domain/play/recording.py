"""Stores an action and moves its trial on, both or neither."""

from django.db import connection, transaction

from experiments.domain.base import named_sql

# Of any number of copies of an action, only one finds the trial still at its step.
ADVANCE = """
    UPDATE experiments_trial
    SET outcome = %(outcome)s, answer = %(answer)s, points = %(points)s,
        step = %(new_step)s, setting = %(new_setting)s, bytes = %(new_bytes)s,
        looked_ms = looked_ms + %(looked_ms)s, away_ms = away_ms + %(away_ms)s,
        display_size = %(display_size)s, pixel_ratio = %(pixel_ratio)s, last_action_at = %(now)s,
        shown_ms = %(shown_ms)s, display_frame_ms = %(display_frame_ms)s, missed_exposure = %(missed_exposure)s
    WHERE id = %(trial_id)s AND step = %(step)s AND outcome = ''
    RETURNING id
"""
RECORD = """
    INSERT INTO experiments_action
        (trial_id, step, kind, choice, setting, bytes, looked_ms, away_ms, display_size, pixel_ratio, at)
    SELECT %(trial_id)s, %(step)s, %(kind)s, %(choice)s, %(setting)s, %(bytes)s,
           %(looked_ms)s, %(away_ms)s, %(display_size)s, %(pixel_ratio)s, %(now)s
"""
ADVANCE_AND_RECORD = f"WITH advanced AS ({ADVANCE}) {RECORD} FROM advanced RETURNING id"


def record_action(**values: object) -> bool:
    """Takes the values that the SQL names. False if the trial had moved on already, and nothing was stored."""
    if connection.vendor == "postgresql":  # which can do both in one round trip
        return bool(named_sql.run(ADVANCE_AND_RECORD, **values))
    with transaction.atomic():
        if advanced := named_sql.run(ADVANCE, **values):
            named_sql.run(RECORD, **values)
    return bool(advanced)
