"""The picture's real size, and whether the texts are Markdown."""

from typing import Any

from django import forms

from experiments.forms.merging import MergingForm
from experiments.models import Study


class PresentationForm(MergingForm, forms.Form):
    real_size = forms.FloatField(
        min_value=1,
        max_value=30,
        required=False,
        help_text="The side of the image’s square. Blank: the display size in pixels, with no measuring.",
    )
    real_size_unit = forms.ChoiceField(label="Unit", choices=Study.Unit, required=False)
    has_plain_texts = forms.BooleanField(label="Show these texts as typed, without Markdown", required=False)

    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data, initial={name: getattr(study, name) for name in self.base_fields})
        for field in self.fields.values():
            field.disabled = not study.is_draft

    def clean_real_size_unit(self) -> str:
        return self.cleaned_data["real_size_unit"] or Study.Unit.DEGREES

    def apply_to(self, study: Study) -> None:
        for name, value in self.cleaned_data.items():
            setattr(study, name, value)
