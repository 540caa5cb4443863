"""The game's two requests. Each reply is the frame as a PNG, with the trial's state in a header."""

import json
import re
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.urls import re_path
from django.utils.translation import trans_real

from experiments.domain.base import pictures, statements, store
from experiments.domain.play import turns
from experiments.domain.play.assignment import next_trial
from experiments.domain.play.exposure import Look, claim_look
from experiments.models import Cell, Photo, Trial
from laconic.core import scoring
from laconic.core.errors import LaconicError
from laconic.core.fixed_levels import MASK_MS
from laconic.core.reductions import original, parse_setting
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
    look = claim_look(turn, *_read_page(request.body[:MAX_BODY_BYTES])) if turn.exposure_ms else Look.DUE
    if look is Look.INTERRUPTED:
        return _with_state({"position": turn.position, "is_over": True, "missed": "interrupted"})
    try:
        return _reply(turn, look is Look.DUE, total_points=progress.points if turn.rules.study.feedback else None)
    except store.LostPhoto as error:
        return _without_photo(turn, error)


@game_request
def act(request: HttpRequest, token: str) -> HttpResponse:
    action = _read_action(request.body[:MAX_BODY_BYTES])
    try:
        turn = turns.act(token, action)
        return _reply(turn, may_look=not turn.exposure_ms)
    except store.LostPhoto as error:
        return _without_photo(turns.find_turn(token, action.position), error)


def _without_photo(turn: turns.Turn, error: store.LostPhoto) -> HttpResponse:
    if pictures.are_all_missing():  # the game waits for the store, and carries on from the same frame
        raise error
    missed = {"missed": "interrupted"} if turns.end_for_lost_photo(turn, error) else {}
    return _with_state({"position": turn.position, "is_over": True, **missed})


def _read_page(body: bytes) -> tuple[str, int | None]:
    """The page's name, and the last position that it has seen."""
    try:
        sent = json.loads(body)
        if re.fullmatch("[0-9a-f]{8,32}", sent["page"]):
            return sent["page"], sent.get("has_seen")
    except (KeyError, TypeError, ValueError, RecursionError):
        pass
    raise LaconicError('This study has an exposure time, so send {"page": …} with 8 to 32 hexadecimal digits.')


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
        and all(map(_is_duration_or_none, (sent.shown_ms, sent.display_frame_ms)))
    ):
        raise LaconicError("A number in this action is out of range.")
    return sent._replace(looked_ms=min(sent.looked_ms, MAX_MS), away_ms=min(sent.away_ms, MAX_MS))


def _is_duration_or_none(value: Any) -> bool:
    return value is None or (type(value) in (int, float) and 0 <= value <= MAX_MS)


def _reply(turn: turns.Turn, may_look: bool, **extra: Any) -> HttpResponse:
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
            if turn.role == Cell.Role.MAIN and turn.rules.levels:
                state["height"] = turn.rules.height_of(turn.reduction, turn.origin)
        if turn.exposure_ms:
            state |= {"exposure_ms": turn.exposure_ms, "mask_ms": MASK_MS, "is_withheld": not may_look}
        if may_look:
            png = store.frame_png(turn.digest, parse_setting(turn.setting))
    elif (study.feedback or is_practice) and turn.outcome != Trial.Outcome.ABANDONED:
        state |= {"is_over": True, "feedback": _feedback(turn)}
        png = _original_png(turn)
    else:
        state["is_over"] = True
        if turn.outcome in (Trial.Outcome.TIMED_OUT, Trial.Outcome.ABANDONED):
            state["missed"] = turn.outcome  # which tells nothing of the answer
    return _with_state(state, png)


def _original_png(turn: turns.Turn) -> bytes:
    try:
        return store.read(store.source_name(turn.digest))
    except FileNotFoundError:  # the store has lost the photo, but it was also kept as its ladder's last frame
        return store.frame_png(turn.digest, original((turn.width, turn.height)))


def _with_state(state: dict[str, Any], png: bytes = b"") -> HttpResponse:
    headers = {STATE_HEADER: json.dumps(state), "Cache-Control": "no-store", "Content-Length": len(png)}
    return HttpResponse(png, "image/png", headers=headers)


def _title(turn: turns.Turn) -> str:
    """What the person is told that enhancing does. One who steers chooses that themselves."""
    study = turn.rules.study
    title = study.reduction(turn.reduction).title if turn.last_step and not turn.is_steered else ""
    # Straight from the catalogue, which is quicker than activating a language for one word.
    return title and trans_real.translation(study.language).gettext(title)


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
