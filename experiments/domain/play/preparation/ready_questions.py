"""Questions that many studies ask. They are stored in English, and shown in the study's language."""

from django.utils.translation import gettext, gettext_noop

from laconic.core.questions import Question


def _early(text: str, *options: str, screens_out: tuple[str, ...] = ()) -> Question:
    return Question(text, options, is_early=True, is_required=True, screens_out=screens_out)


READY_QUESTIONS = {
    "Age": _early(
        gettext_noop("How old are you?"),
        *(gettext_noop("Under 18"), "18–24", "25–34", "35–44", "45–54", "55–64", gettext_noop("65 or over")),
        screens_out=("Under 18",),
    ),
    "Corrected vision": _early(
        gettext_noop("Can you see this screen sharply?"),
        gettext_noop("Yes, without glasses or contact lenses"),
        gettext_noop("Yes, with the glasses or contact lenses that I am wearing"),
        gettext_noop("No"),
    ),
    "Colour vision": _early(
        gettext_noop("Are you colour-blind, even mildly?"),
        *(gettext_noop("No"), gettext_noop("Yes"), gettext_noop("I do not know")),
    ),
    "Device": _early(
        gettext_noop("What device are you using?"),
        *(gettext_noop("Desktop computer"), gettext_noop("Laptop"), gettext_noop("Tablet"), gettext_noop("Phone")),
    ),
}
_OPTIONS = {question.text: question.options for question in READY_QUESTIONS.values()}


def wording(question: Question) -> tuple[str, list[str]]:
    """Its text and options as participants read them. What the researcher wrote is left as it is."""
    if question.text not in _OPTIONS:
        return question.text, list(question.options)
    ready = _OPTIONS[question.text]
    return gettext(question.text), [gettext(each) if each in ready else each for each in question.options]
