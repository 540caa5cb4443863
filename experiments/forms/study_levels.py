"""A fixed-level study's levels, picked from strips of example frames, and its exposure time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django import forms

from experiments.forms.merging import MergingForm
from experiments.forms.study_design import number
from experiments.models import Photo, Study
from laconic.core.fixed_levels import MASK_MS, offered
from laconic.core.reductions import Reduction, refusal

EXAMPLE_SIZE = (512, 384)  # describes the levels while the collection has no photo


class Strip(NamedTuple):
    reduction: Reduction
    field: forms.BoundField
    frames: list[dict[str, Any]]  # each has its checkbox, setting and description


class LevelsForm(MergingForm, forms.Form):
    exposure_ms = number(
        10,
        10_000,
        f"Milliseconds, such as 200. A noise mask follows for {MASK_MS} ms. Blank: the image stays until the answer.",
        label="Exposure time",
        required=False,
    )

    def __init__(self, data: Any, study: Study, names: list[str]) -> None:
        """`names` are the reductions on offer. Each gets a strip, which the page shows while it is ticked."""
        super().__init__(data, initial={"exposure_ms": study.exposure_ms})
        self.reductions = [study.reduction(name) for name in names if not (study.is_draft and refusal(name))]
        photos = study.collection.photos.filter(is_retired=False) if study.is_draft else Photo.objects.all()
        self.photo = (photos if study.is_draft else photos.filter(cells__study=study)).order_by("digest").first()
        for reduction in self.reductions:
            self.fields[f"levels_{reduction.name}"] = forms.TypedMultipleChoiceField(
                label=f"Levels of {reduction.name}",
                choices=[(each, each) for each in offered(reduction, EXAMPLE_SIZE)],
                coerce=int,
                initial=study.levels_of(reduction.name),
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )
        for field in self.fields.values():
            field.disabled = not study.is_draft

    def strips(self) -> Iterator[Strip]:
        size, focus = (self.photo.size, self.photo.focus) if self.photo else (EXAMPLE_SIZE, None)
        for reduction in self.reductions:
            field, settings = self[f"levels_{reduction.name}"], offered(reduction, size, focus).values()
            frames = [
                {"checkbox": checkbox, "setting": str(setting), "description": _describe(reduction, size, setting)}
                for checkbox, setting in zip(field, settings, strict=True)
            ]
            yield Strip(reduction, field, frames)

    def apply_to(self, study: Study) -> None:
        if study.is_draft:
            study.exposure_ms = self.cleaned_data["exposure_ms"]
            chosen = (name for name in study.reductions if f"levels_{name}" in self.cleaned_data)
            study.fixed_levels = {name: sorted(set(self.cleaned_data[f"levels_{name}"])) for name in chosen}


def _describe(reduction: Reduction, size: tuple[int, int], setting: Any) -> str:
    if setting == reduction.original(size):
        return "original"
    return f"{setting.level:g}" if reduction.unit else reduction.describe(size, setting)
