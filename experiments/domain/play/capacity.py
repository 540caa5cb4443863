"""How many people a study has room for."""

from collections.abc import Sequence
from datetime import timedelta
from math import ceil

from django.db.models import Case, Exists, F, OuterRef, QuerySet, Sum, When
from django.utils import timezone

from experiments.models import Cell, Session, Study, Trial

# Somebody who begins no trial for this long may still come back, but no longer keeps others out.
PLACE_KEPT_FOR = timedelta(minutes=3)


def people_needed(wanted_by_item: Sequence[int], trials_per_person: int, to_come: Sequence[int] = ()) -> int:
    """How many more people give these judgements, besides those playing, who each have some trials to come."""
    unpromised = sum(wanted_by_item) - sum(to_come)
    if unpromised <= 0:
        return 0
    # A person meets an item, or a photo without one, only once, so each of its judgements takes another person.
    return max(ceil(unpromised / trials_per_person), max(wanted_by_item) - len(to_come))


def still_needed(study: Study) -> int | None:
    """How many more participants would fill an opened study. None if it takes any number."""
    if not study.judgements_wanted:
        return None
    cells = _short_cells(study).annotate(lone_photo=Case(When(item="", then="photo")))
    by_item = cells.values("item", "lone_photo").annotate(wanted=Sum("missing")).values_list("wanted", flat=True)
    return people_needed(list(by_item), study.trials_per_person, _trials_to_come(study))


def is_full(study: Study) -> bool:
    """The same as needing nobody. Every arrival asks, so it fetches one sum instead of a row for each photo."""
    if not study.judgements_wanted:
        return False
    wanted = _short_cells(study).aggregate(total=Sum("missing", default=0))["total"]
    return not people_needed([wanted], study.trials_per_person, _trials_to_come(study))


def _short_cells(study: Study) -> QuerySet[Cell]:
    wanted = study.judgements_wanted or 0
    return study.cells.main().filter(taken__lt=wanted).annotate(missing=wanted - F("taken"))


def _trials_to_come(study: Study) -> list[int]:
    """For each person who holds a place."""
    holders = study.sessions.filter(
        status=Session.Status.PLAYING,
        last_trial_at__gte=timezone.now() - PLACE_KEPT_FOR,
        is_preview=False,
        is_excluded=False,
        withdrawn_at=None,
    )
    if study.platform != Study.Platform.LINK:
        # A platform limits the places itself, and within seconds replaces a person who looks in and leaves.
        answered = Trial.objects.filter(session=OuterRef("pk")).exclude(outcome=Trial.UNDER_WAY)
        holders = holders.filter(Exists(answered))
    return [study.trials_per_person - begun for begun in holders.values_list("main_trials_begun", flat=True)]
