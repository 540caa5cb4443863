"""A draft from a design, as a file or the API gives it.

The design is typed into the pages' own forms, so that there is one set of checks. This module only makes sure that
each value is of the right type to be typed in, and that none was lost on the way.
"""

import json
from collections.abc import Iterable
from copy import copy
from difflib import get_close_matches
from itertools import islice
from typing import Any, NotRequired

from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import transaction
from django.utils.text import normalize_newlines
from typing_extensions import TypedDict

from classifiers.baselines import BASELINES
from experiments.domain.base.access import collections_for, studies_for
from experiments.domain.design.design_text import word_for_blank
from experiments.domain.design.designs import FIELDS, applies, design_of
from experiments.domain.design.drafts import create_draft, usual_trials
from experiments.forms.new_study import NewStudyForm
from experiments.forms.study_settings import Settings
from experiments.kinds import KINDS, LADDER
from experiments.models import Study, languages
from laconic.core.errors import LaconicError


class Factor(TypedDict):
    attribute: str
    baseline: str
    is_between: NotRequired[bool]


class Question(TypedDict):
    text: str
    options: NotRequired[list[str]]
    is_early: NotRequired[bool]
    is_required: NotRequired[bool]
    screens_out: NotRequired[list[str]]


class Fingerprint(TypedDict):
    classes: list[str]
    classes_sha256: str
    photos: int
    photos_sha256: str


# What each JSON field of Study holds, and each key that is not a field. The other fields' types follow from the model.
SHAPES: dict[str, Any] = {
    "reductions": list[str],
    "origins": list[str],
    "fixed_levels": dict[str, list[int]],
    "factors": list[Factor],
    "link_groups": list[str],
    "class_prompts": dict[str, str],
    "questions": list[Question],
    "exclusion_rules": dict[str, dict[str, float]],
    "classifiers": list[str],
    "training": str,
    "fingerprint": Fingerprint,
    "protocol": dict[str, Any],
}
EXAMPLES = {
    "factors": [{"attribute": "orientation", "baseline": "upright"}],
    "questions": [{"text": "Which hand do you write with?", "options": ["left", "right"]}],
}
MODEL_TYPES = {"BooleanField": bool, "PositiveIntegerField": int, "DecimalField": float, "FloatField": float}
KEYS = [*dict.fromkeys([*FIELDS, *SHAPES])]
# The key behind each form field that has another name, by how that name begins.
KEYS_BY_PREFIX = {
    "levels_": "fixed_levels",
    "factor": "factors",
    "spread": "factors",
    "question": "questions",
    "options": "questions",
    "screens_out": "questions",
    "other_networks": "classifiers",
    "rule_": "exclusion_rules",
}
# These are chosen when a draft is made, or are not typed into Settings as they stand.
SET_APART = ("kind", "collection", "source", "classifiers", "training", "fingerprint", "protocol")
# These tell of the study that the design came from, and set nothing.
RECORDS = ("fingerprint", "protocol")
MOST_PROBLEMS_SHOWN = 20


class DesignError(LaconicError):
    def __init__(self, problems: list[tuple[str, str]]) -> None:
        """Each problem is a key and what is wrong with it."""
        self.problems = problems
        super().__init__("\n".join(f"{key}: {problem}" for key, problem in self.problems))


@transaction.atomic
def draft_from(design: dict[str, Any], owner: Any) -> Study:
    """What the design leaves out is as in a new draft. With no owner, it may use all that an admin may."""
    user = owner or User(is_superuser=True)
    design = {key: None if _is_blank(key, value) else value for key, value in design.items()}
    _refuse(problem for key, value in design.items() for problem in _type_problems(key, value))
    draft = _new_draft(design, user, owner)
    _refuse(
        [
            (key, f"A {draft.traits.title.lower()} study has no such setting.")
            for key in design
            if not applies(key, draft)
        ]
    )
    settings = Settings(user, _as_typed(design, user, draft), draft)
    if not settings.save():
        raise DesignError([each for form in settings.forms for each in _form_problems(form)][:MOST_PROBLEMS_SHOWN])
    study = settings.study
    if "trials_per_person" not in design:
        study.trials_per_person = usual_trials(study)
        study.save(update_fields=["trials_per_person"])
    saved = design_of(study, with_codes=True)
    _refuse([(key, lost) for key, value in design.items() if key not in RECORDS and (lost := _lost(value, saved[key]))])
    return study


def _refuse(problems: Iterable[tuple[str, str]]) -> None:
    if first := list(islice(problems, MOST_PROBLEMS_SHOWN)):
        raise DesignError(first)


def _may_be_blank(key: str) -> bool:
    return key == "training" or (key in FIELDS and FIELDS[key].null)


def _is_blank(key: str, value: Any) -> bool:
    return _may_be_blank(key) and value in (None, word_for_blank(key))


def _type_problems(key: str, value: Any) -> list[tuple[str, str]]:
    from pydantic import TypeAdapter, ValidationError  # slow to import, and the site starts without it

    if key not in KEYS:
        close = get_close_matches(key[:100].lower(), KEYS, 1)
        return [(key[:100], "There is no such setting." + "".join(f" Did you mean {each}?" for each in close))]
    if value is None and _may_be_blank(key):
        return []
    shape = SHAPES.get(key) or MODEL_TYPES.get(FIELDS[key].get_internal_type(), str)
    try:
        TypeAdapter(shape).validate_python(value, strict=True, extra="forbid")
        json.dumps(value, ensure_ascii=False, default=str).encode()
    except UnicodeEncodeError:  # JSON can spell half of a surrogate pair, and no database stores one
        return [(key, "This is not valid Unicode.")]
    except ValidationError as error:
        return [_in_words(key, each) for each in error.errors()]
    return []


