"""The gallery of a cross-test that shows descendants. It is for the study's members only."""

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from experiments.domain.publishing import gallery
from experiments.domain.publishing.family_cards import FamilySelection, family_cards
from experiments.domain.results.families import title_of
from experiments.models import Study
from laconic.core.descendants import split_origin
from laconic.core.reductions import in_order

FAMILIES_A_PAGE = 20


def browse_families(request: HttpRequest, study: Study) -> HttpResponse:
    context = {"study": study, "tab": "gallery", "players": gallery.players(study)}
    if study.is_draft:
        return render(request, "gallery/families.html", context)
    present = list(FamilySelection(study).families().only("study", "label", "reduction", "origin"))
    shown = {split_origin(each.origin)[0] for each in present}
    choices = {
        "class": list(dict.fromkeys(each.label for each in present)),
        "reduction": [name for name in in_order(each.reduction for each in present) if name in study.reductions],
        "origin": [origin for origin in study.origins if origin in shown],
    }
    chosen = {name: request.GET.get(name, "") for name in choices}
    if any(value and value not in choices[name] for name, value in chosen.items()):
        raise Http404
    selection = FamilySelection(study, label=chosen["class"], reduction=chosen["reduction"], origin=chosen["origin"])
    page = Paginator(selection.families(), FAMILIES_A_PAGE).get_page(request.GET.get("page"))
    context |= {
        "selection": selection,
        "classes": choices["class"],
        "reductions": choices["reduction"],
        "origins": {origin: title_of(study, origin) for origin in choices["origin"]},
        "page": page,
        "page_numbers": page.paginator.get_elided_page_range(page.number, on_each_side=1, on_ends=1),
        "cards": family_cards(study, list(page)),
    }
    return render(request, "gallery/families.html", context)
