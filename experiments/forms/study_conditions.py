"""A study's factors and groups."""

import json
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from experiments.domain.design.factors import possible_factors
from experiments.domain.design.studies import UNFROZEN
from experiments.forms.merging import MergingForm
from experiments.forms.study_design import number
from experiments.forms.study_questions import QuestionsForm
from experiments.models import Study
from laconic.core.factors import MOST_FACTORS, MOST_VALUES, Factor

LONGEST_GROUP = 40
WITHIN, BETWEEN = "", "between"
SPREADS = {
    WITHIN: "Within each person",
    BETWEEN: "Between people, assigned at random",
}


class FactorField(forms.ChoiceField):
    def to_python(self, value: Any) -> str:
        """In a study's file a factor is typed, perhaps in the letter case of the table that it was imported from."""
        typed, offered = str(value or ""), [str(choice) for choice, _ in self.widget.choices]
        alike = (each for each in offered if each.casefold() == typed.casefold())
        return typed if typed in offered else next(alike, typed)


class ConditionsForm(MergingForm, forms.Form):
    link_groups = forms.CharField(
        label="Groups from the link",
        help_text="Names with commas between, the baseline first: novice, expert. Each gets its own link.",
        max_length=1000,
        required=False,
    )
    group_question = number(
        1,
        100,
        "The number of one of your questions. Its first answer is the baseline.",
        label="Groups from a question",
        required=False,
    )

    def __init__(self, data: Any, study: Study, questions: QuestionsForm) -> None:
        super().__init__(data)
        self.questions = questions
        offered = possible_factors(study) if study.is_draft else {}
        for factor in study.design_factors:  # it stays listed, even if its photos have gone
            offered[factor.attribute] = [*dict.fromkeys([*offered.get(factor.attribute, []), factor.baseline])]
        choices = [("", "None")] + [
            (_choice(attribute, value), f"{attribute}, compared with {value}")
            for attribute, values in offered.items()
            for value in values
        ]
        self.shown = min(MOST_FACTORS, len(offered))
        for n in range(MOST_FACTORS):
            self.fields[f"factor{n}"] = FactorField(label=f"Factor {n + 1}", choices=choices, required=False)
            self.fields[f"spread{n}"] = forms.ChoiceField(label="Varies", choices=SPREADS, required=False)
        for n, factor in enumerate(study.design_factors):
            self.initial[f"factor{n}"] = _choice(factor.attribute, factor.baseline)
            self.initial[f"spread{n}"] = BETWEEN if factor.is_between else WITHIN
        self.initial.update(link_groups=", ".join(study.link_groups), group_question=study.group_question)
        for name, field in self.fields.items():
            field.disabled = not study.is_draft and name not in UNFROZEN

    def pairs(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"factor{n}"], self[f"spread{n}"]) for n in range(self.shown)]

    def is_in_use(self) -> bool:
        return bool(self.errors) or any(field.value() for field in self if not field.name.startswith("spread"))

    def clean_link_groups(self) -> list[str]:
        groups = [
            name for name in map(str.strip, self.cleaned_data["link_groups"].replace(";", ",").split(",")) if name
        ]
        if len({name.casefold() for name in groups}) < len(groups):
            raise ValidationError("Two of these names are the same.")
        if groups and not 2 <= len(groups) <= MOST_VALUES:
            raise ValidationError(f"Give from 2 to {MOST_VALUES} names, with commas between them.")
        if any(len(name) > LONGEST_GROUP for name in groups):
            raise ValidationError(f"A name has at most {LONGEST_GROUP} characters.")
        return groups

    def clean_group_question(self) -> int | None:
        chosen = self.cleaned_data["group_question"]
        if not (chosen and self.questions.is_valid()):
            return chosen
        if not Study(questions=self.questions.questions, group_question=chosen).question_groups:
            raise ValidationError(f"This needs a question {chosen}, with two or more answers to choose from.")
        return chosen

    def clean(self) -> None:
        self.factors: list[Factor] = []
        for n in range(MOST_FACTORS):
            if chosen := self.cleaned_data.get(f"factor{n}"):
                attribute, baseline = json.loads(chosen)
                if any(attribute == factor.attribute for factor in self.factors):
                    self.add_error(f"factor{n}", f"“{attribute}” is a factor already.")
                self.factors.append(Factor(attribute, baseline, self.cleaned_data.get(f"spread{n}") == BETWEEN))

    def apply_to(self, study: Study) -> None:
        study.factors = [factor._asdict() for factor in self.factors]
        study.link_groups, study.group_question = self.cleaned_data["link_groups"], self.cleaned_data["group_question"]


def _choice(attribute: str, baseline: str) -> str:
    return json.dumps([attribute, baseline], ensure_ascii=False)
