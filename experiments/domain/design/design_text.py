"""A design as TOML."""

import tomllib
from typing import Any

import tomlkit
from tomlkit.items import Item

from laconic.core.errors import LaconicError

LARGEST_FILE = 1_000_000  # bytes
# TOML has no null, so a setting that is blank on the page is a word: "none", unless another reads better.
WORDS_FOR_BLANK = {"photos_per_class": "all", "judgements_wanted": "unlimited"}
# Each stands above the first key of its part.
HEADINGS = {
    "trials_per_person": "Trials",
    "factors": "Factors and groups",
    "exclusion_rules": "The flags that exclude a participant, with their limits",
    "machines_see_square": "What classifiers are shown and told. An empty text stands for the usual one.",
    "language": "What participants read",
    "platform": "Recruitment",
    "classifiers": "Classifiers, and the collection that probes and baselines learn from",
    "protocol": "Not settings: the record of the opening. Whoever breaks a rule under excluded_for is left out.",
    "fingerprint": "Not settings: a draft made from this file says so if its classes or photos differ.",
}
WIDEST_LIST = 90  # characters on one line


def word_for_blank(key: str) -> str:
    return WORDS_FOR_BLANK.get(key, "none")


def to_toml(design: dict[str, Any], preface: str) -> str:
    """The preface becomes a comment at the top."""
    parts = ["".join(f"# {line}".rstrip() + "\n" for line in preface.splitlines()), "\n"]
    # A table takes in every key below it, so tables come last.
    for key in sorted(design, key=lambda key: _is_table(design[key])):
        value = word_for_blank(key) if design[key] is None else design[key]
        if key in HEADINGS:
            parts.append(f"\n# {HEADINGS[key]}\n")
        elif _is_table(value):
            parts.append("\n")
        parts.append(tomlkit.dumps({key: _item(value)}))
    return "".join(parts)


def _is_table(value: Any) -> bool:
    return bool(value) and isinstance(value[0] if isinstance(value, list) else value, dict)


def _item(value: Any) -> Item | dict[str, Any] | list[Any]:
    if isinstance(value, dict):
        return {key: _item(each) for key, each in value.items() if each is not None} or tomlkit.inline_table()
    if _is_table(value):
        return [_item(each) for each in value]
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(value)
        return array.multiline(len(str(value)) > WIDEST_LIST)
    if isinstance(value, str) and "\n" in value and "\r" not in value:
        return tomlkit.string(value, multiline=True)
    return tomlkit.item(value)


def from_toml(data: bytes) -> dict[str, Any]:
    if len(data) > LARGEST_FILE:
        raise LaconicError(f"A study’s file has at most {LARGEST_FILE:,} bytes.")
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise LaconicError("This is not a study’s file, which is text saved as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise LaconicError(f"This is not valid TOML: {error}.") from error
