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
from laconic.core.reductions import parse_setting


def sessions(study: Study) -> Iterator[tuple[Any, ...]]:
    flags = flags_by_session(participants(study).filter(withdrawn_at=None))
    ended = trials_of(study).main().exclude(outcome=Trial.UNDER_WAY)
    counts = {"all": Count("pk"), "right": Count("pk", filter=Q(outcome=Trial.Outcome.RIGHT)), "won": Sum("points")}
    tallies = {session: tally for session, *tally in ended.values_list("session").annotate(**counts)}
    for session in participants(study).order_by("pk").iterator():
        yield (
            *(
                session.pk,
                outcome_of(session),
                bool(session.withdrawn_at),
                session.is_excluded,
                session.why_excluded,
            ),
            *(" | ".join(flags.get(session.pk, [])), session.consent_version, *tallies.get(session.pk, (0, 0, 0))),
            *(session.started_at, session.finished_at, session.excluded_by, session.rule_broken, session.screen_out),
            study.language,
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
            viewing, passes = each.viewing, " | ".join(map(str, each.blind_spot_px))
            distance_cm = viewing.distance_cm and round(viewing.distance_cm, 2)
            yield (
                *(session, attempt, each.trials_before, each.fault, each.card_px, round(viewing.px_per_cm, 3)),
                *(passes, distance_cm, each.display_size),
                *(each.pixel_ratio, each.screen_long_px, each.screen_short_px, each.at),
            )


def trials_of(study: Study) -> TrialQuerySet:
    return Trial.objects.filter(session__study=study, session__is_preview=False)


def trials(study: Study) -> Iterator[tuple[Any, ...]]:
    naming = ("photo", "photo__name", "label", "reduction", "origin")
    cells = study.cells.values_list("pk", "role", "photo__width", "photo__height", "original_bytes", *naming)
    by_id = {pk: (role, (width, height), whole, names) for pk, role, width, height, whole, *names in cells}
    setting_of = lru_cache(maxsize=4096)(parse_setting)
    rows = trials_of(study).with_recognition().order_by("session", "position").values_list(
        *("session", "position", "session__is_excluded", "cell", "outcome", "answer", "is_recognised", "step"),
        *("setting", "bytes", "points", "looked_ms", "away_ms", "display_size", "pixel_ratio"),
        *("started_at", "last_action_at", "shown_ms", "display_frame_ms", "missed_exposure"),
    ).iterator()  # fmt: skip
    for session, position, is_excluded, cell, outcome, answer, recognised, step, setting, size, *rest in rows:
        role, photo_size, whole, names = by_id[cell]
        *_, missed_exposure = rest
        counted = role == Cell.Role.MAIN and outcome != Trial.UNDER_WAY and not (is_excluded or missed_exposure)
        yield (
            *(session, position, role, counted, *names, outcome or "under_way", answer),
            *(recognised, step),
            *(*measures(photo_size, setting_of(setting), size, whole), *rest),
        )
