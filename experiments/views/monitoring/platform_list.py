"""Where a study's owner compares its participants with the platform's list of submissions."""

from typing import NamedTuple

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from experiments.domain.monitoring import platform_list
from experiments.domain.monitoring.watching import outcome_of, participants
from experiments.domain.play import sessions
from experiments.models import Session, Study
from experiments.views.base.guards import owner_view
from experiments.views.monitoring.erasing import MOST_AT_ONCE, ticked
from laconic.core.errors import LaconicError

Reason = Session.Reason
# By the field of Mismatches: a heading, what it means, and the reason for excluding them.
GROUPS = {
    "not_sent": (
        "Ids that the platform never sent",
        "They may be your own tests, mistyped, or made up to learn the answers.",
        Reason.NOT_SENT,
    ),
    "later": (
        "Not on the list, and later than everybody who is",
        "Your export may simply be older than they are. Upload a new one before you decide.",
        Reason.NOT_SENT,
    ),
    "returned": (
        "Returned their submission",
        "On Prolific that is how people withdraw, so your consent text may oblige you to erase their answers.",
        Reason.RETURNED,
    ),
    "rejected": ("Rejected on the platform", "They count in the results until you exclude them.", Reason.REJECTED),
}


class ListForm(forms.Form):
    file = forms.FileField(
        label="The platform’s export",
        help_text="Prolific’s demographic export, or any table with a column of ids. Only ids and statuses are kept.",
    )


class Row(NamedTuple):
    session: Session
    outcome: str


class Group(NamedTuple):
    name: str
    title: str
    meaning: str
    reason: str
    rows: list[Row]
    size: int


@owner_view
@never_cache
def page(request: HttpRequest, study: Study) -> HttpResponse:
    form = ListForm(request.POST, request.FILES) if request.method == "POST" else ListForm()
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            if file.size > platform_list.MOST_BYTES:
                raise LaconicError(f"it is larger than {platform_list.MOST_BYTES // 2**20} MB")
            count = platform_list.add_list(study, file)
        except LaconicError as error:
            form.add_error("file", f"{file.name} was not used: {error}")
        else:
            messages.success(request, f"The export lists {count:,} id{'s' * (count != 1)}.")
            return redirect(request.path)
    context = {"study": study, "tab": "participants", "part": "platform", "form": form}
    if (statuses := platform_list.statuses_of(study)) is not None:
        found = platform_list.mismatches(study, statuses)
        groups = [_group(name, getattr(found, name)) for name in GROUPS if getattr(found, name)]
        context |= {"found": found, "listed": len(statuses), "groups": groups, "shown": MOST_AT_ONCE}
    return render(request, "participation/platform.html", context, status=400 if form.errors else 200)


def _group(name: str, members: list[Session]) -> Group:
    undecided_first = sorted(members, key=lambda session: (bool(session.withdrawn_at), session.forfeits_bonus))
    rows = [Row(session, outcome_of(session)) for session in undecided_first[:MOST_AT_ONCE]]
    return Group(name, *GROUPS[name], rows, len(members))


@owner_view
@require_POST
def exclude(request: HttpRequest, study: Study) -> HttpResponse:
    if (reason := request.POST.get("reason")) not in Reason.values:
        raise BadRequest("An exclusion needs a reason.")
    chosen = [session for session in ticked(request, participants(study)) if not session.forfeits_bonus]
    for session in chosen:
        sessions.exclude(session, reason)
    if chosen:
        messages.success(request, f"Excluded: {len(chosen):,}. Their slots are free for others.")
    else:
        messages.error(request, "Tick somebody who is not excluded yet.")
    return redirect("study_platform", study.slug)


@owner_view
@require_POST
def forget(request: HttpRequest, study: Study) -> HttpResponse:
    platform_list.forget_lists(study)
    messages.success(request, "The platform’s list is forgotten. Exclusions stay as they are.")
    return redirect("study_platform", study.slug)


urlpatterns = [
    path("studies/<slug:slug>/platform/", page, name="study_platform"),
    path("studies/<slug:slug>/platform/exclude/", exclude, name="study_platform_exclude"),
    path("studies/<slug:slug>/platform/forget/", forget, name="study_platform_forget"),
]
