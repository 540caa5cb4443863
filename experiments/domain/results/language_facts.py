"""The language that a study was played in, for its Methods text."""

from experiments.models import ImageClass, Study, languages


def language_in_words(study: Study) -> str:
    is_shipped = any(_has_shipped_name(each, study.language) for each in study.class_set.classes.all())
    names = ", with machine-translated class names" if is_shipped else ""
    return f"The participants’ pages were in {languages.described(study.language)}{names}."


def _has_shipped_name(image_class: ImageClass, language: str) -> bool:
    shipped = ImageClass(translations=languages.default_classes().get(image_class.name.lower(), {}))
    name = image_class.translation(language).get("name")
    return bool(name) and name == shipped.translation(language).get("name")
