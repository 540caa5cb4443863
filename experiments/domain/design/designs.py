"""A study's whole design as plain values, for its file, its protocol and the API."""

import hashlib
import json
from decimal import Decimal
from typing import Any

from experiments.domain.design.layout import draw_photos
from experiments.models import Cell, Study

# Every other field of Study is part of its design, so a new setting is carried without being named here.
NOT_DESIGN = {"id", "slug", "link", "owner", "status", "is_demo", "is_simulated", "created_at", "opened_at"}
NOT_DESIGN |= {"closed_at", "class_set", "plugin_reductions", "encoder", "is_cut_off"}
FIELDS = {field.name: field for field in Study._meta.concrete_fields if field.name not in NOT_DESIGN}
# Whoever has a completion code can claim to have finished, so a design holds these only when asked to.
EXITS = tuple(name for name in FIELDS if name.startswith("exit_"))
# Settings that only some kinds of study have, with the trait that those kinds share.
NEEDED_TRAITS = {
    "source": "draws_on_source",
    "origins": "draws_on_source",
    "shows_descendants": "draws_on_source",
    "ladder_steps": "has_ladders",
    "fixed_levels": "has_fixed_levels",
    "exposure_ms": "has_fixed_levels",
}


def applies(key: str, study: Study) -> bool:
    if key == "collection":
        return not study.traits.draws_on_source
    return key not in NEEDED_TRAITS or bool(getattr(study.traits, NEEDED_TRAITS[key]))


def design_of(study: Study, with_codes: bool = False) -> dict[str, Any]:
    """It names other things as another site would know them, and holds nothing that JSON cannot."""
    keys = [key for key in FIELDS if applies(key, study) and (with_codes or key not in EXITS)]
    observers = list(study.observers.select_related("training"))
    return {key: _plain(study, key) for key in keys} | {
        "classifiers": [observer.name for observer in observers],
        "training": next((observer.training.name for observer in observers if observer.training), None),
        "fingerprint": fingerprint(study),
    }


def _plain(study: Study, key: str) -> Any:
    value = getattr(study, key)
    if key == "collection":
        return value.name
    if key == "source":
        return value and value.slug
    return float(value) if isinstance(value, Decimal) else value


def fingerprint(study: Study) -> dict[str, Any]:
    """What a design cannot carry: enough to tell whether another study has the same classes and photos."""
    classes = [(each.shown_in(study.language), each.members) for each in study.class_set.classes.all()]
    photos = sorted(json.dumps(photo, sort_keys=True) for photo in _main_photos(study))
    return {
        "classes": [shown.name for shown, _ in classes],
        "classes_sha256": _sha256([[shown.shown_name, shown.hint, sorted(members)] for shown, members in classes]),
        "photos": len(photos),
        "photos_sha256": _sha256(photos),
    }


def _main_photos(study: Study) -> list[Any]:
    if study.is_draft:
        picks = draw_photos(study).main
        return [[getattr(pick, name) for name in ("digest", "label", *Cell.FACTS)] for pick in picks]
    return list(study.cells.main().values_list("photo__digest", "label", *Cell.FACTS).distinct())


def _sha256(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def differences(study: Study, design: dict[str, Any]) -> list[str]:
    """How a draft's classes and photos differ from those of the study whose design it was made from."""
    if not (there := design.get("fingerprint")):
        return []
    here, found = fingerprint(study), []
    if here["classes"] != there["classes"]:
        found.append(f"The original had other classes, or another order of them: {', '.join(there['classes'])}.")
    elif here["classes_sha256"] != there["classes_sha256"]:
        found.append("The original’s classes had the same names, but other hints, translations or ImageNet members.")
    if here["photos"] != there["photos"]:
        found.append(f"The original showed {there['photos']:,} photos, and this draft shows {here['photos']:,}.")
    elif here["photos_sha256"] != there["photos_sha256"]:
        found.append("The original showed as many photos, but not the same ones with the same labels and attributes.")
    return found
