from typing import Any

from django import forms

from experiments.forms.study_design import Text
from experiments.models import Study

MAX_ANSWER_LENGTH = 2000


class AnswersForm(forms.Form):
    """A participant's answers to the study's closing questions."""

    def __init__(self, study: Study, data: Any) -> None:
        super().__init__(data)
        for number, question in enumerate(study.questions):
            choices = [(option, option) for option in question.get("options", [])]
            self.fields[f"answer{number}"] = (
                forms.ChoiceField(label=question["text"], choices=choices, widget=forms.RadioSelect, required=False)
                if choices
                else Text(question["text"], rows=3, max_length=MAX_ANSWER_LENGTH)
            )

    def answers(self) -> list[str]:
        return [self.cleaned_data[name] for name in self.fields]
