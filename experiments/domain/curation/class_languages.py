"""How the languages of a class set are named, in its table and on its pages."""

from collections.abc import Sequence
from typing import Any

from django.conf.locale import LANG_INFO

from experiments.domain.curation.classes import Entry
from experiments.models import languages


def languages_of(entries: Sequence[Entry]) -> list[str]:
    return list(dict.fromkeys(language for entry in entries for language in entry.translations))


def translatable(entries: Sequence[Entry] = ()) -> list[str]:
    """Those that a study can be in, and any other that the classes have. English too: the names need not be in it."""
    return list(dict.fromkeys([*languages.SHIPPED, *languages.offered(), *languages_of(entries)]))


def spellings() -> dict[str, str]:
    """The language that each word in a table's header stands for: de, German and Deutsch are all "de"."""
    words = {"en": languages.ENGLISH, "zh": "zh-hans", "zh-cn": "zh-hans", "chinese": "zh-hans", "pt-br": "pt"}
    for language in translatable():
        info: Any = LANG_INFO.get(language, {})
        local = info.get("name_local", language)
        words |= dict.fromkeys((language, languages.name_of(language), str(local)), language)
    return words
