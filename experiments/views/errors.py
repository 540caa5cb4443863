"""What visitors see when the site cannot do as they ask. None of it needs the database."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from laconic.outages import Outage, outage_behind


def server_error(request: HttpRequest) -> HttpResponse:
    kept = _("Everything before this step is saved.")
    match outage_behind(sys.exception()):
        case Outage.FULL_DISK:
            advice = _("This step could not be saved. Please tell whoever runs the site, and try again later.")
            return trouble(request, 507, _("The server's disk is full"), f"{advice} {kept}", retry_after=60)
        case Outage.DATABASE:
            advice = _("Please try again in a moment.")
            return trouble(request, 503, _("The database is not answering"), f"{advice} {kept}", retry_after=2)
    advice = _("The fault is ours, and it is in the site's log.")
    return trouble(request, 500, _("Something went wrong"), f"{advice} {kept}")


def trouble(request: HttpRequest, status: int, title: str, advice: str, retry_after: int = 0) -> HttpResponse:
    headers = {"Retry-After": str(retry_after)} if retry_after else {}
    if "text/html" not in request.headers.get("Accept", ""):
        return JsonResponse({"error": f"{title}. {advice}"}, status=status, headers=headers)
    page = render_to_string("trouble.html", {"title": title, "advice": advice})
    return HttpResponse(page, status=status, headers=headers)
