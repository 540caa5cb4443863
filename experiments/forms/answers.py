import json
from typing import Any

from django import forms
from django.utils.translation import gettext

from experiments.domain.play.preparation.ready_questions import wording
from experiments.forms.study_design import Text
from experiments.models import Study

MAX_ANSWER_LENGTH = 2000


class AnswersForm(forms.Form):
    """A participant's answers to the study's questions: those before the trials, or those after them."""

    def __init__(self, study: Study, data: Any, is_early: bool) -> None:
        super().__init__(data)
        self.asked = study.questions_asked(is_early)
        self.has_required = any(question.is_required for question in self.asked.values())
        for place, question in self.asked.items():
            text, options = wording(question)
            choices = list(zip(question.options, options, strict=True))
            field = self.fields[f"answer{place}"] = (
                forms.ChoiceField(label=text, choices=choices, widget=forms.RadioSelect)
                if choices
                else Text(text, rows=3, max_length=MAX_ANSWER_LENGTH)
            )
            field.required = question.is_required
            field.error_messages["required"] = gettext("Please answer this question.")
            if self.has_required and not question.is_required:
                field.help_text = gettext("You may leave this blank.")

    def accepted_json(self) -> str:
        """For bots: by field, the options that screen nobody out."""
        return json.dumps({f"answer{place}": question.accepted for place, question in self.asked.items()})

    def answers(self) -> dict[int, str]:
        return {place: self.cleaned_data[f"answer{place}"] for place in self.asked}
