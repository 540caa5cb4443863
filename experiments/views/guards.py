from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404

from experiments.domain.access import studies_for

View = Callable[..., HttpResponseBase]


def study_view(view: View) -> View:
    """Hands the view the study that its URL's slug names. To those who may not see it, it does not exist."""

    @wraps(view)
    def guarded(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
        return view(request, get_object_or_404(studies_for(request.user), slug=slug), **kwargs)

    return guarded
