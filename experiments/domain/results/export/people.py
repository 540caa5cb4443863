"""The rows of the tables about participants, in the codebook's columns."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db.models import Count, Q, Sum

from experiments.domain.monitoring.watching import outcome_of, participants
from experiments.domain.play.flags import flags_by_session
from experiments.domain.results.export.measures import measures
from experiments.models import Cell, Measurement, Study, Trial
from experiments.models.trials import TrialQuerySet
from laconic.bundle.codebook.people import MEASUREMENTS, SESSIONS
from laconic.core.reductions import parse_setting


def sessions(study: Study) -> Iterator[tuple[Any, ...]]:
    flags = flags_by_session(participants(study).filter(withdrawn_at=None))
    ended = trials_of(study).main().exclude(outcome=Trial.UNDER_WAY)
    right = Q(outcome=Trial.Outcome.RIGHT)
    counts = {"main_trials": Count("pk"), "right_guesses": Count("pk", filter=right), "won": Sum("points")}
    tallies: dict[int, Any] = {tally["session"]: tally for tally in ended.values("session").annotate(**counts)}
    for session in participants(study).order_by("pk").iterator():
        tally = tallies.get(session.pk, {})
        yield SESSIONS.row(
            session=session.pk,
            status=outcome_of(session),
            withdrawn=bool(session.withdrawn_at),
            excluded=session.is_excluded,
            exclusion_reason=session.why_excluded,
            flags=" | ".join(flags.get(session.pk, [])),
            consent_version=session.consent_version,
            main_trials=tally.get("main_trials", 0),
            right_guesses=tally.get("right_guesses", 0),
            points=tally.get("won", 0),
            started_at=session.started_at,
            finished_at=session.finished_at,
            excluded_by=session.excluded_by,
            rule_broken=session.rule_broken,
            screen_out=session.screen_out,
            language=study.language,
        )


def answers(study: Study) -> Iterator[tuple[Any, ...]]:
    for session, given in participants(study).order_by("pk").values_list("pk", "answers").iterator():
        for number, (question, answer) in enumerate(zip(study.questions, given, strict=False), 1):
            if answer is not None:  # it has been asked
                yield session, number, question["text"], answer


def measurements(study: Study) -> Iterator[tuple[Any, ...]]:
    made = Measurement.objects.filter(session__in=participants(study)).order_by("session", "pk")
    for session, tries in groupby(made.iterator(), attrgetter("session_id")):
        for attempt, each in enumerate(tries, 1):
            viewing = each.viewing
            yield MEASUREMENTS.row(
                session=session,
                attempt=attempt,
                from_position=each.trials_before,
                fault=each.fault,
                card_px=each.card_px,
                px_per_cm=round(viewing.px_per_cm, 3),
                blind_spot_px=" | ".join(map(str, each.blind_spot_px)),
                distance_cm=viewing.distance_cm and round(viewing.distance_cm, 2),
                display_size=each.display_size,
                pixel_ratio=each.pixel_ratio,
                screen_long_px=each.screen_long_px,
                screen_short_px=each.screen_short_px,
                measured_at=each.at,
            )


def trials_of(study: Study) -> TrialQuerySet:
    return Trial.objects.filter(session__study=study, session__is_preview=False)


def trials(study: Study) -> Iterator[tuple[Any, ...]]:
    """Plain tuples in the order of TRIALS, since Table.row would slow so long a table."""
    cells = study.cells.values_list(
        *("pk", "role", "photo", "photo__name", "photo__width", "photo__height"),
        *("label", "reduction", "origin", "original_bytes"),
        named=True,
    )
    by_id, setting_of = {cell.pk: cell for cell in cells}, lru_cache(maxsize=4096)(parse_setting)
    rows = trials_of(study).with_recognition().order_by("session", "position").values_list(
        *("session", "position", "session__is_excluded", "cell", "outcome", "answer", "is_recognised", "step"),
        *("setting", "bytes", "points", "looked_ms", "away_ms", "display_size", "pixel_ratio"),
        *("started_at", "last_action_at", "shown_ms", "display_frame_ms", "missed_exposure"),
        named=True,
    )  # fmt: skip
    for trial in rows.iterator():
        cell = by_id[trial.cell]
        is_left_out = trial.outcome == Trial.UNDER_WAY or trial.session__is_excluded or trial.missed_exposure
        photo_size = cell.photo__width, cell.photo__height
        yield (
            *(trial.session, trial.position, cell.role, cell.role == Cell.Role.MAIN and not is_left_out),
            *(cell.photo, cell.photo__name, cell.label, cell.reduction, cell.origin),
            *(trial.outcome or "under_way", trial.answer, trial.is_recognised, trial.step),
            *measures(photo_size, setting_of(trial.setting), trial.bytes, cell.original_bytes),
            *(trial.points, trial.looked_ms, trial.away_ms, trial.display_size, trial.pixel_ratio),
            *(trial.started_at, trial.last_action_at, trial.shown_ms, trial.display_frame_ms, trial.missed_exposure),
        )
