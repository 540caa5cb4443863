"""Where researchers publish a gallery and run a challenge, and the list of what is published."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import BadRequest, PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from experiments.domain.base import access, jobs
from experiments.domain.base.seen import Stale, check_unchanged
from experiments.domain.publishing import challenges, leaderboards, publicity
from experiments.forms.publishing import FreezeForm, PublicationForm
from experiments.models import Challenge, FrozenSet, Job, Publication, Study, Submission
from experiments.views.base.guards import one_at_a_time, owner_view, study_view
from laconic.core.errors import LaconicError

SUBMISSIONS_A_PAGE = 20
GALLERY_CHANGED = "Nothing was saved, as the gallery was published or taken down since your page was opened."
CHALLENGE_CHANGED = "Nothing was done, as the challenge was frozen, published or taken down since your page was opened."
DEEDS = {
    "publish": (challenges.publish, "The challenge is public."),
    "take_down": (challenges.take_down, "The challenge is private again."),
    "release_answers": (challenges.release_answers, "The answers are released."),
}


@login_not_required
def published(request: HttpRequest) -> HttpResponse:
    context = {"studies": publicity.public_studies(), "challenges": publicity.public_challenges().order_by("-pk")}
    return render(request, "gallery/published.html", context)


@study_view
@one_at_a_time
def publish_gallery(request: HttpRequest, study: Study) -> HttpResponse:
    publication = Publication.objects.filter(study=study).first()
    is_public = bool(publication and publication.is_public)
    form = PublicationForm(
        request.POST if request.method == "POST" else None, initial={"terms": publication and publication.terms}
    )
    if request.method == "POST":
        if not access.owns(request.user, study):
            raise PermissionDenied("Only the study's owner can do this.")
        if "take_down" in request.POST:
            publicity.take_down_gallery(study)
            messages.success(request, "The gallery is private again.")
            return redirect(request.path)
        if form.is_valid():
            try:
                check_unchanged(request.POST.get("seen"), is_public, GALLERY_CHANGED)
                publicity.publish_gallery(study, form.cleaned_data["terms"])
            except LaconicError as error:
                form.add_error(None, str(error))
            else:
                messages.success(request, "The gallery is published.")
                return redirect(request.path)
    context = _context(request, study) | {
        "tab": "gallery",
        "form": form,
        "is_public": is_public,
        "photos": study.cells.main().values("photo").distinct().count(),
        "shown": publicity.public_cells(study).values("photo").distinct().count(),
        "in_challenges": publicity.count_photos(study, publicity.IN_SECRET_CHALLENGE),
    }
    return render(request, "gallery/publish.html", context, status=400 if form.errors else 200)


@study_view
@one_at_a_time
def challenge_tab(request: HttpRequest, study: Study) -> HttpResponse:
    sets = list(FrozenSet.objects.filter(challenge__study=study).select_related("challenge__study").defer("images"))
    initial = {"rules": sets[0].rules, "terms": sets[0].terms} if sets else {"rules": challenges.DEFAULT_RULES}
    form = FreezeForm(request.POST if request.method == "POST" else None, initial=initial)
    # A new version of a public challenge is public at once, so freezing one is publishing.
    may_freeze = access.owns(request.user, study) or not Challenge.objects.filter(study=study, is_public=True).exists()
    if request.method == "POST" and not may_freeze:
        raise PermissionDenied("The challenge is public, so only the study's owner can freeze a new version.")
    if form.is_valid():
        try:
            check_unchanged(request.POST.get("seen"), _standing(study), CHALLENGE_CHANGED)
            frozen = challenges.freeze(study, **form.cleaned_data)
        except LaconicError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"Version {frozen.version} is frozen, with {frozen.size:,} images.")
            return redirect(request.path)
    context = _context(request, study) | {"tab": "challenge", "form": form, "sets": sets, "may_freeze": may_freeze}
    context["standing"] = _standing(study)
    if sets:
        sent = Submission.objects.filter(frozen_set__challenge__study=study, observer=None).order_by("-status", "-pk")
        unfinished = (
            challenges.jobs_of(sets[0]).exclude(status=Job.Status.DONE).select_related("observer").order_by("pk")
        )
        sent = sent.select_related("frozen_set").defer("frozen_set__images")
        context |= {
            **leaderboards.table(sets[0]),
            "challenge": sets[0].challenge,
            "jobs": unfinished,
            "is_busy": any(job.status in jobs.UNFINISHED for job in unfinished),
            "has_been_shown": challenges.has_been_shown(study),
            "page": Paginator(sent, SUBMISSIONS_A_PAGE).get_page(request.GET.get("page")),
        }
    return render(request, "challenge/tab.html", context, status=400 if form.errors else 200)


@require_POST
@owner_view
@one_at_a_time
def change_challenge(request: HttpRequest, study: Study) -> HttpResponse:
    challenge = get_object_or_404(Challenge, study=study)
    if (name := request.POST.get("deed")) not in DEEDS:
        raise BadRequest
    deed, done = DEEDS[name]
    try:
        if name != "take_down":  # which is safe whatever has happened
            check_unchanged(request.POST.get("seen"), _standing(study), CHALLENGE_CHANGED)
        deed(challenge)
    except LaconicError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, done)
    return redirect("study_challenge", study.slug)


@require_POST
@study_view
def resume(request: HttpRequest, study: Study) -> HttpResponse:
    for frozen in FrozenSet.objects.filter(challenge__study=study):
        challenges.resume(frozen)
    return redirect("study_challenge", study.slug)


@require_POST
@study_view
@one_at_a_time
def review(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    entry = get_object_or_404(Submission, frozen_set__challenge__study=study, observer=None, pk=pk)
    if (status := request.POST.get("status")) not in (Submission.Status.APPROVED, Submission.Status.DECLINED):
        raise BadRequest
    try:
        if entry.status != status:
            refusal = f"Nothing was changed, as somebody has {entry.status} “{entry}” since your page was opened."
            check_unchanged(request.POST.get("seen"), entry.status, refusal)
    except Stale as error:
        messages.error(request, str(error))
    else:
        entry.status = status
        entry.save(update_fields=["status"])
        messages.success(request, f"“{entry}” is {status}.")
    return redirect("study_challenge", study.slug)


def _standing(study: Study) -> list[tuple[int, bool]]:
    """The challenge's versions, and whether they are public."""
    sets = FrozenSet.objects.filter(challenge__study=study).order_by("version")
    return list(sets.values_list("version", "challenge__is_public"))


def _context(request: HttpRequest, study: Study) -> dict[str, Any]:
    in_play = publicity.studies_in_play(study)
    known = list(in_play.filter(pk__in=access.studies_for(request.user).values("pk")))
    return {
        "study": study,
        "is_owner": access.owns(request.user, study),
        "obstacle": publicity.why_not_publishable(study),
        "in_play": known,
        "others_in_play": in_play.count() - len(known),
    }


urlpatterns = [
    path("gallery/", published, name="published"),
    path("studies/<slug:slug>/gallery/publish/", publish_gallery, name="study_gallery_publish"),
    path("studies/<slug:slug>/challenge/", challenge_tab, name="study_challenge"),
    path("studies/<slug:slug>/challenge/change/", change_challenge, name="study_challenge_change"),
    path("studies/<slug:slug>/challenge/resume/", resume, name="study_challenge_resume"),
    path("studies/<slug:slug>/challenge/submissions/<int:pk>/", review, name="study_challenge_review"),
]
