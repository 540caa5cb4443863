from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404

from experiments.domain.base.access import owns, studies_for
from experiments.domain.design.studies import lock

View = Callable[..., HttpResponseBase]


def study_view(view: View) -> View:
    """Hands the view the study that its URL's slug names. To those who may not see it, it does not exist."""

    @wraps(view)
    def guarded(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
        return view(request, get_object_or_404(studies_for(request.user), slug=slug), **kwargs)

    return guarded


def owner_view(view: View) -> View:
    """A study view that is shut to the study's other members."""

    @wraps(view)
    def guarded(request: HttpRequest, study: Any, **kwargs: Any) -> HttpResponseBase:
        if not owns(request.user, study):
            raise PermissionDenied("Only the study's owner can do this.")
        return view(request, study, **kwargs)

    return study_view(guarded)


def one_at_a_time(view: View) -> View:
    """A study view whose POST holds the study's lock, so that what it checks is still so when it saves."""

    @wraps(view)
    def guarded(request: HttpRequest, study: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method != "POST":
            return view(request, study, **kwargs)
        with transaction.atomic():
            lock(study)
            return view(request, study, **kwargs)

    return guarded
