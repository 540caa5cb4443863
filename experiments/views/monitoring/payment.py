"""The payment list and the bonus files, for a study's owner."""

from decimal import Decimal

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import Count, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from experiments.domain.monitoring import bonuses
from experiments.domain.monitoring.payments import payment_list
from experiments.domain.monitoring.platform_list import statuses_of
from experiments.models import Study
from experiments.models.trials import FORFEITS_BONUS
from experiments.views.base.downloads import attachment
from experiments.views.base.guards import owner_view
from laconic.core.errors import LaconicError


class RateForm(forms.Form):
    rate = forms.DecimalField(
        label="Bonus for 100 points",
        help_text="None was promised, but you can still give one, such as 0.02.",
        min_value=0,
        max_value=100,
        decimal_places=6,
        required=False,
    )


class PaidForm(forms.Form):
    lines = forms.CharField(
        label="Lines that you paid",
        help_text="Paste them from this study’s earlier bonus files.",
        widget=forms.Textarea({"rows": 4}),
    )


def _rate(request: HttpRequest, study: Study) -> Decimal:
    """The promised one, or else the one in the address."""
    form = RateForm(request.GET)
    return study.bonus_per_100_points or (form.is_valid() and form.cleaned_data["rate"]) or Decimal(0)


def _back(request: HttpRequest, study: Study) -> HttpResponse:
    return redirect(reverse("study_payment", args=[study.slug], query=request.GET))


@owner_view
@never_cache
def payment(request: HttpRequest, study: Study) -> HttpResponse:
    paid_form = PaidForm(request.POST if request.method == "POST" else None)
    if paid_form.is_valid():
        try:
            file = bonuses.record_paid(study, paid_form.cleaned_data["lines"].splitlines())
        except LaconicError as error:
            paid_form.add_error("lines", str(error))
        else:
            messages.success(request, f"Noted as paid: {file.bonuses.count():,}.")
            return _back(request, study)
    rate = _rate(request, study)
    owed = bonuses.owed(study, rate)
    files = study.bonus_files.order_by("-pk").annotate(
        people=Count("bonuses"),
        total=Sum("bonuses__amount"),
        excluded=Count("bonuses", filter=Q(bonuses__session__in=study.sessions.filter(FORFEITS_BONUS))),
    )
    context = {
        "study": study,
        "tab": "participants",
        "part": "payment",
        "rate": rate,
        "rate_form": RateForm(request.GET),
        "paid_form": paid_form,
        "owed": owed,
        "total": sum(row.bonus for row in owed.payable),
        "flagged": sum(bool(row.flags) for row in owed.payable),
        "has_list": statuses_of(study) is not None,
        "files": files,
    }
    return render(request, "participation/payment.html", context, status=400 if paid_form.errors else 200)


@owner_view
@never_cache
def payments_csv(request: HttpRequest, study: Study) -> HttpResponse:
    if not RateForm(request.GET).is_valid():
        return _back(request, study)  # which says what is wrong with it
    return attachment(payment_list(study, _rate(request, study)), f"{study.slug}-payments.csv")


@owner_view
@require_POST
def make_bonus_file(request: HttpRequest, study: Study) -> HttpResponse:
    try:
        bonuses.make_file(study, _rate(request, study), "with_flagged" in request.POST, request.POST.get("seen"))
    except LaconicError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, "The bonus file is ready. Download it, pay it on Prolific, and then mark it as paid.")
    return _back(request, study)


@owner_view
@never_cache
def bonus_file(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    file = get_object_or_404(study.bonus_files, pk=pk)
    if request.method != "POST":
        return attachment(bonuses.file_text(file), f"{study.slug}-bonuses-{pk}{'-paid' if file.paid_at else ''}.csv")
    if (deed := request.POST.get("deed")) not in ("paid", "unpaid", "discard"):
        raise BadRequest("A bonus file can be marked as paid or unpaid, or discarded.")
    try:
        if deed == "discard":
            bonuses.discard(file)
        else:
            bonuses.set_paid(file, deed == "paid")
    except LaconicError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f"{file} is {'discarded' if deed == 'discard' else f'marked as {deed}'}.")
    return _back(request, study)


urlpatterns = [
    path("studies/<slug:slug>/payment/", payment, name="study_payment"),
    path("studies/<slug:slug>/payments.csv", payments_csv, name="study_payments"),
    path("studies/<slug:slug>/bonuses/", make_bonus_file, name="study_bonuses"),
    path("studies/<slug:slug>/bonuses/<int:pk>/", bonus_file, name="study_bonus_file"),
]
