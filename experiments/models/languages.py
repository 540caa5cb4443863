"""The languages that a study can be in: English, those that are shipped, and those that the site has translated."""

import gettext
import tomllib
from functools import cache
from pathlib import Path

from django.conf import settings
from django.utils import translation

ENGLISH = "en-gb"
FOLDER = Path(__file__).parent.parent / "translations"
# All of these are machine-translated.
SHIPPED = {
    "es": "Spanish",
    "de": "German",
    "fr": "French",
    "pt": "Portuguese",
    "zh-hans": "Simplified Chinese",
}
# A class's name and hint in other languages: {language: {"name": str, "hint": str}}. An empty text is untranslated.
Translations = dict[str, dict[str, str]]


def parent_of(language: str) -> str:
    """A regional variant, such as pt-br, falls back on its language."""
    return language.partition("-")[0]


def is_english(language: str) -> bool:
    return parent_of(language) == "en"


def is_shipped(language: str) -> bool:
    return language in SHIPPED or parent_of(language) in SHIPPED


def site_has_translated(language: str) -> bool:
    return bool(gettext.find("django", settings.LOCALE_PATHS[0], [translation.to_locale(language)]))


def site_language() -> str:
    """That of a new study: LACONIC_LANGUAGE, if there are texts in it."""
    language = translation.to_language(settings.LANGUAGE_CODE)
    return language if is_english(language) or is_shipped(language) or site_has_translated(language) else ENGLISH


def offered() -> list[str]:
    catalogues = sorted(Path(settings.LOCALE_PATHS[0]).glob("*/LC_MESSAGES/django.mo"))
    own = [translation.to_language(path.parent.parent.name) for path in catalogues]
    return list(dict.fromkeys([ENGLISH, *SHIPPED, site_language(), *own]))


def name_of(language: str) -> str:
    if language == ENGLISH:
        return "English"
    try:
        return SHIPPED.get(language) or translation.get_language_info(language)["name"]
    except KeyError:
        return language


def origin_of(language: str) -> str:
    """Where the words of the participants' pages come from. Empty for the English in which they were written."""
    if not is_shipped(language):
        return "this site’s own translation" if site_has_translated(language) else ""
    return "machine-translated" + (", with this site’s own changes" if site_has_translated(language) else "")


def described(language: str) -> str:
    return f"{name_of(language)} ({origin})" if (origin := origin_of(language)) else name_of(language)


@cache
def default_classes() -> dict[str, Translations]:
    """The default classes in the shipped languages, by their English names."""
    return tomllib.loads((FOLDER / "classes.toml").read_text(encoding="utf-8"))
