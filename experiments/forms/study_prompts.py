"""What a study's classifiers are shown and told."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from classifiers.catalogue import Kind, kind_of
from classifiers.options import CHAT_QUESTION, PROMPT_TEMPLATE
from experiments.forms.merging import MergingForm
from experiments.forms.study_design import Text
from experiments.models import Study

# Each text stays open to change until a classifier that reads it takes part in the opened study.
READERS = {"prompt_template": Kind.HUGGING_FACE, "class_prompts": Kind.HUGGING_FACE, "chat_question": Kind.CHAT}


class PromptsForm(MergingForm, forms.Form):
    prompt_template = forms.CharField(
        max_length=200,
        required=False,
        widget=forms.TextInput({"placeholder": PROMPT_TEMPLATE}),
        help_text="For zero-shot models such as SigLIP. {} stands for a class’s name.",
    )
    class_prompts = Text(
        "Prompts for single classes",
        "In place of the template. One a line, as “mouse: a photo of a computer mouse.”",
        3,
        200_000,
    )
    chat_question = Text("Question for chat models", "{} stands for the list of classes.", 2, 5000)
    machines_see_square = forms.BooleanField(
        label="Show classifiers the participants’ square",
        required=False,
        help_text="The image in proportion on grey. Otherwise they see it stretched, on which they tend to do better.",
    )

    def __init__(self, data: Any, study: Study) -> None:
        initial = {name: getattr(study, name) for name in self.base_fields}
        initial["class_prompts"] = "\n".join(f"{name}: {prompt}" for name, prompt in study.class_prompts.items())
        super().__init__(data, initial=initial)
        self.fields["chat_question"].widget.attrs["placeholder"] = CHAT_QUESTION
        if not study.is_draft:
            kinds = set(map(kind_of, study.observers.values_list("name", flat=True)))
            for name, field in self.fields.items():
                field.disabled = name not in READERS or READERS[name] in kinds

    def is_in_use(self) -> bool:
        return any(field.value() or field.errors for field in self)

    def clean_prompt_template(self) -> str:
        return _with_braces(self.cleaned_data["prompt_template"], "the class’s name")

    def clean_chat_question(self) -> str:
        return _with_braces(self.cleaned_data["chat_question"], "the list of classes")

    def clean_class_prompts(self) -> dict[str, str]:
        prompts: dict[str, str] = {}
        for line in filter(str.strip, self.cleaned_data["class_prompts"].splitlines()):
            # A tab is what comes of pasting two columns of a spreadsheet.
            separator = next((each for each in ("\t", ": ") if each in line), ":")
            name, _, prompt = (part.strip() for part in line.partition(separator))
            if not (name and prompt):
                raise ValidationError(f"Write “{line[:60]}” as a class’s name, a colon, and its prompt.")
            if name.casefold() in map(str.casefold, prompts):
                raise ValidationError(f"“{name}” has two prompts.")
            prompts[name] = prompt
        return prompts


def _with_braces(template: str, filling: str) -> str:
    if template and "{}" not in template:
        raise ValidationError(f"Put {{}} where {filling} should go.")
    return template
