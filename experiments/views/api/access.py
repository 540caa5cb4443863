"""Who is calling the API."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from experiments.domain.base.access import studies_for
from experiments.domain.base.tokens import user_of
from experiments.models import Study

OPERATIONS = "/api/v1/"
SCHEMA = "/api/openapi.json"
# Loaded at the API's first use, since django-ninja would add half to the time that the site takes to start.
URLS_WITH_API = "experiments.views.api.urls"


class PersonalTokens:
    """The API takes a token and never a login's cookie, so another site cannot make a browser call it.

    This is middleware, so that a caller is known before any body is read. A token opens no page."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path_info.startswith("/api/"):
            request.urlconf = URLS_WITH_API
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        has_token = scheme.lower() == "bearer"
        if not (request.path_info.startswith(OPERATIONS) or (has_token and request.path_info == SCHEMA)):
            return self.get_response(request)
        if not has_token:
            return _refusal("Send a personal token, as “Authorization: Bearer TOKEN”.")
        if not (user := user_of(secret.strip())):
            return _refusal("This site has no such token. It may have been revoked.")
        request.user = user
        response = self.get_response(request)
        response["Cache-Control"] = "no-store"
        return response


def _refusal(reason: str) -> HttpResponse:
    error = f"{reason} Make one on the site, under Tokens."
    return JsonResponse({"error": error}, status=401, headers={"WWW-Authenticate": "Bearer"})


def visible_study(request: HttpRequest, slug: str) -> Study:
    """To those who may not see it, it does not exist."""
    return get_object_or_404(studies_for(request.user), slug=slug)
