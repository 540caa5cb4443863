"""A study's front door: the screen check, consent, and the start of a session."""

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import translation
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from experiments.domain.play import earlier_studies, enrolment, platforms, sessions, signed_links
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
    has_played = forms.BooleanField(required=False)  # asked by a cross-test whose ids cannot tell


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
    translation.activate(study.language)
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
    if not _is_vouched_for(request, study, platform_id):
        return _check_signature(request, study, platform_id)
    is_returning = enrolment.is_returning(study, platform_id)
    if not is_returning:
        sessions.abandon_idle_trials()
        enrolment.check_room(study, platform_id)
        enrolment.group_from_link(study, platforms.typed_group(request.GET.dict()))
    context = {
        "key": new_token(),
        "platform_id": platform_id,
        "asks_for_id": study.platform != Study.Platform.LINK and not platform_id,
        "is_returning": is_returning,
        "asks_about_earlier_study": not is_returning and earlier_studies.must_ask(study),
    }
    return render(request, "participants/join.html", instructions_context(study, platform_id) | context)


def _enrol(request: HttpRequest, study: Study) -> HttpResponse:
    form = JoinForm(request.POST)
    if not form.is_valid():
        return _turn_away(request, study, "malformed", 400)
    sent = form.cleaned_data
    key, platform_id, simulated = sent["key"], sent["platform_id"], sent["simulated"]
    status = Session.Status.SCREENED_OUT if sent["has_played"] else sent["status"]
    why = Session.ScreenOut.EARLIER_STUDY if sent["has_played"] else Session.ScreenOut.EQUIPMENT
    if simulated != study.is_simulated:
        return _turn_away(request, study, "simulated", 403)
    if study.platform != Study.Platform.LINK and status == Session.Status.PLAYING and not platform_id:
        return _turn_away(request, study, "malformed", 400)
    if not _is_vouched_for(request, study, platform_id):
        return _turn_away(request, study, "unsigned", 403)
    # Only researchers know a simulated study's link, and their bots all come from one address.
    if not (simulated or enrolment.is_returning(study, platform_id, key) or may_open_session(request)):
        return _turn_away(request, study, "busy", 429)
    try:
        group = platforms.typed_group(request.GET.dict())
        return redirect("session", enrolment.enrol(study, key, platform_id, status, group, why))
    except IntegrityError:  # the key is that of a session in another study
        return _turn_away(request, study, "malformed", 400)


def _is_vouched_for(request: HttpRequest, study: Study, platform_id: str) -> bool:
    """The pass is in the address, to which the form is sent too."""
    held = request.GET.get(signed_links.PASS_PARAMETER, "")
    return not signed_links.are_required(study) or signed_links.is_pass(study, platform_id, held)


def _check_signature(request: HttpRequest, study: Study, platform_id: str) -> HttpResponse:
    query = request.GET.dict()
    token, address = query.pop(signed_links.TOKEN_PARAMETER, ""), request.build_absolute_uri(request.path)
    try:
        query[signed_links.PASS_PARAMETER] = signed_links.pass_for(study, platform_id, token, address)
    except signed_links.NotSigned:
        return _turn_away(request, study, "unsigned", 403)
    except signed_links.KeysUnavailable:
        response = _turn_away(request, study, "checking", 503)
        response["Refresh"] = response["Retry-After"] = "3"
        return response
    return redirect(reverse("join", args=[study.link], query=query))


def _turn_away(request: HttpRequest, study: Study, reason: str, status: int) -> HttpResponse:
    platform_id = platforms.platform_id(study, request.GET.dict())
    context = {"study": study, "reason": reason, "platform_id": platform_id}
    if reason == "seen_before":
        context["exit"] = platforms.exit_for(study, Session.Status.SCREENED_OUT, platform_id)
    return render(request, "participants/turned_away.html", context, status=status)


urlpatterns = [
    path("", home, name="home"),
    path("join/<slug:link>/", join, name="join"),
]
