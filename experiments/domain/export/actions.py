"""The table of actions. It runs to millions of rows, so the database writes its lines, and Python passes them on."""

from collections.abc import Iterator

from django.db import connection

from experiments.domain.watching import participants
from experiments.models import Study
from laconic.bundle.table import TIME_LENGTH, TRUTH, Lines
from laconic.core.spreadsheet import csv_lines, guarded

SESSIONS_AT_ONCE = 50
# In the codebook's order. A stored setting is six numbers with commas between them, and so is six fields as it stands.
LINES = """
    SELECT t.session_id || ',' || t.position || ',' || a.step || ',' || a.kind || ',' || {choice} || ',' || a.setting
        || ',' || a.bytes || ',' || a.looked_ms || ',' || a.away_ms || ',' || a.display_size || ',' || a.pixel_ratio
        || ',' || substr(CAST(a.at AS text), 1, {time_length})
    FROM experiments_trial t JOIN experiments_action a ON a.trial_id = t.id
    WHERE t.session_id IN ({sessions})
    ORDER BY t.session_id, t.position, a.step
"""


def action_lines(study: Study) -> Iterator[Lines]:
    sessions = list(participants(study).order_by("pk").values_list("pk", flat=True))
    choice, parameters = _choice_as_csv(study)
    ending = f",{TRUTH[study.is_simulated]}\r\n"
    with connection.cursor() as cursor:
        for at in range(0, len(sessions), SESSIONS_AT_ONCE):
            batch = ",".join(map(str, sessions[at : at + SESSIONS_AT_ONCE]))
            cursor.execute(LINES.format(choice=choice, time_length=TIME_LENGTH, sessions=batch), parameters)
            if lines := [line for (line,) in cursor.fetchall()]:
                yield Lines(len(lines), (ending.join(lines) + ending).encode())


def _choice_as_csv(study: Study) -> tuple[str, list[str]]:
    """SQL and its parameters. A choice is a move or one of the study's classes, and few of those need any escaping."""
    fields = {
        name: csv_lines([[guarded(name)]]).decode().removesuffix("\r\n") for name in study.class_set.mapping().names
    }
    changed = [(name, field) for name, field in fields.items() if field != name]
    if not changed:
        return "a.choice", []
    return f"CASE a.choice {'WHEN %s THEN %s ' * len(changed)}ELSE a.choice END", [x for pair in changed for x in pair]
