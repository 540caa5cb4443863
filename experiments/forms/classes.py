"""A new class set, and an edit of one."""

import json
import re
from dataclasses import replace
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from classifiers.mapping_table import ClassTable, read_class_table
from experiments.domain.base.access import class_sets_for
from experiments.domain.curation.class_languages import spellings
from experiments.domain.curation.class_tables import edit_from
from experiments.domain.curation.classes import Entry, entries_of
from laconic.core.errors import LaconicError

LANGUAGE = re.compile(r"[a-z][a-z0-9@-]{1,19}")
MOST_LANGUAGES = 100


class MappingField(forms.FileField):
    widget = forms.FileInput({"accept": ".tsv,.csv,.txt,.xlsx"})

    def clean(self, data: Any, initial: Any = None) -> ClassTable | None:
        file: UploadedFile | None = super().clean(data, initial)
        try:
            return read_class_table(file, spellings()) if file else None
        except LaconicError as error:
            raise forms.ValidationError(f"{data.name}: {error}") from error


class SharingForm(forms.Form):
    """What a researcher makes is theirs alone. An admin may share it."""

    shared = forms.BooleanField(
        required=False, label="Share with every researcher", help_text="Only admins can then change it."
    )

    def __init__(self, user: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        shared = self.fields.pop("shared")
        if user.is_superuser:
            self.fields["shared"] = shared  # now last

    @property
    def owner(self) -> Any:
        return None if self.cleaned_data.get("shared") else self.user


class NewSetForm(SharingForm):
    name = forms.CharField(max_length=100)
    names = forms.CharField(
        required=False,
        label="Type its classes",
        help_text="One a line, from 2 to 100. You can pick their ImageNet members afterwards.",
        widget=forms.Textarea({"rows": 5}),
    )
    table = MappingField(
        required=False,
        label="Or import a table",
        help_text="TSV or CSV, with a column “class”, and members under “wnid”, “imagenet_name” or “imagenet_index”.",
    )
    copy: forms.ModelChoiceField = forms.ModelChoiceField(None, required=False, label="Or copy a set", empty_label="")

    def __init__(self, user: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(user, *args, **kwargs)
        self.fields["copy"].queryset = class_sets_for(user)  # type: ignore[attr-defined]

    def clean(self) -> None:
        if not self.errors and sum(bool(self.cleaned_data[name]) for name in ("names", "table", "copy")) != 1:
            raise forms.ValidationError("Type the classes, import a table or copy a set: just one of the three.")

    def entries(self) -> list[Entry]:
        if table := self.cleaned_data["table"]:
            return edit_from(table)
        if original := self.cleaned_data["copy"]:
            return entries_of(original)
        lines = self.cleaned_data["names"].splitlines()
        return [Entry(name) for name in (lines if len(lines) > 1 else lines[0].split(",")) if name.strip()]


class TableForm(forms.Form):
    table = MappingField(label="Table")


class EditForm(forms.Form):
    """The whole set as it should become, and the fingerprint of the set that the edit began from."""

    entries = forms.CharField(widget=forms.HiddenInput)
    seen = forms.CharField(widget=forms.HiddenInput)

    def clean_entries(self) -> list[Entry]:
        try:
            entries = [Entry(**item) for item in json.loads(self.cleaned_data["entries"])]
            for entry in entries:
                translated = [text for texts in entry.translations.values() for text in texts.values()]
                # This fails on all but sound text.
                "".join([entry.name, entry.hint, *entry.members, *entry.was, *translated]).encode()
                if len(entry.translations) > MOST_LANGUAGES or not all(map(LANGUAGE.fullmatch, entry.translations)):
                    raise ValueError
        except (AttributeError, TypeError, ValueError, RecursionError) as error:
            raise forms.ValidationError("This is not a list of classes.") from error
        return [replace(entry, members=tuple(entry.members), was=tuple(entry.was)) for entry in entries]
