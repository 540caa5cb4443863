from django.utils.translation import gettext, override

from experiments.kinds import KINDS
from experiments.models import Study

TEXTS = ("consent_text", "instructions_text", "debrief_text")


def default_texts(kind: str, language: str) -> dict[str, str]:
    """By their fields. The controls, the classes and the scoring rule are explained beside them."""
    with override(language):
        return dict(zip(TEXTS, _texts(kind), strict=True))


def follow_language(study: Study, earlier_language: str) -> None:
    """Texts that nobody has edited change to the study's new language."""
    earlier, now = default_texts(study.kind, earlier_language), default_texts(study.kind, study.language)
    for field in TEXTS:
        if getattr(study, field) == earlier[field]:
            setattr(study, field, now[field])


def _texts(kind: str) -> tuple[str, str, str]:
    consent = gettext(
        "This is a study of how much of a picture people need to see in order to recognise it. You will look at "
        "pictures with much of their detail taken away, and say what they show.\n\n"
        "We record your answers, how long you look at each picture, and its size on your screen. If a recruitment "
        "platform sent you here, we record your id there too, so that you can be credited. We do not record your IP "
        "address. Your answers may be published, without that id.\n\n"
        "Taking part is voluntary, and you may stop at any time. You will get a private link with which you can "
        "withdraw, during the study or after it. Withdrawing deletes your answers.\n\n"
        "By agreeing, you confirm that you are at least 18 years old and have understood the above."
    )
    if not KINDS[kind].has_ladders:
        instructions = gettext("Some of the pictures are very hard to make out. Give your best guess.")
    else:
        instructions = gettext("Answer as soon as you recognise the picture: you do not need to be certain.")
    debrief = gettext(
        "Thank you. We are comparing how little of a picture people and computer programs need in order to recognise "
        "it. Many of the pictures were meant to be hard, so wrong answers tell us as much as right ones."
    )
    return consent, instructions, debrief
