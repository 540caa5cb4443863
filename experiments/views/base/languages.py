"""The language of a request: its study's, once a participant's view has found that."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.translation.trans_real import parse_accept_lang_header

from experiments.models import languages

PARTICIPANTS_PATHS = ("/join/", "/run/")


def one_language_a_request(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware. A language that a view activates lasts for its error page too, and never reaches the next request."""

    def handle(request: HttpRequest) -> HttpResponse:
        # A mistyped link or a database that is down names no study, so the browser is the best guide.
        if request.path_info.startswith(PARTICIPANTS_PATHS) and (language := _asked_for(request)):
            translation.activate(language)
        try:
            return get_response(request)
        finally:
            translation.deactivate()

    return handle


def _asked_for(request: HttpRequest) -> str | None:
    known = {
        languages.parent_of(each): each for each in (languages.ENGLISH, *languages.SHIPPED, settings.LANGUAGE_CODE)
    }
    asked = (
        languages.parent_of(each) for each, _ in parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    )
    return next((known[each] for each in asked if each in known), None)
