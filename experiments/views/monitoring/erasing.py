"""Finds participants in all the studies that a user owns, and erases them once that is confirmed."""

from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache

from experiments.domain.base.access import owned_studies
from experiments.domain.play import sessions
from experiments.models import Session

MOST_AT_ONCE = 500  # Django refuses a form of over a thousand fields


def as_number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 19 else None


def ticked(request: HttpRequest, among: QuerySet[Session]) -> QuerySet[Session]:
    numbers = request.POST.getlist("session") or request.GET.getlist("session")
    return among.filter(pk__in=[number for number in map(as_number, numbers) if number])


@never_cache
def erase(request: HttpRequest) -> HttpResponse:
    """The search is sent by POST too, which keeps platform ids out of addresses and logs."""
    theirs = Session.objects.filter(study__in=owned_studies(request.user), is_preview=False).select_related("study")
    who, reason = request.POST.get("who", "").strip(), request.POST.get("reason")
    found = theirs.filter(Q(pk=as_number(who)) | Q(platform_id__iexact=who)) if who else ticked(request, theirs)
    chosen = list(found.order_by("pk")[:MOST_AT_ONCE])
    if "confirm" in request.POST and not who:
        if not chosen:
            messages.error(request, "Nobody was ticked, so nothing was erased.")
            return redirect("erase")
        for session in chosen:
            if reason == Session.Reason.NOT_SENT and not session.forfeits_bonus:
                sessions.exclude(session, reason)  # so that the Methods text does not say that they withdrew
            sessions.withdraw(session)
            if "forget_id" in request.POST:
                sessions.forget_platform_id(session)
        messages.success(request, f"Erased: {chosen[0] if len(chosen) == 1 else f'{len(chosen):,} participants'}.")
        studies = {session.study for session in chosen}
        page = "study_platform" if reason else "study_participants"
        return redirect(page, studies.pop().slug) if len(studies) == 1 else redirect("erase")
    context = {
        "who": who,
        "found": chosen,
        "reason": reason,
        # One person's number can be another's platform id.
        "is_ambiguous": bool(who) and len({session.platform_id.lower() for session in chosen}) > 1,
    }
    return render(request, "participation/erase.html", context)


urlpatterns = [path("participants/erase/", erase, name="erase")]
