"""Erases what the site made from the answers of somebody who has withdrawn.

A frozen challenge stays as it is: it holds images, and nothing of who found them."""

from django.db import transaction
from django.db.models import Q

from experiments.domain.base import store
from experiments.models import Action, Cell, CrossVerdict, Job, Report, Study, Trial
from experiments.models.studies import PEOPLE
from laconic.core.descendants import DESCENDANTS, descendant_origin
from laconic.core.reductions import parse_setting, setting_from

FAMILY = [PEOPLE, *(descendant_origin(PEOPLE, name) for name in DESCENDANTS)]


def erase_images(study: Study, images: set[tuple[int, str]]) -> None:
    """The person's minimal images, as (cell, setting). One that somebody else recognised too is theirs, and stays."""
    others = Trial.objects.filter(cell__in={cell for cell, _ in images}, outcome=Trial.Outcome.RIGHT)
    images = images - set(others.filter(session__is_preview=False).values_list("cell", "setting"))
    verdicts = CrossVerdict.objects.filter(cell__in={cell for cell, _ in images}).values_list("pk", "cell", "setting")
    CrossVerdict.objects.filter(pk__in=[pk for pk, *image in verdicts if tuple(image) in images]).delete()
    cells = Cell.objects.in_bulk(cell for cell, _ in images)
    gone = {(cells[cell].photo_id, cells[cell].reduction, parse_setting(setting)) for cell, setting in images}
    # Locked, so that none is opening with these images just now.
    for cross_test in study.cross_tests.select_for_update(no_key=True).order_by("pk") if gone else ():
        shown = cross_test.cells.main().filter(origin=PEOPLE, photo__in={photo for photo, _, _ in gone})
        for cell in shown.select_related("photo"):
            if cell.frames and (cell.photo_id, cell.reduction, setting_from(cell.frames[0][0])) in gone:
                # Descendants would give the image away, so they go with it.
                family = cross_test.cells.filter(photo=cell.photo_id, reduction=cell.reduction, origin__in=FAMILY)
                for member in family.select_related("photo"):
                    _blank_out(cross_test, member)


def _blank_out(cross_test: Study, cell: Cell) -> None:
    """Those who judged the image keep their points. Their trials count for nothing else, and now show the void."""
    void = cross_test.reduction(cell.reduction).void(cell.photo.size)
    try:
        size = len(store.render_png(cell.photo.digest, void))
    except FileNotFoundError:  # a lost photo must not stop anybody from withdrawing
        size = 0
    cell.role, cell.frames = Cell.Role.ERASED, [[list(void), size]]
    cell.save(update_fields=["role", "frames"])
    cell.trials.filter(outcome=Trial.UNDER_WAY).update(outcome=Trial.Outcome.ABANDONED)
    cell.trials.update(setting=str(void), bytes=size)
    Action.objects.filter(trial__cell=cell).update(setting=str(void), bytes=size)
    cell.ladder_scores.all().delete()


def discard_results(study: Study) -> None:
    """A study's results and its cross-tests' draw on each other. They are computed again when next asked for."""
    related = Study.objects.filter(Q(pk__in=[study.pk, study.source_id]) | Q(source=study)).values("pk")

    def discard() -> None:
        # A job that read the answers before they were deleted must not store what it made of them.
        Job.objects.filter(study__in=related, kind__in=[Job.Kind.RESULTS, Job.Kind.CROSS]).delete()
        Report.objects.filter(study__in=related).delete()

    Report.objects.filter(study__in=related).delete()
    # After the commit, since a worker locks its job before the study, and this holds the study's lock.
    transaction.on_commit(discard)