def _in_words(key: str, error: Any) -> tuple[str, str]:
    place = key + "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part[:100]}" for part in error["loc"])
    if error["type"] == "missing":
        return place, "This is missing."
    if error["type"] == "extra_forbidden":
        hint = " Move it above the first line that begins with [." if error["loc"][-1] in KEYS else ""
        return place, f"There is no such setting here.{hint}"
    otherwise = f' or "{word_for_blank(key)}"' if _may_be_blank(key) else ""
    example = f" For example: {EXAMPLES[key]}" if key in EXAMPLES else ""
    return place, f"{error['msg']}{otherwise}, not {error['input']!r:.60}.{example}"


def _new_draft(design: dict[str, Any], user: Any, owner: Any) -> Study:
    kind = design.get("kind", LADDER.name)
    if kind not in KINDS:
        raise DesignError([("kind", f"Give one of {', '.join(KINDS)}, not {kind!r:.60}.")])
    chosen = {"collection": _collection_id(design, "collection", user), "source": _source_id(design, user)}
    form = NewStudyForm(user, {"name": design.get("name"), "kind": kind, **chosen})
    _refuse(_form_problems(form))
    study = form.study()
    study.owner = owner
    # Given now, the language brings its default texts, and changes none that the design has.
    return create_draft(study, design["language"] if design.get("language") in languages.offered() else None)


def _collection_id(design: dict[str, Any], key: str, user: Any) -> int | None:
    if (name := design.get(key)) is None:
        return None
    usable = dict(collections_for(user).values_list("name", "pk"))
    if found := usable.get(name) or {each.casefold(): pk for each, pk in usable.items()}.get(name.strip().casefold()):
        return found
    known = ", ".join(f"“{each}”" for each in list(usable)[:30]) or "none yet"
    raise DesignError([(key, f"You have no collection named “{name:.100}”. Import it, or use one of these: {known}.")])


def _source_id(design: dict[str, Any], user: Any) -> int | None:
    if (slug := design.get("source")) is None:
        return None
    if found := dict(studies_for(user).exclude(opened_at=None).values_list("slug", "pk")).get(slug):
        return found
    raise DesignError([("source", f"You have no opened study “{slug:.100}”. Give the name in its address.")])


def _as_typed(design: dict[str, Any], user: Any, draft: Study) -> dict[str, Any]:
    """What a browser would send from the Settings page of a study that had this design."""
    wanted = copy(draft)
    for key in design.keys() - SET_APART:
        setattr(wanted, key, design[key])
    page = Settings(user, None, wanted)
    typed = {field.html_name: field.value() for form in page.forms for field in form}
    if "training" in design:
        typed["training"] = _collection_id(design, "training", user)
    if (names := design.get("classifiers")) is not None:
        typed["networks"], typed["baselines"] = [], [name for name in names if name in BASELINES]
        typed["other_networks"] = "\n".join(name for name in names if name not in BASELINES)
    return typed


def _form_problems(form: forms.BaseForm) -> list[tuple[str, str]]:
    return [
        (_key_of(name), f"{error}{_choices(form, name)}") for name, errors in form.errors.items() for error in errors
    ]


def _choices(form: forms.BaseForm, name: str) -> str:
    """A page shows them in a menu, and a file does not."""
    if not form.has_error(name, "invalid_choice"):
        return ""
    values = [str(value) for value, _ in form.fields[name].widget.choices if value != ""]
    return f" They are: {', '.join(values) or 'none'}."


def _key_of(name: str) -> str:
    if name in KEYS:
        return name
    if name.startswith("limit_"):
        return f"exclusion_rules, {name.removeprefix('limit_')}"
    if name == NON_FIELD_ERRORS:  # only the classifiers' form has these
        return "classifiers"
    return next((key for prefix, key in KEYS_BY_PREFIX.items() if name.startswith(prefix)), name)


def _lost(given: Any, saved: Any) -> str:
    """Says what part of a value the forms had no place for. They may trim it, sort it and add to it."""
    if isinstance(given, dict):
        kept = {_trimmed(key): each for key, each in (saved or {}).items()}
        # A question stores only what is set.
        keys = [key for key, each in given.items() if _trimmed(key) in kept or (each is not False and each != [])]
        parts = (_lost(given[key], kept[_trimmed(key)]) if _trimmed(key) in kept else _unusable(key) for key in keys)
    elif isinstance(given, list) and any(isinstance(each, dict) for each in given):
        if len(given) > len(saved):
            return f"Only {len(saved)} of these {len(given):,} can be used: there are too many, or some are blank."
        parts = (_lost(each, own) for each, own in zip(given, saved, strict=False))
    elif isinstance(given, list):
        values = set(map(_trimmed, saved))
        parts = (_unusable(each) for each in given if _trimmed(each) not in values)
    else:
        return "" if _trimmed(given) == _trimmed(saved) else _unusable(given)
    return next(filter(None, parts), "")


def _trimmed(value: Any) -> Any:
    return normalize_newlines(value).strip().casefold() if isinstance(value, str) else value


def _unusable(value: Any) -> str:
    return f"“{value!s:.60}” cannot be used here."
