"""The researcher's own questions."""

import json
from dataclasses import dataclass, fields
from typing import Any

from django import forms

from experiments.domain.play.preparation.ready_questions import READY_QUESTIONS
from experiments.forms.merging import MergingForm
from experiments.forms.study_design import Text
from experiments.models import Study
from laconic.core.questions import Question

MOST_QUESTIONS = 100
SPARE_SLOTS = 15  # for each time that the page is saved


@dataclass
class Slot:
    """The fields of one question. Each is named as here, with the question's place after it."""

    question: forms.BoundField
    options: forms.BoundField
    screens_out: forms.BoundField
    is_early: forms.BoundField
    is_required: forms.BoundField

    def is_in_use(self) -> bool:
        return any(field.value() for field in vars(self).values())


class QuestionsForm(MergingForm, forms.Form):
    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data)
        stored = study.questionnaire[:MOST_QUESTIONS]
        # A page may send more than is offered now: if a colleague has removed questions since, or opened the study.
        sent = [n + 1 for n in range(MOST_QUESTIONS) if f"question{n}" in self.data or f"options{n}" in self.data]
        self.count = min(MOST_QUESTIONS, max([len(stored) + SPARE_SLOTS, *sent]))
        self.shown = self.count if study.is_draft else len(stored)
        for n in range(self.count):
            self.fields |= {
                f"question{n}": forms.CharField(label=f"Question {n + 1}", max_length=300, required=False),
                f"options{n}": Text("Answers to choose from", "One a line. Blank: free text.", 3, 5000),
                f"screens_out{n}": Text("Answers that screen out", "One a line, from those offered.", 3, 5000),
                f"is_early{n}": forms.BooleanField(label="Ask before the trials", required=False),
                f"is_required{n}": forms.BooleanField(label="Require an answer", required=False),
            }
        for n, question in enumerate(stored):
            self.initial.update({f"{name}{n}": value for name, value in _as_typed(question).items()})
        for field in self.fields.values():
            field.disabled = not study.is_draft

    def slots(self) -> list[Slot]:
        return [Slot(*(self[f"{each.name}{n}"] for each in fields(Slot))) for n in range(self.shown)]

    def ready_made(self) -> dict[str, str]:
        """By title, what the page's script types into a slot."""
        return {title: json.dumps(_as_typed(question)) for title, question in READY_QUESTIONS.items()}

    def clean(self) -> None:
        self.questions = [question.as_stored() for question in map(self._question, range(self.count)) if question]

    def _question(self, n: int) -> Question | None:
        typed = self.cleaned_data
        text, options = typed.get(f"question{n}"), _lines(typed.get(f"options{n}", ""))
        if not text:
            if text == "" and options:
                self.add_error(f"question{n}", "These answers have no question.")
            return None
        named = _lines(typed.get(f"screens_out{n}", ""))
        screens_out = [option for option in options if _is_among(option, named)]
        unknown = [line for line in named if not _is_among(line, options)]
        if unknown:
            self.add_error(f"screens_out{n}", f"“{unknown[0]}” is not one of the answers to choose from.")
        elif screens_out and screens_out == options:
            self.add_error(f"screens_out{n}", "This would screen everybody out.")
        # Screening is of no use once the trials are over, or if a blank gets past it.
        is_early, is_required = (typed[f"{name}{n}"] or bool(screens_out) for name in ("is_early", "is_required"))
        return Question(text, options, is_early, is_required, screens_out)


def _lines(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.splitlines()))))


def _is_among(text: str, others: list[str]) -> bool:
    return text.casefold() in map(str.casefold, others)


def _as_typed(question: Question) -> dict[str, str | bool]:
    return {
        "question": question.text,
        "options": "\n".join(question.options),
        "screens_out": "\n".join(question.screens_out),
        "is_early": question.is_early,
        "is_required": question.is_required,
    }
