"""A study's participants: flags and exclusion. Only its owner sees their platform ids."""

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from experiments.domain.base.access import owns
from experiments.domain.base.seen import Stale, check_unchanged
from experiments.domain.monitoring import watching
from experiments.domain.monitoring.exclusion_rules import apply_rules
from experiments.domain.monitoring.payments import payments
from experiments.domain.play import sessions
from experiments.domain.play.flags import flags_by_session
from experiments.models import Session, Study
from experiments.views.base.guards import study_view
from experiments.views.monitoring.erasing import as_number

SESSIONS_A_PAGE = 50


class SearchForm(forms.Form):
    show = forms.CharField(required=False)
    q = forms.CharField(required=False)


class ExclusionForm(forms.Form):
    include = forms.BooleanField(required=False)
    reason = forms.ChoiceField(choices=Session.Reason, required=False)
    note = forms.CharField(max_length=200, required=False)


def _cleaned(form: forms.Form) -> dict:
    if not form.is_valid():
        raise BadRequest(form.errors.as_text())
    return form.cleaned_data


@study_view
@never_cache
def participants(request: HttpRequest, study: Study) -> HttpResponse:
    apply_rules(study)
    search, is_owner, groups = _cleaned(SearchForm(request.GET)), owns(request.user, study), watching.groups()
    chosen = watching.participants(study).filter(groups.get(search["show"], Q())).order_by("-pk")
    if text := search["q"]:
        by_number = Q(pk=as_number(text))
        chosen = chosen.filter(by_number | Q(platform_id__istartswith=text) if is_owner else by_number)
    if search["show"] == "flagged":
        ids = sorted((pk for pk, flags in flags_by_session(chosen).items() if flags), reverse=True)
    else:
        ids = list(chosen.values_list("pk", flat=True))
    page = Paginator(ids, SESSIONS_A_PAGE).get_page(request.GET.get("page"))
    turnout = watching.turnout(study)
    context = {
        "study": study,
        "tab": "participants",
        "page": page,
        "rows": payments(study.sessions.filter(pk__in=list(page)).order_by("-pk"), study.bonus_per_100_points),
        "groups": {name: turnout[name] for name in groups if name != "arrived"},
        "arrived": turnout["arrived"],
        "shows_ids": is_owner,
        "may_exclude": True,
        "reasons": Session.Reason.choices,
    }
    return render(request, "studies/participants.html", context | search)


@study_view
@require_POST
def exclusion(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    session, data = get_object_or_404(watching.participants(study), pk=pk), _cleaned(ExclusionForm(request.POST))
    try:
        check_unchanged(request.POST.get("seen"), session.is_excluded, f"A colleague has changed {session} meanwhile.")
    except Stale as refusal:
        messages.error(request, f"{refusal} Nothing was done.")
    else:
        _decide(request, session, data)
    return redirect(reverse("study_participants", args=[study.slug], query=request.GET))


def _decide(request: HttpRequest, session: Session, data: dict) -> None:
    if data["include"]:
        sessions.include(session)
        messages.success(request, f"{session} counts again.")
    elif session.excluded_by == "rule":  # they stay excluded by the rule, and a reason by hand decides only the bonus
        sessions.exclude(session, data["reason"], session.exclusion_note)
        messages.success(request, f"{session} {'gets no' if session.forfeits_bonus else 'keeps their'} bonus.")
    else:
        sessions.exclude(session, data["reason"], data["note"])
        messages.success(request, f"{session} is excluded. Their trials are kept, and their slots are free for others.")


urlpatterns = [
    path("studies/<slug:slug>/participants/", participants, name="study_participants"),
    path("studies/<slug:slug>/participants/<int:pk>/exclusion/", exclusion, name="study_exclusion"),
]
