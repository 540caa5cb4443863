"""A trial's state machine: enhance, guess, give up, run out of time."""

import json
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import NamedTuple

from django.utils import timezone
from django.utils.functional import cached_property  # that of functools has one lock for all threads

from experiments.domain.base import named_sql, statements, store
from experiments.domain.play.frames import ensure_frames
from experiments.domain.play.recording import record_action
from experiments.domain.play.rules import Rules, rules_of
from experiments.models import Action, Cell, Job, Trial
from experiments.models.photos import focus_at
from laconic.core import scoring, steering
from laconic.core.errors import LaconicError
from laconic.core.fixed_levels import CATCH_EXPOSURE_MS, missed_exposure
from laconic.core.reductions import AnySetting, Point, Setting, parse_setting, setting_from

# The browser ends a trial on time. This allows for its timer firing late.
TIME_GRACE_MS = 1000


class Request(NamedTuple):
    """An action as the browser reports it. The position and step say which frame the person saw."""

    position: int
    step: int
    kind: str
    choice: str
    looked_ms: int
    away_ms: int
    display_size: int
    pixel_ratio: float
    shown_ms: float | None = None  # these two come only with an exposure time
    display_frame_ms: float | None = None


@dataclass
class Turn:
    """A trial as it stands, with what playing it needs."""

    trial_id: int
    position: int
    outcome: str
    answer: str
    points: int
    step: int
    setting: str
    bytes: int
    spent_ms: int  # on its earlier frames
    frame_sent_at: str  # left as text, since few requests read it; empty for a frame that is yet to be sent
    study_id: int
    is_preview: bool
    cell_id: int
    label: str
    reduction: str
    origin: str
    role: str
    frames_json: str | None
    focus_x: int | None
    focus_y: int | None
    digest: str
    width: int
    height: int
    author: str
    licence: str

    @cached_property
    def rules(self) -> Rules:
        return rules_of(self.study_id, self.is_preview)

    @cached_property
    def frames(self) -> list:
        return json.loads(self.frames_json) if self.frames_json else ensure_frames(Cell.objects.get(pk=self.cell_id))

    @property
    def is_steered(self) -> bool:
        return self.rules.study.traits.is_steered and steering.can_steer(self.reduction) and len(self.frames) > 1

    @property
    def focus(self) -> Point | None:
        return focus_at(self.focus_x, self.focus_y)

    @cached_property
    def last_step(self) -> int:
        if self.is_steered:
            steps = self.rules.study.ladder_steps
            return steering.most_moves((self.width, self.height), self.reduction, steps, self.focus)
        return len(self.frames) - 1

    @property
    def moves(self) -> list[str]:
        """The ways to enhance from here. A ladder has one, with no name."""
        if self.is_steered:
            return steering.open_moves((self.width, self.height), self.steered_setting)
        return [""] if self.step < self.last_step else []

    @property
    def steered_setting(self) -> Setting:
        setting = parse_setting(self.setting)
        assert isinstance(setting, Setting)
        return setting

    @property
    def time_left_ms(self) -> int | None:
        limit = self.rules.study.time_limit
        return limit * 1000 - self.spent_ms if limit else None

    @property
    def exposure_ms(self) -> int | None:
        wanted = self.rules.study.exposure_ms
        return max(wanted, CATCH_EXPOSURE_MS) if wanted and self.role == Cell.Role.CATCH else wanted

    @property
    def frame_age_ms(self) -> int:
        """How long ago this frame was first sent. A page that resumes it starts its clock from there."""
        if not self.frame_sent_at:
            return 0
        sent_at = datetime.fromisoformat(self.frame_sent_at).replace(tzinfo=UTC)  # SQLite does not say that it is UTC
        return max(0, round((timezone.now() - sent_at).total_seconds() * 1000))


TURN_COLUMNS = named_sql.columns(
    (field.name for field in fields(Turn)),
    trial_id="t.id",
    position="t.position",
    outcome="t.outcome",
    answer="t.answer",
    points="t.points",
    step="t.step",
    setting="t.setting",
    bytes="t.bytes",
    spent_ms="t.looked_ms + t.away_ms",
    frame_sent_at="CAST(t.last_action_at AS TEXT)",
    study_id="s.study_id",
    is_preview="s.is_preview",
    cell_id="c.id",
    label="c.label",
    reduction="c.reduction",
    origin="c.origin",
    role="c.role",
    frames_json="CAST(c.frames AS TEXT)",
    focus_x="c.focus_x",
    focus_y="c.focus_y",
    digest="p.digest",
    width="p.width",
    height="p.height",
    author="p.author",
    licence="p.licence",
)
FIND = f"""
    SELECT {TURN_COLUMNS}
    FROM experiments_session s
    JOIN experiments_trial t ON t.session_id = s.id
    JOIN experiments_cell c ON c.id = t.cell_id
    JOIN experiments_photo p ON p.id = t.photo_id
    WHERE s.token = %(token)s AND t.position = %(position)s
"""


