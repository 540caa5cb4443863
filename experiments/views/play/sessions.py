"""A session's own pages: instructions and the game, questions, the end, and withdrawal."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import re_path, reverse
from django.utils import translation
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from experiments.domain.base import store
from experiments.domain.play import earlier_studies, platforms, recap, sessions
from experiments.domain.play.assignment import main_trials_for, next_trial
from experiments.domain.play.preparation import answers, measuring, steps
from experiments.forms.answers import AnswersForm
from experiments.models import Photo, Session, Study
from laconic.core import scoring


def session_view(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Hands the view the session, and whether the URL holds its private key rather than the token that only plays."""

    @login_not_required
    @csrf_exempt  # the secret in the URL is the only credential
    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, secret: str, **kwargs: Any) -> HttpResponse:
        session = Session.objects.select_related("study").filter(Q(key=secret) | Q(token=secret)).first()
        if session is None:
            return render(request, "participants/gone.html", status=404)
        translation.activate(session.study.language)
        return view(request, session, secret == session.key, **kwargs)

    return guarded


def instructions_context(study: Study, platform_id: str) -> dict[str, Any]:
    main_trials = main_trials_for(study, earlier_studies.session_ids(study, platform_id))
    classes = study.class_set.shown_in(study.language)
    return {
        "study": study,
        "classes": classes,
        "trial_count": study.practice_trials + main_trials + study.catch_trials,
        "points": {"most": scoring.MOST_POINTS, "least": scoring.LEAST_POINTS, "lost": scoring.penalty(len(classes))},
    }


def page_context(request: HttpRequest, session: Session, is_private: bool) -> dict[str, Any]:
    context: dict[str, Any] = {"study": session.study, "session": session, "platform_id": session.platform_id}
    context["secret"] = session.key if is_private else session.token
    if is_private:
        context["withdrawal_url"] = request.build_absolute_uri(reverse("withdraw", args=[session.key]))
    return context


def _game_page(request: HttpRequest, session: Session, context: dict[str, Any]) -> HttpResponse:
    study, has_begun = session.study, session.trials.exists()
    if step := steps.step_due(study, session):
        return redirect(step, context["secret"])
    # With no consent step, the front door has shown the instructions already, unless other pages have come since.
    needs_briefing = study.consent_text or session.is_preview or study.real_size or study.questions_asked(is_early=True)
    context |= {"is_briefing": needs_briefing and not has_begun, "has_begun": has_begun}
    if study.is_simulated:  # so that bots need not fetch the questions
        context["closing_form"] = AnswersForm(study, None, is_early=False)
    context["measured"] = measuring.in_force(session) if study.real_size else None
    return render(request, "participants/game.html", instructions_context(study, session.platform_id) | context)


@session_view
def session_page(request: HttpRequest, session: Session, is_private: bool) -> HttpResponse:
    study, context = session.study, page_context(request, session, is_private)
    if sessions.is_playing(session):
        if next_trial(session.token, may_begin=False):
            return _game_page(request, session, context)
        session.refresh_from_db(fields=["status", "finished_at"])
        if not session.finished_at:
            return render(request, "participants/turned_away.html", context | {"reason": Study.Status.CLOSED})
    if session.finished_at and study.questions_asked(is_early=False) and not session.withdrawn_at:
        form = AnswersForm(study, request.POST if request.method == "POST" else None, is_early=False)
        if form.is_valid():
            # Others may guess a platform id, so it takes the private key to change an answer.
            if answers.save_closing(session, form.answers(), may_revise=is_private):
                return redirect(request.path)
            context["has_answered_before"] = True
        elif form.is_bound or answers.are_due(study, session, is_early=False):
            return render(request, "participants/questions.html", context | {"form": form})
    if session.finished_at and study.feedback and not session.withdrawn_at:
        context["points"] = sessions.points(session)
    if _may_see_recap(session, is_private):
        played = recap.rounds(session)
        context |= {"rounds": played, "standings": recap.standings(played)}
        context["counts_bytes"] = any(guess.ratio is not None for each in played for guess in each.guesses)
    if is_private:
        context["credited"] = Photo.objects.filter(trials__session=session).exclude(author="", licence="")
    return render(request, "participants/end.html", context | {"exit": platforms.exit_of(session)})


def _may_see_recap(session: Session, is_private: bool) -> bool:
    return is_private and session.study.feedback and bool(session.finished_at) and not session.withdrawn_at


@session_view
def recap_image(request: HttpRequest, session: Session, is_private: bool, position: str, picture: str) -> HttpResponse:
    if not (_may_see_recap(session, is_private) and (shown := recap.picture(session, int(position), int(picture)))):
        raise Http404
    return HttpResponse(store.frame_png(*shown), "image/png")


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
    re_path(SESSION + r"(?P<position>[0-9]{1,5})/(?P<picture>[0-9]{1,3})\.png$", recap_image, name="recap_image"),
]
