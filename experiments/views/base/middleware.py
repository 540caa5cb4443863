from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse

from experiments.views.base.errors import trouble
from experiments.views.base.limits import TooManyGuesses, too_many
from laconic.site.headers import body_length

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


class Safeguards:
    """What every page and form is held to."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # Django spools uploads of any size to disk before a view can refuse them.
        if body_length(request.META) > settings.LARGEST_ANONYMOUS_REQUEST and request.user.is_anonymous:
            response = trouble(request, 413, "Too large", "Log in before you send a file.")
        else:
            response = self.get_response(request)
        if not settings.DEBUG:  # whose error pages are styled inline
            response.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        return response

    def process_view(self, request: HttpRequest, *_: object) -> None:
        """Postgres can neither store nor look up a NUL, so no view is given one."""
        texts = [request.path, *(text for _, values in request.GET.lists() for text in values)]
        if getattr(request, "csrf_processing_done", False):  # which has read the form already
            texts += [text for _, values in request.POST.lists() for text in values]
        if any("\0" in text for text in texts):
            raise BadRequest("It holds a NUL character.")

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return too_many(request, "Too many wrong passwords") if isinstance(error, TooManyGuesses) else None
