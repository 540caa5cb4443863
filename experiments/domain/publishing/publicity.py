"""What the public may see. It is asked at every request, since a study can open at any time."""

from django.db.models import CharField, Q, QuerySet, Value
from django.db.models.functions import Concat

from experiments.domain.base.access import passes_on
from experiments.domain.curation.copies import link_opened_studies
from experiments.domain.play.sessions import idle_since
from experiments.models import Cell, Challenge, NearCopy, Photo, Publication, Session, Study, Trial
from laconic.core.errors import LaconicError

# This and in_play() are conditions on cells. Pictures are compared by digest, as one may be in several collections.
IN_SECRET_CHALLENGE = Q(study__challenge__first_published_at__isnull=False, study__challenge__answers_released_at=None)


def in_play() -> Q:
    """The study takes people in, or may again, or has closed with somebody inside who is still allowed to finish.

    A simulated study never is: its bots are told every answer anyway."""
    playing = Session.objects.filter(status=Session.Status.PLAYING, is_preview=False, withdrawn_at=None)
    recent = playing.filter(last_trial_at__gte=idle_since()).values("study")
    # A slow player may still be on a picture that they began over half an hour ago.
    mid_trial = Trial.objects.filter(outcome=Trial.UNDER_WAY, session__is_preview=False).values("session__study")
    is_live = Q(status__in=[Study.Status.OPEN, Study.Status.PAUSED]) | Q(pk__in=recent) | Q(pk__in=mid_trial)
    return Q(study__in=Study.objects.filter(is_live, is_simulated=False))


def public_studies() -> QuerySet[Study]:
    """Those whose gallery is published."""
    return Study.objects.filter(publication__is_public=True, is_simulated=False)


def public_challenges() -> QuerySet[Challenge]:
    return Challenge.objects.filter(is_public=True, study__is_simulated=False).select_related("study")


def public_cells(study: Study) -> QuerySet[Cell]:
    """The cells that a public gallery may show: those whose picture gives nobody an answer."""
    return study.cells.main().exclude(photo__in=_photos(study.cells.all(), in_play() | IN_SECRET_CHALLENGE))


def is_withheld(digest: str) -> bool:
    its_cells = Cell.objects.filter(photo__digest=digest)
    return _telling(its_cells).filter(in_play() | IN_SECRET_CHALLENGE).exists()


def count_photos(study: Study, also_in: Q) -> int:
    """How many of the study's photos are also those of cells that meet the condition."""
    return study.cells.main().filter(photo__in=_photos(study.cells.all(), also_in)).values("photo").distinct().count()


def studies_in_play(study: Study) -> QuerySet[Study]:
    """The studies in play that use any of this one's pictures, itself included."""
    sharing = _telling(study.cells.main()).filter(in_play())
    return Study.objects.filter(pk__in=sharing.values("study"))


def _telling(cells: QuerySet[Cell]) -> QuerySet[Cell]:
    """All cells, of any study, whose answer would be given away by showing these cells' pictures."""
    in_their_collections = Cell.objects.filter(study__collection__in=cells.values("study__collection"))
    return Cell.objects.filter(photo__in=_alike(cells, in_their_collections))


def _photos(own: QuerySet[Cell], condition: Q) -> QuerySet[Photo]:
    """Photos that would give away the answer of a cell that meets the condition.

    `own` are one study's cells. Other versions of an item are looked for only among those."""
    return _alike(Cell.objects.filter(condition), own)


def _alike(cells: QuerySet[Cell], candidates: QuerySet[Cell]) -> QuerySet[Photo]:
    """Every copy and near copy of the cells' pictures, and those of the candidates that are of the same items.

    It gives photos and not digests, since a NOT IN whose list outgrows Postgres's memory takes quadratic time."""
    link_opened_studies()
    digests = cells.values("photo__digest")
    near = NearCopy.objects.filter(digest__in=digests).values("other")
    # Each collection names its own items.
    item = Concat("photo__collection", Value("/"), "item", output_field=CharField())
    items = cells.exclude(item="").annotate(full_item=item).values("full_item")
    versions = candidates.exclude(item="").alias(full_item=item).filter(full_item__in=items).values("photo__digest")
    return Photo.objects.filter(digest__in=digests.union(near, versions))


def why_not_publishable(study: Study) -> str:
    if study.is_simulated:
        return "Bots made this study's images, so it cannot be published."
    if study.status == Study.Status.DRAFT:
        return "A draft has nothing to publish yet."
    if not study.traits.makes_minimal_images:
        return study.traits.why_no_minimal_images
    if not passes_on(study, study.collection, study.owner):
        return f"The photos of “{study.collection}” are no longer shared with {study.owner}, so they stay private."
    return ""


def publish_gallery(study: Study, terms: str) -> None:
    if reason := why_not_publishable(study):
        raise LaconicError(reason)
    Publication.objects.update_or_create(study=study, defaults={"terms": terms, "is_public": True})


def take_down_gallery(study: Study) -> None:
    Publication.objects.filter(study=study).update(is_public=False)
