"""A form that is sent twice acts once, and both requests get the same answer."""

import hashlib
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac

from experiments.domain.base import receipts
from experiments.views.base.errors import trouble

# Django masks this token anew for every page, so it also tells one copy of a form from another.
PAGE_TOKEN = "csrfmiddlewaretoken"
DOUBLE_CLICK = timedelta(seconds=5)


def acts_once(view: Any) -> Any:
    """For a public form. Those of logged-in users act once without it."""
    view.acts_once = True
    return view


def repeatable(view: Any) -> Any:
    """For a button that is meant to act each time that it is pressed on the same page."""
    view.acts_once = False
    return view


class RepeatedForms:
    """A form has acted if its view redirects without an error message. Any other outcome may be tried again."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if key := getattr(request, "receipt_key", None):
            said = _new_messages(request)
            if isinstance(response, HttpResponseRedirect) and all(level < messages.ERROR for level, _ in said):
                receipts.settle(key, response.url, said)
            else:
                receipts.release(key)
        return response

    def process_view(self, request: HttpRequest, view: Any, *_: object) -> HttpResponse | None:
        if request.method != "POST":
            return None
        # Only once the token is checked, since an upload's view decides for itself whether to read the request.
        by_default = getattr(request, "csrf_processing_done", False) and request.user.is_authenticated
        if not getattr(view, "acts_once", by_default) or PAGE_TOKEN not in request.POST:
            return None
        key, arrived_at = _key(request), timezone.now()
        if not (receipt := receipts.claim(key)):
            request.receipt_key = key  # type: ignore[attr-defined]
            return None
        if not receipt.location:
            advice = "It has not finished yet. Go back and reload the page, to see whether it has been done."
            return trouble(request, 409, "This form was sent already", advice)
        if arrived_at - receipt.sent_at > DOUBLE_CLICK:
            messages.info(
                request, "That form was sent before, so nothing more was done. To repeat it, reload its page."
            )
        else:
            _say_again(request, receipt.messages)
        return HttpResponseRedirect(receipt.location)


def _key(request: HttpRequest) -> str:
    files = hashlib.sha256()
    for _, uploads in request.FILES.lists():
        for upload in uploads:
            for chunk in upload.chunks():
                files.update(chunk)
            upload.seek(0)
    sent = (request.user.pk, request.get_full_path(), list(request.POST.lists()), files.hexdigest())
    return salted_hmac("receipt", ascii(sent), algorithm="sha256").hexdigest()


def _say_again(request: HttpRequest, said: list[tuple[int, str]]) -> None:
    """The browser never showed the first answer, but it may have kept the cookie that holds its messages."""
    storage: Any = messages.get_messages(request)
    waiting = [str(message) for message in storage]
    storage.used = False
    for level, text in said:
        if text not in waiting:
            messages.add_message(request, level, text)


def _new_messages(request: HttpRequest) -> list[tuple[int, str]]:
    # Django has no public way to tell this request's messages from those that were waiting already.
    queued = messages.get_messages(request)._queued_messages  # type: ignore[union-attr]
    return [(message.level, str(message.message)) for message in queued]