def find_turn(token: str, position: int) -> Turn:
    if not (rows := named_sql.run(FIND, token=token, position=position)):
        raise Trial.DoesNotExist
    return Turn(*rows[0])


def act(token: str, request: Request) -> Turn:
    """Store the action, and return the trial after it. A repeated or outdated action changes nothing."""
    turn = find_turn(token, request.position)
    if turn.outcome != Trial.UNDER_WAY or turn.step != request.step:
        return turn
    time_left = turn.time_left_ms
    if time_left is not None and request.looked_ms + request.away_ms > time_left + TIME_GRACE_MS:
        request = request._replace(kind=Action.Kind.TIME_OUT, choice="")
    seen = {"trial_id": turn.trial_id, "setting": turn.setting, "bytes": turn.bytes}
    _apply(turn, request)
    is_stored = record_action(
        **request._asdict(),
        **seen,
        missed_exposure=_missed_exposure(turn, request),
        outcome=turn.outcome,
        answer=turn.answer,
        points=turn.points,
        new_step=turn.step,
        new_setting=turn.setting,
        new_bytes=turn.bytes,
        now=statements.now(),
    )
    return turn if is_stored else find_turn(token, request.position)


def end_for_lost_photo(turn: Turn, error: store.LostPhoto) -> bool:
    """Abandons the trial, unless it has ended, and says whether it did. The study's overview then names the photo.

    The slot is not given back, or this cell would stay the least judged and cost everybody a trial."""
    rendering = Job.objects.filter(kind=Job.Kind.LADDERS, study=turn.study_id, photo__digest=turn.digest)
    rendering.update(status=Job.Status.FAILED, error=str(error))
    under_way = Trial.objects.filter(pk=turn.trial_id, outcome=Trial.UNDER_WAY)
    return bool(under_way.update(outcome=Trial.Outcome.ABANDONED))


def _missed_exposure(turn: Turn, request: Request) -> bool | None:
    if not turn.exposure_ms:
        return None
    if request.shown_ms is None or request.display_frame_ms is None:
        return True
    return missed_exposure(turn.exposure_ms, request.shown_ms, request.display_frame_ms)


def _apply(turn: Turn, request: Request) -> None:
    kind, choice, names = request.kind, request.choice, turn.rules.class_names
    turn.spent_ms += request.looked_ms + request.away_ms
    if kind == Action.Kind.ENHANCE and choice in turn.moves:
        _enhance(turn, choice)
    elif kind == Action.Kind.GUESS and choice == turn.label:
        turn.outcome, turn.answer, turn.points = Trial.Outcome.RIGHT, choice, scoring.reward(turn.step, turn.last_step)
    elif kind == Action.Kind.GUESS and choice in names:
        turn.outcome, turn.answer, turn.points = Trial.Outcome.WRONG, choice, -scoring.penalty(len(names))
    elif kind == Action.Kind.GIVE_UP and not choice and turn.rules.study.traits.allows_giving_up:
        turn.outcome = Trial.Outcome.GAVE_UP
    elif kind == Action.Kind.TIME_OUT and not choice and turn.time_left_ms is not None:
        turn.outcome = Trial.Outcome.TIMED_OUT
    else:
        raise LaconicError("That action is not possible on this frame.")


def _enhance(turn: Turn, move: str) -> None:
    turn.step += 1
    turn.frame_sent_at = ""
    if turn.is_steered:
        turn.rules.study.check_encoder()
        size, steps = (turn.width, turn.height), turn.rules.study.ladder_steps
        setting: AnySetting = steering.steer(size, turn.reduction, steps, turn.steered_setting, move, turn.focus)
        turn.bytes = len(store.frame_png(turn.digest, setting))
    else:
        values, turn.bytes = turn.frames[turn.step]
        setting = setting_from(values)
    turn.setting = str(setting)
