"""What a study or a caller chooses about a classifier, besides its name."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from laconic.core.errors import LaconicError

PROMPT_TEMPLATE = "a photo of a {}."
CHAT_QUESTION = "Which one of these does the image show: {}? Answer with that name alone. If unsure, guess."


class Options(NamedTuple):
    square: bool = False  # show it the participants' square, in place of the image stretched
    prompts: tuple[str, ...] = ()  # one for each class, or a chat model's one question. Empty: the usual ones.
    revision: str = ""  # the commit to load from Hugging Face, unless the name gives one. Empty: the newest.
    calibrated: bool = True  # a probe or baseline whose top answers alone are wanted can be spared that


USUAL = Options()


def class_prompts(names: Sequence[str], template: str = "", own: Mapping[str, str] = {}) -> tuple[str, ...]:
    """A zero-shot model's text for each class: its own, or the template with its name in place of {}."""
    template = _checked(template or PROMPT_TEMPLATE, "the class’s name")
    prompts = tuple(own.get(name) or template.replace("{}", spoken(name)) for name in names)
    if len(set(prompts)) < len(prompts):
        same = next(prompt for prompt in prompts if prompts.count(prompt) > 1)
        raise LaconicError(f"Two classes have the prompt “{same}”, so no model could tell them apart.")
    return prompts


def chat_question(names: Sequence[str], template: str = "") -> str:
    return _checked(template or CHAT_QUESTION, "the list of classes").replace("{}", ", ".join(map(spoken, names)))


def spoken(name: str) -> str:
    """Classes are often named after folders, such as living_room."""
    return name.replace("_", " ")


def _checked(template: str, filling: str) -> str:
    if "{}" not in template:
        raise LaconicError(f"Put {{}} where {filling} should go in “{template}”.")
    return template
