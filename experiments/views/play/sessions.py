"""A session's own pages: instructions and the game, questions, the end, and withdrawal."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import re_path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from experiments.domain.base import store
from experiments.domain.play import platforms, recap, sessions
from experiments.domain.play.assignment import is_too_late
from experiments.models import Photo, Session, Study
from laconic.core import scoring
from laconic.core.reductions import original

MAX_ANSWER_LENGTH = 2000


def session_view(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Hands the view the session, and whether the URL holds its private key rather than the token that only plays."""

    @login_not_required
    @csrf_exempt  # the secret in the URL is the only credential
    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, secret: str, **kwargs: Any) -> HttpResponse:
        session = get_object_or_404(Session.objects.select_related("study"), Q(key=secret) | Q(token=secret))
        return view(request, session, secret == session.key, **kwargs)

    return guarded


def instructions_context(study: Study) -> dict[str, Any]:
    classes = list(study.class_set.classes.all())
    return {
        "study": study,
        "classes": classes,
        "trial_count": study.practice_trials + study.trials_per_person + study.catch_trials,
        "points": {"most": scoring.MOST_POINTS, "least": scoring.LEAST_POINTS, "lost": scoring.penalty(len(classes))},
    }


@session_view
def session_page(request: HttpRequest, session: Session, is_private: bool) -> HttpResponse:
    study = session.study
    context: dict[str, Any] = {"study": study, "session": session}
    if is_private:
        context["withdrawal_url"] = request.build_absolute_uri(reverse("withdraw", args=[session.key]))
    if session.status == Session.Status.PLAYING and not session.withdrawn_at:
        if is_too_late(session, study.status):
            return render(request, "participants/turned_away.html", context | {"reason": study.status})
        # With no consent step, the front door has shown the instructions already.
        context["is_briefing"] = (bool(study.consent_text) or session.is_preview) and not session.trials.exists()
        return render(request, "participants/game.html", instructions_context(study) | context)
    if session.finished_at and study.questions and not session.answers and not session.withdrawn_at:
        form = _questions_form(study, request.POST if request.method == "POST" else None)
        if not form.is_valid():
            return render(request, "participants/questions.html", context | {"form": form})
        Session.objects.filter(pk=session.pk, withdrawn_at=None).update(answers=list(form.cleaned_data.values()))
        return redirect(request.path)
    if _may_see_recap(session, is_private):
        played = recap.rounds(session)
        context |= {"rounds": played, "standings": recap.standings(played), "points": sessions.points(session)}
    if is_private:
        context["credited"] = Photo.objects.filter(trials__session=session).exclude(author="", licence="")
    return render(request, "participants/end.html", context | {"exit": platforms.exit_of(session)})


def _questions_form(study: Study, data: Any) -> forms.Form:
    form = forms.Form(data)
    for number, question in enumerate(study.questions):
        common = {"label": question["text"], "required": False}
        choices = [(option, option) for option in question.get("options", [])]
        form.fields[f"answer{number}"] = (
            forms.ChoiceField(choices=choices, widget=forms.RadioSelect, **common)
            if choices
            else forms.CharField(max_length=MAX_ANSWER_LENGTH, widget=forms.Textarea({"rows": 3}), **common)
        )
    return form


def _may_see_recap(session: Session, is_private: bool) -> bool:
    return is_private and session.study.feedback and bool(session.finished_at) and not session.withdrawn_at


@session_view
def recap_image(request: HttpRequest, session: Session, is_private: bool, position: str, column: str) -> HttpResponse:
    """Column 0 is the original; the rest are the round's guesses."""
    played = recap.rounds(session, int(position)) if _may_see_recap(session, is_private) else []
    if not played or int(column) > len(played[0].guesses):
        raise Http404
    trial, guesses = played[0]
    setting = [original(trial.photo.size), *(guess.setting for guess in guesses)][int(column)]
    return HttpResponse(store.frame_png(trial.photo.digest, setting), "image/png")


@session_view
def withdraw(request: HttpRequest, session: Session, is_private: bool) -> HttpResponse:
    if not is_private:
        raise Http404
    if request.method == "POST":
        sessions.withdraw(session)
    if session.withdrawn_at:
        return redirect("session", session.key)
    return render(request, "participants/withdraw.html", {"study": session.study, "session": session})


SESSION = r"^run/(?P<secret>[0-9a-f]{32})/"
urlpatterns = [
    re_path(SESSION + "$", session_page, name="session"),
    re_path(SESSION + "withdraw/$", withdraw, name="withdraw"),
    re_path(SESSION + r"(?P<position>[0-9]{1,5})/(?P<column>[0-9]{1,3})\.png$", recap_image, name="recap_image"),
]
