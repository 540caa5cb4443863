"""A study's participants: flags, exclusion and payment. Only its owner sees their platform ids."""

from decimal import Decimal

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from experiments.domain.base.access import owns
from experiments.domain.monitoring import watching
from experiments.domain.monitoring.payments import Payment, bonus_file, not_yet_paid, payment_list, payments
from experiments.domain.play import sessions
from experiments.domain.play.flags import flags_by_session
from experiments.forms.study_design import bonus_rate
from experiments.models import Study
from experiments.views.base.downloads import attachment
from experiments.views.base.guards import owner_view, study_view
from laconic.core.errors import LaconicError

RUNS_A_PAGE = 50


class SearchForm(forms.Form):
    show = forms.CharField(required=False)
    q = forms.CharField(required=False)


class ExclusionForm(forms.Form):
    include = forms.BooleanField(required=False)
    reason = forms.CharField(max_length=200, required=False)


class RateForm(forms.Form):
    rate = bonus_rate()


def _cleaned(form: forms.Form) -> dict:
    if not form.is_valid():
        raise BadRequest(form.errors.as_text())
    return form.cleaned_data


@study_view
@never_cache
def participants(request: HttpRequest, study: Study) -> HttpResponse:
    search, is_owner, groups = _cleaned(SearchForm(request.GET)), owns(request.user, study), watching.groups()
    chosen = watching.participants(study).filter(groups.get(search["show"], Q())).order_by("-pk")
    if text := search["q"]:
        by_number = Q(pk=int(text)) if text.isdecimal() and len(text) < 19 else Q(pk=None)
        chosen = chosen.filter(by_number | Q(platform_id__istartswith=text) if is_owner else by_number)
    if search["show"] == "flagged":
        ids = sorted((pk for pk, flags in flags_by_session(chosen).items() if flags), reverse=True)
    else:
        ids = list(chosen.values_list("pk", flat=True))
    page = Paginator(ids, RUNS_A_PAGE).get_page(request.GET.get("page"))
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
    }
    return render(request, "studies/participants.html", context | search)


@study_view
@require_POST
def exclusion(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    session, data = get_object_or_404(watching.participants(study), pk=pk), _cleaned(ExclusionForm(request.POST))
    if data["include"]:
        sessions.include(session)
        messages.success(request, f"{session} counts again.")
    else:
        sessions.exclude(session, data["reason"])
        messages.success(request, f"{session} is excluded. Their trials are kept, and their slots are free for others.")
    return redirect(reverse("study_participants", args=[study.slug], query=request.GET))


@owner_view
@never_cache
def payments_csv(request: HttpRequest, study: Study) -> HttpResponse:
    return attachment(payment_list(study, _payments(study, request.POST)), f"{study.slug}-payments.csv")


@owner_view
@require_POST
def bonuses_csv(request: HttpRequest, study: Study) -> HttpResponse:
    """The site cannot know what has been paid, so it gives no file until it is told."""
    files = request.FILES.getlist("paid")
    try:
        if bool(files) == ("none_paid" in request.POST):
            raise LaconicError("Either choose the bonus files that you paid from, or tick that you have paid none.")
        rows = _payments(study, request.POST)
        content = bonus_file(not_yet_paid(rows, [(str(file), file) for file in files]))
        if not content:
            raise LaconicError("Nobody else is owed a bonus." if files else "Nobody has earned a bonus.")
    except LaconicError as error:
        messages.error(request, str(error))
        return redirect("study_participants", study.slug)
    return attachment(content, f"{study.slug}-bonuses-{timezone.now():%Y%m%d-%H%M%S}.csv")


def _payments(study: Study, asked: QueryDict) -> list[Payment]:
    rate: Decimal = study.bonus_per_100_points or _cleaned(RateForm(asked))["rate"] or Decimal(0)
    return payments(watching.participants(study).order_by("pk"), rate)


urlpatterns = [
    path("studies/<slug:slug>/participants/", participants, name="study_participants"),
    path("studies/<slug:slug>/participants/<int:pk>/exclusion/", exclusion, name="study_exclusion"),
    path("studies/<slug:slug>/payments.csv", payments_csv, name="study_payments"),
    path("studies/<slug:slug>/bonuses.csv", bonuses_csv, name="study_bonuses"),
]
