"""Every refusal of the API is {"error": a sentence}, as the rest of the site answers a program."""

import json
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from ninja.errors import HttpError, ValidationError
from ninja.parser import Parser

from experiments.forms.study_file import MOST_PROBLEMS_SHOWN, DesignError
from laconic.core.errors import LaconicError

REFUSALS = (LaconicError, ValidationError, HttpError, Http404, PermissionDenied)


def refusal(request: HttpRequest, error: Any) -> HttpResponse:
    match error:
        case DesignError():
            return _bad_values(error.problems)
        case ValidationError():
            return _bad_values([(str(each["loc"][-1])[:100], f"{each['msg']}.") for each in error.errors])
        case HttpError() if error.__cause__:  # from the parser
            return _reply(400, f"The body is not JSON that the site can use: {error.__cause__!s:.200}")
        case HttpError():
            return _reply(error.status_code, str(error))
        case Http404():
            return _reply(404, "There is no such thing, or it is not shared with you.")
        case PermissionDenied():
            return _reply(403, str(error) or "Only its owner or an admin can do this.")
    return _reply(400, str(error))


def _bad_values(problems: list[tuple[str, str]]) -> HttpResponse:
    shown = problems[:MOST_PROBLEMS_SHOWN]
    listed = [{"key": key, "problem": problem} for key, problem in shown]
    return _reply(422, "\n".join(f"{key}: {problem}" for key, problem in shown), problems=listed)


def _reply(status: int, error: str, **more: Any) -> HttpResponse:
    return JsonResponse({"error": error, **more}, status=status)


class StorableJson(Parser):
    """Refuses what JSON can spell and a database cannot keep: NUL, half a surrogate pair, NaN and infinity."""

    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        body: dict[str, Any] = json.loads(request.body)
        written = json.dumps(body, ensure_ascii=False, allow_nan=False).encode()
        if rb"\u0000" in written.replace(b"\\\\", b""):
            raise ValueError("it holds a NUL character")
        return body
