"""What of a draft is not in its language, or has not been checked in it."""

from collections.abc import Iterator

from experiments.domain.design.default_texts import default_texts
from experiments.models import Study, languages
from laconic.core.words import first_few

MOST_LISTED = 5


def language_notes(study: Study) -> Iterator[str]:
    if languages.is_english(study.language):
        return
    name = languages.name_of(study.language)
    if languages.is_shipped(study.language):
        yield f"The {name} texts are machine-translated. Have somebody who speaks it read the preview and the consent."
    own = default_texts(study.kind, study.language)
    for field, english in default_texts(study.kind, languages.ENGLISH).items():
        if getattr(study, field) == english != own[field]:
            yield f"The {field.replace('_', ' ')} is still in English."
    classes = list(study.class_set.classes.all())
    untranslated = [
        each.name
        for each in classes
        if not each.translation(study.language).get("name")
        or (each.hint and not each.translation(study.language).get("hint"))
    ]
    if untranslated:
        names = first_few(untranslated, MOST_LISTED)
        yield (
            f"{len(untranslated)} of the {len(classes)} classes have no name or no hint in {name}, and are shown as "
            f"they were typed: {names}. If they need translating, edit the classes."
        )
