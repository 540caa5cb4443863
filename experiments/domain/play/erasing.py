"""Erases what the site made from the answers of somebody who has withdrawn.

A frozen challenge stays as it is: it holds images, and nothing of who found them."""

from collections.abc import Callable
from contextlib import suppress

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from classifiers.chat.model import request_hash
from experiments.domain.base import store
from experiments.models import Action, Cell, ChatReply, CrossVerdict, Job, Photo, Report, Study, Trial
from experiments.models.studies import PEOPLE
from laconic.core.descendants import DESCENDANTS, descendant_origin, is_descendant
from laconic.core.errors import LaconicError
from laconic.core.reductions import AnySetting, parse_setting, setting_from
from laconic.core.square import in_square

FAMILY = [PEOPLE, *(descendant_origin(PEOPLE, name) for name in DESCENDANTS)]


def erase_images(study: Study, images: set[tuple[int, str]]) -> None:
    """The person's minimal images, as (cell, setting). One that somebody else recognised too is theirs, and stays."""
    others = Trial.objects.filter(cell__in={cell for cell, _ in images}, outcome=Trial.Outcome.RIGHT)
    images = images - set(others.filter(session__is_preview=False).values_list("cell", "setting"))
    cells = Cell.objects.select_related("photo").in_bulk(cell for cell, _ in images)

    def erase_verdicts() -> None:
        verdicts = CrossVerdict.objects.filter(cell__in=cells).values_list("pk", "cell", "setting")
        CrossVerdict.objects.filter(pk__in=[pk for pk, *image in verdicts if tuple(image) in images]).delete()
        _erase_replies(study, [(cells[cell].photo, parse_setting(setting)) for cell, setting in images])

    _erase_twice(erase_verdicts, stop_jobs=study.jobs.filter(kind=Job.Kind.CROSS).delete)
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
    shown = [setting_from(setting) for setting, _ in cell.frames or ()]
    cell.role, cell.frames = Cell.Role.ERASED, [[list(void), size]]
    cell.save(update_fields=["role", "frames"])
    for setting in shown if is_descendant(cell.origin) else ():  # its frame was stored for this cell
        default_storage.delete(store.frame_name(cell.photo.digest, setting))
    cell.trials.filter(outcome=Trial.UNDER_WAY).update(outcome=Trial.Outcome.ABANDONED)
    cell.trials.update(setting=str(void), bytes=size)
    Action.objects.filter(trial__cell=cell).update(setting=str(void), bytes=size)

    def erase_scores() -> None:
        cell.ladder_scores.all().delete()
        _erase_replies(cross_test, [(cell.photo, setting) for setting in shown])

    scoring = cross_test.jobs.filter(kind=Job.Kind.SCORE, photo=cell.photo_id, status=Job.Status.RUNNING)
    _erase_twice(erase_scores, stop_jobs=lambda: scoring.update(status=Job.Status.QUEUED, due_at=timezone.now()))


def _erase_twice(erase: Callable[[], None], stop_jobs: Callable[[], object]) -> None:
    """A worker may be storing more of the same just now, so it is erased again once that worker has lost its job.

    That has to wait for the commit, since a worker locks its job before the study, and this holds the study's lock."""
    erase()
    transaction.on_commit(stop_jobs)
    transaction.on_commit(erase)


def _erase_replies(study: Study, images: list[tuple[Photo, AnySetting]]) -> None:
    """What its chat models said of the images. A reply stays if the study has the same image as one of its frames."""
    if not (chat_models := [each for each in study.observers.all() if each.is_chat_model]):
        return
    replies = ChatReply.objects.filter(Q(observer__in=chat_models) | Q(observer=None))  # None: of a deleted study
    for photo, setting in images:
        ladders = study.cells.main().filter(photo=photo).values_list("frames", flat=True)
        if any(setting_from(values) == setting for frames in ladders for values, _ in frames or ()):
            continue
        with suppress(FileNotFoundError, LaconicError):  # a lost photo or plug-in must not stop a withdrawal
            image = store.frame(photo.digest, setting)
            image = in_square(image) if study.machines_see_square else image
            replies.filter(
                request__in=[request_hash(each.source, each.prompts, image) for each in chat_models]
            ).delete()


def discard_results(study: Study) -> None:
    """The study's results, those of its source and cross-tests, and plans that had it as their pilot.

    All are computed again when next asked for."""
    related = Study.objects.filter(Q(pk__in=[study.pk, study.source_id]) | Q(source=study)).values("pk")

    def discard() -> None:
        # A job that read the answers before they were deleted must not store what it made of them.
        Job.objects.filter(study__in=related, kind=Job.Kind.RESULTS).delete()
        Job.objects.filter(kind=Job.Kind.PLAN, payload__pilot=study.pk).delete()
        Report.objects.filter(study__in=related).delete()

    Report.objects.filter(study__in=related).delete()
    # After the commit, since a worker locks its job before the study, and this holds the study's lock.
    transaction.on_commit(discard)
