"""The rows of the tables about participants."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db.models import Count, F, Q, Sum

from experiments.domain.monitoring.watching import outcome_of, participants
from experiments.domain.play.flags import flags_by_session
from experiments.domain.results.export.measures import measures
from experiments.models import Cell, Measurement, Study, Trial
from experiments.models.trials import TrialQuerySet
from laconic.bundle.table import Row
from laconic.core.reductions import parse_setting

# The columns of trials.csv that a Trial has under the same names.
STORED_COLUMNS = (
    *("session", "position", "outcome", "answer", "step", "bytes", "points", "looked_ms", "away_ms", "display_size"),
    *("pixel_ratio", "started_at", "last_action_at", "shown_ms", "display_frame_ms", "missed_exposure"),
)


def sessions(study: Study) -> Iterator[Row]:
    flags = flags_by_session(participants(study).filter(withdrawn_at=None))
    ended = trials_of(study).main().exclude(outcome=Trial.UNDER_WAY)
    right = Q(outcome=Trial.Outcome.RIGHT)
    counts = {"main_trials": Count("pk"), "right_guesses": Count("pk", filter=right), "won": Sum("points")}
    tallies: dict[int, Any] = {tally["session"]: tally for tally in ended.values("session").annotate(**counts)}
    for session in participants(study).order_by("pk").iterator():
        tally = tallies.get(session.pk, {})
        yield {
            "session": session.pk,
            "status": outcome_of(session),
            "withdrawn": bool(session.withdrawn_at),
            "excluded": session.is_excluded,
            "exclusion_reason": session.why_excluded,
            "flags": " | ".join(flags.get(session.pk, [])),
            "consent_version": session.consent_version,
            "main_trials": tally.get("main_trials", 0),
            "right_guesses": tally.get("right_guesses", 0),
            "points": tally.get("won", 0),
            "started_at": session.started_at,
            "finished_at": session.finished_at,
            "excluded_by": session.excluded_by,
            "rule_broken": session.rule_broken,
            "screen_out": session.screen_out,
            "language": study.language,
        }


def answers(study: Study) -> Iterator[Row]:
    for session, given in participants(study).order_by("pk").values_list("pk", "answers").iterator():
        for number, (question, answer) in enumerate(zip(study.questions, given, strict=False), 1):
            if answer is not None:  # it has been asked
                yield {"session": session, "question": number, "question_text": question["text"], "answer": answer}


def measurements(study: Study) -> Iterator[Row]:
    made = Measurement.objects.filter(session__in=participants(study)).order_by("session", "pk")
    for session, tries in groupby(made.iterator(), attrgetter("session_id")):
        for attempt, each in enumerate(tries, 1):
            viewing = each.viewing
            yield {
                "session": session,
                "attempt": attempt,
                "from_position": each.trials_before,
                "fault": each.fault,
                "card_px": each.card_px,
                "px_per_cm": round(viewing.px_per_cm, 3),
                "blind_spot_px": " | ".join(map(str, each.blind_spot_px)),
                "distance_cm": viewing.distance_cm and round(viewing.distance_cm, 2),
                "display_size": each.display_size,
                "pixel_ratio": each.pixel_ratio,
                "screen_long_px": each.screen_long_px,
                "screen_short_px": each.screen_short_px,
                "measured_at": each.at,
            }


def trials_of(study: Study) -> TrialQuerySet:
    return Trial.objects.filter(session__study=study, session__is_preview=False)


def trials(study: Study) -> Iterator[Row]:
    cells = study.cells.values_list(
        *("pk", "role", "photo", "photo__name", "photo__width", "photo__height"),
        *("label", "reduction", "origin", "original_bytes"),
        named=True,
    )
    by_id = {cell.pk: cell for cell in cells}

    @lru_cache(maxsize=4096)  # many trials end on the same frame
    def frame_columns(cell_id: int, setting: str, size: int) -> Row:
        cell = by_id[cell_id]
        return measures((cell.photo__width, cell.photo__height), parse_setting(setting), size, cell.original_bytes) | {
            "role": cell.role,
            "photo": cell.photo,
            "photo_name": cell.photo__name,
            "label": cell.label,
            "reduction": cell.reduction,
            "origin": cell.origin,
        }

    stored = trials_of(study).with_recognition().order_by("session", "position")
    row: Any
    for row in stored.values(
        *STORED_COLUMNS, "cell", "setting", "session__is_excluded", recognised=F("is_recognised")
    ).iterator():
        row |= frame_columns(row["cell"], row["setting"], row["bytes"])
        is_left_out = row["outcome"] == Trial.UNDER_WAY or row["session__is_excluded"] or row["missed_exposure"]
        row["counted"] = row["role"] == Cell.Role.MAIN and not is_left_out
        row["outcome"] = row["outcome"] or "under_way"
        yield row
