"""A study's front door: the screen check, consent, and the start of a session."""

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from experiments.domain.play import enrolment, platforms, sessions
from experiments.models import Session, Study
from experiments.models.trials import new_token
from experiments.views.base.limits import may_open_session
from experiments.views.play.sessions import instructions_context


class JoinForm(forms.Form):
    key = forms.RegexField(r"\A[0-9a-f]{32}\Z")
    platform_id = forms.CharField(max_length=200, required=False)
    status = forms.ChoiceField(
        choices=[(status, status) for status in (Session.Status.PLAYING, *enrolment.TURNED_BACK)]
    )
    simulated = forms.BooleanField(required=False)


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    demo = Study.objects.filter(is_demo=True, is_simulated=False, status=Study.Status.OPEN).last()
    return redirect("join", demo.link) if demo else redirect("studies")


@login_not_required
@csrf_exempt  # its check needs a cookie, and a forged request could only start a session of its own
@never_cache
def join(request: HttpRequest, link: str) -> HttpResponse:
    """Only a POST makes a session, since link previewers send GETs."""
    study = get_object_or_404(Study, link=link)
    try:
        return _enrol(request, study) if request.method == "POST" else _welcome(request, study)
    except enrolment.TurnedAway as refusal:
        return _turn_away(request, study, refusal.args[0], 409 if request.method == "POST" else 200)


def _welcome(request: HttpRequest, study: Study) -> HttpResponse:
    if study.is_simulated:
        raise enrolment.TurnedAway("simulated")
    platform_id = platforms.platform_id(study, request.GET.dict())
    if not JoinForm({"key": new_token(), "platform_id": platform_id, "status": Session.Status.PLAYING}).is_valid():
        return _turn_away(request, study, "malformed", 400)
    earlier = enrolment.earlier_session(study, platform_id)
    is_returning = earlier is not None and earlier.status not in enrolment.TURNED_BACK
    if not is_returning:
        sessions.abandon_idle_trials()
        enrolment.check_room(study, platform_id)
    context = {
        "key": new_token(),
        "platform_id": platform_id,
        "asks_for_id": study.platform != Study.Platform.LINK and not platform_id,
        "is_returning": is_returning,
        "is_anonymous": _is_anonymous(request, study),
    }
    return render(request, "participants/join.html", instructions_context(study) | context)


def _enrol(request: HttpRequest, study: Study) -> HttpResponse:
    form = JoinForm(request.POST)
    if not form.is_valid():
        return _turn_away(request, study, "malformed", 400)
    key, platform_id, status, simulated = (form.cleaned_data[name] for name in JoinForm.base_fields)
    if simulated != study.is_simulated:
        return _turn_away(request, study, "simulated", 403)
    if study.platform != Study.Platform.LINK and status == Session.Status.PLAYING and not platform_id:
        return _turn_away(request, study, "malformed", 400)
    # Only researchers know a simulated study's link, and their bots all come from one address.
    if not simulated and not may_open_session(request):
        return _turn_away(request, study, "busy", 429)
    try:
        return redirect("session", enrolment.enrol(study, key, platform_id, status))
    except IntegrityError:  # the key is that of a session in another study
        return _turn_away(request, study, "malformed", 400)


def _turn_away(request: HttpRequest, study: Study, reason: str, status: int) -> HttpResponse:
    context = {"study": study, "reason": reason, "is_anonymous": _is_anonymous(request, study)}
    return render(request, "participants/turned_away.html", context, status=status)


def _is_anonymous(request: HttpRequest, study: Study) -> bool:
    return study.platform == Study.Platform.LINK and not platforms.platform_id(study, request.GET.dict())


urlpatterns = [
    path("", home, name="home"),
    path("join/<slug:link>/", join, name="join"),
]
