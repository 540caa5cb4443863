"""The gallery. Researchers and the public get the same pages at different addresses, over different photos."""

from dataclasses import replace
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import URLPattern, re_path, reverse
from django.utils.cache import get_conditional_response, patch_cache_control
from django.views.decorators.cache import never_cache

from experiments.domain.base import allowances, store
from experiments.domain.publishing import gallery, gallery_files, publicity, replays
from experiments.domain.publishing.gallery import Selection
from experiments.models import Photo, Study
from experiments.views.base.downloads import attachment, public_attachment, streamed_attachment
from experiments.views.base.guards import View, study_view
from experiments.views.base.limits import too_many, visitor_address
from experiments.views.publishing.families import browse_families
from laconic.analysis.terms import CONFIDENT, MINIMAL, PEOPLE
from laconic.core.entropy import ENCODER
from laconic.core.errors import LaconicError
from laconic.core.reductions import Grade, Graded, in_order, is_valid, parse_setting
from laconic.core.reductions.measures import BYTES
from laconic.core.reductions.settings import SETTING_PATTERN
from laconic.files.zips import zip_chunks

IMAGES_A_PAGE = 200  # about: fewer photos are shown when each has many
MOST_PHOTOS_A_PAGE = 48
ZIPS_PER_ADDRESS = 20  # in a period


