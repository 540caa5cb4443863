from typing import Any

from django import forms

from experiments.forms.merging import MergingForm
from experiments.forms.study_design import Text
from experiments.models import Study

MOST_QUESTIONS = 6


class QuestionsForm(MergingForm, forms.Form):
    """The researcher's own questions, asked after the last trial."""

    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data)
        # An opened study shows only the questions that it has, but a page from before it opened may send them all.
        self.count = max(len(study.questions), MOST_QUESTIONS)
        self.shown = self.count if study.is_draft else len(study.questions)
        for n in range(self.count):
            self.fields[f"question{n}"] = forms.CharField(label=f"Question {n + 1}", max_length=300, required=False)
            self.fields[f"options{n}"] = Text("Answers to choose from", "One a line. Blank: free text.", 3, 5000)
        for n, question in enumerate(study.questions):
            self.initial[f"question{n}"] = question["text"]
            self.initial[f"options{n}"] = "\n".join(question.get("options", []))
        for field in self.fields.values():
            field.disabled = not study.is_draft

    def pairs(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"question{n}"], self[f"options{n}"]) for n in range(self.shown)]

    def clean(self) -> None:
        self.questions = []
        for n in range(self.count):
            text, lines = self.cleaned_data.get(f"question{n}"), self.cleaned_data.get(f"options{n}", "").splitlines()
            options = list(dict.fromkeys(filter(None, map(str.strip, lines))))
            if text:
                self.questions.append({"text": text, "options": options})
            elif text == "" and options:
                self.add_error(f"question{n}", "These answers have no question.")
