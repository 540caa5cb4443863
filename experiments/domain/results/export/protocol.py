"""What a study asked of its participants, and with what it measured."""

from importlib.metadata import version
from typing import Any

from experiments.domain.results.completeness import gaps
from experiments.models import ImageClass, Study, languages
from laconic.core.reductions import Reduction

# Named one by one, so that no secret can slip in: the link lets anybody play, and an exit earns a payment.
SETTINGS = (
    *("name", "slug", "kind", "status", "is_simulated", "opened_at", "closed_at", "reductions", "origins"),
    *("photos_per_class", "seed", "trials_per_person", "judgements_wanted", "practice_trials", "catch_trials"),
    *("ladder_steps", "display_size", "may_shrink", "feedback", "time_limit", "bonus_per_100_points", "platform"),
    *("consent_text", "consent_version", "instructions_text", "debrief_text", "questions", "encoder"),
    *("plugin_reductions", "fixed_levels", "exposure_ms", "shows_descendants", "exclusion_rules"),
    *("factors", "link_groups", "group_question"),
    *("language", "real_size", "real_size_unit", "has_plain_texts"),
    *("machines_see_square", "prompt_template", "class_prompts", "chat_question"),
)


def protocol(study: Study) -> dict[str, Any]:
    return {name: getattr(study, name) for name in SETTINGS} | {
        "source_study": study.source.slug if study.source else None,
        "unfinished": gaps(study),
        "measures": {name: _measures(study.reduction(name)) for name in study.reductions},
        "class_set": str(study.class_set),
        "classes": [_class(each, study.language) for each in study.class_set.classes.all()],
        "translation": languages.origin_of(study.language) or None,
        "exported_with": {name: version(name) for name in ("laconic-images", "Pillow", "numpy")},
    }


def _class(image_class: ImageClass, language: str) -> dict[str, Any]:
    shown = image_class.shown_in(language)
    as_typed = {"name": image_class.name, "hint": image_class.hint, "members": image_class.members}
    return as_typed | {"shown_name": shown.shown_name, "shown_hint": shown.hint}


def _measures(reduction: Reduction) -> dict[str, str]:
    """Those that rise along its ladder, the default first, with their units."""
    return {measure.name: reduction.unit_of(measure) for measure in reduction.measures}
