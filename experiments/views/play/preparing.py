"""The pages between consent and the game: early questions, and measuring the screen."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import re_path

from experiments.domain.play import sessions
from experiments.domain.play.preparation import answers, measuring, steps
from experiments.forms.answers import AnswersForm
from experiments.forms.measuring import MeasuringForm
from experiments.models import Session
from experiments.views.play.sessions import SESSION, page_context, session_view
from laconic.core import real_size


@session_view
def early_questions(request: HttpRequest, session: Session, is_private: bool) -> HttpResponse:
    if not (sessions.is_playing(session) and steps.step_due(session.study, session) == steps.EARLY_QUESTIONS):
        return _carry_on(session, is_private)
    form = AnswersForm(session.study, request.POST if request.method == "POST" else None, is_early=True)
    if form.is_valid():
        answers.save_early(session, form.answers())
        return _carry_on(session, is_private)
    context = page_context(request, session, is_private) | {"form": form, "is_early": True}
    return render(request, "participants/questions.html", context)


@session_view
def measure(request: HttpRequest, session: Session, is_private: bool) -> HttpResponse:
    """It stays open during the game, for a change of screen or zoom."""
    study = session.study
    if not (study.real_size and sessions.is_playing(session)) or answers.are_due(study, session, is_early=True):
        return _carry_on(session, is_private)
    if "cannot" in request.POST:
        sessions.screen_out(session, Session.ScreenOut.EQUIPMENT)
        return _carry_on(session, is_private)
    form = MeasuringForm(study, request.POST if request.method == "POST" else None)
    if form.is_valid():
        measuring.record(session, form.measurement(), form.cleaned_data["tries_before"])
        is_plausible = not form.measurement().viewing.fault()
        return _carry_on(session, is_private) if is_plausible else redirect(request.path)
    tries = list(session.measurements.order_by("pk"))
    fault = tries[-1].fault if tries else ""
    # Scattered passes say nothing against the card, so it need not be matched again.
    card_px = round(tries[-1].card_px) if fault == "scatter" else real_size.FIRST_CARD_PX
    context = page_context(request, session, is_private) | {
        "form": form,
        "tries_before": len(tries),
        "fault": fault,
        "is_last_try": len(tries) == measuring.MOST_FAILURES - 1 and all(each.fault for each in tries),
        "has_begun": session.trials.exists(),
        "card": {"cm": real_size.CARD_CM, "first_px": card_px},
    }
    return render(request, "participants/measuring.html", context, status=400 if form.is_bound else 200)


def _carry_on(session: Session, is_private: bool) -> HttpResponse:
    return redirect("session", session.key if is_private else session.token)


urlpatterns = [
    re_path(SESSION + "questions/$", early_questions, name=steps.EARLY_QUESTIONS),
    re_path(SESSION + "measure/$", measure, name=steps.MEASURING),
]
