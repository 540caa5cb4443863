"""A photo's own page, which also edits its item, focus and attributes."""

import re
import unicodedata
from typing import Any

from django import forms

from experiments.domain.base.seen import fingerprint
from experiments.domain.curation import attributes
from experiments.forms.collections import PhotoForm
from experiments.models import Photo
from laconic.files.datasets.label_tables import MAX_ATTRIBUTE, MAX_ATTRIBUTE_NAME, MAX_ATTRIBUTES


class PhotoFactsForm(PhotoForm):
    focus = forms.CharField(
        required=False,
        max_length=20,
        help_text="Crops grow from here. Click the photo, or type pixels from its top left. Empty is the centre.",
        widget=forms.TextInput({"placeholder": "x, y"}),
    )
    new_name = forms.CharField(required=False, max_length=MAX_ATTRIBUTE_NAME, label="New attribute")
    new_value = forms.CharField(required=False, max_length=MAX_ATTRIBUTE, label="Its value")

    class Meta(PhotoForm.Meta):
        fields = [*PhotoForm.Meta.fields, "item"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        photo = self.instance
        self.initial["focus"] = ", ".join(map(str, photo.focus or ()))
        names = sorted(photo.attributes.keys() | list(attributes.values_in(photo.collection))[:MAX_ATTRIBUTES])
        self._attributes = {f"attribute_{fingerprint(name)}": name for name in names}
        for field, name in self._attributes.items():
            self.fields[field] = forms.CharField(required=False, max_length=MAX_ATTRIBUTE, label=name)
            self.initial[field] = photo.attributes.get(name, "")

    def about(self) -> list[forms.BoundField]:
        return [self[name] for name in ("label", "focus", "item")]

    def attribute_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self._attributes]

    def credits(self) -> list[forms.BoundField]:
        return [self[name] for name in ("author", "licence", "url", "changes")]

    def clean_focus(self) -> tuple[int, int] | None:
        if not (text := self.cleaned_data["focus"]):
            return None
        match, (width, height) = re.fullmatch(r"([0-9]+)[\s,;]+([0-9]+)", text), self.instance.size
        if not match or int(match[1]) >= width or int(match[2]) >= height:
            raise forms.ValidationError(f"Give two whole numbers, from 0, 0 to {width - 1}, {height - 1}.")
        return int(match[1]), int(match[2])

    def clean_item(self) -> str:
        """In the spelling that the item's other versions have."""
        item = unicodedata.normalize("NFC", self.cleaned_data["item"])
        others = self.instance.collection.photos.exclude(pk=self.instance.pk).filter(item__iexact=item)
        return item and (others.values_list("item", flat=True).first() or item)

    def clean(self) -> None:
        super().clean()
        name, value = self.cleaned_data.get("new_name"), self.cleaned_data.get("new_value")
        if bool(name) != bool(value):
            self.add_error("new_value" if name else "new_name", "An attribute needs both a name and a value.")
        elif name and len(self.instance.attributes) >= MAX_ATTRIBUTES:
            self.add_error("new_name", f"A photo has at most {MAX_ATTRIBUTES} attributes.")

    def save(self, commit: bool = True) -> Photo:
        photo, data = self.instance, self.cleaned_data
        if "focus" in self.data:
            photo.focus_x, photo.focus_y = data["focus"] or (None, None)
        typed = {name: data[field] for field, name in self._attributes.items() if field in self.data}
        typed[" ".join(data["new_name"].lower().split())] = data["new_value"]
        values = photo.attributes | {_composed(name): _composed(value) for name, value in typed.items()}
        photo.attributes = {name: value for name, value in values.items() if value}
        return super().save(commit)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
