"""The game's two requests. Each reply is the frame as a PNG, with the trial's state in a header."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.urls import re_path
from django.utils.translation import gettext

from experiments.domain.base import statements, store
from experiments.domain.play import turns
from experiments.domain.play.assignment import next_trial
from experiments.models import Cell, Photo, Trial
from laconic.core import scoring
from laconic.core.errors import LaconicError
from laconic.core.reductions import parse_setting
from laconic.core.reductions.measures import RATIO

STATE_HEADER = "Laconic-State"
MAX_BODY_BYTES = 2000
# Low enough that a trial's sums fit their columns.
MAX_MS = 3_600_000
MAX_NUMBER = 100_000


def shortcut(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware that takes the game past all later middleware, which serves cookies, forms and pages."""

    def handle(request: HttpRequest) -> HttpResponse:
        for pattern in urlpatterns:
            if match := pattern.resolve(request.path_info[1:]):
                return match.func(request, **match.kwargs)
        return get_response(request)

    return handle


def game_request(view: Callable[[HttpRequest, str], HttpResponse]) -> Callable[..., HttpResponse]:
    """The session's token is the only credential, so there is no cookie for another site to ride on."""

    @wraps(view)
    def guarded(request: HttpRequest, token: str) -> HttpResponse:
        if request.method != "POST":
            return HttpResponse(status=405, headers={"Allow": "POST"})
        connection.health_check_done = True  # spares a round trip: the game sends a failed request again anyway
        try:
            return statements.with_prepared(lambda: view(request, token))
        except ObjectDoesNotExist:
            return HttpResponse("There is no such trial.", "text/plain", status=404)
        except LaconicError as error:
            return HttpResponse(str(error), "text/plain", status=400)

    return guarded


@game_request
def next_frame(request: HttpRequest, token: str) -> HttpResponse:
    progress = next_trial(token)
    if progress is None:
        return HttpResponse(status=204)
    turn = turns.find_turn(token, progress.position)
    return _reply(turn, total_points=progress.points if turn.rules.study.feedback else None)


@game_request
def act(request: HttpRequest, token: str) -> HttpResponse:
    return _reply(turns.act(token, _read_action(request.body[:MAX_BODY_BYTES])))


def _read_action(body: bytes) -> turns.Request:
    try:
        sent = turns.Request(**json.loads(body))
    except (TypeError, ValueError, RecursionError) as error:
        raise LaconicError(f"An action is a JSON object with the fields {', '.join(turns.Request._fields)}.") from error
    if not (isinstance(sent.kind, str) and isinstance(sent.choice, str)):
        raise LaconicError('An action’s kind and choice are text. For no choice, send "".')
    if not (
        all(type(count) is int and 0 <= count <= MAX_NUMBER for count in (sent.position, sent.step, sent.display_size))
        and all(type(duration) is int and duration >= 0 for duration in (sent.looked_ms, sent.away_ms))
        and type(sent.pixel_ratio) in (int, float)
        and 0 < sent.pixel_ratio < MAX_NUMBER
    ):
        raise LaconicError("A number in this action is out of range.")
    return sent._replace(looked_ms=min(sent.looked_ms, MAX_MS), away_ms=min(sent.away_ms, MAX_MS))


def _reply(turn: turns.Turn, **extra: Any) -> HttpResponse:
    study, is_practice = turn.rules.study, turn.role == Cell.Role.PRACTICE
    state: dict[str, Any] = {"position": turn.position, "is_practice": is_practice, **extra}
    png = b""
    if turn.outcome == Trial.UNDER_WAY:
        state |= {
            "step": turn.step,
            "last_step": turn.last_step,
            "reduction": turn.reduction,
            "title": _title(turn),
            "moves": turn.moves,
            "reward": scoring.reward(turn.step, turn.last_step) if turn.role == Cell.Role.MAIN or is_practice else None,
            "time_left_ms": turn.time_left_ms,
            "age_ms": turn.frame_age_ms,
        }
        if study.is_simulated:
            state |= {"label": turn.label, "cell": turn.cell_id}  # for bots, whose study no person can join
        png = store.frame_png(turn.digest, parse_setting(turn.setting))
    elif (study.feedback or is_practice) and turn.outcome != Trial.Outcome.ABANDONED:
        state |= {"is_over": True, "feedback": _feedback(turn)}
        png = store.read(store.source_name(turn.digest))
    else:
        state["is_over"] = True
        if turn.outcome in (Trial.Outcome.TIMED_OUT, Trial.Outcome.ABANDONED):
            state["missed"] = turn.outcome  # which tells nothing of the answer
    headers = {STATE_HEADER: json.dumps(state), "Cache-Control": "no-store", "Content-Length": len(png)}
    return HttpResponse(png, "image/png", headers=headers)


def _title(turn: turns.Turn) -> str:
    """What the person is told that enhancing does. One who steers chooses that themselves."""
    title = turn.rules.study.reduction(turn.reduction).title if turn.last_step and not turn.is_steered else ""
    return gettext(title)


def _feedback(turn: turns.Turn) -> dict[str, Any]:
    photo = Photo(author=turn.author, licence=turn.licence)
    counts_bytes = turn.last_step and RATIO in turn.rules.study.reduction(turn.reduction).measures
    return {
        "outcome": turn.outcome,
        "label": turn.label,
        "answer": turn.answer,
        "points": turn.points if turn.role != Cell.Role.CATCH else None,
        "ratio": turn.bytes / turn.frames[-1][1] if counts_bytes else None,
        "credit": photo.credit[:300],  # it travels in a header
    }


urlpatterns = [
    re_path(r"^play/(?P<token>[0-9a-f]{32})/act$", act, name="act"),
    re_path(r"^play/(?P<token>[0-9a-f]{32})/next$", next_frame, name="next_frame"),
]