@never_cache
def browse(request: HttpRequest, everything: Selection) -> HttpResponse:
    if everything.study.shows_descendants and not everything.public:
        return browse_families(request, everything.study)
    selection, context = _chosen(request.GET, everything), _context(everything)
    each = len(selection.columns()) * (1 if selection.reduction else len(selection.study.reductions))
    size = min(max(IMAGES_A_PAGE // each, 4), MOST_PHOTOS_A_PAGE)
    page = Paginator(selection.photos(), size).get_page(request.GET.get("page"))
    cards = gallery.cards(selection, list(page))
    context |= {
        "filter": request.GET.urlencode(),
        "has_images": any(card.has_images for card in cards) or selection.has_images(),
        "selection": selection,
        "page": page,
        "page_numbers": page.paginator.get_elided_page_range(page.number, on_each_side=1, on_ends=1),
        "cards": cards,
        "classes": gallery.photos_by_class(selection),
    }
    if everything.public:
        total = replace(everything, public=False).photos().count()
        context["withheld"] = total - sum(count for _, count in context["classes"])
    return render(request, "gallery/browse.html", context)


@never_cache
def photo(request: HttpRequest, everything: Selection, photo_id: str) -> HttpResponse:
    chosen, own = _chosen(request.GET, everything), replace(everything, photo=int(photo_id))
    if not (cards := gallery.cards(own, [int(photo_id)])):
        raise Http404
    (card,) = cards
    liveliest = max(card.rows, key=lambda row: any(tile.image for tile in row.tiles))
    # The page's own query chooses its replays. That of the gallery travels along, for the way back and the neighbours.
    browsing = QueryDict(request.GET.get("filter"))
    browsed = _chosen(browsing, everything)
    reduction = chosen.reduction or browsed.reduction or liveliest.reduction
    cell = get_object_or_404(own.cells().select_related("photo"), reduction=reduction)
    context = {
        "filter": browsing.urlencode(),
        "card": card,
        "cell": cell,
        "person": replays.of_person(cell, request.GET.get("trial", "")),
        "machine": replays.of_machine(cell, chosen.observer or browsed.observer, chosen.kind or browsed.kind),
        "neighbours": gallery.neighbours(browsed, cell),
        # Then a frame's size, as the browser fetches it, is the count that the study would store.
        "sizes_are_counts": everything.study.encoder == ENCODER
        and BYTES in everything.study.reduction(cell.reduction).measures,
    }
    return render(request, "gallery/photo.html", _context(everything) | context)


def image(request: HttpRequest, everything: Selection, photo_id: str, setting: str = "") -> HttpResponse:
    found = get_object_or_404(Photo, pk=photo_id)
    if not replace(everything, public=False, photo=found.pk).cells().exists():
        raise Http404
    if everything.public and publicity.is_withheld(found.digest):
        raise Http404
    if setting and not _is_shown(everything.study, found, setting):
        raise Http404
    etag = f'"{found.digest[:16]}"'
    if (response := get_conditional_response(request, etag)) is None:
        source = store.source_name(found.digest)
        try:
            png = store.frame_png(found.digest, parse_setting(setting)) if setting else store.read(source)
        except LaconicError as error:  # its plug-in has gone, and nobody saw this level
            raise Http404 from error
        response = HttpResponse(png, "image/png")
    response["ETag"] = etag
    # The public's browsers must ask each time, since a study that opens takes the picture back.
    patch_cache_control(response, private=True, **({"no_cache": True} if everything.public else {"max_age": 86400}))
    return response


def _is_shown(study: Study, photo: Photo, text: str) -> bool:
    """A graded setting must be one of the study's own, so that a visitor cannot choose which plug-in is run."""
    try:
        setting = parse_setting(text)
    except LaconicError:
        return False
    if not isinstance(setting, Grade):
        return is_valid(photo.size, setting)
    reduction = study.reduction(setting.reduction) if setting.reduction in study.reductions else None
    return isinstance(reduction, Graded) and setting in map(reduction.grade, (0, *reduction.levels))


@never_cache
def images_zip(request: HttpRequest, everything: Selection, photo_id: str = "") -> HttpResponseBase:
    selection = replace(_chosen(request.GET, everything), photo=int(photo_id) if photo_id else None)
    if not selection.has_images():
        raise Http404
    if selection.public and not allowances.take(f"zip {visitor_address(request)}", ZIPS_PER_ADDRESS):
        return too_many(request, "Too many downloads")
    chunks, name = zip_chunks(gallery_files.members(selection)), gallery_files.zip_name(selection)
    return public_attachment(request, chunks, name) if selection.public else streamed_attachment(chunks, name)


def classes(request: HttpRequest, everything: Selection) -> HttpResponseBase:
    return attachment(gallery_files.classes_tsv(everything.study), "classes.tsv")


def models(request: HttpRequest, everything: Selection) -> HttpResponseBase:
    return attachment(gallery_files.models_csv(everything.study), "models.csv")


def _chosen(query: QueryDict, everything: Selection) -> Selection:
    study = everything.study
    choices = {
        "class": study.class_set.classes.values_list("name", flat=True),
        "reduction": study.reductions,
        "observer": [PEOPLE, *study.observers.values_list("name", flat=True)],
        "kind": [CONFIDENT, MINIMAL],
    }
    label, reduction, observer, kind = values = [query.get(name, "") for name in choices]
    if any(value and value not in allowed for value, allowed in zip(values, choices.values(), strict=True)):
        raise Http404
    return replace(everything, label=label, reduction=reduction, observer=observer, kind=kind)


def _context(everything: Selection) -> dict[str, Any]:
    study, public = everything.study, everything.public
    return {
        "study": study,
        "tab": "gallery",
        "public": public,
        "base": "gallery/public.html" if public else "studies/base.html",
        "root": reverse("gallery" if public else "study_gallery", args=[study.slug]),
        "players": gallery.players(study),
        "reductions": in_order(study.reductions),
        "observers": study.observers.all(),
    }


def _routes(pattern: str, view: View, name: str = "") -> list[URLPattern]:
    @study_view
    @wraps(view)
    def private(request: HttpRequest, study: Study, **kwargs: str) -> HttpResponseBase:
        return view(request, Selection(study, public=False), **kwargs)

    @login_not_required
    @wraps(view)
    def public(request: HttpRequest, slug: str, **kwargs: str) -> HttpResponseBase:
        study = get_object_or_404(publicity.public_studies(), slug=slug)
        return view(request, Selection(study, public=True), **kwargs)

    slug = r"(?P<slug>[-\w]+)"
    return [
        re_path(rf"^studies/{slug}/gallery/{pattern}$", private, name=f"study_gallery{name}"),
        re_path(rf"^gallery/{slug}/{pattern}$", public, name=f"gallery{name}"),
    ]


PHOTO = r"photos/(?P<photo_id>[0-9]{1,15})/"
urlpatterns = [
    *_routes("", browse),
    *_routes(r"images\.zip", images_zip, "_zip"),
    *_routes(r"classes\.tsv", classes, "_classes"),
    *_routes(r"models\.csv", models, "_models"),
    *_routes(PHOTO, photo, "_photo"),
    *_routes(PHOTO + r"images\.zip", images_zip, "_zip"),
    *_routes(PHOTO + r"original\.png", image, "_image"),
    *_routes(PHOTO + rf"(?P<setting>{SETTING_PATTERN})\.png", image, "_image"),
]
