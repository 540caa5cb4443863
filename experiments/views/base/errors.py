"""What visitors see when the site cannot do as they ask. None of it needs the database."""

import sys

from django.core.exceptions import BadRequest, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from laconic.site.outages import Outage, outage_behind


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = _("Check that the address is complete, or go back and reload the page.")
    if isinstance(exception, BadRequest):  # ours, so its words are meant for the visitor
        advice = str(exception) or advice
    elif isinstance(exception, RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
        advice = _("It holds too much at once. Send less, or put the files in one zip.")
    return trouble(request, 400, _("The site cannot use this request"), advice)


def stale_form(request: HttpRequest) -> HttpResponse:
    advice = _("Nothing was changed. Go back, reload the page and send it again. Logging in needs cookies.")
    return trouble(request, 403, _("This form is out of date"), advice)


def server_error(request: HttpRequest) -> HttpResponse:
    kept = _("Everything before this step is saved.")
    match outage_behind(sys.exception()):
        case Outage.FULL_DISK:
            advice = _("This step could not be saved. Please tell whoever runs the site, and try again later.")
            return trouble(request, 507, _("The server's disk is full"), f"{advice} {kept}", retry_after=60)
        case Outage.DATABASE | Outage.STORE:
            advice = _("Please try again in a moment.")
            return trouble(request, 503, _("The site is unavailable just now"), f"{advice} {kept}", retry_after=2)
    advice = _("The fault is ours, and it is in the site's log.")
    return trouble(request, 500, _("Something went wrong"), f"{advice} {kept}")


def trouble(request: HttpRequest, status: int, title: str, advice: str, retry_after: int = 0) -> HttpResponse:
    headers = {"Retry-After": str(retry_after)} if retry_after else {}
    if "text/html" not in request.headers.get("Accept", ""):
        return JsonResponse({"error": f"{title}. {advice}"}, status=status, headers=headers)
    page = render_to_string("trouble.html", {"title": title, "advice": advice})
    return HttpResponse(page, status=status, headers=headers)
