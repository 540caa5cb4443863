from typing import Any

from django import forms

from experiments.domain.base.access import collections_for, studies_for
from experiments.domain.design.readiness import is_being_imported
from experiments.kinds import KINDS, LADDER
from experiments.models import Study

KIND_CHOICES = [(kind.name, f"{kind.title}: {kind.description}") for kind in KINDS.values()]


class KindSelect(forms.RadioSelect):
    """Marks the kinds for which the page asks for an earlier study instead of photos."""

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **kwargs)
        option["attrs"]["data-draws-on-source"] = KINDS[value].draws_on_source
        return option


class NewStudyForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Participants see it, so it should give no answer away.")
    kind = forms.ChoiceField(choices=KIND_CHOICES, initial=LADDER.name, widget=KindSelect)
    collection: forms.Field = forms.ModelChoiceField(
        None, label="Photos", required=False, empty_label="Choose a collection"
    )
    source: forms.Field = forms.ModelChoiceField(
        None, label="Earlier study", required=False, empty_label="Choose a study"
    )

    def __init__(self, user: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        source_kinds = [kind.name for kind in KINDS.values() if kind.makes_minimal_images]
        sources = studies_for(user).exclude(opened_at=None).filter(kind__in=source_kinds)
        fields: dict[str, Any] = self.fields
        fields["collection"].queryset, fields["source"].queryset = collections_for(user), sources

    def clean(self) -> None:
        needs_source = KINDS[self.cleaned_data.get("kind", LADDER.name)].draws_on_source
        needed, unused = ("source", "collection") if needs_source else ("collection", "source")
        self.cleaned_data.pop(unused, None)
        if not self.cleaned_data.get(needed) and needed not in self.errors:
            self.add_error(needed, "Choose the study to draw on." if needs_source else "Choose the photos.")
        # A draft's size and classifiers are fitted to the photos and classes that it starts with.
        if (photos := self.cleaned_data.get("collection")) and is_being_imported(photos):
            self.add_error("collection", "Its photos are still being imported. Try again when that has finished.")

    def study(self) -> Study:
        return Study(owner=self.user, **self.cleaned_data)
