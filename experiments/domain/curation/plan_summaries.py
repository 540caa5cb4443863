"""A plan as plain values, which the command prints and the page shows."""

import base64
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from PIL import Image

from classifiers.labelling import wnid_of_index
from classifiers.mapping import default_mapping
from classifiers.mapping_table import by_wnid, describe, plain, wnids_named
from experiments.domain.base.seen import fingerprint
from experiments.domain.curation.plans import Outcome, Plan
from laconic.core.errors import LaconicError
from laconic.files.datasets import Found, Loader, Skipped
from laconic.files.datasets.choices import some
from laconic.files.datasets.found import WNID

EXAMPLES = 4  # photos of a class
LABELS_PICTURED = 40  # of those that were mapped, and of those that are no class
REASONS_LISTED = 20
THUMBNAIL = (120, 120)


def summary(plan: Plan, with_thumbnails: bool = False) -> dict[str, Any]:
    shown: list[tuple[Found, dict[str, str]]] = []

    def examples(photos: Sequence[Found], count: int) -> list[dict[str, str]]:
        spread = [(photo, {"name": photo.name}) for photo in photos[:: max(1, len(photos) // count)][:count]]
        shown.extend(spread)
        return [example for _, example in spread]

    def labels(by_label: dict[str, list[Found]]) -> list[dict[str, Any]]:
        # A wnid leaves no doubt, so names come first.
        ordered = sorted(by_label.items(), key=lambda pair: (_is_exact(plan, pair[0]), -len(pair[1]), pair[0]))[:1000]
        return [
            {
                "label": label,
                "photos": len(photos),
                "to": photos[0].label if by_label is plan.mapped else "",
                "why": _why(plan, label),
                "is_exact": _is_exact(plan, label),
                "examples": examples(photos, 2) if place < LABELS_PICTURED and not _is_exact(plan, label) else [],
            }
            for place, (label, photos) in enumerate(ordered)
        ]

    reading, names = plan.listing.reading, plan.mapping.names if plan.by_class else ()
    result = {
        "obstacle": plan.obstacle,
        "questions": [
            question._asdict() | {"answers": list(question.answers.items())} for question in reading.questions
        ],
        # Lists, as Postgres would reorder a mapping's keys.
        "alternatives": {choice: list(answers.items()) for choice, answers in reading.alternatives.items()},
        "notes": reading.notes[:REASONS_LISTED] + _more_notes(plan),
        "photos": sum(map(len, plan.by_class.values())),
        "is_new": not plan.classes_before.names,
        "class_names": list(plan.mapping.names[:1000]),
        "classes": [
            {"name": name, "photos": len(photos := plan.by_class.get(name, [])), "examples": examples(photos, EXAMPLES)}
            for name in names
        ],
        "mapped": labels(plan.mapped),
        "unknown": labels(plan.unknown),
        "guesses": [_guess(plan, name, members) for name, members in plan.guesses.items()],
        "left_out": [] if reading.questions else _left_out(plan),
        "labelling": _labelling(plan),
    }
    if with_thumbnails:
        _add_thumbnails(plan, shown)
    return result


def is_of(shown: dict[str, Any] | None, plan: Plan) -> bool:
    """Whether the summary that somebody accepted gave every photo the class that this plan does."""
    return bool(shown and not plan.obstacle and shown.get("labelling") == _labelling(plan))


def _labelling(plan: Plan) -> str:
    return fingerprint(sorted((name, [photo.name for photo in photos]) for name, photos in plan.by_class.items()))


def _more_notes(plan: Plan) -> list[str]:
    photos = [photo for photos in plan.by_class.values() for photo in photos]
    notes = (
        [f"And {more:,} more notes like these."]
        if (more := len(plan.listing.reading.notes) - REASONS_LISTED) > 0
        else []
    )
    if items := {photo.item for photo in photos} - {""}:
        notes.append(f"Items, of which nobody meets two versions: {len(items):,}, such as {some(sorted(items), 3)}.")
    if focused := sum(1 for photo in photos if photo.focus):
        notes.append(f"Photos with a focus: {focused:,}.")
    if remarks := [photo.remark for photo in photos if photo.remark]:
        notes.append(f"Not all of {len(remarks):,} photos' details can be used: {remarks[0]}.")
    return notes


def _is_exact(plan: Plan, label: str) -> bool:
    return bool(WNID.match(label) or (plan.choices.imagenet_indices and wnid_of_index(label)))


def _why(plan: Plan, label: str) -> str:
    if plain(label) in map(plain, plan.choices.classes_for):
        return "as you chose"
    if _is_exact(plan, label):
        return f"as ImageNet's {describe(wnid_of_index(label) or label[:9].lower())}"
    if wnids := wnids_named(label):
        return f"as ImageNet has a class of this name: {some(map(describe, wnids))}"
    return "as the same number"


def _guess(plan: Plan, name: str, members: tuple[str, ...]) -> dict[str, Any]:
    names = [by_wnid()[wnid].name for wnid in members]
    return {
        "name": name,
        "members": names[0] if len(names) == 1 else some((each.split(",")[0] for each in names), 6),
        "is_accepted": bool(plan.mapping.members[plan.mapping.names.index(name)]),
        "is_default": plain(name) in default_mapping().names,
    }


def _left_out(plan: Plan) -> list[dict[str, Any]]:
    groups: dict[str, dict[str, list[Skipped]]] = defaultdict(lambda: defaultdict(list))
    for outcome, skipped in plan.left_out():
        groups[outcome][re.sub(r"line \d+", "a line", skipped.reason)].append(skipped)
    result = []
    for outcome, by_reason in groups.items():
        commonest = sorted(by_reason.values(), key=len, reverse=True)
        reasons = [{"example": s[0].name, "reason": s[0].reason, "files": len(s)} for s in commonest[:REASONS_LISTED]]
        files, unlisted = sum(map(len, commonest)), sum(map(len, commonest[REASONS_LISTED:]))
        result.append({"title": str(Outcome(outcome).label), "files": files, "reasons": reasons, "unlisted": unlisted})
    return result


def _add_thumbnails(plan: Plan, shown: list[tuple[Found, dict[str, str]]]) -> None:
    photos = {photo.name: photo for photo, _ in shown}
    thumbnails = {photo.name: _thumbnail(load) for photo, load in plan.listing.read(photos.values())}
    for photo, example in shown:
        example["thumbnail"] = thumbnails[photo.name]


def _thumbnail(load: Loader) -> str:
    """A data URL, or nothing for a file that cannot be read."""
    with suppress(LaconicError):
        image = load.preview(THUMBNAIL)
        image.thumbnail(THUMBNAIL, Image.Resampling.LANCZOS)
        image.save(jpeg := io.BytesIO(), "JPEG", quality=75)
        return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
    return ""
