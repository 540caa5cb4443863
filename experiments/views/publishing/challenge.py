"""A challenge as entrants meet it. Its study's researchers get the same pages, even while it is private."""

from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from experiments.domain.base import access, allowances, store
from experiments.domain.publishing import challenge_files, challenges, leaderboards, publicity
from experiments.forms.publishing import SubmissionForm
from experiments.models import FrozenSet, Submission
from experiments.views.base.downloads import attachment
from experiments.views.base.guards import View
from experiments.views.base.limits import too_many, visitor_address
from experiments.views.base.repeats import acts_once
from laconic.challenge.predictions import Unscorable
from laconic.core.errors import LaconicError
from laconic.core.reductions import parse_setting

# From one address in a period. Each score tells a little of the answers; a refused file tells nothing.
SCORES_PER_ADDRESS = 5
FILES_PER_ADDRESS = 50
EXAMPLES = 8


def set_view(view: View) -> View:
    """Hands the view a version of the test set, by default the latest, and whether the visitor is its researcher."""

    @login_not_required
    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, slug: str, version: int | None = None, **kwargs: Any) -> HttpResponseBase:
        inside = request.user.is_authenticated and access.studies_for(request.user).filter(slug=slug).exists()
        sets = FrozenSet.objects.filter(challenge__study__slug=slug).select_related("challenge__study").defer("images")
        if not inside:
            sets = sets.filter(challenge__in=publicity.public_challenges())
        if not (frozen := (sets if version is None else sets.filter(version=version)).first()):
            raise Http404
        return view(request, frozen, inside, **kwargs)

    return guarded


@acts_once
@csrf_exempt  # a submission acts in nobody's name, and scripts may send one
@set_view
def page(request: HttpRequest, frozen: FrozenSet, inside: bool) -> HttpResponse:
    if request.method != "POST":
        return _page(request, frozen, inside, SubmissionForm())
    address = visitor_address(request)
    if not inside and not allowances.take(f"file {address}", FILES_PER_ADDRESS):
        return too_many(request, "Too many submissions")
    form = SubmissionForm(request.POST, request.FILES)
    if form.is_valid():
        fields = dict(form.cleaned_data)
        try:
            scores = challenges.score_file(frozen, fields.pop("file"))
        except Unscorable as error:
            form.add_error("file", error.problems)
        except LaconicError as error:
            form.add_error("file", f"The file cannot be read: {error}.")
        else:
            if not inside and not allowances.take(f"score {address}", SCORES_PER_ADDRESS):
                return too_many(request, "Too many submissions")
            return _scored(request, frozen.submissions.create(scores=scores, **fields))
    if _is_script(request):
        return JsonResponse({"error": "Nothing was scored.", "problems": form.errors}, status=400)
    return _page(request, frozen, inside, form)


def _is_script(request: HttpRequest) -> bool:
    return "text/html" not in request.headers.get("Accept", "")


def _scored(request: HttpRequest, entry: Submission) -> HttpResponse:
    frozen = entry.frozen_set
    address = reverse("challenge_submission", args=[frozen.challenge.study.slug, frozen.version, entry.token])
    if _is_script(request):
        return JsonResponse({"scores": entry.scores, "page": request.build_absolute_uri(address)}, status=201)
    return redirect(address)


def _page(request: HttpRequest, frozen: FrozenSet, inside: bool, form: SubmissionForm) -> HttpResponse:
    challenge = frozen.challenge
    held = challenges.images_are_held(challenge)
    context = leaderboards.table(frozen) | {
        "challenge": challenge,
        "study": challenge.study,
        "inside": inside,
        "form": form,
        "root": reverse("challenge", args=[challenge.study.slug, frozen.version]),
        "versions": challenge.sets.values_list("version", flat=True),
        "classes": challenge.study.class_set.classes.all(),
        "held": held,
        "examples": range(min(EXAMPLES, frozen.size) if inside or not held else 0),
        "answers_are_public": challenges.answers_are_public(challenge),
        "has_gallery": publicity.public_studies().filter(pk=challenge.study_id).exists(),
        "scores_allowed": SCORES_PER_ADDRESS,
        "minutes": allowances.PERIOD_SECONDS // 60,
        "largest": settings.LARGEST_ANONYMOUS_REQUEST,
    }
    return render(request, "challenge/page.html", context, status=400 if form.errors else 200)


@set_view
def submission(request: HttpRequest, frozen: FrozenSet, inside: bool, token: str) -> HttpResponse:
    entry = get_object_or_404(frozen.submissions, token=token)
    context = {
        "frozen": frozen,
        "study": frozen.challenge.study,
        "entry": entry,
        "rank": leaderboards.rank_of(entry),
        "standings": [leaderboards.standing_of(entry), leaderboards.chance(frozen)],
    }
    return render(request, "challenge/submission.html", context)


def _require_images(frozen: FrozenSet, inside: bool) -> None:
    if not inside and challenges.images_are_held(frozen.challenge):
        raise Http404


@set_view
def test_set(request: HttpRequest, frozen: FrozenSet, inside: bool) -> HttpResponseBase:
    _require_images(frozen, inside)
    if not frozen.sha256:
        raise Http404
    return FileResponse(default_storage.open(frozen.zip_name), as_attachment=True, filename=f"{frozen.stem}.zip")


@set_view
def example(request: HttpRequest, frozen: FrozenSet, inside: bool, number: int) -> HttpResponse:
    _require_images(frozen, inside)
    if number >= min(EXAMPLES, frozen.size):
        raise Http404
    image = frozen.images[number]
    return HttpResponse(store.frame_png(image["digest"], parse_setting(image["setting"])), "image/png")


@set_view
def sample(request: HttpRequest, frozen: FrozenSet, inside: bool) -> HttpResponseBase:
    return attachment(challenge_files.sample_csv(frozen), "sample_submission.csv")


@set_view
def answers(request: HttpRequest, frozen: FrozenSet, inside: bool) -> HttpResponseBase:
    if not inside and not challenges.answers_are_public(frozen.challenge):
        raise Http404
    return attachment(challenge_files.answers_csv(frozen), f"{frozen.stem}-answers.csv")


SET = "challenge/<slug:slug>/v<int:version>/"
urlpatterns = [
    path("challenge/<slug:slug>/", page, name="challenge"),
    path(SET, page, name="challenge"),
    path(SET + "test-set.zip", test_set, name="challenge_zip"),
    path(SET + "sample_submission.csv", sample, name="challenge_sample"),
    path(SET + "answers.csv", answers, name="challenge_answers"),
    path(SET + "examples/<int:number>.png", example, name="challenge_example"),
    path(SET + "submissions/<slug:token>/", submission, name="challenge_submission"),
]
